// SPDX-License-Identifier: GPL-2.0
/* The function on the PCI bus: claiming it, stopping its DMA, and resetting it. */
#include <linux/dma-mapping.h>
#include <linux/sizes.h>

#include "eswitch/eswitch.h"
#include "fw/iseg.h"
#include "fw/sw_reset.h"
#include "pci.h"

#define CMDQ_ADDRESS_LOW GENMASK(31, MLX5_PAGE_SHIFT)

/* pci_device_is_present() would look at a VF's PF, which may be there without its VFs. */
static bool is_on_bus(struct pci_dev *pdev)
{
	u32 command;

	pci_read_config_dword(pdev, PCI_COMMAND, &command);
	return !PCI_POSSIBLE_ERROR(command);
}

void mlx5_pci_stop_dma(struct mlx5_core_dev *dev)
{
	struct pci_dev *pdev = dev->info.pdev;

	pci_clear_master(pdev);
	if (is_on_bus(pdev))
		pci_wait_for_pending_transaction(pdev);
}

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
	err = pcie_reset_flr(pdev, PCI_RESET_DO_RESET);
	if (!err)
		err = pci_load_saved_state(pdev, dev->pci_state);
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
	err = mlx5_reset_crashed_firmware(dev) ?: mlx5_pci_reset(dev);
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
	int err;

	if (dev->parent)
		return 0;
	err = mlx5_reset_crashed_firmware(dev);
	if (err)
		return err;
	was_used = ioread32be(dev->regs + MLX5_REG_CMDQ_HIGH) ||
		   ioread32be(dev->regs + MLX5_REG_CMDQ_LOW) & CMDQ_ADDRESS_LOW;
	/* A hypervisor may not offer FLR to its guest. */
	if (was_used && !pcie_reset_flr(dev->info.pdev, PCI_RESET_PROBE))
		err = mlx5_pci_reset(dev);
	if (!err)
		pci_set_master(dev->info.pdev);
	return err;
}

/* An SF has nothing to claim: its BAR is a part of its PF's. */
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
