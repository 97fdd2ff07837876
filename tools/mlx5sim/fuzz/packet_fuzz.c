// SPDX-License-Identifier: GPL-2.0
/* What can come in on a cable: RoCE packets for Alice in Bob's name, and other frames. */
#include <isa-l/crc.h>

#include "../transport/qp.h"
#include "../transport/wqe.h"
#include "fuzz.h"

#define LRH_SIZE 8
#define BTH_SIZE 12
#define ICRC_SIZE 4
#define MOST_HEADER_BYTES 110

static bool bob_is_silent;

void target_setup(void)
{
	world_create();
	/* Then only forged packets answer Alice. */
	bob_is_silent = !one_in(4);
}

/* Mostly go on with the message that is under way. */
static unsigned int any_request(const struct qp *qp)
{
	if (qp->resp.operation && !one_in(8))
		return qp->resp.operation | ONE_OF(0, LAST, LAST | IMMEDIATE);
	return ONE_OF(SEND | ONLY, SEND | ONLY | IMMEDIATE, SEND | ONLY | INVALIDATE, SEND | FIRST,
		      SEND | LAST | INVALIDATE, WRITE | ONLY, WRITE | ONLY | IMMEDIATE,
		      WRITE | FIRST, READ | ONLY, READ | ONLY, COMPARE_SWAP | ONLY,
		      FETCH_ADD | ONLY, COMPARE_SWAP | MASKED | ONLY, FETCH_ADD | MASKED | ONLY);
}

static void fill_request(const struct qp *qp, struct roce_packet *pkt)
{
	pkt->traits = any_request(qp);
	pkt->psn = qp->resp.expected_psn;
	pkt->qkey = END_QKEY;
	pkt->srq = world.srqs[0].id;
	pkt->addr = roundup(END_IOVA, ATOMIC_SIZE) + ATOMIC_SIZE * any_size(17);
	pkt->rkey = one_in(8) ? any_key(&alice) : alice.key;
	pkt->length = one_in(16) ? any_size(31) : any_size(13);
	pkt->immediate = any_key(&alice);
	pkt->swap_add = below(2);
	if (!(pkt->traits & LAST)) {
		pkt->length += qp->mtu;
		pkt->payload_len = qp->mtu;
	} else if (!(pkt->traits & RD_ATOMIC)) {
		pkt->payload_len = qp->resp.operation == WRITE ? qp->resp.target.len : pkt->length;
		pkt->payload_len = MIN(pkt->payload_len, qp->mtu);
	}
}

static void fill_response(const struct qp *qp, struct roce_packet *pkt)
{
	const struct wqe *oldest = STAILQ_FIRST(&qp->req.wqes);

	pkt->traits = ONE_OF(ACKNOWLEDGE | ONLY, ACKNOWLEDGE | ONLY, ACKNOWLEDGE | ONLY,
			     ATOMIC_RESPONSE | ONLY, READ_RESPONSE | ONLY, READ_RESPONSE | FIRST,
			     READ_RESPONSE, READ_RESPONSE | LAST);
	pkt->psn = one_in(4) ? qp->req.sent_psn - 1 : qp->req.oldest_psn;
	pkt->syndrome = ONE_OF(AETH_ACK, AETH_ACK, AETH_ACK, NAK_PSN_SEQUENCE, AETH_RNR | below(32),
			       NAK_PSN_SEQUENCE + below(5));
	if (oldest && pkt->traits & READ_RESPONSE) {
		u64 done = (u64)psn_diff(pkt->psn, oldest->first_psn) * qp->mtu;

		pkt->payload_len = MIN(oldest->data.len - done, qp->mtu);
	}
}

static void set_length(u8 *ip, enum network network, size_t len)
{
	if (network == NETWORK_IPV4)
		store_be(ip + IPV4_LENGTH, 2, len);
	else
		store_be(ip + IPV6_LENGTH, 2, len - IPV6_SIZE);
}

