/* SPDX-License-Identifier: GPL-2.0 */
/* Flow steering, for the rest of this module. <linux/mlx5/flow.h> has the calls for rules. */
#ifndef _MLX5_STEERING_H
#define _MLX5_STEERING_H

struct mlx5_core_dev;

int mlx5_steering_init(struct mlx5_core_dev *dev);
void mlx5_steering_exit(struct mlx5_core_dev *dev);
int mlx5_lag_demux_add(struct mlx5_core_dev *dev);
int mlx5_lag_demux_del(struct mlx5_core_dev *dev);

#endif
