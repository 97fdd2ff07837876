// SPDX-License-Identifier: GPL-2.0
/*
 * The physical port's registers and link. Firmware's events only say that
 * something may have changed, so each one makes us read the link afresh. All
 * other code uses the copy made here. Only a PF changes the port.
 */
#include <linux/if_vlan.h>
#include <linux/mlx5/transport.h>
#include <linux/netdevice.h>
#include <linux/noio.h>
#include <linux/rtnetlink.h>

#include "card.h"
#include "fw/reg.h"
#include "fw/vport.h"
#include "port.h"
#include "workqueue.h"

#define PORT_ADMIN_UP 1
#define PORT_ADMIN_DOWN 2
#define MODULE_PLUGGED 1
#define MODULE_UNPLUGGED 2

#define FRAME_OVERHEAD (VLAN_ETH_HLEN + ETH_FCS_LEN)
#define RETRY_DELAY HZ

int mlx5_port_set_admin(struct mlx5_core_dev *dev, bool up)
{
	__be32 paos[mlx5_words(paos_reg)] = {};
	int err;

	if (dev->kind != MLX5_PF)
		return 0;
	/* Another driver may have left the uplink's vport down, and no reset changes that. */
	err = up && mlx5_cap(&dev->info, uplink_follow) ? mlx5_vport_uplink_follow(dev) : 0;
	if (err)
		return err;
	mlx5_set(paos_reg, paos, local_port, MLX5_LOCAL_PORT);
	mlx5_set(paos_reg, paos, ase, 1);
	mlx5_set(paos_reg, paos, admin_status, up ? PORT_ADMIN_UP : PORT_ADMIN_DOWN);
	return mlx5_reg_write(dev, MLX5_ACCESS_PAOS, paos, sizeof(paos));
}

/* A port takes on new link modes, FEC and priorities as it is enabled. Needs RTNL. */
int mlx5_port_toggle(struct mlx5_core_dev *dev)
{
	if (!netif_running(dev->netdev))
		return 0;
	return mlx5_port_set_admin(dev, false) ?: mlx5_port_set_admin(dev, true);
}

int mlx5_port_set_mtu(struct mlx5_core_dev *dev, u32 mtu)
{
	__be32 pmtu[mlx5_words(pmtu_reg)] = {};
	int err = 0;

	mlx5_set(pmtu_reg, pmtu, local_port, MLX5_LOCAL_PORT);
	mlx5_set(pmtu_reg, pmtu, admin_mtu, mtu + FRAME_OVERHEAD);
	if (dev->kind == MLX5_PF)
		err = mlx5_reg_write(dev, MLX5_ACCESS_PMTU, pmtu, sizeof(pmtu));
	return err ?: mlx5_vport_set_mtu(dev, mtu + FRAME_OVERHEAD);
}

static int query_max_mtu(struct mlx5_core_dev *dev)
{
	__be32 pmtu[mlx5_words(pmtu_reg)] = {};
	u32 frame_size;
	int err;

	mlx5_set(pmtu_reg, pmtu, local_port, MLX5_LOCAL_PORT);
	err = mlx5_reg_read_quietly(dev, MLX5_ACCESS_PMTU, pmtu, sizeof(pmtu));
	/* A restricted function may not ask. Firmware still refuses it an MTU that is too large. */
	if (dev->kind != MLX5_PF && (err == -EINVAL || err == -EOPNOTSUPP)) {
		dev->port.max_mtu = U16_MAX - FRAME_OVERHEAD;
		return 0;
	}
	if (err)
		return err;

	frame_size = mlx5_get(pmtu_reg, pmtu, max_mtu);
	if (frame_size < ETH_DATA_LEN + FRAME_OVERHEAD)
		return -EIO;
	dev->port.max_mtu = frame_size - FRAME_OVERHEAD;
	return 0;
}

/*
 * PTYS can keep the last speed of a dead link, so only the vport says whether it is up.
 * Ask the vport first, or a link that comes up between the two would get that old speed.
 */
static int query_link(struct mlx5_core_dev *dev, struct mlx5_link *link)
{
	__be32 ptys[mlx5_words(ptys_reg)] = {};
	struct mlx5_vport_link vport;
	int err;

	err = mlx5_vport_query_link(dev, &vport);
	if (err)
		return err;

	mlx5_set(ptys_reg, ptys, local_port, MLX5_LOCAL_PORT);
	mlx5_set(ptys_reg, ptys, proto_mask, MLX5_PTYS_ETHERNET);
	err = mlx5_reg_read(dev, MLX5_ACCESS_PTYS, ptys, sizeof(ptys));
	if (err)
		return err;

	mlx5_link_set_speed(link, mlx5_get(ptys_reg, ptys, ext_eth_proto_oper),
			    mlx5_get(ptys_reg, ptys, eth_proto_oper),
			    mlx5_get(ptys_reg, ptys, data_rate_oper));
	link->supported =
		mlx5_get(ptys_reg, ptys, ext_eth_proto_capability) ?:
			mlx5_link_modes_from_legacy(mlx5_get(ptys_reg, ptys, eth_proto_capability));
	link->advertised =
		mlx5_get(ptys_reg, ptys, ext_eth_proto_admin) ?:
			mlx5_link_modes_from_legacy(mlx5_get(ptys_reg, ptys, eth_proto_admin));
	link->connector = mlx5_get(ptys_reg, ptys, connector_type);
	link->autoneg = !mlx5_get(ptys_reg, ptys, an_disable_admin);
	link->up = vport.up;
	link->usable_mbps = 0;
	if (vport.can_send)
		link->usable_mbps = vport.granted_mbps ?: link->mbps;
	return 0;
}

