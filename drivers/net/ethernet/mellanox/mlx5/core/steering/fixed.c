// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "steering/fixed.h"

static_assert(sizeof_field(struct mlx5_fixed_tables, in) >= MLX5_FIXED_ENTRY_SIZE);

struct mlx5_fixed_tables *mlx5_fixed_alloc(struct mlx5_core_dev *dev, u8 type, u16 vport,
					   u32 max_objects)
{
	struct mlx5_fixed_tables *fixed;

	fixed = kvzalloc(struct_size(fixed, objects, max_objects), GFP_KERNEL);
	if (!fixed)
		return NULL;
	fixed->dev = dev;
	fixed->type = type;
	fixed->vport = vport;
	return fixed;
}

/* If this fails, it can be called again. With @must_go it does not. @fixed may be NULL. */
int mlx5_fixed_destroy(struct mlx5_fixed_tables *fixed, bool must_go)
{
	for (; fixed && fixed->num_objects; fixed->num_objects--) {
		struct mlx5_cmd_undo *undo = &fixed->objects[fixed->num_objects - 1];
		int err = mlx5_cmd_write(fixed->dev, undo->opcode, undo->in, undo->in_len);

		if (err && !mlx5_cmd_outcome_unknown(err) && !must_go)
			return err;
	}
	kvfree(fixed);
	return 0;
}

void *mlx5_fixed_begin(struct mlx5_fixed_tables *fixed)
{
	return memset(fixed->in, 0, sizeof(fixed->in));
}

void *mlx5_fixed_begin_in_table(struct mlx5_fixed_tables *fixed, u32 table)
{
	void *in = mlx5_fixed_begin(fixed);

	mlx5_set(destroy_flow_table_in, in, other_vport, fixed->vport != 0);
	mlx5_set(destroy_flow_table_in, in, vport_number, fixed->vport);
	mlx5_set(destroy_flow_table_in, in, table_type, fixed->type);
	mlx5_set(destroy_flow_table_in, in, table_id, table);
	return in;
}

/* An entry that forwards has one destination, which follows the command's own fields. */
void *mlx5_fixed_begin_entry(struct mlx5_fixed_tables *fixed, u32 table, u32 group, u32 index,
			     u16 action)
{
	void *in = mlx5_fixed_begin_in_table(fixed, table);

	mlx5_set(set_fte_in, in, flow_index, index);
	mlx5_set(set_fte_in, in, flow_context.group_id, group);
	mlx5_set(set_fte_in, in, flow_context.action, action);
	mlx5_set(set_fte_in, in, flow_context.destination_list_size,
		 action == MLX5_FLOW_CONTEXT_ACTION_FWD_DEST);
	return in;
}

/* Send the command that has been begun, and note how to undo it. */
int mlx5_fixed_make(struct mlx5_fixed_tables *fixed, u16 opcode, size_t len, u32 *id)
{
	struct mlx5_cmd_undo *undo = &fixed->objects[fixed->num_objects];
	__be32 out[mlx5_words(general_obj_out_cmd_hdr)];
	int err = mlx5_cmd_execute(fixed->dev, opcode, fixed->in, len, out, sizeof(out));

	if (err)
		return err;
	mlx5_cmd_undo_prepare(undo, opcode, fixed->in);
	mlx5_cmd_undo_complete(undo, out);
	fixed->num_objects++;
	if (id)
		*id = mlx5_get(general_obj_out_cmd_hdr, out, obj_id);
	return 0;
}

int mlx5_fixed_make_table(struct mlx5_fixed_tables *fixed, u8 level, u8 log_size, u32 *id)
{
	void *in = mlx5_fixed_begin_in_table(fixed, 0);

	mlx5_set(create_flow_table_in, in, flow_table_context.level, level);
	mlx5_set(create_flow_table_in, in, flow_table_context.log_size, log_size);
	return mlx5_fixed_make(fixed, MLX5_CMD_OP_CREATE_FLOW_TABLE,
			       mlx5_bytes(create_flow_table_in), id);
}

int mlx5_fixed_make_group(struct mlx5_fixed_tables *fixed, u32 first, u32 last, u32 *id)
{
	mlx5_set(create_flow_group_in, fixed->in, start_flow_index, first);
	mlx5_set(create_flow_group_in, fixed->in, end_flow_index, last);
	return mlx5_fixed_make(fixed, MLX5_CMD_OP_CREATE_FLOW_GROUP,
			       mlx5_bytes(create_flow_group_in), id);
}

int mlx5_fixed_make_entry(struct mlx5_fixed_tables *fixed)
{
	return mlx5_fixed_make(fixed, MLX5_CMD_OP_SET_FLOW_TABLE_ENTRY, MLX5_FIXED_ENTRY_SIZE,
			       NULL);
}

int mlx5_fixed_set_root(struct mlx5_fixed_tables *fixed, u32 table)
{
	return mlx5_cmd_write(fixed->dev, MLX5_CMD_OP_SET_FLOW_TABLE_ROOT,
			      mlx5_fixed_begin_in_table(fixed, table),
			      mlx5_bytes(set_flow_table_root_in));
}
