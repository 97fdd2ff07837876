// SPDX-License-Identifier: GPL-2.0
/* Which RDMA devices a card has: one for its bond, or else one for each function that runs. */
#include "card.h"
#include "lag/lag.h"
#include "lag/policy.h"
#include "rdma/adev.h"
#include "rdma/devices.h"

static void remove_device(struct mlx5_rdma **rdma)
{
	if (*rdma)
		mlx5_rdma_del(*rdma);
	*rdma = NULL;
}

/* A new device is given its ports' state before it is added, so no query finds it without. */
static int add_or_update(struct mlx5_rdma **rdma, struct mlx5_core_dev *dev,
			 struct mlx5_core_dev *partner, const struct mlx5_uplink *uplink)
{
	/* Without RoCE the device still has raw Ethernet queues, which DPDK uses. */
	if (!mlx5_cap(&dev->info, roce) && !mlx5_cap(&dev->info, eth_net_offloads))
		return 0;
	if (*rdma && !mlx5_rdma_has_right_ports(*rdma))
		remove_device(rdma);
	if (*rdma)
		mlx5_rdma_update(*rdma, uplink);
	else
		*rdma = mlx5_rdma_add(dev, partner, uplink);
	return *rdma ? 0 : -ENOMEM;
}

void mlx5_rdma_devices_remove_ports(struct mlx5_rdma_devices *devices)
{
	for (int i = 0; i < MLX5_LAG_PORTS; i++)
		remove_device(&devices->ports[i]);
}

void mlx5_rdma_devices_remove_bond(struct mlx5_rdma_devices *devices)
{
	remove_device(&devices->bond);
}

int mlx5_rdma_devices_sync(struct mlx5_card *card, const struct mlx5_lag_view *view)
{
	struct mlx5_rdma_devices *devices = &card->rdma;
	const struct mlx5_lag *lag = &card->lag;
	int err = 0;

	if (mlx5_lag_mode_is_bond(lag->mode))
		return add_or_update(&devices->bond, card->members[0].dev, card->members[1].dev,
				     &lag->plan.uplink);

	for (int i = 0; i < MLX5_LAG_PORTS; i++) {
		const struct mlx5_lag_port_view *port = &view->ports[i];
		struct mlx5_core_dev *dev = card->members[i].dev;

		/* Until firmware has destroyed a vport LAG, the master gets both ports' traffic. */
		if (port->usable && lag->step < MLX5_LAG_STEP_VPORT_LAG)
			err = add_or_update(&devices->ports[i], dev, NULL, &port->uplink) ?: err;
		else
			remove_device(&devices->ports[i]);
	}
	return err;
}
