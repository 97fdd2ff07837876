// SPDX-License-Identifier: GPL-2.0
/* Bringing pages in before the card asks for them: ibv_advise_mr(). */
#include <linux/module.h>
#include <linux/slab.h>

#include "odp/odp.h"
#include "pd.h"

struct prefetch {
	struct ib_prefetch base;
	struct mlx5_ib_job job;
	u32 flags;
	u32 count;
	struct {
		struct mlx5_ib_odp *odp;
		u64 iova;
		u32 length;
	} ranges[];
};

static void free_prefetch(struct prefetch *prefetch)
{
	while (prefetch->count)
		mlx5_ib_odp_put(prefetch->ranges[--prefetch->count].odp);
	kvfree(prefetch);
}

static int bring_all(const struct prefetch *prefetch)
{
	int err = 0;

	for (u32 i = 0; i < prefetch->count && !err; i++)
		err = mlx5_ib_odp_fault(prefetch->ranges[i].odp, prefetch->ranges[i].iova,
					prefetch->ranges[i].length, prefetch->flags);
	return err;
}

static int run_now(struct ib_prefetch *base)
{
	struct prefetch *prefetch = container_of(base, struct prefetch, base);
	int err = bring_all(prefetch);

	free_prefetch(prefetch);
	return err;
}

static void run_in_background(struct work_struct *work)
{
	struct prefetch *prefetch = container_of(work, struct prefetch, job.work);

	if (!mlx5_ib_job_take_turn(&prefetch->job, prefetch->ranges[0].odp->tenant))
		return;
	bring_all(prefetch);
	mlx5_ib_job_end_turn(&prefetch->job);
	free_prefetch(prefetch);
}

static int take_range(struct prefetch *prefetch, struct ib_pd *pd, const struct ib_uverbs_sge *sge)
{
	struct mlx5_ib_odp *odp = mlx5_ib_odp_find(mlx5_ib_dev_of(&pd->object), sge->lkey);
	struct ib_device *ibdev = pd->object.ibdev;

	if (!odp)
		return ib_refuse(ibdev, -ENOENT, "no region that is paged on demand has that lkey");
	prefetch->ranges[prefetch->count++] = (typeof(*prefetch->ranges)){ odp, sge->addr,
									   sge->length };
	if (odp->pd != mlx5_ib_pd_number(pd) ||
	    (prefetch->flags & MLX5_IB_FAULT_WRITE && !odp->is_writable))
		return ib_refuse(ibdev, -EPERM, "the region is in another PD, or is not writable");
	if (!mlx5_ib_odp_covers(odp, sge->addr, sge->length))
		return ib_refuse(ibdev, -EFAULT, "the range is not in its region");
	return 0;
}

struct ib_prefetch *mlx5_ib_advise(const struct ib_advice *advice)
{
	struct prefetch *prefetch = kvzalloc(struct_size(prefetch, ranges, advice->num_sges),
					     GFP_KERNEL_ACCOUNT);
	int err = 0;

	if (!prefetch)
		return ERR_PTR(-ENOMEM);
	prefetch->flags = MLX5_IB_FAULT_PREFETCH;
	if (advice->advice == IB_UVERBS_ADVISE_MR_ADVICE_PREFETCH_WRITE)
		prefetch->flags |= MLX5_IB_FAULT_WRITE;
	if (advice->advice == IB_UVERBS_ADVISE_MR_ADVICE_PREFETCH_NO_FAULT)
		prefetch->flags |= MLX5_IB_FAULT_ONLY_PRESENT;
	for (u32 i = 0; i < advice->num_sges && !err; i++)
		err = take_range(prefetch, advice->pd, &advice->sges[i]);
	if (!err && advice->waits && !try_module_get(THIS_MODULE))
		err = -EIO;
	if (err) {
		free_prefetch(prefetch);
		return ERR_PTR(err);
	}

	if (advice->waits) {
		prefetch->base = (struct ib_prefetch){ run_now, THIS_MODULE };
		return &prefetch->base;
	}
	INIT_WORK(&prefetch->job.work, run_in_background);
	queue_work(mlx5_ib_wq, &prefetch->job.work);
	return NULL;
}
