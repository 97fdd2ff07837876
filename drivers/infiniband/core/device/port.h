/* SPDX-License-Identifier: GPL-2.0 */
/* Inside ib_core: a device's ports. */
#ifndef _IB_CORE_PORT_H
#define _IB_CORE_PORT_H

#include <linux/netdevice.h>
#include <rdma/ib_port.h>

#include "mad/counters.h"

/* The unit of a port's speed in the verbs */
#define IB_SPEED_UNIT_MBPS 100

/**
 * struct ib_port - what the core keeps for a port
 * @status: the driver's last report; under ib_device.lock
 * @tracker: of the reference to the netdev in @status
 * @state_changed: that report took the port up or down; under ib_device.update_lock
 * @netdev_changed: it named another netdev; under the same lock
 * @dir: ports/N in sysfs; a representor has none
 * @counter_dirs: hw_counters and counters, below @dir
 * @gids: its GID table; changes under update_lock, while there is no client and no sysfs file
 * @gid_sysfs: that table's files
 * @saved: what the port's successor inherits
 * @pkeys: an InfiniBand port's P_Key table; under ib_device.lock
 * @sa: its client of subnet administration
 * @mad_lock: protects @mad, and is held while the card makes or destroys QP 1
 * @mad: its QP 1, while it has an agent
 * @mad_counters: by &enum ib_mad_counter
 */
struct ib_port {
	struct ib_port_status status;
	netdevice_tracker tracker;
	bool state_changed;
	bool netdev_changed;
	struct kobject *dir;
	struct kobject *counter_dirs[2];
	struct ib_gid_table *gids;
	struct ib_gid_sysfs *gid_sysfs;
	struct ib_saved_port *saved;
	u16 *pkeys;
	struct ib_sa *sa;
	struct mutex mad_lock; /* see above */
	struct ib_mad_port *mad;
	atomic_long_t mad_counters[IB_MAD_COUNTERS];
};

/* An InfiniBand device has only this one. */
#define IB_ONLY_PORT 1

u32 ib_effective_speed(const struct ib_port_status *status);
struct net_device *ib_port_get_netdev(struct ib_device *ibdev, u32 port);
void ib_port_set_netdev(struct ib_port *port, struct net_device *netdev);
void ib_ports_drop_netdevs(struct ib_device *ibdev);
void ib_port_set_gids(struct ib_device *ibdev, u32 port, struct ib_gid_table *gids);
void ib_raise_event(struct ib_device *ibdev, enum ib_event_type type, u32 port);

#endif
