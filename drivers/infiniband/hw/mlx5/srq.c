// SPDX-License-Identifier: GPL-2.0
/* Shared receive queues. Firmware calls a plain one an RMP, and has another object for XRC. */
#include <linux/slab.h>

#include "cq.h"
#include "datapath/datapath.h"
#include "pd.h"
#include "srq.h"
#include "user/user.h"

static bool is_xrc(const struct ib_srq *srq)
{
	return srq->type == IB_UVERBS_SRQT_XRC;
}

static u16 encode_rmp(void *in, const struct ib_srq *srq, const struct mlx5_ib_layout *layout)
{
	void *wq = mlx5_addr(create_rmp_in, in, ctx.wq);

	mlx5_set(create_rmp_in, in, ctx.state, MLX5_RMPC_STATE_RDY);
	mlx5_set(wq, wq, pd, mlx5_ib_pd_number(srq->pd));
	mlx5_set(wq, wq, log_wq_sz, ilog2(layout->rq_entries));
	mlx5_set(wq, wq, log_wq_stride, layout->log_rq_stride);
	mlx5_set(wq, wq, log_wq_pg_sz, layout->buffer.extra_shift);
	mlx5_set(wq, wq, page_offset, layout->buffer.page_offset);
	mlx5_set64(wq, wq, dbr_addr, layout->record);
	return MLX5_CMD_OP_CREATE_RMP;
}

static u16 encode_xrc(void *in, const struct ib_srq *srq, const struct mlx5_ib_layout *layout)
{
	void *ctx = mlx5_addr(create_xrc_srq_in, in, xrc_srq_context_entry);

	mlx5_set(xrc_srqc, ctx, pd, mlx5_ib_pd_number(srq->pd));
	mlx5_set(xrc_srqc, ctx, xrcd, mlx5_ib_xrcd_number(srq->xrcd));
	mlx5_set(xrc_srqc, ctx, cqn, to_mlx5_cq(srq->cq)->fw.number);
	mlx5_set(xrc_srqc, ctx, user_index, layout->user_index);
	mlx5_set(xrc_srqc, ctx, log_xrc_srq_size, ilog2(layout->rq_entries));
	mlx5_set(xrc_srqc, ctx, log_rq_stride, layout->log_rq_stride - MLX5_LOG_DS_SIZE);
	mlx5_set(xrc_srqc, ctx, log_page_size, layout->buffer.extra_shift);
	mlx5_set(xrc_srqc, ctx, page_offset, layout->buffer.page_offset);
	mlx5_set64(xrc_srqc, ctx, db_record_addr_h, layout->record);
	return MLX5_CMD_OP_CREATE_XRC_SRQ;
}

static int create_in_firmware(struct ib_srq *srq, const struct mlx5_ib_layout *layout)
{
	size_t head = is_xrc(srq) ? mlx5_bytes(create_xrc_srq_in) : mlx5_bytes(create_rmp_in);
	struct mlx5_ib_command *cmd __free(kvfree) = mlx5_ib_command_alloc(head, &layout->buffer);
	u16 opcode;

	if (IS_ERR(cmd))
		return PTR_ERR(cmd);
	opcode = is_xrc(srq) ? encode_xrc(cmd->in, srq, layout) : encode_rmp(cmd->in, srq, layout);
	return mlx5_ib_fw_create(&srq->object, &to_mlx5_srq(srq)->fw, opcode, cmd->in, cmd->length);
}

int mlx5_ib_create_srq(struct ib_srq *base, const struct uverbs_udata *udata)
{
	struct mlx5_ib_srq *srq = to_mlx5_srq(base);
	struct ib_object *object = &base->object;
	struct mlx5_ib_layout layout = {};
	int err;

	mlx5_ib_size_srq(base->max_wr, base->max_sge, object->is_user, &layout);
	base->max_wr = layout.rq_entries - 1;
	if (object->is_user)
		err = mlx5_ib_user_srq(base, udata, &layout);
	else
		err = mlx5_ib_kernel_wq_alloc(mlx5_ib_dev_of(object), &srq->kernel, &layout);
	if (!err)
		err = create_in_firmware(base, &layout);
	if (err)
		return err;

	base->number = srq->fw.number;
	srq->rings = mlx5_ib_rings_of(&layout);
	err = mlx5_ib_listen(object, MLX5_KIND_SRQ, base->number);
	return err ?: mlx5_ib_user_reply(udata, base->number);
}

static int stop_srq(struct ib_object *object)
{
	return mlx5_ib_fw_destroy(object,
				  &container_of(object, struct mlx5_ib_srq, base.object)->fw);
}

static void cleanup_srq(struct ib_object *object)
{
	struct mlx5_ib_srq *srq = container_of(object, struct mlx5_ib_srq, base.object);

	mlx5_ib_unlisten(object, MLX5_KIND_SRQ, srq->base.number);
	mlx5_ib_kernel_wq_free(mlx5_ib_dev_of(object), srq->kernel);
}

const struct ib_object_ops mlx5_ib_srq_ops = { sizeof(struct mlx5_ib_srq), stop_srq, cleanup_srq };

static int arm_rmp(struct ib_srq *srq, u16 limit)
{
	__be32 in[mlx5_words(modify_rmp_in)] = {};

	mlx5_set(modify_rmp_in, in, rmpn, srq->number);
	mlx5_set(modify_rmp_in, in, rmp_state, MLX5_RMPC_STATE_RDY);
	mlx5_set(modify_rmp_in, in, bitmask.lwm, 1);
	mlx5_set(modify_rmp_in, in, ctx.state, MLX5_RMPC_STATE_RDY);
	mlx5_set(modify_rmp_in, in, ctx.wq.lwm, limit);
	return mlx5_ib_write(&srq->object, MLX5_CMD_OP_MODIFY_RMP, in, sizeof(in));
}

static int arm_xrc(struct ib_srq *srq, u16 limit)
{
	__be32 in[mlx5_words(arm_xrc_srq_in)] = {};

	mlx5_set(arm_xrc_srq_in, in, op_mod, MLX5_ARM_XRC_SRQ_IN_OP_MOD_XRC_SRQ);
	mlx5_set(arm_xrc_srq_in, in, xrc_srqn, srq->number);
	mlx5_set(arm_xrc_srq_in, in, lwm, limit);
	return mlx5_ib_write(&srq->object, MLX5_CMD_OP_ARM_XRC_SRQ, in, sizeof(in));
}

int mlx5_ib_arm_srq(struct ib_srq *base, u32 limit)
{
	if (limit > U16_MAX)
		return -EINVAL;
	return is_xrc(base) ? arm_xrc(base, limit) : arm_rmp(base, limit);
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
	err = mlx5_cmd_execute(mlx5_ib_dev_of(&base->object)->core, opcode, in, sizeof(in), out,
			       size);
	if (is_xrc(base))
		*limit = mlx5_get(query_xrc_srq_out, out, xrc_srq_context_entry.lwm);
	else
		*limit = mlx5_get(query_rmp_out, out, rmp_context.wq.lwm);
	kfree(out);
	return err;
}
