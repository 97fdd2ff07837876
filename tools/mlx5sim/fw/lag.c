// SPDX-License-Identifier: GPL-2.0
/*
 * Link aggregation. A card's first function makes the LAG, which maps each
 * port affinity to the port that really sends, and then joins its vport to it.
 * Other LAGs choose the port by a hash, or leave it to the e-switch's rules.
 */
#include "../base/ifc.h"
#include "../core/card.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "command.h"
#include "firmware.h"
#include "lag.h"
#include "link.h"

#define LAG_STATE_ACTIVE 1
#define SELECT_TX_REMAP BIT(0)
#define SELECT_ACTIVE_PORTS BIT(1)
#define MAPPED_PORTS 2

static int check_lag(struct command *cmd, bool active)
{
	bool exists = cmd->fn->card->lag.mode != LAG_NONE;

	if (cmd->fn != cmd->fn->card->pf[0])
		return refuse(cmd, STATUS_BAD_OPCODE, 0x66747c,
			      "only the first function manages the LAG");
	if (exists != active)
		return refuse(cmd, STATUS_BAD_RESOURCE_STATE, 0x43943a, "there is %s LAG",
			      active ? "no" : "already a");
	return 0;
}

static int set_mapping(struct command *cmd, const u8 *context)
{
	u8 first = GET(lagc, context, tx_remap_affinity_1);
	u8 second = GET(lagc, context, tx_remap_affinity_2);

	if (!first || first > MAPPED_PORTS || !second || second > MAPPED_PORTS)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xeed4b7,
			      "an affinity is mapped to no port");
	cmd->fn->card->lag.tx_port[0] = first;
	cmd->fn->card->lag.tx_port[1] = second;
	return 0;
}

static int set_active_ports(struct command *cmd, enum lag_mode mode, const u8 *context)
{
	u8 ports = GET(lagc, context, active_port);

	if (ports >> cmd->fn->card->num_ports ||
	    (ports && (mode != LAG_BY_HASH || !sim_has(cmd->fn->sim, HAS_HASH_BYPASS))))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x6b1d53,
			      "those ports cannot bypass a hash");
	cmd->fn->card->lag.active_ports = ports;
	return 0;
}

static int check_vfs_unbound(struct command *cmd)
{
	for (unsigned int i = 0; i < cmd->fn->card->num_ports; i++)
		for_each_child(fn, cmd->fn->card->pf[i])
			if (fn->kind == VF && fn->fw->state != HCA_DISABLED)
				return refuse(cmd, STATUS_BAD_PARAMETER, 0x7d49cb,
					      "a VF has a driver");
	return 0;
}

/* Drivers remove the ports' own RDMA devices first, unless the LAG is only for VFs. */
static int check_pfs(struct command *cmd, bool native_fdb)
{
	struct function **pfs = cmd->fn->card->pf;
	bool is_for_vfs = !native_fdb && pfs[0]->fw->vport.roots[TABLE_FDB];

	for (unsigned int i = 0; i < cmd->fn->card->num_ports; i++) {
		if (pfs[i]->fw->state != HCA_RUNNING)
			return refuse(cmd, STATUS_BAD_SYSTEM_STATE, 0x289e95,
				      "function %u is not running", i);
		if (pfs[i]->fw->roce.gsi_qp && !is_for_vfs)
			return refuse(cmd, STATUS_BAD_RESOURCE_STATE, 0x59b0e4,
				      "function %u still has its RDMA device", i);
	}
	return 0;
}

/* LAG_NONE if the card has no such mode */
static enum lag_mode mode_of(const struct sim *sim, const u8 *context)
{
	u8 selection = GET(lagc, context, port_select_mode);

	if (GET(lagc, context, fdb_selection_mode) && !sim_has(sim, HAS_SHARED_FDB))
		return LAG_NONE;
	if (selection == MLX5_LAG_PORT_SELECT_MODE_QUEUE_AFFINITY)
		return sim->num_ports == MAPPED_PORTS ? LAG_BY_AFFINITY : LAG_NONE;
	if (!sim_has(sim, HAS_PORT_SELECTION))
		return LAG_NONE;
	if (selection == MLX5_LAG_PORT_SELECT_MODE_PORT_SELECT_FT)
		return LAG_BY_HASH;
	return selection == MLX5_LAG_PORT_SELECT_MODE_PORT_SELECT_MPESW ? LAG_MULTIPORT : LAG_NONE;
}

