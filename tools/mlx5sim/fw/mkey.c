// SPDX-License-Identifier: GPL-2.0
/* The commands that make and describe memory keys. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../base/ifc.h"
#include "../core/function.h"
#include "../pci/dma.h"
#include "command.h"
#include "firmware.h"
#include "limits.h"
#include "memic.h"
#include "mkey.h"
#include "ring.h"
#include "uctx.h"

/* Enough for 128 GiB of the smallest pages. */
#define MAX_MTT_OCTWORDS BIT(24)

/* Linux's header has no names for these. */
#define MKEY_UMEM_ID \
	((struct bits){ IFC_BIT(create_mkey_in, translations_octword_actual_size) + 0x20, 32 })
#define MKEY_UMEM_OFFSET ((struct bits){ MKEY_UMEM_ID.bit + 0x20, 64 })

#define ACCESS_BITS ((struct bits){ IFC_BIT(mkc, a), 5 })

struct mkey_attrs mkey_attrs_from(const u8 *context)
{
	return (struct mkey_attrs){
		.start = GET(mkc, context, start_addr),
		.len = GET(mkc, context, len),
		.pd = GET(mkc, context, pd),
		.qpn = GET(mkc, context, qpn),
		.variant = GET(mkc, context, mkey_7_0),
		.access = field_get(context, ACCESS_BITS),
		.log_page = GET(mkc, context, log_page_size),
		.length64 = GET(mkc, context, length64),
		.free = GET(mkc, context, free),
		.en_rinval = GET(mkc, context, en_rinval),
		.small_fence = GET(mkc, context, small_fence_on_rdma_read_response),
		.relaxed_read = GET(mkc, context, relaxed_ordering_read),
		.relaxed_write = GET(mkc, context, relaxed_ordering_write),
	};
}

u8 *mkey_table_at(struct mkey *mkey, u32 first, u32 count)
{
	size_t had = mkey->octwords, needed = MAX(first + count, 1);

	if (needed > had) {
		mkey->table = resize_array(mkey->table, needed, OCTWORD);
		memset(mkey->table + had * OCTWORD, 0, (needed - had) * OCTWORD);
		mkey->octwords = needed;
	}
	return mkey->table + (size_t)first * OCTWORD;
}

/* An entry that starts with eight zero bytes is padding, whether it is an MTT or a KLM. */
static u64 count_translations(const struct mkey *mkey)
{
	size_t stride = mkey->mode == MLX5_MKC_ACCESS_MODE_MTT ? MTT_ENTRY_SIZE : OCTWORD;
	u64 count = 0;

	for (size_t at = 0; at < (size_t)mkey->octwords * OCTWORD; at += stride)
		if (load_be(mkey->table + at, 8))
			count++;
	return count;
}

u64 mkeys_count_translations(const struct function *fn)
{
	const struct object_table *table = &fn->fw->objects[OBJ_MKEY];
	u64 count = 0;

	for (u32 slot = 0; slot < table->capacity; slot++)
		if (table->slots[slot])
			count += count_translations((const struct mkey *)table->slots[slot]);
	return count;
}

static void mkey_release(struct object *object)
{
	free(container_of(object, struct mkey, object)->table);
}

const char *mkey_check_mtts(const struct mkey_attrs *attrs, u64 octwords)
{
	u64 last = attrs->start + attrs->len - 1;
	u64 mtts = octwords * OCTWORD / MTT_ENTRY_SIZE;

	if (attrs->log_page < ADAPTER_PAGE_SHIFT)
		return "the page size is too small";
	if (attrs->free || !attrs->len || attrs->length64)
		return NULL;
	if (last < attrs->start)
		return "the region wraps around";
	if ((last >> attrs->log_page) - (attrs->start >> attrs->log_page) >= mtts)
		return "the pages do not cover the region";
	return NULL;
}

void mkey_set_attrs(struct mkey *mkey, const struct mkey_attrs *attrs)
{
	struct object **pd = &mkey->object.holds.objects[0];

	(*pd)->users--;
	*pd = object_find(mkey->object.fn, OBJ_PD, attrs->pd);
	(*pd)->users++;
	mkey->attrs = *attrs;
}

static int check_mode(struct command *cmd, u8 mode, u64 room)
{
	const u8 *context = AT(create_mkey_in, cmd->in, memory_key_mkey_entry);
	bool is_indirect = mode == MLX5_MKC_ACCESS_MODE_KLMS || mode == MLX5_MKC_ACCESS_MODE_KSM;
	bool in_umem = GET(create_mkey_in, cmd->in, mkey_umem_valid);

	if ((mode > MLX5_MKC_ACCESS_MODE_KSM && mode != MLX5_MKC_ACCESS_MODE_MEMIC) ||
	    GET(mkc, context, bsf_en))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x35b816,
			      "that kind of key is not implemented");
	if (in_umem ? mode != MLX5_MKC_ACCESS_MODE_MTT : uid_is_user(cmd->uid) && !is_indirect)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x9c04b7,
			      "a user's key lists other keys, or the pages of a umem");
	if (room > (mode == MLX5_MKC_ACCESS_MODE_KLMS ? BIT(LOG_MAX_KLMS) : MAX_MTT_OCTWORDS))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xd4f069,
			      "the translation table is too large");
	return 0;
}

static struct mkey *add_mkey(struct command *cmd, const struct mkey_attrs *attrs, u8 mode, u64 room)
{
	struct mkey *mkey = object_create(cmd, sizeof(*mkey));

	mkey->object.release = mkey_release;
	mkey->attrs = *attrs;
	mkey->mode = mode;
	mkey->umr_en = GET(create_mkey_in, cmd->in, memory_key_mkey_entry.umr_en);
	mkey->max_octwords = room;
	return mkey;
}

