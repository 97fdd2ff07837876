// SPDX-License-Identifier: GPL-2.0
/* Polling the kernel's CQs, and completing in software what a fenced card never will. */
#include <linux/slab.h>

#include "verbs/queues.h"

/* Completions are taken so many at a time, and a worker lets others run after so many. */
#define BATCH 8
#define BUDGET 256

/* An interrupt can take longer than a short request, so ib_cq_wait() first spins this long. */
#define SPIN_US 50

/* Someone who waits for the poller to take @entries more completions, or to find no more */
struct barrier {
	struct list_head link;
	bool started;
	u32 entries;
	struct completion passed;
};

static struct workqueue_struct *completion_wq;

/* For drivers: the completion that a CQ was armed for is there. Any context. */
void ib_cq_completed(struct ib_cq *cq)
{
	struct ib_cq_poller *poller = cq->poller;

	if (poller && cq->poll != IB_POLL_DIRECT) {
		queue_work(cq->poll == IB_POLL_SOFTIRQ ? system_bh_wq : completion_wq,
			   &poller->work);
		return;
	}
	if (poller)
		wake_up_all(&poller->wait);
	if (cq->notify)
		cq->notify(cq);
}
EXPORT_SYMBOL_GPL(ib_cq_completed);

/*
 * Complete the request at @index of the driver's ring, and with it the unsignalled ones before it.
 * Returns false if no such request is outstanding.
 */
static bool take_slot(struct ib_work_queue *wq, u16 index, struct ib_wr_slot *slot)
{
	/* Pairs with the release that publishes the slots, in post.c. */
	u32 head = smp_load_acquire(&wq->head);

	for (u32 count = wq->tail; count != head; count++) {
		*slot = *ib_wq_slot(wq, count);
		if (slot->index == index) {
			/* The slots may be used again only once we have read this one. */
			smp_store_release(&wq->tail, count + 1);
			return true;
		}
		if (slot->opcode == IB_WR_RECV)
			break;
	}
	return false;
}

static bool find_request(struct ib_cq *cq, const struct ib_wc *wc, struct ib_wr_slot *slot)
{
	struct ib_qp *qp = wc->qp;

	if (wc->opcode == IB_WR_SEND)
		return qp->send_cq == cq && take_slot(&qp->queues->sq, wc->index, slot);
	if (qp->recv_cq != cq)
		return false;
	if (qp->srq)
		return ib_srq_take_slot(qp->srq, wc->index, slot);
	return take_slot(&qp->queues->rq, wc->index, slot);
}

/* Fill in what the driver could not. Returns false if the card reports what we never posted. */
static bool match(struct ib_cq *cq, struct ib_wc *wc)
{
	struct ib_wr_slot slot;

	wc->qp = xa_load(&cq->poller->qps, wc->qp_number);
	if (!wc->qp || !find_request(cq, wc, &slot)) {
		ib_warn(cq->object.ibdev, "QP %u has no request %u to complete\n", wc->qp_number,
			wc->index);
		return false;
	}

	wc->done = slot.done;
	wc->data = slot.data;
	if (slot.opcode != IB_WR_RECV) {
		wc->opcode = slot.opcode;
		wc->byte_len = slot.length;
	} else if (wc->status == IB_WC_SUCCESS && wc->opcode == IB_WR_RECV &&
		   wc->byte_len > slot.length) {
		wc->status = IB_WC_LOC_LEN_ERR;
	}
	return true;
}

static u32 poll_card(struct ib_cq *cq, struct ib_wc *wcs, u32 count)
{
	u32 polled = ib_verbs_of(&cq->object)->poll_cq(cq, wcs, count), good = 0;

	for (u32 i = 0; i < polled; i++)
		if (match(cq, &wcs[i]))
			wcs[good++] = wcs[i];
	return good;
}

static u32 flush_requests(struct ib_cq_poller *poller, struct ib_wc *wcs, u32 count)
{
	u32 done = 0;

	while (done < count && !list_empty(&poller->to_flush)) {
		struct ib_work_queue *wq = list_first_entry(&poller->to_flush, struct ib_work_queue,
							    flush_link);
		struct ib_wr_slot slot;

		/* Pairs with the release that publishes the slots, in post.c. */
		if (wq->tail == smp_load_acquire(&wq->head)) {
			list_del_init(&wq->flush_link);
			continue;
		}
		take_slot(wq, ib_wq_slot(wq, wq->tail)->index, &slot);
		wcs[done++] = (struct ib_wc){
			.done = slot.done,
			.data = slot.data,
			.qp = wq->qp,
			.status = IB_WC_WR_FLUSH_ERR,
			.opcode = slot.opcode,
		};
	}
	return done;
}

/**
 * ib_cq_poll() - take completions from a CQ, without calling their callbacks
 * @cq: a CQ of the kernel's
 * @wcs: receives them
 * @count: how many there is room for
 *
 * Context: Any.
 * Return: how many it has taken.
 */
