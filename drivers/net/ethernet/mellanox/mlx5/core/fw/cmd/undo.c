// SPDX-License-Identifier: GPL-2.0
/* The command that undoes a create, for when the answer comes after its caller has given up. */
#include <linux/string.h>

#include "fw/cmd/cmd.h"

#define copy_field(to_layout, to, from_layout, from, field) \
	mlx5_set(to_layout, to, field, mlx5_get(from_layout, from, field))

/* All commands that concern a flow table name it in the same fields. */
static void copy_flow_table_id(struct mlx5_cmd_undo *undo, const void *in)
{
	copy_field(delete_fte_in, undo->in, set_fte_in, in, other_vport);
	copy_field(delete_fte_in, undo->in, set_fte_in, in, vport_number);
	copy_field(delete_fte_in, undo->in, set_fte_in, in, table_type);
	copy_field(delete_fte_in, undo->in, set_fte_in, in, table_id);
	undo->in_len = mlx5_bytes(delete_fte_in);
}

static_assert(mlx5_bytes(destroy_flow_table_in) == mlx5_bytes(delete_fte_in));
static_assert(mlx5_bytes(destroy_flow_group_in) == mlx5_bytes(delete_fte_in));

/* Fill the zeroed @undo with what the command's input says of the object, if it makes one. */
void mlx5_cmd_undo_prepare(struct mlx5_cmd_undo *undo, u16 opcode, const void *in)
{
	/* With an op_mod, the command modifies an existing entry and creates nothing. */
	if (opcode == MLX5_CMD_OP_SET_FLOW_TABLE_ENTRY && mlx5_get(set_fte_in, in, op_mod))
		return;

	undo->opcode = mlx5_cmd_destroy_opcode(opcode);
	undo->in_len = mlx5_bytes(dealloc_uar_in);
	switch (opcode) {
	case MLX5_CMD_OP_SET_FLOW_TABLE_ENTRY:
		copy_field(delete_fte_in, undo->in, set_fte_in, in, flow_index);
		fallthrough;
	case MLX5_CMD_OP_CREATE_FLOW_TABLE:
	case MLX5_CMD_OP_CREATE_FLOW_GROUP:
		copy_flow_table_id(undo, in);
		break;
	case MLX5_CMD_OP_CREATE_GENERAL_OBJECT:
		copy_field(general_obj_in_cmd_hdr, undo->in, general_obj_in_cmd_hdr, in, obj_type);
		break;
	case MLX5_CMD_OP_ATTACH_TO_MCG:
		/* Both commands have one layout. */
		undo->in_len = mlx5_bytes(detach_from_mcg_in);
		memcpy(undo->in, in, undo->in_len);
		undo->repeatable = true;
		break;
	case MLX5_CMD_OP_ALLOC_SF:
	case MLX5_CMD_OP_ENABLE_HCA:
		copy_field(disable_hca_in, undo->in, enable_hca_in, in, function_id);
		undo->repeatable = true;
		break;
	}
}

/* Add the number that firmware gave the object. Only the first 16 bytes of @out are read. */
void mlx5_cmd_undo_complete(struct mlx5_cmd_undo *undo, const void *out)
{
	u32 number = mlx5_get(alloc_uar_out, out, uar);

	switch (undo->opcode) {
	case MLX5_CMD_OP_DEALLOC_SF:
	case MLX5_CMD_OP_DELETE_FLOW_TABLE_ENTRY:
	case MLX5_CMD_OP_DESTROY_LAG:
	case MLX5_CMD_OP_DESTROY_VPORT_LAG:
	case MLX5_CMD_OP_DETACH_FROM_MCG:
	case MLX5_CMD_OP_DISABLE_HCA:
		break;
	case MLX5_CMD_OP_DESTROY_FLOW_TABLE:
		mlx5_set(destroy_flow_table_in, undo->in, table_id, number);
		break;
	case MLX5_CMD_OP_DESTROY_FLOW_GROUP:
		mlx5_set(destroy_flow_group_in, undo->in, group_id, number);
		break;
	case MLX5_CMD_OP_DESTROY_GENERAL_OBJECT:
		copy_field(general_obj_in_cmd_hdr, undo->in, general_obj_out_cmd_hdr, out, obj_id);
		break;
	default:
		mlx5_set(dealloc_uar_in, undo->in, uar, number);
	}
}
