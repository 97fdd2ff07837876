/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A port's counters. A driver lists them in groups, and reads a group at a time.
 * The core shows them in sysfs and over netlink, keeps each group for the port's
 * lifespan, and decides which QPs count together.
 */
#ifndef _RDMA_IB_COUNTERS_H
#define _RDMA_IB_COUNTERS_H

#include <linux/types.h>

#define IB_MAX_GROUP_COUNTERS 32

struct ib_device;
struct ib_qp;

/**
 * struct ib_counter - one counter
 * @name: of its file
 * @standard: It is one of InfiniBand's, in ports/N/counters. The others are in
 *	ports/N/hw_counters and in "rdma statistic".
 * @bits: the core shows a value that needs more as the largest that fits; 0 is 64
 * @driver_data: the driver's own, such as the place in firmware's answer
 */
struct ib_counter {
	const char *name;
	bool standard;
	u8 bits;
	u32 driver_data;
};

/**
 * struct ib_counter_group - counters that one query of the card returns
 * @name: for the log
 * @counters: the counters
 * @num_counters: how many; at most %IB_MAX_GROUP_COUNTERS
 * @read: Fill @values, which are zeros, in the order of @counters. For a bond
 *	that is the sum over its members. A failure must not be logged: the core
 *	does that, once.
 * @enable: Only for an optional group, which is off until the user switches it on.
 *	It is not read while it is off, or during this call. The driver switches it off
 *	itself once the device is unregistered.
 */
struct ib_counter_group {
	const char *name;
	const struct ib_counter *counters;
	u32 num_counters;
	int (*read)(struct ib_device *ibdev, u32 port, const struct ib_counter_group *group,
		    u64 *values);
	int (*enable)(struct ib_device *ibdev, u32 port, const struct ib_counter_group *group,
		      bool on);
};

/**
 * struct ib_counter_set - a copy of a group, for some QPs to count in
 * @port: the port that it belongs to
 * @handle: the driver's own
 */
struct ib_counter_set {
	u32 port;
	u32 handle;
};

/**
 * struct ib_counter_ops - a device's counters, which are the same for each port
 * @groups: the groups
 * @num_groups: how many; at most 32
 * @qp_group: The member of @groups that can be counted by QP, or NULL if the rest
 *	of this structure is not set. Its read() leaves out the QPs that have a set,
 *	and the core adds those.
 * @alloc_set: Make a set that starts at zero, and fill in its handle.
 * @free_set: Undo that. No QP counts in it any more.
 * @read_set: Like the read() of @qp_group.
 * @bind_qp: Make a QP count in @set, or if that is NULL with the port again. It is
 *	called under the QP's lock, in any state. -EBUSY says that the state does not
 *	allow the change.
 *
 * All may sleep, and run under no lock of the device's, so calls may overlap. They
 * come only between ib_device_register()'s start and ib_device_unregister()'s end.
 */
struct ib_counter_ops {
	const struct ib_counter_group *const *groups;
	u32 num_groups;
	const struct ib_counter_group *qp_group;
	int (*alloc_set)(struct ib_device *ibdev, struct ib_counter_set *set);
	void (*free_set)(struct ib_device *ibdev, const struct ib_counter_set *set);
	int (*read_set)(struct ib_device *ibdev, const struct ib_counter_set *set, u64 *values);
	int (*bind_qp)(struct ib_qp *qp, const struct ib_counter_set *set);
};

bool ib_counters_auto_bind(struct ib_qp *qp, u32 port);
void ib_counters_auto_unbind(struct ib_qp *qp);
void ib_counters_forget_qp(struct ib_qp *qp);

#endif
