/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inside ib_core: GID tables.
 *
 * A table has a row for each address, and a row has an entry for each GID type.
 * With RoCE v1 and v2, row n is the indices 2n and 2n + 1. Row 0 is kept for the
 * default GID. A row remembers its address after losing it, until another
 * address needs the row.
 *
 * Whatever may have changed, a worker does the same two things. Under RTNL, it
 * gives the rows to the addresses that exist now. Then, without RTNL, it makes
 * the card agree.
 *
 * On InfiniBand the card leads instead. A row is one entry, has no netdev, and is a copy of the
 * card's.
 */
#ifndef _IB_CORE_GID_H
#define _IB_CORE_GID_H

#include <linux/netdevice.h>
#include <linux/workqueue.h>
#include <rdma/ib_gid.h>

#define GID_MAX_TYPES 2
#define GID_DEFAULT_ROW 0

struct gid_address {
	struct in6_addr addr;
	u8 mac[ETH_ALEN] __aligned(2);
	u16 vlan;
};

struct gid_entry {
	struct ib_gid gid;
	struct ib_gid_table *table;
};

/**
 * struct gid_row - the entries of one address
 * @address: the present or the last one; it changes only while nobody holds the row
 * @netdev: The netdev that has @address, or NULL. This is no reference: it is
 *	cleared as the netdev unregisters or leaves its namespace.
 * @holders: references to @entries; none is taken while @netdev is NULL
 * @ready: the card has @address
 * @written: the card has @entries, which may still be an earlier address's
 * @seen: the present walk has met @address
 * @walk_link: in the present walk's hash table
 * @entries: what the driver and holders see
 *
 * Changing @address or @netdev takes both RTNL and the table's lock. That lock
 * also covers @holders and @ready. The rest is the worker's alone.
 */
struct gid_row {
	struct gid_address address;
	struct net_device *netdev;
	unsigned int holders;
	bool ready;
	bool written;
	bool seen;
	struct hlist_node walk_link;
	struct gid_entry entries[GID_MAX_TYPES];
};

/**
 * struct ib_gid_table - a port's table
 * @ibdev: the device
 * @port: the port
 * @num_types: entries in a row
 * @num_rows: the length of @rows
 * @link: in the list of tables that follow their netdevs
 * @base: the port's netdev as the worker last saw it; only ever compared
 * @work: the worker
 * @retry_delay: how long it waits after the card's last refusal, or 0
 * @overflows: some address has no row
 * @lock: see &struct gid_row; taken with softirqs off, in which the IPv6 notifier can run
 * @changed: users can see a difference that no event has announced; under @lock
 * @rows: the rows
 */
struct ib_gid_table {
	struct ib_device *ibdev;
	u32 port;
	u32 num_types;
	u32 num_rows;
	struct list_head link;
	const struct net_device *base;
	struct delayed_work work;
	unsigned long retry_delay;
	bool overflows;
	spinlock_t lock; /* see above */
	bool changed;
	struct gid_row rows[] __counted_by(num_rows);
};

#define gid_for_each_row(row, table)                                                               \
	for (typeof(&*(table)->rows) row = (table)->rows; row < (table)->rows + (table)->num_rows; \
	     row++)

/* Users see an entry only once the card has it. */
static inline bool gid_row_is_visible(const struct gid_row *row)
{
	return (row->netdev || ib_gid_is_infiniband(&row->entries->gid)) && row->ready;
}

/* gid/update.c */
int ib_gid_tables_create(struct ib_device *ibdev);
void ib_gid_tables_destroy(struct ib_device *ibdev);

/* gid/table.c */
extern struct workqueue_struct *ib_gid_wq;
int ib_gid_wq_init(void);
void ib_gid_wq_exit(void);
bool ib_gid_table_store(struct ib_gid_table *table, const struct in6_addr *gids);
void ib_gid_table_schedule(struct ib_gid_table *table);
void ib_gid_row_set(struct ib_gid_table *table, struct gid_row *row, struct net_device *netdev,
		    const struct gid_address *address);
int ib_gid_query_named(struct ib_device *ibdev, u32 port, u32 index, const struct net *net,
		       struct ib_uverbs_gid_entry *entry, char *netdev_name);

/* gid/assign.c */
bool ib_gid_assign_rows(struct ib_gid_table *table, struct net_device *base);

/* gid/notify.c */
int ib_gid_notify_init(void);
void ib_gid_notify_exit(void);
void ib_gid_follow(struct ib_gid_table *table);
void ib_gid_unfollow(struct ib_gid_table *table);

/* gid/resolve.c */
int ib_gid_resolve_init(void);
void ib_gid_resolve_exit(void);
void ib_gid_resolve_wake(void);

/* gid/sysfs.c */
int ib_gid_sysfs_add(struct ib_device *ibdev, u32 port);
void ib_gid_sysfs_remove(struct ib_device *ibdev, u32 port);

#endif
