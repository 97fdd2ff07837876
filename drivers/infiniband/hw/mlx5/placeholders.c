// SPDX-License-Identifier: GPL-2.0
/*
 * The objects that stand in where a QP has no PD, CQ, SRQ or XRC domain of its
 * own. Nothing is ever posted to them, so their rings all share one page.
 */
#include <linux/dma-mapping.h>

#include "mlx5_ib.h"

#define LOG_ENTRIES 1
#define LOG_SEGMENTS 1
#define DOORBELL_OFFSET (PAGE_SIZE / 2)

/* Room for a command and a list of one page */
#define WITH_PAGE(layout) (mlx5_words(layout) + 2)

static int create_domains(struct mlx5_ib_dev *dev)
{
	__be32 in[mlx5_words(alloc_pd_in)] = {};
	int err = mlx5_ib_own_create(dev, &dev->spare.pd, MLX5_CMD_OP_ALLOC_PD, in, sizeof(in));

	return err   ?:
		       mlx5_ib_own_create(dev, &dev->spare.xrcd, MLX5_CMD_OP_ALLOC_XRCD, in,
					  sizeof(in));
}

/* A CQ for the driver. It lies in one @page, as large as it needs and aligned to that. */
int mlx5_ib_own_cq(struct mlx5_ib_dev *dev, struct mlx5_ib_fw *cq, u32 log_entries, dma_addr_t page,
		   dma_addr_t record)
{
	int log_page = log_entries + MLX5_IB_BLOCK_SHIFT - MLX5_IB_PAGE_SHIFT;
	__be32 in[WITH_PAGE(create_cq_in)] = {};

	mlx5_set(create_cq_in, in, cq_context.log_page_size, max(log_page, 0));
	mlx5_set(create_cq_in, in, cq_context.log_cq_size, log_entries);
	mlx5_set(create_cq_in, in, cq_context.uar_page, dev->spare.uar.index);
	mlx5_set(create_cq_in, in, cq_context.c_eqn_or_apu_element, dev->spare.eq);
	mlx5_set64(create_cq_in, in, cq_context.dbr_addr, record);
	mlx5_set64(create_cq_in, in, pas, page);
	return mlx5_ib_own_create(dev, cq, MLX5_CMD_OP_CREATE_CQ, in, sizeof(in));
}

static int create_srq(struct mlx5_ib_dev *dev)
{
	struct mlx5_ib_placeholders *spare = &dev->spare;
	__be32 in[WITH_PAGE(create_rmp_in)] = {};
	void *wq = mlx5_addr(create_rmp_in, in, ctx.wq);

	mlx5_set(create_rmp_in, in, ctx.state, MLX5_RMPC_STATE_RDY);
	mlx5_set(wq, wq, pd, spare->pd.number);
	mlx5_set(wq, wq, log_wq_sz, LOG_ENTRIES);
	mlx5_set(wq, wq, log_wq_stride, LOG_SEGMENTS + MLX5_IB_SEGMENT_SHIFT);
	mlx5_set64(wq, wq, dbr_addr, spare->dma + DOORBELL_OFFSET);
	mlx5_set64(wq, wq, pas, spare->dma);
	return mlx5_ib_own_create(dev, &spare->srq, MLX5_CMD_OP_CREATE_RMP, in, sizeof(in));
}

static int create_xrc_srq(struct mlx5_ib_dev *dev)
{
	struct mlx5_ib_placeholders *spare = &dev->spare;
	__be32 in[WITH_PAGE(create_xrc_srq_in)] = {};
	void *ctx = mlx5_addr(create_xrc_srq_in, in, xrc_srq_context_entry);

	mlx5_set(xrc_srqc, ctx, pd, spare->pd.number);
	mlx5_set(xrc_srqc, ctx, xrcd, spare->xrcd.number);
	mlx5_set(xrc_srqc, ctx, cqn, spare->cq.number);
	mlx5_set(xrc_srqc, ctx, log_xrc_srq_size, LOG_ENTRIES);
	mlx5_set(xrc_srqc, ctx, log_rq_stride, LOG_SEGMENTS);
	mlx5_set64(xrc_srqc, ctx, db_record_addr_h, spare->dma + DOORBELL_OFFSET);
	mlx5_set64(create_xrc_srq_in, in, pas, spare->dma);
	return mlx5_ib_own_create(dev, &spare->xrc_srq, MLX5_CMD_OP_CREATE_XRC_SRQ, in, sizeof(in));
}

int mlx5_ib_placeholders_init(struct mlx5_ib_dev *dev)
{
	struct mlx5_ib_placeholders *spare = &dev->spare;
	int err = mlx5_vector_get_eq(dev->core, 0, &spare->eq);

	if (err)
		return err;
	err = mlx5_uar_alloc(dev->core, &spare->uar);
	if (err) {
		mlx5_vector_put_eq(dev->core, 0, spare->eq);
		return err;
	}

	spare->page = dma_alloc_coherent(&dev->info->pdev->dev, PAGE_SIZE, &spare->dma, GFP_KERNEL);
	err = spare->page ? create_domains(dev) : -ENOMEM;
	if (!err)
		err = mlx5_ib_own_cq(dev, &spare->cq, LOG_ENTRIES, spare->dma,
				     spare->dma + DOORBELL_OFFSET);
	if (!err)
		err = create_srq(dev) ?: create_xrc_srq(dev);
	if (err)
		mlx5_ib_placeholders_exit(dev);
	return err;
}

void mlx5_ib_placeholders_exit(struct mlx5_ib_dev *dev)
{
	struct mlx5_ib_placeholders *spare = &dev->spare;
	struct mlx5_ib_fw *all[] = { &spare->xrc_srq, &spare->srq, &spare->cq, &spare->xrcd,
				     &spare->pd };

	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		mlx5_ib_own_destroy(dev, all[i]);
	if (spare->page)
		dma_free_coherent(&dev->info->pdev->dev, PAGE_SIZE, spare->page, spare->dma);
	mlx5_uar_free(dev->core, &spare->uar);
	mlx5_vector_put_eq(dev->core, 0, spare->eq);
}
