// SPDX-License-Identifier: GPL-2.0
/*
 * What the bonding driver is doing with a card's netdevs.
 *
 * One change, such as a failover, is a burst of notifications, and the states
 * between them are not real. The whole burst runs under RTNL. So the notifier
 * only takes notes, and the worker looks at them once it can take RTNL itself.
 */
#include <linux/rtnetlink.h>
#include <net/bonding.h>

#include "eswitch/eswitch.h"
#include "lag.h"

/* A netdev can be enslaved as soon as it is registered, before we hear notifications for it. */
void mlx5_lag_member_init(struct mlx5_lag_member *member, struct mlx5_core_dev *dev)
{
	struct slave *slave;

	ASSERT_RTNL();
	member->dev = dev;
	if (!netif_is_bond_slave(dev->netdev))
		return;
	slave = bond_slave_get_rtnl(dev->netdev);
	member->bond_state.link_up = slave->link == BOND_LINK_UP || slave->link == BOND_LINK_FAIL;
	member->bond_state.tx_enabled = bond_is_active_slave(slave);
}

static bool concerns(const struct mlx5_lag_member *member, const struct net_device *netdev)
{
	u16 vport;

	return member->dev && (netdev == member->dev->netdev ||
			       mlx5e_representor_owner(netdev, &vport) == member->dev ||
			       netdev == netdev_master_upper_dev_get(member->dev->netdev));
}

static void take_note(struct mlx5_lag_member *member, unsigned long event, void *info)
{
	const struct netdev_notifier_changelowerstate_info *lower = info;

	if (event == NETDEV_CHANGELOWERSTATE && netif_is_bond_slave(member->dev->netdev))
		member->bond_state = *(struct netdev_lag_lower_state_info *)lower->lower_state_info;
}

int mlx5_lag_netdev_event(struct notifier_block *nb, unsigned long event, void *info)
{
	struct mlx5_lag *lag = container_of(nb, struct mlx5_lag, netdev_nb);
	const struct netdev_notifier_changeupper_info *upper = info;
	struct net_device *netdev = netdev_notifier_info_to_dev(info);

	for (int i = 0; i < MLX5_LAG_PORTS; i++) {
		struct mlx5_lag_member *member = &lag->members[i];

		if (member->dev && netdev == member->dev->netdev)
			take_note(member, event, info);
		/* A stranger that joins or leaves our bond changes it too. */
		if (concerns(member, netdev) ||
		    (event == NETDEV_CHANGEUPPER && concerns(member, upper->upper_dev)))
			mlx5_lag_schedule(lag);
	}
	return NOTIFY_DONE;
}

static void view_port(const struct mlx5_lag_member *member, struct mlx5_lag_port_view *port)
{
	const struct mlx5_core_dev *dev = member->dev;

	port->usable = member->present && !mlx5_is_fenced(dev);
	if (!port->usable)
		return;

	port->uplink = (struct mlx5_uplink){
		.up = dev->port.link.up,
		.speed_mbps = dev->port.link.up ? dev->port.link.usable_mbps : 0,
		.link_mbps = dev->port.link.mbps,
		.lanes = dev->port.link.lanes,
		.netdev = dev->netdev,
		.mtu = dev->netdev->mtu,
	};
	port->switchdev = mlx5_is_switchdev(dev);
	port->has_vfs = dev->eswitch && dev->eswitch->num_vfs;
	port->bond_sees_link = member->bond_state.link_up;
	port->bond_lets_send = member->bond_state.tx_enabled;
}

/* The bond whose slaves are exactly the card's netdevs, if there is one. */
static struct bonding *find_bond(const struct mlx5_lag_view *view)
{
	struct net_device *master = NULL;
	struct bonding *bond;

	for (int i = 0; i < MLX5_LAG_PORTS; i++) {
		struct net_device *own;

		if (!view->ports[i].usable)
			return NULL;
		own = netdev_master_upper_dev_get(view->ports[i].uplink.netdev);
		if (!own || !netif_is_bond_master(own) || (master && own != master))
			return NULL;
		master = own;
	}
	bond = netdev_priv(master);
	return bond->slave_cnt == MLX5_LAG_PORTS ? bond : NULL;
}

static void view_bond(const struct bonding *bond, struct mlx5_lag_view *view)
{
	int mode = BOND_MODE(bond);

	view->active_backup = mode == BOND_MODE_ACTIVEBACKUP;
	view->bonded = view->active_backup || mode == BOND_MODE_XOR || mode == BOND_MODE_8023AD;
	view->bond_up = netif_running(bond->dev) && netif_carrier_ok(bond->dev);
	view->monitored = bond->params.miimon || bond->params.arp_interval;
	view->bond_mtu = bond->dev->mtu;
}

void mlx5_lag_snapshot(struct mlx5_lag *lag, struct mlx5_lag_view *view)
{
	const struct bonding *bond;

	lockdep_assert_held(&lag->lock);
	*view = (struct mlx5_lag_view){ .multiport = lag->multiport };

	rtnl_lock();
	for (int i = 0; i < MLX5_LAG_PORTS; i++) {
		const struct mlx5_core_dev *dev = lag->members[i].dev;

		view_port(&lag->members[i], &view->ports[i]);
		if (dev && dev->eswitch) {
			mlx5_eswitch_look_at_links(dev->eswitch);
			mlx5_eswitch_look_at_bridge(dev->eswitch, lag->members[!i].dev);
		}
	}
	bond = find_bond(view);
	if (bond)
		view_bond(bond, view);
	rtnl_unlock();
}
