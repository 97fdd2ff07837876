/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inside on-demand paging (ODP). Such a region pins nothing. Its mkey lists only the pages that
 * the card has asked for with a page fault, and loses each again before the kernel moves it.
 *
 * A page can take any time to arrive, and neither the region's end nor the device's waits for
 * that. So a job holds only memory while it waits, and checks afterwards what is still there.
 *
 * Documentation/develop/locking.rst has the lock order.
 */
#ifndef _MLX5_IB_ODP_H
#define _MLX5_IB_ODP_H

#include <linux/mmu_notifier.h>

#include "odp/paging.h"

/* An implicit region has a mirror for each part of this size that is used. */
#define MLX5_IB_LOG_IMPLICIT_PART 30

enum mlx5_ib_fault_flags {
	MLX5_IB_FAULT_WRITE = BIT(0),
	MLX5_IB_FAULT_PREFETCH = BIT(1),
	MLX5_IB_FAULT_ONLY_PRESENT =
		BIT(2), /* take the pages that the process has, and no others */
};

/**
 * struct mlx5_ib_odp - a region that is paged on demand
 * @refs: the region, and each job
 * @mr: valid while @is_closed is false under @lock, or a mirror's under its own
 * @mm: its process
 * @tenant: its context's
 * @umr: the QP that changes its keys, until it is closed
 * @pd: its protection domain's number
 * @key: its mkey
 * @iova: as in &struct ib_mr
 * @start: likewise
 * @length: likewise, but an implicit region ends with the address space
 * @is_writable: the card may write to it
 * @is_implicit: its mkey lists those of its mirrors (KSM), and is not itself one
 * @lock: serialises new mirrors with the region's end; never held by a notifier
 * @is_closed: it gets no more mirrors
 * @mirrors: by their place in the address space. An explicit region has one, at 0.
 */
struct mlx5_ib_odp {
	struct kref refs;
	struct mlx5_ib_mr *mr;
	struct mm_struct *mm;
	struct mlx5_ib_tenant *tenant;
	struct mlx5_ib_umr *umr;
	u32 pd;
	u32 key;
	u64 iova;
	u64 start;
	u64 length;
	bool is_writable;
	bool is_implicit;
	struct mutex lock; /* for the next two */
	bool is_closed;
	struct xarray mirrors;
};

/**
 * struct mlx5_ib_mirror - a range of an address space, and the mkey that follows it
 * @odp: its region
 * @fw: that mkey
 * @key: the same, with its low byte
 * @start: the address of its first page
 * @pages: how many it has room for
 * @watch_lock: protects @is_watching
 * @is_watching: @notifier is in the address space, as it is from the first fault on
 * @notifier: tells us of pages that go
 * @lock: Protects @is_open and the entries. Reclaim takes it, so nobody allocates under it.
 * @is_open: the card can use the mkey, and the device exists
 * @leaves: the parts of the mkey's list that have had a page
 */
struct mlx5_ib_mirror {
	struct mlx5_ib_odp *odp;
	struct mlx5_ib_fw fw;
	u32 key;
	u64 start;
	u64 pages;
	struct mutex watch_lock; /* for the next two */
	bool is_watching;
	struct mmu_interval_notifier notifier;
	struct mutex lock; /* for the next two */
	bool is_open;
	struct xarray leaves;
};

/* Work that may wait for a process's pages. @tenant is set while it has a turn; see job.c. */
struct mlx5_ib_job {
	struct work_struct work;
	struct list_head link;
	struct mlx5_ib_tenant *tenant;
};

/* The range of a key that a WQE or a peer names */
struct mlx5_ib_range {
	u64 addr;
	u64 length;
	u32 key;
};

/* A WQE has at most 63 segments. */
#define MLX5_IB_MAX_RANGES 64

/**
 * struct mlx5_ib_buffers - the memory that a page fault is about
 * @pd: where the keys must be, or U32_MAX if the card has checked that
 * @writes: the card will write there
 * @count: of @ranges
 * @ranges: from the start of the message
 */
struct mlx5_ib_buffers {
	u32 pd;
	bool writes;
	u32 count;
	struct mlx5_ib_range ranges[MLX5_IB_MAX_RANGES];
};

/* fault.c */
int mlx5_ib_start_paging(struct mlx5_ib_dev *dev);

/* job.c */
struct mlx5_ib_tenant *mlx5_ib_tenant_get(struct ib_context *context);
bool mlx5_ib_job_take_turn(struct mlx5_ib_job *job, struct mlx5_ib_tenant *tenant);
void mlx5_ib_job_end_turn(struct mlx5_ib_job *job);

/* mirror.c */
struct mlx5_ib_mirror *mlx5_ib_mirror_alloc(struct mlx5_ib_odp *odp, u64 start, u64 length);
void mlx5_ib_mirror_close(struct mlx5_ib_mirror *mirror);
void mlx5_ib_mirror_free(struct mlx5_ib_mirror *mirror);
int mlx5_ib_mirror_fault(struct mlx5_ib_mirror *mirror, u64 addr, u64 length, u32 flags);

/* region.c */
struct mlx5_ib_odp *mlx5_ib_odp_find(struct mlx5_ib_dev *dev, u32 key);
int mlx5_ib_odp_fault(struct mlx5_ib_odp *odp, u64 iova, u64 length, u32 flags);

static inline bool mlx5_ib_odp_covers(const struct mlx5_ib_odp *odp, u64 iova, u64 length)
{
	return iova - odp->iova <= odp->length && length <= odp->length - (iova - odp->iova);
}

/* wqe.c */
int mlx5_ib_read_wqe(struct mlx5_ib_dev *dev, const struct mlx5_page_fault *fault,
		     struct mlx5_ib_buffers *buffers);

#endif
