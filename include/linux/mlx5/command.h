/* SPDX-License-Identifier: GPL-2.0 */
/* Commands to firmware. */
#ifndef _LINUX_MLX5_COMMAND_H
#define _LINUX_MLX5_COMMAND_H

#include <linux/errno.h>
#include <linux/types.h>

struct mlx5_core_dev;
struct notifier_block;

int __must_check mlx5_cmd_execute(struct mlx5_core_dev *dev, u16 opcode, void *in, size_t in_len,
				  void *out, size_t out_len);

/* For a command whose output is only a status */
int mlx5_cmd_write(struct mlx5_core_dev *dev, u16 opcode, void *in, size_t in_len);

/* For such a command whose input is empty, or only the number of an object */
int mlx5_cmd_simple(struct mlx5_core_dev *dev, u16 opcode, u32 object);

struct mlx5_simple_cmd {
	u16 opcode;
	u32 object;
	int err;
};

void mlx5_cmd_simple_many(struct mlx5_core_dev *dev, struct mlx5_simple_cmd *cmds, u32 count);

/* For a command whose output is the number of a new object */
int __must_check mlx5_cmd_create(struct mlx5_core_dev *dev, u16 opcode, void *in, size_t in_len,
				 u32 *object);

u16 mlx5_cmd_destroy_opcode(u16 opcode);

/* After these errors, the command may have been carried out, or may yet be. */
static inline bool mlx5_cmd_outcome_unknown(int err)
{
	return err == -ETIMEDOUT || err == -ENXIO;
}

bool mlx5_cmd_settled(struct mlx5_core_dev *dev);
bool mlx5_cmd_wait_settled(struct mlx5_core_dev *dev);

void mlx5_fence(struct mlx5_core_dev *dev, const char *why);
bool mlx5_is_fenced(const struct mlx5_core_dev *dev);

/*
 * These notifiers are called whenever any function has been fenced. They may sleep, and ask
 * mlx5_is_fenced() about their own, since a PF takes its subfunctions along.
 */
void mlx5_register_fence_notifier(struct notifier_block *nb);
void mlx5_unregister_fence_notifier(struct notifier_block *nb);

#endif
