// SPDX-License-Identifier: GPL-2.0
/*
 * Two files of rdma_cm, on the two ends of the first cable, listen, connect and answer each other
 * at random. One fuzzer mutates their commands. The other sniffs the MADs that those cause, and
 * sends mutated copies.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <rdma/rdma_user_cm.h>

#include "../lib/device.h"
#include "../lib/endpoint.h"
#include "../lib/fuzz.h"
#include "../lib/harness.h"
#include "../lib/raw.h"
#include "../lib/text.h"
#include "../lib/wait.h"

#define STEPS 150
#define IDS 16
#define FIRST_PORT 7000
#define PORTS 3

#define MAD_SIZE 256
#define MAD_TYPE_OFFSET 17

/* Ethernet, IPv4, UDP, and the base and datagram transport headers */
#define MAD_OFFSET (14 + 20 + 8 + 12 + 8)
#define SOURCE_HOST_OFFSET (14 + 15)

/* librdmacm's numbers */
enum {
	ADDR_RESOLVED = 0,
	ROUTE_RESOLVED = 2,
	CONNECT_REQUEST = 4,
	CONNECT_RESPONSE,
	MULTICAST_JOIN = 12,
};

static int files[2];
static uint32_t ids[2][IDS];
static bool mutate_commands;

static union {
	uint32_t id;
	struct rdma_ucm_event_resp event;
	uint8_t bytes[UINT16_MAX];
} reply;

#define RESPONSE .response = (uintptr_t)&reply
#define NO_POINTER (-1)

/*
 * @pointer_at is the offset of the request's pointer. It is never set to random bits, which could
 * make the kernel overwrite our memory.
 */
static int send_command(int side, uint32_t command, const void *body, size_t len, int pointer_at)
{
	struct {
		struct rdma_ucm_cmd_hdr hdr;
		uint8_t body[512];
	} msg = { { command, len, sizeof(reply.event) + 512 } };
	bool mutated = mutate_commands && one_in(4);
	uint64_t pointer = one_in(10) ? bad_pointer() : (uintptr_t)&reply;
	int err;

	memcpy(msg.body, body, len);
	if (mutated) {
		mutate(&msg.hdr.in, 2 * sizeof(msg.hdr.in) + len);
		if (pointer_at != NO_POINTER)
			memcpy(msg.body + pointer_at, &pointer, sizeof(pointer));
		len = one_in(10) ? below(sizeof(msg.body)) : len;
	}
	memset(&reply, 0, 1024);
	err = write(files[side], &msg, sizeof(msg.hdr) + len) < 0 ? errno : 0;
	if (!mutated && command != RDMA_USER_CM_CMD_GET_EVENT)
		expect_no_kernel_address(&reply, 1024);
	if (mutate_commands)
		fuzz_sent(err);
	return err;
}

