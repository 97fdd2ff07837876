// SPDX-License-Identifier: GPL-2.0
/* The verbs that describe a device and its ports. Only an InfiniBand port's state is not cached. */
#include <compat/ib_user_ioctl_cmds.h>
#include <linux/nospec.h>
#include <rdma/ib_port.h>

#include "decode.h"

/* The legacy speed field has 8 bits, so it stops at NDR. */
#define MAX_LEGACY_LANE_CODE BIT(7)

/* Returns 0 if there is no such port. */
static u32 check_port(const struct uverbs_context *ctx, u64 port)
{
	if (!ib_port_is_valid(ctx->ibdev, port))
		return 0;
	return array_index_nospec(port - 1, ctx->ibdev->num_ports) + 1;
}

static void encode_info(const struct ib_port_info *info, struct ib_uverbs_query_port_resp_ex *resp)
{
	struct ib_uverbs_query_port_resp *base = &resp->legacy_resp;

	base->state = info->state;
	base->phys_state = info->phys_state;
	base->port_cap_flags = info->cap_flags;
	base->lid = info->lid;
	base->lmc = info->lmc;
	base->sm_lid = info->sm_lid;
	base->sm_sl = info->sm_sl;
	base->subnet_timeout = info->subnet_timeout;
	base->init_type_reply = info->init_type_reply;
	base->bad_pkey_cntr = info->pkey_violations;
	base->qkey_viol_cntr = info->qkey_violations;
	resp->port_cap_flags2 = info->cap_flags2;
}

/* Write the first @size bytes of the extended reply, which starts with the legacy one. */
static int reply_port(struct uverbs_context *ctx, u64 port, const struct uverbs_arg *out,
		      size_t size)
{
	struct ib_uverbs_query_port_resp_ex resp = {};
	struct ib_uverbs_query_port_resp *base = &resp.legacy_resp;
	bool is_infiniband = ctx->ibdev->attr.is_infiniband;
	struct ib_port_attr attr;

	port = check_port(ctx, port);
	if (!port)
		return -EINVAL;
	ib_port_read(ctx->ibdev, port, &attr);

	encode_info(&attr.info, &resp);
	/* In PortInfo this bit has another meaning, which the ABI cannot carry. */
	if (is_infiniband)
		base->port_cap_flags &= ~IB_UVERBS_PCF_IP_BASED_GIDS;
	base->link_layer = is_infiniband ? IB_LINK_LAYER_INFINIBAND : IB_LINK_LAYER_ETHERNET;
	base->flags = is_infiniband ? 0 : IB_UVERBS_QPF_GRH_REQUIRED;
	base->max_vl_num = attr.vl_code;
	base->max_mtu = attr.max_mtu;
	base->active_mtu = attr.active_mtu;
	base->max_msg_sz = ctx->ibdev->attr.max_message;
	base->gid_tbl_len = attr.gid_table_len;
	base->pkey_tbl_len = ib_count_pkeys(ctx->ibdev);
	base->active_width = attr.width_code;
	base->active_speed = min_t(u16, attr.lane_code, MAX_LEGACY_LANE_CODE);
	resp.active_speed_ex = attr.lane_code;
	return uverbs_copy_out(out, &resp, size);
}

static int method_query_port(struct uverbs_context *ctx, struct uverbs_call *call)
{
	return reply_port(ctx, uverbs_value(call, UVERBS_ATTR_QUERY_PORT_PORT_NUM),
			  uverbs_arg(call, UVERBS_ATTR_QUERY_PORT_RESP),
			  sizeof(struct ib_uverbs_query_port_resp_ex));
}

static int legacy_query_port(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	return reply_port(ctx, cmd->req.query_port.port_num, &cmd->out, cmd->def->out_size);
}

static int method_query_port_speed(struct uverbs_context *ctx, struct uverbs_call *call)
{
	u32 port = check_port(ctx, uverbs_value(call, UVERBS_ATTR_QUERY_PORT_SPEED_PORT_NUM));
	struct ib_port_attr attr;

	if (!port)
		return -EINVAL;
	ib_port_query(ctx->ibdev, port, &attr);
	if (attr.vacant)
		return -ENODEV;
	return uverbs_put_u64(call, UVERBS_ATTR_QUERY_PORT_SPEED_RESP, attr.speed);
}

/* libibverbs has these as int. */
static u32 product(u32 a, u32 b)
{
	return min_t(u64, (u64)a * b, INT_MAX);
}

static void describe_limits(const struct ib_limits *limits,
			    struct ib_uverbs_query_device_resp *resp)
{
	resp->max_pd = limits->max_pd;
	resp->max_mr = limits->max_mr;
	resp->max_mw = limits->max_mw;
	resp->max_mr_size = U64_MAX;
	resp->page_size_cap = limits->page_sizes;
	resp->max_cq = limits->max_cq;
	resp->max_cqe = limits->max_cqe;

	resp->max_qp = limits->max_qp;
	resp->max_qp_wr = limits->max_qp_wr;
	resp->max_sge = limits->max_sge;
	resp->max_sge_rd = limits->max_sge;
	resp->max_qp_rd_atom = limits->max_qp_rd_atom;
	resp->max_qp_init_rd_atom = limits->max_qp_init_rd_atom;
	resp->max_res_rd_atom = product(limits->max_qp_rd_atom, limits->max_qp);
	resp->atomic_cap = limits->has_atomics ? IB_ATOMIC_HCA : 0;
	resp->local_ca_ack_delay = limits->ack_delay;

