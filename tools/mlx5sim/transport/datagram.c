// SPDX-License-Identifier: GPL-2.0
/* Receiving on an unreliable datagram QP. A buffer starts with room for the network header. */
#include <string.h>

#include "../base/ifc.h"
#include "../eth/packet.h"
#include "../fw/cq.h"
#include "../fw/roce.h"
#include "address.h"
#include "datagram.h"
#include "error.h"
#include "packet.h"
#include "qp.h"
#include "receive.h"

#define SOURCE_HAS_GRH 0x10
#define HEADER_HAS_VLAN 0x01

/* QP 0 has no keys. QP 1 is in all of its port's partitions, which the port has checked. */
static bool has_right_keys(const struct qp *qp, const struct roce_packet *pkt)
{
	const struct function *fn = qp->object.fn;

	if (qp->type == MLX5_QPC_ST_QP0)
		return true;
	if (qp->type != MLX5_QPC_ST_QP1 && !partition_admits(fn, qp->pkey_index, pkt))
		return false;
	if (pkt->qkey == GET(qpc, qp->context, q_key))
		return true;
	ib_port_count(&fn->port->ib, PI_Q_KEY_VIOLATIONS);
	return false;
}

static bool accepts(const struct qp *qp, const struct roce_packet *pkt)
{
	return qp->state >= MLX5_QPC_STATE_RTR && qp->state != MLX5_QPC_STATE_ERR &&
	       (pkt->traits & ~IMMEDIATE) == (SEND | ONLY) && pkt->payload_len <= qp->mtu &&
	       has_right_keys(qp, pkt);
}

static void describe_source(const struct qp *qp, const struct route *route, u8 cqe[CQE_SIZE])
{
	if (route_is_ib(route)) {
		cqe[CQE_SOURCE_FLAGS] = (route->network == NETWORK_IB_GLOBAL ? SOURCE_HAS_GRH : 0) |
					route->priority;
		cqe[CQE_PATH_BITS] = route->dlid &
				     (BIT(PORT_INFO(&qp->object.fn->port->ib, LMC)) - 1);
		store_be(cqe + CQE_SLID, 2, route->slid);
		return;
	}
	cqe[CQE_SOURCE_FLAGS] = SOURCE_HAS_GRH | route->network;
	cqe[CQE_HEADER_TYPES] = route->tagged ? HEADER_HAS_VLAN : 0;
	store_be(cqe + CQE_VLAN, 2, route->priority << 13 | route->vlan);
}

void datagram_receive(struct qp *qp, const struct route *route, const struct roce_packet *pkt)
{
	size_t header = route->network == NETWORK_IPV4 ? IPV4_SIZE : GRH_SIZE;
	u8 grh[GRH_SIZE] = {}, cqe[CQE_SIZE] = {};
	enum syndrome syndrome;

	if (!accepts(qp, pkt))
		return;
	if (!receive_take(qp, qp->srq)) {
		QP_COUNT(qp, out_of_buffer);
		return;
	}

	syndrome = receive_write(qp, GRH_SIZE, pkt->payload, pkt->payload_len);
	if (!syndrome && route->network != NETWORK_IB_LOCAL) {
		memcpy(grh + GRH_SIZE - header, pkt->network_header, header);
		syndrome = receive_write(qp, 0, grh, GRH_SIZE);
	}
	if (syndrome) {
		receive_fail(qp, syndrome);
		qp_set_error(qp);
		return;
	}

	describe_source(qp, route, cqe);
	store_be(cqe + CQE_SOURCE_QP, 3, pkt->source_qp);
	receive_complete(qp, pkt, GRH_SIZE + pkt->payload_len, cqe);
	qp_check_overrun(qp);
}
