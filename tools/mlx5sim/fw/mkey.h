/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Memory keys (mkeys), through which all data moves. An lkey or rkey is an mkey's index,
 * followed by an 8-bit variant that its owner chose.
 *
 * An mkey is physical (PA), has a table of page addresses (MTTs), or is indirect: each of its
 * KLMs gives a key, an address and a length. KSMs are the same with one length for all, and a
 * repeat block interleaves its ranges. The last kind lies in device memory (MEMIC).
 */
#ifndef MLX5SIM_FW_MKEY_H
#define MLX5SIM_FW_MKEY_H

#include "object.h"

struct command;
struct function;

#define RESERVED_LKEY 0x200
#define DUMP_FILL_KEY 0x300 /* reads as zeros, and forgets what is written */
#define REPEAT_BLOCK_KEY 0x400 /* in the first KLM, it says that the list is a repeat block */
#define NULL_KEY 0x500 /* no page of it is ever present */
#define TERMINATOR_LKEY 0x100 /* ends a scatter list early */

#define OCTWORD 16 /* translation tables are measured in these */
#define MTT_ENTRY_SIZE 8
#define MTT_READ BIT(0)
#define MTT_WRITE BIT(1)
#define MTT_FLAGS 0xffULL
#define ANY_QP 0xffffff

/* Access flags, in the order of their bits in the mkey context */
enum mkey_access {
	LOCAL_READ = BIT(0),
	LOCAL_WRITE = BIT(1),
	REMOTE_READ = BIT(2),
	REMOTE_WRITE = BIT(3),
	REMOTE_ATOMIC = BIT(4),
};

/* What a UMR work request can change. */
struct mkey_attrs {
	u64 start;
	u64 len;
	u32 pd;
	u32 qpn;
	u8 variant;
	u8 access;
	u8 log_page;
	bool length64;
	bool free;
	bool en_rinval;
	bool small_fence; /* on read responses, which the model always sends in order */
	bool relaxed_read;
	bool relaxed_write;
};

struct mkey {
	struct object object; /* the first that it holds is its PD */
	struct mkey_attrs attrs;
	u8 mode;
	bool umr_en;
	u32 max_octwords;
	u32 octwords;
	u8 *table; /* MTTs, KLMs or KSMs, as the driver wrote them */
};

static inline u32 mkey_index(u32 key)
{
	return key >> 8;
}

struct mkey_attrs mkey_attrs_from(const u8 *context);

/* The PD in @attrs must exist. */
void mkey_set_attrs(struct mkey *mkey, const struct mkey_attrs *attrs);
/* Returns why a table of @octwords MTTs cannot serve @attrs, or NULL if it can. */
const char *mkey_check_mtts(const struct mkey_attrs *attrs, u64 octwords);
/* How many MTTs and KLMs the mkeys of @fn hold */
u64 mkeys_count_translations(const struct function *fn);

/* Make room for @count octwords at @first, which the caller has checked, and return it. */
u8 *mkey_table_at(struct mkey *mkey, u32 first, u32 count);

int cmd_create_mkey(struct command *cmd);
int cmd_query_mkey(struct command *cmd);
int cmd_query_special_contexts(struct command *cmd);

#endif