	resp->max_srq = limits->max_srq;
	resp->max_srq_wr = limits->max_srq_wr;
	resp->max_srq_sge = limits->max_srq_sge;
	resp->max_ah = INT_MAX;
	resp->max_mcast_grp = limits->max_mcast_grp;
	resp->max_mcast_qp_attach = limits->max_mcast_qp_attach;
	resp->max_total_mcast_qp_attach = product(limits->max_mcast_grp,
						  limits->max_mcast_qp_attach);
}

static void describe_extensions(const struct ib_limits *limits,
				struct ib_uverbs_ex_query_device_resp *resp)
{
	resp->hca_core_clock = limits->clock_khz;
	resp->timestamp_mask = limits->clock_khz ? S64_MAX : 0;
	resp->cq_moderation_caps.max_cq_moderation_count = limits->max_cq_count;
	resp->cq_moderation_caps.max_cq_moderation_period = limits->max_cq_usecs;
	resp->raw_packet_caps = limits->raw_packet_caps;
	resp->max_wq_type_rq = limits->max_wq;
	resp->rss_caps.supported_qpts = limits->max_ind_tables ? BIT(IB_QPT_RAW_PACKET) : 0;
	resp->rss_caps.max_rwq_indirection_tables = limits->max_ind_tables;
	resp->rss_caps.max_rwq_indirection_table_size = limits->max_ind_table_size;
	resp->max_dm_size = limits->max_dm;

	resp->odp_caps.general_caps = limits->odp.regions;
	resp->odp_caps.per_transport_caps.rc_odp_caps = limits->odp.rc;
	resp->odp_caps.per_transport_caps.uc_odp_caps = limits->odp.uc;
	resp->odp_caps.per_transport_caps.ud_odp_caps = limits->odp.ud;
	resp->xrc_odp_caps = limits->odp.xrc;
}

/* Write the first @size bytes of the extended reply, which starts with the plain one. */
static int reply_device(struct ib_device *ibdev, const struct uverbs_arg *out, size_t size,
			const struct uverbs_udata *udata)
{
	const struct ib_device_attr *attr = &ibdev->attr;
	struct ib_uverbs_ex_query_device_resp resp = {};
	struct ib_uverbs_query_device_resp *base = &resp.base;

	base->node_guid = attr->node_guid;
	base->sys_image_guid = attr->sys_image_guid;
	base->fw_ver = attr->fw_ver;
	base->vendor_id = attr->vendor_id;
	base->vendor_part_id = attr->vendor_part_id;
	base->hw_ver = attr->hw_ver;
	base->device_cap_flags = lower_32_bits(attr->cap_flags);
	base->max_pkeys = ib_count_pkeys(ibdev);
	base->phys_port_cnt = min_t(u32, ibdev->num_ports, U8_MAX);
	resp.device_cap_flags_ex = attr->cap_flags;
	resp.response_length = min_t(size_t, size, out->len);
	describe_limits(&attr->limits, base);
	describe_extensions(&attr->limits, &resp);
	return ibdev->uverbs->describe_device(ibdev, udata) ?: uverbs_copy_out(out, &resp, size);
}

static int legacy_query_device(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	return reply_device(ctx->ibdev, &cmd->out, cmd->def->out_size, &(struct uverbs_udata){});
}

static int legacy_query_device_ex(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	if (cmd->req.query_device.comp_mask || cmd->req.query_device.reserved)
		return -EINVAL;
	return reply_device(ctx->ibdev, &cmd->out, sizeof(struct ib_uverbs_ex_query_device_resp),
			    &cmd->udata);
}

const struct uverbs_method uverbs_query_methods[] = {
	{
		.object = UVERBS_OBJECT_DEVICE,
		.id = UVERBS_METHOD_QUERY_PORT_SPEED,
		.run = method_query_port_speed,
		.attrs = {
			{ UVERBS_ATTR_QUERY_PORT_SPEED_PORT_NUM, UVERBS_U64 },
			{ UVERBS_ATTR_QUERY_PORT_SPEED_RESP, UVERBS_OUT, 8, 8 },
		},
	},
	{
		.object = UVERBS_OBJECT_DEVICE,
		.id = UVERBS_METHOD_QUERY_PORT,
		.run = method_query_port,
		.attrs = {
			{ UVERBS_ATTR_QUERY_PORT_PORT_NUM, UVERBS_U64 },
			{ UVERBS_ATTR_QUERY_PORT_RESP, UVERBS_OUT,
			  sizeof(struct ib_uverbs_query_port_resp_ex) },
		},
	},
	{},
};

const struct uverbs_command uverbs_query_commands[] = {
	{ IB_USER_VERBS_CMD_QUERY_PORT, legacy_query_port, sizeof(struct ib_uverbs_query_port),
	  sizeof(struct ib_uverbs_query_port_resp) },
	{ IB_USER_VERBS_CMD_QUERY_DEVICE, legacy_query_device,
	  sizeof(struct ib_uverbs_query_device), sizeof(struct ib_uverbs_query_device_resp) },
	{ UVERBS_EXTENDED | IB_USER_VERBS_EX_CMD_QUERY_DEVICE, legacy_query_device_ex,
	  sizeof(struct ib_uverbs_ex_query_device),
	  offsetofend(struct ib_uverbs_ex_query_device_resp, response_length) },
	{},
};
