/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inside ib_core: counters.
 *
 * Everything that is read from the card, a port's group or a set, has a cache of
 * its own. What a port shows for the group that QPs count in is put together at
 * each read: the QPs without a set, each set, and the sets that are gone. So no
 * part is older than the lifespan, and binding QPs never makes the sum fall.
 *
 * While the card is asked, only those who want the same answer, or who use the same
 * QP, have to wait. Documentation/develop/locking.rst has the lock order.
 */
#ifndef _IB_CORE_COUNTERS_H
#define _IB_CORE_COUNTERS_H

#include <linux/cleanup.h>
#include <linux/refcount.h>
#include <linux/xarray.h>
#include <rdma/ib_counters.h>
#include <rdma/ib_qp.h>

#define MAX_LIFESPAN_MS 10000

struct netlink_ext_ack;

/* In the order of a group's counters */
struct counter_values {
	u64 of[IB_MAX_GROUP_COUNTERS];
};

/**
 * struct counter_cache - the card's last answer
 * @lock: held while the card is asked; protects @asked and @err
 * @asked: when the question was put, or 0 for never
 * @err: the answer, if it was a refusal
 * @values: the last that the card gave; under ib_counters.lock
 */
struct counter_cache {
	struct mutex lock; /* see above */
	ktime_t asked;
	int err;
	struct counter_values values;
};

/**
 * struct counter_set - QPs that count together; it is shown as long as it has one
 * @hw: what the driver sees
 * @id: what users call it
 * @criteria: of &enum rdma_nl_counter_mask: what its QPs share; 0 if a user made it
 * @qp_type: that of its first QP
 * @owner: likewise
 * @refs: one for ib_counters.sets, and one for each reader; the last frees @hw
 * @members: its QPs, and those being bound to it; once this is 0, no QP can join
 * @qps: by number
 * @cache: its values
 *
 * ib_counters.lock protects @members and @qps.
 */
struct counter_set {
	struct ib_counter_set hw;
	u32 id;
	u32 criteria;
	enum ib_qp_type qp_type;
	struct pid *owner;
	refcount_t refs;
	u32 members;
	struct rb_root qps;
	struct counter_cache cache;
};

/**
 * struct counter_port - a port's counters
 * @lifespan_ms: how long a cache is good for; needs no lock
 * @criteria: which QPs share a set, or 0 if none gets one by itself
 * @num_sets: how many of its sets have members
 * @refused: a mask of the groups that the card refused when it was last asked
 * @caches: one for each group
 * @retired: the sum of the last values of the sets that are gone
 */
struct counter_port {
	u32 lifespan_ms;
	u32 criteria;
	u32 num_sets;
	u32 refused;
	struct counter_cache *caches;
	struct counter_values retired;
};

/**
 * struct ib_counters - a device's counters
 * @ibdev: the device
 * @in_use: held for reading by sysfs and netlink, and protects @usable
 * @usable: the driver may be called
 * @lock: protects the rest, and is never held while the driver is called
 * @sets: by id
 * @next_id: keeps an id from being used again soon
 * @ports: the ports
 */
struct ib_counters {
	struct ib_device *ibdev;
	struct rw_semaphore in_use;
	bool usable;
	struct mutex lock; /* see above */
	struct xarray sets;
	u32 next_id;
	struct counter_port ports[];
};

static inline struct counter_port *counter_port(struct ib_counters *all, u32 port)
{
	return &all->ports[port - 1];
}

/* counters.c */
int ib_counters_start(struct ib_device *ibdev);
void ib_counters_stop(struct ib_device *ibdev);
void ib_counters_free(struct ib_device *ibdev);
struct ib_counters *ib_counters_get(struct ib_device *ibdev);
int ib_counters_read(struct ib_counters *all, u32 port, u32 group, struct counter_values *values);
int ib_counters_read_set(struct ib_counters *all, struct counter_set *set,
			 struct counter_values *values);
struct counter_set *ib_counters_next_set(struct ib_counters *all, u32 port, unsigned long *id);
void ib_counters_put_set(struct ib_counters *all, struct counter_set *set);
void ib_counters_retire_set(struct ib_counters *all, struct counter_set *set);

static inline void ib_counters_put(struct ib_counters *all)
{
	if (!IS_ERR(all))
		up_read(&all->in_use);
}

DEFINE_FREE(counters_put, struct ib_counters *, ib_counters_put(_T))

/* counters/qp.c. The first three need a device that has a qp_group. */
int ib_counters_set_criteria(struct ib_counters *all, u32 port, u32 criteria,
			     struct netlink_ext_ack *extack);
int ib_counters_bind(struct ib_counters *all, u32 port, struct ib_qp *qp, const u32 *id,
		     struct netlink_ext_ack *extack);
int ib_counters_unbind(struct ib_counters *all, struct ib_qp *qp, struct netlink_ext_ack *extack);

/* counters/sysfs.c */
int ib_counters_sysfs_add(struct ib_device *ibdev, u32 port);
void ib_counters_sysfs_remove(struct ib_device *ibdev, u32 port);

#endif
