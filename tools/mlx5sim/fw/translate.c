// SPDX-License-Identifier: GPL-2.0
/* From a key and an address to guest memory. */
#include <string.h>
#include <sys/param.h>

#include "../base/ifc.h"
#include "../core/function.h"
#include "../pci/dma.h"
#include "../pci/held_view.h"
#include "firmware.h"
#include "limits.h"
#include "memic.h"
#include "translate.h"

/* Byte offsets in the header of a repeat block, and in each of its entries */
enum {
	REPEAT_CYCLE_LEN = 0,
	REPEAT_COUNT = 8,
	REPEAT_NUM_ENTRIES = 14,
	REPEAT_STRIDE = 0,
	REPEAT_LEN = 2,
};

/* One of @to and @from is set, and moves on as bytes are copied. */
struct copy {
	const struct accessor *who;
	u8 *to;
	const u8 *from;
	u64 view_len; /* a piece of this length is not copied, but pointed at by @view */
	const u8 *view;
};

static struct mkey *find_valid(const struct accessor *who, u32 key)
{
	struct mkey *mkey = object_find(who->fn, OBJ_MKEY, mkey_index(key));

	if (!mkey || mkey->attrs.free || mkey->attrs.variant != (u8)key ||
	    mkey->attrs.pd != who->pd || (mkey->attrs.qpn != ANY_QP && mkey->attrs.qpn != who->qpn))
		return NULL;
	return mkey;
}

/* A key in device memory starts at address 0, and its start says where that is. */
static u64 offset_in(const struct mkey *mkey, u64 addr)
{
	return mkey->mode == MLX5_MKC_ACCESS_MODE_MEMIC ? addr : addr - mkey->attrs.start;
}

static const struct mkey *find_covering(const struct accessor *who, struct sge sge,
					enum mkey_access access)
{
	static const struct mkey all_memory = { .mode = MLX5_MKC_ACCESS_MODE_PA };
	const struct mkey *mkey = find_valid(who, sge.key);
	u64 offset;

	if (((sge.key == RESERVED_LKEY && who->rlky) || sge.key == DUMP_FILL_KEY) &&
	    access & (LOCAL_READ | LOCAL_WRITE))
		return &all_memory;
	if (!mkey || !(mkey->attrs.access & access))
		return NULL;
	if (mkey->attrs.length64)
		return mkey;
	offset = offset_in(mkey, sge.addr);
	return offset <= mkey->attrs.len && sge.len <= mkey->attrs.len - offset ? mkey : NULL;
}

static bool copy_physical(struct copy *copy, u64 addr, u64 len)
{
	const u8 *view = len && len == copy->view_len ? dma_view(copy->who->fn, addr, len) : NULL;

	if (view) {
		copy->view = view;
		return true;
	}
	if (copy->to) {
		copy->to += len;
		return dma_read(copy->who->fn, addr, copy->to - len, len);
	}
	copy->from += len;
	return dma_write(copy->who->fn, addr, copy->from - len, len);
}

static bool miss_page(const struct copy *copy)
{
	copy->who->fn->fw->missed_page = true;
	return false;
}

/* With no @bytes, a read gives zeros and a write is dropped. */
static bool copy_on_card(struct copy *copy, u8 *bytes, u64 len)
{
	if (copy->to)
		copy->to = (u8 *)(bytes ? memcpy(copy->to, bytes, len) : memset(copy->to, 0, len)) +
			   len;
	else if (bytes)
		memcpy(bytes, copy->from, len);
	if (copy->from)
		copy->from += len;
	return true;
}

/* Returns false if the table ends before @offset. */
static bool find_mtt(const struct mkey *mkey, u64 offset, u64 *mtt)
{
	u64 index = offset >> mkey->attrs.log_page;

	if (index >= (u64)mkey->octwords * OCTWORD / MTT_ENTRY_SIZE)
		return false;
	*mtt = load_be(mkey->table + index * MTT_ENTRY_SIZE, MTT_ENTRY_SIZE);
	return true;
}

/*
 * The next packet will probably want the next page. That lies elsewhere in the host's memory, so
 * the processor would not fetch it ahead by itself.
 */
static void prefetch_next_page(const struct copy *copy, const struct mkey *mkey, u64 offset,
			       u64 len)
{
	u64 next = roundup(offset + len, ADAPTER_PAGE_SIZE), mtt;

	if (offset % ADAPTER_PAGE_SIZE + len >= ADAPTER_PAGE_SIZE && find_mtt(mkey, next, &mtt))
		dma_prefetch_page(copy->who->fn,
				  (mtt & ~MTT_FLAGS) + next % BIT_ULL(mkey->attrs.log_page));
}

/* A region's offset in its first page is that of its start address. */
static bool copy_pages(struct copy *copy, const struct mkey *mkey, u64 offset, u64 len)
{
	u64 page_size = BIT_ULL(mkey->attrs.log_page);

	offset += mkey->attrs.start % page_size;
	prefetch_next_page(copy, mkey, offset, len);
	while (len) {
		u64 within = offset % page_size, part = MIN(len, page_size - within), page;

		if (!find_mtt(mkey, offset, &page))
			return false;
		if (!(page & (copy->to ? MTT_READ : MTT_WRITE)))
			return miss_page(copy);
		if (!copy_physical(copy, (page & ~MTT_FLAGS) + within, part))
			return false;
		offset += part;
		len -= part;
	}
	return true;
}

