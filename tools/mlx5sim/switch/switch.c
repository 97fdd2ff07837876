// SPDX-License-Identifier: GPL-2.0
/* Where a frame goes */
#include <isa-l/crc.h>
#include <stdlib.h>
#include <sys/param.h>

#include "../eth/packet.h"
#include "switch.h"

/* Bridges pass on no frame for one of these sixteen addresses. */
#define LINK_LOCAL 0x0180c2000000ULL
#define LINK_LOCAL_MASK 0xfffffffffff0ULL

struct switch_port *switch_port_of(const struct port *port)
{
	return port->far_end ? container_of(port->far_end, struct switch_port, end) : NULL;
}

static unsigned int card_of(const struct switch_port *port)
{
	return port->port->fn->card->index;
}

static bool are_bonded(const struct switch_port *a, const struct switch_port *b)
{
	return a == b || (card_of(a) == card_of(b) && (a->owner->static_bonds[card_of(a)] ||
						       lacp_same_partner(&a->lacp, &b->lacp)));
}

static bool carries(const struct switch_port *port, u16 vlan)
{
	return port->port->far_end && port->port->up && !lacp_blocks(&port->lacp) &&
	       isclr(port->barred_vlans, vlan);
}

/* A connection keeps to one member, so that its frames stay in order. */
static u32 flow_hash(const u8 *frame, size_t len)
{
	struct packet packet = packet_parse(frame, len);
	u32 hash = crc32_gzip_refl(0, frame, ETHERTYPE_OFFSET);

	if (packet.ip_version)
		hash = crc32_gzip_refl(hash, frame + packet.addresses, 2 * packet.address_size);
	if (packet.payload)
		hash = crc32_gzip_refl(hash, frame + packet.transport, 2 * sizeof(u16));
	return hash;
}

/* The port of @port's bond that is to send the frame, or NULL if none can */
static struct switch_port *choose_member(struct switch_port *port, u16 vlan,
					 const struct frame *frame)
{
	struct switch_port *siblings = port->owner->ports[card_of(port)], *members[MAX_PORTS];
	unsigned int count = 0;

	for (unsigned int i = 0; i < port->owner->ports_per_card; i++)
		if (are_bonded(port, &siblings[i]) && carries(&siblings[i], vlan))
			members[count++] = &siblings[i];
	if (count < 2)
		return count ? members[0] : NULL;
	return members[flow_hash(frame->head, frame->len) % count];
}

static void flood(struct switch_port *from, u16 vlan, const struct frame *frame)
{
	struct net_switch *owner = from->owner;

	for (unsigned int n = 0; n < owner->num_cards * owner->ports_per_card; n++) {
		struct switch_port *to =
			&owner->ports[n / owner->ports_per_card][n % owner->ports_per_card];

		if (!are_bonded(from, to) && choose_member(to, vlan, frame) == to)
			egress_forward(to, from, frame);
	}
}

static void receive(struct far_end *end, const struct frame *frame, bool bad_fcs)
{
	struct switch_port *to, *from = container_of(end, struct switch_port, end);
	const u8 *head = frame->head;
	u16 vlan = frame_is_tagged(head, frame->len) ? load_be(head + ETH_HLEN, 2) % VLANS : 0;
	struct fdb *fdb = &from->owner->fdb;

	if (bad_fcs || egress_take_pause(from, head) || lacp_receive(from, head, frame->len) ||
	    (load_be(head, ETH_ALEN) & LINK_LOCAL_MASK) == LINK_LOCAL || !carries(from, vlan))
		return;
	if (frame_cast(head + ETH_ALEN) == UNICAST)
		fdb_learn(fdb, vlan, head + ETH_ALEN, from);

	to = fdb_find(fdb, vlan, head);
	to = to ? choose_member(to, vlan, frame) : NULL;
	if (!to)
		flood(from, vlan, frame);
	else if (!are_bonded(from, to))
		egress_forward(to, from, frame);
}

void switch_create(struct sim *sim)
{
	struct net_switch *owner = zalloc(sizeof(*owner));

	sim->net_switch = owner;
	owner->marks = true;
	owner->num_cards = sim->num_cards;
	owner->ports_per_card = sim->num_ports;
	for (unsigned int n = 0; n < sim_num_pfs(sim); n++) {
		struct switch_port *port = &owner->ports[n / sim->num_ports][n % sim->num_ports];

		port->end.receive = receive;
		port->owner = owner;
		port->port = sim_pf(sim, n)->port;
		egress_init(&port->egress);
		if (!port->port->cable)
			port_connect_far_end(port->port, &port->end);
	}
}

void switch_destroy(struct sim *sim)
{
	for (unsigned int n = 0; sim->net_switch && n < sim_num_pfs(sim); n++) {
		struct switch_port *port =
			&sim->net_switch->ports[n / sim->num_ports][n % sim->num_ports];

		port->port->far_end = NULL;
		timer_stop(&port->lacp.timer);
		egress_destroy(port);
	}
	if (sim->net_switch)
		free(sim->net_switch->ib);
	free(sim->net_switch);
	sim->net_switch = NULL;
}
