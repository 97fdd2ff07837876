/* SPDX-License-Identifier: GPL-2.0 */
/* The devlink health reporters of a function's netdev */
#ifndef _MLX5_EN_REPORTER_H
#define _MLX5_EN_REPORTER_H

#include <linux/workqueue.h>
#include <net/devlink.h>

struct mlx5_core_dev;

enum mlx5e_direction {
	MLX5E_TX,
	MLX5E_RX,
	MLX5E_DIRECTIONS
};

struct mlx5e_reporters {
	struct devlink_health_reporter *devlink[MLX5E_DIRECTIONS];
	struct devlink_health_reporter_ops ops[MLX5E_DIRECTIONS];
	const char *fault[MLX5E_DIRECTIONS]; /* that @work has yet to report */
	struct work_struct work;
};

void mlx5e_reporters_init(struct mlx5_core_dev *dev);
int mlx5e_reporters_add(struct mlx5_core_dev *dev);
void mlx5e_reporters_del(struct mlx5_core_dev *dev);
void mlx5e_reporters_enable(struct mlx5_core_dev *dev);
void mlx5e_reporters_disable(struct mlx5_core_dev *dev);

#endif
