// SPDX-License-Identifier: GPL-2.0
/* User access regions (UAR): the pages on which a process rings doorbells. */
#include <rdma/uverbs_driver.h>
#include <uapi/rdma/mlx5_user_ioctl_cmds.h>
#include <uapi/rdma/mlx5_user_ioctl_verbs.h>

#include "context.h"
#include "user/user.h"

struct mlx5_ib_uar {
	struct ib_object object;
	struct mlx5_uar page; /* its address is 0 until it is allocated */
	u64 mmap_offset;
};

/* @request is the handle that it will have. */
static int build_uar(struct ib_object *object, const struct ib_caller *caller, const void *request)
{
	struct mlx5_ib_uar *uar = container_of(object, struct mlx5_ib_uar, object);
	const u32 *handle = request;
	struct mlx5_uar page;
	int err = mlx5_ib_charge(object, 0) ?: mlx5_uar_alloc(mlx5_ib_dev_of(object)->core, &page);

	if (err)
		return err;
	uar->page = page;
	err = uverbs_mmap_add(object, page.addr, &uar->mmap_offset);
	if (err)
		return err;
	return xa_err(xa_store(&to_mlx5_context(object->context)->uars, page.index,
			       xa_mk_value(*handle), GFP_KERNEL_ACCOUNT));
}

static const struct ib_object_type uar_type = {
	.kind = IB_OBJ_DRIVER,
	.resource = IB_UNTRACKED,
	.build = build_uar,
};

static int reply(const struct mlx5_ib_uar *uar, u32 handle, const struct uverbs_call *call)
{
	if (uverbs_put_u64(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_OFFSET, uar->mmap_offset) ||
	    uverbs_put_u32(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_LENGTH, PAGE_SIZE) ||
	    uverbs_put_u32(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_PAGE_ID, uar->page.index))
		return -EFAULT;
	return uverbs_put_handle(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_HANDLE, handle);
}

/*
 * libmlx5 asks for a BlueFlame page for each thread domain, even though we report
 * no BlueFlame registers. It then only rings doorbells there, so a plain page serves.
 */
int mlx5_ib_uar_alloc(struct uverbs_context *ctx, struct uverbs_call *call)
{
	u64 type = uverbs_arg(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_TYPE)->value;
	struct uverbs_create new;
	struct mlx5_ib_uar *uar;
	int err;

	if (type != MLX5_IB_UAPI_UAR_ALLOC_TYPE_NC && type != MLX5_IB_UAPI_UAR_ALLOC_TYPE_BF)
		return -EOPNOTSUPP;
	err = uverbs_create_begin(&new, ctx, IB_OBJ_DRIVER, NULL);
	if (err)
		return err;
	uar = uverbs_create_set(&new, ib_object_create(&new.caller, &uar_type, &new.handle));
	return uverbs_create_end(&new, uar ? reply(uar, new.handle, call) : 0);
}

/* A page that is unmapped does no harm, even if firmware will not take it back. */
static void cleanup_uar(struct ib_object *object)
{
	struct mlx5_ib_uar *uar = container_of(object, struct mlx5_ib_uar, object);

	if (!uar->page.addr)
		return;
	/* These come first: firmware may give the page to another process at once. */
	xa_erase(&to_mlx5_context(object->context)->uars, uar->page.index);
	if (uar->mmap_offset)
		uverbs_mmap_remove(object, uar->mmap_offset);
	mlx5_uar_free(mlx5_ib_dev_of(object)->core, &uar->page);
}

const struct ib_object_ops mlx5_ib_uar_ops = { sizeof(struct mlx5_ib_uar), .cleanup = cleanup_uar };

/* libmlx5 names a queue's page by firmware's number, which must be one of its own. */
int mlx5_ib_adopt_uar(struct ib_object *queue, u32 index)
{
	void *handle = xa_load(&to_mlx5_context(queue->context)->uars, index);
	struct mlx5_ib_uar *uar;
	int err = -EINVAL;

	uar = handle ? uverbs_object_get(uverbs_context_of(queue), IB_OBJ_DRIVER,
					 xa_to_value(handle)) :
		       ERR_PTR(-EINVAL);
	if (IS_ERR(uar))
		return ib_refuse(queue->ibdev, PTR_ERR(uar), "the context has no UAR %u", index);
	/* Another thread may have freed the page and used its handle again. */
	if (uar->page.index == index)
		err = ib_object_adopt(queue, uar, "UAR");
	ib_object_put(&uar->object);
	return err;
}
