/* SPDX-License-Identifier: GPL-2.0 */
/* Memory keys (mkeys), inside mlx5_ib. */
#ifndef _MLX5_IB_MR_H
#define _MLX5_IB_MR_H

#include "firmware.h"

/* Firmware counts an mkey's list of pages (MTT) or of ranges (KLM) in octwords. */
#define MLX5_IB_OCTWORD_SIZE 16

/* A UMR writes a list in units of so many pages. */
#define MLX5_IB_MTT_ALIGN 8U

/* The low bits of a page's address let the card read and write it. */
#define MLX5_IB_MTT_PRESENT GENMASK(1, 0)

/* The MR cache has a bucket for each power of two up to so many pages. */
#define MLX5_IB_CACHE_MAX_PAGES 1024U
#define MLX5_IB_CACHE_BUCKETS (const_ilog2(MLX5_IB_CACHE_MAX_PAGES / MLX5_IB_MTT_ALIGN) + 1)
#define MLX5_IB_BUCKET_KEYS 32

/* See mr_cache.c. */
struct mlx5_ib_mr_cache {
	spinlock_t lock; /* protects what follows */
	u32 offers;
	struct mlx5_ib_bucket {
		u32 count;
		u32 charged; /* for how many keys the context has paid */
		u32 keys[MLX5_IB_BUCKET_KEYS];
	} buckets[MLX5_IB_CACHE_BUCKETS];
};

/**
 * struct mlx5_ib_mr - a memory region
 * @base: the core's part
 * @direct: the mkey that lists its pages
 * @indirect: an mkey over that one, if the region needs it; see mr.c
 * @mtt_size: how many pages @direct has room for, if a UMR can give it others; or 0
 * @mtt: for fast registration, the list that the next UMR gives it
 * @mtt_dma: that list's address for the card
 */
struct mlx5_ib_mr {
	struct ib_mr base;
	struct mlx5_ib_fw direct;
	struct mlx5_ib_fw indirect;
	u32 mtt_size;
	__be64 *mtt;
	dma_addr_t mtt_dma;
};

struct mlx5_ib_mw {
	struct ib_mw base;
	struct mlx5_ib_fw fw;
};

static inline struct mlx5_ib_mr *to_mlx5_mr(struct ib_mr *mr)
{
	return container_of(mr, struct mlx5_ib_mr, base);
}

static inline void mlx5_ib_encode_access(void *mkc, u32 access)
{
	mlx5_set(mkc, mkc, lr, 1);
	mlx5_set(mkc, mkc, lw, !!(access & IB_ACCESS_LOCAL_WRITE));
	mlx5_set(mkc, mkc, rr, !!(access & IB_ACCESS_REMOTE_READ));
	mlx5_set(mkc, mkc, rw, !!(access & IB_ACCESS_REMOTE_WRITE));
	mlx5_set(mkc, mkc, a, !!(access & IB_ACCESS_REMOTE_ATOMIC));
}

/* mr.c */
extern const struct ib_object_ops mlx5_ib_mr_ops, mlx5_ib_mw_ops;
int mlx5_ib_create_mr(struct ib_mr *base);
int mlx5_ib_change_access(struct ib_mr *base, u32 access);
void mlx5_ib_set_mr_page(struct ib_mr *base, u32 index, dma_addr_t addr);
int mlx5_ib_create_mw(struct ib_mw *base, const struct uverbs_udata *udata);

/* mr_cache.c */
u32 mlx5_ib_mr_cache_size_for(const struct ib_mr *mr, u32 shift);
bool mlx5_ib_mr_cache_take(struct mlx5_ib_mr *mr, u32 shift);
void mlx5_ib_mr_cache_offer(struct mlx5_ib_mr *mr);
void mlx5_ib_mr_cache_empty(struct mlx5_ib_dev *dev, struct mlx5_ib_mr_cache *cache);

/* umr.c */
int mlx5_ib_umr_init(struct mlx5_ib_dev *dev);
void mlx5_ib_umr_exit(struct mlx5_ib_dev *dev);
int mlx5_ib_umr_set_access(struct mlx5_ib_dev *dev, u32 key, u32 access);
int mlx5_ib_umr_revoke(struct mlx5_ib_dev *dev, u32 key);
int mlx5_ib_umr_register(struct mlx5_ib_mr *mr, u32 shift);

#endif
