// SPDX-License-Identifier: GPL-2.0
/* Setting up what a device's verbs objects have in common. */
#include <linux/slab.h>

#include "verbs/objects.h"
#include "verbs/umem.h"

int ib_objects_alloc(struct ib_device *ibdev)
{
	struct ib_objects *all = kzalloc(sizeof(*all), GFP_KERNEL);

	if (!all)
		return -ENOMEM;
	all->ibdev = ibdev;
	mutex_init(&all->shared_lock);
	xa_init_flags(&all->xrc_targets, XA_FLAGS_ACCOUNT);
	mutex_init(&all->memory_lock);
	INIT_LIST_HEAD(&all->quarantine);
	INIT_DELAYED_WORK(&all->quarantine_work, ib_quarantine_review);
	spin_lock_init(&all->event_lock);
	spin_lock_init(&all->cq_lock);
	INIT_LIST_HEAD(&all->kernel_cqs);
	ibdev->objects = all;
	return 0;
}

void ib_objects_free(struct ib_device *ibdev)
{
	kfree(ibdev->objects);
}
