// SPDX-License-Identifier: GPL-2.0
/* The wire format, and packets that no honest peer would send. */
#include <pcap/pcap.h>
#include <unistd.h>

#include "../fabric/capture.h"
#include "../fabric/port.h"
#include "../fabric/wire.h"
#include "../fw/eq.h"
#include "../transport/engine.h"
#include "rdma.h"

static const u8 payload[MAX_PAYLOAD] = { 1, 2, 3, 4, 5, 6, 7, 8 };

static struct roce_packet write_to_bob(void)
{
	return (struct roce_packet){
		.traits = WRITE | ONLY,
		.dest_qp = bob.qpn,
		.addr = END_IOVA,
		.rkey = bob.key,
		.length = 8,
		.payload = payload,
		.payload_len = 8,
	};
}

/* The first frame that crosses a cable when alice posts @work. */
static size_t first_frame(struct work work, u8 *frame)
{
	char path[] = "/tmp/mlx5sim-test-XXXXXX", error[PCAP_ERRBUF_SIZE];
	struct pcap_pkthdr header;
	const u8 *bytes;
	pcap_t *pcap;

	close(mkstemp(path));
	rig.sim->capture = capture_open(path, false);
	post_work(&alice, work);
	rig_settle();
	assert_true(capture_close(rig.sim->capture));
	rig.sim->capture = NULL;
	pcap = pcap_open_offline(path, error);
	unlink(path);
	bytes = pcap_next(pcap, &header);
	assert_non_null(bytes);
	memcpy(frame, bytes, header.len);
	pcap_close(pcap);
	return header.len;
}

static void frame_carries_the_path(void **state)
{
	/* clang-format off */
	static const u8 expected[] = {
		2, 0, 0, 0, 0, 3, 2, 0, 0, 0, 0, 1, 0x81, 0x00, 0x60, 0x07, 0x08, 0x00,
		0x45, 0x6a, 0, 68, 0, 0, 0x40, 0, 64, 17, 0xb6, 0x3a, 192, 0, 2, 1, 192, 0, 2, 3,
		0xc1, 0x23, 0x12, 0xb7, 0, 48, 0, 0,
		0x0b, 0xd0, 0xff, 0xff, 0, 0, 1, 0, 0x80, 0x12, 0x34, 0x56,
		0, 0, 0x7f, 0, 0, 0, 0x01, 0x23, 0xaa, 0xbb, 0xcc, 0xdd, 0, 0, 0, 3,
		0xde, 0xad, 0xbe, 0xef,
		'a', 'b', 'c', 0,
	};
	/* clang-format on */
	struct work work = {
		MLX5_OPCODE_RDMA_WRITE_IMM, MLX5_WQE_CTRL_SOLICITED, .len = 3,
		.rkey = 0xaabbccdd,	    .immediate = 0xdeadbeef,
	};
	u8 frame[MAX_ROCE_FRAME];

	connect_pair((struct options){ .address = OVER_VLAN, .psn = 0x123456 });
	memcpy(alice.memory, "abc", 4);
	assert_int_equal(first_frame(work, frame), sizeof(expected) + 4);
	assert_memory_equal(frame, expected, sizeof(expected));

	connect_pair((struct options){ .address = OVER_IPV6 });
	first_frame(work, frame);
	assert_int_equal(load_be(frame + 12, 8), 0x86dd66aabcde0030);
	assert_int_equal(load_be(frame + 20, 2), 17 << 8 | 64);

	connect_pair((struct options){ .address = OVER_V1 });
	first_frame(work, frame);
	assert_int_equal(load_be(frame + 12, 8), 0x8915668abcde0028);
	assert_int_equal(load_be(frame + 20, 2), 0x1b << 8 | 64);
}

/* A router may change the class, the label, the hop limit, the checksum and congestion bits. */
static bool is_variant(size_t bit)
{
	size_t byte = bit / 8;

	return (bit >= 4 && byte < 4) || byte == 7 || byte == 46 || byte == 47 || byte == 52;
}

static void icrc_covers_all_that_is_invariant(void **state)
{
	struct roce_packet pkt, parsed;
	u8 frame[MAX_ROCE_FRAME];
	struct route route, seen;
	size_t len;

	connect_pair((struct options){ .address = OVER_IPV6 });
	route = route_between(&alice, &bob);
	pkt = write_to_bob();
	len = roce_build(frame, &route, &pkt);
	for (size_t bit = 0; bit < 8 * (len - ETH_HLEN); bit++) {
		frame[ETH_HLEN + bit / 8] ^= 0x80 >> bit % 8;
		assert_int_equal(roce_parse(WHOLE_FRAME(frame, len), &seen, &parsed) == WELL_FORMED,
				 is_variant(bit));
		frame[ETH_HLEN + bit / 8] ^= 0x80 >> bit % 8;
	}

	frame[len - 1] ^= 1;
	wire_arrive(bob.drv->fn->port, WHOLE_FRAME(frame, len));
	assert_int_equal(bob.drv->fn->port->counters.now.bad_icrc, 1);
	expect_zeros(bob.memory, 8);
}

