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

static const struct uverbs_method pd_methods[] = {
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

static const struct uverbs_method *const methods[] = {
	mlx5_ib_devx_object_methods,
	mlx5_ib_devx_command_methods,
	mlx5_ib_uar_methods,
	mlx5_ib_umem_methods,
	mlx5_ib_matcher_methods,
	mlx5_ib_flow_action_methods,
	mlx5_ib_devx_event_methods,
	mlx5_ib_devx_async_methods,
	mlx5_ib_dm_methods,
	mlx5_ib_pacing_methods,
	mlx5_ib_var_methods,
	mlx5_ib_device_methods,
	pd_methods,
	NULL,
};

const struct uverbs_driver mlx5_ib_uverbs = {
	.driver_id = RDMA_DRIVER_MLX5,
	.abi_version = MLX5_IB_UVERBS_ABI_VERSION,
	.methods = methods,
	.describe_device = mlx5_ib_describe_device,
	.describe_context = mlx5_ib_describe_context,
	.describe_ah = describe_ah,
	.qp_type = mlx5_ib_user_qp_type,
	.find_page = mlx5_ib_find_page,
};