u32 ib_cq_poll(struct ib_cq *cq, struct ib_wc *wcs, u32 count)
{
	u32 done;

	guard(spinlock_irqsave)(&cq->poller->lock);
	done = poll_card(cq, wcs, count);
	/* What the card completed before it was fenced comes first. */
	return done + flush_requests(cq->poller, wcs + done, count - done);
}
EXPORT_SYMBOL_GPL(ib_cq_poll);

static u32 process(struct ib_cq *cq, u32 budget)
{
	struct ib_wc wcs[BATCH];
	u32 done = 0;

	while (done < budget) {
		u32 count = ib_cq_poll(cq, wcs, min(budget - done, BATCH));

		if (!count)
			break;
		for (u32 i = 0; i < count; i++)
			if (wcs[i].done)
				wcs[i].done(&wcs[i]);
		done += count;
	}
	return done;
}

/**
 * ib_cq_process() - take completions from a CQ, and call their callbacks
 * @cq: a CQ with %IB_POLL_DIRECT
 * @budget: the most to take
 *
 * Context: Any. The callbacks run in it, with no lock held.
 * Return: how many it has taken.
 */
u32 ib_cq_process(struct ib_cq *cq, u32 budget)
{
	u32 done = process(cq, budget);

	/* One of them may be what another task waits for. */
	if (done && wq_has_sleeper(&cq->poller->wait))
		wake_up_all(&cq->poller->wait);
	return done;
}
EXPORT_SYMBOL_GPL(ib_cq_process);

/**
 * ib_cq_arm() - ask for one call of a CQ's notify()
 * @cq: a CQ with %IB_POLL_DIRECT
 *
 * The call comes at the next completion, or at once if one is waiting already.
 *
 * Context: Any.
 */
void ib_cq_arm(struct ib_cq *cq)
{
	scoped_guard(spinlock_irqsave, &cq->poller->lock) {
		if (!ib_is_fenced(&cq->object))
			ib_verbs_of(&cq->object)->arm_cq(cq);
		if (list_empty(&cq->poller->to_flush))
			return;
	}
	ib_cq_completed(cq);
}
EXPORT_SYMBOL_GPL(ib_cq_arm);

/* A run that began before a barrier was set proves nothing to it, and only starts it. */
static bool pass_barriers(struct ib_cq_poller *poller, u32 done)
{
	struct barrier *barrier, *next;

	/* Whoever sets one queues the work again. */
	if (list_empty(&poller->barriers))
		return true;
	guard(spinlock_irqsave)(&poller->lock);
	list_for_each_entry_safe(barrier, next, &poller->barriers, link) {
		if (!barrier->started) {
			barrier->started = true;
		} else if (done == BUDGET && barrier->entries > done) {
			barrier->entries -= done;
		} else {
			list_del(&barrier->link);
			complete(&barrier->passed);
		}
	}
	return list_empty(&poller->barriers);
}

static void poll_work(struct work_struct *work)
{
	struct ib_cq_poller *poller = container_of(work, struct ib_cq_poller, work);
	u32 done = process(poller->cq, BUDGET);

	ib_cq_adapt(poller, done);
	if (pass_barriers(poller, done) && done < BUDGET)
		ib_cq_arm(poller->cq);
	else
		ib_cq_completed(poller->cq);
}

/*
 * Wait until the callbacks that are running have returned, and until those of the completions
 * that are waiting have too, as far as the first @entries go. flush_work() cannot do this:
 * a worker that reclaim depends on may not call it for a soft interrupt's work.
 */
void ib_cq_barrier(struct ib_cq *cq, u32 entries)
{
	struct barrier barrier = { .entries = entries };

	if (cq->poll == IB_POLL_DIRECT) {
		ib_cq_process(cq, entries);
		return;
	}
	init_completion(&barrier.passed);
	scoped_guard(spinlock_irqsave, &cq->poller->lock)
		list_add_tail(&barrier.link, &cq->poller->barriers);
	ib_cq_completed(cq);
	wait_for_completion(&barrier.passed);
}

static bool poll_for(struct ib_cq *cq, struct completion *done)
{
	ib_cq_process(cq, cq->entries);
	return completion_done(done);
}

static bool poll_or_arm(struct ib_cq *cq, struct completion *done)
{
	if (poll_for(cq, done))
		return true;
	ib_cq_arm(cq);
	return false;
}

/**
 * ib_cq_wait() - wait for something that a completion's callback does
 * @cq: the CQ, which this polls if nobody else does
 * @done: what the callback completes
 * @timeout: in jiffies
 *
 * Context: Sleeps. With %IB_POLL_DIRECT, other completions' callbacks may run in it.
 * Return: false if the time ran out.
 */
