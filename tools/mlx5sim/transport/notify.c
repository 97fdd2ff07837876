// SPDX-License-Identifier: GPL-2.0
/* What a QP or SRQ tells its driver: completions and asynchronous events. */
#include "notify.h"
#include "qp.h"

#define EQE_QUEUE_NUMBER 24

void queue_event(const struct object *queue, enum event_type type)
{
	u8 data[EQE_DATA_SIZE] = {};

	store_be(data + EQE_QUEUE_NUMBER, 4, queue->id);
	eq_post_async(queue->fn, type, 0, data);
}

/* One initiator's trouble is no event of its DCT. */
void qp_event(const struct qp *qp, enum event_type type)
{
	if (qp->object.type == OBJ_QP)
		queue_event(&qp->object, type);
}

/* A CQ overrun fails the QP later, in qp_check_overrun(), when no caller is using its queues. */
void qp_post_cqe(struct qp *qp, struct cq *cq, u8 cqe[CQE_SIZE])
{
	store_be(cqe + CQE_QPN, 3, qp->object.id);
	if (cq_post(cq, cqe))
		return;
	QP_COUNT(qp, cq_overflow);
	qp->overran = true;
}
