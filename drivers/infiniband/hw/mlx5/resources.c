// SPDX-License-Identifier: GPL-2.0
/*
 * The device resources. Firmware wants every QP to name a PD, two CQs, an SRQ and an XRC domain,
 * even if its type has no use for them, and these stand in. Nothing is ever posted to them, so
 * their rings all share one page. The kernel's queues also have their doorbells from here.
 */
#include <linux/dma-mapping.h>
#include <linux/dmapool.h>
#include <linux/mlx5/wqe.h>

#include "dev.h"

#define LOG_ENTRIES 1
#define LOG_SEGMENTS 1
#define DOORBELL_OFFSET (PAGE_SIZE / 2)

/* Room for a command and a list of one page */
#define WITH_PAGE(layout) (mlx5_words(layout) + 2)

/* The page is freed whatever firmware says, so any doubt fences the function. */
static void give_up(struct mlx5_ib_dev *dev)
{
	mlx5_fence(dev->core, "firmware may be using memory that must be freed");
}

static int create(struct mlx5_ib_dev *dev, struct mlx5_ib_fw *fw, u16 opcode, void *in,
		  size_t length)
{
	int err = mlx5_cmd_create(dev->core, opcode, in, length, &fw->number);

	if (!err)
		fw->destroy_opcode = mlx5_cmd_destroy_opcode(opcode);
	else if (err == -ETIMEDOUT && !mlx5_cmd_wait_settled(dev->core))
		give_up(dev);
	return err;
}

static void destroy(struct mlx5_ib_dev *dev, const struct mlx5_ib_fw *fw)
{
	if (fw->destroy_opcode && mlx5_cmd_simple(dev->core, fw->destroy_opcode, fw->number))
		give_up(dev);
}

static int create_domains(struct mlx5_ib_dev *dev)
{
	__be32 in[mlx5_words(alloc_pd_in)] = {};
	int err = create(dev, &dev->resources.pd, MLX5_CMD_OP_ALLOC_PD, in, sizeof(in));

	if (err)
		return err;
	return create(dev, &dev->resources.xrcd, MLX5_CMD_OP_ALLOC_XRCD, in, sizeof(in));
}

static int create_cq(struct mlx5_ib_dev *dev)
{
	struct mlx5_ib_resources *res = &dev->resources;
	__be32 in[WITH_PAGE(create_cq_in)] = {};

	mlx5_set(create_cq_in, in, cq_context.log_cq_size, LOG_ENTRIES);
	mlx5_set(create_cq_in, in, cq_context.uar_page, res->uar.index);
	mlx5_set(create_cq_in, in, cq_context.c_eqn_or_apu_element, res->eq);
	mlx5_set64(create_cq_in, in, cq_context.dbr_addr, res->dma + DOORBELL_OFFSET);
	mlx5_set64(create_cq_in, in, pas, res->dma);
	return create(dev, &res->cq, MLX5_CMD_OP_CREATE_CQ, in, sizeof(in));
}

static int create_srq(struct mlx5_ib_dev *dev)
{
	struct mlx5_ib_resources *res = &dev->resources;
	__be32 in[WITH_PAGE(create_rmp_in)] = {};
	void *wq = mlx5_addr(create_rmp_in, in, ctx.wq);

	mlx5_set(create_rmp_in, in, ctx.state, MLX5_RMPC_STATE_RDY);
	mlx5_set(wq, wq, pd, res->pd.number);
	mlx5_set(wq, wq, log_wq_sz, LOG_ENTRIES);
	mlx5_set(wq, wq, log_wq_stride, LOG_SEGMENTS + MLX5_LOG_DS_SIZE);
	mlx5_set64(wq, wq, dbr_addr, res->dma + DOORBELL_OFFSET);
	mlx5_set64(wq, wq, pas, res->dma);
	return create(dev, &res->srq, MLX5_CMD_OP_CREATE_RMP, in, sizeof(in));
}

static int create_xrc_srq(struct mlx5_ib_dev *dev)
{
	struct mlx5_ib_resources *res = &dev->resources;
	__be32 in[WITH_PAGE(create_xrc_srq_in)] = {};
	void *ctx = mlx5_addr(create_xrc_srq_in, in, xrc_srq_context_entry);

	mlx5_set(xrc_srqc, ctx, pd, res->pd.number);
	mlx5_set(xrc_srqc, ctx, xrcd, res->xrcd.number);
	mlx5_set(xrc_srqc, ctx, cqn, res->cq.number);
	mlx5_set(xrc_srqc, ctx, log_xrc_srq_size, LOG_ENTRIES);
	mlx5_set(xrc_srqc, ctx, log_rq_stride, LOG_SEGMENTS);
	mlx5_set64(xrc_srqc, ctx, db_record_addr_h, res->dma + DOORBELL_OFFSET);
	mlx5_set64(create_xrc_srq_in, in, pas, res->dma);
	return create(dev, &res->xrc_srq, MLX5_CMD_OP_CREATE_XRC_SRQ, in, sizeof(in));
}

int mlx5_ib_resources_init(struct mlx5_ib_dev *dev)
{
	struct mlx5_ib_resources *res = &dev->resources;
	int err = mlx5_vector_get_eq(dev->core, 0, &res->eq);

	if (err)
		return err;
	err = mlx5_uar_alloc(dev->core, MLX5_UID_KERNEL, &res->uar);
	if (err) {
		mlx5_vector_put_eq(dev->core, 0, res->eq);
		return err;
	}

	res->doorbells = ioremap(res->uar.addr, PAGE_SIZE);
	res->records = dma_pool_create("mlx5_ib", dev->ibdev.dma_device,
				       sizeof(struct mlx5_db_record), sizeof(struct mlx5_db_record),
				       0);
	res->page = dma_alloc_coherent(dev->ibdev.dma_device, PAGE_SIZE, &res->dma, GFP_KERNEL);
	err = res->doorbells && res->records && res->page ? create_domains(dev) : -ENOMEM;
	if (!err)
		err = create_cq(dev);
	if (!err)
		err = create_srq(dev);
	if (!err)
		err = create_xrc_srq(dev);
	if (err)
		mlx5_ib_resources_exit(dev);
	return err;
}

void mlx5_ib_resources_exit(struct mlx5_ib_dev *dev)
{
	struct mlx5_ib_resources *res = &dev->resources;
	struct mlx5_ib_fw *all[] = { &res->xrc_srq, &res->srq, &res->cq, &res->xrcd, &res->pd };

	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		destroy(dev, all[i]);
	if (res->page)
		dma_free_coherent(dev->ibdev.dma_device, PAGE_SIZE, res->page, res->dma);
	dma_pool_destroy(res->records);
	if (res->doorbells)
		iounmap(res->doorbells);
	mlx5_uar_free(dev->core, &res->uar);
	mlx5_vector_put_eq(dev->core, 0, res->eq);
}
