// SPDX-License-Identifier: GPL-2.0
/*
 * Host pages that firmware keeps its tables in. It asks for them at bring-up
 * and by event, and a page is freed only once firmware has named it as returned
 * or has been fenced. A PF also supplies the pages of the VFs and SFs that it enables.
 *
 * Pages are counted for each function. As the host's memory fills, those that have the
 * most are refused first: see total_limit().
 */
#include <linux/delay.h>
#include <linux/dma-mapping.h>
#include <linux/mm.h>
#include <linux/noio.h>
#include <linux/slab.h>

#include "dev.h"
#include "fw/eq.h"
#include "fw/pages.h"
#include "workqueue.h"

#define PAGES_PER_COMMAND 512
#define RECLAIM_TIMEOUT (5 * HZ)
#define RECLAIM_POLL_MS 10

/* Inputs and outputs of MANAGE_PAGES have this much before their list of pages. */
#define LIST_OFFSET mlx5_bytes(manage_pages_in)
#define MESSAGE_SIZE(pages) (LIST_OFFSET + (pages) * sizeof(__be64))
static_assert(mlx5_bytes(manage_pages_out) == LIST_OFFSET);

static atomic_long_t total_given;
static atomic_t num_pfs;

/*
 * How many pages all functions together may have, if this one is to get @count more.
 *
 * Three eighths of memory go to whoever asks first. The fourth eighth is split
 * evenly among the PFs, and a PF splits its part between itself and the functions
 * that it may enable. The fifth is for bring-up, after which a function also needs
 * its first queues.
 */
static unsigned long total_limit(const struct mlx5_pages *pages, u64 count)
{
	unsigned long eighth = totalram_pages() / 8;
	unsigned long share = eighth / max(atomic_read(&num_pfs), 1) / pages->share_divisor;
	u64 held = pages->count + count;

	if (held <= 2 * pages->dev->pages.startup)
		return 5 * eighth;
	if (held <= share)
		return 4 * eighth;
	return 3 * eighth;
}

/* MANAGE_PAGES times out only when it counts as lost, and then nobody knows who has its pages. */
static int manage_pages(struct mlx5_pages *pages, void *in, size_t in_len, void *out,
			size_t out_len)
{
	int err;

	mlx5_set(manage_pages_in, in, function_id, pages->function);
	err = mlx5_cmd_execute(pages->dev, MLX5_CMD_OP_MANAGE_PAGES, in, in_len, out, out_len);
	if (err == -ETIMEDOUT)
		mlx5_fence(pages->dev, "firmware has lost a command");
	return err;
}

static void page_free(struct mlx5_core_dev *dev, dma_addr_t addr, struct page *page)
{
	atomic_long_dec(&total_given);
	dma_unmap_page(mlx5_dma_device(dev), addr, PAGE_SIZE, DMA_BIDIRECTIONAL);
	__free_page(page);
}

static int page_alloc(struct mlx5_pages *pages, __be64 *entry)
{
	struct mlx5_core_dev *dev = pages->dev;
	struct device *device = mlx5_dma_device(dev);
	struct page *page;
	dma_addr_t addr;
	int err;

	page = alloc_pages_node(dev_to_node(device),
				GFP_HIGHUSER | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN, 0);
	if (!page)
		return -ENOMEM;
	addr = dma_map_page(device, page, 0, PAGE_SIZE, DMA_BIDIRECTIONAL);
	if (dma_mapping_error(device, addr)) {
		__free_page(page);
		return -ENOMEM;
	}
	atomic_long_inc(&total_given);
	err = xa_insert_irq(&pages->given, addr >> PAGE_SHIFT, page, GFP_KERNEL);
	if (err) {
		page_free(dev, addr, page);
		return err;
	}
	pages->count++;
	*entry = cpu_to_be64(addr);
	return 0;
}

/* Returns how many of the pages firmware really had. */
static u32 free_listed(struct mlx5_pages *pages, const __be64 *list, u32 count)
{
	u32 taken = 0;

	for (u32 i = 0; i < count; i++) {
		u64 addr = be64_to_cpu(list[i]);
		struct page *page = NULL;

		if (PAGE_ALIGNED(addr))
			page = xa_erase_irq(&pages->given, addr >> PAGE_SHIFT);
		if (!page) {
			mlx5_err(pages->dev, "firmware returned a page that it was never given\n");
			continue;
		}
		page_free(pages->dev, addr, page);
		taken++;
	}
	pages->count -= taken;
	return taken;
}

