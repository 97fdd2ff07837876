// SPDX-License-Identifier: GPL-2.0
/* The commands that build flow tables. */
#include <stdlib.h>
#include <string.h>

#include "../core/card.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../fw/command.h"
#include "../fw/firmware.h"
#include "../fw/limits.h"
#include "../fw/pages.h"
#include "../fw/queue.h"
#include "../fw/resource.h"
#include "../fw/uctx.h"
#include "flow.h"

#define OP_MOD_LAG_DEMUX 1
#define OP_MOD_MODIFY_ENTRY 1
#define GROUP_BY_HASH MLX5_CREATE_FLOW_GROUP_IN_GROUP_TYPE_HASH_SPLIT

static const u8 table_types[TABLE_KINDS] = {
	[TABLE_NIC_RX] = 0x0,	  [TABLE_SNIFFER_RX] = 0x5,
	[TABLE_SNIFFER_TX] = 0x6, [TABLE_RDMA_RX] = 0x7,
	[TABLE_NIC_TX] = 0x1,	  [TABLE_RDMA_TX] = 0x8,
	[TABLE_FDB] = 0x4,	  [TABLE_INGRESS_ACL] = 0x3,
	[TABLE_EGRESS_ACL] = 0x2, [TABLE_PORT_SELECTION] = 0x9,
};

static bool is_acl(enum table_kind kind)
{
	return kind == TABLE_INGRESS_ACL || kind == TABLE_EGRESS_ACL;
}

/* The tables of a function's own traffic, which a user context may have too */
static bool is_for_users(enum table_kind kind)
{
	return kind == TABLE_NIC_RX || (kind >= TABLE_RDMA_RX && kind <= TABLE_RDMA_TX);
}

static bool has_tables(const struct function *fn, enum table_kind kind)
{
	if (sim_has(fn->sim, ON_INFINIBAND))
		return kind == TABLE_RDMA_RX || kind == TABLE_RDMA_TX;
	if (kind < TABLE_FDB)
		return true;
	if (fn->kind != PF)
		return false;
	return kind == TABLE_FDB || is_acl(kind) || sim_has(fn->sim, HAS_PORT_SELECTION);
}

/* The children's ACLs come first, then the PF's, then the uplink's. */
struct flow_table **flow_root(struct function *fn, enum table_kind kind, u16 vport)
{
	struct flow_table **acls = fn->fw->vport.acls[kind == TABLE_EGRESS_ACL];
	struct function **child = child_slot(fn, vport);

	if (!is_acl(kind))
		return &fn->fw->vport.roots[kind];
	if (!vport || vport == UPLINK_VPORT)
		return &acls[MAX_CHILDREN + !!vport];
	return child ? &acls[child - fn->children] : NULL;
}

/* All commands on an existing table name it in the same two fields. */
static struct flow_table *hold_named_table(struct command *cmd)
{
	struct flow_table *table = object_hold(cmd, OBJ_FLOW_TABLE,
					       GET(destroy_flow_table_in, cmd->in, table_id));

	if (table && uid_is_user(cmd->uid) && check_owner(cmd, &table->object))
		return NULL;
	if (table && GET(destroy_flow_table_in, cmd->in, table_type) != table_types[table->kind]) {
		refuse(cmd, STATUS_BAD_PARAMETER, 0xbe7c9e, "the table has another type");
		return NULL;
	}
	return table;
}

static struct flow_table *find_named_table(struct command *cmd)
{
	struct flow_table *table = hold_named_table(cmd);

	holds_drop(&cmd->holds);
	return table;
}

/* Levels only rise along a frame's path, so tables cannot form a loop. */
static struct flow_table *hold_next_table(struct command *cmd, const struct flow_table *from,
					  u64 id)
{
	struct flow_table *next = object_hold(cmd, OBJ_FLOW_TABLE, id);

	if (next && (next->kind != from->kind || next->level <= from->level)) {
		refuse(cmd, STATUS_BAD_PARAMETER, 0x938811,
		       "table %#lx is of another type or not deeper", id);
		return NULL;
	}
	return next;
}

static bool switches_domain(const u8 *context)
{
	return GET(flow_table_context, context, table_miss_action) ==
	       MLX5_FLOW_TABLE_MISS_ACTION_SWITCH_DOMAIN;
}

