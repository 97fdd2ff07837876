/* SPDX-License-Identifier: GPL-2.0 */
/* Completions and asynchronous events of QPs and SRQs. */
#ifndef MLX5SIM_TRANSPORT_NOTIFY_H
#define MLX5SIM_TRANSPORT_NOTIFY_H

#include "../fw/cq.h"
#include "../fw/eq.h"

struct cq;
struct object;
struct qp;

void qp_post_cqe(struct qp *qp, struct cq *cq, u8 cqe[CQE_SIZE]);
void qp_event(const struct qp *qp, enum event_type type);
void queue_event(const struct object *queue, enum event_type type);

#endif
