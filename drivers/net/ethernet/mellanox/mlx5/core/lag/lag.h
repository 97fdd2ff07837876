/* SPDX-License-Identifier: GPL-2.0 */
/* A card's LAG. All of this needs the card's lock, unless it says otherwise. */
#ifndef _MLX5_LAG_H
#define _MLX5_LAG_H

#include "lag/policy.h"

struct mlx5_lag_hash;
struct netlink_ext_ack;

/* Whether the other end of a member's link may have given up on us while the bond was down */
struct mlx5_lacp_partner {
	bool bond_is_down;
	unsigned long down_since; /* in jiffies */
	s64 lacpdus; /* how many it had sent by then */
	bool in_doubt;
};

/* Each step depends on those before it. */
enum mlx5_lag_step {
	MLX5_LAG_STEP_NONE,
	MLX5_LAG_STEP_CREATED,
	MLX5_LAG_STEP_VPORT_LAG,
	MLX5_LAG_STEP_DEMUX,
};

struct mlx5_lag {
	struct mlx5_lacp_partner lacp_partners[MLX5_MAX_LAG_PORTS];
	bool multiport; /* the user asks for it; may be read without the lock */
	enum mlx5_lag_mode mode; /* in force */
	enum mlx5_lag_mode refused; /* firmware would not make this one */
	enum mlx5_lag_mode interrupted; /* was in force until a member stopped */
	struct mlx5_lag_plan plan;

	/* What firmware has */
	enum mlx5_lag_step step;
	enum mlx5_lag_mode created;
	u8 tx_port[MLX5_MAX_LAG_PORTS];
	bool half_mapped; /* a change of @tx_port has failed, perhaps after some of its commands */
	struct mlx5_lag_hash *hash; /* NULL unless the LAG is by hash */
	bool blocked; /* it refuses to make or destroy a LAG, because a VF has a driver */
};

static inline bool mlx5_lag_mode_is_bond(enum mlx5_lag_mode mode)
{
	return mode == MLX5_LAG_MODE_ROCE || mode == MLX5_LAG_MODE_SRIOV;
}

/* lag.c */
int mlx5_lag_sync(struct mlx5_lag *lag, struct mlx5_lag_view *view);
unsigned long mlx5_lag_poll_delay(const struct mlx5_lag *lag, const struct mlx5_lag_view *view);
void mlx5_lag_trace(struct mlx5_lag *lag, int err);

/* multiport.c. Call these without the card's lock. */
bool mlx5_lag_wants_multiport(struct mlx5_core_dev *dev);
int mlx5_lag_set_multiport(struct mlx5_core_dev *dev, bool on, struct netlink_ext_ack *extack);

/* firmware.c. Each goes on from where an earlier call failed. */
int mlx5_lag_create(struct mlx5_lag *lag, enum mlx5_lag_mode mode, bool by_hash, const u8 *tx_port);
int mlx5_lag_create_vport_lag(struct mlx5_lag *lag);
int mlx5_lag_remap(struct mlx5_lag *lag, const u8 *tx_port);
int mlx5_lag_destroy(struct mlx5_lag *lag);
bool mlx5_lag_has_bound_vf(struct mlx5_lag *lag);
int mlx5_lag_block(struct mlx5_lag *lag);

/* hash.c. @senders has a bit for each port that is to send, and is not 0. */
int mlx5_lag_hash_create(struct mlx5_lag *lag, unsigned long senders);
int mlx5_lag_hash_remap(struct mlx5_lag_hash *hash, unsigned long senders);
int mlx5_lag_hash_destroy(struct mlx5_lag *lag, bool master_stops);

/* debugfs.c. Call these without the card's lock. */
int mlx5_lag_debugfs_add(struct mlx5_core_dev *dev);
void mlx5_lag_debugfs_del(struct mlx5_core_dev *dev);

/* bond.c */
void mlx5_lag_view_bond(struct mlx5_lag *lag, struct mlx5_lag_view *view);

#endif
