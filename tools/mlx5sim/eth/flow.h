/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Flow steering. A table has numbered entries, and a group owns a range of them
 * and says which fields they match. An entry leads to TIRs, and to at most one
 * table of a deeper level. The matching entry with the lowest number wins.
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

/* Its TIRs are among its holds. */
struct flow_entry {
	struct object object;

	TAILQ_ENTRY(flow_entry) link;
	const struct flow_group *group;
	struct flow_table *next;
	struct match value;
	u32 index;
	u32 tag;
};

/* match.c */
struct match match_packet(const struct packet *packet);
bool match_hits(const struct match *fields, const struct match *mask, const struct match *value);

/* Whether @mask has only fields that match_packet() fills in. */
bool match_is_supported(const struct match *mask);

#endif
