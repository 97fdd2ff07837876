// SPDX-License-Identifier: GPL-2.0
/*
 * Messages from peers. The addresses that count are those of the packet, and a
 * message about a connection must come from that connection's other end.
 */
#include <linux/hashtable.h>
#include <linux/sched/mm.h>
#include <net/ipv6.h>
#include <rdma/ib_port.h>

#include "cm.h"

/* What we ask for when our user has yet to answer: 69 s */
#define RECEIPT_TIME 24

/* A peer cannot have us repeat ourselves more often than every 17 ms. */
#define MIN_RESEND_TIME 12

/* The ids that requests have made, by the sender's number for them */
static DEFINE_HASHTABLE(requests, 10);

struct arrival {
	const struct cm_link *back;
	struct net *net;
	int ifindex;
	const struct cm_message *message;
};

static bool is_peer_of(const struct cm_id *id, const struct arrival *in)
{
	return id->link.port && net_eq(id->info.net, in->net) &&
	       ipv6_addr_equal(&id->link.dest, &in->back->dest) &&
	       ipv6_addr_equal(&id->link.source->addr, &in->back->source->addr);
}

static struct cm_id *find_request(const struct arrival *in, bool datagram)
{
	u32 sender = be32_to_cpu(in->message->sender);
	struct cm_id *id;

	hash_for_each_possible(requests, id, by_request, sender)
		if (id->remote_id == sender && cm_is_datagram(id) == datagram && is_peer_of(id, in))
			return id;
	return NULL;
}

/* The sender's number is known from its first message on. */
static struct cm_id *find_connection(const struct arrival *in)
{
	struct cm_id *id = cm_id_by_wire(in->message->receiver);

	if (!id || cm_is_datagram(id) || !is_peer_of(id, in))
		return NULL;
	return id->state == CM_REQUEST_SENT || id->remote_id == be32_to_cpu(in->message->sender) ?
		       id :
		       NULL;
}

static void start_answer(const struct arrival *in, enum cm_message_type type,
			 struct cm_message *answer)
{
	cm_message_init(answer, type, in->message->transaction,
			be16_to_cpu(in->message->type) == CM_REQUEST ?
				0 :
				be32_to_cpu(in->message->receiver),
			be32_to_cpu(in->message->sender));
}

static void refuse(const struct arrival *in, enum cm_subject subject, enum cm_reject_reason reason)
{
	struct cm_message answer;

	start_answer(in, CM_REJECT, &answer);
	answer.reject.subject = subject;
	answer.reject.reason = cpu_to_be16(reason);
	cm_send(in->back, &answer);
}

static void ask_for_time(const struct cm_id *id, enum cm_subject subject)
{
	struct cm_message receipt;

	cm_message_init(&receipt, CM_RECEIPT, id->sent.transaction, cm_wire_id(id), id->remote_id);
	receipt.receipt = (struct cm_receipt){ subject, FIELD_PREP(CM_TIME, RECEIPT_TIME) };
	cm_send(&id->link, &receipt);
}

/* If there is no room, the message is dropped, and its sender will try again. */
static struct cm_id *spawn(struct cm_id *listener, const struct arrival *in, u8 qp_type,
			   __be16 peer_port)
{
	struct mem_cgroup *memcg = set_active_memcg(listener->memcg);
	struct cm_id *id = NULL;

	if (listener->backlog)
		id = cm_id_create(listener->file, in->net, listener->owner,
				  listener->info.port_space, qp_type);
	if (id) {
		cm_address_set(&id->info.source, &in->back->source->addr,
			       listener->info.source.sin6_port, in->ifindex);
		cm_address_set(&id->info.dest, &in->back->dest, peer_port, in->ifindex);
		id->link = *in->back;
		if (cm_id_attach(id, in->back->port, ib_gid_hold(in->back->source))) {
			cm_id_destroy(id);
			id = NULL;
		}
	}
	set_active_memcg(memcg);
	if (!id)
		return NULL;

	listener->backlog--;
	id->listener = listener;
	id->wanted_timeout = listener->wanted_timeout;
	id->remote_id = be32_to_cpu(in->message->sender);
	id->sent.transaction = in->message->transaction;
	hash_add(requests, &id->by_request, id->remote_id);
	cm_set_state(id, CM_REQUEST_RECEIVED);
	cm_raise(id, CM_EVENT_CONNECT_REQUEST, 0);
	return id;
}

