// SPDX-License-Identifier: GPL-2.0
/*
 * Host pages that firmware keeps its tables in. It asks for some to boot, more
 * to initialise, and by event for more as objects are made. A command that
 * finds no page waits in its slot until the driver has answered. The pages of a
 * VF or SF all come by event, from the driver of its PF.
 */
#include <search.h>
#include <sys/param.h>

#include "../base/ifc.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../pci/dma.h"
#include "cmdq.h"
#include "command.h"
#include "eq.h"
#include "firmware.h"
#include "object.h"
#include "pages.h"

#define BOOT_PAGES 4
#define INIT_PAGES 128
#define OBJECTS_IN_INIT_PAGES 64
#define OBJECTS_PER_PAGE 2
#define PAGE_BATCH 32

static u32 pages_needed(u32 objects)
{
	u32 extra = MAX(objects, OBJECTS_IN_INIT_PAGES) - OBJECTS_IN_INIT_PAGES;

	return BOOT_PAGES + INIT_PAGES + howmany(extra, OBJECTS_PER_PAGE);
}

bool pages_cover_boot(const struct function *fn)
{
	return fn->kind != PF || fn->fw->pages.held >= BOOT_PAGES;
}

/* A negative count offers pages back. */
static bool post_request(struct function *fn, int count)
{
	bool to_pf = fn->kind != PF;
	u8 data[EQE_DATA_SIZE] = {};

	fn->sim->stats.page_requests++;
	store_be(data + 2, 2, to_pf ? fn->id : 0);
	store_be(data + 4, 4, (u32)count);
	return eq_post_async(to_pf ? fn->pf : fn, EVENT_PAGE_REQUEST, 0, data);
}

/* If the driver has just said that it has no pages, this command fails. The next one asks again. */
static int wait_for_pages(struct command *cmd, u32 count)
{
	struct pages *pages = &cmd->fn->fw->pages;

	if (!pages->denied && !pages->requested)
		pages->requested = post_request(cmd->fn, (int)count);
	pages->denied = false;
	return pages->requested ?
		       STATUS_WAIT_FOR_PAGES :
		       refuse(cmd, STATUS_NO_RESOURCES, 0x71e033, "the driver gave no pages");
}

int pages_reserve_init(struct command *cmd)
{
	u32 held = cmd->fn->fw->pages.held;

	if (held >= pages_needed(0))
		return 0;
	if (cmd->fn->kind != PF)
		return wait_for_pages(cmd, pages_needed(0) - held);
	return refuse(cmd, STATUS_NO_RESOURCES, 0xfd16bd, "the init pages are missing");
}

int pages_reserve_object(struct command *cmd)
{
	struct function *fn = cmd->fn;

	if (!object_has_room(fn, cmd->def->object))
		return refuse(cmd, STATUS_LIMIT_EXCEEDED, 0x454bbe, "every %s is taken",
			      object_type_name(cmd->def->object));
	if (fn->fw->pages.held >= pages_needed(objects_alive(fn) + 1))
		return 0;
	return wait_for_pages(cmd, PAGE_BATCH);
}

static u32 pages_spare(const struct function *fn)
{
	u32 needed = fn->fw->state == HCA_RUNNING ? pages_needed(objects_alive(fn)) : 0;

	return MAX(fn->fw->pages.held, needed) - needed;
}

/* Upstream's driver does not ask for the pages of a VF that it disables, but waits for this. */
void pages_offer_surplus(struct function *fn)
{
	struct pages *pages = &fn->fw->pages;
	int spare = (int)pages_spare(fn);

	if (pages->offered)
		return;
	if (fn->fw->state == HCA_RUNNING && spare >= 2 * PAGE_BATCH)
		pages->offered = post_request(fn, -PAGE_BATCH);
	else if (fn->fw->state == HCA_DISABLED && spare)
		pages->offered = post_request(fn, -spare);
}

/* The address itself is the tree's key. Nothing follows it as a pointer. */
static void *page_key(u64 addr)
{
	return (void *)(uintptr_t)addr;
}

