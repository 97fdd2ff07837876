/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a driver gives ib_uverbs, and what it may call there.
 *
 * Every object has one life cycle. ib_uverbs allocates it zeroed, fills in what
 * the verb says, holds its parents, and asks the driver to create it. If that or
 * anything later fails, and when the object is destroyed, it calls the driver's
 * stop() and cleanup(). So those two must cope with an object that was only
 * partly built, and a create callback never has to undo anything.
 */
#ifndef _RDMA_UVERBS_DRIVER_H
#define _RDMA_UVERBS_DRIVER_H

#include <linux/err.h>
#include <rdma/ib_gid.h>
#include <rdma/ib_raw.h>
#include <rdma/uverbs_call.h>
#include <uapi/rdma/ib_user_verbs.h>

#define UVERBS_STOP_BATCH 24

/**
 * struct uverbs_object_ops - a driver's side of one kind of object
 * @size: of the driver's structure, which starts with the core's; 0 if it has none
 * @stop: Take the object from the card. After an error it may be called again.
 * @cleanup: Undo the rest. This runs once, even if @stop never succeeded.
 */
struct uverbs_object_ops {
	size_t size;
	int (*stop)(struct ib_object *object);
	void (*cleanup)(struct ib_object *object);
};

/**
 * struct ib_qp_change - a checked request to modify a QP
 * @attr: as userspace gave it
 * @mask: the fields of @attr that count; all fit the transition and are in range
 * @to: the new state, which may be the old one
 * @source: with %IB_QP_AV, the GID to send from
 * @hop: likewise, where to send to
 */
struct ib_qp_change {
	const struct ib_uverbs_modify_qp *attr;
	u32 mask;
	enum ib_qp_state to;
	const struct ib_gid *source;
	struct ib_next_hop hop;
};

/**
 * struct uverbs_page - a page that every context may map, to read it
 * @addr: its physical address
 * @uncached: it is part of a BAR
 */
struct uverbs_page {
	phys_addr_t addr;
	bool uncached;
};

/**
 * struct uverbs_driver - a driver's side of the user ABI; every callback may sleep
 * @driver_id: one of &enum rdma_driver_id
 * @abi_version: the version of its private structures
 * @methods: its own ioctl methods
 * @objects: by &enum ib_object_kind
 * @query_device: Add the limits of objects to the reply.
 * @find_page: Say what an mmap() offset below 65536 pages stands for.
 * @fence: Stop all of the card's DMA for good.
 * @settled: Whether all commands that timed out have ended, and left the card no object.
 * @stop_many: Begin to stop up to %UVERBS_STOP_BATCH objects that have no users, all at once.
 *	Each gets its own stop() afterwards.
 * @create_context: Check the provider's request.
 * @describe_context: Answer it, or a provider that imports the context.
 * @create_pd: Make a protection domain.
 * @create_xrcd: Make an XRC domain.
 * @create_mr: Make a region of the memory given, and set its key.
 * @change_access: Give a region other rights under the same key. If that fails, it gets replaced.
 * @create_mw: Make a window, and set its key.
 * @create_cq: Make a CQ with at least the entries given, and set their number.
 * @resize_cq: Likewise, under the CQ's resize_lock.
 * @moderate_cq: Delay events by up to a count of entries or of microseconds.
 * @create_srq: Make an SRQ, and set its number and actual sizes.
 * @arm_srq: Ask for an event when it has fewer than this many requests.
 * @query_srq: Give that limit, or 0 if it is not armed.
 * @create_qp: Make a QP, and set its number and actual sizes.
 * @answer_modify_qp: Check the provider's part of a request and reply to it, before modify_qp().
 * @modify_qp: Called under the QP's lock, with the old state still in it.
 * @query_qp: Fill in the state and what modify_qp() sets. The QP's lock need not be held.
 * @create_membership: Attach a QP to a multicast group.
 * @describe_ah: Tell the provider the next hop.
 * @create_wq: Make a work queue, and set its number and sizes.
 * @modify_wq: Called under its lock, with the old state and flags still in it.
 * @create_ind_table: Make a table, and set its number.
 * @create_flow: Steer frames to a raw QP.
 */
