// SPDX-License-Identifier: GPL-2.0
/*
 * The responder of a connected QP. It carries out requests strictly in order.
 * Each handler returns the syndrome that a reliable connection answers with.
 * An unreliable one drops the message instead, unless its own buffer is at fault.
 */
#include <endian.h>

#include "../base/ifc.h"
#include "../fw/cq.h"
#include "../fw/limits.h"
#include "../fw/mkey.h"
#include "../fw/object.h"
#include "../fw/translate.h"
#include "error.h"
#include "packet.h"
#include "qp.h"
#include "receive.h"
#include "responder.h"
#include "response.h"
#include "srq.h"

struct request {
	struct qp *qp;
	const struct roce_packet *pkt;
	struct srq *srq;
	struct accessor accessor;
	enum syndrome buffer_error;
};

static u8 try_later(const struct qp *qp)
{
	return AETH_RNR | GET(qpc, qp->context, min_rnr_nak);
}

static u8 not_ready(struct qp *qp)
{
	QP_COUNT(qp, out_of_buffer);
	return try_later(qp);
}

static void complete(struct qp *qp, const struct roce_packet *pkt)
{
	u8 cqe[CQE_SIZE] = {};

	store_be(cqe + CQE_SOURCE_QP, 3, qp->remote_qpn);
	receive_complete(qp, pkt, qp->resp.received + pkt->payload_len, cqe);
}

static u8 take_send(struct request *request)
{
	const struct roce_packet *pkt = request->pkt;
	enum syndrome error = SYNDROME_NONE;
	struct qp *qp = request->qp;

	if (!receive_take(qp, request->srq))
		return not_ready(qp);
	if (!receive_fits_cqe(qp, pkt))
		error = receive_write(qp, qp->resp.received, pkt->payload, pkt->payload_len);
	if (error == SYNDROME_LOCAL_PROT && page_fault_in_receive(qp, qp->resp.received))
		return try_later(qp);
	request->buffer_error = error;
	if (request->buffer_error)
		return request->buffer_error == SYNDROME_LOCAL_LENGTH ? NAK_INVALID_REQUEST :
									NAK_REMOTE_OPERATION;
	if (pkt->traits & INVALIDATE && !mkey_invalidate(&request->accessor, pkt->immediate)) {
		request->buffer_error = SYNDROME_REMOTE_INVAL_REQ;
		return NAK_REMOTE_ACCESS;
	}
	if (pkt->traits & LAST)
		complete(qp, pkt);
	return AETH_ACK;
}

static struct sge remote_sge(const struct roce_packet *pkt)
{
	bool is_plain_atomic = pkt->traits & ATOMIC && !(pkt->traits & MASKED);

	return (struct sge){ pkt->rkey, pkt->addr, is_plain_atomic ? ATOMIC_SIZE : pkt->length };
}

/* A packet with an immediate has a receive to report the error in. UC only drops the message. */
static u8 refuse_write(struct request *request)
{
	struct qp *qp = request->qp;

	if (request->pkt->traits & IMMEDIATE && qp_is_reliable(qp) &&
	    receive_take(qp, request->srq)) {
		QP_COUNT(qp, resp_remote_access_errors);
		request->buffer_error = SYNDROME_LOCAL_ACCESS;
	}
	return NAK_REMOTE_ACCESS;
}

static u8 take_write(struct request *request)
{
	const struct roce_packet *pkt = request->pkt;
	struct qp *qp = request->qp;
	struct sge *target = &qp->resp.target;
	struct sge part;

	if (pkt->traits & FIRST)
		*target = remote_sge(pkt);
	if (target->len > BIT(LOG_MAX_MESSAGE) ||
	    (pkt->traits & LAST ? pkt->payload_len != target->len :
				  pkt->payload_len >= target->len))
		return NAK_INVALID_REQUEST;
	if (!GET(qpc, qp->context, rwe) || !mkey_allows(&request->accessor, *target, REMOTE_WRITE))
		return refuse_write(request);
	if (pkt->traits & IMMEDIATE && !receive_take(qp, request->srq))
		return not_ready(qp);

	part = (struct sge){ target->key, target->addr, pkt->payload_len };
	if (!mkey_write(&request->accessor, part, REMOTE_WRITE, pkt->payload))
		return page_fault_in_rdma(qp, &qp->resp.fault, *target, true) ?
			       try_later(qp) :
			       refuse_write(request);
	target->addr += part.len;
	target->len -= part.len;

	if (pkt->traits & LAST)
		QP_COUNT(qp, rx_write_requests);
	if (pkt->traits & IMMEDIATE)
		complete(qp, pkt);
	return AETH_ACK;
}