bool ib_cq_wait(struct ib_cq *cq, struct completion *done, long timeout)
{
	ktime_t stop_spinning = ktime_add_us(ktime_get(), SPIN_US);
	DEFINE_WAIT_FUNC(wait, woken_wake_function);
	bool is_done;

	if (cq->poll != IB_POLL_DIRECT)
		return wait_for_completion_timeout(done, timeout);

	while (ktime_before(ktime_get(), stop_spinning) && !need_resched())
		if (poll_for(cq, done))
			return true;

	add_wait_queue(&cq->poller->wait, &wait);
	while (!(is_done = poll_or_arm(cq, done)) && timeout)
		timeout = wait_woken(&wait, TASK_UNINTERRUPTIBLE, timeout);
	remove_wait_queue(&cq->poller->wait, &wait);
	return is_done;
}
EXPORT_SYMBOL_GPL(ib_cq_wait);

static void add_to_flush(struct ib_work_queue *wq)
{
	lockdep_assert_held(&wq->cq->poller->lock);
	if (list_empty(&wq->flush_link))
		list_add_tail(&wq->flush_link, &wq->cq->poller->to_flush);
}

/* The card is fenced, so the requests that were just posted to @wq are ours to complete. */
void ib_wq_flush(struct ib_work_queue *wq)
{
	scoped_guard(spinlock_irqsave, &wq->cq->poller->lock)
		add_to_flush(wq);
	ib_cq_completed(wq->cq);
}

static void flush_all(struct ib_cq *cq)
{
	unsigned long number;
	struct ib_qp *qp;

	scoped_guard(spinlock_irqsave, &cq->poller->lock) {
		xa_for_each(&cq->poller->qps, number, qp) {
			if (qp->send_cq == cq)
				add_to_flush(&qp->queues->sq);
			if (qp->recv_cq == cq)
				add_to_flush(&qp->queues->rq);
			complete_all(&qp->queues->last_wqe);
		}
	}
	ib_cq_completed(cq);
}

/**
 * ib_device_fenced() - say that a device's card can no longer reach memory
 * @ibdev: the device, which need not be registered
 *
 * From now on the core completes the kernel's requests itself. Later calls do nothing.
 *
 * Context: Process.
 */
void ib_device_fenced(struct ib_device *ibdev)
{
	struct ib_objects *all = ibdev->objects;
	struct ib_cq_poller *poller;

	guard(spinlock)(&all->cq_lock);
	if (all->fenced)
		return;
	/* Either we see a request, or its poster sees this. Pairs with the barrier in post.c. */
	smp_store_mb(all->fenced, true);
	list_for_each_entry(poller, &all->kernel_cqs, link)
		flush_all(poller->cq);
}
EXPORT_SYMBOL_GPL(ib_device_fenced);

/* This comes before the driver's part of the CQ. kfree() undoes it. */
int ib_cq_poller_create(struct ib_cq *cq)
{
	struct ib_cq_poller *poller = kzalloc(sizeof(*poller), GFP_KERNEL);

	if (!poller)
		return -ENOMEM;
	poller->cq = cq;
	INIT_WORK(&poller->work, poll_work);
	/* Each INIT_WORK() is a class to lockdep, and one class cannot run in both contexts. */
	if (cq->poll == IB_POLL_SOFTIRQ)
		INIT_WORK(&poller->work, poll_work);
	/* The card may name the CQ in an event before the driver has finished making it. */
	disable_work(&poller->work);
	init_waitqueue_head(&poller->wait);
	INIT_LIST_HEAD(&poller->link);
	spin_lock_init(&poller->lock);
	xa_init(&poller->qps);
	INIT_LIST_HEAD(&poller->to_flush);
	INIT_LIST_HEAD(&poller->barriers);
	cq->poller = poller;
	return 0;
}

void ib_cq_poller_start(struct ib_cq *cq)
{
	struct ib_objects *all = cq->object.ibdev->objects;

	scoped_guard(spinlock, &all->cq_lock)
		list_add_tail(&cq->poller->link, &all->kernel_cqs);
	enable_work(&cq->poller->work);
	if (cq->poll != IB_POLL_DIRECT)
		ib_cq_arm(cq);
}

/* It need not have been started. */
void ib_cq_poller_stop(struct ib_cq *cq)
{
	scoped_guard(spinlock, &cq->object.ibdev->objects->cq_lock)
		list_del(&cq->poller->link);
	disable_work_sync(&cq->poller->work);
	ib_cq_adaptive_destroy(cq->poller);
}

int ib_poll_init(void)
{
	/* A worker on the CPU that took the interrupt needs no second one to wake it. */
	completion_wq = alloc_workqueue("ib_completion", WQ_PERCPU | WQ_HIGHPRI | WQ_MEM_RECLAIM,
					0);
	return completion_wq ? 0 : -ENOMEM;
}

void ib_poll_exit(void)
{
	destroy_workqueue(completion_wq);
}
