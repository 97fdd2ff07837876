// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "../base/ifc.h"
#include "../core/card.h"
#include "../core/function.h"
#include "../fw/command.h"
#include "../fw/firmware.h"
#include "../fw/resource.h"
#include "address.h"
#include "dct.h"
#include "error.h"
#include "notify.h"
#include "qp.h"
#include "response.h"

#define DCTC(field) GET(dctc, dct->context, field)

/* Beyond these, the initiator that has been silent for longest must connect again. */
#define MAX_RESPONDERS 1024

struct dc_responder {
	TAILQ_ENTRY(dc_responder) link;
	struct qp qp;
};

TAILQ_HEAD(dc_responders, dc_responder);

struct dct {
	struct object object;
	u8 context[IFC_BYTES(dctc)];
	struct cq *cq;
	struct srq *srq;
	struct dc_responders responders; /* the latest first */
	u32 num_responders;
};

static void free_responder(struct dct *dct, struct dc_responder *responder)
{
	TAILQ_REMOVE(&dct->responders, responder, link);
	dct->num_responders--;
	qp_reset(&responder->qp);
	free(responder);
}

static struct qp *find_responder(struct dct *dct, const struct route *route, u32 initiator)
{
	struct dc_responder *responder;

	TAILQ_FOREACH(responder, &dct->responders, link)
		if (responder->qp.remote_qpn == initiator &&
		    responder->qp.route.dlid == route->slid &&
		    !memcmp(responder->qp.route.dgid, route->sgid, GID_SIZE))
			break;
	if (!responder)
		return NULL;
	TAILQ_REMOVE(&dct->responders, responder, link);
	TAILQ_INSERT_HEAD(&dct->responders, responder, link);
	return &responder->qp;
}

static struct qp *add_responder(struct dct *dct)
{
	struct dc_responder *responder = zalloc(sizeof(*responder));
	struct qp *qp = &responder->qp;

	if (dct->num_responders == MAX_RESPONDERS)
		free_responder(dct, TAILQ_LAST(&dct->responders, dc_responders));
	TAILQ_INSERT_HEAD(&dct->responders, responder, link);
	dct->num_responders++;

	*qp = (struct qp){
		.object = { dct->object.fn, OBJ_DCT, dct->object.id },
		.service = SERVICE_DC,
		.user_index = DCTC(user_index),
		.receive_cq = dct->cq,
		.srq = dct->srq,
		.accessor = { dct->object.fn, DCTC(pd), dct->object.id },
		.address_index = DCTC(my_addr_index),
		.pkey_index = DCTC(pkey_index),
		.affinity = DCTC(port),
		.counter_set = DCTC(counter_set_id),
		.mtu = 128 << DCTC(mtu),
	};
	SET(qpc, qp->context, rre, DCTC(rre));
	SET(qpc, qp->context, rwe, DCTC(rwe));
	SET(qpc, qp->context, rae, DCTC(rae));
	SET(qpc, qp->context, atomic_mode, DCTC(atomic_mode));
	SET(qpc, qp->context, cs_res, DCTC(cs_res));
	SET(qpc, qp->context, min_rnr_nak, DCTC(min_rnr_nak));
	SET(qpc, qp->context, log_rra_max, LOG_MAX_RD_ATOMIC);
	return qp;
}

/* A WQE that the last connection left half filled serves the next message. */
static void connect(struct dct *dct, struct qp *qp, const struct route *route,
		    const struct roce_packet *pkt)
{
	struct receive receive = qp->resp.receive;

	qp_reset(qp);
	qp->resp.receive = receive;
	qp->resp.expected_psn = pkt->psn;
	qp->resp.established = true;
	qp->state = MLX5_QPC_STATE_RTR;
	qp->remote_qpn = pkt->source_qp;
	qp->connection = pkt->connection;
	qp->route = (struct route){
		.priority = DCTC(eth_prio),
		.traffic_class = DCTC(tclass) ?: DCTC(dscp) << 2,
		.hop_limit = DCTC(hop_limit),
		.source_port = route->source_port,
		.flow_label = DCTC(flow_label),
	};
	memcpy(qp->route.dmac, route->smac, ETH_ALEN);
	memcpy(qp->route.dgid, route->sgid, GID_SIZE);
	if (route_is_ib(route))
		route_reverse_lids(&qp->route, route);
	QP_COUNT(qp, rx_dct_connect);
	if (pkt->dc_key == DCTC(dc_access_key))
		return;
	SET(dctc, dct->context, dc_access_key_violation_count,
	    DCTC(dc_access_key_violation_count) + 1);
	responder_fail(qp, NAK_REMOTE_ACCESS);
}

