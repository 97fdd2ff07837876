/* SPDX-License-Identifier: GPL-2.0 */
/* The objects of the verbs, as ib_core, ib_uverbs and drivers all see them. */
#ifndef _RDMA_IB_OBJECTS_H
#define _RDMA_IB_OBJECTS_H

#include <linux/atomic.h>
#include <linux/llist.h>
#include <linux/path.h>
#include <rdma/ib_device.h>
#include <rdma/ib_resource.h>
#include <uapi/rdma/ib_user_ioctl_verbs.h>
#include <uapi/rdma/ib_user_qp.h>

#define IB_OBJECT_PARENTS 5
#define IB_OBJECT_BUFFERS 4

struct ib_umem;
struct ib_ind_table;
struct rdma_cgroup;
struct uverbs_context;
struct uverbs_device;
struct uverbs_event_file;

enum ib_object_kind {
	IB_OBJ_CONTEXT,
	IB_OBJ_PD,
	IB_OBJ_MR,
	IB_OBJ_MW,
	IB_OBJ_CQ,
	IB_OBJ_SRQ,
	IB_OBJ_QP,
	IB_OBJ_AH,
	IB_OBJ_XRCD,
	IB_OBJ_MEMBERSHIP,
	IB_OBJ_WQ,
	IB_OBJ_IND_TABLE,
	IB_OBJ_FLOW,
	IB_OBJ_ALIAS, /* one context's handle to an object that several may share */
	IB_OBJ_DRIVER, /* made by one of the driver's own methods */
	IB_OBJ_KINDS
};

/* An object's unread events. They wait here, so none is lost for lack of room. */
struct ib_event_source {
	struct uverbs_event_file *file;
	struct list_head link;
	u64 user_handle;
	u32 unread;
	u32 read;
	u8 types[8];
};

/**
 * struct ib_object - the first member of every object
 * @res: for "rdma res"
 * @users: its children, and calls that are using it
 * @kind: what it is the first member of
 * @ibdev: its device
 * @context: the context that owns it, or NULL if contexts share it
 * @in_doubt: The driver sets this when it cannot know whether the card still
 *	uses the object's memory, which then stays pinned until the card is fenced.
 * @broken: The card has failed to destroy it, so its numbers may be another's by now.
 */
struct ib_object {
	struct ib_resource res;
	atomic_t users;
	enum ib_object_kind kind;
	struct ib_device *ibdev;
	struct ib_object *context;
	bool in_doubt;
	bool broken;

	/* private: for ib_uverbs */
	u32 handle;
	struct uverbs_device *udev;
	struct uverbs_context *ctx;
	struct rdma_cgroup *cgroup;
	struct llist_head charges;
	struct list_head link;
	struct list_head aliases;
	struct ib_object *parents[IB_OBJECT_PARENTS];
	struct ib_umem *buffers[IB_OBJECT_BUFFERS];
	struct ib_event_source events;
};

struct ib_pd {
	struct ib_object object;
};

/* Processes find the domain by @file, which is empty if it is private. */
struct ib_xrcd {
	struct ib_object object;
	struct path file;
};

/* @entries is read with READ_ONCE(), since a resize changes it. */
struct ib_cq {
	struct ib_object object;
	u32 entries;
	struct mutex resize_lock; /* also protects the object's buffers */
	struct ib_event_source completions;
};

/* A memory region never changes: registering it again makes a new one. */
struct ib_mr {
	struct ib_object object;
	struct ib_pd *pd;
	struct ib_umem *memory;
	u64 iova;
	u64 length;
	u32 access;
	u32 key;
};

struct ib_mw {
	struct ib_object object;
	struct ib_pd *pd;
	enum ib_mw_type type;
	u32 key;
};

/* Only an XRC SRQ has a @cq and an @xrcd. */
struct ib_srq {
	struct ib_object object;
	enum ib_uverbs_srq_type type;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_xrcd *xrcd;
	u32 number;
	u32 max_wr;
	u32 max_sge;
};

/* What the card knows of a QP and the core cannot. @port is 0 until one is set. */
struct ib_qp_status {
	enum ib_qp_state state;
	u32 port;
	u32 dest_number;
	u32 send_psn;
	u32 recv_psn;
	u8 path_mig_state;
};

/**
 * struct ib_qp - a queue pair
 * @object: the common part
 * @type: its transport
 * @number: its number on the wire
 * @flags: of &enum ib_uverbs_qp_create_flags
 * @cap: the sizes of its queues
 * @pd: NULL for an XRC target
 * @xrcd: for an XRC target alone
 * @send_cq: NULL for an XRC target
 * @recv_cq: NULL for both XRC types
 * @srq: may be NULL
 * @table: for a raw QP that hashes over work queues, and has no queue or CQ of its own
 * @query: Ask the card. This sleeps, and takes no lock.
 * @lock: serialises changes, and protects what follows; @query only peeks
 * @state: the last that we saw; the card may have met an error since
 * @port: 0 until one is set
 * @source: the GID that a connected QP sends from
 * @memberships: the multicast groups that it is attached to
 */
struct ib_qp {
	struct ib_object object;
	enum ib_uverbs_qp_type type;
	u32 number;
	u32 flags;
	struct ib_uverbs_qp_cap cap;
	struct ib_pd *pd;
	struct ib_xrcd *xrcd;
	struct ib_cq *send_cq;
	struct ib_cq *recv_cq;
	struct ib_srq *srq;
	struct ib_ind_table *table;
	int (*query)(struct ib_qp *qp, struct ib_qp_status *status);

	struct mutex lock; /* see above */
	enum ib_qp_state state;
	u32 port;
	const struct ib_gid *source;
	struct list_head memberships;
};

/* A datagram QP's place in a multicast group */
struct ib_membership {
	struct ib_object object;
	struct ib_qp *qp;
	struct list_head link;
	u8 gid[16];
};

/* An address handle keeps its source GID in the card's table. */
struct ib_ah {
	struct ib_object object;
	const struct ib_gid *source;
};

#endif
