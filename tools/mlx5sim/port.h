/* SPDX-License-Identifier: GPL-2.0 */
/* An Ethernet port and the cable in it. */
#ifndef MLX5SIM_PORT_H
#define MLX5SIM_PORT_H

#include "util.h"

#define PORT_MAX_MTU 10000

struct link_mode {
	unsigned int gbps;
	u32 proto; /* its bit in PTYS's extended protocol masks */
};

struct port {
	/* The cable's state, which both of its ends share. */
	struct port *peer;
	const struct link_mode *mode;
	bool plugged;

	/* What the driver set. */
	bool admin_up;
	u16 mtu;

	/* What the driver was last told. */
	bool up;
};

void port_init(struct port *port);
void port_connect(struct port *a, struct port *b);
void port_reset(struct port *port);
void port_plug(struct port *port, bool plugged);
void port_set_admin(struct port *port, bool up);

/* Returns false if no link mode has that speed. */
bool port_renegotiate(struct port *port, u64 gbps);
u32 port_supported_protos(void);

#endif
