// SPDX-License-Identifier: GPL-2.0
/*
 * Receive queues. A QP's own is used in order. A shared one (SRQ) is a list:
 * each entry starts with a segment that names the next, unless the queue is cyclic.
 */
#include "../base/ifc.h"
#include "../fw/eq.h"
#include "../fw/object.h"
#include "../fw/ring.h"
#include "../fw/roce.h"
#include "../fw/wqe.h"
#include "notify.h"
#include "packet.h"
#include "qp.h"
#include "receive.h"
#include "scatter.h"
#include "srq.h"

#define SRQ_NEXT_INDEX 2

static bool take_from_rq(struct qp *qp, struct receive *receive)
{
	const struct function *fn = qp->object.fn;
	u32 size = BIT(qp->rq.log_stride);

	if (!ring_posted_receives(fn, &qp->rq, qp->doorbell_record, qp->resp.consumed) ||
	    !ring_read(fn, &qp->rq, qp->resp.consumed, receive->bytes, size))
		return false;
	receive->index = qp->resp.consumed++;
	receive->srq = 0;
	receive->list = scatter_list_from(receive->bytes, size / SEGMENT_SIZE);
	return true;
}

static bool take_from_srq(struct srq *srq, struct receive *receive)
{
	const struct object *object = &srq->queue.object;
	const struct ring *ring = &srq->queue.ring;
	u16 posted = ring_posted_receives(object->fn, ring, srq->queue.doorbell_record,
					  srq->consumed);
	u32 size = BIT(ring->log_stride);

	if (!posted || !ring_read(object->fn, ring, srq->head, receive->bytes, size))
		return false;
	receive->index = srq->head;
	receive->srq = object->id;
	receive->accessor.pd = srq->pd;
	receive->list = scatter_list_from(receive->bytes + SEGMENT_SIZE, size / SEGMENT_SIZE - 1);
	srq->head = (srq->cyclic ? srq->head + 1U : load_be(receive->bytes + SRQ_NEXT_INDEX, 2)) %
		    BIT(ring->log_size);
	srq->consumed++;

	if (posted - 1 < srq->limit) {
		srq->limit = 0;
		queue_event(object, EVENT_SRQ_LIMIT);
	}
	return true;
}

/* A WQE stays held if its UC message was cut short, and then serves the next message. */
bool receive_take(struct qp *qp, struct srq *srq)
{
	struct receive *receive = &qp->resp.receive;

	if (!receive->held) {
		receive->accessor = qp->accessor;
		receive->held = srq ? take_from_srq(srq, receive) : take_from_rq(qp, receive);
	}
	return receive->held;
}

enum syndrome receive_write(struct qp *qp, u64 offset, const u8 *from, u32 len)
{
	const struct receive *receive = &qp->resp.receive;

	if (offset + len > receive->list.len)
		return SYNDROME_LOCAL_LENGTH;
	if (!scatter(&receive->accessor, &receive->list, offset, from, len))
		return SYNDROME_LOCAL_PROT;
	return SYNDROME_NONE;
}

static u32 data_limit(const struct qp *qp)
{
	return cqe_data_limit(GET(qpc, qp->context, cs_res));
}

bool receive_fits_cqe(const struct qp *qp, const struct roce_packet *pkt)
{
	return (pkt->traits & (SEND | ONLY)) == (SEND | ONLY) && qp->service != SERVICE_XRC &&
	       qp->service != SERVICE_UD && pkt->payload_len &&
	       pkt->payload_len <= qp->resp.receive.list.len &&
	       pkt->payload_len <= cq_data_room(qp->receive_cq, data_limit(qp));
}

/* An XRC SRQ has its own CQ, and may have gone since the message began. */
static void post(struct qp *qp, u8 cqe[CQE_SIZE])
{
	struct receive *receive = &qp->resp.receive;
	struct cq *cq = qp->receive_cq;
	u32 user_index = qp->user_index;

	receive->held = false;
	if (qp->service == SERVICE_XRC) {
		const struct srq *srq = object_find(qp->object.fn, OBJ_XRC_SRQ, receive->srq);

		if (!srq)
			return;
		cq = srq->cq;
		user_index = srq->user_index;
	}
	store_be(cqe + CQE_USER_INDEX, 4, user_index == NO_USER_INDEX ? receive->srq : user_index);
	store_be(cqe + CQE_WQE_COUNTER, 2, receive->index);
	qp_post_cqe(qp, cq, cqe);
}

/* @pkt ends a message of @len bytes. The caller has put its source in @cqe. */
void receive_complete(struct qp *qp, const struct roce_packet *pkt, u32 len, u8 cqe[CQE_SIZE])
{
	if (pkt->traits & WRITE)
		cqe[CQE_OP_OWN] = CQE_RESP_WR_IMM;
	else if (pkt->traits & IMMEDIATE)
		cqe[CQE_OP_OWN] = CQE_RESP_SEND_IMM;
	else if (pkt->traits & INVALIDATE)
		cqe[CQE_OP_OWN] = CQE_RESP_SEND_INV;
	else
		cqe[CQE_OP_OWN] = CQE_RESP_SEND;
	if (pkt->solicited)
		cqe[CQE_OP_OWN] |= CQE_SOLICITED;

	/* For QP 1, that field holds the P_Key. */
	store_be(cqe + CQE_IMMEDIATE, 4, qp->type == MLX5_QPC_ST_QP1 ? pkt->pkey : pkt->immediate);
	store_be(cqe + CQE_BYTE_COUNT, 4, len);
	if (qp->service != SERVICE_UD && route_is_ib(&qp->route)) {
		cqe[CQE_SOURCE_FLAGS] = qp->route.priority;
		store_be(cqe + CQE_SLID, 2, qp->route.dlid);
	}
	if (receive_fits_cqe(qp, pkt))
		cq_put_data(qp->receive_cq, cqe, pkt->payload, len, data_limit(qp));
	post(qp, cqe);
}

void receive_fail(struct qp *qp, enum syndrome syndrome)
{
	u8 cqe[CQE_SIZE] = { [CQE_SYNDROME] = syndrome, [CQE_OP_OWN] = CQE_RESP_ERR };

	QP_COUNT(qp, resp_cqe_error);
	if (syndrome == SYNDROME_WR_FLUSH)
		QP_COUNT(qp, resp_cqe_flush_error);
	else if (syndrome == SYNDROME_LOCAL_LENGTH)
		QP_COUNT(qp, resp_local_length_error);
	else if (syndrome == SYNDROME_LOCAL_PROT)
		QP_COUNT(qp, resp_local_protection);
	post(qp, cqe);
}

/* The count is read once, or a guest that kept posting would hold us here. */
void rq_flush(struct qp *qp)
{
	u32 left = qp->resp.receive.held + ring_posted_receives(qp->object.fn, &qp->rq,
								qp->doorbell_record,
								qp->resp.consumed);

	while (left-- && receive_take(qp, NULL))
		receive_fail(qp, SYNDROME_WR_FLUSH);
}
