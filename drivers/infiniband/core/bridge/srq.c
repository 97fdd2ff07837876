// SPDX-License-Identifier: GPL-2.0
/* Shared receive queues, as far as nvmet-rdma uses them: with no limit and no events. */
#include "bridge.h"

struct upstream_ib_srq *ib_create_srq_user(struct upstream_ib_pd *abi,
					   struct ib_srq_init_attr *init,
					   struct ib_usrq_object *uobject, struct ib_udata *udata)
{
	struct bridge_pd *pd = to_bridge(pd, abi);
	const struct ib_srq_attr attr = { .pd = pd->native,
					  .max_wr = init->attr.max_wr,
					  .max_sge = init->attr.max_sge };
	struct bridge_srq *srq __free(kfree) = NULL;

	if (init->srq_type != IB_SRQT_BASIC || init->attr.srq_limit || init->event_handler)
		return ERR_PTR(-EOPNOTSUPP);
	srq = kzalloc(sizeof(*srq), GFP_NOIO);
	if (!srq)
		return ERR_PTR(-ENOMEM);
	srq->native = ib_srq_create(&pd->owner, &attr);
	if (IS_ERR(srq->native))
		return ERR_CAST(srq->native);

	srq->abi.device = abi->device;
	srq->abi.pd = abi;
	srq->abi.srq_context = init->srq_context;
	init->attr.max_wr = srq->native->max_wr;
	return &no_free_ptr(srq)->abi;
}
EXPORT_SYMBOL_GPL(ib_create_srq_user);

int ib_destroy_srq_user(struct upstream_ib_srq *abi, struct ib_udata *udata)
{
	struct bridge_srq *srq = to_bridge(srq, abi);

	ib_object_destroy(srq->native);
	kfree(srq);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_destroy_srq_user);
