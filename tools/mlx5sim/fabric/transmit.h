/* SPDX-License-Identifier: GPL-2.0 */
/* A port's transmit queue. */
#ifndef MLX5SIM_FABRIC_TRANSMIT_H
#define MLX5SIM_FABRIC_TRANSMIT_H

#include "port.h"

/*
 * A frame runs from its destination address up to its FCS, and has 14 bytes or more. Sending keeps
 * none of the caller's memory, and never fails: one that the link cannot carry is lost. A sender
 * that can wait asks for room first.
 */
void port_send(struct port *port, const struct frame *frame);
bool port_has_room(const struct port *port);

/* There is room, and neither a pause nor a limit holds @sender back. */
bool port_admits(const struct port *port, const struct port_waiter *sender);

/* Something has changed that may let a frame or a sender go. */
void port_kick(struct port *port);

/* Queue a frame that stays on the card. It needs no link. */
void port_loop_back(struct port *port, struct local_target target, const struct frame *frame);

/* Have @waiter woken once, from a timer, when there is room. Waiters take turns. */
void port_wait(struct port *port, struct port_waiter *waiter);
void port_stop_waiting(struct port_waiter *waiter);

void tx_queue_init(struct tx_queue *tx);
void tx_queue_flush(struct tx_queue *tx);

#endif