static int create_in_umem(struct command *cmd, struct mkey_attrs *attrs)
{
	bool writes = attrs->access & (LOCAL_WRITE | REMOTE_WRITE | REMOTE_ATOMIC);
	struct ring memory = {};
	u64 count;
	u8 *table;

	if (umem_map(cmd, field_get(cmd->in, MKEY_UMEM_ID), field_get(cmd->in, MKEY_UMEM_OFFSET),
		     attrs->len, writes, &memory))
		return refusal(cmd);
	if (attrs->length64 || attrs->start % BIT_ULL(memory.log_page) != memory.offset) {
		free(memory.pages);
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x71ea5c,
			      "the key's start and its memory's differ within a page");
	}

	attrs->log_page = memory.log_page;
	count = howmany(memory.offset + attrs->len, BIT_ULL(memory.log_page));
	table = mkey_table_at(add_mkey(cmd, attrs, MLX5_MKC_ACCESS_MODE_MTT, 0), 0,
			      howmany(count * MTT_ENTRY_SIZE, OCTWORD));
	for (u64 i = 0; i < count; i++)
		store_be(table + i * MTT_ENTRY_SIZE, MTT_ENTRY_SIZE,
			 memory.pages[i] | MTT_READ | (writes ? MTT_WRITE : 0));
	free(memory.pages);
	return 0;
}

/* Unless the command has pg_access, its pages are all present, whatever their flags say. */
static void fill_table(const struct command *cmd, struct mkey *mkey, u64 octwords)
{
	u8 *table = memcpy(mkey_table_at(mkey, 0, octwords), cmd->in + cmd->def->in_len,
			   octwords * OCTWORD);

	if (mkey->mode != MLX5_MKC_ACCESS_MODE_MTT || GET(create_mkey_in, cmd->in, pg_access))
		return;
	for (u64 at = 0; at < octwords * OCTWORD; at += MTT_ENTRY_SIZE)
		table[at + MTT_ENTRY_SIZE - 1] |= MTT_READ | MTT_WRITE;
}

int cmd_create_mkey(struct command *cmd)
{
	const u8 *context = AT(create_mkey_in, cmd->in, memory_key_mkey_entry);
	u8 mode = GET(mkc, context, access_mode_4_2) << 2 | GET(mkc, context, access_mode_1_0);
	u64 given = GET(create_mkey_in, cmd->in, translations_octword_actual_size);
	u64 room = GET(mkc, context, translations_octword_size);
	struct mkey_attrs attrs = mkey_attrs_from(context);
	const char *reason;

	if (check_mode(cmd, mode, room) || !object_hold(cmd, OBJ_PD, attrs.pd))
		return refusal(cmd);
	if (GET(create_mkey_in, cmd->in, mkey_umem_valid))
		return create_in_umem(cmd, &attrs);
	if (mode == MLX5_MKC_ACCESS_MODE_MEMIC && memic_hold(cmd, attrs.start, attrs.len))
		return refusal(cmd);
	if (given > room)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x2e7a90,
			      "the list is longer than its table");
	if (given > (cmd->in_len - cmd->def->in_len) / OCTWORD)
		return refuse(cmd, STATUS_BAD_INPUT_LENGTH, 0x759018,
			      "the translation table is cut short");
	reason = mode == MLX5_MKC_ACCESS_MODE_MTT ? mkey_check_mtts(&attrs, given) : NULL;
	if (reason)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xf387d5, "bad MTTs: %s", reason);

	fill_table(cmd, add_mkey(cmd, &attrs, mode, room), given);
	return 0;
}

int cmd_query_mkey(struct command *cmd)
{
	u8 *context = AT(query_mkey_out, cmd->out, memory_key_mkey_entry);
	u8 *list = AT(query_mkey_out, cmd->out, bsf0_klm0_pas_mtt0_1);
	size_t room = (cmd->out + cmd->out_len - list) / OCTWORD;
	const struct mkey *mkey = cmd->object;
	const struct mkey_attrs *attrs = &mkey->attrs;

	SET(mkc, context, start_addr, attrs->start);
	SET(mkc, context, len, attrs->len);
	SET(mkc, context, pd, attrs->pd);
	SET(mkc, context, qpn, attrs->qpn);
	SET(mkc, context, mkey_7_0, attrs->variant);
	field_set(context, ACCESS_BITS, attrs->access);
	SET(mkc, context, log_page_size, attrs->log_page);
	SET(mkc, context, length64, attrs->length64);
	SET(mkc, context, free, attrs->free);
	SET(mkc, context, en_rinval, attrs->en_rinval);
	SET(mkc, context, small_fence_on_rdma_read_response, attrs->small_fence);
	SET(mkc, context, relaxed_ordering_read, attrs->relaxed_read);
	SET(mkc, context, relaxed_ordering_write, attrs->relaxed_write);
	SET(mkc, context, access_mode_1_0, mkey->mode);
	SET(mkc, context, access_mode_4_2, mkey->mode >> 2);
	SET(mkc, context, umr_en, mkey->umr_en);
	SET(mkc, context, translations_octword_size, mkey->max_octwords);
	/* Bus addresses are no business of a process. */
	if (mkey->mode != MLX5_MKC_ACCESS_MODE_MTT || !uid_is_user(cmd->uid))
		memcpy(list, mkey->table, MIN(mkey->octwords, room) * OCTWORD);
	return 0;
}

int cmd_query_special_contexts(struct command *cmd)
{
	SET(query_special_contexts_out, cmd->out, resd_lkey, RESERVED_LKEY);
	SET(query_special_contexts_out, cmd->out, dump_fill_mkey, DUMP_FILL_KEY);
	SET(query_special_contexts_out, cmd->out, null_mkey, NULL_KEY);
	return 0;
}
