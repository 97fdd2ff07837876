// SPDX-License-Identifier: GPL-2.0
/* A periodic look at the card: is it there, does firmware run, did an interrupt get lost? */
#include <linux/bitfield.h>

#include "dev.h"

#define HEALTH_PERIOD HZ
#define STALLS_TO_REPORT 6
#define SYNDROME GENMASK(23, 16)
#define EXTENDED_SYNDROME GENMASK(15, 0)

static void check_progress(struct mlx5_core_dev *dev, u32 counter)
{
	struct mlx5_health *health = &dev->health;
	u32 syndrome;

	health->stalls = counter == health->counter ? health->stalls + 1 : 0;
	health->counter = counter;
	if (health->stalls != STALLS_TO_REPORT)
		return;

	syndrome = ioread32be(dev->regs + MLX5_REG_HEALTH_SYNDROME);
	mlx5_err(dev, "firmware has stalled: syndrome %#lx, extended %#lx\n",
		 FIELD_GET(SYNDROME, syndrome), FIELD_GET(EXTENDED_SYNDROME, syndrome));
}

static void check_health(struct work_struct *work)
{
	struct mlx5_core_dev *dev = container_of(work, struct mlx5_core_dev, health.work.work);
	u32 counter = ioread32be(dev->regs + MLX5_REG_HEALTH_COUNTER);

	if (PCI_POSSIBLE_ERROR(counter))
		mlx5_check_presence(dev);
	if (mlx5_is_fenced(dev)) {
		mlx5_port_changed(dev);
		return;
	}

	check_progress(dev, counter);
	/* A queue whose interrupt was lost would otherwise never be armed again. */
	mlx5_queue_events_flush(dev);
	mlx5_vectors_poll(dev);
	queue_delayed_work(system_unbound_wq, &dev->health.work, HEALTH_PERIOD);
}

int mlx5_health_start(struct mlx5_core_dev *dev)
{
	INIT_DELAYED_WORK(&dev->health.work, check_health);
	queue_delayed_work(system_unbound_wq, &dev->health.work, HEALTH_PERIOD);
	return 0;
}

void mlx5_health_stop(struct mlx5_core_dev *dev)
{
	disable_delayed_work_sync(&dev->health.work);
}
