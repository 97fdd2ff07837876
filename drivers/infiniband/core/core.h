/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inside ib_core. The lock order is
 *
 *	registration_lock (device.c)
 *	  ib_devices_rwsem
 *	    ib_device.update_lock
 *	      ib_device.lock
 *
 * None of them is held while waiting for RTNL.
 */
#ifndef _IB_CORE_H
#define _IB_CORE_H

#include <linux/netdevice.h>
#include <linux/rwsem.h>
#include <rdma/ib_client.h>
#include <rdma/ib_port.h>

/* ib_device.lock protects @status and @tracker, and update_lock @toggled. */
struct ib_port {
	struct ib_port_status status;
	netdevice_tracker tracker;
	bool toggled;
	struct kobject *dir;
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

/* sysfs.c */
extern const struct class ib_class;
extern const struct attribute_group ib_device_group;
int ib_sysfs_add_ports(struct ib_device *ibdev);
void ib_sysfs_remove_ports(struct ib_device *ibdev);

/* netlink.c */
extern struct pernet_operations ib_netlink_net_ops;

/* nldev.c */
int nldev_receive(struct sk_buff *skb, struct nlmsghdr *nlh, struct netlink_ext_ack *extack);

#endif
