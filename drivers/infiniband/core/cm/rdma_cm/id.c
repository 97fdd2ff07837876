// SPDX-License-Identifier: GPL-2.0
/* An id's life, and the worker that calls its handler. */
#include <linux/memcontrol.h>
#include <linux/slab.h>

#include "cma.h"

#define MAX_TIMEOUT 31

/* Give up all that the id holds of devices and ports. Its state refuses every request by now. */
static void shut_down(struct cma_id *id)
{
	/* The listener's worker may be waiting for handler_lock, so that is not held here. */
	if (id->binding.is_listening)
		ib_cm_listener_stop(&id->listener);
	ib_resolve_cancel(&id->resolve);
	ib_path_query_cancel(&id->path_query);

	guard(mutex)(&id->lock);
	if (id->cm) {
		/* Even an XRC target, which outlives its id, does not outlive its device. */
		if (id->info.state == CMA_DEVICE_REMOVAL)
			ib_cm_disconnect(id->cm);
		ib_cm_id_destroy(id->cm);
	}
	id->cm = NULL;
	id->qp = NULL;
	cma_leave_all(id);
	cma_release_port(id);
	cma_detach(id);
}

/* Its work is disabled, and is not running unless it is the caller. */
static void free_id(struct cma_id *id)
{
	scoped_guard(mutex, &id->lock)
		if (id->info.state != CMA_DEVICE_REMOVAL)
			cma_set_state(id, CMA_DESTROYING);
	shut_down(id);
	mem_cgroup_put(id->listener.memcg);
	put_pid(id->pid);
	put_net(id->info.net);
	kfree(id);
}

/*
 * To lockdep a listener's lock is of another kind. A client may destroy a listener under a lock
 * that it also takes in a connection's handler.
 */
void cma_lock_handler(struct cma_id *id)
{
	mutex_lock_nested(&id->handler_lock, !!READ_ONCE(id->listener.request));
}

/* Returns true if the handler has asked for the id to be destroyed. */
static bool deliver(struct cma_id *id, enum cma_news news)
{
	struct rdma_cm_event event = {};
	bool has_event, destroy;

	cma_lock_handler(id);
	scoped_guard(mutex, &id->lock)
		has_event = !id->is_dead && cma_take_news(id, news, &event);
	destroy = has_event && id->id.handler(&id->id, &event);
	id->is_dead |= destroy;
	mutex_unlock(&id->handler_lock);
	return destroy;
}

static void news_work(struct work_struct *work)
{
	struct cma_id *id = container_of(work, struct cma_id, work);
	unsigned long news;

	while ((news = READ_ONCE(id->news))) {
		enum cma_news first = __ffs(news);

		test_and_clear_bit(first, &id->news);
		if (deliver(id, first)) {
			disable_work(work);
			free_id(id);
			return;
		}
		if (first == CMA_NEWS_WITHDRAWAL)
			cma_note_withdrawal(id);
		/* An id that was dead already is left to whoever is destroying it. */
		if (first == CMA_NEWS_REMOVAL && READ_ONCE(id->info.state) == CMA_DEVICE_REMOVAL)
			shut_down(id);
	}
}

/**
 * rdma_cm_id_create() - make an id
 * @attr: the request
 *
 * Return: the id, or an error pointer.
 */
struct rdma_cm_id *rdma_cm_id_create(const struct rdma_cm_id_attr *attr)
{
	struct cma_id *id = kzalloc(sizeof(*id), cma_gfp(attr->module));

	if (!id)
		return ERR_PTR(-ENOMEM);
	id->id.handler = attr->handler;
	id->id.data = attr->data;
	id->id.net = attr->net;
	id->id.qp_type = attr->qp_type;
	if (attr->module) {
		strscpy(id->module_name, attr->module);
		id->module = id->module_name;
	}
	id->pid = get_pid(attr->pid);
	id->info.net = get_net(attr->net);
	id->info.port_space = attr->port_space;
	id->info.qp_type = attr->qp_type;
	id->binding.afonly = -1;
	id->pkey = IB_DEFAULT_PKEY;
	id->tos = -1;
	id->ack_timeout = -1;
	id->response_timeout = IB_CM_RESPONSE_TIMEOUT;
	INIT_WORK(&id->work, news_work);
	mutex_init(&id->handler_lock);
	mutex_init(&id->lock);
	INIT_LIST_HEAD(&id->device_link);
	INIT_LIST_HEAD(&id->views);
	INIT_LIST_HEAD(&id->groups);
	cma_resolve_init(id);
	cma_route_init(id);
	return &id->id;
}
EXPORT_SYMBOL_GPL(rdma_cm_id_create);

