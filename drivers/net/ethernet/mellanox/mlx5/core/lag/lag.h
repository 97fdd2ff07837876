/* SPDX-License-Identifier: GPL-2.0 */
/* The ports of one card, bonded or not, and the RDMA devices that they should have. */
#ifndef _MLX5_LAG_H
#define _MLX5_LAG_H

#include <linux/netdevice.h>

#include "dev.h"
#include "lag/policy.h"

/* Whether the other end of a member's link may have given up on us while the bond was down */
struct mlx5_lacp_partner {
	bool bond_is_down;
	unsigned long down_since; /* in jiffies */
	s64 lacpdus; /* how many it had sent by then */
	bool in_doubt;
};

struct mlx5_lag_member {
	struct mlx5_core_dev *dev; /* written under both mlx5_lag.lock and RTNL */
	struct notifier_block netdev_nb;
	struct mlx5_lacp_partner partner;
	struct mlx5_rdma *rdma;
	bool present; /* its function runs, and is not about to stop */
};

/* Each step depends on those before it. */
enum mlx5_lag_step {
	MLX5_LAG_STEP_NONE,
	MLX5_LAG_STEP_CREATED,
	MLX5_LAG_STEP_VPORT_LAG,
	MLX5_LAG_STEP_DEMUX,
};

struct mlx5_lag {
	struct list_head link;
	u64 guid; /* 0 for a function that can be in no LAG */
	unsigned long claimed; /* a bit for each member; under the list's lock, like @link */
	struct delayed_work work;
	wait_queue_head_t presence;

	struct mutex lock; /* protects what follows, unless it says otherwise */
	struct mlx5_lag_member members[MLX5_LAG_PORTS];
	bool multiport; /* the user asks for it; may be read without the lock */
	enum mlx5_lag_mode mode; /* in force */
	enum mlx5_lag_mode refused; /* firmware would not make this one */
	enum mlx5_lag_mode interrupted; /* was in force until a member stopped */
	struct mlx5_lag_plan plan;
	struct mlx5_rdma *bond_rdma;

	/* What firmware has */
	enum mlx5_lag_step step;
	enum mlx5_lag_mode created;
	u8 tx_port[MLX5_LAG_PORTS];
	bool blocked; /* it refuses to make or destroy a LAG, because a VF has a driver */
};

/* The first function speaks for the LAG. */
static inline struct mlx5_core_dev *mlx5_lag_master(const struct mlx5_lag *lag)
{
	return lag->members[0].dev;
}

static inline void mlx5_lag_schedule(struct mlx5_lag *lag)
{
	mod_delayed_work(system_dfl_wq, &lag->work, 0);
}

/* lag.c */
int mlx5_lag_join(struct mlx5_core_dev *dev);
void mlx5_lag_leave(struct mlx5_core_dev *dev);
int mlx5_lag_enter(struct mlx5_core_dev *dev);
void mlx5_lag_withdraw(struct mlx5_core_dev *dev);
void mlx5_lag_await_partner(struct mlx5_core_dev *dev);
void mlx5_lag_link_changed(struct mlx5_core_dev *dev);
void mlx5_lag_begin(struct mlx5_core_dev *dev);
void mlx5_lag_commit(struct mlx5_core_dev *dev);
bool mlx5_lag_wants_multiport(struct mlx5_core_dev *dev);
int mlx5_lag_set_multiport(struct mlx5_core_dev *dev, bool on, struct netlink_ext_ack *extack);

/* firmware.c. Each goes on from where an earlier call failed. */
int mlx5_lag_create(struct mlx5_lag *lag, enum mlx5_lag_mode mode, const u8 *tx_port);
int mlx5_lag_create_vport_lag(struct mlx5_lag *lag);
int mlx5_lag_remap(struct mlx5_lag *lag, const u8 *tx_port);
int mlx5_lag_destroy(struct mlx5_lag *lag);

/* bond.c */
int mlx5_lag_netdev_event(struct notifier_block *nb, unsigned long event, void *info);
void mlx5_lag_snapshot(struct mlx5_lag *lag, struct mlx5_lag_view *view);

#endif
