// SPDX-License-Identifier: GPL-2.0
/* The function on the bus: claiming it, and cutting it off when it fails, and resetting it. */
#include <linux/cleanup.h>
#include <linux/dma-mapping.h>
#include <linux/iopoll.h>
#include <linux/sizes.h>

#include "eswitch/eswitch.h"
#include "trace.h"

#define CMDQ_ADDRESS_LOW GENMASK(31, MLX5_PAGE_SHIFT)
#define FW_INITIALIZING BIT(31)
#define FW_INIT_POLL_US (2 * USEC_PER_MSEC)
#define FW_INIT_TIMEOUT_US (120 * USEC_PER_SEC)

int mlx5_wait_for_firmware(struct mlx5_core_dev *dev)
{
	u32 state;
	int err = readx_poll_timeout(ioread32be, dev->regs + MLX5_REG_INITIALIZING, state,
				     !(state & FW_INITIALIZING) || PCI_POSSIBLE_ERROR(state),
				     FW_INIT_POLL_US, FW_INIT_TIMEOUT_US);

	return PCI_POSSIBLE_ERROR(state) ? -ENODEV : err;
}

/* pci_device_is_present() would look at a VF's PF, which may be there without its VFs. */
static bool is_on_bus(struct pci_dev *pdev)
{
	u32 command;

	pci_read_config_dword(pdev, PCI_COMMAND, &command);
	return !PCI_POSSIBLE_ERROR(command);
}

static void stop_dma(struct pci_dev *pdev)
{
	pci_clear_master(pdev);
	if (is_on_bus(pdev))
		pci_wait_for_pending_transaction(pdev);
}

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

void mlx5_stop_function(struct mlx5_core_dev *dev)
{
	if (!dev->parent)
		stop_dma(dev->info.pdev);
	else if (!mlx5_is_fenced(dev) &&
		 mlx5_cmd_simple(dev->parent, MLX5_CMD_OP_DISABLE_HCA, dev->function))
		mlx5_fence(dev->parent, "a subfunction cannot be stopped");
	WRITE_ONCE(dev->fenced, true);
	mlx5_cmd_wake_all(dev);
	blocking_notifier_call_chain(&fence_chain, 0, NULL);
}

/**
 * mlx5_fence() - give up on a function until it has been reset
 * @dev: the function
 * @why: for the log and the health reporter
 *
 * Afterwards it cannot reach memory, so all that it was lent may be freed, and
 * every command fails at once.
 *
 * Context: May sleep, and under any of the driver's other locks.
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

/*
 * Make the function forget all that it was given. Its DMA is off afterwards.
 *
 * pci_reset_function() would take the device's lock, under which removal waits for us.
 * It would also restore the state that it finds, and a card that was away has lost that.
 */
int mlx5_pci_reset(struct mlx5_core_dev *dev)
{
	struct pci_dev *pdev = dev->info.pdev;
	int err;

	if (!is_on_bus(pdev))
		return -ENODEV;
	err = pcie_reset_flr(pdev, PCI_RESET_DO_RESET) ?:
							 pci_load_saved_state(pdev, dev->pci_state);
	if (err)
		dev_err(dev->device, "cannot reset the function: %pe\n", ERR_PTR(err));
	else
		pci_restore_state(pdev);
	return err;
}

/* Make a fenced function forget all our addresses, and let it reach memory again. */
int mlx5_reset(struct mlx5_core_dev *dev)
{
	int err;

	if (dev->parent)
		return mlx5_sf_reset(dev);
	err = mlx5_pci_reset(dev);
	if (!err)
		pci_set_master(dev->info.pdev);
	return err;
}

/*
 * A function that has had a command queue since its last reset may still be running,
 * for a kernel that crashed. Its queues then point into memory that is ours by now,
 * so it must be reset before it is allowed any DMA.
 */
