/* SPDX-License-Identifier: GPL-2.0 */
/* What the card counts. Octets run from the destination address to the FCS, both included. */
#ifndef MLX5SIM_COUNTERS_H
#define MLX5SIM_COUNTERS_H

#include "fw/object.h"
#include "ifc.h"

enum direction {
	RX,
	TX,
	DIRECTIONS
};

enum cast {
	UNICAST,
	MULTICAST,
	BROADCAST,
	CASTS
};

struct traffic {
	u64 packets;
	u64 octets;
};

struct vport_counters {
	struct traffic rdma[DIRECTIONS][CASTS];
	struct traffic ethernet[DIRECTIONS][CASTS];
	struct traffic errors[DIRECTIONS];
};

/* An OBJ_Q_COUNTER. It keeps its counts as QUERY_Q_COUNTER reports them. */
struct q_counter {
	struct object object;
	u8 counts[IFC_BYTES(query_q_counter_out)];
};

/* Count one event in @set, which may be NULL. @name is a field of query_q_counter_out. */
#define Q_COUNT(set, name) q_count(set, FIELD(query_q_counter_out, name))

static inline void q_count(struct q_counter *set, struct bits field)
{
	if (set)
		field_set(set->counts, field, field_get(set->counts, field) + 1);
}

/* @frame is an Ethernet frame without its FCS. */
void count_rdma(struct function *fn, enum direction direction, const u8 *frame, size_t len);
void count_ethernet(struct function *fn, enum direction direction, const u8 *frame, size_t len);

/* The frame that roce_receive() is looking at has a bad ICRC. */
void count_icrc_error(struct function *fn);

#endif