/**
 * rdma_cm_id_destroy() - destroy an id, and tell its peer
 * @cm_id: the id; its QP is left as it is
 *
 * Context: Sleeps until the id's handler has returned, so not in that handler. A listener's
 * also runs with each request.
 */
void rdma_cm_id_destroy(struct rdma_cm_id *cm_id)
{
	struct cma_id *id = to_cma(cm_id);

	cma_lock_handler(id);
	id->is_dead = true;
	mutex_unlock(&id->handler_lock);
	disable_work_sync(&id->work);
	free_id(id);
}
EXPORT_SYMBOL_GPL(rdma_cm_id_destroy);

/**
 * rdma_cm_id_lock_handler() - keep an id's handler from running
 * @cm_id: the id
 *
 * Context: Not in that handler.
 */
void rdma_cm_id_lock_handler(struct rdma_cm_id *cm_id)
{
	cma_lock_handler(to_cma(cm_id));
}
EXPORT_SYMBOL_GPL(rdma_cm_id_lock_handler);

/**
 * rdma_cm_id_unlock_handler() - undo rdma_cm_id_lock_handler()
 * @cm_id: the id
 */
void rdma_cm_id_unlock_handler(struct rdma_cm_id *cm_id)
{
	mutex_unlock(&to_cma(cm_id)->handler_lock);
}
EXPORT_SYMBOL_GPL(rdma_cm_id_unlock_handler);

/**
 * rdma_cm_id_query() - describe an id's addresses and path
 * @cm_id: the id
 * @route: the result
 */
void rdma_cm_id_query(struct rdma_cm_id *cm_id, struct rdma_cm_route *route)
{
	struct cma_id *id = to_cma(cm_id);

	guard(mutex)(&id->lock);
	*route = (struct rdma_cm_route){
		.source = id->info.source,
		.dest = id->info.dest,
		.source_service_id = cma_service_id(id->info.port_space, &id->info.source),
		.dest_service_id = id->dest_service_id,
		.pkey = id->pkey,
	};
	if (!id->device)
		return;
	route->node_guid = cm_id->ibdev->attr.node_guid;
	route->ibdev_index = cm_id->ibdev->index;
	if (id->path.av.sgid)
		route->sgid = id->path.av.sgid->addr;
	route->ah = cma_describe_path(id);
	route->slid = id->path.slid;
	route->rate = id->path.rate;
	route->mtu = id->path.mtu;
	route->ack_timeout = id->path.ack_timeout;
}
EXPORT_SYMBOL_GPL(rdma_cm_id_query);

/**
 * rdma_cm_id_set_tos() - choose the type of service, and with it the priority, of an id's packets
 * @cm_id: an id that has yet to resolve its route, or to join a group
 * @tos: in place of its port's default
 */
void rdma_cm_id_set_tos(struct rdma_cm_id *cm_id, u8 tos)
{
	struct cma_id *id = to_cma(cm_id);

	guard(mutex)(&id->lock);
	id->tos = tos;
}
EXPORT_SYMBOL_GPL(rdma_cm_id_set_tos);

/**
 * rdma_cm_id_set_ack_timeout() - choose how long an id's QP waits for an acknowledgment
 * @cm_id: the id; a listener passes it on to the ids of its requests
 * @timeout: as &ib_qp_attr.timeout
 *
 * Return: 0, or -EINVAL if it is too large or the id is for datagrams.
 */
int rdma_cm_id_set_ack_timeout(struct rdma_cm_id *cm_id, u8 timeout)
{
	struct cma_id *id = to_cma(cm_id);

	if (cma_is_datagram(id) || timeout > MAX_TIMEOUT)
		return -EINVAL;
	guard(mutex)(&id->lock);
	id->ack_timeout = timeout;
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_cm_id_set_ack_timeout);

/**
 * rdma_cm_id_set_response_timeout() - choose how long both sides wait for each other's MADs
 * @cm_id: an id that has yet to connect
 * @timeout: in place of %IB_CM_RESPONSE_TIMEOUT
 */
void rdma_cm_id_set_response_timeout(struct rdma_cm_id *cm_id, u8 timeout)
{
	struct cma_id *id = to_cma(cm_id);

	guard(mutex)(&id->lock);
	id->response_timeout = timeout;
}
EXPORT_SYMBOL_GPL(rdma_cm_id_set_response_timeout);
