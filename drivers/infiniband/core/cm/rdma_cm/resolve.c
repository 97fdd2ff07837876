// SPDX-License-Identifier: GPL-2.0
/* Binding an id to an address, and finding the device and the next hop for a peer. */
#include <linux/netdevice.h>

#include "cma.h"

/* The part of a service ID that is a port space */
#define PORT_SPACE_MASK GENMASK_ULL(63, 16)

static int attach_to_source(struct cma_id *id)
{
	const struct sockaddr_in6 *source = &id->info.source;
	struct in6_addr gid = cma_address_gid(source);
	int err;

	if (cma_address_has_no_device(source))
		return 0;
	if (cma_address_is_ib(source)) {
		err = cma_attach_by_address(id, &gid, 0);
		return err == -ENODEV ? -EADDRNOTAVAIL : err;
	}
	if (ipv6_addr_type(&gid) & IPV6_ADDR_LINKLOCAL && !source->sin6_scope_id)
		return -EINVAL;
	err = cma_attach_by_address(id, &gid, source->sin6_scope_id);
	return err == -ENODEV && !ib_address_is_local(id->info.net, &gid) ? -EADDRNOTAVAIL : err;
}

static bool binds_v6_only(const struct net *net)
{
#if IS_ENABLED(CONFIG_IPV6)
	return net->ipv6.sysctl.bindv6only;
#else
	return true;
#endif
}

/* @peer is NULL unless the id is being bound only to resolve that. */
int cma_bind(struct cma_id *id, const struct sockaddr_in6 *address, const struct sockaddr_in6 *peer,
	     u32 rights)
{
	s8 wanted_afonly = id->binding.afonly;
	int err;

	if (id->info.state != CMA_IDLE)
		return -EINVAL;
	id->info.source = *address;
	if (address->sin6_family != AF_INET6)
		id->binding.afonly = true;
	else if (wanted_afonly < 0)
		id->binding.afonly = binds_v6_only(id->info.net);

	err = attach_to_source(id);
	if (!err)
		err = cma_take_port(id, peer, rights);
	if (err) {
		cma_detach(id);
		id->info.source = (struct sockaddr_in6){};
		id->binding.afonly = wanted_afonly;
		return err;
	}
	cma_set_state(id, CMA_ADDR_BOUND);
	return 0;
}

/* An id of RDMA_PS_IB may take the ports of TCP and UDP too. */
static int choose_port_space(const struct cma_id *id, const struct rdma_sockaddr_ib *address)
{
	const u16 spaces[] = { id->info.port_space, RDMA_PS_TCP, RDMA_PS_UDP };
	u64 mask = be64_to_cpu(address->service_id_mask) & PORT_SPACE_MASK;

	for (size_t i = 0; i < (id->info.port_space == RDMA_PS_IB ? ARRAY_SIZE(spaces) : 1); i++)
		if (!((be64_to_cpu(address->service_id) ^ (u64)spaces[i] << 16) & mask))
			return spaces[i];
	return -EPROTONOSUPPORT;
}

/* @whole is the address as the owner gave it, and @address what cma_address_copy() made of it. */
static int bind_any_family(struct cma_id *id, const struct sockaddr *whole,
			   const struct sockaddr_in6 *address, const struct sockaddr_in6 *peer,
			   u32 rights)
{
	const struct rdma_sockaddr_ib *ib = (const void *)whole;
	u16 old_port_space = id->info.port_space;
	int err;

	if (whole->sa_family != AF_IB || id->info.state != CMA_IDLE)
		return cma_bind(id, address, peer, rights);
	err = choose_port_space(id, ib);
	if (err < 0)
		return err;
	id->info.port_space = err;
	id->pkey = be16_to_cpu(ib->pkey) ?: IB_DEFAULT_PKEY;
	err = cma_bind(id, address, peer, rights);
	if (err) {
		id->info.port_space = old_port_space;
		id->pkey = IB_DEFAULT_PKEY;
	}
	return err;
}

/**
 * rdma_cm_bind() - give a new id its address and port
 * @cm_id: the id
 * @address: Of IPv4, IPv6 or AF_IB. Any but a wildcard or loopback address also gives the id its
 *	device. For port 0, one is picked.
 * @rights: a mask of IB_RIGHT_*; a port below 1024 needs %IB_RIGHT_NET_BIND_SERVICE
 *
 * Return: 0; an error of bind(2); or -ENODEV if the address is ours, but no RDMA device's.
 */
int rdma_cm_bind(struct rdma_cm_id *cm_id, const struct sockaddr *address, u32 rights)
{
	struct cma_id *id = to_cma(cm_id);
	struct sockaddr_in6 own;
	int err = cma_address_copy(&own, address);

	guard(mutex)(&id->lock);
	return err ?: bind_any_family(id, address, &own, NULL, rights);
}
EXPORT_SYMBOL_GPL(rdma_cm_bind);

