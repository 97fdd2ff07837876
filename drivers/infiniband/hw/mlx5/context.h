/* SPDX-License-Identifier: GPL-2.0 */
/* What a user context has of the card, inside mlx5_ib. */
#ifndef _MLX5_IB_CONTEXT_H
#define _MLX5_IB_CONTEXT_H

#include "mr.h"
#include "pd.h"

/* A context keeps no mkey or PD for reuse until it has destroyed so many. */
#define MLX5_IB_OFFERS_TO_PASS_OVER 8

struct mlx5_ib_context {
	struct ib_context base;
	u16 uid; /* 0 without DEVX; see uctx.c */
	bool has_blueflame;
	u8 cqe_version;
	struct list_head channels; /* under mlx5_ib_dev.devx_lock */
	struct list_head async_commands; /* likewise */
	struct work_struct async_work;
	struct mlx5_ib_tenant *tenant; /* from its first region that is paged on demand */
	struct xarray uars; /* their handles, by firmware's numbers */
	struct mutex domain_lock; /* serialises making the next */
	struct mlx5_ib_fw transport_domain;
	bool uses_loopback;
	struct mlx5_ib_mr_cache mr_cache;
	struct mlx5_ib_spare_pd spare_pd;
};

static inline struct mlx5_ib_context *to_mlx5_context(struct ib_context *context)
{
	return container_of(context, struct mlx5_ib_context, base);
}

extern const struct ib_object_ops mlx5_ib_context_ops;
int mlx5_ib_create_context(struct ib_context *base, const struct uverbs_udata *udata);
int mlx5_ib_use_loopback(struct mlx5_ib_context *context);
int mlx5_ib_get_domain(struct ib_context *base, u32 *number);

/* uctx.c */
int mlx5_ib_uctxs_init(struct mlx5_ib_dev *dev);
void mlx5_ib_uctxs_exit(struct mlx5_ib_dev *dev);
struct mlx5_ib_uctx_pool *mlx5_ib_uctx_pool(struct mlx5_ib_dev *dev, u32 rights);
int __must_check mlx5_ib_uid_get(struct mlx5_ib_dev *dev, u32 rights, u16 *uid);
void mlx5_ib_uid_put(struct mlx5_ib_dev *dev, u32 rights, u16 uid, bool is_empty);

#endif
