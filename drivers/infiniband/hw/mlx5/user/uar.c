// SPDX-License-Identifier: GPL-2.0
/* User access regions (UAR): the pages on which a process rings doorbells. */
#include <rdma/uverbs_driver.h>
#include <uapi/rdma/mlx5_user_ioctl_cmds.h>
#include <uapi/rdma/mlx5_user_ioctl_verbs.h>

#include "context.h"
#include "user/user.h"

struct mlx5_ib_uar {
	struct ib_object object;
	struct mlx5_ib_fw fw;
	struct uverbs_mapping mapping;
};

struct request {
	u32 handle; /* that it will have */
	bool combines_writes;
};

static int build_uar(struct ib_object *object, const struct ib_caller *caller, const void *data)
{
	struct mlx5_ib_uar *uar = container_of(object, struct mlx5_ib_uar, object);
	const struct request *request = data;
	struct mlx5_uar page = {};
	int err = mlx5_uar_alloc(mlx5_ib_dev_of(object)->core, mlx5_ib_uid(object), &page);

	uar->fw.number = page.index;
	err = mlx5_ib_fw_created(object, &uar->fw, MLX5_CMD_OP_ALLOC_UAR, err);
	if (err)
		return err;
	uar->mapping = (struct uverbs_mapping){ page.addr, 1, request->combines_writes };
	return uverbs_mmap_add(object, &uar->mapping) ?:
		       xa_err(xa_store(&to_mlx5_context(object->context)->uars, page.index,
				       xa_mk_value(request->handle), GFP_KERNEL_ACCOUNT));
}

static const struct ib_object_type uar_type = {
	.kind = MLX5_IB_OBJ_UAR,
	.resource = IB_UNTRACKED,
	.build = build_uar,
};

static int reply(const struct mlx5_ib_uar *uar, u32 handle, const struct uverbs_call *call)
{
	if (uverbs_put_u64(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_OFFSET, uar->mapping.offset) ||
	    uverbs_put_u32(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_LENGTH, PAGE_SIZE) ||
	    uverbs_put_u32(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_PAGE_ID, uar->fw.number))
		return -EFAULT;
	return uverbs_put_handle(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_HANDLE, handle);
}

/*
 * libmlx5 asks for a BlueFlame page for each thread domain, even if we report no BlueFlame
 * registers. It then only rings doorbells there, so a plain page serves.
 */
static int alloc_uar(struct uverbs_context *ctx, struct uverbs_call *call)
{
	u64 type = uverbs_value(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_TYPE);
	struct request request = {
		.combines_writes = type == MLX5_IB_UAPI_UAR_ALLOC_TYPE_BF &&
				   to_mlx5_context(uverbs_ib_context(ctx))->has_blueflame,
	};
	struct uverbs_create new;
	struct mlx5_ib_uar *uar;
	int err;

	if (type != MLX5_IB_UAPI_UAR_ALLOC_TYPE_NC && type != MLX5_IB_UAPI_UAR_ALLOC_TYPE_BF)
		return -EOPNOTSUPP;
	err = uverbs_create_begin(&new, ctx, MLX5_IB_OBJ_UAR, NULL);
	if (err)
		return err;
	request.handle = new.handle;
	uar = uverbs_create_set(&new, ib_object_create(&new.caller, &uar_type, &request));
	return uverbs_create_end(&new, uar ? reply(uar, new.handle, call) : 0);
}

/* The process loses the page first: firmware may give it to another at once. */
static int stop_uar(struct ib_object *object)
{
	struct mlx5_ib_uar *uar = container_of(object, struct mlx5_ib_uar, object);

	if (!uar->fw.destroy_opcode)
		return 0;
	xa_erase(&to_mlx5_context(object->context)->uars, uar->fw.number);
	uverbs_mmap_remove(object, &uar->mapping);
	return mlx5_ib_fw_destroy(object, &uar->fw);
}

const struct ib_object_ops mlx5_ib_uar_ops = { sizeof(struct mlx5_ib_uar), stop_uar };

/* libmlx5 names a queue's page by firmware's number, which must be one of its own. */
int mlx5_ib_adopt_uar(struct ib_object *queue, u32 index)
{
	void *handle = xa_load(&to_mlx5_context(queue->context)->uars, index);
	struct mlx5_ib_uar *uar;
	int err = -EINVAL;

	uar = handle ? uverbs_object_get(uverbs_context_of(queue), MLX5_IB_OBJ_UAR,
					 xa_to_value(handle)) :
		       ERR_PTR(-EINVAL);
	if (IS_ERR(uar))
		return ib_refuse(queue->ibdev, PTR_ERR(uar), "the context has no UAR %u", index);
	/* Another thread may have freed the page and used its handle again. */
	if (uar->fw.number == index)
		err = ib_object_adopt(queue, uar, "UAR");
	ib_object_put(&uar->object);
	return err;
}

const struct uverbs_method mlx5_ib_uar_methods[] = {
	{
		.object = MLX5_IB_OBJECT_UAR,
		.id = MLX5_IB_METHOD_UAR_OBJ_ALLOC,
		.run = alloc_uar,
		.attrs = {
			{ MLX5_IB_ATTR_UAR_OBJ_ALLOC_HANDLE, UVERBS_HANDLE },
			{ MLX5_IB_ATTR_UAR_OBJ_ALLOC_TYPE, UVERBS_U64 },
			{ MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_OFFSET, UVERBS_OUT, 8, 8 },
			{ MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_LENGTH, UVERBS_OUT, 4, 4 },
			{ MLX5_IB_ATTR_UAR_OBJ_ALLOC_PAGE_ID, UVERBS_OUT, 4, 4 },
		},
	},
	{
		.object = MLX5_IB_OBJECT_UAR,
		.id = MLX5_IB_METHOD_UAR_OBJ_DESTROY,
		.run = uverbs_method_destroy,
		.destroys = MLX5_IB_OBJ_UAR,
		.attrs = { { MLX5_IB_ATTR_UAR_OBJ_DESTROY_HANDLE, UVERBS_HANDLE } },
	},
	{},
};
