/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The bridge gives the kernel's own storage modules the interfaces that they were compiled for.
 *
 * Each structure here pairs what such a client sees, @abi, with the object of ours that does the
 * work, @native. Clients read the fields of @abi, and their inline functions call through its
 * device's operations.
 */
#ifndef _RDMA_BRIDGE_BRIDGE_H
#define _RDMA_BRIDGE_BRIDGE_H

#include "upstream.h"

#include <linux/kfifo.h>
#include <rdma/ib_cq.h>
#include <rdma/ib_mr.h>
#include <rdma/ib_srq.h>
#include <rdma/ib_wr.h>
#include <rdma/rdma_cm_id.h>

/* For numbers that pass through the bridge as they are */
#define assert_same(name) static_assert((int)(name) == (int)UPSTREAM_##name)

/**
 * struct bridge_events - brings asynchronous events to a worker, since clients' handlers sleep
 * @deliver: called there with each
 * @work: that worker's item
 * @lock: held to add to @queue
 * @queue: the events that wait; any that do not fit are lost
 */
struct bridge_events {
	void (*deliver)(struct bridge_events *events, const struct ib_event *event);
	struct work_struct work;
	spinlock_t lock; /* see above */
	DECLARE_KFIFO(queue, struct ib_event, 16);
};

/**
 * struct bridge_device - a device
 * @abi: What clients see. Its &struct device counts the references, of which each id has one,
 *	since a client may keep an id for as long as it likes.
 * @native: valid while @users is not 0
 * @users: its PDs and CQs, and one more until it is being removed
 * @withdrawn: it is being removed, or has been; use READ_ONCE()
 * @event_nb: receives its events
 * @events: for the handlers in @abi
 * @ports: for @abi, from index 1
 */
struct bridge_device {
	struct upstream_ib_device abi;
	struct ib_device *native;
	refcount_t users;
	bool withdrawn;
	struct notifier_block event_nb;
	struct bridge_events events;
	struct ib_port_data ports[];
};

/* @owner makes all the objects in the PD. @global is the region of its unsafe_global_rkey. */
struct bridge_pd {
	struct upstream_ib_pd abi;
	struct ib_pd *native;
	struct ib_caller owner;
	struct ib_mr *global;
};

struct bridge_mr {
	struct upstream_ib_mr abi;
	struct ib_mr *native;
};

/* A CQ from the pool has no @native until a QP uses it, and then @shared_room entries of one. */
struct bridge_cq {
	struct upstream_ib_cq abi;
	struct ib_cq *native;
	int vector;
	u32 shared_room;
};

struct bridge_srq {
	struct upstream_ib_srq abi;
	struct ib_srq *native;
};

/* It holds a reference to @id, for which it was made. */
struct bridge_qp {
	struct upstream_ib_qp abi;
	struct ib_qp *native;
	struct bridge_id *id;
	struct ib_listener listener;
	struct bridge_events events;
};

/**
 * struct bridge_id - a connection identifier; its client may destroy it before or after its QP
 * @abi: what that client sees
 * @native: valid until the client destroys it
 * @refs: the client's, and its QP's
 * @lock: protects @qp
 * @qp: the QP that @native moves, until either is destroyed
 */
struct bridge_id {
	struct upstream_rdma_cm_id abi;
	struct rdma_cm_id *native;
	struct kref refs;
	struct mutex lock; /* see above */
	struct bridge_qp *qp;
};

#define to_bridge(kind, pointer) container_of(pointer, struct bridge_##kind, abi)

/* The opcodes of a request that stands for a whole scatter list; see rw.c. */
#define BRIDGE_WR_RW_WRITE IB_WR_RESERVED1
#define BRIDGE_WR_RW_READ IB_WR_RESERVED2

/* The fields are those of &struct ib_rw. */
struct bridge_rw_wr {
	struct upstream_ib_send_wr wr;
	struct scatterlist *sgl;
	u64 remote_addr;
	u32 rkey;
	u32 nents;
	u32 offset;
	u32 length;
};

/* cq.c */
struct ib_cq *bridge_cq_for_qp(struct upstream_ib_cq *abi, const struct ib_qp_init_attr *qp);

/* device.c */
struct bridge_device *bridge_device_find(u32 index);
bool bridge_device_use(struct upstream_ib_device *abi);
void bridge_device_unuse(struct upstream_ib_device *abi);
int bridge_error(struct upstream_ib_device *abi, int err);
struct ib_caller bridge_caller(struct upstream_ib_device *abi, const char *module);

/* events.c */
int bridge_events_wq_create(void);
void bridge_events_wq_destroy(void);
void bridge_events_init(struct bridge_events *events,
			void (*deliver)(struct bridge_events *, const struct ib_event *));
void bridge_events_raise(struct bridge_events *events, const struct ib_event *event);
void bridge_events_stop(struct bridge_events *events);

/* id.c */
void bridge_id_describe(struct bridge_id *id);
void bridge_id_release_qp(struct bridge_id *id, const struct bridge_qp *qp);
void bridge_id_put(struct bridge_id *id);

/* post.c */
extern const struct upstream_ib_device_ops bridge_device_ops;

#endif
