/* SPDX-License-Identifier: GPL-2.0 */
/* A function's devlink instance. */
#ifndef _MLX5_DEVLINK_H
#define _MLX5_DEVLINK_H

#include <net/devlink.h>

struct mlx5_core_dev;

extern const struct devlink_ops mlx5_devlink_ops;
int mlx5_devlink_port_add(struct mlx5_core_dev *dev);
void mlx5_devlink_port_del(struct mlx5_core_dev *dev);
void mlx5_devlink_set_switch_id(const struct mlx5_core_dev *dev, struct devlink_port_attrs *attrs);
int mlx5_devlink_register(struct mlx5_core_dev *dev);
void mlx5_devlink_unregister(struct mlx5_core_dev *dev);

#endif
