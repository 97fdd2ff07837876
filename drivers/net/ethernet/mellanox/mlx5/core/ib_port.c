// SPDX-License-Identifier: GPL-2.0
/* A port in InfiniBand mode. It has no netdev, and its RDMA driver follows its state. */
#include <linux/mlx5/ib_port.h>

#include "dev.h"
#include "fw/reg.h"

#define PTYS_INFINIBAND BIT(0)

/* PTYS has a bit for each of these widths. */
static const u8 widths[] = { 1, 2, 4, 8, 12 };

int mlx5_query_ib_link(struct mlx5_core_dev *dev, struct mlx5_ib_link *link)
{
	__be32 ptys[mlx5_words(ptys_reg)] = {};
	__be32 pmtu[mlx5_words(pmtu_reg)] = {};
	__be32 pvlc[mlx5_words(pvlc_reg)] = {};
	u32 width;
	int err;

	mlx5_set(ptys_reg, ptys, local_port, MLX5_LOCAL_PORT);
	mlx5_set(ptys_reg, ptys, proto_mask, PTYS_INFINIBAND);
	mlx5_set(pmtu_reg, pmtu, local_port, MLX5_LOCAL_PORT);
	mlx5_set(pvlc_reg, pvlc, local_port, MLX5_LOCAL_PORT);
	err = mlx5_reg_read(dev, MLX5_ACCESS_PTYS, ptys, sizeof(ptys));
	if (!err)
		err = mlx5_reg_read(dev, MLX5_ACCESS_PMTU, pmtu, sizeof(pmtu));
	if (!err)
		err = mlx5_reg_read(dev, MLX5_ACCESS_PVLC, pvlc, sizeof(pvlc));
	if (err)
		return err;

	width = mlx5_get(ptys_reg, ptys, ib_link_width_oper) & GENMASK(ARRAY_SIZE(widths) - 1, 0);
	link->lanes = width ? widths[__ffs(width)] : 0;
	link->speed = mlx5_get(ptys_reg, ptys, ib_proto_oper);
	link->max_mtu = mlx5_get(pmtu_reg, pmtu, max_mtu);
	link->mtu = mlx5_get(pmtu_reg, pmtu, oper_mtu);
	link->max_vls = mlx5_get(pvlc_reg, pvlc, vl_hw_cap);
	return 0;
}
EXPORT_SYMBOL_GPL(mlx5_query_ib_link);

int mlx5_query_hca_vport(struct mlx5_core_dev *dev, void *out)
{
	__be32 in[mlx5_words(query_hca_vport_context_in)] = {};

	return mlx5_cmd_execute(dev, MLX5_CMD_OP_QUERY_HCA_VPORT_CONTEXT, in, sizeof(in), out,
				mlx5_bytes(query_hca_vport_context_out));
}
EXPORT_SYMBOL_GPL(mlx5_query_hca_vport);

int mlx5_ib_port_identify(struct mlx5_core_dev *dev)
{
	__be32 out[mlx5_words(query_hca_vport_context_out)];
	const void *context = mlx5_addr(query_hca_vport_context_out, out, hca_vport_context);
	int err = mlx5_query_hca_vport(dev, out);

	if (err)
		return err;
	dev->info.node_guid = mlx5_get64(hca_vport_context, context, node_guid);
	dev->info.sys_image_guid = mlx5_get64(hca_vport_context, context, system_image_guid);
	dev->info.has_smi = mlx5_get(hca_vport_context, context, has_smi);
	return 0;
}

int mlx5_query_node_desc(struct mlx5_core_dev *dev, char *desc)
{
	memset(desc, 0, MLX5_NODE_DESC_SIZE);
	return mlx5_reg_read(dev, MLX5_ACCESS_NODE_DESC, desc, MLX5_NODE_DESC_SIZE);
}
EXPORT_SYMBOL_GPL(mlx5_query_node_desc);

int mlx5_set_node_desc(struct mlx5_core_dev *dev, const char *desc)
{
	char reg[MLX5_NODE_DESC_SIZE];

	memcpy(reg, desc, sizeof(reg));
	return mlx5_reg_write(dev, MLX5_ACCESS_NODE_DESC, reg, sizeof(reg));
}
EXPORT_SYMBOL_GPL(mlx5_set_node_desc);
