/* SPDX-License-Identifier: GPL-2.0 */
/* Delay drop. <linux/mlx5/transport.h> has the calls for its users. */
#ifndef _MLX5_DELAY_DROP_H
#define _MLX5_DELAY_DROP_H

#include <linux/mutex.h>
#include <linux/workqueue.h>

struct mlx5_core_dev;

struct mlx5_delay_drop {
	struct delayed_work work;
	struct dentry *dir;
	atomic_t expiries;
	struct mutex lock; /* protects what follows */
	u32 users;
	u32 timeout_us;
};

int mlx5_delay_drop_init(struct mlx5_core_dev *dev);
void mlx5_delay_drop_exit(struct mlx5_core_dev *dev);
void mlx5_delay_drop_expired(struct mlx5_core_dev *dev);

#endif
