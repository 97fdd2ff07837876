/* SPDX-License-Identifier: GPL-2.0 */
/* Protection domains and XRC domains, inside mlx5_ib. */
#ifndef _MLX5_IB_PD_H
#define _MLX5_IB_PD_H

#include "dev.h"

/* Only the kernel's PDs have a @dma_key. */
struct mlx5_ib_pd {
	struct ib_pd base;
	struct mlx5_ib_fw fw;
	struct mlx5_ib_fw dma_key;
};

/* A context's PD that waits to be used again, if @fw has a destroy opcode */
struct mlx5_ib_spare_pd {
	spinlock_t lock; /* protects what follows */
	u32 offers;
	struct mlx5_ib_fw fw;
};

struct mlx5_ib_xrcd {
	struct ib_xrcd base;
	struct mlx5_ib_fw fw;
};

static inline u32 mlx5_ib_pd_number(const struct ib_pd *pd)
{
	return container_of(pd, struct mlx5_ib_pd, base)->fw.number;
}

static inline u32 mlx5_ib_xrcd_number(const struct ib_xrcd *xrcd)
{
	return container_of(xrcd, struct mlx5_ib_xrcd, base)->fw.number;
}

extern const struct ib_object_ops mlx5_ib_pd_ops, mlx5_ib_xrcd_ops;
int mlx5_ib_create_pd(struct ib_pd *base, const struct uverbs_udata *udata);
int mlx5_ib_create_xrcd(struct ib_xrcd *base);

#endif
