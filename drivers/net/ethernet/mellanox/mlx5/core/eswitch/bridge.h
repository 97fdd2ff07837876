/* SPDX-License-Identifier: GPL-2.0 */
/* An e-switch's copy of the FDB of the Linux bridge that its ports are in. */
#ifndef _MLX5_ESWITCH_BRIDGE_H
#define _MLX5_ESWITCH_BRIDGE_H

#include <linux/kfifo.h>

#include "eswitch/eswitch.h"

#define MLX5_MAX_FDB_ENTRIES 1024
#define MLX5_MAX_FDB_EVENTS 256

/* A MAC address that the bridge has on one of the card's ports */
struct mlx5_fdb_entry {
	u64 address;
	struct mlx5_flow_vport vport;
	bool behind_bond; /* the port is a bond that has the uplink as a member */
};

/* The bridge now has @address on @port, or with a NULL @port nowhere. */
struct mlx5_fdb_event {
	u64 address;
	const struct net_device *port;
};

/**
 * struct mlx5_bridge - what an e-switch knows of its bridge
 * @eswitch: the e-switch
 * @fdb_nb: hears of FDB entries, in any context
 * @attr_nb: hears of changes to the bridge and its ports
 * @events_lock: protects @events
 * @events: changes of the FDB since the last snapshot, which @fdb has yet to follow
 * @netdev: the bridge, or NULL; the notifiers read it without a lock
 * @offloaded: there is a bridge, and it filters no VLANs
 * @uplink: the bridge port that stands for the PF's uplink, if we offload its FDB entries
 * @uplink_is_bond: that port is a bond
 * @incomplete: an entry has been left out of @fdb for lack of room
 * @num_entries: of @fdb
 * @fdb: the entries, in no order
 *
 * The card's lock protects all from @netdev on. No pointer to a netdev, here or in an event,
 * holds a reference: they are only ever compared.
 */
struct mlx5_bridge {
	struct mlx5_eswitch *eswitch;
	struct notifier_block fdb_nb;
	struct notifier_block attr_nb;
	spinlock_t events_lock; /* see above */
	DECLARE_KFIFO(events, struct mlx5_fdb_event, MLX5_MAX_FDB_EVENTS);

	const struct net_device *netdev;
	bool offloaded;
	const struct net_device *uplink;
	bool uplink_is_bond;
	bool incomplete;
	u32 num_entries;
	struct mlx5_fdb_entry fdb[MLX5_MAX_FDB_ENTRIES];
};

int mlx5_bridge_watch(struct mlx5_eswitch *eswitch);
void mlx5_bridge_unwatch(struct mlx5_eswitch *eswitch);

/*
 * These need the card's lock, and do nothing in legacy mode. @other is the card's other
 * e-switch, or NULL. A snapshot needs RTNL too, and takes the ports of both before either FDB.
 */
void mlx5_bridge_snapshot_ports(struct mlx5_eswitch *eswitch);
void mlx5_bridge_snapshot_fdb(struct mlx5_eswitch *eswitch, struct mlx5_eswitch *other);
int mlx5_bridge_apply_events(struct mlx5_eswitch *eswitch, struct mlx5_eswitch *other);

#endif
