// SPDX-License-Identifier: GPL-2.0
/* Creating and changing completion queues. */
#include <linux/slab.h>

#include "cq.h"
#include "datapath/datapath.h"
#include "user/user.h"

#define RESIZED_FIELDS                                              \
	(MLX5_RESIZE_FIELD_SELECT_RESIZE_FIELD_SELECT_LOG_CQ_SIZE | \
	 MLX5_RESIZE_FIELD_SELECT_RESIZE_FIELD_SELECT_PAGE_OFFSET | \
	 MLX5_RESIZE_FIELD_SELECT_RESIZE_FIELD_SELECT_LOG_PAGE_SIZE)
#define MODERATED_FIELDS                                          \
	(MLX5_MODIFY_FIELD_SELECT_MODIFY_FIELD_SELECT_CQ_PERIOD | \
	 MLX5_MODIFY_FIELD_SELECT_MODIFY_FIELD_SELECT_CQ_MAX_COUNT)

#define CQE_128_PADDED 2

/* CREATE_CQ and MODIFY_CQ differ only in their first words. */
static_assert(mlx5_bytes(create_cq_in) == mlx5_bytes(modify_cq_in));
static_assert(__mlx5_bit(create_cq_in, cq_context) == __mlx5_bit(modify_cq_in, cq_context));

/* A ring has room for @entries, and for the entry that marks a resize. */
static u32 ring_size(const struct ib_cq *cq, u32 entries)
{
	u32 least = cq->object.is_user ? 0 : PAGE_SIZE / sizeof(struct mlx5_cqe);

	return max_t(u32, roundup_pow_of_two(entries + 1), least);
}

/* Start either command, for a ring of @size entries. */
static struct mlx5_ib_command *ring_command(const struct mlx5_ib_layout *layout, u32 size)
{
	struct mlx5_ib_command *cmd = mlx5_ib_command_alloc(mlx5_bytes(create_cq_in),
							    &layout->buffer);
	void *cqc;

	if (IS_ERR(cmd))
		return cmd;
	cqc = mlx5_addr(create_cq_in, cmd->in, cq_context);
	if (layout->cqe_size == 128)
		mlx5_set(cqc, cqc, cqe_sz,
			 layout->pads_cqes ? CQE_128_PADDED : MLX5_CQC_CQE_SZ_128_BYTES);
	mlx5_set(cqc, cqc, log_cq_size, ilog2(size));
	mlx5_set(cqc, cqc, log_page_size, layout->buffer.extra_shift);
	return cmd;
}

static int create_in_firmware(struct mlx5_ib_cq *cq, const struct mlx5_ib_layout *layout, u32 size)
{
	struct mlx5_ib_command *cmd __free(kvfree) = ring_command(layout, size);
	void *cqc;

	if (IS_ERR(cmd))
		return PTR_ERR(cmd);
	cq->charged = cmd->length;

	cqc = mlx5_addr(create_cq_in, cmd->in, cq_context);
	mlx5_set(cqc, cqc, oi, !!(cq->base.flags & IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN));
	mlx5_set(cqc, cqc, cqe_comp_en, layout->compresses_cqes);
	mlx5_set(cqc, cqc, mini_cqe_res_format, layout->mini_cqe_format);
	mlx5_set(cqc, cqc, uar_page, layout->uar);
	mlx5_set(cqc, cqc, c_eqn_or_apu_element, cq->eq);
	mlx5_set64(cqc, cqc, dbr_addr, layout->record);
	return mlx5_ib_fw_create(&cq->base.object, &cq->fw, MLX5_CMD_OP_CREATE_CQ, cmd->in,
				 cmd->length);
}

static void completed(struct mlx5_cq_listener *listener)
{
	struct mlx5_ib_cq *cq = container_of(listener, struct mlx5_ib_cq, listener);

	if (cq->kernel)
		mlx5_cq_count_event(&cq->kernel->hw);
	ib_cq_completed(&cq->base);
}

/* Every entry has a timestamp, so the flag that asks for one needs nothing. */
int mlx5_ib_create_cq(struct ib_cq *base, const struct uverbs_udata *udata)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&base->object);
	struct mlx5_ib_cq *cq = to_mlx5_cq(base);
	u32 size = ring_size(base, base->entries);
	struct mlx5_ib_layout layout = {};
	int err;

	if (base->flags & IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN && !mlx5_cap(dev->info, cq_oi))
		return ib_refuse(&dev->ibdev, -EOPNOTSUPP, "a CQ cannot ignore overruns");
	if (base->flags & IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION && !mlx5_ib_clock_khz(dev->info))
		return ib_refuse(&dev->ibdev, -EOPNOTSUPP, "the card has no free-running clock");
	if (base->object.is_user)
		err = mlx5_ib_user_cq(base, size, udata, &layout);
	else
		err = mlx5_ib_kernel_cq_alloc(base, size, &cq->kernel, &layout);
	if (!err)
		err = mlx5_vector_get_eq(dev->core, base->vector, &cq->eq);
	if (err)
		return err;

	cq->has_eq = true;
	cq->cqe_size = layout.cqe_size;
	cq->pads_cqes = layout.pads_cqes;
	cq->ring = layout.buffer.umem;
	base->entries = size - 1;
	cq->listener.vector = base->vector;
	cq->listener.completed = completed;
	err = create_in_firmware(cq, &layout, size);
	if (err)
		return err;

	if (cq->kernel)
		cq->kernel->hw.ring.number = cq->fw.number;
	cq->listener.number = cq->fw.number;
	err = mlx5_cq_listen(dev->core, &cq->listener);
	if (!err)
		err = mlx5_ib_listen(&base->object, MLX5_KIND_CQ, cq->fw.number);
	return err ?: mlx5_ib_user_reply(udata, cq->fw.number);
}

