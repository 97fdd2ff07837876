/* SPDX-License-Identifier: GPL-2.0 */
/* The port's table of unicast addresses (MPFS). */
#ifndef _MLX5_L2_TABLE_H
#define _MLX5_L2_TABLE_H

#include <linux/idr.h>
#include <linux/mutex.h>

struct mlx5_core_dev;

struct mlx5_l2_table {
	struct mutex lock; /* protects what follows */
	struct xarray entries; /* by address */
	struct ida indices;
};

void mlx5_l2_table_init(struct mlx5_core_dev *dev);

/* Both do nothing for a multicast address, or on a function that has no such table. */
int __must_check mlx5_l2_table_get(struct mlx5_core_dev *dev, u64 address);
void mlx5_l2_table_put(struct mlx5_core_dev *dev, u64 address);

#endif
