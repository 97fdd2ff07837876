// SPDX-License-Identifier: GPL-2.0
#include "address.h"

struct in6_addr cma_address_gid(const struct sockaddr_in6 *address)
{
	struct in6_addr gid = address->sin6_addr;

	if (address->sin6_family == AF_INET)
		ipv6_addr_set_v4mapped(((const struct sockaddr_in *)address)->sin_addr.s_addr,
				       &gid);
	return gid;
}

/* All else in @address becomes zero, so that two can be compared as memory. */
void cma_address_set(struct sockaddr_in6 *address, const struct in6_addr *gid, __be16 port,
		     int ifindex)
{
	struct sockaddr_in6 new = { AF_INET6, port };

	if (ipv6_addr_v4mapped(gid)) {
		new.sin6_family = AF_INET;
		((struct sockaddr_in *)&new)->sin_addr.s_addr = gid->s6_addr32[3];
	} else {
		new.sin6_addr = *gid;
		new.sin6_scope_id = ipv6_iface_scope_id(gid, ifindex);
	}
	*address = new;
}

/* Take only what counts from a client's address. A mapped IPv4 address becomes a plain one. */
int cma_address_copy(struct sockaddr_in6 *to, const struct sockaddr *from)
{
	struct sockaddr_in6 whole = {};
	struct in6_addr gid;

	if (from->sa_family == AF_IB) {
		const struct rdma_sockaddr_ib *ib = (const void *)from;

		*to = cma_ib_address(&ib->gid,
				     htons(be64_to_cpu(ib->service_id & ib->service_id_mask)));
		return 0;
	}
	if (from->sa_family == AF_INET)
		*(struct sockaddr_in *)&whole = *(const struct sockaddr_in *)from;
	else if (from->sa_family == AF_INET6)
		whole = *(const struct sockaddr_in6 *)from;
	else
		return -EAFNOSUPPORT;
	gid = cma_address_gid(&whole);
	cma_address_set(to, &gid, whole.sin6_port, whole.sin6_scope_id);
	return 0;
}

bool cma_address_is_wildcard(const struct sockaddr_in6 *address)
{
	struct in6_addr gid = cma_address_gid(address);

	return ipv6_addr_any(&gid) || (ipv6_addr_v4mapped(&gid) && !gid.s6_addr32[3]);
}

/* The wildcard and loopback addresses belong to no RDMA device. */
bool cma_address_has_no_device(const struct sockaddr_in6 *address)
{
	struct in6_addr gid = cma_address_gid(address);

	return cma_address_is_wildcard(address) || ipv6_addr_loopback(&gid) ||
	       ipv6_addr_v4mapped_loopback(&gid);
}

/* Whether what is sent to @address is for an id that is bound to @own, whatever their ports */
bool cma_address_covers(const struct sockaddr_in6 *own, bool afonly,
			const struct sockaddr_in6 *address)
{
	struct sockaddr_in6 other = *address;

	if (cma_address_is_ib(own) != cma_address_is_ib(address))
		return false;
	if (cma_address_is_wildcard(own))
		return own->sin6_family == address->sin6_family || !afonly;
	other.sin6_port = own->sin6_port;
	return !memcmp(own, &other, sizeof(other));
}
