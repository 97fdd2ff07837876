// SPDX-License-Identifier: GPL-2.0
/* What ib_core asks of an InfiniBand port: its state, its tables and its agents. */
#include <linux/mlx5/ib_port.h>
#include <linux/slab.h>
#include <rdma/ib_mad_agent.h>

#include "dev.h"

/* As an index, this asks for the whole table. */
#define ALL_ENTRIES 0xffff

#define LEAST_GIDS 8
#define MAX_LOG_GID_FACTOR 4

#define ATTR_SM_INFO 0x20
#define CLASS_VENDOR_1 0x09
#define CLASS_VENDOR_2 0x0a
#define CLASS_CONGESTION 0x21

static_assert(MLX5_NODE_DESC_SIZE == IB_NODE_DESC_MAX);

void mlx5_ib_describe_subnet(const struct mlx5_info *info, struct ib_device_attr *attr)
{
	attr->is_infiniband = true;
	attr->has_smi = info->has_smi;
	attr->gid_types = BIT(IB_UVERBS_GID_TYPE_IB);
	attr->gid_table_len = LEAST_GIDS << min(mlx5_cap(info, gid_table_size), MAX_LOG_GID_FACTOR);
	attr->limits.has_source_qp1 = mlx5_cap(info, set_deth_sqpn);
	if (mlx5_cap(info, pkv))
		attr->cap_flags |= IB_UVERBS_DEVICE_BAD_PKEY_CNTR;
	if (mlx5_cap(info, qkv))
		attr->cap_flags |= IB_UVERBS_DEVICE_BAD_QKEY_CNTR;
}

void mlx5_ib_subnet_event(struct mlx5_ib_dev *dev, u8 subtype)
{
	if (subtype == MLX5_PORT_CHANGE_DOWN)
		ib_subnet_changed(&dev->ibdev, IB_SUBNET_LINK_DOWN);
	else if (subtype == MLX5_PORT_CHANGE_CLIENT_REREGISTER)
		ib_subnet_changed(&dev->ibdev, IB_SUBNET_REREGISTER);
	else
		ib_subnet_changed(&dev->ibdev, IB_SUBNET_OTHER);
}

static int query_port_info(struct ib_device *ibdev, struct ib_port_info *info)
{
	__be32 out[mlx5_words(query_hca_vport_context_out)];
	const void *context = mlx5_addr(query_hca_vport_context_out, out, hca_vport_context);
	int err = mlx5_query_hca_vport(to_mlx5_ib(ibdev)->core, out);

	if (err)
		return err;
	*info = (struct ib_port_info){
		.state = mlx5_get(hca_vport_context, context, vport_state),
		.phys_state = mlx5_get(hca_vport_context, context, port_physical_state),
		.cap_flags = mlx5_get(hca_vport_context, context, cap_mask1),
		.cap_flags2 = mlx5_get(hca_vport_context, context, cap_mask2),
		.lid = mlx5_get(hca_vport_context, context, lid),
		.sm_lid = mlx5_get(hca_vport_context, context, sm_lid),
		.lmc = mlx5_get(hca_vport_context, context, lmc),
		.sm_sl = mlx5_get(hca_vport_context, context, sm_sl),
		.subnet_timeout = mlx5_get(hca_vport_context, context, subnet_timeout),
		.init_type_reply = mlx5_get(hca_vport_context, context, init_type_reply),
		.pkey_violations = mlx5_get(hca_vport_context, context, pkey_violation_counter),
		.qkey_violations = mlx5_get(hca_vport_context, context, qkey_violation_counter),
	};
	return 0;
}

static int query_link(struct ib_device *ibdev, struct ib_port_status *status)
{
	struct mlx5_ib_link link;
	int err = mlx5_query_ib_link(to_mlx5_ib(ibdev)->core, &link);

	if (err)
		return err;
	status->lanes = link.lanes;
	status->lane_code = link.speed;
	status->mtu = link.mtu;
	status->max_mtu = link.max_mtu;
	status->max_vls = link.max_vls;
	return 0;
}

/* The commands for both tables have one layout. The result is for kfree(). */
static void *query_table(struct ib_device *ibdev, u16 opcode, size_t size)
{
	void *out __free(kfree) = NULL;
	__be32 in[mlx5_words(query_hca_vport_gid_in)] = {};
	int err;

	size += mlx5_bytes(query_hca_vport_gid_out);
	out = kmalloc(size, GFP_KERNEL);
	if (!out)
		return ERR_PTR(-ENOMEM);
	mlx5_set(query_hca_vport_gid_in, in, gid_index, ALL_ENTRIES);
	err = mlx5_cmd_execute(to_mlx5_ib(ibdev)->core, opcode, in, sizeof(in), out, size);
	return err ? ERR_PTR(err) : no_free_ptr(out);
}

