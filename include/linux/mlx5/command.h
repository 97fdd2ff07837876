/* SPDX-License-Identifier: GPL-2.0 */
/* Commands to firmware. */
#ifndef _LINUX_MLX5_COMMAND_H
#define _LINUX_MLX5_COMMAND_H

#include <linux/errno.h>
#include <linux/mlx5/fields.h>
#include <linux/types.h>

struct mlx5_core_dev;
struct notifier_block;

/*
 * A command's uid says for which of firmware's user contexts it acts, and an object keeps the uid
 * that made it. A user context can name only its own objects, and those that are shared.
 */
#define MLX5_UID_KERNEL 0
#define MLX5_UID_SHARED 0xffff

static inline void mlx5_cmd_set_uid(void *in, u16 uid)
{
	mlx5_set(alloc_pd_in, in, uid, uid);
}

int __must_check mlx5_cmd_execute(struct mlx5_core_dev *dev, u16 opcode, void *in, size_t in_len,
				  void *out, size_t out_len);
int __must_check mlx5_cmd_execute_quietly(struct mlx5_core_dev *dev, u16 opcode, void *in,
					  size_t in_len, void *out, size_t out_len);

/* For a command whose output is only a status */
int mlx5_cmd_write(struct mlx5_core_dev *dev, u16 opcode, void *in, size_t in_len);

/* For such a command whose input is empty, or only the number of an object */
int mlx5_cmd_simple_as(struct mlx5_core_dev *dev, u16 uid, u16 opcode, u32 object);

static inline int mlx5_cmd_simple(struct mlx5_core_dev *dev, u16 opcode, u32 object)
{
	return mlx5_cmd_simple_as(dev, MLX5_UID_KERNEL, opcode, object);
}

struct mlx5_simple_cmd {
	u16 opcode;
	u32 object;
	u16 uid;
	int err;
};

void mlx5_cmd_simple_many(struct mlx5_core_dev *dev, struct mlx5_simple_cmd *cmds, u32 count);
void mlx5_cmd_create_many(struct mlx5_core_dev *dev, void *in, size_t in_len,
			  struct mlx5_simple_cmd *cmds, u32 count);

/* For a command whose output is the number of a new object */
int __must_check mlx5_cmd_create(struct mlx5_core_dev *dev, u16 opcode, void *in, size_t in_len,
				 u32 *object);

u16 mlx5_cmd_destroy_opcode(u16 opcode);

/**
 * struct mlx5_cmd_undo - the command that undoes another
 * @in: its input
 * @in_len: the length of that
 * @opcode: 0 if there is nothing to undo
 * @repeatable: Firmware may accept the other command twice for one object.
 */
struct mlx5_cmd_undo {
	__be32 in[mlx5_words(delete_fte_in)];
	u16 in_len;
	u16 opcode;
	bool repeatable;
};

void mlx5_cmd_undo_prepare(struct mlx5_cmd_undo *undo, u16 opcode, const void *in);
void mlx5_cmd_undo_complete(struct mlx5_cmd_undo *undo, const void *out);
int mlx5_cmd_undo_run(struct mlx5_core_dev *dev, struct mlx5_cmd_undo *undo, bool quiet);

int mlx5_dct_drain(struct mlx5_core_dev *dev, u16 uid, u32 number);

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
