/* SPDX-License-Identifier: GPL-2.0 */
/* The unread events of one file. Its size is fixed, however long the reader stays away. */
#ifndef _UVERBS_EVENT_QUEUE_H
#define _UVERBS_EVENT_QUEUE_H

#include <linux/string.h>
#include <uapi/rdma/ib_user_verbs.h>

#define UVERBS_EVENT_QUEUE_LEN 200

struct uverbs_event_queue {
	unsigned int count;
	struct ib_uverbs_async_event_desc events[UVERBS_EVENT_QUEUE_LEN];
};

static inline void uverbs_event_queue_delete(struct uverbs_event_queue *queue, unsigned int i)
{
	queue->count--;
	memmove(&queue->events[i], &queue->events[i + 1],
		(queue->count - i) * sizeof(*queue->events));
}

static inline bool uverbs_event_is_repeated(const struct uverbs_event_queue *queue, unsigned int i)
{
	for (unsigned int later = i + 1; later < queue->count; later++)
		if (!memcmp(&queue->events[i], &queue->events[later], sizeof(*queue->events)))
			return true;
	return false;
}

/*
 * A full queue gives up its oldest event that occurs again later. So a reader
 * who falls behind still gets the last event of each kind, in the right order.
 */
static inline void uverbs_event_queue_add(struct uverbs_event_queue *queue,
					  const struct ib_uverbs_async_event_desc *event)
{
	if (queue->count == UVERBS_EVENT_QUEUE_LEN) {
		unsigned int i = 0;

		while (i < queue->count && !uverbs_event_is_repeated(queue, i))
			i++;
		uverbs_event_queue_delete(queue, i < queue->count ? i : 0);
	}
	queue->events[queue->count++] = *event;
}

#endif