/* Where frames go after a miss. NULL may also mean that the command is refused. */
static struct flow_table *hold_successor(struct command *cmd, const struct flow_table *table,
					 const u8 *context)
{
	u64 after_demux = GET(flow_table_context, context, lag_master_next_table_id);
	u8 action = GET(flow_table_context, context, table_miss_action);

	if (table->lag_demux)
		return after_demux ? hold_next_table(cmd, table, after_demux) : NULL;

	if (action == MLX5_FLOW_TABLE_MISS_ACTION_FWD)
		return hold_next_table(cmd, table, GET(flow_table_context, context, table_miss_id));
	if (action != MLX5_FLOW_TABLE_MISS_ACTION_DEF &&
	    (!switches_domain(context) || table->kind != TABLE_RDMA_RX))
		refuse(cmd, STATUS_BAD_PARAMETER, 0xfb81de, "that miss action is not implemented");
	return NULL;
}

static void forget_root(struct flow_table **roots, size_t count, const struct flow_table *table)
{
	while (count--)
		if (roots[count] == table)
			roots[count] = NULL;
}

/* An FDB may be the other PF's root as well. */
static void flow_table_release(struct object *object)
{
	struct flow_table *table = container_of(object, struct flow_table, object);
	struct vport *vport = &object->fn->fw->vport;

	forget_root(vport->roots, TABLE_KINDS, table);
	forget_root(vport->acls[table->kind == TABLE_EGRESS_ACL], NUM_ACLS, table);
	for (unsigned int i = 0; i < object->fn->card->num_ports; i++)
		forget_root(&object->fn->card->pf[i]->fw->vport.roots[TABLE_FDB], 1, table);
	vport->lag_demuxes -= table->lag_demux;
}

int cmd_create_flow_table(struct command *cmd)
{
	const u8 *context = AT(create_flow_table_in, cmd->in, flow_table_context);
	u8 log_size = GET(flow_table_context, context, log_size);
	u8 type = GET(create_flow_table_in, cmd->in, table_type);
	const u8 *known = memchr(table_types, type, TABLE_KINDS);
	struct flow_table *table, wanted = {
		.level = GET(flow_table_context, context, level),
		.lag_demux = cmd->op_mod,
		.switches_domain = switches_domain(context),
	};

	if (!known)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x1d789b,
			      "table type %u is not implemented", type);
	wanted.kind = known - table_types;
	if (check_raw_rights(cmd) ||
	    check_privileged(cmd, cmd->op_mod || !is_for_users(wanted.kind)))
		return refusal(cmd);
	if (!has_tables(cmd->fn, wanted.kind))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x965eb5,
			      "the function has no tables of type %u", type);
	if (cmd->op_mod && (cmd->op_mod != OP_MOD_LAG_DEMUX || !cmd->fn->fw->vport.in_lag ||
			    wanted.kind != TABLE_NIC_RX))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x703ef7,
			      "op_mod %u needs a vport in a LAG", cmd->op_mod);
	if (log_size > LOG_MAX_FLOW_TABLE_SIZE)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x9d511a, "the table is too large");
	wanted.size = BIT(log_size);
	wanted.next = hold_successor(cmd, &wanted, context);
	if (refusal(cmd))
		return refusal(cmd);

	table = object_create(cmd, sizeof(*table));
	wanted.object = table->object;
	*table = wanted;
	table->object.release = flow_table_release;
	TAILQ_INIT(&table->entries);
	cmd->fn->fw->vport.lag_demuxes += table->lag_demux;
	return 0;
}

int cmd_modify_flow_table(struct command *cmd)
{
	const u8 *context = AT(modify_flow_table_in, cmd->in, flow_table_context);
	struct flow_table *next, *table = find_named_table(cmd);

	if (!table)
		return refusal(cmd);
	if (GET(modify_flow_table_in, cmd->in, modify_field_select) !=
	    (table->lag_demux ? MLX5_MODIFY_FLOW_TABLE_LAG_NEXT_TABLE_ID :
				MLX5_MODIFY_FLOW_TABLE_MISS_TABLE_ID))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x3cb93c,
			      "only the next table can change");
	next = hold_successor(cmd, table, context);
	if (refusal(cmd))
		return refusal(cmd);
	table->next = next;
	table->switches_domain = switches_domain(context);
	object_rehold(cmd, &table->object);
	return 0;
}

int cmd_destroy_flow_table(struct command *cmd)
{
	struct flow_table *table = find_named_table(cmd);

	return table ? object_destroy(cmd, &table->object) : refusal(cmd);
}

/* With a shared FDB, one PF's frames meet the other's tables. */
static struct flow_table *find_other_fdb(struct command *cmd)
{
	u16 owner = GET(set_flow_table_root_in, cmd->in, table_eswitch_owner_vhca_id);
	struct flow_table *table = NULL;

