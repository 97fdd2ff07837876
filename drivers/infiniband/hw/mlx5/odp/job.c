// SPDX-License-Identifier: GPL-2.0
/*
 * All jobs share one workqueue, and a process can make its pages take for ever. So only a few
 * jobs of each context run at once. The others wait here, without a thread.
 */
#include <linux/cleanup.h>
#include <linux/slab.h>

#include "context.h"
#include "odp/odp.h"

#define MAX_TURNS 8

struct mlx5_ib_tenant {
	struct kref refs; /* the context, its regions, and each job that has a turn or waits */
	spinlock_t lock; /* protects what follows */
	u32 turns;
	struct list_head waiting;
};

static void release(struct kref *refs)
{
	kfree(container_of(refs, struct mlx5_ib_tenant, refs));
}

/* @tenant may be NULL. */
void mlx5_ib_tenant_put(struct mlx5_ib_tenant *tenant)
{
	if (tenant)
		kref_put(&tenant->refs, release);
}

/* Returns NULL if memory is short. */
struct mlx5_ib_tenant *mlx5_ib_tenant_get(struct ib_context *base)
{
	struct mlx5_ib_context *context = to_mlx5_context(base);
	struct mlx5_ib_tenant *tenant = READ_ONCE(context->tenant);

	if (!tenant) {
		tenant = kzalloc(sizeof(*tenant), GFP_KERNEL_ACCOUNT);
		if (!tenant)
			return NULL;
		kref_init(&tenant->refs);
		spin_lock_init(&tenant->lock);
		INIT_LIST_HEAD(&tenant->waiting);
		if (cmpxchg(&context->tenant, NULL, tenant))
			kfree(tenant);
		tenant = READ_ONCE(context->tenant);
	}
	kref_get(&tenant->refs);
	return tenant;
}

/*
 * A job that has a turn keeps it. If this returns false, the job is not the caller's any more,
 * and its work runs again from the start once it has one.
 */
bool mlx5_ib_job_take_turn(struct mlx5_ib_job *job, struct mlx5_ib_tenant *tenant)
{
	if (job->tenant)
		return true;
	kref_get(&tenant->refs);
	job->tenant = tenant;

	guard(spinlock)(&tenant->lock);
	if (tenant->turns < MAX_TURNS) {
		tenant->turns++;
		return true;
	}
	list_add_tail(&job->link, &tenant->waiting);
	return false;
}

/* The job need not have a turn. */
void mlx5_ib_job_end_turn(struct mlx5_ib_job *job)
{
	struct mlx5_ib_tenant *tenant = job->tenant;
	struct mlx5_ib_job *next;

	if (!tenant)
		return;
	scoped_guard(spinlock, &tenant->lock) {
		next = list_first_entry_or_null(&tenant->waiting, typeof(*next), link);
		if (next)
			list_del(&next->link);
		else
			tenant->turns--;
	}
	if (next)
		queue_work(mlx5_ib_wq, &next->work);
	mlx5_ib_tenant_put(tenant);
}
