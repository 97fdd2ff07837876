/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A driver's side of the verbs.
 *
 * Every object has one life cycle. The core allocates it zeroed, checks the request, fills in
 * what that says, holds the object's parents, and asks the driver to create it. If that or
 * anything later fails, and when the object is destroyed, it calls the driver's stop() and
 * cleanup(). So those two must cope with an object that was only partly built, and a create
 * callback never has to undo anything.
 */
#ifndef _RDMA_IB_DRIVER_H
#define _RDMA_IB_DRIVER_H

#include <rdma/ib_cq.h>
#include <rdma/ib_mr.h>
#include <rdma/ib_raw.h>
#include <rdma/ib_srq.h>
#include <rdma/ib_wr.h>

/**
 * struct ib_object_ops - a driver's side of one kind of object
 * @size: of the driver's structure, which starts with the core's; 0 if it has none
 * @stop: Take the object from the card. After an error it may be called again. With -EBUSY
 *	the object can still be used.
 * @cleanup: Undo the rest. This runs once, even if @stop never succeeded.
 */
struct ib_object_ops {
	size_t size;
	int (*stop)(struct ib_object *object);
	void (*cleanup)(struct ib_object *object);
};

/**
 * struct ib_qp_change - a checked request to modify a QP
 * @attr: the new values
 * @mask: those that count; all fit the transition and are in range
 * @to: the new state, which may be the old one
 * @av: with %IB_QP_AV, the peer; for DC, only the source
 * @udata: the provider library's part, if a process asks
 */
struct ib_qp_change {
	struct ib_qp_attr attr;
	u32 mask;
	enum ib_qp_state to;
	struct ib_av av;
	const struct uverbs_udata *udata;
};

/**
 * struct ib_verbs_ops - a driver's verbs; each udata is NULL for the kernel's objects
 * @objects: by &enum ib_object_kind
 * @fence: Stop all of the card's DMA for good, and call ib_device_fenced().
 * @settled: Whether all commands that timed out have ended, and left the card no object.
 * @wait_settled: The same, but wait for as long as there is hope.
 * @stop_many: Begin to stop up to %IB_OBJECT_BATCH objects that have no users, all at once.
 *	Each gets its own stop() afterwards.
 * @create_context: Check the provider library's request, and answer it.
 * @create_pd: Make a protection domain, and for the kernel set its DMA key.
 * @create_xrcd: Make an XRC domain.
 * @create_mr: Make a region of the memory given, or without any a global one. Set its key.
 * @create_fast_mrs: The same for up to %IB_OBJECT_BATCH regions for fast registration, which have
 *	one PD and one size.
 * @change_mr: Give a region another PD and other rights under the same key.
 * @advise: See ib_mr_advise(). Needed with on-demand paging.
 * @create_dm: Allocate device memory, which holds zeros, and let the context map it.
 * @create_mw: Make a window, and set its key.
 * @create_cq: Make a CQ with at least the entries given, and set their number.
 * @resize_cq: Likewise, under the CQ's resize_lock.
 * @moderate_cq: Delay events by up to a count of entries or of microseconds.
 * @create_srq: Make an SRQ, and set its number and actual size. Its ring has one entry more.
 * @arm_srq: Ask for an event when it has fewer than this many requests.
 * @query_srq: Give that limit, or 0 if it is not armed.
 * @create_qp: Make a QP, and set its number. For a process, set its actual sizes. For the
 *	kernel, leave room for %IB_DRAIN_WRS more requests in each queue.
 * @modify_qp: Called under the QP's lock, with the old state still in it. A DC target gets its
 *	number here.
 * @query_qp: Fill in the state and what modify_qp() sets. The QP's lock need not be held.
 * @create_mcast: Attach a QP to a multicast group.
 * @create_wq: Make a work queue, and set its number and sizes.
 * @modify_wq: Called under its lock, with the old state and flags still in it.
 * @create_ind_table: Make an indirection table, and set its number.
 * @create_flow: Steer frames to a raw QP.
 * @create_flow_counters: Make counters that flows can have.
 * @read_flow_counters: Add them to @values, at the places that their flow has given.
 * @set_mr_page: Set an entry of the page list of a region for fast registration.
 * @write_send: Write a checked request at @index of the send queue, for which there is room.
 *	Return by how much the index advances, or an error. @after_reg says that the request
 *	before it changes a key, which this one may use.
 * @ring_send: Hand the card the requests before @end, the last of which is at @last.
 * @post_recv: Write a checked request at @index of the receive queue, and hand it to the card.
 * @post_srq_recv: Likewise. The one after it will be at @next, and it is number @count of all.
 * @poll_cq: Take up to @count completions. Of each, set qp_number, index, status and, for a
 *	receive request, opcode and the details. Leave the opcode of others at %IB_WR_SEND.
 * @purge_cq: Drop a QP's completions. Call ib_srq_release() for those that came from its SRQ.
 * @arm_cq: Have ib_cq_completed() called at the next completion, or now if one is waiting.
 *
 * Those from @set_mr_page on are the kernel's data path. They must not sleep, and the core
 * serialises the calls for each queue. The others may sleep.
 */