static struct cm_id *listener_for(const struct arrival *in, __be64 service, u8 ip_header_version,
				  bool datagram)
{
	struct cm_id *id = cm_find_listener(in->net, be64_to_cpu(service), &in->back->source->addr,
					    in->ifindex);

	return id && !ip_header_version && cm_is_datagram(id) == datagram ? id : NULL;
}

#define offer_private(param, body)                                                       \
	do {                                                                             \
		memcpy((param)->private_data, (body)->private, sizeof((body)->private)); \
		(param)->private_data_len = sizeof((body)->private);                     \
	} while (0)

/* The kind of QP that a request calls for on our side, or 0 */
static u8 qp_type_for(const struct cm_request *request)
{
	switch (FIELD_GET(CM_REQUEST_TRANSPORT, request->their_time_transport)) {
	case CM_TRANSPORT_RC:
		return IB_QPT_RC;
	case CM_TRANSPORT_UC:
		return IB_QPT_UC;
	case CM_TRANSPORT_EXTENDED:
		if ((request->resends_srq_extended & CM_LOW_3_BITS) == CM_EXTENDED_XRC)
			return IB_QPT_XRC_TGT;
	}
	return 0;
}

/* The events and the terms both say what our own side should do. */
static void offer_terms(struct cm_id *id, bool srq, u8 flow_control)
{
	struct rdma_ucm_conn_param *param = &id->offer.param.conn;

	param->qp_num = id->terms.remote_qp;
	param->responder_resources = id->terms.responder_resources;
	param->initiator_depth = id->terms.initiator_depth;
	param->retry_count = id->terms.retries;
	param->rnr_retry_count = id->terms.rnr_retries;
	param->flow_control = flow_control & CM_FLOW_CONTROL;
	param->srq = srq;
}

static void read_request(struct cm_id *id, const struct cm_message *message)
{
	const struct cm_request *request = &message->request;
	u32 psn_time = be32_to_cpu(request->psn_own_time_retries);

	id->terms = (struct cm_terms){
		.remote_qp = be32_to_cpu(request->qp_responder) >> 8,
		.receive_psn = id->terms.receive_psn,
		.send_psn = psn_time >> 8,
		.flow_label = FIELD_GET(CM_FLOW_LABEL, be32_to_cpu(request->path.flow_rate)),
		.mtu = request->mtu_rnr_retries >> 4,
		.hop_limit = request->path.hop_limit,
		.ack_timeout = FIELD_GET(CM_TIME, request->path.ack_timeout),
		.responder_resources = be32_to_cpu(request->initiator),
		.initiator_depth = be32_to_cpu(request->qp_responder),
		.retries = psn_time & CM_LOW_3_BITS,
		.rnr_retries = request->mtu_rnr_retries & CM_LOW_3_BITS,
	};
	id->link.traffic_class = request->path.traffic_class;
	id->link.priority = request->path.priority >> 4 & CM_LOW_3_BITS;
	id->resends = request->resends_srq_extended >> 4;
	id->resend_time = max_t(u8, FIELD_GET(CM_TIME, psn_time), MIN_RESEND_TIME);

	offer_terms(id, request->resends_srq_extended & CM_REQUEST_SRQ,
		    request->their_time_transport);
	offer_private(&id->offer.param.conn, request);
	id->offer.ece.vendor_id = be32_to_cpu(message->receiver) & FIELD_MAX(CM_24_BITS);
	id->offer.ece.attr_mod = be32_to_cpu(message->vendor_options);
}

