/* SPDX-License-Identifier: GPL-2.0 */
/* Which RDMA devices a card has. All of this needs the card's lock. */
#ifndef _MLX5_RDMA_DEVICES_H
#define _MLX5_RDMA_DEVICES_H

#include "lag/policy.h"

struct mlx5_card;

/* Each is NULL while there is no such device. */
struct mlx5_rdma_devices {
	struct mlx5_rdma *ports[MLX5_MAX_LAG_PORTS];
	struct mlx5_rdma *bond;
};

int mlx5_rdma_devices_sync(struct mlx5_card *card, const struct mlx5_lag_view *view);

/* For the LAG, whose commands must wait until a device has destroyed its queues */
void mlx5_rdma_devices_remove_ports(struct mlx5_rdma_devices *devices);
void mlx5_rdma_devices_remove_bond(struct mlx5_rdma_devices *devices);

#endif
