// SPDX-License-Identifier: GPL-2.0
/*
 * Ethernet send queues. A doorbell runs WQEs for as long as the port has room.
 * A WQE completes when its frames are in the port's queue.
 */
#include <sys/param.h>

#include "../base/ifc.h"
#include "../base/timer.h"
#include "../core/fault.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../fabric/counters.h"
#include "../fabric/port.h"
#include "../fabric/transmit.h"
#include "../fw/command.h"
#include "../fw/cq.h"
#include "../fw/firmware.h"
#include "../fw/object.h"
#include "../fw/queue.h"
#include "../fw/ring.h"
#include "../fw/translate.h"
#include "../fw/uctx.h"
#include "../fw/wqe.h"
#include "../pci/dma.h"
#include "gather.h"
#include "pacing.h"
#include "sq.h"
#include "tis.h"

#define MODIFY_RATE BIT(0)

struct sq {
	struct queue queue;
	struct accessor accessor;
	struct port_waiter waiter;
	struct egress egress;
	struct cq *cq;
	u32 uar;
	u32 user_index;
	u16 produced; /* as of the last doorbell */
	u16 consumed;
	u16 rate_index;
	struct timer pause; /* by which it keeps to that rate */
	u8 state;
	bool flush_in_error;
	bool stalled;
};

static void sq_complete(struct sq *sq, u8 opcode, enum syndrome syndrome)
{
	u8 cqe[CQE_SIZE] = {
		[CQE_SYNDROME] = syndrome,
		[CQE_WQE_OPCODE] = opcode,
		[CQE_OP_OWN] = syndrome ? CQE_REQ_ERR : CQE_REQ,
	};

	store_be(cqe + CQE_USER_INDEX, 4, sq->user_index);
	store_be(cqe + CQE_QPN, 3, sq->queue.object.id);
	store_be(cqe + CQE_WQE_COUNTER, 2, sq->consumed);
	cq_post(sq->cq, cqe);
}

/* @wqe holds the control segment, and has room for the rest. */
static enum syndrome sq_execute(struct sq *sq, u8 *wqe, u32 size)
{
	struct function *fn = sq->accessor.fn;
	u8 opcode = wqe[CTRL_OPCODE];

	if (load_be(wqe + CTRL_WQE_INDEX, 2) != sq->consumed ||
	    load_be(wqe + CTRL_QPN, 3) != sq->queue.object.id)
		return SYNDROME_LOCAL_QP_OP;
	if (opcode == OPCODE_NOP)
		return SYNDROME_NONE;
	if ((opcode != OPCODE_SEND && opcode != OPCODE_LSO) || !sq->egress.tis ||
	    fault_takes_send(&fn->sim->faults) ||
	    !ring_read(fn, &sq->queue.ring, sq->consumed, wqe, size))
		return SYNDROME_LOCAL_QP_OP;
	return gather_and_send(&sq->accessor, &sq->egress, opcode == OPCODE_LSO, wqe + SEGMENT_SIZE,
			       size - SEGMENT_SIZE);
}

static void sq_run_one(struct sq *sq)
{
	enum syndrome syndrome = SYNDROME_LOCAL_QP_OP;
	u16 posted = sq->produced - sq->consumed;
	u8 wqe[CTRL_DS_MASK * SEGMENT_SIZE] = {};
	u32 segments, wqebbs;

	ring_read(sq->accessor.fn, &sq->queue.ring, sq->consumed, wqe, SEGMENT_SIZE);
	segments = wqe[CTRL_DS] & CTRL_DS_MASK;
	wqebbs = howmany(segments, SEGMENTS_PER_WQEBB);

	if (sq->state == MLX5_SQC_STATE_ERR)
		syndrome = SYNDROME_WR_FLUSH;
	else if (wqebbs && wqebbs <= posted)
		syndrome = sq_execute(sq, wqe, segments * SEGMENT_SIZE);

	if (syndrome && sq->state != MLX5_SQC_STATE_ERR) {
		sq->state = MLX5_SQC_STATE_ERR;
		sq->accessor.fn->fw->vport.counters.errors[TX].packets++;
	}
	if (syndrome || wqe[CTRL_FM_CE_SE] & CTRL_CQ_UPDATE)
		sq_complete(sq, wqe[CTRL_OPCODE], syndrome);
	sq->consumed += MIN(MAX(wqebbs, 1), posted);
}

static void pause_ends(struct timer *timer)
{
	struct sq *sq = container_of(timer, struct sq, pause);

	sq->waiter.wake(&sq->waiter);
}

/* A pause counts from the end of the last, so that the loop's delays do not lower the rate. */
static void sq_pace(struct sq *sq, u64 bytes)
{
	u64 delay = pacing_delay_ns(sq->accessor.fn, sq->rate_index, bytes), now;

	if (!delay)
		return;
	now = time_now();
	sq->pause.deadline = MAX(sq->pause.deadline, now - MIN(now, NSEC_PER_MSEC)) + delay;
	if (sq->pause.deadline > now)
		timer_start_at(&sq->pause, sq->pause.deadline, pause_ends);
}

static void sq_run(struct port_waiter *waiter)
{
	struct sq *sq = container_of(waiter, struct sq, waiter);

	while (sq->consumed != sq->produced && !sq->stalled && !sq->pause.pending) {
		u64 sent = sq->egress.bytes;

		if (sq->state == MLX5_SQC_STATE_ERR && !sq->flush_in_error)
			return;
		if (sq->state == MLX5_SQC_STATE_RDY && sq->egress.tis &&
		    !port_admits(egress_port(&sq->egress), waiter)) {
			port_wait(egress_port(&sq->egress), waiter);
			return;
		}
		sq_run_one(sq);
		sq_pace(sq, sq->egress.bytes - sent);
	}
}

