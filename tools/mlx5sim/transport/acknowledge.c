// SPDX-License-Identifier: GPL-2.0
/*
 * The requester's receiving half: ACKs, NAKs, the responses to reads and atomics, and time-
 * outs. Recovery is go-back-N: it sends everything again from the oldest unacknowledged PSN.
 */
#include <endian.h>
#include <string.h>
#include <sys/param.h>

#include "../base/ifc.h"
#include "../base/timer.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../fw/cq.h"
#include "../pci/held_view.h"
#include "acknowledge.h"
#include "error.h"
#include "packet.h"
#include "qp.h"
#include "scatter.h"
#include "schedule.h"
#include "wqe.h"

#define TIMEOUT_UNIT_NS 4096ULL
#define MIN_LOG_TIMEOUT 12 /* 17 ms */
#define FIRST_LOG_EARLY 14 /* 67 ms */
#define MAX_BACKOFF 2 /* a time-out may take up to four times the time asked for */
#define RNR_RETRY_FOREVER 7

static void rewind_to_oldest(struct qp *qp)
{
	struct requester *req = &qp->req;

	/* A retransmission may overtake the first frame, and complete its WQE. */
	views_copy_all();
	timer_stop(&req->timer);
	req->current = STAILQ_FIRST(&req->wqes);
	req->next_psn = req->oldest_psn;
	req->awaited_psn = req->oldest_psn;
	req->rewound = true;
	qp_schedule(qp);
}

static void retry(struct qp *qp)
{
	if (qp->req.retries++ < GET(qpc, qp->context, retry_count))
		rewind_to_oldest(qp);
	else
		requester_retire(qp, SYNDROME_TRANSPORT_RETRY_EXC);
}

static void timed_out(struct timer *timer)
{
	struct qp *qp = container_of(timer, struct qp, req.timer);

	QP_COUNT(qp, local_ack_timeout_err);
	if (qp->req.early_retries && !qp->req.retries)
		QP_COUNT(qp, roce_adp_retrans_to);
	retry(qp);
}

static void retry_early(struct timer *timer)
{
	struct qp *qp = container_of(timer, struct qp, req.timer);

	QP_COUNT(qp, roce_adp_retrans);
	qp->req.early_retries++;
	rewind_to_oldest(qp);
}

/*
 * Adaptive retransmission does not wait for a long time-out. It tries early, and twice as late
 * each time, which uses up none of the QP's retries.
 */
static void restart_timer(struct qp *qp)
{
	u8 log_timeout = GET(qpc, qp->context, primary_address_path.ack_timeout);
	struct requester *req = &qp->req;
	u8 log_early = FIRST_LOG_EARLY + req->early_retries;

	timer_stop(&req->timer);
	if (!log_timeout || psn_diff(req->awaited_psn, req->oldest_psn) <= 0)
		return;
	if (log_early < log_timeout && sim_has(qp->object.fn->sim, HAS_ADAPTIVE_RETRANSMISSION))
		timer_start(&req->timer, TIMEOUT_UNIT_NS << log_early, retry_early);
	else
		timer_start(&req->timer,
			    TIMEOUT_UNIT_NS << (MAX(log_timeout, MIN_LOG_TIMEOUT) +
						MIN(req->retries, MAX_BACKOFF)),
			    timed_out);
}

/* The packet just sent asks for an ACK, so the time-out runs. */
void requester_await(struct qp *qp)
{
	qp->req.awaited_psn = qp->req.next_psn;
	if (!qp->req.timer.pending)
		restart_timer(qp);
}

/*
 * Everything before @psn is done. It lies in the oldest work request, or just after it. The caller
 * restarts the timer.
 */
static void advance(struct qp *qp, u32 psn)
{
	struct requester *req = &qp->req;
	const struct wqe *wqe = STAILQ_FIRST(&req->wqes);

	req->oldest_psn = psn;
	if (psn_diff(psn, req->next_psn) > 0)
		req->next_psn = psn;
	req->retries = 0;
	req->early_retries = 0;
	req->rnr_retries = 0;
	req->rewound = false;
	req->paused = false;
	if (psn == psn_add(wqe->first_psn, wqe->packets))
		wqe_complete(qp, SYNDROME_NONE);
	timer_stop(&req->timer);
	if (req->current || req->fetched != req->posted)
		qp_schedule(qp);
}

/*
 * The responder has carried out everything before @psn. If that includes a read or an atomic
 * whose response has not come, the response was lost. This is an implied NAK, and the first
 * one causes a retry.
 */
static bool acknowledge(struct qp *qp, u32 psn)
{
	struct requester *req = &qp->req;

	while (req->oldest_psn != psn) {
		const struct wqe *wqe = STAILQ_FIRST(&req->wqes);
		u32 end = psn_add(wqe->first_psn, wqe->packets);

		if (!(wqe->traits & RD_ATOMIC)) {
			advance(qp, psn_diff(end, psn) < 0 ? end : psn);
			continue;
		}
		if (!req->rewound) {
			QP_COUNT(qp, implied_nak_seq_err);
			retry(qp);
		}
		return false;
	}
	return true;
}

