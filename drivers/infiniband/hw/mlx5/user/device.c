// SPDX-License-Identifier: GPL-2.0
/* What libmlx5 learns of a device and its ports, beyond the verbs' own queries. */
#include <rdma/uverbs_driver.h>
#include <uapi/rdma/ib_user_ioctl_cmds.h>
#include <uapi/rdma/mlx5-abi.h>
#include <uapi/rdma/mlx5_user_ioctl_cmds.h>

#include "user/user.h"

static void describe_cqs(const struct mlx5_info *info, struct mlx5_ib_query_device_resp *resp)
{
	if (mlx5_cap(info, cqe_compression)) {
		resp->cqe_comp_caps.max_num = mlx5_cap(info, cqe_compression_max_num);
		resp->cqe_comp_caps.supported_format = MLX5_IB_CQE_RES_FORMAT_HASH |
						       MLX5_IB_CQE_RES_FORMAT_CSUM;
		if (mlx5_cap(info, mini_cqe_resp_stride_index))
			resp->cqe_comp_caps.supported_format |= MLX5_IB_CQE_RES_FORMAT_CSUM_STRIDX;
	}
	if (mlx5_cap(info, cqe_compression_128))
		resp->flags |= MLX5_IB_QUERY_DEV_RESP_FLAGS_CQE_128B_COMP;
	if (mlx5_cap(info, cqe_128_always))
		resp->flags |= MLX5_IB_QUERY_DEV_RESP_FLAGS_CQE_128B_PAD;
}

static void describe_raw(const struct mlx5_info *info, struct mlx5_ib_query_device_resp *resp)
{
	resp->rss_caps.rx_hash_function = MLX5_RX_HASH_FUNC_TOEPLITZ;
	resp->rss_caps.rx_hash_fields_mask = MLX5_IB_HASH_FIELDS;
	if (mlx5_eth_cap(info, max_lso_cap))
		resp->tso_caps = (struct mlx5_ib_tso_caps){ 1U << mlx5_eth_cap(info, max_lso_cap),
							    BIT(IB_QPT_RAW_PACKET) };
	if (mlx5_cap(info, striding_rq))
		resp->striding_rq_caps = (struct mlx5_ib_striding_rq_caps){
			MLX5_IB_MIN_LOG_STRIDE_SIZE,   MLX5_IB_MAX_LOG_STRIDE_SIZE,
			mlx5_ib_min_log_strides(info), MLX5_IB_MAX_LOG_STRIDES,
			BIT(IB_QPT_RAW_PACKET),
		};
	if (mlx5_qos_cap(info, packet_pacing))
		resp->packet_pacing_caps = (struct mlx5_packet_pacing_caps){
			mlx5_qos_cap(info, packet_pacing_min_rate),
			mlx5_qos_cap(info, packet_pacing_max_rate),
			BIT(IB_QPT_RAW_PACKET),
		};
	if (mlx5_qos_cap(info, packet_pacing_burst_bound) &&
	    mlx5_qos_cap(info, packet_pacing_typical_size))
		resp->packet_pacing_caps.cap_flags = MLX5_IB_PP_SUPPORT_BURST;
}

int mlx5_ib_describe_device(struct ib_device *ibdev, const struct uverbs_udata *udata)
{
	const struct mlx5_info *info = to_mlx5_ib(ibdev)->info;
	struct mlx5_ib_query_device_resp resp = {
		.response_length = min_t(size_t, sizeof(resp), udata->out.len),
		.flags = MLX5_IB_QUERY_DEV_RESP_FLAGS_SCAT2CQE_DCT,
		.dci_streams_caps = { mlx5_cap(info, log_max_dci_stream_channels),
				      mlx5_cap(info, log_max_dci_errored_streams) },
	};
	u64 no_request;
	int err = uverbs_copy_in(&no_request, sizeof(no_request), &udata->in);

	if (err)
		return err;
	if (no_request ||
	    (udata->out.len && udata->out.len < offsetofend(typeof(resp), response_length)))
		return -EINVAL;

	describe_cqs(info, &resp);
	if (mlx5_cap(info, eth_net_offloads))
		describe_raw(info, &resp);
	return uverbs_copy_out(&udata->out, &resp, sizeof(resp));
}

/* mlx5dv_query_port(). Only in switchdev mode is there anything to say. */
static int query_port(struct uverbs_context *ctx, struct uverbs_call *call)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&uverbs_ib_context(ctx)->object);
	u32 port = uverbs_value(call, MLX5_IB_ATTR_QUERY_PORT_PORT_NUM);
	struct mlx5_ib_uapi_query_port resp = {};
	struct mlx5_vport_id vport;
	int err;

	if (!ib_port_is_valid(&dev->ibdev, port))
		return -EINVAL;
	err = mlx5_rdma_find_vport(dev->rdma, port, &vport);
	if (err && err != -EOPNOTSUPP)
		return err;
	if (!err) {
		resp.flags = MLX5_IB_UAPI_QUERY_PORT_VPORT |
			     MLX5_IB_UAPI_QUERY_PORT_ESW_OWNER_VHCA_ID |
			     (vport.has_function ? MLX5_IB_UAPI_QUERY_PORT_VPORT_VHCA_ID : 0);
		resp.vport = vport.number;
		resp.esw_owner_vhca_id = vport.owner;
		resp.vport_vhca_id = vport.vhca_id;
	}
	return uverbs_copy_out(uverbs_arg(call, MLX5_IB_ATTR_QUERY_PORT), &resp, sizeof(resp));
}

const struct uverbs_method mlx5_ib_device_methods[] = {
	{
		.object = UVERBS_OBJECT_DEVICE,
		.id = MLX5_IB_METHOD_QUERY_PORT,
		.run = query_port,
		.attrs = {
			{ MLX5_IB_ATTR_QUERY_PORT_PORT_NUM, UVERBS_U32 },
			{ MLX5_IB_ATTR_QUERY_PORT, UVERBS_OUT,
			  sizeof(struct mlx5_ib_uapi_query_port) },
		},
	},
	{},
};
