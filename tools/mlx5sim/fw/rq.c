// SPDX-License-Identifier: GPL-2.0
/*
 * The receive side's objects: queues (RQ), shared queues (RMP), tables of
 * queues (RQT) and the transport interfaces (TIR) that flow rules lead to.
 */
#include "command.h"
#include "queue.h"

struct rq {
	struct queue queue;
	u8 state;
};

struct rqt {
	struct object object;
	u32 max_size;
};

int cmd_create_rq(struct command *cmd)
{
	const u8 *context = AT(create_rq_in, cmd->in, ctx);
	u64 counter = GET(rqc, context, counter_set_id);
	u64 pd = GET(rqc, context, wq.pd); /* 0 for a queue that is only there to drop */

	if (GET(rqc, context, state) != MLX5_RQC_STATE_RST)
		return refuse(cmd, STATUS_BAD_PARAMETER, "a queue must start in reset");
	if (GET(rqc, context, mem_rq_type) != MLX5_RQC_MEM_RQ_TYPE_MEMORY_RQ_INLINE)
		return refuse(cmd, STATUS_BAD_PARAMETER, "shared buffers are not implemented");
	if (!object_hold(cmd, OBJ_CQ, GET(rqc, context, cqn)) ||
	    (pd && !object_hold(cmd, OBJ_PD, pd)) ||
	    (counter && !object_hold(cmd, OBJ_Q_COUNTER, counter)) ||
	    !wq_create(cmd, sizeof(struct rq), AT(rqc, context, wq), MLX5_WQ_WQ_TYPE_WQ_CYCLIC))
		return refusal(cmd);
	return 0;
}

int cmd_modify_rq(struct command *cmd)
{
	struct rq *rq = cmd->object;

	if (GET(modify_rq_in, cmd->in, modify_bitmask) & ~MLX5_MODIFY_RQ_IN_MODIFY_BITMASK_VSD)
		return refuse(cmd, STATUS_BAD_PARAMETER, "that attribute cannot change");
	return wq_change_state(cmd, &rq->state, GET(modify_rq_in, cmd->in, rq_state),
			       GET(modify_rq_in, cmd->in, ctx.state));
}

int cmd_create_rmp(struct command *cmd)
{
	const u8 *wq = AT(create_rmp_in, cmd->in, ctx.wq);

	if (!object_hold(cmd, OBJ_PD, GET(wq, wq, pd)) ||
	    !wq_create(cmd, sizeof(struct queue), wq, MLX5_WQ_WQ_TYPE_WQ_LINKED_LIST))
		return refusal(cmd);
	return 0;
}

static int hold_rq_list(struct command *cmd, const u8 *context, u32 max_size)
{
	const u8 *list = context + IFC_BYTES(rqtc);
	u64 size = GET(rqtc, context, rqt_actual_size);

	if (max_size > BIT(LOG_MAX_RQT_SIZE) || !size || size > max_size || size & (size - 1))
		return refuse(cmd, STATUS_BAD_PARAMETER,
			      "the table's size is too large or no power of two");
	if (size > (u64)(cmd->in + cmd->in_len - list) / 4)
		return refuse(cmd, STATUS_BAD_INPUT_LENGTH, "the queue list is cut short");

	for (u64 i = 0; i < size; i++)
		if (!object_hold(cmd, OBJ_RQ, GET(rq_num, list + 4 * i, rq_num)))
			return refusal(cmd);
	return 0;
}

int cmd_create_rqt(struct command *cmd)
{
	const u8 *context = AT(create_rqt_in, cmd->in, rqt_context);
	u32 max_size = GET(rqtc, context, rqt_max_size);
	struct rqt *rqt;

	if (hold_rq_list(cmd, context, max_size))
		return refusal(cmd);
	rqt = object_create(cmd, sizeof(*rqt));
	rqt->max_size = max_size;
	return 0;
}

int cmd_modify_rqt(struct command *cmd)
{
	struct rqt *rqt = cmd->object;

	if (!GET(modify_rqt_in, cmd->in, bitmask.rqn_list))
		return 0;
	if (hold_rq_list(cmd, AT(modify_rqt_in, cmd->in, ctx), rqt->max_size))
		return refusal(cmd);
	object_rehold(cmd, &rqt->object);
	return 0;
}

int cmd_create_tir(struct command *cmd)
{
	const u8 *context = AT(create_tir_in, cmd->in, ctx);
	const void *target;

	switch (GET(tirc, context, disp_type)) {
	case MLX5_TIRC_DISP_TYPE_DIRECT:
		target = object_hold(cmd, OBJ_RQ, GET(tirc, context, inline_rqn));
		break;
	case MLX5_TIRC_DISP_TYPE_INDIRECT:
		target = object_hold(cmd, OBJ_RQT, GET(tirc, context, indirect_table));
		break;
	default:
		return refuse(cmd, STATUS_BAD_PARAMETER, "the dispatch type is unknown");
	}
	if (!target ||
	    !object_hold(cmd, OBJ_TRANSPORT_DOMAIN, GET(tirc, context, transport_domain)))
		return refusal(cmd);
	return cmd_alloc_plain(cmd);
}

/* Nothing loops back, so whether a TIR blocks that makes no difference. */
int cmd_modify_tir(struct command *cmd)
{
	if (GET(modify_tir_in, cmd->in, bitmask.packet_merge))
		return refuse(cmd, STATUS_BAD_PARAMETER, "packet merging is not implemented");
	return 0;
}
