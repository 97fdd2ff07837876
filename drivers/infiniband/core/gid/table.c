// SPDX-License-Identifier: GPL-2.0
/* A GID table's life, its users, and the worker that keeps the card up to date. */
#include <linux/etherdevice.h>
#include <linux/nospec.h>
#include <linux/rtnetlink.h>
#include <linux/slab.h>
#include <net/ipv6.h>

#include "gid/gid.h"
#include "device/settings.h"

#define FIRST_RETRY_DELAY HZ
#define MAX_RETRY_DELAY (32 * HZ)

static const enum ib_uverbs_gid_type roce_types[GID_MAX_TYPES] = {
	IB_UVERBS_GID_TYPE_ROCE_V1,
	IB_UVERBS_GID_TYPE_ROCE_V2,
};

static bool is_visible(const struct gid_row *row)
{
	return row->netdev && row->ready;
}

void ib_gid_table_schedule(struct ib_gid_table *table)
{
	mod_delayed_work(system_dfl_wq, &table->work, 0);
}

/* Give @row to an address of @netdev, or with two NULLs take it from the one that has it. */
void ib_gid_row_set(struct ib_gid_table *table, struct gid_row *row, struct net_device *netdev,
		    const struct gid_address *address)
{
	ASSERT_RTNL();
	spin_lock_bh(&table->lock);
	table->changed |= is_visible(row);
	if (address && memcmp(address, &row->address, sizeof(*address))) {
		row->address = *address;
		row->ready = false;
	}
	row->netdev = netdev;
	table->changed |= is_visible(row);
	spin_unlock_bh(&table->lock);
}

static void clear_entries(struct ib_gid_table *table, struct gid_row *row, u32 count)
{
	while (count--)
		table->ibdev->ops->clear_gid(table->ibdev, &row->entries[count].gid);
	row->written = false;
}

static int write_entries(struct ib_gid_table *table, struct gid_row *row)
{
	for (u32 i = 0; i < table->num_types; i++) {
		struct ib_gid *gid = &row->entries[i].gid;
		int err;

		gid->addr = row->address.addr;
		gid->vlan = row->address.vlan;
		ether_addr_copy(gid->mac, row->address.mac);
		err = table->ibdev->ops->set_gid(table->ibdev, gid);
		if (err) {
			clear_entries(table, row, i);
			return err;
		}
	}
	row->written = true;
	return 0;
}

/* A row that is held stays in the card, so that its QPs outlast the loss of their address. */
static int update_card(struct ib_gid_table *table, struct gid_row *row)
{
	bool wanted, ready;
	int err;

	spin_lock_bh(&table->lock);
	wanted = row->netdev || row->holders;
	row->ready &= wanted;
	ready = row->ready;
	spin_unlock_bh(&table->lock);
	if (ready)
		return 0;

	if (row->written)
		clear_entries(table, row, table->num_types);
	if (!wanted)
		return 0;
	err = write_entries(table, row);
	if (err)
		return err;

	spin_lock_bh(&table->lock);
	row->ready = true;
	table->changed |= is_visible(row);
	spin_unlock_bh(&table->lock);
	return 0;
}

static void assign_rows(struct ib_gid_table *table)
{
	struct net_device *base;
	bool fits;

	rtnl_lock();
	base = ib_port_get_netdev(table->ibdev, table->port);
	WRITE_ONCE(table->base, base);
	fits = ib_gid_assign_rows(table, base);
	dev_put(base);
	rtnl_unlock();

	if (!fits && !table->overflows)
		ib_warn(table->ibdev, "port %u: the GID table is full\n", table->port);
	table->overflows = !fits;
}

static void retry_later(struct ib_gid_table *table, int err)
{
	if (!table->retry_delay)
		ib_warn(table->ibdev, "port %u: cannot set a GID: %pe\n", table->port,
			ERR_PTR(err));
	table->retry_delay = clamp(2 * table->retry_delay, FIRST_RETRY_DELAY, MAX_RETRY_DELAY);
	queue_delayed_work(system_dfl_wq, &table->work, table->retry_delay);
}

