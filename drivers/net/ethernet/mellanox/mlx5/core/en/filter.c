// SPDX-License-Identifier: GPL-2.0
/*
 * Which frames the netdev accepts: first by VLAN, then by destination address.
 *
 * Whatever changed, one function lists what should be accepted now, adds the
 * rules that are missing and then removes those that are left over. So a frame
 * that is wanted both before and after is never lost.
 */
#include <linux/bitfield.h>
#include <linux/cleanup.h>
#include <linux/etherdevice.h>
#include <linux/noio.h>

#include "en/en.h"
#include "fw/vport.h"
#include "workqueue.h"

#define RETRY_DELAY HZ
#define MAX_ADDRESSES 1024U

/* A rule's key is its kind, and an address or a VLAN id. */
#define KEY_KIND GENMASK_ULL(63, 48)
#define KEY_VALUE GENMASK_ULL(47, 0)
#define STILL_WANTED XA_MARK_0

/* The vport's context has three lists, and this. */
#define VPORT_PROMISC MLX5_VPORT_LISTS

enum kind {
	ADDRESS,
	ANY_MULTICAST,
	ANY_ADDRESS,
	VLAN,
	UNTAGGED,
	SERVICE_TAGGED,
	ANY_VLAN,
};

struct list {
	u32 count;
	u32 limit;
	bool overflowed;
	u64 *values;
};

struct wanted_filters {
	struct list lists[MLX5_VPORT_LISTS];
	bool promiscuous;
	bool all_multicast;
	bool any_vlan;
	u64 storage[2 * MAX_ADDRESSES + VLAN_N_VID];
};

static void list_put(struct list *list, u64 value)
{
	if (list->count < list->limit)
		list->values[list->count++] = value;
	else
		list->overflowed = true;
}

static void gather_addresses(struct net_device *netdev, struct wanted_filters *wanted)
{
	struct list *unicast = &wanted->lists[MLX5_VPORT_UNICAST];
	struct list *multicast = &wanted->lists[MLX5_VPORT_MULTICAST];
	struct netdev_hw_addr *entry;

	netif_addr_lock_bh(netdev);
	list_put(unicast, ether_addr_to_u64(netdev->dev_addr));
	netdev_for_each_uc_addr(entry, netdev)
		list_put(unicast, ether_addr_to_u64(entry->addr));
	list_put(multicast, ether_addr_to_u64(netdev->broadcast));
	netdev_for_each_mc_addr(entry, netdev)
		list_put(multicast, ether_addr_to_u64(entry->addr));
	wanted->promiscuous = netdev->flags & IFF_PROMISC;
	wanted->all_multicast = netdev->flags & IFF_ALLMULTI;
	netif_addr_unlock_bh(netdev);
}

static u32 address_limit(u32 log_limit)
{
	return min_t(u64, BIT_ULL(log_limit), MAX_ADDRESSES);
}

static void gather(struct mlx5e_priv *priv, struct wanted_filters *wanted)
{
	const struct mlx5_info *info = &priv->dev->info;
	struct list *lists = wanted->lists;
	unsigned long vid;

	for (u32 i = 0; i < MLX5_VPORT_LISTS; i++)
		lists[i] = (struct list){ .values = wanted->storage + i * MAX_ADDRESSES };
	lists[MLX5_VPORT_UNICAST].limit = address_limit(mlx5_cap(info, log_max_current_uc_list));
	lists[MLX5_VPORT_MULTICAST].limit = address_limit(mlx5_cap(info, log_max_current_mc_list));
	lists[MLX5_VPORT_VLANS].limit = min_t(u64, BIT_ULL(mlx5_cap(info, log_max_vlan_list)),
					      VLAN_VID_MASK);

	gather_addresses(priv->netdev, wanted);
	for_each_set_bit(vid, priv->filter.vlans, VLAN_N_VID)
		list_put(&lists[MLX5_VPORT_VLANS], vid);

	wanted->any_vlan = wanted->promiscuous || !priv->filter.check_vlans ||
			   lists[MLX5_VPORT_VLANS].overflowed;
	wanted->promiscuous |= lists[MLX5_VPORT_UNICAST].overflowed;
	wanted->all_multicast |= lists[MLX5_VPORT_MULTICAST].overflowed;
}

