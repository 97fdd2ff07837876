// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "../base/ifc.h"
#include "../pci/dma.h"
#include "command.h"
#include "mkey.h"
#include "ring.h"
#include "uctx.h"

struct uctx {
	struct object object;
	u32 caps;
};

struct umem {
	struct object object;
	u64 offset; /* into its first page */
	u64 count;
	u8 log_page;
	bool writable;
	u64 pages[];
};

int cmd_create_uctx(struct command *cmd)
{
	u32 caps = GET(create_uctx_in, cmd->in, uctx.cap);
	struct uctx *uctx;

	if (caps & ~UCTX_RAW_TX)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x5d13a7, "those rights are not offered");
	uctx = object_create(cmd, sizeof(*uctx));
	uctx->caps = caps;
	return 0;
}

int check_raw_rights(struct command *cmd)
{
	const struct uctx *uctx = object_find(cmd->fn, OBJ_UCTX, cmd->uid);

	if (uctx && !(uctx->caps & UCTX_RAW_TX))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xa83c6e,
			      "the user context has no right to raw Ethernet");
	return 0;
}

int cmd_create_umem(struct command *cmd)
{
	const u8 *context = AT(create_umem_in, cmd->in, umem);
	const u8 *list = AT(umem, context, mtt);
	u8 log_page = ADAPTER_PAGE_SHIFT + GET(umem, context, log_page_size);
	u64 count = GET(umem, context, num_of_mtt);
	struct umem *umem;

	if (!uid_is_user(cmd->uid))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x2c9e51, "a umem needs a user context");
	if (log_page > MAX_LOG_PAGE || GET(umem, context, page_offset) >> log_page ||
	    GET(umem, context, ats))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xe4706b, "the pages are not possible");
	if (!count || count > (u64)(cmd->in + cmd->in_len - list) / MTT_ENTRY_SIZE)
		return refuse(cmd, STATUS_BAD_INPUT_LENGTH, 0x91b8d2, "the pages are cut short");

	umem = object_create(cmd, sizeof(*umem) + count * sizeof(*umem->pages));
	umem->offset = GET(umem, context, page_offset);
	umem->count = count;
	umem->log_page = log_page;
	umem->writable = true;
	for (u64 i = 0; i < count; i++) {
		u64 entry = load_be(list + i * MTT_ENTRY_SIZE, MTT_ENTRY_SIZE);

		umem->pages[i] = entry & ~MTT_FLAGS;
		umem->writable &= !!(entry & MTT_WRITE);
	}
	return 0;
}

int umem_map(struct command *cmd, u32 id, u64 offset, u64 bytes, bool writes, struct ring *ring)
{
	const struct umem *umem = object_hold(cmd, OBJ_UMEM, id);
	u64 size, first, count;

	if (!umem)
		return refusal(cmd);
	size = (umem->count << umem->log_page) - umem->offset;
	if (!bytes || offset > size || bytes > size - offset)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x37f5c9,
			      "the range passes the umem's end");
	if (writes && !umem->writable)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xcb2084, "the umem is not writable");

	offset += umem->offset;
	first = offset >> umem->log_page;
	count = ((offset + bytes - 1) >> umem->log_page) - first + 1;
	ring->log_page = umem->log_page;
	ring->offset = offset - (first << umem->log_page);
	ring->pages = memcpy(zalloc(count * sizeof(*ring->pages)), umem->pages + first,
			     count * sizeof(*ring->pages));
	return 0;
}
