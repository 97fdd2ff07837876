// SPDX-License-Identifier: GPL-2.0
/* What an id's owner can do with it. */
#include <rdma/ib_mr.h>

#include "cm.h"

#define MAX_CM_RETRIES 15
#define MAX_RETRY_COUNT 7

static int step(struct ib_cm_id *id, enum cm_input input, u16 reason,
		const struct ib_cm_param *param)
{
	guard(mutex)(&id->lock);
	return cm_id_step(id, input, reason, param);
}

static int start(struct ib_cm_id *id, const struct ib_cm_connect_attr *attr,
		 const struct ib_cm_param *param)
{
	struct cm_port *port;

	guard(mutex)(&id->lock);
	port = cm_port_find(attr->ibdev, attr->path->av.sgid->port);
	if (!port)
		return -ENODEV;
	cm_id_attach(id, port, attr->path->av.sgid);
	id->event = attr->event;
	id->data = attr->data;
	id->terms.service_id = attr->service_id;
	id->terms.local_guid = attr->ibdev->attr.node_guid;
	id->terms.qp_type = attr->qp_type;
	id->terms.retry_count = min_t(u8, param->retry_count, MAX_RETRY_COUNT);
	id->terms.response_timeout = min_t(u8, attr->response_timeout, CM_MAX_TIME);
	id->terms.max_retries = MAX_CM_RETRIES;
	return cm_id_step(id, attr->qp_type == IB_QPT_UD ? CM_CONNECT_SIDR : CM_CONNECT, 0, param);
}

/**
 * ib_cm_connect() - make an id, and send a REQ or SIDR_REQ from it
 * @attr: where to; its event function may be called before this returns
 * @param: our offer
 *
 * Return: the id, for ib_cm_id_destroy(), or an error pointer.
 */
struct ib_cm_id *ib_cm_connect(const struct ib_cm_connect_attr *attr,
			       const struct ib_cm_param *param)
{
	struct ib_cm_id *id = cm_id_create(attr->path, attr->net, attr->gfp);
	int err;

	if (!id)
		return ERR_PTR(-ENOMEM);
	err = start(id, attr, param);
	if (!err)
		return id;
	ib_cm_id_destroy(id);
	return ERR_PTR(err);
}
EXPORT_SYMBOL_GPL(ib_cm_connect);

/**
 * ib_cm_id_adopt() - ask for the events of an id that a request has made
 * @id: from &struct ib_cm_request
 * @event: receives them
 * @data: for @event
 *
 * Return: 0, or -ECONNRESET if the peer has withdrawn the request already.
 */
int ib_cm_id_adopt(struct ib_cm_id *id, ib_cm_event_fn *event, void *data)
{
	guard(mutex)(&id->lock);
	id->event = event;
	id->data = data;
	return id->state == CM_CLOSED ? -ECONNRESET : 0;
}
EXPORT_SYMBOL_GPL(ib_cm_id_adopt);

/**
 * ib_cm_id_destroy() - give up an id, and tell the peer whatever it needs to hear
 * @id: the id, which raises no event after this
 *
 * A DREQ goes on being sent until it is answered. None is sent for an XRC target, which other
 * processes may be using.
 */
void ib_cm_id_destroy(struct ib_cm_id *id)
{
	scoped_guard(mutex, &id->lock) {
		id->event = NULL;
		id->is_orphan = true;
		if (id->state != CM_ESTABLISHED || id->terms.qp_type != IB_QPT_XRC_TGT)
			cm_id_step(id, CM_CLOSE, 0, NULL);
		if (id->state != CM_DREQ_SENT)
			cm_id_end(id);
	}
	cm_id_put(id);
}
EXPORT_SYMBOL_GPL(ib_cm_id_destroy);

/**
 * ib_cm_id_drop() - give up a request for want of room, so that its sender tries again
 * @id: from &struct ib_cm_request
 *
 * Context: In &ib_cm_listener.request.
 */
void ib_cm_id_drop(struct ib_cm_id *id)
{
	scoped_guard(mutex, &id->lock) {
		ib_mad_agent_count_drop(id->port->agent);
		id->event = NULL;
		id->is_orphan = true;
		cm_id_end(id);
	}
	cm_id_put(id);
}
EXPORT_SYMBOL_GPL(ib_cm_id_drop);

/**
 * ib_cm_id_peer() - what the peer has said
 * @id: the id
 *
 * Return: a part of the id.
 */
const struct ib_cm_peer *ib_cm_id_peer(const struct ib_cm_id *id)
{
	return &id->peer;
}
EXPORT_SYMBOL_GPL(ib_cm_id_peer);

/**
 * ib_cm_accept() - answer a REQ with a REP, or a SIDR_REQ with a SIDR_REP
 * @id: the id
 * @param: our offer
 *
 * Return: 0, or -EINVAL if there is no request to answer or the private data is too long.
 */
