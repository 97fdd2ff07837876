// SPDX-License-Identifier: GPL-2.0
/*
 * The wire format. RoCE v1 puts a GRH, which is laid out like an IPv6 header,
 * straight after Ethernet. RoCE v2 uses IP and UDP. InfiniBand has an LRH, and
 * perhaps a GRH. Then come the base transport header (BTH), its extensions, the
 * padded payload and the ICRC.
 */
#include <endian.h>
#include <isa-l/crc.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/param.h>

#include "../eth/checksum.h"
#include "../eth/packet.h"
#include "../fabric/ib_port.h"
#include "../fw/roce.h"
#include "packet.h"
#include "route.h"

#define BTH_SIZE 12
#define ICRC_SIZE 4
#define NEXT_HEADER_BTH 0x1b
#define IPV4_DONT_FRAGMENT 0x4000
#define IPV4_IS_FRAGMENT 0x3fff
#define IPV4_DESTINATION (IPV4_SOURCE + 4)
#define IPV6_DESTINATION (IPV6_SOURCE + GID_SIZE)

#define BTH_SOLICITED 0x80
#define BTH_MIGRATED 0x40
#define BTH_VERSION 0x0f
#define BTH_BECN 0x40
#define BTH_ACK_REQ 0x80

static const u8 ipv4_prefix[12] = { [10] = 0xff, 0xff };

static const u16 operations[32] = {
	[0x00] = SEND | FIRST,
	[0x01] = SEND,
	[0x02] = SEND | LAST,
	[0x03] = SEND | LAST | IMMEDIATE,
	[0x04] = SEND | ONLY,
	[0x05] = SEND | ONLY | IMMEDIATE,
	[0x06] = WRITE | FIRST,
	[0x07] = WRITE,
	[0x08] = WRITE | LAST,
	[0x09] = WRITE | LAST | IMMEDIATE,
	[0x0a] = WRITE | ONLY,
	[0x0b] = WRITE | ONLY | IMMEDIATE,
	[0x0c] = READ | ONLY,
	[0x0d] = READ_RESPONSE | FIRST,
	[0x0e] = READ_RESPONSE,
	[0x0f] = READ_RESPONSE | LAST,
	[0x10] = READ_RESPONSE | ONLY,
	[0x11] = ACKNOWLEDGE | ONLY,
	[0x12] = ATOMIC_RESPONSE | ONLY,
	[0x13] = COMPARE_SWAP | ONLY,
	[0x14] = FETCH_ADD | ONLY,
	[0x16] = SEND | LAST | INVALIDATE,
	[0x17] = SEND | ONLY | INVALIDATE,
	[0x1a] = COMPARE_SWAP | MASKED | ONLY,
	[0x1b] = FETCH_ADD | MASKED | ONLY,
	[0x1f] = CONNECT | ONLY,
};

/* The extension headers of one packet, as the fields that they carry in order. */
struct extensions {
	struct {
		size_t member;
		size_t bytes;
	} fields[10];
	size_t count;
	size_t bytes;
};

static void extend(struct extensions *ext, size_t member, size_t bytes)
{
	ext->fields[ext->count].member = member;
	ext->fields[ext->count++].bytes = bytes;
	ext->bytes += bytes;
}

