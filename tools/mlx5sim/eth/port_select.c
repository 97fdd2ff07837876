// SPDX-License-Identifier: GPL-2.0
/*
 * Ordinary entries sort frames by protocol, and lead to tables that have one hash group. There a
 * frame's hash picks the entry, which names a port. A card's hash function is not public.
 */
#include <isa-l/crc.h>
#include <string.h>

#include "../core/card.h"
#include "../core/function.h"
#include "../fw/command.h"
#include "../fw/firmware.h"
#include "../fw/resource.h"
#include "flow.h"
#include "packet.h"
#include "port_select.h"
#include "steer.h"

#define DEFINER_SIZE (IFC_WIDTH(match_definer, match_mask) / 8)
#define IPV4_IN_IPV6 12 /* where a match has an IPv4 address, in the room for an IPv6 one */

struct definer {
	struct object object;
	u16 format;
	u8 mask[DEFINER_SIZE];
};

/* Where a definer's format has a field, and where a match's outer headers have it */
#define PLACE(format, field, outer, skip)                                  \
	{                                                                  \
		format, IFC_BIT(match_definer_format_##format, field),     \
			IFC_WIDTH(match_definer_format_##format, field),   \
			IFC_BIT(fte_match_set_lyr_2_4, outer) + 8 * (skip) \
	}
#define SAME_PLACE(format, field) PLACE(format, outer_##field, field, 0)

/* A frame has the ports of one protocol, and zeros for the other's. */
static const struct {
	u16 format;
	u16 bit;
	u16 width;
	u16 outer_bit;
} places[] = {
	SAME_PLACE(0, dmac_47_16),
	SAME_PLACE(0, dmac_15_0),
	SAME_PLACE(0, smac_47_16),
	SAME_PLACE(0, smac_15_0),
	SAME_PLACE(22, dmac_47_16),
	SAME_PLACE(22, dmac_15_0),
	SAME_PLACE(22, smac_47_16),
	SAME_PLACE(22, smac_15_0),
	PLACE(22, outer_ip_src_addr, src_ipv4_src_ipv6, IPV4_IN_IPV6),
	PLACE(22, outer_ip_dest_addr, dst_ipv4_dst_ipv6, IPV4_IN_IPV6),
	PLACE(22, outer_l4_sport, udp_sport, 0),
	PLACE(22, outer_l4_dport, udp_dport, 0),
	PLACE(22, outer_l4_sport, tcp_sport, 0),
	PLACE(22, outer_l4_dport, tcp_dport, 0),
	PLACE(29, outer_ip_src_addr, src_ipv4_src_ipv6, 0),
	PLACE(29, outer_ip_dest_addr, dst_ipv4_dst_ipv6, 0),
	PLACE(29, outer_l4_sport, udp_sport, 0),
	PLACE(29, outer_l4_dport, udp_dport, 0),
	PLACE(29, outer_l4_sport, tcp_sport, 0),
	PLACE(29, outer_l4_dport, tcp_dport, 0),
	PLACE(30, outer_ip_src_addr, src_ipv4_src_ipv6, 0),
	PLACE(30, outer_ip_dest_addr, dst_ipv4_dst_ipv6, 0),
	SAME_PLACE(30, dmac_47_16),
	SAME_PLACE(30, dmac_15_0),
	SAME_PLACE(30, smac_47_16),
	SAME_PLACE(30, smac_15_0),
};

static u32 hash_of(const struct definer *definer, const struct match *fields)
{
	u8 bytes[DEFINER_SIZE] = {};

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		size_t to = places[i].bit / 8, from = places[i].outer_bit / 8;

		for (int n = 0; places[i].format == definer->format && n < places[i].width / 8; n++)
			bytes[to + n] |= fields->outer[from + n] & definer->mask[to + n];
	}
	return crc32_gzip_refl(0, bytes, sizeof(bytes));
}

static const struct flow_entry *look_up(const struct flow_table *table, const struct match *fields)
{
	const struct flow_group *group = LIST_FIRST(&table->groups);
	const struct flow_entry *entry;
	u32 index;

	if (!group || !group->definer)
		return flow_look_up(table, fields);
	index = group->first + hash_of(group->definer, fields) % (group->last - group->first + 1);
	TAILQ_FOREACH(entry, &table->entries, link)
		if (entry->index == index)
			break;
	return entry;
}

struct port *port_select(const struct function *fn, u8 affinity, const u8 *frame, size_t len)
{
	const struct card *card = fn->card;
	const struct flow_table *table = card->pf[0]->fw->vport.roots[TABLE_PORT_SELECTION];
	struct packet packet;
	struct match fields;

	if (card->lag.mode != LAG_BY_HASH)
		return NULL;
	if (affinity && card->lag.active_ports & BIT(affinity - 1))
		return card->ports[affinity - 1];
	packet = packet_parse(frame, len);
	fields = match_packet(&packet, (struct frame_source){ fn->index, fn->id }, 0);
	while (table) {
		const struct flow_entry *entry = look_up(table, &fields);

		if (entry && entry->num_outputs)
			return card->ports[entry->outputs[0].pf];
		table = entry ? entry->next : table->next;
	}
	return NULL;
}

int cmd_create_definer(struct command *cmd)
{
	const u8 *context = AT(create_match_definer_in, cmd->in, obj_context);
	u16 format = GET(match_definer, context, format_id);
	struct definer *definer;
	size_t i = 0;

	while (i < ARRAY_SIZE(places) && places[i].format != format)
		i++;
	if (i == ARRAY_SIZE(places))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xc87a45, "format %u is not implemented",
			      format);

	definer = object_create(cmd, sizeof(*definer));
	definer->format = format;
	memcpy(definer->mask, AT(match_definer, context, match_mask), sizeof(definer->mask));
	return 0;
}
