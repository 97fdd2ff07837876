// SPDX-License-Identifier: GPL-2.0
/* Our events come in any context, and upstream's handlers expect a worker. */
#include "bridge.h"

static struct workqueue_struct *events_wq;

static void deliver_all(struct work_struct *work)
{
	struct bridge_events *events = container_of(work, struct bridge_events, work);
	struct ib_event event;

	while (kfifo_get(&events->queue, &event))
		events->deliver(events, &event);
}

void bridge_events_init(struct bridge_events *events,
			void (*deliver)(struct bridge_events *, const struct ib_event *))
{
	events->deliver = deliver;
	INIT_WORK(&events->work, deliver_all);
	spin_lock_init(&events->lock);
	INIT_KFIFO(events->queue);
}

void bridge_events_raise(struct bridge_events *events, const struct ib_event *event)
{
	kfifo_in_spinlocked(&events->queue, event, 1, &events->lock);
	queue_work(events_wq, &events->work);
}

/* Nothing is delivered after this. It may be called again. */
void bridge_events_stop(struct bridge_events *events)
{
	disable_work_sync(&events->work);
}

int bridge_events_wq_create(void)
{
	events_wq = alloc_workqueue("rdma_bridge", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	return events_wq ? 0 : -ENOMEM;
}

void bridge_events_wq_destroy(void)
{
	destroy_workqueue(events_wq);
}
