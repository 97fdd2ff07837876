// SPDX-License-Identifier: GPL-2.0
/* Fencing: stopping a function that has failed, so that the memory it was using may be freed. */
#include <linux/cleanup.h>
#include <linux/sched/mm.h>

#include "dev.h"
#include "fence.h"
#include "fw/cmd/cmd.h"
#include "fw/iseg.h"
#include "pci.h"
#include "reporter.h"
#include "trace.h"

static BLOCKING_NOTIFIER_HEAD(fence_chain);

void mlx5_register_fence_notifier(struct notifier_block *nb)
{
	blocking_notifier_chain_register(&fence_chain, nb);
}
EXPORT_SYMBOL_GPL(mlx5_register_fence_notifier);

void mlx5_unregister_fence_notifier(struct notifier_block *nb)
{
	blocking_notifier_chain_unregister(&fence_chain, nb);
}
EXPORT_SYMBOL_GPL(mlx5_unregister_fence_notifier);

void mlx5_fence_init(struct mlx5_core_dev *dev)
{
	mutex_init(&dev->fence_lock);
	lockdep_set_subclass(&dev->fence_lock, dev->kind == MLX5_SF);

	/* Reclaim takes it only if the card fails, so lockdep would seldom learn of that. */
	fs_reclaim_acquire(GFP_KERNEL);
	might_lock(&dev->fence_lock);
	fs_reclaim_release(GFP_KERNEL);
}

/* While an SF is in use, its PF's command only asks it to stop. So it lets go first. */
static int stop_sf(struct mlx5_core_dev *sf)
{
	return mlx5_interface_stop(sf, MLX5_INITIAL_SEG_NIC_INTERFACE_DISABLED) ?:
		       mlx5_cmd_simple(sf->parent, MLX5_CMD_OP_DISABLE_HCA, sf->function);
}

/* Reclaim may be waiting for this, to take a page of a process from the card. */
void mlx5_stop_function(struct mlx5_core_dev *dev)
{
	unsigned int flags = memalloc_noreclaim_save();

	if (!dev->parent)
		mlx5_pci_stop_dma(dev);
	else if (!mlx5_is_fenced(dev) && stop_sf(dev))
		mlx5_fence(dev->parent, "a subfunction cannot be stopped");
	WRITE_ONCE(dev->fenced, true);
	mlx5_cmd_wake_all(dev);
	blocking_notifier_call_chain(&fence_chain, 0, NULL);
	memalloc_noreclaim_restore(flags);
}

/**
 * mlx5_fence() - give up on a function until it has been reset
 * @dev: the function
 * @why: for the log and the health reporter
 *
 * Afterwards it cannot reach memory, so all that it was lent may be freed, and
 * every command fails at once.
 *
 * Context: May sleep, and under any of the driver's other locks, or in reclaim.
 */
void mlx5_fence(struct mlx5_core_dev *dev, const char *why)
{
	guard(mutex)(&dev->fence_lock);
	if (mlx5_is_fenced(dev))
		return;

	dev_err(dev->device, "%s; stopping the function\n", why);
	trace_mlx5_fence(dev, why);
	strscpy(dev->reporter.fault, why);
	dev->reporter.syndrome = ioread32be(dev->regs + MLX5_REG_HEALTH_SYNDROME);
	mlx5_stop_function(dev);
	mlx5_reporter_schedule(dev, 0);
}
EXPORT_SYMBOL_GPL(mlx5_fence);

bool mlx5_is_fenced(const struct mlx5_core_dev *dev)
{
	return READ_ONCE(dev->fenced) || (dev->parent && READ_ONCE(dev->parent->fenced));
}
EXPORT_SYMBOL_GPL(mlx5_is_fenced);

/* A VF also reads as all ones once its PF has taken it away. May sleep. */
void mlx5_check_presence(struct mlx5_core_dev *dev)
{
	if (PCI_POSSIBLE_ERROR(ioread32be(dev->regs + MLX5_REG_FW_REV)))
		mlx5_fence(dev, "the card has gone from the bus");
}
