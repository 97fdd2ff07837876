/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Flow tables whose groups and entries are known beforehand, and that come and go as a whole.
 * A command is begun, filled in by the caller, and then sent by the function that makes its object.
 */
#ifndef _MLX5_STEERING_FIXED_H
#define _MLX5_STEERING_FIXED_H

#include <linux/mlx5/command.h>

struct mlx5_fixed_tables {
	struct mlx5_core_dev *dev;
	u8 type;
	u16 vport; /* an ACL's */
	__be32 in[mlx5_words(create_flow_group_in)]; /* room for any of the commands */
	u32 num_objects;
	struct mlx5_cmd_undo objects[]; /* in the order of their making */
};

#define MLX5_FIXED_ENTRY_SIZE (mlx5_bytes(set_fte_in) + mlx5_bytes(dest_format_struct))

struct mlx5_fixed_tables *mlx5_fixed_alloc(struct mlx5_core_dev *dev, u8 type, u16 vport,
					   u32 max_objects);
int mlx5_fixed_destroy(struct mlx5_fixed_tables *fixed, bool must_go);

/* These return the command. */
void *mlx5_fixed_begin(struct mlx5_fixed_tables *fixed);
void *mlx5_fixed_begin_in_table(struct mlx5_fixed_tables *fixed, u32 table);
void *mlx5_fixed_begin_entry(struct mlx5_fixed_tables *fixed, u32 table, u32 group, u32 index,
			     u16 action);

int mlx5_fixed_make(struct mlx5_fixed_tables *fixed, u16 opcode, size_t len, u32 *id);
int mlx5_fixed_make_group(struct mlx5_fixed_tables *fixed, u32 first, u32 last, u32 *id);
int mlx5_fixed_make_entry(struct mlx5_fixed_tables *fixed);

/* These begin their command themselves. */
int mlx5_fixed_make_table(struct mlx5_fixed_tables *fixed, u8 level, u8 log_size, u32 *id);
int mlx5_fixed_set_root(struct mlx5_fixed_tables *fixed, u32 table);

#endif
