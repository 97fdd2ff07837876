// SPDX-License-Identifier: GPL-2.0
/* Pinning a process's own pages, within its RLIMIT_MEMLOCK. */
#include <linux/dma-mapping.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "memory.h"

#define BATCH (PAGE_SIZE / sizeof(struct page *))

/* The process and the card use the memory at once, so it is never handed from one to the other. */
#define MAP_ATTRS DMA_ATTR_SKIP_CPU_SYNC

struct pinned_pages {
	struct ib_umem umem;
	struct sg_append_table list;
	struct device *mapped_for;
	unsigned long charged;
};

static enum dma_data_direction direction(const struct ib_umem *umem)
{
	return umem->writable ? DMA_BIDIRECTIONAL : DMA_TO_DEVICE;
}

static void release_pages_of(struct ib_umem *umem)
{
	struct pinned_pages *pinned = container_of(umem, struct pinned_pages, umem);
	struct scatterlist *sg;
	unsigned int i;

	if (pinned->mapped_for)
		dma_unmap_sgtable(pinned->mapped_for, umem->table, direction(umem), MAP_ATTRS);
	for_each_sgtable_sg(umem->table, sg, i) {
		unpin_user_page_range_dirty_lock(sg_page(sg), sg->length >> PAGE_SHIFT,
						 umem->writable && pinned->mapped_for);
		cond_resched();
	}
	sg_free_append_table(&pinned->list);
	atomic64_sub(pinned->charged, &umem->mm->pinned_vm);
	mmdrop(umem->mm);
	kfree(pinned);
}

/* The charge stands even when this fails. */
static int charge(struct pinned_pages *pinned, unsigned long count)
{
	u64 total = atomic64_add_return(count, &current->mm->pinned_vm);

	pinned->charged = count;
	if (total <= rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT || capable(CAP_IPC_LOCK))
		return 0;
	return rlimit(RLIMIT_MEMLOCK) ? -ENOMEM : -EPERM;
}

/* Neighbouring pages share an entry, so a huge page costs one. */
static int pin_all(struct pinned_pages *pinned, struct device *dma_dev, unsigned long left)
{
	unsigned int flags = FOLL_LONGTERM | (pinned->umem.writable ? FOLL_WRITE : 0);
	struct page **batch __free(kfree) = kmalloc_array(min(left, BATCH), sizeof(*batch),
							  GFP_KERNEL);
	unsigned long addr = pinned->umem.addr & PAGE_MASK;

	if (!batch)
		return -ENOMEM;
	while (left) {
		int count = pin_user_pages_fast(addr, min(left, BATCH), flags, batch);
		int err;

		if (count <= 0)
			return count ?: -EFAULT;
		addr += count * PAGE_SIZE;
		left -= count;
		err = sg_alloc_append_table_from_pages(&pinned->list, batch, count, 0,
						       count * PAGE_SIZE,
						       dma_get_max_seg_size(dma_dev), left,
						       GFP_KERNEL_ACCOUNT);
		if (err) {
			unpin_user_pages(batch, count);
			return err;
		}
		cond_resched();
	}
	return 0;
}

struct ib_umem *uverbs_pin_pages(struct device *dma_dev, u64 addr, u64 length, bool writable)
{
	struct pinned_pages *pinned;
	unsigned long count;
	u64 end;
	int err;

	if (!length || check_add_overflow(addr, length, &end) || PAGE_ALIGN(end) < end)
		return ERR_PTR(-EINVAL);
	count = PFN_UP(end) - PFN_DOWN(addr);
	if (count > UINT_MAX)
		return ERR_PTR(-EINVAL);

	pinned = kzalloc(sizeof(*pinned), GFP_KERNEL_ACCOUNT);
	if (!pinned)
		return ERR_PTR(-ENOMEM);
	pinned->umem = (struct ib_umem){
		.table = &pinned->list.sgt,
		.offset = offset_in_page(addr),
		.length = length,
		.addr = addr,
		.writable = writable,
		.release = release_pages_of,
		.mm = current->mm,
	};
	mmgrab(current->mm);

	err = charge(pinned, count) ?: pin_all(pinned, dma_dev, count);
	if (!err)
		err = dma_map_sgtable(dma_dev, pinned->umem.table, direction(&pinned->umem),
				      MAP_ATTRS);
	if (err) {
		release_pages_of(&pinned->umem);
		return ERR_PTR(err);
	}
	pinned->mapped_for = dma_dev;
	return &pinned->umem;
}
