// SPDX-License-Identifier: GPL-2.0
/* The driver's own methods, and its part of the verbs that reach no firmware. */
#include <rdma/uverbs_driver.h>
#include <uapi/rdma/ib_user_ioctl_cmds.h>
#include <uapi/rdma/mlx5-abi.h>
#include <uapi/rdma/mlx5_user_ioctl_cmds.h>

#include "pd.h"
#include "user/user.h"

/* For a process that imports the domain */
static int query_pd(struct uverbs_context *ctx, struct uverbs_call *call)
{
	u64 handle = uverbs_arg(call, MLX5_IB_ATTR_QUERY_PD_HANDLE)->value;
	struct ib_pd *pd = uverbs_object_get(ctx, IB_OBJ_PD, handle);
	u32 number;

	if (IS_ERR(pd))
		return PTR_ERR(pd);
	number = mlx5_ib_pd_number(pd);
	ib_object_put(&pd->object);
	return uverbs_put_u32(call, MLX5_IB_ATTR_QUERY_PD_RESP_PDN, number);
}

/* libmlx5 writes the whole address into each request. It lacks only this. */
static int describe_ah(const struct ib_ah *ah, const struct uverbs_udata *udata)
{
	struct mlx5_ib_create_ah_resp resp = {
		.response_length = offsetofend(struct mlx5_ib_create_ah_resp, dmac),
	};

	if (udata->out.len < resp.response_length)
		return -EINVAL;
	memcpy(resp.dmac, ah->av.hop.mac, ETH_ALEN);
	return uverbs_copy_out(&udata->out, &resp, sizeof(resp));
}

static int answer_modify_qp(const struct uverbs_udata *udata)
{
	struct mlx5_ib_modify_qp_resp resp = {
		.response_length = min_t(size_t, sizeof(resp), udata->out.len),
	};
	struct mlx5_ib_modify_qp req;
	int err = uverbs_copy_in(&req, sizeof(req), &udata->in);

	if (err)
		return err;
	/* It asks for rate limits and for enhanced connection establishment. */
	if (memchr_inv(&req, 0, sizeof(req)))
		return -EOPNOTSUPP;
	return uverbs_copy_out(&udata->out, &resp, sizeof(resp));
}

static const struct uverbs_method methods[] = {
	{
		.object = MLX5_IB_OBJECT_UAR,
		.id = MLX5_IB_METHOD_UAR_OBJ_ALLOC,
		.run = mlx5_ib_uar_alloc,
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
		.destroys = IB_OBJ_DRIVER,
		.attrs = { { MLX5_IB_ATTR_UAR_OBJ_DESTROY_HANDLE, UVERBS_HANDLE } },
	},
	{
		.object = UVERBS_OBJECT_PD,
		.id = MLX5_IB_METHOD_PD_QUERY,
		.run = query_pd,
		.attrs = {
			{ MLX5_IB_ATTR_QUERY_PD_HANDLE, UVERBS_HANDLE },
			{ MLX5_IB_ATTR_QUERY_PD_RESP_PDN, UVERBS_OUT, 4, 4 },
		},
	},
	{},
};

const struct uverbs_driver mlx5_ib_uverbs = {
	.driver_id = RDMA_DRIVER_MLX5,
	.abi_version = MLX5_IB_UVERBS_ABI_VERSION,
	.methods = methods,
	.describe_device = mlx5_ib_describe_device,
	.describe_context = mlx5_ib_describe_context,
	.describe_ah = describe_ah,
	.answer_modify_qp = answer_modify_qp,
	.find_page = mlx5_ib_find_page,
};
