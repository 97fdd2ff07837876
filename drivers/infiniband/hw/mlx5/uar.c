// SPDX-License-Identifier: GPL-2.0
/* Doorbell pages for userspace. */
#include <linux/slab.h>
#include <uapi/rdma/mlx5_user_ioctl_cmds.h>
#include <uapi/rdma/mlx5_user_ioctl_verbs.h>

#include "mlx5_ib.h"

struct mlx5_ib_uar {
	struct uverbs_object object;
	struct mlx5_uar page;
	u64 mmap_offset;
};

static struct mlx5_core_dev *core_of(const struct uverbs_context *ctx)
{
	return to_mlx5_ib(uverbs_device_of(ctx))->core;
}

static void uar_destroy(struct uverbs_context *ctx, struct uverbs_object *object)
{
	struct mlx5_ib_uar *uar = container_of(object, struct mlx5_ib_uar, object);

	/* Unmap first: firmware may give the page to another process at once. */
	uverbs_mmap_remove(ctx, uar->mmap_offset);
	mlx5_uar_free(core_of(ctx), &uar->page);
	kfree(uar);
}

static const struct uverbs_object_type uar_type = { .destroy = uar_destroy };

static struct mlx5_ib_uar *uar_create(struct uverbs_context *ctx)
{
	struct mlx5_ib_uar *uar __free(kfree) = kzalloc(sizeof(*uar), GFP_KERNEL_ACCOUNT);
	int err = uar ? mlx5_uar_alloc(core_of(ctx), &uar->page) : -ENOMEM;

	if (err)
		return ERR_PTR(err);
	err = uverbs_mmap_add(ctx, uar->page.addr, &uar->mmap_offset);
	if (err) {
		mlx5_uar_free(core_of(ctx), &uar->page);
		return ERR_PTR(err);
	}
	uar->object.type = &uar_type;
	return no_free_ptr(uar);
}

static int uar_reply(const struct mlx5_ib_uar *uar, const struct uverbs_call *call)
{
	u32 length = PAGE_SIZE;

	if (uverbs_copy_out(uverbs_arg(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_OFFSET),
			    &uar->mmap_offset, sizeof(uar->mmap_offset)) ||
	    uverbs_copy_out(uverbs_arg(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_LENGTH), &length,
			    sizeof(length)) ||
	    uverbs_copy_out(uverbs_arg(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_PAGE_ID), &uar->page.index,
			    sizeof(uar->page.index)))
		return -EFAULT;
	return 0;
}

int mlx5_ib_uar_alloc(struct uverbs_context *ctx, struct uverbs_call *call)
{
	const struct uverbs_arg *handle = uverbs_arg(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_HANDLE);
	struct mlx5_ib_uar *uar;
	int err;

	if (uverbs_arg(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_TYPE)->value !=
	    MLX5_IB_UAPI_UAR_ALLOC_TYPE_NC)
		return -EOPNOTSUPP;

	uar = uar_create(ctx);
	if (IS_ERR(uar))
		return PTR_ERR(uar);
	err = uar_reply(uar, call) ?: uverbs_object_publish(ctx, &uar->object, handle);
	if (err)
		uar_destroy(ctx, &uar->object);
	return err;
}

int mlx5_ib_uar_destroy(struct uverbs_context *ctx, struct uverbs_call *call)
{
	return uverbs_object_destroy(ctx, &uar_type,
				     uverbs_arg(call, MLX5_IB_ATTR_UAR_OBJ_DESTROY_HANDLE)->value);
}
