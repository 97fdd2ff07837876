/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's data path: what libmlx5 does for a process, done for kernel clients, for QP 1
 * and for the UMR QP. ib_core checks each request, and keeps count of the room in each queue.
 */
#ifndef _MLX5_IB_DATAPATH_H
#define _MLX5_IB_DATAPATH_H

#include <linux/mlx5/cqe.h>

#include "firmware.h"

/* Firmware's type of the QP that carries UMRs alone */
#define MLX5_QPC_ST_UMR 0xc

struct mlx5_raddr_seg {
	__be64 addr;
	__be32 rkey;
	u8 reserved[4];
};

/* A datagram's address vector */
struct mlx5_av_seg {
	__be32 qkey;
	u8 reserved0[4];
	__be32 dest_qp;
	u8 rate_priority;
	u8 path_bits;
	union {
		__be16 udp_sport;
		__be16 dlid;
	};
	u8 reserved2[4];
	u8 dmac[ETH_ALEN];
	u8 traffic_class;
	u8 hop_limit;
	__be32 index_flow;
	struct in6_addr dgid;
};

/* Of mlx5_umr_seg.flags */
#define MLX5_UMR_AT_OFFSET BIT(4) /* the list replaces a part of the key's */
#define MLX5_UMR_MUST_BE_FREE BIT(5)
#define MLX5_UMR_MUST_BE_IN_USE BIT(6)
#define MLX5_UMR_INLINE BIT(7) /* the list, if there is one, lies in the WQE */

/* The fields of an mkey that a UMR changes */
#define MLX5_UMR_LENGTH BIT_ULL(0)
#define MLX5_UMR_PAGE_SIZE BIT_ULL(1)
#define MLX5_UMR_START BIT_ULL(6)
#define MLX5_UMR_PD BIT_ULL(7)
#define MLX5_UMR_REMOTE_INVALIDATE BIT_ULL(8)
#define MLX5_UMR_KEY BIT_ULL(13)
#define MLX5_UMR_READ_WRITE GENMASK_ULL(20, 17)
#define MLX5_UMR_ATOMIC BIT_ULL(21)
#define MLX5_UMR_SMALL_FENCE BIT_ULL(23)
#define MLX5_UMR_FREE BIT_ULL(29)

/* User-mode memory registration (UMR): the request that changes an mkey */
struct mlx5_umr_seg {
	u8 flags;
	u8 reserved0[3];
	__be16 list_octwords;
	__be16 offset_low; /* in octwords */
	__be64 changes;
	__be32 offset_high;
	u8 reserved2[28];
	__be32 mkc[mlx5_words(mkc)];
};

/* A list of up to so many bytes goes in the WQE itself. */
#define MLX5_UMR_MAX_INLINE 64

/* What ib_send_wr.driver points to. The request's one buffer, if it has one, is the list. */
struct mlx5_ib_umr_wr {
	u32 key;
	struct mlx5_umr_seg seg;
};

/* An SRQ's WQE starts with the index of the next one. */
struct mlx5_srq_next_seg {
	u8 reserved0[2];
	__be16 next;
	u8 reserved1[12];
};

struct mlx5_ib_kernel_cq {
	struct mlx5_cq_ring hw;
	dma_addr_t record_dma;
};

/**
 * struct mlx5_ib_kernel_wq - the work queues of a kernel QP or SRQ
 * @rq: the receive ring, which may be empty
 * @sq: the send ring and the QP's number; an SRQ has none
 * @log_rq_stride: of the bytes in each receive WQE
 * @umr_fence: the &enum mlx5_wqe_fence that the card wants before a registration
 * @umr_sets_atomic: whether a UMR may change the right to atomic operations
 * @record: the doorbell record
 * @record_dma: its address for the card
 */
struct mlx5_ib_kernel_wq {
	struct mlx5_ring rq;
	struct mlx5_ring sq;
	u8 log_rq_stride;
	u8 umr_fence;
	bool umr_sets_atomic;
	struct mlx5_db_record *record;
	dma_addr_t record_dma;
};

/* memory.c. Each fills in the rest of @layout, and its free() must follow even a failure. */
int mlx5_ib_kernel_cq_alloc(struct ib_cq *cq, u32 entries, struct mlx5_ib_kernel_cq **kernel,
			    struct mlx5_ib_layout *layout);
void mlx5_ib_kernel_cq_free(struct mlx5_ib_dev *dev, struct mlx5_ib_kernel_cq *kernel);
int mlx5_ib_kernel_wq_alloc(struct mlx5_ib_dev *dev, struct mlx5_ib_kernel_wq **kernel,
			    struct mlx5_ib_layout *layout);
void mlx5_ib_kernel_wq_free(struct mlx5_ib_dev *dev, struct mlx5_ib_kernel_wq *kernel);

/* poll.c */
u32 mlx5_ib_poll_cq(struct ib_cq *cq, struct ib_wc *wcs, u32 count);
void mlx5_ib_purge_cq(struct ib_cq *cq, struct ib_qp *qp);
void mlx5_ib_arm_cq(struct ib_cq *cq);

/* sizing.c */
bool mlx5_ib_size_sq(const struct mlx5_info *info, enum ib_qp_type type,
		     const struct ib_qp_cap *cap, struct mlx5_ib_layout *layout);
bool mlx5_ib_size_rq(const struct mlx5_info *info, const struct ib_qp_cap *cap,
		     struct mlx5_ib_layout *layout);
void mlx5_ib_size_srq(u32 max_wr, u32 max_sge, bool is_user, struct mlx5_ib_layout *layout);

/* wqe.c */
int mlx5_ib_write_send(struct ib_qp *qp, const struct ib_send_wr *wr, u16 index, bool after_reg);
void mlx5_ib_ring_send(struct ib_qp *qp, u16 last, u16 end);
void mlx5_ib_post_recv(struct ib_qp *qp, const struct ib_recv_wr *wr, u16 index);
void mlx5_ib_post_srq_recv(struct ib_srq *srq, const struct ib_recv_wr *wr, u16 index, u16 next,
			   u16 count);

#endif
