// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "../core/card.h"
#include "../fw/command.h"
#include "../fw/roce.h"
#include "../fw/vport.h"
#include "adapter.h"
#include "commands.h"
#include "mad.h"

#define IGNORE_M_KEY BIT(0)
#define IGNORE_B_KEY BIT(1)

/* As an index, this asks for the whole table. */
#define ALL_ENTRIES 0xffff

/* They say which services the host offers. */
#define DRIVERS_CAPABILITIES \
	(IS_SM | HAS_CM | HAS_SNMP_TUNNELING | HAS_DEVICE_MANAGEMENT | HAS_VENDOR_CLASS)

#define REPORT(field, value) SET(hca_vport_context, context, field, value)

int cmd_mad_ifc(struct command *cmd)
{
	u8 *mad = AT(mad_ifc_out, cmd->out, response_mad_packet);
	const u8 *request = AT(mad_ifc_in, cmd->in, mad);

	if (cmd->op_mod & ~(IGNORE_M_KEY | IGNORE_B_KEY) || GET(mad_ifc_in, cmd->in, port) != 1)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x6a41d8,
			      "there is no such port or op_mod");
	if (!mad_is_for_agent(request))
		return refuse(cmd, STATUS_BAD_PACKET, 0xb7390c,
			      "no agent takes class %#x, method %#x", request[MAD_CLASS],
			      request[MAD_METHOD]);
	memcpy(mad, request, MAD_SIZE);
	if (!adapter_answer(cmd->fn, mad, cmd->op_mod & IGNORE_M_KEY) &&
	    request[MAD_METHOD] != METHOD_TRAP_REPRESS)
		return refuse(cmd, STATUS_BAD_PACKET, 0x1fe6a3, "the M_Key is wrong");
	return 0;
}

int cmd_query_hca_vport_context(struct command *cmd)
{
	u8 *context = AT(query_hca_vport_context_out, cmd->out, hca_vport_context);
	const struct ib_port *ib = &cmd->fn->port->ib;

	REPORT(has_smi, true);
	REPORT(port_physical_state, PORT_INFO(ib, PHYSICAL_STATE));
	REPORT(port_state, PORT_INFO(ib, STATE));
	REPORT(vport_state, PORT_INFO(ib, STATE));
	REPORT(system_image_guid, vport_guid(cmd->fn->card->pf[0]));
	REPORT(port_guid, ib_port_guid(ib, 0));
	REPORT(node_guid, ib_port_guid(ib, 0));
	REPORT(cap_mask1, PORT_INFO(ib, CAPABILITIES));
	REPORT(cap_mask1_field_select, DRIVERS_CAPABILITIES);
	REPORT(cap_mask2, PORT_INFO(ib, CAPABILITIES_2));
	REPORT(lid, PORT_INFO(ib, LID));
	REPORT(init_type_reply, PORT_INFO(ib, INIT_TYPE_REPLY));
	REPORT(lmc, PORT_INFO(ib, LMC));
	REPORT(subnet_timeout, PORT_INFO(ib, SUBNET_TIMEOUT));
	REPORT(sm_lid, PORT_INFO(ib, SM_LID));
	REPORT(sm_sl, PORT_INFO(ib, SM_SL));
	REPORT(qkey_violation_counter, PORT_INFO(ib, Q_KEY_VIOLATIONS));
	REPORT(pkey_violation_counter, PORT_INFO(ib, P_KEY_VIOLATIONS));
	return check_own_vport(cmd);
}

int cmd_modify_hca_vport_context(struct command *cmd)
{
	const u8 *context = AT(modify_hca_vport_context_in, cmd->in, hca_vport_context);
	u32 mask = GET(hca_vport_context, context, cap_mask1_field_select);
	struct ib_port *ib = &cmd->fn->port->ib;
	u32 old = PORT_INFO(ib, CAPABILITIES);

	if (check_own_vport(cmd))
		return refusal(cmd);
	if (GET(hca_vport_context, context, field_select) || mask & ~DRIVERS_CAPABILITIES ||
	    GET(hca_vport_context, context, cap_mask2_field_select))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xc4087f,
			      "only the capabilities of the host's services can change");
	SET_PORT_INFO(ib, CAPABILITIES,
		      (old & ~mask) | (GET(hca_vport_context, context, cap_mask1) & mask));
	if (PORT_INFO(ib, CAPABILITIES) != old)
		adapter_report_change(cmd->fn, false);
	return 0;
}

/* *@first is the index that the command names. Returns how many it wants, or 0 to refuse. */
static size_t choose_entries(struct command *cmd, size_t *first, size_t length, size_t size)
{
	size_t count = *first == ALL_ENTRIES ? length : 1;

	if (*first == ALL_ENTRIES)
		*first = 0;
	if (check_own_vport(cmd))
		return 0;
	if (*first >= length)
		refuse(cmd, STATUS_BAD_INDEX, 0x92d65e, "the table has %zu entries", length);
	else if (cmd->out_len < cmd->def->out_len + count * size)
		refuse(cmd, STATUS_BAD_OUTPUT_LENGTH, 0x7583d9, "the entries have no room");
	else
		return count;
	return 0;
}

int cmd_query_vport_gid(struct command *cmd)
{
	size_t first = GET(query_hca_vport_gid_in, cmd->in, gid_index);
	size_t count = choose_entries(cmd, &first, NUM_GUIDS, GID_SIZE);
	u8 *gid = AT(query_hca_vport_gid_out, cmd->out, gid);
	const struct ib_port *ib = &cmd->fn->port->ib;

	if (!count)
		return refusal(cmd);
	SET(query_hca_vport_gid_out, cmd->out, gids_num, count);
	for (size_t i = first; i < first + count; i++, gid += GID_SIZE) {
		store_be(gid, sizeof(u64), PORT_INFO(ib, GID_PREFIX));
		store_be(gid + sizeof(u64), sizeof(u64), ib_port_guid(ib, i));
	}
	return 0;
}

/* On Ethernet the table has the default partition, and then zeros. */
int cmd_query_vport_pkey(struct command *cmd)
{
	size_t first = GET(query_hca_vport_pkey_in, cmd->in, pkey_index);
	size_t count = choose_entries(cmd, &first, NUM_PKEYS, IFC_BYTES(pkey));
	u8 *entry = AT(query_hca_vport_pkey_out, cmd->out, pkey);
	const struct port *port = cmd->fn->port;

	if (!count)
		return refusal(cmd);
	for (size_t i = first; i < first + count; i++, entry += IFC_BYTES(pkey)) {
		if (port->is_ib)
			SET(pkey, entry, pkey, ib_port_pkey(&port->ib, i));
		else if (!i)
			SET(pkey, entry, pkey, DEFAULT_PKEY);
	}
	return 0;
}