/* A place in an indirect key: @offset counts from the start of entry @klm, or of the key. */
struct position {
	size_t klm;
	u64 offset;
};

/*
 * These three find the range of another key that starts at a place. It is empty if none does.
 * KLMs differ in length, so @at keeps the entry found, and the next search goes on from there.
 */
static struct sge find_in_klms(const struct mkey *mkey, struct position *at)
{
	for (; at->klm < mkey->octwords; at->klm++) {
		struct sge part = sge_from(mkey->table + at->klm * OCTWORD);

		if (at->offset < part.len)
			return (struct sge){ part.key, part.addr + at->offset,
					     part.len - at->offset };
		at->offset -= part.len;
	}
	return (struct sge){};
}

/* Unlike a page, the first entry begins at the key's start address, however that is aligned. */
static struct sge find_in_ksms(const struct mkey *mkey, u64 offset)
{
	u64 size = BIT_ULL(mkey->attrs.log_page);
	struct sge part;

	if (offset / size >= mkey->octwords)
		return (struct sge){};
	part = sge_from(mkey->table + offset / size * OCTWORD);
	return (struct sge){ part.key, part.addr + offset % size, size - offset % size };
}

/* Each cycle takes a piece from each entry, a stride further on than the cycle before. */
static struct sge find_in_repeat_block(const struct mkey *mkey, u64 offset)
{
	u64 cycle_len = load_be(mkey->table + REPEAT_CYCLE_LEN, 4);
	u64 entries = MIN(load_be(mkey->table + REPEAT_NUM_ENTRIES, 2), mkey->octwords - 1);
	u64 cycle;

	if (!cycle_len || offset / cycle_len >= load_be(mkey->table + REPEAT_COUNT, 4))
		return (struct sge){};
	cycle = offset / cycle_len;
	offset %= cycle_len;
	for (size_t i = 1; i <= entries; i++) {
		const u8 *entry = mkey->table + i * OCTWORD;
		u64 skip = cycle * load_be(entry + REPEAT_STRIDE, 2) + offset;
		u64 len = load_be(entry + REPEAT_LEN, 2);
		struct sge part = sge_from(entry);

		if (offset < len)
			return (struct sge){ part.key, part.addr + skip, len - offset };
		offset -= len;
	}
	return (struct sge){};
}

static struct sge find_part(const struct mkey *mkey, struct position *at)
{
	if (mkey->mode == MLX5_MKC_ACCESS_MODE_KSM)
		return find_in_ksms(mkey, at->offset);
	if (sge_from(mkey->table).key == REPEAT_BLOCK_KEY)
		return find_in_repeat_block(mkey, at->offset);
	return find_in_klms(mkey, at);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_INDIRECTION */
static bool copy_sge(struct copy *copy, struct sge sge, enum mkey_access access, int depth)
{
	const struct mkey *mkey = find_covering(copy->who, sge, access);
	u64 offset;

	copy->who->fn->fw->missed_page = false;
	if (!mkey)
		return depth && sge.key == NULL_KEY ? miss_page(copy) : false;
	if (sge.key == DUMP_FILL_KEY)
		return copy_on_card(copy, NULL, sge.len);
	if (mkey->mode == MLX5_MKC_ACCESS_MODE_PA)
		return copy_physical(copy, sge.addr, sge.len);
	offset = offset_in(mkey, sge.addr);
	if (mkey->mode == MLX5_MKC_ACCESS_MODE_MTT)
		return copy_pages(copy, mkey, offset, sge.len);
	if (mkey->mode == MLX5_MKC_ACCESS_MODE_MEMIC) {
		u8 *bytes = memic_at(copy->who->fn, mkey->attrs.start + offset, sge.len);

		return bytes && copy_on_card(copy, bytes, sge.len);
	}

	for (struct position at = { .offset = offset }; sge.len && depth < MAX_INDIRECTION;) {
		struct sge part = find_part(mkey, &at);

		part.len = MIN(part.len, sge.len);
		if (!part.len ||
		    !copy_sge(copy, part, copy->to ? LOCAL_READ : LOCAL_WRITE, depth + 1))
			return false;
		sge.len -= part.len;
		at.offset += part.len;
	}
	return !sge.len;
}

bool mkey_allows(const struct accessor *who, struct sge sge, enum mkey_access access)
{
	return !sge.len || find_covering(who, sge, access);
}

bool mkey_read(const struct accessor *who, struct sge sge, enum mkey_access access, void *to)
{
	return !sge.len || copy_sge(&(struct copy){ who, .to = to }, sge, access, 0);
}

const u8 *mkey_view(const struct accessor *who, struct sge sge, enum mkey_access access, u8 *room)
{
	struct copy copy = { who, .to = room, .view_len = sge.len, .view = room };

	return !sge.len || copy_sge(&copy, sge, access, 0) ? copy.view : NULL;
}

bool mkey_write(const struct accessor *who, struct sge sge, enum mkey_access access,
		const void *from)
{
	return !sge.len || copy_sge(&(struct copy){ who, .from = from }, sge, access, 0);
}

bool mkey_invalidate(const struct accessor *who, u32 key)
{
	struct mkey *mkey = find_valid(who, key);

	if (!mkey || !mkey->attrs.en_rinval)
		return false;
	views_copy_all();
	mkey->attrs.free = true;
	mkey->attrs.qpn = ANY_QP;
	return true;
}
