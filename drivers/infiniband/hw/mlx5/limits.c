// SPDX-License-Identifier: GPL-2.0
/* What the device says that it can do, worked out from firmware's capabilities. */
#include "qp.h"

#define ATOMIC_COMPARE_SWAP BIT(0)
#define ATOMIC_FETCH_ADD BIT(1)

/* A read's request must fit this, and two of its segments are headers. */
#define MAX_READ_REQUEST 512U

/* libmlx5 leaves room in each request of an RC QP to bind a window. */
#define BLOCKS_PER_REQUEST 4

/* Programs expect the result of an atomic operation in their own byte order. */
bool mlx5_ib_has_atomics(const struct mlx5_info *info)
{
	const u32 both = ATOMIC_COMPARE_SWAP | ATOMIC_FETCH_ADD;

	return (mlx5_get(atomic_caps, info->atomic_caps, atomic_operations) & both) == both &&
	       mlx5_get(atomic_caps, info->atomic_caps, atomic_size_qp) &
		       MLX5_ATOMIC_CAPS_ATOMIC_SIZE_QP_8_BYTES &&
	       mlx5_get(atomic_caps, info->atomic_caps, atomic_req_8B_endianness_mode);
}

void mlx5_ib_describe(const struct mlx5_info *info, struct ib_device_attr *attr)
{
	attr->node_guid = cpu_to_be64(info->node_guid);
	attr->sys_image_guid = cpu_to_be64(info->sys_image_guid);
	attr->fw_ver = (u64)info->fw_major << 32 | (u32)info->fw_minor << 16 | info->fw_subminor;
	snprintf(attr->fw_version, sizeof(attr->fw_version), "%u.%u.%04u", info->fw_major,
		 info->fw_minor, info->fw_subminor);
	attr->vendor_id = info->vendor_id;
	attr->vendor_part_id = info->pdev->device;
	attr->hw_ver = info->pdev->revision;
	attr->num_comp_vectors = info->num_vectors;
	attr->max_message = 1U << mlx5_cap(info, log_max_msg);

	attr->cap_flags = IB_UVERBS_DEVICE_PORT_ACTIVE_EVENT | IB_UVERBS_DEVICE_SYS_IMAGE_GUID |
			  IB_UVERBS_DEVICE_RC_RNR_NAK_GEN | IB_UVERBS_DEVICE_CURR_QP_STATE_MOD;
	if (mlx5_cap(info, xrc))
		attr->cap_flags |= IB_UVERBS_DEVICE_XRC;
	if (mlx5_cap(info, eth_net_offloads))
		attr->cap_flags |= IB_UVERBS_DEVICE_MANAGED_FLOW_STEERING;
	if (mlx5_eth_cap(info, csum_cap))
		attr->cap_flags |= IB_UVERBS_DEVICE_RAW_IP_CSUM;
	if (mlx5_eth_cap(info, scatter_fcs))
		attr->cap_flags |= IB_UVERBS_DEVICE_RAW_SCATTER_FCS;
	if (mlx5_cap(info, imaicl))
		attr->cap_flags |= IB_UVERBS_DEVICE_MEM_WINDOW |
				   IB_UVERBS_DEVICE_MEM_WINDOW_TYPE_2B |
				   IB_UVERBS_DEVICE_MEM_MGT_EXTENSIONS;
}

static u32 segments_after(u32 size, u32 headers)
{
	return max(size >> MLX5_IB_SEGMENT_SHIFT, headers) - headers;
}

static u32 product(u32 a, u32 b)
{
	return min_t(u64, (u64)a * b, INT_MAX);
}

static void describe_limits(const struct mlx5_info *info, struct ib_uverbs_query_device_resp *resp)
{
	u32 send_size = min(mlx5_cap(info, max_wqe_sz_sq), MAX_READ_REQUEST);
	u32 recv_size = mlx5_cap(info, max_wqe_sz_rq);

	resp->max_pd = mlx5_ib_limit(info, log_max_pd);
	resp->max_mr = mlx5_ib_limit(info, log_max_mkey);
	resp->max_mw = mlx5_cap(info, imaicl) ? resp->max_mr : 0;
	resp->max_mr_size = U64_MAX;
	resp->page_size_cap = GENMASK_ULL(MLX5_IB_MAX_PAGE_SHIFT, MLX5_IB_PAGE_SHIFT);
	resp->max_cq = mlx5_ib_limit(info, log_max_cq);
	resp->max_cqe = mlx5_ib_limit(info, log_max_cq_sz) - 1;

	resp->max_qp = mlx5_ib_limit(info, log_max_qp);
	resp->max_qp_wr = mlx5_ib_limit(info, log_max_qp_sz) / BLOCKS_PER_REQUEST;
	resp->max_sge_rd = segments_after(send_size, 2);
	resp->max_sge = min(resp->max_sge_rd, segments_after(recv_size, 0));
	resp->max_qp_rd_atom = mlx5_ib_limit(info, log_max_ra_res_qp);
	resp->max_qp_init_rd_atom = mlx5_ib_limit(info, log_max_ra_req_qp);
	resp->max_res_rd_atom = product(resp->max_qp_rd_atom, resp->max_qp);
	resp->atomic_cap = mlx5_ib_has_atomics(info) ? IB_ATOMIC_HCA : 0;
	resp->local_ca_ack_delay = mlx5_cap(info, local_ca_ack_delay);

	resp->max_srq = mlx5_ib_limit(info, log_max_srq);
	resp->max_srq_wr = mlx5_ib_limit(info, log_max_srq_sz) - 1;
	resp->max_srq_sge = segments_after(recv_size, 1);
	resp->max_ah = INT_MAX;
	resp->max_mcast_qp_attach = mlx5_cap(info, max_qp_mcg);
	resp->max_mcast_grp = resp->max_mcast_qp_attach ? mlx5_ib_limit(info, log_max_mcg) : 0;
	resp->max_total_mcast_qp_attach = product(resp->max_mcast_grp, resp->max_mcast_qp_attach);
}

int mlx5_ib_query_device(struct ib_device *ibdev, struct ib_uverbs_ex_query_device_resp *resp,
			 const struct uverbs_udata *udata)
{
	const struct mlx5_info *info = to_mlx5_ib(ibdev)->info;
	struct mlx5_ib_query_device_resp own = {
		.response_length = min_t(size_t, sizeof(own), udata->out.len),
	};
	u64 no_request;
	int err = uverbs_copy_in(&no_request, sizeof(no_request), &udata->in);

	if (err)
		return err;
	if (no_request ||
	    (udata->out.len && udata->out.len < offsetofend(typeof(own), response_length)))
		return -EINVAL;

	describe_limits(info, &resp->base);
	mlx5_ib_describe_raw(to_mlx5_ib(ibdev), resp, &own);
	resp->hca_core_clock = mlx5_cap(info, device_frequency_khz);
	resp->timestamp_mask = resp->hca_core_clock ? S64_MAX : 0;
	if (mlx5_cap(info, cq_moderation)) {
		resp->cq_moderation_caps.max_cq_moderation_count = U16_MAX;
		resp->cq_moderation_caps.max_cq_moderation_period = MLX5_IB_MAX_CQ_PERIOD;
	}
	return uverbs_copy_out(&udata->out, &own, sizeof(own));
}