static void list_extensions(const struct roce_packet *pkt, struct extensions *ext)
{
	unsigned int traits = pkt->traits;

	ext->count = 0;
	ext->bytes = 0;
	if (pkt->service == SERVICE_UD) {
		extend(ext, offsetof(struct roce_packet, qkey), 4);
		extend(ext, offsetof(struct roce_packet, source_qp), 4);
	}
	if (pkt->service == SERVICE_DC && traits & (REQUEST | CONNECT)) {
		extend(ext, offsetof(struct roce_packet, connection), traits & CONNECT ? 8 : 1);
		extend(ext, offsetof(struct roce_packet, source_qp), traits & CONNECT ? 4 : 3);
	}
	if (traits & CONNECT)
		extend(ext, offsetof(struct roce_packet, dc_key), 8);
	if (pkt->service == SERVICE_XRC && traits & REQUEST)
		extend(ext, offsetof(struct roce_packet, srq), 4);
	if (traits & (WRITE | RD_ATOMIC) && traits & FIRST) {
		extend(ext, offsetof(struct roce_packet, addr), 8);
		extend(ext, offsetof(struct roce_packet, rkey), 4);
	}
	if (traits & (WRITE | READ | MASKED) && traits & FIRST)
		extend(ext, offsetof(struct roce_packet, length), 4);
	if (traits & ATOMIC) {
		extend(ext, offsetof(struct roce_packet, swap_add), 8);
		extend(ext, offsetof(struct roce_packet, compare), 8);
	}
	if (traits & MASKED && traits & COMPARE_SWAP) {
		extend(ext, offsetof(struct roce_packet, swap_mask), 8);
		extend(ext, offsetof(struct roce_packet, compare_mask), 8);
	}
	if (!(traits & (REQUEST | CONNECT)) && traits & ONLY) {
		extend(ext, offsetof(struct roce_packet, syndrome), 1);
		extend(ext, offsetof(struct roce_packet, msn), 3);
	}
	if (traits & ATOMIC_RESPONSE)
		extend(ext, offsetof(struct roce_packet, original), 8);
	if (traits & (IMMEDIATE | INVALIDATE))
		extend(ext, offsetof(struct roce_packet, immediate), 4);
}

bool gid_is_ipv4(const u8 gid[GID_SIZE])
{
	return !memcmp(gid, ipv4_prefix, sizeof(ipv4_prefix));
}

bool gid_is_multicast(const u8 gid[GID_SIZE])
{
	return gid_is_ipv4(gid) ? gid[12] >> 4 == 0xe : gid[0] == 0xff;
}

static size_t network_size(const struct route *route)
{
	static const u8 sizes[] = {
		[NETWORK_V1] = GRH_SIZE,
		[NETWORK_IPV6] = GRH_SIZE + UDP_SIZE,
		[NETWORK_IPV4] = IPV4_SIZE + UDP_SIZE,
		[NETWORK_IB_LOCAL] = 0,
		[NETWORK_IB_GLOBAL] = GRH_SIZE,
	};

	return sizes[route->network];
}

/*
 * The fields that switches and routers may change count as all ones. That is all of the LRH if the
 * packet can leave its subnet, and RoCE is summed as if it had one. @header follows the link's
 * header, and @len stops short of the ICRC.
 */
static u32 icrc(const struct route *route, const u8 *header, size_t len)
{
	size_t bth = network_size(route), fixed = bth + BTH_SIZE;
	u8 masked[LRH_SIZE + GRH_SIZE + UDP_SIZE + BTH_SIZE];
	u8 *copy = masked + LRH_SIZE;

	memset(masked, 0xff, LRH_SIZE);
	memcpy(copy, header, fixed);
	if (route->network == NETWORK_IB_LOCAL) {
		memcpy(masked, header - LRH_SIZE, LRH_SIZE);
		field_set(masked, LRH_VL, UINT8_MAX);
	} else if (route->network == NETWORK_IPV4) {
		copy[1] = 0xff;
		copy[IPV4_TTL] = 0xff;
		store_be(copy + IPV4_CHECKSUM, 2, 0xffff);
	} else {
		store_be(copy, 4, load_be(copy, 4) | 0x0fffffff);
		copy[IPV6_HOP_LIMIT] = 0xff;
	}
	if (route_is_roce_v2(route))
		store_be(copy + bth - 2, 2, 0xffff);
	copy[bth + 4] = 0xff;

	return htole32(crc32_gzip_refl(crc32_gzip_refl(0, masked, LRH_SIZE + fixed), header + fixed,
				       len - fixed));
}

static u16 ipv4_checksum(const u8 *header)
{
	return ~checksum_add(0, header, IPV4_SIZE);
}

static u8 *put_ethernet(u8 *at, const struct route *route)
{
	static const u16 types[] = {
		[NETWORK_V1] = ETH_P_ROCE_V1,
		[NETWORK_IPV6] = ETH_P_IPV6,
		[NETWORK_IPV4] = ETH_P_IP,
	};

	at = mempcpy(mempcpy(at, route->dmac, ETH_ALEN), route->smac, ETH_ALEN);
	if (route->tagged) {
		store_be(at, 2, ETH_P_8021Q);
		store_be(at + 2, 2, route->priority << 13 | route->vlan);
		at += VLAN_TAG_SIZE;
	}
	store_be(at, 2, types[route->network]);
	return at + 2;
}