static void describe(struct mlx5_flow_match *match, enum kind kind, u64 value)
{
	const u32 group_bit = BIT(24);

	switch (kind) {
	case ADDRESS:
		mlx5_flow_match_on(match, dmac_47_16, value >> 16);
		mlx5_flow_match_on(match, dmac_15_0, value);
		break;
	case ANY_MULTICAST:
		mlx5_flow_match_bits(match, dmac_47_16, group_bit, group_bit);
		break;
	case VLAN:
		mlx5_flow_match_on(match, cvlan_tag, 1);
		mlx5_flow_match_on(match, first_vid, value);
		break;
	case UNTAGGED:
		mlx5_flow_match_on(match, cvlan_tag, 0);
		break;
	case SERVICE_TAGGED:
		mlx5_flow_match_on(match, svlan_tag, 1);
		break;
	case ANY_ADDRESS:
	case ANY_VLAN:
		break;
	}
}

static int add_rule(struct mlx5e_priv *priv, unsigned long key)
{
	static const struct mlx5_flow_action dont_trap = { .dont_trap = true };
	enum kind kind = FIELD_GET(KEY_KIND, key);
	struct mlx5_flow_match match = {};
	struct mlx5_flow_rule *rule;
	int err;

	describe(&match, kind, key & KEY_VALUE);
	rule = mlx5_flow_add(priv->dev,
			     kind < VLAN ? MLX5_FLOW_NETDEV_ADDRESS : MLX5_FLOW_NETDEV_VLAN, &match,
			     &dont_trap);
	if (IS_ERR(rule))
		return PTR_ERR(rule);
	err = xa_insert(&priv->filter.rules, key, rule, GFP_KERNEL);
	if (!err && kind == ADDRESS)
		err = mlx5_l2_table_get(priv->dev, key & KEY_VALUE);
	if (err) {
		xa_erase(&priv->filter.rules, key);
		mlx5_flow_del(priv->dev, rule);
	}
	return err;
}

/* The rule for @key comes or goes. Note what in the vport's context must follow. */
static void outdate(struct mlx5e_priv *priv, unsigned long key)
{
	enum kind kind = FIELD_GET(KEY_KIND, key);

	if (kind == ADDRESS)
		priv->filter.outdated |= BIT(MLX5_VPORT_UNICAST) | BIT(MLX5_VPORT_MULTICAST);
	else
		priv->filter.outdated |= BIT(kind == VLAN ? MLX5_VPORT_VLANS : VPORT_PROMISC);
}

/* Does nothing once *@err is set. */
static void accept(struct mlx5e_priv *priv, enum kind kind, u64 value, int *err)
{
	unsigned long key = FIELD_PREP(KEY_KIND, kind) | value;

	if (!*err && !xa_load(&priv->filter.rules, key)) {
		outdate(priv, key);
		*err = add_rule(priv, key);
	}
	xa_set_mark(&priv->filter.rules, key, STILL_WANTED);
}

static int accept_all(struct mlx5e_priv *priv, const struct wanted_filters *wanted)
{
	int err = 0;

	for (u32 type = 0; type < MLX5_VPORT_LISTS; type++)
		for (u32 i = 0; i < wanted->lists[type].count; i++)
			accept(priv, type == MLX5_VPORT_VLANS ? VLAN : ADDRESS,
			       wanted->lists[type].values[i], &err);
	if (wanted->all_multicast)
		accept(priv, ANY_MULTICAST, 0, &err);
	if (wanted->promiscuous)
		accept(priv, ANY_ADDRESS, 0, &err);
	if (wanted->any_vlan)
		accept(priv, ANY_VLAN, 0, &err);

	/* A tag with id 0 only carries a priority. */
	accept(priv, VLAN, 0, &err);
	accept(priv, UNTAGGED, 0, &err);
	accept(priv, SERVICE_TAGGED, 0, &err);
	return err;
}

