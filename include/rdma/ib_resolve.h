/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Resolving without waiting. Address handles and QPs wait for the same answer in
 * ib_gid_resolve().
 */
#ifndef _RDMA_IB_RESOLVE_H
#define _RDMA_IB_RESOLVE_H

#include <linux/workqueue.h>
#include <rdma/ib_ah.h>

/* Names an entry of the kernel's neighbour tables. @netdev is only ever compared. */
struct ib_neighbour_key {
	const struct net_device *netdev;
	struct in6_addr addr;
};

/**
 * struct ib_resolve - the search for an address vector's next hop
 * @done: Called once for each ib_resolve_start(), in process context, with a result of
 *	ib_gid_resolve(). It may free this structure.
 * @moved: for ib_resolve_watch(); called with a spinlock held
 */
struct ib_resolve {
	void (*done)(struct ib_resolve *resolve, int status);
	void (*moved)(struct ib_resolve *resolve);

	/* private: */
	struct ib_av *av;
	unsigned long deadline;
	struct delayed_work work;
	struct hlist_node link;
	struct ib_neighbour_key neighbour;
	bool is_queued;
	bool is_watching;
};

void ib_resolve_init(struct ib_resolve *resolve);
void ib_resolve_start(struct ib_resolve *resolve, struct ib_av *av, unsigned long timeout);
void ib_resolve_watch(struct ib_resolve *resolve);
void ib_resolve_cancel(struct ib_resolve *resolve);

int ib_route_source(struct net *net, const struct in6_addr *dest, int ifindex,
		    struct in6_addr *source);
bool ib_address_is_local(struct net *net, const struct in6_addr *addr);
int ib_av_set_class(struct ib_av *av, u8 traffic_class);
struct net *ib_gid_get_net(const struct ib_gid *gid, int *ifindex);

#endif
