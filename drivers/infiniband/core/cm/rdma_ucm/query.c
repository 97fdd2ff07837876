// SPDX-License-Identifier: GPL-2.0
/* What the library is told about an id: its peer's offer, its addresses, its path and its QP. */
#include "ucm.h"

#define SELECT_EXACTLY 2

struct ib_uverbs_ah_attr ucm_encode_ah(const struct ib_ah_attr *ah)
{
	struct ib_uverbs_ah_attr out = {
		.grh = {
			.flow_label = ah->flow_label,
			.sgid_index = ah->sgid_index,
			.hop_limit = ah->hop_limit,
			.traffic_class = ah->traffic_class,
		},
		.dlid = ah->dlid,
		.src_path_bits = ah->src_path_bits,
		.sl = ah->sl,
		.is_global = ah->is_global,
		.port_num = ah->port,
	};

	memcpy(out.grh.dgid, &ah->dgid, sizeof(out.grh.dgid));
	return out;
}

static void encode_ud(struct rdma_cm_id *cm_id, const struct rdma_cm_event *event,
		      struct rdma_ucm_ud_param *ud)
{
	struct rdma_cm_route route;

	memcpy(ud->private_data, event->param.private_data, event->param.private_data_len);
	ud->private_data_len = event->param.private_data_len;
	if (event->type != RDMA_CM_EVENT_ESTABLISHED)
		return;
	rdma_cm_id_query(cm_id, &route);
	ud->qp_num = event->param.qp_num;
	ud->qkey = event->param.qkey;
	ud->ah_attr = ucm_encode_ah(&route.ah);
}

void ucm_encode_offer(struct rdma_cm_id *cm_id, const struct rdma_cm_event *event,
		      struct rdma_ucm_event_resp *resp)
{
	const struct ib_cm_param *param = &event->param;
	struct rdma_ucm_conn_param *conn = &resp->param.conn;

	if (cm_id->qp_type == IB_QPT_UD) {
		encode_ud(cm_id, event, &resp->param.ud);
		return;
	}
	memcpy(conn->private_data, param->private_data, param->private_data_len);
	conn->private_data_len = param->private_data_len;
	conn->qp_num = param->qp_num;
	conn->responder_resources = param->responder_resources;
	conn->initiator_depth = param->initiator_depth;
	conn->retry_count = param->retry_count;
	conn->rnr_retry_count = param->rnr_retry_count;
	conn->flow_control = param->flow_control;
	conn->srq = param->srq;
	resp->ece.vendor_id = param->vendor_id;
	resp->ece.attr_mod = param->vendor_options;
}

int ucm_query_qp(struct rdma_cm_id *cm_id, u32 state, struct ib_uverbs_qp_attr *resp)
{
	struct ib_qp_attr attr = { .state = state };
	int err = rdma_cm_id_qp_attr(cm_id, &attr, &resp->qp_attr_mask);

	if (err)
		return err;
	resp->qp_state = state;
	resp->qp_access_flags = attr.access_flags;
	resp->qkey = attr.qkey;
	resp->rq_psn = attr.rq_psn;
	resp->sq_psn = attr.sq_psn;
	resp->dest_qp_num = attr.dest_qpn;
	resp->pkey_index = attr.pkey_index;
	resp->port_num = attr.port;
	resp->path_mtu = attr.path_mtu;
	resp->max_rd_atomic = attr.max_rd_atomic;
	resp->max_dest_rd_atomic = attr.max_dest_rd_atomic;
	resp->timeout = attr.timeout;
	resp->retry_cnt = attr.retry_cnt;
	resp->rnr_retry = attr.rnr_retry;
	resp->ah_attr = ucm_encode_ah(&attr.ah);
	return 0;
}

/* A QP waits for twice the life time of a packet. */
static u8 packet_life_time(const struct rdma_cm_route *route)
{
	return max_t(u8, route->ack_timeout, 1) - 1;
}

