/* SPDX-License-Identifier: GPL-2.0 */
/* Completion queues, inside mlx5_ib. */
#ifndef _MLX5_IB_CQ_H
#define _MLX5_IB_CQ_H

#include "dev.h"

struct mlx5_ib_cq {
	struct ib_cq base;
	struct mlx5_ib_fw fw;
	struct mlx5_cq_listener listener;
	u32 eq;
	bool has_eq;
	bool pads_cqes;
	u32 cqe_size;
	struct mlx5_ib_kernel_cq *kernel; /* NULL for a process's */
	struct ib_umem *ring; /* a process's; under base.resize_lock */
	u32 charged; /* likewise: the longest command that has been paid for */
};

static inline struct mlx5_ib_cq *to_mlx5_cq(struct ib_cq *cq)
{
	return container_of(cq, struct mlx5_ib_cq, base);
}

extern const struct ib_object_ops mlx5_ib_cq_ops;
int mlx5_ib_create_cq(struct ib_cq *base, const struct uverbs_udata *udata);
int mlx5_ib_resize_cq(struct ib_cq *base, u32 entries, const struct uverbs_udata *udata);
int mlx5_ib_moderate_cq(struct ib_cq *base, u16 count, u16 usecs);

#endif
