/* SPDX-License-Identifier: GPL-2.0 */
/* Frames on their way along a cable. */
#ifndef MLX5SIM_FABRIC_WIRE_H
#define MLX5SIM_FABRIC_WIRE_H

#include "../base/util.h"

struct frame;
struct port;

/* A frame leaves the transmit queue, or comes in from a cable's far end. */
void wire_transmit(struct port *port, const struct frame *frame);
void wire_arrive(struct port *port, const struct frame *frame);
void wire_transmit_control(struct port *port, const u8 *frame);
void wire_arrive_control(struct port *port, const u8 *frame);

#endif
