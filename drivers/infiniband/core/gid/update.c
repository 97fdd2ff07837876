// SPDX-License-Identifier: GPL-2.0
/* A GID table's creation and destruction, and the worker that keeps the card up to date. */
#include <linux/etherdevice.h>
#include <linux/noio.h>
#include <linux/rtnetlink.h>
#include <linux/slab.h>

#include "device/port.h"
#include "device/settings.h"
#include "gid/gid.h"

#define FIRST_RETRY_DELAY HZ
#define MAX_RETRY_DELAY (32 * HZ)

static const enum ib_uverbs_gid_type known_types[] = {
	IB_UVERBS_GID_TYPE_IB,
	IB_UVERBS_GID_TYPE_ROCE_V1,
	IB_UVERBS_GID_TYPE_ROCE_V2,
};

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
	table->changed |= gid_row_is_visible(row);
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
	WRITE_ONCE(table->overflows, !fits);
}

static void retry_later(struct ib_gid_table *table, int err)
{
	if (!table->retry_delay)
		ib_warn(table->ibdev, "port %u: cannot set a GID: %pe\n", table->port,
			ERR_PTR(err));
	WRITE_ONCE(table->retry_delay,
		   clamp(2 * table->retry_delay, FIRST_RETRY_DELAY, MAX_RETRY_DELAY));
	queue_delayed_work(ib_gid_wq, &table->work, table->retry_delay);
}

static void reconcile(struct work_struct *work)
{
	struct ib_gid_table *table = container_of(work, struct ib_gid_table, work.work);
	bool changed;
	int err = 0;

	guard(noio)();
	assign_rows(table);
	gid_for_each_row(row, table)
		err = update_card(table, row) ?: err;
	if (err)
		retry_later(table, err);
	else
		WRITE_ONCE(table->retry_delay, 0);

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

	for (int i = 0; i < ARRAY_SIZE(known_types) && num_types < GID_MAX_TYPES; i++)
		if (ibdev->attr.gid_types & BIT(known_types[i]))
			types[num_types++] = known_types[i];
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
	INIT_LIST_HEAD(&table->link);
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

/* Start from the addresses of the previous device's table, so that each gets its old index. */
static void recall_addresses(struct ib_gid_table *table, struct ib_saved_port *saved)
{
	for (u32 i = 0; saved->gids && i < min(table->num_rows, saved->gids->num_rows); i++)
		table->rows[i].address = saved->gids->rows[i].address;
	kvfree(saved->gids);
	saved->gids = NULL;
}

/* RoCE's tables are filled when this returns. ib_gid_tables_destroy() follows even a failure. */
int ib_gid_tables_create(struct ib_device *ibdev)
{
	if (!ibdev->ops || !ibdev->attr.gid_table_len)
		return 0;

	for (u32 port = 1; ib_port_has_queues(ibdev, port); port++) {
		struct ib_gid_table *table = alloc_table(ibdev, port);

		if (IS_ERR(table))
			return PTR_ERR(table);
		if (ibdev->attr.is_infiniband) {
			ib_port_set_gids(ibdev, port, table);
			continue;
		}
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
		if (ibdev->attr.is_infiniband)
			kvfree(table);
		else
			ibdev->ports[port - 1].saved->gids = table;
	}
}
