/* SPDX-License-Identifier: GPL-2.0 */
/* Stopping a function. <linux/mlx5/command.h> has mlx5_fence() itself. */
#ifndef _MLX5_FENCE_H
#define _MLX5_FENCE_H

#include <linux/mlx5/command.h>

struct mlx5_core_dev;

void mlx5_check_presence(struct mlx5_core_dev *dev);
void mlx5_fence_init(struct mlx5_core_dev *dev);
void mlx5_stop_function(struct mlx5_core_dev *dev);

#endif