int mlx5_pci_take_over(struct mlx5_core_dev *dev)
{
	bool was_used;
	int err = 0;

	if (dev->parent)
		return 0;
	was_used = ioread32be(dev->regs + MLX5_REG_CMDQ_HIGH) ||
		   ioread32be(dev->regs + MLX5_REG_CMDQ_LOW) & CMDQ_ADDRESS_LOW;
	/* A hypervisor may keep resets to itself. */
	if (was_used && !pcie_reset_flr(dev->info.pdev, PCI_RESET_PROBE))
		err = mlx5_pci_reset(dev);
	if (!err)
		pci_set_master(dev->info.pdev);
	return err;
}

/* A VF also reads as all ones once its PF has taken it away. May sleep. */
void mlx5_check_presence(struct mlx5_core_dev *dev)
{
	if (PCI_POSSIBLE_ERROR(ioread32be(dev->regs + MLX5_REG_FW_REV)))
		mlx5_fence(dev, "the card has gone from the bus");
}

u64 mlx5_read_clock(struct mlx5_core_dev *dev)
{
	u32 before = ioread32be(dev->regs + MLX5_REG_CLOCK_HIGH);
	u32 low = ioread32be(dev->regs + MLX5_REG_CLOCK_LOW);
	u32 high = ioread32be(dev->regs + MLX5_REG_CLOCK_HIGH);

	/* If the low word wrapped meanwhile, it was zero at some time during this call. */
	return (u64)high << 32 | (high == before ? low : 0);
}
EXPORT_SYMBOL_GPL(mlx5_read_clock);

int mlx5_read_version(struct mlx5_core_dev *dev)
{
	int err = mlx5_wait_for_firmware(dev);
	u32 revision = ioread32be(dev->regs + MLX5_REG_FW_REV);

	dev->info.fw_major = lower_16_bits(revision);
	dev->info.fw_minor = upper_16_bits(revision);
	dev->info.fw_subminor = lower_16_bits(ioread32be(dev->regs + MLX5_REG_CMD_REV));
	return err;
}

int mlx5_regs_map(struct mlx5_core_dev *dev)
{
	if (!(dev->bar.flags & IORESOURCE_MEM) || resource_size(&dev->bar) < MLX5_INIT_SEGMENT_SIZE)
		return -ENODEV;
	dev->regs = ioremap(dev->bar.start, MLX5_INIT_SEGMENT_SIZE);
	dev->info.clock_page = dev->bar.start + (MLX5_REG_CLOCK_HIGH & PAGE_MASK);
	return dev->regs ? 0 : -ENOMEM;
}

void mlx5_regs_unmap(struct mlx5_core_dev *dev)
{
	iounmap(dev->regs);
}

/* An SF has been given its part of what its parent has claimed. */
int mlx5_pci_init(struct mlx5_core_dev *dev)
{
	struct pci_dev *pdev = dev->info.pdev;
	int err;

	if (dev->parent)
		return 0;
	err = dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64)) ?: pci_enable_device(pdev);
	if (err)
		return err;
	err = pci_request_regions(pdev, KBUILD_MODNAME);
	if (err)
		goto disable;
	dev->bar = pdev->resource[0];
	dma_set_max_seg_size(&pdev->dev, SZ_2G);
	pci_clear_master(pdev);

	pci_save_state(pdev);
	dev->pci_state = pci_store_saved_state(pdev);
	if (dev->pci_state)
		return 0;

	err = -ENOMEM;
	pci_release_regions(pdev);
disable:
	pci_disable_device(pdev);
	return err;
}

/* A fenced function still has addresses of ours. It must forget them before the next probe. */
void mlx5_pci_exit(struct mlx5_core_dev *dev)
{
	if (dev->parent) {
		/* A paused SF is enabled again by its PF, once that is back. */
		if (dev->fenced && !dev->reporter.paused)
			mlx5_sf_reset(dev);
		return;
	}
	if (dev->fenced)
		mlx5_pci_reset(dev);
	kfree(dev->pci_state);
	pci_release_regions(dev->info.pdev);
	pci_disable_device(dev->info.pdev);
}