static void short_frames_are_not_read_past_their_end(void **state)
{
	for (int address = 0; address < ADDRESSES; address++) {
		u8 frame[MAX_ROCE_FRAME];
		struct roce_packet pkt;
		struct route route;
		size_t whole;

		connect_pair((struct options){ .address = address });
		route = route_between(&alice, &bob);
		pkt = write_to_bob();
		whole = roce_build(frame, &route, &pkt);
		for (size_t len = ETH_HLEN; len <= whole; len++) {
			u8 *copy = memcpy(zalloc(len), frame, len);

			roce_receive(bob.drv->fn, WHOLE_FRAME(copy, len));
			free(copy);
			assert_int_equal(bob.memory[0], len == whole);
		}
	}
}

static bool offer(const struct route *route, const struct roce_packet *pkt)
{
	u8 frame[MAX_ROCE_FRAME];

	return roce_receive(bob.drv->fn, WHOLE_FRAME(frame, roce_build(frame, route, pkt)));
}

static void strangers_are_ignored(void **state)
{
	struct route good, route;
	struct roce_packet pkt;

	connect_pair((struct options){});
	good = route_between(&alice, &bob);
	pkt = write_to_bob();

	/* What is for another address is left to the Ethernet path. */
	route = good;
	route.dgid[15]++;
	assert_false(offer(&route, &pkt));
	route = good;
	route.dmac[5]++;
	assert_false(offer(&route, &pkt));
	route = good;
	route.tagged = true;
	route.vlan = 8;
	assert_false(offer(&route, &pkt));

	route.vlan = 7;
	assert_true(offer(&route, &pkt));
	route = good;
	route.sgid[15]++;
	assert_true(offer(&route, &pkt));
	pkt.service = SERVICE_UC;
	assert_true(offer(&good, &pkt));
	pkt = write_to_bob();
	pkt.dest_qp++;
	assert_true(offer(&good, &pkt));

	expect_zeros(bob.memory, 8);
	expect_quiet(&bob);
	pkt.dest_qp--;
	offer(&good, &pkt);
	assert_memory_equal(bob.memory, payload, 8);
}

