// SPDX-License-Identifier: GPL-2.0
/* A function's virtual port: its identity, counters and settings. */
#include <string.h>
#include <sys/param.h>

#include "../base/ifc.h"
#include "../core/card.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../fabric/port.h"
#include "child.h"
#include "command.h"
#include "eq.h"
#include "firmware.h"
#include "vport.h"

/* Locally administered, so that they clash with no real card's. */
#define MAC_BASE 0x0202c9000000ULL
#define GUID_BASE 0x0202c90300000000ULL

#define CONTEXT(base, field) GET(nic_vport_context, base, field)
#define SELECTED(field) GET(modify_nic_vport_context_in, cmd->in, field_select.field)

/* The low bits of a function's factory MAC and GUIDs, which are unique in the model */
static u64 address_suffix(const struct function *fn)
{
	u64 child = fn->id ? child_slot(fn->pf, fn->id) - fn->pf->children + 1 : 0;

	return child << 16 | (fn->card->index + 1UL) << 8 | fn->index;
}

u64 vport_mac(const struct function *fn)
{
	return fn->pf_settings->mac ?: MAC_BASE + address_suffix(fn);
}

u64 vport_guid(const struct function *fn)
{
	return GUID_BASE + address_suffix(fn);
}

enum inline_mode vport_inline_mode(const struct card *card)
{
	if (card->needs_l4_inline)
		return INLINE_L4;
	return sim_has(card->sim, HAS_OPTIONAL_INLINE) ? INLINE_NONE : INLINE_L2;
}

void vport_lists_changed(struct function *fn)
{
	u8 data[EQE_DATA_SIZE] = {};

	if (!fn->pf_settings->change_event_armed)
		return;
	fn->pf_settings->change_event_armed = false;
	store_be(data + 2, 2, fn->id);
	eq_post_async(fn->pf, EVENT_VPORT_CHANGE, 0, data);
}

static void report_traffic(u8 *to, const struct traffic *traffic)
{
	SET(traffic_counter, to, packets, traffic->packets);
	SET(traffic_counter, to, octets, traffic->octets);
}

#define REPORT(field, traffic) report_traffic(AT(query_vport_counter_out, cmd->out, field), traffic)

int cmd_query_vport_counter(struct command *cmd)
{
	struct function *fn = named_vport(cmd);
	struct vport_counters *counters;

	if (!fn)
		return refusal(cmd);
	counters = &fn->fw->vport.counters;
	REPORT(received_errors, &counters->errors[RX]);
	REPORT(transmit_errors, &counters->errors[TX]);
	REPORT(received_ib_unicast, &counters->rdma[RX][UNICAST]);
	REPORT(transmitted_ib_unicast, &counters->rdma[TX][UNICAST]);
	REPORT(received_ib_multicast, &counters->rdma[RX][MULTICAST]);
	REPORT(transmitted_ib_multicast, &counters->rdma[TX][MULTICAST]);
	REPORT(received_eth_unicast, &counters->ethernet[RX][UNICAST]);
	REPORT(transmitted_eth_unicast, &counters->ethernet[TX][UNICAST]);
	REPORT(received_eth_multicast, &counters->ethernet[RX][MULTICAST]);
	REPORT(transmitted_eth_multicast, &counters->ethernet[TX][MULTICAST]);
	REPORT(received_eth_broadcast, &counters->ethernet[RX][BROADCAST]);
	REPORT(transmitted_eth_broadcast, &counters->ethernet[TX][BROADCAST]);
	if (GET(query_vport_counter_in, cmd->in, clear))
		*counters = (struct vport_counters){};
	return 0;
}

/* The lists and promiscuous modes are for the e-switch's driver. Only flow tables filter. */
static int report_list(struct command *cmd, const struct function *fn, u8 *context)
{
	u8 type = GET(query_nic_vport_context_in, cmd->in, allowed_list_type);
	size_t room = (cmd->out_len - cmd->def->out_len) / sizeof(u64);
	const struct address_list *list;

	if (type >= ADDRESS_LISTS)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x3e0caa, "there is no list of type %u",
			      type);
	list = &fn->fw->vport.lists[type];
	SET(nic_vport_context, context, allowed_list_type, type);
	SET(nic_vport_context, context, allowed_list_size, list->count);
	memcpy(AT(nic_vport_context, context, current_uc_mac_address), list->entries,
	       MIN(list->count, room) * sizeof(u64));
	return 0;
}

static int store_list(struct command *cmd, const u8 *context)
{
	u16 count = CONTEXT(context, allowed_list_size);
	u8 type = CONTEXT(context, allowed_list_type);
	struct address_list *list;

	if (type >= ADDRESS_LISTS || count > BIT(LOG_MAX_ADDRESSES))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x2fe400,
			      "the address list is unknown or too long");
	if (count > (cmd->in_len - cmd->def->in_len) / sizeof(u64))
		return refuse(cmd, STATUS_BAD_INPUT_LENGTH, 0x7689cf,
			      "the address list is cut short");
	list = &cmd->fn->fw->vport.lists[type];
	list->count = count;
	memcpy(list->entries, AT(nic_vport_context, context, current_uc_mac_address),
	       count * sizeof(u64));
	vport_lists_changed(cmd->fn);
	return 0;
}

