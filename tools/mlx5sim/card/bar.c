// SPDX-License-Identifier: GPL-2.0
/*
 * BAR 0: the init segment, the MSI-X table, then user access regions (UARs),
 * which are pages of doorbells, and device memory. Registers are big-endian,
 * but for the MSI-X table.
 */
#include <byteswap.h>
#include <string.h>

#include "../core/function.h"
#include "../fw/child.h"
#include "../fw/cq.h"
#include "../fw/eq.h"
#include "../fw/memic.h"
#include "../fw/object.h"
#include "../fw/queue.h"
#include "../pci/dma.h"
#include "../pci/endpoint.h"
#include "bar.h"
#include "blueflame.h"
#include "init_segment.h"

enum {
	UAR_CQ_ARM = 0x20,
	UAR_EQ_ARM = 0x40,
	UAR_EQ_UPDATE = 0x48,
	UAR_SEND = 0x800,
};

static bool uar_write(struct function *fn, u32 uar, u32 offset, u32 len, u64 value)
{
	if (len == sizeof(u32) && (offset == UAR_EQ_ARM || offset == UAR_EQ_UPDATE))
		return eq_doorbell(fn, uar, bswap_32(value), offset == UAR_EQ_ARM);
	if (len == sizeof(u64) && offset == UAR_CQ_ARM)
		return cq_doorbell(fn, uar, bswap_64(value));
	if (len != sizeof(u64) || offset < UAR_SEND)
		return false;
	send_register_write(fn, uar, offset, value);
	return true;
}

static bool access_ok(const struct function *fn, u64 offset, u32 len)
{
	return pci_decodes_memory(fn->pci) && !fn->pf_settings->revoked && offset < bar_size(fn) &&
	       (len == 1 || len == 2 || len == 4 || len == 8) && offset % len == 0;
}

static u32 read_word(struct function *fn, u32 offset)
{
	return bswap_32(init_segment_read(fn, offset));
}

u64 bar_read(struct function *fn, u64 offset, u32 len)
{
	const u8 *memic = memic_at(fn, offset, len);
	u64 value = 0;

	if (!access_ok(fn, offset, len))
		return UINT64_MAX;
	if (memic) {
		memcpy(&value, memic, len);
		return value;
	}
	if (len == sizeof(u64))
		return read_word(fn, offset) | (u64)read_word(fn, offset + 4) << 32;
	return read_word(fn, offset & ~3) >> offset % 4 * 8 & (BIT_ULL(len * 8) - 1);
}

void bar_write(struct function *fn, u64 offset, u32 len, u64 value)
{
	u8 *memic = memic_at(fn, offset, len);
	u32 page = offset / ADAPTER_PAGE_SIZE;

	if (!access_ok(fn, offset, len))
		return;
	if (memic) {
		memcpy(memic, &value, len);
		return;
	}
	if (page >= FIRST_UAR) {
		if (!uar_write(fn, page, offset % ADAPTER_PAGE_SIZE, len, value))
			count_bad_doorbell(fn);
		return;
	}
	for (; len >= sizeof(u32); len -= 4, offset += 4, value >>= 32)
		init_segment_write(fn, offset, bswap_32(value));
}