void ucm_query_route(struct rdma_cm_id *cm_id, struct rdma_ucm_query_route_resp *resp)
{
	struct ib_user_path_rec *path = resp->ib_route;
	struct rdma_cm_route route;

	rdma_cm_id_query(cm_id, &route);
	resp->src_addr = route.source;
	resp->dst_addr = route.dest;
	if (!route.ah.port)
		return;
	resp->node_guid = (__force u64)route.node_guid;
	resp->ibdev_index = route.ibdev_index;
	resp->port_num = route.ah.port;
	memcpy(path->sgid, &route.sgid, sizeof(path->sgid));
	memcpy(path->dgid, &route.ah.dgid, sizeof(path->dgid));
	path->pkey = cpu_to_be16(route.pkey);
	if (!route.mtu)
		return;

	resp->num_paths = 1;
	path->flow_label = cpu_to_be32(route.ah.flow_label);
	path->dlid = cpu_to_be16(route.ah.dlid);
	path->slid = cpu_to_be16(route.slid);
	path->rate = route.rate;
	path->reversible = 1;
	path->numb_path = 1;
	path->hop_limit = route.ah.hop_limit;
	path->traffic_class = route.ah.traffic_class;
	path->sl = route.ah.sl;
	path->mtu = route.mtu;
	path->packet_life_time = packet_life_time(&route);
	path->mtu_selector = SELECT_EXACTLY;
	path->rate_selector = SELECT_EXACTLY;
	path->packet_life_time_selector = SELECT_EXACTLY;
}

void ucm_query_path(struct rdma_cm_id *cm_id, struct ucm_query_path_resp *resp)
{
	struct rdma_cm_route route;

	rdma_cm_id_query(cm_id, &route);
	if (!route.mtu)
		return;
	resp->num_paths = 1;
	resp->flags = UCM_PATH_FLAGS;
	resp->path = (struct ib_path_record){
		.service_id = cpu_to_be64(route.dest_service_id),
		.dlid = cpu_to_be16(route.ah.dlid),
		.slid = cpu_to_be16(route.slid),
		.dgid = route.ah.dgid,
		.sgid = route.sgid,
		.flow_label_hop_limit = cpu_to_be32(route.ah.flow_label << 8 | route.ah.hop_limit),
		.traffic_class = route.ah.traffic_class,
		.reversible_num_paths = IB_PATH_REVERSIBLE | 1,
		.pkey = cpu_to_be16(route.pkey),
		.qos_class_sl = cpu_to_be16(route.ah.sl),
		.mtu = IB_SA_EXACTLY | route.mtu,
		.rate = IB_SA_EXACTLY | route.rate,
		.packet_life_time = IB_SA_EXACTLY | packet_life_time(&route),
	};
}

static void encode_device(const struct rdma_cm_route *route, struct rdma_ucm_query_addr_resp *resp)
{
	resp->node_guid = (__force u64)route->node_guid;
	resp->ibdev_index = route->ibdev_index;
	resp->port_num = route->ah.port;
	resp->pkey = route->ah.port ? (__force u16)cpu_to_be16(route->pkey) : 0;
}

static u16 encode_gid(struct __kernel_sockaddr_storage *to, const struct in6_addr *gid, u16 pkey,
		      u64 service_id)
{
	const struct rdma_sockaddr_ib address = {
		.family = AF_IB,
		.pkey = cpu_to_be16(pkey),
		.gid = *gid,
		.service_id = cpu_to_be64(service_id),
		.service_id_mask = cpu_to_be64(U64_MAX),
	};

	memcpy(to, &address, sizeof(address));
	return sizeof(address);
}

static u16 encode_address(struct __kernel_sockaddr_storage *to, const struct sockaddr_in6 *from,
			  u16 pkey, u64 service_id)
{
	if (from->sin6_family == AF_IB)
		return encode_gid(to, &from->sin6_addr, pkey, service_id);
	memcpy(to, from, sizeof(*from));
	if (from->sin6_family == AF_INET)
		return sizeof(struct sockaddr_in);
	return from->sin6_family ? sizeof(*from) : 0;
}

void ucm_query_addr(struct rdma_cm_id *cm_id, struct rdma_ucm_query_addr_resp *resp)
{
	struct rdma_cm_route route;

	rdma_cm_id_query(cm_id, &route);
	encode_device(&route, resp);
	resp->src_size = encode_address(&resp->src_addr, &route.source, route.pkey,
					route.source_service_id);
	resp->dst_size = encode_address(&resp->dst_addr, &route.dest, route.pkey,
					route.dest_service_id);
}

void ucm_query_gid(struct rdma_cm_id *cm_id, struct rdma_ucm_query_addr_resp *resp)
{
	struct rdma_cm_route route;

	rdma_cm_id_query(cm_id, &route);
	encode_device(&route, resp);
	resp->src_size = encode_gid(&resp->src_addr, &route.sgid, route.pkey,
				    route.source_service_id);
	resp->dst_size = encode_gid(&resp->dst_addr, &route.ah.dgid, route.pkey,
				    route.dest_service_id);
}
