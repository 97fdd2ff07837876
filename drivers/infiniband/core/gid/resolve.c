// SPDX-License-Identifier: GPL-2.0
/*
 * From a remote GID to the next hop's MAC address, by the kernel's routes and neighbours.
 *
 * try_resolve() does all the work, and never waits. If the neighbour has yet to answer, a task
 * sleeps or a &struct ib_resolve is put in a table, and both try again at the neighbour's event.
 */
#include <compat/ipv6.h>
#include <linux/etherdevice.h>
#include <linux/hashtable.h>
#include <linux/if_arp.h>
#include <linux/if_vlan.h>
#include <linux/inetdevice.h>
#include <linux/sched/signal.h>
#include <net/addrconf.h>
#include <net/ip.h>
#include <net/ip6_route.h>
#include <net/l3mdev.h>
#include <net/netevent.h>
#include <net/route.h>
#include <rdma/ib_resolve.h>

#include "gid/gid.h"

/* Long enough for the three probes that ARP and ND send, so that a lost one does no harm */
#define RESOLVE_TIMEOUT (3 * HZ)

static DECLARE_WAIT_QUEUE_HEAD(neighbour_wait);
static struct workqueue_struct *resolve_wq;

/* Those that wait for a neighbour, or watch one. The lock covers their keys and is_watching. */
static DEFINE_HASHTABLE(waiters, 8);
static DEFINE_SPINLOCK(waiters_lock);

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

static bool has_address(struct net_device *netdev, const struct in6_addr *addr)
{
	const struct in_device *in_dev = __in_dev_get_rcu(netdev);
	const struct in_ifaddr *ifa;

	if (!ipv6_addr_v4mapped(addr))
		return compat_ipv6_dev_find(dev_net(netdev), addr, netdev) == netdev;
	if (!in_dev)
		return false;
	in_dev_for_each_ifa_rcu(ifa, in_dev)
		if (ifa->ifa_local == addr->s6_addr32[3])
			return true;
	return false;
}

/* An address in another VRF, or a link-local one on another link, is another host's to @from. */
static const struct net_device *find_owner(struct net_device *from, const struct in6_addr *addr)
{
	int vrf = l3mdev_master_ifindex_rcu(from);
	struct net_device *netdev;

	if (ipv6_addr_type(addr) & IPV6_ADDR_LINKLOCAL)
		return has_address(from, addr) ? from : NULL;
	for_each_netdev_rcu(dev_net(from), netdev)
		if (l3mdev_master_ifindex_rcu(netdev) == vrf && has_address(netdev, addr))
			return netdev;
	return NULL;
}

/**
 * ib_address_is_local() - whether any netdev of a namespace has an address
 * @net: the namespace
 * @addr: the address, as a GID
 *
 * Return: true if one has, in whichever VRF.
 */
bool ib_address_is_local(struct net *net, const struct in6_addr *addr)
{
	struct net_device *netdev;

	guard(rcu)();
	for_each_netdev_rcu(net, netdev)
		if (has_address(netdev, addr))
			return true;
	return false;
}
EXPORT_SYMBOL_GPL(ib_address_is_local);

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
		route->owner = find_owner(netdev, dest);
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
		route->owner = find_owner(netdev, dest);
	return 0;
}

static struct ib_neighbour_key key_of(const struct neighbour *neigh)
{
	struct ib_neighbour_key key = { .netdev = neigh->dev };

	if (neigh->tbl->family == AF_INET)
		ipv6_addr_set_v4mapped(*(const __be32 *)neigh->primary_key, &key.addr);
	else
		memcpy(&key.addr, neigh->primary_key, sizeof(key.addr));
	return key;
}

static void start_waiting(struct ib_resolve *resolve, const struct neighbour *neigh)
{
	spin_lock_bh(&waiters_lock);
	resolve->neighbour = key_of(neigh);
	/* ib_resolve_start() only notes the key, or the worker might run beside it. */
	if (resolve->is_queued)
		hash_add(waiters, &resolve->link, ipv6_addr_hash(&resolve->neighbour.addr));
	spin_unlock_bh(&waiters_lock);
}

