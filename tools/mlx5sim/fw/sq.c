// SPDX-License-Identifier: GPL-2.0
/*
 * Ethernet send queues, and the transport interfaces (TIS) that they send
 * through. Cables carry link state only, so a send completes and its frame
 * goes nowhere.
 */
#include <sys/param.h>

#include "command.h"
#include "queue.h"

#define WQEBB_LOG_SIZE 6
#define SEGMENTS_PER_WQEBB 4
#define SEND_COUNTER_OFFSET 4

enum {
	WQE_INDEX = 0x1,
	WQE_OPCODE = 0x3,
	WQE_QUEUE = 0x4,
	WQE_SEGMENTS = 0x7,
	WQE_FLAGS = 0xb,
	WQE_CONTROL_SIZE = 0x10,
};

#define WQE_WANTS_CQE BIT(3)

enum {
	OPCODE_NOP = 0x00,
	OPCODE_SEND = 0x0a,
	OPCODE_LSO = 0x0e,
};

enum {
	CQE_USER_INDEX = 0x20,
	CQE_SYNDROME = 0x37,
	CQE_WQE_OPCODE = 0x38,
	CQE_QUEUE = 0x39,
	CQE_WQE_INDEX = 0x3c,
	CQE_OP_OWN = 0x3f,
};

#define CQE_REQUESTER_ERROR (0xd << 4)
#define SYNDROME_LOCAL_OPERATION 0x02
#define SYNDROME_FLUSHED 0x05

struct sq {
	struct queue queue;
	struct cq *cq;
	u64 doorbell_record;
	u32 uar;
	u32 user_index;
	u16 consumed;
	u8 state;
};

static void sq_complete(struct sq *sq, u8 opcode, u8 syndrome)
{
	u8 cqe[CQE_SIZE] = {
		[CQE_WQE_OPCODE] = opcode,
		[CQE_OP_OWN] = syndrome ? CQE_REQUESTER_ERROR : 0,
	};

	store_be(cqe + CQE_USER_INDEX, 4, sq->user_index);
	store_be(cqe + CQE_QUEUE, 3, sq->queue.object.id);
	store_be(cqe + CQE_WQE_INDEX, 2, sq->consumed);
	cqe[CQE_SYNDROME] = syndrome;
	cq_post(sq->cq, cqe);
}

static bool wqe_is_valid(const struct sq *sq, const u8 *wqe)
{
	u8 opcode = wqe[WQE_OPCODE];

	return (opcode == OPCODE_NOP || opcode == OPCODE_SEND || opcode == OPCODE_LSO) &&
	       load_be(wqe + WQE_INDEX, 2) == sq->consumed &&
	       load_be(wqe + WQE_QUEUE, 3) == sq->queue.object.id;
}

/* Run the next WQE, of which at most @posted blocks can be real. Returns its blocks. */
static u16 sq_run_one(struct sq *sq, u16 posted)
{
	u8 wqe[WQE_CONTROL_SIZE] = {};
	u16 blocks;

	dma_read(sq->queue.object.fn, ring_entry(&sq->queue.ring, sq->consumed), wqe, sizeof(wqe));
	blocks = howmany(wqe[WQE_SEGMENTS] & 0x3f, SEGMENTS_PER_WQEBB);

	if (sq->state == MLX5_SQC_STATE_ERR) {
		sq_complete(sq, wqe[WQE_OPCODE], SYNDROME_FLUSHED);
	} else if (!blocks || blocks > posted || !wqe_is_valid(sq, wqe)) {
		sq->state = MLX5_SQC_STATE_ERR;
		sq_complete(sq, wqe[WQE_OPCODE], SYNDROME_LOCAL_OPERATION);
	} else if (wqe[WQE_FLAGS] & WQE_WANTS_CQE) {
		sq_complete(sq, wqe[WQE_OPCODE], 0);
	}
	return MIN(MAX(blocks, 1), posted);
}

bool sq_doorbell(struct function *fn, u32 uar, u64 value)
{
	struct sq *sq = object_find(fn, OBJ_SQ, (u32)value >> 8);
	u8 counter[4];
	u16 posted;

	if (!sq || sq->uar != uar || sq->state == MLX5_SQC_STATE_RST ||
	    !dma_read(fn, sq->doorbell_record + SEND_COUNTER_OFFSET, counter, sizeof(counter)))
		return false;

	posted = load_be(counter, 4) - sq->consumed;
	if (posted > BIT(sq->queue.ring.log_size))
		return false;
	while (posted) {
		u16 blocks = sq_run_one(sq, posted);

		sq->consumed += blocks;
		posted -= blocks;
	}
	return true;
}

int cmd_create_tis(struct command *cmd)
{
	const u8 *context = AT(create_tis_in, cmd->in, ctx);

	if (GET(tisc, context, lag_tx_port_affinity) > PORTS_PER_CARD)
		return refuse(cmd, STATUS_BAD_PARAMETER, "the affinity names no port");
	if (!object_hold(cmd, OBJ_TRANSPORT_DOMAIN, GET(tisc, context, transport_domain)))
		return refusal(cmd);
	return cmd_alloc_plain(cmd);
}

int cmd_create_sq(struct command *cmd)
{
	const u8 *context = AT(create_sq_in, cmd->in, ctx);
	const u8 *wq = AT(sqc, context, wq);
	u64 num_tis = GET(sqc, context, tis_lst_sz);
	struct cq *cq;
	struct sq *sq;

	if (GET(sqc, context, state) != MLX5_SQC_STATE_RST)
		return refuse(cmd, STATUS_BAD_PARAMETER, "a queue must start in reset");
	if (GET(wq, wq, log_wq_stride) != WQEBB_LOG_SIZE || num_tis > 1)
		return refuse(cmd, STATUS_BAD_PARAMETER, "the stride or the TIS count is wrong");

	cq = object_hold(cmd, OBJ_CQ, GET(sqc, context, cqn));
	if (!cq || !object_hold(cmd, OBJ_PD, GET(wq, wq, pd)) ||
	    !object_hold(cmd, OBJ_UAR, GET(wq, wq, uar_page)) ||
	    (num_tis && !object_hold(cmd, OBJ_TIS, GET(sqc, context, tis_num_0))))
		return refusal(cmd);

	sq = wq_create(cmd, sizeof(*sq), wq, MLX5_WQ_WQ_TYPE_WQ_CYCLIC);
	if (!sq)
		return refusal(cmd);
	sq->cq = cq;
	sq->uar = GET(wq, wq, uar_page);
	sq->doorbell_record = GET(wq, wq, dbr_addr);
	sq->user_index = GET(sqc, context, user_index);
	return 0;
}

int cmd_modify_sq(struct command *cmd)
{
	struct sq *sq = cmd->object;

	if (GET(modify_sq_in, cmd->in, modify_bitmask))
		return refuse(cmd, STATUS_BAD_PARAMETER, "only the state can change");
	if (wq_change_state(cmd, &sq->state, GET(modify_sq_in, cmd->in, sq_state),
			    GET(modify_sq_in, cmd->in, ctx.state)))
		return refusal(cmd);
	if (sq->state == MLX5_SQC_STATE_RST)
		sq->consumed = 0;
	return 0;
}