/* @len runs to the end of the ICRC. */
static void put_lrh(u8 *at, const struct route *route, size_t len)
{
	memset(at, 0, LRH_SIZE);
	field_set(at, LRH_VL, route->vl);
	field_set(at, LRH_SL, route->priority);
	field_set(at, LRH_NEXT, route->network == NETWORK_IB_GLOBAL ? NEXT_IS_GRH : NEXT_IS_BTH);
	field_set(at, LRH_DLID, route->dlid);
	field_set(at, LRH_WORDS, len / sizeof(u32));
	field_set(at, LRH_SLID, route->slid);
}

/* @len runs from here to the end of the ICRC. */
static void put_network(u8 *at, const struct route *route, size_t len)
{
	size_t size = network_size(route);

	memset(at, 0, size);
	if (route->network == NETWORK_IPV4) {
		at[0] = 0x45;
		at[1] = route->traffic_class;
		store_be(at + IPV4_LENGTH, 2, len);
		store_be(at + IPV4_FRAGMENT, 2, IPV4_DONT_FRAGMENT);
		at[IPV4_TTL] = route->hop_limit;
		at[IPV4_PROTOCOL] = IPPROTO_UDP;
		memcpy(at + IPV4_SOURCE, route->sgid + 12, 4);
		memcpy(at + IPV4_DESTINATION, route->dgid + 12, 4);
		store_be(at + IPV4_CHECKSUM, 2, ipv4_checksum(at));
	} else {
		store_be(at, 4, 6 << 28 | route->traffic_class << 20 | route->flow_label);
		store_be(at + IPV6_LENGTH, 2, len - GRH_SIZE);
		at[IPV6_NEXT] = route_is_roce_v2(route) ? IPPROTO_UDP : NEXT_HEADER_BTH;
		at[IPV6_HOP_LIMIT] = route->hop_limit;
		memcpy(at + IPV6_SOURCE, route->sgid, GID_SIZE);
		memcpy(at + IPV6_DESTINATION, route->dgid, GID_SIZE);
	}
	if (route_is_roce_v2(route)) {
		at += size - UDP_SIZE;
		store_be(at, 2, route->source_port);
		store_be(at + 2, 2, ROCE_UDP_PORT);
		store_be(at + UDP_LENGTH, 2, len - size + UDP_SIZE);
	}
}

static u8 *put_transport(u8 *at, const struct roce_packet *pkt, u16 pkey)
{
	size_t pad = -pkt->payload_len % 4;
	struct extensions ext;
	u8 operation = 0;

	while (operations[operation] != pkt->traits)
		operation++;
	at[0] = pkt->service << 5 | operation;
	at[1] = (pkt->solicited ? BTH_SOLICITED : 0) | BTH_MIGRATED | pad << 4;
	store_be(at + BTH_PKEY, 2, pkey);
	store_be(at + 4, 4, pkt->dest_qp);
	at[4] = pkt->service == SERVICE_CNP ? BTH_BECN : 0;
	store_be(at + 8, 4, pkt->psn);
	at[8] = pkt->ack_req ? BTH_ACK_REQ : 0;
	at += BTH_SIZE;

	list_extensions(pkt, &ext);
	for (size_t i = 0; i < ext.count; at += ext.fields[i++].bytes)
		store_be(at, ext.fields[i].bytes,
			 *(const u64 *)((const u8 *)pkt + ext.fields[i].member));
	return at;
}

