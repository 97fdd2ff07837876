/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inside flow steering. Each stage that has rules has one of firmware's tables.
 * A table is divided into groups, each of which is a run of entries with one
 * mask. An entry holds one value, and serves all the rules that match it.
 *
 * Whatever firmware refuses to destroy stays in our lists, so that its index is not
 * given out twice. It is used again if it fits, and freed when the function stops.
 *
 * A command about an entry delays only the rules that have the same match. Making
 * or destroying a table also changes its neighbours, so those take turns.
 * Documentation/develop/locking.rst has the lock order.
 */
#ifndef _MLX5_STEERING_INTERNAL_H
#define _MLX5_STEERING_INTERNAL_H

#include <linux/mlx5/flow.h>
#include <linux/refcount.h>
#include <linux/rhashtable-types.h>

#include "dev.h"

struct mlx5_flow_table {
	enum mlx5_flow_stage stage;
	u32 id;
	u32 size;
	refcount_t users; /* its entries, entries that pass frames to it, and the LAG */
	struct mlx5_flow_table *miss; /* as firmware has it */
	struct list_head groups;
	unsigned long grouped[]; /* a bit for each entry that lies in a group */
};

struct mlx5_flow_group {
	struct list_head link;
	struct mlx5_flow_table *table;
	u8 mask[mlx5_bytes(fte_match_param)];
	u32 mask_size; /* the rest is zero */
	u32 id;
	u32 start;
	u32 size;
	unsigned long used[];
};

/* Each direction has chains of tables for Ethernet, sniffers and RDMA; the FDB is one more. */
#define MLX5_FLOW_CHAINS 7

struct mlx5_steering {
	__be32 caps[MLX5_FLOW_CHAINS][mlx5_words(flow_table_prop_layout)];
	bool matches_bth_opcode[2]; /* in packets that are received, and that are sent */

	struct mutex chain_lock; /* protects the next two, and each table's miss */
	/* Frames should meet these stages' tables, which have users or are about to. */
	DECLARE_BITMAP(wanted, MLX5_FLOW_STAGES);
	struct mlx5_flow_table *roots[MLX5_FLOW_CHAINS]; /* as firmware has them */
	struct mlx5_flow_table *tables[MLX5_FLOW_STAGES]; /* changes under both locks */

	struct mutex lock; /* protects entries and the tables' groups; never held for a command */
	struct rhashtable entries;
};

static inline bool mlx5_flow_is_users(enum mlx5_flow_stage stage)
{
	return stage <= MLX5_FLOW_MULTICAST || stage >= MLX5_FLOW_RDMA_RX || mlx5_flow_is_tx(stage);
}

/* table.c */
int mlx5_flow_query_caps(struct mlx5_core_dev *dev);
struct mlx5_flow_table *mlx5_flow_table_get(struct mlx5_core_dev *dev, enum mlx5_flow_stage stage);
void mlx5_flow_table_put(struct mlx5_core_dev *dev, struct mlx5_flow_table *table);
void mlx5_flow_table_encode_id(const struct mlx5_flow_table *table, void *in);
enum mlx5_flow_stage mlx5_flow_after_miss(enum mlx5_flow_stage stage, const unsigned long *present);

/* group.c */
struct mlx5_flow_group *mlx5_flow_index_alloc(struct mlx5_core_dev *dev,
					      struct mlx5_flow_table *table, const void *mask,
					      u32 mask_size, u32 *index);
void mlx5_flow_index_free(struct mlx5_core_dev *dev, struct mlx5_flow_group *group, u32 index);
u32 mlx5_flow_find_room(const unsigned long *taken, u32 total, u32 wanted, u32 *start);

#endif
