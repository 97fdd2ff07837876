// SPDX-License-Identifier: GPL-2.0
/* A driver's reports of its ports' state, and who is told of the differences. */
#include <linux/cleanup.h>
#include <linux/noio.h>

#include "device/port.h"
#include "device/port_update.h"
#include "device/trace.h"
#include "gid/gid.h"
#include "nldev/monitor.h"

/* Tell monitors that a device, with its netdevs, has come or gone. */
void ib_device_announce(struct ib_device *ibdev, bool registered)
{
	guard(mutex_noio)(&ibdev->update_lock);
	ibdev->announced = registered;
	if (registered)
		nldev_notify_device(ibdev, true);
	for (u32 i = 0; i < ibdev->num_ports; i++) {
		const struct net_device *netdev = ibdev->ports[i].status.netdev;

		if (netdev)
			nldev_notify_netdev(ibdev, i + 1, registered ? netdev : NULL);
	}
	if (!registered)
		nldev_notify_device(ibdev, false);
}

/**
 * ib_update_ports() - give the core the present state of all of a device's ports
 * @ibdev: the device, which need not be registered yet
 * @status: one element for each port
 *
 * The driver need not know what changed. The core stores all the ports at once
 * and only then raises events: one for each port that came or went, and one
 * %IB_EVENT_DEVICE_SPEED_CHANGE if any effective speed differs.
 *
 * Context: May sleep.
 */
void ib_update_ports(struct ib_device *ibdev, const struct ib_port_status *status)
{
	bool speed_changed = false;

	guard(mutex_noio)(&ibdev->update_lock);

	spin_lock(&ibdev->lock);
	for (u32 i = 0; i < ibdev->num_ports; i++) {
		struct ib_port *port = &ibdev->ports[i];
		u32 was = ib_effective_speed(&port->status), now = ib_effective_speed(&status[i]);

		if (was != now)
			trace_rdma_port_speed(ibdev, i + 1, was * IB_SPEED_UNIT_MBPS,
					      now * IB_SPEED_UNIT_MBPS);
		speed_changed |= was != now;
		port->state_changed = port->status.active != status[i].active;
		port->netdev_changed = port->status.netdev != status[i].netdev;
		if (port->gids && port->netdev_changed)
			ib_gid_table_schedule(port->gids);
		ib_port_set_netdev(port, status[i].netdev);
		port->status = status[i];
	}
	spin_unlock(&ibdev->lock);

	for (u32 i = 0; i < ibdev->num_ports; i++) {
		if (ibdev->ports[i].netdev_changed && ibdev->announced)
			nldev_notify_netdev(ibdev, i + 1, status[i].netdev);
		if (ibdev->ports[i].state_changed)
			ib_raise_event(ibdev,
				       status[i].active ? IB_EVENT_PORT_ACTIVE : IB_EVENT_PORT_ERR,
				       i + 1);
	}
	if (speed_changed)
		ib_raise_event(ibdev, IB_EVENT_DEVICE_SPEED_CHANGE, 0);
}
EXPORT_SYMBOL_GPL(ib_update_ports);
