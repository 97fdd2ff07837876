// SPDX-License-Identifier: GPL-2.0
#include "message.h"

#define MAX_RETRY_COUNT 7
#define VENDOR_ID GENMASK(23, 0)

/* A peer cannot have us repeat ourselves more often than every 17 ms. */
#define MIN_RESPONSE_TIMEOUT 12

u8 cm_private_room(enum cm_message message)
{
	switch (message) {
	case CM_REQ:
		return IB_CM_REQ_PRIVATE;
	case CM_REJ:
		return IB_CM_REJ_PRIVATE;
	case CM_REP:
		return IB_CM_REP_PRIVATE;
	case CM_SIDR_REQ:
		return IB_CM_SIDR_REQ_PRIVATE;
	case CM_SIDR_REP:
		return IB_CM_SIDR_REP_PRIVATE;
	default:
		return 0;
	}
}

/* Private data ends every message. */
static size_t private_offset(enum cm_message message)
{
	return IB_MAD_SIZE - cm_private_room(message);
}

/* A number of 24 bits, and a byte after it */
static __be32 pack(u32 number, u8 byte)
{
	return cpu_to_be32(number << 8 | byte);
}

static u8 last_byte(__be32 word)
{
	return be32_to_cpu(word);
}

static u8 transport_of(u8 qp_type)
{
	if (qp_type == IB_QPT_RC)
		return CM_TRANSPORT_RC;
	return qp_type == IB_QPT_UC ? CM_TRANSPORT_UC : CM_TRANSPORT_EXTENDED;
}

static void write_req(struct cm_mad *mad, const struct cm_terms *terms,
		      const struct ib_cm_path *path, const struct ib_cm_param *param)
{
	u8 timeout = FIELD_PREP(CM_TIME, terms->response_timeout);
	u8 transport = transport_of(terms->qp_type);
	struct cm_req *req = &mad->req;

	mad->header.attr_mod = cpu_to_be32(param->vendor_options);
	mad->req_vendor_id = cpu_to_be32(param->vendor_id & VENDOR_ID);
	req->service_id = cpu_to_be64(terms->service_id);
	req->ca_guid = terms->local_guid;
	req->qpn_responder_resources = pack(terms->local_qpn, terms->responder_resources);
	req->eecn_initiator_depth = pack(0, terms->initiator_depth);
	req->remote_timeout_transport_flow_control = timeout |
						     FIELD_PREP(CM_REQ_TRANSPORT, transport) |
						     (param->flow_control ? CM_FLOW_CONTROL : 0);
	req->psn_local_timeout_retry_count = pack(terms->rq_psn, timeout | terms->retry_count);
	req->pkey = cpu_to_be16(path->pkey);
	req->mtu_rnr_retry_count = FIELD_PREP(CM_HIGH_4_BITS, path->mtu) |
				   min_t(u8, param->rnr_retry_count, MAX_RETRY_COUNT);
	req->max_retries_srq_extended = FIELD_PREP(CM_HIGH_4_BITS, terms->max_retries) |
					(param->srq ? CM_REQ_SRQ : 0) |
					(transport == CM_TRANSPORT_EXTENDED ? CM_EXTENDED_XRC : 0);
	req->primary = (struct cm_req_path){
		.local_lid = cpu_to_be16(path->slid ?: IB_PERMISSIVE_LID),
		.remote_lid = cpu_to_be16(path->av.dlid ?: IB_PERMISSIVE_LID),
		.local_gid = path->av.sgid->addr,
		.remote_gid = path->av.dgid,
		.flow_label_rate = cpu_to_be32(FIELD_PREP(CM_FLOW_LABEL, path->av.flow_label) |
					       path->rate),
		.traffic_class = path->av.traffic_class,
		.hop_limit = path->av.hop.hop_limit,
		.sl = FIELD_PREP(CM_HIGH_4_BITS, path->av.sl) |
		      (path->av.has_no_grh ? CM_SUBNET_LOCAL : 0),
		.ack_timeout = FIELD_PREP(CM_TIME, path->ack_timeout),
	};
}

static void write_rep(struct cm_mad *mad, const struct cm_terms *terms,
		      const struct ib_cm_param *param)
{
	u8 rnr_retry_count = min_t(u8, param->rnr_retry_count, MAX_RETRY_COUNT);
	bool is_xrc = terms->qp_type == IB_QPT_XRC_TGT;
	struct cm_rep *rep = &mad->rep;

	mad->header.attr_mod = cpu_to_be32(param->vendor_options);
	rep->qpn = pack(is_xrc ? 0 : terms->local_qpn, param->vendor_id >> 16);
	rep->eecn = pack(is_xrc ? terms->local_qpn : 0, param->vendor_id >> 8);
	rep->psn = pack(terms->rq_psn, param->vendor_id);
	rep->responder_resources = terms->responder_resources;
	rep->initiator_depth = terms->initiator_depth;
	rep->ack_delay_failover_flow_control = CM_REP_FAILOVER_UNSUPPORTED |
					       (param->flow_control ? CM_FLOW_CONTROL : 0);
	rep->rnr_retry_count_srq = FIELD_PREP(CM_REP_RNR_RETRY_COUNT, rnr_retry_count) |
				   (param->srq ? CM_REP_SRQ : 0);
	rep->ca_guid = terms->local_guid;
}

