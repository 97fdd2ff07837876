// SPDX-License-Identifier: GPL-2.0
/* Receive work queues, and the indirection tables that spread frames over them. */
#include <linux/slab.h>

#include "verbs/objects.h"

#define KNOWN_FLAGS                                                            \
	(IB_UVERBS_WQ_FLAGS_CVLAN_STRIPPING | IB_UVERBS_WQ_FLAGS_SCATTER_FCS | \
	 IB_UVERBS_WQ_FLAGS_DELAY_DROP)

static int check_request(const struct ib_caller *caller, const struct ib_wq_attr *attr)
{
	const struct ib_limits *limits = &caller->ibdev->attr.limits;
	bool delays = attr->flags & IB_UVERBS_WQ_FLAGS_DELAY_DROP;
	struct ib_device *ibdev = caller->ibdev;

	/* One such queue that is never filled can stall all of a port's traffic. */
	if (delays && !(caller->rights & IB_RIGHT_SYS_RAWIO))
		return ib_refuse(ibdev, -EPERM, "delay drop needs CAP_SYS_RAWIO");
	if (delays && !(limits->raw_packet_caps & IB_UVERBS_RAW_PACKET_CAP_DELAY_DROP))
		return ib_refuse(ibdev, -EOPNOTSUPP, "there is no delay drop");
	if (!limits->max_wq || caller->module)
		return ib_refuse(ibdev, -EOPNOTSUPP, "there are no work queues");
	if (attr->flags & ~KNOWN_FLAGS)
		return ib_refuse(ibdev, -EOPNOTSUPP, "a work queue cannot have the flags %#x",
				 attr->flags & ~KNOWN_FLAGS);
	return 0;
}

static int build_wq(struct ib_object *object, const struct ib_caller *caller, const void *request)
{
	struct ib_wq *wq = container_of(object, struct ib_wq, object);
	const struct ib_wq_attr *attr = request;
	int err = check_request(caller, attr);

	if (!err)
		err = ib_object_adopt(object, attr->pd, "PD");
	if (!err)
		err = ib_object_adopt(object, attr->cq, "CQ");
	if (err)
		return err;

	mutex_init(&wq->lock);
	wq->pd = attr->pd;
	wq->cq = attr->cq;
	wq->flags = attr->flags;
	return ib_verbs_of(object)->create_wq(wq, caller->udata);
}

static const struct ib_object_type wq_type = {
	.kind = IB_OBJ_WQ,
	.size = sizeof(struct ib_wq),
	.resource = IB_UNTRACKED,
	.build = build_wq,
};

struct ib_wq *ib_wq_create(const struct ib_caller *caller, const struct ib_wq_attr *attr)
{
	return ib_object_create(caller, &wq_type, attr);
}
EXPORT_SYMBOL_GPL(ib_wq_create);

int ib_wq_modify(struct ib_wq *wq, const struct ib_wq_change *change)
{
	u32 changed = change->mask & IB_WQ_FLAGS ? change->flags_mask : 0;
	struct ib_device *ibdev = wq->object.ibdev;
	enum ib_wq_state state;
	u32 flags;
	int err;

	if (!change->mask || change->mask & ~(IB_WQ_STATE | IB_WQ_CUR_STATE | IB_WQ_FLAGS))
		return ib_refuse(ibdev, -EINVAL, "a work queue has no attributes %#x",
				 change->mask);

	guard(mutex)(&wq->lock);
	state = change->mask & IB_WQ_STATE ? change->state : wq->state;
	flags = (wq->flags & ~changed) | (change->flags & changed);
	if (state > IB_WQS_ERR)
		return ib_refuse(ibdev, -EINVAL, "a work queue has no state %u", state);
	if (change->mask & IB_WQ_CUR_STATE && change->cur_state != wq->state)
		return ib_refuse(ibdev, -EINVAL, "the work queue is not in curr_wq_state");

	err = ib_verbs_of(&wq->object)->modify_wq(wq, state, flags);
	if (err)
		return err;
	wq->state = state;
	wq->flags = flags;
	return 0;
}
EXPORT_SYMBOL_GPL(ib_wq_modify);

struct table_request {
	struct ib_wq *const *wqs;
	u32 size;
};

/* A table has more parents than an object has room for, so it holds them itself. */
static int build_table(struct ib_object *object, const struct ib_caller *caller, const void *data)
{
	struct ib_ind_table *table = container_of(object, struct ib_ind_table, object);
	u32 limit = object->ibdev->attr.limits.max_ind_table_size;
	const struct table_request *request = data;

	if (!is_power_of_2(request->size) || request->size > limit)
		return ib_refuse(object->ibdev, -EINVAL,
				 "an indirection table's size is a power of two up to %u", limit);
	table->wqs = kvcalloc(request->size, sizeof(*table->wqs), GFP_KERNEL_ACCOUNT);
	if (!table->wqs)
		return -ENOMEM;

	table->size = request->size;
	for (u32 i = 0; i < table->size; i++) {
		table->wqs[i] = request->wqs[i];
		ib_object_get(&table->wqs[i]->object);
	}
	return ib_verbs_of(object)->create_ind_table(table);
}

static void cleanup_table(struct ib_object *object)
{
	struct ib_ind_table *table = container_of(object, struct ib_ind_table, object);

	for (u32 i = 0; i < table->size; i++)
		ib_object_put(&table->wqs[i]->object);
	kvfree(table->wqs);
}

static const struct ib_object_type ind_table_type = {
	.kind = IB_OBJ_IND_TABLE,
	.size = sizeof(struct ib_ind_table),
	.resource = IB_UNTRACKED,
	.build = build_table,
	.cleanup = cleanup_table,
};

struct ib_ind_table *ib_ind_table_create(const struct ib_caller *caller, struct ib_wq *const *wqs,
					 u32 size)
{
	return ib_object_create(caller, &ind_table_type, &(struct table_request){ wqs, size });
}
EXPORT_SYMBOL_GPL(ib_ind_table_create);
