// SPDX-License-Identifier: GPL-2.0
/* The PCI function: claiming it, and cutting it off when it fails. */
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

/*
 * Give up on a function. It can no longer reach memory, so all that it was
 * lent may be freed, and every command fails at once.
 *
 * Context: May sleep. Takes no sleeping lock of ours.
 */
void mlx5_fence(struct mlx5_core_dev *dev, const char *why)
{
	struct pci_dev *pdev = dev->info.pdev;

	if (mlx5_is_fenced(dev))
		return;

	pci_err(pdev, "%s; stopping the function\n", why);
	pci_clear_master(pdev);
	if (pci_device_is_present(pdev))
		pci_wait_for_pending_transaction(pdev);
	WRITE_ONCE(dev->fenced, true);
	mlx5_cmd_wake_all(dev);
}
EXPORT_SYMBOL_GPL(mlx5_fence);

u64 mlx5_read_clock(struct mlx5_core_dev *dev)
{
	u32 before = ioread32be(dev->regs + MLX5_REG_CLOCK_HIGH);
	u32 low = ioread32be(dev->regs + MLX5_REG_CLOCK_LOW);
	u32 high = ioread32be(dev->regs + MLX5_REG_CLOCK_HIGH);

	/* If the low word wrapped meanwhile, it was zero at some time during this call. */
	return (u64)high << 32 | (high == before ? low : 0);
}
EXPORT_SYMBOL_GPL(mlx5_read_clock);

int mlx5_pci_init(struct mlx5_core_dev *dev)
{
	struct pci_dev *pdev = dev->info.pdev;
	u32 revision;
	int err;

	if (!(pci_resource_flags(pdev, 0) & IORESOURCE_MEM) ||
	    pci_resource_len(pdev, 0) < MLX5_INIT_SEGMENT_SIZE)
		return -ENODEV;

	err = dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64)) ?: pci_enable_device(pdev);
	if (err)
		return err;
	err = pci_request_regions(pdev, KBUILD_MODNAME);
	if (err)
		goto disable;
	dev->regs = pci_iomap(pdev, 0, MLX5_INIT_SEGMENT_SIZE);
	if (!dev->regs) {
		err = -ENOMEM;
		goto release;
	}
	err = mlx5_wait_for_firmware(dev);
	if (err)
		goto unmap;

	revision = ioread32be(dev->regs + MLX5_REG_FW_REV);
	dev->info.fw_major = lower_16_bits(revision);
	dev->info.fw_minor = upper_16_bits(revision);
	dev->info.fw_subminor = lower_16_bits(ioread32be(dev->regs + MLX5_REG_CMD_REV));
	dev->info.clock_page = pci_resource_start(pdev, 0) + (MLX5_REG_CLOCK_HIGH & PAGE_MASK);
	dma_set_max_seg_size(&pdev->dev, SZ_2G);
	pci_set_master(pdev);
	return 0;

unmap:
	pci_iounmap(pdev, dev->regs);
release:
	pci_release_regions(pdev);
disable:
	pci_disable_device(pdev);
	return err;
}

void mlx5_pci_exit(struct mlx5_core_dev *dev)
{
	struct pci_dev *pdev = dev->info.pdev;

	pci_iounmap(pdev, dev->regs);
	pci_release_regions(pdev);
	pci_disable_device(pdev);

	/* Firmware still has addresses of ours. It must forget them before the next probe. */
	if (mlx5_is_fenced(dev) && pci_device_is_present(pdev) && pci_reset_function_locked(pdev))
		pci_err(pdev, "cannot reset the function\n");
}