int cmd_create_lag(struct command *cmd)
{
	const u8 *context = AT(create_lag_in, cmd->in, ctx);
	bool native_fdb = GET(lagc, context, fdb_selection_mode);
	enum lag_mode mode = mode_of(cmd->fn->sim, context);
	struct card *card = cmd->fn->card;

	if (check_lag(cmd, false) || check_vfs_unbound(cmd) || check_pfs(cmd, native_fdb))
		return refusal(cmd);
	if (!mode)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xa6c931, "the card has no such LAG");
	if (mode != LAG_BY_AFFINITY &&
	    (GET(lagc, context, tx_remap_affinity_1) || GET(lagc, context, tx_remap_affinity_2)))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x3d82f7, "such a LAG has no mapping");
	if (set_active_ports(cmd, mode, context) ||
	    (mode == LAG_BY_AFFINITY && set_mapping(cmd, context)))
		return refusal(cmd);
	card->lag.mode = mode;
	card->lag.native_fdb = native_fdb;
	links_update(card);
	return 0;
}

int cmd_modify_lag(struct command *cmd)
{
	const u8 *context = AT(modify_lag_in, cmd->in, ctx);
	u32 select = GET(modify_lag_in, cmd->in, field_select);
	enum lag_mode mode = cmd->fn->card->lag.mode;

	if (check_lag(cmd, true))
		return refusal(cmd);
	if (select == SELECT_ACTIVE_PORTS && mode == LAG_BY_HASH)
		return set_active_ports(cmd, mode, context);
	if (select != SELECT_TX_REMAP || mode != LAG_BY_AFFINITY)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xce4a15,
			      "this LAG has no such field to change");
	return set_mapping(cmd, context);
}

int cmd_query_lag(struct command *cmd)
{
	const struct lag *lag = &cmd->fn->card->lag;

	SET(query_lag_out, cmd->out, ctx.lag_state, lag->mode ? LAG_STATE_ACTIVE : 0);
	SET(query_lag_out, cmd->out, ctx.active_port, lag->active_ports);
	SET(query_lag_out, cmd->out, ctx.tx_remap_affinity_1, lag->tx_port[0]);
	SET(query_lag_out, cmd->out, ctx.tx_remap_affinity_2, lag->tx_port[1]);
	return 0;
}

int cmd_destroy_lag(struct command *cmd)
{
	if (check_lag(cmd, true) || check_vfs_unbound(cmd))
		return refusal(cmd);
	if (cmd->fn->fw->vport.in_lag)
		return refuse(cmd, STATUS_BAD_RESOURCE_STATE, 0x934c0f,
			      "a vport still uses the LAG");
	lag_dissolve(cmd->fn);
	return 0;
}

static int set_vport_lag(struct command *cmd, bool in_lag)
{
	if (check_lag(cmd, true))
		return refusal(cmd);
	if (cmd->fn->fw->vport.in_lag == in_lag)
		return refuse(cmd, STATUS_BAD_RESOURCE_STATE, 0x8a402f, "the vport is %s the LAG",
			      in_lag ? "already in" : "not in");
	cmd->fn->fw->vport.in_lag = in_lag;
	return 0;
}

int cmd_create_vport_lag(struct command *cmd)
{
	return set_vport_lag(cmd, true);
}

int cmd_destroy_vport_lag(struct command *cmd)
{
	return set_vport_lag(cmd, false);
}

struct port *lag_tx_port(struct function *fn, unsigned int affinity)
{
	struct card *card = fn->card;

	if (card->lag.mode != LAG_BY_AFFINITY)
		return fn->port;
	if (!affinity || affinity > MAPPED_PORTS)
		affinity = fn->index + 1;
	return card->ports[card->lag.tx_port[affinity - 1] - 1];
}

struct function *lag_rdma_function(struct function *fn)
{
	return fn->kind == PF && fn->card->pf[0]->fw->vport.in_lag ? fn->card->pf[0] : fn;
}

/* The LAG goes with the function that made it. Returns whether there was one. */
bool lag_dissolve(struct function *fn)
{
	if (fn != fn->card->pf[0] || !fn->card->lag.mode)
		return false;
	fn->card->lag = (struct lag){};
	fn->fw->vport.in_lag = false;
	links_update(fn->card);
	return true;
}