static void set_carrier(struct net_device *netdev, const struct mlx5_link *link, u32 old_mbps)
{
	if (!link->up) {
		if (netif_carrier_ok(netdev))
			netdev_info(netdev, "link down\n");
		netif_carrier_off(netdev);
	} else if (!netif_carrier_ok(netdev)) {
		netdev_info(netdev, "link up, %u Mb/s\n", link->mbps);
		netif_carrier_on(netdev);
	} else if (link->mbps != old_mbps) {
		netdev_info(netdev, "link now %u Mb/s\n", link->mbps);
		/* This makes a bond read the speed again. */
		netdev_state_change(netdev);
	}
}

static bool can_have_link(const struct mlx5_core_dev *dev)
{
	return netif_running(dev->netdev) && netif_device_present(dev->netdev) &&
	       !mlx5_is_fenced(dev);
}

/* Store the link and tell bonding without dropping RTNL, so the LAG never sees them disagree. */
static void publish(struct mlx5_core_dev *dev, const struct mlx5_link *link)
{
	u32 old_mbps = dev->port.link.mbps;

	ASSERT_RTNL();
	if (link && can_have_link(dev))
		dev->port.link = *link;
	else
		dev->port.link.up = false;
	set_carrier(dev->netdev, &dev->port.link, old_mbps);
	mlx5_card_link_changed(dev);
}

/* A failed query says nothing about the link, so we keep what we knew and ask again. */
static bool read_link(struct mlx5_core_dev *dev, struct mlx5_link *link)
{
	if (!query_link(dev, link) || mlx5_is_fenced(dev))
		return true;
	queue_delayed_work(mlx5_sync_wq, &dev->port.work, RETRY_DELAY);
	return false;
}

void mlx5_port_refresh(struct mlx5_core_dev *dev)
{
	struct mlx5_link link = {};

	dev->port.refreshes++;
	if (!can_have_link(dev))
		publish(dev, NULL);
	else if (read_link(dev, &link))
		publish(dev, &link);
}

/* This waits for firmware without RTNL, so the netdev may open or close meanwhile. */
static void port_work(struct work_struct *work)
{
	struct mlx5_core_dev *dev = container_of(work, struct mlx5_core_dev, port.work.work);
	struct mlx5_link link = {};
	u32 refreshes;
	bool needs_query;

	guard(noio)();
	rtnl_lock();
	refreshes = dev->port.refreshes;
	needs_query = can_have_link(dev);
	if (!needs_query)
		publish(dev, NULL);
	rtnl_unlock();

	if (!needs_query || !read_link(dev, &link))
		return;
	rtnl_lock();
	if (dev->port.refreshes == refreshes)
		publish(dev, &link);
	else
		mlx5_port_changed(dev);
	rtnl_unlock();
}

void mlx5_port_changed(struct mlx5_core_dev *dev)
{
	mod_delayed_work(mlx5_sync_wq, &dev->port.work, 0);
}

/* Firmware reports a change of the link by itself. This only tells the operator why. */
void mlx5_port_log_module(struct mlx5_core_dev *dev, u8 number, u8 status, u8 error)
{
	static const char *const errors[] = {
		"it needs more power than the port has",
		"it is a long-range module of another maker",
		"its bus is stuck",
		"its EEPROM does not answer",
		"its part number is not allowed",
		"it is of an unknown kind",
		"it is too hot",
		"its cable is bad or shorted",
		"the PCIe slot has too little power",
	};

	if (status == MODULE_PLUGGED || status == MODULE_UNPLUGGED)
		dev_info_ratelimited(dev->device, "transceiver %u has been %s\n", number,
				     status == MODULE_PLUGGED ? "plugged in" : "unplugged");
	else
		mlx5_err(dev, "transceiver %u has failed: %s\n", number,
			 error < ARRAY_SIZE(errors) ? errors[error] : "the cause is unknown");
}

static int query_features(struct mlx5_core_dev *dev)
{
	if (!mlx5_cap(&dev->info, pcam_reg))
		return 0;
	return mlx5_reg_read(dev, MLX5_ACCESS_PCAM, dev->port.pcam, sizeof(dev->port.pcam));
}

void mlx5_port_init(struct mlx5_core_dev *dev)
{
	INIT_DELAYED_WORK(&dev->port.work, port_work);
	/* Once until the netdev is attached, and once until it is registered */
	disable_delayed_work(&dev->port.work);
	disable_delayed_work(&dev->port.work);
}

/* The port starts as a new netdev does: down, with the standard MTU. */
int mlx5_port_start(struct mlx5_core_dev *dev)
{
	struct mlx5_link link = {};
	int err = query_features(dev);

	if (err || mlx5_is_infiniband(&dev->info))
		return err;
	err = query_max_mtu(dev);
	if (err)
		return err;
	err = mlx5_port_set_mtu(dev, ETH_DATA_LEN);
	if (err)
		return err;
	err = mlx5_set_local_loopback(dev, false) ?: query_link(dev, &link);
	if (err)
		return err;

	/* After a reset, the netdev reads the link for itself. */
	link.up = false;
	if (!dev->netdev)
		dev->port.link = link;
	return mlx5_port_set_admin(dev, false);
}
