/* SPDX-License-Identifier: GPL-2.0 */
/* An Ethernet frame as the card's parser sees it. */
#ifndef MLX5SIM_ETH_PACKET_H
#define MLX5SIM_ETH_PACKET_H

#include "../fabric/frame.h"

#define MAX_VLAN_TAGS 2
#define ETH_P_ROCE_V1 0x8915

/* Byte offsets in the headers. */
enum {
	IPV4_LENGTH = 2,
	IPV4_ID = 4,
	IPV4_FRAGMENT = 6,
	IPV4_TTL = 8,
	IPV4_PROTOCOL = 9,
	IPV4_CHECKSUM = 10,
	IPV4_SOURCE = 12,
	IPV4_SIZE = 20,

	IPV6_LENGTH = 4,
	IPV6_NEXT = 6,
	IPV6_HOP_LIMIT = 7,
	IPV6_SOURCE = 8,
	IPV6_SIZE = 40,

	TCP_SEQUENCE = 4,
	TCP_DATA_OFFSET = 12,
	TCP_FLAGS = 13,
	TCP_CHECKSUM = 16,
	TCP_SIZE = 20,

	UDP_LENGTH = 4,
	UDP_CHECKSUM = 6,
	UDP_SIZE = 8,
};

enum {
	TCP_FIN = 0x01,
	TCP_PSH = 0x08,
	TCP_ACK = 0x10,
	TCP_CWR = 0x80,
};

struct vlan_tag {
	u16 type; /* 0 if there is no such tag */
	u16 control;
};

/* An offset is 0 if that layer is missing or cut short. All others lie within the frame. */
struct packet {
	const u8 *frame;
	size_t len;
	struct vlan_tag tags[MAX_VLAN_TAGS];
	u16 ethertype;

	u8 ip_version;
	u8 protocol;
	bool fragment;
	size_t network;
	size_t addresses; /* source, then destination */
	size_t address_size;
	size_t transport; /* 0 in a fragment */
	size_t payload; /* past a TCP or UDP header */
	size_t end; /* of the IP packet; 0 if its length field does not fit the frame */
};

/* @len is at least ETH_HLEN. */
struct packet packet_parse(const u8 *frame, size_t len);
bool packet_is_roce_v2(const struct packet *packet);

/* A quick look, for the forms that the transport knows: one tag at most, and no IP options */
bool frame_is_roce(const u8 *frame, size_t len);

#endif