static int query_gids(struct ib_device *ibdev, struct in6_addr *gids)
{
	void *out __free(kfree) = NULL;
	size_t size = ibdev->attr.gid_table_len * sizeof(*gids);

	out = query_table(ibdev, MLX5_CMD_OP_QUERY_HCA_VPORT_GID, size);
	if (IS_ERR(out))
		return PTR_ERR(out);
	memcpy(gids, out + mlx5_bytes(query_hca_vport_gid_out), size);
	return 0;
}

static int query_pkeys(struct ib_device *ibdev, u16 *pkeys)
{
	void *out __free(kfree) = query_table(ibdev, MLX5_CMD_OP_QUERY_HCA_VPORT_PKEY,
					      IB_MAX_PKEYS * mlx5_bytes(pkey));

	if (IS_ERR(out))
		return PTR_ERR(out);
	for (u32 i = 0; i < IB_MAX_PKEYS; i++)
		pkeys[i] =
			mlx5_get(pkey,
				 out + mlx5_bytes(query_hca_vport_pkey_out) + i * mlx5_bytes(pkey),
				 pkey);
	return 0;
}

static int set_port_caps(struct ib_device *ibdev, u32 caps, bool on)
{
	__be32 in[mlx5_words(modify_hca_vport_context_in)] = {};
	void *context = mlx5_addr(modify_hca_vport_context_in, in, hca_vport_context);

	mlx5_set(hca_vport_context, context, cap_mask1, on ? caps : 0);
	mlx5_set(hca_vport_context, context, cap_mask1_field_select, caps);
	return mlx5_cmd_write(to_mlx5_ib(ibdev)->core, MLX5_CMD_OP_MODIFY_HCA_VPORT_CONTEXT, in,
			      sizeof(in));
}

static int query_node_desc(struct ib_device *ibdev, char *desc)
{
	return mlx5_query_node_desc(to_mlx5_ib(ibdev)->core, desc);
}

static int set_node_desc(struct ib_device *ibdev, const char *desc)
{
	return mlx5_set_node_desc(to_mlx5_ib(ibdev)->core, desc);
}

/* SMInfo is for a subnet manager that runs on the host. */
static bool is_for_firmware(const struct ib_mad_header *mad)
{
	bool is_request = mad->method == IB_MAD_METHOD_GET || mad->method == IB_MAD_METHOD_SET;

	switch (mad->mgmt_class) {
	case IB_MAD_CLASS_SMP:
	case IB_MAD_CLASS_DIRECTED_SMP:
		return (is_request || mad->method == IB_MAD_METHOD_TRAP_REPRESS) &&
		       be16_to_cpu(mad->attr_id) != ATTR_SM_INFO;
	case IB_MAD_CLASS_PERFORMANCE:
	case CLASS_VENDOR_1:
	case CLASS_VENDOR_2:
	case CLASS_CONGESTION:
		return is_request;
	default:
		return false;
	}
}

/* Firmware answers most of what comes from the wire by itself. It checks the M_Key here too. */
static int process_mad(struct ib_device *ibdev, void *mad)
{
	__be32 in[mlx5_words(mad_ifc_in)] = {};
	__be32 out[mlx5_words(mad_ifc_out)];

	if (!is_for_firmware(mad))
		return -EOPNOTSUPP;
	mlx5_set(mad_ifc_in, in, port, MLX5_LOCAL_PORT);
	memcpy(mlx5_addr(mad_ifc_in, in, mad), mad, IB_MAD_SIZE);
	if (mlx5_cmd_execute_quietly(to_mlx5_ib(ibdev)->core, MLX5_CMD_OP_MAD_IFC, in, sizeof(in),
				     out, sizeof(out)))
		return -EIO;
	memcpy(mad, mlx5_addr(mad_ifc_out, out, response_mad_packet), IB_MAD_SIZE);
	return 0;
}

const struct ib_device_ops mlx5_ib_subnet_ops = {
	.query_port_info = query_port_info,
	.query_link = query_link,
	.query_gids = query_gids,
	.query_pkeys = query_pkeys,
	.set_port_caps = set_port_caps,
	.query_node_desc = query_node_desc,
	.set_node_desc = set_node_desc,
	.process_mad = process_mad,
};
