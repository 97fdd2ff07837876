// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include "../base/timer.h"
#include "dci.h"
#include "qp.h"
#include "send.h"
#include "wqe.h"

/* A target tells a new connection from a late copy by this. Its low byte is in every packet. */
static u64 next_connection(u64 last)
{
	return MAX(time_now() >> 8, (last >> 8) + 1) << 8 | (u8)(last + 1);
}

bool dci_prepare(struct qp *qp, struct wqe *wqe)
{
	struct requester *req = &qp->req;
	bool is_oldest = wqe == STAILQ_FIRST(&req->wqes);
	struct roce_packet pkt;

	if (req->failed_streams & BIT_ULL(wqe->stream)) {
		wqe->syndrome = SYNDROME_WR_FLUSH;
		return true;
	}
	if (req->connected && !memcmp(req->target, wqe->address_vector, wqe->address_vector_size))
		return is_oldest || STAILQ_FIRST(&req->wqes)->stream == wqe->stream;
	if (!is_oldest)
		return false;

	req->connected = wqe_route(qp, wqe, &qp->route, &pkt);
	if (!req->connected) {
		wqe->syndrome = SYNDROME_LOCAL_QP_OP;
		return true;
	}
	memcpy(req->target, wqe->address_vector, wqe->address_vector_size);
	req->announced = false;
	qp->address_index = wqe_address_index(wqe);
	qp->remote_qpn = pkt.dest_qp;
	qp->connection = next_connection(qp->connection);
	return true;
}

void dci_announce(struct qp *qp)
{
	struct requester *req = &qp->req;
	struct roce_packet pkt = {
		.traits = CONNECT | ONLY,
		.psn = req->next_psn,
		.dc_key = load_be(req->target, sizeof(u64)),
	};

	if (!req->announced || (req->rewound && req->next_psn == req->oldest_psn))
		qp_send(qp, &pkt);
	req->announced = true;
}
