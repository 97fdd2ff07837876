/* SPDX-License-Identifier: GPL-2.0 */
/* The start of an Ethernet frame, and its 802.1Q tag. */
#ifndef MLX5SIM_FABRIC_FRAME_H
#define MLX5SIM_FABRIC_FRAME_H

#include <linux/if_ether.h>
#include <string.h>

#include "../base/util.h"

#define VLAN_TAG_SIZE 4
#define ETHERTYPE_OFFSET (2UL * ETH_ALEN)

static inline bool frame_is_tagged(const u8 *frame, size_t len)
{
	return len >= ETH_HLEN + VLAN_TAG_SIZE &&
	       load_be(frame + ETHERTYPE_OFFSET, ETH_TLEN) == ETH_P_8021Q;
}

/* Where the network header starts. The ethertype is just before it. */
static inline size_t frame_header_size(const u8 *frame, size_t len)
{
	return ETH_HLEN + (frame_is_tagged(frame, len) ? VLAN_TAG_SIZE : 0);
}

/* Leave out the @tag_size bytes that follow the addresses. Returns the copy's length. */
static inline size_t frame_copy_without_tag(u8 *to, const u8 *frame, size_t len, size_t tag_size)
{
	memcpy(to, frame, ETHERTYPE_OFFSET);
	memcpy(to + ETHERTYPE_OFFSET, frame + ETHERTYPE_OFFSET + tag_size,
	       len - tag_size - ETHERTYPE_OFFSET);
	return len - tag_size;
}

#endif