static u8 take_read(struct request *request, bool repeated)
{
	struct qp *qp = request->qp;
	struct response response = {
		.psn = request->pkt->psn,
		.msn = repeated ? qp->resp.msn : qp->resp.msn + 1,
		.repeated = repeated,
		.accessor = request->accessor,
		.sge = remote_sge(request->pkt),
	};

	if (response.sge.len > BIT(LOG_MAX_MESSAGE))
		return NAK_INVALID_REQUEST;
	if (!GET(qpc, qp->context, rre) ||
	    !mkey_allows(&request->accessor, response.sge, REMOTE_READ))
		return NAK_REMOTE_ACCESS;
	if (!repeated && !response_has_room(qp))
		return NAK_INVALID_REQUEST;
	if (!repeated)
		QP_COUNT(qp, rx_read_requests);
	response_queue(qp, &response);
	return AETH_ACK;
}

static u8 refuse_atomic(struct qp *qp, struct sge sge)
{
	return page_fault_in_rdma(qp, &qp->resp.fault, sge, true) ? try_later(qp) :
								    NAK_REMOTE_ACCESS;
}

static bool is_valid_atomic(const struct qp *qp, const struct roce_packet *pkt, struct sge sge)
{
	if (pkt->traits & MASKED && GET(qpc, qp->context, rae) &&
	    GET(qpc, qp->context, atomic_mode) < MLX5_QPC_ATOMIC_MODE_UP_TO_8B)
		return false;
	return (sge.len == 4 || sge.len == ATOMIC_SIZE) && sge.addr % sge.len == 0;
}

static u64 atomic_result(const struct roce_packet *pkt, u64 old)
{
	u64 ends = pkt->compare;

	switch (pkt->traits & (ATOMIC | MASKED)) {
	case FETCH_ADD:
		return old + pkt->swap_add;
	case COMPARE_SWAP:
		return old == pkt->compare ? pkt->swap_add : old;
	case FETCH_ADD | MASKED:
		/* No carry leaves the last bit of a field. */
		return ((old & ~ends) + (pkt->swap_add & ~ends)) ^ ((old ^ pkt->swap_add) & ends);
	default:
		if ((old ^ pkt->compare) & pkt->compare_mask)
			return old;
		return (old & ~pkt->swap_mask) | (pkt->swap_add & pkt->swap_mask);
	}
}

static u8 take_atomic(struct request *request)
{
	const struct roce_packet *pkt = request->pkt;
	struct qp *qp = request->qp;
	struct response response = { .psn = pkt->psn, .msn = qp->resp.msn + 1, .atomic = true };
	size_t slot = qp->resp.num_atomics % MAX_RD_ATOMIC;
	struct sge sge = remote_sge(pkt);
	u64 value = 0, result;

	if (!is_valid_atomic(qp, pkt, sge) || !response_has_room(qp))
		return NAK_INVALID_REQUEST;
	if (!GET(qpc, qp->context, rae))
		return NAK_REMOTE_ACCESS;
	if (!mkey_read(&request->accessor, sge, REMOTE_ATOMIC, &value))
		return refuse_atomic(qp, sge);

	response.original = le64toh(value);
	result = htole64(atomic_result(pkt, response.original));
	if (result != value && !mkey_write(&request->accessor, sge, REMOTE_ATOMIC, &result))
		return refuse_atomic(qp, sge);

	QP_COUNT(qp, rx_atomic_requests);
	qp->resp.atomics[slot].psn = pkt->psn;
	qp->resp.atomics[slot].original = response.original;
	qp->resp.num_atomics++;
	response_queue(qp, &response);
	return AETH_ACK;
}

/* An XRC request names an SRQ of the QP's domain, and works in that SRQ's PD. */
static bool find_resources(struct request *request)
{
	const struct qp *qp = request->qp;

	request->accessor = qp->accessor;
	request->srq = qp->srq;
	if (qp->service != SERVICE_XRC)
		return true;
	request->srq = object_find(qp->object.fn, OBJ_XRC_SRQ, request->pkt->srq);
	if (!request->srq || request->srq->xrcd != qp->xrcd)
		return false;
	request->accessor.pd = request->srq->pd;
	return true;
}

static bool is_valid(const struct qp *qp, const struct roce_packet *pkt)
{
	unsigned int traits = pkt->traits;

	if (!traits || (traits & (RD_ATOMIC | INVALIDATE) && !qp_is_reliable(qp)))
		return false;
	/* A first packet cannot interrupt a message. Any other continues one of its kind. */
	if (traits & FIRST && qp->resp.operation)
		return false;
	if (!(traits & FIRST) && !(traits & qp->resp.operation))
		return false;
	if (traits & RD_ATOMIC)
		return !pkt->payload_len;
	if (qp->resp.received + pkt->payload_len > BIT(LOG_MAX_MESSAGE))
		return false;
	return traits & LAST ? pkt->payload_len <= qp->mtu : pkt->payload_len == qp->mtu;
}

