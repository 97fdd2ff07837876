// SPDX-License-Identifier: GPL-2.0
/*
 * Completion queues. An armed one reports its next unread entry to its EQ,
 * once. Moderation holds that back for a period, or until enough entries wait.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../base/ifc.h"
#include "../base/timer.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../pci/dma.h"
#include "command.h"
#include "cq.h"
#include "eq.h"
#include "limits.h"
#include "mini_cqe.h"
#include "object.h"
#include "queue.h"
#include "ring.h"

#define CQE_LOG_SIZE 6
#define INDEX_MASK 0xffffff
#define ARM_SOLICITED_ONLY BIT_ULL(56)
#define CQ_ERROR_OVERRUN 1

/* Linux's header has no names for these. */
#define CQ_UMEM_OFFSET ((struct bits){ IFC_BIT(create_cq_in, cq_umem_valid) - 0x60, 64 })
#define CQ_UMEM_ID ((struct bits){ IFC_BIT(create_cq_in, cq_umem_valid) - 0x20, 32 })
#define CQC_DBR_UMEM_ID ((struct bits){ 0x20, 32 })
#define CQC_MINI_CQE_FORMAT_EXT ((struct bits){ 0x5a, 2 })

#define CQE_SIZE_PADDED 2 /* 128 bytes, all of which the card writes */

#define OP_MOD_RESIZE 1
#define SELECT_PERIOD BIT(0)
#define SELECT_COUNT BIT(1)
#define SELECT_PERIOD_MODE BIT(4)
#define SELECT_SHAPE (BIT(0) | BIT(1) | BIT(2))

enum arming {
	UNARMED,
	ARMED_FOR_SOLICITED,
	ARMED,
};

struct cq {
	struct queue queue;
	struct eq *eq;
	u32 uar;
	u32 produced;
	u32 unreported;
	u32 since_solicited; /* entries after the last solicited one, saturating */
	struct timer moderation;
	u16 period_us;
	u16 max_count;
	enum arming arming;
	bool ignores_overrun;
	bool overrun;
	bool pads;
	u8 data[CQE_SIZE]; /* for the first half of the next 128-byte CQE */
	struct cqe_session *session; /* NULL unless it compresses */
	struct timer session_end;
};

static void cq_report(struct timer *moderation)
{
	struct cq *cq = container_of(moderation, struct cq, moderation);
	u8 data[EQE_DATA_SIZE] = {};

	timer_stop(moderation);
	cq->arming = UNARMED;
	store_be(data + 24, 4, cq->queue.object.id);
	eq_post(cq->eq, EVENT_COMPLETION, 0, data);
}

static void cq_notify(struct cq *cq)
{
	if (cq->arming == UNARMED || !cq->unreported ||
	    (cq->arming == ARMED_FOR_SOLICITED && cq->since_solicited >= cq->unreported))
		return;
	if (!cq->period_us || (cq->max_count && cq->unreported >= cq->max_count))
		cq_report(&cq->moderation);
	else if (!cq->moderation.pending)
		timer_start(&cq->moderation, cq->period_us * NSEC_PER_USEC, cq_report);
}

static void cq_overrun(struct cq *cq)
{
	struct function *fn = cq->queue.object.fn;
	u8 data[EQE_DATA_SIZE] = { [11] = CQ_ERROR_OVERRUN };

	cq->overrun = true;
	fn->sim->stats.queue_overruns++;
	store_be(data, 4, cq->queue.object.id);
	eq_post_async(fn, EVENT_CQ_ERROR, 0, data);
}

/*
 * Released DPDK counts its consumer index in 16 bits, and cards go on sending when that wraps. So
 * higher bits count only where the ring is too large to do without them.
 */
static bool cq_fits(const struct cq *cq, u8 log_size)
{
	u32 mask = cq->queue.ring.log_size < 16 ? UINT16_MAX : INDEX_MASK;
	u32 produced = cq->produced + (cq->session ? cq->session->count : 0);
	u8 consumed[4] = {};

	dma_read(cq->queue.object.fn, cq->queue.doorbell_record, consumed, sizeof(consumed));
	return cq->ignores_overrun || ((produced - load_be(consumed, 4)) & mask) < BIT(log_size);
}

