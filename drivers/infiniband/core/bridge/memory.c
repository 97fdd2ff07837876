// SPDX-License-Identifier: GPL-2.0
/* Protection domains, regions for fast registration, and pools of those. */
#include "bridge.h"

#include <linux/noio.h>

/* The list that a client names for a pool holds just this. */
struct bridge_mr_pool {
	struct list_head link;
	struct ib_mr_pool *native;
	struct bridge_mr mrs[];
};

static int fill_pd(struct bridge_pd *pd, unsigned int flags)
{
	pd->native = ib_pd_create(&pd->owner);
	if (IS_ERR(pd->native))
		return PTR_ERR(pd->native);
	pd->abi.local_dma_lkey = pd->native->local_dma_lkey;
	pd->abi.res.id = pd->native->object.res.id;
	if (!(flags & IB_PD_UNSAFE_GLOBAL_RKEY))
		return 0;

	pd->global = ib_mr_create_global(&pd->owner, pd->native);
	if (IS_ERR(pd->global))
		return PTR_ERR(pd->global);
	pd->abi.flags = IB_PD_UNSAFE_GLOBAL_RKEY;
	pd->abi.unsafe_global_rkey = pd->global->key;
	return 0;
}

struct upstream_ib_pd *__ib_alloc_pd(struct upstream_ib_device *device, unsigned int flags,
				     const char *module)
{
	struct bridge_pd *pd = kzalloc(sizeof(*pd), GFP_NOIO);
	int err;

	if (!pd)
		return ERR_PTR(-ENOMEM);
	if (!bridge_device_use(device)) {
		kfree(pd);
		return ERR_PTR(-ENETDOWN);
	}
	pd->abi.device = device;
	pd->owner = bridge_caller(device, module);
	err = fill_pd(pd, flags);
	if (!err)
		return &pd->abi;
	ib_dealloc_pd_user(&pd->abi, NULL);
	return ERR_PTR(bridge_error(device, err));
}
EXPORT_SYMBOL_GPL(__ib_alloc_pd);

int ib_dealloc_pd_user(struct upstream_ib_pd *abi, struct ib_udata *udata)
{
	struct bridge_pd *pd = to_bridge(pd, abi);

	ib_object_destroy(pd->global);
	ib_object_destroy(pd->native);
	bridge_device_unuse(abi->device);
	kfree(pd);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_dealloc_pd_user);

static void pair_mr(struct bridge_mr *mr, struct upstream_ib_pd *pd, struct ib_mr *native)
{
	mr->native = native;
	native->object.data = mr;
	mr->abi.device = pd->device;
	mr->abi.pd = pd;
	mr->abi.type = IB_MR_TYPE_MEM_REG;
	mr->abi.lkey = native->key;
	mr->abi.rkey = native->key;
	mr->abi.res.id = native->object.res.id;
}

struct upstream_ib_mr *ib_alloc_mr(struct upstream_ib_pd *abi, enum ib_mr_type type, u32 max_pages)
{
	struct bridge_pd *pd = to_bridge(pd, abi);
	struct bridge_mr *mr __free(kfree) = NULL;
	struct ib_mr *native;

	if (type != IB_MR_TYPE_MEM_REG)
		return ERR_PTR(-EOPNOTSUPP);
	mr = kzalloc(sizeof(*mr), GFP_NOIO);
	if (!mr)
		return ERR_PTR(-ENOMEM);
	native = ib_mr_create_fast(&pd->owner, pd->native, max_pages);
	if (IS_ERR(native))
		return ERR_CAST(native);
	pair_mr(mr, abi, native);
	return &no_free_ptr(mr)->abi;
}
EXPORT_SYMBOL_GPL(ib_alloc_mr);

int ib_dereg_mr_user(struct upstream_ib_mr *abi, struct ib_udata *udata)
{
	struct bridge_mr *mr = to_bridge(mr, abi);

	ib_object_destroy(mr->native);
	kfree(mr);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_dereg_mr_user);

int ib_map_mr_sg(struct upstream_ib_mr *abi, struct scatterlist *sgl, int nents,
		 unsigned int *offset, unsigned int page_size)
{
	struct ib_mr *native = to_bridge(mr, abi)->native;
	u32 mapped;

	if (page_size != IB_MR_PAGE_SIZE || nents <= 0)
		return -EINVAL;
	mapped = ib_mr_map_sg(native, sgl, nents, offset ? *offset : 0);
	if (mapped && offset)
		*offset = 0;
	abi->iova = native->iova;
	abi->length = native->length;
	abi->page_size = page_size;
	return mapped;
}
EXPORT_SYMBOL_GPL(ib_map_mr_sg);

#if IS_ENABLED(CONFIG_INFINIBAND_VIRT_DMA)
/* Clients' inline code calls this only for a device that does no DMA. 0 is a failure. */
int ib_dma_virt_map_sg(struct upstream_ib_device *device, struct scatterlist *sgl, int nents)
{
	return 0;
}
EXPORT_SYMBOL_GPL(ib_dma_virt_map_sg);
#endif

int ib_mr_pool_init(struct upstream_ib_qp *qp, struct list_head *list, int count,
		    enum ib_mr_type type, u32 max_pages, u32 max_metadata_pages)
{
	struct bridge_pd *pd = to_bridge(pd, qp->pd);
	struct bridge_mr_pool *pool __free(kvfree) = NULL;

	if (type != IB_MR_TYPE_MEM_REG)
		return -EOPNOTSUPP;
	if (count < 0 || !list_empty(list))
		return -EINVAL;

	guard(noio)();
	pool = kvzalloc(struct_size(pool, mrs, count), GFP_KERNEL);
	if (!pool)
		return -ENOMEM;
	pool->native = ib_mr_pool_create(&pd->owner, pd->native, count, max_pages);
	if (IS_ERR(pool->native))
		return PTR_ERR(pool->native);

	for (int i = 0; i < count; i++)
		pair_mr(&pool->mrs[i], qp->pd, ib_mr_pool_take(pool->native));
	for (int i = 0; i < count; i++)
		ib_mr_pool_return(pool->native, pool->mrs[i].native);
	list_add(&no_free_ptr(pool)->link, list);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_mr_pool_init);

static struct bridge_mr_pool *pool_in(struct list_head *list)
{
	return list_first_entry_or_null(list, struct bridge_mr_pool, link);
}

void ib_mr_pool_destroy(struct upstream_ib_qp *qp, struct list_head *list)
{
	struct bridge_mr_pool *pool = pool_in(list);

	if (!pool)
		return;
	list_del(&pool->link);
	ib_mr_pool_free(pool->native);
	kvfree(pool);
}
EXPORT_SYMBOL_GPL(ib_mr_pool_destroy);

struct upstream_ib_mr *ib_mr_pool_get(struct upstream_ib_qp *qp, struct list_head *list)
{
	struct bridge_mr_pool *pool = pool_in(list);
	struct ib_mr *native = pool ? ib_mr_pool_take(pool->native) : NULL;
	struct bridge_mr *mr = native ? native->object.data : NULL;

	return mr ? &mr->abi : NULL;
}
EXPORT_SYMBOL_GPL(ib_mr_pool_get);

void ib_mr_pool_put(struct upstream_ib_qp *qp, struct list_head *list, struct upstream_ib_mr *abi)
{
	ib_mr_pool_return(pool_in(list)->native, to_bridge(mr, abi)->native);
}
EXPORT_SYMBOL_GPL(ib_mr_pool_put);
