// SPDX-License-Identifier: GPL-2.0
/*
 * The memory that one function can reach. Without an IOMMU that is a few ranges
 * of RAM. Behind one it is whatever the guest has mapped, often page by page.
 */
#include <errno.h>
#include <search.h>
#include <stdlib.h>

#include "dma_space.h"
#include "held_view.h"

/* 16 GiB in single pages */
#define MAX_RANGES BIT(22)

struct dma_space {
	void *tree;
	size_t count;
	struct dma_range last_found;
};

struct dma_space *dma_space_create(void)
{
	return zalloc(sizeof(struct dma_space));
}

void dma_space_destroy(struct dma_space *space)
{
	tdestroy(space->tree, free);
	free(space);
}

/* Ranges that overlap are equal, so a search finds any that is in the way. */
static int compare(const void *left, const void *right)
{
	const struct dma_range *a = left, *b = right;

	if (a->addr < b->addr)
		return b->addr - a->addr < a->size ? 0 : -1;
	return a->addr - b->addr < b->size ? 0 : 1;
}

static struct dma_range *find(const struct dma_space *space, u64 addr, u64 size)
{
	struct dma_range **node = tfind(&(struct dma_range){ addr, size }, &space->tree, compare);

	return node ? *node : NULL;
}

int dma_add(struct dma_space *space, struct dma_range range)
{
	struct dma_range *copy;

	if (!range.size || range.size - 1 > UINT64_MAX - range.addr)
		return -EINVAL;
	if (find(space, range.addr, range.size))
		return -EEXIST;
	if (space->count == MAX_RANGES)
		return -ENOSPC;

	copy = zalloc(sizeof(*copy));
	*copy = range;
	if (!tsearch(copy, &space->tree, compare))
		die("out of memory");
	space->count++;
	return 0;
}

void dma_remove(struct dma_space *space, u64 addr, u64 size)
{
	struct dma_range *range;

	views_copy_all();
	space->last_found.size = 0;
	while (size && (range = find(space, addr, size))) {
		tdelete(range, &space->tree, compare);
		free(range);
		space->count--;
	}
}

const struct dma_range *dma_find(struct dma_space *space, u64 addr)
{
	const struct dma_range *range;

	if (addr - space->last_found.addr < space->last_found.size)
		return &space->last_found;
	range = find(space, addr, 1);
	if (range)
		space->last_found = *range;
	return range;
}
