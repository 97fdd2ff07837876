// SPDX-License-Identifier: GPL-2.0
/* Shared receive queues. Firmware calls a plain one an RMP, and has another object for XRC. */
#include <linux/slab.h>

#include "mlx5_ib.h"

/* A request is a link to the next, then its segments, of which there is room for at least one. */
#define MIN_LOG_SEGMENTS 1

struct srq_layout {
	u32 log_size;
	u32 log_segments;
	struct mlx5_ib_ring ring;
	dma_addr_t doorbell;
	u32 user_index;
};

static struct mlx5_ib_srq *to_mlx5_srq(struct ib_srq *srq)
{
	return container_of(srq, struct mlx5_ib_srq, base);
}

static bool is_xrc(const struct ib_srq *srq)
{
	return srq->type == IB_UVERBS_SRQT_XRC;
}

/* libmlx5 has done the same sums. One request always stays free, as the list's tail. */
static int choose_sizes(struct ib_srq *srq, struct srq_layout *layout)
{
	const struct mlx5_info *info = mlx5_ib_dev_of(&srq->object)->info;

	if (srq->max_wr >= mlx5_ib_limit(info, log_max_srq_sz) ||
	    srq->max_sge >= mlx5_cap(info, max_wqe_sz_rq) >> MLX5_IB_SEGMENT_SHIFT)
		return -EINVAL;
	layout->log_size = order_base_2(srq->max_wr + 1);
	layout->log_segments = max(order_base_2(srq->max_sge + 1), MIN_LOG_SEGMENTS);
	srq->max_wr = BIT(layout->log_size) - 1;
	return 0;
}

static u16 encode_rmp(void *in, const struct ib_srq *srq, const struct srq_layout *layout)
{
	void *wq = mlx5_addr(create_rmp_in, in, ctx.wq);

	mlx5_set(create_rmp_in, in, ctx.state, MLX5_RMPC_STATE_RDY);
	mlx5_set(wq, wq, pd, mlx5_ib_pd_number(srq->pd));
	mlx5_set(wq, wq, log_wq_sz, layout->log_size);
	mlx5_set(wq, wq, log_wq_stride, layout->log_segments + MLX5_IB_SEGMENT_SHIFT);
	mlx5_set(wq, wq, log_wq_pg_sz, layout->ring.page_shift);
	mlx5_set(wq, wq, page_offset, layout->ring.page_offset);
	mlx5_set64(wq, wq, dbr_addr, layout->doorbell);
	return MLX5_CMD_OP_CREATE_RMP;
}

static u16 encode_xrc(void *in, const struct ib_srq *srq, const struct srq_layout *layout)
{
	void *ctx = mlx5_addr(create_xrc_srq_in, in, xrc_srq_context_entry);

	mlx5_set(xrc_srqc, ctx, pd, mlx5_ib_pd_number(srq->pd));
	mlx5_set(xrc_srqc, ctx, xrcd, mlx5_ib_xrcd_number(srq->xrcd));
	mlx5_set(xrc_srqc, ctx, cqn, to_mlx5_cq(srq->cq)->fw.number);
	mlx5_set(xrc_srqc, ctx, user_index, layout->user_index);
	mlx5_set(xrc_srqc, ctx, log_xrc_srq_size, layout->log_size);
	mlx5_set(xrc_srqc, ctx, log_rq_stride, layout->log_segments);
	mlx5_set(xrc_srqc, ctx, log_page_size, layout->ring.page_shift);
	mlx5_set(xrc_srqc, ctx, page_offset, layout->ring.page_offset);
	mlx5_set64(xrc_srqc, ctx, db_record_addr_h, layout->doorbell);
	return MLX5_CMD_OP_CREATE_XRC_SRQ;
}

static int create_in_firmware(struct ib_srq *srq, u64 addr, struct srq_layout *layout)
{
	size_t head = is_xrc(srq) ? mlx5_bytes(create_xrc_srq_in) : mlx5_bytes(create_rmp_in);
	u64 length = BIT_ULL(layout->log_size + layout->log_segments + MLX5_IB_SEGMENT_SHIFT);
	struct mlx5_ib_command *cmd __free(kvfree) = mlx5_ib_ring_command(&srq->object, head, addr,
									  length, &layout->ring);
	u16 opcode;

	if (IS_ERR(cmd))
		return PTR_ERR(cmd);
	opcode = is_xrc(srq) ? encode_xrc(cmd->in, srq, layout) : encode_rmp(cmd->in, srq, layout);
	return mlx5_ib_fw_create(&srq->object, &to_mlx5_srq(srq)->fw, opcode, cmd->in, cmd->length);
}

