/* SPDX-License-Identifier: GPL-2.0 */
/* A device's counters, inside mlx5_ib. */
#ifndef _MLX5_IB_COUNTERS_H
#define _MLX5_IB_COUNTERS_H

#include <rdma/ib_counters.h>

#define MLX5_IB_OPTIONAL_COUNTERS 3
#define MLX5_IB_COUNTER_GROUPS (5 + MLX5_IB_OPTIONAL_COUNTERS)
#define MLX5_IB_QUEUE_COUNTERS 26

struct mlx5_ib_dev;

/* It has rules while it is on. */
struct mlx5_ib_optional_counter {
	u32 flow_counter;
	u32 num_rules;
	struct mlx5_flow_rule *rules[2];
};

/* Those of the groups and counters that this card has */
struct mlx5_ib_counters {
	struct ib_counter_ops ops;
	const struct ib_counter_group *groups[MLX5_IB_COUNTER_GROUPS];
	struct ib_counter_group queue_group;
	struct ib_counter queue_counters[MLX5_IB_QUEUE_COUNTERS];
	struct mlx5_ib_optional_counter optional[MLX5_IB_OPTIONAL_COUNTERS];
};

int mlx5_ib_counters_init(struct mlx5_ib_dev *dev);
void mlx5_ib_counters_exit(struct mlx5_ib_dev *dev);

/* optional_counters.c */
u32 mlx5_ib_list_optional_counters(struct mlx5_ib_dev *dev, const struct ib_counter_group **list);
void mlx5_ib_stop_optional_counters(struct mlx5_ib_dev *dev);

#endif
