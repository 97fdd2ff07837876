/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inside ib_core. The lock order is
 *
 *	registration_lock (device.c)
 *	  ib_devices_rwsem
 *	  a GID table's worker, which registration waits for
 *	    RTNL
 *	      ib_device.update_lock
 *	        ib_device.lock
 *	      the list of GID tables (gid_notify.c)
 *	        ib_gid_table.lock
 *
 * So a driver may update its ports under RTNL, but not register or unregister.
 * ib_counters.lock comes before a driver's locks, net_rwsem after update_lock, and
 * ib_resources.lock nests with no other.
 */
#ifndef _IB_CORE_H
#define _IB_CORE_H

#include <linux/netdevice.h>
#include <linux/rwsem.h>
#include <rdma/ib_client.h>
#include <rdma/ib_port.h>

/*
 * ib_device.lock protects @status and @tracker, and update_lock @toggled and
 * @moved. @gids changes under update_lock, while there is no client and no sysfs file.
 */
struct ib_port {
	struct ib_port_status status;
	netdevice_tracker tracker;
	bool toggled;
	bool moved;
	struct kobject *dir;
	struct kobject *counter_dirs[2];
	struct ib_gid_table *gids;
	struct ib_gid_sysfs *gid_sysfs;
};

/* device.c. The lookups give a reference, which does not keep the device registered. */
extern struct rw_semaphore ib_devices_rwsem;
struct ib_device *ib_device_get(u32 index);
struct ib_device *ib_device_get_from(unsigned long index);
int ib_device_get_chardev(struct ib_device *ibdev, const char *client, struct ib_chardev *chardev);
void ib_device_release(struct device *dev);

/* port.c */
struct net_device *ib_port_get_netdev(struct ib_device *ibdev, u32 port);
void ib_ports_drop_netdevs(struct ib_device *ibdev);
void ib_port_set_gids(struct ib_device *ibdev, u32 port, struct ib_gid_table *gids);
void ib_announce(struct ib_device *ibdev, bool registered);
void ib_raise_event(struct ib_device *ibdev, enum ib_event_type type, u32 port);

/* sysfs.c */
extern const struct class ib_class;
extern const struct attribute_group ib_device_group;
int ib_sysfs_add_ports(struct ib_device *ibdev);
void ib_sysfs_remove_ports(struct ib_device *ibdev);

/* netlink.c */
int ib_netlink_init(void);
void ib_netlink_exit(void);
struct sock *ib_netlink_socket(const struct net *net);

/* nldev.c */
int nldev_receive(struct sk_buff *skb, struct nlmsghdr *nlh, struct netlink_ext_ack *extack);

/* nldev_monitor.c. Both may sleep. */
void nldev_notify_device(const struct ib_device *ibdev, bool registered);
void nldev_notify_netdev(const struct ib_device *ibdev, u32 port, const struct net_device *netdev);

#endif
