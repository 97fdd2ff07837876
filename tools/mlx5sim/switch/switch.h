/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One Ethernet switch for all of the cards' ports. It learns addresses in each VLAN, floods what
 * it cannot place, and treats a card's bond as one port.
 *
 * It needs no set-up for priorities, since each port takes the settings of the card at its other
 * end, as with DCBX: how frames get their priority, and which priorities are lossless.
 */
#ifndef MLX5SIM_SWITCH_SWITCH_H
#define MLX5SIM_SWITCH_SWITCH_H

#include "../core/card.h"
#include "../core/sim.h"
#include "../fabric/port.h"
#include "egress.h"
#include "fdb.h"
#include "lacp.h"

#define VLANS 4096

struct switch_port {
	struct far_end end;
	struct net_switch *owner;
	struct port *port; /* the card's */
	u8 barred_vlans[VLANS / 8];
	struct lacp lacp;
	struct egress egress;
	struct ingress ingress;
};

struct net_switch {
	bool marks; /* with ECN */
	bool static_bonds[MAX_CARDS];
	unsigned int num_cards;
	unsigned int ports_per_card;
	struct switch_port ports[MAX_CARDS][MAX_PORTS];
	struct fdb fdb;
	struct ib_switch *ib; /* on InfiniBand, this does the forwarding */
};

/* Take over every port that has no cable to the outside. */
void switch_create(struct sim *sim);
void switch_destroy(struct sim *sim);

/* NULL unless @port is cabled to the switch */
struct switch_port *switch_port_of(const struct port *port);

/* The address from which a port sends its own frames */
static inline u64 switch_port_address(const struct switch_port *port)
{
	return SWITCH_ADDRESS + 1 + pf_number(port->port->fn);
}

#endif
