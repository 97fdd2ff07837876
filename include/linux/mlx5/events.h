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

/* The completion vector that has an event queue, or -EINVAL */
int mlx5_vector_of_eq(struct mlx5_core_dev *dev, u32 eq_number);

/* Both may sleep. Once mlx5_cq_unlisten() returns, no call is running or will run. */
int __must_check mlx5_cq_listen(struct mlx5_core_dev *dev, struct mlx5_cq_listener *listener);
void mlx5_cq_unlisten(struct mlx5_core_dev *dev, struct mlx5_cq_listener *listener);

/* Firmware's numbers */
enum mlx5_queue_event_type {
	MLX5_QUEUE_COMPLETION = 0x00, /* goes only to the CQ's listener */
	MLX5_QUEUE_PATH_MIGRATED = 0x01,
	MLX5_QUEUE_ESTABLISHED = 0x02,
	MLX5_QUEUE_DRAINED = 0x03,
	MLX5_QUEUE_CQ_ERROR = 0x04,
	MLX5_QUEUE_FATAL = 0x05,
	MLX5_QUEUE_MIGRATION_FAILED = 0x07,
	MLX5_QUEUE_PORT_CHANGE = 0x09,
	MLX5_QUEUE_INVALID_REQUEST = 0x10,
	MLX5_QUEUE_ACCESS_ERROR = 0x11,
	MLX5_QUEUE_SRQ_FATAL = 0x12,
	MLX5_QUEUE_LAST_WQE = 0x13,
	MLX5_QUEUE_SRQ_LIMIT = 0x14,
	MLX5_QUEUE_DCT_DRAINED = 0x1c,
	MLX5_QUEUE_DCT_BAD_KEY = 0x1d,
};

/* What the number in an event counts. The first three are firmware's numbers. */
enum mlx5_queue_kind {
	MLX5_KIND_QP,
	MLX5_KIND_RQ,
	MLX5_KIND_SQ,
	MLX5_KIND_CQ,
	MLX5_KIND_SRQ,
	MLX5_KIND_DCT,
	MLX5_KIND_PORT, /* the number is 0 */
};

#define MLX5_EQE_SIZE 64

/* @eqe is the event as the card wrote it. */
struct mlx5_queue_event {
	enum mlx5_queue_event_type type;
	enum mlx5_queue_kind kind;
	u32 number;
	u8 subtype;
	const void *eqe;
};

/* An atomic chain that is called with each &struct mlx5_queue_event, with interrupts off. */
void mlx5_queue_events_register(struct mlx5_core_dev *dev, struct notifier_block *nb);
void mlx5_queue_events_unregister(struct mlx5_core_dev *dev, struct notifier_block *nb);

/* Hand out the events that firmware has already written. Any context but a notifier. */
void mlx5_queue_events_flush(struct mlx5_core_dev *dev);

/* Of mlx5_page_fault.type. One with neither of the first two is in an SRQ. */
#define MLX5_FAULT_REQUESTER BIT(0)
#define MLX5_FAULT_WRITE BIT(1)

/**
 * struct mlx5_page_fault - a QP waits for a page that an mkey lacks
 * @is_rdma: a peer's read, write or atomic needs the page, and not a WQE
 * @type: a mask of MLX5_FAULT_*
 * @token: firmware's name for the fault
 * @done: so many bytes of the message need no pages any more
 * @packet_len: a receive needs at least so many more
 * @queue: the QP or SRQ that has the WQE
 * @wqe_index: and its place there
 * @rkey: of the RDMA operation
 * @length: likewise
 * @addr: likewise
 */
struct mlx5_page_fault {
	bool is_rdma;
	u8 type;
	u32 token;
	u32 done;
	u16 packet_len;
	u32 queue;
	u16 wqe_index;
	u32 rkey;
	u32 length;
	u64 addr;
};

/* Called with interrupts off. If it returns false, it gets the fault again a moment later. */
typedef bool mlx5_page_fault_fn(void *data, const struct mlx5_page_fault *fault);

int __must_check mlx5_page_faults_start(struct mlx5_core_dev *dev, mlx5_page_fault_fn *take,
					void *data);
void mlx5_page_faults_stop(struct mlx5_core_dev *dev);
int mlx5_page_fault_resume(struct mlx5_core_dev *dev, const struct mlx5_page_fault *fault,
			   bool failed);

#endif
