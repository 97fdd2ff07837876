// SPDX-License-Identifier: GPL-2.0
/* What all queues have in common: their pages, and for work queues their states. */
#include <stdlib.h>
#include <sys/param.h>

#include "../base/ifc.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../pci/dma.h"
#include "../pci/pci.h"
#include "command.h"
#include "limits.h"
#include "queue.h"
#include "uctx.h"

#define DOORBELL_RECORD_SIZE 8
#define RING_ALIGN 64

void queue_release(struct object *object)
{
	free(container_of(object, struct queue, object)->ring.pages);
}

static int read_page_list(struct command *cmd, struct ring *ring, u64 bytes, const u8 *list)
{
	u64 end = ring->offset + bytes, page_size = BIT_ULL(ring->log_page);
	u64 count = howmany(end, page_size);

	if (ring->log_page > MAX_LOG_PAGE)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x8178f6, "the page size is too large");
	if (count > (u64)(cmd->in + cmd->in_len - list) / 8)
		return refuse(cmd, STATUS_BAD_INPUT_LENGTH, 0x462c51, "the queue needs %lu pages",
			      count);

	for (u64 i = 0; i < count; i++) {
		u64 addr = load_be(list + 8 * i, 8);

		if (addr % ADAPTER_PAGE_SIZE ||
		    !dma_check(cmd->fn, addr, MIN(page_size, end - i * page_size)))
			return refuse(cmd, STATUS_BAD_PARAMETER, 0x3c2b3a,
				      "page %#lx is unaligned or not RAM", addr);
	}

	ring->pages = zalloc(count * sizeof(*ring->pages));
	for (u64 i = 0; i < count; i++)
		ring->pages[i] = load_be(list + 8 * i, 8);
	return 0;
}

int ring_read_pages(struct command *cmd, struct ring *ring, u64 bytes, struct placement where)
{
	if (!where.in_umem)
		return read_page_list(cmd, ring, bytes, where.list);
	if (umem_map(cmd, where.umem, where.offset, bytes, where.card_writes, ring))
		return refusal(cmd);
	if (ring->offset % RING_ALIGN == 0)
		return 0;
	free(ring->pages);
	return refuse(cmd, STATUS_BAD_PARAMETER, 0x6a40ed, "the ring is not aligned");
}

void *queue_create(struct command *cmd, size_t size, struct ring shape, struct placement where)
{
	struct queue *queue;

	if (ring_read_pages(cmd, &shape, ring_bytes(&shape), where))
		return NULL;

	queue = object_create(cmd, size);
	queue->object.release = queue_release;
	queue->ring = shape;
	return queue;
}

int check_privileged(struct command *cmd, bool asks)
{
	if (asks && uid_is_user(cmd->uid))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xde9153, "that is only for the kernel");
	return 0;
}

int find_doorbell_record(struct command *cmd, u64 *addr, bool in_umem, u32 umem)
{
	struct ring page = {};

	if (in_umem && umem_map(cmd, umem, *addr, DOORBELL_RECORD_SIZE, false, &page))
		return refusal(cmd);
	if (in_umem)
		*addr = page.pages[0] + page.offset;
	free(page.pages);
	if (*addr % (in_umem ? DOORBELL_RECORD_SIZE : 4) ||
	    !dma_check(cmd->fn, *addr, DOORBELL_RECORD_SIZE))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x691677,
			      "the doorbell record is unaligned or not RAM");
	return 0;
}

int check_time_stamp_format(struct command *cmd, u8 format)
{
	u8 own = sim_has(cmd->fn->sim, HAS_REAL_TIME_CLOCK) ? MLX5_TIMESTAMP_FORMAT_REAL_TIME :
							      MLX5_TIMESTAMP_FORMAT_FREE_RUNNING;

	/* rdma-core's tests ask every card for its default. */
	if (format != own && format != MLX5_TIMESTAMP_FORMAT_DEFAULT)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xb3f50c,
			      "the card has no clock for ts_format %u", format);
	return 0;
}

void *wq_create(struct command *cmd, size_t size, const u8 *wq, u32 types)
{
	struct placement where = { AT(wq, wq, pas), GET(wq, wq, wq_umem_valid),
				   GET(wq, wq, wq_umem_id), GET(wq, wq, wq_umem_offset) };
	u64 record = GET(wq, wq, dbr_addr);
	struct queue *queue;
	struct ring shape = {
		.log_page = ADAPTER_PAGE_SHIFT + GET(wq, wq, log_wq_pg_sz),
		.log_size = GET(wq, wq, log_wq_sz),
		.log_stride = GET(wq, wq, log_wq_stride),
	};

	ring_set_page_offset(&shape, GET(wq, wq, page_offset));
	if (!(types & BIT(GET(wq, wq, wq_type))) || shape.log_size > LOG_MAX_QUEUE_SIZE) {
		refuse(cmd, STATUS_BAD_PARAMETER, 0x9e5e6e,
		       "the queue is too large or of the wrong type");
		return NULL;
	}
	if (find_doorbell_record(cmd, &record, GET(wq, wq, dbr_umem_valid),
				 GET(wq, wq, dbr_umem_id)))
		return NULL;
	queue = queue_create(cmd, size, shape, where);
	if (queue)
		queue->doorbell_record = record;
	return queue;
}

/* SQs and RQs number their states alike. */
int wq_change_state(struct command *cmd, u8 *state, u8 assumed, u8 next)
{
	bool allowed = next == MLX5_SQC_STATE_RST || next == MLX5_SQC_STATE_ERR ||
		       (next == MLX5_SQC_STATE_RDY && assumed != MLX5_SQC_STATE_ERR);

	if (assumed != *state || !allowed)
		return refuse(cmd, STATUS_BAD_RESOURCE_STATE, 0xcb864c,
			      "a queue in state %u cannot go from %u to %u", *state, assumed, next);
	*state = next;
	return 0;
}

/*
 * A driver that turns bus mastering off may still have doorbells in flight, so those do not
 * count.
 */
void count_bad_doorbell(const struct function *fn)
{
	if (pci_is_master(fn->pci))
		fn->sim->stats.bad_doorbells++;
}
