/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inside ib_core: counters.
 *
 * Everything that is read from the card, a port's group or a set, has a cache of
 * its own. What a port shows for the group that QPs count in is put together at
 * each read: the QPs without a set, each set, and the sets that are gone. So no
 * part is older than the lifespan, and binding QPs never makes the sum fall.
 *
 * While the card is queried, only those who want the same counters, or who use the same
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
	u64 value[IB_MAX_GROUP_COUNTERS];
};

/**
 * struct counter_cache - the result of the last query
 * @lock: held while the card is queried; protects @queried and @err
 * @queried: when that query began, or 0 for never
 * @err: its error, or 0
 * @values: of the last query that succeeded; under ib_counters.lock
 */
struct counter_cache {
	struct mutex lock; /* see above */
	ktime_t queried;
	int err;
	struct counter_values values;
};

/**
 * struct counter_set - QPs that count together; it is shown as long as it has one
 * @hw: what the driver sees
 * @id: what users call it
 * @auto_mask: of &enum rdma_nl_counter_mask: what its QPs share; 0 if it was bound by hand
 * @qp_type: that of its first QP
 * @owner: the process of its first QP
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
	u32 auto_mask;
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
 * @auto_mask: what QPs must share to be bound to one set automatically; 0 for manual mode
 * @num_sets: how many of its sets have members
 * @refused: a mask of the groups that the card refused when it was last queried
 * @enabled: a mask of the optional groups that are on; each bit is under its cache's lock
 * @caches: one for each group
 * @retired: the sum of the last values of the sets that are gone
 */
struct counter_port {
	u32 lifespan_ms;
	u32 auto_mask;
	u32 num_sets;
	u32 refused;
	unsigned long enabled;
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

static inline struct counter_port *counter_port(struct ib_counters *state, u32 port)
{
	return &state->ports[port - 1];
}

/* counters.c */
int ib_counters_start(struct ib_device *ibdev);
void ib_counters_stop(struct ib_device *ibdev);
void ib_counters_free(struct ib_device *ibdev);
struct ib_counters *ib_counters_get(struct ib_device *ibdev);
int ib_counters_read(struct ib_counters *state, u32 port, u32 group, struct counter_values *values);
int ib_counters_choose(struct ib_counters *state, u32 port, unsigned long wanted);
int ib_counters_read_set(struct ib_counters *state, struct counter_set *set,
			 struct counter_values *values);
struct counter_set *ib_counters_next_set(struct ib_counters *state, u32 port, unsigned long *id);
void ib_counters_put_set(struct ib_counters *state, struct counter_set *set);
void ib_counters_retire_set(struct ib_counters *state, struct counter_set *set);

static inline void ib_counters_put(struct ib_counters *state)
{
	if (!IS_ERR(state))
		up_read(&state->in_use);
}

DEFINE_FREE(counters_put, struct ib_counters *, ib_counters_put(_T))

/* counters/qp.c. The first three need a device that has a qp_group. */
int ib_counters_set_auto_mask(struct ib_counters *state, u32 port, u32 auto_mask,
			      struct netlink_ext_ack *extack);
int ib_counters_bind(struct ib_counters *state, u32 port, struct ib_qp *qp, const u32 *id,
		     struct netlink_ext_ack *extack);
int ib_counters_unbind(struct ib_counters *state, struct ib_qp *qp, struct netlink_ext_ack *extack);

/* counters/sysfs.c */
int ib_counters_sysfs_add(struct ib_device *ibdev, u32 port);
void ib_counters_sysfs_remove(struct ib_device *ibdev, u32 port);

#endif
