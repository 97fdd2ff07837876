/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inside ib_core: what a device's verbs objects have in common.
 *
 * Documentation/develop/locking.rst has the lock order.
 */
#ifndef _IB_CORE_VERBS_OBJECTS_H
#define _IB_CORE_VERBS_OBJECTS_H

#include <linux/sched/mm.h>
#include <rdma/ib_driver.h>

struct ib_objects {
	struct ib_device *ibdev;

	struct mutex shared_lock; /* protects the next two, and their objects' last put */
	struct hlist_head xrcds;
	struct xarray xrc_targets; /* by QP number */

	struct mutex memory_lock; /* protects the quarantine, and who holds each ib_umem */
	struct list_head quarantine; /* memory that the card may use though its object has gone */
	struct delayed_work quarantine_work;

	spinlock_t event_lock; /* protects each object's listeners, and is held over their calls */

	spinlock_t cq_lock; /* protects the next two, and the room that is taken in shared CQs */
	struct list_head kernel_cqs;
	u32 next_vector;
	bool fenced; /* see ib_device_fenced() */
};

/* "rdma system set privileged-qkey" */
extern bool ib_anyone_may_use_controlled_qkeys;

static inline const struct ib_verbs_ops *ib_verbs_of(const struct ib_object *object)
{
	return object->ibdev->verbs;
}

/*
 * A storage client reconnects while writeback waits for it. So no allocation that is made
 * for a kernel client, by the core or by the driver, may wait for I/O in turn.
 */
static inline unsigned int ib_noio_begin(bool is_user)
{
	return is_user ? 0 : memalloc_noio_save();
}

DEFINE_CLASS(ib_noio, unsigned int, memalloc_noio_restore(_T), ib_noio_begin(is_user), bool is_user)

int ib_av_find_source(const struct ib_caller *caller, const struct ib_ah_attr *attr,
		      struct ib_av *av);

int ib_objects_alloc(struct ib_device *ibdev);
void ib_objects_free(struct ib_device *ibdev);

#endif
