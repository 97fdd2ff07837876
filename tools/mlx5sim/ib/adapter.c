// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "../core/card.h"
#include "../core/sim.h"
#include "../eth/steer.h"
#include "../fabric/transmit.h"
#include "../fw/firmware.h"
#include "../fw/link.h"
#include "../transport/address.h"
#include "../transport/engine.h"
#include "../transport/multicast.h"
#include "../transport/send.h"
#include "adapter.h"
#include "mad.h"

#define ONLY_PORT 1

#define TRAP_LOCAL_CHANGE 144
#define CHANGE_LID ((struct bits){ 16, 16 })
#define CHANGE_IS_OTHER ((struct bits){ 47, 1 })
#define CHANGE_CAPABILITIES ((struct bits){ 48, 32 })
#define CHANGE_IS_DESCRIPTION ((struct bits){ 95, 1 })
#define CHANGE_SIZE 12

static struct node describe_node(struct function *fn, struct node_port ports[1 + ONLY_PORT])
{
	ports[0] = (struct node_port){ &fn->port->ib, fn->port, &fn->port->counters,
				       fn->fw->vport.counters.rdma };
	ports[ONLY_PORT] = ports[0];
	return (struct node){
		.type = NODE_ADAPTER,
		.num_ports = ONLY_PORT,
		.device_id = fn->sim->profile->device_id,
		.system_guid = vport_guid(fn->card->pf[0]),
		.description = fn->fw->description,
		.ports = ports,
	};
}

static void announce_changes(struct function *fn, const struct ib_port *old, bool reregister)
{
	const struct ib_port *now = &fn->port->ib;

	if (PORT_INFO(now, LID) != PORT_INFO(old, LID) ||
	    PORT_INFO(now, LMC) != PORT_INFO(old, LMC))
		link_announce(fn, PORT_CHANGE_LID);
	if (PORT_INFO(now, GID_PREFIX) != PORT_INFO(old, GID_PREFIX) ||
	    memcmp(now->guids, old->guids, sizeof(now->guids)) != 0)
		link_announce(fn, PORT_CHANGE_GUID);
	if (memcmp(now->pkeys, old->pkeys, sizeof(now->pkeys)) != 0)
		link_announce(fn, PORT_CHANGE_PKEY);
	if (reregister)
		link_announce(fn, PORT_CHANGE_CLIENT_REREGISTER);
	if (PORT_INFO(now, STATE) == IB_ACTIVE && PORT_INFO(old, STATE) != IB_ACTIVE)
		link_announce(fn, PORT_CHANGE_ACTIVE);
}

bool adapter_answer(struct function *fn, u8 *mad, bool ignores_m_key)
{
	struct node_port ports[1 + ONLY_PORT];
	struct node node = describe_node(fn, ports);
	struct mad_request req = { &node, ONLY_PORT, mad, ignores_m_key };
	struct ib_port old = fn->port->ib;

	if (!mad_answer(&req))
		return false;
	announce_changes(fn, &old, req.reregister);
	return true;
}

void adapter_report_change(struct function *fn, bool of_description)
{
	const struct ib_port *ib = &fn->port->ib;
	u8 mad[MAD_SIZE], details[CHANGE_SIZE] = {};
	struct node_port ports[1 + ONLY_PORT];
	struct node node = describe_node(fn, ports);
	struct route route = { .slid = PORT_INFO(ib, LID) };
	struct roce_packet pkt;

	if (PORT_INFO(ib, STATE) != IB_ACTIVE || !PORT_INFO(ib, SM_LID))
		return;
	field_set(details, CHANGE_LID, route.slid);
	field_set(details, CHANGE_CAPABILITIES, PORT_INFO(ib, CAPABILITIES));
	field_set(details, CHANGE_IS_OTHER, of_description);
	field_set(details, CHANGE_IS_DESCRIPTION, of_description);
	mad_make_trap(mad, &node, TRAP_LOCAL_CHANGE, details, sizeof(details));
	pkt = mad_packet(mad, SMI_QPN, DEFAULT_PKEY);
	route_use_lids(&route, PORT_INFO(ib, SM_LID), 0, PORT_INFO(ib, SM_SL), false);
	ib_send(fn, NULL, route, &pkt);
}

/*
 * An adapter can only be the end of a directed route. If the last part of the way was by LID, a
 * switch has ended that route already.
 */
static bool ends_directed_route(u8 *smp)
{
	u8 count = smp[SMP_HOP_COUNT], pointer = smp[SMP_HOP_POINTER];

	if (count > MAX_HOPS || field_get(smp, SMP_IS_RETURNING))
		return false;
	if (field_get(smp, SMP_DR_DLID) != PERMISSIVE_LID)
		return pointer == count + 1;
	/* The response leaves with the pointer where it is. */
	smp[SMP_RETURN_PATH + count] = ONLY_PORT;
	return pointer == count;
}

