// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include "../core/function.h"
#include "../fabric/port.h"
#include "../fw/limits.h"
#include "../fw/mkey.h"
#include "../fw/translate.h"
#include "../fw/vport.h"
#include "../fw/wqe.h"
#include "checksum.h"
#include "gather.h"
#include "lso.h"
#include "packet.h"
#include "tis.h"

/* The Ethernet segment. An inline header runs on into the segments that follow. */
enum {
	ETH_CHECKSUMS = 4,
	ETH_MSS = 6,
	ETH_HEADER_LEN = 12,
	ETH_HEADER = 14,
};

#define CHECKSUM_L3 BIT(6)
#define CHECKSUM_L4 BIT(7)

/* This flag replaces the inline header's length, and the VLAN's TCI then replaces the header. */
#define INSERT_VLAN BIT(15)
#define INSERT_SERVICE_TAG BIT(0)

#define MAX_HEADER_LEN 0x3ff
#define INLINE_PREFIX 4

struct message {
	u8 *bytes;
	size_t len;
	size_t limit;
};

static enum syndrome gather(const struct accessor *who, struct message *msg, const u8 *segment,
			    const u8 *end)
{
	while (segment < end) {
		struct sge sge = sge_from(segment);
		bool is_inline = sge.len & INLINE_DATA;

		sge.len &= ~INLINE_DATA;
		if (is_inline && INLINE_PREFIX + sge.len > (size_t)(end - segment))
			return SYNDROME_LOCAL_QP_OP;
		if (sge.len > msg->limit - msg->len)
			return SYNDROME_LOCAL_LENGTH;

		if (is_inline)
			memcpy(msg->bytes + msg->len, segment + INLINE_PREFIX, sge.len);
		else if (!mkey_read(who, sge, LOCAL_READ, msg->bytes + msg->len))
			return SYNDROME_LOCAL_PROT;
		msg->len += sge.len;
		segment += is_inline ? roundup(INLINE_PREFIX + sge.len, SEGMENT_SIZE) :
				       SEGMENT_SIZE;
	}
	return msg->len < ETH_HLEN ? SYNDROME_LOCAL_LENGTH : SYNDROME_NONE;
}

static void insert_vlan(struct message *msg, const u8 *eth)
{
	bool service = load_be(eth + ETH_HEADER_LEN, 2) & INSERT_SERVICE_TAG;

	msg->bytes = memmove(msg->bytes - VLAN_TAG_SIZE, msg->bytes, ETHERTYPE_OFFSET);
	msg->len += VLAN_TAG_SIZE;
	store_be(msg->bytes + ETHERTYPE_OFFSET, ETH_TLEN, service ? ETH_P_8021AD : ETH_P_8021Q);
	memcpy(msg->bytes + ETHERTYPE_OFFSET + ETH_TLEN, eth + ETH_HEADER, 2);
}

static void send_plain(struct egress *egress, const struct message *msg, u8 checksums)
{
	struct packet packet = packet_parse(msg->bytes, msg->len);

	if (checksums & CHECKSUM_L3)
		network_checksum_set(&packet, msg->bytes);
	if (checksums & CHECKSUM_L4)
		transport_checksum_set(&packet, msg->bytes);
	egress_send(egress, msg->bytes, msg->len);
}

static enum syndrome send_lso(struct egress *egress, const struct lso *send)
{
	u8 frame[PORT_MAX_MTU];
	size_t len;

	if (!lso_is_valid(send))
		return SYNDROME_LOCAL_QP_OP;
	for (size_t index = 0; (len = lso_segment(send, index, frame)); index++)
		egress_send(egress, frame, len);
	return SYNDROME_NONE;
}

/* Whether the inline header is a whole Ethernet header, with its first tag */
static bool has_l2(const u8 *header, size_t len)
{
	if (len < ETH_HLEN)
		return false;
	return len >= ETH_HLEN + VLAN_TAG_SIZE ||
	       load_be(header + ETHERTYPE_OFFSET, ETH_TLEN) != ETH_P_8021Q;
}

enum syndrome gather_and_send(const struct accessor *who, struct egress *egress, bool is_lso,
			      const u8 *segments, size_t size)
{
	static u8 buffer[VLAN_TAG_SIZE + MAX_HEADER_LEN + BIT(LOG_MAX_LSO)];
	struct message msg = { .bytes = buffer + VLAN_TAG_SIZE };
	enum inline_mode inline_mode = vport_inline_mode(who->fn->card);
	size_t header_len, eth_size;
	enum syndrome syndrome;
	bool tag;

	if (size < SEGMENT_SIZE)
		return SYNDROME_LOCAL_QP_OP;
	tag = load_be(segments + ETH_HEADER_LEN, 2) & INSERT_VLAN;
	header_len = tag ? 0 : load_be(segments + ETH_HEADER_LEN, 2);
	eth_size = roundup(ETH_HEADER + header_len, SEGMENT_SIZE);
	if (header_len > MAX_HEADER_LEN || eth_size > size)
		return SYNDROME_LOCAL_QP_OP;

	if (inline_mode != INLINE_NONE && !has_l2(segments + ETH_HEADER, header_len))
		return SYNDROME_LOCAL_QP_OP;

	memcpy(msg.bytes, segments + ETH_HEADER, header_len);
	msg.len = header_len;
	msg.limit = is_lso ? header_len + BIT(LOG_MAX_LSO) :
			     PORT_MAX_MTU - ETH_FCS_LEN - (tag ? VLAN_TAG_SIZE : 0);
	syndrome = gather(who, &msg, segments + eth_size, segments + size);
	if (syndrome)
		return syndrome;
	if (inline_mode == INLINE_L4 && packet_parse(msg.bytes, msg.len).payload > header_len)
		return SYNDROME_LOCAL_QP_OP;

	if (is_lso)
		return send_lso(egress, &(struct lso){ msg.bytes, header_len, msg.len,
						       load_be(segments + ETH_MSS, 2) });
	if (tag)
		insert_vlan(&msg, segments);
	send_plain(egress, &msg, segments[ETH_CHECKSUMS]);
	return SYNDROME_NONE;
}
