// SPDX-License-Identifier: GPL-2.0
/* How a QP's packets leave: by loopback, or through the e-switch. */
#include <netinet/ip.h>

#include "../core/function.h"
#include "../eth/eswitch.h"
#include "../eth/port_select.h"
#include "../eth/steer.h"
#include "../fabric/counters.h"
#include "../fabric/port.h"
#include "../fabric/transmit.h"
#include "../fw/lag.h"
#include "../fw/vport.h"
#include "address.h"
#include "multicast.h"
#include "packet.h"
#include "qp.h"
#include "route.h"
#include "schedule.h"
#include "send.h"

void qp_send_via(struct qp *qp, const struct route *route, struct roce_packet *pkt)
{
	bool multicast = gid_is_multicast(route->dgid);
	struct function *fn = qp->object.fn;
	u8 frame[MAX_ROCE_FRAME];
	size_t len;

	if (pkt->service != SERVICE_CNP)
		pkt->service = qp->service;
	len = roce_build(frame, route, pkt);
	if (!flow_lets_out(fn, TABLE_RDMA_TX, frame, len))
		return;
	count_rdma(fn, TX, frame, len);

	qp->looping = !multicast && address_is_own(fn, route);
	if (qp->looping || (multicast && multicast_is_joined(fn, route)))
		port_loop_back(fn->port,
			       (struct local_target){ fn->index, fn->id, .rdma_only = true }, frame,
			       len);
	if (qp->looping)
		return;
	qp->dcqcn.unpaid += len;
	qp->hashed_port = port_select(fn, qp->affinity, frame, len);
	eswitch_send(fn, qp_port(qp), &qp->waiter, 0, frame, len);
}

/* While a connection's source address is gone, its packets are lost. */
void qp_send(struct qp *qp, struct roce_packet *pkt)
{
	pkt->dest_qp = qp->remote_qpn;
	pkt->source_qp = qp->object.id;
	pkt->connection = qp->connection;
	if (!address_fill_source(qp->object.fn, qp->address_index, &qp->route))
		return;
	if (qp->route.network != NETWORK_V1)
		qp->route.traffic_class = IPTOS_DSCP(qp->route.traffic_class) | IPTOS_ECN_ECT0;
	qp_send_via(qp, &qp->route, pkt);
}