static void reconcile(struct work_struct *work)
{
	struct ib_gid_table *table = container_of(work, struct ib_gid_table, work.work);
	bool changed;
	int err = 0;

	assign_rows(table);
	gid_for_each_row(row, table)
		err = update_card(table, row) ?: err;
	if (err)
		retry_later(table, err);
	else
		table->retry_delay = 0;

	spin_lock_bh(&table->lock);
	changed = table->changed;
	table->changed = false;
	spin_unlock_bh(&table->lock);
	if (changed)
		ib_raise_event(table->ibdev, IB_EVENT_GID_CHANGE, table->port);
}

static struct ib_gid_table *alloc_table(struct ib_device *ibdev, u32 port)
{
	enum ib_uverbs_gid_type types[GID_MAX_TYPES];
	struct ib_gid_table *table;
	u32 num_types = 0, num_rows, index = 0;

	for (int i = 0; i < GID_MAX_TYPES; i++)
		if (ibdev->attr.gid_types & BIT(roce_types[i]))
			types[num_types++] = roce_types[i];
	if (!num_types || ibdev->attr.gid_table_len < num_types)
		return ERR_PTR(-EINVAL);

	num_rows = ibdev->attr.gid_table_len / num_types;
	table = kvzalloc(struct_size(table, rows, num_rows), GFP_KERNEL);
	if (!table)
		return ERR_PTR(-ENOMEM);
	table->ibdev = ibdev;
	table->port = port;
	table->num_types = num_types;
	table->num_rows = num_rows;
	spin_lock_init(&table->lock);
	INIT_DELAYED_WORK(&table->work, reconcile);

	gid_for_each_row(row, table)
		for (u32 i = 0; i < num_types; i++)
			row->entries[i] = (struct gid_entry){
				.gid = { .type = types[i], .port = port, .index = index++ },
				.table = table,
			};
	return table;
}

/* Rows that remember their last device's addresses give each its old index. */
static void recall_addresses(struct ib_gid_table *table, struct ib_saved_port *saved)
{
	for (u32 i = 0; saved->gids && i < min(table->num_rows, saved->gids->num_rows); i++)
		table->rows[i].address = saved->gids->rows[i].address;
	kvfree(saved->gids);
	saved->gids = NULL;
}

/* The tables are filled when this returns. ib_gid_tables_destroy() follows even a failure. */
int ib_gid_tables_create(struct ib_device *ibdev)
{
	if (!ibdev->ops || !ibdev->attr.gid_table_len)
		return 0;

	for (u32 port = 1; ib_port_has_queues(ibdev, port); port++) {
		struct ib_gid_table *table = alloc_table(ibdev, port);

		if (IS_ERR(table))
			return PTR_ERR(table);
		recall_addresses(table, ibdev->ports[port - 1].saved);
		ib_port_set_gids(ibdev, port, table);
		ib_gid_follow(table);
		ib_gid_table_schedule(table);
		flush_delayed_work(&table->work);
	}
	return 0;
}

void ib_gid_tables_destroy(struct ib_device *ibdev)
{
	for (u32 port = 1; port <= ibdev->num_ports; port++) {
		struct ib_gid_table *table = ibdev->ports[port - 1].gids;

		if (!table)
			continue;
		ib_port_set_gids(ibdev, port, NULL);
		ib_gid_unfollow(table);
		disable_delayed_work_sync(&table->work);
		gid_for_each_row(row, table) {
			WARN_ON(row->holders);
			if (row->written)
				clear_entries(table, row, table->num_types);
		}
		ibdev->ports[port - 1].saved->gids = table;
	}
}

static struct ib_gid_table *table_of(const struct ib_gid *gid)
{
	return container_of(gid, struct gid_entry, gid)->table;
}

struct ib_device *ib_gid_device(const struct ib_gid *gid)
{
	return table_of(gid)->ibdev;
}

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
	return is_visible(row_of(gid)) && net_eq(dev_net(row_of(gid)->netdev), net);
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
		*entry = (struct ib_uverbs_gid_entry){
			.gid_index = index,
			.port_num = port,
			.gid_type = gid->type,
			.netdev_ifindex = row_of(gid)->netdev->ifindex,
		};
		memcpy(entry->gid, &gid->addr, sizeof(entry->gid));
		strscpy(netdev_name, row_of(gid)->netdev->name, IFNAMSIZ);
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
	if (!--row_of(gid)->holders && !row_of(gid)->netdev)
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
	if (!is_visible(row) || !ipv6_addr_equal(&row->address.addr, &key->addr))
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
