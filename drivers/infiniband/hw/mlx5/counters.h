/* SPDX-License-Identifier: GPL-2.0 */
/* A device's counters, inside mlx5_ib. */
#ifndef _MLX5_IB_COUNTERS_H
#define _MLX5_IB_COUNTERS_H

#include <rdma/ib_counters.h>

#define MLX5_IB_COUNTER_GROUPS 4
#define MLX5_IB_QUEUE_COUNTERS 26

struct mlx5_ib_dev;

/* Those of the groups and counters that this card has */
struct mlx5_ib_counters {
	struct ib_counter_ops ops;
	const struct ib_counter_group *groups[MLX5_IB_COUNTER_GROUPS];
	struct ib_counter_group queue_group;
	struct ib_counter queue_counters[MLX5_IB_QUEUE_COUNTERS];
};

int mlx5_ib_counters_init(struct mlx5_ib_dev *dev);
void mlx5_ib_counters_exit(struct mlx5_ib_dev *dev);

#endif
