// SPDX-License-Identifier: GPL-2.0
/*
 * What a Linux bridge has learned about the card's ports, so that the e-switch can
 * forward between them.
 *
 * A change of the bridge or of a port may concern any number of addresses, so it makes the
 * card take a new snapshot, in which the bridge replays its whole FDB. An address that is
 * learned or forgotten is only queued as an event. A worker then changes that address's
 * rules, without RTNL, by what the last snapshot said of the ports.
 *
 * The bridge does not see offloaded frames, so a busy address ages out like an idle
 * one. Its next frame goes to the bridge, which learns it again.
 */
#include <linux/cleanup.h>
#include <linux/etherdevice.h>
#include <linux/if_bridge.h>
#include <linux/rtnetlink.h>
#include <net/switchdev.h>

#include "card.h"
#include "eswitch/bridge.h"
#include "eswitch/eswitch.h"
#include "eswitch/rules.h"

struct replay {
	struct notifier_block nb;
	struct mlx5_eswitch *eswitch;
	const struct mlx5_eswitch *peer;
};

/* The card's other e-switch, if this one's rules can lead to its vports */
static struct mlx5_eswitch *peer_of(const struct mlx5_eswitch *eswitch, struct mlx5_eswitch *other)
{
	return eswitch->merged && other && other->switchdev ? other : NULL;
}

/* The netdev that would be in a bridge for a PF's uplink */
static struct net_device *uplink_port(const struct mlx5_eswitch *eswitch)
{
	struct net_device *netdev = eswitch->dev->netdev;

	return netif_is_bond_slave(netdev) ? netdev_master_upper_dev_get(netdev) : netdev;
}

static bool port_forwards(const struct net_device *port)
{
	return port && netif_is_bridge_port(port) &&
	       br_port_get_stp_state(port) == BR_STATE_FORWARDING &&
	       !br_port_flag_is_set(port, BR_PORT_LOCKED);
}

void mlx5_bridge_snapshot_ports(struct mlx5_eswitch *eswitch)
{
	struct net_device *uplink;

	ASSERT_RTNL();
	if (!eswitch->switchdev)
		return;
	uplink = uplink_port(eswitch);
	eswitch->bridge->uplink = port_forwards(uplink) ? uplink : NULL;
	eswitch->bridge->uplink_is_bond = uplink != eswitch->dev->netdev;
	mlx5_for_each_vport(vport, eswitch)
		vport->bridge_forwards = port_forwards(vport->representor) &&
					 !br_port_flag_is_set(vport->representor, BR_ISOLATED);
}

/* If @port is one of @eswitch's and its addresses are offloaded, make @entry lead there. */
static bool find_vport(const struct mlx5_eswitch *eswitch, const struct net_device *port,
		       struct mlx5_fdb_entry *entry)
{
	entry->vport.owner = mlx5_cap(&eswitch->dev->info, vhca_id);
	if (port == eswitch->bridge->uplink) {
		entry->vport.number = MLX5_VPORT_UPLINK;
		entry->behind_bond = eswitch->bridge->uplink_is_bond;
		return true;
	}
	for (u32 i = 0; i < eswitch->num_vports; i++) {
		const struct mlx5_vport *vport = &eswitch->vports[i];

		if (vport->representor == port && vport->bridge_forwards) {
			entry->vport.number = vport->number;
			return true;
		}
	}
	return false;
}

/* Returns false if the address is left to the bridge. */
static bool make_entry(const struct mlx5_eswitch *eswitch, const struct mlx5_eswitch *peer,
		       const struct mlx5_fdb_event *event, struct mlx5_fdb_entry *entry)
{
	*entry = (struct mlx5_fdb_entry){ .address = event->address };
	if (!event->port)
		return false;
	return find_vport(eswitch, event->port, entry) ||
	       (peer && find_vport(peer, event->port, entry));
}

/* Returns false if there is no room. */
static bool store_entry(struct mlx5_bridge *bridge, const struct mlx5_fdb_entry *entry)
{
	if (bridge->num_entries == MLX5_MAX_FDB_ENTRIES) {
		bridge->incomplete = true;
		return false;
	}
	bridge->fdb[bridge->num_entries++] = *entry;
	return true;
}

