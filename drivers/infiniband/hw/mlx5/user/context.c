// SPDX-License-Identifier: GPL-2.0
/* What libmlx5 asks and is told when it opens a device. */
#include <linux/cache.h>
#include <rdma/uverbs_driver.h>
#include <uapi/rdma/mlx5-abi.h>

#include "context.h"
#include "user/user.h"

#define MAX_CQE_VERSION 1U

int mlx5_ib_user_context(struct ib_context *context, const struct uverbs_udata *udata)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&context->object);
	const struct uverbs_arg *in = &udata->in;
	struct mlx5_ib_alloc_ucontext_req_v2 req;
	int err;

	if (in->len < sizeof(struct mlx5_ib_alloc_ucontext_req))
		return -EINVAL;
	err = uverbs_copy_in(&req, sizeof(req), in);
	if (err)
		return err;

	if (req.flags & ~MLX5_IB_ALLOC_UCTX_DEVX || req.comp_mask || req.reserved0 ||
	    req.reserved1 || req.reserved2)
		return -EOPNOTSUPP;
	/* Doorbell pages are made on request only. rdma-core 29 and later can ask. */
	if (!(req.lib_caps & MLX5_LIB_CAP_DYN_UAR))
		return -EOPNOTSUPP;
	/* libmlx5 asks for DEVX first, and then without. */
	err = req.flags ? mlx5_ib_uid_get(dev, context->rights, &to_mlx5_context(context)->uid) : 0;
	if (err)
		return err;
	to_mlx5_context(context)->has_blueflame = mlx5_ib_has_blueflame(dev);
	to_mlx5_context(context)->cqe_version = min3(mlx5_cap(dev->info, cqe_version),
						     (u32)req.max_cqe_version, MAX_CQE_VERSION);
	return mlx5_ib_describe_context(context, &udata->out);
}

int mlx5_ib_describe_context(struct ib_context *context, const struct uverbs_arg *out)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&context->object);
	const struct mlx5_info *info = dev->info;
	struct mlx5_ib_alloc_ucontext_resp resp = {
		.response_length = min_t(size_t, sizeof(resp), out->len),
		.qp_tab_size = mlx5_ib_limit(info, log_max_qp),
		.cache_line_size = cache_line_size(),
		.max_sq_desc_sz = mlx5_cap(info, max_wqe_sz_sq),
		.max_rq_desc_sz = mlx5_cap(info, max_wqe_sz_rq),
		.max_send_wqebb = mlx5_ib_limit(info, log_max_qp_sz),
		.max_recv_wr = mlx5_ib_limit(info, log_max_qp_sz),
		.max_srq_recv_wr = mlx5_ib_limit(info, log_max_srq_sz),
		.num_ports = dev->ibdev.num_ports,
		.cqe_version = to_mlx5_context(context)->cqe_version,
		.cmds_supp_uhw = MLX5_USER_CMDS_SUPP_UHW_QUERY_DEVICE |
				 MLX5_USER_CMDS_SUPP_UHW_CREATE_AH,
		.eth_min_inline = MLX5_USER_INLINE_MODE_NONE + info->min_inline,
		.log_uar_size = PAGE_SHIFT,
		.num_uars_per_page = 1,
	};

	/* With no size, libmlx5 rings plain doorbells. */
	if (to_mlx5_context(context)->has_blueflame)
		resp.bf_reg_size = mlx5_ib_limit(info, log_bf_reg_size);
	if (mlx5_cap(info, dump_fill_mkey)) {
		resp.comp_mask |= MLX5_IB_ALLOC_UCONTEXT_RESP_MASK_DUMP_FILL_MKEY;
		resp.dump_fill_mkey = info->dump_fill_key;
	}
	if (dev->clock.page) {
		/* The counter is at the start of its page. */
		resp.comp_mask |= MLX5_IB_ALLOC_UCONTEXT_RESP_MASK_CORE_CLOCK_OFFSET;
		resp.clock_info_versions = BIT(MLX5_IB_CLOCK_INFO_V1);
	}
	return uverbs_copy_out(out, &resp, sizeof(resp));
}