static int give_batch(struct mlx5_pages *pages, u32 count)
{
	void *in __free(kfree) = kzalloc(MESSAGE_SIZE(count), GFP_KERNEL);
	__be32 out[mlx5_words(manage_pages_out)];
	u32 given = 0;
	__be64 *list;
	int err;

	if (!in)
		return -ENOMEM;
	list = in + LIST_OFFSET;
	do
		err = page_alloc(pages, &list[given]);
	while (!err && ++given < count);

	mlx5_set(manage_pages_in, in, op_mod, MLX5_MANAGE_PAGES_IN_OP_MOD_ALLOCATION_SUCCESS);
	mlx5_set(manage_pages_in, in, input_num_entries, count);
	err = err ?: manage_pages(pages, in, MESSAGE_SIZE(count), out, sizeof(out));
	if (err && !mlx5_cmd_outcome_unknown(err))
		free_listed(pages, list, given);
	return err;
}

static int give(struct mlx5_pages *pages, s64 count)
{
	int err = 0;

	for (; count > 0 && !err; count -= PAGES_PER_COMMAND) {
		if (atomic_long_read(&total_given) + count > total_limit(pages, count)) {
			mlx5_err(pages->dev, "function %u has %lu pages; no room for %lld more\n",
				 pages->function, pages->count, count);
			return -ENOMEM;
		}
		err = give_batch(pages, min_t(s64, count, PAGES_PER_COMMAND));
	}
	return err;
}

/* Returns how many pages came back, or an error. */
static int reclaim_batch(struct mlx5_pages *pages, u64 wanted)
{
	u32 count = min_t(u64, wanted, PAGES_PER_COMMAND);
	__be32 in[mlx5_words(manage_pages_in)] = {};
	int err;

	void *out __free(kfree) = kmalloc(MESSAGE_SIZE(count), GFP_KERNEL);

	if (!out)
		return -ENOMEM;
	mlx5_set(manage_pages_in, in, op_mod, MLX5_MANAGE_PAGES_IN_OP_MOD_HCA_RETURN_PAGES);
	mlx5_set(manage_pages_in, in, input_num_entries, count);
	err = manage_pages(pages, in, sizeof(in), out, MESSAGE_SIZE(count));
	if (err)
		return err;
	return free_listed(pages, out + LIST_OFFSET,
			   min(count, mlx5_get(manage_pages_out, out, output_num_entries)));
}

/* Without this, the commands that wait for the pages would wait for ever. */
static void report_allocation_failure(struct mlx5_pages *pages)
{
	__be32 in[mlx5_words(manage_pages_in)] = {};
	__be32 out[mlx5_words(manage_pages_out)];

	mlx5_set(manage_pages_in, in, op_mod, MLX5_MANAGE_PAGES_IN_OP_MOD_ALLOCATION_FAIL);
	manage_pages(pages, in, sizeof(in), out, sizeof(out));
}

static void serve_requests(struct work_struct *work)
{
	struct mlx5_pages *pages = container_of(work, struct mlx5_pages, work);
	s64 offered = atomic64_xchg(&pages->offered, 0);

	guard(noio)();
	if (give(pages, atomic64_xchg(&pages->wanted, 0)))
		report_allocation_failure(pages);

	while (offered > 0 && reclaim_batch(pages, offered) > 0)
		offered -= PAGES_PER_COMMAND;
}

/* Interrupts are off. */
void mlx5_pages_event(struct mlx5_core_dev *dev, const struct mlx5_eqe *eqe)
{
	u16 function = be16_to_cpu(eqe->pages.function);
	s64 count = (s32)be32_to_cpu(eqe->pages.count);
	struct mlx5_pages *pages;

	xa_lock(&dev->function_pages);
	pages = function ? xa_load(&dev->function_pages, function) : &dev->pages;
	if (pages) {
		atomic64_add(abs(count), count > 0 ? &pages->wanted : &pages->offered);
		queue_work(mlx5_pages_wq, &pages->work);
	}
	xa_unlock(&dev->function_pages);

	/* An offer to return pages is harmless: we may just have reclaimed them all. */
	if (!pages && count > 0)
		mlx5_err(dev, "page request for function %u, which is not ours\n", function);
}

static int give_startup_pages(struct mlx5_core_dev *dev, u16 phase)
{
	__be32 in[mlx5_words(query_pages_in)] = {};
	__be32 out[mlx5_words(query_pages_out)];
	int count, err;

	mlx5_set(query_pages_in, in, op_mod, phase);
	err = mlx5_cmd_execute(dev, MLX5_CMD_OP_QUERY_PAGES, in, sizeof(in), out, sizeof(out));
	if (err)
		return err;
	count = max_t(s32, mlx5_get(query_pages_out, out, num_pages), 0);
	dev->pages.startup += count;
	return give(&dev->pages, count);
}

