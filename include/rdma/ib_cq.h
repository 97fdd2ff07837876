/* SPDX-License-Identifier: GPL-2.0 */
/* Completion queues. */
#ifndef _RDMA_IB_CQ_H
#define _RDMA_IB_CQ_H

#include <rdma/ib_object.h>

struct completion;
struct ib_cq;
struct ib_cq_poller;
struct ib_wc;

/**
 * enum ib_poll_context - who polls a CQ, and so where its completions' callbacks run
 * @IB_POLL_DIRECT: its owner does, which may be a process
 * @IB_POLL_SOFTIRQ: the core does, in a soft interrupt
 * @IB_POLL_WORKQUEUE: The core does, in a worker. Callbacks may sleep, but hold up the
 *	whole CQ meanwhile. The worker runs even when memory is short.
 *
 * The numbers are those that iproute2 knows.
 */
enum ib_poll_context {
	IB_POLL_DIRECT,
	IB_POLL_SOFTIRQ,
	IB_POLL_WORKQUEUE,
};

/**
 * struct ib_cq_attr - a request for a CQ
 * @entries: how many completions it must hold; see ib_qp_cq_entries()
 * @vector: its interrupt, below &ib_device_attr.num_comp_vectors
 * @flags: of &enum ib_uverbs_ex_create_cq_flags
 * @poll: who polls it
 * @is_adaptive: If the core does, have interrupts wait for more completions while that
 *	raises their rate. Shared CQs always are.
 * @notify: With %IB_POLL_DIRECT, this is called in any context when a completion
 *	has come after ib_cq_arm(), and sometimes when none has. It must neither poll nor
 *	post. Optional.
 * @data: becomes the CQ's &ib_object.data
 */
struct ib_cq_attr {
	u32 entries;
	u32 vector;
	u32 flags;
	enum ib_poll_context poll;
	bool is_adaptive;
	void (*notify)(struct ib_cq *cq);
	void *data;
};

/**
 * struct ib_cq - a completion queue
 * @object: the common part
 * @entries: how many completions it holds; a resize changes it, so use READ_ONCE()
 * @vector: its interrupt
 * @flags: as they were asked for
 * @poll: likewise
 * @is_adaptive: the core moderates its interrupts
 * @resize_lock: serialises resizes, and protects the object's buffers
 */
struct ib_cq {
	struct ib_object object;
	u32 entries;
	u32 vector;
	u32 flags;
	enum ib_poll_context poll;
	bool is_adaptive;
	struct mutex resize_lock; /* see above */

	/* private: */
	void (*notify)(struct ib_cq *cq);
	struct ib_cq_poller *poller; /* NULL for a process's CQ */
};

struct ib_cq *ib_cq_create(const struct ib_caller *caller, const struct ib_cq_attr *attr);
int ib_cq_resize(const struct ib_caller *caller, struct ib_cq *cq, u32 entries);
int ib_cq_moderate(struct ib_cq *cq, u16 count, u16 usecs);

struct ib_cq *ib_shared_cq_get(struct ib_device *ibdev, u32 entries, int vector,
			       enum ib_poll_context poll);
void ib_shared_cq_put(struct ib_cq *cq, u32 entries);

/* For a CQ of the kernel's with %IB_POLL_DIRECT */
u32 ib_cq_poll(struct ib_cq *cq, struct ib_wc *wcs, u32 count);
u32 ib_cq_process(struct ib_cq *cq, u32 budget);
void ib_cq_arm(struct ib_cq *cq);

bool ib_cq_wait(struct ib_cq *cq, struct completion *done, long timeout);

#endif
