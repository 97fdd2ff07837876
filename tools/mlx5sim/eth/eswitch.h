/* SPDX-License-Identifier: GPL-2.0 */
/* The e-switch, which joins a PF, its VFs and SFs, and its port. */
#ifndef MLX5SIM_ETH_ESWITCH_H
#define MLX5SIM_ETH_ESWITCH_H

#include "../base/util.h"

struct frame;
struct function;
struct port;
struct port_waiter;

/*
 * A frame leaves @fn. @port is the one that its queue would send on, and @sq the
 * number of that if it is an Ethernet queue. Returns true if it left for a port.
 */
bool eswitch_send(struct function *fn, struct port *port, struct port_waiter *sender, u32 sq,
		  const struct frame *frame);

/* A frame has come in on @port. */
void eswitch_receive(struct port *port, const struct frame *frame);

#endif
