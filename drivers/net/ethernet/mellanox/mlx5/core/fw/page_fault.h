/* SPDX-License-Identifier: GPL-2.0 */
/* The EQ for page faults. <linux/mlx5/events.h> has the calls for the RDMA driver. */
#ifndef _MLX5_PAGE_FAULT_H
#define _MLX5_PAGE_FAULT_H

#include <linux/mlx5/events.h>
#include <linux/workqueue.h>

#include "fw/eq.h"

struct mlx5_page_faults {
	struct delayed_work retry;
	spinlock_t lock; /* protects what follows, and is held over take() */
	mlx5_page_fault_fn *take; /* NULL while there is no EQ */
	void *data;
	struct mlx5_eq eq;
};

void mlx5_page_faults_init(struct mlx5_core_dev *dev);
void mlx5_page_faults_poll(struct mlx5_core_dev *dev);

#endif
