// SPDX-License-Identifier: GPL-2.0
/* Posting work requests to the kernel's QPs. */
#include "verbs/queues.h"

#define SENDS (BIT(IB_WR_SEND) | BIT(IB_WR_SEND_WITH_IMM) | BIT(IB_WR_NOP))
#define WRITES (BIT(IB_WR_RDMA_WRITE) | BIT(IB_WR_RDMA_WRITE_WITH_IMM))
#define KEY_CHANGES (BIT(IB_WR_REG_MR) | BIT(IB_WR_LOCAL_INV))

static u32 allowed_opcodes(const struct ib_qp *qp)
{
	switch (qp->type) {
	case IB_QPT_RC:
		return SENDS | WRITES | KEY_CHANGES | BIT(IB_WR_SEND_WITH_INV) |
		       BIT(IB_WR_RDMA_READ);
	case IB_QPT_UC:
		return SENDS | WRITES;
	case IB_QPT_DRIVER:
		return BIT(IB_WR_DRIVER) | BIT(IB_WR_NOP);
	default:
		return SENDS;
	}
}

static int check_registration(const struct ib_qp *qp, const struct ib_send_wr *wr)
{
	const u32 remote_writes = IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC;
	struct ib_device *ibdev = qp->object.ibdev;

	if (wr->reg.mr->pd != qp->pd || !wr->reg.mr->num_pages)
		return ib_refuse(ibdev, -EINVAL, "the region is of another PD, or maps nothing");
	if (wr->reg.access & remote_writes && !(wr->reg.access & IB_ACCESS_LOCAL_WRITE))
		return ib_refuse(ibdev, -EINVAL, "remote writes and atomics need LOCAL_WRITE");
	return 0;
}

static int check_send(const struct ib_qp *qp, const struct ib_send_wr *wr)
{
	struct ib_device *ibdev = qp->object.ibdev;

	if (wr->opcode >= IB_WR_RECV || !(allowed_opcodes(qp) & BIT(wr->opcode)))
		return ib_refuse(ibdev, -EINVAL, "a QP of type %u has no opcode %u", qp->type,
				 wr->opcode);
	if (wr->num_sge > qp->cap.max_send_sge)
		return ib_refuse(ibdev, -EINVAL, "%u buffers are more than the QP's %u",
				 wr->num_sge, qp->cap.max_send_sge);
	if (ib_sges_length(wr->sges, wr->num_sge) > ibdev->attr.max_message)
		return ib_refuse(ibdev, -EINVAL, "a message has at most %u bytes",
				 ibdev->attr.max_message);
	return wr->opcode == IB_WR_REG_MR ? check_registration(qp, wr) : 0;
}

static bool is_full(const struct ib_work_queue *wq, u32 head, u32 size)
{
	/* Pairs with the release in take_slot(), which has then read the slots. */
	return head - smp_load_acquire(&wq->tail) >= size;
}

/* Let the poller see the slots before @head. Returns false if the card will never take them. */
static bool publish(struct ib_work_queue *wq, u32 head)
{
	/* Pairs with the acquires in poll.c. */
	smp_store_release(&wq->head, head);
	/* Either the walk after a fence sees the slots, or we see the fence. */
	smp_mb();
	return !ib_is_fenced(&wq->qp->object);
}

/**
 * ib_wr_start() - begin to post send requests
 * @batch: needs no initialising
 * @qp: a QP of the kernel's that is ready to send, or has failed since
 *
 * Context: Any. Interrupts are off until ib_wr_complete(), which must follow.
 */
void ib_wr_start(struct ib_wr_batch *batch, struct ib_qp *qp) __acquires(&qp->queues->sq.lock)
{
	struct ib_work_queue *sq = &qp->queues->sq;

	spin_lock_irqsave(&sq->lock, batch->irq_flags);
	batch->qp = qp;
	batch->head = sq->head;
	batch->index = sq->next_index;
	batch->err = 0;
	if (READ_ONCE(qp->state) < IB_QPS_RTS)
		batch->err = ib_refuse(qp->object.ibdev, -EINVAL, "the QP is not ready to send");
}
EXPORT_SYMBOL_GPL(ib_wr_start);

static int add_send(struct ib_wr_batch *batch, const struct ib_send_wr *wr, u32 size)
{
	struct ib_qp *qp = batch->qp;
	struct ib_work_queue *sq = &qp->queues->sq;
	bool after_reg = BIT(ib_wq_slot(sq, batch->head - 1)->opcode) & KEY_CHANGES;
	int advance;

	if (is_full(sq, batch->head, size))
		return -ENOSPC;
	advance = ib_verbs_of(&qp->object)->write_send(qp, wr, batch->index, after_reg);
	if (advance < 0)
		return advance;

	*ib_wq_slot(sq, batch->head++) = (struct ib_wr_slot){
		.done = wr->done,
		.data = wr->data,
		.length = ib_sges_length(wr->sges, wr->num_sge),
		.index = batch->index,
		.opcode = wr->opcode,
	};
	batch->index += advance;
	return 0;
}

