/* SPDX-License-Identifier: GPL-2.0 */
/* Protection domains, and the memory regions and windows in them. */
#ifndef _RDMA_IB_MR_H
#define _RDMA_IB_MR_H

#include <linux/sizes.h>
#include <rdma/ib_object.h>
#include <uapi/rdma/ib_user_ioctl_verbs.h>
#include <uapi/rdma/ib_user_qp.h>
#include <uapi/rdma/ib_user_verbs.h>

struct ib_mr_pool;
struct scatterlist;

/* The rights to a region, or to a QP. The user ABI has more, which kernel clients do not need. */
#define IB_ACCESS_LOCAL_WRITE IB_UVERBS_ACCESS_LOCAL_WRITE
#define IB_ACCESS_REMOTE_WRITE IB_UVERBS_ACCESS_REMOTE_WRITE
#define IB_ACCESS_REMOTE_READ IB_UVERBS_ACCESS_REMOTE_READ
#define IB_ACCESS_REMOTE_ATOMIC IB_UVERBS_ACCESS_REMOTE_ATOMIC

/* With any of these, the card may write to a region's memory. */
#define IB_ACCESS_ANY_WRITE                                                         \
	(IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC | \
	 IB_UVERBS_ACCESS_MW_BIND)

/* Fast registration maps pages of this size. */
#define IB_MR_PAGE_SIZE SZ_4K

/**
 * struct ib_pd - a protection domain
 * @object: the common part
 * @local_dma_lkey: In the kernel's PDs, the key with which work requests name memory
 *	by its DMA address. No peer can use it.
 */
struct ib_pd {
	struct ib_object object;
	u32 local_dma_lkey;
};

/* Device memory: a piece of the card's own, which a process maps and registers */
struct ib_dm {
	struct ib_object object;
	u64 length;
	u32 log_align;
};

/* What on-demand paging has done for a region, in pages */
struct ib_odp_stats {
	atomic64_t faulted;
	atomic64_t invalidated;
	atomic64_t prefetched;
};

/**
 * struct ib_mr - a memory region
 * @object: the common part
 * @pd: its protection domain
 * @memory: a process's pinned memory
 * @mm: or else the process whose pages it gets on demand
 * @dm: or else its device memory. A region of the kernel's has none of the three.
 * @start: where it starts in @mm or in @dm
 * @iova: the address by which work requests name its first byte
 * @length: in bytes
 * @access: a mask of IB_ACCESS_*, unless it is for fast registration
 * @key: its lkey and its rkey
 * @odp: with @mm; the driver counts there
 * @max_pages: for fast registration, how many pages ib_mr_map_sg() can map
 * @num_pages: and how many it has
 */
struct ib_mr {
	struct ib_object object;
	struct ib_pd *pd;
	struct ib_umem *memory;
	struct mm_struct *mm;
	struct ib_dm *dm;
	u64 start;
	u64 iova;
	u64 length;
	u32 access;
	u32 key;
	struct ib_odp_stats odp;
	u32 max_pages;
	u32 num_pages;

	/* private: */
	struct ib_mr *next_in_pool;
};

/* A request for a region of a process's memory. The fields are those of &struct ib_mr. */
struct ib_mr_attr {
	struct ib_pd *pd;
	struct ib_umem *memory;
	struct mm_struct *mm;
	struct ib_dm *dm;
	u64 start;
	u64 iova;
	u64 length;
	u32 access;
};

/* An implicit region has all that its process may ever map. */
static inline bool ib_mr_is_implicit(const struct ib_mr *mr)
{
	return mr->mm && mr->length == U64_MAX;
}

/* A request to bring in pages of regions that are paged on demand */
struct ib_advice {
	struct ib_pd *pd;
	enum ib_uverbs_advise_mr_advice advice;
	bool waits;
	const struct ib_uverbs_sge *sges;
	u32 num_sges;
};

/**
 * struct ib_prefetch - a driver's work on an &struct ib_advice, which may outlive the device
 * @run: Do it, and free it.
 * @owner: the driver, to which this holds a reference
 */
struct ib_prefetch {
	int (*run)(struct ib_prefetch *prefetch);
	struct module *owner;
};

struct ib_mw {
	struct ib_object object;
	struct ib_pd *pd;
	enum ib_mw_type type;
	u32 key;
};

struct ib_pd *ib_pd_create(const struct ib_caller *caller);

int ib_mr_check(struct ib_device *ibdev, const struct ib_mr_attr *attr);
struct ib_mr *ib_mr_create(const struct ib_caller *caller, const struct ib_mr_attr *attr);
int ib_mr_change(struct ib_mr *mr, struct ib_pd *pd, u32 access);
struct ib_mw *ib_mw_create(const struct ib_caller *caller, struct ib_pd *pd, enum ib_mw_type type);
struct ib_dm *ib_dm_create(const struct ib_caller *caller, u64 length, u32 log_align);

struct ib_prefetch *ib_mr_advise(const struct ib_advice *advice);
int ib_prefetch_run(struct ib_prefetch *prefetch);

struct ib_mr *ib_mr_create_global(const struct ib_caller *caller, struct ib_pd *pd);
struct ib_mr *ib_mr_create_fast(const struct ib_caller *caller, struct ib_pd *pd, u32 max_pages);
u32 ib_mr_map_sg(struct ib_mr *mr, struct scatterlist *sgl, u32 nents, u32 offset);

/* Only the low byte of a key is its owner's to choose. */
static inline void ib_mr_set_key(struct ib_mr *mr, u8 low_byte)
{
	mr->key = (mr->key & ~0xffU) | low_byte;
}

/**
 * ib_mr_next_key() - change a region's key for its next registration
 * @mr: a region for fast registration that is not registered
 *
 * A peer that still has the last key then cannot reach the new memory by mistake.
 *
 * Return: the new key.
 */
static inline u32 ib_mr_next_key(struct ib_mr *mr)
{
	ib_mr_set_key(mr, mr->key + 1);
	return mr->key;
}

struct ib_mr_pool *ib_mr_pool_create(const struct ib_caller *caller, struct ib_pd *pd, u32 count,
				     u32 max_pages);
void ib_mr_pool_free(struct ib_mr_pool *pool);
struct ib_mr *ib_mr_pool_take(struct ib_mr_pool *pool);
void ib_mr_pool_return(struct ib_mr_pool *pool, struct ib_mr *mr);

#endif
