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
static int add_or_update(struct mlx5_rdma **rdma, struct mlx5_core_dev *const *members, u32 count,
			 const struct mlx5_uplink *uplink)
{
	const struct mlx5_core_dev *dev = members[0];
	/* A VF or SF cannot see a LAG, so it spreads its QPs in case of one. */
	bool by_affinity = count > 1 ? !dev->card->lag.hash :
				       dev->kind != MLX5_PF &&
					       mlx5_cap(&dev->info, lag_tx_port_affinity);

	if (!dev->params.rdma)
		return 0;
	/* Without RoCE the device still has raw Ethernet queues, which DPDK uses. */
	if (!mlx5_is_infiniband(&dev->info) && !mlx5_cap(&dev->info, roce) &&
	    !mlx5_cap(&dev->info, eth_net_offloads))
		return 0;
	if (*rdma && !mlx5_rdma_has_right_ports(*rdma))
		remove_device(rdma);
	if (*rdma)
		mlx5_rdma_update(*rdma, uplink);
	else
		*rdma = mlx5_rdma_add(members, count, by_affinity, uplink);
	return *rdma ? 0 : -ENOMEM;
}

void mlx5_rdma_devices_remove_ports(struct mlx5_rdma_devices *devices)
{
	for (int i = 0; i < MLX5_MAX_LAG_PORTS; i++)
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
	struct mlx5_core_dev *members[MLX5_MAX_LAG_PORTS];
	int err = 0;

	for (u32 i = 0; i < MLX5_MAX_LAG_PORTS; i++)
		members[i] = card->members[i].dev;
	if (mlx5_lag_mode_is_bond(lag->mode))
		return add_or_update(&devices->bond, members, card->num_ports, &lag->plan.uplink);

	for (u32 i = 0; i < card->num_ports; i++) {
		const struct mlx5_lag_port_view *port = &view->ports[i];
		int ret = 0;

		/* Until firmware has destroyed a vport LAG, the master gets all ports' traffic. */
		if (port->usable && lag->step < MLX5_LAG_STEP_VPORT_LAG)
			ret = add_or_update(&devices->ports[i], &members[i], 1, &port->uplink);
		else
			remove_device(&devices->ports[i]);
		err = ret ?: err;
	}
	return err;
}
