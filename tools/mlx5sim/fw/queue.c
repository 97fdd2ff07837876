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

#define MAX_LOG_PAGE 31
#define DOORBELL_RECORD_SIZE 8

void queue_release(struct object *object)
{
	free(container_of(object, struct queue, object)->ring.pages);
}

int ring_read_pages(struct command *cmd, struct ring *ring, u64 bytes, const u8 *list)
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

void *queue_create(struct command *cmd, size_t size, struct ring shape, const u8 *page_list)
{
	struct queue *queue;

	if (ring_read_pages(cmd, &shape, ring_bytes(&shape), page_list))
		return NULL;

	queue = object_create(cmd, size);
	queue->object.release = queue_release;
	queue->ring = shape;
	return queue;
}

int check_doorbell_record(struct command *cmd, u64 addr)
{
	if (addr % 4 || !dma_check(cmd->fn, addr, DOORBELL_RECORD_SIZE))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x691677,
			      "the doorbell record is unaligned or not RAM");
	return 0;
}

int check_time_stamp_format(struct command *cmd, u8 format)
{
	bool is_free_running = format == MLX5_TIMESTAMP_FORMAT_FREE_RUNNING;

	if (is_free_running == sim_has(cmd->fn->sim, HAS_REAL_TIME_CLOCK) ||
	    format > MLX5_TIMESTAMP_FORMAT_REAL_TIME)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xb3f50c,
			      "the card has no clock for ts_format %u", format);
	return 0;
}

void *wq_create(struct command *cmd, size_t size, const u8 *wq, u8 type)
{
	struct ring shape = {
		.log_page = ADAPTER_PAGE_SHIFT + GET(wq, wq, log_wq_pg_sz),
		.log_size = GET(wq, wq, log_wq_sz),
		.log_stride = GET(wq, wq, log_wq_stride),
	};

	ring_set_page_offset(&shape, GET(wq, wq, page_offset));
	if (GET(wq, wq, wq_type) != type || shape.log_size > LOG_MAX_QUEUE_SIZE) {
		refuse(cmd, STATUS_BAD_PARAMETER, 0x9e5e6e,
		       "the queue is too large or not of type %u", type);
		return NULL;
	}
	if (check_doorbell_record(cmd, GET(wq, wq, dbr_addr)))
		return NULL;
	return queue_create(cmd, size, shape, AT(wq, wq, pas));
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
