/* SPDX-License-Identifier: GPL-2.0 */
/* Completion queue entries (CQE), and polling and arming a CQ of the kernel's. */
#ifndef _LINUX_MLX5_CQE_H
#define _LINUX_MLX5_CQE_H

#include <linux/io.h>
#include <linux/mlx5/ring.h>

/* Where a UAR has the doorbell that arms CQs */
#define MLX5_UAR_CQ_DOORBELL 0x20

/* A new ring is filled with this byte, which makes each entry invalid and the card's. */
#define MLX5_CQE_UNUSED 0xff

enum mlx5_cqe_opcode {
	MLX5_CQE_REQUESTER = 0x0,
	MLX5_CQE_RECV_WRITE_IMM = 0x1,
	MLX5_CQE_RECV = 0x2,
	MLX5_CQE_RECV_IMM = 0x3,
	MLX5_CQE_RECV_INV = 0x4,
	MLX5_CQE_REQUESTER_ERROR = 0xd,
	MLX5_CQE_RESPONDER_ERROR = 0xe,
};

enum mlx5_cqe_syndrome {
	MLX5_SYNDROME_LOCAL_LENGTH = 0x01,
	MLX5_SYNDROME_LOCAL_QP_OP = 0x02,
	MLX5_SYNDROME_LOCAL_PROTECTION = 0x04,
	MLX5_SYNDROME_FLUSHED = 0x05,
	MLX5_SYNDROME_MW_BIND = 0x06,
	MLX5_SYNDROME_BAD_RESPONSE = 0x10,
	MLX5_SYNDROME_LOCAL_ACCESS = 0x11,
	MLX5_SYNDROME_REMOTE_INVALID = 0x12,
	MLX5_SYNDROME_REMOTE_ACCESS = 0x13,
	MLX5_SYNDROME_REMOTE_OP = 0x14,
	MLX5_SYNDROME_RETRIES_EXCEEDED = 0x15,
	MLX5_SYNDROME_RNR_EXCEEDED = 0x16,
	MLX5_SYNDROME_REMOTE_ABORTED = 0x22,
};

/* Of mlx5_cqe.source, for a datagram */
#define MLX5_CQE_SOURCE_QPN GENMASK(23, 0)
#define MLX5_CQE_SOURCE_L3_TYPE GENMASK(25, 24) /* on RoCE */
#define MLX5_CQE_SOURCE_SL GENMASK(27, 24) /* on InfiniBand */
#define MLX5_CQE_SOURCE_HAS_GRH GENMASK(29, 28)

/* Of mlx5_cqe.headers */
#define MLX5_CQE_HAS_VLAN BIT(0)

struct mlx5_cqe {
	u8 reserved0[12];
	__be32 hash;
	u8 hash_type;
	u8 path_bits;
	u8 reserved1[4];
	__be16 slid;
	__be32 source;
	u8 checks;
	u8 headers;
	__be16 vlan_tci;
	u8 reserved2[4];
	__be32 immediate; /* or the rkey that was invalidated, or on QP 1 the P_Key */
	u8 reserved3[4];
	__be32 length;
	union {
		__be64 timestamp;
		struct {
			u8 reserved4[6];
			u8 vendor_syndrome; /* of an error */
			u8 syndrome; /* likewise */
		};
	};
	__be32 qpn; /* in the low 24 bits */
	__be16 wqe_index;
	u8 signature;
	u8 op_own;
};

static_assert(sizeof(struct mlx5_cqe) == 64);

static inline enum mlx5_cqe_opcode mlx5_cqe_opcode(const struct mlx5_cqe *cqe)
{
	return READ_ONCE(cqe->op_own) >> 4;
}

/**
 * struct mlx5_cq_ring - the consumer's side of a CQ; its user serialises all calls
 * @ring: the entries, and the CQ's number
 * @record: its doorbell record
 * @uar: the page that it was created with
 * @consumed: how many entries have been taken
 * @events: how many completion events it has raised; see mlx5_cq_count_event()
 */
struct mlx5_cq_ring {
	struct mlx5_ring ring;
	struct mlx5_db_record *record;
	void __iomem *uar;
	u32 consumed;
	u32 events;
};

/* The completion with this running number, or NULL if the card has yet to write it */
static inline struct mlx5_cqe *mlx5_cq_peek(const struct mlx5_cq_ring *cq, u32 index)
{
	struct mlx5_cqe *cqe = mlx5_ring_entry(&cq->ring, index, sizeof(*cqe));

	if (!mlx5_entry_is_new(READ_ONCE(cqe->op_own), index, cq->ring.size / sizeof(*cqe)))
		return NULL;
	/* Read the completion only after the bit that says it is whole. */
	dma_rmb();
	return cqe;
}

/* Take the next completion, if there is one. It stays ours until mlx5_cq_release(). */
static inline const struct mlx5_cqe *mlx5_cq_next(struct mlx5_cq_ring *cq)
{
	const struct mlx5_cqe *cqe = mlx5_cq_peek(cq, cq->consumed);

	if (cqe)
		cq->consumed++;
	return cqe;
}

static inline void mlx5_cq_release(struct mlx5_cq_ring *cq)
{
	/* Finish reading the entries before the card may write them again. */
	dma_rmb();
	WRITE_ONCE(cq->record->cq.consumed, cpu_to_be32(cq->consumed & MLX5_NUMBER_MASK));
	/* The card must see this room before the work that will need it. */
	dma_wmb();
}

/* Call this for each completion event. The card ignores an arming that names an earlier one. */
static inline void mlx5_cq_count_event(struct mlx5_cq_ring *cq)
{
	WRITE_ONCE(cq->events, cq->events + 1);
}

/* Ask for an event at the next completion, or at once if one is waiting already. */
static inline void mlx5_cq_arm(struct mlx5_cq_ring *cq)
{
	u32 sequence = READ_ONCE(cq->events) % 4;
	u32 request = sequence << 28 | (cq->consumed & MLX5_NUMBER_MASK);

	WRITE_ONCE(cq->record->cq.armed, cpu_to_be32(request));
	writeq(swab64((u64)request << 32 | cq->ring.number), cq->uar + MLX5_UAR_CQ_DOORBELL);
}

#endif
