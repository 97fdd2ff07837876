/* SPDX-License-Identifier: GPL-2.0 */
/* The Ethernet driver. */
#ifndef _MLX5_EN_H
#define _MLX5_EN_H

#include <linux/netdevice.h>

#include "dev.h"

struct mlx5e_priv {
	struct mlx5_core_dev *dev;
};

static inline struct mlx5_core_dev *mlx5e_dev(const struct net_device *netdev)
{
	const struct mlx5e_priv *priv = netdev_priv(netdev);

	return priv->dev;
}

extern const struct ethtool_ops mlx5e_ethtool_ops;

#endif
