// SPDX-License-Identifier: GPL-2.0
/* The function on the bus: claiming it, and cutting it off when it fails. */
#include <linux/dma-mapping.h>
#include <linux/iopoll.h>
#include <linux/sizes.h>

#include "dev.h"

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

static void stop_dma(struct pci_dev *pdev)
{
	pci_clear_master(pdev);
	if (pci_device_is_present(pdev))
		pci_wait_for_pending_transaction(pdev);
}

/*
 * Give up on a function. It can no longer reach memory, so all that it was
 * lent may be freed, and every command fails at once.
 *
 * Context: May sleep. Takes no sleeping lock of ours.
 */
void mlx5_fence(struct mlx5_core_dev *dev, const char *why)
{
	if (mlx5_is_fenced(dev))
		return;

	dev_err(dev->device, "%s; stopping the function\n", why);
	if (!dev->parent)
		stop_dma(dev->info.pdev);
	else if (mlx5_cmd_simple(dev->parent, MLX5_CMD_OP_DISABLE_HCA, dev->function))
		mlx5_fence(dev->parent, "a subfunction cannot be stopped");
	WRITE_ONCE(dev->fenced, true);
	mlx5_cmd_wake_all(dev);
}
EXPORT_SYMBOL_GPL(mlx5_fence);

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

int mlx5_regs_map(struct mlx5_core_dev *dev)
{
	u32 revision;
	int err;

	if (!(dev->bar.flags & IORESOURCE_MEM) || resource_size(&dev->bar) < MLX5_INIT_SEGMENT_SIZE)
		return -ENODEV;
	dev->regs = ioremap(dev->bar.start, MLX5_INIT_SEGMENT_SIZE);
	if (!dev->regs)
		return -ENOMEM;
	err = mlx5_wait_for_firmware(dev);
	if (err) {
		iounmap(dev->regs);
		return err;
	}

	revision = ioread32be(dev->regs + MLX5_REG_FW_REV);
	dev->info.fw_major = lower_16_bits(revision);
	dev->info.fw_minor = upper_16_bits(revision);
	dev->info.fw_subminor = lower_16_bits(ioread32be(dev->regs + MLX5_REG_CMD_REV));
	dev->info.clock_page = dev->bar.start + (MLX5_REG_CLOCK_HIGH & PAGE_MASK);
	return 0;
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
	if (err) {
		pci_disable_device(pdev);
		return err;
	}
	dev->bar = pdev->resource[0];
	dma_set_max_seg_size(&pdev->dev, SZ_2G);
	pci_set_master(pdev);
	return 0;
}

/* A fenced function still has addresses of ours. It must forget them before the next probe. */
void mlx5_pci_exit(struct mlx5_core_dev *dev)
{
	struct pci_dev *pdev = dev->info.pdev;

	if (dev->parent) {
		if (dev->fenced)
			mlx5_cmd_simple(dev->parent, MLX5_CMD_OP_ENABLE_HCA, dev->function);
		return;
	}
	pci_release_regions(pdev);
	pci_disable_device(pdev);
	if (dev->fenced && pci_device_is_present(pdev) && pci_reset_function_locked(pdev))
		pci_err(pdev, "cannot reset the function\n");
}
