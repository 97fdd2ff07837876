// SPDX-License-Identifier: GPL-2.0
/* A frame's fields, in the layout that flow rules use. */
#include <netinet/in.h>
#include <string.h>

#include "match.h"
#include "packet.h"

#define OUTER(field, value) SET(fte_match_set_lyr_2_4, match->outer, field, value)
#define MISC(field, value) SET(fte_match_set_misc, match->misc, field, value)
#define OUTER_AT(field) AT(fte_match_set_lyr_2_4, match->outer, field)

/* An IPv4 address is at the end of the room for an IPv6 one. */
static void set_address(u8 *field, const u8 *address, size_t size)
{
	memcpy(field + sizeof(struct in6_addr) - size, address, size);
}

static void match_link(struct match *match, const struct packet *packet)
{
	const struct vlan_tag *first = &packet->tags[0], *second = &packet->tags[1];

	memcpy(OUTER_AT(dmac_47_16), packet->frame, ETH_ALEN);
	memcpy(OUTER_AT(smac_47_16), packet->frame + ETH_ALEN, ETH_ALEN);
	OUTER(ethertype, packet->ethertype);
	OUTER(cvlan_tag, first->type == ETH_P_8021Q);
	OUTER(svlan_tag, first->type == ETH_P_8021AD);
	store_be(OUTER_AT(first_prio), 2, first->control);
	MISC(outer_second_cvlan_tag, second->type == ETH_P_8021Q);
	MISC(outer_second_svlan_tag, second->type == ETH_P_8021AD);
	store_be(AT(fte_match_set_misc, match->misc, outer_second_prio), 2, second->control);
}

static void match_network(struct match *match, const struct packet *packet)
{
	const u8 *ip = packet->frame + packet->network, *source = packet->frame + packet->addresses;
	bool v4 = packet->ip_version == 4;

	OUTER(ip_version, packet->ip_version);
	OUTER(ip_protocol, packet->protocol);
	OUTER(frag, packet->fragment);
	OUTER(ttl_hoplimit, ip[v4 ? IPV4_TTL : IPV6_HOP_LIMIT]);
	*OUTER_AT(ip_dscp) = v4 ? ip[1] : load_be(ip, 2) >> 4;
	MISC(outer_ipv6_flow_label, v4 ? 0 : load_be(ip, 4));
	set_address(OUTER_AT(src_ipv4_src_ipv6), source, packet->address_size);
	set_address(OUTER_AT(dst_ipv4_dst_ipv6), source + packet->address_size,
		    packet->address_size);
}

static void match_transport(struct match *match, const struct packet *packet)
{
	const u8 *header = packet->frame + packet->transport;
	bool tcp = packet->protocol == IPPROTO_TCP;

	memcpy(tcp ? OUTER_AT(tcp_sport) : OUTER_AT(udp_sport), header, 2 * sizeof(u16));
	if (tcp)
		OUTER(tcp_flags, load_be(header + TCP_DATA_OFFSET, 2));
	if (packet_is_roce_v2(packet))
		MISC(bth_opcode, packet->frame[packet->payload]);
}

struct match match_packet(const struct packet *packet, struct frame_source source, u32 sq)
{
	struct match match = {};

	SET(fte_match_set_misc, match.misc, source_port, source.vport);
	SET(fte_match_set_misc, match.misc, source_eswitch_owner_vhca_id, source.pf);
	store_be(match.metadata, sizeof(match.metadata), source.metadata);
	SET(fte_match_set_misc, match.misc, source_sqn, sq);
	match_link(&match, packet);
	if (packet->ip_version)
		match_network(&match, packet);
	if (packet->payload)
		match_transport(&match, packet);
	return match;
}

struct match match_from_param(const u8 *param)
{
	struct match match;

	memcpy(match.outer, AT(fte_match_param, param, outer_headers), sizeof(match.outer));
	memcpy(match.misc, AT(fte_match_param, param, misc_parameters), sizeof(match.misc));
	memcpy(match.metadata, AT(fte_match_param, param, misc_parameters_2.metadata_reg_c_0),
	       sizeof(match.metadata));
	return match;
}

bool match_hits(const struct match *fields, const struct match *mask, const struct match *value)
{
	const u8 *field = (const u8 *)fields, *bits = (const u8 *)mask, *want = (const u8 *)value;
	u8 differences = 0;

	for (size_t i = 0; i < sizeof(*fields); i++)
		differences |= (field[i] & bits[i]) ^ want[i];
	return !differences;
}

bool match_is_supported(const u8 *mask)
{
	struct match supported = {}, *match = &supported;
	u8 param[IFC_BYTES(fte_match_param)] = {};

	memset(match->outer, 0xff, sizeof(match->outer));
	memset(OUTER_AT(l4_type), 0, OUTER_AT(ttl_hoplimit) - OUTER_AT(l4_type));
	MISC(source_port, UINT64_MAX);
	MISC(source_eswitch_owner_vhca_id, UINT64_MAX);
	MISC(source_sqn, UINT64_MAX);
	MISC(bth_opcode, UINT64_MAX);
	MISC(outer_second_prio, UINT64_MAX);
	MISC(outer_second_cfi, 1);
	MISC(outer_second_vid, UINT64_MAX);
	MISC(outer_second_cvlan_tag, 1);
	MISC(outer_second_svlan_tag, 1);
	MISC(outer_ipv6_flow_label, UINT64_MAX);

	memcpy(AT(fte_match_param, param, outer_headers), match->outer, sizeof(match->outer));
	memcpy(AT(fte_match_param, param, misc_parameters), match->misc, sizeof(match->misc));
	SET(fte_match_param, param, misc_parameters_2.metadata_reg_c_0, UINT64_MAX);
	for (size_t i = 0; i < sizeof(param); i++)
		if (mask[i] & ~param[i])
			return false;
	return true;
}
