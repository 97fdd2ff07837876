/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inside ib_core. The lock order is
 *
 *	ib_device.attach_lock
 *	  ib_registration_lock
 *	    ib_devices_rwsem, ib_device.update_lock
 *	  a GID table's worker, which registration waits for
 *	    RTNL
 *	      ib_device.update_lock
 *	        ib_device.lock
 *	      the list of GID tables (gid/notify.c)
 *	        ib_gid_table.lock
 *
 * So a driver may update its ports under RTNL, but not register or unregister.
 * net_rwsem comes after update_lock, and ib_resources.lock nests with no other.
 * counters.h has the order of the counters' locks.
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
	struct ib_saved_port *saved;
};

/*
 * device.c. All that may wait for a card is done under that device's attach_lock alone.
 * ib_registration_lock covers names, namespaces, settings and sysfs, and is never held
 * over a call to a driver or a client. Readers take only ib_devices_rwsem, which covers
 * what is published, the devices' names and the lists of clients.
 */
extern struct mutex ib_registration_lock;
extern struct rw_semaphore ib_devices_rwsem;
extern struct xarray ib_devices;

/*
 * These give a reference, which does not keep the device registered. They find what
 * is published in @net, or if that is NULL any device.
 */
struct ib_device *ib_device_get(u32 index, const struct net *net);
struct ib_device *ib_device_get_from(unsigned long index, const struct net *net);

bool ib_device_is_registered(const struct ib_device *ibdev);
bool ib_device_is_published(const struct ib_device *ibdev);
int ib_device_rename(struct ib_device *ibdev, const char *name, struct netlink_ext_ack *extack);
int ib_device_move(struct ib_device *ibdev, struct net *net);
void ib_device_evict(struct ib_device *ibdev);

/* client.c. The first two need the device's attach_lock. */
int ib_clients_attach(struct ib_device *ibdev);
void ib_clients_detach(struct ib_device *ibdev);
int ib_device_get_chardev(struct ib_device *ibdev, const char *client, struct ib_chardev *chardev);

/* netns.c */
bool ib_devices_are_shared(void);
int ib_set_shared(bool shared, struct netlink_ext_ack *extack);
int ib_device_set_netns(struct ib_device *ibdev, struct net *net, struct netlink_ext_ack *extack);
int ib_netns_init(void);
void ib_netns_exit(void);

/* port.c */
struct net_device *ib_port_get_netdev(struct ib_device *ibdev, u32 port);
void ib_ports_drop_netdevs(struct ib_device *ibdev);
void ib_port_set_gids(struct ib_device *ibdev, u32 port, struct ib_gid_table *gids);
void ib_announce(struct ib_device *ibdev, bool registered);
void ib_raise_event(struct ib_device *ibdev, enum ib_event_type type, u32 port);

/* sysfs.c */
int ib_sysfs_set_class(bool shared);
void ib_sysfs_drop_class(void);
int ib_sysfs_add(struct ib_device *ibdev);
void ib_sysfs_announce(struct ib_device *ibdev);
void ib_sysfs_remove(struct ib_device *ibdev);

/* netlink.c */
int ib_netlink_init(void);
void ib_netlink_exit(void);
struct sock *ib_netlink_socket(const struct net *net);

/* nldev.c */
int nldev_receive(struct sk_buff *skb, struct nlmsghdr *nlh, struct netlink_ext_ack *extack);

/* nldev/monitor.c. All may sleep. */
void nldev_notify_rename(const struct ib_device *ibdev);
void nldev_notify_device(const struct ib_device *ibdev, bool registered);
void nldev_notify_netdev(const struct ib_device *ibdev, u32 port, const struct net_device *netdev);

#endif
