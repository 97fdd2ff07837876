// SPDX-License-Identifier: GPL-2.0
/* From an id's news to the events that its owner sees. */
#include <linux/netdevice.h>
#include <rdma/ib_port.h>

#include "cma.h"

static void take_rep(struct cma_id *id, struct rdma_cm_event *event)
{
	event->param = ib_cm_id_peer(id->cm)->param;
	event->type = RDMA_CM_EVENT_CONNECT_RESPONSE;
	if (!id->qp)
		return;

	event->type = RDMA_CM_EVENT_ESTABLISHED;
	event->status = cma_qp_start(id, NULL) ?: ib_cm_ready(id->cm);
	if (!event->status)
		return;
	event->type = RDMA_CM_EVENT_CONNECT_ERROR;
	cma_qp_stop(id);
	ib_cm_reject(id->cm, IB_CM_REJ_CONSUMER_DEFINED, NULL, 0);
	cma_set_state(id, CMA_DISCONNECT);
}

static void end_connection(struct cma_id *id, struct rdma_cm_event *event,
			   enum rdma_cm_event_type type, int status)
{
	event->type = type;
	event->status = status;
	cma_set_state(id, CMA_DISCONNECT);
}

static void take_cm_event(struct cma_id *id, enum ib_cm_event news, struct rdma_cm_event *event)
{
	const struct ib_cm_peer *peer = ib_cm_id_peer(id->cm);

	switch (news) {
	case IB_CM_EVENT_REP:
		take_rep(id, event);
		break;
	case IB_CM_EVENT_SIDR_REP:
		event->param = peer->param;
		event->type = RDMA_CM_EVENT_ESTABLISHED;
		if (peer->reason != IB_CM_SIDR_SUCCESS)
			end_connection(id, event, RDMA_CM_EVENT_UNREACHABLE, peer->reason);
		break;
	case IB_CM_EVENT_ESTABLISHED:
		event->type = RDMA_CM_EVENT_ESTABLISHED;
		break;
	case IB_CM_EVENT_TIMEOUT:
		end_connection(id, event, RDMA_CM_EVENT_UNREACHABLE, -ETIMEDOUT);
		break;
	case IB_CM_EVENT_REJ:
		cma_qp_stop(id);
		event->param.private_data = peer->rej_data;
		event->param.private_data_len = sizeof(peer->rej_data);
		end_connection(id, event, RDMA_CM_EVENT_REJECTED, peer->reason);
		break;
	case IB_CM_EVENT_DISCONNECTED:
		end_connection(id, event, RDMA_CM_EVENT_DISCONNECTED, 0);
		break;
	case IB_CM_EVENT_DREQ_TIMEOUT:
		end_connection(id, event, RDMA_CM_EVENT_DISCONNECTED, -ETIMEDOUT);
		break;
	default:
		event->type = RDMA_CM_EVENT_TIMEWAIT_EXIT;
	}
}

static bool can_reach_peer(const struct cma_id *id)
{
	struct net_device *netdev = ib_gid_get_netdev(id->path.av.sgid);
	bool is_up = netdev ? netif_running(netdev) && netif_carrier_ok(netdev) : cma_is_af_ib(id);

	dev_put(netdev);
	return is_up && ib_port_can_send(id->id.ibdev, id->port);
}

/*
 * A storage client's remove() waits until its connections have ended, and that comes before
 * %RDMA_CM_EVENT_DEVICE_REMOVAL. A peer that cannot answer would hold up the device for a minute.
 * A connection that still works is left alone, since its client may have data to write back.
 */
static bool take_withdrawal(struct cma_id *id, struct rdma_cm_event *event)
{
	if (id->info.state != CMA_CONNECT || id->wait == CMA_WAIT_NONE ||
	    (id->wait == CMA_WAIT_REPLIES && can_reach_peer(id)))
		return false;
	end_connection(id, event,
		       id->wait == CMA_WAIT_REP ? RDMA_CM_EVENT_UNREACHABLE :
						  RDMA_CM_EVENT_DISCONNECTED,
		       -ENODEV);
	id->wait = CMA_WAIT_ABANDONED;
	return true;
}

/* NFS would fail its I/O at this event, and the connection is made afresh anyway. */
static bool is_kernels_attempt(const struct cma_id *id)
{
	enum cma_state state = id->info.state;

	return id->module &&
	       (id->wait == CMA_WAIT_REP || state == CMA_ADDR_QUERY || state == CMA_ADDR_RESOLVED ||
		state == CMA_ROUTE_QUERY || state == CMA_ROUTE_RESOLVED);
}

static bool take_failover(struct cma_id *id)
{
	int left = atomic_dec_if_positive(&id->failovers);

	if (left > 0)
		set_bit(CMA_NEWS_FAILOVER, &id->news);
	return left >= 0;
}

/* Do what the news calls for, and fill in the zeroed @event. Returns false if there is none. */
bool cma_take_news(struct cma_id *id, enum cma_news news, struct rdma_cm_event *event)
{
	lockdep_assert_held(&id->lock);
	if (id->info.state == CMA_DEVICE_REMOVAL)
		return false;

	switch (news) {
	case CMA_NEWS_ADDR:
		event->status = cma_finish_resolving(id);
		event->type = event->status ? RDMA_CM_EVENT_ADDR_ERROR :
					      RDMA_CM_EVENT_ADDR_RESOLVED;
		return true;
	case CMA_NEWS_ROUTE:
		event->status = cma_finish_route(id);
		event->type = event->status ? RDMA_CM_EVENT_ROUTE_ERROR :
					      RDMA_CM_EVENT_ROUTE_RESOLVED;
		return true;
	case CMA_NEWS_PEER_MOVED:
		event->type = RDMA_CM_EVENT_UNREACHABLE;
		event->status = -ETIMEDOUT;
		return id->info.state != CMA_DISCONNECT;
	case CMA_NEWS_FAILOVER:
		event->type = RDMA_CM_EVENT_ADDR_CHANGE;
		return take_failover(id) && !is_kernels_attempt(id);
	case CMA_NEWS_WITHDRAWAL:
		return take_withdrawal(id, event);
	case CMA_NEWS_REMOVAL:
		cma_set_state(id, CMA_DEVICE_REMOVAL);
		event->type = RDMA_CM_EVENT_DEVICE_REMOVAL;
		return true;
	default:
		if (id->wait == CMA_WAIT_ABANDONED)
			return false;
		if (id->wait == CMA_WAIT_REP)
			id->wait = CMA_WAIT_REPLIES;
		take_cm_event(id, news - CMA_NEWS_CM, event);
		return true;
	}
}
