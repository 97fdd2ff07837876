// SPDX-License-Identifier: GPL-2.0
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>

#include "../core/function.h"
#include "../core/sim.h"
#include "dma.h"
#include "dma_space.h"
#include "pci.h"

#define MAX_LOGGED_FAULTS 20
#define CACHE_LINE 64

static void count_fault(const struct function *fn, u64 addr, bool write)
{
	if (fn->sim->stats.dma_faults++ < MAX_LOGGED_FAULTS)
		log_line("%s: DMA fault: %#lx is not mapped for %s", function_name(fn), addr,
			 write ? "writing" : "reading");
}

/* Our pointer to the byte at @addr. @len shrinks to the number of contiguous bytes there. */
static u8 *translate(const struct function *fn, u64 addr, u64 *len, bool write)
{
	const struct pci *pci = fn->pci;
	const struct dma_range *range;

	if (!pci_is_master(pci))
		return NULL;
	range = dma_find(pci->dma, addr);
	if (!range || (write && !range->writable)) {
		count_fault(fn, addr, write);
		return NULL;
	}
	*len = MIN(*len, range->size - (addr - range->addr));
	return range->memory + (addr - range->addr);
}

/* One of @to and @from may be set. Behind an IOMMU, neighbouring pages can be far apart. */
static bool transfer(const struct function *fn, u64 addr, u8 *to, const u8 *from, u64 len)
{
	for (u64 done = 0, part; done < len; done += part) {
		u8 *memory;

		part = len - done;
		memory = translate(fn, addr + done, &part, from);
		if (!memory)
			return false;
		if (to)
			memcpy(to + done, memory, part);
		else if (from)
			memmove(memory, from + done, part); /* @from may be a view */
	}
	return true;
}

const u8 *dma_view(const struct function *fn, u64 addr, u64 len)
{
	const struct pci *pci = fn->pci;
	const struct dma_range *range = pci_is_master(pci) ? dma_find(pci->dma, addr) : NULL;

	if (!range || len > range->size - (addr - range->addr))
		return NULL;
	return range->memory + (addr - range->addr);
}

void dma_prefetch_page(const struct function *fn, u64 addr)
{
	const u8 *page = dma_view(fn, addr, ADAPTER_PAGE_SIZE);

	for (size_t at = 0; page && at < ADAPTER_PAGE_SIZE; at += CACHE_LINE)
		__builtin_prefetch(page + at);
}

bool dma_check(const struct function *fn, u64 addr, u64 len)
{
	return transfer(fn, addr, NULL, NULL, len);
}

bool dma_read(const struct function *fn, u64 addr, void *to, size_t len)
{
	return transfer(fn, addr, to, NULL, len);
}

bool dma_write(const struct function *fn, u64 addr, const void *from, size_t len)
{
	return transfer(fn, addr, NULL, from, len);
}

bool dma_publish(const struct function *fn, u64 addr, const u8 *entry, size_t len)
{
	u64 one = 1;
	u8 *last;

	if (!dma_write(fn, addr, entry, len - 1))
		return false;
	last = translate(fn, addr + len - 1, &one, true);
	if (!last)
		return false;
	atomic_store_explicit((_Atomic u8 *)last, entry[len - 1], memory_order_release);
	return true;
}
