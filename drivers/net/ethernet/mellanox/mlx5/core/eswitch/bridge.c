// SPDX-License-Identifier: GPL-2.0
/*
 * What a Linux bridge has learned about the card's ports, so that the e-switch can
 * forward between them. The bridge's notifications only prompt a new look at it.
 *
 * The bridge does not see offloaded frames, so a busy address ages out like an idle
 * one. Its next frame goes to the bridge, which learns it again.
 */
#include <linux/etherdevice.h>
#include <linux/if_bridge.h>
#include <linux/rtnetlink.h>
#include <net/switchdev.h>

#include "card.h"
#include "en/netdev.h"
#include "eswitch/eswitch.h"

struct survey {
	struct notifier_block nb;
	struct mlx5_eswitch *eswitch;
	struct mlx5_core_dev *pfs[2]; /* its own, and the partner or NULL */
};

/* The bridge port that stands for a PF's uplink */
static struct net_device *uplink_port(const struct mlx5_core_dev *pf)
{
	return netif_is_bond_slave(pf->netdev) ? netdev_master_upper_dev_get(pf->netdev) :
						 pf->netdev;
}

static bool identify(const struct survey *survey, struct net_device *port,
		     struct mlx5_fdb_entry *entry)
{
	const struct mlx5_core_dev *owner = mlx5e_representor_owner(port, &entry->vport.number);

	for (int i = 0; i < ARRAY_SIZE(survey->pfs) && survey->pfs[i]; i++) {
		const struct mlx5_core_dev *pf = survey->pfs[i];

		entry->vport.owner = mlx5_cap(&pf->info, vhca_id);
		if (pf == owner)
			return !br_port_flag_is_set(port, BR_ISOLATED);
		if (port == uplink_port(pf)) {
			entry->vport.number = MLX5_VPORT_UPLINK;
			entry->behind_bond = port != pf->netdev;
			return true;
		}
	}
	return false;
}

/* Whatever we pass over is left to the bridge. */
static int note_entry(struct notifier_block *nb, unsigned long event, void *data)
{
	struct survey *survey = container_of(nb, struct survey, nb);
	const struct switchdev_notifier_fdb_info *info = data;
	struct mlx5_eswitch *eswitch = survey->eswitch;
	struct net_device *port = info->info.dev;
	struct mlx5_fdb_entry entry = { ether_addr_to_u64(info->addr) };

	if (!info->vid && is_valid_ether_addr(info->addr) && identify(survey, port, &entry) &&
	    br_port_get_stp_state(port) == BR_STATE_FORWARDING &&
	    !br_port_flag_is_set(port, BR_PORT_LOCKED) &&
	    eswitch->num_fdb_entries < MLX5_MAX_FDB_ENTRIES)
		eswitch->fdb[eswitch->num_fdb_entries++] = entry;
	return NOTIFY_DONE;
}

/* An e-switch serves one bridge, which is that of this port. */
static struct net_device *choose_port(const struct survey *survey)
{
	if (netif_is_bridge_port(uplink_port(survey->pfs[0])))
		return uplink_port(survey->pfs[0]);
	mlx5_for_each_vport(vport, survey->eswitch)
		if (vport->representor && netif_is_bridge_port(vport->representor))
			return vport->representor;
	if (survey->pfs[1] && netif_is_bridge_port(uplink_port(survey->pfs[1])))
		return uplink_port(survey->pfs[1]);
	return NULL;
}

void mlx5_eswitch_snapshot_bridge(struct mlx5_eswitch *eswitch, struct mlx5_core_dev *partner)
{
	struct survey survey = { { .notifier_call = note_entry }, eswitch, { eswitch->dev } };
	struct net_device *port, *bridge;

	ASSERT_RTNL();
	if (partner && mlx5_is_switchdev(partner) && eswitch->merged)
		survey.pfs[1] = partner;
	port = eswitch->switchdev ? choose_port(&survey) : NULL;
	bridge = port ? netdev_master_upper_dev_get(port) : NULL;

	/* What the bridge learns after this is either seen below or notified. */
	smp_store_mb(eswitch->bridge, bridge);
	eswitch->num_fdb_entries = 0;
	if (bridge && !br_vlan_enabled(bridge))
		switchdev_bridge_port_replay(port, port, NULL, &survey.nb, NULL, NULL);
}

static int prompt(struct mlx5_eswitch *eswitch, unsigned long event, void *data)
{
	struct net_device *netdev = switchdev_notifier_info_to_dev(data);
	const struct net_device *bridge;

	if (event != SWITCHDEV_FDB_ADD_TO_DEVICE && event != SWITCHDEV_FDB_DEL_TO_DEVICE &&
	    event != SWITCHDEV_PORT_ATTR_SET)
		return NOTIFY_DONE;

	/* Pairs with the store in mlx5_eswitch_snapshot_bridge(). */
	smp_mb();
	bridge = READ_ONCE(eswitch->bridge);
	rcu_read_lock();
	if (bridge && (netdev == bridge || netdev_master_upper_dev_get_rcu(netdev) == bridge))
		mlx5_card_schedule(eswitch->dev->card);
	rcu_read_unlock();
	return NOTIFY_DONE;
}

static int fdb_event(struct notifier_block *nb, unsigned long event, void *data)
{
	return prompt(container_of(nb, struct mlx5_eswitch, fdb_nb), event, data);
}

static int attr_event(struct notifier_block *nb, unsigned long event, void *data)
{
	return prompt(container_of(nb, struct mlx5_eswitch, attr_nb), event, data);
}

/* Call this before the e-switch enters switchdev mode. */
int mlx5_bridge_watch(struct mlx5_eswitch *eswitch)
{
	if (!eswitch->fdb)
		eswitch->fdb = kvcalloc(MLX5_MAX_FDB_ENTRIES, sizeof(*eswitch->fdb), GFP_KERNEL);
	if (!eswitch->fdb)
		return -ENOMEM;
	eswitch->fdb_nb.notifier_call = fdb_event;
	eswitch->attr_nb.notifier_call = attr_event;
	register_switchdev_notifier(&eswitch->fdb_nb);
	register_switchdev_blocking_notifier(&eswitch->attr_nb);
	return 0;
}

void mlx5_bridge_unwatch(struct mlx5_eswitch *eswitch)
{
	unregister_switchdev_blocking_notifier(&eswitch->attr_nb);
	unregister_switchdev_notifier(&eswitch->fdb_nb);
}
