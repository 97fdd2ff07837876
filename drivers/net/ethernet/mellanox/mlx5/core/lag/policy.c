// SPDX-License-Identifier: GPL-2.0
/* The rules for a LAG's kind and speed. They are pure functions, for tests to cover whole. */
#include <kunit/visibility.h>
#include <linux/jiffies.h>

#include "lag/policy.h"

/* A failover is not reported if the bond starts it this soon, and ends it in this time. */
#define PROMPT_DETECTION_MS 1000
#define FAILOVER_TIMEOUT (3 * HZ)

enum mlx5_lag_mode mlx5_lag_choose(const struct mlx5_lag_view *view)
{
	u32 switchdev = 0, alone = 0;

	for (u32 i = 0; i < view->num_ports; i++) {
		const struct mlx5_lag_port_view *port = &view->ports[i];

		switchdev += port->usable && port->switchdev && !port->isolated;
		alone += port->usable && !port->switchdev && !port->has_vfs;
	}
	/* Our e-switches work only in pairs. */
	if (view->num_ports == 2 && switchdev == 2 && view->multiport)
		return MLX5_LAG_MODE_MPESW;
	if (view->num_ports == 2 && switchdev == 2 && view->bonded)
		return MLX5_LAG_MODE_SRIOV;
	if (alone == view->num_ports && view->bonded && (view->num_ports == 2 || view->can_hash))
		return MLX5_LAG_MODE_ROCE;
	return MLX5_LAG_MODE_NONE;
}
EXPORT_SYMBOL_IF_KUNIT(mlx5_lag_choose);

/*
 * Affinities share QPs evenly, and a hash only on average. So the hash is for a bond that asks
 * for one over flows, and for more than the two ports that affinities can be mapped to.
 */
bool mlx5_lag_wants_hash(const struct mlx5_lag_view *view, enum mlx5_lag_mode mode)
{
	return mode == MLX5_LAG_MODE_ROCE && view->can_hash &&
	       (view->hashes_flows || view->num_ports > 2);
}

/* A bit for each port that has a link and this role */
static unsigned long ports_in_role(const struct mlx5_lag_view *view, enum mlx5_lag_role role)
{
	unsigned long ports = 0;

	for (u32 i = 0; i < view->num_ports; i++)
		if (view->ports[i].uplink.up && view->ports[i].role == role)
			ports |= BIT(i);
	return ports;
}

static bool detects_promptly(const struct mlx5_lag_view *view)
{
	return view->detection_ms <= PROMPT_DETECTION_MS;
}

/*
 * We learn of a lost link at once, but the bond only at its next look. If it
 * will then move to a standby, reporting the gap would raise a pair of events
 * for each failover. A bond that is slow to look leaves an outage, which is news.
 */
static bool failover_is_pending(const struct mlx5_lag_view *view, const struct mlx5_lag_plan *plan)
{
	unsigned long negotiating = ports_in_role(view, MLX5_LAG_NEGOTIATING);

	if (view->multiport || !view->bond_up || !plan->uplink.up || !detects_promptly(view))
		return false;
	if (ports_in_role(view, MLX5_LAG_ACTIVE))
		return false;
	if (plan->failing_over && time_after_eq(view->now, plan->failover_deadline))
		return false;

	/* LACP has chosen already. Only a standby is about to send; others start from scratch. */
	if (negotiating)
		return negotiating & plan->standbys;
	return ports_in_role(view, MLX5_LAG_STANDBY);
}

/*
 * The bond's carrier cannot tell us this. It counts a member from the moment it has a link,
 * seconds before LACP lets it send, and until the bond has detected the link's loss.
 */
static bool has_min_links(const struct mlx5_lag_view *view)
{
	u32 links = 0;

	for (u32 i = 0; i < view->num_ports; i++) {
		const struct mlx5_lag_port_view *port = &view->ports[i];

		if (port->role == MLX5_LAG_ACTIVE && (port->uplink.up || !detects_promptly(view)))
			links++;
	}
	return links >= view->min_links;
}

static unsigned long find_senders(const struct mlx5_lag_view *view)
{
	unsigned long senders = 0;

	if (!view->multiport)
		return view->bond_up && has_min_links(view) ? ports_in_role(view, MLX5_LAG_ACTIVE) :
							      0;

	for (u32 i = 0; i < view->num_ports; i++)
		if (view->ports[i].uplink.up)
			senders |= BIT(i);
	return senders;
}

void mlx5_lag_decide(const struct mlx5_lag_view *view, struct mlx5_lag_plan *plan)
{
	unsigned long senders = find_senders(view);
	int first = senders ? __ffs(senders) : 0;

	if (failover_is_pending(view, plan)) {
		if (!plan->failing_over)
			plan->failover_deadline = view->now + FAILOVER_TIMEOUT;
		plan->failing_over = true;
		plan->standbys |= ports_in_role(view, MLX5_LAG_STANDBY);
		plan->uplink.mtu = view->bond_mtu;
		return;
	}

	plan->failing_over = false;
	plan->standbys = ports_in_role(view, MLX5_LAG_STANDBY);
	plan->uplink = view->ports[first].uplink;
	plan->uplink.up = senders;
	plan->uplink.speed_mbps = 0;
	plan->uplink.mtu = view->bond_mtu;
	for (u32 i = 0; i < view->num_ports; i++) {
		if (senders & BIT(i))
			plan->uplink.speed_mbps += view->ports[i].uplink.speed_mbps;
		plan->tx_port[i] = !senders || senders & BIT(i) ? i : first;
	}
}
EXPORT_SYMBOL_IF_KUNIT(mlx5_lag_decide);
