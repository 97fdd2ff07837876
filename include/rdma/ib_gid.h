/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A port's GID table: its RoCE addresses. The core fills it from the addresses
 * of the port's netdev and of all that is stacked on it, in any namespace.
 */
#ifndef _RDMA_IB_GID_H
#define _RDMA_IB_GID_H

#include <linux/if_ether.h>
#include <linux/in6.h>
#include <rdma/ib_device.h>
#include <uapi/rdma/ib_user_ioctl_verbs.h>

#define IB_NO_VLAN 0xffff

struct net;

/**
 * struct ib_gid - an entry of the table; it does not change while it is held
 * @addr: the GID; an IPv4 address is mapped into it
 * @type: RoCE v1 or v2
 * @port: the port whose table it is in
 * @index: its place there
 * @mac: the source address of frames sent from it
 * @vlan: their VLAN, or %IB_NO_VLAN
 */
struct ib_gid {
	struct in6_addr addr;
	enum ib_uverbs_gid_type type;
	u32 port;
	u32 index;
	u8 mac[ETH_ALEN] __aligned(2);
	u16 vlan;
};

/**
 * struct ib_next_hop - the way to a remote GID
 * @mac: the destination address of frames
 * @hop_limit: the route's, or IP's default if the GID needs no route
 */
struct ib_next_hop {
	u8 mac[ETH_ALEN] __aligned(2);
	u8 hop_limit;
};

/*
 * These see only the entries whose netdev is in @net. They may sleep, and give
 * -EINVAL for a bad port or index, and -ENODATA for an entry that is empty.
 */
int ib_gid_query(struct ib_device *ibdev, u32 port, u32 index, const struct net *net,
		 struct ib_uverbs_gid_entry *entry);
const struct ib_gid *ib_gid_get(struct ib_device *ibdev, u32 port, u32 index,
				const struct net *net);

/* May sleep. @gid may be NULL. Every entry is put before its device is unregistered. */
void ib_gid_put(const struct ib_gid *gid);

int ib_gid_resolve(const struct ib_gid *source, const struct in6_addr *dest,
		   struct ib_next_hop *hop);

#endif
