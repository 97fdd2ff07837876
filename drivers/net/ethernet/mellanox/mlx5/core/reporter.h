/* SPDX-License-Identifier: GPL-2.0 */
/* Recovery from a fence, and pausing a function on purpose. */
#ifndef _MLX5_REPORTER_H
#define _MLX5_REPORTER_H

#include <linux/workqueue.h>
#include <net/devlink.h>

struct mlx5_core_dev;
struct netlink_ext_ack;

struct mlx5_reporter {
	struct devlink_health_reporter *devlink;
	struct devlink_health_reporter_ops ops;
	struct devlink_health_reporter *firmware;
	struct devlink_health_reporter_ops firmware_ops;
	struct delayed_work work;
	bool stall_reported; /* by @work */

	/* From when the function was last fenced */
	char fault[64];
	u32 syndrome;

	/* Under the devlink lock */
	bool reported; /* devlink knows of a fault, from which the function is not back */
	bool paused; /* it is stopped on purpose, and must stay so */
	bool stays_paused; /* it was so before the reload that is under way */
	bool needs_restart; /* it was paused, and is not back */
	unsigned long retry_delay; /* 0 unless a recovery has failed */
};

void mlx5_reporter_init(struct mlx5_core_dev *dev);
int mlx5_reporter_add(struct mlx5_core_dev *dev);
void mlx5_reporter_del(struct mlx5_core_dev *dev);
void mlx5_reporter_schedule(struct mlx5_core_dev *dev, unsigned long delay);
void mlx5_reporter_enable(struct mlx5_core_dev *dev);
void mlx5_reporter_disable(struct mlx5_core_dev *dev);
void mlx5_pause(struct mlx5_core_dev *dev, const char *why);
int mlx5_reload_down(struct mlx5_core_dev *dev, struct netlink_ext_ack *extack);
void mlx5_reload_up(struct mlx5_core_dev *dev);
void mlx5_suspend_paused(struct mlx5_core_dev *dev);
void mlx5_unpause(struct mlx5_core_dev *dev);
void mlx5_unpause_sf(struct mlx5_core_dev *dev);

#endif
