/* SPDX-License-Identifier: GPL-2.0 */
/* Access to guest memory through an lkey or rkey. */
#ifndef MLX5SIM_FW_TRANSLATE_H
#define MLX5SIM_FW_TRANSLATE_H

#include "mkey.h"

struct function;

/* The queue on whose behalf memory is touched. */
struct accessor {
	struct function *fn;
	u32 pd;
	u32 qpn;
	bool rlky; /* it may use the reserved lkey, and so any bus address */
};

/* A scatter/gather entry: @len bytes at @addr, as the lkey or rkey @key sees them */
struct sge {
	u32 key;
	u64 addr;
	u64 len;
};

/* A data segment and a KLM have the same 16-byte layout. */
static inline struct sge sge_from(const u8 *segment)
{
	return (struct sge){
		.len = load_be(segment, 4),
		.key = load_be(segment + 4, 4),
		.addr = load_be(segment + 8, 8),
	};
}

/*
 * Each checks the key, its PD, the bounds and @access. An SGE of length 0 always passes. A
 * copy that fails may have moved some of the bytes, and firmware.missed_page says why.
 */
bool mkey_allows(const struct accessor *who, struct sge sge, enum mkey_access access);
bool mkey_read(const struct accessor *who, struct sge sge, enum mkey_access access, void *to);
bool mkey_write(const struct accessor *who, struct sge sge, enum mkey_access access,
		const void *from);

/* As mkey_read(), but bytes that lie in one piece stay in the guest's memory. NULL on failure. */
const u8 *mkey_view(const struct accessor *who, struct sge sge, enum mkey_access access, u8 *room);

/* Free the mkey for a SEND_WITH_INV. Returns false unless it is valid and has en_rinval. */
bool mkey_invalidate(const struct accessor *who, u32 key);

#endif
