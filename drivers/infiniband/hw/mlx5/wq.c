// SPDX-License-Identifier: GPL-2.0
/* Ethernet receive queues: the verbs' work queues, tables of them, and what raw QPs share. */
#include <linux/slab.h>

#include "cq.h"
#include "pd.h"
#include "qp.h"
#include "user/user.h"

#define WQ_CYCLIC_STRIDING 3

/* Firmware counts from the least that its first cards had, and goes round for fewer. */
static void encode_strides(void *wq, const struct mlx5_ib_strides *strides)
{
	mlx5_set(wq, wq, wq_type, WQ_CYCLIC_STRIDING);
	mlx5_set(wq, wq, log_wqe_num_of_strides, strides->log_count - MLX5_IB_MIN_LOG_STRIDES);
	mlx5_set(wq, wq, log_wqe_stride_size, strides->log_size - MLX5_IB_MIN_LOG_STRIDE_SIZE);
	mlx5_set(wq, wq, two_byte_shift_en, strides->shifts_frames);
}

/* @attr has the PD and the CQ. @flags are MLX5_RQ_*. */
int mlx5_ib_rq_create(struct ib_object *owner, struct mlx5_ib_fw *rq,
		      const struct mlx5_ib_layout *layout, struct mlx5_wq_attr attr, u32 flags)
{
	struct mlx5_ib_command *cmd __free(kvfree) = NULL;
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(owner);
	int err;

	if ((flags & MLX5_RQ_STRIP_VLAN && !mlx5_eth_cap(dev->info, vlan_cap)) ||
	    (flags & MLX5_RQ_SCATTER_FCS && !mlx5_eth_cap(dev->info, scatter_fcs)))
		return ib_refuse(&dev->ibdev, -EOPNOTSUPP, "the card keeps tags, or drops the FCS");
	cmd = mlx5_ib_command_alloc(mlx5_bytes(create_rq_in), &layout->buffer);
	if (IS_ERR(cmd))
		return PTR_ERR(cmd);

	attr.user_index = layout->user_index;
	attr.record = layout->record;
	attr.log_size = ilog2(layout->rq_entries);
	attr.log_stride = layout->log_rq_stride;
	attr.log_page = MLX5_IB_PAGE_SHIFT + layout->buffer.extra_shift;
	attr.page_offset = layout->buffer.page_offset;
	mlx5_rq_encode(dev->info, cmd->in, &attr, flags, dev->q_counters);
	if (layout->strides.log_count)
		encode_strides(mlx5_addr(create_rq_in, cmd->in, ctx.wq), &layout->strides);
	err = mlx5_ib_fw_create(owner, rq, MLX5_CMD_OP_CREATE_RQ, cmd->in, cmd->length);
	return err ?: mlx5_ib_listen(owner, MLX5_KIND_RQ, rq->number);
}

/* QUERY_SQ and QUERY_RQ agree in all that is used here. */
static_assert(__mlx5_bit(query_sq_out, sq_context.state) ==
	      __mlx5_bit(query_rq_out, rq_context.state));
static_assert(mlx5_bytes(query_sq_out) == mlx5_bytes(query_rq_out));

/* Of an RQ or an SQ, which the card may have moved to the error state. Or a negative error. */
int mlx5_ib_queue_state(struct mlx5_ib_dev *dev, const struct mlx5_ib_fw *queue)
{
	bool sends = queue->destroy_opcode == MLX5_CMD_OP_DESTROY_SQ;
	__be32 in[mlx5_words(query_rq_in)] = {};
	__be32 out[mlx5_words(query_rq_out)];
	int err;

	mlx5_set(query_rq_in, in, rqn, queue->number);
	err = mlx5_cmd_execute(dev->core, sends ? MLX5_CMD_OP_QUERY_SQ : MLX5_CMD_OP_QUERY_RQ, in,
			       sizeof(in), out, sizeof(out));
	return err ?: (int)mlx5_get(query_rq_out, out, rq_context.state);
}

static int set_state(struct ib_object *owner, const struct mlx5_ib_fw *queue,
		     enum mlx5_wq_state from, enum mlx5_wq_state to)
{
	struct mlx5_core_dev *core = mlx5_ib_dev_of(owner)->core;

	if (queue->destroy_opcode == MLX5_CMD_OP_DESTROY_SQ)
		return mlx5_sq_set_state(core, mlx5_ib_uid(owner), queue->number, from, to);
	return mlx5_rq_set_state(core, mlx5_ib_uid(owner), queue->number, from, to);
}

/* Nothing happens if @queue was never made. */
int mlx5_ib_queue_move(struct ib_object *owner, const struct mlx5_ib_fw *queue,
		       enum mlx5_wq_state to)
{
	int from = queue->destroy_opcode ? mlx5_ib_queue_state(mlx5_ib_dev_of(owner), queue) : to;
	int err;

	if (from < 0 || from == to)
		return min(from, 0);
	if (from == MLX5_WQ_ERROR && to == MLX5_WQ_READY)
		return -EINVAL;
	/* Firmware has no step from reset to error. */
	if (from == MLX5_WQ_RESET && to == MLX5_WQ_ERROR) {
		err = set_state(owner, queue, from, MLX5_WQ_READY);
		if (err)
			return err;
		from = MLX5_WQ_READY;
	}
	return set_state(owner, queue, from, to);
}

