// SPDX-License-Identifier: GPL-2.0
/* The rules for a LAG's kind and speed. They are pure functions, for tests to cover whole. */
#include <kunit/visibility.h>

#include "policy.h"

enum mlx5_lag_mode mlx5_lag_choose(const struct mlx5_lag_view *view)
{
	int switchdev = 0, alone = 0;

	for (int i = 0; i < MLX5_LAG_PORTS; i++) {
		const struct mlx5_lag_port_view *port = &view->ports[i];

		switchdev += port->usable && port->switchdev;
		alone += port->usable && !port->switchdev && !port->has_vfs;
	}
	if (switchdev == MLX5_LAG_PORTS && view->multiport)
		return MLX5_LAG_MULTIPORT;
	if (switchdev == MLX5_LAG_PORTS && view->bonded)
		return MLX5_LAG_VF;
	return alone == MLX5_LAG_PORTS && view->bonded ? MLX5_LAG_ROCE : MLX5_LAG_APART;
}
EXPORT_SYMBOL_IF_KUNIT(mlx5_lag_choose);

static bool bond_uses(const struct mlx5_lag_view *view, int port)
{
	return view->bond_up && view->ports[port].bond_sees_link &&
	       view->ports[port].bond_lets_send;
}

/*
 * We learn of a lost link at once, but the bond only at its next look. If it
 * will then move to a standby, reporting the gap would raise a pair of events
 * for each failover. Without monitoring the bond never looks, and the loss is real.
 */
static bool failover_is_pending(const struct mlx5_lag_view *view)
{
	bool active_lost = false, standby_ready = false;

	for (int i = 0; i < MLX5_LAG_PORTS; i++) {
		if (bond_uses(view, i))
			active_lost = !view->ports[i].uplink.up;
		else
			standby_ready |= view->ports[i].uplink.up;
	}
	return view->active_backup && view->monitored && active_lost && standby_ready;
}

void mlx5_lag_decide(const struct mlx5_lag_view *view, struct mlx5_lag_plan *plan)
{
	unsigned long senders = 0;
	u32 speed_mbps = 0;
	int first;

	if (plan->uplink.up && !view->multiport && failover_is_pending(view)) {
		plan->uplink.mtu = view->bond_mtu;
		return;
	}

	for (int i = 0; i < MLX5_LAG_PORTS; i++) {
		if (view->ports[i].uplink.up && (view->multiport || bond_uses(view, i))) {
			senders |= BIT(i);
			speed_mbps += view->ports[i].uplink.speed_mbps;
		}
	}
	first = senders ? __ffs(senders) : 0;

	plan->uplink = view->ports[first].uplink;
	plan->uplink.up = senders;
	plan->uplink.speed_mbps = speed_mbps;
	plan->uplink.mtu = view->bond_mtu;
	for (int i = 0; i < MLX5_LAG_PORTS; i++)
		plan->tx_port[i] = !senders || senders & BIT(i) ? i : first;
}
EXPORT_SYMBOL_IF_KUNIT(mlx5_lag_decide);
