/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inside ib_core: the kernel's data path.
 *
 * The driver writes work requests into its rings and reads completions from them. The core
 * remembers each request in a slot until it completes. So it can check what the card
 * reports, and complete requests itself once the card is fenced.
 */
#ifndef _IB_CORE_VERBS_QUEUES_H
#define _IB_CORE_VERBS_QUEUES_H

#include <linux/completion.h>

#include "verbs/objects.h"

/**
 * struct ib_wr_slot - a request that has been posted
 * @done: the request's
 * @data: likewise
 * @length: of all its buffers
 * @index: its place in the driver's ring; in an SRQ, the next free slot if this one is free
 * @opcode: an &enum ib_wr_opcode; in an SRQ, %IB_WR_RECV unless the slot is free
 */
struct ib_wr_slot {
	ib_done_fn *done;
	void *data;
	u32 length;
	u16 index;
	u8 opcode;
};

/**
 * struct ib_work_queue - a QP's send queue or receive queue
 * @qp: that QP
 * @cq: where its requests complete
 * @slots: a ring, whose size is a power of two
 * @mask: that size less one
 * @lock: held while posting; protects @head and @next_index
 * @head: how many requests have been posted
 * @next_index: where the next will lie in the driver's ring
 * @tail: how many have completed; under the CQ's lock
 * @flush_link: in the CQ's to_flush
 */
struct ib_work_queue {
	struct ib_qp *qp;
	struct ib_cq *cq;
	struct ib_wr_slot *slots;
	u32 mask;
	spinlock_t lock; /* see above */
	u32 head;
	u16 next_index;
	u32 tail;
	struct list_head flush_link;
};

/* @last_wqe is complete once the QP will take no more requests from its SRQ. */
struct ib_qp_queues {
	struct ib_work_queue sq;
	struct ib_work_queue rq;
	struct mutex drain_lock; /* there is room for one drain's requests */
	struct ib_listener listener;
	struct completion last_wqe;
};

/* An SRQ's requests complete in any order, so its free slots form a list. One always stays free. */
struct ib_srq_slots {
	spinlock_t lock; /* protects the rest */
	u16 first_free;
	u16 last_free;
	u16 posted; /* ever; it wraps */
	struct ib_wr_slot slots[];
};

/**
 * struct ib_cq_poller - the part of a CQ that only the kernel's have
 * @cq: that CQ
 * @work: polls it, unless its owner does
 * @wait: for ib_cq_wait()
 * @link: in the device's kernel_cqs
 * @shared_room: for a shared CQ, how many entries its users have reserved; else 0
 * @dim: the state of its adaptive moderation, or NULL
 * @dim_profile: the setting that @dim last gave the card
 * @lock: held while polling; protects what follows
 * @qps: those that complete here, by number
 * @to_flush: the work queues that have requests for the core to complete
 * @barriers: see ib_cq_barrier()
 */
struct ib_cq_poller {
	struct ib_cq *cq;
	struct work_struct work;
	wait_queue_head_t wait;
	struct list_head link;
	u32 shared_room;
	struct dim *dim;
	u8 dim_profile;
	spinlock_t lock; /* see above */
	struct xarray qps;
	struct list_head to_flush;
	struct list_head barriers;
};

static inline struct ib_wr_slot *ib_wq_slot(const struct ib_work_queue *wq, u32 count)
{
	return &wq->slots[count & wq->mask];
}

static inline bool ib_is_fenced(const struct ib_object *object)
{
	return READ_ONCE(object->ibdev->objects->fenced);
}

/* moderation.c */
#if IS_ENABLED(CONFIG_DIMLIB)
int ib_cq_adaptive_create(struct ib_cq *cq);
void ib_cq_adapt(struct ib_cq_poller *poller, u32 completions);
void ib_cq_adaptive_destroy(struct ib_cq_poller *poller);
#else
static inline int ib_cq_adaptive_create(struct ib_cq *cq)
{
	return 0;
}

static inline void ib_cq_adapt(struct ib_cq_poller *poller, u32 completions)
{
}

static inline void ib_cq_adaptive_destroy(struct ib_cq_poller *poller)
{
}
#endif

/* poll.c */
int ib_poll_init(void);
void ib_poll_exit(void);
int ib_cq_poller_create(struct ib_cq *cq);
void ib_cq_poller_start(struct ib_cq *cq);
void ib_cq_poller_stop(struct ib_cq *cq);
void ib_cq_barrier(struct ib_cq *cq, u32 entries);
void ib_wq_flush(struct ib_work_queue *wq);

/* queues.c */
int ib_qp_queues_create(struct ib_qp *qp);
void ib_qp_queues_reset(struct ib_qp *qp);
void ib_qp_queues_destroy(struct ib_qp *qp);

/* srq_slots.c */
int ib_srq_slots_create(struct ib_srq *srq);
bool ib_srq_take_slot(struct ib_srq *srq, u16 index, struct ib_wr_slot *slot);

/* post.c */
int ib_wq_post_marker(struct ib_work_queue *wq, ib_done_fn *done, void *data);

static inline u64 ib_sges_length(const struct ib_sge *sges, u32 count)
{
	u64 length = 0;

	for (u32 i = 0; i < count; i++)
		length += sges[i].length;
	return length;
}

static inline struct ib_wr_slot ib_recv_slot(const struct ib_recv_wr *wr, u16 index)
{
	u32 length = min_t(u64, ib_sges_length(wr->sges, wr->num_sge), U32_MAX);

	return (struct ib_wr_slot){ wr->done, wr->data, length, index, IB_WR_RECV };
}

#endif
