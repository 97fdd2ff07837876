/* SPDX-License-Identifier: GPL-2.0 */
/* The packets of RoCE and InfiniBand, as fields and as frames. */
#ifndef MLX5SIM_TRANSPORT_PACKET_H
#define MLX5SIM_TRANSPORT_PACKET_H

#include "../fabric/frame.h"
#include "../fabric/lrh.h"

struct route;

#define GRH_SIZE 40
#define MAX_PAYLOAD 4096
#define MAX_ROCE_HEADERS 144
#define MAX_ROCE_FRAME (MAX_PAYLOAD + 128)
#define ATOMIC_SIZE 8
#define PSN_MASK 0xffffff
#define SMI_QPN 0
#define GSI_QPN 1
#define MULTICAST_QPN 0xffffff

/* The top three bits of an opcode. */
enum service {
	SERVICE_RC = 0,
	SERVICE_UC = 1,
	SERVICE_UD = 3,
	SERVICE_CNP = 4, /* a congestion notification packet, whose other bits are as for SEND */
	SERVICE_XRC = 5,
	SERVICE_DC = 6, /* the first that is left to manufacturers */
};

/* What the other five bits of an opcode stand for, as flags */
enum trait {
	SEND = BIT(0),
	WRITE = BIT(1),
	READ = BIT(2),
	COMPARE_SWAP = BIT(3),
	FETCH_ADD = BIT(4),
	READ_RESPONSE = BIT(5),
	ATOMIC_RESPONSE = BIT(6),
	ACKNOWLEDGE = BIT(7),
	FIRST = BIT(8),
	LAST = BIT(9),
	IMMEDIATE = BIT(10),
	INVALIDATE = BIT(11),
	CONNECT = BIT(12), /* only DC has this */
	MASKED = BIT(13), /* an atomic with masks, of 4 or 8 bytes */

	ONLY = FIRST | LAST,
	ATOMIC = COMPARE_SWAP | FETCH_ADD,
	RD_ATOMIC = READ | ATOMIC,
	REQUEST = SEND | WRITE | RD_ATOMIC,
};

/*
 * Syndromes of the ACK extended transport header (AETH). The low bits of AETH_RNR say how long
 * to wait.
 */
enum {
	AETH_KIND = 0x60,
	AETH_ACK = 0x1f, /* with no credit count */
	AETH_RNR = 0x20,
	NAK_PSN_SEQUENCE = 0x60,
	NAK_INVALID_REQUEST = 0x61,
	NAK_REMOTE_ACCESS = 0x62,
	NAK_REMOTE_OPERATION = 0x63,
};

/* The service and the traits say which of the fields after @psn travel. */
struct roce_packet {
	enum service service;
	unsigned int traits; /* 0 for a reserved opcode */
	bool solicited;
	bool ack_req;
	u16 pkey; /* RoCE always sends the default one */
	u64 dest_qp;
	u64 psn;
	u64 qkey;
	u64 source_qp;
	u64 dc_key;
	u64 connection; /* a request has only its low byte */
	u64 srq;
	u64 addr;
	u64 rkey;
	u64 length;
	u64 swap_add;
	u64 compare; /* for a masked add, the bits that end a field */
	u64 swap_mask;
	u64 compare_mask;
	u64 syndrome;
	u64 msn;
	u64 original;
	u64 immediate; /* or the key to invalidate */
	const u8 *payload;
	u32 payload_len;
	bool payload_lasts; /* as in struct frame */

	/* Of a received packet: the GRH or IP header, and the frame's length less padding. */
	const u8 *network_header;
	size_t frame_len;
};

enum verdict {
	NOT_ROCE,
	MALFORMED,
	BAD_ICRC,
	WELL_FORMED,
};

static inline u32 psn_add(u32 psn, u32 count)
{
	return (psn + count) & PSN_MASK;
}

/* How far @a is ahead of @b. Half of all numbers count as behind. */
static inline int psn_diff(u32 a, u32 b)
{
	return (int)((a - b) << 8) / 256;
}

/* Byte offsets in the base transport header */
#define BTH_PKEY 2
#define BTH_DEST_QP 5

static inline const u8 *ib_frame_bth(const u8 *frame)
{
	return frame + LRH_SIZE + (field_get(frame, LRH_NEXT) == NEXT_IS_GRH ? GRH_SIZE : 0);
}

/* The frame points at @head and at the packet's payload. */
struct frame roce_frame(u8 head[MAX_ROCE_HEADERS], const struct route *route,
			const struct roce_packet *pkt);

/* @route is filled in unless the frame is NOT_ROCE. @pkt points into the frame. */
enum verdict roce_parse(const struct frame *frame, struct route *route, struct roce_packet *pkt);
/* Here it is filled in only if the frame is WELL_FORMED. */
enum verdict ib_parse(const struct frame *frame, struct route *route, struct roce_packet *pkt);

#endif
