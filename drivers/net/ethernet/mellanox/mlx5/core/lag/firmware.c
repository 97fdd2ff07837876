// SPDX-License-Identifier: GPL-2.0
/* The commands that make, change and destroy firmware's LAG. */
#include "card.h"
#include "eswitch/eswitch.h"
#include "fw/cmd/cmd.h"
#include "lag/lag.h"
#include "lag/policy.h"
#include "steering/steering.h"

#define SELECT_TX_REMAP BIT(0)
#define SELECT_ACTIVE_PORTS BIT(1)

bool mlx5_lag_has_bound_vf(struct mlx5_lag *lag)
{
	for (u32 i = 0; i < mlx5_card_of(lag)->num_ports; i++) {
		const struct mlx5_core_dev *dev = mlx5_card_of(lag)->members[i].dev;

		if (dev && mlx5_has_bound_vf(dev))
			return true;
	}
	return false;
}

/* Say this once, however often we try. Returns -EBUSY. */
int mlx5_lag_block(struct mlx5_lag *lag)
{
	if (!lag->blocked)
		dev_warn(mlx5_lag_master(lag)->device,
			 "cannot %s the LAG until all of the card's VFs are unbound\n",
			 lag->step == MLX5_LAG_STEP_NONE ? "create" : "destroy");
	lag->blocked = true;
	return -EBUSY;
}

/* While a VF has a driver, firmware refuses with the status for any bad parameter. */
static int send_unless_blocked(struct mlx5_lag *lag, u16 opcode, void *in, size_t len)
{
	struct mlx5_core_dev *dev = mlx5_lag_master(lag);
	bool was_bound = mlx5_lag_has_bound_vf(lag);
	__be32 out[mlx5_words(create_lag_out)];
	int err;

	if (lag->blocked)
		err = mlx5_cmd_execute_quietly(dev, opcode, in, len, out, sizeof(out));
	else
		err = mlx5_cmd_execute(dev, opcode, in, len, out, sizeof(out));
	if (err == -EINVAL && (was_bound || mlx5_lag_has_bound_vf(lag)))
		return mlx5_lag_block(lag);
	lag->blocked = false;
	return err;
}

static void encode_mapping(void *context, const u8 *tx_port)
{
	mlx5_set(lagc, context, tx_remap_affinity_1, tx_port[0] + 1);
	mlx5_set(lagc, context, tx_remap_affinity_2, tx_port[1] + 1);
}

static unsigned long senders_of(struct mlx5_lag *lag, const u8 *tx_port)
{
	unsigned long senders = 0;

	for (u32 i = 0; i < mlx5_card_of(lag)->num_ports; i++)
		senders |= BIT(tx_port[i]);
	return senders;
}

/* On such a card, a queue that has an affinity bypasses the hash while that port is active. */
static bool has_bypass(struct mlx5_lag *lag)
{
	return mlx5_lag_master(lag)->info.lag_hash_bypass;
}

/* The tables of a LAG by hash come before the LAG, and go after it. */
int mlx5_lag_create(struct mlx5_lag *lag, enum mlx5_lag_mode mode, bool by_hash, const u8 *tx_port)
{
	__be32 in[mlx5_words(create_lag_in)] = {};
	void *context = mlx5_addr(create_lag_in, in, ctx);
	int err;

	if (lag->step != MLX5_LAG_STEP_NONE)
		return 0;
	err = mlx5_lag_hash_destroy(lag, false);
	if (!err && by_hash)
		err = mlx5_lag_hash_create(lag, senders_of(lag, tx_port));
	if (err)
		return err;

	if (by_hash) {
		mlx5_set(lagc, context, port_select_mode, MLX5_LAG_PORT_SELECT_MODE_PORT_SELECT_FT);
		mlx5_set(lagc, context, active_port,
			 has_bypass(lag) ? senders_of(lag, tx_port) : 0);
	} else if (mode == MLX5_LAG_MODE_MPESW) {
		/* A function's frames meet its own PF's e-switch, whose rules name the port. */
		mlx5_set(lagc, context, fdb_selection_mode, 1);
		mlx5_set(lagc, context, port_select_mode,
			 MLX5_LAG_PORT_SELECT_MODE_PORT_SELECT_MPESW);
	} else {
		encode_mapping(context, tx_port);
	}
	err = send_unless_blocked(lag, MLX5_CMD_OP_CREATE_LAG, in, sizeof(in));
	if (err)
		return err;
	lag->step = MLX5_LAG_STEP_CREATED;
	lag->created = mode;
	memcpy(lag->tx_port, tx_port, sizeof(lag->tx_port));
	return 0;
}

/* Give the first PF the RDMA traffic of both ports. */
int mlx5_lag_create_vport_lag(struct mlx5_lag *lag)
{
	while (lag->step != MLX5_LAG_STEP_DEMUX) {
		int err;

		if (lag->step == MLX5_LAG_STEP_CREATED)
			err = mlx5_cmd_simple(mlx5_lag_master(lag), MLX5_CMD_OP_CREATE_VPORT_LAG,
					      0);
		else
			err = mlx5_lag_demux_add(mlx5_lag_master(lag));
		if (err)
			return err;
		lag->step++;
	}
	return 0;
}

static int write_mapping(struct mlx5_lag *lag, const u8 *tx_port)
{
	__be32 in[mlx5_words(modify_lag_in)] = {};

	if (lag->hash) {
		int err = mlx5_lag_hash_remap(lag->hash, senders_of(lag, tx_port));

		if (err || !has_bypass(lag))
			return err;
		mlx5_set(modify_lag_in, in, field_select, SELECT_ACTIVE_PORTS);
		mlx5_set(modify_lag_in, in, ctx.active_port, senders_of(lag, tx_port));
	} else {
		mlx5_set(modify_lag_in, in, field_select, SELECT_TX_REMAP);
		encode_mapping(mlx5_addr(modify_lag_in, in, ctx), tx_port);
	}
	return mlx5_cmd_write(mlx5_lag_master(lag), MLX5_CMD_OP_MODIFY_LAG, in, sizeof(in));
}

int mlx5_lag_remap(struct mlx5_lag *lag, const u8 *tx_port)
{
	int err;

	if (lag->step == MLX5_LAG_STEP_NONE || lag->created == MLX5_LAG_MODE_MPESW ||
	    (!lag->half_mapped && !memcmp(lag->tx_port, tx_port, sizeof(lag->tx_port))))
		return 0;
	err = write_mapping(lag, tx_port);
	lag->half_mapped = err;
	if (!err)
		memcpy(lag->tx_port, tx_port, sizeof(lag->tx_port));
	return err;
}

int mlx5_lag_destroy(struct mlx5_lag *lag)
{
	struct mlx5_core_dev *master = mlx5_lag_master(lag);
	__be32 in[mlx5_words(destroy_lag_in)] = {};

	while (lag->step != MLX5_LAG_STEP_NONE) {
		int err;

		if (lag->step == MLX5_LAG_STEP_DEMUX)
			err = mlx5_lag_demux_del(master);
		else if (lag->step == MLX5_LAG_STEP_VPORT_LAG)
			err = mlx5_cmd_simple(master, MLX5_CMD_OP_DESTROY_VPORT_LAG, 0);
		else
			err = send_unless_blocked(lag, MLX5_CMD_OP_DESTROY_LAG, in, sizeof(in));

		/* The LAG goes anyway with a master that is about to stop, or has. */
		if (err && mlx5_card_of(lag)->members[0].present && !mlx5_is_fenced(master))
			return err;
		lag->step--;
	}
	return mlx5_lag_hash_destroy(lag, !mlx5_card_of(lag)->members[0].present);
}
