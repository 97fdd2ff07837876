/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Flow steering. A table has numbered entries, and a group owns a range of them
 * and says which fields they match. An entry leads to TIRs, or in the e-switch
 * to vports, and to at most one table of a deeper level. The matching entry with
 * the lowest number wins.
 */
#ifndef MLX5SIM_ETH_FLOW_H
#define MLX5SIM_ETH_FLOW_H

#include "eth.h"

/* The start of fte_match_param: the outer headers and the first miscellaneous fields. */
struct match {
	u8 outer[IFC_BYTES(fte_match_set_lyr_2_4)];
	u8 misc[IFC_BYTES(fte_match_set_misc)];
};

struct flow_table {
	struct object object;

	TAILQ_HEAD(flow_entries, flow_entry) entries; /* by index */
	LIST_HEAD(, flow_group) groups;
	struct flow_table *next; /* after a miss */
	enum table_kind kind;
	u32 size;
	u8 level;
	bool lag_demux;
};

struct flow_group {
	struct object object;

	LIST_ENTRY(flow_group) link;
	struct flow_table *table;
	struct match mask;
	u32 first;
	u32 last;
};

struct flow_output {
	u8 pf; /* whose e-switch the vport is on */
	u16 vport;
	bool pinned; /* that PF's very port, whatever a LAG would choose */
};

/* Its TIRs are among its holds. */
struct flow_entry {
	struct object object;

	TAILQ_ENTRY(flow_entry) link;
	const struct flow_group *group;
	struct flow_table *next;
	struct match value;
	u32 index;
	u32 tag;
	u32 num_outputs;
	struct flow_output *outputs;
};

/* steer.c */
const struct flow_entry *flow_look_up(const struct flow_table *table, const struct match *fields);

/* match.c. The frame came from @vport, and if that is 0 perhaps from its queue @sq. */
struct match match_packet(const struct packet *packet, u16 vport, u32 sq);
bool match_hits(const struct match *fields, const struct match *mask, const struct match *value);

/* Whether @mask has only fields that match_packet() fills in. */
bool match_is_supported(const struct match *mask);

#endif
