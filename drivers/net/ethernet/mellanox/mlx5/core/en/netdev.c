// SPDX-License-Identifier: GPL-2.0
/*
 * The netdev of a physical function. It controls the port and shows its link,
 * which is all that a bond needs to enslave it. It has no packet path.
 */
#include <linux/etherdevice.h>

#include "en.h"

static int mlx5e_open(struct net_device *netdev)
{
	struct mlx5_core_dev *dev = mlx5e_dev(netdev);
	int err = mlx5_port_set_admin(dev, true);

	if (!err)
		mlx5_port_refresh(dev);
	return err;
}

static int mlx5e_stop(struct net_device *netdev)
{
	struct mlx5_core_dev *dev = mlx5e_dev(netdev);

	mlx5_port_refresh(dev);
	mlx5_port_set_admin(dev, false);
	return 0;
}

static netdev_tx_t mlx5e_start_xmit(struct sk_buff *skb, struct net_device *netdev)
{
	dev_core_stats_tx_dropped_inc(netdev);
	dev_kfree_skb_any(skb);
	return NETDEV_TX_OK;
}

static int mlx5e_change_mtu(struct net_device *netdev, int mtu)
{
	struct mlx5_core_dev *dev = mlx5e_dev(netdev);
	int err = mlx5_port_set_mtu(dev, mtu);

	/* The port may have taken the new value although the vport did not. */
	if (err)
		mlx5_port_set_mtu(dev, netdev->mtu);
	else
		WRITE_ONCE(netdev->mtu, mtu);
	return err;
}

static const struct net_device_ops mlx5e_netdev_ops = {
	.ndo_open = mlx5e_open,
	.ndo_stop = mlx5e_stop,
	.ndo_start_xmit = mlx5e_start_xmit,
	.ndo_change_mtu = mlx5e_change_mtu,
	.ndo_set_mac_address = eth_mac_addr,
	.ndo_validate_addr = eth_validate_addr,
};

int mlx5e_add(struct mlx5_core_dev *dev)
{
	struct net_device *netdev = alloc_etherdev(sizeof(struct mlx5e_priv));
	struct mlx5e_priv *priv;
	int err;

	if (!netdev)
		return -ENOMEM;
	priv = netdev_priv(netdev);
	priv->dev = dev;
	dev->netdev = netdev;

	SET_NETDEV_DEV(netdev, mlx5_device(dev));
	netdev->netdev_ops = &mlx5e_netdev_ops;
	netdev->ethtool_ops = &mlx5e_ethtool_ops;
	netdev->priv_flags |= IFF_LIVE_ADDR_CHANGE;
	netdev->max_mtu = dev->port.max_mtu;
	if (is_valid_ether_addr(dev->port.mac))
		eth_hw_addr_set(netdev, dev->port.mac);
	else
		eth_hw_addr_random(netdev);
	netif_carrier_off(netdev);

	enable_delayed_work(&dev->port.work);
	err = register_netdev(netdev);
	if (err) {
		disable_delayed_work_sync(&dev->port.work);
		free_netdev(netdev);
	}
	return err;
}

void mlx5e_remove(struct mlx5_core_dev *dev)
{
	disable_delayed_work_sync(&dev->port.work);
	unregister_netdev(dev->netdev);
	free_netdev(dev->netdev);
}
