/* SPDX-License-Identifier: GPL-2.0 */
/* Making firmware objects for verbs objects, and describing their memory. */
#ifndef _MLX5_IB_FIRMWARE_H
#define _MLX5_IB_FIRMWARE_H

#include <linux/mlx5/wqe.h>
#include <rdma/ib_memory.h>

#include "dev.h"

/* With this user index, a queue's completions are of version 0, and name its number. */
#define MLX5_IB_NO_USER_INDEX 0xffffff

/**
 * struct mlx5_ib_buffer - memory that firmware gets as a list of pages; it may be empty
 * @umem: a process's
 * @rings: or else the kernel's, one after the other
 * @extra_shift: its pages are 2 to this power times as large as firmware's smallest
 * @page_offset: where it starts in the first, in 64ths of a page
 */
struct mlx5_ib_buffer {
	struct ib_umem *umem;
	const struct mlx5_ring *rings[2];
	u32 extra_shift;
	u32 page_offset;
};

/**
 * struct mlx5_ib_layout - where a queue lies and how large it is
 * @buffer: its ring; for a QP, the receive ring and then the send ring
 * @sq_buffer: the send ring of a raw QP, which lies apart
 * @record: the DMA address of its doorbell record
 * @uar: the page of its doorbell
 * @user_index: by which libmlx5 finds it from a completion
 * @cqe_size: of a CQ's entries
 * @sq_wqebbs: the size of a send ring: a power of two, or 0
 * @rq_entries: likewise of a receive ring
 * @log_rq_stride: of the bytes in each of those entries
 * @scatter_in_cqe: a short message, or the answer to a read, may arrive in its completion
 * @scatter_unsignaled: the latter even on a QP that does not signal every request
 * @loopback: for a raw QP, the MLX5_TIRC_SELF_LB_* of its own context's frames that it receives
 *
 * libmlx5 decides this for a process's queues (user/), and the driver for the kernel's
 * (datapath/). From there on, both take one way to firmware.
 */
struct mlx5_ib_layout {
	struct mlx5_ib_buffer buffer;
	struct mlx5_ib_buffer sq_buffer;
	dma_addr_t record;
	u32 uar;
	u32 user_index;
	u32 cqe_size;
	u32 sq_wqebbs;
	u32 rq_entries;
	u32 log_rq_stride;
	bool scatter_in_cqe;
	bool scatter_unsignaled;
	u8 loopback;
};

struct mlx5_ib_command {
	u32 length;
	__be32 in[] __aligned(8);
};

struct mlx5_ib_command *mlx5_ib_command_alloc(size_t head, const struct mlx5_ib_buffer *buffer);

int __must_check mlx5_ib_charge(struct ib_object *owner, size_t size);
int __must_check mlx5_ib_fw_create(struct ib_object *owner, struct mlx5_ib_fw *fw, u16 opcode,
				   void *in, size_t length);
int mlx5_ib_fw_created(struct ib_object *owner, struct mlx5_ib_fw *fw, u16 opcode, int err);
int mlx5_ib_fw_destroyed(struct ib_object *owner, struct mlx5_ib_fw *fw, int err);
int mlx5_ib_fw_destroy(struct ib_object *owner, struct mlx5_ib_fw *fw);

#endif
