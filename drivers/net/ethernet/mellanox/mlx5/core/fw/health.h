/* SPDX-License-Identifier: GPL-2.0 */
/* The periodic check of the card's health. */
#ifndef _MLX5_HEALTH_H
#define _MLX5_HEALTH_H

#include <linux/workqueue.h>

struct mlx5_core_dev;

struct mlx5_health {
	struct delayed_work work;
	u32 counter;
	unsigned int stalls;
};

int mlx5_health_start(struct mlx5_core_dev *dev);
void mlx5_health_stop(struct mlx5_core_dev *dev);
bool mlx5_health_is_stalled(const struct mlx5_core_dev *dev);

#endif
