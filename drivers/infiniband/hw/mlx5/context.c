// SPDX-License-Identifier: GPL-2.0
/* The driver's side of the user ABI: what libmlx5 asks when it opens a device. */
#include <linux/cache.h>
#include <uapi/rdma/mlx5-abi.h>
#include <uapi/rdma/mlx5_user_ioctl_cmds.h>

#include "mlx5_ib.h"

#define MAX_CQE_VERSION 1

static int check_request(const struct mlx5_ib_alloc_ucontext_req_v2 *req)
{
	/* The only flag is DEVX. libmlx5 asks for it first, and then without. */
	if (req->flags || req->comp_mask || req->reserved0 || req->reserved1 || req->reserved2)
		return -EOPNOTSUPP;
	/* Doorbell pages are made on request only. rdma-core 29 and later can ask. */
	if (!(req->lib_caps & MLX5_LIB_CAP_DYN_UAR))
		return -EOPNOTSUPP;
	return 0;
}

static int open_context(struct ib_device *ibdev, const struct uverbs_udata *udata)
{
	const struct mlx5_info *info = to_mlx5_ib(ibdev)->info;
	struct mlx5_ib_alloc_ucontext_resp resp = {};
	struct mlx5_ib_alloc_ucontext_req_v2 req;
	int err;

	if (udata->in.len < sizeof(struct mlx5_ib_alloc_ucontext_req))
		return -EINVAL;
	err = uverbs_copy_in(&req, sizeof(req), &udata->in) ?: check_request(&req);
	if (err)
		return err;

	/* bf_reg_size stays 0, so libmlx5 rings plain doorbells and never uses BlueFlame. */
	resp.response_length = min_t(size_t, sizeof(resp), udata->out.len);
	resp.num_ports = ibdev->num_ports;
	resp.cache_line_size = cache_line_size();
	resp.cqe_version = min3(mlx5_cap(info, cqe_version), (u32)req.max_cqe_version,
				(u32)MAX_CQE_VERSION);
	resp.cmds_supp_uhw = MLX5_USER_CMDS_SUPP_UHW_QUERY_DEVICE;
	resp.log_uar_size = PAGE_SHIFT;
	resp.num_uars_per_page = 1;
	return uverbs_copy_out(&udata->out, &resp, sizeof(resp));
}

static int query_device(struct ib_device *ibdev, const struct uverbs_udata *udata)
{
	struct mlx5_ib_query_device_resp resp = {
		.response_length = min_t(size_t, sizeof(resp), udata->out.len),
	};
	u64 no_request;
	int err = uverbs_copy_in(&no_request, sizeof(no_request), &udata->in);

	if (err)
		return err;
	if (no_request ||
	    (udata->out.len && udata->out.len < offsetofend(typeof(resp), response_length)))
		return -EINVAL;
	return uverbs_copy_out(&udata->out, &resp, sizeof(resp));
}

static const struct uverbs_method methods[] = {
	{
		.object = MLX5_IB_OBJECT_UAR,
		.id = MLX5_IB_METHOD_UAR_OBJ_ALLOC,
		.run = mlx5_ib_uar_alloc,
		.attrs = {
			{ MLX5_IB_ATTR_UAR_OBJ_ALLOC_HANDLE, UVERBS_HANDLE },
			{ MLX5_IB_ATTR_UAR_OBJ_ALLOC_TYPE, UVERBS_CONST },
			{ MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_OFFSET, UVERBS_OUT, sizeof(u64),
			  sizeof(u64) },
			{ MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_LENGTH, UVERBS_OUT, sizeof(u32),
			  sizeof(u32) },
			{ MLX5_IB_ATTR_UAR_OBJ_ALLOC_PAGE_ID, UVERBS_OUT, sizeof(u32), sizeof(u32) },
		},
	},
	{
		.object = MLX5_IB_OBJECT_UAR,
		.id = MLX5_IB_METHOD_UAR_OBJ_DESTROY,
		.run = mlx5_ib_uar_destroy,
		.attrs = {
			{ MLX5_IB_ATTR_UAR_OBJ_DESTROY_HANDLE, UVERBS_HANDLE },
		},
	},
};

const struct uverbs_driver mlx5_ib_uverbs = {
	.driver_id = RDMA_DRIVER_MLX5,
	.abi_version = MLX5_IB_UVERBS_ABI_VERSION,
	.open_context = open_context,
	.query_device = query_device,
	.methods = methods,
	.num_methods = ARRAY_SIZE(methods),
};