/* What verbs show as vendor_err. Documentation/model/rdma.rst says which are from cards' logs. */
static u8 vendor_syndrome(const u8 cqe[CQE_SIZE])
{
	static const struct {
		u8 requester;
		u8 responder;
	} codes[] = {
		[SYNDROME_LOCAL_LENGTH] = { 0x69, 0xd7 },
		[SYNDROME_LOCAL_QP_OP] = { 0x68, 0x68 },
		[SYNDROME_LOCAL_PROT] = { 0x52, 0x32 },
		[SYNDROME_WR_FLUSH] = { 0xf9, 0xf9 },
		[SYNDROME_MW_BIND] = { 0x78 },
		[SYNDROME_REMOTE_INVAL_REQ] = { 0x8a },
		[SYNDROME_REMOTE_ACCESS] = { 0x88 },
		[SYNDROME_REMOTE_OP] = { 0x89 },
		[SYNDROME_TRANSPORT_RETRY_EXC] = { 0x81 },
		[SYNDROME_RNR_RETRY_EXC] = { 0x87 },
	};

	return cqe[CQE_OP_OWN] >= CQE_RESP_ERR ? codes[cqe[CQE_SYNDROME]].responder :
						 codes[cqe[CQE_SYNDROME]].requester;
}

/* A real-time clock gives seconds, and then nanoseconds. */
static u64 time_stamp(const struct sim *sim)
{
	u64 ns = time_now() - sim->start_time;

	return sim_has(sim, HAS_REAL_TIME_CLOCK) ? ns / NSEC_PER_SEC << 32 | ns % NSEC_PER_SEC : ns;
}

/* A 128-byte CQE has the usual 64 bytes as its second half. */
static u64 cqe_address(const struct cq *cq, u32 index)
{
	return ring_address(&cq->queue.ring, index, BIT(cq->queue.ring.log_stride) - CQE_SIZE);
}

static void cq_write(struct cq *cq, u8 cqe[CQE_SIZE])
{
	const struct function *fn = cq->queue.object.fn;
	const struct ring *ring = &cq->queue.ring;

	/* An error CQE has its syndrome in place of the time stamp. */
	if (cqe[CQE_OP_OWN] < CQE_REQ_ERR)
		store_be(cqe + CQE_TIMESTAMP, 8, time_stamp(fn->sim));
	else
		cqe[CQE_VENDOR_SYNDROME] = vendor_syndrome(cqe);
	cqe[CQE_OP_OWN] |= ring_owner(ring, cq->produced);
	if (cq->pads || (cqe[CQE_OP_OWN] & CQE_COMPRESSED) == CQE_DATA_64)
		dma_write(fn, ring_entry(ring, cq->produced), cq->data, CQE_SIZE);
	dma_publish(fn, cqe_address(cq, cq->produced++), cqe, CQE_SIZE);
	if (cq->since_solicited < UINT32_MAX)
		cq->since_solicited++;
}

/* The title comes last, since it tells the driver that the mini CQEs are there. */
static void end_session(struct timer *timer)
{
	struct cq *cq = container_of(timer, struct cq, session_end);
	struct function *fn = cq->queue.object.fn;
	u32 count = cq->session ? cq->session->count : 0;

	timer_stop(timer);
	if (!count)
		return;
	for (u32 i = 0; count > 1 && i < count; i += MINI_CQES_PER_SLOT)
		dma_write(fn, cqe_address(cq, cq->produced + session_slot(i)),
			  cq->session->minis[i], CQE_SIZE);
	session_close(cq->session);
	cq_write(cq, cq->session->title);
	cq->session->count = 0;
	cq->produced += count - 1;
	cq->unreported += count;
	cq->since_solicited = MIN((u64)cq->since_solicited + count - 1, UINT32_MAX);
	fn->sim->stats.compressed_cqes += count > 1 ? count : 0;
	cq_notify(cq);
}

static bool cq_has_room(struct cq *cq)
{
	if (!cq->overrun && !cq_fits(cq, cq->queue.ring.log_size))
		cq_overrun(cq);
	return !cq->overrun;
}

