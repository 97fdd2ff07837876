// SPDX-License-Identifier: GPL-2.0
/* Memory regions other than for fast registration, and memory windows. */
#include <linux/module.h>
#include <linux/sched/mm.h>
#include <linux/uaccess.h>

#include "verbs/objects.h"
#include "verbs/umem.h"

#define REMOTE_WRITES (IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC)
#define ABSENT_ACCESS (IB_UVERBS_ACCESS_FLUSH_GLOBAL | IB_UVERBS_ACCESS_FLUSH_PERSISTENT)
#define KNOWN_ACCESS                                                                           \
	(IB_ACCESS_ANY_WRITE | ABSENT_ACCESS | IB_ACCESS_REMOTE_READ |                         \
	 IB_UVERBS_ACCESS_ON_DEMAND | IB_UVERBS_ACCESS_ZERO_BASED | IB_UVERBS_ACCESS_HUGETLB | \
	 IB_UVERBS_ACCESS_OPTIONAL_RANGE)

static int check_on_demand(struct ib_device *ibdev, const struct ib_mr_attr *attr)
{
	bool is_implicit = attr->length == U64_MAX;

	if (!(ibdev->attr.limits.odp.regions & (is_implicit ? IB_ODP_IMPLICIT : IB_ODP_EXPLICIT)))
		return ib_refuse(ibdev, -EOPNOTSUPP, "the device has no such on-demand paging");
	if (!attr->mm)
		return ib_refuse(ibdev, -EINVAL, "only a process's own memory is paged on demand");
	if (is_implicit ? attr->start : !access_ok(u64_to_user_ptr(attr->start), attr->length))
		return ib_refuse(ibdev, -EINVAL, "the region is not in the address space");
	if (offset_in_page(attr->start ^ attr->iova))
		return ib_refuse(ibdev, -EINVAL, "the address and the iova differ within a page");
	return 0;
}

static int check_in_dm(struct ib_device *ibdev, const struct ib_mr_attr *attr)
{
	if (!(attr->access & IB_UVERBS_ACCESS_ZERO_BASED))
		return ib_refuse(ibdev, -EINVAL, "a region of device memory is zero-based");
	if (attr->start > attr->dm->length || attr->length > attr->dm->length - attr->start)
		return ib_refuse(ibdev, -EINVAL, "the region passes the end of its device memory");
	return 0;
}

/* This does not look at the memory, so a bad request can be refused before any is pinned. */
int ib_mr_check(struct ib_device *ibdev, const struct ib_mr_attr *attr)
{
	if (attr->access & ~KNOWN_ACCESS)
		return ib_refuse(ibdev, -EINVAL, "unknown access flags %#x",
				 attr->access & ~KNOWN_ACCESS);
	if (attr->access & REMOTE_WRITES && !(attr->access & IB_ACCESS_LOCAL_WRITE))
		return ib_refuse(ibdev, -EINVAL, "remote writes and atomics need LOCAL_WRITE");
	if (attr->access & ABSENT_ACCESS)
		return ib_refuse(ibdev, -EOPNOTSUPP, "there is no flush");
	/* A region of device memory may be empty, which rdma-core's tests rely on. */
	if (attr->length ? attr->iova + (attr->length - 1) < attr->iova : !attr->dm)
		return ib_refuse(ibdev, -EINVAL, "the region is empty, or its addresses wrap");
	if (attr->access & IB_UVERBS_ACCESS_ON_DEMAND)
		return check_on_demand(ibdev, attr);
	return attr->dm ? check_in_dm(ibdev, attr) : 0;
}
EXPORT_SYMBOL_GPL(ib_mr_check);

struct mr_request {
	const struct ib_mr_attr *attr;
	bool *took_memory;
};

static int build_mr(struct ib_object *object, const struct ib_caller *caller, const void *data)
{
	struct ib_mr *mr = container_of(object, struct ib_mr, object);
	const struct mr_request *request = data;
	const struct ib_mr_attr *attr = request->attr;
	int err = attr->memory ? ib_umem_hold(object, attr->memory) : 0;

	if (err)
		return err;
	*request->took_memory = true;

	err = ib_mr_check(object->ibdev, attr) ?: ib_object_adopt(object, attr->pd, "PD");
	if (!err && attr->dm)
		err = ib_object_adopt(object, attr->dm, "device memory");
	if (err)
		return err;
	if (attr->access & IB_UVERBS_ACCESS_ON_DEMAND) {
		mr->mm = attr->mm;
		mmgrab(mr->mm);
	}
	mr->pd = attr->pd;
	mr->dm = attr->dm;
	mr->start = attr->start;
	mr->memory = attr->memory;
	mr->iova = attr->iova;
	mr->length = attr->length;
	mr->access = attr->access;
	return ib_verbs_of(object)->create_mr(mr);
}

static void cleanup_mr(struct ib_object *object)
{
	struct ib_mr *mr = container_of(object, struct ib_mr, object);

	if (mr->mm)
		mmdrop(mr->mm);
}

static const struct ib_object_type mr_type = {
	.kind = IB_OBJ_MR,
	.size = sizeof(struct ib_mr),
	.resource = IB_RES_MR,
	.build = build_mr,
	.cleanup = cleanup_mr,
};

