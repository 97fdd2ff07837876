// SPDX-License-Identifier: GPL-2.0
/* The card's RoCE address table, which mirrors the port's GID table index for index. */
#include <linux/mlx5/command.h>
#include <net/ipv6.h>
#include <rdma/ib_gid.h>

#include "dev.h"

/* The capabilities have these as bit numbers. */
#define ROCE_VERSION_1 0
#define ROCE_VERSION_2 2

#define ROCE_L3_IPV4 0
#define ROCE_L3_IPV6 1
#define ROCE_CAP_IPV4_AND_IPV6 (BIT(1) | BIT(2))

void mlx5_ib_describe_gids(const struct mlx5_info *info, struct ib_device_attr *attr)
{
	u32 versions = mlx5_get(roce_cap, info->roce_caps, roce_version);
	u32 families = mlx5_get(roce_cap, info->roce_caps, l3_type);

	if ((families & ROCE_CAP_IPV4_AND_IPV6) != ROCE_CAP_IPV4_AND_IPV6)
		return;
	if (versions & BIT(ROCE_VERSION_1))
		attr->gid_types |= BIT(IB_UVERBS_GID_TYPE_ROCE_V1);
	if (versions & BIT(ROCE_VERSION_2))
		attr->gid_types |= BIT(IB_UVERBS_GID_TYPE_ROCE_V2);
	if (attr->gid_types)
		attr->gid_table_len = mlx5_get(roce_cap, info->roce_caps, roce_address_table_size);
}

int mlx5_ib_set_gid(struct ib_device *ibdev, const struct ib_gid *gid)
{
	__be32 in[mlx5_words(set_roce_address_in)] = {};
	void *address = mlx5_addr(set_roce_address_in, in, roce_address);
	bool v2 = gid->type == IB_UVERBS_GID_TYPE_ROCE_V2;

	mlx5_set(set_roce_address_in, in, roce_address_index, gid->index);
	if (mlx5_cap(to_mlx5_ib(ibdev)->info, num_vhca_ports))
		mlx5_set(set_roce_address_in, in, vhca_port_num, gid->port);

	memcpy(mlx5_addr(roce_addr_layout, address, source_l3_address), &gid->addr,
	       sizeof(gid->addr));
	memcpy(mlx5_addr(roce_addr_layout, address, source_mac_47_32), gid->mac, ETH_ALEN);
	if (gid->vlan != IB_NO_VLAN) {
		mlx5_set(roce_addr_layout, address, vlan_valid, 1);
		mlx5_set(roce_addr_layout, address, vlan_id, gid->vlan);
	}
	mlx5_set(roce_addr_layout, address, roce_version, v2 ? ROCE_VERSION_2 : ROCE_VERSION_1);
	if (v2)
		mlx5_set(roce_addr_layout, address, roce_l3_type,
			 ipv6_addr_v4mapped(&gid->addr) ? ROCE_L3_IPV4 : ROCE_L3_IPV6);

	return mlx5_cmd_write(to_mlx5_ib(ibdev)->core, MLX5_CMD_OP_SET_ROCE_ADDRESS, in,
			      sizeof(in));
}

/* An address of zeros is an empty entry. If firmware refuses, the next user overwrites it. */
void mlx5_ib_clear_gid(struct ib_device *ibdev, const struct ib_gid *gid)
{
	struct ib_gid empty = {
		.type = gid->type,
		.port = gid->port,
		.index = gid->index,
		.vlan = IB_NO_VLAN,
	};

	mlx5_ib_set_gid(ibdev, &empty);
}
