// SPDX-License-Identifier: GPL-2.0
/* Completion queues: a client's own, and those of the pool. */
#include "bridge.h"

static enum ib_poll_context poll_context(enum upstream_ib_poll_context theirs)
{
	switch (theirs) {
	case UPSTREAM_IB_POLL_DIRECT:
		return IB_POLL_DIRECT;
	case UPSTREAM_IB_POLL_SOFTIRQ:
		return IB_POLL_SOFTIRQ;
	default:
		return IB_POLL_WORKQUEUE;
	}
}

static struct bridge_cq *alloc_cq(struct upstream_ib_device *device, int entries, int vector,
				  enum upstream_ib_poll_context poll)
{
	struct bridge_cq *cq __free(kfree) = NULL;

	if (entries <= 0 || entries > device->attrs.max_cqe)
		return ERR_PTR(-EINVAL);
	cq = kzalloc(sizeof(*cq), GFP_NOIO);
	if (!cq)
		return ERR_PTR(-ENOMEM);
	if (!bridge_device_use(device))
		return ERR_PTR(-ENETDOWN);
	cq->abi.device = device;
	cq->abi.cqe = entries;
	cq->abi.poll_ctx = poll;
	cq->vector = vector;
	return no_free_ptr(cq);
}

static void free_cq(struct bridge_cq *cq)
{
	bridge_device_unuse(cq->abi.device);
	kfree(cq);
}

struct upstream_ib_cq *__ib_alloc_cq(struct upstream_ib_device *device, void *context, int entries,
				     int vector, enum upstream_ib_poll_context poll,
				     const char *module)
{
	struct bridge_cq *cq = alloc_cq(device, entries, vector, poll);
	struct ib_cq_attr attr = { .vector = vector,
				   .poll = poll_context(poll),
				   .is_adaptive = true };
	struct ib_caller caller;
	struct ib_cq *native;

	if (IS_ERR(cq))
		return ERR_CAST(cq);
	caller = bridge_caller(device, module);
	attr.entries = entries + 2 * IB_DRAIN_WRS;
	native = ib_cq_create(&caller, &attr);
	if (IS_ERR(native)) {
		free_cq(cq);
		return ERR_PTR(bridge_error(device, PTR_ERR(native)));
	}
	cq->native = native;
	cq->abi.cq_context = context;
	cq->abi.res.id = native->object.res.id;
	return &cq->abi;
}
EXPORT_SYMBOL_GPL(__ib_alloc_cq);

struct upstream_ib_cq *__ib_alloc_cq_any(struct upstream_ib_device *device, void *context,
					 int entries, enum upstream_ib_poll_context poll,
					 const char *module)
{
	static atomic_t turn;
	u32 vector = (u32)atomic_inc_return(&turn) % device->num_comp_vectors;

	return __ib_alloc_cq(device, context, entries, vector, poll, module);
}
EXPORT_SYMBOL_GPL(__ib_alloc_cq_any);

void ib_free_cq(struct upstream_ib_cq *abi)
{
	ib_object_destroy(to_bridge(cq, abi)->native);
	free_cq(to_bridge(cq, abi));
}
EXPORT_SYMBOL_GPL(ib_free_cq);

/* A negative budget has no limit. */
int ib_process_cq_direct(struct upstream_ib_cq *abi, int budget)
{
	return ib_cq_process(to_bridge(cq, abi)->native, budget < 0 ? INT_MAX : budget);
}
EXPORT_SYMBOL_GPL(ib_process_cq_direct);

struct upstream_ib_cq *ib_cq_pool_get(struct upstream_ib_device *device, unsigned int entries,
				      int vector, enum upstream_ib_poll_context poll)
{
	struct bridge_cq *cq = alloc_cq(device, entries, vector, poll);

	return IS_ERR(cq) ? ERR_CAST(cq) : &cq->abi;
}
EXPORT_SYMBOL_GPL(ib_cq_pool_get);

void ib_cq_pool_put(struct upstream_ib_cq *abi, unsigned int entries)
{
	struct bridge_cq *cq = to_bridge(cq, abi);

	ib_shared_cq_put(cq->native, cq->shared_room);
	free_cq(cq);
}
EXPORT_SYMBOL_GPL(ib_cq_pool_put);

/*
 * Targets ask the pool for room for their signalled requests, but when a QP fails, all complete.
 * So the room is taken only now that the QP's size is known.
 */
struct ib_cq *bridge_cq_for_qp(struct upstream_ib_cq *abi, const struct ib_qp_init_attr *qp)
{
	struct bridge_cq *cq = to_bridge(cq, abi);
	u32 needed = ib_qp_cq_entries(&qp->cap) + (qp->srq ? qp->srq->max_wr : 0);
	struct ib_cq *native;

	if (cq->native)
		return cq->native;
	cq->shared_room = max_t(u32, needed, abi->cqe);
	native = ib_shared_cq_get(qp->pd->object.ibdev, cq->shared_room, cq->vector,
				  poll_context(abi->poll_ctx));
	if (!IS_ERR(native))
		cq->native = native;
	return native;
}
