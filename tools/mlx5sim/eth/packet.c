// SPDX-License-Identifier: GPL-2.0
#include <netinet/in.h>

#include "../fw/roce.h"
#include "packet.h"

#define IPV4_FRAGMENT_MASK 0x3fff /* "more fragments" and the offset */
#define IPV6_EXTENSION_UNIT 8
#define ROUTING_SEGMENTS_LEFT 3

static void parse_transport(struct packet *packet, size_t at, size_t end)
{
	size_t size = UDP_SIZE;

	if (end >= at && end <= packet->len)
		packet->end = end;
	if (packet->fragment)
		return;
	packet->transport = at;

	if (packet->protocol == IPPROTO_TCP && at + TCP_SIZE <= packet->len) {
		size = (packet->frame[at + TCP_DATA_OFFSET] >> 4) * 4UL;
		if (size < TCP_SIZE)
			return;
	} else if (packet->protocol != IPPROTO_UDP) {
		return;
	}
	if (at + size <= packet->len)
		packet->payload = at + size;
}

static void parse_ipv4(struct packet *packet, size_t at)
{
	const u8 *ip = packet->frame + at;
	size_t size = (ip[0] & 0xf) * 4UL;

	if (ip[0] >> 4 != 4 || size < IPV4_SIZE || at + size > packet->len)
		return;
	packet->ip_version = 4;
	packet->network = at;
	packet->addresses = at + IPV4_SOURCE;
	packet->address_size = sizeof(struct in_addr);
	packet->protocol = ip[IPV4_PROTOCOL];
	packet->fragment = load_be(ip + IPV4_FRAGMENT, 2) & IPV4_FRAGMENT_MASK;
	parse_transport(packet, at + size, at + load_be(ip + IPV4_LENGTH, 2));
}

/* A routing header with segments left hides the final destination, which the checksum covers. */
static bool is_skipped(u8 protocol, const u8 *header)
{
	return protocol == IPPROTO_HOPOPTS || protocol == IPPROTO_DSTOPTS ||
	       (protocol == IPPROTO_ROUTING && !header[ROUTING_SEGMENTS_LEFT]);
}

static void parse_ipv6(struct packet *packet, size_t at)
{
	const u8 *frame = packet->frame, *ip = frame + at;
	size_t next = at + IPV6_SIZE;

	if (ip[0] >> 4 != 6)
		return;
	packet->ip_version = 6;
	packet->network = at;
	packet->addresses = at + IPV6_SOURCE;
	packet->address_size = sizeof(struct in6_addr);
	packet->protocol = ip[IPV6_NEXT];

	while (next + IPV6_EXTENSION_UNIT <= packet->len) {
		size_t size = (frame[next + 1] + 1UL) * IPV6_EXTENSION_UNIT;

		packet->fragment = packet->protocol == IPPROTO_FRAGMENT;
		if (packet->fragment)
			packet->protocol = frame[next];
		if (packet->fragment || !is_skipped(packet->protocol, frame + next) ||
		    next + size > packet->len)
			break;
		packet->protocol = frame[next];
		next += size;
	}
	parse_transport(packet, next, at + IPV6_SIZE + load_be(ip + IPV6_LENGTH, 2));
}

struct packet packet_parse(const u8 *frame, size_t len)
{
	struct packet packet = { .frame = frame, .len = len };
	size_t at = ETH_HLEN;

	packet.ethertype = load_be(frame + ETHERTYPE_OFFSET, ETH_TLEN);
	for (int i = 0; i < MAX_VLAN_TAGS && at + VLAN_TAG_SIZE <= len; i++) {
		if (packet.ethertype != ETH_P_8021Q && packet.ethertype != ETH_P_8021AD)
			break;
		packet.tags[i] = (struct vlan_tag){ packet.ethertype, load_be(frame + at, 2) };
		packet.ethertype = load_be(frame + at + 2, ETH_TLEN);
		at += VLAN_TAG_SIZE;
	}

	if (packet.ethertype == ETH_P_IP && at + IPV4_SIZE <= len)
		parse_ipv4(&packet, at);
	else if (packet.ethertype == ETH_P_IPV6 && at + IPV6_SIZE <= len)
		parse_ipv6(&packet, at);
	return packet;
}

bool packet_is_roce_v2(const struct packet *packet)
{
	return packet->protocol == IPPROTO_UDP && packet->payload &&
	       packet->payload < packet->len &&
	       load_be(packet->frame + packet->transport + 2, 2) == ROCE_UDP_PORT;
}

bool frame_is_roce(const u8 *frame, size_t len)
{
	size_t network = frame_header_size(frame, len);
	u16 type = load_be(frame + network - ETH_TLEN, ETH_TLEN);
	size_t udp = network + (type == ETH_P_IP ? IPV4_SIZE : IPV6_SIZE);

	if (type != ETH_P_IP && type != ETH_P_IPV6)
		return type == ETH_P_ROCE_V1;
	return len >= udp + UDP_SIZE &&
	       frame[network + (type == ETH_P_IP ? IPV4_PROTOCOL : IPV6_NEXT)] == IPPROTO_UDP &&
	       load_be(frame + udp + 2, 2) == ROCE_UDP_PORT;
}
