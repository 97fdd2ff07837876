/* SPDX-License-Identifier: GPL-2.0 */
/* Shared receive queues, inside mlx5_ib. */
#ifndef _MLX5_IB_SRQ_H
#define _MLX5_IB_SRQ_H

#include "firmware.h"

struct mlx5_ib_srq {
	struct ib_srq base;
	struct mlx5_ib_fw fw;
	struct mlx5_ib_kernel_wq *kernel; /* NULL for a process's */
	struct mlx5_ib_rings rings;
};

static inline struct mlx5_ib_srq *to_mlx5_srq(struct ib_srq *srq)
{
	return container_of(srq, struct mlx5_ib_srq, base);
}

extern const struct ib_object_ops mlx5_ib_srq_ops;
int mlx5_ib_create_srq(struct ib_srq *base, const struct uverbs_udata *udata);
int mlx5_ib_arm_srq(struct ib_srq *base, u32 limit);
int mlx5_ib_query_srq(struct ib_srq *base, u32 *limit);

#endif
