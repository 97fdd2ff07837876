// SPDX-License-Identifier: GPL-2.0
/* Having a CQ's interrupts wait for more completions, as its owner says or as their rate does. */
#include <linux/dim.h>
#include <linux/slab.h>

#include "verbs/queues.h"

/**
 * ib_cq_moderate() - have a CQ's interrupts wait for more completions
 * @cq: the CQ
 * @count: an interrupt comes when so many are waiting
 * @usecs: or when the first has waited so long
 *
 * Context: Sleeps.
 * Return: 0 or an error.
 */
int ib_cq_moderate(struct ib_cq *cq, u16 count, u16 usecs)
{
	const struct ib_limits *limits = &cq->object.ibdev->attr.limits;

	if (!limits->max_cq_count)
		return ib_refuse(cq->object.ibdev, -EOPNOTSUPP, "CQs cannot be moderated");
	if (count > limits->max_cq_count || usecs > limits->max_cq_usecs)
		return ib_refuse(cq->object.ibdev, -EINVAL,
				 "a CQ can wait for at most %u completions or %u us",
				 limits->max_cq_count, limits->max_cq_usecs);

	CLASS(ib_noio, scope)(cq->object.is_user);
	return ib_verbs_of(&cq->object)->moderate_cq(cq, count, usecs);
}
EXPORT_SYMBOL_GPL(ib_cq_moderate);

#if IS_ENABLED(CONFIG_DIMLIB)
/*
 * The kernel's DIM library climbs these settings for as long as that raises the rate of
 * completions. A new CQ has the first already.
 */
static const struct {
	u16 count;
	u16 usecs;
} ladder[RDMA_DIM_PARAMS_NUM_PROFILES] = {
	{ 0, 0 },   { 4, 16 },	{ 8, 24 },  { 8, 32 },	{ 16, 32 },
	{ 16, 48 }, { 16, 64 }, { 24, 64 }, { 32, 64 },
};

/*
 * In completions for 100 interrupts. A lone request has a send and a receive to complete, and
 * nothing else comes however long its interrupt waits.
 */
#define LONE_REQUESTS 250

static void apply(struct work_struct *work)
{
	struct dim *dim = container_of(work, struct dim, work);
	struct ib_cq *cq = dim->priv;

	if (dim->prev_stats.cpe_ratio <= LONE_REQUESTS)
		dim->profile_ix = 0;
	/* If firmware refuses, the CQ works on as it did. */
	if (dim->profile_ix != cq->poller->dim_profile &&
	    !ib_cq_moderate(cq, ladder[dim->profile_ix].count, ladder[dim->profile_ix].usecs))
		cq->poller->dim_profile = dim->profile_ix;
	WRITE_ONCE(dim->state, DIM_START_MEASURE);
}

int ib_cq_adaptive_create(struct ib_cq *cq)
{
	struct dim *dim;

	if (!cq->object.ibdev->attr.limits.max_cq_count || !READ_ONCE(cq->object.ibdev->adapts_cqs))
		return 0;
	dim = kzalloc(sizeof(*dim), GFP_KERNEL);
	if (!dim)
		return -ENOMEM;
	dim->priv = cq;
	dim->tune_state = DIM_GOING_RIGHT;
	INIT_WORK(&dim->work, apply);
	cq->poller->dim = dim;
	cq->is_adaptive = true;
	return 0;
}

/* The poller has just taken so many completions. */
void ib_cq_adapt(struct ib_cq_poller *poller, u32 completions)
{
	if (poller->dim)
		rdma_dim(poller->dim, completions);
}

/* The poller has stopped. */
void ib_cq_adaptive_destroy(struct ib_cq_poller *poller)
{
	if (poller->dim)
		cancel_work_sync(&poller->dim->work);
	kfree(poller->dim);
	poller->dim = NULL;
}
#endif