static void stop_waiting(struct ib_resolve *resolve)
{
	spin_lock_bh(&waiters_lock);
	hash_del(&resolve->link);
	resolve->is_watching = false;
	spin_unlock_bh(&waiters_lock);
}

static bool read_mac(struct neighbour *neigh, u8 *mac)
{
	bool known;

	read_lock_bh(&neigh->lock);
	known = neigh->nud_state & NUD_VALID;
	ether_addr_copy(mac, neigh->ha);
	read_unlock_bh(&neigh->lock);
	return known;
}

/* Gives -EAGAIN if the neighbour is being asked. @waiter, if any, is left waiting for it. */
static int find_mac(const struct route *route, const struct net_device *netdev, u8 *mac,
		    struct ib_resolve *waiter)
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
	/* This comes first, so that no event can fall between our look and our wait. */
	if (waiter)
		start_waiting(waiter, neigh);
	neigh_event_send(neigh, NULL);
	known = read_mac(neigh, mac);
	neigh_release(neigh);
	return known ? 0 : -EAGAIN;
}

static int follow_route(struct net_device *netdev, const struct in6_addr *source,
			const struct in6_addr *dest, struct ib_next_hop *hop,
			struct ib_resolve *waiter)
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
	err = find_mac(&route, netdev, hop->mac, waiter);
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
static int try_resolve(const struct ib_gid *source, const struct in6_addr *dest,
		       struct ib_next_hop *hop, struct ib_resolve *waiter)
{
	struct net_device *netdev;
	int err;

	/* InfiniBand's next hop is a LID, which the caller has. */
	if (ib_gid_is_infiniband(source))
		return 0;
	hop->hop_limit = IPDEFTTL;
	if (derive_mac(source, dest, hop->mac))
		return 0;
	if (ipv6_addr_v4mapped(dest) != ipv6_addr_v4mapped(&source->addr) || ipv6_addr_any(dest) ||
	    (ipv6_addr_v4mapped(dest) && !dest->s6_addr32[3]))
		return -EINVAL;

	netdev = ib_gid_get_netdev(source);
	err = netdev ? follow_route(netdev, &source->addr, dest, hop, waiter) : -ENODEV;
	dev_put(netdev);
	return err;
}

/* Whether to go on waiting for a neighbour, which is -EAGAIN, or why not */
static int check_wait(const struct ib_gid *source, unsigned long deadline)
{
	if (READ_ONCE(ib_gid_device(source)->withdrawing))
		return -EIO;
	return time_before(jiffies, deadline) ? -EAGAIN : -ETIMEDOUT;
}

static long time_until(unsigned long deadline)
{
	return max_t(long, deadline - jiffies, 0);
}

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
	while ((err = try_resolve(source, dest, hop, NULL)) == -EAGAIN) {
		err = fatal_signal_pending(current) ? -EINTR : check_wait(source, deadline);
		if (err != -EAGAIN)
			break;
		wait_woken(&wait, TASK_KILLABLE, time_until(deadline));
	}
	remove_wait_queue(&neighbour_wait, &wait);
	return err;
}
EXPORT_SYMBOL_GPL(ib_gid_resolve);

static int try_resolve_av(struct ib_resolve *resolve)
{
	struct ib_av *av = resolve->av;

	stop_waiting(resolve);
	resolve->neighbour.netdev = NULL;
	return try_resolve(av->sgid, &av->dgid, &av->hop, resolve);
}

static void resolve_work(struct work_struct *work)
{
	struct ib_resolve *resolve = container_of(work, struct ib_resolve, work.work);
	int err = try_resolve_av(resolve);

	if (err == -EAGAIN)
		err = check_wait(resolve->av->sgid, resolve->deadline);
	if (err == -EAGAIN) {
		/* If the event has come already, the work is pending and this does nothing. */
		queue_delayed_work(resolve_wq, &resolve->work, time_until(resolve->deadline));
		return;
	}
	stop_waiting(resolve);
	cancel_delayed_work(&resolve->work);
	resolve->done(resolve, err);
}

