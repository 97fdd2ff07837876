// SPDX-License-Identifier: GPL-2.0
/* What all queues have in common: their pages, and for work queues their states. */
#include <stdlib.h>
#include <sys/param.h>

#include "command.h"
#include "queue.h"

#define MAX_LOG_PAGE 31
#define DOORBELL_RECORD_SIZE 8

void queue_release(struct object *object)
{
	free(container_of(object, struct queue, object)->ring.pages);
}

static int check_pages(struct command *cmd, const struct ring *shape, const u8 *list, u64 count)
{
	u64 used = BIT_ULL(MIN(shape->log_page, shape->log_size + shape->log_stride));

	if (shape->log_page > MAX_LOG_PAGE)
		return refuse(cmd, STATUS_BAD_PARAMETER, "the page size is too large");
	if (count > (u64)(cmd->in + cmd->in_len - list) / 8)
		return refuse(cmd, STATUS_BAD_INPUT_LENGTH, "the queue needs %lu pages", count);

	for (u64 i = 0; i < count; i++) {
		u64 addr = load_be(list + 8 * i, 8);

		if (addr % ADAPTER_PAGE_SIZE || !dma_reachable(cmd->fn, addr, used))
			return refuse(cmd, STATUS_BAD_PARAMETER,
				      "page %#lx is unaligned or not RAM", addr);
	}
	return 0;
}

void *queue_create(struct command *cmd, size_t size, struct ring shape, const u8 *page_list)
{
	u64 count = BIT_ULL(MAX(shape.log_size + shape.log_stride - shape.log_page, 0));
	struct queue *queue;

	if (check_pages(cmd, &shape, page_list, count))
		return NULL;

	shape.pages = zalloc(count * sizeof(*shape.pages));
	for (u64 i = 0; i < count; i++)
		shape.pages[i] = load_be(page_list + 8 * i, 8);

	queue = object_create(cmd, size);
	queue->object.release = queue_release;
	queue->ring = shape;
	return queue;
}

int check_doorbell_record(struct command *cmd, u64 addr)
{
	if (addr % 4 || !dma_reachable(cmd->fn, addr, DOORBELL_RECORD_SIZE))
		return refuse(cmd, STATUS_BAD_PARAMETER,
			      "the doorbell record is unaligned or not RAM");
	return 0;
}

void *wq_create(struct command *cmd, size_t size, const u8 *wq, u8 type)
{
	struct ring shape = {
		.log_page = ADAPTER_PAGE_SHIFT + GET(wq, wq, log_wq_pg_sz),
		.log_size = GET(wq, wq, log_wq_sz),
		.log_stride = GET(wq, wq, log_wq_stride),
	};

	if (GET(wq, wq, wq_type) != type || shape.log_size > LOG_MAX_QUEUE_SIZE) {
		refuse(cmd, STATUS_BAD_PARAMETER, "the queue is too large or not of type %u", type);
		return NULL;
	}
	if (check_doorbell_record(cmd, GET(wq, wq, dbr_addr)))
		return NULL;
	return queue_create(cmd, size, shape, AT(wq, wq, pas));
}

/* SQs and RQs number their states alike. */
int wq_change_state(struct command *cmd, u8 *state, u8 assumed, u8 next)
{
	bool allowed = next == MLX5_SQC_STATE_RST ? assumed != MLX5_SQC_STATE_RST :
		       next == MLX5_SQC_STATE_RDY ? assumed != MLX5_SQC_STATE_ERR :
						    next == MLX5_SQC_STATE_ERR;

	if (assumed != *state || !allowed)
		return refuse(cmd, STATUS_BAD_RESOURCE_STATE,
			      "a queue in state %u cannot go from %u to %u", *state, assumed, next);
	*state = next;
	return 0;
}
