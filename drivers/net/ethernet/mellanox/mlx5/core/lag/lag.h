/* SPDX-License-Identifier: GPL-2.0 */
/* The ports of one card, bonded or not, and the RDMA devices that they should have. */
#ifndef _MLX5_LAG_H
#define _MLX5_LAG_H

#include <linux/netdevice.h>

#include "dev.h"
#include "policy.h"

struct mlx5_lag_member {
	struct mlx5_core_dev *dev; /* written under both mlx5_lag.lock and RTNL */
	struct netdev_lag_lower_state_info bond_state; /* under RTNL */
	struct mlx5_rdma *rdma;
	bool leaving;
};

/* Each step depends on those before it. */
enum mlx5_lag_step {
	MLX5_LAG_NONE,
	MLX5_LAG_CREATED,
	MLX5_LAG_VPORT_JOINED,
	MLX5_LAG_DEMUXED,
};

struct mlx5_lag {
	struct list_head link;
	u64 guid; /* 0 for a function that can be in no LAG */
	struct notifier_block netdev_nb;
	struct delayed_work work;

	struct mutex lock; /* protects what follows, unless it says otherwise */
	struct mlx5_lag_member members[MLX5_LAG_PORTS];
	enum mlx5_lag_step step;
	bool refused; /* firmware would not follow the present bond */
	struct mlx5_lag_plan plan;
	u8 tx_port[MLX5_LAG_PORTS]; /* as firmware has it */
	struct mlx5_rdma *bond_rdma;
};

static inline void mlx5_lag_schedule(struct mlx5_lag *lag)
{
	mod_delayed_work(system_unbound_wq, &lag->work, 0);
}

/* bond.c */
void mlx5_lag_member_init(struct mlx5_lag_member *member, struct mlx5_core_dev *dev);
int mlx5_lag_netdev_event(struct notifier_block *nb, unsigned long event, void *info);
void mlx5_lag_snapshot(struct mlx5_lag *lag, struct mlx5_lag_view *view);

#endif
