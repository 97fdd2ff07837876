// SPDX-License-Identifier: GPL-2.0
/* A GID table's rows: changing one, looking entries up, and holding them. */
#include <linux/nospec.h>
#include <linux/rtnetlink.h>
#include <net/ipv6.h>

#include "device/port.h"
#include "gid/gid.h"

#define GATHERING_DELAY (HZ / 20)

/* A storage client cannot connect again until the card has its GID. */
struct workqueue_struct *ib_gid_wq;

int ib_gid_wq_init(void)
{
	ib_gid_wq = alloc_workqueue("ib_gid", WQ_UNBOUND | WQ_MEM_RECLAIM, WQ_UNBOUND_MAX_ACTIVE);
	return ib_gid_wq ? 0 : -ENOMEM;
}

void ib_gid_wq_exit(void)
{
	destroy_workqueue(ib_gid_wq);
}

/*
 * The worker visits every address. There may be thousands once the table is full, so it then lets
 * changes gather.
 */
void ib_gid_table_schedule(struct ib_gid_table *table)
{
	if (READ_ONCE(table->overflows) && !READ_ONCE(table->retry_delay))
		queue_delayed_work(ib_gid_wq, &table->work, GATHERING_DELAY);
	else
		mod_delayed_work(ib_gid_wq, &table->work, 0);
}

/* Give @row to an address of @netdev, or with two NULLs take it from the one that has it. */
void ib_gid_row_set(struct ib_gid_table *table, struct gid_row *row, struct net_device *netdev,
		    const struct gid_address *address)
{
	ASSERT_RTNL();
	spin_lock_bh(&table->lock);
	table->changed |= gid_row_is_visible(row);
	if (address && memcmp(address, &row->address, sizeof(*address))) {
		row->address = *address;
		row->ready = false;
	}
	row->netdev = netdev;
	table->changed |= gid_row_is_visible(row);
	spin_unlock_bh(&table->lock);
}

/* Copy an InfiniBand port's GIDs, of which those of zeros are empty. Returns true if any is new. */
bool ib_gid_table_store(struct ib_gid_table *table, const struct in6_addr *gids)
{
	bool changed = false;

	spin_lock_bh(&table->lock);
	gid_for_each_row(row, table) {
		const struct in6_addr *gid = gids++;

		if (ipv6_addr_equal(gid, &row->address.addr))
			continue;
		changed = true;
		row->address = (struct gid_address){ .addr = *gid, .vlan = IB_NO_VLAN };
		row->entries->gid.addr = *gid;
		row->entries->gid.vlan = IB_NO_VLAN;
		row->ready = !ipv6_addr_any(gid);
	}
	spin_unlock_bh(&table->lock);
	return changed;
}

static struct ib_gid_table *table_of(const struct ib_gid *gid)
{
	return container_of(gid, struct gid_entry, gid)->table;
}

struct ib_device *ib_gid_device(const struct ib_gid *gid)
{
	return table_of(gid)->ibdev;
}
EXPORT_SYMBOL_GPL(ib_gid_device);

static struct gid_row *row_of(const struct ib_gid *gid)
{
	return &table_of(gid)->rows[gid->index / table_of(gid)->num_types];
}

/* The entry at a place that a user has named, whether it is empty or not */
static const struct ib_gid *find_entry(struct ib_device *ibdev, u32 port, u32 index)
{
	struct ib_gid_table *table;
	u32 len;

	if (!ib_port_has_queues(ibdev, port) || index >= ibdev->attr.gid_table_len)
		return ERR_PTR(-EINVAL);
	table = ibdev->ports[array_index_nospec(port - 1, ibdev->num_ports)].gids;
	len = table ? table->num_rows * table->num_types : 0;
	if (index >= len)
		return ERR_PTR(-ENODATA);
	index = array_index_nospec(index, len);
	return &table->rows[index / table->num_types].entries[index % table->num_types].gid;
}

static bool is_visible_in(const struct ib_gid *gid, const struct net *net)
{
	lockdep_assert_held(&table_of(gid)->lock);
	return gid_row_is_visible(row_of(gid)) &&
	       (ib_gid_is_infiniband(gid) || net_eq(dev_net(row_of(gid)->netdev), net));
}

/* ib_gid_query(), which also fills @netdev_name with up to IFNAMSIZ bytes. */
int ib_gid_query_named(struct ib_device *ibdev, u32 port, u32 index, const struct net *net,
		       struct ib_uverbs_gid_entry *entry, char *netdev_name)
{
	const struct ib_gid *gid = find_entry(ibdev, port, index);
	bool visible;

	if (IS_ERR(gid))
		return PTR_ERR(gid);

