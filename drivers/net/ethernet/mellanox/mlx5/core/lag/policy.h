/* SPDX-License-Identifier: GPL-2.0 */
/* From one snapshot of a card's ports and their bond, to what the card should do. */
#ifndef _MLX5_LAG_POLICY_H
#define _MLX5_LAG_POLICY_H

#include <linux/mlx5/core.h>

enum mlx5_lag_mode {
	MLX5_LAG_MODE_NONE,
	MLX5_LAG_MODE_ROCE, /* a bond of PFs that have no other functions */
	MLX5_LAG_MODE_SRIOV, /* a bond of e-switches in switchdev mode */
	MLX5_LAG_MODE_MPESW, /* such e-switches without a bond */
};

/* What a bond does with a member. It may not have noticed yet that the member's link is down. */
enum mlx5_lag_role {
	MLX5_LAG_UNUSED,
	MLX5_LAG_STANDBY, /* it would take over from the active members */
	MLX5_LAG_NEGOTIATING, /* it is in the active aggregator, but LACP does not let it send */
	MLX5_LAG_ACTIVE,
};

struct mlx5_lag_port_view {
	struct mlx5_uplink uplink; /* the port by itself; .up is its carrier */
	bool usable; /* its function is there and works */
	bool switchdev;
	bool isolated; /* its e-switch cannot reach the other PF's vports */
	bool has_vfs;
	enum mlx5_lag_role role;
};

struct mlx5_lag_view {
	struct mlx5_lag_port_view ports[MLX5_MAX_LAG_PORTS];
	u32 num_ports;
	unsigned long now; /* in jiffies */
	bool multiport; /* the user asks for it */
	bool bonded; /* all the ports and nothing else, in a mode that the card can follow */
	bool bond_up;
	bool hashes_flows; /* the bond's hash includes the ports of TCP and UDP */
	bool can_hash; /* the card has port selection tables */
	u32 bond_mtu;
	u32 min_links;
	u64 detection_ms; /* the longest that the bond goes on using a dead link */
	unsigned long poll_delay; /* 0 unless the bond can change without notifying us */
};

struct mlx5_lag_plan {
	struct mlx5_uplink uplink;
	u8 tx_port[MLX5_MAX_LAG_PORTS]; /* the port, from 0, that sends for each port's queues */
	unsigned long standbys; /* a bit for each port */
	bool failing_over; /* no port sends, and all of the above is from before that */
	unsigned long failover_deadline;
};

enum mlx5_lag_mode mlx5_lag_choose(const struct mlx5_lag_view *view);
bool mlx5_lag_wants_hash(const struct mlx5_lag_view *view, enum mlx5_lag_mode mode);

/* @plan holds the previous plan for the same aggregate, or zeros. */
void mlx5_lag_decide(const struct mlx5_lag_view *view, struct mlx5_lag_plan *plan);

#endif