	if (owner < cmd->fn->card->num_ports && cmd->fn->kind == PF &&
	    cmd->fn->card->lag.native_fdb)
		table = object_find(cmd->fn->card->pf[owner], OBJ_FLOW_TABLE,
				    GET(set_flow_table_root_in, cmd->in, table_id));
	if (table && table->kind == TABLE_FDB)
		return table;
	refuse(cmd, STATUS_BAD_PARAMETER, 0x47f9c3, "there is no such FDB that may be shared");
	return NULL;
}

/* The root is not held, since drivers destroy their last table while it is still the root. */
int cmd_set_flow_table_root(struct command *cmd)
{
	bool is_shared = GET(set_flow_table_root_in, cmd->in, table_eswitch_owner_vhca_id_valid);
	struct flow_table **root, *table = is_shared ? find_other_fdb(cmd) : find_named_table(cmd);

	if (!table)
		return refusal(cmd);
	root = flow_root(cmd->fn, table->kind, GET(set_flow_table_root_in, cmd->in, vport_number));
	if (!root)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x15e8d6, "the ACL is for no vport");
	*root = table;
	return 0;
}

/* Each bit of match_criteria_enable is for one part of the criteria. */
static int read_mask(struct command *cmd, struct match *mask)
{
	const u8 *criteria = AT(create_flow_group_in, cmd->in, match_criteria);
	u8 enabled = GET(create_flow_group_in, cmd->in, match_criteria_enable);
	u8 param[IFC_BYTES(fte_match_param)] = {};
	size_t part = IFC_BYTES(fte_match_set_misc);

	for (size_t i = 0; i < sizeof(param) / part; i++)
		if (enabled & BIT(i))
			memcpy(param + i * part, criteria + i * part, part);
	if (!match_is_supported(param))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x46f24e,
			      "the group matches an unknown field");
	*mask = match_from_param(param);
	return 0;
}

/* NULL for an ordinary group, and if the command is refused */
static const struct definer *hold_definer(struct command *cmd, const struct flow_table *table)
{
	u8 type = GET(create_flow_group_in, cmd->in, group_type);

	if (type == GROUP_BY_HASH && table->kind == TABLE_PORT_SELECTION)
		return object_hold(cmd, OBJ_DEFINER,
				   GET(create_flow_group_in, cmd->in, match_definer_id));
	if (type)
		refuse(cmd, STATUS_BAD_PARAMETER, 0xdb7264, "the table has no groups of that type");
	return NULL;
}

static void flow_group_release(struct object *object)
{
	LIST_REMOVE(container_of(object, struct flow_group, object), link);
}

int cmd_create_flow_group(struct command *cmd)
{
	u32 first = GET(create_flow_group_in, cmd->in, start_flow_index);
	u32 last = GET(create_flow_group_in, cmd->in, end_flow_index);
	struct flow_table *table = hold_named_table(cmd);
	const struct definer *definer = table ? hold_definer(cmd, table) : NULL;
	struct flow_group *group;
	struct match mask = {};

	if (!table || refusal(cmd) || read_mask(cmd, &mask))
		return refusal(cmd);
	if (first > last || last >= table->size)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xb2d37b,
			      "the range is not within the table");
	LIST_FOREACH(group, &table->groups, link)
		if (first <= group->last && group->first <= last)
			return refuse(cmd, STATUS_BAD_PARAMETER, 0xdf93fe,
				      "the range overlaps a group");

	group = object_create(cmd, sizeof(*group));
	group->object.release = flow_group_release;
	group->table = table;
	group->mask = mask;
	group->definer = definer;
	group->first = first;
	group->last = last;
	LIST_INSERT_HEAD(&table->groups, group, link);
	return 0;
}

int cmd_destroy_flow_group(struct command *cmd)
{
	struct flow_group *group = object_find(cmd->fn, OBJ_FLOW_GROUP,
					       GET(destroy_flow_group_in, cmd->in, group_id));
	const struct flow_table *table = find_named_table(cmd);

	if (!table)
		return refusal(cmd);
	if (!group || group->table != table)
		return refuse(cmd, STATUS_BAD_RESOURCE, 0x8c0d9e, "the table has no such group");
	return object_destroy(cmd, &group->object);
}

