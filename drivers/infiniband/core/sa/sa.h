/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inside the SA client. Each request is made by a worker that sleeps until it has the answer.
 * Each port has its own workers, so a subnet without an SM holds up no other.
 */
#ifndef _IB_CORE_SA_H
#define _IB_CORE_SA_H

#include <linux/xarray.h>
#include <rdma/ib_sa_client.h>

/**
 * struct ib_sa - a port's client
 * @ibdev: the device
 * @agent: our MAD agent
 * @wq: runs the requests
 * @wait: woken when a request is answered or cancelled
 * @is_closing: the device is going, so nothing waits for an answer any more
 * @requests: those that wait, by their half of the transaction ID
 * @next_request: keeps such a number from being used again soon
 * @groups_lock: protects @groups, each group, and its members
 * @groups: of &struct ib_sa_group
 */
struct ib_sa {
	struct ib_device *ibdev;
	struct ib_mad_agent *agent;
	struct workqueue_struct *wq;
	wait_queue_head_t wait;
	bool is_closing;
	struct xarray requests;
	u32 next_request;
	struct mutex groups_lock; /* see above */
	struct list_head groups;
};

/**
 * struct sa_request - a question for the SM, with one record for an answer
 * @method: of the MAD
 * @attribute: likewise
 * @components: a bit for each field of @record that counts
 * @record: what is sent, and after success what has come back
 * @size: of @record
 * @deadline: in jiffies
 * @is_cancelled: if not NULL, ends the wait when it becomes true
 */
struct sa_request {
	u8 method;
	u16 attribute;
	u64 components;
	void *record;
	size_t size;
	unsigned long deadline;
	const bool *is_cancelled;
};

/* request.c. The last returns -EREMOTEIO if the SM refuses, or -ETIMEDOUT. */
int ib_sa_start(struct ib_device *ibdev);
void ib_sa_stop(struct ib_device *ibdev);
int ib_sa_ask(struct ib_sa *sa, const struct sa_request *request);

/* multicast.c */
void ib_sa_rejoin(struct ib_sa *sa);

#endif
