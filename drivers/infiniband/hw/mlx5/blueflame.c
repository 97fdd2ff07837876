// SPDX-License-Identifier: GPL-2.0
/*
 * With BlueFlame, a process writes a whole WQE to its doorbell, so that the card need not fetch
 * it. That is faster only if the CPU's writes reach the card in one piece. They do on bare x86,
 * but a hypervisor may split them, and only a try can tell.
 */
#include <linux/iopoll.h>

#include "datapath/datapath.h"
#include "own_qp.h"
#include "qp.h"

/* A card may take a few for plain doorbells anyway. */
#define TRIES 8
#define POLL_US 20
#define TIMEOUT_US USEC_PER_SEC

/* The copy that goes to the doorbell is signalled. The one in the ring is only if it is last. */
static void post_nop(struct mlx5_ib_kernel_wq *kernel, u16 index, void __iomem *buffer)
{
	struct mlx5_ctrl_seg *in_ring = mlx5_ring_entry(&kernel->sq, index,
							BIT(MLX5_LOG_WQEBB_SIZE));
	struct mlx5_ctrl_seg wqebb[MLX5_DS_PER_WQEBB] = {
		{ mlx5_wqe_id(&kernel->sq, index, MLX5_WQE_NOP, 1), .flags = MLX5_WQE_SIGNALED },
	};

	*in_ring = wqebb[0];
	if (index < TRIES - 1)
		in_ring->flags = 0;
	/* The card must see the WQE before the count that covers it. */
	dma_wmb();
	WRITE_ONCE(kernel->record->wq.sends, cpu_to_be32(index + 1));
	/* It must see both before the doorbell, and each doorbell before the next. */
	wmb();
	__iowrite64_copy(buffer, wqebb, sizeof(wqebb) / 8);
	wmb(); /* see above */
}

static enum mlx5_ib_blueflame try_on(struct mlx5_ib_own_qp *own, void __iomem *page, u32 size)
{
	struct ib_wc wc = {};
	u32 polled;

	/* The register has two buffers, which take turns. */
	for (u16 i = 0; i < TRIES; i++)
		post_nop(to_mlx5_qp(own->qp)->kernel, i,
			 page + MLX5_UAR_SEND_DOORBELL + i % 2 * size / 2);
	if (read_poll_timeout(mlx5_ib_poll_cq, polled, polled, POLL_US, TIMEOUT_US, false, own->cq,
			      &wc, 1) ||
	    wc.status != IB_WC_SUCCESS)
		return MLX5_IB_BLUEFLAME_UNTRIED;
	return wc.index < TRIES - 1 ? MLX5_IB_BLUEFLAME_WORKS : MLX5_IB_BLUEFLAME_FAILS;
}

static enum mlx5_ib_blueflame try(struct mlx5_ib_dev *dev)
{
	u32 size = mlx5_ib_limit(dev->info, log_bf_reg_size);
	enum mlx5_ib_blueflame result = MLX5_IB_BLUEFLAME_UNTRIED;
	struct mlx5_ib_own_qp own = {};
	struct mlx5_uar uar;
	void __iomem *page;

	if (!mlx5_cap(dev->info, bf) || size < 2 * BIT(MLX5_LOG_WQEBB_SIZE) ||
	    size > PAGE_SIZE - MLX5_UAR_SEND_DOORBELL)
		return MLX5_IB_BLUEFLAME_FAILS;
	if (mlx5_uar_alloc(dev->core, MLX5_UID_KERNEL, &uar))
		return result;
	page = ioremap_wc(uar.addr, PAGE_SIZE);
	if (page) {
		if (!mlx5_ib_own_qp_create(dev, &own, TRIES, &uar))
			result = try_on(&own, page, size);
		mlx5_ib_own_qp_destroy(&own);
		iounmap(page);
	}
	mlx5_uar_free(dev->core, &uar);
	return result;
}

/* Each who asks before the answer is known makes a try of its own, and waits for no other's. */
bool mlx5_ib_has_blueflame(struct mlx5_ib_dev *dev)
{
	enum mlx5_ib_blueflame known = READ_ONCE(dev->blueflame);

	if (known == MLX5_IB_BLUEFLAME_UNTRIED) {
		known = try(dev);
		cmpxchg(&dev->blueflame, MLX5_IB_BLUEFLAME_UNTRIED, known);
	}
	return known == MLX5_IB_BLUEFLAME_WORKS;
}
