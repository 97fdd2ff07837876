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
	{ 1000, BIT(7), "NDR" }, { 2000, BIT(8), "XDR" }, { 100, BIT(3), "FDR10" },
};

static const u8 width_codes[] = {
	[1] = BIT(0), [2] = BIT(4), [4] = BIT(1), [8] = BIT(2), [12] = BIT(3)
};

/* Ethernet gets the first speed that is high enough, and so never FDR10. */
static const struct ib_lane_speed *find_lane_speed(u16 code, u32 mbps)
{
	const struct ib_lane_speed *fastest = lane_speeds;

	for (size_t i = 0; i < ARRAY_SIZE(lane_speeds); i++) {
		const struct ib_lane_speed *lane = &lane_speeds[i];

		if (code ? lane->code == code : lane->speed * IB_SPEED_UNIT_MBPS >= mbps)
			return lane;
		if (lane->speed > fastest->speed)
			fastest = lane;
	}
	return code ? lane_speeds : fastest;
}

/* An InfiniBand link has its speed before the SM has made the port active. */
u32 ib_effective_speed(const struct ib_port_status *status)
{
	if (status->info.state > IB_PORT_DOWN)
		return status->lanes * find_lane_speed(status->lane_code, 0)->speed;
	return status->active ? status->speed_mbps / IB_SPEED_UNIT_MBPS : 0;
}

static void describe_link(struct ib_port_attr *attr, const struct ib_port_status *status)
{
	u32 mbps = status->link_mbps, lanes = status->lanes;
	const struct ib_lane_speed *lane;

	if (!(mbps || status->lane_code) || lanes >= ARRAY_SIZE(width_codes) ||
	    !width_codes[lanes]) {
		mbps = UNKNOWN_LINK_MBPS;
		lanes = UNKNOWN_LINK_LANES;
	}
	lane = find_lane_speed(status->lane_code, mbps / lanes);
	attr->lanes = lanes;
	attr->width_code = width_codes[lanes];
	attr->lane_speed = lane->speed;
	attr->lane_code = lane->code;
	attr->lane_name = lane->name;
}

static enum ib_mtu largest_mtu(u32 bytes, u32 overhead)
{
	enum ib_mtu mtu = IB_MTU_4096;

	while (mtu != IB_MTU_NONE && (128U << mtu) + overhead > bytes)
		mtu--;
	return mtu;
}

enum ib_mtu ib_path_mtu(u32 ethernet_mtu)
{
	return largest_mtu(ethernet_mtu, ROCE_MAX_OVERHEAD);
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

	attr->subnet_prefix = status.subnet_prefix;
	attr->vacant = !ib_port_has_queues(ibdev, port) && !status.netdev;
	attr->gid_table_len = ib_port_has_queues(ibdev, port) ? ibdev->attr.gid_table_len : 0;
	attr->speed = ib_effective_speed(&status);
	describe_link(attr, &status);
	if (ibdev->attr.is_infiniband) {
		attr->info = status.info;
		attr->max_mtu = largest_mtu(status.max_mtu, 0);
		attr->active_mtu = largest_mtu(status.mtu, 0);
		attr->vl_code = order_base_2(status.max_vls) + 1;
		return;
	}
	attr->info = (struct ib_port_info){
		.state = status.active ? IB_PORT_ACTIVE : IB_PORT_DOWN,
		.phys_state = status.active ? IB_PORT_PHYS_LINK_UP : IB_PORT_PHYS_DISABLED,
		.cap_flags = attr->gid_table_len ? IB_UVERBS_PCF_IP_BASED_GIDS : 0,
	};
	attr->max_mtu = IB_MTU_4096;
	attr->active_mtu = ib_path_mtu(status.mtu);
	attr->vl_code = 0;
}
EXPORT_SYMBOL_GPL(ib_port_query);

/**
 * ib_port_read() - ib_port_query(), with an InfiniBand port's &struct ib_port_info from the card
 * @ibdev: a device to which the caller is attached
 * @port: a number for which ib_port_is_valid() holds
 * @attr: the result, which has the core's copy if the card does not answer
 *
 * Context: Sleeps.
 */
void ib_port_read(struct ib_device *ibdev, u32 port, struct ib_port_attr *attr)
{
	struct ib_port_info info;

	ib_port_query(ibdev, port, attr);
	if (ibdev->attr.is_infiniband && !ibdev->ops->query_port_info(ibdev, &info))
		attr->info = info;
}
EXPORT_SYMBOL_GPL(ib_port_read);

/* @index is below ib_count_pkeys(). An entry that is not in use has 0. */
u16 ib_port_pkey(struct ib_device *ibdev, u32 port, u32 index)
{
	const u16 *pkeys = ibdev->ports[port - 1].pkeys;

	if (!pkeys)
		return IB_DEFAULT_PKEY;
	guard(spinlock)(&ibdev->lock);
	return pkeys[index];
}
EXPORT_SYMBOL_GPL(ib_port_pkey);

/**
 * ib_port_find_pkey() - find a partition in a port's P_Key table
 * @ibdev: a device to which the caller is attached
 * @port: one of its ports
 * @pkey: a key of the partition, of either membership
 *
 * Return: the index, which is that of a full member if there are both; or -ENOENT.
 */
int ib_port_find_pkey(struct ib_device *ibdev, u32 port, u16 pkey)
{
	const u16 *pkeys = ibdev->ports[port - 1].pkeys;
	u16 limited = pkey & ~IB_PKEY_FULL_MEMBER;
	int found = -ENOENT;

	if (!pkeys)
		return (pkey | IB_PKEY_FULL_MEMBER) == IB_DEFAULT_PKEY ? 0 : -ENOENT;
	guard(spinlock)(&ibdev->lock);
	for (u32 i = 0; limited && i < IB_MAX_PKEYS; i++) {
		if (pkeys[i] == (limited | IB_PKEY_FULL_MEMBER))
			return i;
		if (pkeys[i] == limited && found < 0)
			found = i;
	}
	return found;
}
EXPORT_SYMBOL_GPL(ib_port_find_pkey);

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
	usable = status->active && (status->netdev || ibdev->attr.is_infiniband);
	if (usable && status->netdev && netif_is_bond_slave(status->netdev))
		usable = bond_may_use(status->netdev);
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
	blocking_notifier_call_chain(&ibdev->events, type, &event);
}
