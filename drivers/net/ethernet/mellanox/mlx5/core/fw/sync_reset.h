/* SPDX-License-Identifier: GPL-2.0 */
/* Firmware's request for a reset of the whole card. */
#ifndef _MLX5_SYNC_RESET_H
#define _MLX5_SYNC_RESET_H

#include <linux/workqueue.h>

struct mlx5_core_dev;

struct mlx5_sync_reset {
	struct work_struct work;
	unsigned long steps; /* a bit for each that firmware has announced */
};

void mlx5_sync_reset_init(struct mlx5_core_dev *dev);
void mlx5_sync_reset_enable(struct mlx5_core_dev *dev);
void mlx5_sync_reset_disable(struct mlx5_core_dev *dev);
void mlx5_sync_reset_event(struct mlx5_core_dev *dev, u8 step);

#endif