/* Make the IPv4 checksum and the ICRC fit the @len bytes from @ip on. */
static void seal(u8 *ip, enum network network, size_t len)
{
	size_t bth = (network == NETWORK_IPV4 ? IPV4_SIZE : IPV6_SIZE) +
		     (network == NETWORK_V1 ? 0 : UDP_SIZE);
	u8 masked[LRH_SIZE + MAX_ROCE_FRAME], *copy = masked + LRH_SIZE;
	u32 crc;

	if (network == NETWORK_IPV4) {
		store_be(ip + IPV4_CHECKSUM, 2, 0);
		store_be(ip + IPV4_CHECKSUM, 2, ~plain_sum(0, ip, IPV4_SIZE));
	}
	if (len < bth + BTH_SIZE + ICRC_SIZE)
		return;
	memset(masked, 0xff, LRH_SIZE);
	memcpy(copy, ip, len);
	if (network == NETWORK_IPV4) {
		copy[1] = 0xff;
		copy[IPV4_TTL] = 0xff;
		memset(copy + IPV4_CHECKSUM, 0xff, 2);
	} else {
		copy[0] |= 0x0f;
		memset(copy + 1, 0xff, 3);
		copy[IPV6_HOP_LIMIT] = 0xff;
	}
	if (network != NETWORK_V1)
		memset(copy + bth - 2, 0xff, 2);
	copy[bth + 4] = 0xff;
	crc = htole32(crc32_gzip_refl(0, masked, LRH_SIZE + len - ICRC_SIZE));
	memcpy(ip + len - ICRC_SIZE, &crc, ICRC_SIZE);
}

static void send_packet(const struct route *route, const struct roce_packet *pkt)
{
	size_t link = ETH_HLEN + (route->tagged ? VLAN_TAG_SIZE : 0);
	u8 frame[MAX_ROCE_FRAME] = {};
	size_t len = roce_build(frame, route, pkt);

	if (one_in(4)) {
		if (one_in(3)) {
			len = link + below(MOST_HEADER_BYTES);
			set_length(frame + link, route->network, len - link);
		}
		damage(frame, MIN(len, MOST_HEADER_BYTES));
		if (!one_in(16))
			seal(frame + link, route->network, len - link);
	}
	arrive(frame, len);
}

static void forge(void (*fill)(const struct qp *qp, struct roce_packet *pkt))
{
	static const u8 payload[MAX_PAYLOAD];
	const struct qp *qp = object_find(HOME->fn, OBJ_QP, alice.qpn);
	struct route route = route_between(&bob, &alice);
	struct roce_packet pkt = {
		.service = qp->service,
		.solicited = one_in(2),
		.ack_req = one_in(2),
		.dest_qp = qp->type == MLX5_QPC_ST_QP1 ? GSI_QPN : alice.qpn,
		.payload = payload,
	};

	fill(qp, &pkt);
	if (one_in(4))
		pkt.psn += one_in(2) ? any_size(23) : -any_size(4);
	if (one_in(16))
		pkt.payload_len = any_size(12) % (MAX_PAYLOAD + 1);
	if (qp->service == SERVICE_UD && one_in(2)) {
		memcpy(route.dgid, group_gid, GID_SIZE);
		pkt.dest_qp = MULTICAST_QPN;
	}
	send_packet(&route, &pkt);
}

void target_step(void)
{
	struct test_frame frame;

	revive(&alice);
	if (bob_is_silent)
		rig_simple(bob.drv->fn, MLX5_CMD_OP_2RST_QP, bob.qpn);

	switch (below(32)) {
	case 0 ... 9:
		forge(fill_request);
		break;
	case 10 ... 15:
		forge(fill_response);
		break;
	case 16 ... 19:
		post_any_work(&alice);
		break;
	case 20 ... 22:
		post_any_receive(&alice);
		break;
	case 23 ... 27:
		frame = any_frame(14);
		arrive(frame.bytes, frame.len);
		break;
	case 28:
		post_any_buffers();
		poll_queues();
		break;
	case 29:
		post_any_umr(&alice);
		break;
	default:
		pass_time(BIT_ULL(below(36)));
	}
}
