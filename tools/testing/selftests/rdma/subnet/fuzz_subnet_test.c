// SPDX-License-Identifier: GPL-2.0
/*
 * The MADs that only InfiniBand has. mlx5_0 sends mutated ones to mlx5_2: segments and ACKs of
 * RMPP, SMPs with a directed route, and the answers of an SA, whose place it takes.
 */
#include <fcntl.h>

#include "../lib/cm.h"
#include "../lib/device.h"
#include "../lib/fuzz.h"
#include "../lib/process.h"
#include "../lib/subnet.h"
#include "../lib/wait.h"

#define STEPS 200
#define RMPP_HEADERS 40
#define SMP_HEADERS 36
#define SA_RECORD 56
#define ATTR_PATH_RECORD 0x35
#define METHOD_DELETE 0x15
#define VICTIMS_SWITCH_PORT 3

static struct ibv_context *stranger, *victim;

static union {
	struct packet packet;
	char bytes[65536];
} mad;

static void send_mad(int fd, const void *packet, size_t len)
{
	fuzz_sent(write(fd, packet, len) < 0 ? errno : 0);
}

static bool read_mad(int fd, int timeout_ms)
{
	ssize_t len = is_readable(fd, timeout_ms) ? read(fd, &mad, sizeof(mad)) : 0;

	if (len > 0)
		expect_no_kernel_address(&mad, len);
	return len > 0;
}

static void open_both(void)
{
	stranger = open_device("mlx5_0");
	victim = open_device("mlx5_2");
}

static void send_segments(int fd)
{
	struct packet segment = vendor_request(GET, 0);
	uint32_t count = 1 + below(one_in(8) ? 80 : 4);

	segment.header.lid = htobe16(port_of(victim).lid);
	segment.tid = htobe64(below(8));
	for (uint32_t number = 1; number <= count; number++) {
		struct packet copy = segment;

		copy.rmpp_version = 1;
		copy.rmpp_type = RMPP_DATA;
		copy.rmpp_flags = RMPP_ACTIVE | (number == 1 ? RMPP_FIRST : 0) |
				  (number == count ? RMPP_LAST : 0);
		copy.segment = htobe32(one_in(16) ? number - 1 : number);
		copy.rmpp_length = htobe32(below(230));
		if (one_in(2 * count))
			mutate(&copy.rmpp_version, 12);
		if (one_in(8 * count))
			mutate(bytes_of(&copy), RMPP_HEADERS);
		send_mad(fd, &copy, sizeof(copy));
	}
}

/* Make an ACK of the segment that was read. */
static void acknowledge(int fd)
{
	struct packet ack = mad.packet;

	ack.header.qkey = htobe32(GSI_QKEY);
	ack.method ^= GET ^ GET_RESPONSE;
	ack.rmpp_type = one_in(16) ? below(6) : RMPP_ACK;
	ack.rmpp_length = htobe32(be32toh(ack.segment) + below(4));
	if (one_in(6))
		mutate(&ack.rmpp_version, 12);
	send_mad(fd, &ack, sizeof(ack));
}

/* Answer the request that was read, or ask back. */
static void send_long(int fd)
{
	mad.packet.header.qkey = htobe32(GSI_QKEY);
	mad.packet.header.timeout_ms = below(2) * 50;
	mad.packet.method = one_in(2) ? GET : GET_RESPONSE;
	mad.packet.rmpp_flags = RMPP_ACTIVE;
	send_mad(fd, &mad, sizeof(mad.packet.header) + below(2000));
}

static void rmpp_round(void)
{
	int raw, kernels;

	open_both();
	raw = open_umad(stranger);
	kernels = open_umad(victim);
	must(add_agent(raw, 1, 1 << GET, OUI));
	add_rmpp_agent(kernels, 1 << GET);
	for (int step = 0; step < STEPS / 4; step++) {
		send_segments(raw);
		while (read_mad(kernels, 2))
			if (!mad.packet.header.status)
				send_long(kernels);
		while (read_mad(raw, 2))
			if (mad.packet.rmpp_type == RMPP_DATA)
				acknowledge(raw);
	}
}

SUBNET_TEST(fuzz_rmpp)
{
	fuzz(&(struct fuzzer){ rmpp_round, 3, { "ib_umad" }, { 100 }, true });
}

/* SMInfo is what firmware hands to the host. A Set would let the fuzzer take the subnet down. */
static void send_smp(int fd, struct packet smp)
{
	if (!one_in(4))
		mutate(bytes_of(&smp), one_in(4) ? MAD_SIZE : SMP_HEADERS);
	if (one_in(4))
		smp.hop_pointer = below(4);
	if (one_in(8))
		smp.hop_count = one_in(2) ? below(4) : 62 + below(4);
	if (smp.method == SET)
		smp.method = GET;
	send_mad(fd, &smp, sizeof(smp));
}