void cq_post_frame(struct cq *cq, u8 cqe[CQE_SIZE])
{
	if (!cq->session) {
		cq_post(cq, cqe);
		return;
	}
	if (!cq_has_room(cq))
		return;
	if (!session_add(cq->session, cqe)) {
		end_session(&cq->session_end);
		session_add(cq->session, cqe);
	}
	/* DPDK's vector code needs a session to be in one piece. */
	if ((cq->produced + cq->session->count) % BIT(cq->queue.ring.log_size) == 0)
		end_session(&cq->session_end);
	else if (!cq->session_end.pending)
		timer_start(&cq->session_end, SESSION_US * NSEC_PER_USEC, end_session);
}

u32 cq_data_room(const struct cq *cq, u32 allowed)
{
	return MIN(allowed, BIT(cq->queue.ring.log_stride) / 2);
}

void cq_put_data(struct cq *cq, u8 cqe[CQE_SIZE], const u8 *data, u32 len, u32 allowed)
{
	bool apart = cq_data_room(cq, allowed) == CQE_SIZE;

	memcpy(apart ? cq->data : cqe, data, len);
	cqe[CQE_OP_OWN] |= apart ? CQE_DATA_64 : CQE_DATA_32;
}

bool cq_post(struct cq *cq, u8 cqe[CQE_SIZE])
{
	end_session(&cq->session_end);
	if (!cq_has_room(cq))
		return false;

	cq_write(cq, cqe);
	if (cqe[CQE_OP_OWN] & CQE_SOLICITED || cqe[CQE_OP_OWN] >= CQE_REQ_ERR)
		cq->since_solicited = 0;
	cq->unreported++;
	cq_notify(cq);
	return true;
}

bool cq_doorbell(struct function *fn, u32 uar, u64 value)
{
	struct cq *cq = object_find(fn, OBJ_CQ, value & INDEX_MASK);

	if (!cq || cq->uar != uar)
		return false;
	/* Asking for solicited entries does not take back a request for all. */
	if (cq->arming != ARMED)
		cq->arming = value & ARM_SOLICITED_ONLY ? ARMED_FOR_SOLICITED : ARMED;
	cq->unreported = (cq->produced - (value >> 32)) & INDEX_MASK;
	cq_notify(cq);
	return true;
}

static void cq_release(struct object *object)
{
	struct cq *cq = container_of(object, struct cq, queue.object);

	timer_stop(&cq->moderation);
	timer_stop(&cq->session_end);
	free(cq->session);
	queue_release(object);
}

static int read_shape(struct command *cmd, const u8 *context, struct ring *shape)
{
	*shape = (struct ring){
		.log_page = ADAPTER_PAGE_SHIFT + GET(cqc, context, log_page_size),
		.log_size = GET(cqc, context, log_cq_size),
		.log_stride = CQE_LOG_SIZE + !!GET(cqc, context, cqe_sz),
	};

	if (GET(cqc, context, page_offset))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x4e27b9, "a CQ must start with its page");
	if (shape->log_size > LOG_MAX_CQ_SIZE)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x92be30, "the queue is too large");
	if (GET(cqc, context, cqe_sz) > CQE_SIZE_PADDED)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xc21b53,
			      "entries must be of 64 or 128 bytes");
	return 0;
}

static int check_compression(struct command *cmd, const u8 *context)
{
	u8 format = GET(cqc, context, mini_cqe_res_format);

	if (GET(cqc, context, cqe_comp_en) &&
	    ((format > MINI_CQE_CHECKSUM && format != MINI_CQE_CHECKSUM_STRIDE) ||
	     field_get(context, CQC_MINI_CQE_FORMAT_EXT) ||
	     GET(cqc, context, cqe_compression_layout)))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x0fb6d8,
			      "that kind of compression is not offered");
	return 0;
}

/* CREATE_CQ and MODIFY_CQ agree in this. */
static struct placement placement_of(const struct command *cmd)
{
	return (struct placement){ AT(create_cq_in, cmd->in, pas),
				   GET(create_cq_in, cmd->in, cq_umem_valid),
				   field_get(cmd->in, CQ_UMEM_ID),
				   field_get(cmd->in, CQ_UMEM_OFFSET), .card_writes = true };
}

