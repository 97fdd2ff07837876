/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The switch's side of LACP (IEEE 802.1AX). It is passive: a port speaks once it is spoken to, and
 * is an ordinary port again when its partner has been silent for three seconds. Only the ports of
 * one card can share a bond.
 */
#ifndef MLX5SIM_SWITCH_LACP_H
#define MLX5SIM_SWITCH_LACP_H

#include "../base/timer.h"

#define SWITCH_ADDRESS 0x0202c9ff0000ULL

/* What an LACPDU says of one end: its system, key, port and state, and the priorities of those */
#define LACP_INFO_SIZE 15

struct switch_port;

struct lacp {
	bool has_partner;
	u8 partner[LACP_INFO_SIZE];
	u64 heard_at;
	struct timer timer;
};

/* Returns false if the frame is no LACPDU. */
bool lacp_receive(struct switch_port *port, const u8 *frame, size_t len);

bool lacp_same_partner(const struct lacp *a, const struct lacp *b);

/* The port has a partner that is not ready for frames. */
bool lacp_blocks(const struct lacp *lacp);

#endif