/* The peer has not had the answer to its last message, if there was one. */
static void answer_again(const struct cm_id *id, enum cm_message_type answer)
{
	u16 last = be16_to_cpu(id->sent.type);

	if (last == answer || last == CM_REJECT)
		cm_send(&id->link, &id->sent);
}

static void receive_request(const struct arrival *in)
{
	const struct cm_request *request = &in->message->request;
	struct cm_id *listener, *id = find_request(in, false);
	u8 qp_type = qp_type_for(request), mtu = request->mtu_rnr_retries >> 4;

	if (id && id->state == CM_REQUEST_RECEIVED)
		return ask_for_time(id, CM_ABOUT_REQUEST);
	if (id)
		return answer_again(id, CM_REPLY);

	listener = listener_for(in, request->service, request->ip.version, false);
	if (!listener)
		return refuse(in, CM_ABOUT_REQUEST, CM_REJECT_NO_SERVICE);
	if (!qp_type || (listener->info.qp_type && listener->info.qp_type != qp_type))
		return refuse(in, CM_ABOUT_REQUEST, CM_REJECT_TRANSPORT);
	if (mtu < IB_MTU_256 || mtu > IB_MTU_4096)
		return refuse(in, CM_ABOUT_REQUEST, CM_REJECT_MTU);
	id = spawn(listener, in, qp_type, request->ip.source_port);
	if (id)
		read_request(id, in->message);
}

static void receive_reply(struct cm_id *id, const struct cm_message *message)
{
	const struct cm_reply *reply = &message->reply;
	u32 qp = be32_to_cpu(reply->qp), xrc_qp = be32_to_cpu(reply->xrc_qp);
	u32 psn = be32_to_cpu(reply->psn);

	if (id->state == CM_REPLY_RECEIVED)
		return ask_for_time(id, CM_ABOUT_REPLY);
	if (id->state != CM_REQUEST_SENT)
		return answer_again(id, CM_READY);

	id->remote_id = be32_to_cpu(message->sender);
	id->terms.remote_qp = (id->info.qp_type == IB_QPT_XRC_INI ? xrc_qp : qp) >> 8;
	id->terms.send_psn = psn >> 8;
	id->terms.responder_resources = reply->initiator;
	id->terms.initiator_depth = reply->responder;
	id->terms.rnr_retries = FIELD_GET(CM_REPLY_RNR_RETRIES, reply->rnr_retries_srq);

	offer_terms(id, reply->rnr_retries_srq & CM_REPLY_SRQ, reply->delay_flow_control);
	offer_private(&id->offer.param.conn, reply);
	id->offer.ece.vendor_id = (u8)qp << 16 | (u8)xrc_qp << 8 | (u8)psn;
	id->offer.ece.attr_mod = be32_to_cpu(message->vendor_options);
	cm_set_state(id, CM_REPLY_RECEIVED);
	cm_raise(id, CM_EVENT_CONNECT_RESPONSE, 0);
}

static void receive_reject(struct cm_id *id, const struct cm_reject *reject)
{
	if (id->info.state != CM_CONNECTED && id->state != CM_DISCONNECTING)
		return;
	cm_set_state(id, CM_CLOSED);
	if (id->listener)
		return cm_id_destroy(id);
	memcpy(id->refusal, reject->private, sizeof(id->refusal));
	cm_raise(id, CM_EVENT_REJECTED, be16_to_cpu(reject->reason));
}

/* It is answered at once, and even for a connection that we have forgotten. */
static void receive_disconnect(struct cm_id *id, const struct arrival *in)
{
	struct cm_message answer;

	if (id && id->terms.local_qp != be32_to_cpu(in->message->disconnect_qp) >> 8)
		return;
	start_answer(in, CM_DISCONNECTED, &answer);
	cm_send(in->back, &answer);

	if (id && id->state == CM_DISCONNECTING)
		cm_start_time_wait(id);
	else if (id && (id->state == CM_CONNECTED || id->state == CM_REPLY_SENT ||
			id->state == CM_REPLY_RECEIVED))
		cm_set_state(id, CM_PEER_LEFT);
	else
		return;
	cm_raise(id, CM_EVENT_DISCONNECTED, 0);
}