/**
 * ib_resolve_init() - prepare a search
 * @resolve: zeroed, apart from its callbacks
 */
void ib_resolve_init(struct ib_resolve *resolve)
{
	INIT_DELAYED_WORK(&resolve->work, resolve_work);
}
EXPORT_SYMBOL_GPL(ib_resolve_init);

/**
 * ib_resolve_start() - fill in the next hop of an address vector
 * @resolve: a search that is new, done or cancelled
 * @av: has its two GIDs, and stays until the search is done or cancelled
 * @timeout: in jiffies
 *
 * If the next hop is known, &ib_resolve.done is called before this returns.
 *
 * Context: Process.
 */
void ib_resolve_start(struct ib_resolve *resolve, struct ib_av *av, unsigned long timeout)
{
	int err;

	resolve->av = av;
	resolve->deadline = jiffies + timeout;
	resolve->is_queued = false;
	err = try_resolve_av(resolve);
	resolve->is_queued = err == -EAGAIN;
	if (resolve->is_queued)
		queue_delayed_work(resolve_wq, &resolve->work, 0);
	else
		resolve->done(resolve, err);
}
EXPORT_SYMBOL_GPL(ib_resolve_start);

/**
 * ib_resolve_watch() - have &ib_resolve.moved called once if the next hop gets another MAC address
 * @resolve: a search that has succeeded, and whose address vector stays until it is cancelled
 */
void ib_resolve_watch(struct ib_resolve *resolve)
{
	spin_lock_bh(&waiters_lock);
	resolve->is_watching = true;
	if (resolve->neighbour.netdev)
		hash_add(waiters, &resolve->link, ipv6_addr_hash(&resolve->neighbour.addr));
	spin_unlock_bh(&waiters_lock);
}
EXPORT_SYMBOL_GPL(ib_resolve_watch);

/**
 * ib_resolve_cancel() - end a search or a watch, if there is one
 * @resolve: from ib_resolve_init()
 *
 * Context: Sleeps until the callbacks have returned.
 */
void ib_resolve_cancel(struct ib_resolve *resolve)
{
	disable_delayed_work_sync(&resolve->work);
	stop_waiting(resolve);
	enable_delayed_work(&resolve->work);
}
EXPORT_SYMBOL_GPL(ib_resolve_cancel);

/**
 * ib_route_source() - ask the routing table which address would send to another
 * @net: the namespace
 * @dest: the remote address, as a GID
 * @ifindex: the link of a link-local @dest, or 0
 * @source: the result
 *
 * Return: the index of the netdev that would send; 0 if @dest is ours, and any netdev that
 * has @source will do; or the routing table's error.
 */
int ib_route_source(struct net *net, const struct in6_addr *dest, int ifindex,
		    struct in6_addr *source)
{
	struct flowi6 flow6 = { .daddr = *dest, .flowi6_oif = ifindex };
	struct flowi4 flow4 = { .daddr = dest->s6_addr32[3] };
	bool is_ipv4 = ipv6_addr_v4mapped(dest);
	struct dst_entry *dst;

	guard(rcu)();
	if (is_ipv4)
		dst = (struct dst_entry *)ip_route_output_key(net, &flow4);
	else
		dst = compat_ipv6_route(net, &flow6);
	if (IS_ERR(dst))
		return PTR_ERR(dst);

	if (is_ipv4)
		ipv6_addr_set_v4mapped(flow4.saddr, source);
	else
		*source = flow6.saddr;
	if (!(dst->dev->flags & IFF_LOOPBACK))
		ifindex = dst->dev->ifindex;
	dst_release(dst);
	return ifindex;
}
EXPORT_SYMBOL_GPL(ib_route_source);

