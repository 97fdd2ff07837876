// SPDX-License-Identifier: GPL-2.0
/* Forming, changing and dissolving a card's LAG, to match a snapshot of its ports and bond. */
#include "card.h"
#include "eswitch/eswitch.h"
#include "lag/lag.h"
#include "lag/policy.h"
#include "rdma/devices.h"
#include "trace.h"

#define FAILOVER_POLL (HZ / 10)

/*
 * The kernel's clients say goodbye to their peers while their device is being removed. A member
 * that has left the bond is down, so its QPs must do that through another port.
 */
static void send_on_live_ports(struct mlx5_lag *lag, const struct mlx5_lag_view *view)
{
	u8 tx_port[MLX5_MAX_LAG_PORTS];
	u32 live = 0;

	while (live < view->num_ports && !view->ports[live].uplink.up)
		live++;
	if (live == view->num_ports)
		return;
	memcpy(tx_port, lag->tx_port, sizeof(tx_port));
	for (u32 i = 0; i < view->num_ports; i++)
		if (!view->ports[tx_port[i]].uplink.up)
			tx_port[i] = live;
	mlx5_lag_remap(lag, tx_port);
}

/* A LAG that firmware will not destroy yet is left with each port sending for itself. */
static int dissolve(struct mlx5_lag *lag, const struct mlx5_lag_view *view)
{
	int err;

	if (mlx5_lag_mode_is_bond(lag->mode))
		send_on_live_ports(lag, view);
	mlx5_rdma_devices_remove_bond(&mlx5_card_of(lag)->rdma);
	lag->mode = MLX5_LAG_MODE_NONE;
	lag->plan = (struct mlx5_lag_plan){ .tx_port = { 0, 1, 2, 3 } };
	err = mlx5_lag_destroy(lag);
	if (err)
		mlx5_lag_remap(lag, lag->plan.tx_port);
	return err;
}

/*
 * Firmware makes no LAG while a VF is enabled and has a driver. A user who asks for a new LAG
 * can unbind the VFs. But when a reset has destroyed the LAG, nobody is there to do that.
 */
static void pause_vfs(struct mlx5_lag *lag)
{
	for (u32 i = 0; i < mlx5_card_of(lag)->num_ports; i++) {
		struct mlx5_eswitch *eswitch = mlx5_card_of(lag)->members[i].dev->eswitch;

		if (eswitch)
			mlx5_eswitch_pause_vfs(eswitch);
	}
}

/*
 * Firmware expects the PFs to have no RDMA devices, unless the LAG is for VFs. Their users must
 * not lose them to each of our tries, so we see for ourselves whether a VF is in the way.
 */
static int prepare(struct mlx5_lag *lag, enum mlx5_lag_mode mode)
{
	if (mode == lag->interrupted)
		pause_vfs(lag);
	else if (mode != MLX5_LAG_MODE_SRIOV && mlx5_lag_has_bound_vf(lag))
		return mlx5_lag_block(lag);
	if (mode != MLX5_LAG_MODE_SRIOV)
		mlx5_rdma_devices_remove_ports(&mlx5_card_of(lag)->rdma);
	return 0;
}

/* Returns an error only if that is worth another try. */
static int aggregate(struct mlx5_lag *lag, const struct mlx5_lag_view *view,
		     enum mlx5_lag_mode mode)
{
	int err;

	if (lag->step != MLX5_LAG_STEP_NONE && lag->created != mode) {
		err = dissolve(lag, view);
		if (err)
			return err;
	}
	mlx5_lag_decide(view, &lag->plan);
	err = lag->step == MLX5_LAG_STEP_NONE ? prepare(lag, mode) : 0;
	err = err ?: mlx5_lag_create(lag, mode, mlx5_lag_wants_hash(view, mode), lag->plan.tx_port);
	if (err && lag->blocked)
		return err;
	if (!err && mlx5_lag_mode_is_bond(mode)) {
		mlx5_rdma_devices_remove_ports(&mlx5_card_of(lag)->rdma);
		err = mlx5_lag_create_vport_lag(lag);
	}

	/* Each further try could take the ports' own devices from their users again. */
	if (err) {
		mlx5_err(mlx5_lag_master(lag),
			 "cannot join the ports in a LAG; each keeps its RDMA device\n");
		lag->refused = mode;
		return dissolve(lag, view);
	}
	lag->mode = mode;
	return mlx5_lag_remap(lag, lag->plan.tx_port);
}

void mlx5_lag_trace(struct mlx5_lag *lag, int err)
{
	static const char *const names[] = {
		[MLX5_LAG_MODE_NONE] = "apart",
		[MLX5_LAG_MODE_ROCE] = "roce",
		[MLX5_LAG_MODE_SRIOV] = "vf",
		[MLX5_LAG_MODE_MPESW] = "multiport",
	};

	if (mlx5_card_of(lag)->guid && mlx5_lag_master(lag))
		trace_mlx5_lag(mlx5_lag_master(lag), names[lag->mode], lag->plan.tx_port,
			       mlx5_card_of(lag)->num_ports, lag->plan.uplink.speed_mbps, err);
}

/* Move firmware's LAG towards @view. After an error, this should be called again later. */
int mlx5_lag_sync(struct mlx5_lag *lag, struct mlx5_lag_view *view)
{
	enum mlx5_lag_mode wanted = mlx5_lag_choose(view);
	bool all_usable = true;
	int err;

	for (u32 i = 0; i < view->num_ports; i++)
		all_usable &= view->ports[i].usable;
	if (!all_usable && lag->mode != MLX5_LAG_MODE_NONE)
		lag->interrupted = lag->mode;
	if (wanted != lag->refused)
		lag->refused = MLX5_LAG_MODE_NONE;
	/* A request for multiport ends with switchdev mode, but outlasts a reset. */
	view->multiport = wanted == MLX5_LAG_MODE_MPESW;
	if (!mlx5_card_awaits_reset(mlx5_card_of(lag)))
		WRITE_ONCE(lag->multiport, view->multiport);

	if (wanted == MLX5_LAG_MODE_NONE || wanted == lag->refused)
		err = dissolve(lag, view);
	else
		err = aggregate(lag, view, wanted);
	if (all_usable)
		lag->interrupted = MLX5_LAG_MODE_NONE;
	if (err != -EBUSY)
		lag->blocked = false;
	return err;
}

/* How soon the bond may change without a notification, in jiffies; 0 if it will not. */
unsigned long mlx5_lag_poll_delay(const struct mlx5_lag *lag, const struct mlx5_lag_view *view)
{
	if (lag->plan.failing_over)
		return FAILOVER_POLL;
	return mlx5_lag_mode_is_bond(lag->mode) ? view->poll_delay : 0;
}
