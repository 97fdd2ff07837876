/* SPDX-License-Identifier: GPL-2.0 */
/* The EQs for commands, page requests and asynchronous events. */
#ifndef _MLX5_EVENTS_H
#define _MLX5_EVENTS_H

#include <linux/mlx5/events.h>
#include <linux/spinlock.h>

#include "fw/eq.h"

enum {
	MLX5_EQ_COMMANDS,
	MLX5_EQ_PAGES,
	MLX5_EQ_ASYNC,
	MLX5_NUM_EQS
};

struct mlx5_events {
	spinlock_t lock; /* protects what follows */
	struct raw_notifier_head queue_chain;
	unsigned int count;
	struct mlx5_eq queues[MLX5_NUM_EQS];
};

int mlx5_events_init(struct mlx5_core_dev *dev);
void mlx5_events_exit(struct mlx5_core_dev *dev);
void mlx5_events_poll_commands(struct mlx5_core_dev *dev);
bool mlx5_decode_queue_event(const struct mlx5_eqe *eqe, struct mlx5_queue_event *event);

#endif
