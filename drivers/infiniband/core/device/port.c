// SPDX-License-Identifier: GPL-2.0
/* Reading a port's state in InfiniBand's terms, and raising its events. */
#include <linux/cleanup.h>
#include <net/bonding.h>
#include <uapi/rdma/ib_user_ioctl_verbs.h>

#include "device/port.h"

#define CREATE_TRACE_POINTS
#include "device/trace.h"

/* IPv6, UDP, the base, XRC and atomic transport headers, and the ICRC */
#define ROCE_MAX_OVERHEAD (40 + 8 + 12 + 4 + 28 + 4)

/* What upstream shows for a link whose mode is unknown: 4X QDR */
#define UNKNOWN_LINK_MBPS 40000
#define UNKNOWN_LINK_LANES 4

static const struct ib_lane_speed {
	u16 speed;
	u16 code;
	const char *name;
} lane_speeds[] = {
	{ 25, BIT(0), "SDR" },	 { 50, BIT(1), "DDR" },	  { 100, BIT(2), "QDR" },
	{ 140, BIT(4), "FDR" },	 { 250, BIT(5), "EDR" },  { 500, BIT(6), "HDR" },
	{ 1000, BIT(7), "NDR" }, { 2000, BIT(8), "XDR" },
};

static const u8 width_codes[] = { [1] = BIT(0), [2] = BIT(4), [4] = BIT(1), [8] = BIT(2) };

static void describe_link(struct ib_port_attr *attr, u32 mbps, u32 lanes)
{
	const struct ib_lane_speed *lane = lane_speeds;

	if (!mbps || lanes >= ARRAY_SIZE(width_codes) || !width_codes[lanes]) {
		mbps = UNKNOWN_LINK_MBPS;
		lanes = UNKNOWN_LINK_LANES;
	}
	while (lane->speed * IB_SPEED_UNIT_MBPS < mbps / lanes &&
	       lane < &lane_speeds[ARRAY_SIZE(lane_speeds) - 1])
		lane++;

	attr->lanes = lanes;
	attr->width_code = width_codes[lanes];
	attr->lane_speed = lane->speed;
	attr->lane_code = lane->code;
	attr->lane_name = lane->name;
}

enum ib_mtu ib_path_mtu(u32 ethernet_mtu)
{
	enum ib_mtu mtu = IB_MTU_4096;

	while (mtu != IB_MTU_NONE && (128U << mtu) + ROCE_MAX_OVERHEAD > ethernet_mtu)
		mtu--;
	return mtu;
}
EXPORT_SYMBOL_GPL(ib_path_mtu);

/**
 * ib_port_query() - read a port's state, without asking its driver
 * @ibdev: the device
 * @port: a number for which ib_port_is_valid() holds
 * @attr: the result
 *
 * Context: Process context. Does not sleep.
 */
void ib_port_query(struct ib_device *ibdev, u32 port, struct ib_port_attr *attr)
{
	struct ib_port_status status;

	spin_lock(&ibdev->lock);
	status = ibdev->ports[port - 1].status;
	spin_unlock(&ibdev->lock);

	attr->state = status.active ? IB_PORT_ACTIVE : IB_PORT_DOWN;
	attr->phys_state = status.active ? IB_PORT_PHYS_LINK_UP : IB_PORT_PHYS_DISABLED;
	attr->vacant = !ib_port_has_queues(ibdev, port) && !status.netdev;
	attr->gid_table_len = ib_port_has_queues(ibdev, port) ? ibdev->attr.gid_table_len : 0;
	attr->cap_flags = attr->gid_table_len ? IB_UVERBS_PCF_IP_BASED_GIDS : 0;
	attr->active_mtu = ib_path_mtu(status.mtu);
	attr->speed = ib_effective_speed(&status);
	describe_link(attr, status.link_mbps, status.lanes);
}
EXPORT_SYMBOL_GPL(ib_port_query);

/* The caller must dev_put() the result. */
struct net_device *ib_port_get_netdev(struct ib_device *ibdev, u32 port)
{
	struct net_device *netdev;

	spin_lock(&ibdev->lock);
	netdev = ibdev->ports[port - 1].status.netdev;
	dev_hold(netdev);
	spin_unlock(&ibdev->lock);
	return netdev;
}

static bool bond_may_use(const struct net_device *netdev)
{
	struct slave *slave;

	guard(rcu)();
	/* IFF_SLAVE is set before this pointer and cleared after it, so it can be NULL. */
	slave = bond_slave_get_rcu(netdev);
	return slave && bond_is_active_slave(slave);
}

/* The ports of all of a bond's members have its addresses, but a standby must not be used. */
bool ib_port_can_send(struct ib_device *ibdev, u32 port)
{
	const struct ib_port_status *status = &ibdev->ports[port - 1].status;
	bool usable;

	spin_lock(&ibdev->lock);
	usable = status->active && status->netdev &&
		 (!netif_is_bond_slave(status->netdev) || bond_may_use(status->netdev));
	spin_unlock(&ibdev->lock);
	return usable;
}
EXPORT_SYMBOL_GPL(ib_port_can_send);

/* This needs ib_device.lock. */
void ib_port_set_netdev(struct ib_port *port, struct net_device *netdev)
{
	if (port->status.netdev == netdev)
		return;
	netdev_put(port->status.netdev, &port->tracker);
	netdev_hold(netdev, &port->tracker, GFP_ATOMIC);
	port->status.netdev = netdev;
}

void ib_ports_drop_netdevs(struct ib_device *ibdev)
{
	spin_lock(&ibdev->lock);
	for (u32 i = 0; i < ibdev->num_ports; i++)
		ib_port_set_netdev(&ibdev->ports[i], NULL);
	spin_unlock(&ibdev->lock);
}

void ib_port_set_gids(struct ib_device *ibdev, u32 port, struct ib_gid_table *gids)
{
	guard(mutex)(&ibdev->update_lock);
	ibdev->ports[port - 1].gids = gids;
}

void ib_raise_event(struct ib_device *ibdev, enum ib_event_type type, u32 port)
{
	struct ib_event event = { .type = type, .port = port };

	trace_rdma_event(ibdev, type, port);
	atomic_notifier_call_chain(&ibdev->events, type, &event);
}