	spin_lock_bh(&table_of(gid)->lock);
	visible = is_visible_in(gid, net);
	if (visible) {
		const struct net_device *netdev = row_of(gid)->netdev;

		*entry = (struct ib_uverbs_gid_entry){
			.gid_index = index,
			.port_num = port,
			.gid_type = gid->type,
			.netdev_ifindex = netdev ? netdev->ifindex : 0,
		};
		memcpy(entry->gid, &gid->addr, sizeof(entry->gid));
		strscpy(netdev_name, netdev ? netdev->name : "", IFNAMSIZ);
	}
	spin_unlock_bh(&table_of(gid)->lock);
	return visible ? 0 : -ENODATA;
}

/**
 * ib_gid_query() - describe an entry in the terms of the user ABI
 * @ibdev: a device to which the caller is attached
 * @port: any number
 * @index: any number
 * @net: the namespace that is asking
 * @entry: the result
 *
 * Return: 0, -EINVAL for a bad port or index, or -ENODATA if the entry is empty
 * or another namespace's.
 */
int ib_gid_query(struct ib_device *ibdev, u32 port, u32 index, const struct net *net,
		 struct ib_uverbs_gid_entry *entry)
{
	char name[IFNAMSIZ];

	return ib_gid_query_named(ibdev, port, index, net, entry, name);
}
EXPORT_SYMBOL_GPL(ib_gid_query);

/**
 * ib_gid_get() - hold an entry, so that it stays in the card as it is
 * @ibdev: a device to which the caller is attached
 * @port: any number
 * @index: any number
 * @net: the namespace that is asking
 *
 * This holds neither the entry's netdev nor its namespace.
 *
 * Return: the entry, or as an ERR_PTR() one of ib_gid_query()'s errors.
 */
const struct ib_gid *ib_gid_get(struct ib_device *ibdev, u32 port, u32 index, const struct net *net)
{
	const struct ib_gid *gid = find_entry(ibdev, port, index);
	bool visible;

	if (IS_ERR(gid))
		return gid;

	spin_lock_bh(&table_of(gid)->lock);
	visible = is_visible_in(gid, net);
	if (visible)
		row_of(gid)->holders++;
	spin_unlock_bh(&table_of(gid)->lock);
	return visible ? gid : ERR_PTR(-ENODATA);
}
EXPORT_SYMBOL_GPL(ib_gid_get);

/**
 * ib_gid_put() - undo ib_gid_get()
 * @gid: the entry, or NULL
 */
void ib_gid_put(const struct ib_gid *gid)
{
	struct ib_gid_table *table;

	if (!gid)
		return;
	table = table_of(gid);
	spin_lock_bh(&table->lock);
	if (!--row_of(gid)->holders && !row_of(gid)->netdev && !ib_gid_is_infiniband(gid))
		ib_gid_table_schedule(table);
	spin_unlock_bh(&table->lock);
}
EXPORT_SYMBOL_GPL(ib_gid_put);

/* The netdev of an entry that is held, or NULL. The caller must dev_put() it soon. */
struct net_device *ib_gid_get_netdev(const struct ib_gid *gid)
{
	struct net_device *netdev;

	spin_lock_bh(&table_of(gid)->lock);
	netdev = row_of(gid)->netdev;
	dev_hold(netdev);
	spin_unlock_bh(&table_of(gid)->lock);
	return netdev;
}
EXPORT_SYMBOL_GPL(ib_gid_get_netdev);

/* Take another reference to an entry that is held. */
const struct ib_gid *ib_gid_hold(const struct ib_gid *gid)
{
	spin_lock_bh(&table_of(gid)->lock);
	row_of(gid)->holders++;
	spin_unlock_bh(&table_of(gid)->lock);
	return gid;
}
EXPORT_SYMBOL_GPL(ib_gid_hold);

static bool row_matches(const struct gid_row *row, const struct ib_gid_key *key)
{
	if (!gid_row_is_visible(row) || !ipv6_addr_equal(&row->address.addr, &key->addr))
		return false;
	if (!key->net)
		return row->address.vlan == key->vlan;
	return net_eq(dev_net(row->netdev), key->net) &&
	       (!key->ifindex || row->netdev->ifindex == key->ifindex);
}

/**
 * ib_gid_find() - hold the first entry that fits a description
 * @ibdev: a device to which the caller is attached
 * @port: one of its ports
 * @key: the description
 *
 * Return: the entry, for ib_gid_put(), or NULL.
 */
const struct ib_gid *ib_gid_find(struct ib_device *ibdev, u32 port, const struct ib_gid_key *key)
{
	struct ib_gid_table *table = ibdev->ports[port - 1].gids;
	const struct ib_gid *found = NULL;

	if (!table)
		return NULL;
	spin_lock_bh(&table->lock);
	gid_for_each_row(row, table) {
		for (u32 i = 0; i < table->num_types && !found; i++) {
			if (row->entries[i].gid.type == key->type && row_matches(row, key)) {
				found = &row->entries[i].gid;
				row->holders++;
			}
		}
	}
	spin_unlock_bh(&table->lock);
	return found;
}
EXPORT_SYMBOL_GPL(ib_gid_find);