int cmd_create_cq(struct command *cmd)
{
	const u8 *context = AT(create_cq_in, cmd->in, cq_context);
	u64 record = GET(cqc, context, dbr_addr);
	struct ring shape;
	struct eq *eq;
	struct cq *cq;

	if (read_shape(cmd, context, &shape) || check_compression(cmd, context))
		return refusal(cmd);

	eq = object_hold(cmd, OBJ_EQ, GET(cqc, context, c_eqn_or_apu_element));
	if (!eq || !object_hold(cmd, OBJ_UAR, GET(cqc, context, uar_page)) ||
	    find_doorbell_record(cmd, &record, GET(cqc, context, dbr_umem_valid),
				 field_get(context, CQC_DBR_UMEM_ID)))
		return refusal(cmd);

	cq = queue_create(cmd, sizeof(*cq), shape, placement_of(cmd));
	if (!cq)
		return refusal(cmd);
	cq->queue.object.release = cq_release;
	cq->eq = eq;
	cq->since_solicited = UINT32_MAX;
	cq->ignores_overrun = GET(cqc, context, oi);
	cq->period_us = GET(cqc, context, cq_period);
	cq->max_count = GET(cqc, context, cq_max_count);
	cq->uar = GET(cqc, context, uar_page);
	cq->queue.doorbell_record = record;
	cq->pads = GET(cqc, context, cqe_sz) == CQE_SIZE_PADDED;
	if (GET(cqc, context, cqe_comp_en)) {
		cq->session = zalloc(sizeof(*cq->session));
		cq->session->format = GET(cqc, context, mini_cqe_res_format);
	}
	return 0;
}

/* A RESIZE_CQ entry in the old ring tells the driver where the entries to copy end. */
static int cq_resize(struct command *cmd, const u8 *context)
{
	u8 last[CQE_SIZE] = { [CQE_OP_OWN] = CQE_RESIZE_CQ };
	struct cq *cq = cmd->object;
	struct ring ring;

	if (read_shape(cmd, context, &ring))
		return refusal(cmd);
	end_session(&cq->session_end);
	if (cq->overrun || !cq_fits(cq, cq->queue.ring.log_size) || !cq_fits(cq, ring.log_size))
		return refuse(cmd, STATUS_BAD_SIZE, 0x179707, "the unread entries would not fit");
	if (ring_read_pages(cmd, &ring, ring_bytes(&ring), placement_of(cmd)))
		return refusal(cmd);

	cq_write(cq, last);
	free(cq->queue.ring.pages);
	cq->queue.ring = ring;
	cq->pads = GET(cqc, context, cqe_sz) == CQE_SIZE_PADDED;
	object_hold_too(cmd, &cq->queue.object);
	return 0;
}

int cmd_modify_cq(struct command *cmd)
{
	u64 select = GET(modify_cq_in, cmd->in, modify_field_select_resize_field_select);
	const u8 *context = AT(modify_cq_in, cmd->in, cq_context);
	struct cq *cq = cmd->object;

	if (cmd->op_mod == OP_MOD_RESIZE && select == SELECT_SHAPE)
		return cq_resize(cmd, context);
	if (cmd->op_mod || select & ~(SELECT_PERIOD | SELECT_COUNT | SELECT_PERIOD_MODE))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xedecb2,
			      "only the moderation or the whole ring can change");
	if (select & SELECT_PERIOD_MODE && GET(cqc, context, cq_period_mode))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x2b8f41,
			      "the period always starts at the last event");
	if (select & SELECT_PERIOD)
		cq->period_us = GET(cqc, context, cq_period);
	if (select & SELECT_COUNT)
		cq->max_count = GET(cqc, context, cq_max_count);
	return 0;
}

int cmd_query_cq(struct command *cmd)
{
	u8 *context = AT(query_cq_out, cmd->out, cq_context);
	const struct cq *cq = cmd->object;

	SET(cqc, context, status, cq->overrun ? MLX5_CQC_STATUS_CQ_OVERFLOW : MLX5_CQC_STATUS_OK);
	SET(cqc, context, log_cq_size, cq->queue.ring.log_size);
	SET(cqc, context, uar_page, cq->uar);
	SET(cqc, context, cq_period, cq->period_us);
	SET(cqc, context, cq_max_count, cq->max_count);
	SET(cqc, context, producer_counter, cq->produced);
	return 0;
}
