// SPDX-License-Identifier: GPL-2.0
/* The verbs that describe a device and its ports. None of them asks the hardware. */
#include <linux/nospec.h>
#include <rdma/ib_port.h>
#include <uapi/rdma/ib_user_ioctl_verbs.h>

#include "uverbs.h"

/* The legacy speed field has 8 bits, so it stops at NDR. */
#define MAX_LEGACY_LANE_CODE BIT(7)

static int query_port(struct uverbs_context *ctx, u64 port, struct ib_port_attr *attr)
{
	if (!ib_port_is_valid(ctx->ibdev, port))
		return -EINVAL;
	ib_query_port(ctx->ibdev, array_index_nospec(port - 1, ctx->ibdev->num_ports) + 1, attr);
	return 0;
}

/* Write the first @size bytes of the extended reply, which starts with the legacy one. */
static int reply_port(struct uverbs_context *ctx, u64 port, const struct uverbs_arg *out,
		      size_t size)
{
	struct ib_uverbs_query_port_resp_ex resp = {};
	struct ib_uverbs_query_port_resp *base = &resp.legacy_resp;
	struct ib_port_attr attr;
	int err = query_port(ctx, port, &attr);

	if (err)
		return err;

	base->state = attr.state;
	base->phys_state = attr.phys_state;
	base->link_layer = IB_LINK_LAYER_ETHERNET;
	base->flags = IB_UVERBS_QPF_GRH_REQUIRED;
	base->max_mtu = IB_MTU_4096;
	base->active_mtu = attr.active_mtu;
	base->pkey_tbl_len = 1;
	base->active_width = attr.width_code;
	base->active_speed = min_t(u16, attr.lane_code, MAX_LEGACY_LANE_CODE);
	resp.active_speed_ex = attr.lane_code;
	return uverbs_copy_out(out, &resp, size);
}

int uverbs_method_query_port(struct uverbs_context *ctx, struct uverbs_call *call)
{
	return reply_port(ctx, uverbs_arg(call, UVERBS_ATTR_QUERY_PORT_PORT_NUM)->value,
			  uverbs_arg(call, UVERBS_ATTR_QUERY_PORT_RESP),
			  sizeof(struct ib_uverbs_query_port_resp_ex));
}

int uverbs_legacy_query_port(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	struct ib_uverbs_query_port req;
	int err = uverbs_copy_in(&req, sizeof(req), &cmd->in);

	return err   ?:
		       reply_port(ctx, req.port_num, &cmd->out,
				  sizeof(struct ib_uverbs_query_port_resp));
}

int uverbs_method_query_port_speed(struct uverbs_context *ctx, struct uverbs_call *call)
{
	u64 port = uverbs_arg(call, UVERBS_ATTR_QUERY_PORT_SPEED_PORT_NUM)->value;
	struct ib_port_attr attr;
	int err = query_port(ctx, port, &attr);
	u64 speed;

	if (err)
		return err;
	speed = attr.speed;
	return uverbs_copy_out(uverbs_arg(call, UVERBS_ATTR_QUERY_PORT_SPEED_RESP), &speed,
			       sizeof(speed));
}

/* Limits of objects that cannot be created stay zero. */
static void describe_device(const struct ib_device *ibdev, struct ib_uverbs_query_device_resp *resp)
{
	const struct ib_device_attr *attr = &ibdev->attr;

	resp->node_guid = attr->node_guid;
	resp->sys_image_guid = attr->sys_image_guid;
	resp->fw_ver = attr->fw_ver;
	resp->vendor_id = attr->vendor_id;
	resp->vendor_part_id = attr->vendor_part_id;
	resp->hw_ver = attr->hw_ver;
	resp->device_cap_flags = lower_32_bits(attr->cap_flags);
	resp->max_pkeys = 1;
	resp->phys_port_cnt = min_t(u32, ibdev->num_ports, U8_MAX);
}

int uverbs_legacy_query_device(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	struct ib_uverbs_query_device_resp resp = {};

	describe_device(ctx->ibdev, &resp);
	return uverbs_copy_out(&cmd->out, &resp, sizeof(resp));
}

int uverbs_legacy_query_device_ex(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	struct ib_uverbs_ex_query_device_resp resp = {};
	struct ib_device *ibdev = ctx->ibdev;
	struct ib_uverbs_ex_query_device req;
	int err = uverbs_copy_in(&req, sizeof(req), &cmd->in);

	if (err)
		return err;
	if (req.comp_mask || req.reserved)
		return -EINVAL;

	describe_device(ibdev, &resp.base);
	resp.device_cap_flags_ex = ibdev->attr.cap_flags;
	resp.response_length = min_t(size_t, sizeof(resp), cmd->out.len);
	return ibdev->uverbs->query_device(ibdev, &cmd->udata) ?:
		       uverbs_copy_out(&cmd->out, &resp, sizeof(resp));
}
