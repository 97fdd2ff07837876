/* SPDX-License-Identifier: GPL-2.0 */
/* Completion vectors. <linux/mlx5/events.h> has the calls for their users. */
#ifndef _MLX5_VECTOR_H
#define _MLX5_VECTOR_H

#include <linux/types.h>

struct mlx5_core_dev;

struct mlx5_vectors {
	u32 control_msix; /* the MSI-X index of the control EQs; completion vectors follow it */
	u32 sf_msix; /* on a PF, the @control_msix of its SFs, which share one set */
	struct mlx5_vector *all;
};

int mlx5_vectors_init(struct mlx5_core_dev *dev);
void mlx5_vectors_exit(struct mlx5_core_dev *dev);
void mlx5_vectors_poll(struct mlx5_core_dev *dev);

#endif