static void receive_lookup(const struct arrival *in)
{
	const struct cm_lookup *lookup = &in->message->lookup;
	struct cm_id *listener, *id = find_request(in, true);
	struct cm_message answer;

	if (id)
		return answer_again(id, CM_LOOKUP_REPLY);
	listener = listener_for(in, lookup->service, lookup->ip.version, true);
	if (!listener) {
		cm_message_init(&answer, CM_LOOKUP_REPLY, in->message->transaction,
				be32_to_cpu(in->message->sender), CM_LOOKUP_NO_SERVICE << 24);
		answer.lookup_reply.service = lookup->service;
		return cm_send(in->back, &answer);
	}
	id = spawn(listener, in, IB_QPT_UD, lookup->ip.source_port);
	if (id)
		offer_private(&id->offer.param.ud, lookup);
}

static void receive_lookup_reply(const struct arrival *in)
{
	const struct cm_lookup_reply *reply = &in->message->lookup_reply;
	struct cm_id *id = cm_id_by_wire(in->message->sender);
	u8 status = be32_to_cpu(in->message->receiver) >> 24;
	struct rdma_ucm_ud_param *param;

	if (!id || !cm_is_datagram(id) || id->state != CM_REQUEST_SENT || !is_peer_of(id, in))
		return;
	param = &id->offer.param.ud;
	offer_private(param, reply);
	if (status == CM_LOOKUP_FOUND) {
		param->qp_num = be32_to_cpu(reply->qp) >> 8;
		param->qkey = be32_to_cpu(reply->qkey);
		param->ah_attr = cm_describe_path(id);
	}
	cm_set_state(id, status ? CM_CLOSED : CM_CONNECTED);
	cm_raise(id, status ? CM_EVENT_UNREACHABLE : CM_EVENT_ESTABLISHED, status);
}

static void receive_for_connection(struct cm_id *id, const struct cm_message *message)
{
	switch (be16_to_cpu(message->type)) {
	case CM_RECEIPT:
		if (id->state == CM_REQUEST_SENT || id->state == CM_REPLY_SENT)
			cm_wait_longer(id, FIELD_GET(CM_TIME, message->receipt.time));
		break;
	case CM_REJECT:
		receive_reject(id, &message->reject);
		break;
	case CM_REPLY:
		receive_reply(id, message);
		break;
	case CM_READY:
		cm_establish(id);
		break;
	case CM_DISCONNECTED:
		if (id->state == CM_DISCONNECTING) {
			cm_start_time_wait(id);
			cm_raise(id, CM_EVENT_DISCONNECTED, 0);
		}
		break;
	}
}

void cm_receive(const struct cm_link *link, struct net *net, int ifindex,
		const struct cm_message *message)
{
	const struct arrival in = { link, net, ifindex, message };
	u16 type = be16_to_cpu(message->type);
	struct cm_id *id;

	lockdep_assert_held(&cm_lock);
	if (type == CM_REQUEST)
		return receive_request(&in);
	if (type == CM_LOOKUP)
		return receive_lookup(&in);
	if (type == CM_LOOKUP_REPLY)
		return receive_lookup_reply(&in);

	/* A peer that withdraws its request may not know our number yet. */
	id = type == CM_REJECT && !message->receiver ? find_request(&in, false) :
						       find_connection(&in);
	if (type == CM_DISCONNECT)
		receive_disconnect(id, &in);
	else if (id)
		receive_for_connection(id, message);
	else if (type == CM_REPLY)
		refuse(&in, CM_ABOUT_REPLY, CM_REJECT_UNKNOWN_ID);
}