/**
 * ib_av_set_class() - give an address vector a traffic class, and the priority that goes with it
 * @av: has its source GID
 * @traffic_class: the type of service
 *
 * The priority is the one that a socket's frames would get on the GID's netdev.
 *
 * Return: 0, or -ENODEV if the GID has lost its address.
 */
int ib_av_set_class(struct ib_av *av, u8 traffic_class)
{
	struct net_device *netdev = ib_gid_get_netdev(av->sgid);
	u32 priority = rt_tos2priority(traffic_class);

	if (!netdev)
		return -ENODEV;
	av->traffic_class = traffic_class;
	if (is_vlan_dev(netdev))
		av->sl = vlan_dev_get_egress_qos_mask(netdev, priority) >> VLAN_PRIO_SHIFT;
	else
		av->sl = netdev->num_tc ? netdev_get_prio_tc_map(netdev, priority) & 7 : 0;
	dev_put(netdev);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_av_set_class);

/**
 * ib_gid_get_net() - find where a GID's address is
 * @gid: an entry that the caller holds
 * @ifindex: receives the index of its netdev
 *
 * Return: that netdev's namespace, for put_net(); or NULL if the address has gone.
 */
struct net *ib_gid_get_net(const struct ib_gid *gid, int *ifindex)
{
	struct net_device *netdev = ib_gid_get_netdev(gid);
	struct net *net;

	if (!netdev)
		return NULL;
	scoped_guard(rcu)
		net = maybe_get_net(dev_net(netdev));
	*ifindex = netdev->ifindex;
	dev_put(netdev);
	return net;
}
EXPORT_SYMBOL_GPL(ib_gid_get_net);

/* Have those who wait for a neighbour look at their device again. */
void ib_gid_resolve_wake(void)
{
	struct ib_resolve *resolve;
	int bucket;

	wake_up_all(&neighbour_wait);
	spin_lock_bh(&waiters_lock);
	hash_for_each(waiters, bucket, resolve, link)
		if (!resolve->is_watching)
			mod_delayed_work(resolve_wq, &resolve->work, 0);
	spin_unlock_bh(&waiters_lock);
}

static void neighbour_changed(struct neighbour *neigh)
{
	const struct ib_neighbour_key key = key_of(neigh);
	u8 mac[ETH_ALEN] __aligned(2);
	bool known = read_mac(neigh, mac);
	struct ib_resolve *resolve;
	struct hlist_node *next;

	spin_lock_bh(&waiters_lock);
	hash_for_each_possible_safe(waiters, resolve, next, link, ipv6_addr_hash(&key.addr)) {
		if (memcmp(&resolve->neighbour, &key, sizeof(key)))
			continue;
		if (!resolve->is_watching) {
			mod_delayed_work(resolve_wq, &resolve->work, 0);
		} else if (known && !ether_addr_equal(mac, resolve->av->hop.mac)) {
			hash_del(&resolve->link);
			resolve->moved(resolve);
		}
	}
	spin_unlock_bh(&waiters_lock);
}

static int net_event(struct notifier_block *nb, unsigned long event, void *data)
{
	struct neighbour *neigh = data;

	if (event != NETEVENT_NEIGH_UPDATE || neigh->dev->type != ARPHRD_ETHER)
		return NOTIFY_DONE;
	if (wq_has_sleeper(&neighbour_wait))
		wake_up_all(&neighbour_wait);
	neighbour_changed(neigh);
	return NOTIFY_DONE;
}

static struct notifier_block net_nb = { .notifier_call = net_event };

int ib_gid_resolve_init(void)
{
	int err;

	resolve_wq = alloc_workqueue("ib_resolve", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	if (!resolve_wq)
		return -ENOMEM;
	err = register_netevent_notifier(&net_nb);
	if (err)
		destroy_workqueue(resolve_wq);
	return err;
}

void ib_gid_resolve_exit(void)
{
	unregister_netevent_notifier(&net_nb);
	destroy_workqueue(resolve_wq);
}