/* Returns the length of the Ethernet header, or 0 if RoCE cannot follow it. */
static size_t parse_ethernet(const u8 *frame, size_t len, struct route *route)
{
	size_t size = ETH_HLEN;
	u16 type;

	if (len < ETH_HLEN + VLAN_TAG_SIZE)
		return 0;
	memcpy(route->dmac, frame, ETH_ALEN);
	memcpy(route->smac, frame + ETH_ALEN, ETH_ALEN);
	route->tagged = load_be(frame + size - 2, 2) == ETH_P_8021Q;
	if (route->tagged) {
		route->priority = frame[size] >> 5;
		route->vlan = load_be(frame + size, 2) & 0xfff;
		size += VLAN_TAG_SIZE;
	}

	type = load_be(frame + size - 2, 2);
	if (type == ETH_P_IP)
		route->network = NETWORK_IPV4;
	else if (type == ETH_P_IPV6)
		route->network = NETWORK_IPV6;
	else if (type != ETH_P_ROCE_V1)
		return 0;
	return len >= size + network_size(route) ? size : 0;
}

static enum network ib_network(const u8 *frame)
{
	return field_get(frame, LRH_NEXT) == NEXT_IS_GRH ? NETWORK_IB_GLOBAL : NETWORK_IB_LOCAL;
}

static void put_icrc(const struct route *route, u8 *header, size_t len)
{
	u32 crc = icrc(route, header, len - ICRC_SIZE);

	memcpy(header + len - ICRC_SIZE, &crc, ICRC_SIZE);
}

static void set_roce_icrc(u8 *frame, size_t len)
{
	struct route route = {};
	size_t link = parse_ethernet(frame, len, &route);

	put_icrc(&route, frame + link, len - link);
}

static void set_ib_icrc(u8 *frame, size_t len)
{
	put_icrc(&(struct route){ .network = ib_network(frame) }, frame + LRH_SIZE, len - LRH_SIZE);
}

struct frame roce_frame(u8 head[MAX_ROCE_HEADERS], const struct route *route,
			const struct roce_packet *pkt)
{
	bool is_ib = route_is_ib(route);
	u8 *network = is_ib ? head + LRH_SIZE : put_ethernet(head, route);
	u8 *end = put_transport(network + network_size(route), pkt,
				is_ib ? pkt->pkey : DEFAULT_PKEY);
	size_t len = end - head + roundup(pkt->payload_len, 4) + ICRC_SIZE;

	if (is_ib)
		put_lrh(head, route, len);
	if (route->network != NETWORK_IB_LOCAL)
		put_network(network, route, len - (network - head));
	return (struct frame){
		.head = head,
		.head_len = end - head,
		.len = len,
		.payload = pkt->payload,
		.payload_len = pkt->payload_len,
		.payload_lasts = pkt->payload_lasts,
		.set_icrc = is_ib ? set_ib_icrc : set_roce_icrc,
	};
}

/* Returns the length that the header claims for the packet, or 0 if it is not RoCE's. */
static size_t parse_network(const u8 *at, struct route *route)
{
	const u8 *udp = at + network_size(route) - UDP_SIZE;

	if (route_is_roce_v2(route)) {
		if (load_be(udp + 2, 2) != ROCE_UDP_PORT)
			return 0;
		route->source_port = load_be(udp, 2);
	}
	if (route->network == NETWORK_IPV4) {
		if (at[0] != 0x45 || at[IPV4_PROTOCOL] != IPPROTO_UDP ||
		    load_be(at + IPV4_FRAGMENT, 2) & IPV4_IS_FRAGMENT || ipv4_checksum(at))
			return 0;
		route->traffic_class = at[1];
		route->hop_limit = at[IPV4_TTL];
		memcpy(mempcpy(route->sgid, ipv4_prefix, sizeof(ipv4_prefix)), at + IPV4_SOURCE, 4);
		memcpy(mempcpy(route->dgid, ipv4_prefix, sizeof(ipv4_prefix)),
		       at + IPV4_DESTINATION, 4);
		return load_be(at + IPV4_LENGTH, 2);
	}

	if (at[0] >> 4 != 6 ||
	    at[IPV6_NEXT] != (route_is_roce_v2(route) ? IPPROTO_UDP : NEXT_HEADER_BTH))
		return 0;
	route->traffic_class = load_be(at, 2) >> 4;
	route->flow_label = load_be(at, 4) & 0xfffff;
	route->hop_limit = at[IPV6_HOP_LIMIT];
	memcpy(route->sgid, at + IPV6_SOURCE, GID_SIZE);
	memcpy(route->dgid, at + IPV6_DESTINATION, GID_SIZE);
	return GRH_SIZE + load_be(at + IPV6_LENGTH, 2);
}

