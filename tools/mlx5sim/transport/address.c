// SPDX-License-Identifier: GPL-2.0
/*
 * A function's addresses. Those of RoCE are in a table that the driver fills: each is a GID with
 * its MAC, VLAN and RoCE version. Those of InfiniBand are the port's, and come from its SM.
 */
#include <string.h>
#include <sys/param.h>

#include "../base/ifc.h"
#include "../core/card.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../fabric/port.h"
#include "../fw/command.h"
#include "../fw/firmware.h"
#include "../fw/roce.h"
#include "address.h"
#include "packet.h"
#include "route.h"

#define ROCE_V1 0
#define ROCE_V2 2
#define L3_IPV4 0
#define L3_IPV6 1

/* An address of zeros empties the entry. */
int cmd_set_roce_address(struct command *cmd)
{
	const u8 *layout = AT(set_roce_address_in, cmd->in, roce_address);
	const u8 *gid = AT(roce_addr_layout, layout, source_l3_address);
	const u8 *mac = AT(roce_addr_layout, layout, source_mac_47_32);
	u64 index = GET(set_roce_address_in, cmd->in, roce_address_index);
	u8 version = GET(roce_addr_layout, layout, roce_version);
	u8 l3_type = GET(roce_addr_layout, layout, roce_l3_type);
	struct roce *roce = &cmd->fn->fw->roce;
	struct roce_address address = {
		.valid = load_be(gid, 8) || load_be(gid + 8, 8),
		.tagged = GET(roce_addr_layout, layout, vlan_valid),
	};

	if (index >= cmd->fn->sim->num_gids)
		return refuse(cmd, STATUS_BAD_INDEX, 0xd88387, "the index is beyond the table");
	if (version != ROCE_V1 && version != ROCE_V2)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x75354b, "there is no such RoCE version");
	if (cmd->fn->card->no_roce)
		return refuse(cmd, STATUS_BAD_OPCODE, 0x53c8fa, "the card has RoCE off");
	/* An entry with no MAC is only for loopback, whose frames need no IP header. */
	if (address.valid && version == ROCE_V2 && load_be(mac, ETH_ALEN) &&
	    l3_type != (gid_is_ipv4(gid) ? L3_IPV4 : L3_IPV6))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x34c0a7,
			      "the address is not of the type given");

	if (version == ROCE_V2)
		address.network = l3_type == L3_IPV4 ? NETWORK_IPV4 : NETWORK_IPV6;
	if (address.tagged)
		address.vlan = GET(roce_addr_layout, layout, vlan_id);
	memcpy(address.gid, gid, GID_SIZE);
	memcpy(address.mac, mac, ETH_ALEN);
	roce->addresses[index] = address;
	roce->num_addresses = MAX(roce->num_addresses, index + 1);
	return 0;
}

int cmd_query_roce_address(struct command *cmd)
{
	u64 index = GET(query_roce_address_in, cmd->in, roce_address_index);
	u8 *layout = AT(query_roce_address_out, cmd->out, roce_address);
	const struct roce_address *address;

	if (index >= cmd->fn->sim->num_gids)
		return refuse(cmd, STATUS_BAD_INDEX, 0x06ab94, "the table has no such entry");
	address = &cmd->fn->fw->roce.addresses[index];
	memcpy(AT(roce_addr_layout, layout, source_l3_address), address->gid, GID_SIZE);
	memcpy(AT(roce_addr_layout, layout, source_mac_47_32), address->mac, ETH_ALEN);
	SET(roce_addr_layout, layout, vlan_valid, address->tagged);
	SET(roce_addr_layout, layout, vlan_id, address->vlan);
	SET(roce_addr_layout, layout, roce_version, address->network ? ROCE_V2 : ROCE_V1);
	SET(roce_addr_layout, layout, roce_l3_type, address->network == NETWORK_IPV6);
	return 0;
}

bool address_is_set(const struct function *fn, u8 index, bool has_grh)
{
	if (fn->port->is_ib)
		return !has_grh || ib_port_guid(&fn->port->ib, index);
	return fn->fw->roce.addresses[index].valid;
}

static bool fill_ib_source(const struct ib_port *ib, u8 index, struct route *route)
{
	route->slid = PORT_INFO(ib, LID) | (route->path_bits & (BIT(PORT_INFO(ib, LMC)) - 1));
	if (route->network == NETWORK_IB_LOCAL)
		return true;
	store_be(route->sgid, sizeof(u64), PORT_INFO(ib, GID_PREFIX));
	store_be(route->sgid + sizeof(u64), sizeof(u64), ib_port_guid(ib, index));
	return ib_port_guid(ib, index);
}

bool address_fill_source(const struct function *fn, u8 index, struct route *route)
{
	const struct roce_address *address = &fn->fw->roce.addresses[index];

	if (route_is_ib(route))
		return fill_ib_source(&fn->port->ib, index, route);
	route->network = address->network;
	route->tagged = address->tagged;
	route->vlan = address->vlan;
	memcpy(route->smac, address->mac, ETH_ALEN);
	memcpy(route->sgid, address->gid, GID_SIZE);
	return address->valid && fn->fw->vport.roce_enabled;
}

static bool has_address(const struct function *fn, const struct route *route, const u8 *mac,
			const u8 *gid)
{
	for (u32 i = 0; i < fn->fw->roce.num_addresses; i++) {
		const struct roce_address *address = &fn->fw->roce.addresses[i];

		if (address->valid && address->network == route->network &&
		    address->vlan == route->vlan && !memcmp(address->gid, gid, GID_SIZE) &&
		    !memcmp(address->mac, mac, ETH_ALEN))
			return true;
	}
	return false;
}

/* A port answers to its GUIDs under its subnet's prefix, and under the link-local one. */
static bool has_ib_gid(const struct ib_port *ib, const u8 *gid)
{
	u64 prefix = load_be(gid, sizeof(u64)), guid = load_be(gid + sizeof(u64), sizeof(u64));

	if (!guid || (prefix != PORT_INFO(ib, GID_PREFIX) && prefix != LINK_LOCAL_PREFIX))
		return false;
	for (size_t i = 0; i < NUM_GUIDS; i++)
		if (ib_port_guid(ib, i) == guid)
			return true;
	return false;
}

bool address_is_own(const struct function *fn, const struct route *route)
{
	if (route_is_ib(route))
		return ib_port_has_lid(&fn->port->ib, route->dlid) &&
		       (route->network == NETWORK_IB_LOCAL ||
			has_ib_gid(&fn->port->ib, route->dgid));
	return has_address(fn, route, route->dmac, route->dgid);
}

bool address_is_source(const struct function *fn, const struct route *route)
{
	if (route_is_ib(route))
		return ib_port_has_lid(&fn->port->ib, route->slid);
	return has_address(fn, route, route->smac, route->sgid);
}

bool partition_admits(const struct function *fn, u16 pkey_index, const struct roce_packet *pkt)
{
	struct port *port = fn->port;

	if (!port->is_ib || pkeys_match(ib_port_pkey(&port->ib, pkey_index), pkt->pkey))
		return true;
	ib_port_count(&port->ib, PI_P_KEY_VIOLATIONS);
	return false;
}
