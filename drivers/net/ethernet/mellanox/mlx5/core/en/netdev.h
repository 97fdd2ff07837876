/* SPDX-License-Identifier: GPL-2.0 */
/* A function's netdev and a PF's representors, for the rest of this module. */
#ifndef _MLX5_EN_NETDEV_H
#define _MLX5_EN_NETDEV_H

#include <linux/netdevice.h>

struct mlx5_core_dev;

int mlx5e_create(struct mlx5_core_dev *dev);
void mlx5e_destroy(struct mlx5_core_dev *dev);
int mlx5e_attach(struct mlx5_core_dev *dev);
void mlx5e_detach(struct mlx5_core_dev *dev);
int mlx5e_register(struct mlx5_core_dev *dev);
void mlx5e_unregister(struct mlx5_core_dev *dev);
int mlx5e_resume(struct net_device *netdev);
void mlx5e_suspend(struct net_device *netdev);
struct net_device *mlx5e_representor_add(struct mlx5_core_dev *dev, u16 vport,
					 struct devlink_port *port);
void mlx5e_representor_remove(struct net_device *netdev);

/* The PF whose representor @netdev is, or NULL. */
struct mlx5_core_dev *mlx5e_representor_owner(const struct net_device *netdev, u16 *vport);

#endif
