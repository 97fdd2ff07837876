/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A port's GID table. For RoCE, the core fills it from the addresses of the port's
 * netdev and of all that is stacked on it, in any namespace. For InfiniBand it is
 * the subnet manager's, and belongs to every namespace.
 */
#ifndef _RDMA_IB_GID_H
#define _RDMA_IB_GID_H

#include <linux/if_ether.h>
#include <linux/in6.h>
#include <net/ipv6.h>
#include <rdma/ib_device.h>
#include <uapi/rdma/ib_user_ioctl_verbs.h>

#define IB_NO_VLAN 0xffff

struct net;
struct net_device;

/**
 * struct ib_gid - an entry of the table; only a subnet manager changes it while it is held
 * @addr: the GID; an IPv4 address is mapped into it
 * @type: InfiniBand, or RoCE v1 or v2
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
 * struct ib_next_hop - the next hop towards a remote GID
 * @mac: the destination address of frames
 * @hop_limit: the route's, or IP's default if the GID needs no route
 */
struct ib_next_hop {
	u8 mac[ETH_ALEN] __aligned(2);
	u8 hop_limit;
};

static inline bool ib_gid_is_infiniband(const struct ib_gid *gid)
{
	return gid->type == IB_UVERBS_GID_TYPE_IB;
}

static inline bool ib_gid_is_multicast(const struct in6_addr *gid)
{
	if (ipv6_addr_v4mapped(gid))
		return ipv4_is_multicast(gid->s6_addr32[3]);
	return ipv6_addr_is_multicast(gid);
}

/*
 * These see only the entries whose netdev is in @net. They may sleep, and give
 * -EINVAL for a bad port or index, and -ENODATA for an entry that is empty.
 */
int ib_gid_query(struct ib_device *ibdev, u32 port, u32 index, const struct net *net,
		 struct ib_uverbs_gid_entry *entry);
const struct ib_gid *ib_gid_get(struct ib_device *ibdev, u32 port, u32 index,
				const struct net *net);

/**
 * struct ib_gid_key - what to look for in a table
 * @addr: the GID
 * @type: its type
 * @net: the namespace of its netdev, or NULL for any
 * @ifindex: that netdev, or 0 for any
 * @vlan: its VLAN or %IB_NO_VLAN, which counts only if @net is NULL
 */
struct ib_gid_key {
	struct in6_addr addr;
	enum ib_uverbs_gid_type type;
	const struct net *net;
	int ifindex;
	u16 vlan;
};

const struct ib_gid *ib_gid_find(struct ib_device *ibdev, u32 port, const struct ib_gid_key *key);
const struct ib_gid *ib_gid_hold(const struct ib_gid *gid);
struct ib_device *ib_gid_device(const struct ib_gid *gid);
struct net_device *ib_gid_get_netdev(const struct ib_gid *gid);

/* May sleep. @gid may be NULL. Every entry is put before its device is unregistered. */
void ib_gid_put(const struct ib_gid *gid);

int ib_gid_resolve(const struct ib_gid *source, const struct in6_addr *dest,
		   struct ib_next_hop *hop);

#endif