static void write_rej(struct cm_rej *rej, const struct cm_terms *terms,
		      const struct cm_content *content)
{
	rej->subject = content->subject;
	rej->reason = cpu_to_be16(content->reason);
	/* A peer whose ID we do not know finds the REQ by this. */
	if (content->reason == IB_CM_REJ_TIMEOUT) {
		rej->info_length = sizeof(rej->ca_guid) << 1;
		rej->ca_guid = terms->local_guid;
	}
}

static void write_sidr_rep(struct cm_mad *mad, const struct cm_terms *terms, u8 status,
			   const struct ib_cm_param *param)
{
	mad->local_id = cpu_to_be32(terms->remote_id);
	mad->remote_id = 0;
	mad->sidr_rep_status = status;
	mad->sidr_rep.qpn = pack(param->qp_num, 0);
	mad->sidr_rep.service_id = cpu_to_be64(terms->service_id);
	mad->sidr_rep.qkey = cpu_to_be32(param->qkey);
}

/* Only a REQ or SIDR_REQ needs @path. The param may be NULL, and the private data must fit. */
void cm_write(struct cm_mad *mad, const struct cm_terms *terms, const struct ib_cm_path *path,
	      const struct cm_content *content)
{
	static const struct ib_cm_param no_param;
	const struct ib_cm_param *param = content->param ?: &no_param;

	memset(mad, 0, sizeof(*mad));
	mad->header = (struct ib_mad_header){
		.base_version = IB_MAD_BASE_VERSION,
		.mgmt_class = IB_MAD_CLASS_CM,
		.class_version = CM_CLASS_VERSION,
		.method = IB_MAD_METHOD_SEND,
		.tid = terms->tid,
		.attr_id = cpu_to_be16(content->message),
	};
	mad->local_id = cpu_to_be32(terms->local_id);
	mad->remote_id = cpu_to_be32(terms->remote_id);
	if (param->private_data_len)
		memcpy((u8 *)mad + private_offset(content->message), param->private_data,
		       param->private_data_len);

	switch (content->message) {
	case CM_REQ:
		write_req(mad, terms, path, param);
		break;
	case CM_MRA:
		mad->mra.subject = content->subject;
		mad->mra.service_timeout = FIELD_PREP(CM_TIME, CM_MAX_TIME);
		break;
	case CM_REJ:
		write_rej(&mad->rej, terms, content);
		break;
	case CM_REP:
		write_rep(mad, terms, param);
		break;
	case CM_DREQ:
		mad->dreq.remote_qpn = pack(terms->remote_qpn, 0);
		break;
	case CM_SIDR_REQ:
		mad->sidr_req_pkey = cpu_to_be16(path->pkey);
		mad->sidr_req.service_id = cpu_to_be64(terms->service_id);
		break;
	case CM_SIDR_REP:
		write_sidr_rep(mad, terms, content->reason, param);
		break;
	default:
		break;
	}
}

/* The kind of QP that a REQ calls for on our side, or 0 */
u8 cm_req_qp_type(const struct cm_req *req)
{
	switch (FIELD_GET(CM_REQ_TRANSPORT, req->remote_timeout_transport_flow_control)) {
	case CM_TRANSPORT_RC:
		return IB_QPT_RC;
	case CM_TRANSPORT_UC:
		return IB_QPT_UC;
	case CM_TRANSPORT_EXTENDED:
		if (FIELD_GET(CM_LOW_3_BITS, req->max_retries_srq_extended) == CM_EXTENDED_XRC)
			return IB_QPT_XRC_TGT;
	}
	return 0;
}

/* The peer's QP, for ours of that type */
u32 cm_rep_qpn(const struct cm_rep *rep, u8 qp_type)
{
	return cm_24_bits(qp_type == IB_QPT_XRC_INI ? rep->eecn : rep->qpn);
}

