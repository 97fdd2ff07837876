// SPDX-License-Identifier: GPL-2.0
/* A QP's error and reset states. */
#include <stdlib.h>

#include "../base/ifc.h"
#include "../base/timer.h"
#include "../fabric/transmit.h"
#include "../fw/eq.h"
#include "error.h"
#include "notify.h"
#include "qp.h"
#include "receive.h"
#include "schedule.h"
#include "wqe.h"

#define POLL_PERIOD_NS (10 * NSEC_PER_MSEC)

/* Posting a receive rings no doorbell, so failed QPs are polled for more to flush. */
static LIST_HEAD(, qp) polled_qps;
static struct timer poll_timer;

static void flush_polled_rqs(struct timer *timer)
{
	for (struct qp *qp = LIST_FIRST(&polled_qps); qp; qp = LIST_NEXT(qp, poll_link))
		rq_flush(qp);
	timer_start(timer, POLL_PERIOD_NS, flush_polled_rqs);
}

static void set_rq_polled(struct qp *qp, bool watch)
{
	if (qp->rq_polled == watch)
		return;
	qp->rq_polled = watch;
	if (watch)
		LIST_INSERT_HEAD(&polled_qps, qp, poll_link);
	else
		LIST_REMOVE(qp, poll_link);

	if (LIST_EMPTY(&polled_qps))
		timer_stop(&poll_timer);
	else if (!poll_timer.pending)
		timer_start(&poll_timer, POLL_PERIOD_NS, flush_polled_rqs);
}

void qp_set_error(struct qp *qp)
{
	if (qp->state == MLX5_QPC_STATE_ERR)
		return;
	qp->state = MLX5_QPC_STATE_ERR;
	sq_read_posted(qp);
	sq_flush(qp);
	rq_flush(qp);
	set_rq_polled(qp, qp->rq.pages);
	if (qp->srq && qp->service != SERVICE_DC)
		queue_event(&qp->object, EVENT_SRQ_LAST_WQE);
}

/*
 * A DCI goes on with its other streams, unless too many have failed. The WQEs that it has
 * started are all of the one stream, and the next needs a new connection.
 */
static bool fail_stream(struct qp *qp, u8 stream)
{
	struct requester *req = &qp->req;

	req->failed_streams |= BIT_ULL(stream);
	if ((u32)__builtin_popcountll(req->failed_streams) >=
	    BIT(MIN(GET(qpc, qp->context, log_num_dci_errored_streams),
		    GET(qpc, qp->context, log_num_dci_stream_channels))))
		return false;

	while (!STAILQ_EMPTY(&req->wqes) && STAILQ_FIRST(&req->wqes)->started)
		wqe_complete(qp, SYNDROME_WR_FLUSH);
	timer_stop(&req->timer);
	requester_start_at(req, req->unused_psn);
	req->current = STAILQ_FIRST(&req->wqes);
	req->retries = 0;
	req->rnr_retries = 0;
	req->paused = false;
	req->connected = false;
	qp_schedule(qp);
	return true;
}

/* Complete the oldest work request. An error takes the rest with it. */
void requester_retire(struct qp *qp, enum syndrome syndrome)
{
	u8 stream = STAILQ_FIRST(&qp->req.wqes)->stream;

	wqe_complete(qp, syndrome);
	if (!syndrome || (qp->service == SERVICE_DC && fail_stream(qp, stream)))
		return;
	if (qp_is_reliable(qp)) {
		qp_set_error(qp);
		return;
	}
	qp->state = MLX5_QPC_STATE_SQER;
	qp->req.next_psn = qp->req.unused_psn;
	sq_flush(qp);
}

void qp_check_overrun(struct qp *qp)
{
	if (!qp->overran || qp->state == MLX5_QPC_STATE_ERR)
		return;
	qp_event(qp, EVENT_WQ_CATAS_ERROR);
	qp_set_error(qp);
}

void qp_reset(struct qp *qp)
{
	struct wqe *wqe;

	while ((wqe = STAILQ_FIRST(&qp->req.wqes))) {
		STAILQ_REMOVE_HEAD(&qp->req.wqes, link);
		free(wqe);
	}
	timer_stop(&qp->req.timer);
	timer_stop(&qp->resp.ack_timer);
	port_stop_waiting(&qp->waiter);
	set_rq_polled(qp, false);
	page_faults_forget(qp);

	qp->state = MLX5_QPC_STATE_RST;
	qp->overran = false;
	qp->resp = (struct responder){};
	qp->req = (struct requester){};
	qp->dcqcn = (struct dcqcn){};
	qp->waiter.not_before = 0;
	STAILQ_INIT(&qp->req.wqes);
}
