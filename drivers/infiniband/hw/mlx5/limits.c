// SPDX-License-Identifier: GPL-2.0
/* What the device says that it can do, worked out from firmware's capabilities. */
#include <linux/mlx5/transport.h>

#include "mr.h"
#include "odp/paging.h"

#define ATOMIC_COMPARE_SWAP BIT(0)
#define ATOMIC_FETCH_ADD BIT(1)
#define ATOMIC_MASKED GENMASK(3, 2)

/* A read's request must fit this, and two of its segments are headers. */
#define MAX_READ_REQUEST 512U

/* libmlx5 leaves room in each request of an RC QP to bind a window. */
#define WQEBBS_PER_REQUEST 4

#define MAX_CQ_PERIOD 4095

/* A UMR states the length of its list in 16 bits, and we keep that list in one piece. */
#define MAX_FAST_REG_PAGES 4096U

/* Programs expect the result of an atomic operation in their own byte order. */
static bool has_atomics(const struct mlx5_info *info)
{
	const u32 both = ATOMIC_COMPARE_SWAP | ATOMIC_FETCH_ADD;

	return (mlx5_get(atomic_caps, info->atomic_caps, atomic_operations) & both) == both &&
	       mlx5_get(atomic_caps, info->atomic_caps, atomic_size_qp) &
		       MLX5_ATOMIC_CAPS_ATOMIC_SIZE_QP_8_BYTES &&
	       mlx5_get(atomic_caps, info->atomic_caps, atomic_req_8B_endianness_mode);
}

/* The verbs have no masked atomics, but a peer that writes its own WQEs sends them, as UCX does. */
u8 mlx5_ib_atomic_mode(const struct ib_qp *qp)
{
	const void *caps = mlx5_ib_dev_of(&qp->object)->info->atomic_caps;
	u32 sizes = qp->type == IB_QPT_DCT ? mlx5_get(atomic_caps, caps, atomic_size_dc) :
					     mlx5_get(atomic_caps, caps, atomic_size_qp);

	sizes &= GENMASK(MLX5_QPC_ATOMIC_MODE_UP_TO_256B, 0);
	if (!sizes || !(mlx5_get(atomic_caps, caps, atomic_operations) & ATOMIC_MASKED))
		return MLX5_QPC_ATOMIC_MODE_IB_SPEC;
	/* From 8 bytes on, a mode is the logarithm of its largest size. */
	return max_t(u8, ilog2(sizes), MLX5_QPC_ATOMIC_MODE_UP_TO_8B);
}

static u32 segments_after(u32 size, u32 headers)
{
	return max(size / MLX5_DS_SIZE, headers) - headers;
}

static void describe_limits(const struct mlx5_info *info, struct ib_limits *limits)
{
	u32 send_size = min(mlx5_cap(info, max_wqe_sz_sq), MAX_READ_REQUEST);
	u32 recv_size = mlx5_cap(info, max_wqe_sz_rq);

	limits->max_pd = mlx5_ib_limit(info, log_max_pd);
	limits->max_mr = mlx5_ib_limit(info, log_max_mkey);
	limits->max_mw = mlx5_cap(info, imaicl) ? limits->max_mr : 0;
	limits->page_sizes = GENMASK_ULL(MLX5_IB_MAX_PAGE_SHIFT, MLX5_IB_PAGE_SHIFT);
	if (!mlx5_cap(info, umr_modify_entity_size_disabled))
		limits->max_fast_reg_pages = min(mlx5_ib_limit(info, log_max_klm_list_size),
						 MAX_FAST_REG_PAGES);
	limits->max_dm = mlx5_ib_dm_size(info);
	mlx5_ib_describe_paging(info, limits);

	limits->max_cq = mlx5_ib_limit(info, log_max_cq);
	limits->max_cqe = mlx5_ib_limit(info, log_max_cq_sz) - 1;
	limits->clock_khz = mlx5_ib_clock_khz(info);
	if (mlx5_cap(info, cq_moderation)) {
		limits->max_cq_count = U16_MAX;
		limits->max_cq_usecs = MAX_CQ_PERIOD;
	}

	limits->max_qp = mlx5_ib_limit(info, log_max_qp);
	limits->max_qp_wr = mlx5_ib_limit(info, log_max_qp_sz) / WQEBBS_PER_REQUEST;
	limits->max_sge = min(segments_after(send_size, 2), segments_after(recv_size, 0));
	limits->max_qp_rd_atom = mlx5_ib_limit(info, log_max_ra_res_qp);
	limits->max_qp_init_rd_atom = mlx5_ib_limit(info, log_max_ra_req_qp);
	limits->has_atomics = has_atomics(info);
	limits->ack_delay = mlx5_cap(info, local_ca_ack_delay);

	limits->max_srq = mlx5_ib_limit(info, log_max_srq);
	limits->max_srq_wr = mlx5_ib_limit(info, log_max_srq_sz) - 1;
	limits->max_srq_sge = segments_after(recv_size, 1);
	limits->max_mcast_qp_attach = mlx5_cap(info, max_qp_mcg);
	if (limits->max_mcast_qp_attach)
		limits->max_mcast_grp = mlx5_ib_limit(info, log_max_mcg);
}

static void describe_raw(struct mlx5_ib_dev *dev, struct ib_limits *limits)
{
	const struct mlx5_info *info = dev->info;

	if (mlx5_eth_cap(info, vlan_cap))
		limits->raw_packet_caps |= IB_UVERBS_RAW_PACKET_CAP_CVLAN_STRIPPING;
	if (mlx5_eth_cap(info, scatter_fcs))
		limits->raw_packet_caps |= IB_UVERBS_RAW_PACKET_CAP_SCATTER_FCS;
	if (mlx5_eth_cap(info, csum_cap))
		limits->raw_packet_caps |= IB_UVERBS_RAW_PACKET_CAP_IP_CSUM;
	if (mlx5_delay_drop_supported(dev->core))
		limits->raw_packet_caps |= IB_UVERBS_RAW_PACKET_CAP_DELAY_DROP;

	limits->max_wq = mlx5_ib_limit(info, log_max_rq);
	limits->max_ind_tables = mlx5_ib_limit(info, log_max_rqt);
	limits->max_ind_table_size = mlx5_ib_limit(info, log_max_rqt_size);
}

void mlx5_ib_describe(struct mlx5_ib_dev *dev)
{
	struct ib_device_attr *attr = &dev->ibdev.attr;
	const struct mlx5_info *info = dev->info;

	attr->node_guid = cpu_to_be64(info->node_guid);
	attr->sys_image_guid = cpu_to_be64(info->sys_image_guid);
	attr->fw_ver = (u64)info->fw_major << 32 | (u32)info->fw_minor << 16 | info->fw_subminor;
	strscpy(attr->fw_version, info->fw_version);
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

	describe_limits(info, &attr->limits);
	if (mlx5_cap(info, eth_net_offloads))
		describe_raw(dev, &attr->limits);
}
