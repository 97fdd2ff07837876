// SPDX-License-Identifier: GPL-2.0
/* From a remote GID to the next hop's MAC address, by the kernel's routes and neighbours. */
#include <compat/ipv6.h>
#include <linux/etherdevice.h>
#include <linux/if_arp.h>
#include <linux/inetdevice.h>
#include <linux/sched/signal.h>
#include <net/addrconf.h>
#include <net/ip.h>
#include <net/ip6_route.h>
#include <net/netevent.h>
#include <net/route.h>

#include "gid/gid.h"

/* Long enough for the three probes that ARP and ND send, so that a lost one does no harm */
#define RESOLVE_TIMEOUT (3 * HZ)

static DECLARE_WAIT_QUEUE_HEAD(neighbour_wait);

/**
 * struct route - the way out of a netdev
 * @dst: the kernel's route, with a reference
 * @key: the destination, as dst_neigh_lookup() takes it
 * @owner: the netdev that has the destination, if it is ours and no gateway is on the way
 * @hop_limit: the route's
 */
struct route {
	struct dst_entry *dst;
	const void *key;
	const struct net_device *owner;
	u8 hop_limit;
};

static int route_ipv4(struct net *net, struct net_device *netdev, const struct in6_addr *source,
		      const struct in6_addr *dest, struct route *route)
{
	struct flowi4 flow = {
		.flowi4_oif = netdev->ifindex,
		.saddr = source->s6_addr32[3],
		.daddr = dest->s6_addr32[3],
	};
	struct rtable *rt = ip_route_output_key(net, &flow);

	if (IS_ERR(rt))
		return PTR_ERR(rt);
	route->dst = &rt->dst;
	route->key = &dest->s6_addr32[3];
	route->hop_limit = ip4_dst_hoplimit(&rt->dst);
	if (!rt->rt_uses_gateway)
		route->owner = __ip_dev_find(net, dest->s6_addr32[3], false);
	return 0;
}

static struct dst_entry *lookup_ipv6(struct net *net, const struct net_device *netdev,
				     const struct in6_addr *source, const struct in6_addr *dest)
{
	struct flowi6 flow = { .flowi6_oif = netdev->ifindex, .saddr = *source, .daddr = *dest };

	return compat_ipv6_route(net, &flow);
}

static int route_ipv6(struct net *net, struct net_device *netdev, const struct in6_addr *source,
		      const struct in6_addr *dest, struct route *route)
{
	struct dst_entry *dst = lookup_ipv6(net, netdev, source, dest);
	bool link_local = ipv6_addr_type(dest) & IPV6_ADDR_LINKLOCAL;

	/* Given a source, IPv6 takes the interface as a hint. Given none, it keeps to it. */
	if (!IS_ERR(dst) && dst->dev != netdev && !(dst->dev->flags & IFF_LOOPBACK)) {
		dst_release(dst);
		dst = lookup_ipv6(net, netdev, &in6addr_any, dest);
	}
	if (IS_ERR(dst))
		return PTR_ERR(dst);
	route->dst = dst;
	route->key = dest;
	route->hop_limit = ip6_dst_hoplimit(dst);
	if (!(dst_rt6_info(dst)->rt6i_flags & RTF_GATEWAY))
		route->owner = compat_ipv6_dev_find(net, dest, link_local ? netdev : NULL);
	return 0;
}

/* Gives -EAGAIN if the neighbour is being asked. */
static int find_mac(const struct route *route, const struct net_device *netdev, u8 *mac)
{
	struct neighbour *neigh;
	bool known;

	/* The kernel does not answer its own probes. */
	if (route->owner && route->owner->type == ARPHRD_ETHER) {
		ether_addr_copy(mac, route->owner->dev_addr);
		return 0;
	}
	if (route->dst->dev != netdev)
		return -ENETUNREACH;

	neigh = dst_neigh_lookup(route->dst, route->key);
	if (!neigh)
		return -ENOBUFS;
	neigh_event_send(neigh, NULL);
	read_lock_bh(&neigh->lock);
	known = neigh->nud_state & NUD_VALID;
	ether_addr_copy(mac, neigh->ha);
	read_unlock_bh(&neigh->lock);
	neigh_release(neigh);
	return known ? 0 : -EAGAIN;
}

