// SPDX-License-Identifier: GPL-2.0
/*
 * Which address gets which row of a GID table.
 *
 * There are three walks over the addresses, so that none takes a row to which
 * another has the better claim: first those that have a row keep it, then those
 * that had one get it back, and then each that is left takes the lowest that is
 * free. The lowest, because scripts expect the only IPv4 address at index 3.
 */
#include <linux/etherdevice.h>
#include <linux/hashtable.h>
#include <linux/if_arp.h>
#include <linux/if_vlan.h>
#include <linux/inetdevice.h>
#include <linux/rtnetlink.h>
#include <net/addrconf.h>

#include "gid/gid.h"

/* @choose finds a row for an address that has none; @fits is cleared if it finds none. */
struct walk {
	struct ib_gid_table *table;
	struct gid_row *(*choose)(struct walk *walk, const struct gid_address *address);
	bool fits;
	u32 first_free; /* no row before it is */
	DECLARE_HASHTABLE(rows, 6); /* by the IP address that they remember */
};

#define for_each_candidate(row, walk, address) \
	hash_for_each_possible((walk)->rows, row, walk_link, ipv6_addr_hash(&(address)->addr))

static void hash_row(struct walk *walk, struct gid_row *row)
{
	hash_add(walk->rows, &row->walk_link, ipv6_addr_hash(&row->address.addr));
}

static bool remembers(const struct gid_row *row, const struct gid_address *address)
{
	return !memcmp(&row->address, address, sizeof(*address));
}

/* A row without a netdev gains no holders, so this stays true until RTNL is released. */
static bool is_free(const struct gid_row *row)
{
	return !row->netdev && !READ_ONCE(row->holders);
}

/* The row that the address last had, or else the first free one that had it with another MAC */
static struct gid_row *choose_old(struct walk *walk, const struct gid_address *address)
{
	struct gid_row *row, *similar = NULL;

	for_each_candidate(row, walk, address) {
		if (row == &walk->table->rows[GID_DEFAULT_ROW])
			continue;
		if (!row->netdev && remembers(row, address))
			return row;
		if (!similar && is_free(row) && row->address.vlan == address->vlan &&
		    ipv6_addr_equal(&row->address.addr, &address->addr))
			similar = row;
	}
	return similar;
}

static struct gid_row *choose_free(struct walk *walk, const struct gid_address *address)
{
	for (; walk->first_free < walk->table->num_rows; walk->first_free++)
		if (is_free(&walk->table->rows[walk->first_free]))
			return &walk->table->rows[walk->first_free];
	return NULL;
}

/* This also keeps a link-local address that equals the default GID from taking a second row. */
static bool keep_row(struct walk *walk, const struct net_device *netdev,
		     const struct gid_address *address)
{
	struct gid_row *row;

	for_each_candidate(row, walk, address) {
		if (row->netdev == netdev && remembers(row, address)) {
			row->seen = true;
			return true;
		}
	}
	return false;
}

static void visit(struct walk *walk, struct net_device *netdev, const struct gid_address *address)
{
	struct gid_row *row;

	if (keep_row(walk, netdev, address))
		return;
	row = walk->choose ? walk->choose(walk, address) : NULL;
	if (!row) {
		walk->fits = false;
		return;
	}
	hash_del(&row->walk_link);
	ib_gid_row_set(walk->table, row, netdev, address);
	hash_row(walk, row);
}

static void walk_addresses(struct walk *walk, struct net_device *netdev, u16 vlan)
{
	const struct in_device *ipv4 = __in_dev_get_rtnl(netdev);
	struct inet6_dev *ipv6 = __in6_dev_get(netdev);
	struct gid_address address = { .vlan = vlan };
	const struct inet6_ifaddr *ifa6;
	const struct in_ifaddr *ifa;

	ether_addr_copy(address.mac, netdev->dev_addr);
	if (ipv4) {
		in_dev_for_each_ifa_rtnl(ifa, ipv4) {
			ipv6_addr_set_v4mapped(ifa->ifa_local, &address.addr);
			visit(walk, netdev, &address);
		}
	}
	if (!ipv6)
		return;

	/* The list has the newest first. */
	read_lock_bh(&ipv6->lock);
	list_for_each_entry_reverse(ifa6, &ipv6->addr_list, if_list) {
		address.addr = ifa6->addr;
		visit(walk, netdev, &address);
	}
	read_unlock_bh(&ipv6->lock);
}

/* Netdevs are stacked at most MAX_NEST_DEV deep, which bounds the recursion. */
static void walk_stack(struct walk *walk, struct net_device *netdev, u16 vlan)
{
	struct net_device *upper;
	struct list_head *iter;

	if (!netdev || netdev->type != ARPHRD_ETHER)
		return;
	if (is_vlan_dev(netdev)) {
		/* An entry describes one 802.1Q tag. With more, frames would go astray. */
		if (vlan != IB_NO_VLAN || vlan_dev_vlan_proto(netdev) != htons(ETH_P_8021Q))
			return;
		vlan = vlan_dev_vlan_id(netdev);
	}
	walk_addresses(walk, netdev, vlan);
	netdev_for_each_upper_dev_rcu(netdev, upper, iter)
		walk_stack(walk, upper, vlan);
}

/* The default GID is the link-local address that IPv6 would make of the MAC address. */
static void assign_default(struct ib_gid_table *table, struct net_device *netdev)
{
	struct gid_row *row = &table->rows[GID_DEFAULT_ROW];
	struct gid_address address = { .vlan = IB_NO_VLAN };

	ether_addr_copy(address.mac, netdev->dev_addr);
	address.addr.s6_addr16[0] = htons(0xfe80);
	addrconf_addr_eui48(&address.addr.s6_addr[8], address.mac);

	if (row->netdev != netdev || !remembers(row, &address)) {
		ib_gid_row_set(table, row, NULL, NULL);
		if (is_free(row) || remembers(row, &address))
			ib_gid_row_set(table, row, netdev, &address);
	}
	row->seen = true;
}

/* A member of a bond has the bond's addresses, whichever member it is. */
static struct net_device *find_root(struct net_device *base)
{
	if (!base || base->reg_state != NETREG_REGISTERED)
		return NULL;
	return netif_is_bond_slave(base) ? netdev_master_upper_dev_get(base) : base;
}

/* Returns whether every address has a row now. */
static bool walk_all(struct walk *walk, struct net_device *root,
		     struct gid_row *(*choose)(struct walk *, const struct gid_address *))
{
	walk->choose = choose;
	walk->fits = true;
	walk_stack(walk, root, IB_NO_VLAN);
	return walk->fits;
}

/* @base is the port's netdev, or NULL. Returns whether every address has a row. */
bool ib_gid_assign_rows(struct ib_gid_table *table, struct net_device *base)
{
	struct walk walk = { .table = table, .first_free = GID_DEFAULT_ROW + 1 };
	struct net_device *root = find_root(base);
	bool fits;

	ASSERT_RTNL();
	gid_for_each_row(row, table)
		row->seen = false;
	if (root)
		assign_default(table, root);
	/* Backwards, so that each bucket has its lowest row first */
	for (u32 i = table->num_rows; i--;)
		hash_row(&walk, &table->rows[i]);

	fits = walk_all(&walk, root, NULL);
	gid_for_each_row(row, table)
		if (row->netdev && !row->seen)
			ib_gid_row_set(table, row, NULL, NULL);
	return fits || walk_all(&walk, root, choose_old) || walk_all(&walk, root, choose_free);
}
