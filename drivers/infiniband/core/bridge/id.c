// SPDX-License-Identifier: GPL-2.0
/* The life of a connection identifier, and its events. */
#include "bridge.h"

assert_same(RDMA_CM_EVENT_CONNECT_REQUEST);
assert_same(RDMA_CM_EVENT_DEVICE_REMOVAL);
assert_same(RDMA_CM_EVENT_TIMEWAIT_EXIT);

static struct bridge_id *alloc_id(rdma_cm_event_handler handler, void *context,
				  enum rdma_ucm_port_space port_space)
{
	struct bridge_id *id = kzalloc(sizeof(*id), GFP_NOIO);

	if (!id)
		return NULL;
	id->abi.event_handler = handler;
	id->abi.context = context;
	id->abi.ps = port_space;
	id->abi.qp_type = UPSTREAM_IB_QPT_RC;
	kref_init(&id->refs);
	mutex_init(&id->lock);
	return id;
}

static void free_id(struct kref *refs)
{
	struct bridge_id *id = container_of(refs, struct bridge_id, refs);

	if (id->abi.device)
		put_device(&id->abi.device->dev);
	kfree(id);
}

void bridge_id_put(struct bridge_id *id)
{
	kref_put(&id->refs, free_id);
}

/* Part the id from @qp, or from any QP if that is NULL. One of the two is being destroyed. */
void bridge_id_release_qp(struct bridge_id *id, const struct bridge_qp *qp)
{
	guard(mutex)(&id->lock);
	if (!id->qp || (qp && qp != id->qp))
		return;
	/* Clients' handlers of a QP's events use its id. */
	bridge_events_stop(&id->qp->events);
	rdma_cm_id_set_qp(id->native, NULL);
	id->qp = NULL;
}

/* Show the client the addresses and the device that the id has by now. */
void bridge_id_describe(struct bridge_id *id)
{
	struct rdma_addr *addresses = &id->abi.route.addr;
	struct bridge_device *device;
	struct rdma_cm_route route;

	rdma_cm_id_query(id->native, &route);
	memcpy(&addresses->src_addr, &route.source, sizeof(route.source));
	memcpy(&addresses->dst_addr, &route.dest, sizeof(route.dest));
	addresses->dev_addr.net = id->native->net;
	if (id->abi.device || !route.ah.port)
		return;
	device = bridge_device_find(route.ibdev_index);
	id->abi.device = device ? &device->abi : NULL;
	id->abi.port_num = route.ah.port;
}

static struct upstream_rdma_cm_event translate(const struct rdma_cm_event *event)
{
	const struct ib_cm_param *param = &event->param;

	return (struct upstream_rdma_cm_event){
		.event = (int)event->type,
		.status = event->status,
		.param.conn = { .private_data = param->private_data,
				.private_data_len = param->private_data_len,
				.responder_resources = param->responder_resources,
				.initiator_depth = param->initiator_depth,
				.flow_control = param->flow_control,
				.retry_count = param->retry_count,
				.rnr_retry_count = param->rnr_retry_count,
				.srq = param->srq,
				.qp_num = param->qp_num },
	};
}

static int handle_event(struct rdma_cm_id *native, const struct rdma_cm_event *event)
{
	struct upstream_rdma_cm_event theirs = translate(event);
	struct bridge_id *id = native->data;

	if (event->type == RDMA_CM_EVENT_CONNECT_REQUEST) {
		/* So far, the new id has its listener's data. */
		id = alloc_id(id->abi.event_handler, id->abi.context, id->abi.ps);
		if (!id)
			return -ENOBUFS;
		id->native = native;
		native->data = id;
	}
	if (event->type == RDMA_CM_EVENT_CONNECT_REQUEST ||
	    event->type == RDMA_CM_EVENT_ADDR_RESOLVED)
		bridge_id_describe(id);

	if (!id->abi.event_handler(&id->abi, &theirs))
		return 0;
	bridge_id_release_qp(id, NULL);
	bridge_id_put(id);
	return -ECONNREFUSED;
}

struct upstream_rdma_cm_id *__rdma_create_kernel_id(struct net *net, rdma_cm_event_handler handler,
						    void *context,
						    enum rdma_ucm_port_space port_space,
						    enum upstream_ib_qp_type qp_type,
						    const char *module)
{
	struct rdma_cm_id_attr attr = { .net = net,
					.module = module,
					.port_space = port_space,
					.qp_type = IB_QPT_RC,
					.handler = handle_event };
	struct bridge_id *id __free(kfree) = NULL;

	if (qp_type != UPSTREAM_IB_QPT_RC)
		return ERR_PTR(-EOPNOTSUPP);
	id = alloc_id(handler, context, port_space);
	if (!id)
		return ERR_PTR(-ENOMEM);
	attr.data = id;
	id->native = rdma_cm_id_create(&attr);
	return IS_ERR(id->native) ? ERR_CAST(id->native) : &no_free_ptr(id)->abi;
}
EXPORT_SYMBOL_GPL(__rdma_create_kernel_id);

static int ignore_event(struct rdma_cm_id *native, const struct rdma_cm_event *event)
{
	return event->type == RDMA_CM_EVENT_CONNECT_REQUEST ? -ECONNREFUSED : 0;
}

void rdma_destroy_id(struct upstream_rdma_cm_id *abi)
{
	struct bridge_id *id = to_bridge(id, abi);

	/* The client's handler could yet give the id a QP. */
	rdma_cm_id_lock_handler(id->native);
	id->native->handler = ignore_event;
	rdma_cm_id_unlock_handler(id->native);

	bridge_id_release_qp(id, NULL);
	rdma_cm_id_destroy(id->native);
	bridge_id_put(id);
}
EXPORT_SYMBOL_GPL(rdma_destroy_id);

void rdma_lock_handler(struct upstream_rdma_cm_id *abi)
{
	rdma_cm_id_lock_handler(to_bridge(id, abi)->native);
}
EXPORT_SYMBOL_GPL(rdma_lock_handler);

void rdma_unlock_handler(struct upstream_rdma_cm_id *abi)
{
	rdma_cm_id_unlock_handler(to_bridge(id, abi)->native);
}
EXPORT_SYMBOL_GPL(rdma_unlock_handler);
