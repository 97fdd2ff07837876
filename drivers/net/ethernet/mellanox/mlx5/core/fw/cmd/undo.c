// SPDX-License-Identifier: GPL-2.0
/*
 * The command that undoes a create: for when the answer comes after its caller has given up, and
 * for the objects that processes make with commands of their own.
 */
#include <linux/delay.h>
#include <linux/export.h>
#include <linux/jiffies.h>
#include <linux/string.h>

#include "fw/cmd/cmd.h"

#define DRAIN_TIMEOUT (10 * HZ)
#define DRAIN_POLL_US 200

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
	if (mlx5_get(alloc_pd_in, in, uid) != MLX5_UID_SHARED)
		copy_field(alloc_pd_in, undo->in, alloc_pd_in, in, uid);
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
	case MLX5_CMD_OP_ALLOC_MEMIC:
		copy_field(dealloc_memic_in, undo->in, alloc_memic_in, in, memic_size);
		undo->in_len = mlx5_bytes(dealloc_memic_in);
		break;
	case MLX5_CMD_OP_ALLOC_SF:
	case MLX5_CMD_OP_ENABLE_HCA:
		copy_field(disable_hca_in, undo->in, enable_hca_in, in, function_id);
		undo->repeatable = true;
		break;
	}
}
EXPORT_SYMBOL_GPL(mlx5_cmd_undo_prepare);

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
	/* These have numbers of 32 bits. */
	case MLX5_CMD_OP_DEALLOC_FLOW_COUNTER:
	case MLX5_CMD_OP_DEALLOC_MODIFY_HEADER_CONTEXT:
	case MLX5_CMD_OP_DEALLOC_PACKET_REFORMAT_CONTEXT:
	case MLX5_CMD_OP_DESTROY_GENERAL_OBJECT:
		copy_field(general_obj_in_cmd_hdr, undo->in, general_obj_out_cmd_hdr, out, obj_id);
		break;
	case MLX5_CMD_OP_DEALLOC_MEMIC:
		mlx5_set64(dealloc_memic_in, undo->in, memic_start_addr,
			   mlx5_get64(alloc_memic_out, out, memic_start_addr));
		break;
	default:
		mlx5_set(dealloc_uar_in, undo->in, uar, number);
	}
}
EXPORT_SYMBOL_GPL(mlx5_cmd_undo_complete);

/**
 * mlx5_dct_drain() - end a DC target's connections, so that it can be destroyed
 * @dev: the function
 * @uid: the target's
 * @number: likewise
 *
 * Return: 0, -EBUSY if that takes too long, or a command's error.
 */
int mlx5_dct_drain(struct mlx5_core_dev *dev, u16 uid, u32 number)
{
	unsigned long deadline = jiffies + DRAIN_TIMEOUT;
	__be32 in[mlx5_words(query_dct_in)] = {};
	__be32 out[mlx5_words(query_dct_out)];
	int err = mlx5_cmd_simple_as(dev, uid, MLX5_CMD_OP_DRAIN_DCT, number);

	mlx5_set(query_dct_in, in, dctn, number);
	while (!err && time_is_after_jiffies(deadline)) {
		err = mlx5_cmd_execute(dev, MLX5_CMD_OP_QUERY_DCT, in, sizeof(in), out,
				       sizeof(out));
		if (err || mlx5_get(query_dct_out, out, dct_context_entry.state) ==
				   MLX5_DCTC_STATE_DRAINED)
			break;
		fsleep(DRAIN_POLL_US);
	}
	/* After a time-out here the target still exists, which -ETIMEDOUT would leave open. */
	return err == -ETIMEDOUT || time_is_before_eq_jiffies(deadline) ? -EBUSY : err;
}
EXPORT_SYMBOL_GPL(mlx5_dct_drain);

/* With @quiet, a refusal is not logged. */
int mlx5_cmd_undo_run(struct mlx5_core_dev *dev, struct mlx5_cmd_undo *undo, bool quiet)
{
	__be32 out[mlx5_words(nop_out)];
	int err = 0;

	if (undo->opcode == MLX5_CMD_OP_DESTROY_DCT)
		err = mlx5_dct_drain(dev, mlx5_get(destroy_dct_in, undo->in, uid),
				     mlx5_get(destroy_dct_in, undo->in, dctn));
	if (err)
		return err;
	if (quiet)
		return mlx5_cmd_execute_quietly(dev, undo->opcode, undo->in, undo->in_len, out,
						sizeof(out));
	return mlx5_cmd_write(dev, undo->opcode, undo->in, undo->in_len);
}
EXPORT_SYMBOL_GPL(mlx5_cmd_undo_run);
