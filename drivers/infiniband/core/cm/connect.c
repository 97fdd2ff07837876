// SPDX-License-Identifier: GPL-2.0
/*
 * The steps of a connection that our side takes, and its time-outs.
 *
 *	request  ->			lookup ->
 *		 <- reply		       <- its reply, with the QP's number
 *	ready    ->
 *
 * A request, a reply, a lookup and a disconnect are sent again until they are
 * answered. A side that needs time answers a repeat with a receipt.
 */
#include <linux/moduleparam.h>
#include <linux/random.h>
#include <net/ipv6.h>

#include "cm.h"

#define RESENDS 15
#define PERMISSIVE_LID 0xffff
#define FAILOVER_UNSUPPORTED BIT(1)

/* The longest that a peer can make us wait at a time: 69 s */
#define MAX_TIME 24

static unsigned int response_timeout = 20;
module_param(response_timeout, uint, 0644);
MODULE_PARM_DESC(response_timeout, "Wait 4.096 us times 2 to this power for a peer (default 20)");

static unsigned long time_to_jiffies(u8 time)
{
	return nsecs_to_jiffies(4096ULL << min(time, MAX_TIME)) + 1;
}

/* A peer cannot tell from this how many ids there are, or take an earlier boot's for ours. */
static u32 wire_key(void)
{
	static u32 key;

	get_random_once(&key, sizeof(key));
	return key | BIT(31);
}

u32 cm_wire_id(const struct cm_id *id)
{
	return id->handle ^ wire_key();
}

struct cm_id *cm_id_by_wire(__be32 number)
{
	return xa_load(&cm_ids, be32_to_cpu(number) ^ wire_key());
}

void cm_message_init(struct cm_message *message, enum cm_message_type type, __be64 transaction,
		     u32 sender, u32 receiver)
{
	*message = (struct cm_message){
		MAD_BASE_VERSION,
		MAD_CLASS_CM,
		MAD_CLASS_VERSION,
		MAD_METHOD_SEND,
		.transaction = transaction,
		.type = cpu_to_be16(type),
		.sender = cpu_to_be32(sender),
		.receiver = cpu_to_be32(receiver),
	};
}

/* Start a message in the exchange that the last one was part of. */
static struct cm_message *compose(struct cm_id *id, enum cm_message_type type)
{
	cm_message_init(&id->sent, type, id->sent.transaction, cm_wire_id(id), id->remote_id);
	return &id->sent;
}

static struct cm_message *begin_exchange(struct cm_id *id, enum cm_message_type type)
{
	id->sent.transaction = cpu_to_be64(get_random_u64());
	return compose(id, type);
}

static void send_once(struct cm_id *id, enum cm_state state)
{
	cm_set_state(id, state);
	cm_send(&id->link, &id->sent);
}

static void send_until_answered(struct cm_id *id, enum cm_state state)
{
	send_once(id, state);
	id->resends_left = id->resends;
	id->is_patient = false;
	cm_set_timer(id, time_to_jiffies(id->resend_time));
}

static int copy_private(void *room, size_t size, const void *private, u8 length)
{
	if (length > size)
		return -EINVAL;
	memcpy(room, private, length);
	return 0;
}

#define put_private(body, param)                                                      \
	copy_private((body)->private, sizeof((body)->private), (param)->private_data, \
		     (param)->private_data_len)

static __be64 service_of(const struct cm_id *id, const struct sockaddr_in6 *address)
{
	return cpu_to_be64(id->info.port_space << 16 | ntohs(address->sin6_port));
}

static struct cm_ip_header ip_header(const struct cm_id *id)
{
	struct in6_addr source = id->link.source->addr, dest = id->link.dest;
	bool is_ipv4 = ipv6_addr_v4mapped(&dest);

	if (is_ipv4) {
		source.s6_addr32[2] = 0;
		dest.s6_addr32[2] = 0;
	}
	return (struct cm_ip_header){ 0, is_ipv4 ? 0x40 : 0x60, id->info.source.sin6_port, source,
				      dest };
}

/* A number of 24 bits, and a byte after it */
static __be32 pack(u32 number, u8 byte)
{
	return cpu_to_be32(number << 8 | byte);
}

static void encode_request(const struct cm_id *id, const struct rdma_ucm_conn_param *param,
			   struct cm_request *request)
{
	const struct cm_terms *terms = &id->terms;
	u8 time = FIELD_PREP(CM_TIME, id->resend_time), transport = CM_TRANSPORT_RC;

	if (id->info.qp_type == IB_QPT_UC)
		transport = CM_TRANSPORT_UC;
	else if (id->info.qp_type != IB_QPT_RC)
		transport = CM_TRANSPORT_EXTENDED;

