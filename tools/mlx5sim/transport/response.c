// SPDX-License-Identifier: GPL-2.0
/*
 * What the responder sends: responses to reads and atomics, and ACKs and NAKs in order behind
 * them.
 */
#include <string.h>
#include <sys/param.h>

#include "../base/ifc.h"
#include "../fw/eq.h"
#include "../fw/limits.h"
#include "../fw/mkey.h"
#include "../fw/translate.h"
#include "error.h"
#include "notify.h"
#include "packet.h"
#include "qp.h"
#include "response.h"
#include "schedule.h"
#include "send.h"

/* An ACK names the last packet taken, and a NAK the one that it wants. */
void respond(struct qp *qp, u8 syndrome)
{
	struct responder *resp = &qp->resp;
	struct roce_packet pkt = {
		.traits = ACKNOWLEDGE | ONLY,
		.psn = syndrome == AETH_ACK ? psn_add(resp->expected_psn, -1) : resp->expected_psn,
		.syndrome = syndrome,
		.msn = resp->msn,
	};

	timer_stop(&resp->ack_timer);
	if (!resp->num_responses)
		qp_send(qp, &pkt);
	else if (syndrome != AETH_ACK || !resp->deferred_syndrome)
		resp->deferred_syndrome = syndrome;
}

static void send_ack(struct timer *timer)
{
	respond(container_of(timer, struct qp, resp.ack_timer), AETH_ACK);
}

/* As on a card, one ACK answers all the requests that arrive together. */
void acknowledge_soon(struct qp *qp)
{
	if (!qp->resp.ack_timer.pending)
		timer_start(&qp->resp.ack_timer, 0, send_ack);
}

/* Responses to duplicates do not count, since the requester may no longer be waiting for them. */
bool response_has_room(const struct qp *qp)
{
	u32 count = 0;

	for (u8 i = 0; i < qp->resp.num_responses; i++)
		if (!qp->resp.responses[i].repeated)
			count++;
	return count < BIT(GET(qpc, qp->context, log_rra_max));
}

static u32 response_end(const struct qp *qp, const struct response *response)
{
	return psn_add(response->psn, packets_for(qp, response->sge.len));
}

/*
 * A duplicate means that the requester has gone back to that PSN. It will ask again for all
 * that follows, so those queued responses are dropped.
 */
void response_queue(struct qp *qp, const struct response *response)
{
	struct responder *resp = &qp->resp;

	if (response->repeated) {
		while (resp->num_responses &&
		       psn_diff(response_end(qp, &resp->responses[resp->num_responses - 1]),
				response->psn) > 0)
			resp->num_responses--;
		if (resp->num_responses >= MAX_RD_ATOMIC)
			return;
	}
	resp->responses[resp->num_responses++] = *response;
	qp_schedule(qp);
}

static void response_done(struct qp *qp)
{
	struct responder *resp = &qp->resp;
	u8 syndrome = resp->deferred_syndrome;

	memmove(resp->responses, resp->responses + 1,
		--resp->num_responses * sizeof(*resp->responses));
	resp->deferred_syndrome = 0;
	if (syndrome)
		respond(qp, syndrome);
}

/*
 * The peer's request was invalid. No WQE of ours is at fault, so the driver gets an
 * asynchronous event.
 */
void responder_fail(struct qp *qp, u8 nak)
{
	if (nak == NAK_REMOTE_ACCESS)
		QP_COUNT(qp, resp_remote_access_errors);
	else
		QP_COUNT(qp, resp_remote_invalid_request);
	qp_event(qp, nak == NAK_REMOTE_ACCESS ? EVENT_WQ_ACCESS_ERROR : EVENT_WQ_INVAL_REQ_ERROR);
	respond(qp, nak);
	qp_set_error(qp);
}

/* The mkey was invalidated or destroyed while the read was under way. */
static void response_abort(struct qp *qp)
{
	struct responder *resp = &qp->resp;

	resp->expected_psn = resp->responses->psn;
	resp->num_responses = 0;
	resp->deferred_syndrome = 0;
	responder_fail(qp, NAK_REMOTE_ACCESS);
}

bool response_step(struct qp *qp)
{
	struct response *response = qp->resp.responses;
	struct sge part = response->sge;
	u8 buffer[MAX_PAYLOAD];
	struct roce_packet pkt;
	const u8 *payload;

	if (!qp->resp.num_responses || qp->resp.read_fault.pending)
		return false;
	part.len = MIN(part.len, qp->mtu);
	payload = mkey_view(&response->accessor, part, REMOTE_READ, buffer);
	if (!payload) {
		if (!page_fault_in_rdma(qp, &qp->resp.read_fault, response->sge, false))
			response_abort(qp);
		return true;
	}

	pkt = (struct roce_packet){
		.traits = (response->atomic ? ATOMIC_RESPONSE : READ_RESPONSE) |
			  (response->begun ? 0 : FIRST) |
			  (part.len == response->sge.len ? LAST : 0),
		.psn = response->psn,
		.syndrome = AETH_ACK,
		.msn = response->msn,
		.original = response->original,
		.payload = payload,
		.payload_len = part.len,
		.payload_lasts = payload != buffer,
	};
	qp_send(qp, &pkt);

	response->begun = true;
	response->psn = psn_add(response->psn, 1);
	response->sge.addr += part.len;
	response->sge.len -= part.len;
	if (pkt.traits & LAST)
		response_done(qp);
	return true;
}
