// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping an mkey's list of pages equal to a process's page table.
 *
 * We have the list in leaves, each of which is both our record of what is mapped and the source
 * of the UMR that tells the card. An entry without rights is an absent page.
 */
#include <linux/cleanup.h>
#include <linux/dma-mapping.h>
#include <linux/hmm.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "odp/odp.h"

#define LEAF_SIZE MLX5_IB_LIST_ALIGN
#define LEAF_PAGES (LEAF_SIZE / sizeof(__be64))

/* The process and the card use a page at once, so it is never handed from one to the other. */
#define MAP_ATTRS DMA_ATTR_SKIP_CPU_SYNC

struct leaf {
	__be64 *mtt; /* kmalloc() aligns it to its size */
	dma_addr_t dma;
	bool is_mapped;
};

static struct mlx5_ib_dev *dev_of(const struct mlx5_ib_mirror *mirror)
{
	lockdep_assert_held(&mirror->lock);
	return mlx5_ib_dev_of(&mirror->odp->mr->base.object);
}

static struct device *dma_device(const struct mlx5_ib_mirror *mirror)
{
	return dev_of(mirror)->ibdev.dma_device;
}

static enum dma_data_direction direction(const struct mlx5_ib_mirror *mirror)
{
	return mirror->odp->is_writable ? DMA_BIDIRECTIONAL : DMA_TO_DEVICE;
}

/* Give the card the first @count entries of leaf number @index. */
static int write_leaf(struct mlx5_ib_mirror *mirror, const struct leaf *leaf, u64 index, u32 count)
{
	u32 bytes = round_up(count, MLX5_IB_MTT_ALIGN) * sizeof(__be64);

	dma_sync_single_for_device(dma_device(mirror), leaf->dma, bytes, DMA_TO_DEVICE);
	return mlx5_ib_umr_write_list(mirror->odp->umr, mirror->key, index * LEAF_SIZE, leaf->dma,
				      bytes);
}

/* The kernel is about to give the pages to someone else, whatever the card says. */
static void must_succeed(struct mlx5_ib_mirror *mirror, int err)
{
	if (err)
		mlx5_fence(dev_of(mirror)->core, "the card will not let go of a process's pages");
}

static void unmap_entry(struct mlx5_ib_mirror *mirror, __be64 *entry)
{
	dma_unmap_page_attrs(dma_device(mirror), be64_to_cpu(*entry) & PAGE_MASK, PAGE_SIZE,
			     direction(mirror), MAP_ATTRS);
	*entry = 0;
}

/* Take entries @first to @last of a leaf from the card. */
static void drop_entries(struct mlx5_ib_mirror *mirror, struct leaf *leaf, u64 index, u32 first,
			 u32 last)
{
	DECLARE_BITMAP(dropped, LEAF_PAGES) = {};
	u32 i;

	for (i = first; i <= last; i++) {
		if (!leaf->mtt[i])
			continue;
		leaf->mtt[i] &= ~cpu_to_be64(MLX5_IB_MTT_PRESENT);
		__set_bit(i, dropped);
	}
	if (bitmap_empty(dropped, LEAF_PAGES))
		return;
	must_succeed(mirror, write_leaf(mirror, leaf, index, last + 1));
	for_each_set_bit(i, dropped, LEAF_PAGES)
		unmap_entry(mirror, &leaf->mtt[i]);
	atomic64_add(bitmap_weight(dropped, LEAF_PAGES), &mirror->odp->mr->base.odp.invalidated);
}

static bool invalidate(struct mmu_interval_notifier *notifier,
		       const struct mmu_notifier_range *range, unsigned long seq)
{
	struct mlx5_ib_mirror *mirror = container_of(notifier, struct mlx5_ib_mirror, notifier);
	u64 first = PFN_DOWN(max_t(u64, range->start, mirror->start) - mirror->start);
	u64 last = min(PFN_UP(range->end - mirror->start), mirror->pages) - 1;
	unsigned long index;
	unsigned int flags;
	struct leaf *leaf;

	if (!mmu_notifier_range_blockable(range))
		return false;
	guard(mutex)(&mirror->lock);
	mmu_interval_set_seq(notifier, seq);
	if (!mirror->is_open)
		return true;

	/* Only a card that fails makes this allocate. */
	flags = memalloc_noreclaim_save();
	xa_for_each_range(&mirror->leaves, index, leaf, first / LEAF_PAGES, last / LEAF_PAGES) {
		u64 base = index * LEAF_PAGES;

		drop_entries(mirror, leaf, index, max(first, base) - base,
			     min_t(u64, last - base, LEAF_PAGES - 1));
	}
	memalloc_noreclaim_restore(flags);
	return true;
}

