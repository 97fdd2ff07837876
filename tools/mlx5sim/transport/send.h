/* SPDX-License-Identifier: GPL-2.0 */
/* How a QP's packets leave. */
#ifndef MLX5SIM_TRANSPORT_SEND_H
#define MLX5SIM_TRANSPORT_SEND_H

#include "route.h"

struct function;
struct qp;
struct roce_packet;

/* Send to a connected QP's peer, or along the route of a UD send. */
void qp_send(struct qp *qp, struct roce_packet *pkt);
void qp_send_via(struct qp *qp, const struct route *route, struct roce_packet *pkt);

/* Without a @qp, the packet is firmware's own. */
void ib_send(struct function *fn, struct qp *qp, struct route route, const struct roce_packet *pkt);

#endif