struct uverbs_driver {
	u32 driver_id;
	u32 abi_version;
	const struct uverbs_method *methods;
	const struct uverbs_object_ops *objects[IB_OBJ_KINDS];

	int (*query_device)(struct ib_device *ibdev, struct ib_uverbs_ex_query_device_resp *resp,
			    const struct uverbs_udata *udata);
	int (*find_page)(struct ib_device *ibdev, u32 pgoff, struct uverbs_page *page);
	void (*fence)(struct ib_device *ibdev);
	bool (*settled)(struct ib_device *ibdev);
	void (*stop_many)(struct ib_object **objects, u32 count);

	int (*create_context)(struct ib_object *context, const struct uverbs_arg *in);
	int (*describe_context)(struct ib_object *context, const struct uverbs_arg *out);
	int (*create_pd)(struct ib_pd *pd, const struct uverbs_udata *udata);
	int (*create_xrcd)(struct ib_xrcd *xrcd);
	int (*create_mr)(struct ib_mr *mr);
	int (*change_access)(struct ib_mr *mr, u32 access);
	int (*create_mw)(struct ib_mw *mw, const struct uverbs_udata *udata);
	int (*create_cq)(struct ib_cq *cq, u32 vector, u32 flags, const struct uverbs_udata *udata);
	int (*resize_cq)(struct ib_cq *cq, u32 entries, const struct uverbs_udata *udata);
	int (*moderate_cq)(struct ib_cq *cq, u16 count, u16 usecs);
	int (*create_srq)(struct ib_srq *srq, const struct uverbs_udata *udata);
	int (*arm_srq)(struct ib_srq *srq, u32 limit);
	int (*query_srq)(struct ib_srq *srq, u32 *limit);
	int (*create_qp)(struct ib_qp *qp, const struct uverbs_udata *udata);
	int (*answer_modify_qp)(const struct uverbs_udata *udata);
	int (*modify_qp)(struct ib_qp *qp, const struct ib_qp_change *change);
	int (*query_qp)(struct ib_qp *qp, struct ib_uverbs_query_qp_resp *resp);
	int (*create_membership)(struct ib_membership *membership);
	int (*describe_ah)(const struct ib_next_hop *hop, const struct uverbs_udata *udata);
	int (*create_wq)(struct ib_wq *wq, const struct uverbs_udata *udata);
	int (*modify_wq)(struct ib_wq *wq, enum ib_wq_state state, u32 flags);
	int (*create_ind_table)(struct ib_ind_table *table);
	int (*create_flow)(struct ib_flow *flow, const struct ib_flow_rule *rule);
};

/* These three return the object as the structure of its kind, or an error pointer. */
void *uverbs_object_alloc(struct uverbs_context *ctx, enum ib_object_kind kind);
void *uverbs_object_get(struct uverbs_context *ctx, enum ib_object_kind kind, u64 handle);
void *uverbs_object_adopt(struct ib_object *child, enum ib_object_kind kind, u64 handle);

void uverbs_object_put(struct ib_object *object);
int __must_check uverbs_object_charge(struct ib_object *object, size_t size);
int uverbs_object_finish(struct ib_object *object, int err);

static inline u32 uverbs_object_handle(const struct ib_object *object)
{
	return object->handle;
}

/* Any context, until the object's cleanup() returns. */
void uverbs_object_event(struct ib_object *object, enum ib_event_type type);
void uverbs_cq_completed(struct ib_cq *cq);

int __must_check uverbs_mmap_add(struct ib_object *owner, phys_addr_t page, u64 *offset);
void uverbs_mmap_remove(struct ib_object *owner, u64 offset);

#endif