/* A response has the P_Key of the request's partition that the port has. */
static u16 own_pkey(const struct ib_port *ib, u16 pkey)
{
	for (size_t i = 0; i < NUM_PKEYS; i++)
		if (pkeys_match(ib_port_pkey(ib, i), pkey))
			return ib_port_pkey(ib, i);
	return DEFAULT_PKEY;
}

static void serve(struct function *fn, const struct route *route, const struct roce_packet *pkt)
{
	struct route back = { .slid = route->dlid, .hop_limit = UINT8_MAX };
	struct roce_packet response;
	u8 mad[MAD_SIZE];

	memcpy(mad, pkt->payload, MAD_SIZE);
	if ((mad[MAD_CLASS] == CLASS_DIRECTED && !ends_directed_route(mad)) ||
	    !adapter_answer(fn, mad, false))
		return;
	route_reverse_lids(&back, route);
	memcpy(back.dgid, route->sgid, GID_SIZE);
	memcpy(back.sgid, route->dgid, GID_SIZE);
	response = mad_packet(mad, pkt->source_qp, own_pkey(&fn->port->ib, pkt->pkey));
	ib_send(fn, NULL, back, &response);
}

/* VL 15 leads to QP 0, and nothing else does. */
static bool port_accepts(struct function *fn, const struct route *route,
			 const struct roce_packet *pkt)
{
	struct ib_port *ib = &fn->port->ib;

	if (route->vl == MANAGEMENT_VL || pkt->dest_qp == SMI_QPN)
		return route->vl == MANAGEMENT_VL && pkt->dest_qp == SMI_QPN &&
		       (route->dlid == PERMISSIVE_LID || address_is_own(fn, route));
	if (PORT_INFO(ib, STATE) < IB_ARMED)
		return false;
	if (lid_is_multicast(route->dlid))
		return route->network == NETWORK_IB_GLOBAL && pkt->service == SERVICE_UD &&
		       pkt->dest_qp == MULTICAST_QPN;
	if (!address_is_own(fn, route))
		return false;
	if (pkt->dest_qp != GSI_QPN || ib_port_admits_pkey(ib, pkt->pkey))
		return true;
	ib_port_count(ib, PI_P_KEY_VIOLATIONS);
	return false;
}

/* @total is where RDMA is added up for the summary, which leaves management out. */
static void receive(struct function *fn, const struct frame *frame, u64 *total)
{
	struct roce_packet pkt;
	struct route route;

	if (ib_parse(frame, &route, &pkt) != WELL_FORMED) {
		count_icrc_error(fn);
		return;
	}
	if (!port_accepts(fn, &route, &pkt))
		return;
	if (packet_is_mad(&pkt) && mad_is_for_agent(pkt.payload)) {
		if (!fn->fw->stalled && !fn->card->crashed)
			serve(fn, &route, &pkt);
		return;
	}

	if (pkt.dest_qp != SMI_QPN &&
	    !flow_passes_ib(fn, TABLE_RDMA_RX, ib_frame_bth(frame->head), frame->len))
		return;
	count_ib_traffic(fn->fw->vport.counters.rdma[RX], frame->head, frame->len);
	if (pkt.dest_qp > GSI_QPN)
		*total += frame->len;
	if (lid_is_multicast(route.dlid))
		multicast_deliver(fn, &route, &pkt);
	else
		unicast_deliver(fn, &route, &pkt);
}

static void received(struct port *port, const struct frame *frame)
{
	receive(port->fn, frame, &port->rdma_bytes[RX]);
}

static void deliver(struct port *port, struct local_target target, const struct frame *frame)
{
	receive(port->fn, frame, &port->fn->card->looped_rdma_bytes);
}

static void transmitted(struct port *port, const struct frame *frame)
{
	if (load_be(ib_frame_bth(frame->head) + BTH_DEST_QP, 3) > GSI_QPN)
		port->rdma_bytes[TX] += frame->len;
}

static void link_changed(struct port *port)
{
	link_announce(port->fn, port->up ? PORT_CHANGE_INITIALIZED : PORT_CHANGE_DOWN);
}

static void description_changed(struct port *port)
{
	adapter_report_change(port->fn, true);
}

const struct port_ops ib_port_ops = {
	.link_changed = link_changed,
	.transmitted = transmitted,
	.received = received,
	.resume = port_kick,
	.description_changed = description_changed,
	.deliver = deliver,
};