static struct mlx5_fdb_entry *find_entry(struct mlx5_bridge *bridge, u64 address)
{
	for (u32 i = 0; i < bridge->num_entries; i++)
		if (bridge->fdb[i].address == address)
			return &bridge->fdb[i];
	return NULL;
}

/* Returns false for a kind of FDB entry that is never offloaded. */
static bool decode_event(unsigned long type, const struct switchdev_notifier_fdb_info *info,
			 struct mlx5_fdb_event *event)
{
	event->address = ether_addr_to_u64(info->addr);
	event->port = type == SWITCHDEV_FDB_ADD_TO_DEVICE ? info->info.dev : NULL;
	return !info->vid && is_valid_ether_addr(info->addr);
}

static int replay_entry(struct notifier_block *nb, unsigned long type, void *data)
{
	struct replay *replay = container_of(nb, struct replay, nb);
	struct mlx5_fdb_event event;
	struct mlx5_fdb_entry entry;

	if (decode_event(type, data, &event) &&
	    make_entry(replay->eswitch, replay->peer, &event, &entry))
		store_entry(replay->eswitch->bridge, &entry);
	return NOTIFY_DONE;
}

/* An e-switch serves one bridge, which is that of this port. */
static struct net_device *choose_port(struct mlx5_eswitch *eswitch, const struct mlx5_eswitch *peer)
{
	if (netif_is_bridge_port(uplink_port(eswitch)))
		return uplink_port(eswitch);
	mlx5_for_each_vport(vport, eswitch)
		if (vport->representor && netif_is_bridge_port(vport->representor))
			return vport->representor;
	if (peer && netif_is_bridge_port(uplink_port(peer)))
		return uplink_port(peer);
	return NULL;
}

void mlx5_bridge_snapshot_fdb(struct mlx5_eswitch *eswitch, struct mlx5_eswitch *other)
{
	struct replay replay = { { .notifier_call = replay_entry },
				 eswitch,
				 peer_of(eswitch, other) };
	struct net_device *port, *netdev;
	struct mlx5_bridge *bridge;

	ASSERT_RTNL();
	if (!eswitch->switchdev)
		return;
	bridge = eswitch->bridge;
	port = choose_port(eswitch, replay.peer);
	netdev = port ? netdev_master_upper_dev_get(port) : NULL;

	/*
	 * What the bridge learns after these two steps is in the replay, or in an event, or in
	 * both. That does no harm, since the events of an address end with its latest state.
	 */
	smp_store_mb(bridge->netdev, netdev);
	scoped_guard(spinlock_irqsave, &bridge->events_lock)
		kfifo_reset(&bridge->events);

	bridge->num_entries = 0;
	bridge->incomplete = false;
	bridge->offloaded = netdev && !br_vlan_enabled(netdev);
	if (bridge->offloaded)
		switchdev_bridge_port_replay(port, port, NULL, &replay.nb, NULL, NULL);
}

static bool is_same_port(const struct mlx5_fdb_entry *a, const struct mlx5_fdb_entry *b)
{
	return a->vport.number == b->vport.number && a->vport.owner == b->vport.owner;
}

static int apply_event(struct mlx5_eswitch *eswitch, const struct mlx5_eswitch *peer,
		       const struct mlx5_fdb_event *event)
{
	struct mlx5_bridge *bridge = eswitch->bridge;
	struct mlx5_fdb_entry new, *old = find_entry(bridge, event->address);
	bool offload = bridge->offloaded && make_entry(eswitch, peer, event, &new);

	if (old && offload && is_same_port(old, &new))
		return 0;
	if (old) {
		mlx5_eswitch_del_fdb_rules(eswitch, old);
		*old = bridge->fdb[--bridge->num_entries];
	}
	if (offload && store_entry(bridge, &new))
		return mlx5_eswitch_add_fdb_rules(eswitch, &new);

	/* Only a replay can tell which addresses were left out, and might have this room. */
	return old && bridge->incomplete ? -EAGAIN : 0;
}

