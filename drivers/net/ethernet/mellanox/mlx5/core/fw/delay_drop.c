// SPDX-License-Identifier: GPL-2.0
/*
 * Delay drop: a marked RQ that has no buffer holds frames for a while instead of
 * dropping them. One time-out serves all such queues. When it passes, the card
 * switches the feature off, tells us, and waits to be armed again.
 */
#include <linux/cleanup.h>
#include <linux/debugfs.h>
#include <linux/mlx5/transport.h>

#include "dev.h"
#include "fw/delay_drop.h"
#include "workqueue.h"

#define UNIT_US 100
#define MAX_TIMEOUT_US (100 * USEC_PER_MSEC)
#define RETRY_DELAY HZ

bool mlx5_delay_drop_supported(const struct mlx5_core_dev *dev)
{
	return mlx5_cap(&dev->info, rq_delay_drop) &&
	       mlx5_cap(&dev->info, general_notification_event);
}
EXPORT_SYMBOL_GPL(mlx5_delay_drop_supported);

static int arm(struct mlx5_core_dev *dev, u32 timeout_us)
{
	__be32 in[mlx5_words(set_delay_drop_params_in)] = {};

	lockdep_assert_held(&dev->delay_drop.lock);
	mlx5_set(set_delay_drop_params_in, in, delay_drop_timeout, timeout_us / UNIT_US);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_SET_DELAY_DROP_PARAMS, in, sizeof(in));
}

int mlx5_delay_drop_get(struct mlx5_core_dev *dev)
{
	struct mlx5_delay_drop *delay = &dev->delay_drop;
	int err;

	if (!mlx5_delay_drop_supported(dev))
		return -EOPNOTSUPP;

	guard(mutex)(&delay->lock);
	err = delay->users ? 0 : arm(dev, delay->timeout_us);
	if (!err)
		delay->users++;
	return err;
}
EXPORT_SYMBOL_GPL(mlx5_delay_drop_get);

void mlx5_delay_drop_put(struct mlx5_core_dev *dev)
{
	guard(mutex)(&dev->delay_drop.lock);
	dev->delay_drop.users--;
}
EXPORT_SYMBOL_GPL(mlx5_delay_drop_put);

static void arm_again(struct work_struct *work)
{
	struct mlx5_core_dev *dev = container_of(work, struct mlx5_core_dev, delay_drop.work.work);
	struct mlx5_delay_drop *delay = &dev->delay_drop;

	guard(mutex)(&delay->lock);
	if (delay->users && arm(dev, delay->timeout_us) && !mlx5_is_fenced(dev))
		queue_delayed_work(mlx5_sync_wq, &delay->work, RETRY_DELAY);
}

void mlx5_delay_drop_expired(struct mlx5_core_dev *dev)
{
	atomic_inc(&dev->delay_drop.expiries);
	mod_delayed_work(mlx5_sync_wq, &dev->delay_drop.work, 0);
}

static int timeout_get(void *data, u64 *timeout_us)
{
	struct mlx5_core_dev *dev = data;

	guard(mutex)(&dev->delay_drop.lock);
	*timeout_us = dev->delay_drop.timeout_us;
	return 0;
}

static int timeout_set(void *data, u64 timeout_us)
{
	struct mlx5_core_dev *dev = data;
	struct mlx5_delay_drop *delay = &dev->delay_drop;
	int err;

	if (!timeout_us || timeout_us > MAX_TIMEOUT_US)
		return -EINVAL;
	timeout_us = roundup(timeout_us, UNIT_US);

	guard(mutex)(&delay->lock);
	err = delay->users ? arm(dev, timeout_us) : 0;
	if (!err)
		delay->timeout_us = timeout_us;
	return err;
}

DEFINE_DEBUGFS_ATTRIBUTE(timeout_fops, timeout_get, timeout_set, "%llu\n");

int mlx5_delay_drop_init(struct mlx5_core_dev *dev)
{
	struct mlx5_delay_drop *delay = &dev->delay_drop;

	mutex_init(&delay->lock);
	INIT_DELAYED_WORK(&delay->work, arm_again);
	delay->timeout_us = MAX_TIMEOUT_US;
	if (!mlx5_delay_drop_supported(dev))
		return 0;

	delay->dir = debugfs_create_dir("delay_drop", dev->debugfs);
	debugfs_create_file_unsafe("timeout", 0600, delay->dir, dev, &timeout_fops);
	debugfs_create_u32("num_rqs", 0400, delay->dir, &delay->users);
	debugfs_create_atomic_t("num_timeout_events", 0400, delay->dir, &delay->expiries);
	return 0;
}

void mlx5_delay_drop_exit(struct mlx5_core_dev *dev)
{
	debugfs_remove(dev->delay_drop.dir);
	disable_delayed_work_sync(&dev->delay_drop.work);
}
