/* SPDX-License-Identifier: GPL-2.0 */
/* A QP on which the driver gives the card work of its own, and which sends nothing. */
#ifndef _MLX5_IB_OWN_QP_H
#define _MLX5_IB_OWN_QP_H

#include "dev.h"

struct mlx5_ib_own_qp {
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_qp *qp;
};

int mlx5_ib_own_qp_create(struct mlx5_ib_dev *dev, struct mlx5_ib_own_qp *own, u32 depth,
			  const struct mlx5_uar *uar);
void mlx5_ib_own_qp_destroy(struct mlx5_ib_own_qp *own);

#endif
