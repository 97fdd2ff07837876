// SPDX-License-Identifier: GPL-2.0
/*
 * The link that a function sees. A PF's is its port's. A VF or SF has the state
 * and the speed that its PF's driver wrote, and gets an event when they change.
 */
#include <string.h>

#include "../base/ifc.h"
#include "../core/card.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../fabric/port.h"
#include "child.h"
#include "command.h"
#include "eq.h"
#include "link.h"

#define UNITS_PER_GBPS 10

/* In QUERY_ and MODIFY_VPORT_STATE. Linux 6.12's header has no name for it. */
#define MAX_TX_SPEED ((struct bits){ 0x60, 16 })

static bool carries(const struct port *port)
{
	return port->up && !port->uplink_down;
}

bool link_has_vport_speed(const struct card *card)
{
	return sim_has(card->sim, HAS_VPORT_SPEED) && !card->no_vport_speed;
}

static bool uplink_is_up(const struct function *fn)
{
	const struct card *card = fn->card;

	for (unsigned int i = 0; card->lag.mode && i < card->num_ports; i++)
		if (carries(card->ports[i]))
			return true;
	return carries(fn->port);
}

struct vport_link link_of(const struct function *fn)
{
	const struct pf_settings *pf_settings = fn->pf_settings;
	struct vport_link link = { .uplink_up = uplink_is_up(fn), .gbps = fn->port->mode->gbps };

	if (fn->kind == PF)
		link.up = fn->port->up;
	else
		link.up = pf_settings->admin == ADMIN_AUTO ? link.uplink_up :
							     pf_settings->admin == ADMIN_UP;
	if (link_has_vport_speed(fn->card))
		link.max_tx_speed = pf_settings->max_tx_speed ?: link.gbps * UNITS_PER_GBPS;
	return link;
}

void link_announce(struct function *fn, enum port_change change)
{
	u8 data[EQE_DATA_SIZE] = {
		[8] = 1 << 4, /* each function calls its port number 1 */
	};

	eq_post_async(fn, EVENT_PORT_CHANGE, change, data);
}

void module_announce(struct function *pf, enum module_status status, u8 error)
{
	u8 data[EQE_DATA_SIZE] = { [1] = pf->index, [3] = status, [6] = error };

	eq_post_async(pf, EVENT_PORT_MODULE, 0, data);
}

void links_update(struct card *card)
{
	for (unsigned int i = 0; i < card->num_ports; i++) {
		for_each_child(fn, card->pf[i]) {
			struct vport_link link = link_of(fn);

			if (!memcmp(&link, &fn->pf_settings->reported_link, sizeof(link)))
				continue;
			fn->pf_settings->reported_link = link;
			link_announce(fn, link.up ? PORT_CHANGE_ACTIVE : PORT_CHANGE_DOWN);
		}
	}
}

int cmd_query_vport_state(struct command *cmd)
{
	const struct function *fn = named_vport(cmd);
	struct vport_link link;

	if (!fn)
		return refusal(cmd);
	if (cmd->op_mod > MLX5_VPORT_STATE_OP_MOD_UPLINK)
		return refuse(cmd, STATUS_BAD_OPCODE, 0x79f906, "op_mod %#x is not implemented",
			      cmd->op_mod);

	link = link_of(fn);
	SET(query_vport_state_out, cmd->out, admin_state,
	    fn->kind == PF ? ADMIN_AUTO : fn->pf_settings->admin);
	SET(query_vport_state_out, cmd->out, state,
	    cmd->op_mod == MLX5_VPORT_STATE_OP_MOD_UPLINK ? link.uplink_up : link.up);
	field_set(cmd->out, MAX_TX_SPEED, link.max_tx_speed);
	return 0;
}

static int set_uplink_state(struct command *cmd, enum admin_state admin)
{
	if (!sim_has(cmd->fn->sim, HAS_UPLINK_FOLLOW) || admin > ADMIN_AUTO)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xf1638d, "the uplink has no such state");
	cmd->fn->port->uplink_down = admin == ADMIN_DOWN;
	links_update(cmd->fn->card);
	return 0;
}

/* There is no mask. Linux 7 changes the state with a speed of 0, so that keeps the speed. */
int cmd_modify_vport_state(struct command *cmd)
{
	u64 admin = GET(modify_vport_state_in, cmd->in, admin_state);
	u16 speed = field_get(cmd->in, MAX_TX_SPEED);
	struct function *fn = named_vport(cmd);

	if (!fn)
		return refusal(cmd);
	if (cmd->op_mod == MLX5_VPORT_STATE_OP_MOD_UPLINK && fn->kind == PF)
		return set_uplink_state(cmd, admin);
	/* Linux 7 writes a LAG's speed to all of an e-switch's vports, the PF's own among them. */
	if (cmd->op_mod == MLX5_VPORT_STATE_OP_MOD_ESW_VPORT && fn->kind == PF &&
	    GET(modify_vport_state_in, cmd->in, other_vport) && admin == ADMIN_AUTO)
		return 0;
	if (cmd->op_mod != MLX5_VPORT_STATE_OP_MOD_ESW_VPORT || fn->kind == PF)
		return refuse(cmd, STATUS_BAD_OPCODE, 0x865184,
			      "only a VF's or SF's state can change");
	if (admin > ADMIN_AUTO || (speed && !link_has_vport_speed(fn->card)))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x1c9a0b,
			      "the state is unknown, or has a speed");

	fn->pf_settings->admin = admin;
	if (speed)
		fn->pf_settings->max_tx_speed = speed;
	links_update(fn->card);
	return 0;
}