/* Where an entry leads, apart from its TIRs */
struct destinations {
	struct flow_table *next;
	const struct modify_header *modify;
	struct flow_counter *counter;
	u32 num_outputs;
	struct vport_dest outputs[BIT(LOG_MAX_FLOW_DESTINATIONS)];
};

/* A PF's vhca_id is its index. A vport may be named before its function exists. */
static void add_output(struct command *cmd, const u8 *dest, bool pinned, struct destinations *to)
{
	u64 vport = pinned ? UPLINK_VPORT : GET(dest_format_struct, dest, destination_id);
	u64 pf = cmd->fn->index;

	if (GET(dest_format_struct, dest, destination_eswitch_owner_vhca_id_valid))
		pf = GET(dest_format_struct, dest, destination_eswitch_owner_vhca_id);
	if (pf != cmd->fn->index && !sim_has(cmd->fn->sim, HAS_MERGED_ESWITCH))
		refuse(cmd, STATUS_BAD_PARAMETER, 0x70b41e, "the e-switches are not merged");
	else if (pf >= cmd->fn->card->num_ports ||
		 (vport && vport != UPLINK_VPORT && !child_slot(cmd->fn, vport)))
		refuse(cmd, STATUS_BAD_PARAMETER, 0xaadf3d, "there is no vport %#lx on PF %lu",
		       vport, pf);
	else
		to->outputs[to->num_outputs++] = (struct vport_dest){ pf, vport, pinned };
}

/* It follows the destinations, in a list of the same form. */
static struct flow_counter *hold_counter(struct command *cmd, const u8 *context)
{
	const u8 *list = AT(flow_context, context, destination);
	u64 index = GET(flow_context, context, destination_list_size);
	size_t size = IFC_BYTES(dest_format_struct);

	if (GET(flow_context, context, flow_counter_list_size) != 1 ||
	    index >= (u64)(cmd->in + cmd->in_len - list) / size) {
		refuse(cmd, STATUS_BAD_PARAMETER, 0x83fa60, "an entry counts in one counter");
		return NULL;
	}
	return object_hold(cmd, OBJ_FLOW_COUNTER,
			   GET(flow_counter_list, list + index * size, flow_counter_id));
}

static int hold_destinations(struct command *cmd, const u8 *context, const struct flow_table *table,
			     struct destinations *to)
{
	const u8 *dest = AT(flow_context, context, destination);
	u64 count = GET(flow_context, context, destination_list_size);
	u16 action = GET(flow_context, context, action);
	bool in_fdb = table->kind == TABLE_FDB;

	if (action & MLX5_FLOW_CONTEXT_ACTION_MOD_HDR && table->kind == TABLE_INGRESS_ACL) {
		action &= ~MLX5_FLOW_CONTEXT_ACTION_MOD_HDR;
		to->modify = object_hold(cmd, OBJ_MODIFY_HEADER,
					 GET(flow_context, context, modify_header_id));
		if (!to->modify)
			return refusal(cmd);
	}
	if (action & MLX5_FLOW_CONTEXT_ACTION_COUNT && (in_fdb || is_for_users(table->kind))) {
		action &= ~MLX5_FLOW_CONTEXT_ACTION_COUNT;
		to->counter = hold_counter(cmd, context);
		if (!to->counter)
			return refusal(cmd);
	}
	/* To allow a frame is to give it the default treatment, which in the NIC's RX is a drop. */
	if (action == MLX5_FLOW_CONTEXT_ACTION_DROP ||
	    (action == MLX5_FLOW_CONTEXT_ACTION_ALLOW && !in_fdb))
		return count ? refuse(cmd, STATUS_BAD_PARAMETER, 0x540db0,
				      "the action has no destination") :
			       0;
	if (action != MLX5_FLOW_CONTEXT_ACTION_FWD_DEST)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x30cfaf, "action %#x is not implemented",
			      action);
	if (!count || count > BIT(LOG_MAX_FLOW_DESTINATIONS))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xe772c8, "there are %lu destinations",
			      count);
	if (count > (u64)(cmd->in + cmd->in_len - dest) / IFC_BYTES(dest_format_struct))
		return refuse(cmd, STATUS_BAD_INPUT_LENGTH, 0x1c2ee9,
			      "the destination list is cut short");

	for (; count-- && !refusal(cmd); dest += IFC_BYTES(dest_format_struct)) {
		u64 type = GET(dest_format_struct, dest, destination_type);
		u64 id = GET(dest_format_struct, dest, destination_id);

		if (type == MLX5_IFC_FLOW_DESTINATION_TYPE_TIR && table->kind < TABLE_RDMA_RX)
			object_hold(cmd, OBJ_TIR, id);
		else if (type == MLX5_IFC_FLOW_DESTINATION_TYPE_VPORT &&
			 (in_fdb || table->kind == TABLE_EGRESS_ACL))
			add_output(cmd, dest, false, to);
		else if (type == MLX5_IFC_FLOW_DESTINATION_TYPE_UPLINK &&
			 (in_fdb || table->kind == TABLE_PORT_SELECTION))
			add_output(cmd, dest, true, to);
		else if (type == MLX5_IFC_FLOW_DESTINATION_TYPE_FLOW_TABLE && !to->next)
			to->next = hold_next_table(cmd, table, id);
		else
			refuse(cmd, STATUS_BAD_PARAMETER, 0x1ed538,
			       "the table's entries cannot lead there");
	}
	return refusal(cmd);
}