/* The addresses that count are the packet's, so these are left as they are. */
void cm_read_req_path(const struct cm_req *req, struct ib_cm_path *path)
{
	path->av.flow_label = FIELD_GET(CM_FLOW_LABEL, be32_to_cpu(req->primary.flow_label_rate));
	path->av.traffic_class = req->primary.traffic_class;
	path->av.sl = FIELD_GET(CM_HIGH_4_BITS, req->primary.sl);
	if (!path->av.dlid)
		path->av.sl &= CM_LOW_3_BITS;
	path->rate = FIELD_GET(CM_RATE, be32_to_cpu(req->primary.flow_label_rate));
	path->mtu = FIELD_GET(CM_HIGH_4_BITS, req->mtu_rnr_retry_count);
	path->ack_timeout = FIELD_GET(CM_TIME, req->primary.ack_timeout);
}

static void read_req(const struct cm_mad *mad, struct cm_terms *terms, struct ib_cm_param *param)
{
	const struct cm_req *req = &mad->req;
	u8 timeout_retry_count = last_byte(req->psn_local_timeout_retry_count);

	terms->service_id = be64_to_cpu(req->service_id);
	terms->qp_type = cm_req_qp_type(req);
	terms->remote_guid = req->ca_guid;
	terms->remote_qpn = cm_24_bits(req->qpn_responder_resources);
	terms->sq_psn = cm_24_bits(req->psn_local_timeout_retry_count);
	terms->responder_resources = last_byte(req->eecn_initiator_depth);
	terms->initiator_depth = last_byte(req->qpn_responder_resources);
	terms->retry_count = FIELD_GET(CM_LOW_3_BITS, timeout_retry_count);
	terms->rnr_retry_count = FIELD_GET(CM_LOW_3_BITS, req->mtu_rnr_retry_count);
	terms->max_retries = FIELD_GET(CM_HIGH_4_BITS, req->max_retries_srq_extended);
	terms->response_timeout = max_t(u8, FIELD_GET(CM_TIME, timeout_retry_count),
					MIN_RESPONSE_TIMEOUT);

	param->flow_control = req->remote_timeout_transport_flow_control & CM_FLOW_CONTROL;
	param->srq = req->max_retries_srq_extended & CM_REQ_SRQ;
	param->vendor_id = be32_to_cpu(mad->req_vendor_id) & VENDOR_ID;
}

static void read_rep(const struct cm_rep *rep, struct cm_terms *terms, struct ib_cm_param *param)
{
	terms->remote_guid = rep->ca_guid;
	terms->remote_qpn = cm_rep_qpn(rep, terms->qp_type);
	terms->sq_psn = cm_24_bits(rep->psn);
	terms->responder_resources = rep->initiator_depth;
	terms->initiator_depth = rep->responder_resources;
	terms->rnr_retry_count = FIELD_GET(CM_REP_RNR_RETRY_COUNT, rep->rnr_retry_count_srq);

	param->flow_control = rep->ack_delay_failover_flow_control & CM_FLOW_CONTROL;
	param->srq = rep->rnr_retry_count_srq & CM_REP_SRQ;
	param->vendor_id = last_byte(rep->qpn) << 16 | last_byte(rep->eecn) << 8 |
			   last_byte(rep->psn);
}

/* The peer's offer says what our own side should do, as the terms do. */
static void read_offer(const struct cm_mad *mad, struct cm_terms *terms, struct ib_cm_param *param)
{
	if (cm_message_of(mad) == CM_REQ)
		read_req(mad, terms, param);
	else
		read_rep(&mad->rep, terms, param);
	param->qp_num = terms->remote_qpn;
	param->responder_resources = terms->responder_resources;
	param->initiator_depth = terms->initiator_depth;
	param->retry_count = terms->retry_count;
	param->rnr_retry_count = terms->rnr_retry_count;
	param->vendor_options = be32_to_cpu(mad->header.attr_mod);
}

/* Take in a message that is no repeat. */
void cm_read(const struct cm_mad *mad, struct cm_terms *terms, struct ib_cm_peer *peer)
{
	enum cm_message message = cm_message_of(mad);

	switch (message) {
	case CM_REQ:
	case CM_REP:
		read_offer(mad, terms, &peer->param);
		break;
	case CM_SIDR_REQ:
		terms->service_id = be64_to_cpu(mad->sidr_req.service_id);
		terms->qp_type = IB_QPT_UD;
		break;
	case CM_SIDR_REP:
		peer->reason = mad->sidr_rep_status;
		peer->param.qp_num = cm_24_bits(mad->sidr_rep.qpn);
		peer->param.qkey = be32_to_cpu(mad->sidr_rep.qkey);
		break;
	case CM_REJ:
		peer->reason = be16_to_cpu(mad->rej.reason);
		memcpy(peer->rej_data, mad->rej.private_data, sizeof(peer->rej_data));
		return;
	default:
		return;
	}
	terms->remote_id = be32_to_cpu(mad->local_id);
	peer->param.private_data = peer->data;
	peer->param.private_data_len = cm_private_room(message);
	memcpy(peer->data, (const u8 *)mad + private_offset(message), cm_private_room(message));
}
