// SPDX-License-Identifier: GPL-2.0
/*
 * Firmware's user contexts (UCTX). A context with DEVX has one, whose uid all its commands carry.
 *
 * libmlx5 asks for DEVX whenever it opens a device. A uid that has no objects is nothing but its
 * rights, so a few wait here for the next context, which then opens without a command.
 */
#include <linux/cleanup.h>
#include <linux/slab.h>

#include "context.h"

#define UCTX_RAW_TX BIT(0)

struct mlx5_ib_uctx_pool *mlx5_ib_uctx_pool(struct mlx5_ib_dev *dev, u32 rights)
{
	return &dev->uctxs[rights & IB_RIGHT_NET_RAW &&
			   mlx5_cap(dev->info, uctx_cap) & UCTX_RAW_TX];
}

int mlx5_ib_uid_get(struct mlx5_ib_dev *dev, u32 rights, u16 *uid)
{
	struct mlx5_ib_uctx_pool *pool = mlx5_ib_uctx_pool(dev, rights);
	__be32 in[mlx5_words(create_uctx_in)] = {};
	u32 number;
	int err;

	if (!mlx5_cap(dev->info, log_max_uctx))
		return -EOPNOTSUPP;
	scoped_guard(spinlock, &pool->lock) {
		if (pool->num_idle) {
			*uid = pool->idle[--pool->num_idle];
			return 0;
		}
	}
	mlx5_set(create_uctx_in, in, uctx.cap, pool != dev->uctxs ? UCTX_RAW_TX : 0);
	err = mlx5_cmd_create(dev->core, MLX5_CMD_OP_CREATE_UCTX, in, sizeof(in), &number);
	if (err)
		return err;
	/* With either of these, a process's commands would be the kernel's. */
	if ((u16)number == MLX5_UID_KERNEL || (u16)number == MLX5_UID_SHARED)
		return -EIO;
	*uid = number;
	return 0;
}

/* Unless @is_empty, firmware may have objects of the uid, which must not pass to another owner. */
void mlx5_ib_uid_put(struct mlx5_ib_dev *dev, u32 rights, u16 uid, bool is_empty)
{
	struct mlx5_ib_uctx_pool *pool = mlx5_ib_uctx_pool(dev, rights);

	scoped_guard(spinlock, &pool->lock) {
		if (is_empty && pool->num_idle < ARRAY_SIZE(pool->idle)) {
			pool->idle[pool->num_idle++] = uid;
			return;
		}
	}
	mlx5_cmd_simple(dev->core, MLX5_CMD_OP_DESTROY_UCTX, uid);
}

int mlx5_ib_uctxs_init(struct mlx5_ib_dev *dev)
{
	for (size_t i = 0; i < ARRAY_SIZE(dev->uctxs); i++) {
		xa_init(&dev->uctxs[i].caps);
		spin_lock_init(&dev->uctxs[i].lock);
	}
	return 0;
}

void mlx5_ib_uctxs_exit(struct mlx5_ib_dev *dev)
{
	for (size_t i = 0; i < ARRAY_SIZE(dev->uctxs); i++) {
		struct mlx5_ib_uctx_pool *pool = &dev->uctxs[i];
		unsigned long op_mod;
		void *answer;

		while (pool->num_idle)
			mlx5_cmd_simple(dev->core, MLX5_CMD_OP_DESTROY_UCTX,
					pool->idle[--pool->num_idle]);
		xa_for_each(&pool->caps, op_mod, answer)
			kfree(answer);
		xa_destroy(&pool->caps);
	}
}
