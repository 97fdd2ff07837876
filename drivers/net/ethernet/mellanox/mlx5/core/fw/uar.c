// SPDX-License-Identifier: GPL-2.0
/* User access regions. */
#include "dev.h"
#include "fw/iseg.h"
#include "fw/uar.h"

/**
 * mlx5_bar_addr() - check a range of the BAR that firmware has named
 * @dev: the function
 * @offset: where the range starts
 * @size: its length
 *
 * Userspace gets to map such pages, so they must be neither ours nor another device's.
 *
 * Return: its physical address, or 0 if it is not fit for that.
 */
phys_addr_t mlx5_bar_addr(const struct mlx5_core_dev *dev, u64 offset, u64 size)
{
	u64 all = resource_size(&dev->bar);

	if (!PAGE_ALIGNED(offset) || offset < MLX5_INIT_SEGMENT_SIZE || offset > all ||
	    size > all - offset)
		return 0;
	return dev->bar.start + offset;
}
EXPORT_SYMBOL_GPL(mlx5_bar_addr);

/**
 * mlx5_uar_alloc() - allocate a page of doorbells
 * @dev: the function
 * @uid: its owner
 * @uar: the result
 *
 * Context: Sends a command.
 * Return: 0 or an error.
 */
int mlx5_uar_alloc(struct mlx5_core_dev *dev, u16 uid, struct mlx5_uar *uar)
{
	__be32 in[mlx5_words(alloc_uar_in)] = {};
	int err;

	mlx5_cmd_set_uid(in, uid);
	err = mlx5_cmd_create(dev, MLX5_CMD_OP_ALLOC_UAR, in, sizeof(in), &uar->index);
	if (err)
		return err;
	uar->addr = mlx5_bar_addr(dev, (u64)uar->index << PAGE_SHIFT, PAGE_SIZE);
	if (uar->addr)
		return 0;
	mlx5_err(dev, "firmware gave UAR %u, which cannot be one\n", uar->index);
	mlx5_cmd_simple_as(dev, uid, MLX5_CMD_OP_DEALLOC_UAR, uar->index);
	return -EIO;
}
EXPORT_SYMBOL_GPL(mlx5_uar_alloc);

/**
 * mlx5_uar_free() - free a page of doorbells that nobody maps any more
 * @dev: the function
 * @uar: one of the kernel's
 *
 * If firmware refuses, the page stays allocated until the function stops.
 *
 * Context: Sends a command.
 */
void mlx5_uar_free(struct mlx5_core_dev *dev, const struct mlx5_uar *uar)
{
	mlx5_cmd_simple(dev, MLX5_CMD_OP_DEALLOC_UAR, uar->index);
}
EXPORT_SYMBOL_GPL(mlx5_uar_free);

int mlx5_doorbells_map(struct mlx5_core_dev *dev)
{
	int err = mlx5_uar_alloc(dev, MLX5_UID_KERNEL, &dev->uar);

	if (err)
		return err;
	dev->doorbells = ioremap(dev->uar.addr, PAGE_SIZE);
	if (!dev->doorbells) {
		mlx5_uar_free(dev, &dev->uar);
		return -ENOMEM;
	}
	return 0;
}

void mlx5_doorbells_unmap(struct mlx5_core_dev *dev)
{
	iounmap(dev->doorbells);
	mlx5_uar_free(dev, &dev->uar);
}
