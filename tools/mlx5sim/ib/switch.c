// SPDX-License-Identifier: GPL-2.0
/* Where a packet goes. The queues are those of the Ethernet switch, with one for each VL. */
#include <string.h>

#include "../transport/route.h"
#include "switch.h"

#define TRAP_LINK_CHANGE 128
#define LEAST_PACKET 24 /* an LRH, a BTH and the ICRC */

static struct switch_port *port_by_number(const struct ib_switch *sw, u8 number)
{
	return switch_port_of(sw->node_ports[number].cable);
}

static u8 number_of(const struct switch_port *port)
{
	return pf_number(port->port->fn) + 1;
}

static u16 own_lid(const struct ib_switch *sw)
{
	return PORT_INFO(&sw->ports[0].ib, LID);
}

static bool is_smp(const u8 *frame)
{
	return field_get(frame, LRH_VL) == MANAGEMENT_VL;
}

static u16 pkey_of(const u8 *frame)
{
	return load_be(ib_frame_bth(frame) + BTH_PKEY, 2);
}

/* A limited member's port lets in only what its card may send. */
static bool may_enter(const struct ib_port *ib, u16 pkey)
{
	for (size_t i = 0; i < NUM_PKEYS; i++)
		if (pkey & PKEY_BASE && (ib_port_pkey(ib, i) == pkey ||
					 ib_port_pkey(ib, i) == (pkey | PKEY_FULL_MEMBER)))
			return true;
	return false;
}

/* Returns -1 if the port discards the packet, which is then counted. */
static int choose_vl(struct ib_switch_port *port, u8 from, const u8 *frame)
{
	struct port_counts *errors = &port->errors.now;
	int vl = MANAGEMENT_VL;

	if (!is_smp(frame) && PORT_INFO(&port->ib, ENFORCES_OUTBOUND) &&
	    !ib_port_admits_pkey(&port->ib, pkey_of(frame))) {
		errors->constraint_errors[TX]++;
		return -1;
	}
	if (!is_smp(frame))
		vl = ib_port_choose_vl(&port->ib, from, field_get(frame, LRH_SL));
	if (vl >= 0 && PORT_INFO(&port->ib, STATE) >= (is_smp(frame) ? IB_INIT : IB_ACTIVE))
		return vl;
	errors->good[TX].discards++;
	return -1;
}

/* The ICRC leaves the VL out, so that can change on the way. */
static void send_out(struct ib_switch *sw, u8 from, u8 to, const struct frame *frame)
{
	int vl = choose_vl(&sw->ports[to], from, frame->head);
	u8 head[MAX_ROCE_FRAME];
	struct frame changed;

	if (vl < 0)
		return;
	if ((u64)vl != field_get(frame->head, LRH_VL)) {
		changed = *frame;
		changed.head = memcpy(head, frame->head, frame->head_len);
		field_set(head, LRH_VL, vl);
		frame = &changed;
	}
	count_ib_traffic(sw->ports[to].traffic[TX], frame->head, frame->len);
	egress_forward(port_by_number(sw, to), port_by_number(sw, from ?: to), frame);
}

static void send_by_lid(struct ib_switch *sw, u8 from, const struct frame *frame)
{
	u16 dlid = field_get(frame->head, LRH_DLID);
	size_t group = dlid - FIRST_MULTICAST_LID;
	u8 to = dlid <= field_get(sw->info, SI_LINEAR_TOP) ? sw->linear_table[dlid] : NO_PORT;

	if (lid_is_multicast(dlid) && group < MULTICAST_LIDS) {
		for (to = 1; to <= sw->node.num_ports; to++)
			if (to != from && sw->multicast_table[group] & BIT_ULL(to))
				send_out(sw, from, to, frame);
	} else if (to && to != from && to <= sw->node.num_ports) {
		send_out(sw, from, to, frame);
	} else {
		sw->ports[from].errors.now.relay_errors++;
	}
}

/* The switch's own MAD goes out by port @to, or if that is 0 to @dlid. */
static void send_mad(struct ib_switch *sw, u8 to, u16 dlid, u8 sl, const struct roce_packet *pkt)
{
	struct route route = { .slid = to ? PERMISSIVE_LID : own_lid(sw) };
	u8 head[MAX_ROCE_HEADERS];
	struct frame frame;

	route_use_lids(&route, to ? PERMISSIVE_LID : dlid, 0, sl, false);
	route.vl = mad_is_smp(pkt->payload) ? MANAGEMENT_VL : 0;
	frame = roce_frame(head, &route, pkt);
	if (to)
		send_out(sw, 0, to, &frame);
	else
		send_by_lid(sw, 0, &frame);
}

static void send_smp_by_port(struct ib_switch *sw, const u8 *smp, u8 to)
{
	struct roce_packet pkt = mad_packet(smp, SMI_QPN, DEFAULT_PKEY);

	if (to && to <= sw->node.num_ports)
		send_mad(sw, to, 0, 0, &pkt);
}

static void send_smp_by_lid(struct ib_switch *sw, const u8 *smp, u16 dlid)
{
	struct roce_packet pkt = mad_packet(smp, SMI_QPN, DEFAULT_PKEY);

	send_mad(sw, 0, dlid, 0, &pkt);
}

