// SPDX-License-Identifier: GPL-2.0
/*
 * What the bonding driver is doing with a card's netdevs.
 *
 * One change, such as a failover, is a burst of notifications, and the states
 * between them are not real. The whole burst runs under RTNL. So a notification
 * only schedules the card's worker, which looks at the bond once it can take RTNL itself.
 *
 * LACP's state machines run without RTNL, and most of their steps notify nobody.
 * While a member that has a link is not distributing, the worker polls them.
 */
#include <linux/rtnetlink.h>
#include <net/bonding.h>

#include "dev.h"
#include "lag/lag.h"
#include "lag/policy.h"

/* In port.sm_vars: the state machines restart at their next tick. No header names this bit. */
#define LACP_PORT_BEGIN BIT(0)

#define LACP_TICK msecs_to_jiffies(AD_TIMER_INTERVAL)
#define LACP_IDLE_POLL HZ

/* A partner gives up after three periods with no LACPDU, one of which may have passed already. */
#define LACP_SHORT_SILENCE (2 * HZ)
#define LACP_LONG_SILENCE (60 * HZ)

/* The bond whose slaves are exactly the card's netdevs, if there is one. */
static struct bonding *find_bond(const struct mlx5_lag_view *view)
{
	struct net_device *master = NULL;
	struct bonding *bond;

	for (u32 i = 0; i < view->num_ports; i++) {
		struct net_device *own;

		/* A port that is not usable has no netdev in @view, and one on InfiniBand none. */
		if (!view->ports[i].uplink.netdev)
			return NULL;
		own = netdev_master_upper_dev_get(view->ports[i].uplink.netdev);
		if (!own || !netif_is_bond_master(own) || (master && own != master))
			return NULL;
		master = own;
	}
	bond = netdev_priv(master);
	return bond->slave_cnt == view->num_ports ? bond : NULL;
}

/* A member stays in use through downdelay, and is not in use during updelay. */
static bool bond_sees_link(const struct slave *slave)
{
	return slave->link == BOND_LINK_UP || slave->link == BOND_LINK_FAIL;
}

static enum mlx5_lag_role active_backup_role(const struct slave *slave)
{
	if (slave == rtnl_dereference(slave->bond->curr_active_slave) && bond_sees_link(slave))
		return MLX5_LAG_ACTIVE;
	return MLX5_LAG_STANDBY;
}

/* The bond cuts updelay short when it has no other member left. */
static enum mlx5_lag_role xor_role(struct slave *slave)
{
	if (bond_sees_link(slave) && bond_is_active_slave(slave))
		return MLX5_LAG_ACTIVE;
	return slave->link == BOND_LINK_BACK ? MLX5_LAG_STANDBY : MLX5_LAG_UNUSED;
}

/* Whether what LACP has agreed is about an earlier link, or an earlier speed */
static bool lacp_is_stale(const struct slave *slave, const struct mlx5_uplink *uplink)
{
	return SLAVE_AD_INFO(slave)->port.sm_vars & LACP_PORT_BEGIN ||
	       slave->link != BOND_LINK_UP || slave->speed != uplink->link_mbps;
}

/*
 * A bond that is down runs no LACP, and later goes on from where it stopped. If its
 * partner may have given up meanwhile, only the partner's next LACPDU tells.
 */
static void track_partner(struct mlx5_lacp_partner *partner, const struct slave *slave)
{
	const struct ad_slave_info *lacp = SLAVE_AD_INFO(slave);
	bool is_short = lacp->port.partner_oper.port_state & LACP_STATE_LACP_TIMEOUT;
	unsigned long lacp_timeout = is_short ? LACP_SHORT_SILENCE : LACP_LONG_SILENCE;
	s64 lacpdus = atomic64_read(&lacp->stats.lacpdu_rx);

	if (!netif_running(slave->bond->dev)) {
		if (!partner->bond_is_down)
			partner->down_since = jiffies;
		partner->bond_is_down = true;
		partner->lacpdus = lacpdus;
		return;
	}

	if (partner->bond_is_down && time_is_before_jiffies(partner->down_since + lacp_timeout))
		partner->in_doubt = true;
	partner->bond_is_down = false;
	if (lacpdus != partner->lacpdus)
		partner->in_doubt = false;
}

/* The port stops distributing only at the tick after its partner has left. */
static bool is_distributing(const struct port *port, const struct mlx5_lacp_partner *partner)
{
	return port->actor_oper_port_state & LACP_STATE_DISTRIBUTING &&
	       port->partner_oper.port_state & LACP_STATE_SYNCHRONIZATION && !partner->in_doubt;
}

