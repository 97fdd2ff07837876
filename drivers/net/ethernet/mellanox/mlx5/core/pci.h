/* SPDX-License-Identifier: GPL-2.0 */
/* The function on the PCI bus. */
#ifndef _MLX5_PCI_H
#define _MLX5_PCI_H

struct mlx5_core_dev;

int mlx5_pci_init(struct mlx5_core_dev *dev);
void mlx5_pci_exit(struct mlx5_core_dev *dev);
int mlx5_pci_take_over(struct mlx5_core_dev *dev);
int mlx5_pci_reset(struct mlx5_core_dev *dev);
int mlx5_reset(struct mlx5_core_dev *dev);
void mlx5_pci_stop_dma(struct mlx5_core_dev *dev);

#endif