static int follow_route(struct net_device *netdev, const struct in6_addr *source,
			const struct in6_addr *dest, struct ib_next_hop *hop)
{
	struct route route = {};
	struct net *net;
	int err;

	guard(rcu)();
	net = dev_net(netdev);
	err = ipv6_addr_v4mapped(dest) ? route_ipv4(net, netdev, source, dest, &route) :
					 route_ipv6(net, netdev, source, dest, &route);
	if (err)
		return err;
	hop->hop_limit = route.hop_limit;
	err = find_mac(&route, netdev, hop->mac);
	dst_release(route.dst);
	return err;
}

/* Some GIDs say what their MAC address is. */
static bool derive_mac(const struct ib_gid *source, const struct in6_addr *dest, u8 *mac)
{
	const u8 *id = &dest->s6_addr[8];

	if (ipv6_addr_v4mapped(dest) && ipv4_is_multicast(dest->s6_addr32[3])) {
		ip_eth_mc_map(dest->s6_addr32[3], mac);
	} else if (ipv6_addr_is_multicast(dest)) {
		ipv6_eth_mc_map(dest, mac);
	} else if (ipv6_addr_equal(dest, &source->addr)) {
		ether_addr_copy(mac, source->mac);
	} else if (source->type == IB_UVERBS_GID_TYPE_ROCE_V1 &&
		   ipv6_addr_type(dest) & IPV6_ADDR_LINKLOCAL) {
		/* RoCE v1 works without IP, on default GIDs, which are modified EUI-64s. */
		memcpy(mac, id, 3);
		memcpy(mac + 3, id + 5, 3);
		mac[0] ^= 2;
	} else {
		return false;
	}
	return true;
}

/* Nothing is held afterwards, so the wait between two tries keeps no netdev from going. */
int ib_gid_try_resolve(const struct ib_gid *source, const struct in6_addr *dest,
		       struct ib_next_hop *hop)
{
	struct net_device *netdev;
	int err;

	hop->hop_limit = IPDEFTTL;
	if (derive_mac(source, dest, hop->mac))
		return 0;
	if (ipv6_addr_v4mapped(dest) != ipv6_addr_v4mapped(&source->addr) || ipv6_addr_any(dest) ||
	    (ipv6_addr_v4mapped(dest) && !dest->s6_addr32[3]))
		return -EINVAL;

	netdev = ib_gid_get_netdev(source);
	err = netdev ? follow_route(netdev, &source->addr, dest, hop) : -ENODEV;
	dev_put(netdev);
	return err;
}
EXPORT_SYMBOL_GPL(ib_gid_try_resolve);

/**
 * ib_gid_resolve() - find where to send frames for a remote GID
 * @source: the entry that they are sent from, which the caller holds
 * @dest: the remote GID
 * @hop: the result
 *
 * Context: Sleeps for up to three seconds, or until the caller is killed or the device goes.
 * Return: 0; -EINVAL if @dest is no address or not of @source's family; -ENODEV
 * if @source has lost its address; the routing table's error, such as
 * -ENETUNREACH; -ETIMEDOUT if the next hop does not answer; -EIO if the device is
 * going; or -EINTR.
 */
int ib_gid_resolve(const struct ib_gid *source, const struct in6_addr *dest,
		   struct ib_next_hop *hop)
{
	unsigned long deadline = jiffies + RESOLVE_TIMEOUT;
	DEFINE_WAIT_FUNC(wait, woken_wake_function);
	int err;

	add_wait_queue(&neighbour_wait, &wait);
	while ((err = ib_gid_try_resolve(source, dest, hop)) == -EAGAIN) {
		long left = deadline - jiffies;

		if (READ_ONCE(ib_gid_device(source)->withdrawing))
			err = -EIO;
		else if (left <= 0)
			err = -ETIMEDOUT;
		else if (fatal_signal_pending(current))
			err = -EINTR;
		if (err != -EAGAIN)
			break;
		wait_woken(&wait, TASK_KILLABLE, left);
	}
	remove_wait_queue(&neighbour_wait, &wait);
	return err;
}
EXPORT_SYMBOL_GPL(ib_gid_resolve);

/* Have those who wait for a neighbour look at their device again. */
void ib_gid_resolve_wake(void)
{
	wake_up_all(&neighbour_wait);
}

static int net_event(struct notifier_block *nb, unsigned long event, void *data)
{
	if (event == NETEVENT_NEIGH_UPDATE && wq_has_sleeper(&neighbour_wait))
		wake_up_all(&neighbour_wait);
	return NOTIFY_DONE;
}

static struct notifier_block net_nb = { .notifier_call = net_event };

int ib_gid_resolve_init(void)
{
	return register_netevent_notifier(&net_nb);
}

void ib_gid_resolve_exit(void)
{
	unregister_netevent_notifier(&net_nb);
}
