/* SPDX-License-Identifier: GPL-2.0 */
/* On-demand paging, for the rest of mlx5_ib. It needs the kernel's HMM. */
#ifndef _MLX5_IB_PAGING_H
#define _MLX5_IB_PAGING_H

#include "mr.h"

struct mlx5_ib_tenant;

struct ib_prefetch *mlx5_ib_advise(const struct ib_advice *advice);

#ifdef CONFIG_HMM_MIRROR
void mlx5_ib_describe_paging(const struct mlx5_info *info, struct ib_limits *limits);
int mlx5_ib_paging_init(struct mlx5_ib_dev *dev);
void mlx5_ib_paging_exit(struct mlx5_ib_dev *dev);
void mlx5_ib_tenant_put(struct mlx5_ib_tenant *tenant);
int mlx5_ib_odp_create(struct mlx5_ib_mr *mr);
int mlx5_ib_odp_stop(struct mlx5_ib_mr *mr);
void mlx5_ib_odp_put(struct mlx5_ib_odp *odp);
#else
static inline void mlx5_ib_describe_paging(const struct mlx5_info *info, struct ib_limits *limits)
{
}

static inline int mlx5_ib_paging_init(struct mlx5_ib_dev *dev)
{
	return 0;
}

static inline void mlx5_ib_paging_exit(struct mlx5_ib_dev *dev)
{
}

static inline void mlx5_ib_tenant_put(struct mlx5_ib_tenant *tenant)
{
}

static inline int mlx5_ib_odp_create(struct mlx5_ib_mr *mr)
{
	return -EOPNOTSUPP;
}

static inline int mlx5_ib_odp_stop(struct mlx5_ib_mr *mr)
{
	return 0;
}

static inline void mlx5_ib_odp_put(struct mlx5_ib_odp *odp)
{
}
#endif

#endif
