// SPDX-License-Identifier: GPL-2.0
/*
 * The link that each function sees. Its driver may run on another machine, so all
 * that it learns goes through firmware: the vport's state and its max_tx_speed.
 *
 * The speed is written in and out of an aggregate alike. It is not certain that
 * writing 0 restores firmware's own value, so nothing depends on that.
 */
#include <kunit/visibility.h>
#include <linux/netdevice.h>
#include <linux/rtnetlink.h>

#include "eswitch/eswitch.h"
#include "fw/vport.h"

void mlx5_eswitch_snapshot_links(struct mlx5_eswitch *eswitch)
{
	ASSERT_RTNL();
	mlx5_for_each_vport(vport, eswitch) {
		struct net_device *netdev = vport->representor;

		vport->status = (struct mlx5_uplink){ .netdev = netdev };
		vport->status.mtu = netdev ? netdev->mtu : 0;
		if (!eswitch->switchdev)
			vport->wanted_state = vport->link_state;
		else if (netdev && netif_running(netdev))
			vport->wanted_state = IFLA_VF_LINK_STATE_ENABLE;
		else
			vport->wanted_state = IFLA_VF_LINK_STATE_DISABLE;
	}
}

/*
 * Firmware may ignore a speed of 0. Without a LAG a function can see for itself that the uplink
 * is down. In one, a port may have a link and yet not be usable. A vport that follows the uplink
 * is also held down until we write its new speed, or it would come up with the old one.
 */
static u8 admin_state_of(const struct mlx5_vport *vport, const struct mlx5_egress *egress)
{
	bool follows = vport->wanted_state == IFLA_VF_LINK_STATE_AUTO;
	bool needs_uplink = egress->in_firmware_lag || (follows && vport->eswitch->can_set_speed);

	if (vport->wanted_state == IFLA_VF_LINK_STATE_DISABLE ||
	    (needs_uplink && !egress->uplink.up))
		return MLX5_VPORT_DOWN;
	return follows ? MLX5_VPORT_FOLLOWS_LINK : MLX5_VPORT_UP;
}

/* The ports of a LAG share one PCIe link, which may be slower than they are together. */
u16 mlx5_max_tx_speed(u32 uplink_mbps, u32 pcie_mbps)
{
	return min_t(u32, min(uplink_mbps, pcie_mbps ?: U32_MAX) / MLX5_SPEED_UNIT_MBPS, U16_MAX);
}
EXPORT_SYMBOL_IF_KUNIT(mlx5_max_tx_speed);

static int sync_link(struct mlx5_vport *vport, const struct mlx5_egress *egress)
{
	struct mlx5_eswitch *eswitch = vport->eswitch;
	u16 speed = mlx5_max_tx_speed(egress->uplink.speed_mbps, eswitch->pcie_mbps);
	u8 admin_state = admin_state_of(vport, egress);
	int err;

	vport->status.up = vport->enabled && admin_state != MLX5_VPORT_DOWN;
	vport->status.speed_mbps = speed * MLX5_SPEED_UNIT_MBPS;
	vport->status.link_mbps = egress->own.link_mbps;
	vport->status.lanes = egress->own.lanes;
	if (!eswitch->can_set_speed) {
		vport->status.speed_mbps = egress->uplink.up ? egress->own.link_mbps : 0;
		speed = 0;
	}

	if (!vport->enabled ||
	    (vport->link_is_written && vport->admin_state == admin_state && vport->speed == speed))
		return 0;
	err = mlx5_vport_set_link(eswitch->dev, vport->number, admin_state, speed);
	vport->link_is_written = !err;
	vport->admin_state = admin_state;
	vport->speed = speed;
	return err;
}

int mlx5_eswitch_sync_links(struct mlx5_eswitch *eswitch, const struct mlx5_egress *egress)
{
	int err = 0;

	mlx5_for_each_vport(vport, eswitch)
		err = sync_link(vport, egress) ?: err;
	return err;
}

/* The ports that the e-switch adds to its PF's RDMA device */
u32 mlx5_eswitch_num_ports(const struct mlx5_core_dev *dev)
{
	return mlx5_is_switchdev(dev) ? dev->eswitch->num_vports - 1 : 0;
}

u32 mlx5_eswitch_copy_ports(const struct mlx5_core_dev *dev, struct mlx5_uplink *ports)
{
	u32 count = mlx5_eswitch_num_ports(dev);

	for (u32 i = 0; i < count; i++)
		ports[i] = dev->eswitch->vports[i + 1].status;
	return count;
}
