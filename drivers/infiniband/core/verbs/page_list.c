// SPDX-License-Identifier: GPL-2.0
/* Describing pinned memory to a card as a list of equal pages, as large as they can be. */
#include <rdma/ib_memory.h>

/* One piece of a range that is contiguous for DMA */
struct extent {
	dma_addr_t addr;
	u64 length;

	struct scatterlist *sg;
	unsigned int entries;
	u64 skip;
	u64 left;
};

static struct extent before_first(const struct ib_umem *umem)
{
	return (struct extent){
		.sg = umem->table->sgl,
		.entries = umem->table->nents,
		.skip = umem->offset,
		.left = umem->length,
	};
}

static bool next_extent(struct extent *at)
{
	at->length = 0;
	for (; at->left && at->entries; at->entries--, at->sg = sg_next(at->sg)) {
		u64 skip = min_t(u64, at->skip, sg_dma_len(at->sg));
		u64 length = min(sg_dma_len(at->sg) - skip, at->left);

		if (!at->length)
			at->addr = sg_dma_address(at->sg) + skip;
		else if (at->addr + at->length != sg_dma_address(at->sg))
			break;
		at->skip -= skip;
		at->left -= length;
		at->length += length;
	}
	return at->length;
}

/**
 * ib_umem_start() - where a range starts, for the card
 * @umem: the range
 *
 * Return: the DMA address of its first byte.
 */
dma_addr_t ib_umem_start(const struct ib_umem *umem)
{
	struct extent at = before_first(umem);

	next_extent(&at);
	return at.addr;
}
EXPORT_SYMBOL_GPL(ib_umem_start);

/**
 * ib_umem_page_shift() - the largest page size that can map a range
 * @umem: the range
 * @iova: the address that its first byte is to have
 * @max_shift: log2 of the card's largest page
 *
 * The first byte must have the same offset in its page on both sides, and the
 * memory may break only between pages. The last page may be partly used.
 *
 * Return: log2 of the size, which may be less than any page that the card has.
 */
u32 ib_umem_page_shift(const struct ib_umem *umem, u64 iova, u32 max_shift)
{
	struct extent at = before_first(umem);
	u64 breaks = BIT_ULL(max_shift);

	next_extent(&at);
	breaks |= iova ^ at.addr;
	for (u64 end = at.addr + at.length; next_extent(&at); end = at.addr + at.length)
		breaks |= end | at.addr;
	return __ffs64(breaks);
}
EXPORT_SYMBOL_GPL(ib_umem_page_shift);

/**
 * ib_umem_count_pages() - the length of a range's page list
 * @umem: the range
 * @shift: at most what ib_umem_page_shift() gave
 *
 * Return: the number of pages.
 */
u64 ib_umem_count_pages(const struct ib_umem *umem, u32 shift)
{
	u64 offset = ib_umem_start(umem) & (BIT_ULL(shift) - 1);

	return ((offset + umem->length - 1) >> shift) + 1;
}
EXPORT_SYMBOL_GPL(ib_umem_count_pages);

/**
 * ib_umem_list_pages() - write a range's page list
 * @umem: the range
 * @shift: as for ib_umem_count_pages()
 * @pages: receives that many addresses
 */
void ib_umem_list_pages(const struct ib_umem *umem, u32 shift, __be64 *pages)
{
	struct extent at = before_first(umem);
	u64 size = BIT_ULL(shift);

	while (next_extent(&at))
		for (u64 page = ALIGN_DOWN(at.addr, size); page < at.addr + at.length; page += size)
			*pages++ = cpu_to_be64(page);
}
EXPORT_SYMBOL_GPL(ib_umem_list_pages);