struct ib_verbs_ops {
	const struct ib_object_ops *objects[IB_OBJ_KINDS];

	void (*fence)(struct ib_device *ibdev, const char *why);
	bool (*settled)(struct ib_device *ibdev);
	bool (*wait_settled)(struct ib_device *ibdev);
	void (*stop_many)(struct ib_object **objects, u32 count);

	int (*create_context)(struct ib_context *context, const struct uverbs_udata *udata);
	int (*create_pd)(struct ib_pd *pd, const struct uverbs_udata *udata);
	int (*create_xrcd)(struct ib_xrcd *xrcd);
	int (*create_mr)(struct ib_mr *mr);
	int (*create_fast_mrs)(struct ib_object **mrs, u32 count);
	int (*change_mr)(struct ib_mr *mr, struct ib_pd *pd, u32 access);
	struct ib_prefetch *(*advise)(const struct ib_advice *advice);
	int (*create_dm)(struct ib_dm *dm);
	int (*create_mw)(struct ib_mw *mw, const struct uverbs_udata *udata);
	int (*create_cq)(struct ib_cq *cq, const struct uverbs_udata *udata);
	int (*resize_cq)(struct ib_cq *cq, u32 entries, const struct uverbs_udata *udata);
	int (*moderate_cq)(struct ib_cq *cq, u16 count, u16 usecs);
	int (*create_srq)(struct ib_srq *srq, const struct uverbs_udata *udata);
	int (*arm_srq)(struct ib_srq *srq, u32 limit);
	int (*query_srq)(struct ib_srq *srq, u32 *limit);
	int (*create_qp)(struct ib_qp *qp, const struct uverbs_udata *udata);
	int (*modify_qp)(struct ib_qp *qp, const struct ib_qp_change *change);
	int (*query_qp)(struct ib_qp *qp, struct ib_qp_attr *attr);
	int (*create_mcast)(struct ib_mcast *mcast);
	int (*create_wq)(struct ib_wq *wq, const struct uverbs_udata *udata);
	int (*modify_wq)(struct ib_wq *wq, enum ib_wq_state state, u32 flags);
	int (*create_ind_table)(struct ib_ind_table *table);
	int (*create_flow)(struct ib_flow *flow, const struct ib_flow_rule *rule,
			   const struct uverbs_udata *udata);
	int (*create_flow_counters)(struct ib_flow_counters *counters);
	int (*read_flow_counters)(struct ib_flow_counters *counters, u64 *values, u32 count);

	void (*set_mr_page)(struct ib_mr *mr, u32 index, dma_addr_t addr);
	int (*write_send)(struct ib_qp *qp, const struct ib_send_wr *wr, u16 index, bool after_reg);
	void (*ring_send)(struct ib_qp *qp, u16 last, u16 end);
	void (*post_recv)(struct ib_qp *qp, const struct ib_recv_wr *wr, u16 index);
	void (*post_srq_recv)(struct ib_srq *srq, const struct ib_recv_wr *wr, u16 index, u16 next,
			      u16 count);
	u32 (*poll_cq)(struct ib_cq *cq, struct ib_wc *wcs, u32 count);
	void (*purge_cq)(struct ib_cq *cq, struct ib_qp *qp);
	void (*arm_cq)(struct ib_cq *cq);
};

/* For ib_object_type.resource, if "rdma res" does not show the type */
#define IB_UNTRACKED IB_RES_TYPES

/**
 * struct ib_object_type - the core's side of one type of object, or a driver's own type
 * @kind: its kind
 * @size: of its structure, unless the driver has a larger one
 * @resource: what "rdma res" counts it as
 * @build: Check the request, fill in the object and have the driver create it.
 * @build_batch: Have the driver create several at once, where @build has not. Optional.
 * @unshare: For a type that contexts share: let nobody find an object any more. Optional.
 * @quiesce: End the core's use of the driver's part, before that is stopped. Optional.
 * @cleanup: Undo the rest of @build, however far that got. Optional.
 */
struct ib_object_type {
	enum ib_object_kind kind;
	size_t size;
	enum ib_resource_type resource;
	int (*build)(struct ib_object *object, const struct ib_caller *caller, const void *request);
	int (*build_batch)(struct ib_object **objects, u32 count);
	void (*unshare)(struct ib_object *object);
	void (*quiesce)(struct ib_object *object);
	void (*cleanup)(struct ib_object *object);
};

void *ib_object_create(const struct ib_caller *caller, const struct ib_object_type *type,
		       const void *request);
int __must_check ib_objects_create(const struct ib_caller *caller,
				   const struct ib_object_type *type, const void *request,
				   struct ib_object **objects, u32 count);
int __must_check ib_object_adopt(struct ib_object *child, void *parent, const char *role);
int __must_check ib_object_charge(struct ib_object *object, size_t size);

/* Any context, until the object's cleanup() returns. */
void ib_object_event(struct ib_object *object, enum ib_event_type type);
void ib_cq_completed(struct ib_cq *cq);

void ib_srq_release(struct ib_srq *srq, u16 index);
void ib_device_fenced(struct ib_device *ibdev);

#endif