/* The memory is newly pinned, or another region's. After a failure, new memory is released. */
struct ib_mr *ib_mr_create(const struct ib_caller *caller, const struct ib_mr_attr *attr)
{
	bool took_memory = false;
	struct mr_request request = { attr, &took_memory };
	struct ib_mr *mr = ib_object_create(caller, &mr_type, &request);

	if (!took_memory && attr->memory)
		ib_umem_release_if_unheld(caller->ibdev, attr->memory);
	return mr;
}
EXPORT_SYMBOL_GPL(ib_mr_create);

/*
 * Give a region that nobody else is using another PD of its owner's and other rights, under the
 * same key. The caller has checked the rights, and the memory is writable if they need that.
 * After a failure the region is as it was.
 */
int ib_mr_change(struct ib_mr *mr, struct ib_pd *pd, u32 access)
{
	struct ib_pd *old = mr->pd;
	int err = ib_verbs_of(&mr->object)->change_mr(mr, pd, access);

	if (err)
		return err;
	mr->access = access;
	if (pd == old)
		return 0;

	/* Netlink must not follow the old pointer once that PD can go. */
	ib_object_get(&pd->object);
	ib_resource_hide(&mr->object.res);
	mr->pd = pd;
	mr->object.parents[0] = &pd->object;
	ib_resource_show(&mr->object.res);
	ib_object_put(&old->object);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_mr_change);

/*
 * Returns an error pointer, or NULL if the pages come in the background. For advice that waits,
 * it returns the work, which the caller must give to ib_prefetch_run().
 */
struct ib_prefetch *ib_mr_advise(const struct ib_advice *advice)
{
	struct ib_device *ibdev = advice->pd->object.ibdev;

	if (!ibdev->attr.limits.odp.regions ||
	    advice->advice > IB_UVERBS_ADVISE_MR_ADVICE_PREFETCH_NO_FAULT)
		return ERR_PTR(ib_refuse(ibdev, -EOPNOTSUPP, "the device takes no such advice"));
	return ibdev->verbs->advise(advice);
}
EXPORT_SYMBOL_GPL(ib_mr_advise);

/* This waits for user memory, and needs nothing of the device to be held. */
int ib_prefetch_run(struct ib_prefetch *prefetch)
{
	struct module *owner = prefetch->owner;
	int err = prefetch->run(prefetch);

	module_put(owner);
	return err;
}
EXPORT_SYMBOL_GPL(ib_prefetch_run);

static int build_global(struct ib_object *object, const struct ib_caller *caller, const void *data)
{
	struct ib_mr *mr = container_of(object, struct ib_mr, object);

	mr->pd = *(struct ib_pd *const *)data;
	mr->access = IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_READ;
	return ib_object_adopt(object, mr->pd, "PD") ?: ib_verbs_of(object)->create_mr(mr);
}

static const struct ib_object_type global_mr_type = {
	.kind = IB_OBJ_MR,
	.size = sizeof(struct ib_mr),
	.resource = IB_RES_MR,
	.build = build_global,
};

/**
 * ib_mr_create_global() - make a region of all memory, by DMA address
 * @caller: a kernel client, whose user has asked for this
 * @pd: its protection domain
 *
 * This saves a registration for each I/O. But any peer of a QP in @pd can then read and write
 * all that the card can reach, so it is logged.
 *
 * Context: Sleeps.
 * Return: the region, for ib_object_destroy(), or an error pointer.
 */
struct ib_mr *ib_mr_create_global(const struct ib_caller *caller, struct ib_pd *pd)
{
	if (WARN_ON(!caller->module))
		return ERR_PTR(-EPERM);
	ib_warn(caller->ibdev, "%s opens all memory to its peers\n", caller->module);
	return ib_object_create(caller, &global_mr_type, &pd);
}
EXPORT_SYMBOL_GPL(ib_mr_create_global);

struct mw_request {
	struct ib_pd *pd;
	enum ib_mw_type type;
};

static int build_mw(struct ib_object *object, const struct ib_caller *caller, const void *data)
{
	struct ib_mw *mw = container_of(object, struct ib_mw, object);
	const struct mw_request *request = data;
	int err = ib_object_adopt(object, request->pd, "PD");

	if (err)
		return err;
	if (request->type != IB_MW_TYPE_1 && request->type != IB_MW_TYPE_2)
		return ib_refuse(object->ibdev, -EINVAL, "no window is of type %u", request->type);
	if (!object->ibdev->attr.limits.max_mw || !object->is_user)
		return ib_refuse(object->ibdev, -EOPNOTSUPP, "there are no memory windows");

	mw->pd = request->pd;
	mw->type = request->type;
	return ib_verbs_of(object)->create_mw(mw, caller->udata);
}

static const struct ib_object_type mw_type = {
	.kind = IB_OBJ_MW,
	.size = sizeof(struct ib_mw),
	.resource = IB_UNTRACKED,
	.build = build_mw,
};

struct ib_mw *ib_mw_create(const struct ib_caller *caller, struct ib_pd *pd, enum ib_mw_type type)
{
	return ib_object_create(caller, &mw_type, &(struct mw_request){ pd, type });
}
EXPORT_SYMBOL_GPL(ib_mw_create);
