// SPDX-License-Identifier: GPL-2.0
/* The rings and doorbell records of the kernel's queues. */
#include <linux/dmapool.h>
#include <linux/slab.h>

#include "datapath/datapath.h"

/* The kernel's queues all ring their doorbells on one page. */
static struct mlx5_db_record *alloc_record(struct mlx5_ib_dev *dev, dma_addr_t *dma,
					   struct mlx5_ib_layout *layout)
{
	struct mlx5_db_record *record = dma_pool_zalloc(dev->resources.records, GFP_KERNEL, dma);

	layout->record = *dma;
	layout->uar = dev->resources.uar.index;
	layout->user_index = MLX5_IB_NO_USER_INDEX;
	layout->buffer.extra_shift = PAGE_SHIFT - MLX5_IB_PAGE_SHIFT;
	return record;
}

static void free_record(struct mlx5_ib_dev *dev, struct mlx5_db_record *record, dma_addr_t dma)
{
	if (record)
		dma_pool_free(dev->resources.records, record, dma);
}

/* @entries is a power of two, and they fill at least a page. */
int mlx5_ib_kernel_cq_alloc(struct ib_cq *cq, u32 entries, struct mlx5_ib_kernel_cq **kernel,
			    struct mlx5_ib_layout *layout)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&cq->object);
	struct mlx5_ib_kernel_cq *new = kzalloc(sizeof(*new), GFP_KERNEL);

	*kernel = new;
	if (!new)
		return -ENOMEM;
	new->hw.uar = dev->resources.doorbells;
	new->hw.record = alloc_record(dev, &new->record_dma, layout);
	if (!new->hw.record)
		return -ENOMEM;

	layout->cqe_size = sizeof(struct mlx5_cqe);
	layout->buffer.rings[0] = &new->hw.ring;
	return mlx5_ring_alloc(dev->core, &new->hw.ring, entries * layout->cqe_size,
			       MLX5_CQE_UNUSED);
}

void mlx5_ib_kernel_cq_free(struct mlx5_ib_dev *dev, struct mlx5_ib_kernel_cq *kernel)
{
	if (!kernel)
		return;
	mlx5_ring_free(dev->core, &kernel->hw.ring);
	free_record(dev, kernel->hw.record, kernel->record_dma);
	kfree(kernel);
}

static enum mlx5_wqe_fence umr_fence(const struct mlx5_info *info)
{
	switch (mlx5_cap(info, umr_fence)) {
	case MLX5_CAP_UMR_FENCE_NONE:
		return MLX5_FENCE_NONE;
	case MLX5_CAP_UMR_FENCE_SMALL:
		return MLX5_FENCE_SMALL;
	default:
		return MLX5_FENCE_STRONG;
	}
}

/* @layout has the sizes of the rings. */
int mlx5_ib_kernel_wq_alloc(struct mlx5_ib_dev *dev, struct mlx5_ib_kernel_wq **kernel,
			    struct mlx5_ib_layout *layout)
{
	struct mlx5_ib_kernel_wq *new = kzalloc(sizeof(*new), GFP_KERNEL);
	int err = 0;

	*kernel = new;
	if (!new)
		return -ENOMEM;
	new->log_rq_stride = layout->log_rq_stride;
	new->umr_fence = umr_fence(dev->info);
	new->umr_sets_atomic = !mlx5_cap(dev->info, umr_modify_atomic_disabled);
	new->record = alloc_record(dev, &new->record_dma, layout);
	if (!new->record)
		return -ENOMEM;

	layout->buffer.rings[0] = &new->rq;
	layout->buffer.rings[1] = &new->sq;
	if (layout->rq_entries)
		err = mlx5_ring_alloc(dev->core, &new->rq,
				      layout->rq_entries << layout->log_rq_stride, 0);
	if (!err && layout->sq_wqebbs)
		err = mlx5_ring_alloc(dev->core, &new->sq, layout->sq_wqebbs << MLX5_LOG_WQEBB_SIZE,
				      0);
	return err;
}

void mlx5_ib_kernel_wq_free(struct mlx5_ib_dev *dev, struct mlx5_ib_kernel_wq *kernel)
{
	if (!kernel)
		return;
	mlx5_ring_free(dev->core, &kernel->rq);
	mlx5_ring_free(dev->core, &kernel->sq);
	free_record(dev, kernel->record, kernel->record_dma);
	kfree(kernel);
}
