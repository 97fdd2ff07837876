// SPDX-License-Identifier: GPL-2.0
/*
 * Shared receive queues. A receive memory pool (RMP) serves the QPs that name
 * it. An XRC SRQ serves the packets that name it, and has a CQ of its own.
 */
#include "../base/ifc.h"
#include "../fw/command.h"
#include "../fw/limits.h"
#include "../pci/dma.h"
#include "srq.h"

#define MIN_LOG_STRIDE 5 /* the link and one data segment */
#define LOG_STRIDE_BIAS 4

static int check_entries(struct command *cmd, u8 log_stride, bool signed_entries)
{
	if (log_stride < MIN_LOG_STRIDE || log_stride > LOG_MAX_RECEIVE_WQE || signed_entries)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x9979d2,
			      "entries must be unsigned and of 32 to 512 bytes");
	return 0;
}

static int set_limit(struct command *cmd, u16 limit)
{
	struct srq *srq = cmd->object;

	if (limit > BIT(srq->queue.ring.log_size))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x4581e2,
			      "the limit is beyond the queue's size");
	srq->limit = limit;
	return 0;
}

int cmd_create_rmp(struct command *cmd)
{
	const u8 *wq = AT(create_rmp_in, cmd->in, ctx.wq);
	struct srq *srq;

	if (check_entries(cmd, GET(wq, wq, log_wq_stride), GET(wq, wq, wq_signature)) ||
	    !object_hold(cmd, OBJ_PD, GET(wq, wq, pd)))
		return refusal(cmd);
	srq = wq_create(cmd, sizeof(*srq), wq,
			BIT(MLX5_WQ_WQ_TYPE_WQ_LINKED_LIST) | BIT(MLX5_WQ_WQ_TYPE_WQ_CYCLIC));
	if (!srq)
		return refusal(cmd);
	srq->pd = GET(wq, wq, pd);
	srq->cyclic = GET(wq, wq, wq_type) == MLX5_WQ_WQ_TYPE_WQ_CYCLIC;
	srq->limit = GET(wq, wq, lwm);
	return 0;
}

int cmd_modify_rmp(struct command *cmd)
{
	if (GET(modify_rmp_in, cmd->in, rmp_state) != MLX5_RMPC_STATE_RDY ||
	    GET(modify_rmp_in, cmd->in, ctx.state) != MLX5_RMPC_STATE_RDY)
		return refuse(cmd, STATUS_BAD_RESOURCE_STATE, 0xf25c4a,
			      "the queue is ready, and stays so");
	if (!GET(modify_rmp_in, cmd->in, bitmask.lwm))
		return 0;
	return set_limit(cmd, GET(modify_rmp_in, cmd->in, ctx.wq.lwm));
}

int cmd_query_rmp(struct command *cmd)
{
	u8 *wq = AT(query_rmp_out, cmd->out, rmp_context.wq);
	const struct srq *srq = cmd->object;

	SET(query_rmp_out, cmd->out, rmp_context.state, MLX5_RMPC_STATE_RDY);
	SET(wq, wq, lwm, srq->limit);
	SET(wq, wq, pd, srq->pd);
	SET(wq, wq, dbr_addr, uid_is_user(cmd->uid) ? 0 : srq->queue.doorbell_record);
	SET(wq, wq, hw_counter, srq->consumed);
	SET(wq, wq, log_wq_stride, srq->queue.ring.log_stride);
	SET(wq, wq, log_wq_sz, srq->queue.ring.log_size);
	return 0;
}

int cmd_create_xrc_srq(struct command *cmd)
{
	const u8 *context = AT(create_xrc_srq_in, cmd->in, xrc_srq_context_entry);
	u64 doorbell_record = load_be(AT(xrc_srqc, context, db_record_addr_h), 8);
	struct ring shape = {
		.log_page = ADAPTER_PAGE_SHIFT + GET(xrc_srqc, context, log_page_size) % 32,
		.log_size = GET(xrc_srqc, context, log_xrc_srq_size),
		.log_stride = LOG_STRIDE_BIAS + GET(xrc_srqc, context, log_rq_stride),
	};
	struct srq *srq;
	struct cq *cq;

	if (GET(create_xrc_srq_in, cmd->in, xrc_srq_umem_valid) ||
	    GET(xrc_srqc, context, dbr_umem_valid))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x3ba6c0,
			      "an XRC SRQ in a umem is not implemented");
	ring_set_page_offset(&shape, GET(xrc_srqc, context, page_offset));
	cq = object_hold(cmd, OBJ_CQ, GET(xrc_srqc, context, cqn));
	if (!cq || check_entries(cmd, shape.log_stride, GET(xrc_srqc, context, wq_signature)) ||
	    !object_hold(cmd, OBJ_PD, GET(xrc_srqc, context, pd)) ||
	    !object_hold(cmd, OBJ_XRCD, GET(xrc_srqc, context, xrcd)) ||
	    find_doorbell_record(cmd, &doorbell_record, false, 0))
		return refusal(cmd);

	srq = queue_create(cmd, sizeof(*srq), shape,
			   (struct placement){ AT(create_xrc_srq_in, cmd->in, pas) });
	if (!srq)
		return refusal(cmd);
	srq->cq = cq;
	srq->xrcd = GET(xrc_srqc, context, xrcd);
	srq->user_index = GET(xrc_srqc, context, user_index);
	srq->pd = GET(xrc_srqc, context, pd);
	srq->queue.doorbell_record = doorbell_record;
	srq->limit = GET(xrc_srqc, context, lwm);
	return 0;
}

int cmd_arm_xrc_srq(struct command *cmd)
{
	if (cmd->op_mod != MLX5_ARM_XRC_SRQ_IN_OP_MOD_XRC_SRQ)
		return refuse(cmd, STATUS_BAD_OPCODE, 0xf35812, "only an XRC SRQ can be armed");
	return set_limit(cmd, GET(arm_xrc_srq_in, cmd->in, lwm));
}

int cmd_query_xrc_srq(struct command *cmd)
{
	u8 *context = AT(query_xrc_srq_out, cmd->out, xrc_srq_context_entry);
	const struct srq *srq = cmd->object;

	SET(xrc_srqc, context, log_xrc_srq_size, srq->queue.ring.log_size);
	SET(xrc_srqc, context, log_rq_stride, srq->queue.ring.log_stride - LOG_STRIDE_BIAS);
	SET(xrc_srqc, context, xrcd, srq->xrcd);
	SET(xrc_srqc, context, user_index, srq->user_index);
	SET(xrc_srqc, context, pd, srq->pd);
	SET(xrc_srqc, context, lwm, srq->limit);
	SET(xrc_srqc, context, wqe_cnt, srq->consumed);
	store_be(AT(xrc_srqc, context, db_record_addr_h), 8, srq->queue.doorbell_record);
	return 0;
}
