// SPDX-License-Identifier: GPL-2.0
/* How a QP's packets leave: by loopback, or to the port. RoCE passes the e-switch. */
#include <netinet/ip.h>

#include "../core/function.h"
#include "../eth/eswitch.h"
#include "../eth/port_select.h"
#include "../eth/steer.h"
#include "../fabric/counters.h"
#include "../fabric/port.h"
#include "../fabric/transmit.h"
#include "../fw/child.h"
#include "../fw/firmware.h"
#include "../fw/lag.h"
#include "../fw/vport.h"
#include "address.h"
#include "multicast.h"
#include "packet.h"
#include "qp.h"
#include "route.h"
#include "schedule.h"
#include "send.h"

static void loop_back(struct function *fn, const struct frame *frame)
{
	port_loop_back(fn->port, (struct local_target){ fn->index, fn->id, .rdma_only = true },
		       frame);
}

/* Returns -1 if the port must discard the packet. Subnet management works before it is active. */
static int choose_vl(const struct ib_port *ib, const struct route *route,
		     const struct roce_packet *pkt, bool is_smp)
{
	if (is_smp)
		return MANAGEMENT_VL;
	if (PORT_INFO(ib, STATE) != IB_ACTIVE ||
	    pkt->payload_len > 128U << PORT_INFO(ib, NEIGHBOR_MTU))
		return -1;
	return ib_port_choose_vl(ib, 0, route->priority);
}

void ib_send(struct function *fn, struct qp *qp, struct route route, const struct roce_packet *pkt)
{
	bool is_smp = qp ? qp->type == MLX5_QPC_ST_QP0 : pkt->source_qp == SMI_QPN;
	struct port *port = fn->port;
	bool is_own = ib_port_has_lid(&port->ib, route.dlid);
	int vl = choose_vl(&port->ib, &route, pkt, is_smp);
	u8 head[MAX_ROCE_HEADERS];
	struct frame frame;

	if (vl < 0) {
		port->counters.now.good[TX].discards++;
		return;
	}
	route.vl = vl;
	if (is_smp && route.dlid == PERMISSIVE_LID)
		route.slid = PERMISSIVE_LID;
	frame = roce_frame(head, &route, pkt);
	if (qp && !is_smp && !flow_passes_ib(fn, TABLE_RDMA_TX, ib_frame_bth(head), frame.len))
		return;
	if (qp)
		count_ib_traffic(fn->fw->vport.counters.rdma[TX], head, frame.len);

	if (is_own || (lid_is_multicast(route.dlid) && multicast_is_joined(fn, &route)))
		loop_back(fn, &frame);
	if (is_own)
		return;
	if (qp)
		qos_charge(&port->qos, &qp->waiter, &fn->pf_settings->shaper, head, frame.len);
	port_send(port, &frame);
}

static void roce_send(struct qp *qp, const struct route *route, const struct roce_packet *pkt)
{
	bool multicast = gid_is_multicast(route->dgid);
	struct function *fn = qp->object.fn;
	u8 head[MAX_ROCE_HEADERS];
	struct frame frame;

	frame = roce_frame(head, route, pkt);
	if (!flow_lets_out(fn, TABLE_RDMA_TX, head, frame.len))
		return;
	count_rdma(fn, TX, head, frame.len);

	qp->looping = !multicast && address_is_own(fn, route);
	if (qp->looping || (multicast && multicast_is_joined(fn, route)))
		loop_back(fn, &frame);
	if (qp->looping)
		return;
	qp->dcqcn.unpaid += frame.len;
	qp->hashed_port = port_select(fn, qp->affinity, head, frame.len);
	eswitch_send(fn, qp_port(qp), &qp->waiter, 0, &frame);
}

void qp_send_via(struct qp *qp, const struct route *route, struct roce_packet *pkt)
{
	struct function *fn = qp->object.fn;

	if (pkt->service != SERVICE_CNP)
		pkt->service = qp->service;
	if (!route_is_ib(route)) {
		roce_send(qp, route, pkt);
		return;
	}
	pkt->pkey = qp->type == MLX5_QPC_ST_QP0 ? DEFAULT_PKEY :
						  ib_port_pkey(&fn->port->ib, qp->pkey_index);
	ib_send(fn, qp, *route, pkt);
}

/* While a connection's source address is gone, its packets are lost. */
void qp_send(struct qp *qp, struct roce_packet *pkt)
{
	pkt->dest_qp = qp->remote_qpn;
	pkt->source_qp = qp->object.id;
	pkt->connection = qp->connection;
	if (!address_fill_source(qp->object.fn, qp->address_index, &qp->route))
		return;
	if (route_is_roce_v2(&qp->route))
		qp->route.traffic_class = IPTOS_DSCP(qp->route.traffic_class) | IPTOS_ECN_ECT0;
	qp_send_via(qp, &qp->route, pkt);
}