#define request(name, type, pointer_at, ...)                                                  \
	send_command(side, RDMA_USER_CM_CMD_##name, &(struct rdma_ucm_##type){ __VA_ARGS__ }, \
		     sizeof(struct rdma_ucm_##type), pointer_at)
#define tell(name, type, ...) request(name, type, NO_POINTER, __VA_ARGS__)
#define ask(name, type, ...) \
	request(name, type, offsetof(struct rdma_ucm_##type, response), RESPONSE, ##__VA_ARGS__)

static struct sockaddr_in6 address(const char *host, int port)
{
	union {
		struct sockaddr_in6 v6;
		struct sockaddr_in v4;
	} both = { { AF_INET6, htons(port), .sin6_scope_id = below(6) } };

	if (!inet_pton(AF_INET6, host, &both.v6.sin6_addr))
		both.v4 = (struct sockaddr_in){ AF_INET, htons(port), { inet_addr(host) } };
	return both.v6;
}

static struct sockaddr_in6 address_of_side(int side, int port)
{
	static const char *const odd[] = {
		"0.0.0.0", "::",      "127.0.0.1",    "239.1.2.3",
		"ff0e::1", "fe80::1", "203.0.113.99", "::ffff:203.0.113.1"
	};

	return address(one_in(10) ? pick(odd) : side ? "203.0.113.3" : "203.0.113.1", port);
}

static struct __kernel_sockaddr_storage stored(struct sockaddr_in6 short_form)
{
	struct __kernel_sockaddr_storage storage = {};

	memcpy(&storage, &short_form, sizeof(short_form));
	return storage;
}

static uint32_t new_id(int side)
{
	static const uint16_t spaces[] = { RDMA_PS_TCP, RDMA_PS_TCP, RDMA_PS_TCP, RDMA_PS_UDP,
					   RDMA_PS_IB };
	static const uint8_t types[] = { 0, IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD, IBV_QPT_XRC_SEND };

	ask(CREATE_ID, create_id, .uid = 1, .ps = pick(spaces), .qp_type = pick(types));
	pick(ids[side]) = reply.id;
	return reply.id;
}

static void start_listening(int side)
{
	struct sockaddr_in6 own = address_of_side(side, FIRST_PORT + below(PORTS));
	uint32_t id = new_id(side);

	if (one_in(2))
		tell(BIND_IP, bind_ip, .addr = own, .id = id);
	else
		tell(BIND, bind, id, sizeof(struct sockaddr_in), .addr = stored(own));
	tell(LISTEN, listen, id, below(4));
}

static void start_connecting(int side)
{
	struct sockaddr_in6 own = address_of_side(side, 0);
	struct sockaddr_in6 peer = address_of_side(!side, FIRST_PORT + below(PORTS));
	uint32_t id = new_id(side);

	if (one_in(2))
		tell(RESOLVE_IP, resolve_ip, own, peer, id, 100);
	else
		tell(RESOLVE_ADDR, resolve_addr, id, 100, sizeof(struct sockaddr_in),
		     sizeof(struct sockaddr_in), .src_addr = stored(own), .dst_addr = stored(peer));
}

static struct rdma_ucm_conn_param conn_param(void)
{
	/* Now and then two connections have one QP, and the older is taken for stale. */
	return (struct rdma_ucm_conn_param){ 2 + below(50), .private_data_len = below(60),
					     .valid = 1 };
}

/* Do what an application would do next. */
static void answer_event(int side)
{
	uint32_t id;

	if (ask(GET_EVENT, get_event))
		return;
	id = reply.event.id;
	switch (reply.event.event) {
	case ADDR_RESOLVED:
		tell(RESOLVE_ROUTE, resolve_route, id, 100);
		break;
	case ROUTE_RESOLVED:
		tell(CONNECT, connect, conn_param(), id);
		break;
	case CONNECT_REQUEST:
		pick(ids[side]) = id;
		if (one_in(4))
			tell(REJECT, reject, id, below(200));
		else if (!one_in(4))
			tell(ACCEPT, accept, 1, conn_param(), id);
		break;
	case CONNECT_RESPONSE:
		if (!one_in(4))
			tell(ACCEPT, accept, .id = id);
		break;
	case MULTICAST_JOIN:
		ask(LEAVE_MCAST, destroy_id, .id = one_in(2) ? id : below(4));
	}
}

static void disturb(int side, uint32_t id)
{
	struct sockaddr_in6 group = address(one_in(2) ? "239.1.2.3" : "ff0e::1", 0);

	switch (below(12)) {
	case 0:
		return (void)ask(DESTROY_ID, destroy_id, .id = id);
	case 1:
		return (void)ask(QUERY_ROUTE, query, .id = id);
	case 2:
		return (void)ask(QUERY, query, .id = id, .option = below(4));
	case 3:
		return (void)ask(INIT_QP_ATTR, init_qp_attr, .id = id, .qp_state = below(5));
	case 4:
		return (void)request(SET_OPTION, set_option, 0, (uintptr_t)&id, id, 0, below(5),
				     one_in(2) ? 1 : 4);
	case 5:
		return (void)tell(NOTIFY, notify, id, 4);
	case 6:
		return (void)ask(JOIN_IP_MCAST, join_ip_mcast, .uid = 1, .addr = group, .id = id);
	case 7:
		return (void)ask(JOIN_MCAST, join_mcast, .uid = 1, .id = id,
				 .addr_size = sizeof(struct sockaddr_in), .join_flags = below(2),
				 .addr = stored(group));
	case 8:
		return (void)ask(MIGRATE_ID, migrate_id, .id = pick(ids[!side]),
				 .fd = files[!side]);
	case 9: {
		uint32_t words[64] = { id };

		return (void)send_command(side, below(30), &words, below(256), NO_POINTER);
	}
	default:
		tell(DISCONNECT, disconnect, id);
	}
}

static void take_step(int step)
{
	int side = below(2);

	if (!step)
		for (int i = 0; i < 2; i++)
			files[i] = open("/dev/infiniband/rdma_cm", O_RDWR | O_NONBLOCK);
	if (step < 2 * PORTS || one_in(20))
		start_listening(side);
	else if (one_in(4))
		start_connecting(side);
	else
		disturb(side, pick(ids[side]));
	for (side = 0; side < 2; side++)
		for (int i = 0; i < 4 && is_readable(files[side], 0); i++)
			answer_event(side);
}

static void commands_round(void)
{
	mutate_commands = true;
	if (one_in(4))
		must(setuid(1000));
	for (int step = 0; step < STEPS; step++)
		take_step(step);
}

/* The short response time-out lets the CM give up on a lost message within a round. */
static void fuzz_cm(const struct fuzzer *fuzzer)
{
	open_active(0);
	open_active(2);
	write_text(RESPONSE_TIMEOUT, "14");
	fuzz(fuzzer);
}

TEST(fuzz_rdma_cm)
{
	fuzz_cm(&(struct fuzzer){
		commands_round, 8, { "rdma_ucm", "rdma_cm", "ib_cm" }, { 200, 250, 120 } });
}

static struct sender {
	struct endpoint ep;
	struct ibv_ah *ah;
} senders[2];

static void open_senders(void)
{
	for (int side = 0; side < 2; side++)
		senders[side].ep = endpoint_on(open_device(side ? "mlx5_2" : "mlx5_0"));
	for (int side = 0; side < 2; side++) {
		struct endpoint *ep = &senders[side].ep;
		struct ibv_ah_attr path = ah_attr_to(ep, &senders[!side].ep);

		ep->qp = make_qp(ep, IBV_QPT_UD, NULL);
		connect_to(ep, ep);
		must(ibv_modify_qp(ep->qp, &(struct ibv_qp_attr){ .qkey = GSI_QKEY }, IBV_QP_QKEY));
		senders[side].ah = ibv_create_ah(ep->pd, &path);
	}
}

static void send_mutated_mad(const uint8_t *frame)
{
	struct sender *from = &senders[frame[SOURCE_HOST_OFFSET] != 1];
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND, .wr.ud = { from->ah, 1, GSI_QKEY } };

	memcpy(from->ep.buf, frame + MAD_OFFSET, MAD_SIZE);
	if (one_in(3))
		from->ep.buf[MAD_TYPE_OFFSET] = 0x10 + below(10);
	if (!one_in(4))
		mutate(from->ep.buf, MAD_SIZE);
	post(&from->ep, sge_of(&from->ep, 0, one_in(30) ? below(512) : MAD_SIZE), wr);
	expect_wc(&from->ep, IBV_WC_SEND);
	fuzz_sent(0);
}

/* The sniffer sees the copies too, so some are mutated again. */
static void mads_round(void)
{
	struct ibv_flow_attr rule = { .type = IBV_FLOW_ATTR_SNIFFER,
				      .size = sizeof(rule),
				      .port = 1 };
	struct endpoint sniffer;

	open_senders();
	sniffer = raw_endpoint_on(senders[0].ep.ctx).ep;
	for (size_t slot = 0; slot < QUEUE_DEPTH; slot++)
		post_recv(&sniffer, slot * 1024, 1024);
	assert_non_null(ibv_create_flow(sniffer.qp, &rule));

	for (int step = 0; step < STEPS; step++) {
		struct ibv_wc wc;

		take_step(step);
		for (int i = 0; i < 8 && ibv_poll_cq(sniffer.cq, 1, &wc) > 0; i++) {
			if (!wc.status && wc.byte_len >= MAD_OFFSET + MAD_SIZE && !one_in(3))
				send_mutated_mad(sniffer.buf + wc.wr_id);
			post_recv(&sniffer, wc.wr_id, 1024);
		}
	}
}

TEST(fuzz_mad)
{
	fuzz_cm(&(struct fuzzer){ mads_round, 6, { "ib_cm" }, { 150 }, true });
}
