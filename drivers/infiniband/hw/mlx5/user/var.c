// SPDX-License-Identifier: GPL-2.0
/* Virtio access regions (VAR): the doorbells of virtio queues that a process has made with DEVX. */
#include <rdma/uverbs_driver.h>
#include <uapi/rdma/mlx5_user_ioctl_cmds.h>

#include "user/user.h"

#define virtio_cap(info, field) mlx5_get(virtio_emulation_cap, (info)->virtio_caps, field)

struct mlx5_ib_var {
	struct ib_object object;
	u32 index; /* valid once the mapping has pages */
	struct uverbs_mapping mapping;
};

static int build_var(struct ib_object *object, const struct ib_caller *caller, const void *unused)
{
	struct mlx5_ib_var *var = container_of(object, struct mlx5_ib_var, object);
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(object);
	u64 offset = mlx5_get64(virtio_emulation_cap, dev->info->virtio_caps, doorbell_bar_offset);
	u64 size = BIT_ULL(MLX5_IB_PAGE_SHIFT + virtio_cap(dev->info, log_doorbell_bar_size));
	u64 stride = BIT_ULL(virtio_cap(dev->info, log_doorbell_stride));
	phys_addr_t first = mlx5_bar_addr(dev->core, offset, size);
	int index;

	if (!first || stride < PAGE_SIZE || stride > size)
		return ib_refuse(&dev->ibdev, -EOPNOTSUPP, "the card has no VARs");
	index = ida_alloc_max(&dev->vars, size / stride - 1, GFP_KERNEL);
	if (index < 0)
		return index;
	var->index = index;
	var->mapping = (struct uverbs_mapping){ first + index * stride, PHYS_PFN(stride) };
	return uverbs_mmap_add(object, &var->mapping);
}

static void cleanup_var(struct ib_object *object)
{
	struct mlx5_ib_var *var = container_of(object, struct mlx5_ib_var, object);

	if (!var->mapping.pages)
		return;
	uverbs_mmap_remove(object, &var->mapping);
	ida_free(&mlx5_ib_dev_of(object)->vars, var->index);
}

const struct ib_object_ops mlx5_ib_var_ops = { sizeof(struct mlx5_ib_var), .cleanup = cleanup_var };

static const struct ib_object_type var_type = {
	.kind = MLX5_IB_OBJ_VAR,
	.resource = IB_UNTRACKED,
	.build = build_var,
};

static int alloc_var(struct uverbs_context *ctx, struct uverbs_call *call)
{
	struct uverbs_create new;
	struct mlx5_ib_var *var;
	int err = uverbs_create_begin(&new, ctx, MLX5_IB_OBJ_VAR, NULL);

	if (err)
		return err;
	var = uverbs_create_set(&new, ib_object_create(&new.caller, &var_type, NULL));
	if (var &&
	    (uverbs_put_u64(call, MLX5_IB_ATTR_VAR_OBJ_ALLOC_MMAP_OFFSET, var->mapping.offset) ||
	     uverbs_put_u32(call, MLX5_IB_ATTR_VAR_OBJ_ALLOC_MMAP_LENGTH,
			    PFN_PHYS(var->mapping.pages)) ||
	     uverbs_put_u32(call, MLX5_IB_ATTR_VAR_OBJ_ALLOC_PAGE_ID, var->index) ||
	     uverbs_put_handle(call, MLX5_IB_ATTR_VAR_OBJ_ALLOC_HANDLE, new.handle)))
		err = -EFAULT;
	return uverbs_create_end(&new, err);
}

const struct uverbs_method mlx5_ib_var_methods[] = {
	{
		.object = MLX5_IB_OBJECT_VAR,
		.id = MLX5_IB_METHOD_VAR_OBJ_ALLOC,
		.run = alloc_var,
		.attrs = {
			{ MLX5_IB_ATTR_VAR_OBJ_ALLOC_HANDLE, UVERBS_HANDLE },
			{ MLX5_IB_ATTR_VAR_OBJ_ALLOC_MMAP_OFFSET, UVERBS_OUT, 8, 8 },
			{ MLX5_IB_ATTR_VAR_OBJ_ALLOC_MMAP_LENGTH, UVERBS_OUT, 4, 4 },
			{ MLX5_IB_ATTR_VAR_OBJ_ALLOC_PAGE_ID, UVERBS_OUT, 4, 4 },
		},
	},
	{
		.object = MLX5_IB_OBJECT_VAR,
		.id = MLX5_IB_METHOD_VAR_OBJ_DESTROY,
		.run = uverbs_method_destroy,
		.destroys = MLX5_IB_OBJ_VAR,
		.attrs = { { MLX5_IB_ATTR_VAR_OBJ_DESTROY_HANDLE, UVERBS_HANDLE } },
	},
	{},
};
