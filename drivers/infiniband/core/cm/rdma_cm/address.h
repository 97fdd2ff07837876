/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Addresses. All are kept in a &struct sockaddr_in6, where the ports of IPv4 and IPv6 coincide.
 * One of AF_IB has its GID and its port where IPv6 has them.
 */
#ifndef _RDMA_CM_ADDRESS_H
#define _RDMA_CM_ADDRESS_H

#include <net/ipv6.h>
#include <rdma/rdma_cm_id.h>

/* Annex A11 of the InfiniBand specification puts this before a request's private data. */
struct cma_ip_header {
	u8 version;
	u8 ip_version; /* in the upper half */
	__be16 source_port;
	struct in6_addr source; /* an IPv4 address has twelve zeros before it */
	struct in6_addr dest;
} __packed;

struct in6_addr cma_address_gid(const struct sockaddr_in6 *address);
void cma_address_set(struct sockaddr_in6 *address, const struct in6_addr *gid, __be16 port,
		     int ifindex);
int cma_address_copy(struct sockaddr_in6 *to, const struct sockaddr *from);
bool cma_address_is_wildcard(const struct sockaddr_in6 *address);
bool cma_address_has_no_device(const struct sockaddr_in6 *address);
bool cma_address_covers(const struct sockaddr_in6 *own, bool afonly,
			const struct sockaddr_in6 *address);

static inline bool cma_address_is_ib(const struct sockaddr_in6 *address)
{
	return address->sin6_family == AF_IB;
}

static inline struct sockaddr_in6 cma_ib_address(const struct in6_addr *gid, __be16 port)
{
	return (struct sockaddr_in6){ AF_IB, port, .sin6_addr = *gid };
}

static inline u64 cma_service_id(u16 port_space, const struct sockaddr_in6 *address)
{
	return (u64)port_space << 16 | ntohs(address->sin6_port);
}

#endif
