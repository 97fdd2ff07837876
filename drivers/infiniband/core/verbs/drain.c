// SPDX-License-Identifier: GPL-2.0
/*
 * Draining a kernel QP. In the error state the card flushes each queue in order, so an empty
 * request at a queue's end completes after all the others.
 *
 * A client frees its buffers after a drain, so a drain cannot fail. If the card does not do
 * its part, it is fenced, and the core completes the requests itself.
 */
#include "verbs/queues.h"

#define DRAIN_TIMEOUT (60 * HZ)

static void fence(struct ib_qp *qp, const char *why)
{
	if (!ib_is_fenced(&qp->object))
		ib_verbs_of(&qp->object)->fence(qp->object.ibdev, why);
}

static void marker_done(const struct ib_wc *wc)
{
	complete(wc->data);
}

static void drain_queue(struct ib_work_queue *wq)
{
	DECLARE_COMPLETION_ONSTACK(done);

	if (WARN_ON(ib_wq_post_marker(wq, marker_done, &done)))
		return;
	while (!ib_cq_wait(wq->cq, &done, DRAIN_TIMEOUT))
		fence(wq->qp, "a queue pair is not being flushed");
}

/* An SRQ cannot be flushed, since other QPs go on using it. */
static void await_last_wqe(struct ib_qp *qp)
{
	if (!ib_is_fenced(&qp->object) &&
	    !wait_for_completion_timeout(&qp->queues->last_wqe, DRAIN_TIMEOUT))
		fence(qp, "a queue pair does not let go of its SRQ");
	ib_cq_barrier(qp->recv_cq, qp->recv_cq->entries);
}

/**
 * ib_qp_drain() - move a QP to the error state, and wait until all its requests have completed
 * @qp: a QP of the kernel's
 *
 * This always returns, even if the card has died. The callbacks of all requests that were
 * posted before the call have then run, and the card no longer touches their buffers. Of
 * an SRQ's requests, that holds for those that the QP has taken.
 *
 * Context: Sleeps. Not from the callback of a completion.
 */
void ib_qp_drain(struct ib_qp *qp)
{
	const struct ib_caller core = ib_kernel_caller(qp->object.ibdev, NULL);
	const struct ib_qp_attr attr = { .state = IB_QPS_ERR };

	guard(mutex)(&qp->queues->drain_lock);
	if (READ_ONCE(qp->state) == IB_QPS_RESET)
		return;
	if (READ_ONCE(qp->state) != IB_QPS_ERR && ib_qp_modify(&core, qp, &attr, IB_QP_STATE)) {
		fence(qp, "a queue pair cannot be stopped");
		scoped_guard(mutex, &qp->lock)
			WRITE_ONCE(qp->state, IB_QPS_ERR);
	}

	drain_queue(&qp->queues->sq);
	if (qp->srq)
		await_last_wqe(qp);
	else if (qp->cap.max_recv_wr)
		drain_queue(&qp->queues->rq);
}
EXPORT_SYMBOL_GPL(ib_qp_drain);
