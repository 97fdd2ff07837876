/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Flow steering. A table has numbered entries, and a group owns a range of them
 * and says which fields they match. An entry leads to TIRs, or in the e-switch
 * to vports, and to at most one table of a deeper level. The matching entry with
 * the lowest number wins.
 */
#ifndef MLX5SIM_ETH_FLOW_H
#define MLX5SIM_ETH_FLOW_H

#include <sys/queue.h>

#include "../fw/object.h"
#include "../fw/vport.h"
#include "match.h"

struct command;
struct definer;
struct modify_header;

struct flow_table {
	struct object object;

	TAILQ_HEAD(flow_entries, flow_entry) entries; /* by index */
	LIST_HEAD(, flow_group) groups;
	struct flow_table *next; /* after a miss */
	enum table_kind kind;
	u32 size;
	u8 level;
	bool lag_demux;
	bool switches_domain; /* a miss leads from the RDMA tables to the NIC's */
};

struct flow_group {
	struct object object;

	LIST_ENTRY(flow_group) link;
	struct flow_table *table;
	struct match mask;
	const struct definer *definer; /* if a hash picks the entry, in place of @mask */
	u32 first;
	u32 last;
};

struct vport_dest {
	u8 pf; /* whose e-switch the vport is on */
	u16 vport;
	bool pinned; /* that PF's own port, whatever a LAG would choose */
};

/* A flow table entry (FTE). The TIRs that it forwards to are in @object.holds. */
struct flow_entry {
	struct object object;

	TAILQ_ENTRY(flow_entry) link;
	const struct flow_group *group;
	struct flow_table *next;
	struct match value;
	u32 index;
	u32 tag;
	bool drops;
	const struct modify_header *modify;
	struct flow_counter *counter;
	u32 num_outputs;
	struct vport_dest *outputs;
};

/* Where @fn keeps its first table of that kind, which for an ACL is @vport's. NULL if nowhere. */
struct flow_table **flow_root(struct function *fn, enum table_kind kind, u16 vport);

int cmd_create_flow_table(struct command *cmd);
int cmd_modify_flow_table(struct command *cmd);
int cmd_destroy_flow_table(struct command *cmd);
int cmd_set_flow_table_root(struct command *cmd);
int cmd_create_flow_group(struct command *cmd);
int cmd_destroy_flow_group(struct command *cmd);
int cmd_set_flow_entry(struct command *cmd);
int cmd_delete_flow_entry(struct command *cmd);

#endif
