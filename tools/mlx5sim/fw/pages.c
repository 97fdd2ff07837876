// SPDX-License-Identifier: GPL-2.0
/*
 * Host pages that firmware keeps its tables in. It asks for some to boot, more
 * to initialise, and by event for more as objects are made. A command that
 * finds no page waits in its slot until the driver has answered.
 */
#include <search.h>
#include <sys/param.h>

#include "command.h"
#include "queue.h"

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
	return fn->fw.pages.held >= BOOT_PAGES;
}

bool pages_cover_init(const struct function *fn)
{
	return fn->fw.pages.held >= pages_needed(0);
}

/* A negative count offers pages back. */
static bool post_request(struct function *fn, int count)
{
	u8 data[EQE_DATA_SIZE] = {};

	fn->card->sim->stats.page_requests++;
	store_be(data + 4, 4, (u32)count);
	return eq_post_async(fn, EVENT_PAGE_REQUEST, 0, data);
}

int pages_reserve_object(struct command *cmd)
{
	struct function *fn = cmd->fn;
	struct pages *pages = &fn->fw.pages;

	if (!object_has_room(fn, cmd->def->object))
		return refuse(cmd, STATUS_LIMIT_EXCEEDED, "every %s is taken",
			      object_type_name(cmd->def->object));
	if (pages->held >= pages_needed(objects_alive(fn) + 1))
		return 0;

	/* A denial fails one command. The next asks again. */
	if (!pages->denied && !pages->requested)
		pages->requested = post_request(fn, PAGE_BATCH);
	pages->denied = false;
	return pages->requested ? STATUS_WAIT_FOR_PAGES :
				  refuse(cmd, STATUS_NO_RESOURCES, "the driver gave no pages");
}

static u32 pages_spare(const struct function *fn)
{
	u32 needed = fn->fw.state == HCA_RUNNING ? pages_needed(objects_alive(fn)) : 0;

	return MAX(fn->fw.pages.held, needed) - needed;
}

void pages_offer_surplus(struct function *fn)
{
	struct pages *pages = &fn->fw.pages;

	if (!pages->offered && pages_spare(fn) >= 2 * PAGE_BATCH)
		pages->offered = post_request(fn, -PAGE_BATCH);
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

static bool page_insert(struct function *fn, u64 addr)
{
	struct pages *pages = &fn->fw.pages;

	if (addr % ADAPTER_PAGE_SIZE || !dma_reachable(fn, addr, ADAPTER_PAGE_SIZE) ||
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

static int accept_pages(struct command *cmd, u64 count)
{
	const u8 *list = AT(manage_pages_in, cmd->in, pas);

	if (count > (cmd->in_len - cmd->def->in_len) / 8)
		return refuse(cmd, STATUS_BAD_INPUT_LENGTH, "the page list is cut short");

	for (u64 i = 0; i < count; i++) {
		if (page_insert(cmd->fn, load_be(list + 8 * i, 8)))
			continue;
		while (i--)
			page_remove(&cmd->fn->fw.pages, load_be(list + 8 * i, 8));
		return refuse(cmd, STATUS_BAD_PARAMETER,
			      "a page is unaligned, not RAM or already given");
	}
	return 0;
}

static int return_pages(struct command *cmd, u64 count)
{
	u8 *list = AT(manage_pages_out, cmd->out, pas);
	struct pages *pages = &cmd->fn->fw.pages;

	if (count > (cmd->out_len - cmd->def->out_len) / 8)
		return refuse(cmd, STATUS_BAD_OUTPUT_LENGTH, "there is no room for the page list");

	count = MIN(count, pages_spare(cmd->fn));
	for (u64 i = 0; i < count; i++) {
		u64 addr = (uintptr_t)(*(void **)pages->tree);

		store_be(list + 8 * i, 8, addr);
		page_remove(pages, addr);
	}
	SET(manage_pages_out, cmd->out, output_num_entries, count);

	pages->offered = false;
	if (cmd->fn->fw.state == HCA_RUNNING)
		pages_offer_surplus(cmd->fn);
	return 0;
}

int cmd_manage_pages(struct command *cmd)
{
	u64 count = GET(manage_pages_in, cmd->in, input_num_entries);
	struct pages *pages = &cmd->fn->fw.pages;

	if (GET(manage_pages_in, cmd->in, function_id))
		return refuse(cmd, STATUS_BAD_PARAMETER, "there are no other functions");

	switch (cmd->op_mod) {
	case MLX5_MANAGE_PAGES_IN_OP_MOD_HCA_RETURN_PAGES:
		return return_pages(cmd, count);
	case MLX5_MANAGE_PAGES_IN_OP_MOD_ALLOCATION_SUCCESS:
		if (accept_pages(cmd, count))
			return refusal(cmd);
		break;
	case MLX5_MANAGE_PAGES_IN_OP_MOD_ALLOCATION_FAIL:
		pages->denied = pages->requested;
		break;
	default:
		return refuse(cmd, STATUS_BAD_OPCODE, "op_mod %#x is not implemented", cmd->op_mod);
	}
	pages->requested = false;
	cmdq_resume(&cmd->fn->cmdq, SLOT_NEEDS_PAGES);
	return 0;
}

int cmd_query_pages(struct command *cmd)
{
	u32 held = cmd->fn->fw.pages.held;
	u32 needed;

	if (cmd->op_mod == MLX5_QUERY_PAGES_IN_OP_MOD_BOOT_PAGES)
		needed = BOOT_PAGES;
	else if (cmd->op_mod == MLX5_QUERY_PAGES_IN_OP_MOD_INIT_PAGES)
		needed = pages_needed(0);
	else
		return refuse(cmd, STATUS_BAD_OPCODE, "op_mod %#x is not implemented", cmd->op_mod);

	SET(query_pages_out, cmd->out, num_pages, MAX(needed, held) - held);
	return 0;
}