/* The entry at @index, or else the last one before it. */
static struct flow_entry *entry_up_to(struct flow_table *table, u32 index)
{
	struct flow_entry *entry = TAILQ_LAST(&table->entries, flow_entries);

	while (entry && entry->index > index)
		entry = TAILQ_PREV(entry, flow_entries, link);
	return entry;
}

static void flow_entry_release(struct object *object)
{
	struct flow_entry *entry = container_of(object, struct flow_entry, object);

	TAILQ_REMOVE(&entry->group->table->entries, entry, link);
	free(entry->outputs);
}

static struct flow_entry *insert_entry(struct command *cmd, struct flow_table *table,
				       struct flow_entry *before)
{
	struct flow_entry *entry = object_create(cmd, sizeof(*entry));

	entry->object.release = flow_entry_release;
	if (before)
		TAILQ_INSERT_AFTER(&table->entries, before, entry, link);
	else
		TAILQ_INSERT_HEAD(&table->entries, entry, link);
	return entry;
}

int cmd_set_flow_entry(struct command *cmd)
{
	const u8 *context = AT(set_fte_in, cmd->in, flow_context);
	struct flow_table *table = find_named_table(cmd);
	struct destinations to = {};
	u32 index = GET(set_fte_in, cmd->in, flow_index);
	const struct flow_group *group;
	struct flow_entry *entry;
	struct match value;
	int status;

	group = table ? object_hold(cmd, OBJ_FLOW_GROUP, GET(flow_context, context, group_id)) :
			NULL;
	if (!group)
		return refusal(cmd);
	if (group->table != table || index < group->first || index > group->last)
		return refuse(cmd, STATUS_BAD_INDEX, 0xc9e158, "the entry is not within its group");
	entry = entry_up_to(table, index);
	if (cmd->op_mod != (entry && entry->index == index ? OP_MOD_MODIFY_ENTRY : 0))
		return refuse(cmd, STATUS_BAD_RESOURCE_STATE, 0x18e370,
			      "op_mod %u does not suit the entry", cmd->op_mod);
	value = match_from_param(AT(flow_context, context, match_value));
	if (!match_hits(&value, &group->mask, &value))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xf8fa8c,
			      "the value has bits outside the mask");
	if (hold_destinations(cmd, context, table, &to))
		return refusal(cmd);

	if (entry && entry->index == index) {
		object_rehold(cmd, &entry->object);
	} else {
		status = pages_reserve_object(cmd);
		if (status)
			return status;
		entry = insert_entry(cmd, table, entry);
		entry->group = group;
		entry->index = index;
		entry->value = value;
	}
	entry->next = to.next;
	entry->modify = to.modify;
	entry->counter = to.counter;
	entry->drops = GET(flow_context, context, action) & MLX5_FLOW_CONTEXT_ACTION_DROP;
	entry->num_outputs = to.num_outputs;
	entry->outputs = resize_array(entry->outputs, to.num_outputs + 1, sizeof(*to.outputs));
	memcpy(entry->outputs, to.outputs, to.num_outputs * sizeof(*to.outputs));
	entry->tag = GET(flow_context, context, flow_tag);
	return 0;
}

int cmd_delete_flow_entry(struct command *cmd)
{
	struct flow_table *table = find_named_table(cmd);
	u32 index = GET(delete_fte_in, cmd->in, flow_index);
	struct flow_entry *entry;

	if (!table)
		return refusal(cmd);
	entry = entry_up_to(table, index);
	if (!entry || entry->index != index)
		return refuse(cmd, STATUS_BAD_INDEX, 0x863ade, "there is no such entry");
	return object_destroy(cmd, &entry->object);
}
