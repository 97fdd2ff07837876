// SPDX-License-Identifier: GPL-2.0
/* Reading the entries of a queue in guest memory. */
#include <string.h>
#include <sys/param.h>

#include "../pci/dma.h"
#include "ring.h"

bool ring_read(const struct function *fn, const struct ring *ring, u32 index, u8 *to, u32 len)
{
	/*
	 * Reading by strides of at most 64 bytes means that no read crosses a page or the
	 * ring's end.
	 */
	u32 piece = MIN(BIT(ring->log_stride), 64);

	if (ring->copy && index == ring->copy_index)
		return memcpy(to, ring->copy, len);
	for (u32 done = 0; done < len; done += piece)
		if (!dma_read(fn, ring_address(ring, index, done), to + done,
			      MIN(piece, len - done)))
			return false;
	return true;
}

u16 ring_posted_receives(const struct function *fn, const struct ring *ring, u64 doorbell_record,
			 u16 consumed)
{
	u8 counter[4];
	u16 posted;

	if (!ring->pages || !dma_read(fn, doorbell_record, counter, sizeof(counter)))
		return 0;
	posted = load_be(counter, sizeof(counter)) - consumed;
	return posted <= BIT(ring->log_size) ? posted : 0;
}
