/* SPDX-License-Identifier: GPL-2.0 */
/* Flows and their counters, inside mlx5_ib. */
#ifndef _MLX5_IB_FLOW_H
#define _MLX5_IB_FLOW_H

#include <linux/mlx5/flow.h>

#include "firmware.h"

#define MLX5_IB_MAX_COUNTER_PLACES 8

/* A sniffer has a rule for each direction, and a default flow one for each kind of address. */
struct mlx5_ib_flow {
	struct ib_flow base;
	struct mlx5_flow_rule *rules[2];
	u32 num_rules;
};

/* Where a read puts the count of frames, or of bytes. Several may add up in one place. */
struct mlx5_ib_counter_places {
	u32 count;
	struct {
		u32 index;
		bool is_bytes;
	} at[MLX5_IB_MAX_COUNTER_PLACES];
};

struct mlx5_ib_flow_counters {
	struct ib_flow_counters base;
	struct mlx5_ib_fw fw;
	spinlock_t lock; /* protects places */
	struct mlx5_ib_counter_places places;
};

/* flow.c */
extern const struct ib_object_ops mlx5_ib_flow_ops;
int mlx5_ib_create_flow(struct ib_flow *base, const struct ib_flow_rule *rule,
			const struct uverbs_udata *udata);
int mlx5_ib_flow_add(struct mlx5_ib_flow *flow, enum mlx5_flow_stage stage, const void *mask,
		     const void *value, size_t size, const struct mlx5_flow_action *action);
enum mlx5_flow_stage mlx5_ib_flow_stage(u32 priority, const void *mask, const void *value,
					const struct mlx5_flow_action *action);

/* flow_counters.c */
extern const struct ib_object_ops mlx5_ib_flow_counters_ops;
int mlx5_ib_create_flow_counters(struct ib_flow_counters *base);
int mlx5_ib_query_flow_counter(struct mlx5_ib_dev *dev, u32 number, u64 *packets, u64 *bytes);
int mlx5_ib_read_flow_counters(struct ib_flow_counters *base, u64 *values, u32 count);
int mlx5_ib_use_flow_counters(struct ib_flow_counters *base, const struct uverbs_udata *udata,
			      struct mlx5_flow_action *action);

#endif