static const struct mmu_interval_notifier_ops notifier_ops = { invalidate };

/* This may wait for the process's mmap_lock, which is why no verb does it. */
static int watch(struct mlx5_ib_mirror *mirror)
{
	int err = 0;

	guard(mutex)(&mirror->watch_lock);
	if (!mirror->is_watching)
		err = mmu_interval_notifier_insert(&mirror->notifier, mirror->odp->mm,
						   mirror->start, PFN_PHYS(mirror->pages),
						   &notifier_ops);
	mirror->is_watching = !err;
	return err;
}

static void free_leaf(struct leaf *leaf)
{
	kfree(leaf->mtt);
	kfree(leaf);
}

static struct leaf *get_leaf(struct mlx5_ib_mirror *mirror, u64 index)
{
	struct leaf *leaf = xa_load(&mirror->leaves, index), *other;

	if (leaf)
		return leaf;
	leaf = kzalloc(sizeof(*leaf), GFP_KERNEL_ACCOUNT);
	if (!leaf)
		return NULL;
	leaf->mtt = kzalloc(LEAF_SIZE, GFP_KERNEL_ACCOUNT);
	other = leaf->mtt ? xa_cmpxchg(&mirror->leaves, index, NULL, leaf, GFP_KERNEL_ACCOUNT) :
			    XA_ERROR(-ENOMEM);
	if (!other)
		return leaf;
	free_leaf(leaf);
	return xa_is_err(other) ? NULL : other;
}

/* Returns 1 if the entry has gained a right, 0, or an error. */
static int set_entry(struct mlx5_ib_mirror *mirror, __be64 *entry, unsigned long pfn)
{
	bool writes = mirror->odp->is_writable && pfn & HMM_PFN_WRITE;
	u64 rights = MLX5_IB_MTT_READ | (writes ? MLX5_IB_MTT_WRITE : 0);
	u64 old = be64_to_cpu(*entry);
	dma_addr_t dma = old;

	if (!(pfn & HMM_PFN_VALID) || (old & rights) == rights)
		return 0;
	if (!old) {
		dma = dma_map_page_attrs(dma_device(mirror), hmm_pfn_to_page(pfn), 0, PAGE_SIZE,
					 direction(mirror), MAP_ATTRS);
		if (dma_mapping_error(dma_device(mirror), dma))
			return -ENOMEM;
	}
	/* The card's writes leave no mark in the page table. Whoever cleans the page tells us. */
	if (writes)
		set_page_dirty(hmm_pfn_to_page(pfn));
	*entry = cpu_to_be64(dma | rights);
	return 1;
}

/* @pfns are as the page table has them now, for @count pages of one leaf from @first on. */
static int install(struct mlx5_ib_mirror *mirror, struct leaf *leaf, u64 first, u32 count,
		   const unsigned long *pfns, u32 flags)
{
	u32 offset = first % LEAF_PAGES, gained = 0;
	struct ib_odp_stats *stats;
	int ret = 0;

	if (!mirror->is_open)
		return -EFAULT;
	if (!leaf->is_mapped) {
		leaf->dma = dma_map_single(dma_device(mirror), leaf->mtt, LEAF_SIZE, DMA_TO_DEVICE);
		if (dma_mapping_error(dma_device(mirror), leaf->dma))
			return -ENOMEM;
		leaf->is_mapped = true;
	}
	for (u32 i = 0; i < count && ret >= 0; i++) {
		ret = set_entry(mirror, &leaf->mtt[offset + i], pfns[i]);
		gained += ret > 0;
	}
	if (!gained)
		return min(ret, 0);

	stats = &mirror->odp->mr->base.odp;
	atomic64_add(gained, flags & MLX5_IB_FAULT_PREFETCH ? &stats->prefetched : &stats->faulted);
	must_succeed(mirror, write_leaf(mirror, leaf, first / LEAF_PAGES, offset + count));
	return min(ret, 0);
}