	request->service = service_of(id, &id->info.dest);
	request->guid = id->link.port->ibdev->attr.node_guid;
	request->qp_responder = pack(terms->local_qp, terms->responder_resources);
	request->initiator = pack(0, terms->initiator_depth);
	request->their_time_transport = time | FIELD_PREP(CM_REQUEST_TRANSPORT, transport) |
					(param->flow_control ? CM_FLOW_CONTROL : 0);
	request->psn_own_time_retries = pack(terms->receive_psn, time | terms->retries);
	request->pkey = cpu_to_be16(CM_DEFAULT_PKEY);
	request->mtu_rnr_retries = terms->mtu << 4 | min(param->rnr_retry_count, 7);
	request->resends_srq_extended = RESENDS << 4 | (param->srq ? CM_REQUEST_SRQ : 0) |
					(transport == CM_TRANSPORT_EXTENDED ? CM_EXTENDED_XRC : 0);
	request->path = (struct cm_path){
		.lids = { cpu_to_be16(PERMISSIVE_LID), cpu_to_be16(PERMISSIVE_LID) },
		.source = id->link.source->addr,
		.dest = id->link.dest,
		.flow_rate = cpu_to_be32(FIELD_PREP(CM_FLOW_LABEL, terms->flow_label)),
		.traffic_class = id->link.traffic_class,
		.hop_limit = terms->hop_limit,
		.priority = id->link.priority << 4,
		.ack_timeout = FIELD_PREP(CM_TIME, terms->ack_timeout),
	};
	request->ip = ip_header(id);
}

static void take_param(struct cm_id *id, const struct rdma_ucm_conn_param *param)
{
	id->terms.local_qp = param->qp_num & FIELD_MAX(CM_24_BITS);
	id->terms.responder_resources = param->responder_resources;
	id->terms.initiator_depth = param->initiator_depth;
}

int cm_connect(struct cm_id *id, const struct rdma_ucm_conn_param *param,
	       const struct rdma_ucm_ece *ece)
{
	struct cm_message *message;

	if (id->state != CM_ROUTED || !param->valid)
		return -EINVAL;
	message = begin_exchange(id, cm_is_datagram(id) ? CM_LOOKUP : CM_REQUEST);
	if (cm_is_datagram(id) ? put_private(&message->lookup, param) :
				 put_private(&message->request, param))
		return -EINVAL;

	id->resends = RESENDS;
	id->resend_time = min(READ_ONCE(response_timeout), MAX_TIME);
	if (cm_is_datagram(id)) {
		message->receiver = cpu_to_be32((u32)CM_DEFAULT_PKEY << 16);
		message->lookup.service = service_of(id, &id->info.dest);
		message->lookup.ip = ip_header(id);
	} else {
		take_param(id, param);
		id->terms.retries = min(param->retry_count, 7);
		message->receiver = cpu_to_be32(ece->vendor_id & FIELD_MAX(CM_24_BITS));
		message->vendor_options = cpu_to_be32(ece->attr_mod);
		encode_request(id, param, &message->request);
	}
	send_until_answered(id, CM_REQUEST_SENT);
	return 0;
}

/* A lookup ends with its reply, which a repeat of the lookup gets again. */
static int answer_lookup(struct cm_id *id, enum cm_lookup_status status, u32 qp,
			 const void *private, u8 length)
{
	struct cm_lookup_reply *reply = &id->sent.lookup_reply;

	cm_message_init(&id->sent, CM_LOOKUP_REPLY, id->sent.transaction, id->remote_id,
			status << 24);
	if (copy_private(reply->private, sizeof(reply->private), private, length))
		return -EINVAL;
	reply->qp = pack(qp, 0);
	reply->service = service_of(id, &id->info.source);
	reply->qkey = cpu_to_be32(CM_UDP_QKEY);
	send_once(id, status == CM_LOOKUP_FOUND ? CM_CONNECTED : CM_CLOSED);
	return 0;
}

static int send_reply(struct cm_id *id, const struct rdma_ucm_conn_param *param,
		      const struct rdma_ucm_ece *ece)
{
	struct cm_reply *reply = &compose(id, CM_REPLY)->reply;
	bool is_xrc = id->info.qp_type == IB_QPT_XRC_TGT;

	if (put_private(reply, param))
		return -EINVAL;
	take_param(id, param);
	id->sent.vendor_options = cpu_to_be32(ece->attr_mod);
	reply->qp = pack(is_xrc ? 0 : id->terms.local_qp, ece->vendor_id >> 16);
	reply->xrc_qp = pack(is_xrc ? id->terms.local_qp : 0, ece->vendor_id >> 8);
	reply->psn = pack(id->terms.receive_psn, ece->vendor_id);
	reply->responder = param->responder_resources;
	reply->initiator = param->initiator_depth;
	reply->delay_flow_control = FAILOVER_UNSUPPORTED |
				    (param->flow_control ? CM_FLOW_CONTROL : 0);
	reply->rnr_retries_srq = FIELD_PREP(CM_REPLY_RNR_RETRIES, min(param->rnr_retry_count, 7)) |
				 (param->srq ? CM_REPLY_SRQ : 0);
	reply->guid = id->link.port->ibdev->attr.node_guid;
	send_until_answered(id, CM_REPLY_SENT);
	return 0;
}