int ib_cm_accept(struct ib_cm_id *id, const struct ib_cm_param *param)
{
	return step(id, CM_ACCEPT, 0, param);
}
EXPORT_SYMBOL_GPL(ib_cm_accept);

/**
 * ib_cm_ready() - answer a REP with an RTU
 * @id: the id, whose QP is ready to receive
 *
 * Return: 0, or -EINVAL if there is no REP to answer.
 */
int ib_cm_ready(struct ib_cm_id *id)
{
	return step(id, CM_READY, 0, NULL);
}
EXPORT_SYMBOL_GPL(ib_cm_ready);

/**
 * ib_cm_establish() - stop waiting for the RTU, because the QP has received a packet
 * @id: the id
 *
 * Return: 0, -EISCONN if the RTU has come, or -EINVAL.
 */
int ib_cm_establish(struct ib_cm_id *id)
{
	guard(mutex)(&id->lock);
	return id->state == CM_ESTABLISHED ? -EISCONN : cm_id_step(id, CM_COMM_EST, 0, NULL);
}
EXPORT_SYMBOL_GPL(ib_cm_establish);

/**
 * ib_cm_reject() - refuse a REQ, REP or SIDR_REQ, or withdraw our REP
 * @id: the id
 * @reason: an &enum ib_cm_rej_reason
 * @private_data: for the peer's client
 * @length: in bytes
 *
 * Return: 0, or -EINVAL if there is nothing to refuse or the private data is too long.
 */
int ib_cm_reject(struct ib_cm_id *id, u16 reason, const void *private_data, u8 length)
{
	const struct ib_cm_param param = { .private_data = private_data,
					   .private_data_len = length };

	return step(id, CM_REJECT, reason, &param);
}
EXPORT_SYMBOL_GPL(ib_cm_reject);

/**
 * ib_cm_disconnect() - send a DREQ, or answer the peer's with a DREP
 * @id: the id; nothing happens if it is in no state for either
 */
void ib_cm_disconnect(struct ib_cm_id *id)
{
	step(id, CM_DISCONNECT, 0, NULL);
}
EXPORT_SYMBOL_GPL(ib_cm_disconnect);

static u32 describe_init(const struct cm_terms *terms, struct ib_qp_attr *attr)
{
	attr->access_flags = IB_ACCESS_REMOTE_WRITE;
	if (terms->responder_resources)
		attr->access_flags |= IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_ATOMIC;
	return IB_QP_ACCESS_FLAGS;
}

static u32 describe_rtr(const struct ib_cm_id *id, struct ib_qp_attr *attr)
{
	const u32 mask = IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN;
	const struct cm_terms *terms = &id->terms;

	attr->path_mtu = id->path.mtu;
	attr->dest_qpn = terms->remote_qpn;
	attr->rq_psn = terms->rq_psn;
	if (terms->qp_type != IB_QPT_RC && terms->qp_type != IB_QPT_XRC_TGT)
		return mask;
	attr->max_dest_rd_atomic = terms->responder_resources;
	return mask | IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER;
}

static u32 describe_rts(const struct ib_cm_id *id, struct ib_qp_attr *attr)
{
	const struct cm_terms *terms = &id->terms;

	attr->sq_psn = terms->sq_psn;
	if (terms->qp_type == IB_QPT_UC)
		return IB_QP_SQ_PSN;
	attr->timeout = id->path.ack_timeout;
	if (terms->qp_type == IB_QPT_XRC_TGT)
		return IB_QP_SQ_PSN | IB_QP_TIMEOUT;
	attr->retry_cnt = terms->retry_count;
	attr->rnr_retry = terms->rnr_retry_count;
	attr->max_rd_atomic = terms->initiator_depth;
	return IB_QP_SQ_PSN | IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY |
	       IB_QP_MAX_QP_RD_ATOMIC;
}

/**
 * ib_cm_id_qp_attr() - add what the two sides have agreed on to the attributes of a QP
 * @id: the id of a connection
 * @attr: has the state that the QP is to enter: INIT, RTR or RTS
 * @mask: gains the bits of what is added; the port and the address are left to the caller
 *
 * Return: 0, or -EINVAL if the peer has yet to make its offer or the connection is over.
 */
int ib_cm_id_qp_attr(struct ib_cm_id *id, struct ib_qp_attr *attr, u32 *mask)
{
	guard(mutex)(&id->lock);
	if (id->state < CM_REQ_SENT || id->state > CM_ESTABLISHED)
		return -EINVAL;
	if (attr->state == IB_QPS_INIT)
		*mask |= describe_init(&id->terms, attr);
	else if (attr->state == IB_QPS_RTR && id->state != CM_REQ_SENT)
		*mask |= describe_rtr(id, attr);
	else if (attr->state == IB_QPS_RTS && id->state != CM_REQ_SENT)
		*mask |= describe_rts(id, attr);
	else
		return -EINVAL;
	return 0;
}
EXPORT_SYMBOL_GPL(ib_cm_id_qp_attr);
