// SPDX-License-Identifier: GPL-2.0
/* Making, emptying and destroying the core's side of a kernel QP's queues. */
#include <linux/slab.h>
#include <linux/wait_bit.h>

#include "verbs/queues.h"

/* A QP that the card has destroyed leaves its CQs at once. */
#define LEAVE_TIMEOUT (10 * HZ)

static int init_queue(struct ib_work_queue *wq, struct ib_qp *qp, struct ib_cq *cq, u32 max_wr)
{
	u32 size = roundup_pow_of_two(max_wr + IB_DRAIN_WRS);

	wq->qp = qp;
	wq->cq = cq;
	wq->mask = size - 1;
	spin_lock_init(&wq->lock);
	INIT_LIST_HEAD(&wq->flush_link);
	wq->slots = kvcalloc(size, sizeof(*wq->slots), GFP_KERNEL);
	return wq->slots ? 0 : -ENOMEM;
}

static void note_last_wqe(struct ib_listener *listener, enum ib_event_type type)
{
	if (type == IB_EVENT_QP_LAST_WQE_REACHED)
		complete_all(&container_of(listener, struct ib_qp_queues, listener)->last_wqe);
}

/* The number may have been another QP's a moment ago, whose completions must go first. */
static int join_cq(struct ib_cq *cq, struct ib_qp *qp)
{
	struct xarray *qps = &cq->poller->qps;

	wait_var_event_timeout(qps, !xa_load(qps, qp->number), LEAVE_TIMEOUT);
	return xa_insert(qps, qp->number, qp, GFP_KERNEL);
}

/* The driver has made the QP. ib_qp_queues_destroy() must follow even a failure. */
int ib_qp_queues_create(struct ib_qp *qp)
{
	struct ib_qp_queues *queues = kzalloc(sizeof(*queues), GFP_KERNEL);
	int sq_err, rq_err, err;

	if (!queues)
		return -ENOMEM;
	mutex_init(&queues->drain_lock);
	init_completion(&queues->last_wqe);
	queues->listener.event = note_last_wqe;
	ib_object_listen(&qp->object, &queues->listener);
	sq_err = init_queue(&queues->sq, qp, qp->send_cq, qp->cap.max_send_wr);
	rq_err = init_queue(&queues->rq, qp, qp->recv_cq, qp->cap.max_recv_wr);
	qp->queues = queues;
	if (sq_err || rq_err)
		return -ENOMEM;

	err = join_cq(qp->send_cq, qp);
	if (!err && qp->recv_cq != qp->send_cq)
		err = join_cq(qp->recv_cq, qp);
	return err;
}

/* Forget a queue's requests, and the completions that the card has written for the QP. */
static void empty_queue(struct ib_work_queue *wq)
{
	struct ib_cq *cq = wq->cq;

	guard(spinlock_irq)(&wq->lock);
	guard(spinlock)(&cq->poller->lock);
	if (xa_load(&cq->poller->qps, wq->qp->number) == wq->qp)
		ib_verbs_of(&cq->object)->purge_cq(cq, wq->qp);
	list_del_init(&wq->flush_link);
	wq->head = 0;
	wq->tail = 0;
	wq->next_index = 0;
}

/* The card has reset the QP. */
void ib_qp_queues_reset(struct ib_qp *qp)
{
	empty_queue(&qp->queues->sq);
	empty_queue(&qp->queues->rq);
	reinit_completion(&qp->queues->last_wqe);
}

static void leave_cq(struct ib_cq *cq, struct ib_qp *qp)
{
	struct ib_cq_poller *poller = cq->poller;

	xa_cmpxchg(&poller->qps, qp->number, qp, NULL, 0);
	/* This also waits for a poll or a fence that has found the QP. */
	scoped_guard(spinlock_irq, &poller->lock) {
		if (qp->send_cq == cq)
			list_del_init(&qp->queues->sq.flush_link);
		if (qp->recv_cq == cq)
			list_del_init(&qp->queues->rq.flush_link);
	}
	/* Order the removal before the look for waiters. */
	smp_mb();
	wake_up_var(&poller->qps);
	ib_cq_barrier(cq, 0);
}

/* The card no longer has the QP. Afterwards, no callback of its requests runs. */
void ib_qp_queues_destroy(struct ib_qp *qp)
{
	struct ib_qp_queues *queues = qp->queues;

	ib_qp_queues_reset(qp);
	leave_cq(qp->send_cq, qp);
	if (qp->recv_cq != qp->send_cq)
		leave_cq(qp->recv_cq, qp);
	kvfree(queues->sq.slots);
	kvfree(queues->rq.slots);
	kfree(queues);
}
