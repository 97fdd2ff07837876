/* SPDX-License-Identifier: GPL-2.0 */
/* A frame on its way, and the start of an Ethernet frame with its 802.1Q tag. */
#ifndef MLX5SIM_FABRIC_FRAME_H
#define MLX5SIM_FABRIC_FRAME_H

#include <linux/if_ether.h>
#include <string.h>

#include "../base/util.h"

#define VLAN_TAG_SIZE 4
#define ETHERTYPE_OFFSET (2UL * ETH_ALEN)

/*
 * A QP's frame is in parts: its headers, and a pointer to its payload. Its padding and ICRC are
 * only counted in @len. The parts are put together where the bytes can be seen or damaged, as in a
 * capture, on a socket or in an RQ's buffer. Any other frame is whole, and is all in @head.
 *
 * So a function that takes @head and @len may look at the headers alone.
 */
struct frame {
	const u8 *head;
	size_t head_len;
	size_t len;
	const u8 *payload;
	u32 payload_len;
	bool payload_lasts; /* it is in guest memory, and may wait there as a held view */
	void (*set_icrc)(u8 *bytes, size_t len); /* NULL if the frame is whole */
};

static inline struct frame whole_frame(const u8 *bytes, size_t len)
{
	return (struct frame){ .head = bytes, .head_len = len, .len = len };
}

/* The same as a pointer, which lasts to the end of the block */
#define WHOLE_FRAME(bytes, len) ((const struct frame[]){ whole_frame(bytes, len) })

/* Write all of the frame's bytes to @to, and return that. */
u8 *frame_copy(u8 *to, const struct frame *frame);

/* All of the frame's bytes, for which a whole one needs no @room */
static inline const u8 *frame_bytes(const struct frame *frame, u8 *room)
{
	return frame->set_icrc ? frame_copy(room, frame) : frame->head;
}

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