static void smp_round(void)
{
	int client, server, served = 0;

	open_both();
	client = open_umad(stranger);
	server = open_umad(victim);
	add_smp_agent(client, 0);
	add_smp_agent(server, 1 << GET);
	for (int step = 0; step < STEPS || !served; step++) {
		struct packet smp = directed_request(ATTR_SM_INFO, VICTIMS_SWITCH_PORT);

		smp.tid = htobe64(step);
		smp.header.timeout_ms = 200;
		send_smp(client, smp);
		for (; read_mad(server, 2); served++) {
			mad.packet.method = GET_RESPONSE;
			mad.packet.status = htobe16(0x8000);
			send_smp(server, mad.packet);
		}
		while (read_mad(client, 0))
			;
	}
}

SUBNET_TEST(fuzz_smp)
{
	fuzz(&(struct fuzzer){ smp_round, 2, { "ib_umad" }, { 30 }, true });
}

/* Each request has the fields of its answer, apart from the LIDs and the MTU. */
static void answer_as_sa(int fd)
{
	uint8_t *record = bytes_of(&mad.packet) + SA_RECORD;
	uint16_t lids[] = { htobe16(port_of(stranger).lid), htobe16(port_of(victim).lid) };

	if (be16toh(mad.packet.attribute) == ATTR_PATH_RECORD) {
		memcpy(record + 40, lids, sizeof(lids));
		record[54] = IBV_MTU_1024;
	} else {
		record[36] = 0xc0;
	}
	mad.packet.header.qkey = htobe32(GSI_QKEY);
	mad.packet.method = GET_RESPONSE;
	if (!one_in(4))
		mutate(one_in(4) ? bytes_of(&mad.packet) : record, 64);
	send_mad(fd, &mad, sizeof(mad.packet));
}

static struct rdma_cm_id *ask_sa(struct rdma_event_channel *channel)
{
	const union ibv_gid group = { { 0xff, 0x12, [15] = below(4) } };
	int ps = one_in(2) ? RDMA_PS_TCP : RDMA_PS_UDP;
	struct rdma_cm_id *id;

	must(rdma_create_id(channel, &id, NULL, ps));
	must(rdma_bind_addr(id, port_address(victim, ps, 0)));
	if (ps == RDMA_PS_TCP)
		must(rdma_resolve_addr(id, NULL, port_address(stranger, ps, PORT), 100));
	else
		must(rdma_join_multicast(id, gid_address(&group, ps, 0), NULL));
	return id;
}

/* Returns whether the SA's answer was taken. */
static bool act_on_event(struct rdma_event_channel *channel)
{
	struct rdma_cm_event *event, copy;

	if (rdma_get_cm_event(channel, &event))
		return false;
	copy = *event;
	rdma_ack_cm_event(event);
	if (copy.event == RDMA_CM_EVENT_ADDR_RESOLVED)
		rdma_resolve_route(copy.id, 1000);
	if (copy.event == RDMA_CM_EVENT_ROUTE_RESOLVED)
		rdma_connect(copy.id, param_with(""));
	return copy.event == RDMA_CM_EVENT_ROUTE_RESOLVED ||
	       copy.event == RDMA_CM_EVENT_MULTICAST_JOIN;
}

static void sa_round(void)
{
	struct rdma_event_channel *channel = rdma_create_event_channel();
	struct rdma_cm_id *ids[8] = {};
	int sa, taken = 0;

	open_both();
	sa = open_umad(stranger);
	must(fcntl(channel->fd, F_SETFL, O_NONBLOCK));
	must(register_agent(sa,
			    (struct ib_user_mad_reg_req2){
				    .qpn = 1,
				    .mgmt_class = CLASS_SA,
				    .mgmt_class_version = 2,
				    .method_mask = { 1 << GET | 1 << SET | 1 << METHOD_DELETE } }));
	for (int step = 0; step < STEPS / 4 || !taken; step++) {
		struct rdma_cm_id **id = &pick(ids);

		if (*id)
			rdma_destroy_id(*id);
		*id = ask_sa(channel);
		while (is_readable(channel->fd, 2))
			taken += act_on_event(channel);
		while (read_mad(sa, 2))
			answer_as_sa(sa);
	}
}

SUBNET_TEST(fuzz_sa)
{
	run("subnet-manager stop");
	fuzz(&(struct fuzzer){ sa_round, 3, { "rdma_cm" }, { 150 } });
}
