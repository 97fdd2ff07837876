// SPDX-License-Identifier: GPL-2.0
/* Putting a frame in a receive queue's next buffer, and describing it in a CQE. */
#include <isa-l/crc.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/param.h>

#include "../base/ifc.h"
#include "../core/function.h"
#include "../fabric/counters.h"
#include "../fabric/port.h"
#include "../fw/cq.h"
#include "../fw/firmware.h"
#include "../fw/mkey.h"
#include "../fw/ring.h"
#include "../fw/translate.h"
#include "../fw/wqe.h"
#include "checksum.h"
#include "packet.h"
#include "rq.h"
#include "scatter.h"

#define START_PADDING BIT(31) /* a hint within a segment's length */

/* In the byte count of a striding RQ's CQE */
#define STRIDES_SHIFT 16
#define FILLER BIT(31)

enum {
	CQE_HASH_TYPE = 0x10,
	CQE_CHECKS = 0x1c,
	CQE_FLOW_TAG = CQE_QPN,
};

enum {
	CHECK_L2_OK = BIT(0),
	CHECK_L3_OK = BIT(1),
	CHECK_L4_OK = BIT(2),
};

enum {
	HEADER_VLAN_STRIPPED = BIT(0),
	HEADER_IPV6 = 1 << 2,
	HEADER_IPV4 = 2 << 2,
	HEADER_TCP_NO_ACK = 1 << 4,
	HEADER_UDP = 2 << 4,
	HEADER_TCP_BARE_ACK = 3 << 4,
	HEADER_TCP_ACK_AND_DATA = 4 << 4,
};

static u16 rq_posted(const struct rq *rq)
{
	return ring_posted_receives(rq->accessor.fn, &rq->queue.ring, rq->queue.doorbell_record,
				    rq->consumed);
}

static void rq_complete(struct rq *rq, u8 cqe[CQE_SIZE])
{
	store_be(cqe + CQE_USER_INDEX, 4, rq->user_index);
	store_be(cqe + CQE_WQE_COUNTER, 2, rq->consumed++);
	rq->used_strides = 0;
	if (cqe[CQE_OP_OWN] == CQE_RESP_SEND)
		cq_post_frame(rq->cq, cqe);
	else
		cq_post(rq->cq, cqe);
}

/* The CQE counts strides where others count WQEs. A filler uses up those that no frame got. */
static void rq_complete_strides(struct rq *rq, u8 cqe[CQE_SIZE], u32 strides, u32 len_or_filler)
{
	store_be(cqe + CQE_USER_INDEX, 4, rq->user_index);
	store_be(cqe + CQE_WQE_ID, 2, rq->consumed);
	store_be(cqe + CQE_WQE_COUNTER, 2, rq->used_strides);
	store_be(cqe + CQE_BYTE_COUNT, 4, strides << STRIDES_SHIFT | len_or_filler);
	rq->used_strides += strides;
	if (rq->used_strides == rq->num_strides) {
		rq->used_strides = 0;
		rq->consumed++;
	}
	if (len_or_filler == FILLER)
		cq_post(rq->cq, cqe);
	else
		cq_post_frame(rq->cq, cqe);
}

static u32 strides_for(const struct rq *rq, size_t len)
{
	return howmany(rq->shift + len, BIT(rq->log_stride_size));
}

/* Returns false if the queue has no WQE left for the frame. */
static bool make_room(struct rq *rq, size_t len)
{
	u8 filler[CQE_SIZE] = { [CQE_OP_OWN] = CQE_RESP_SEND };
	u32 left = rq->num_strides - rq->used_strides;

	if (rq->used_strides && strides_for(rq, len) > left)
		rq_complete_strides(rq, filler, left, FILLER);
	return rq_posted(rq);
}

static void rq_complete_error(struct rq *rq, enum syndrome syndrome)
{
	u8 cqe[CQE_SIZE] = { [CQE_SYNDROME] = syndrome, [CQE_OP_OWN] = CQE_RESP_ERR };

	store_be(cqe + CQE_QPN, 3, rq->queue.object.id);
	rq_complete(rq, cqe);
}

void rq_fail(struct rq *rq)
{
	rq->state = MLX5_RQC_STATE_ERR;
	for (u16 left = rq->flush_in_error ? rq_posted(rq) : 0; left; left--)
		rq_complete_error(rq, SYNDROME_WR_FLUSH);
}

static enum syndrome scatter_to_strides(const struct rq *rq, struct sge to, const u8 *bytes,
					size_t len)
{
	u64 offset = ((u64)rq->used_strides << rq->log_stride_size) + rq->shift;

	if (strides_for(rq, len) > rq->num_strides || offset + len > to.len)
		return SYNDROME_LOCAL_LENGTH;
	to.addr += offset;
	to.len = len;
	return mkey_write(&rq->accessor, to, LOCAL_WRITE, bytes) ? SYNDROME_NONE :
								   SYNDROME_LOCAL_PROT;
}