static bool parse_transport(const u8 *at, size_t len, struct roce_packet *pkt)
{
	size_t pad = at[1] >> 4 & 3;
	struct extensions ext;

	pkt->service = at[0] >> 5;
	pkt->traits = operations[at[0] & 0x1f];
	if (pkt->traits & CONNECT && pkt->service != SERVICE_DC)
		pkt->traits = 0;
	pkt->solicited = at[1] & BTH_SOLICITED;
	pkt->pkey = load_be(at + BTH_PKEY, 2);
	pkt->dest_qp = load_be(at + BTH_DEST_QP, 3);
	pkt->ack_req = at[8] & BTH_ACK_REQ;
	pkt->psn = load_be(at + 9, 3);

	list_extensions(pkt, &ext);
	if (at[1] & BTH_VERSION || len < BTH_SIZE + ext.bytes + pad)
		return false;
	at += BTH_SIZE;
	for (size_t i = 0; i < ext.count; at += ext.fields[i++].bytes)
		*(u64 *)((u8 *)pkt + ext.fields[i].member) = load_be(at, ext.fields[i].bytes);
	pkt->payload = at;
	pkt->payload_len = len - BTH_SIZE - ext.bytes - pad;
	return true;
}

static bool has_good_icrc(const struct route *route, const u8 *header, size_t len)
{
	u32 crc = icrc(route, header, len - ICRC_SIZE);

	return !memcmp(&crc, header + len - ICRC_SIZE, ICRC_SIZE);
}

/*
 * The packet follows @link bytes of the frame, and is @size bytes long. A frame that is still in
 * parts has been nowhere that could damage it.
 */
static enum verdict parse_packet(const struct frame *frame, size_t link, size_t size,
				 const struct route *route, struct roce_packet *pkt)
{
	size_t headers = network_size(route);
	const u8 *at = frame->head + link;
	bool is_whole = !frame->set_icrc;

	if (size < headers + BTH_SIZE + ICRC_SIZE)
		return MALFORMED;
	if (is_whole && !has_good_icrc(route, at, size))
		return BAD_ICRC;

	*pkt = (struct roce_packet){ .network_header = at, .frame_len = link + size };
	if (!parse_transport(at + headers, size - headers - ICRC_SIZE, pkt))
		return MALFORMED;
	if (!is_whole && frame->payload_len)
		pkt->payload = frame->payload;
	return WELL_FORMED;
}

enum verdict roce_parse(const struct frame *frame, struct route *route, struct roce_packet *pkt)
{
	enum verdict verdict;
	size_t link, claimed;

	*route = (struct route){};
	link = parse_ethernet(frame->head, frame->len, route);
	claimed = link ? parse_network(frame->head + link, route) : 0;
	if (!claimed)
		return NOT_ROCE;
	if (claimed > frame->len - link)
		return MALFORMED;
	verdict = parse_packet(frame, link, claimed, route, pkt);
	return verdict == WELL_FORMED && !pkeys_match(pkt->pkey, DEFAULT_PKEY) ? MALFORMED :
										 verdict;
}

enum verdict ib_parse(const struct frame *frame, struct route *route, struct roce_packet *pkt)
{
	const u8 *lrh = frame->head;
	size_t len = frame->len;

	if (len < LRH_SIZE || field_get(lrh, LRH_VERSION) ||
	    field_get(lrh, LRH_NEXT) < NEXT_IS_BTH ||
	    field_get(lrh, LRH_WORDS) * sizeof(u32) != len)
		return MALFORMED;
	*route = (struct route){
		.network = ib_network(lrh),
		.priority = field_get(lrh, LRH_SL),
		.dlid = field_get(lrh, LRH_DLID),
		.slid = field_get(lrh, LRH_SLID),
		.vl = field_get(lrh, LRH_VL),
	};
	if (route->network == NETWORK_IB_GLOBAL &&
	    (len < LRH_SIZE + GRH_SIZE || parse_network(lrh + LRH_SIZE, route) != len - LRH_SIZE))
		return MALFORMED;
	return parse_packet(frame, LRH_SIZE, len - LRH_SIZE, route, pkt);
}
