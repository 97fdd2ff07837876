// SPDX-License-Identifier: GPL-2.0
/* The requester's sending half: from work requests to packets, in order. */
#include <string.h>
#include <sys/param.h>

#include "../base/ifc.h"
#include "../fw/cq.h"
#include "../fw/mkey.h"
#include "../fw/wqe.h"
#include "acknowledge.h"
#include "dci.h"
#include "error.h"
#include "packet.h"
#include "qp.h"
#include "requester.h"
#include "route.h"
#include "scatter.h"
#include "send.h"
#include "umr.h"
#include "wqe.h"

/* The most PSNs that may be unacknowledged when another packet leaves. */
#define WINDOW 256
#define ACK_INTERVAL 32

static bool may_start(const struct qp *qp, const struct wqe *wqe)
{
	const struct requester *req = &qp->req;

	if (wqe->fence == FENCE_STRONG)
		return wqe == STAILQ_FIRST(&req->wqes);
	if (wqe->fence == FENCE_READS || wqe->fence == FENCE_SMALL_AND_READS)
		return !req->rd_atomics;
	return !(wqe->traits & RD_ATOMIC) ||
	       req->rd_atomics < BIT(GET(qpc, qp->context, log_sra_max));
}

static void start(struct qp *qp, struct wqe *wqe)
{
	struct requester *req = &qp->req;

	/* A read or an atomic first needs its buffers when the answer arrives. */
	if (!(wqe->traits & RD_ATOMIC) && !scatter_allowed(&qp->accessor, &wqe->data, LOCAL_READ)) {
		wqe->syndrome = SYNDROME_LOCAL_PROT;
		return;
	}
	wqe->started = true;
	wqe->first_psn = req->unused_psn;
	wqe->packets = packets_for(qp, wqe->len);
	req->unused_psn = psn_add(req->unused_psn, wqe->packets);
	if (wqe->traits & RD_ATOMIC)
		req->rd_atomics++;
}

/* Returns @len bytes from @offset on, which are copied to @room if they are not in one piece. */
static const u8 *view_message(const struct qp *qp, const struct wqe *wqe, u64 offset, u8 *room,
			      u32 len)
{
	u32 head;

	if (offset >= wqe->inline_len)
		return gather_view(&qp->accessor, &wqe->data, offset - wqe->inline_len, room, len);
	head = MIN(wqe->inline_len - offset, len);
	memcpy(room, wqe->inline_data + offset, head);
	return gather(&qp->accessor, &wqe->data, 0, room + head, len - head) ? room : NULL;
}

/* After a rewind, a read asks only for the part that is still missing. */
static bool fill_packet(struct qp *qp, const struct wqe *wqe, struct roce_packet *pkt, u8 *buffer)
{
	u32 number = psn_diff(qp->req.next_psn, wqe->first_psn);
	u64 offset = (u64)number * qp->mtu;
	bool last = wqe->traits & RD_ATOMIC || number == wqe->packets - 1;

	*pkt = (struct roce_packet){
		.traits = last ? wqe->traits | LAST : wqe->traits & (SEND | WRITE),
		.solicited = last && wqe->solicited && wqe->traits & (SEND | IMMEDIATE),
		.ack_req = qp_is_reliable(qp) && (last || (number + 1) % ACK_INTERVAL == 0),
		.psn = qp->req.next_psn,
		.srq = wqe->srq,
		.addr = wqe->remote.addr + offset,
		.rkey = wqe->remote.key,
		.length = wqe->remote.len - offset,
		.swap_add = wqe->operands[0],
		.compare = wqe->operands[1],
		.swap_mask = wqe->operands[2],
		.compare_mask = wqe->operands[3],
		.immediate = wqe->immediate,
	};
	if (!number || wqe->traits & RD_ATOMIC)
		pkt->traits |= FIRST;
	if (wqe->traits & RD_ATOMIC)
		return true;

	pkt->payload_len = MIN(pkt->length, qp->mtu);
	pkt->payload = view_message(qp, wqe, offset, buffer, pkt->payload_len);
	/* The guest has the buffer back at the completion, which may precede a retransmission. */
	pkt->payload_lasts = pkt->payload != buffer && qp_is_reliable(qp) &&
			     qp->req.next_psn == qp->req.sent_psn;
	return pkt->payload;
}

static enum syndrome send_packet(struct qp *qp, struct wqe *wqe)
{
	struct requester *req = &qp->req;
	u8 buffer[MAX_PAYLOAD];
	struct roce_packet pkt;
	struct route route;

	if (!fill_packet(qp, wqe, &pkt, buffer))
		return page_fault_in_send(qp, wqe, wqe->len - pkt.length) ? SYNDROME_NONE :
									    SYNDROME_LOCAL_PROT;
	if (qp->service == SERVICE_DC)
		dci_announce(qp);
	if (qp->service != SERVICE_UD)
		qp_send(qp, &pkt);
	else if (wqe_route(qp, wqe, &route, &pkt))
		qp_send_via(qp, &route, &pkt);
	else
		return SYNDROME_LOCAL_QP_OP;

	if (pkt.traits & LAST) {
		req->next_psn = psn_add(wqe->first_psn, wqe->packets);
		req->current = STAILQ_NEXT(wqe, link);
	} else {
		req->next_psn = psn_add(req->next_psn, 1);
	}
	if (psn_diff(req->next_psn, req->sent_psn) > 0)
		req->sent_psn = req->next_psn;
	if (pkt.ack_req)
		requester_await(qp);
	return SYNDROME_NONE;
}

bool requester_step(struct qp *qp)
{
	struct requester *req = &qp->req;
	struct wqe *wqe;

	if (qp->state != MLX5_QPC_STATE_RTS || req->paused || req->fault.pending)
		return false;
	wqe = req->current ?: wqe_fetch(qp);
	req->current = wqe;
	if (!wqe)
		return false;

	/*
	 * A failed WQE completes in order. A UMR also waits for all earlier WQEs, since a
	 * retransmission may still need its mkey.
	 */
	if (wqe->syndrome || !wqe->traits) {
		if (wqe != STAILQ_FIRST(&req->wqes))
			return false;
		if (!wqe->syndrome && wqe->opcode == OPCODE_UMR)
			wqe->syndrome = umr_execute(qp, wqe);
		requester_retire(qp, wqe->syndrome);
		return true;
	}

	if (qp_is_reliable(qp) && psn_diff(req->next_psn, req->oldest_psn) >= WINDOW)
		return false;
	if (!wqe->started) {
		if (!may_start(qp, wqe) || (qp->service == SERVICE_DC && !dci_prepare(qp, wqe)))
			return false;
		if (!wqe->syndrome)
			start(qp, wqe);
	}
	if (!wqe->syndrome)
		wqe->syndrome = send_packet(qp, wqe);
	if (!qp_is_reliable(qp) && req->current != wqe)
		requester_retire(qp, SYNDROME_NONE);
	return true;
}
