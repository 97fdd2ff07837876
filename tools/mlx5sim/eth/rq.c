// SPDX-License-Identifier: GPL-2.0
#include "../base/ifc.h"
#include "../fw/command.h"
#include "../fw/limits.h"
#include "../fw/q_counter.h"
#include "delay_drop.h"
#include "rq.h"
#include "scatter.h"

#define MIN_LOG_RQ_STRIDE 4
#define WQ_TYPE_STRIDING 3
#define LOG_STRIDES_BIAS 9
#define MIN_LOG_STRIDES 3
#define MODIFY(what) MLX5_MODIFY_RQ_IN_MODIFY_BITMASK_##what

void rq_receive(struct rq *rq, const struct arrival *arrival)
{
	rq_release_held(rq);
	if (STAILQ_EMPTY(&rq->held) && rq_deliver(rq, arrival))
		return;
	if (!rq_hold(rq, arrival))
		Q_COUNT(rq->counters, out_of_buffer);
}

/* A drop RQ has PD 0, and an RQ without a Q counter has counter set 0. Neither is held then. */
static int hold_parts(struct command *cmd, u32 cq, u32 pd, u32 counters)
{
	if (!object_hold(cmd, OBJ_CQ, cq) || (pd && !object_hold(cmd, OBJ_PD, pd)) ||
	    (counters && !object_hold(cmd, OBJ_Q_COUNTER, counters)))
		return refusal(cmd);
	return 0;
}

static u32 cq_number(const struct rq *rq)
{
	return ((const struct object *)rq->cq)->id;
}

static void rq_release(struct object *object)
{
	rq_drop_held(container_of(object, struct rq, queue.object));
	queue_release(object);
}

/* The field has four bits, and the values above 9 stand for negative ones. */
static u8 log_strides(const u8 *wq)
{
	return (GET(wq, wq, log_wqe_num_of_strides) + LOG_STRIDES_BIAS - MIN_LOG_STRIDES) % 16 +
	       MIN_LOG_STRIDES;
}

static void read_strides(struct rq *rq, const u8 *wq)
{
	if (GET(wq, wq, wq_type) != WQ_TYPE_STRIDING)
		return;
	rq->num_strides = BIT(log_strides(wq));
	rq->log_stride_size = MIN_LOG_STRIDE_SIZE + GET(wq, wq, log_wqe_stride_size);
	rq->shift = GET(wq, wq, two_byte_shift_en) ? 2 : 0;
}

int cmd_create_rq(struct command *cmd)
{
	const u8 *context = AT(create_rq_in, cmd->in, ctx);
	const u8 *wq = AT(rqc, context, wq);
	u32 counters = GET(rqc, context, counter_set_id);
	u8 log_stride = GET(wq, wq, log_wq_stride);
	struct rq *rq;

	if (GET(rqc, context, state) != MLX5_RQC_STATE_RST)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x8d746c, "a queue must start in reset");
	if (GET(rqc, context, mem_rq_type) != MLX5_RQC_MEM_RQ_TYPE_MEMORY_RQ_INLINE ||
	    GET(rqc, context, hairpin))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xb89a41,
			      "a queue must have buffers of its own");
	if (log_stride < MIN_LOG_RQ_STRIDE || log_stride > MAX_LOG_RQ_STRIDE)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x4b9ec4, "the stride is out of range");
	if (GET(wq, wq, wq_type) == WQ_TYPE_STRIDING && log_stride == MIN_LOG_RQ_STRIDE)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xa7e2f4,
			      "a striding WQE has a link and a data segment");
	if (check_time_stamp_format(cmd, GET(rqc, context, ts_format)) ||
	    check_privileged(cmd, GET(rqc, context, rlky)) ||
	    hold_parts(cmd, GET(rqc, context, cqn), GET(wq, wq, pd), counters))
		return refusal(cmd);

	rq = wq_create(cmd, sizeof(*rq), wq,
		       BIT(MLX5_WQ_WQ_TYPE_WQ_CYCLIC) | BIT(WQ_TYPE_STRIDING));
	if (!rq)
		return refusal(cmd);
	rq->queue.object.release = rq_release;
	rq->accessor = (struct accessor){ cmd->fn, GET(wq, wq, pd), rq->queue.object.id,
					  GET(rqc, context, rlky) };
	rq->cq = object_find(cmd->fn, OBJ_CQ, GET(rqc, context, cqn));
	rq->counters = object_find(cmd->fn, OBJ_Q_COUNTER, counters);
	rq->user_index = GET(rqc, context, user_index);
	rq->strip_vlan = !GET(rqc, context, vsd);
	rq->scatter_fcs = GET(rqc, context, scatter_fcs);
	rq->has_signature = GET(wq, wq, wq_signature);
	rq->flush_in_error = GET(rqc, context, flush_in_error_en);
	rq->delay_drop = GET(rqc, context, delay_drop_en);
	read_strides(rq, wq);
	STAILQ_INIT(&rq->held);
	return 0;
}

int cmd_modify_rq(struct command *cmd)
{
	u64 changes = GET(modify_rq_in, cmd->in, modify_bitmask);
	const u8 *context = AT(modify_rq_in, cmd->in, ctx);
	u32 counters = GET(rqc, context, counter_set_id);
	struct rq *rq = cmd->object;

	if (changes & ~(MODIFY(VSD) | MODIFY(SCATTER_FCS) | MODIFY(RQ_COUNTER_SET_ID)))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xb90b70, "that attribute cannot change");
	if ((changes & MODIFY(RQ_COUNTER_SET_ID) && counters &&
	     !object_hold(cmd, OBJ_Q_COUNTER, counters)) ||
	    wq_change_state(cmd, &rq->state, GET(modify_rq_in, cmd->in, rq_state),
			    GET(rqc, context, state)))
		return refusal(cmd);

	if (changes & MODIFY(VSD))
		rq->strip_vlan = !GET(rqc, context, vsd);
	if (changes & MODIFY(SCATTER_FCS))
		rq->scatter_fcs = GET(rqc, context, scatter_fcs);
	if (changes & MODIFY(RQ_COUNTER_SET_ID)) {
		rq->counters = object_find(cmd->fn, OBJ_Q_COUNTER, counters);
		object_let_go(&rq->queue.object, OBJ_Q_COUNTER);
		object_hold_too(cmd, &rq->queue.object);
	}

	if (rq->state != MLX5_RQC_STATE_RDY)
		rq_drop_held(rq);
	if (rq->state == MLX5_RQC_STATE_ERR)
		rq_fail(rq);
	if (rq->state == MLX5_RQC_STATE_RST) {
		rq->consumed = 0;
		rq->used_strides = 0;
	}
	return 0;
}

int cmd_query_rq(struct command *cmd)
{
	u8 *context = AT(query_rq_out, cmd->out, rq_context);
	const struct rq *rq = cmd->object;

	SET(rqc, context, state, rq->state);
	SET(rqc, context, vsd, !rq->strip_vlan);
	SET(rqc, context, scatter_fcs, rq->scatter_fcs);
	SET(rqc, context, delay_drop_en, rq->delay_drop);
	SET(rqc, context, flush_in_error_en, rq->flush_in_error);
	SET(rqc, context, user_index, rq->user_index);
	SET(rqc, context, cqn, cq_number(rq));
	SET(rqc, context, counter_set_id, rq->counters ? rq->counters->object.id : 0);
	SET(rqc, context, wq.hw_counter, rq->consumed);
	return 0;
}