static int stop_cq(struct ib_object *object)
{
	return mlx5_ib_fw_destroy(object,
				  &container_of(object, struct mlx5_ib_cq, base.object)->fw);
}

static void cleanup_cq(struct ib_object *object)
{
	struct mlx5_ib_cq *cq = container_of(object, struct mlx5_ib_cq, base.object);
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(object);

	if (cq->has_eq) {
		mlx5_ib_unlisten(object, MLX5_KIND_CQ, cq->fw.number);
		mlx5_cq_unlisten(dev->core, &cq->listener);
		mlx5_vector_put_eq(dev->core, cq->listener.vector, cq->eq);
	}
	mlx5_ib_kernel_cq_free(dev, cq->kernel);
}

const struct ib_object_ops mlx5_ib_cq_ops = { sizeof(struct mlx5_ib_cq), stop_cq, cleanup_cq };

static int modify(struct mlx5_ib_cq *cq, u16 how, u32 fields, void *in, size_t length)
{
	void *select = mlx5_addr(modify_cq_in, in, modify_field_select_resize_field_select);

	mlx5_set(modify_cq_in, in, op_mod, how);
	mlx5_set(modify_cq_in, in, cqn, cq->fw.number);
	mlx5_set(modify_field_select, select, modify_field_select, fields);
	return mlx5_ib_write(&cq->base.object, MLX5_CMD_OP_MODIFY_CQ, in, length);
}

/* Firmware keeps the ring's list of pages. A CQ pays for the longest that it has had. */
static int charge_for_growth(struct mlx5_ib_cq *cq, const struct mlx5_ib_command *cmd)
{
	int err;

	if (cmd->length <= cq->charged)
		return 0;
	err = ib_object_charge(&cq->base.object, cmd->length - cq->charged);
	if (!err)
		cq->charged = cmd->length;
	return err;
}

static int resize_in_firmware(struct mlx5_ib_cq *cq, const struct mlx5_ib_layout *layout, u32 size)
{
	struct mlx5_ib_command *cmd __free(kvfree) = ring_command(layout, size);
	int err = PTR_ERR_OR_ZERO(cmd) ?: charge_for_growth(cq, cmd);

	if (err)
		return err;
	return modify(cq, MLX5_MODIFY_CQ_IN_OP_MOD_RESIZE_CQ, RESIZED_FIELDS, cmd->in, cmd->length);
}

/* The card marks where it left the old ring, and libmlx5 moves the entries before that. */
int mlx5_ib_resize_cq(struct ib_cq *base, u32 entries, const struct uverbs_udata *udata)
{
	struct mlx5_ib_cq *cq = to_mlx5_cq(base);
	struct mlx5_ib_layout layout = { .cqe_size = cq->cqe_size, .pads_cqes = cq->pads_cqes };
	u32 size = ring_size(base, entries);
	struct ib_umem *unused;
	int err;

	if (!mlx5_cap(mlx5_ib_dev_of(&base->object)->info, cq_resize))
		return ib_refuse(base->object.ibdev, -EOPNOTSUPP, "a CQ cannot be resized");
	err = mlx5_ib_user_resize_cq(base, size, udata, &layout);
	if (!err)
		err = resize_in_firmware(cq, &layout, size);

	unused = layout.buffer.umem;
	if (!err) {
		swap(cq->ring, unused);
		WRITE_ONCE(base->entries, size - 1);
	}
	/* After a time-out the card may be using either ring, so both stay until the CQ goes. */
	if (unused && err != -ETIMEDOUT)
		ib_umem_drop(&base->object, unused);
	return err;
}

int mlx5_ib_moderate_cq(struct ib_cq *base, u16 count, u16 usecs)
{
	__be32 in[mlx5_words(modify_cq_in)] = {};

	mlx5_set(modify_cq_in, in, cq_context.cq_period, usecs);
	mlx5_set(modify_cq_in, in, cq_context.cq_max_count, count);
	return modify(to_mlx5_cq(base), MLX5_MODIFY_CQ_IN_OP_MOD_MODIFY_CQ, MODERATED_FIELDS, in,
		      sizeof(in));
}
