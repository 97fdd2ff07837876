/* SPDX-License-Identifier: GPL-2.0 */
/* Queue pairs, inside mlx5_ib. */
#ifndef _MLX5_IB_QP_H
#define _MLX5_IB_QP_H

#include "mlx5_ib.h"

/**
 * struct mlx5_ib_qp - a queue pair
 * @base: the core's part, whose lock protects @access and @responder_depth
 * @fw: firmware's
 * @doorbell: the record of what userspace has posted
 * @lag_port: the member of the LAG that it prefers, from 1; 0 if there is no LAG
 * @access: the remote operations that userspace allows
 * @responder_depth: how many reads and atomics it serves at once
 */
struct mlx5_ib_qp {
	struct ib_qp base;
	struct mlx5_ib_fw fw;
	dma_addr_t doorbell;
	u32 lag_port;
	u32 access;
	u32 responder_depth;
};

static inline struct mlx5_ib_qp *to_mlx5_qp(struct ib_qp *qp)
{
	return container_of(qp, struct mlx5_ib_qp, base);
}

/* address.c */
extern const struct uverbs_object_ops mlx5_ib_membership_ops;
int mlx5_ib_create_membership(struct ib_membership *base);
int mlx5_ib_describe_ah(const struct ib_next_hop *hop, const struct uverbs_udata *udata);
void mlx5_ib_encode_path(void *ads, const struct ib_qp *qp, const struct ib_qp_change *change);
void mlx5_ib_decode_path(const void *ads, struct ib_uverbs_qp_dest *dest);

/* qp.c */
extern const struct uverbs_object_ops mlx5_ib_qp_ops;
int mlx5_ib_create_qp(struct ib_qp *base, const struct uverbs_udata *udata);
void mlx5_ib_encode_identity(void *qpc, struct mlx5_ib_qp *qp);

/* qp_modify.c */
int mlx5_ib_modify_qp(struct ib_qp *base, const struct ib_qp_change *change,
		      const struct uverbs_udata *udata);
int mlx5_ib_query_qp(struct ib_qp *base, struct ib_uverbs_query_qp_resp *resp);

#endif
