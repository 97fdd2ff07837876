// SPDX-License-Identifier: GPL-2.0
/* What sets a QP to work: a doorbell, room in its port, or a frame. */
#include <string.h>

#include "../base/ifc.h"
#include "../core/card.h"
#include "../core/function.h"
#include "../fabric/counters.h"
#include "../fabric/transmit.h"
#include "../fw/eq.h"
#include "../fw/firmware.h"
#include "../fw/object.h"
#include "../fw/roce.h"
#include "../fw/vport.h"
#include "acknowledge.h"
#include "address.h"
#include "datagram.h"
#include "dcqcn.h"
#include "dct.h"
#include "engine.h"
#include "error.h"
#include "multicast.h"
#include "notify.h"
#include "packet.h"
#include "qp.h"
#include "requester.h"
#include "responder.h"
#include "response.h"
#include "route.h"
#include "schedule.h"
#include "wqe.h"

/* How many packets a QP sends before the next one has its turn. */
#define BURST 16

void qp_transmit(struct port_waiter *waiter)
{
	struct qp *qp = container_of(waiter, struct qp, waiter);
	bool busy = true;

	for (int i = 0; i < BURST && busy && port_admits(qp_port(qp), waiter); i++) {
		qp->dcqcn.unpaid = 0;
		busy = response_step(qp);
		busy |= requester_step(qp);
		dcqcn_pace(qp);
	}
	qp_check_overrun(qp);
	if (busy)
		qp_schedule(qp);
}

bool qp_doorbell(struct function *fn, u32 uar, u64 value, const u8 *copy)
{
	struct qp *qp = object_find(fn, OBJ_QP, (u32)value >> 8);

	if (!qp || qp->uar != uar || qp->state == MLX5_QPC_STATE_RST || !sq_read_posted(qp))
		return false;
	ring_offer_copy(&qp->sq, copy, value);
	if (qp->state == MLX5_QPC_STATE_SQER || qp->state == MLX5_QPC_STATE_ERR)
		sq_flush(qp);
	else if (!qp->waiter.port)
		qp_transmit(&qp->waiter);
	qp->sq.copy = NULL;
	return true;
}

static bool is_from_peer(struct qp *qp, const struct route *route)
{
	if (route_is_ib(route))
		return route->slid == qp->route.dlid;
	return address_fill_source(qp->object.fn, qp->address_index, &qp->route) &&
	       route->network == qp->route.network && route->vlan == qp->route.vlan &&
	       !memcmp(route->dgid, qp->route.sgid, GID_SIZE) &&
	       !memcmp(route->sgid, qp->route.dgid, GID_SIZE);
}

static bool is_connected_to(struct qp *qp, const struct route *route)
{
	return qp->state >= MLX5_QPC_STATE_RTR && qp->state != MLX5_QPC_STATE_ERR &&
	       is_from_peer(qp, route);
}

static void connection_receive(struct qp *qp, const struct route *route,
			       const struct roce_packet *pkt)
{
	dcqcn_notify(qp, route);
	if (qp->state == MLX5_QPC_STATE_RTR && !qp->resp.established) {
		qp->resp.established = true;
		queue_event(&qp->object, EVENT_COMM_EST);
	}
	if (!pkt->traits || pkt->traits & REQUEST)
		responder_receive(qp, pkt);
	else if (qp_is_reliable(qp) && qp->state == MLX5_QPC_STATE_RTS)
		requester_receive(qp, pkt);
	qp_check_overrun(qp);
}

static struct qp *find_addressee(struct function *fn, const struct route *route,
				 const struct roce_packet *pkt)
{
	struct qp *qp;

	if (pkt->dest_qp == SMI_QPN)
		return fn->fw->roce.smi_qp;
	if (pkt->service != SERVICE_DC || (pkt->traits && !(pkt->traits & (REQUEST | CONNECT))))
		return pkt->dest_qp == GSI_QPN ? fn->fw->roce.gsi_qp :
						 object_find(fn, OBJ_QP, pkt->dest_qp);
	qp = dct_responder(fn, route, pkt);
	if (qp)
		qp->waiter.wake = qp_transmit;
	return qp;
}

void unicast_deliver(struct function *fn, const struct route *route, const struct roce_packet *pkt)
{
	struct qp *qp = find_addressee(fn, route, pkt);

	if (pkt->service == SERVICE_CNP && !route_is_ib(route) && pkt->traits == SEND)
		dcqcn_react(fn, qp && qp->service != SERVICE_UD && is_connected_to(qp, route) ?
					qp :
					NULL);
	if (!qp || qp->service != pkt->service || qp->type == QP_TYPE_UMR)
		return;
	if (qp->service == SERVICE_UD)
		datagram_receive(qp, route, pkt);
	else if (is_connected_to(qp, route) && partition_admits(fn, qp->pkey_index, pkt))
		connection_receive(qp, route, pkt);
}

bool roce_receive(struct function *fn, const struct frame *frame)
{
	enum verdict verdict;
	struct route route;
	struct roce_packet pkt;
	bool multicast;

	if (!fn->fw->vport.roce_enabled)
		return false;
	verdict = roce_parse(frame, &route, &pkt);
	if (verdict == NOT_ROCE)
		return false;
	multicast = gid_is_multicast(route.dgid);
	if (multicast ? !multicast_is_joined(fn, &route) : !address_is_own(fn, &route))
		return false;

	if (verdict == BAD_ICRC)
		count_icrc_error(fn);
	if (verdict != WELL_FORMED)
		return true;
	count_rdma(fn, RX, frame->head, pkt.frame_len);
	if (fn->card->receiving)
		fn->card->receiving->rdma_bytes[RX] += pkt.frame_len;
	else
		fn->card->looped_rdma_bytes += pkt.frame_len;
	if (!multicast)
		unicast_deliver(fn, &route, &pkt);
	else if (pkt.service == SERVICE_UD && pkt.dest_qp == MULTICAST_QPN)
		multicast_deliver(fn, &route, &pkt);
	return true;
}