/* After an error, only a new snapshot brings the rules up to date. */
int mlx5_bridge_apply_events(struct mlx5_eswitch *eswitch, struct mlx5_eswitch *other)
{
	struct mlx5_fdb_event event;
	int err = 0;

	if (!eswitch->switchdev)
		return 0;

	/* Events that keep coming queue the worker again, and must not hold up a failover. */
	for (u32 i = 0; i < MLX5_MAX_FDB_EVENTS; i++) {
		struct mlx5_bridge *bridge = eswitch->bridge;

		if (!kfifo_out_spinlocked(&bridge->events, &event, 1, &bridge->events_lock))
			break;
		err = apply_event(eswitch, peer_of(eswitch, other), &event) ?: err;
	}
	return err;
}

/* Whether a notification is about our bridge or one of its ports */
static bool concerns(const struct mlx5_bridge *bridge, const struct switchdev_notifier_info *info)
{
	const struct net_device *ours;

	/* Pairs with the store in mlx5_bridge_snapshot_fdb(). */
	smp_mb();
	ours = READ_ONCE(bridge->netdev);
	guard(rcu)();
	return ours && (info->dev == ours || netdev_master_upper_dev_get_rcu(info->dev) == ours);
}

static int fdb_notify(struct notifier_block *nb, unsigned long type, void *data)
{
	struct mlx5_bridge *bridge = container_of(nb, struct mlx5_bridge, fdb_nb);
	struct mlx5_card *card = bridge->eswitch->dev->card;
	struct mlx5_fdb_event event;

	if (type != SWITCHDEV_FDB_ADD_TO_DEVICE && type != SWITCHDEV_FDB_DEL_TO_DEVICE)
		return NOTIFY_DONE;
	if (!concerns(bridge, data) || !decode_event(type, data, &event))
		return NOTIFY_DONE;

	/* A snapshot makes up for the events that found no room. */
	if (kfifo_in_spinlocked(&bridge->events, &event, 1, &bridge->events_lock))
		mlx5_card_schedule_fdb(card);
	else
		mlx5_card_schedule(card);
	return NOTIFY_DONE;
}

static int attr_notify(struct notifier_block *nb, unsigned long type, void *data)
{
	struct mlx5_bridge *bridge = container_of(nb, struct mlx5_bridge, attr_nb);

	if (type == SWITCHDEV_PORT_ATTR_SET && concerns(bridge, data))
		mlx5_card_schedule(bridge->eswitch->dev->card);
	return NOTIFY_DONE;
}

static struct mlx5_bridge *bridge_alloc(struct mlx5_eswitch *eswitch)
{
	struct mlx5_bridge *bridge = kvzalloc(sizeof(*bridge), GFP_KERNEL);

	if (!bridge)
		return NULL;
	bridge->eswitch = eswitch;
	bridge->fdb_nb.notifier_call = fdb_notify;
	bridge->attr_nb.notifier_call = attr_notify;
	spin_lock_init(&bridge->events_lock);
	INIT_KFIFO(bridge->events);
	return bridge;
}

/* Call this before the e-switch enters switchdev mode. */
int mlx5_bridge_watch(struct mlx5_eswitch *eswitch)
{
	eswitch->bridge = bridge_alloc(eswitch);
	if (!eswitch->bridge)
		return -ENOMEM;
	register_switchdev_notifier(&eswitch->bridge->fdb_nb);
	register_switchdev_blocking_notifier(&eswitch->bridge->attr_nb);
	return 0;
}

/* Call this once the e-switch has left switchdev mode. */
void mlx5_bridge_unwatch(struct mlx5_eswitch *eswitch)
{
	unregister_switchdev_blocking_notifier(&eswitch->bridge->attr_nb);
	unregister_switchdev_notifier(&eswitch->bridge->fdb_nb);
	kvfree(eswitch->bridge);
	eswitch->bridge = NULL;
}