static void resume(struct timer *timer)
{
	struct qp *qp = container_of(timer, struct qp, req.timer);

	qp->req.paused = false;
	qp_schedule(qp);
}

/*
 * The RNR timer's code: 1 is 10 us, each later one is about 1.4 times as long, and 0 is the
 * longest.
 */
static u64 rnr_delay_ns(u8 code)
{
	u8 step = code ?: 32;

	if (step == 1)
		return 10 * NSEC_PER_USEC;
	return (step % 2 ? 15 : 10) * NSEC_PER_USEC << step / 2;
}

static void receiver_not_ready(struct qp *qp, u8 code)
{
	u8 limit = GET(qpc, qp->context, rnr_retry);
	struct requester *req = &qp->req;

	if (req->paused)
		return;
	QP_COUNT(qp, rnr_nak_retry_err);
	if (limit != RNR_RETRY_FOREVER && req->rnr_retries++ >= limit) {
		requester_retire(qp, SYNDROME_RNR_RETRY_EXC);
		return;
	}
	rewind_to_oldest(qp);
	req->retries = 0;
	req->paused = true;
	timer_start(&req->timer, rnr_delay_ns(code), resume);
}

static void take_nak(struct qp *qp, u8 syndrome)
{
	if ((syndrome & AETH_KIND) == AETH_RNR) {
		receiver_not_ready(qp, syndrome & 0x1f);
		return;
	}

	switch (syndrome) {
	case NAK_PSN_SEQUENCE:
		QP_COUNT(qp, packet_seq_err);
		if (!qp->req.paused)
			retry(qp);
		break;
	case NAK_INVALID_REQUEST:
		requester_retire(qp, SYNDROME_REMOTE_INVAL_REQ);
		break;
	case NAK_REMOTE_ACCESS:
		requester_retire(qp, SYNDROME_REMOTE_ACCESS);
		break;
	case NAK_REMOTE_OPERATION:
		requester_retire(qp, SYNDROME_REMOTE_OP);
		break;
	default:
		requester_retire(qp, SYNDROME_BAD_RESP);
	}
}

/* An atomic's result reaches memory in the host's byte order, but big-endian if it has 4 bytes. */
static enum syndrome take_data(struct qp *qp, struct wqe *wqe, const struct roce_packet *pkt)
{
	u64 offset = (u64)psn_diff(pkt->psn, wqe->first_psn) * qp->mtu;
	u32 len = MIN(wqe->data.len - offset, qp->mtu);
	u32 room = cq_data_room(qp->send_cq, cqe_data_limit(GET(qpc, qp->context, cs_req)));
	u64 original = htole64(len == ATOMIC_SIZE ? pkt->original :
						    __builtin_bswap32(pkt->original));
	const u8 *data = pkt->payload;

	if (pkt->traits & ATOMIC_RESPONSE && wqe->traits & ATOMIC)
		data = (const u8 *)&original;
	else if (!(pkt->traits & READ_RESPONSE && wqe->traits & READ) || pkt->payload_len != len)
		return SYNDROME_BAD_RESP;

	wqe->answer_in_cqe = wqe->signalled && len && wqe->data.len <= room;
	if (wqe->answer_in_cqe) {
		memcpy(wqe->answer, data, len);
		return SYNDROME_NONE;
	}
	return scatter(&qp->accessor, &wqe->data, offset, data, len) ? SYNDROME_NONE :
								       SYNDROME_LOCAL_PROT;
}

static void take_answer(struct qp *qp, const struct roce_packet *pkt)
{
	struct requester *req = &qp->req;
	int ahead = psn_diff(pkt->psn, req->oldest_psn);
	enum syndrome syndrome;
	struct wqe *wqe;

	if (ahead < 0 || ahead >= psn_diff(req->sent_psn, req->oldest_psn))
		return;

	if (pkt->traits & ACKNOWLEDGE && !(pkt->syndrome & AETH_KIND)) {
		acknowledge(qp, psn_add(pkt->psn, 1));
		return;
	}
	if (!acknowledge(qp, pkt->psn))
		return;
	if (pkt->traits & ACKNOWLEDGE) {
		take_nak(qp, pkt->syndrome);
		return;
	}

	wqe = STAILQ_FIRST(&req->wqes);
	syndrome = take_data(qp, wqe, pkt);
	/* The answer is dropped, and asked for again once the pages are there. */
	if (syndrome == SYNDROME_LOCAL_PROT &&
	    page_fault_in_send(qp, wqe, psn_diff(pkt->psn, wqe->first_psn) * qp->mtu))
		rewind_to_oldest(qp);
	else if (syndrome)
		requester_retire(qp, syndrome);
	else
		advance(qp, psn_add(pkt->psn, 1));
}

void requester_receive(struct qp *qp, const struct roce_packet *pkt)
{
	take_answer(qp, pkt);
	if (qp->state == MLX5_QPC_STATE_RTS && !qp->req.timer.pending)
		restart_timer(qp);
}