static void broken_sequences_end_the_connection(void **state)
{
	static const struct {
		unsigned int traits;
		u32 length;
		u32 payload_len;
	} cases[][2] = {
		{ { WRITE, 0, 1024 } },
		{ { SEND | LAST, 0, 8 } },
		{ { WRITE | ONLY, 8, 12 } },
		{ { WRITE | ONLY, 12, 8 } },
		{ { WRITE | ONLY, 2048, 2048 } },
		{ { WRITE | FIRST, 2048, 512 } },
		{ { WRITE | FIRST, 1024, 1024 } },
		{ { READ | ONLY, 8, 8 } },
		{ { READ | ONLY, 0x80000000, 0 } },
		{ { WRITE | FIRST, 2048, 1024 }, { WRITE | ONLY, 8, 8 } },
		{ { WRITE | FIRST, 2048, 1024 }, { SEND | LAST, 0, 8 } },
		{ { WRITE | FIRST, 1028, 1024 }, { WRITE | LAST, 0, 8 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct roce_packet pkt;

		connect_pair((struct options){});
		pkt = write_to_bob();
		for (; pkt.psn < 2 && cases[i][pkt.psn].traits; pkt.psn++) {
			assert_int_equal(END_STATE(&bob), MLX5_QPC_STATE_RTS);
			pkt.traits = cases[i][pkt.psn].traits;
			pkt.length = cases[i][pkt.psn].length;
			pkt.payload_len = cases[i][pkt.psn].payload_len;
			inject(&alice, &bob, pkt);
		}
		expect_event(bob.drv, EVENT_WQ_INVAL_REQ_ERROR, bob.qpn);
		expect_zeros(bob.memory + 1024, 1024);
	}
}

static void answers_must_fit_their_request(void **state)
{
	static const struct {
		u8 opcode;
		struct roce_packet answer;
	} cases[] = {
		{ MLX5_OPCODE_RDMA_READ, { .traits = READ_RESPONSE | ONLY, .payload_len = 12 } },
		{ MLX5_OPCODE_RDMA_READ, { .traits = ATOMIC_RESPONSE | ONLY } },
		{ MLX5_OPCODE_ATOMIC_FA, { .traits = READ_RESPONSE | ONLY, .payload_len = 8 } },
		{ MLX5_OPCODE_RDMA_WRITE, { .traits = READ_RESPONSE | ONLY, .payload_len = 8 } },
		{ MLX5_OPCODE_RDMA_WRITE, { .traits = ACKNOWLEDGE | ONLY, .syndrome = 0x7f } },
	};

	rig_control("fault drop 100");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct roce_packet answer = cases[i].answer;

		connect_pair((struct options){ .psn = 100 });
		memset(alice.memory, 0, 16);
		post_work(&alice, (struct work){ cases[i].opcode, .len = 8 });
		answer.payload = payload;

		/* Answers to what was never asked are ghosts. */
		for (answer.psn = 99; answer.psn <= 101; answer.psn += 2)
			inject(&bob, &alice, answer);
		expect_quiet(&alice);
		answer.psn = 100;
		inject(&bob, &alice, answer);
		expect_send_error(&alice, BAD_RESP);
		expect_zeros(alice.memory, 16);
	}
}

static struct roce_packet random_packet(unsigned int *seed, u32 psn)
{
	static const unsigned int traits[] = {
		SEND | FIRST,
		SEND | LAST | IMMEDIATE,
		SEND | ONLY | INVALIDATE,
		WRITE | FIRST,
		WRITE,
		WRITE | LAST,
		WRITE | ONLY,
		READ | ONLY,
		READ | ONLY,
		FETCH_ADD | ONLY,
		READ_RESPONSE,
		READ_RESPONSE | FIRST,
		READ_RESPONSE | LAST,
		ATOMIC_RESPONSE | ONLY,
		ACKNOWLEDGE | ONLY,
		ACKNOWLEDGE | ONLY,
	};
	static const u32 lengths[] = { 0, 0, 8, 1024, 1024, 2048, 3000, 0xffffffff };
	static const u8 syndromes[] = { AETH_ACK, AETH_ACK, NAK_PSN_SEQUENCE, AETH_RNR | 1 };
	struct roce_packet pkt = write_to_bob();

	pkt.traits = traits[rand_r(seed) % ARRAY_SIZE(traits)];
	pkt.psn = psn_add(psn, rand_r(seed) % 12 - 4);
	pkt.ack_req = rand_r(seed) % 2;
	pkt.addr += rand_r(seed) % 1100 * 8 + 5;
	pkt.length = lengths[rand_r(seed) % ARRAY_SIZE(lengths)];
	pkt.payload_len = pkt.traits & RD_ATOMIC ? 0 : lengths[rand_r(seed) % 5];
	pkt.syndrome = syndromes[rand_r(seed) % ARRAY_SIZE(syndromes)];
	pkt.swap_add = 1;
	return pkt;
}

/* Whatever arrives, each work request completes once and in order, and keys are obeyed. */
static void random_packets_break_nothing(void **state)
{
	static const u8 opcodes[] = { MLX5_OPCODE_SEND, MLX5_OPCODE_RDMA_READ, MLX5_OPCODE_NOP,
				      MLX5_OPCODE_ATOMIC_FA, MLX5_OPCODE_RDMA_WRITE };
	unsigned int seed = 1, good = 0;

	connect_pair((struct options){ .log_rd_atomic = 4 });
	bob.key = key_create(bob.drv, bob.memory, END_IOVA, 8192, ALL_ACCESS);
	rig_control("fault drop 100");
	for (int round = 0; round < 2000; round++) {
		for (int i = 0; i < 6; i++) {
			u8 opcode = opcodes[rand_r(&seed) % ARRAY_SIZE(opcodes)];

			post_receive(&bob, 0, 3000);
			post_work(&bob,
				  (struct work){ opcode, .len = opcode == MLX5_OPCODE_ATOMIC_FA ?
									8 :
									2048 });
		}
		for (int i = 0; i < 60; i++) {
			inject(&alice, &bob, random_packet(&seed, i / 8));
			rig_run(rand_r(&seed) % 4 ? 0 : 20 * NSEC_PER_USEC);
		}

		assert_int_equal(rig_simple(bob.drv->fn, MLX5_CMD_OP_2ERR_QP, bob.qpn), 0);
		for (u16 i = 0; i < 6; i++) {
			const struct mlx5_cqe64 *sent = (const void *)rig_next_cqe(&bob.send_cq);
			const struct mlx5_cqe64 *got = (const void *)rig_next_cqe(&bob.receive_cq);

			assert_true(sent && be16toh(sent->wqe_counter) == i);
			assert_true(got && be16toh(got->wqe_counter) == i);
			good += sent->op_own >> 4 == MLX5_CQE_REQ;
		}
		rig_next_event(&bob.drv->eq);
		expect_quiet(&bob);
		end_restart(&bob, &alice);
	}
	assert_true(good > 1000);
	expect_zeros(bob.memory + 8192, END_MEMORY - 8192);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RDMA_TEST(frame_carries_the_path),
		RDMA_TEST(icrc_covers_all_that_is_invariant),
		RDMA_TEST(short_frames_are_not_read_past_their_end),
		RDMA_TEST(strangers_are_ignored),
		RDMA_TEST(broken_sequences_end_the_connection),
		RDMA_TEST(answers_must_fit_their_request),
		RDMA_TEST(random_packets_break_nothing),
	};

	return cmocka_run_group_tests_name("roce_packet", tests, NULL, NULL);
}
