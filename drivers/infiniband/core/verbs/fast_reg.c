// SPDX-License-Identifier: GPL-2.0
/*
 * Fast registration. A kernel client makes its regions once, empty. For each I/O it maps a
 * scatter list into one, registers it with a work request, and has it invalidated afterwards.
 */
#include <linux/scatterlist.h>
#include <linux/slab.h>

#include "verbs/objects.h"

struct ib_mr_pool {
	spinlock_t lock; /* protects idle */
	struct ib_mr *idle;
	u32 count;
	struct ib_object *all[];
};

struct request {
	struct ib_pd *pd;
	u32 max_pages;
};

static int build(struct ib_object *object, const struct ib_caller *caller, const void *data)
{
	u32 limit = object->ibdev->attr.limits.max_fast_reg_pages;
	struct ib_mr *mr = container_of(object, struct ib_mr, object);
	const struct request *request = data;
	int err = ib_object_adopt(object, request->pd, "PD");

	if (err)
		return err;
	if (!request->max_pages || request->max_pages > limit)
		return ib_refuse(object->ibdev, -EINVAL, "a region has 1 to %u pages, not %u",
				 limit, request->max_pages);

	mr->pd = request->pd;
	mr->max_pages = request->max_pages;
	return 0;
}

static int build_batch(struct ib_object **objects, u32 count)
{
	return ib_verbs_of(objects[0])->create_fast_mrs(objects, count);
}

static const struct ib_object_type fast_mr_type = {
	.kind = IB_OBJ_MR,
	.size = sizeof(struct ib_mr),
	.resource = IB_RES_MR,
	.build = build,
	.build_batch = build_batch,
};

/**
 * ib_mr_create_fast() - make an empty region for fast registration
 * @caller: a kernel client
 * @pd: its protection domain
 * @max_pages: how many pages of %IB_MR_PAGE_SIZE it must be able to map
 *
 * Context: Sleeps.
 * Return: the region, for ib_object_destroy(), or an error pointer.
 */
struct ib_mr *ib_mr_create_fast(const struct ib_caller *caller, struct ib_pd *pd, u32 max_pages)
{
	return ib_object_create(caller, &fast_mr_type, &(struct request){ pd, max_pages });
}
EXPORT_SYMBOL_GPL(ib_mr_create_fast);

/* Add a buffer to a region that so far ends at DMA address @end, if the whole of it fits. */
static bool append(struct ib_mr *mr, dma_addr_t end, dma_addr_t addr, u32 length)
{
	dma_addr_t page = ALIGN_DOWN(addr, IB_MR_PAGE_SIZE);

	if (!mr->length)
		mr->iova = addr;
	else if (addr == end)
		page = ALIGN(addr, IB_MR_PAGE_SIZE);
	else if (!IS_ALIGNED(addr | end, IB_MR_PAGE_SIZE))
		return false;

	if (ALIGN(addr + length, IB_MR_PAGE_SIZE) - page >
	    (u64)(mr->max_pages - mr->num_pages) * IB_MR_PAGE_SIZE)
		return false;
	for (; page < addr + length; page += IB_MR_PAGE_SIZE)
		ib_verbs_of(&mr->object)->set_mr_page(mr, mr->num_pages++, page);
	mr->length += length;
	return true;
}

/**
 * ib_mr_map_sg() - make a region stand for the start of a scatter list
 * @mr: from ib_mr_create_fast(), and not registered
 * @sgl: mapped for &ib_device.dma_device
 * @nents: the number of mapped entries
 * @offset: the bytes to skip in the first entry
 *
 * A region is a list of pages. So it ends before an entry that would not fit, and at a gap
 * that does not lie between two pages. This sets the region's length, and its address to the
 * DMA address of its first byte. The caller may change that by whole pages. An
 * %IB_WR_REG_MR request then tells the card.
 *
 * Context: Any.
 * Return: how many entries it has mapped, each one whole.
 */
