/* SPDX-License-Identifier: GPL-2.0 */
/* The driver's own QPs. Each sends one request at a time, and polls for its completion. */
#ifndef _MLX5_IB_OWN_QP_H
#define _MLX5_IB_OWN_QP_H

#include "mlx5_ib.h"

/* The send ring, in blocks. Its one request may fill it. */
#define MLX5_IB_OWN_BLOCKS 4

#define MLX5_IB_CQE_OWNER BIT(0)
#define MLX5_IB_CQE_OPCODE GENMASK(7, 4)

struct mlx5_ib_cqe {
	u8 reserved0[24];
	u8 source_flags;
	u8 reserved1[4];
	u8 header_types;
	__be16 vlan;
	u8 reserved2[12];
	__be32 length;
	u8 reserved3[15];
	u8 opcode_owner;
};

struct mlx5_ib_segment {
	__be32 length;
	__be32 key;
	__be64 addr;
};

#define MLX5_IB_OWN_RECEIVES (BIT(MLX5_IB_PAGE_SHIFT) / sizeof(struct mlx5_ib_segment))

/* Each ring starts a page. */
struct mlx5_ib_own_memory {
	struct mlx5_ib_segment receives[MLX5_IB_OWN_RECEIVES];
	u8 requests[MLX5_IB_OWN_BLOCKS][BIT(MLX5_IB_BLOCK_SHIFT)];
	struct mlx5_ib_cqe completions[2] __aligned(BIT(MLX5_IB_PAGE_SHIFT));
	__be32 consumed, armed;
	__be32 received, posted;
};

/* The fields up to @receive_cq, which is NULL if it receives nothing, are the caller's to set. */
struct mlx5_ib_own_qp {
	struct mlx5_ib_dev *dev;
	u8 type;
	u32 qkey;
	const struct mlx5_ib_fw *receive_cq;

	struct mlx5_ib_own_memory *memory;
	dma_addr_t dma;
	void __iomem *doorbells;
	struct mlx5_ib_fw key, cq, fw;
	u16 blocks; /* posted */
	u32 count; /* of requests that have completed */
	bool busy;
};

static inline struct mlx5_ib_segment mlx5_ib_own_segment(const struct mlx5_ib_own_qp *qp,
							 dma_addr_t addr, u32 length)
{
	return (struct mlx5_ib_segment){ cpu_to_be32(length), cpu_to_be32(qp->key.number << 8),
					 cpu_to_be64(addr) };
}

/* mlx5_ib_own_qp_stop() follows even a failure. */
int mlx5_ib_own_qp_start(struct mlx5_ib_own_qp *qp);
void mlx5_ib_own_qp_stop(struct mlx5_ib_own_qp *qp);
int mlx5_ib_own_qp_move(struct mlx5_ib_own_qp *qp, u16 opcode);

/* The caller serialises these. They give -EIO if the request failed, or -ETIMEDOUT. */
int mlx5_ib_own_qp_wait(struct mlx5_ib_own_qp *qp, u64 timeout_us);
void mlx5_ib_own_qp_post(struct mlx5_ib_own_qp *qp, u8 opcode, u32 immediate, const void *body,
			 size_t size);

#endif
