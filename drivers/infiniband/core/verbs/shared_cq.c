// SPDX-License-Identifier: GPL-2.0
/*
 * The pool of shared CQs. A storage target may have thousands of QPs, and one interrupt
 * serves them better than one each. These CQs belong to the device.
 */
#include "verbs/queues.h"

/* A new CQ leaves room for other users. */
#define MIN_ENTRIES 4095U

/* Take room in a CQ that there is already. @vector becomes the one to use. */
static struct ib_cq *reserve(struct ib_objects *all, u32 entries, int *vector,
			     enum ib_poll_context poll)
{
	struct ib_cq_poller *poller;

	guard(spinlock)(&all->cq_lock);
	*vector = (*vector < 0 ? all->next_vector++ : *vector) % all->ibdev->attr.num_comp_vectors;
	list_for_each_entry(poller, &all->kernel_cqs, link) {
		struct ib_cq *cq = poller->cq;

		if (poller->shared_room && cq->poll == poll && cq->vector == *vector &&
		    entries <= cq->entries - poller->shared_room) {
			poller->shared_room += entries;
			return cq;
		}
	}
	return NULL;
}

/**
 * ib_shared_cq_get() - reserve room in a CQ that kernel clients share
 * @ibdev: the device
 * @entries: how much; see ib_qp_cq_entries()
 * @vector: the interrupt to use, modulo their number; or -1 for each in turn
 * @poll: %IB_POLL_SOFTIRQ or %IB_POLL_WORKQUEUE
 *
 * Context: Sleeps.
 * Return: the CQ, for ib_shared_cq_put(), or an error pointer.
 */
struct ib_cq *ib_shared_cq_get(struct ib_device *ibdev, u32 entries, int vector,
			       enum ib_poll_context poll)
{
	const struct ib_caller device = ib_kernel_caller(ibdev, NULL);
	struct ib_cq_attr attr = { .poll = poll, .is_adaptive = true };
	struct ib_cq *cq;

	if (!entries || poll == IB_POLL_DIRECT)
		return ERR_PTR(ib_refuse(ibdev, -EINVAL,
					 "a shared CQ needs a size, and the core to poll it"));
	cq = reserve(ibdev->objects, entries, &vector, poll);
	if (cq)
		return cq;

	attr.vector = vector;
	attr.entries = max(entries, min(MIN_ENTRIES, ibdev->attr.limits.max_cqe));
	cq = ib_cq_create(&device, &attr);
	if (IS_ERR(cq))
		return cq;
	guard(spinlock)(&ibdev->objects->cq_lock);
	cq->poller->shared_room = entries;
	return cq;
}
EXPORT_SYMBOL_GPL(ib_shared_cq_get);

/**
 * ib_shared_cq_put() - give room in a shared CQ back, after destroying the QPs that used it
 * @cq: from ib_shared_cq_get(); NULL and error pointers are ignored
 * @entries: as they were reserved
 *
 * Context: Sleeps.
 */
void ib_shared_cq_put(struct ib_cq *cq, u32 entries)
{
	if (IS_ERR_OR_NULL(cq))
		return;
	scoped_guard(spinlock, &cq->object.ibdev->objects->cq_lock) {
		cq->poller->shared_room -= entries;
		if (cq->poller->shared_room)
			return;
	}
	ib_object_destroy(cq);
}
EXPORT_SYMBOL_GPL(ib_shared_cq_put);
