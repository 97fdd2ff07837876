// SPDX-License-Identifier: GPL-2.0
/* User access regions. */
#include "dev.h"
#include "fw/iseg.h"
#include "fw/uar.h"

/**
 * mlx5_uar_alloc() - allocate a page of doorbells
 * @dev: the function
 * @uar: the result
 *
 * Context: Sends a command.
 * Return: 0 or an error.
 */
int mlx5_uar_alloc(struct mlx5_core_dev *dev, struct mlx5_uar *uar)
{
	__be32 in[mlx5_words(alloc_uar_in)] = {};
	int err = mlx5_cmd_create(dev, MLX5_CMD_OP_ALLOC_UAR, in, sizeof(in), &uar->index);
	u64 offset;

	if (err)
		return err;
	offset = (u64)uar->index << PAGE_SHIFT;

	/* Userspace gets to map this page, so it must be neither ours nor another device's. */
	if (offset < MLX5_INIT_SEGMENT_SIZE || offset >= resource_size(&dev->bar)) {
		mlx5_err(dev, "firmware gave UAR %u, which cannot be one\n", uar->index);
		mlx5_uar_free(dev, uar);
		return -EIO;
	}
	uar->addr = dev->bar.start + offset;
	return 0;
}
EXPORT_SYMBOL_GPL(mlx5_uar_alloc);

/**
 * mlx5_uar_free() - free a page of doorbells that nobody maps any more
 * @dev: the function
 * @uar: from mlx5_uar_alloc()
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
	int err = mlx5_uar_alloc(dev, &dev->uar);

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
