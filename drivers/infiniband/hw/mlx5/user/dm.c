// SPDX-License-Identifier: GPL-2.0
/* Allocating device memory, and telling libmlx5 how to map it. */
#include <rdma/uverbs_driver.h>
#include <uapi/rdma/ib_user_ioctl_cmds.h>
#include <uapi/rdma/mlx5-abi.h>
#include <uapi/rdma/mlx5_user_ioctl_cmds.h>

#include "mr.h"
#include "user/user.h"

static int put_place(const struct mlx5_ib_dm *dm, const struct uverbs_call *call, u16 offset_id,
		     u16 page_id)
{
	u16 page = dm->first_page;

	return uverbs_put_u64(call, offset_id, offset_in_page(dm->offset)) ?:
		       uverbs_copy_out(uverbs_arg(call, page_id), &page, sizeof(page));
}

static int offer(struct mlx5_ib_dm *dm, const struct uverbs_call *call, u32 handle)
{
	int err;

	/* libmlx5 works out this offset from the page's number. */
	dm->mapping.offset = PFN_PHYS(MLX5_IB_MMAP_DEVICE_MEM << 8 | dm->first_page);
	err = uverbs_mmap_add(&dm->base.object, &dm->mapping);
	if (!err)
		err = put_place(dm, call, MLX5_IB_ATTR_ALLOC_DM_RESP_START_OFFSET,
				MLX5_IB_ATTR_ALLOC_DM_RESP_PAGE_INDEX);
	return err ?: uverbs_put_handle(call, UVERBS_ATTR_ALLOC_DM_HANDLE, handle);
}

static int alloc_dm(struct uverbs_context *ctx, struct uverbs_call *call)
{
	struct uverbs_create new;
	struct mlx5_ib_dm *dm;
	int err;

	/* The other types are for software steering. */
	if (uverbs_value(call, MLX5_IB_ATTR_ALLOC_DM_REQ_TYPE) != MLX5_IB_UAPI_DM_TYPE_MEMIC)
		return -EOPNOTSUPP;
	err = uverbs_create_begin(&new, ctx, IB_OBJ_DM, NULL);
	if (err)
		return err;
	dm = uverbs_create_set(&new,
			       ib_dm_create(&new.caller,
					    uverbs_value(call, UVERBS_ATTR_ALLOC_DM_LENGTH),
					    uverbs_value(call, UVERBS_ATTR_ALLOC_DM_ALIGNMENT)));
	return uverbs_create_end(&new, dm ? offer(dm, call, new.handle) : 0);
}

/* For a process that imports it */
static int query_dm(struct uverbs_context *ctx, struct uverbs_call *call)
{
	struct mlx5_ib_dm *dm =
		uverbs_object_get(ctx, IB_OBJ_DM,
				  uverbs_value(call, MLX5_IB_ATTR_QUERY_DM_REQ_HANDLE));
	int err;

	if (IS_ERR(dm))
		return PTR_ERR(dm);
	err = put_place(dm, call, MLX5_IB_ATTR_QUERY_DM_RESP_START_OFFSET,
			MLX5_IB_ATTR_QUERY_DM_RESP_PAGE_INDEX);
	if (!err)
		err = uverbs_put_u64(call, MLX5_IB_ATTR_QUERY_DM_RESP_LENGTH, dm->base.length);
	ib_object_put(&dm->base.object);
	return err;
}

const struct uverbs_method mlx5_ib_dm_methods[] = {
	{
		.object = UVERBS_OBJECT_DM,
		.id = UVERBS_METHOD_DM_ALLOC,
		.run = alloc_dm,
		.attrs = {
			{ UVERBS_ATTR_ALLOC_DM_HANDLE, UVERBS_HANDLE },
			{ UVERBS_ATTR_ALLOC_DM_LENGTH, UVERBS_U64 },
			{ UVERBS_ATTR_ALLOC_DM_ALIGNMENT, UVERBS_U32 },
			{ MLX5_IB_ATTR_ALLOC_DM_RESP_START_OFFSET, UVERBS_OUT, 8, 8 },
			{ MLX5_IB_ATTR_ALLOC_DM_RESP_PAGE_INDEX, UVERBS_OUT, 2, 2,
			  .optional = true },
			{ MLX5_IB_ATTR_ALLOC_DM_REQ_TYPE, UVERBS_U64, .optional = true },
		},
	},
	{
		.object = UVERBS_OBJECT_DM,
		.id = MLX5_IB_METHOD_DM_QUERY,
		.run = query_dm,
		.attrs = {
			{ MLX5_IB_ATTR_QUERY_DM_REQ_HANDLE, UVERBS_HANDLE },
			{ MLX5_IB_ATTR_QUERY_DM_RESP_START_OFFSET, UVERBS_OUT, 8, 8 },
			{ MLX5_IB_ATTR_QUERY_DM_RESP_PAGE_INDEX, UVERBS_OUT, 2, 2 },
			{ MLX5_IB_ATTR_QUERY_DM_RESP_LENGTH, UVERBS_OUT, 8, 8 },
		},
	},
	{},
};
