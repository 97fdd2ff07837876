/* SPDX-License-Identifier: GPL-2.0 */
/* What a port counts. Octets run from the destination address to the FCS, both included. */
#ifndef MLX5SIM_FABRIC_COUNTERS_H
#define MLX5SIM_FABRIC_COUNTERS_H

#include "../base/util.h"

struct function;
struct port;

#define PRIORITIES 8
#define SIZE_CLASSES 10
#define PPCNT_GROUPS 8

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

struct priority_counts {
	struct traffic traffic;
	u64 pauses;
	u64 pause_us;
	u64 discards;
};

struct line_counts {
	struct traffic all;
	u64 by_cast[CASTS];
	struct priority_counts by_priority[PRIORITIES];
	u64 discards;
	u64 pauses;
};

/* Events on a port since the start. Every member is a u64. */
struct port_counts {
	struct line_counts good[DIRECTIONS];
	struct traffic seen; /* received, good or bad */
	u64 seen_by_size[SIZE_CLASSES];
	u64 seen_bits;
	u64 rx_errors; /* the sum of the next four */
	u64 bad_fcs;
	u64 bad_icrc;
	u64 too_short;
	u64 too_long;
	u64 link_downs;
	u64 tx_waits;
	u64 milliseconds;

	/* Only InfiniBand's switch has a cause for some of these, but a user can set them. */
	u64 link_recoveries;
	u64 remote_errors;
	u64 relay_errors;
	u64 constraint_errors[DIRECTIONS];
	u64 integrity_errors;
	u64 buffer_overruns;
	u64 vl15_drops;
};

/*
 * A PPCNT group reports @now less its own @origin, so clearing one group leaves the others
 * alone.
 */
struct port_counters {
	struct port_counts now;
	struct port_counts origin[PPCNT_GROUPS];
};

/* @frame is an Ethernet frame, and @len leaves out its FCS. */
enum cast frame_cast(const u8 *frame);
void count_traffic(struct traffic *traffic, size_t len);

void count_rx_frame(struct port *port, size_t len);
void count_good(struct port *port, enum direction dir, const u8 *frame, size_t len);

/* An InfiniBand packet counts from its LRH to its ICRC, both included. */
void count_ib_traffic(struct traffic by_cast[CASTS], const u8 *frame, size_t len);

/* The frame that roce_receive() is looking at has a bad ICRC. */
void count_icrc_error(struct function *fn);

#endif