bool sq_doorbell(struct function *fn, u32 uar, u64 value, const u8 *copy)
{
	struct sq *sq = object_find(fn, OBJ_SQ, (u32)value >> 8);
	u8 counter[4];
	u16 produced;

	if (!sq || sq->uar != uar || sq->state == MLX5_SQC_STATE_RST ||
	    !dma_read(fn, sq->queue.doorbell_record + SEND_COUNTER_OFFSET, counter,
		      sizeof(counter)))
		return false;

	produced = load_be(counter, sizeof(counter));
	if ((u16)(produced - sq->consumed) > BIT(sq->queue.ring.log_size))
		return false;
	sq->produced = produced;
	ring_offer_copy(&sq->queue.ring, copy, value);
	sq_run(&sq->waiter);
	sq->queue.ring.copy = NULL;
	return true;
}

void sq_stall_all(struct function *fn, bool stalled)
{
	const struct object_table *table = &fn->fw->objects[OBJ_SQ];

	for (u32 slot = 0; slot < table->capacity; slot++) {
		struct sq *sq = (struct sq *)table->slots[slot];

		if (!sq)
			continue;
		sq->stalled = stalled;
		sq_run(&sq->waiter);
	}
}

static void sq_release(struct object *object)
{
	struct sq *sq = container_of(object, struct sq, queue.object);

	port_stop_waiting(&sq->waiter);
	timer_stop(&sq->pause);
	queue_release(object);
}

int cmd_create_sq(struct command *cmd)
{
	const u8 *context = AT(create_sq_in, cmd->in, ctx);
	const u8 *wq = AT(sqc, context, wq);
	u64 num_tis = GET(sqc, context, tis_lst_sz);
	struct cq *cq;
	struct sq *sq;

	if (GET(sqc, context, state) != MLX5_SQC_STATE_RST)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x90eafb, "a queue must start in reset");
	if (GET(wq, wq, log_wq_stride) != WQEBB_LOG_SIZE || num_tis > 1)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x94993e,
			      "the stride or the TIS count is wrong");

	if (check_time_stamp_format(cmd, GET(sqc, context, ts_format)) || check_raw_rights(cmd) ||
	    check_privileged(cmd, GET(sqc, context, rlky) || GET(sqc, context, fre)) ||
	    check_rate_index(cmd, GET(sqc, context, packet_pacing_rate_limit_index)))
		return refusal(cmd);

	cq = object_hold(cmd, OBJ_CQ, GET(sqc, context, cqn));
	if (!cq || !object_hold(cmd, OBJ_UAR, GET(wq, wq, uar_page)) ||
	    (num_tis && !object_hold(cmd, OBJ_TIS, GET(sqc, context, tis_num_0))))
		return refusal(cmd);
	/* Without a TIS it runs only NOPs. On InfiniBand, Linux gives such a queue no PD. */
	if ((num_tis || GET(wq, wq, pd)) && !object_hold(cmd, OBJ_PD, GET(wq, wq, pd)))
		return refusal(cmd);

	sq = wq_create(cmd, sizeof(*sq), wq, BIT(MLX5_WQ_WQ_TYPE_WQ_CYCLIC));
	if (!sq)
		return refusal(cmd);
	sq->queue.object.release = sq_release;
	sq->accessor = (struct accessor){ cmd->fn, GET(wq, wq, pd), sq->queue.object.id,
					  GET(sqc, context, rlky) };
	sq->egress = (struct egress){
		.tis = num_tis ? object_find(cmd->fn, OBJ_TIS, GET(sqc, context, tis_num_0)) : NULL,
		.waiter = &sq->waiter,
		.sq = sq->queue.object.id,
		.serial = cmd->fn->fw->vport.num_sqs_made++,
	};
	sq->cq = cq;
	sq->rate_index = GET(sqc, context, packet_pacing_rate_limit_index);
	sq->waiter.wake = sq_run;
	sq->uar = GET(wq, wq, uar_page);
	sq->user_index = GET(sqc, context, user_index);
	sq->flush_in_error = GET(sqc, context, flush_in_error_en);
	return 0;
}

int cmd_modify_sq(struct command *cmd)
{
	u16 rate_index = GET(modify_sq_in, cmd->in, ctx.packet_pacing_rate_limit_index);
	u64 changes = GET(modify_sq_in, cmd->in, modify_bitmask);
	struct sq *sq = cmd->object;

	if (changes & ~MODIFY_RATE)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xf074b2,
			      "only the state and the rate can change");
	if ((changes && check_rate_index(cmd, rate_index)) ||
	    wq_change_state(cmd, &sq->state, GET(modify_sq_in, cmd->in, sq_state),
			    GET(modify_sq_in, cmd->in, ctx.state)))
		return refusal(cmd);
	if (changes)
		sq->rate_index = rate_index;
	timer_stop(&sq->pause);
	sq->pause.deadline = 0;
	if (sq->state == MLX5_SQC_STATE_RST) {
		sq->produced = 0;
		sq->consumed = 0;
	}
	sq_run(&sq->waiter);
	return 0;
}

int cmd_query_sq(struct command *cmd)
{
	u8 *context = AT(query_sq_out, cmd->out, sq_context);
	const struct sq *sq = cmd->object;

	SET(sqc, context, state, sq->state);
	SET(sqc, context, flush_in_error_en, sq->flush_in_error);
	SET(sqc, context, user_index, sq->user_index);
	SET(sqc, context, cqn, ((const struct object *)sq->cq)->id);
	SET(sqc, context, wq.sw_counter, sq->produced);
	SET(sqc, context, wq.hw_counter, sq->consumed);
	return 0;
}
