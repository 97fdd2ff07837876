/* SPDX-License-Identifier: GPL-2.0 */
/* Making firmware objects for verbs objects, and describing their memory. */
#ifndef _MLX5_IB_FIRMWARE_H
#define _MLX5_IB_FIRMWARE_H

#include <linux/mlx5/wqe.h>
#include <rdma/ib_memory.h>

#include "dev.h"

/* With this user index, a queue's completions are of version 0, and name its number. */
#define MLX5_IB_NO_USER_INDEX 0xffffff

/* In bytes. A page list this long describes 512 GiB of small pages. */
#define MLX5_IB_MAX_LIST SZ_1G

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

/* The limits of struct mlx5_ib_strides */
#define MLX5_IB_MIN_LOG_STRIDE_SIZE 6
#define MLX5_IB_MAX_LOG_STRIDE_SIZE 13
#define MLX5_IB_MIN_LOG_STRIDES 9
#define MLX5_IB_MAX_LOG_STRIDES 16

static inline u32 mlx5_ib_min_log_strides(const struct mlx5_info *info)
{
	return mlx5_cap(info, ext_stride_num_range) ? 3 : MLX5_IB_MIN_LOG_STRIDES;
}

/**
 * struct mlx5_ib_strides - how a striding RQ divides each WQE's buffer among frames
 * @log_count: of the strides in it, or 0 for an ordinary RQ
 * @log_size: of the bytes in each
 * @shifts_frames: by two bytes, so that their IP headers are aligned
 */
struct mlx5_ib_strides {
	u8 log_count;
	u8 log_size;
	bool shifts_frames;
};

/**
 * struct mlx5_ib_layout - where a queue lies and how large it is
 * @buffer: its ring; for a QP, the receive ring and then the send ring
 * @sq_buffer: the send ring of a raw QP, which lies apart
 * @record: the DMA address of its doorbell record
 * @uar: the page of its doorbell
 * @user_index: by which libmlx5 finds it from a completion
 * @cqe_size: of a CQ's entries
 * @pads_cqes: the card fills all of each, so that it writes whole cache lines
 * @compresses_cqes: it may send a run of them as mini CQEs
 * @mini_cqe_format: and what those then hold, by firmware's numbers
 * @sq_wqebbs: the size of a send ring: a power of two, or 0
 * @rq_entries: likewise of a receive ring
 * @log_rq_stride: of the bytes in each of those entries
 * @strides: if each of those takes many frames
 * @scatter_in_cqe: a short message, or the answer to a read, may arrive in its completion
 * @scatter_unsignaled: the latter even on a QP that does not signal every request
 * @loopback: for a raw QP, the MLX5_TIRC_SELF_LB_* of its own context's frames that it receives
 * @dc_key: what a DC target wants from initiators
 * @log_streams: of the streams that a DC initiator works on at once
 * @log_failed_streams: of how many of them may fail before the QP does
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
	bool pads_cqes;
	bool compresses_cqes;
	u8 mini_cqe_format;
	u32 sq_wqebbs;
	u32 rq_entries;
	u32 log_rq_stride;
	struct mlx5_ib_strides strides;
	bool scatter_in_cqe;
	bool scatter_unsignaled;
	u8 loopback;
	u64 dc_key;
	u8 log_streams;
	u8 log_failed_streams;
};

/* What a page fault needs of a process's layout, to find a WQE */
struct mlx5_ib_rings {
	const struct ib_umem *umem;
	u32 rq_entries;
	u32 log_rq_stride;
	u32 sq_wqebbs;
};

static inline struct mlx5_ib_rings mlx5_ib_rings_of(const struct mlx5_ib_layout *layout)
{
	return (struct mlx5_ib_rings){ layout->buffer.umem, layout->rq_entries,
				       layout->log_rq_stride, layout->sq_wqebbs };
}

struct mlx5_ib_command {
	u32 length;
	__be32 in[] __aligned(8);
};

struct mlx5_ib_command *mlx5_ib_command_alloc(size_t head, const struct mlx5_ib_buffer *buffer);

u16 mlx5_ib_uid(struct ib_object *object);
int mlx5_ib_write(struct ib_object *owner, u16 opcode, void *in, size_t length);

int __must_check mlx5_ib_charge(struct ib_object *owner, size_t size);
int __must_check mlx5_ib_charge_for(struct ib_object *owner, u16 opcode, const void *in,
				    size_t length);
int mlx5_ib_fw_note(struct ib_object *owner, struct mlx5_ib_fw *fw, u16 opcode, int err);
int __must_check mlx5_ib_fw_create(struct ib_object *owner, struct mlx5_ib_fw *fw, u16 opcode,
				   void *in, size_t length);
int mlx5_ib_fw_created(struct ib_object *owner, struct mlx5_ib_fw *fw, u16 opcode, int err);
int mlx5_ib_fw_destroyed(struct ib_object *owner, struct mlx5_ib_fw *fw, int err);
int mlx5_ib_fw_destroy(struct ib_object *owner, struct mlx5_ib_fw *fw);

#endif
