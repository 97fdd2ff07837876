// SPDX-License-Identifier: GPL-2.0
/* Posting to a shared receive queue of the kernel's, and remembering what was posted. */
#include <linux/slab.h>

#include "verbs/queues.h"

int ib_srq_slots_create(struct ib_srq *srq)
{
	struct ib_srq_slots *all;

	if (srq->max_wr > U16_MAX)
		return ib_refuse(srq->object.ibdev, -EINVAL,
				 "a kernel SRQ holds %u requests at most", U16_MAX);
	all = kvzalloc(struct_size(all, slots, srq->max_wr + 1), GFP_KERNEL);
	if (!all)
		return -ENOMEM;

	spin_lock_init(&all->lock);
	for (u32 i = 0; i < srq->max_wr; i++)
		all->slots[i].index = i + 1;
	all->last_free = srq->max_wr;
	srq->slots = all;
	return 0;
}

/**
 * ib_srq_post_recv() - post a receive request to a shared receive queue
 * @srq: an SRQ of the kernel's
 * @wr: the request
 *
 * A request that no QP takes never completes. Its buffers are free once the SRQ is destroyed.
 *
 * Return: 0, -ENOSPC if the queue is full, or -EINVAL.
 */
int ib_srq_post_recv(struct ib_srq *srq, const struct ib_recv_wr *wr)
{
	struct ib_srq_slots *all = srq->slots;
	u16 index;

	if (wr->num_sge > srq->max_sge)
		return ib_refuse(srq->object.ibdev, -EINVAL,
				 "%u buffers are more than the SRQ's %u", wr->num_sge,
				 srq->max_sge);

	guard(spinlock_irqsave)(&all->lock);
	index = all->first_free;
	if (index == all->last_free)
		return -ENOSPC;
	all->first_free = all->slots[index].index;
	all->slots[index] = ib_recv_slot(wr, 0);
	ib_verbs_of(&srq->object)->post_srq_recv(srq, wr, index, all->first_free, ++all->posted);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_srq_post_recv);

/* The card says that it has used the request at @index. Returns false if there is none. */
bool ib_srq_take_slot(struct ib_srq *srq, u16 index, struct ib_wr_slot *slot)
{
	struct ib_srq_slots *all = srq->slots;

	guard(spinlock_irqsave)(&all->lock);
	if (index > srq->max_wr || all->slots[index].opcode != IB_WR_RECV)
		return false;
	*slot = all->slots[index];
	all->slots[index] = (struct ib_wr_slot){};
	all->slots[all->last_free].index = index;
	all->last_free = index;
	return true;
}

/* For ib_verbs_ops.purge_cq: the completion of the request at @index has been dropped. */
void ib_srq_release(struct ib_srq *srq, u16 index)
{
	struct ib_wr_slot slot;

	ib_srq_take_slot(srq, index, &slot);
}
EXPORT_SYMBOL_GPL(ib_srq_release);