static enum syndrome scatter(const struct rq *rq, const u8 *bytes, size_t len)
{
	u32 size = BIT(rq->queue.ring.log_stride);
	u8 wqe[BIT(MAX_LOG_RQ_STRIDE)];

	if (!ring_read(rq->accessor.fn, &rq->queue.ring, rq->consumed, wqe, size))
		return SYNDROME_LOCAL_QP_OP;
	if (rq->num_strides)
		return scatter_to_strides(rq, sge_from(wqe + SEGMENT_SIZE), bytes, len);

	for (u32 at = rq->has_signature ? SEGMENT_SIZE : 0; len && at < size; at += SEGMENT_SIZE) {
		struct sge sge = sge_from(wqe + at);

		if (sge.key == TERMINATOR_LKEY)
			break;
		sge.len = MIN(sge.len & ~START_PADDING, len);
		if (!mkey_write(&rq->accessor, sge, LOCAL_WRITE, bytes))
			return SYNDROME_LOCAL_PROT;
		bytes += sge.len;
		len -= sge.len;
	}
	return len ? SYNDROME_LOCAL_LENGTH : SYNDROME_NONE;
}

static u8 header_types(const struct packet *packet)
{
	u8 network = packet->ip_version == 4 ? HEADER_IPV4 : HEADER_IPV6;

	if (!packet->ip_version)
		return 0;
	if (!packet->payload)
		return network;
	if (packet->protocol == IPPROTO_UDP)
		return network | HEADER_UDP;
	if (!(packet->frame[packet->transport + TCP_FLAGS] & TCP_ACK))
		return network | HEADER_TCP_NO_ACK;
	return network |
	       (packet->end > packet->payload ? HEADER_TCP_ACK_AND_DATA : HEADER_TCP_BARE_ACK);
}

static void describe(u8 cqe[CQE_SIZE], const struct arrival *arrival)
{
	const struct packet *packet = &arrival->packet;

	store_be(cqe + CQE_HASH, 4, arrival->hash.value);
	cqe[CQE_HASH_TYPE] = arrival->hash.type;
	cqe[CQE_CHECKS] = CHECK_L2_OK | (network_checksum_ok(packet) ? CHECK_L3_OK : 0) |
			  (transport_checksum_ok(packet) ? CHECK_L4_OK : 0);
	cqe[CQE_HEADER_TYPES] |= header_types(packet);
	store_be(cqe + CQE_FLOW_TAG, 3, arrival->flow_tag);
	cqe[CQE_OP_OWN] = CQE_RESP_SEND;
}

/*
 * Build the bytes for the buffer: strip the VLAN tag and add the FCS, if the RQ asks for that.
 * The FCS is that of the frame as it arrived.
 */
static size_t build_payload(const struct rq *rq, const struct packet *packet, u8 *bytes, u8 *cqe)
{
	size_t tag = rq->strip_vlan && packet->tags[0].type == ETH_P_8021Q ? VLAN_TAG_SIZE : 0;
	size_t len = frame_copy_without_tag(bytes, packet->frame, packet->len, tag);

	if (tag) {
		cqe[CQE_HEADER_TYPES] = HEADER_VLAN_STRIPPED;
		store_be(cqe + CQE_VLAN, 2, packet->tags[0].control);
	}
	if (rq->scatter_fcs) {
		u32 fcs = htole32(crc32_gzip_refl(0, packet->frame, packet->len));

		memcpy(bytes + len, &fcs, ETH_FCS_LEN);
		len += ETH_FCS_LEN;
	}
	store_be(cqe + CQE_CHECKSUM, 2, checksum_add(0, bytes + ETH_HLEN, len - ETH_HLEN));
	store_be(cqe + CQE_BYTE_COUNT, 4, len);
	return len;
}

bool rq_deliver(struct rq *rq, const struct arrival *arrival)
{
	u8 bytes[PORT_MAX_MTU], cqe[CQE_SIZE] = {};
	enum syndrome syndrome;
	size_t len;

	if (rq->state != MLX5_RQC_STATE_RDY)
		return false;
	len = build_payload(rq, &arrival->packet, bytes, cqe);
	if (!make_room(rq, len))
		return false;

	syndrome = scatter(rq, bytes, len);
	if (!syndrome) {
		describe(cqe, arrival);
		if (rq->num_strides)
			rq_complete_strides(rq, cqe, strides_for(rq, len), len);
		else
			rq_complete(rq, cqe);
		return true;
	}

	count_traffic(&rq->accessor.fn->fw->vport.counters.errors[RX], arrival->packet.len);
	rq_complete_error(rq, syndrome);
	/* Any peer can send a frame that is too long, so that fails the WQE but not the RQ. */
	if (syndrome != SYNDROME_LOCAL_LENGTH)
		rq_fail(rq);
	return true;
}
