// SPDX-License-Identifier: GPL-2.0
/* An id's path to its peer. On InfiniBand the SM knows it, and on RoCE there is nobody to ask. */
#include <linux/bitfield.h>
#include <linux/netdevice.h>

#include "cma.h"

#define DEFAULT_ACK_TIMEOUT 18
#define MAX_ACK_TIMEOUT 31
#define MAX_FLOW_LABEL GENMASK(19, 0)

static void query_done(struct ib_path_query *query, int status)
{
	cma_raise_result(container_of(query, struct cma_id, path_query), CMA_NEWS_ROUTE, status);
}

void cma_route_init(struct cma_id *id)
{
	id->path_query.done = query_done;
	ib_path_query_init(&id->path_query);
}

/* A QP waits for a packet's way there and back, and for the peer's card. */
static u8 ack_timeout_of(const struct cma_id *id, const struct ib_path_record *record)
{
	u8 round_trip = (record->packet_life_time & IB_SA_VALUE) + 1;

	if (id->ack_timeout >= 0)
		return id->ack_timeout;
	return clamp_t(u8, round_trip, id->id.ibdev->attr.limits.ack_delay + 1, MAX_ACK_TIMEOUT);
}

/* The record comes from the SM or from the owner, and is trusted from neither. */
static int take_record(struct cma_id *id, const struct ib_path_record *record)
{
	int pkey_index = ib_port_find_pkey(id->id.ibdev, id->port, be16_to_cpu(record->pkey));
	u32 flow_hops = be32_to_cpu(record->flow_label_hop_limit);
	u8 mtu = record->mtu & IB_SA_VALUE;
	struct ib_cm_path *path = &id->path;
	struct ib_port_attr port;

	if (pkey_index < 0 || !record->dlid || !record->slid || mtu < IB_MTU_256 ||
	    mtu > IB_MTU_4096)
		return -EINVAL;
	ib_port_query(id->id.ibdev, id->port, &port);
	id->pkey = be16_to_cpu(record->pkey);
	path->pkey = id->pkey;
	path->slid = be16_to_cpu(record->slid);
	path->rate = record->rate & IB_SA_VALUE;
	path->mtu = mtu;
	path->ack_timeout = ack_timeout_of(id, record);
	path->av.pkey_index = pkey_index;
	path->av.dlid = be16_to_cpu(record->dlid);
	path->av.src_path_bits = path->slid & (BIT(port.info.lmc) - 1);
	path->av.sl = FIELD_GET(IB_PATH_SL, be16_to_cpu(record->qos_class_sl));
	path->av.traffic_class = record->traffic_class;
	path->av.flow_label = FIELD_GET(IB_PATH_FLOW_LABEL, flow_hops);
	path->av.hop.hop_limit = FIELD_GET(IB_PATH_HOP_LIMIT, flow_hops);
	/* Only a router needs the GIDs. */
	path->av.has_no_grh = path->av.hop.hop_limit <= 1;
	return 0;
}

/* After a failure the id may ask again. */
int cma_finish_route(struct cma_id *id)
{
	int err = id->resolve_status;

	if (!err && cma_is_af_ib(id))
		err = take_record(id, &id->path_query.record);
	cma_set_state(id, err ? CMA_ADDR_RESOLVED : CMA_ROUTE_RESOLVED);
	return err;
}

static void ask_sm(struct cma_id *id, u32 timeout_ms)
{
	id->path_query.record = (struct ib_path_record){
		.service_id = cpu_to_be64(id->dest_service_id),
		.dgid = id->path.av.dgid,
		.sgid = id->path.av.sgid->addr,
		.traffic_class = cma_tos(id),
		.pkey = cpu_to_be16(id->pkey),
	};
	ib_path_query_start(&id->path_query, id->id.ibdev, msecs_to_jiffies(max(timeout_ms, 1U)));
}

static int make_roce_path(struct cma_id *id)
{
	struct ib_cm_path *path = &id->path;
	struct net_device *netdev = path->av.sgid ? ib_gid_get_netdev(path->av.sgid) : NULL;
	int err;

	if (!netdev)
		return -ENODEV;
	path->mtu = ib_path_mtu(READ_ONCE(netdev->mtu));
	dev_put(netdev);
	err = path->mtu == IB_MTU_NONE ? -EINVAL : ib_av_set_class(&path->av, cma_tos(id));
	if (err)
		return err;

	/* Switches spread connections by this. */
	path->av.flow_label = get_random_u32_inclusive(1, MAX_FLOW_LABEL);
	path->ack_timeout = id->ack_timeout < 0 ? DEFAULT_ACK_TIMEOUT : id->ack_timeout;
	cma_raise_result(id, CMA_NEWS_ROUTE, 0);
	ib_resolve_watch(&id->resolve);
	return 0;
}

/**
 * rdma_cm_resolve_route() - fill in the path to the peer
 * @cm_id: an id whose address is resolved
 * @timeout_ms: how long the SM may take to answer
 *
 * On RoCE, a new MAC address of the next hop raises %RDMA_CM_EVENT_UNREACHABLE from now on.
 *
 * Return: 0, and then %RDMA_CM_EVENT_ROUTE_RESOLVED or on InfiniBand %RDMA_CM_EVENT_ROUTE_ERROR
 * follows; -ENODEV if the id has no address on its device; or -EINVAL.
 */
int rdma_cm_resolve_route(struct rdma_cm_id *cm_id, u32 timeout_ms)
{
	struct cma_id *id = to_cma(cm_id);
	int err = 0;

	guard(mutex)(&id->lock);
	if (id->info.state != CMA_ADDR_RESOLVED)
		return -EINVAL;
	if (cma_is_af_ib(id))
		ask_sm(id, timeout_ms);
	else
		err = make_roce_path(id);
	if (!err)
		cma_set_state(id, CMA_ROUTE_QUERY);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_cm_resolve_route);

/**
 * rdma_cm_set_path() - rdma_cm_resolve_route() for an owner who knows the path
 * @cm_id: an id of AF_IB whose address is resolved
 * @record: the path, whose GIDs are ignored
 *
 * Return: 0, and then an event follows as there; -EOPNOTSUPP on RoCE; or -EINVAL.
 */
int rdma_cm_set_path(struct rdma_cm_id *cm_id, const struct ib_path_record *record)
{
	struct cma_id *id = to_cma(cm_id);

	guard(mutex)(&id->lock);
	if (!cma_is_af_ib(id))
		return -EOPNOTSUPP;
	if (id->info.state != CMA_ADDR_RESOLVED)
		return -EINVAL;
	id->path_query.record = *record;
	cma_set_state(id, CMA_ROUTE_QUERY);
	cma_raise_result(id, CMA_NEWS_ROUTE, 0);
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_cm_set_path);
