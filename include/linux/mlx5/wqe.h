/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Work queue entries (WQE), as the netdev and mlx5_ib both write them.
 *
 * A WQE is a run of segments, whose sizes count in units of 16 bytes (DS). In a send
 * queue it starts with a control segment, at the start of a basic block of 64 bytes (WQEBB),
 * and may wrap at the ring's end. In a receive queue it has data segments only.
 */
#ifndef _LINUX_MLX5_WQE_H
#define _LINUX_MLX5_WQE_H

#include <linux/io.h>
#include <linux/mlx5/ring.h>

#define MLX5_LOG_DS_SIZE 4
#define MLX5_DS_SIZE 16
#define MLX5_LOG_WQEBB_SIZE 6
#define MLX5_DS_PER_WQEBB 4

/* Where a UAR has the doorbell for send queues */
#define MLX5_UAR_SEND_DOORBELL 0x800

/* Doorbells are written in one piece. */
static_assert(BITS_PER_LONG == 64);

enum mlx5_wqe_opcode {
	MLX5_WQE_NOP = 0x00,
	MLX5_WQE_SEND_INV = 0x01,
	MLX5_WQE_RDMA_WRITE = 0x08,
	MLX5_WQE_RDMA_WRITE_IMM = 0x09,
	MLX5_WQE_SEND = 0x0a,
	MLX5_WQE_SEND_IMM = 0x0b,
	MLX5_WQE_LSO = 0x0e,
	MLX5_WQE_RDMA_READ = 0x10,
	MLX5_WQE_COMPARE_SWAP = 0x11,
	MLX5_WQE_FETCH_ADD = 0x12,
	MLX5_WQE_MASKED_COMPARE_SWAP = 0x14,
	MLX5_WQE_MASKED_FETCH_ADD = 0x15,
	MLX5_WQE_UMR = 0x25,
};

/* Of mlx5_ctrl_seg.flags */
#define MLX5_WQE_SOLICITED BIT(1)
#define MLX5_WQE_SIGNALED BIT(3)
#define MLX5_WQE_FENCE GENMASK(7, 5)

enum mlx5_wqe_fence {
	MLX5_FENCE_NONE = 0,
	MLX5_FENCE_SMALL = 1, /* wait for earlier UMRs */
	MLX5_FENCE_READS = 2, /* wait for earlier RDMA reads and atomics */
	MLX5_FENCE_STRONG = 3, /* wait for all earlier WQEs */
	MLX5_FENCE_SMALL_AND_READS = 4,
};

struct mlx5_ctrl_seg {
	__be64 id; /* see mlx5_wqe_id() */
	u8 reserved[3];
	u8 flags;
	__be32 immediate; /* or the mkey that the WQE is about */
};

struct mlx5_data_seg {
	__be32 length; /* 0 stands for 2 GiB */
	__be32 lkey;
	__be64 addr;
};

/* A data segment with this lkey and no length ends a receive WQE early. */
#define MLX5_TERMINATOR_LKEY 0x100

static inline struct mlx5_data_seg mlx5_data_seg(u64 addr, u32 length, u32 lkey)
{
	return (struct mlx5_data_seg){ cpu_to_be32(length), cpu_to_be32(lkey), cpu_to_be64(addr) };
}

/* The first half of the control segment of the WQE that starts at WQEBB @index */
static inline __be64 mlx5_wqe_id(const struct mlx5_ring *sq, u16 index, enum mlx5_wqe_opcode opcode,
				 u32 ds_count)
{
	return cpu_to_be64((u64)index << 40 | (u64)opcode << 32 | sq->number << 8 | ds_count);
}

/* Hand the card all WQEs before WQEBB @end. @last is the last of them. */
static inline void mlx5_sq_doorbell(void __iomem *uar, struct mlx5_db_record *record,
				    const struct mlx5_ctrl_seg *last, u16 end)
{
	/* The card must see the WQEs before the count that covers them. */
	dma_wmb();
	WRITE_ONCE(record->wq.sends, cpu_to_be32(end));
	writeq(swab64(be64_to_cpu(last->id)), uar + MLX5_UAR_SEND_DOORBELL);
}

/* Likewise for a receive queue. @counter is its word of the doorbell record. */
static inline void mlx5_rq_doorbell(__be32 *counter, u16 end)
{
	/* The card must see the WQEs before the count that covers them. */
	dma_wmb();
	WRITE_ONCE(*counter, cpu_to_be32(end));
}

#endif
