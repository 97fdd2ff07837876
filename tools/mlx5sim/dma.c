// SPDX-License-Identifier: GPL-2.0
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>

#include "card.h"

static u8 *dma_map(const struct function *fn, u64 addr, u64 len)
{
	const struct host *host = fn->card->sim->host;

	if (!pci_is_master(&pci_function(fn)->pci))
		return NULL;

	for (int i = 0; i < HOST_MAX_REGIONS; i++) {
		const struct host_region *ram = &host->ram[i];
		u64 offset = addr - ram->addr;

		if (offset < ram->size && len <= ram->size - offset)
			return ram->memory + offset;
	}
	return NULL;
}

const u8 *dma_view(const struct function *fn, u64 addr, u64 len)
{
	return dma_map(fn, addr, len);
}

bool dma_read(const struct function *fn, u64 addr, void *to, size_t len)
{
	const u8 *from = dma_map(fn, addr, len);

	if (from)
		memcpy(to, from, len);
	return from;
}

bool dma_write(const struct function *fn, u64 addr, const void *from, size_t len)
{
	u8 *to = dma_map(fn, addr, len);

	if (to)
		memcpy(to, from, len);
	return to;
}

bool dma_publish(const struct function *fn, u64 addr, const u8 *entry, size_t len)
{
	u8 *to = dma_map(fn, addr, len);

	if (!to)
		return false;
	memcpy(to, entry, len - 1);
	atomic_store_explicit((_Atomic u8 *)&to[len - 1], entry[len - 1], memory_order_release);
	return true;
}

bool ring_read(const struct function *fn, const struct ring *ring, u32 index, u8 *to, u32 len)
{
	/* Neither a page nor the ring can end inside a piece of this size. */
	u32 piece = MIN(BIT(ring->log_stride), 64);

	for (u32 done = 0; done < len; done += piece)
		if (!dma_read(fn, ring_address(ring, index, done), to + done,
			      MIN(piece, len - done)))
			return false;
	return true;
}
