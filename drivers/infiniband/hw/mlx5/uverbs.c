// SPDX-License-Identifier: GPL-2.0
/* The driver's side of the user ABI, as tables. */
#include <uapi/rdma/ib_user_ioctl_cmds.h>
#include <uapi/rdma/mlx5_user_ioctl_cmds.h>

#include "qp.h"

static void fence(struct ib_device *ibdev)
{
	mlx5_fence(to_mlx5_ib(ibdev)->core, "firmware kept objects that use a process's memory");
}

static bool settled(struct ib_device *ibdev)
{
	return mlx5_cmd_settled(to_mlx5_ib(ibdev)->core);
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
		.run = mlx5_ib_query_pd,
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
	.objects = {
		[IB_OBJ_CONTEXT] = &mlx5_ib_context_ops,
		[IB_OBJ_PD] = &mlx5_ib_pd_ops,
		[IB_OBJ_MR] = &mlx5_ib_mr_ops,
		[IB_OBJ_MW] = &mlx5_ib_mw_ops,
		[IB_OBJ_CQ] = &mlx5_ib_cq_ops,
		[IB_OBJ_SRQ] = &mlx5_ib_srq_ops,
		[IB_OBJ_QP] = &mlx5_ib_qp_ops,
		[IB_OBJ_XRCD] = &mlx5_ib_xrcd_ops,
		[IB_OBJ_MEMBERSHIP] = &mlx5_ib_membership_ops,
		[IB_OBJ_WQ] = &mlx5_ib_wq_ops,
		[IB_OBJ_IND_TABLE] = &mlx5_ib_ind_table_ops,
		[IB_OBJ_FLOW] = &mlx5_ib_flow_ops,
		[IB_OBJ_DRIVER] = &mlx5_ib_uar_ops,
	},

	.query_device = mlx5_ib_query_device,
	.find_page = mlx5_ib_find_page,
	.fence = fence,
	.settled = settled,
	.stop_many = mlx5_ib_stop_many,
	.create_context = mlx5_ib_create_context,
	.describe_context = mlx5_ib_describe_context,
	.create_pd = mlx5_ib_create_pd,
	.create_xrcd = mlx5_ib_create_xrcd,
	.create_mr = mlx5_ib_create_mr,
	.change_access = mlx5_ib_change_access,
	.create_mw = mlx5_ib_create_mw,
	.create_cq = mlx5_ib_create_cq,
	.resize_cq = mlx5_ib_resize_cq,
	.moderate_cq = mlx5_ib_moderate_cq,
	.create_srq = mlx5_ib_create_srq,
	.arm_srq = mlx5_ib_arm_srq,
	.query_srq = mlx5_ib_query_srq,
	.create_qp = mlx5_ib_create_qp,
	.answer_modify_qp = mlx5_ib_answer_modify_qp,
	.modify_qp = mlx5_ib_modify_qp,
	.query_qp = mlx5_ib_query_qp,
	.create_membership = mlx5_ib_create_membership,
	.describe_ah = mlx5_ib_describe_ah,
	.create_wq = mlx5_ib_create_wq,
	.modify_wq = mlx5_ib_modify_wq,
	.create_ind_table = mlx5_ib_create_ind_table,
	.create_flow = mlx5_ib_create_flow,
};
