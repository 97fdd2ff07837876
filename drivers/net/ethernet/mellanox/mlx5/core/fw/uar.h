/* SPDX-License-Identifier: GPL-2.0 */
/* The UAR through which this module rings its own queues' doorbells. */
#ifndef _MLX5_UAR_H
#define _MLX5_UAR_H

struct mlx5_core_dev;

int mlx5_doorbells_map(struct mlx5_core_dev *dev);
void mlx5_doorbells_unmap(struct mlx5_core_dev *dev);

#endif
