/* SPDX-License-Identifier: GPL-2.0 */
/* The host pages that firmware keeps its tables in. */
#ifndef _MLX5_PAGES_H
#define _MLX5_PAGES_H

#include <linux/workqueue.h>
#include <linux/xarray.h>

struct mlx5_core_dev;

struct mlx5_eqe;

/**
 * struct mlx5_pages - the pages that firmware has been given for one function
 * @dev: the function that supplies them
 * @function: the VF or SF that they are for, or 0 for @dev itself
 * @given: a &struct page for each, by DMA address
 * @count: how many those are
 * @startup: the boot and init pages that @dev needed
 * @share_divisor: the function's fair share is @dev's part of memory, divided by this
 * @wanted: how many more firmware has asked for
 * @offered: how many it has offered to return
 * @work: serves those two
 *
 * Only @work, or bring-up and teardown, touch @given and @count.
 */
struct mlx5_pages {
	struct mlx5_core_dev *dev;
	u16 function;
	struct xarray given;
	unsigned long count;
	unsigned long startup;
	u32 share_divisor;
	atomic64_t wanted;
	atomic64_t offered;
	struct work_struct work;
};

int mlx5_pages_init(struct mlx5_core_dev *dev);
void mlx5_pages_exit(struct mlx5_core_dev *dev);
int mlx5_pages_give_boot(struct mlx5_core_dev *dev);
int mlx5_pages_give_init(struct mlx5_core_dev *dev);
void mlx5_pages_stop(struct mlx5_core_dev *dev);
int mlx5_pages_add_function(struct mlx5_core_dev *dev, u16 function, u32 max_functions);
void mlx5_pages_del_function(struct mlx5_core_dev *dev, u16 function);
void mlx5_pages_event(struct mlx5_core_dev *dev, const struct mlx5_eqe *eqe);

#endif
