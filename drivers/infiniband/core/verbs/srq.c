// SPDX-License-Identifier: GPL-2.0
/* Shared receive queues. */
#include <linux/slab.h>

#include "verbs/queues.h"

static int check_request(const struct ib_object *object, const struct ib_srq_attr *attr)
{
	const struct ib_limits *limits = &object->ibdev->attr.limits;
	struct ib_device *ibdev = object->ibdev;

	if (attr->type > IB_UVERBS_SRQT_TM)
		return ib_refuse(ibdev, -EINVAL, "no SRQ is of type %u", attr->type);
	if (attr->type == IB_UVERBS_SRQT_TM)
		return ib_refuse(ibdev, -EOPNOTSUPP, "there is no tag matching");
	if (attr->max_wr > limits->max_srq_wr || attr->max_sge > limits->max_srq_sge)
		return ib_refuse(ibdev, -EINVAL, "an SRQ holds at most %u requests of %u buffers",
				 limits->max_srq_wr, limits->max_srq_sge);
	return 0;
}

static int build_srq(struct ib_object *object, const struct ib_caller *caller, const void *request)
{
	struct ib_srq *srq = container_of(object, struct ib_srq, object);
	const struct ib_srq_attr *attr = request;
	int err = check_request(object, attr) ?: ib_object_adopt(object, attr->pd, "PD");

	if (err)
		return err;
	srq->type = attr->type;
	srq->pd = attr->pd;
	srq->max_wr = attr->max_wr;
	srq->max_sge = attr->max_sge;

	if (attr->type == IB_UVERBS_SRQT_XRC) {
		err = ib_object_adopt(object, attr->cq, "CQ");
		if (!err)
			err = ib_object_adopt(object, attr->xrcd, "XRC domain");
		if (err)
			return err;
		srq->cq = attr->cq;
		srq->xrcd = attr->xrcd;
	}

	err = ib_verbs_of(object)->create_srq(srq, caller->udata);
	if (err || object->is_user)
		return err;
	return ib_srq_slots_create(srq);
}

static void cleanup_srq(struct ib_object *object)
{
	kvfree(container_of(object, struct ib_srq, object)->slots);
}

static const struct ib_object_type srq_type = {
	.kind = IB_OBJ_SRQ,
	.size = sizeof(struct ib_srq),
	.resource = IB_RES_SRQ,
	.build = build_srq,
	.cleanup = cleanup_srq,
};

/**
 * ib_srq_create() - make a shared receive queue
 * @caller: its owner
 * @attr: the request
 *
 * Context: Sleeps.
 * Return: the SRQ, for ib_object_destroy(), or an error pointer.
 */
struct ib_srq *ib_srq_create(const struct ib_caller *caller, const struct ib_srq_attr *attr)
{
	return ib_object_create(caller, &srq_type, attr);
}
EXPORT_SYMBOL_GPL(ib_srq_create);

/**
 * ib_srq_arm() - ask for one %IB_EVENT_SRQ_LIMIT_REACHED
 * @srq: the SRQ
 * @limit: the event comes when it has fewer requests than this
 *
 * Context: Sleeps.
 * Return: 0 or an error.
 */
int ib_srq_arm(struct ib_srq *srq, u32 limit)
{
	if (limit > srq->max_wr)
		return ib_refuse(srq->object.ibdev, -EINVAL,
				 "the limit is above the SRQ's size, %u", srq->max_wr);

	CLASS(ib_noio, scope)(srq->object.is_user);
	return ib_verbs_of(&srq->object)->arm_srq(srq, limit);
}
EXPORT_SYMBOL_GPL(ib_srq_arm);

/* @limit becomes 0 if the SRQ is not armed. */
int ib_srq_query_limit(struct ib_srq *srq, u32 *limit)
{
	return ib_verbs_of(&srq->object)->query_srq(srq, limit);
}
EXPORT_SYMBOL_GPL(ib_srq_query_limit);
