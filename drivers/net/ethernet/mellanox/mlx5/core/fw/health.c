// SPDX-License-Identifier: GPL-2.0
/* A periodic look at the card: is it there, does firmware run, did an interrupt get lost? */
#include <linux/noio.h>

#include "dev.h"
#include "fence.h"
#include "fw/cmd/cmd.h"
#include "fw/health.h"
#include "fw/iseg.h"
#include "fw/vector.h"
#include "workqueue.h"

#define HEALTH_PERIOD HZ
#define STALLS_TO_REPORT 6

bool mlx5_health_is_stalled(const struct mlx5_core_dev *dev)
{
	return READ_ONCE(dev->health.stalls) >= STALLS_TO_REPORT;
}

/* Firmware that is merely busy may neglect its counter, so that alone is no cause for a reset. */
static void watch_counter(struct mlx5_core_dev *dev, u32 counter)
{
	struct mlx5_health *health = &dev->health;
	bool was_stalled = mlx5_health_is_stalled(dev);

	WRITE_ONCE(health->stalls, counter == health->counter ? health->stalls + 1 : 0);
	health->counter = counter;
	if (health->stalls == STALLS_TO_REPORT)
		dev_warn(dev->device, "firmware's health counter stands still\n");
	if (was_stalled != mlx5_health_is_stalled(dev))
		mlx5_reporter_schedule(dev, 0);
}

static void check_health(struct work_struct *work)
{
	struct mlx5_core_dev *dev = container_of(work, struct mlx5_core_dev, health.work.work);
	struct mlx5_health *health = &dev->health;

	guard(noio)();
	if (mlx5_interface_is_down(dev)) {
		mlx5_check_presence(dev);
		mlx5_fence(dev, "firmware has stalled");
	} else if (mlx5_needs_firmware_reset(dev)) {
		mlx5_fence(dev, "firmware has crashed");
	}
	if (mlx5_is_fenced(dev))
		return;

	watch_counter(dev, ioread32be(dev->regs + MLX5_REG_HEALTH_COUNTER));
	/* A queue whose interrupt was lost would otherwise never be armed again. */
	mlx5_queue_events_flush(dev);
	mlx5_vectors_poll(dev);
	if (mlx5_cmd_is_lost(dev))
		mlx5_fence(dev, "firmware has lost a command");
	queue_delayed_work(mlx5_health_wq, &health->work, HEALTH_PERIOD);
}

int mlx5_health_start(struct mlx5_core_dev *dev)
{
	dev->health.stalls = 0;
	INIT_DELAYED_WORK(&dev->health.work, check_health);
	queue_delayed_work(mlx5_health_wq, &dev->health.work, HEALTH_PERIOD);
	return 0;
}

void mlx5_health_stop(struct mlx5_core_dev *dev)
{
	disable_delayed_work_sync(&dev->health.work);
}
