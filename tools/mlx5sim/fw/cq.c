// SPDX-License-Identifier: GPL-2.0
/*
 * Completion queues. An armed one reports its next unread entry to its EQ,
 * once. Moderation holds that back for a period, or until enough entries wait.
 */
#include "command.h"
#include "queue.h"

#define CQE_LOG_SIZE 6
#define INDEX_MASK 0xffffff
#define ARM_SOLICITED_ONLY BIT_ULL(56)
#define CQ_ERROR_OVERRUN 1
#define SELECT_PERIOD BIT(0)
#define SELECT_COUNT BIT(1)

enum {
	CQE_TIMESTAMP = 0x30,
	CQE_OP_OWN = 0x3f,
};

struct cq {
	struct queue queue;
	struct eq *eq;
	u64 doorbell_record;
	u32 uar;
	u32 produced;
	u32 unreported;
	struct timer moderation;
	u16 period_us;
	u16 max_count;
	bool armed;
	bool overrun;
};

static void cq_report(struct timer *moderation)
{
	struct cq *cq = container_of(moderation, struct cq, moderation);
	u8 data[EQE_DATA_SIZE] = {};

	timer_stop(moderation);
	cq->armed = false;
	store_be(data + 24, 4, cq->queue.object.id);
	eq_post(cq->eq, EVENT_COMPLETION, 0, data);
}

static void cq_notify(struct cq *cq)
{
	if (!cq->armed || !cq->unreported)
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
	fn->card->sim->stats.queue_overruns++;
	store_be(data, 4, cq->queue.object.id);
	eq_post_async(fn, EVENT_CQ_ERROR, 0, data);
}

void cq_post(struct cq *cq, u8 cqe[CQE_SIZE])
{
	const struct function *fn = cq->queue.object.fn;
	const struct ring *ring = &cq->queue.ring;
	u8 consumed[4];

	if (cq->overrun || !dma_read(fn, cq->doorbell_record, consumed, sizeof(consumed)))
		return;
	if (((cq->produced - load_be(consumed, 4)) & INDEX_MASK) >= BIT(ring->log_size)) {
		cq_overrun(cq);
		return;
	}

	store_be(cqe + CQE_TIMESTAMP, 8, time_now() - fn->card->sim->start_time);
	cqe[CQE_OP_OWN] |= ring_owner(ring, cq->produced);
	dma_publish(fn, ring_entry(ring, cq->produced++), cqe, CQE_SIZE);
	cq->unreported++;
	cq_notify(cq);
}

bool cq_doorbell(struct function *fn, u32 uar, u64 value)
{
	struct cq *cq = object_find(fn, OBJ_CQ, value & INDEX_MASK);

	if (!cq || cq->uar != uar)
		return false;
	/* Only a receive can be solicited, and the model receives nothing. */
	if (value & ARM_SOLICITED_ONLY)
		return true;
	cq->armed = true;
	cq->unreported = (cq->produced - (value >> 32)) & INDEX_MASK;
	cq_notify(cq);
	return true;
}

static void cq_release(struct object *object)
{
	timer_stop(&container_of(object, struct cq, queue.object)->moderation);
	queue_release(object);
}

int cmd_create_cq(struct command *cmd)
{
	const u8 *context = AT(create_cq_in, cmd->in, cq_context);
	struct ring shape = {
		.log_page = ADAPTER_PAGE_SHIFT + GET(cqc, context, log_page_size),
		.log_size = GET(cqc, context, log_cq_size),
		.log_stride = CQE_LOG_SIZE,
	};
	struct eq *eq;
	struct cq *cq;

	if (shape.log_size > LOG_MAX_CQ_SIZE)
		return refuse(cmd, STATUS_BAD_PARAMETER, "the queue is too large");
	if (GET(cqc, context, cqe_sz) || GET(cqc, context, cqe_comp_en))
		return refuse(cmd, STATUS_BAD_PARAMETER, "entries must be plain and of 64 bytes");

	eq = object_hold(cmd, OBJ_EQ, GET(cqc, context, c_eqn_or_apu_element));
	if (!eq || !object_hold(cmd, OBJ_UAR, GET(cqc, context, uar_page)) ||
	    check_doorbell_record(cmd, GET(cqc, context, dbr_addr)))
		return refusal(cmd);

	cq = queue_create(cmd, sizeof(*cq), shape, AT(create_cq_in, cmd->in, pas));
	if (!cq)
		return refusal(cmd);
	cq->queue.object.release = cq_release;
	cq->eq = eq;
	cq->period_us = GET(cqc, context, cq_period);
	cq->max_count = GET(cqc, context, cq_max_count);
	cq->uar = GET(cqc, context, uar_page);
	cq->doorbell_record = GET(cqc, context, dbr_addr);
	return 0;
}

int cmd_modify_cq(struct command *cmd)
{
	u64 select = GET(modify_cq_in, cmd->in, modify_field_select_resize_field_select);
	const u8 *context = AT(modify_cq_in, cmd->in, cq_context);
	struct cq *cq = cmd->object;

	if (select & ~(SELECT_PERIOD | SELECT_COUNT))
		return refuse(cmd, STATUS_BAD_PARAMETER, "only the moderation can change");
	if (select & SELECT_PERIOD)
		cq->period_us = GET(cqc, context, cq_period);
	if (select & SELECT_COUNT)
		cq->max_count = GET(cqc, context, cq_max_count);
	return 0;
}
