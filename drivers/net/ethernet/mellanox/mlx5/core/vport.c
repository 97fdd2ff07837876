// SPDX-License-Identifier: GPL-2.0
/* The function's own virtual port. */
#include <linux/etherdevice.h>

#include "dev.h"

/* The address's six bytes end a field of eight. */
#define MAC_PADDING 2

int mlx5_vport_query_identity(struct mlx5_core_dev *dev)
{
	__be32 in[mlx5_words(query_nic_vport_context_in)] = {};
	__be32 out[mlx5_words(query_nic_vport_context_out)];
	void *context = mlx5_addr(query_nic_vport_context_out, out, nic_vport_context);
	int err = mlx5_cmd_exec(dev, MLX5_CMD_OP_QUERY_NIC_VPORT_CONTEXT, in, sizeof(in), out,
				sizeof(out));

	if (err)
		return err;
	dev->info.node_guid = mlx5_get64(nic_vport_context, context, node_guid);
	dev->info.sys_image_guid = mlx5_get64(nic_vport_context, context, system_image_guid);
	ether_addr_copy(dev->port.mac,
			mlx5_addr(nic_vport_context, context, permanent_address) + MAC_PADDING);
	return 0;
}

int mlx5_vport_query_link(struct mlx5_core_dev *dev, bool *up)
{
	__be32 in[mlx5_words(query_vport_state_in)] = {};
	__be32 out[mlx5_words(query_vport_state_out)];
	int err = mlx5_cmd_exec(dev, MLX5_CMD_OP_QUERY_VPORT_STATE, in, sizeof(in), out,
				sizeof(out));

	if (!err)
		*up = mlx5_get(query_vport_state_out, out, state) ==
		      MLX5_QUERY_VPORT_STATE_OUT_STATE_UP;
	return err;
}

int mlx5_vport_set_mtu(struct mlx5_core_dev *dev, u16 frame_size)
{
	__be32 in[mlx5_words(modify_nic_vport_context_in)] = {};

	mlx5_set(modify_nic_vport_context_in, in, field_select.mtu, 1);
	mlx5_set(modify_nic_vport_context_in, in, nic_vport_context.mtu, frame_size);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_NIC_VPORT_CONTEXT, in, sizeof(in));
}

int mlx5_vport_set_roce(struct mlx5_core_dev *dev, bool enable)
{
	__be32 in[mlx5_words(modify_nic_vport_context_in)] = {};

	mlx5_set(modify_nic_vport_context_in, in, field_select.roce_en, 1);
	mlx5_set(modify_nic_vport_context_in, in, nic_vport_context.roce_en, enable);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_NIC_VPORT_CONTEXT, in, sizeof(in));
}

/* Each entry has eight bytes. An address ends it, and a VLAN id ends its first half. */
int mlx5_vport_set_list(struct mlx5_core_dev *dev, enum mlx5_vport_list list, const u64 *values,
			u32 count)
{
	size_t len = mlx5_bytes(modify_nic_vport_context_in) + count * sizeof(__be64);
	__be64 *entries;

	void *in __free(kvfree) = kvzalloc(len, GFP_KERNEL);

	if (!in)
		return -ENOMEM;
	mlx5_set(modify_nic_vport_context_in, in, field_select.addresses_list, 1);
	mlx5_set(modify_nic_vport_context_in, in, nic_vport_context.allowed_list_type, list);
	mlx5_set(modify_nic_vport_context_in, in, nic_vport_context.allowed_list_size, count);
	entries = in + mlx5_bytes(modify_nic_vport_context_in);
	for (u32 i = 0; i < count; i++)
		entries[i] = cpu_to_be64(list == MLX5_VPORT_VLANS ? values[i] << 32 : values[i]);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_NIC_VPORT_CONTEXT, in, len);
}

int mlx5_vport_set_promisc(struct mlx5_core_dev *dev, bool multicast, bool all)
{
	__be32 in[mlx5_words(modify_nic_vport_context_in)] = {};

	mlx5_set(modify_nic_vport_context_in, in, field_select.promisc, 1);
	mlx5_set(modify_nic_vport_context_in, in, nic_vport_context.promisc_mc, multicast);
	mlx5_set(modify_nic_vport_context_in, in, nic_vport_context.promisc_all, all);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_NIC_VPORT_CONTEXT, in, sizeof(in));
}