int mlx5_ib_create_srq(struct ib_srq *base, const struct uverbs_udata *udata)
{
	struct mlx5_ib_create_srq_resp resp = {};
	struct srq_layout layout = {};
	struct mlx5_ib_create_srq req;
	int err = uverbs_copy_in(&req, sizeof(req), &udata->in);

	if (err)
		return err;
	if (req.flags || req.reserved0 || req.reserved1)
		return -EOPNOTSUPP;
	err = choose_sizes(base, &layout);
	if (!err && is_xrc(base))
		err = mlx5_ib_user_index(&base->object, req.uidx, &layout.user_index);
	if (!err)
		err = mlx5_ib_pin_doorbell(&base->object, req.db_addr, &layout.doorbell);
	if (!err)
		err = create_in_firmware(base, req.buf_addr, &layout);
	if (err)
		return err;

	base->number = to_mlx5_srq(base)->fw.number;
	resp.srqn = base->number;
	err = mlx5_ib_listen(&base->object, MLX5_KIND_SRQ, base->number);
	return err ?: uverbs_copy_out(&udata->out, &resp, sizeof(resp));
}

static int stop_srq(struct ib_object *object)
{
	return mlx5_ib_fw_destroy(object,
				  &container_of(object, struct mlx5_ib_srq, base.object)->fw);
}

static void cleanup_srq(struct ib_object *object)
{
	mlx5_ib_unlisten(object, MLX5_KIND_SRQ,
			 container_of(object, struct ib_srq, object)->number);
}

const struct uverbs_object_ops mlx5_ib_srq_ops = { sizeof(struct mlx5_ib_srq), stop_srq,
						   cleanup_srq };

static int arm_rmp(struct mlx5_core_dev *core, u32 number, u16 limit)
{
	__be32 in[mlx5_words(modify_rmp_in)] = {};

	mlx5_set(modify_rmp_in, in, rmpn, number);
	mlx5_set(modify_rmp_in, in, rmp_state, MLX5_RMPC_STATE_RDY);
	mlx5_set(modify_rmp_in, in, bitmask.lwm, 1);
	mlx5_set(modify_rmp_in, in, ctx.state, MLX5_RMPC_STATE_RDY);
	mlx5_set(modify_rmp_in, in, ctx.wq.lwm, limit);
	return mlx5_cmd_write(core, MLX5_CMD_OP_MODIFY_RMP, in, sizeof(in));
}

static int arm_xrc(struct mlx5_core_dev *core, u32 number, u16 limit)
{
	__be32 in[mlx5_words(arm_xrc_srq_in)] = {};

	mlx5_set(arm_xrc_srq_in, in, op_mod, MLX5_ARM_XRC_SRQ_IN_OP_MOD_XRC_SRQ);
	mlx5_set(arm_xrc_srq_in, in, xrc_srqn, number);
	mlx5_set(arm_xrc_srq_in, in, lwm, limit);
	return mlx5_cmd_write(core, MLX5_CMD_OP_ARM_XRC_SRQ, in, sizeof(in));
}

int mlx5_ib_arm_srq(struct ib_srq *base, u32 limit)
{
	struct mlx5_core_dev *core = mlx5_ib_dev_of(&base->object)->core;

	if (limit > U16_MAX)
		return -EINVAL;
	return is_xrc(base) ? arm_xrc(core, base->number, limit) :
			      arm_rmp(core, base->number, limit);
}

/* Both queries take the number in the same place. */
int mlx5_ib_query_srq(struct ib_srq *base, u32 *limit)
{
	u16 opcode = is_xrc(base) ? MLX5_CMD_OP_QUERY_XRC_SRQ : MLX5_CMD_OP_QUERY_RMP;
	size_t size = is_xrc(base) ? mlx5_bytes(query_xrc_srq_out) : mlx5_bytes(query_rmp_out);
	__be32 in[mlx5_words(query_rmp_in)] = {};
	void *out = kzalloc(size, GFP_KERNEL);
	int err;

	if (!out)
		return -ENOMEM;
	mlx5_set(query_rmp_in, in, rmpn, base->number);
	err = mlx5_cmd_execute(mlx5_ib_dev_of(&base->object)->core, opcode, in, sizeof(in), out, size);
	if (is_xrc(base))
		*limit = mlx5_get(query_xrc_srq_out, out, xrc_srq_context_entry.lwm);
	else
		*limit = mlx5_get(query_rmp_out, out, rmp_context.wq.lwm);
	kfree(out);
	return err;
}