static void end_message(struct responder *resp)
{
	resp->operation = 0;
	resp->received = 0;
}

static u8 execute(struct request *request)
{
	const struct roce_packet *pkt = request->pkt;
	struct responder *resp = &request->qp->resp;
	u8 syndrome;

	if (!is_valid(request->qp, pkt) || !find_resources(request))
		return NAK_INVALID_REQUEST;
	if (pkt->traits & SEND)
		syndrome = take_send(request);
	else if (pkt->traits & WRITE)
		syndrome = take_write(request);
	else if (pkt->traits & READ)
		syndrome = take_read(request, false);
	else
		syndrome = take_atomic(request);
	if (syndrome != AETH_ACK)
		return syndrome;

	resp->expected_psn =
		psn_add(pkt->psn, pkt->traits & READ ? packets_for(request->qp, pkt->length) : 1);
	if (pkt->traits & LAST) {
		end_message(resp);
		resp->msn++;
	} else {
		resp->operation = pkt->traits & (SEND | WRITE);
		resp->received += pkt->payload_len;
	}
	return AETH_ACK;
}

static void repeat_atomic(struct qp *qp, u32 psn)
{
	const struct responder *resp = &qp->resp;
	struct response response = {
		.psn = psn, .msn = resp->msn, .atomic = true, .repeated = true
	};

	for (u64 age = 1; age <= MAX_RD_ATOMIC && age <= resp->num_atomics; age++) {
		size_t slot = (resp->num_atomics - age) % MAX_RD_ATOMIC;

		if (resp->atomics[slot].psn == psn) {
			response.original = resp->atomics[slot].original;
			response_queue(qp, &response);
			return;
		}
	}
}

/* A duplicate may be a stale copy, so one that cannot be answered is dropped without an error. */
static void take_duplicate(struct request *request, u32 behind)
{
	const struct roce_packet *pkt = request->pkt;
	struct qp *qp = request->qp;

	QP_COUNT(qp, duplicate_request);
	if (pkt->traits & ATOMIC) {
		repeat_atomic(qp, pkt->psn);
	} else if (pkt->traits & READ) {
		if (packets_for(qp, pkt->length) <= behind && find_resources(request))
			take_read(request, true);
	} else if (pkt->ack_req) {
		respond(qp, AETH_ACK);
	}
}

static bool is_fatal_nak(u8 syndrome)
{
	return syndrome == NAK_INVALID_REQUEST || syndrome == NAK_REMOTE_ACCESS ||
	       syndrome == NAK_REMOTE_OPERATION;
}

static void reliable_receive(struct request *request)
{
	const struct roce_packet *pkt = request->pkt;
	struct qp *qp = request->qp;
	int ahead = psn_diff(pkt->psn, qp->resp.expected_psn);
	u8 syndrome;

	if (ahead < 0) {
		take_duplicate(request, -ahead);
		return;
	}
	if (ahead) {
		if (!qp->resp.nak_sent) {
			QP_COUNT(qp, out_of_sequence);
			respond(qp, NAK_PSN_SEQUENCE);
		}
		qp->resp.nak_sent = true;
		return;
	}

	/* A deferred NAK asked for this very packet, so an ACK will do now. */
	if (qp->resp.deferred_syndrome)
		qp->resp.deferred_syndrome = AETH_ACK;
	syndrome = execute(request);
	qp->resp.nak_sent = syndrome != AETH_ACK;
	if (request->buffer_error) {
		receive_fail(qp, request->buffer_error);
		respond(qp, syndrome);
		qp_set_error(qp);
	} else if (is_fatal_nak(syndrome)) {
		responder_fail(qp, syndrome);
	} else if (syndrome != AETH_ACK) {
		respond(qp, syndrome);
	} else if (pkt->ack_req && !(pkt->traits & RD_ATOMIC)) {
		acknowledge_soon(qp);
	}
}

/* On UC, a first packet starts a new message, whatever its PSN. */
static void unreliable_receive(struct request *request)
{
	struct qp *qp = request->qp;
	bool gap = request->pkt->psn != qp->resp.expected_psn;

	if (gap && qp->resp.operation)
		QP_COUNT(qp, out_of_sequence);
	if (gap || request->pkt->traits & FIRST)
		end_message(&qp->resp);
	if (execute(request) != AETH_ACK)
		end_message(&qp->resp);
	if (request->buffer_error) {
		receive_fail(qp, request->buffer_error);
		qp_set_error(qp);
	}
}

void responder_receive(struct qp *qp, const struct roce_packet *pkt)
{
	struct request request = { qp, pkt };

	if (qp_is_reliable(qp))
		reliable_receive(&request);
	else
		unreliable_receive(&request);
}
