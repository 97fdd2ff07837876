/* SPDX-License-Identifier: GPL-2.0 */
/* A port in InfiniBand mode. Every function here sends firmware commands, and sleeps. */
#ifndef _LINUX_MLX5_IB_PORT_H
#define _LINUX_MLX5_IB_PORT_H

#include <linux/mlx5/core.h>

#define MLX5_NODE_DESC_SIZE 64

/* The subtypes of %MLX5_QUEUE_PORT_CHANGE that tell of more than the port's new state does */
#define MLX5_PORT_CHANGE_DOWN 1
#define MLX5_PORT_CHANGE_CLIENT_REREGISTER 9

/**
 * struct mlx5_ib_link - what the port's registers say
 * @lanes: the link's width
 * @speed: one bit, from SDR up, as the verbs have it
 * @max_mtu: in bytes
 * @mtu: likewise
 * @max_vls: how many virtual lanes it can have for data
 */
struct mlx5_ib_link {
	u8 lanes;
	u16 speed;
	u16 max_mtu;
	u16 mtu;
	u8 max_vls;
};

int mlx5_query_ib_link(struct mlx5_core_dev *dev, struct mlx5_ib_link *link);

/* @out has the layout query_hca_vport_context_out. */
int mlx5_query_hca_vport(struct mlx5_core_dev *dev, void *out);

/* @desc has %MLX5_NODE_DESC_SIZE bytes, and need not end with a 0. */
int mlx5_query_node_desc(struct mlx5_core_dev *dev, char *desc);
int mlx5_set_node_desc(struct mlx5_core_dev *dev, const char *desc);

#endif