u32 ib_mr_map_sg(struct ib_mr *mr, struct scatterlist *sgl, u32 nents, u32 offset)
{
	struct scatterlist *sg;
	dma_addr_t end = 0;
	u32 i;

	mr->length = 0;
	mr->num_pages = 0;
	for_each_sg(sgl, sg, nents, i) {
		if (offset > sg_dma_len(sg))
			break;
		if (offset < sg_dma_len(sg)) {
			if (!append(mr, end, sg_dma_address(sg) + offset, sg_dma_len(sg) - offset))
				break;
			end = sg_dma_address(sg) + sg_dma_len(sg);
		}
		offset = 0;
	}
	return i;
}
EXPORT_SYMBOL_GPL(ib_mr_map_sg);

/**
 * ib_mr_pool_create() - make regions for fast registration in advance
 * @caller: a kernel client
 * @pd: their protection domain
 * @count: how many
 * @max_pages: as for ib_mr_create_fast()
 *
 * Context: Sleeps.
 * Return: the pool, or an error pointer.
 */
struct ib_mr_pool *ib_mr_pool_create(const struct ib_caller *caller, struct ib_pd *pd, u32 count,
				     u32 max_pages)
{
	struct ib_mr_pool *pool;

	CLASS(ib_noio, scope)(false);
	pool = kvzalloc(struct_size(pool, all, count), GFP_KERNEL);
	if (!pool)
		return ERR_PTR(-ENOMEM);
	spin_lock_init(&pool->lock);

	while (pool->count < count) {
		u32 size = min(count - pool->count, IB_OBJECT_BATCH);
		struct ib_object **batch = pool->all + pool->count;
		int err = ib_objects_create(caller, &fast_mr_type,
					    &(struct request){ pd, max_pages }, batch, size);

		if (err) {
			ib_mr_pool_free(pool);
			return ERR_PTR(err);
		}
		pool->count += size;
	}
	for (u32 i = 0; i < count; i++)
		ib_mr_pool_return(pool, container_of(pool->all[i], struct ib_mr, object));
	return pool;
}
EXPORT_SYMBOL_GPL(ib_mr_pool_create);

/**
 * ib_mr_pool_free() - destroy a pool and all its regions, whether they were returned or not
 * @pool: NULL and error pointers are ignored
 *
 * Context: Sleeps.
 */
void ib_mr_pool_free(struct ib_mr_pool *pool)
{
	if (IS_ERR_OR_NULL(pool))
		return;

	CLASS(ib_noio, scope)(false);
	for (u32 done = 0; done < pool->count; done += IB_OBJECT_BATCH)
		ib_objects_destroy(pool->all + done, min(pool->count - done, IB_OBJECT_BATCH));
	kvfree(pool);
}
EXPORT_SYMBOL_GPL(ib_mr_pool_free);

/**
 * ib_mr_pool_take() - take a region that is not registered
 * @pool: the pool
 *
 * Context: Any.
 * Return: the region, or NULL if all are taken.
 */
struct ib_mr *ib_mr_pool_take(struct ib_mr_pool *pool)
{
	struct ib_mr *mr;

	guard(spinlock_irqsave)(&pool->lock);
	mr = pool->idle;
	if (mr)
		pool->idle = mr->next_in_pool;
	return mr;
}
EXPORT_SYMBOL_GPL(ib_mr_pool_take);

/**
 * ib_mr_pool_return() - give a region back
 * @pool: the pool that it came from
 * @mr: the region, which has been invalidated
 *
 * Context: Any.
 */
void ib_mr_pool_return(struct ib_mr_pool *pool, struct ib_mr *mr)
{
	guard(spinlock_irqsave)(&pool->lock);
	mr->next_in_pool = pool->idle;
	pool->idle = mr;
}
EXPORT_SYMBOL_GPL(ib_mr_pool_return);