/* Remove the rules that are not marked, and unmark the others. */
static void sweep(struct mlx5e_priv *priv)
{
	struct xarray *rules = &priv->filter.rules;
	struct mlx5_flow_rule *rule;
	unsigned long key;

	xa_for_each(rules, key, rule) {
		if (xa_get_mark(rules, key, STILL_WANTED)) {
			xa_clear_mark(rules, key, STILL_WANTED);
			continue;
		}
		xa_erase(rules, key);
		if (FIELD_GET(KEY_KIND, key) == ADDRESS)
			mlx5_l2_table_put(priv->dev, key & KEY_VALUE);
		mlx5_flow_del(priv->dev, rule);
		outdate(priv, key);
	}
}

/* In legacy mode, the PF's e-switch forwards by the lists in the vport's context. */
static int update_vport_context(struct mlx5e_priv *priv, const struct wanted_filters *wanted)
{
	unsigned long part;
	int err;

	for_each_set_bit(part, &priv->filter.outdated, VPORT_PROMISC + 1) {
		if (part == VPORT_PROMISC)
			err = mlx5_vport_set_promisc(priv->dev, wanted->all_multicast,
						     wanted->promiscuous);
		else
			err = mlx5_vport_set_list(priv->dev, part, wanted->lists[part].values,
						  wanted->lists[part].count);
		if (err)
			return err;
		__clear_bit(part, &priv->filter.outdated);
	}
	return 0;
}

static int apply(struct mlx5e_priv *priv)
{
	struct wanted_filters *wanted __free(kvfree) = kvmalloc(sizeof(*wanted), GFP_KERNEL);
	int err;

	if (!wanted)
		return -ENOMEM;
	gather(priv, wanted);
	err = accept_all(priv, wanted);
	sweep(priv);
	return err ?: update_vport_context(priv, wanted);
}

/* What fails is tried again later, with the filters that are wanted then. */
static int update(struct mlx5e_priv *priv)
{
	int err;

	lockdep_assert_held(&priv->filter.lock);
	if (!priv->filter.running || mlx5_is_fenced(priv->dev))
		return 0;
	err = apply(priv);
	if (err)
		queue_delayed_work(mlx5_sync_wq, &priv->filter.work, RETRY_DELAY);
	return err;
}

static void filter_work(struct work_struct *work)
{
	struct mlx5e_priv *priv = container_of(work, struct mlx5e_priv, filter.work.work);

	guard(mutex_noio)(&priv->filter.lock);
	update(priv);
}

void mlx5e_set_rx_mode(struct net_device *netdev)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);

	mod_delayed_work(mlx5_sync_wq, &priv->filter.work, 0);
}

int mlx5e_set_mac_address(struct net_device *netdev, void *addr)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);
	int err;

	guard(mutex_noio)(&priv->filter.lock);
	err = eth_mac_addr(netdev, addr);
	if (!err)
		update(priv);
	return err;
}

int mlx5e_add_vlan(struct net_device *netdev, __be16 proto, u16 vid)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);
	int err;

	guard(mutex_noio)(&priv->filter.lock);
	__set_bit(vid, priv->filter.vlans);
	err = update(priv);
	if (err)
		__clear_bit(vid, priv->filter.vlans);
	return err;
}

int mlx5e_kill_vlan(struct net_device *netdev, __be16 proto, u16 vid)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);

	guard(mutex_noio)(&priv->filter.lock);
	__clear_bit(vid, priv->filter.vlans);
	update(priv);
	return 0;
}

void mlx5e_filter_check_vlans(struct mlx5e_priv *priv, bool check)
{
	guard(mutex_noio)(&priv->filter.lock);
	priv->filter.check_vlans = check;
	update(priv);
}

void mlx5e_filter_init(struct mlx5e_priv *priv)
{
	INIT_DELAYED_WORK(&priv->filter.work, filter_work);
	mutex_init(&priv->filter.lock);
	xa_init(&priv->filter.rules);
	priv->filter.check_vlans = true;
}

int mlx5e_filter_open(struct mlx5e_priv *priv)
{
	int err;

	guard(mutex_noio)(&priv->filter.lock);
	priv->filter.outdated = GENMASK(VPORT_PROMISC, 0);
	err = apply(priv);
	if (err)
		sweep(priv);
	priv->filter.running = !err;
	return err;
}

void mlx5e_filter_close(struct mlx5e_priv *priv)
{
	guard(mutex_noio)(&priv->filter.lock);
	priv->filter.running = false;
	sweep(priv);
}
