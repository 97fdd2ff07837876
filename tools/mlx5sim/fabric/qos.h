/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which of the senders that wait for a port is next. A frame's priority selects a traffic class
 * (TC). A higher group of TCs goes first, the TCs of a group share by weight, and so do the
 * functions within a TC. A TC or a function may also have a limit.
 */
#ifndef MLX5SIM_FABRIC_QOS_H
#define MLX5SIM_FABRIC_QOS_H

#include "counters.h"

#define TRAFFIC_CLASSES 8
#define TC_GROUPS 16
#define DSCPS 64

struct port_waiter;

struct shaper {
	u32 mbps; /* 0 for no limit */
	u32 weight; /* 0 counts as 1 */
	u64 ready_at; /* by that limit */
	u64 served; /* bytes, divided by the weight */
};

struct traffic_class {
	struct shaper shaper;
	u8 group;
	u8 rate_units; /* the limit, as QETCR has it */
	u8 rate_value;
};

struct qos {
	bool is_used; /* or else senders simply take turns */
	bool follows_vl; /* an InfiniBand packet's priority is its virtual lane, with VL 15 as 7 */
	bool trusts_dscp;
	u8 dscp_priority[DSCPS];
	u8 class_of[PRIORITIES];
	struct traffic_class classes[TRAFFIC_CLASSES];
	u64 paused_until[PRIORITIES]; /* by the link partner */

	/* The most that was served before a turn. One that has been idle starts from here. */
	u64 class_floor[TC_GROUPS];
	u64 function_floor;
};

void qos_reset(struct qos *qos);
u8 qos_priority(const struct qos *qos, const u8 *frame, size_t len);

/* @sender has sent a frame, and will wait for that priority. @function is its function's. */
void qos_charge(struct qos *qos, struct port_waiter *sender, struct shaper *function,
		const u8 *frame, size_t len);

u64 qos_ready_at(const struct qos *qos, const struct port_waiter *sender);
bool qos_goes_before(const struct qos *qos, const struct port_waiter *a,
		     const struct port_waiter *b);
void qos_begin_turn(struct qos *qos, const struct port_waiter *sender);

#endif
