// SPDX-License-Identifier: GPL-2.0
/* Listening, and the ids that requests make. */
#include <linux/memcontrol.h>

#include "cma.h"

/* A listener's address does not change, so this needs no lock. */
static bool matches(const struct ib_cm_listener *cm_listener, const struct ib_mad_recv *recv,
		    const void *private_data)
{
	const struct cma_id *id = container_of_const(cm_listener, struct cma_id, listener);
	const struct cma_ip_header *header = private_data;
	struct sockaddr_in6 address;

	if (ib_gid_is_infiniband(recv->av.sgid)) {
		address = cma_ib_address(&recv->av.sgid->addr, 0);
		return ib_device_is_visible(ib_gid_device(recv->av.sgid), id->info.net) &&
		       cma_address_covers(&id->binding.address, true, &address);
	}
	cma_address_set(&address, &recv->av.sgid->addr, 0, recv->ifindex);
	return !header->version && net_eq(id->info.net, recv->net) &&
	       cma_address_covers(&id->binding.address, id->binding.afonly, &address);
}

static struct cma_id *create_child(struct cma_id *listener, const struct ib_cm_request *request)
{
	const struct rdma_cm_id_attr attr = {
		.net = listener->info.net,
		.module = listener->module,
		.pid = listener->pid,
		.port_space = listener->info.port_space,
		.qp_type = request->qp_type,
	};
	struct rdma_cm_id *id = rdma_cm_id_create(&attr);

	if (IS_ERR(id))
		return NULL;
	/* Its news waits until its owner has heard of it. */
	disable_work(&to_cma(id)->work);
	return to_cma(id);
}

/* The packet's addresses count, and of an IP header only the port. */
static void take_addresses(struct cma_id *id, __be16 port, const struct ib_cm_request *request)
{
	const struct cma_ip_header *header = ib_cm_id_peer(request->id)->param.private_data;
	const struct ib_av *av = &request->path->av;

	id->pkey = request->path->pkey;
	if (ib_gid_is_infiniband(av->sgid)) {
		id->info.source = cma_ib_address(&av->sgid->addr, port);
		id->info.dest = cma_ib_address(&av->dgid, 0);
		return;
	}
	cma_address_set(&id->info.source, &av->sgid->addr, port, request->ifindex);
	cma_address_set(&id->info.dest, &av->dgid, header->source_port, request->ifindex);
}

static int take_request(struct cma_id *id, const struct cma_id *listener,
			const struct ib_cm_request *request)
{
	int err;

	guard(mutex)(&id->lock);
	id->id.handler = listener->id.handler;
	id->id.data = listener->id.data;
	id->ack_timeout = READ_ONCE(listener->ack_timeout);
	id->cm = request->id;
	take_addresses(id, listener->info.source.sin6_port, request);
	cma_set_state(id, CMA_CONNECT);
	err = cma_attach_to_request(id, request);
	if (err)
		return err == -ENOMEM ? -ENOBUFS : err;
	id->path = *request->path;
	return ib_cm_id_adopt(id->cm, cma_cm_event, id);
}

/* After success the id is its owner's, who may destroy it as soon as its handler is unlocked. */
static int announce(struct cma_id *id, struct cma_id *listener, const struct ib_cm_request *request)
{
	struct rdma_cm_event event = { .type = RDMA_CM_EVENT_CONNECT_REQUEST,
				       .param = ib_cm_id_peer(request->id)->param };
	int err;

	if (!request->ibdev->attr.is_infiniband) {
		event.param.private_data += sizeof(struct cma_ip_header);
		event.param.private_data_len -= sizeof(struct cma_ip_header);
	}

	cma_lock_handler(listener);
	/* Nobody knows the id yet. A try tells lockdep that this never waits. */
	WARN_ON(!mutex_trylock(&id->handler_lock));
	err = take_request(id, listener, request);
	if (!err && (listener->is_dead || READ_ONCE(listener->info.state) != CMA_LISTEN))
		err = -ECONNREFUSED;
	if (!err)
		err = id->id.handler(&id->id, &event);
	if (!err)
		cma_release_news(id);
	mutex_unlock(&id->handler_lock);
	mutex_unlock(&listener->handler_lock);
	return err;
}

static void receive_request(struct ib_cm_listener *cm_listener, const struct ib_cm_request *request)
{
	struct cma_id *listener = container_of(cm_listener, struct cma_id, listener);
	struct cma_id *id = create_child(listener, request);
	int err = id ? announce(id, listener, request) : -ENOBUFS;

	if (err == -ENOBUFS) {
		ib_cm_id_drop(request->id);
		if (id)
			id->cm = NULL;
	}
	if (err && id)
		rdma_cm_id_destroy(&id->id);
}

/**
 * rdma_cm_listen() - take the requests for an id's address and port
 * @cm_id: an id that is bound, or a new one, which is then bound to 0.0.0.0 and any port
 * @memcg: what a process's requests are charged to; NULL for a kernel client
 *
 * A listener on a wildcard address is on every device, and outlives any of them.
 *
 * Return: 0, -EADDRINUSE if it shares its port, or an error of rdma_cm_bind().
 */
int rdma_cm_listen(struct rdma_cm_id *cm_id, struct mem_cgroup *memcg)
{
	static const struct sockaddr_in6 any = { AF_INET };
	struct cma_id *id = to_cma(cm_id);
	int err;

	guard(mutex)(&id->lock);
	err = id->info.state == CMA_ADDR_BOUND ? 0 : cma_bind(id, &any, NULL, 0);
	if (!err)
		err = cma_listen_on_port(id);
	if (err)
		return err;

	id->listener = (struct ib_cm_listener){
		.service_id = cma_service_id(id->info.port_space, &id->info.source),
		.qp_type = cm_id->qp_type,
		.gfp = cma_gfp(id->module),
		.memcg = memcg && mem_cgroup_tryget(memcg) ? memcg : NULL,
		.matches = matches,
		.request = receive_request,
	};
	cma_set_state(id, CMA_LISTEN);
	if (!id->device)
		cma_attach_to_all(id);
	ib_cm_listener_start(&id->listener);
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_cm_listen);
