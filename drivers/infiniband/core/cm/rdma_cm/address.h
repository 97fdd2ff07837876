/* SPDX-License-Identifier: GPL-2.0 */
/* IPv4 and IPv6 addresses. Both are kept in a &struct sockaddr_in6, where their ports coincide. */
#ifndef _RDMA_CM_ADDRESS_H
#define _RDMA_CM_ADDRESS_H

#include <net/ipv6.h>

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

static inline u64 cma_service_id(u16 port_space, const struct sockaddr_in6 *address)
{
	return (u64)port_space << 16 | ntohs(address->sin6_port);
}

#endif
