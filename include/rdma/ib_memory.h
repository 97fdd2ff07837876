/* SPDX-License-Identifier: GPL-2.0 */
/* A process's memory that a card may reach. ib_uverbs pins it, and the core holds it. */
#ifndef _RDMA_IB_MEMORY_H
#define _RDMA_IB_MEMORY_H

#include <linux/scatterlist.h>
#include <rdma/ib_object.h>

/**
 * struct ib_umem - a range of memory that is pinned and mapped for DMA
 * @table: the mapping
 * @offset: where the range starts in @table
 * @length: its length, which is not 0
 * @addr: its address in the process that pinned it
 * @mm: the process that it is charged to; NULL for a dma-buf
 * @writable: the card may write to it
 * @release: Unmap, unpin and free it.
 */
struct ib_umem {
	struct sg_table *table;
	u64 offset;
	u64 length;
	u64 addr;
	struct mm_struct *mm;
	bool writable;
	void (*release)(struct ib_umem *umem);

	/* private: under the device's memory_lock */
	bool kept; /* the card has refused to destroy an object that uses it */
	unsigned int holders; /* objects, and the quarantine */
	struct ib_context *shared_in; /* the context whose doorbell_pages list it, if any */
	struct list_head link; /* in the quarantine */
};

int __must_check ib_umem_hold(struct ib_object *owner, struct ib_umem *umem);
void ib_umem_drop(struct ib_object *owner, struct ib_umem *umem);
struct ib_umem *ib_umem_share_page(struct ib_object *owner, const struct mm_struct *mm, u64 addr);
void ib_umem_offer_page(struct ib_object *owner, struct ib_umem *umem);

/* One piece of a range that is contiguous for DMA, and the way to the next */
struct ib_extent {
	dma_addr_t addr;
	u64 length;

	struct scatterlist *sg;
	unsigned int entries;
	u64 skip;
	u64 left;
};

struct ib_page_walk {
	struct ib_extent extent;
	u64 page; /* the next one, unless it lies past the extent */
	u64 size;
	u64 flags;
};

/* How a card that maps pages of one size can map @umem */
dma_addr_t ib_umem_start(const struct ib_umem *umem);
u32 ib_umem_page_shift(const struct ib_umem *umem, u64 iova, u32 max_shift);
u64 ib_umem_count_pages(const struct ib_umem *umem, u32 shift);
struct ib_page_walk ib_umem_walk_pages(const struct ib_umem *umem, u32 shift, u64 flags);
size_t ib_umem_next_pages(struct ib_page_walk *walk, __be64 *pages, size_t most);

#endif