int mlx5_pages_give_boot(struct mlx5_core_dev *dev)
{
	return give_startup_pages(dev, MLX5_QUERY_PAGES_IN_OP_MOD_BOOT_PAGES);
}

int mlx5_pages_give_init(struct mlx5_core_dev *dev)
{
	return give_startup_pages(dev, MLX5_QUERY_PAGES_IN_OP_MOD_INIT_PAGES);
}

static void init_function(struct mlx5_pages *pages, struct mlx5_core_dev *dev, u16 function,
			  u32 num_sharing)
{
	*pages = (struct mlx5_pages){ .dev = dev, .function = function };
	/* A PF keeps half of its part, and its VFs and SFs share the other half. */
	pages->share_divisor = 2 * num_sharing;
	/* No interrupt takes its lock, but lockdep puts it in one class with function_pages. */
	xa_init_flags(&pages->given, XA_FLAGS_LOCK_IRQ);
	INIT_WORK(&pages->work, serve_requests);
}

/* Returns false if firmware keeps some. */
static bool reclaim_all(struct mlx5_pages *pages)
{
	unsigned long deadline = jiffies + RECLAIM_TIMEOUT;

	while (pages->count) {
		int taken = reclaim_batch(pages, pages->count);

		if (taken > 0)
			deadline = jiffies + RECLAIM_TIMEOUT;
		else if (!taken && time_before_eq(jiffies, deadline))
			msleep(RECLAIM_POLL_MS);
		else
			return false;
	}
	return true;
}

static void release_all(struct mlx5_pages *pages)
{
	unsigned long index;
	struct page *page;

	if (!reclaim_all(pages))
		mlx5_fence(pages->dev, "firmware keeps its pages");
	xa_for_each(&pages->given, index, page)
		page_free(pages->dev, (dma_addr_t)index << PAGE_SHIFT, page);
	xa_destroy(&pages->given);
}

/* Call this before enabling @function, one of the @max_functions VFs and SFs of @dev. */
int mlx5_pages_add_function(struct mlx5_core_dev *dev, u16 function, u32 max_functions)
{
	struct mlx5_pages *pages;
	int err;

	if (xa_load(&dev->function_pages, function))
		return 0;
	pages = kzalloc(sizeof(*pages), GFP_KERNEL);
	if (!pages)
		return -ENOMEM;
	init_function(pages, dev, function, max_functions);
	err = xa_insert_irq(&dev->function_pages, function, pages, GFP_KERNEL);
	if (err)
		kfree(pages);
	return err;
}

/* The caller has disabled @pages->work. */
static void free_function(struct mlx5_pages *pages)
{
	xa_erase_irq(&pages->dev->function_pages, pages->function);
	release_all(pages);
	kfree(pages);
}

/*
 * Call this after disabling @function. If firmware keeps some of its pages, we go on
 * tracking them: fencing the PF to get them would stop all its other functions too.
 */
void mlx5_pages_del_function(struct mlx5_core_dev *dev, u16 function)
{
	struct mlx5_pages *pages = xa_load(&dev->function_pages, function);

	disable_work_sync(&pages->work);
	if (reclaim_all(pages) || mlx5_is_fenced(dev)) {
		free_function(pages);
		return;
	}
	mlx5_err(dev, "firmware keeps %lu pages of function %u\n", pages->count, function);
	enable_work(&pages->work);
}

int mlx5_pages_init(struct mlx5_core_dev *dev)
{
	xa_init_flags(&dev->function_pages, XA_FLAGS_LOCK_IRQ);
	init_function(&dev->pages, dev, 0, 1);
	if (dev->kind == MLX5_PF)
		atomic_inc(&num_pfs);
	return 0;
}

void mlx5_pages_stop(struct mlx5_core_dev *dev)
{
	struct mlx5_pages *pages;
	unsigned long function;

	disable_work_sync(&dev->pages.work);
	xa_for_each(&dev->function_pages, function, pages) {
		disable_work_sync(&pages->work);
		free_function(pages);
	}
}

void mlx5_pages_exit(struct mlx5_core_dev *dev)
{
	release_all(&dev->pages);
	if (dev->kind == MLX5_PF)
		atomic_dec(&num_pfs);
}