/* Without parameters, this accepts the peer's reply. */
int cm_accept(struct cm_id *id, const struct rdma_ucm_conn_param *param,
	      const struct rdma_ucm_ece *ece)
{
	if (id->state != (param->valid ? CM_REQUEST_RECEIVED : CM_REPLY_RECEIVED))
		return -EINVAL;
	if (!param->valid) {
		compose(id, CM_READY);
		send_once(id, CM_CONNECTED);
		return 0;
	}
	if (cm_is_datagram(id))
		return answer_lookup(id, CM_LOOKUP_FOUND, param->qp_num, param->private_data,
				     param->private_data_len);
	return send_reply(id, param, ece);
}

static int send_reject(struct cm_id *id, u16 reason, const void *private, u8 length)
{
	struct cm_reject *reject = &id->sent.reject;

	if (length > sizeof(reject->private))
		return -EINVAL;
	compose(id, CM_REJECT);
	memcpy(reject->private, private, length);
	reject->reason = cpu_to_be16(reason);
	reject->subject = id->state == CM_REQUEST_RECEIVED ? CM_ABOUT_REQUEST :
			  id->state == CM_REPLY_RECEIVED   ? CM_ABOUT_REPLY :
							     CM_ABOUT_OTHER;
	/* A peer whose number we do not know finds the request by this. */
	if (reason == CM_REJECT_TIMEOUT) {
		reject->info_length = sizeof(reject->guid) << 1;
		reject->guid = id->link.port->ibdev->attr.node_guid;
	}
	send_once(id, CM_CLOSED);
	return 0;
}

int cm_reject(struct cm_id *id, u16 reason, const void *private, u8 length)
{
	if (id->state == CM_REQUEST_RECEIVED && cm_is_datagram(id))
		return answer_lookup(id, CM_LOOKUP_REJECTED, 0, private, length);
	if (id->state != CM_REQUEST_RECEIVED && id->state != CM_REPLY_RECEIVED &&
	    id->state != CM_REPLY_SENT)
		return -EINVAL;
	return send_reject(id, reason, private, length);
}

/* Traffic has arrived before the message that says the peer is ready. */
int cm_establish(struct cm_id *id)
{
	if (id->state != CM_REPLY_SENT)
		return id->state == CM_CONNECTED ? -EISCONN : -EINVAL;
	cm_set_state(id, CM_CONNECTED);
	cm_raise(id, CM_EVENT_ESTABLISHED, 0);
	return 0;
}

/* The QP's number should rest until no packet for it can be on its way. */
void cm_start_time_wait(struct cm_id *id)
{
	cm_set_state(id, CM_TIME_WAIT);
	cm_set_timer(id, time_to_jiffies(id->terms.ack_timeout));
}

static void compose_disconnect(struct cm_id *id)
{
	begin_exchange(id, CM_DISCONNECT)->disconnect_qp = pack(id->terms.remote_qp, 0);
}

/* As upstream, this succeeds for any id that has begun to connect. */
int cm_disconnect(struct cm_id *id)
{
	if (id->state == CM_CONNECTED && !cm_is_datagram(id)) {
		compose_disconnect(id);
		send_until_answered(id, CM_DISCONNECTING);
	} else if (id->state == CM_PEER_LEFT) {
		cm_start_time_wait(id);
	}
	return id->info.state == CM_CONNECTED || id->info.state == CM_CLOSED ? 0 : -EINVAL;
}

/* The peer has our message, and asks for this much more time. */
void cm_wait_longer(struct cm_id *id, u8 time)
{
	/* Once for each time that we send it, or the peer could keep us for ever. */
	if (id->is_patient)
		return;
	id->is_patient = true;
	cm_set_timer(id, time_to_jiffies(time) + time_to_jiffies(id->resend_time));
}

void cm_time_out(struct cm_id *id)
{
	if (id->state == CM_TIME_WAIT) {
		cm_set_state(id, CM_CLOSED);
		cm_raise(id, CM_EVENT_TIMEWAIT_EXIT, 0);
	} else if (id->resends_left) {
		id->resends_left--;
		id->is_patient = false;
		cm_send(&id->link, &id->sent);
		cm_set_timer(id, time_to_jiffies(id->resend_time));
	} else if (id->state == CM_DISCONNECTING) {
		cm_start_time_wait(id);
		cm_raise(id, CM_EVENT_DISCONNECTED, -ETIMEDOUT);
	} else {
		cm_abandon(id);
		cm_raise(id, CM_EVENT_UNREACHABLE, -ETIMEDOUT);
	}
}

/* Tell the peer, once, that the id takes no further part. */
void cm_abandon(struct cm_id *id)
{
	if (id->state == CM_CONNECTED && !cm_is_datagram(id)) {
		compose_disconnect(id);
		send_once(id, CM_CLOSED);
	} else if (id->state == CM_REQUEST_SENT && !cm_is_datagram(id)) {
		send_reject(id, CM_REJECT_TIMEOUT, "", 0);
	} else if (cm_reject(id, CM_REJECT_BY_USER, "", 0)) {
		cm_set_state(id, CM_CLOSED);
	}
}
