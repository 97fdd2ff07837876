// SPDX-License-Identifier: GPL-2.0
/*
 * Device memory, which firmware calls MEMIC. It lies in the BAR, and a process maps whole pages of
 * it, so no two allocations share one.
 */
#include <linux/cleanup.h>
#include <linux/io.h>

#include "mr.h"

#define LOG_UNIT 6U

#define memic_cap(info, field) mlx5_get(device_mem_cap, (info)->memic_caps, field)

static u32 total_pages(const struct mlx5_info *info)
{
	return min(memic_cap(info, memic_bar_size) >> PAGE_SHIFT, MLX5_IB_MAX_DM_PAGES);
}

u64 mlx5_ib_dm_size(const struct mlx5_info *info)
{
	if (!memic_cap(info, memic))
		return 0;
	return min_t(u64, memic_cap(info, max_memic_size), PFN_PHYS(total_pages(info)));
}

static bool take_pages(struct mlx5_ib_dev *dev, struct mlx5_ib_dm *dm, u32 from, u32 pages)
{
	u32 total = total_pages(dev->info);

	guard(spinlock)(&dev->dm_lock);
	dm->first_page = bitmap_find_next_zero_area(dev->dm_pages, total, from, pages, 0);
	if (dm->first_page >= total)
		return false;
	bitmap_set(dev->dm_pages, dm->first_page, pages);
	dm->pages = pages;
	return true;
}

static void return_pages(struct mlx5_ib_dev *dev, struct mlx5_ib_dm *dm)
{
	guard(spinlock)(&dev->dm_lock);
	if (dm->pages)
		bitmap_clear(dev->dm_pages, dm->first_page, dm->pages);
	dm->pages = 0;
}

static u64 range_start(const struct mlx5_ib_dev *dev, const struct mlx5_ib_dm *dm)
{
	return mlx5_get64(device_mem_cap, dev->info->memic_caps, memic_bar_start_addr) +
	       PFN_PHYS(dm->first_page);
}

/* Returns -EAGAIN if firmware has given some of the pages to another function. */
static int alloc_in_firmware(struct mlx5_ib_dev *dev, struct mlx5_ib_dm *dm)
{
	__be32 in[mlx5_words(alloc_memic_in)] = {};
	__be32 out[mlx5_words(alloc_memic_out)];
	int err;

	mlx5_set64(alloc_memic_in, in, range_start_addr, range_start(dev, dm));
	mlx5_set(alloc_memic_in, in, range_size, PFN_PHYS(dm->pages));
	mlx5_set(alloc_memic_in, in, memic_size, ALIGN(dm->base.length, BIT(LOG_UNIT)));
	mlx5_set(alloc_memic_in, in, log_memic_addr_alignment,
		 max(dm->base.log_align, LOG_UNIT) - LOG_UNIT);
	err = mlx5_cmd_execute_quietly(dev->core, MLX5_CMD_OP_ALLOC_MEMIC, in, sizeof(in), out,
				       sizeof(out));
	if (mlx5_ib_fw_note(&dm->base.object, &dm->fw, MLX5_CMD_OP_ALLOC_MEMIC, err))
		return err;
	mlx5_cmd_undo_prepare(&dm->undo, MLX5_CMD_OP_ALLOC_MEMIC, in);
	mlx5_cmd_undo_complete(&dm->undo, out);
	dm->offset = mlx5_get64(alloc_memic_out, out, memic_start_addr);
	return 0;
}

/* Firmware leaves there what the last owner wrote. */
static int clear(const struct uverbs_mapping *mapping)
{
	size_t size = PFN_PHYS(mapping->pages);
	void __iomem *memory = ioremap_wc(mapping->addr, size);

	if (!memory)
		return -ENOMEM;
	for (size_t at = 0; at < size; at += sizeof(u64))
		__raw_writeq(0, memory + at);
	/* The zeros must be on the card before anything else can read there. */
	wmb();
	readl(memory);
	iounmap(memory);
	return 0;
}

int mlx5_ib_create_dm(struct ib_dm *base)
{
	struct mlx5_ib_dm *dm = container_of(base, struct mlx5_ib_dm, base);
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&base->object);
	u32 most_align = LOG_UNIT + memic_cap(dev->info, log_max_memic_addr_alignment);
	int err = -EAGAIN;

	if (base->log_align > most_align)
		return ib_refuse(&dev->ibdev, -EINVAL, "log_align_req is at most %u", most_align);
	for (u32 from = 0; err == -EAGAIN; from = dm->first_page + 1) {
		return_pages(dev, dm);
		if (!take_pages(dev, dm, from, PFN_UP(base->length)))
			return ib_refuse(&dev->ibdev, -ENOMEM, "device memory is used up");
		err = alloc_in_firmware(dev, dm);
	}
	if (err)
		return err;

	dm->mapping = (struct uverbs_mapping){
		.addr = mlx5_bar_addr(dev->core, range_start(dev, dm), PFN_PHYS(dm->pages)),
		.pages = dm->pages,
		.combines_writes = true,
	};
	if (!dm->mapping.addr || (dm->offset & PAGE_MASK) != range_start(dev, dm))
		return -EIO;
	return clear(&dm->mapping);
}

static int stop_dm(struct ib_object *object)
{
	struct mlx5_ib_dm *dm = container_of(object, struct mlx5_ib_dm, base.object);

	uverbs_mmap_remove(object, &dm->mapping);
	if (!dm->fw.destroy_opcode)
		return 0;
	return mlx5_ib_fw_destroyed(object, &dm->fw,
				    mlx5_cmd_undo_run(mlx5_ib_dev_of(object)->core, &dm->undo,
						      false));
}

/* If firmware has kept the pages, it will refuse them to the next who asks. */
static void cleanup_dm(struct ib_object *object)
{
	return_pages(mlx5_ib_dev_of(object), container_of(object, struct mlx5_ib_dm, base.object));
}

const struct ib_object_ops mlx5_ib_dm_ops = { sizeof(struct mlx5_ib_dm), stop_dm, cleanup_dm };