/**
 * ib_wr_add() - add a send request to a batch
 * @batch: from ib_wr_start()
 * @wr: the request
 *
 * A request that is not signalled keeps its place in the queue until a later one completes.
 */
void ib_wr_add(struct ib_wr_batch *batch, const struct ib_send_wr *wr)
{
	if (!batch->err)
		batch->err = check_send(batch->qp, wr);
	if (!batch->err)
		batch->err = add_send(batch, wr, batch->qp->cap.max_send_wr);
}
EXPORT_SYMBOL_GPL(ib_wr_add);

/**
 * ib_wr_complete() - hand a batch to the card
 * @batch: from ib_wr_start()
 *
 * Return: 0; or with none of its requests posted, -ENOSPC if they did not fit in the queue,
 * or -EINVAL. A QP that has failed takes requests, and completes them as flushed.
 */
int ib_wr_complete(struct ib_wr_batch *batch) __releases(&batch->qp->queues->sq.lock)
{
	struct ib_qp *qp = batch->qp;
	struct ib_work_queue *sq = &qp->queues->sq;

	if (!batch->err && batch->head != sq->head) {
		u16 last = ib_wq_slot(sq, batch->head - 1)->index;

		sq->next_index = batch->index;
		if (publish(sq, batch->head))
			ib_verbs_of(&qp->object)->ring_send(qp, last, batch->index);
		else
			ib_wq_flush(sq);
	}
	spin_unlock_irqrestore(&sq->lock, batch->irq_flags);
	return batch->err;
}
EXPORT_SYMBOL_GPL(ib_wr_complete);

/**
 * ib_qp_post_send() - post a batch of one send request
 * @qp: as for ib_wr_start()
 * @wr: the request
 *
 * Return: as from ib_wr_complete().
 */
int ib_qp_post_send(struct ib_qp *qp, const struct ib_send_wr *wr)
{
	struct ib_wr_batch batch;

	ib_wr_start(&batch, qp);
	ib_wr_add(&batch, wr);
	return ib_wr_complete(&batch);
}
EXPORT_SYMBOL_GPL(ib_qp_post_send);

static int post_recv(struct ib_qp *qp, const struct ib_recv_wr *wr, u32 size)
{
	struct ib_work_queue *rq = &qp->queues->rq;
	u16 index;

	guard(spinlock_irqsave)(&rq->lock);
	if (READ_ONCE(qp->state) == IB_QPS_RESET)
		return ib_refuse(qp->object.ibdev, -EINVAL, "a QP in RESET takes no requests");
	if (is_full(rq, rq->head, size))
		return -ENOSPC;

	index = rq->next_index++;
	*ib_wq_slot(rq, rq->head) = ib_recv_slot(wr, index);
	if (publish(rq, rq->head + 1))
		ib_verbs_of(&qp->object)->post_recv(qp, wr, index);
	else
		ib_wq_flush(rq);
	return 0;
}

/**
 * ib_qp_post_recv() - post a receive request
 * @qp: a QP of the kernel's that has left RESET, and has no SRQ
 * @wr: the request
 *
 * Return: 0, -ENOSPC if the queue is full, or -EINVAL.
 */
int ib_qp_post_recv(struct ib_qp *qp, const struct ib_recv_wr *wr)
{
	if (wr->num_sge > qp->cap.max_recv_sge)
		return ib_refuse(qp->object.ibdev, -EINVAL, "%u buffers are more than the QP's %u",
				 wr->num_sge, qp->cap.max_recv_sge);
	return post_recv(qp, wr, qp->cap.max_recv_wr);
}
EXPORT_SYMBOL_GPL(ib_qp_post_recv);

/* Post an empty request, in the room that is kept for a drain. */
int ib_wq_post_marker(struct ib_work_queue *wq, ib_done_fn *done, void *data)
{
	struct ib_send_wr nop = { IB_WR_NOP, IB_SEND_SIGNALED, done, data };
	struct ib_qp *qp = wq->qp;
	struct ib_wr_batch batch;

	if (wq == &qp->queues->rq)
		return post_recv(qp, &(struct ib_recv_wr){ done, data },
				 qp->cap.max_recv_wr + IB_DRAIN_WRS);

	ib_wr_start(&batch, qp);
	if (!batch.err)
		batch.err = add_send(&batch, &nop, qp->cap.max_send_wr + IB_DRAIN_WRS);
	return ib_wr_complete(&batch);
}