static void resolve_done(struct ib_resolve *resolve, int status)
{
	cma_raise_result(container_of(resolve, struct cma_id, resolve), CMA_NEWS_ADDR, status);
}

static void peer_moved(struct ib_resolve *resolve)
{
	cma_raise(container_of(resolve, struct cma_id, resolve), CMA_NEWS_PEER_MOVED);
}

void cma_resolve_init(struct cma_id *id)
{
	id->resolve.done = resolve_done;
	id->resolve.moved = peer_moved;
	ib_resolve_init(&id->resolve);
}

static int attach_by_route(struct cma_id *id)
{
	struct in6_addr dest = cma_address_gid(&id->info.dest), source;
	int ifindex = ib_route_source(id->info.net, &dest, id->info.dest.sin6_scope_id, &source);

	return ifindex < 0 ? ifindex : cma_attach_by_address(id, &source, ifindex);
}

/* A port reaches its own GID best. */
static int attach_by_gid(struct cma_id *id, bool is_own)
{
	const struct in6_addr *dest = is_own ? NULL : &id->info.dest.sin6_addr;
	int err = dest ? cma_attach_by_address(id, dest, 0) : -ENODEV;

	return err == -ENODEV ? cma_attach_to_subnet(id, dest) : err;
}

/*
 * A loopback or wildcard address stands for the id's own. An id that has none gets a device, as
 * programs expect of upstream, and fails when it asks for a route.
 */
static void start_resolving(struct cma_id *id, unsigned long timeout)
{
	bool is_own = cma_address_has_no_device(&id->info.dest);
	struct ib_av *av = &id->path.av;
	int err = 0;

	if (!id->device && cma_is_af_ib(id))
		err = attach_by_gid(id, is_own);
	else if (!id->device)
		err = is_own ? cma_attach_to_any(id) : attach_by_route(id);
	if (err || !av->sgid) {
		resolve_done(&id->resolve, err);
		return;
	}
	av->dgid = is_own ? av->sgid->addr : cma_address_gid(&id->info.dest);
	ib_resolve_start(&id->resolve, av, timeout);
}

/* After a failure the id is bound as it was before, and may try again. */
int cma_finish_resolving(struct cma_id *id)
{
	struct sockaddr_in6 *source = &id->info.source;

	if (id->resolve_status) {
		if (cma_address_has_no_device(source))
			cma_detach(id);
		id->info.dest = (struct sockaddr_in6){};
		cma_set_state(id, CMA_ADDR_BOUND);
		return id->resolve_status;
	}
	if (id->path.av.sgid) {
		if (cma_is_af_ib(id))
			source->sin6_addr = id->path.av.sgid->addr;
		else
			cma_address_set(source, &id->path.av.sgid->addr, source->sin6_port,
					id->ifindex);
		cma_narrow_port(id);
	}
	cma_set_state(id, CMA_ADDR_RESOLVED);
	return 0;
}

/**
 * rdma_cm_resolve_addr() - find the device and the next hop for a peer
 * @cm_id: an id that is new or bound
 * @source: what to bind a new id to, or NULL
 * @dest: the peer's address and port
 * @timeout_ms: how long the next hop may take to answer
 * @rights: as for rdma_cm_bind()
 *
 * Return: 0, and then %RDMA_CM_EVENT_ADDR_RESOLVED or %RDMA_CM_EVENT_ADDR_ERROR follows; or an
 * error of rdma_cm_bind().
 */
int rdma_cm_resolve_addr(struct rdma_cm_id *cm_id, const struct sockaddr *source,
			 const struct sockaddr *dest, u32 timeout_ms, u32 rights)
{
	struct cma_id *id = to_cma(cm_id);
	const struct rdma_sockaddr_ib *ib_dest = (const void *)dest;
	struct rdma_sockaddr_ib wildcard = {};
	struct sockaddr_in6 peer, own;
	int err = cma_address_copy(&peer, dest);

	if (err)
		return err;
	if (!source || !source->sa_family) {
		wildcard.family = peer.sin6_family;
		wildcard.pkey = cma_address_is_ib(&peer) ? ib_dest->pkey : 0;
		source = (const struct sockaddr *)&wildcard;
	}
	err = cma_address_copy(&own, source);
	if (err)
		return err;

	guard(mutex)(&id->lock);
	if (id->info.state == CMA_ADDR_BOUND)
		own = id->info.source;
	if (own.sin6_family != peer.sin6_family)
		return -EINVAL;
	err = id->info.state == CMA_ADDR_BOUND ? 0 :
						 bind_any_family(id, source, &own, &peer, rights);
	if (err)
		return err;
	id->info.dest = peer;
	id->dest_service_id = cma_address_is_ib(&peer) ? be64_to_cpu(ib_dest->service_id) :
							 cma_service_id(id->info.port_space, &peer);
	cma_set_state(id, CMA_ADDR_QUERY);
	start_resolving(id, msecs_to_jiffies(max(timeout_ms, 1U)));
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_cm_resolve_addr);
