/* SPDX-License-Identifier: GPL-2.0 */
/* The host pages that firmware keeps its tables in. */
#ifndef _MLX5_PAGES_H
#define _MLX5_PAGES_H

#include <linux/workqueue.h>
#include <linux/xarray.h>

struct mlx5_core_dev;

struct mlx5_eqe;

/*
 * Pages lent to firmware for one function. Only @work, or bring-up and teardown,
 * touch @lent and @count.
 */
struct mlx5_pages {
	struct mlx5_core_dev *dev; /* the lender */
	u16 function; /* 0 for the lender itself */
	struct xarray lent; /* struct page, by DMA address */
	unsigned long count;
	unsigned long startup; /* the lender's boot and init pages */
	u32 share_divisor; /* its share is the lender's part of memory, divided by this */
	atomic64_t wanted;
	atomic64_t offered;
	struct work_struct work;
};

int mlx5_pages_init(struct mlx5_core_dev *dev);
void mlx5_pages_exit(struct mlx5_core_dev *dev);
int mlx5_pages_give_boot(struct mlx5_core_dev *dev);
int mlx5_pages_give_init(struct mlx5_core_dev *dev);
void mlx5_pages_stop(struct mlx5_core_dev *dev);
int mlx5_pages_add_borrower(struct mlx5_core_dev *dev, u16 function);
void mlx5_pages_del_borrower(struct mlx5_core_dev *dev, u16 function);
void mlx5_pages_event(struct mlx5_core_dev *dev, const struct mlx5_eqe *eqe);

#endif
