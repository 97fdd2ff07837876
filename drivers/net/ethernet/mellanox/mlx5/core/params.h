/* SPDX-License-Identifier: GPL-2.0 */
/* A function's devlink parameters */
#ifndef _MLX5_PARAMS_H
#define _MLX5_PARAMS_H

#include <linux/types.h>

struct mlx5_core_dev;

/* All but the last are as of the last reload. */
struct mlx5_params {
	bool roce;
	bool rdma;
	u32 io_eq_size; /* of a completion vector's first EQ */
	u32 event_eq_size;
	bool remote_reset; /* under the devlink lock */
};

void mlx5_params_init(struct mlx5_core_dev *dev);
int mlx5_params_add(struct mlx5_core_dev *dev);
void mlx5_params_del(struct mlx5_core_dev *dev);
void mlx5_params_apply(struct mlx5_core_dev *dev);

#endif
