/* SPDX-License-Identifier: GPL-2.0 */
/* Inside mlx5_ib. */
#ifndef _MLX5_IB_H
#define _MLX5_IB_H

#include <linux/mlx5/core.h>
#include <rdma/uverbs_driver.h>

struct mlx5_ib_dev {
	struct ib_device ibdev;
	struct mlx5_core_dev *core;
	const struct mlx5_info *info;
};

static inline struct mlx5_ib_dev *to_mlx5_ib(struct ib_device *ibdev)
{
	return container_of(ibdev, struct mlx5_ib_dev, ibdev);
}

/* context.c */
extern const struct uverbs_driver mlx5_ib_uverbs;

/* gid.c */
void mlx5_ib_describe_gids(const struct mlx5_info *info, struct ib_device_attr *attr);
int mlx5_ib_set_gid(struct ib_device *ibdev, const struct ib_gid *gid);
void mlx5_ib_clear_gid(struct ib_device *ibdev, const struct ib_gid *gid);

/* sysfs.c */
extern const struct attribute_group mlx5_ib_sysfs_group;

/* uar.c */
int mlx5_ib_uar_alloc(struct uverbs_context *ctx, struct uverbs_call *call);
int mlx5_ib_uar_destroy(struct uverbs_context *ctx, struct uverbs_call *call);

#endif