int cmd_query_nic_vport_context(struct command *cmd)
{
	u8 *context = AT(query_nic_vport_context_out, cmd->out, nic_vport_context);
	const struct function *fn = named_vport(cmd);
	const struct vport *vport;

	if (!fn)
		return refusal(cmd);
	vport = &fn->fw->vport;
	SET(nic_vport_context, context, system_image_guid, vport_guid(fn->card->pf[0]));
	SET(nic_vport_context, context, node_guid,
	    fn->kind == PF ? vport_guid(fn) : fn->pf_settings->node_guid);
	SET(nic_vport_context, context, port_guid, vport_guid(fn));
	SET(nic_vport_context, context, permanent_address, vport_mac(fn));
	SET(nic_vport_context, context, mtu, vport->mtu);
	SET(nic_vport_context, context, roce_en, vport->roce_enabled);
	SET(nic_vport_context, context, promisc_uc, vport->promisc_uc);
	SET(nic_vport_context, context, promisc_mc, vport->promisc_mc);
	SET(nic_vport_context, context, promisc_all, vport->promisc_all);
	SET(nic_vport_context, context, disable_uc_local_lb, vport->no_local_loopback[0]);
	SET(nic_vport_context, context, disable_mc_local_lb, vport->no_local_loopback[1]);
	SET(nic_vport_context, context, min_wqe_inline_mode, vport_inline_mode(fn->card));
	return report_list(cmd, fn, context);
}

/* Set one of the fields that a PF controls for the vports of its e-switch. */
static int manage_vport(struct command *cmd, const u8 *context)
{
	u32 selected = load_be(AT(modify_nic_vport_context_in, cmd->in, field_select), 4);
	struct function *fn = named_vport(cmd);

	if (!fn)
		return refusal(cmd);
	if (cmd->fn->kind != PF || selected & (selected - 1))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xdc75e5,
			      "only a PF sets that field, and alone");
	if (SELECTED(change_event))
		fn->pf_settings->change_event_armed = CONTEXT(context, arm_change_event);
	else if (fn->kind == PF)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x593962, "a PF's address cannot change");
	else if (SELECTED(node_guid))
		fn->pf_settings->node_guid = CONTEXT(context, node_guid);
	else
		fn->pf_settings->mac = CONTEXT(context, permanent_address) & (BIT_ULL(48) - 1);
	return 0;
}

int cmd_modify_nic_vport_context(struct command *cmd)
{
	const u8 *context = AT(modify_nic_vport_context_in, cmd->in, nic_vport_context);
	struct vport *vport = &cmd->fn->fw->vport;

	if (SELECTED(permanent_address) || SELECTED(node_guid) || SELECTED(change_event))
		return manage_vport(cmd, context);
	if (check_own_vport(cmd))
		return refusal(cmd);
	if (SELECTED(affiliation) || SELECTED(port_guid) || SELECTED(min_inline))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xe7e0ce, "that field cannot change");
	if (SELECTED(mtu) && CONTEXT(context, mtu) > PORT_MAX_MTU)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x34b11a, "the MTU is too large");
	if (SELECTED(roce_en) && CONTEXT(context, roce_en) && cmd->fn->card->no_roce)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x27ad53, "the card has RoCE off");
	if (SELECTED(addresses_list) && store_list(cmd, context))
		return refusal(cmd);

	if (SELECTED(mtu))
		vport->mtu = CONTEXT(context, mtu);
	if (SELECTED(roce_en))
		vport->roce_enabled = CONTEXT(context, roce_en);
	if (SELECTED(disable_uc_local_lb))
		vport->no_local_loopback[0] = CONTEXT(context, disable_uc_local_lb);
	if (SELECTED(disable_mc_local_lb))
		vport->no_local_loopback[1] = CONTEXT(context, disable_mc_local_lb);
	if (SELECTED(promisc)) {
		vport->promisc_uc = CONTEXT(context, promisc_uc);
		vport->promisc_mc = CONTEXT(context, promisc_mc);
		vport->promisc_all = CONTEXT(context, promisc_all);
		vport_lists_changed(cmd->fn);
	}
	return 0;
}

void count_rdma(struct function *fn, enum direction dir, const u8 *frame, size_t len)
{
	enum cast cast = frame_cast(frame) == UNICAST ? UNICAST : MULTICAST;

	count_traffic(&fn->fw->vport.counters.rdma[dir][cast], len);
}

void count_ethernet(struct function *fn, enum direction dir, const u8 *frame, size_t len)
{
	count_traffic(&fn->fw->vport.counters.ethernet[dir][frame_cast(frame)], len);
}
