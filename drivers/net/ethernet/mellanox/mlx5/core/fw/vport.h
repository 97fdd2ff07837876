/* SPDX-License-Identifier: GPL-2.0 */
/* Commands for vports. Where one takes a vport's number, 0 is the function's own. */
#ifndef _MLX5_VPORT_H
#define _MLX5_VPORT_H

#include <linux/types.h>

struct mlx5_core_dev;

#define MLX5_SPEED_UNIT_MBPS 100

enum mlx5_vport_admin_state {
	MLX5_VPORT_DOWN,
	MLX5_VPORT_UP,
	MLX5_VPORT_FOLLOWS_LINK,
};

enum mlx5_vport_list {
	MLX5_VPORT_UNICAST,
	MLX5_VPORT_MULTICAST,
	MLX5_VPORT_VLANS,
	MLX5_VPORT_LISTS
};

struct mlx5_vport_link {
	bool up;
	bool can_send; /* to the wire */
	u32 granted_mbps; /* by the PF; 0 if it has not said */
};

int mlx5_vport_set_list(struct mlx5_core_dev *dev, enum mlx5_vport_list list, const u64 *values,
			u32 count);
int mlx5_vport_set_promisc(struct mlx5_core_dev *dev, bool multicast, bool all);
int mlx5_vport_query_identity(struct mlx5_core_dev *dev);
int mlx5_vport_query_link(struct mlx5_core_dev *dev, struct mlx5_vport_link *link);
int mlx5_vport_set_link(struct mlx5_core_dev *dev, u16 vport, u8 admin_state, u16 speed);
int mlx5_vport_query_mac(struct mlx5_core_dev *dev, u16 vport, u8 *mac);
int mlx5_vport_set_mac(struct mlx5_core_dev *dev, u16 vport, const u8 *mac);
int mlx5_vport_watch_addresses(struct mlx5_core_dev *dev, u16 vport, u64 *values, u32 room,
			       bool *promiscuous);
int mlx5_vport_set_vlan(struct mlx5_core_dev *dev, u16 vport, u16 vlan, u8 qos);
int mlx5_vport_query_counters(struct mlx5_core_dev *dev, u16 vport, void *out);
int mlx5_vport_set_node_guid(struct mlx5_core_dev *dev, u16 vport, u64 guid);
int mlx5_vport_uplink_follow(struct mlx5_core_dev *dev);
int mlx5_vport_set_mtu(struct mlx5_core_dev *dev, u16 frame_size);
int mlx5_vport_set_roce(struct mlx5_core_dev *dev, bool enable);

#endif
