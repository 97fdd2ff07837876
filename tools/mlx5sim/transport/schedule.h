/* SPDX-License-Identifier: GPL-2.0 */
/* A QP's turns to send. */
#ifndef MLX5SIM_TRANSPORT_SCHEDULE_H
#define MLX5SIM_TRANSPORT_SCHEDULE_H

struct port;
struct qp;

/* The port whose transmit queue the QP is filling */
struct port *qp_port(const struct qp *qp);
/* Give the QP a turn once its port has room. */
void qp_schedule(struct qp *qp);

#endif
