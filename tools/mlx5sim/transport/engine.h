/* SPDX-License-Identifier: GPL-2.0 */
/* What sets a QP to work. */
#ifndef MLX5SIM_TRANSPORT_ENGINE_H
#define MLX5SIM_TRANSPORT_ENGINE_H

#include "../base/util.h"

struct frame;
struct function;
struct port_waiter;
struct roce_packet;
struct route;

/* Returns true if the frame was RoCE for one of @fn's addresses. It may have padding. */
bool roce_receive(struct function *fn, const struct frame *frame);
/* Hand a packet for one of @fn's addresses to its QP. */
void unicast_deliver(struct function *fn, const struct route *route, const struct roce_packet *pkt);

/* Returns false if @value names no QP of that UAR, or the doorbell record is impossible. */
bool qp_doorbell(struct function *fn, u32 uar, u64 value, const u8 *copy);

/* Send what the QP has to send, for one turn. It is the QP's port_waiter.wake. */
void qp_transmit(struct port_waiter *waiter);

#endif
