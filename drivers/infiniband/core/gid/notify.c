// SPDX-License-Identifier: GPL-2.0
/* Wakes a GID table's worker when its port's netdev, or one above it, changes. */
#include <linux/inetdevice.h>
#include <net/addrconf.h>

#include "gid/gid.h"

static DEFINE_SPINLOCK(tables_lock);
static LIST_HEAD(tables);

void ib_gid_follow(struct ib_gid_table *table)
{
	spin_lock_bh(&tables_lock);
	list_add(&table->link, &tables);
	spin_unlock_bh(&tables_lock);
}

void ib_gid_unfollow(struct ib_gid_table *table)
{
	spin_lock_bh(&tables_lock);
	list_del(&table->link);
	spin_unlock_bh(&tables_lock);
}

static int wake_tables_of(struct net_device *netdev, struct netdev_nested_priv *unused)
{
	struct ib_gid_table *table;

	spin_lock_bh(&tables_lock);
	list_for_each_entry(table, &tables, link)
		if (READ_ONCE(table->base) == netdev)
			ib_gid_table_schedule(table);
	spin_unlock_bh(&tables_lock);
	return 0;
}

static void wake_tables_below(struct net_device *netdev)
{
	wake_tables_of(netdev, NULL);
	rcu_read_lock();
	netdev_walk_all_lower_dev_rcu(netdev, wake_tables_of, NULL);
	rcu_read_unlock();
}

/* This cannot wait for the worker: rows hold no reference to their netdev. */
static void forget_netdev(const struct net_device *netdev)
{
	struct ib_gid_table *table;

	spin_lock_bh(&tables_lock);
	list_for_each_entry(table, &tables, link) {
		gid_for_each_row(row, table) {
			if (row->netdev != netdev)
				continue;
			ib_gid_row_set(table, row, NULL, NULL);
			ib_gid_table_schedule(table);
		}
	}
	spin_unlock_bh(&tables_lock);
}

static int netdev_event(struct notifier_block *nb, unsigned long event, void *info)
{
	struct net_device *netdev = netdev_notifier_info_to_dev(info);

	switch (event) {
	case NETDEV_UNREGISTER: /* A move to another namespace sends this and NETDEV_REGISTER. */
		forget_netdev(netdev);
		break;
	case NETDEV_REGISTER:
	case NETDEV_CHANGEADDR:
	case NETDEV_CHANGEUPPER:
		wake_tables_below(netdev);
		break;
	}
	return NOTIFY_DONE;
}

static int ipv4_event(struct notifier_block *nb, unsigned long event, void *data)
{
	const struct in_ifaddr *ifa = data;

	wake_tables_below(ifa->ifa_dev->dev);
	return NOTIFY_DONE;
}

/* This one may come in a softirq, and without RTNL. */
static int ipv6_event(struct notifier_block *nb, unsigned long event, void *data)
{
	const struct inet6_ifaddr *ifa = data;

	wake_tables_below(ifa->idev->dev);
	return NOTIFY_DONE;
}

static struct notifier_block netdev_nb = { .notifier_call = netdev_event };
static struct notifier_block ipv4_nb = { .notifier_call = ipv4_event };
static struct notifier_block ipv6_nb = { .notifier_call = ipv6_event };

int ib_gid_notify_init(void)
{
	int err = register_netdevice_notifier(&netdev_nb);

	if (err)
		return err;
	/* These fail only for a block that is on the chain already. */
	register_inetaddr_notifier(&ipv4_nb);
	register_inet6addr_notifier(&ipv6_nb);
	return 0;
}

void ib_gid_notify_exit(void)
{
	unregister_inet6addr_notifier(&ipv6_nb);
	unregister_inetaddr_notifier(&ipv4_nb);
	unregister_netdevice_notifier(&netdev_nb);
}
