// SPDX-License-Identifier: GPL-2.0
/* An allocation is not cleared: it has what its last owner left there. */
#include <sys/param.h>

#include "../base/ifc.h"
#include "../core/function.h"
#include "../pci/pci.h"
#include "command.h"
#include "firmware.h"
#include "memic.h"
#include "resource.h"

#define LOG_MEMIC_UNIT 6
#define MAX_LOG_ALIGNMENT 6 /* in those units */

struct memic {
	struct object object;
	u64 start;
	u64 len;
};

void memic_caps(u8 *caps)
{
	SET(device_mem_cap, caps, memic, 1);
	SET(device_mem_cap, caps, log_min_memic_alloc_size, LOG_MEMIC_UNIT);
	SET(device_mem_cap, caps, log_max_memic_addr_alignment, MAX_LOG_ALIGNMENT);
	SET(device_mem_cap, caps, memic_bar_start_addr, MEMIC_OFFSET);
	SET(device_mem_cap, caps, memic_bar_size, MEMIC_SIZE);
	SET(device_mem_cap, caps, max_memic_size, MEMIC_SIZE);
}

static bool is_within(u64 start, u64 len, u64 outer_start, u64 outer_len)
{
	return start - outer_start <= outer_len && len <= outer_len - (start - outer_start);
}

u8 *memic_at(struct function *fn, u64 offset, u64 len)
{
	if (fn->kind != PF || !is_within(offset, len, MEMIC_OFFSET, MEMIC_SIZE))
		return NULL;
	if (!fn->fw->memic)
		fn->fw->memic = zalloc(MEMIC_SIZE);
	return fn->fw->memic + (offset - MEMIC_OFFSET);
}

static struct memic *find_overlap(const struct function *fn, u64 start, u64 len)
{
	const struct object_table *table = &fn->fw->objects[OBJ_MEMIC];

	for (u32 slot = 0; slot < table->capacity; slot++) {
		struct memic *memic = (struct memic *)table->slots[slot];

		if (memic && start < memic->start + memic->len && memic->start < start + len)
			return memic;
	}
	return NULL;
}

int memic_hold(struct command *cmd, u64 start, u64 len)
{
	const struct memic *memic = find_overlap(cmd->fn, start, 1);

	if (!memic || !is_within(start, len, memic->start, memic->len))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x68d4f1, "that memory is not allocated");
	object_hold(cmd, OBJ_MEMIC, memic->object.id);
	return refusal(cmd);
}

/* The driver says where it may lie. The model takes the first aligned place there. */
int cmd_alloc_memic(struct command *cmd)
{
	u64 log_alignment = GET(alloc_memic_in, cmd->in, log_memic_addr_alignment);
	u64 range = GET(alloc_memic_in, cmd->in, range_start_addr);
	u64 range_size = GET(alloc_memic_in, cmd->in, range_size);
	u64 len = GET(alloc_memic_in, cmd->in, memic_size), start;
	struct memic *memic;

	if (!len || len % BIT(LOG_MEMIC_UNIT) || log_alignment > MAX_LOG_ALIGNMENT ||
	    !is_within(range, range_size, MEMIC_OFFSET, MEMIC_SIZE))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xb05a3d,
			      "the size or the range is wrong");
	start = roundup(range, BIT_ULL(LOG_MEMIC_UNIT + log_alignment));
	if (!is_within(start, len, range, range_size) || find_overlap(cmd->fn, start, len))
		return refuse(cmd, STATUS_NO_RESOURCES, 0x4ae197, "the range has no room");

	memic = object_create(cmd, sizeof(*memic));
	memic->start = start;
	memic->len = len;
	SET(alloc_memic_out, cmd->out, memic_start_addr, start);
	return 0;
}

int cmd_dealloc_memic(struct command *cmd)
{
	u64 start = GET(dealloc_memic_in, cmd->in, memic_start_addr);
	struct memic *memic = find_overlap(cmd->fn, start, 1);

	if (!memic || memic->start != start ||
	    memic->len != GET(dealloc_memic_in, cmd->in, memic_size))
		return refuse(cmd, STATUS_BAD_RESOURCE, 0xf7c326, "there is no such allocation");
	return object_destroy(cmd, &memic->object);
}