/*
 * The slave's active flag is not enough. Bonding sets it as soon as a link comes up, in case
 * no partner answers, and leaves it set on a member that moves to another aggregator.
 * A member whose partner has indeed not answered ("defaulted") sends as an individual link.
 */
static enum mlx5_lag_role lacp_role(struct slave *slave, const struct mlx5_uplink *uplink,
				    const struct mlx5_lacp_partner *partner)
{
	const struct port *port = &SLAVE_AD_INFO(slave)->port;
	bool defaulted = port->sm_rx_state == AD_RX_DEFAULTED;
	const struct aggregator *aggregator;

	aggregator = rcu_dereference_protected(port->aggregator,
					       lockdep_is_held(&slave->bond->mode_lock));
	if (!aggregator || !bond_sees_link(slave))
		return MLX5_LAG_UNUSED;
	/* During downdelay the bond counts it towards min_links, whatever LACP says. */
	if (!uplink->up)
		return aggregator->is_active ? MLX5_LAG_ACTIVE : MLX5_LAG_UNUSED;
	if (lacp_is_stale(slave, uplink))
		return MLX5_LAG_UNUSED;

	if (!aggregator->is_active)
		return port->sm_mux_state == AD_MUX_ATTACHED ? MLX5_LAG_STANDBY : MLX5_LAG_UNUSED;
	if (bond_is_active_slave(slave) && (defaulted || is_distributing(port, partner)))
		return MLX5_LAG_ACTIVE;
	return MLX5_LAG_NEGOTIATING;
}

static void view_lacp(struct mlx5_lag *lag, struct bonding *bond, struct mlx5_lag_view *view)
{
	bool changing = false, idle = false;

	view->min_links = bond->params.min_links;
	spin_lock_bh(&bond->mode_lock);
	for (u32 i = 0; i < view->num_ports; i++) {
		struct mlx5_lag_port_view *port = &view->ports[i];
		struct slave *slave = bond_slave_get_rtnl(port->uplink.netdev);
		u8 state = SLAVE_AD_INFO(slave)->port.actor_oper_port_state;

		track_partner(&lag->lacp_partners[i], slave);
		port->role = lacp_role(slave, &port->uplink, &lag->lacp_partners[i]);
		if (!port->uplink.up || !netif_running(bond->dev))
			continue;
		if (port->role == MLX5_LAG_UNUSED || port->role == MLX5_LAG_NEGOTIATING)
			changing = true;
		else if (port->role == MLX5_LAG_STANDBY || !(state & LACP_STATE_DISTRIBUTING))
			idle = true;
	}
	spin_unlock_bh(&bond->mode_lock);

	if (changing)
		view->poll_delay = LACP_TICK;
	else if (idle)
		view->poll_delay = LACP_IDLE_POLL;
}

/* The ARP monitor allows missed_max intervals and a half, and looks once in each. */
static u64 detection_ms(const struct bond_params *params)
{
	if (params->miimon)
		return (u64)params->miimon * (params->downdelay + 1ULL);
	if (params->arp_interval)
		return (u64)params->arp_interval * (params->missed_max + 2);
	return U64_MAX;
}

static void view_bond(struct mlx5_lag *lag, struct bonding *bond, struct mlx5_lag_view *view)
{
	int mode = BOND_MODE(bond);

	view->bonded = mode == BOND_MODE_ACTIVEBACKUP || mode == BOND_MODE_XOR ||
		       mode == BOND_MODE_8023AD;
	view->bond_up = netif_running(bond->dev) && netif_carrier_ok(bond->dev);
	view->hashes_flows = mode != BOND_MODE_ACTIVEBACKUP &&
			     (bond->params.xmit_policy == BOND_XMIT_POLICY_LAYER34 ||
			      bond->params.xmit_policy == BOND_XMIT_POLICY_ENCAP34);
	view->bond_mtu = bond->dev->mtu;
	view->detection_ms = detection_ms(&bond->params);
	if (mode == BOND_MODE_8023AD) {
		view_lacp(lag, bond, view);
		return;
	}

	for (u32 i = 0; i < view->num_ports; i++) {
		struct mlx5_lag_port_view *port = &view->ports[i];
		struct slave *slave = bond_slave_get_rtnl(port->uplink.netdev);

		port->role = mode == BOND_MODE_XOR ? xor_role(slave) : active_backup_role(slave);
	}
}

/* Add the bond to @view, which has the ports already. */
void mlx5_lag_view_bond(struct mlx5_lag *lag, struct mlx5_lag_view *view)
{
	struct bonding *bond = find_bond(view);

	ASSERT_RTNL();
	if (bond)
		view_bond(lag, bond, view);
}
