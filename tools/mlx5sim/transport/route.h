/* SPDX-License-Identifier: GPL-2.0 */
/* How a packet finds its way. */
#ifndef MLX5SIM_TRANSPORT_ROUTE_H
#define MLX5SIM_TRANSPORT_ROUTE_H

#include <linux/if_ether.h>

#include "../fw/roce.h"

/* Everything below the transport. An IPv4 address is a mapped IPv6 one. */
struct route {
	enum network network;
	u8 dmac[ETH_ALEN];
	u8 smac[ETH_ALEN];
	u8 dgid[GID_SIZE];
	u8 sgid[GID_SIZE];
	bool tagged;
	u8 priority; /* on InfiniBand, the service level (SL) */
	u16 vlan;
	u8 traffic_class;
	u8 hop_limit;
	u16 source_port;
	u32 flow_label;

	/* InfiniBand's */
	u16 dlid;
	u16 slid;
	u8 path_bits; /* choose among our port's LIDs */
	u8 vl;
};

static inline bool route_is_ib(const struct route *route)
{
	return route->network >= NETWORK_IB_LOCAL;
}

static inline bool route_is_roce_v2(const struct route *route)
{
	return route->network == NETWORK_IPV4 || route->network == NETWORK_IPV6;
}

static inline void route_use_lids(struct route *route, u16 dlid, u8 path_bits, u8 sl, bool has_grh)
{
	route->network = has_grh ? NETWORK_IB_GLOBAL : NETWORK_IB_LOCAL;
	route->dlid = dlid;
	route->path_bits = path_bits;
	route->priority = sl;
}

/* Make @back lead to the sender of an InfiniBand packet that came by @route. */
static inline void route_reverse_lids(struct route *back, const struct route *route)
{
	route_use_lids(back, route->slid, route->dlid, route->priority,
		       route->network == NETWORK_IB_GLOBAL);
}

bool gid_is_ipv4(const u8 gid[GID_SIZE]);
bool gid_is_multicast(const u8 gid[GID_SIZE]);

#endif
