/* SPDX-License-Identifier: GPL-2.0 */
/* Memory keys (mkeys), inside mlx5_ib. */
#ifndef _MLX5_IB_MR_H
#define _MLX5_IB_MR_H

#include <rdma/uverbs_mapping.h>

#include "firmware.h"

/* Firmware counts an mkey's list of pages (MTT) or of ranges (KLM) in octwords. */
#define MLX5_IB_OCTWORD_SIZE 16

/* A UMR writes a list in units of so many pages. */
#define MLX5_IB_MTT_ALIGN 8U

/* The low bits of a page's address let the card read and write it. */
#define MLX5_IB_MTT_READ BIT(0)
#define MLX5_IB_MTT_WRITE BIT(1)
#define MLX5_IB_MTT_PRESENT (MLX5_IB_MTT_READ | MLX5_IB_MTT_WRITE)

/* The card wants a list that lies outside the WQE aligned like this. */
#define MLX5_IB_LIST_ALIGN SZ_2K

#define MLX5_IB_LIST_UNIT (MLX5_IB_MTT_ALIGN * sizeof(__be64))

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
 * @odp: what it has instead of both, if it is paged on demand
 * @mtt_size: how many pages @direct has room for, if a UMR can give it others; or 0
 * @mtt: for fast registration, the list that the next UMR gives it
 * @mtt_dma: that list's address for the card
 */
struct mlx5_ib_mr {
	struct ib_mr base;
	struct mlx5_ib_fw direct;
	struct mlx5_ib_fw indirect;
	struct mlx5_ib_odp *odp;
	u32 mtt_size;
	__be64 *mtt;
	dma_addr_t mtt_dma;
};

/* @first_page counts from the start of device memory, and @offset from that of the BAR. */
struct mlx5_ib_dm {
	struct ib_dm base;
	struct mlx5_ib_fw fw;
	struct mlx5_cmd_undo undo;
	u32 first_page;
	u32 pages;
	u64 offset;
	struct uverbs_mapping mapping;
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

/* dm.c */
extern const struct ib_object_ops mlx5_ib_dm_ops;
u64 mlx5_ib_dm_size(const struct mlx5_info *info);
int mlx5_ib_create_dm(struct ib_dm *base);

/* mr.c */
int mlx5_ib_create_key(struct ib_object *owner, const struct ib_pd *pd, struct mlx5_ib_fw *fw,
		       void *in, size_t length, u32 *key);
void mlx5_ib_encode_rights(void *mkc, const struct mlx5_info *info, u32 access);
extern const struct ib_object_ops mlx5_ib_mr_ops, mlx5_ib_mw_ops;
int mlx5_ib_create_mr(struct ib_mr *base);
int mlx5_ib_create_fast_mrs(struct ib_object **mrs, u32 count);
int mlx5_ib_change_mr(struct ib_mr *base, struct ib_pd *pd, u32 access);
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
int mlx5_ib_umr_change(struct mlx5_ib_dev *dev, u32 key, u32 pd, u32 access);
int mlx5_ib_umr_revoke(struct mlx5_ib_dev *dev, u32 key);
int mlx5_ib_umr_register(struct mlx5_ib_mr *mr, u32 shift);
int mlx5_ib_umr_load_pages(struct mlx5_ib_mr *mr, u32 shift);

/* For whoever holds a UMR QP, the first two of its changes allocate nothing. */
struct mlx5_ib_umr *mlx5_ib_umr_get(struct mlx5_ib_dev *dev);
void mlx5_ib_umr_put(struct mlx5_ib_umr *umr);
int mlx5_ib_umr_set_free(struct mlx5_ib_umr *umr, u32 key, bool free);
int mlx5_ib_umr_write_list(struct mlx5_ib_umr *umr, u32 key, u64 offset, dma_addr_t list,
			   u32 bytes);
int mlx5_ib_umr_fill_list(struct mlx5_ib_umr *umr, u32 key, u64 offset, u64 bytes,
			  const void *pattern);

#endif
