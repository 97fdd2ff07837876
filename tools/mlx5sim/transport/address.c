// SPDX-License-Identifier: GPL-2.0
/* The RoCE address table: a function's GIDs, each with its MAC, VLAN and RoCE version. */
#include <string.h>
#include <sys/param.h>

#include "../base/ifc.h"
#include "../core/card.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../fw/command.h"
#include "../fw/firmware.h"
#include "../fw/roce.h"
#include "address.h"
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

bool address_fill_source(const struct function *fn, u8 index, struct route *route)
{
	const struct roce_address *address = &fn->fw->roce.addresses[index];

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

bool address_is_own(const struct function *fn, const struct route *route)
{
	return has_address(fn, route, route->dmac, route->dgid);
}

bool address_is_source(const struct function *fn, const struct route *route)
{
	return has_address(fn, route, route->smac, route->sgid);
}
