// SPDX-License-Identifier: GPL-2.0
/* Ports. Each namespace has a set for each port space, and they are shared out as TCP's are. */
#include <linux/hashtable.h>
#include <net/ip.h>

#include "cma.h"

static DEFINE_MUTEX(ports_lock); /* over the table, and the bindings in it */
static DEFINE_HASHTABLE(ports, 12);

static bool overlap(const struct cma_binding *a, const struct cma_binding *b)
{
	return cma_address_covers(&a->address, a->afonly, &b->address) ||
	       cma_address_covers(&b->address, b->afonly, &a->address);
}

static bool may_share(const struct cma_binding *own, const struct cma_binding *other,
		      bool is_picked)
{
	if (own->is_listening || other->is_listening)
		return false;
	if (!is_picked)
		return own->reuse && other->reuse;
	return own->peer.sin6_family && other->peer.sin6_family &&
	       memcmp(&own->peer, &other->peer, sizeof(own->peer));
}

/* The service IDs of a device that all namespaces share are the same for all of them. */
static bool share_ports(const struct cma_id *a, const struct cma_id *b)
{
	return a->info.port_space == b->info.port_space &&
	       (net_eq(a->info.net, b->info.net) ||
		(cma_address_is_ib(&a->binding.address) && ib_devices_are_shared()));
}

static bool port_is_free(const struct cma_id *id, u16 port, bool is_picked)
{
	const struct cma_id *other;

	lockdep_assert_held(&ports_lock);
	hash_for_each_possible(ports, other, binding.link, port) {
		if (other == id || ntohs(other->binding.address.sin6_port) != port ||
		    !share_ports(id, other))
			continue;
		if (overlap(&id->binding, &other->binding) &&
		    !may_share(&id->binding, &other->binding, is_picked))
			return false;
	}
	return true;
}

static int pick_port(const struct cma_id *id)
{
	int low, high, count, offset;

	inet_get_local_port_range(id->info.net, &low, &high);
	count = high - low + 1;
	offset = get_random_u32_below(count);
	for (int i = 0; i < count; i++) {
		int port = low + (offset + i) % count;

		if (port_is_free(id, port, true))
			return port;
	}
	return -EADDRNOTAVAIL;
}

/*
 * Take the port of the id's source address, or if that is 0 pick one. Given a @peer, the id may
 * share a picked port with ids that have other peers.
 */
int cma_take_port(struct cma_id *id, const struct sockaddr_in6 *peer, u32 rights)
{
	struct cma_binding *binding = &id->binding;
	int port = ntohs(id->info.source.sin6_port);

	if (port && port < PROT_SOCK && !(rights & IB_RIGHT_NET_BIND_SERVICE))
		return -EACCES;
	guard(mutex)(&ports_lock);
	binding->address = id->info.source;
	binding->peer = peer && !port ? *peer : (struct sockaddr_in6){};
	if (!port)
		port = pick_port(id);
	else if (!port_is_free(id, port, false))
		port = -EADDRINUSE;
	if (port < 0)
		return port;
	id->info.source.sin6_port = htons(port);
	binding->address.sin6_port = htons(port);
	hash_add(ports, &binding->link, port);
	return 0;
}

/* The id has gone from the wildcard to one address, and leaves the port on the others. */
void cma_narrow_port(struct cma_id *id)
{
	guard(mutex)(&ports_lock);
	id->binding.address = id->info.source;
}

int cma_listen_on_port(struct cma_id *id)
{
	guard(mutex)(&ports_lock);
	id->binding.is_listening = true;
	if (port_is_free(id, ntohs(id->binding.address.sin6_port), false))
		return 0;
	id->binding.is_listening = false;
	return -EADDRINUSE;
}

void cma_release_port(struct cma_id *id)
{
	guard(mutex)(&ports_lock);
	hash_del(&id->binding.link);
	id->binding.is_listening = false;
}

/**
 * rdma_cm_id_set_reuseaddr() - let an id share its address and port, as SO_REUSEADDR does
 * @cm_id: the id
 * @reuse: whether to
 *
 * Return: 0, or -EINVAL if it listens, or is bound and would stop sharing.
 */
int rdma_cm_id_set_reuseaddr(struct rdma_cm_id *cm_id, bool reuse)
{
	struct cma_id *id = to_cma(cm_id);

	guard(mutex)(&id->lock);
	if (id->info.state == CMA_LISTEN || (!reuse && id->info.state != CMA_IDLE))
		return -EINVAL;
	guard(mutex)(&ports_lock);
	id->binding.reuse = reuse;
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_cm_id_set_reuseaddr);

/**
 * rdma_cm_id_set_afonly() - keep an IPv6 wildcard from covering IPv4, as IPV6_V6ONLY does
 * @cm_id: an id that is new, or only bound
 * @afonly: whether to
 *
 * Return: 0, or -EINVAL. An id that is bound may not grow into another's addresses.
 */
int rdma_cm_id_set_afonly(struct rdma_cm_id *cm_id, bool afonly)
{
	struct cma_id *id = to_cma(cm_id);

	guard(mutex)(&id->lock);
	if (id->info.state != CMA_IDLE &&
	    (id->info.state != CMA_ADDR_BOUND || (!afonly && id->binding.afonly)))
		return -EINVAL;
	guard(mutex)(&ports_lock);
	id->binding.afonly = afonly;
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_cm_id_set_afonly);
