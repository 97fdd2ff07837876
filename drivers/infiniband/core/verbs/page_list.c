// SPDX-License-Identifier: GPL-2.0
/* Describing pinned memory to a card as a list of equal pages, as large as they can be. */
#include <rdma/ib_memory.h>

static struct ib_extent before_first(const struct ib_umem *umem)
{
	return (struct ib_extent){
		.sg = umem->table->sgl,
		.entries = umem->table->nents,
		.skip = umem->offset,
		.left = umem->length,
	};
}

static bool next_extent(struct ib_extent *at)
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
	struct ib_extent at = before_first(umem);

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
	struct ib_extent at = before_first(umem);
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
 * ib_umem_walk_pages() - begin to write a range's page list
 * @umem: the range
 * @shift: as for ib_umem_count_pages()
 * @flags: low bits to set in each address
 *
 * Return: the state for ib_umem_next_pages().
 */
struct ib_page_walk ib_umem_walk_pages(const struct ib_umem *umem, u32 shift, u64 flags)
{
	return (struct ib_page_walk){ before_first(umem), .size = BIT_ULL(shift), .flags = flags };
}
EXPORT_SYMBOL_GPL(ib_umem_walk_pages);

/**
 * ib_umem_next_pages() - write the next part of a page list
 * @walk: how far it has come
 * @pages: receives the addresses
 * @most: how many it has room for
 *
 * Return: how many were written, which is 0 at the end.
 */
size_t ib_umem_next_pages(struct ib_page_walk *walk, __be64 *pages, size_t most)
{
	u64 page = walk->page, size = walk->size, flags = walk->flags;
	struct ib_extent *at = &walk->extent;
	size_t count = 0;

	while (count < most) {
		if (page >= at->addr + at->length) {
			if (!next_extent(at))
				break;
			page = ALIGN_DOWN(at->addr, size);
		}
		pages[count++] = cpu_to_be64(page | flags);
		page += size;
	}
	walk->page = page;
	return count;
}
EXPORT_SYMBOL_GPL(ib_umem_next_pages);