struct qp *dct_responder(struct function *fn, const struct route *route,
			 const struct roce_packet *pkt)
{
	struct dct *dct = object_find(fn, OBJ_DCT, pkt->dest_qp);
	struct qp *qp;

	if (!dct || DCTC(state) != MLX5_DCTC_STATE_ACTIVE ||
	    !partition_admits(fn, DCTC(pkey_index), pkt))
		return NULL;
	qp = find_responder(dct, route, pkt->source_qp);
	if (!(pkt->traits & CONNECT))
		return qp && (u8)qp->connection == pkt->connection ? qp : NULL;

	/* A connect packet comes again with each retry. One that was refused is refused again. */
	if (!qp || pkt->connection > qp->connection ||
	    (pkt->connection == qp->connection && pkt->dc_key != DCTC(dc_access_key)))
		connect(dct, qp ?: add_responder(dct), route, pkt);
	return NULL;
}

static void dct_release(struct object *object)
{
	struct dct *dct = container_of(object, struct dct, object);
	struct dc_responder *responder, *next;

	for (responder = TAILQ_FIRST(&dct->responders); responder; responder = next) {
		next = TAILQ_NEXT(responder, link);
		free_responder(dct, responder);
	}
}

int cmd_create_dct(struct command *cmd)
{
	struct dct draft = {}, *dct = &draft;

	memcpy(draft.context, AT(create_dct_in, cmd->in, dct_context_entry), sizeof(draft.context));
	if (!DCTC(mtu) || DCTC(mtu) > MLX5_DCTC_MTU_4K_BYTES ||
	    DCTC(pkey_index) >= port_num_pkeys(cmd->fn->port) || DCTC(rlky) ||
	    DCTC(port) > cmd->fn->card->num_ports)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x83d5b1,
			      "the MTU, the partition or the port is wrong");
	if (!address_is_set(cmd->fn, DCTC(my_addr_index), true))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x2f68ac, "the DCT's address is not set");
	draft.cq = object_hold(cmd, OBJ_CQ, DCTC(cqn));
	draft.srq = draft.cq ? object_hold(cmd, OBJ_RMP, DCTC(srqn_xrqn)) : NULL;
	if (!draft.srq || !object_hold(cmd, OBJ_PD, DCTC(pd)) ||
	    (DCTC(counter_set_id) && !object_hold(cmd, OBJ_Q_COUNTER, DCTC(counter_set_id))))
		return refusal(cmd);

	dct = object_create(cmd, sizeof(*dct));
	draft.object = dct->object;
	*dct = draft;
	dct->object.release = dct_release;
	TAILQ_INIT(&dct->responders);
	SET(dctc, dct->context, state, MLX5_DCTC_STATE_ACTIVE);
	return 0;
}

int cmd_drain_dct(struct command *cmd)
{
	struct dct *dct = cmd->object;

	dct_release(&dct->object);
	SET(dctc, dct->context, state, MLX5_DCTC_STATE_DRAINED);
	queue_event(&dct->object, EVENT_DCT_DRAINED);
	return 0;
}

int cmd_query_dct(struct command *cmd)
{
	const struct dct *dct = cmd->object;

	memcpy(AT(query_dct_out, cmd->out, dct_context_entry), dct->context, sizeof(dct->context));
	return 0;
}

int cmd_destroy_dct(struct command *cmd)
{
	const struct dct *dct = cmd->object;

	if (DCTC(state) != MLX5_DCTC_STATE_DRAINED)
		return refuse(cmd, STATUS_BAD_RESOURCE_STATE, 0xc6193e, "the DCT is not drained");
	return cmd_destroy(cmd);
}