/* Gives -EAGAIN if the process changes its pages too fast for us. */
static int fault_in_leaf(struct mlx5_ib_mirror *mirror, u64 first, u32 count, u32 flags,
			 unsigned long *pfns)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(HMM_RANGE_DEFAULT_TIMEOUT);
	struct leaf *leaf = get_leaf(mirror, first / LEAF_PAGES);
	struct hmm_range range = {
		.notifier = &mirror->notifier,
		.start = mirror->start + PFN_PHYS(first),
		.end = mirror->start + PFN_PHYS(first + count),
		.hmm_pfns = pfns,
	};
	int err;

	if (!leaf)
		return -ENOMEM;
	if (!(flags & MLX5_IB_FAULT_ONLY_PRESENT))
		range.default_flags = HMM_PFN_REQ_FAULT |
				      (flags & MLX5_IB_FAULT_WRITE ? HMM_PFN_REQ_WRITE : 0);
	do {
		range.notifier_seq = mmu_interval_read_begin(&mirror->notifier);
		mmap_read_lock(mirror->odp->mm);
		err = hmm_range_fault(&range);
		mmap_read_unlock(mirror->odp->mm);
		if (err && err != -EBUSY)
			return err;

		guard(mutex)(&mirror->lock);
		if (!err && !mmu_interval_read_retry(&mirror->notifier, range.notifier_seq)) {
			unsigned int saved = memalloc_noreclaim_save();

			err = install(mirror, leaf, first, count, pfns, flags);
			memalloc_noreclaim_restore(saved);
			return err;
		}
	} while (time_is_after_jiffies(deadline));
	return -EAGAIN;
}

/* The range is not empty and lies in the mirror, and the caller keeps its process alive. */
int mlx5_ib_mirror_fault(struct mlx5_ib_mirror *mirror, u64 addr, u64 length, u32 flags)
{
	u64 next = PFN_DOWN(addr - mirror->start), end = PFN_UP(addr + length - mirror->start);

	unsigned long *pfns __free(kfree) = kmalloc_array(min_t(u64, end - next, LEAF_PAGES),
							  sizeof(*pfns), GFP_KERNEL);
	int err = pfns ? watch(mirror) : -ENOMEM;

	while (!err && next < end) {
		u32 count = min(end - next, LEAF_PAGES - next % LEAF_PAGES);

		err = fault_in_leaf(mirror, next, count, flags, pfns);
		next += count;
		if (fatal_signal_pending(current))
			return -EINTR;
		cond_resched();
	}
	return err;
}

/* A mirror that is closed and has no mkey yet, or NULL */
struct mlx5_ib_mirror *mlx5_ib_mirror_alloc(struct mlx5_ib_odp *odp, u64 start, u64 length)
{
	struct mlx5_ib_mirror *mirror = kzalloc(sizeof(*mirror), GFP_KERNEL_ACCOUNT);

	if (!mirror)
		return NULL;
	mirror->odp = odp;
	mirror->start = start & PAGE_MASK;
	mirror->pages = PFN_UP(start + length - mirror->start);
	mutex_init(&mirror->watch_lock);
	mutex_init(&mirror->lock);
	xa_init_flags(&mirror->leaves, XA_FLAGS_ACCOUNT);
	return mirror;
}

/* Afterwards the card reaches none of the pages, and the mirror never touches the device. */
void mlx5_ib_mirror_close(struct mlx5_ib_mirror *mirror)
{
	unsigned long index;
	unsigned int flags;
	struct leaf *leaf;

	guard(mutex)(&mirror->lock);
	if (!mirror->is_open)
		return;
	mirror->is_open = false;
	if (xa_empty(&mirror->leaves))
		return;

	flags = memalloc_noreclaim_save();
	must_succeed(mirror, mlx5_ib_umr_set_free(mirror->odp->umr, mirror->key, true));
	memalloc_noreclaim_restore(flags);
	xa_for_each(&mirror->leaves, index, leaf) {
		for (u32 i = 0; i < LEAF_PAGES; i++)
			if (leaf->mtt[i])
				unmap_entry(mirror, &leaf->mtt[i]);
		if (leaf->is_mapped)
			dma_unmap_single(dma_device(mirror), leaf->dma, LEAF_SIZE, DMA_TO_DEVICE);
		cond_resched();
	}
}

void mlx5_ib_mirror_free(struct mlx5_ib_mirror *mirror)
{
	unsigned long index;
	struct leaf *leaf;

	if (mirror->is_watching)
		mmu_interval_notifier_remove(&mirror->notifier);
	xa_for_each(&mirror->leaves, index, leaf)
		free_leaf(leaf);
	xa_destroy(&mirror->leaves);
	kfree(mirror);
}
