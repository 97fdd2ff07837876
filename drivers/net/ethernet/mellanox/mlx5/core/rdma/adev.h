/* SPDX-License-Identifier: GPL-2.0 */
/* The auxiliary device through which an RDMA driver reaches a port or a LAG. */
#ifndef _MLX5_RDMA_ADEV_H
#define _MLX5_RDMA_ADEV_H

#include <linux/mlx5/core.h>

struct mlx5_core_dev;

struct mlx5_rdma;

struct mlx5_rdma *mlx5_rdma_add(struct mlx5_core_dev *const *members, u32 count, bool by_affinity,
				const struct mlx5_uplink *uplink);
bool mlx5_rdma_has_right_ports(const struct mlx5_rdma *rdma);
void mlx5_rdma_update(struct mlx5_rdma *rdma, const struct mlx5_uplink *uplink);
void mlx5_rdma_del(struct mlx5_rdma *rdma);

void mlx5_rdma_forget(struct mlx5_core_dev *dev);
void mlx5_rdma_forget_sf(struct mlx5_core_dev *pf, u16 function);

#endif
