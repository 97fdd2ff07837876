/* SPDX-License-Identifier: GPL-2.0 */
/* The settings of RoCE's congestion control */
#ifndef _MLX5_CONGESTION_H
#define _MLX5_CONGESTION_H

#include <linux/mlx5/fields.h>
#include <linux/mutex.h>

struct mlx5_core_dev;

/* A sender is a reaction point (RP), and a receiver a notification point (NP). */
enum mlx5_congestion_point {
	MLX5_RP,
	MLX5_NP,
	MLX5_POINTS
};

struct mlx5_congestion {
	struct mutex lock; /* protects what follows, and is held over commands */
	bool running;
	u32 chosen[MLX5_POINTS]; /* the fields that the user has set, as firmware selects them */
	__be32 values[MLX5_POINTS][mlx5_words(cong_control_r_roce_ecn_rp)];
};

void mlx5_congestion_init(struct mlx5_core_dev *dev);
int mlx5_congestion_start(struct mlx5_core_dev *dev);
void mlx5_congestion_stop(struct mlx5_core_dev *dev);
int mlx5_congestion_show(struct mlx5_core_dev *dev);

#endif