/* Where the directed part of the way began at this switch, the rest is by LID. */
static void step_back(struct ib_switch *sw, u8 *smp)
{
	u8 pointer = smp[SMP_HOP_POINTER];

	if (!pointer || pointer > smp[SMP_HOP_COUNT] + 1)
		return;
	smp[SMP_HOP_POINTER] = --pointer;
	if (pointer)
		send_smp_by_port(sw, smp, smp[SMP_RETURN_PATH + pointer]);
	else
		send_smp_by_lid(sw, smp, field_get(smp, SMP_DR_SLID));
}

/* Returns true if the request has reached its end here. */
static bool step_forward(struct ib_switch *sw, u8 from, u8 *smp)
{
	u8 pointer = smp[SMP_HOP_POINTER], count = smp[SMP_HOP_COUNT];
	u16 dlid = field_get(smp, SMP_DR_DLID);

	if (pointer > count)
		return false;
	if (pointer)
		smp[SMP_RETURN_PATH + pointer] = from;
	smp[SMP_HOP_POINTER] = ++pointer;
	if (pointer <= count)
		send_smp_by_port(sw, smp, smp[SMP_INITIAL_PATH + pointer]);
	else if (dlid != PERMISSIVE_LID && dlid != own_lid(sw))
		send_smp_by_lid(sw, smp, dlid);
	else
		return true;
	return false;
}

static bool answer(struct ib_switch *sw, u8 from, u8 *mad)
{
	return mad_is_for_agent(mad) && mad_answer(&(struct mad_request){ &sw->node, from, mad });
}

static void receive_directed(struct ib_switch *sw, u8 from, u8 *smp)
{
	if (smp[SMP_HOP_COUNT] > MAX_HOPS)
		return;
	if (field_get(smp, SMP_IS_RETURNING) ||
	    (step_forward(sw, from, smp) && answer(sw, from, smp)))
		step_back(sw, smp);
}

static void receive_own(struct ib_switch *sw, u8 from, const struct frame *frame)
{
	struct roce_packet pkt;
	struct route route;
	u8 mad[MAD_SIZE];

	if (ib_parse(frame, &route, &pkt) != WELL_FORMED) {
		sw->ports[from].errors.now.rx_errors++;
		return;
	}
	if (!packet_is_mad(&pkt) || mad_is_smp(pkt.payload) != is_smp(frame->head))
		return;
	memcpy(mad, pkt.payload, MAD_SIZE);
	if (mad[MAD_CLASS] == CLASS_DIRECTED) {
		receive_directed(sw, from, mad);
	} else if (answer(sw, from, mad)) {
		pkt = mad_packet(mad, pkt.source_qp, pkt.pkey | PKEY_FULL_MEMBER);
		send_mad(sw, 0, route.slid, route.priority, &pkt);
	}
}

static void receive(struct far_end *end, const struct frame *frame, bool bad_vcrc)
{
	struct switch_port *arrival = container_of(end, struct switch_port, end);
	struct ib_switch *sw = arrival->owner->ib;
	u8 from = number_of(arrival);
	struct ib_switch_port *port = &sw->ports[from];
	const u8 *head = frame->head;
	size_t len = frame->len;
	u16 dlid;

	if (bad_vcrc || len < LEAST_PACKET || len > MAX_ROCE_FRAME ||
	    len < LEAST_PACKET + (size_t)(ib_frame_bth(head) - head - LRH_SIZE)) {
		port->errors.now.bad_fcs += bad_vcrc;
		port->errors.now.rx_errors++;
		return;
	}
	count_ib_traffic(port->traffic[RX], head, len);
	if (!is_smp(head) && PORT_INFO(&port->ib, STATE) < IB_ARMED)
		return;
	if (!is_smp(head) && PORT_INFO(&port->ib, ENFORCES_INBOUND) &&
	    !may_enter(&port->ib, pkey_of(head))) {
		port->errors.now.constraint_errors[RX]++;
		return;
	}
	dlid = field_get(head, LRH_DLID);
	if (dlid == PERMISSIVE_LID || ib_port_has_lid(&sw->ports[0].ib, dlid))
		receive_own(sw, from, frame);
	else
		send_by_lid(sw, from, frame);
}

/* The trap is sent once. An SM that misses it finds the mark in SwitchInfo at its next sweep. */
static void link_changed(struct far_end *end)
{
	struct switch_port *port = container_of(end, struct switch_port, end);
	struct ib_switch *sw = port->owner->ib;
	u16 sm_lid = PORT_INFO(&sw->ports[0].ib, SM_LID);
	u8 mad[MAD_SIZE], details[sizeof(u16)];

	sw->ports[number_of(port)].errors.now.link_downs += !port->port->up;
	field_set(sw->info, SI_PORT_STATE_CHANGE, true);
	if (!sm_lid)
		return;
	store_be(details, sizeof(details), own_lid(sw));
	mad_make_trap(mad, &sw->node, TRAP_LINK_CHANGE, details, sizeof(details));
	send_smp_by_lid(sw, mad, sm_lid);
}

void ib_switch_create(struct sim *sim)
{
	struct ib_switch *sw = zalloc(sizeof(*sw));

	switch_create(sim);
	sim->net_switch->ib = sw;
	switch_sma_init(sw, sim);
	for (u8 number = 1; number <= sw->node.num_ports; number++) {
		struct far_end *end = &port_by_number(sw, number)->end;

		*end = (struct far_end){ receive, &sw->ports[number].ib, link_changed };
	}
}
