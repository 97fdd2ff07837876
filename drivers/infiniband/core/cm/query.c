// SPDX-License-Identifier: GPL-2.0
/* What the library asks about an id: its addresses, its path, and how to set up its QP. */
#include "cm.h"

#define SELECT_EXACTLY 2

#define INIT_MASK (IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT)
#define RTR_MASK (IB_QP_STATE | IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN)

struct ib_uverbs_ah_attr cm_describe_path(const struct cm_id *id)
{
	struct ib_uverbs_ah_attr path = {
		.grh = {
			.flow_label = id->terms.flow_label,
			.sgid_index = id->link.source->index,
			.hop_limit = id->terms.hop_limit,
			.traffic_class = id->link.traffic_class,
		},
		.sl = id->link.priority,
		.is_global = 1,
		.port_num = id->link.port->number,
	};

	memcpy(path.grh.dgid, &id->link.dest, sizeof(path.grh.dgid));
	return path;
}

static void describe_init(const struct cm_id *id, struct ib_uverbs_qp_attr *attr)
{
	attr->port_num = id->link.port->number;
	if (cm_is_datagram(id)) {
		attr->qp_attr_mask = INIT_MASK | IB_QP_QKEY;
		attr->qkey = CM_UDP_QKEY;
		return;
	}
	attr->qp_attr_mask = INIT_MASK | IB_QP_ACCESS_FLAGS;
	if (id->info.state != CM_CONNECTED)
		return;
	attr->qp_access_flags = IB_UVERBS_ACCESS_REMOTE_WRITE;
	if (id->terms.responder_resources)
		attr->qp_access_flags |= IB_UVERBS_ACCESS_REMOTE_READ |
					 IB_UVERBS_ACCESS_REMOTE_ATOMIC;
}

static void describe_receiving(const struct cm_id *id, struct ib_uverbs_qp_attr *attr)
{
	attr->qp_attr_mask = RTR_MASK;
	attr->ah_attr = cm_describe_path(id);
	attr->path_mtu = id->terms.mtu;
	attr->dest_qp_num = id->terms.remote_qp;
	attr->rq_psn = id->terms.receive_psn;
	if (id->info.qp_type == IB_QPT_RC || id->info.qp_type == IB_QPT_XRC_TGT) {
		attr->qp_attr_mask |= IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER;
		attr->max_dest_rd_atomic = id->terms.responder_resources;
	}
}

static void describe_sending(const struct cm_id *id, struct ib_uverbs_qp_attr *attr)
{
	attr->qp_attr_mask = IB_QP_STATE | IB_QP_SQ_PSN;
	attr->sq_psn = id->terms.send_psn;
	if (id->info.qp_type == IB_QPT_UC)
		return;
	attr->qp_attr_mask |= IB_QP_TIMEOUT;
	attr->timeout = id->wanted_timeout < 0 ? id->terms.ack_timeout : id->wanted_timeout;
	if (id->info.qp_type == IB_QPT_XRC_TGT)
		return;
	attr->qp_attr_mask |= IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_MAX_QP_RD_ATOMIC;
	attr->retry_cnt = id->terms.retries;
	attr->rnr_retry = id->terms.rnr_retries;
	attr->max_rd_atomic = id->terms.initiator_depth;
}

int cm_query_qp(const struct cm_id *id, u32 state, struct ib_uverbs_qp_attr *attr)
{
	bool has_terms = id->info.state == CM_CONNECTED && id->state != CM_REQUEST_SENT;

	if (!id->link.port || state > IB_QPS_ERR)
		return -EINVAL;
	attr->qp_state = state;
	if (state == IB_QPS_INIT || cm_is_datagram(id))
		describe_init(id, attr);
	else if (state == IB_QPS_RTR && has_terms)
		describe_receiving(id, attr);
	else if (state == IB_QPS_RTS && has_terms)
		describe_sending(id, attr);
	else
		return -EINVAL;
	return 0;
}

void cm_query_route(const struct cm_id *id, struct rdma_ucm_query_route_resp *resp)
{
	struct ib_user_path_rec *path = resp->ib_route;

	resp->src_addr = id->info.source;
	resp->dst_addr = id->info.dest;
	if (!id->link.port)
		return;
	resp->node_guid = (__force u64)id->link.port->ibdev->attr.node_guid;
	resp->ibdev_index = id->link.port->ibdev->index;
	resp->port_num = id->link.port->number;
	memcpy(path->sgid, &id->link.source->addr, sizeof(path->sgid));
	memcpy(path->dgid, &id->link.dest, sizeof(path->dgid));
	path->pkey = cpu_to_be16(CM_DEFAULT_PKEY);
	if (!id->terms.mtu)
		return;

	resp->num_paths = 1;
	path->flow_label = cpu_to_be32(id->terms.flow_label);
	path->reversible = 1;
	path->numb_path = 1;
	path->hop_limit = id->terms.hop_limit;
	path->traffic_class = id->link.traffic_class;
	path->sl = id->link.priority;
	path->mtu = id->terms.mtu;
	path->packet_life_time = max_t(u8, id->terms.ack_timeout, 1) - 1;
	path->mtu_selector = SELECT_EXACTLY;
	path->rate_selector = SELECT_EXACTLY;
	path->packet_life_time_selector = SELECT_EXACTLY;
}

static u16 copy_address(struct __kernel_sockaddr_storage *to, const struct sockaddr_in6 *from)
{
	memcpy(to, from, sizeof(*from));
	if (from->sin6_family == AF_INET)
		return sizeof(struct sockaddr_in);
	return from->sin6_family ? sizeof(*from) : 0;
}

void cm_query_address(const struct cm_id *id, struct rdma_ucm_query_addr_resp *resp)
{
	resp->src_size = copy_address(&resp->src_addr, &id->info.source);
	resp->dst_size = copy_address(&resp->dst_addr, &id->info.dest);
	if (!id->link.port)
		return;
	resp->node_guid = (__force u64)id->link.port->ibdev->attr.node_guid;
	resp->ibdev_index = id->link.port->ibdev->index;
	resp->port_num = id->link.port->number;
	resp->pkey = CM_DEFAULT_PKEY;
}
