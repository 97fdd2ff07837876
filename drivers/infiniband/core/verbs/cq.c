// SPDX-License-Identifier: GPL-2.0
/* Creating and changing completion queues. */
#include <linux/slab.h>

#include "verbs/queues.h"

#define KNOWN_FLAGS (IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION | IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN)

static int check_entries(struct ib_device *ibdev, u32 entries)
{
	if (!entries || entries > ibdev->attr.limits.max_cqe)
		return ib_refuse(ibdev, -EINVAL, "a CQ has 1 to %u entries, not %u",
				 ibdev->attr.limits.max_cqe, entries);
	return 0;
}

static int check_request(struct ib_device *ibdev, const struct ib_cq_attr *attr)
{
	if (attr->vector >= ibdev->attr.num_comp_vectors)
		return ib_refuse(ibdev, -EINVAL,
				 "there are %u completion vectors, and no number %u",
				 ibdev->attr.num_comp_vectors, attr->vector);
	if (attr->flags & ~KNOWN_FLAGS)
		return ib_refuse(ibdev, -EINVAL, "unknown CQ flags %#x",
				 attr->flags & ~KNOWN_FLAGS);
	return check_entries(ibdev, attr->entries);
}

static int build_cq(struct ib_object *object, const struct ib_caller *caller, const void *request)
{
	struct ib_cq *cq = container_of(object, struct ib_cq, object);
	const struct ib_cq_attr *attr = request;
	int err = check_request(object->ibdev, attr);

	cq->poll = attr->poll;
	if (!err && !object->is_user)
		err = ib_cq_poller_create(cq);
	if (!err && attr->is_adaptive && attr->poll != IB_POLL_DIRECT)
		err = ib_cq_adaptive_create(cq);
	if (err)
		return err;

	object->data = attr->data;
	cq->entries = attr->entries;
	cq->vector = attr->vector;
	cq->flags = attr->flags;
	cq->notify = attr->notify;
	mutex_init(&cq->resize_lock);
	err = ib_verbs_of(object)->create_cq(cq, caller->udata);
	if (!err && cq->poller)
		ib_cq_poller_start(cq);
	return err;
}

static void quiesce_cq(struct ib_object *object)
{
	struct ib_cq *cq = container_of(object, struct ib_cq, object);

	if (cq->poller)
		ib_cq_poller_stop(cq);
}

static void cleanup_cq(struct ib_object *object)
{
	kfree(container_of(object, struct ib_cq, object)->poller);
}

static const struct ib_object_type cq_type = {
	.kind = IB_OBJ_CQ,
	.size = sizeof(struct ib_cq),
	.resource = IB_RES_CQ,
	.build = build_cq,
	.quiesce = quiesce_cq,
	.cleanup = cleanup_cq,
};

/**
 * ib_cq_create() - make a completion queue
 * @caller: its owner
 * @attr: the request
 *
 * Context: Sleeps.
 * Return: the CQ, for ib_object_destroy(), or an error pointer.
 */
struct ib_cq *ib_cq_create(const struct ib_caller *caller, const struct ib_cq_attr *attr)
{
	return ib_object_create(caller, &cq_type, attr);
}
EXPORT_SYMBOL_GPL(ib_cq_create);

/* Returns the new number of entries, or an error. Only a process's CQ can be resized. */
int ib_cq_resize(const struct ib_caller *caller, struct ib_cq *cq, u32 entries)
{
	int err = cq->object.is_user ? check_entries(caller->ibdev, entries) : -EOPNOTSUPP;

	if (err)
		return err;
	guard(mutex)(&cq->resize_lock);
	return ib_verbs_of(&cq->object)->resize_cq(cq, entries, caller->udata) ?: (int)cq->entries;
}
EXPORT_SYMBOL_GPL(ib_cq_resize);
