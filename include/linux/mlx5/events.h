/* SPDX-License-Identifier: GPL-2.0 */
/* Completion events, and events that concern one queue. */
#ifndef _LINUX_MLX5_EVENTS_H
#define _LINUX_MLX5_EVENTS_H

#include <linux/notifier.h>
#include <linux/types.h>

struct mlx5_core_dev;

/**
 * struct mlx5_cq_listener - receives one completion queue's events
 * @number: the queue's
 * @vector: the completion vector whose event queue it was created with
 * @completed: Called in hard interrupt context, or with interrupts off.
 */
struct mlx5_cq_listener {
	u32 number;
	u32 vector;
	void (*completed)(struct mlx5_cq_listener *listener);
};

/*
 * Reserve room for one CQ's events in an event queue of a completion vector,
 * and give it back once the CQ is gone. Both may sleep.
 */
int __must_check mlx5_vector_get_eq(struct mlx5_core_dev *dev, u32 vector, u32 *eq_number);
void mlx5_vector_put_eq(struct mlx5_core_dev *dev, u32 vector, u32 eq_number);

/* Both may sleep. Once mlx5_cq_unlisten() returns, no call is running or will run. */
int __must_check mlx5_cq_listen(struct mlx5_core_dev *dev, struct mlx5_cq_listener *listener);
void mlx5_cq_unlisten(struct mlx5_core_dev *dev, struct mlx5_cq_listener *listener);

/* Firmware's numbers */
enum mlx5_queue_event_type {
	MLX5_QUEUE_PATH_MIGRATED = 0x01,
	MLX5_QUEUE_ESTABLISHED = 0x02,
	MLX5_QUEUE_DRAINED = 0x03,
	MLX5_QUEUE_CQ_ERROR = 0x04,
	MLX5_QUEUE_FATAL = 0x05,
	MLX5_QUEUE_MIGRATION_FAILED = 0x07,
	MLX5_QUEUE_INVALID_REQUEST = 0x10,
	MLX5_QUEUE_ACCESS_ERROR = 0x11,
	MLX5_QUEUE_SRQ_FATAL = 0x12,
	MLX5_QUEUE_LAST_WQE = 0x13,
	MLX5_QUEUE_SRQ_LIMIT = 0x14,
};

/* What the number in an event counts. The first three are firmware's numbers. */
enum mlx5_queue_kind {
	MLX5_KIND_QP,
	MLX5_KIND_RQ,
	MLX5_KIND_SQ,
	MLX5_KIND_CQ,
	MLX5_KIND_SRQ,
};

struct mlx5_queue_event {
	enum mlx5_queue_event_type type;
	enum mlx5_queue_kind kind;
	u32 number;
};

/* An atomic chain that is called with each &struct mlx5_queue_event, with interrupts off. */
void mlx5_queue_events_register(struct mlx5_core_dev *dev, struct notifier_block *nb);
void mlx5_queue_events_unregister(struct mlx5_core_dev *dev, struct notifier_block *nb);

/* Hand out the events that firmware has already written. Any context but a notifier. */
void mlx5_queue_events_flush(struct mlx5_core_dev *dev);

#endif
