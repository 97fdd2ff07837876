/* SPDX-License-Identifier: GPL-2.0 */
/* Commands to firmware. */
#ifndef _MLX5_CMD_H
#define _MLX5_CMD_H

#include <linux/mlx5/command.h>
#include <linux/mlx5/fields.h>
#include <linux/spinlock.h>
#include <linux/types.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#define MLX5_CMD_MAX_SLOTS 32

struct mlx5_cmd {
	void *entries;
	dma_addr_t entries_dma;
	struct dma_pool *mailboxes;
	u8 num_slots;
	u8 log_stride;
	bool has_events; /* completions arrive by interrupt */
	atomic_t token;
	wait_queue_head_t slot_wait;
	struct work_struct late_work;

	spinlock_t lock; /* protects what follows, and the state of requests in slots */
	struct mlx5_cmd_request *slots[MLX5_CMD_MAX_SLOTS];
	unsigned long busy;
	unsigned long awaited; /* busy slots whose answer needs an interrupt */
	struct list_head abandoned; /* requests that timed out and await @late_work */
	bool leaked; /* one of those has left an object in firmware */
};

void mlx5_cmd_init(struct mlx5_core_dev *dev);
int mlx5_cmd_start(struct mlx5_core_dev *dev);
void mlx5_cmd_stop(struct mlx5_core_dev *dev);
bool mlx5_cmd_is_lost(struct mlx5_core_dev *dev);

/* Collect the answers in @slots. Harmless for a slot that has none. */
void mlx5_cmd_collect(struct mlx5_core_dev *dev, unsigned long slots);
void mlx5_cmd_wake_all(struct mlx5_core_dev *dev);

/* info.c */
const char *mlx5_cmd_name(u16 opcode);
bool mlx5_cmd_destroys(u16 opcode);
const char *mlx5_cmd_status_name(u8 status);
int mlx5_cmd_status_errno(u8 status);
const char *mlx5_cmd_delivery_name(u8 delivery);

#endif