static int compare_keys(const void *a, const void *b)
{
	return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void keep_key(void *key)
{
}

void pages_forget(struct pages *pages)
{
	tdestroy(pages->tree, keep_key);
	*pages = (struct pages){};
}

static bool page_insert(struct command *cmd, struct pages *pages, u64 addr)
{
	if (addr % ADAPTER_PAGE_SIZE || !dma_check(cmd->fn, addr, ADAPTER_PAGE_SIZE) ||
	    tfind(page_key(addr), &pages->tree, compare_keys))
		return false;
	if (!tsearch(page_key(addr), &pages->tree, compare_keys))
		die("out of memory");
	pages->held++;
	return true;
}

static void page_remove(struct pages *pages, u64 addr)
{
	tdelete(page_key(addr), &pages->tree, compare_keys);
	pages->held--;
}

static int accept_pages(struct command *cmd, struct pages *pages, u64 count)
{
	const u8 *list = AT(manage_pages_in, cmd->in, pas);

	if (count > (cmd->in_len - cmd->def->in_len) / 8)
		return refuse(cmd, STATUS_BAD_INPUT_LENGTH, 0x7bef28, "the page list is cut short");

	for (u64 i = 0; i < count; i++) {
		if (page_insert(cmd, pages, load_be(list + 8 * i, 8)))
			continue;
		while (i--)
			page_remove(pages, load_be(list + 8 * i, 8));
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xf8fa22,
			      "a page is unaligned, not RAM or already given");
	}
	return 0;
}

static int return_pages(struct command *cmd, struct function *fn, u64 count)
{
	u8 *list = AT(manage_pages_out, cmd->out, pas);
	struct pages *pages = &fn->fw->pages;

	if (count > (cmd->out_len - cmd->def->out_len) / 8)
		return refuse(cmd, STATUS_BAD_OUTPUT_LENGTH, 0x1fe189,
			      "there is no room for the page list");

	count = MIN(count, pages_spare(fn));
	for (u64 i = 0; i < count; i++) {
		u64 addr = (uintptr_t)(*(void **)pages->tree);

		store_be(list + 8 * i, 8, addr);
		page_remove(pages, addr);
	}
	SET(manage_pages_out, cmd->out, output_num_entries, count);

	pages->offered = false;
	pages_offer_surplus(fn);
	return 0;
}

int cmd_manage_pages(struct command *cmd)
{
	struct function *fn = named_function(cmd, GET(manage_pages_in, cmd->in, function_id));
	u64 count = GET(manage_pages_in, cmd->in, input_num_entries);
	struct pages *pages;

	if (!fn)
		return refusal(cmd);
	if (cmd->fn->kind != PF)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xac5d79,
			      "another driver supplies those pages");

	pages = &fn->fw->pages;
	switch (cmd->op_mod) {
	case MLX5_MANAGE_PAGES_IN_OP_MOD_HCA_RETURN_PAGES:
		return return_pages(cmd, fn, count);
	case MLX5_MANAGE_PAGES_IN_OP_MOD_ALLOCATION_SUCCESS:
		if (accept_pages(cmd, pages, count))
			return refusal(cmd);
		break;
	case MLX5_MANAGE_PAGES_IN_OP_MOD_ALLOCATION_FAIL:
		pages->denied = pages->requested;
		break;
	default:
		return refuse(cmd, STATUS_BAD_OPCODE, 0xa5c9a6, "op_mod %#x is not implemented",
			      cmd->op_mod);
	}
	pages->requested = false;
	cmdq_resume(fn->cmdq, SLOT_NEEDS_PAGES);
	return 0;
}

int cmd_query_pages(struct command *cmd)
{
	u32 held = cmd->fn->fw->pages.held;
	u32 needed;

	if (cmd->op_mod == MLX5_QUERY_PAGES_IN_OP_MOD_BOOT_PAGES)
		needed = BOOT_PAGES;
	else if (cmd->op_mod == MLX5_QUERY_PAGES_IN_OP_MOD_INIT_PAGES)
		needed = pages_needed(0);
	else
		return refuse(cmd, STATUS_BAD_OPCODE, 0x146b21, "op_mod %#x is not implemented",
			      cmd->op_mod);

	if (cmd->fn->kind == PF)
		SET(query_pages_out, cmd->out, num_pages, MAX(needed, held) - held);
	return 0;
}
