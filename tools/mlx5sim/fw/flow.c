// SPDX-License-Identifier: GPL-2.0
/*
 * Flow steering. A table has numbered entries, a group owns a range of them,
 * and an entry leads to TIRs or to tables of a deeper level.
 */
#include <stdlib.h>

#include "command.h"

#define TABLE_NIC_RX 0
#define OP_MOD_LAG_DEMUX 1
#define OP_MOD_MODIFY_ENTRY 1

struct flow_table {
	struct object object;
	struct flow_entry **entries;
	u32 size;
	u8 level;
	bool lag_demux;
};

struct flow_group {
	struct object object;
	struct flow_table *table;
	u32 first;
	u32 last;
};

struct flow_entry {
	struct object object;
	struct flow_entry **place;
};

/* All commands on an existing table name it in the same two fields. */
static struct flow_table *hold_named_table(struct command *cmd)
{
	struct flow_table *table = object_hold(cmd, OBJ_FLOW_TABLE,
					       GET(destroy_flow_table_in, cmd->in, table_id));

	if (table && GET(destroy_flow_table_in, cmd->in, table_type) != TABLE_NIC_RX) {
		refuse(cmd, STATUS_BAD_PARAMETER, "the table has another type");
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

/* Levels only rise along a packet's path, so tables cannot form a loop. */
static int hold_next_table(struct command *cmd, u64 id, u8 level)
{
	const struct flow_table *next = object_hold(cmd, OBJ_FLOW_TABLE, id);

	if (!next)
		return refusal(cmd);
	if (next->level <= level)
		return refuse(cmd, STATUS_BAD_PARAMETER, "level %u cannot lead to level %u", level,
			      next->level);
	return 0;
}

/* Where packets go on to: after a miss, or from a LAG's table that sorts out RoCE. */
static int hold_successor(struct command *cmd, const u8 *context, u8 level, bool lag_demux)
{
	u64 after_demux = GET(flow_table_context, context, lag_master_next_table_id);

	if (lag_demux)
		return after_demux ? hold_next_table(cmd, after_demux, level) : 0;

	switch (GET(flow_table_context, context, table_miss_action)) {
	case MLX5_FLOW_TABLE_MISS_ACTION_DEF:
		return 0;
	case MLX5_FLOW_TABLE_MISS_ACTION_FWD:
		return hold_next_table(cmd, GET(flow_table_context, context, table_miss_id), level);
	default:
		return refuse(cmd, STATUS_BAD_PARAMETER, "that miss action is not implemented");
	}
}

static void flow_table_release(struct object *object)
{
	free(container_of(object, struct flow_table, object)->entries);
}

int cmd_create_flow_table(struct command *cmd)
{
	const u8 *context = AT(create_flow_table_in, cmd->in, flow_table_context);
	u8 log_size = GET(flow_table_context, context, log_size);
	u8 type = GET(create_flow_table_in, cmd->in, table_type);
	u8 level = GET(flow_table_context, context, level);
	struct flow_table *table;

	if (type != TABLE_NIC_RX)
		return refuse(cmd, STATUS_BAD_PARAMETER, "table type %u is not implemented", type);
	if (cmd->op_mod && (cmd->op_mod != OP_MOD_LAG_DEMUX || !cmd->fn->fw.vport.in_lag))
		return refuse(cmd, STATUS_BAD_PARAMETER, "op_mod %u needs a vport in a LAG",
			      cmd->op_mod);
	if (log_size > LOG_MAX_FLOW_TABLE_SIZE)
		return refuse(cmd, STATUS_BAD_PARAMETER, "the table is too large");
	if (hold_successor(cmd, context, level, cmd->op_mod))
		return refusal(cmd);

	table = object_create(cmd, sizeof(*table));
	table->object.release = flow_table_release;
	table->size = BIT(log_size);
	table->entries = zalloc(table->size * sizeof(struct flow_entry *));
	table->lag_demux = cmd->op_mod;
	table->level = level;
	return 0;
}

int cmd_modify_flow_table(struct command *cmd)
{
	const u8 *context = AT(modify_flow_table_in, cmd->in, flow_table_context);
	struct flow_table *table = find_named_table(cmd);

	if (!table)
		return refusal(cmd);
	if (GET(modify_flow_table_in, cmd->in, modify_field_select) !=
	    (table->lag_demux ? MLX5_MODIFY_FLOW_TABLE_LAG_NEXT_TABLE_ID :
				MLX5_MODIFY_FLOW_TABLE_MISS_TABLE_ID))
		return refuse(cmd, STATUS_BAD_PARAMETER, "only the next table can change");
	if (hold_successor(cmd, context, table->level, table->lag_demux))
		return refusal(cmd);
	object_rehold(cmd, &table->object);
	return 0;
}

int cmd_destroy_flow_table(struct command *cmd)
{
	struct flow_table *table = find_named_table(cmd);

	return table ? object_destroy(cmd, &table->object) : refusal(cmd);
}

/* Being the root is no hold: drivers destroy their last table in place. */
int cmd_set_flow_table_root(struct command *cmd)
{
	return find_named_table(cmd) ? 0 : refusal(cmd);
}

int cmd_create_flow_group(struct command *cmd)
{
	const struct object_table *groups = &cmd->fn->fw.objects[OBJ_FLOW_GROUP];
	u32 first = GET(create_flow_group_in, cmd->in, start_flow_index);
	u32 last = GET(create_flow_group_in, cmd->in, end_flow_index);
	struct flow_table *table = hold_named_table(cmd);
	struct flow_group *group;

	if (!table)
		return refusal(cmd);
	if (first > last || last >= table->size)
		return refuse(cmd, STATUS_BAD_PARAMETER, "the range is not within the table");
	for (u32 i = 0; i < groups->capacity; i++) {
		group = (struct flow_group *)groups->slots[i];
		if (group && group->table == table && first <= group->last && group->first <= last)
			return refuse(cmd, STATUS_BAD_PARAMETER, "the range overlaps a group");
	}

	group = object_create(cmd, sizeof(*group));
	group->table = table;
	group->first = first;
	group->last = last;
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
		return refuse(cmd, STATUS_BAD_RESOURCE, "the table has no such group");
	return object_destroy(cmd, &group->object);
}

static int hold_destinations(struct command *cmd, const u8 *context, u8 level)
{
	const u8 *dest = AT(flow_context, context, destination);
	u64 count = GET(flow_context, context, destination_list_size);

	if (count > (u64)(cmd->in + cmd->in_len - dest) / IFC_BYTES(dest_format_struct))
		return refuse(cmd, STATUS_BAD_INPUT_LENGTH, "the destination list is cut short");

	for (; count--; dest += IFC_BYTES(dest_format_struct)) {
		u64 type = GET(dest_format_struct, dest, destination_type);
		u64 id = GET(dest_format_struct, dest, destination_id);

		if (type == MLX5_IFC_FLOW_DESTINATION_TYPE_TIR)
			object_hold(cmd, OBJ_TIR, id);
		else if (type == MLX5_IFC_FLOW_DESTINATION_TYPE_FLOW_TABLE)
			hold_next_table(cmd, id, level);
		else
			refuse(cmd, STATUS_BAD_PARAMETER, "that destination is not implemented");
		if (refusal(cmd))
			break;
	}
	return refusal(cmd);
}

static void flow_entry_release(struct object *object)
{
	*container_of(object, struct flow_entry, object)->place = NULL;
}

static int add_flow_entry(struct command *cmd, struct flow_entry **place)
{
	int status = pages_reserve_object(cmd);

	if (status)
		return status;
	*place = object_create(cmd, sizeof(**place));
	(*place)->object.release = flow_entry_release;
	(*place)->place = place;
	return 0;
}

int cmd_set_flow_entry(struct command *cmd)
{
	const u8 *context = AT(set_fte_in, cmd->in, flow_context);
	struct flow_table *table = find_named_table(cmd);
	u32 index = GET(set_fte_in, cmd->in, flow_index);
	const struct flow_group *group;

	if (!table)
		return refusal(cmd);
	group = object_hold(cmd, OBJ_FLOW_GROUP, GET(flow_context, context, group_id));
	if (!group)
		return refusal(cmd);
	if (group->table != table || index < group->first || index > group->last)
		return refuse(cmd, STATUS_BAD_INDEX, "the entry is not within its group");
	if (cmd->op_mod != (table->entries[index] ? OP_MOD_MODIFY_ENTRY : 0))
		return refuse(cmd, STATUS_BAD_RESOURCE_STATE, "op_mod %u does not suit the entry",
			      cmd->op_mod);
	if (hold_destinations(cmd, context, table->level))
		return refusal(cmd);

	if (!table->entries[index])
		return add_flow_entry(cmd, &table->entries[index]);
	object_rehold(cmd, &table->entries[index]->object);
	return 0;
}

int cmd_delete_flow_entry(struct command *cmd)
{
	const struct flow_table *table = find_named_table(cmd);
	u32 index = GET(delete_fte_in, cmd->in, flow_index);

	if (!table)
		return refusal(cmd);
	if (index >= table->size || !table->entries[index])
		return refuse(cmd, STATUS_BAD_INDEX, "there is no such entry");
	return object_destroy(cmd, &table->entries[index]->object);
}