/* Make @rq ready, or keep it so, and change what @in selects. */
int mlx5_ib_rq_change(struct ib_object *owner, const struct mlx5_ib_fw *rq, enum mlx5_wq_state from,
		      void *in)
{
	mlx5_set(modify_rq_in, in, rqn, rq->number);
	mlx5_set(modify_rq_in, in, rq_state, from);
	mlx5_set(modify_rq_in, in, ctx.state, MLX5_WQ_READY);
	return mlx5_ib_write(owner, MLX5_CMD_OP_MODIFY_RQ, in, mlx5_bytes(modify_rq_in));
}

static u32 rq_flags_of(const struct ib_wq *wq)
{
	u32 flags = 0;

	if (wq->flags & IB_UVERBS_WQ_FLAGS_CVLAN_STRIPPING)
		flags |= MLX5_RQ_STRIP_VLAN;
	if (wq->flags & IB_UVERBS_WQ_FLAGS_SCATTER_FCS)
		flags |= MLX5_RQ_SCATTER_FCS;
	if (wq->flags & IB_UVERBS_WQ_FLAGS_DELAY_DROP)
		flags |= MLX5_RQ_DELAY_DROP;
	return flags;
}

int mlx5_ib_create_wq(struct ib_wq *base, const struct uverbs_udata *udata)
{
	struct mlx5_ib_wq *wq = container_of(base, struct mlx5_ib_wq, base);
	struct mlx5_wq_attr attr = { .pd = mlx5_ib_pd_number(base->pd),
				     .cq = to_mlx5_cq(base->cq)->fw.number };
	struct mlx5_ib_layout layout = {};
	int err = mlx5_ib_user_wq(base, udata, &layout);

	if (!err)
		err = mlx5_ib_rq_create(&base->object, &wq->rq, &layout, attr, rq_flags_of(base));
	if (err)
		return err;
	base->number = wq->rq.number;
	base->max_wr = layout.rq_entries;
	base->max_sge = BIT(layout.log_rq_stride - MLX5_LOG_DS_SIZE);

	if (base->flags & IB_UVERBS_WQ_FLAGS_DELAY_DROP) {
		err = mlx5_delay_drop_get(mlx5_ib_dev_of(&base->object)->core);
		wq->delays_drop = !err;
	}
	return err;
}

/* Firmware changes the stripping of tags only in a step that ends in the ready state. */
int mlx5_ib_modify_wq(struct ib_wq *base, enum ib_wq_state state, u32 flags)
{
	static const u8 states[] = { MLX5_WQ_RESET, MLX5_WQ_READY, MLX5_WQ_ERROR };
	struct mlx5_ib_wq *wq = container_of(base, struct mlx5_ib_wq, base);
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&base->object);
	__be32 in[mlx5_words(modify_rq_in)] = {};

	if (flags == base->flags)
		return mlx5_ib_queue_move(&base->object, &wq->rq, states[state]);
	if ((flags ^ base->flags) != IB_UVERBS_WQ_FLAGS_CVLAN_STRIPPING ||
	    !mlx5_eth_cap(dev->info, vlan_cap))
		return -EOPNOTSUPP;
	if (state != IB_WQS_RDY || base->state == IB_WQS_ERR)
		return -EINVAL;
	mlx5_set64(modify_rq_in, in, modify_bitmask, MLX5_MODIFY_RQ_IN_MODIFY_BITMASK_VSD);
	mlx5_set(modify_rq_in, in, ctx.vsd, !(flags & IB_UVERBS_WQ_FLAGS_CVLAN_STRIPPING));
	return mlx5_ib_rq_change(&base->object, &wq->rq, states[base->state], in);
}

static int stop_wq(struct ib_object *object)
{
	return mlx5_ib_fw_destroy(object,
				  &container_of(object, struct mlx5_ib_wq, base.object)->rq);
}

static void cleanup_wq(struct ib_object *object)
{
	struct mlx5_ib_wq *wq = container_of(object, struct mlx5_ib_wq, base.object);

	mlx5_ib_unlisten(object, MLX5_KIND_RQ, wq->rq.number);
	if (wq->delays_drop)
		mlx5_delay_drop_put(mlx5_ib_dev_of(object)->core);
}

const struct ib_object_ops mlx5_ib_wq_ops = { sizeof(struct mlx5_ib_wq), stop_wq, cleanup_wq };

int mlx5_ib_create_ind_table(struct ib_ind_table *base)
{
	struct mlx5_ib_ind_table *table = container_of(base, struct mlx5_ib_ind_table, base);
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&base->object);
	u32 *numbers;
	int err;

	/* Firmware keeps the list. */
	if (ib_object_charge(&base->object, base->size * sizeof(*numbers)))
		return -ENOMEM;
	numbers = kvmalloc_array(base->size, sizeof(*numbers), GFP_KERNEL);
	if (!numbers)
		return -ENOMEM;
	for (u32 i = 0; i < base->size; i++)
		numbers[i] = base->wqs[i]->number;
	err = mlx5_rqt_create(dev->core, mlx5_ib_uid(&base->object), numbers, base->size,
			      &table->fw.number);
	kvfree(numbers);
	base->number = table->fw.number;
	return mlx5_ib_fw_created(&base->object, &table->fw, MLX5_CMD_OP_CREATE_RQT, err);
}

static int stop_table(struct ib_object *object)
{
	return mlx5_ib_fw_destroy(object,
				  &container_of(object, struct mlx5_ib_ind_table, base.object)->fw);
}

const struct ib_object_ops mlx5_ib_ind_table_ops = { sizeof(struct mlx5_ib_ind_table), stop_table };
