/* SPDX-License-Identifier: GPL-2.0 */
/* A function's bring-up and teardown. */
#ifndef _MLX5_LOAD_H
#define _MLX5_LOAD_H

#include "dev.h"

extern struct dentry *mlx5_debugfs_root;

struct mlx5_core_dev *mlx5_dev_alloc(struct device *device, struct pci_dev *pdev,
				     enum mlx5_function_kind kind);
int mlx5_dev_start(struct mlx5_core_dev *dev);
void mlx5_dev_stop(struct mlx5_core_dev *dev);
void mlx5_dev_suspend(struct mlx5_core_dev *dev);
void mlx5_dev_unload(struct mlx5_core_dev *dev);
int mlx5_dev_restart(struct mlx5_core_dev *dev);

#endif
