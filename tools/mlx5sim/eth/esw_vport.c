// SPDX-License-Identifier: GPL-2.0
/* The tree of scheduling elements has two levels: an arbiter (TSAR), and vports below it. */
#include "../base/ifc.h"
#include "../core/card.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../fabric/transmit.h"
#include "../fw/child.h"
#include "../fw/command.h"
#include "../fw/firmware.h"
#include "../fw/resource.h"
#include "esw_vport.h"

#define INSERT_IF_UNTAGGED 1
#define SELECTED(field) GET(modify_esw_vport_context_in, cmd->in, field_select.field)
#define WANTED(field) GET(modify_esw_vport_context_in, cmd->in, esw_vport_context.field)
#define CHANGES(what) MODIFY_SCHEDULING_ELEMENT_IN_MODIFY_BITMASK_##what

struct element {
	struct object object;
	bool is_arbiter;
	u16 vport;
};

int cmd_query_esw_vport_context(struct command *cmd)
{
	u8 *context = AT(query_esw_vport_context_out, cmd->out, esw_vport_context);
	const struct function *fn = named_vport(cmd);

	if (!fn)
		return refusal(cmd);
	SET(esw_vport_context, context, fdb_to_vport_reg_c_id,
	    fn->fw->vport.gets_metadata ? MLX5_FDB_TO_VPORT_REG_C_0 : 0);
	SET(esw_vport_context, context, vport_cvlan_strip, fn->pf_settings->strips_vlan);
	SET(esw_vport_context, context, vport_cvlan_insert, fn->pf_settings->inserts_vlan);
	SET(esw_vport_context, context, cvlan_pcp, fn->pf_settings->vlan_tci >> 13);
	SET(esw_vport_context, context, cvlan_id, fn->pf_settings->vlan_tci);
	return 0;
}

int cmd_modify_esw_vport_context(struct command *cmd)
{
	struct function *fn = named_vport(cmd);

	if (!fn)
		return refusal(cmd);
	if (SELECTED(vport_svlan_insert) || SELECTED(vport_svlan_strip) ||
	    WANTED(vport_cvlan_insert) > INSERT_IF_UNTAGGED ||
	    (fn->kind == PF && (WANTED(vport_cvlan_insert) || WANTED(vport_cvlan_strip))))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x5a3e17,
			      "a child's vport can only tag untagged frames, by 802.1Q");
	if (SELECTED(fdb_to_vport_reg_c_id) &&
	    (fn->kind != PF || !sim_has(fn->sim, HAS_SHARED_FDB) ||
	     WANTED(fdb_to_vport_reg_c_id) & ~MLX5_FDB_TO_VPORT_REG_C_0))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xe0b86f,
			      "the vport cannot get those registers");

	if (SELECTED(fdb_to_vport_reg_c_id))
		fn->fw->vport.gets_metadata = WANTED(fdb_to_vport_reg_c_id);
	if (SELECTED(vport_cvlan_strip))
		fn->pf_settings->strips_vlan = WANTED(vport_cvlan_strip);
	if (SELECTED(vport_cvlan_insert)) {
		fn->pf_settings->inserts_vlan = WANTED(vport_cvlan_insert);
		fn->pf_settings->vlan_tci = WANTED(cvlan_pcp) << 13 | WANTED(cvlan_id);
	}
	return 0;
}

static struct shaper *shaper_of(const struct element *element)
{
	struct function *fn = function_by_id(element->object.fn, element->vport);

	return fn && !element->is_arbiter ? &fn->pf_settings->shaper : NULL;
}

static void element_release(struct object *object)
{
	struct shaper *shaper = shaper_of(container_of(object, struct element, object));

	if (shaper)
		*shaper = (struct shaper){};
}

static void configure(const struct element *element, const u8 *context, u32 changes)
{
	struct shaper *shaper = shaper_of(element);
	struct card *card = element->object.fn->card;

	if (!shaper)
		return;
	if (changes & CHANGES(BW_SHARE))
		shaper->weight = GET(scheduling_context, context, bw_share);
	if (changes & CHANGES(MAX_AVERAGE_BW))
		shaper->mbps = GET(scheduling_context, context, max_average_bw);
	shaper->ready_at = 0;
	for (unsigned int i = 0; i < card->num_ports; i++) {
		card->ports[i]->qos.is_used = true;
		port_kick(card->ports[i]);
	}
}

static int check_context(struct command *cmd, const u8 *context, bool is_arbiter)
{
	if (GET(destroy_scheduling_element_in, cmd->in, scheduling_hierarchy) !=
		    SCHEDULING_HIERARCHY_E_SWITCH ||
	    GET(scheduling_context, context, bw_share) > MAX_BW_SHARE ||
	    (is_arbiter && GET(scheduling_context, context, max_average_bw)))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x71c5e9,
			      "the hierarchy, the share or the limit is not offered");
	return 0;
}

static int hold_parent(struct command *cmd, const u8 *context, u16 vport)
{
	const struct element *parent =
		object_hold(cmd, OBJ_SCHEDULING_ELEMENT,
			    GET(scheduling_context, context, parent_element_id));

	if (!parent || !named_function(cmd, vport))
		return refusal(cmd);
	if (!parent->is_arbiter ||
	    GET(scheduling_context, context, element_type) != SCHEDULING_CONTEXT_ELEMENT_TYPE_VPORT)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xb4096d,
			      "an element is an arbiter, or a vport below one");
	return 0;
}

int cmd_create_scheduling_element(struct command *cmd)
{
	const u8 *context = AT(create_scheduling_element_in, cmd->in, scheduling_context);
	u16 vport = GET(vport_element, AT(scheduling_context, context, element_attributes),
			vport_number);
	bool is_arbiter = GET(scheduling_context, context, element_type) ==
			  SCHEDULING_CONTEXT_ELEMENT_TYPE_TSAR;
	struct element *element;
	int status;

	if (check_context(cmd, context, is_arbiter) ||
	    (!is_arbiter && hold_parent(cmd, context, vport)))
		return refusal(cmd);
	status = pages_reserve_object(cmd);
	if (status)
		return status;
	element = object_create(cmd, sizeof(*element));
	element->object.release = element_release;
	element->is_arbiter = is_arbiter;
	element->vport = vport;
	configure(element, context, UINT32_MAX);
	SET(create_scheduling_element_out, cmd->out, scheduling_element_id, element->object.id);
	return 0;
}

static struct element *find_named_element(struct command *cmd)
{
	struct element *element =
		object_hold(cmd, OBJ_SCHEDULING_ELEMENT,
			    GET(destroy_scheduling_element_in, cmd->in, scheduling_element_id));

	holds_drop(&cmd->holds);
	return element;
}

int cmd_modify_scheduling_element(struct command *cmd)
{
	const u8 *context = AT(modify_scheduling_element_in, cmd->in, scheduling_context);
	const struct element *element = find_named_element(cmd);

	if (!element || check_context(cmd, context, element->is_arbiter))
		return refusal(cmd);
	configure(element, context, GET(modify_scheduling_element_in, cmd->in, modify_bitmask));
	return 0;
}

int cmd_destroy_scheduling_element(struct command *cmd)
{
	struct element *element = find_named_element(cmd);

	return element ? object_destroy(cmd, &element->object) : refusal(cmd);
}
