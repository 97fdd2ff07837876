/* SPDX-License-Identifier: GPL-2.0 */
/* Receive WQEs, from an RQ or an SRQ. */
#ifndef MLX5SIM_TRANSPORT_RECEIVE_H
#define MLX5SIM_TRANSPORT_RECEIVE_H

#include "../fw/cq.h"

struct qp;
struct roce_packet;
struct srq;

/*
 * Take the next WQE as the QP's current one, from its own RQ if @srq is NULL. The calls that
 * follow work on that WQE.
 */
bool receive_take(struct qp *qp, struct srq *srq);
/* Whether the message travels in its CQE, and so needs no receive_write() */
bool receive_fits_cqe(const struct qp *qp, const struct roce_packet *pkt);
enum syndrome receive_write(struct qp *qp, u64 offset, const u8 *from, u32 len);
void receive_complete(struct qp *qp, const struct roce_packet *pkt, u32 len, u8 cqe[CQE_SIZE]);
void receive_fail(struct qp *qp, enum syndrome syndrome);
void rq_flush(struct qp *qp);

#endif
