/* SPDX-License-Identifier: GPL-2.0 */
/* What a user context has of the card, inside mlx5_ib. */
#ifndef _MLX5_IB_CONTEXT_H
#define _MLX5_IB_CONTEXT_H

#include "mr.h"

struct mlx5_ib_context {
	struct ib_context base;
	u8 cqe_version;
	struct xarray uars; /* their handles, by firmware's numbers */
	struct mutex domain_lock; /* serialises making the next */
	struct mlx5_ib_fw transport_domain;
	bool uses_loopback;
	struct mlx5_ib_mr_cache mr_cache;
};

static inline struct mlx5_ib_context *to_mlx5_context(struct ib_context *context)
{
	return container_of(context, struct mlx5_ib_context, base);
}

extern const struct ib_object_ops mlx5_ib_context_ops;
int mlx5_ib_create_context(struct ib_context *base, const struct uverbs_udata *udata);
int mlx5_ib_get_domain(struct ib_context *base, u32 *number);

#endif
