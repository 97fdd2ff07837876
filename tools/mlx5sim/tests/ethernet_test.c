// SPDX-License-Identifier: GPL-2.0
/* Ethernet send and receive queues, from card 0 to card 1. */
#include <netinet/in.h>

#include "../base/timer.h"
#include "../eth/checksum.h"
#include "../fabric/port.h"
#include "../fw/cq.h"
#include "nic.h"

#define CQE_CHECKS 0x1c

#define FRAME(...) make_frame((struct frame_shape){ __VA_ARGS__ })
#define WITH(...) ((struct send_options){ __VA_ARGS__ })
#define RQ(...) ((struct rq_options){ __VA_ARGS__ })

static struct nic_sq sq;
static struct nic_rq rq;

static void connect_queues(struct rq_options options)
{
	nic_create_sq(&sq, rig_driver(0, 0), 0, true);
	nic_create_rq(&rq, rig_driver(1, 0), options);
	nic_catch_all(rq.drv->fn, 0, rq.tir);
}

static void every_layout_gives_the_same_frame(void **state)
{
	static const struct send_options layouts[] = {
		{},
		{ .inline_header = 2 },
		{ .inline_header = 18, .pieces = 7 },
		{ .inline_header = 354 },
		{ .inline_header = 18, .inline_data = true, .pieces = 3 },
	};

	connect_queues(RQ());
	/* Enough rounds for each layout to meet the end of the ring. */
	for (u32 i = 0; i < 400; i++) {
		struct test_frame frame = FRAME(.payload = 300, .sequence = i);
		u16 index = sq.produced;
		const u8 *cqe;

		nic_send(&sq, frame, layouts[i % ARRAY_SIZE(layouts)]);
		cqe = rig_next_cqe(&sq.cq);
		assert_int_equal(cqe[CQE_OP_OWN] >> 4, 0);
		assert_int_equal(load_be(cqe + CQE_WQE_COUNTER, 2), index);
		assert_int_equal(load_be(cqe + CQE_USER_INDEX, 4), 0x123456);
		cqe = nic_expect(&rq, frame.bytes, frame.len);
		assert_int_equal(load_be(cqe + CQE_WQE_COUNTER, 2), i);
		assert_int_equal(load_be(cqe + CQE_USER_INDEX, 4), 0x654321);
	}
}

static void unsignalled_short_frame_is_padded(void **state)
{
	struct test_frame frame = FRAME(.protocol = IPPROTO_UDP, .payload = 1);

	connect_queues(RQ());
	nic_send(&sq, frame, WITH(.unsignalled = true));
	assert_null(rig_next_cqe(&sq.cq));
	assert_int_equal(nic_expect(&rq, frame.bytes, frame.len)[CQE_CHECKS], 7);
}

static const struct {
	struct frame_shape shape;
	u8 header_types;
} kinds[] = {
	{ { .payload = 101 }, 0x18 },
	{ { .tcp_flags = TCP_ACK, .extension_units = 3, .tcp_option_words = 3 }, 0x38 },
	{ { .tcp_flags = TCP_ACK, .payload = 99, .ipv6 = true, .extension_units = 2 }, 0x44 },
	{ { .protocol = IPPROTO_UDP, .payload = 1000, .tags = { { ETH_P_8021Q, 5 } } }, 0x28 },
	{ { .protocol = IPPROTO_UDP,
	    .payload = 33,
	    .ipv6 = true,
	    .tags = { { ETH_P_8021AD, 5 }, { ETH_P_8021Q, 6 } } },
	  0x24 },
};

static void checksums_are_filled_in_and_checked(void **state)
{
	connect_queues(RQ());
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct test_frame good = make_frame(kinds[i].shape),
				  bad = make_frame(kinds[i].shape);
		bool v6 = kinds[i].shape.ipv6;
		const u8 *cqe;

		bad.bytes[bad.transport + (kinds[i].shape.protocol ? 6 : 16)] ^= 0x55;
		bad.bytes[bad.network + 10] ^= v6 ? 0 : 0x55;
		nic_send(&sq, bad, WITH());
		assert_int_equal(nic_expect(&rq, bad.bytes, bad.len)[CQE_CHECKS], v6 ? 3 : 1);

		nic_send(&sq, bad, WITH(.checksums = SEND_L3_CHECKSUM));
		assert_int_equal(rig_next_cqe(&rq.cq)[CQE_CHECKS], 3);

		nic_send(&sq, bad, WITH(.checksums = SEND_L3_CHECKSUM | SEND_L4_CHECKSUM));
		cqe = nic_expect(&rq, good.bytes, good.len);
		assert_int_equal(cqe[CQE_CHECKS], 7);
		assert_int_equal(cqe[CQE_HEADER_TYPES], kinds[i].header_types);
		assert_int_equal(load_be(cqe + CQE_CHECKSUM, 2),
				 plain_sum(0, good.bytes + ETH_HLEN, good.len - ETH_HLEN));
	}
}

static void fragment_keeps_its_payload(void **state)
{
	struct test_frame frame = FRAME(.protocol = IPPROTO_UDP, .payload = 64);

	connect_queues(RQ());
	frame.bytes[frame.network + IPV4_FRAGMENT] = 0x20;
	frame.bytes[frame.len - 1] ^= 1;
	nic_send(&sq, frame, WITH(.checksums = SEND_L4_CHECKSUM));
	assert_int_equal(nic_expect(&rq, frame.bytes, frame.len)[CQE_HEADER_TYPES], 0x08);
}

static void udp_checksum_of_zero_is_sent_as_ones(void **state)
{
	struct test_frame frame = FRAME(.protocol = IPPROTO_UDP, .payload = 64);
	u8 *checksum = frame.bytes + frame.transport + UDP_CHECKSUM, *word = checksum + 2;

	connect_queues(RQ());
	store_be(word, 2, plain_sum(load_be(word, 2), checksum, 2));
	nic_send(&sq, frame, WITH(.checksums = SEND_L4_CHECKSUM));
	store_be(checksum, 2, 0xffff);
	nic_expect(&rq, frame.bytes, frame.len);
}

static void vlan_tags_are_inserted_and_stripped(void **state)
{
	struct test_frame plain = FRAME(.payload = 100);
	struct vlan_tag service = { ETH_P_8021AD, 7 };
	struct test_frame tagged = FRAME(.payload = 100, .tags = { service });
	const u8 *cqe;

	connect_queues(RQ(.strip_vlan = true));
	nic_send(&sq, plain, WITH(.insert = { ETH_P_8021Q, 0xa123 }));
	cqe = nic_expect(&rq, plain.bytes, plain.len);
	assert_int_equal(cqe[CQE_HEADER_TYPES] & 1, 1);
	assert_int_equal(load_be(cqe + CQE_VLAN, 2), 0xa123);

	nic_send(&sq, plain, WITH(.insert = service));
	assert_int_equal(nic_expect(&rq, tagged.bytes, tagged.len)[CQE_HEADER_TYPES] & 1, 0);
}

/* A frame that ends in its right FCS leaves this in the CRC register. */
static void scattered_fcs_is_the_frames_own(void **state)
{
	struct test_frame frame = FRAME(.payload = 100);
	u32 crc = UINT32_MAX;
	const u8 *cqe;

	connect_queues(RQ(.scatter_fcs = true));
	nic_send_plain(&sq, frame);
	cqe = rig_next_cqe(&rq.cq);
	assert_int_equal(load_be(cqe + CQE_BYTE_COUNT, 4), frame.len + ETH_FCS_LEN);
	for (size_t bit = 0; bit < 8 * (frame.len + ETH_FCS_LEN); bit++) {
		bool carry = (crc ^ nic_received(&rq, cqe)[bit / 8] >> bit % 8) & 1;

		crc = crc >> 1 ^ (carry ? 0xedb88320 : 0);
	}
	assert_int_equal(crc, 0xdebb20e3);
}

static void large_udp_send_becomes_datagrams(void **state)
{
	struct test_frame is_lso = FRAME(.protocol = IPPROTO_UDP, .payload = 2500, .id = 0xffff);

	connect_queues(RQ());
	nic_send(&sq, is_lso,
		 WITH(.is_lso = true, .mss = 1000, .inline_header = is_lso.header_len));
	assert_int_equal(rig_next_cqe(&sq.cq)[CQE_WQE_OPCODE], 0x0e);
	for (u16 i = 0; i < 3; i++) {
		struct test_frame part = FRAME(.protocol = IPPROTO_UDP, .sequence = 1000 * i,
					       .payload = i < 2 ? 1000 : 500, .id = i - 1);

		nic_expect(&rq, part.bytes, part.len);
	}
	assert_null(rig_next_cqe(&sq.cq));
}

static void largest_send_arrives_whole(void **state)
{
	struct test_frame is_lso = FRAME(.payload = BIT(18));

	connect_queues(RQ(.log_size = 8));
	nic_send(&sq, is_lso,
		 WITH(.is_lso = true, .mss = 1024, .inline_header = is_lso.header_len));
	for (u32 i = 0; i < 256; i++) {
		struct test_frame part = FRAME(.payload = 1024, .sequence = 1024 * i, .id = i);

		nic_expect(&rq, part.bytes, part.len);
	}
}

/* The WQE that is posted fails and sends nothing, and the queue works again after a reset. */
static void expect_send_error(enum syndrome syndrome)
{
	struct test_frame frame = FRAME(.payload = 10);

	nic_send(&sq, frame, WITH(.unsignalled = true));
	assert_int_equal(nic_syndrome(&sq.cq), syndrome);
	assert_int_equal(nic_syndrome(&sq.cq), SYNDROME_WR_FLUSH);
	assert_int_equal(nic_drain(&rq), 0);
	assert_int_equal(rig_simple(sq.drv->fn, MLX5_CMD_OP_QUERY_SQ, sq.id), 0);
	assert_int_equal(GET(query_sq_out, rig.out, sq_context.state), MLX5_SQC_STATE_ERR);

	assert_int_not_equal(nic_move_sq(&sq, MLX5_SQC_STATE_ERR, MLX5_SQC_STATE_RDY), 0);
	assert_int_equal(nic_move_sq(&sq, MLX5_SQC_STATE_ERR, MLX5_SQC_STATE_RST), 0);
	assert_int_equal(nic_move_sq(&sq, MLX5_SQC_STATE_RST, MLX5_SQC_STATE_RDY), 0);
	sq.produced = 0;
	nic_send_plain(&sq, frame);
	nic_expect(&rq, frame.bytes, frame.len);
}

static void bad_sends_fail(void **state)
{
	static const struct {
		u8 offset;
		u8 value;
	} damage[] = {
		{ 2, 0x55 }, /* the index */
		{ 3, 0x08 }, /* an RDMA write */
		{ 6, 0x55 }, /* the queue's number */
		{ 7, 0 }, /* no segment */
		{ 7, 1 }, /* no Ethernet segment */
		{ 29, 19 }, /* a header that is longer than the WQE */
		{ 32, 0x80 }, /* inline data that is longer than the WQE */
	};
	struct test_frame frame = FRAME(.payload = 100);

	connect_queues(RQ());
	for (size_t i = 0; i < ARRAY_SIZE(damage); i++) {
		nic_post(&sq, frame, WITH())[damage[i].offset] = damage[i].value;
		expect_send_error(SYNDROME_LOCAL_QP_OP);
	}
	nic_post(&sq, frame, WITH(.bad_key = true));
	expect_send_error(SYNDROME_LOCAL_PROT);
	nic_post(&sq, FRAME(.payload = PORT_MAX_MTU), WITH());
	expect_send_error(SYNDROME_LOCAL_LENGTH);
	nic_post(&sq, (struct test_frame){ frame.bytes, ETH_HLEN - 1 }, WITH());
	expect_send_error(SYNDROME_LOCAL_LENGTH);
	rig_control("fault fail-sq");
	nic_post(&sq, frame, WITH());
	expect_send_error(SYNDROME_LOCAL_QP_OP);
}

static void bad_large_sends_fail(void **state)
{
	struct test_frame frame = FRAME(.payload = 20000);
	size_t header = frame.header_len;
	const size_t bad_headers[] = { 0, ETH_HLEN, header - 1, header + 1 };

	connect_queues(RQ());
	for (size_t i = 0; i < ARRAY_SIZE(bad_headers); i++) {
		nic_post(&sq, frame,
			 WITH(.is_lso = true, .mss = 99, .inline_header = bad_headers[i]));
		expect_send_error(SYNDROME_LOCAL_QP_OP);
	}
	nic_post(&sq, frame, WITH(.is_lso = true, .mss = 0, .inline_header = header));
	expect_send_error(SYNDROME_LOCAL_QP_OP);
	nic_post(&sq, frame, WITH(.is_lso = true, .mss = PORT_MAX_MTU, .inline_header = header));
	expect_send_error(SYNDROME_LOCAL_QP_OP);
	nic_post(&sq, FRAME(.payload = BIT(18) + 1),
		 WITH(.is_lso = true, .mss = 1000, .inline_header = header));
	expect_send_error(SYNDROME_LOCAL_LENGTH);
	frame.bytes[frame.network + IPV4_PROTOCOL] = IPPROTO_ICMP;
	nic_post(&sq, frame, WITH(.is_lso = true, .mss = 1000, .inline_header = header));
	expect_send_error(SYNDROME_LOCAL_QP_OP);
}

static void queue_waits_for_a_slow_port(void **state)
{
	struct test_frame is_lso = FRAME(.payload = 200000);

	connect_queues(RQ(.log_size = 10));
	rig_control("speed 0.0 1");
	for (int i = 0; i < 3; i++)
		nic_post(&sq, is_lso, WITH(.is_lso = true, .mss = 1000, .inline_header = 54));
	nic_ring(&sq);
	assert_non_null(rig_next_cqe(&sq.cq));
	assert_null(rig_next_cqe(&sq.cq));
	rig_run(6 * NSEC_PER_MSEC);
	assert_int_equal(nic_drain(&rq), 600);

	/* A queue that is destroyed while it waits is not woken. */
	for (int i = 0; i < 2; i++)
		nic_post(&sq, is_lso, WITH(.is_lso = true, .mss = 1000, .inline_header = 54));
	nic_ring(&sq);
	assert_int_equal(rig_simple(sq.drv->fn, MLX5_CMD_OP_DESTROY_SQ, sq.id), 0);
	rig_run(6 * NSEC_PER_MSEC);
	assert_int_equal(nic_drain(&rq), 200);
}

static void stalled_queue_resumes(void **state)
{
	connect_queues(RQ());
	rig_control("fault stall-sq");
	nic_send(&sq, FRAME(), WITH());
	assert_null(rig_next_cqe(&sq.cq));
	rig_control("fault clear");
	assert_int_equal(nic_syndrome(&sq.cq), SYNDROME_NONE);
}

static void doorbell_beyond_the_ring_is_ignored(void **state)
{
	connect_queues(RQ());
	sq.produced = NIC_RING + 1;
	nic_ring(&sq);
	assert_null(rig_next_cqe(&sq.cq));
	assert_int_equal(rig_stat("bad_doorbells"), 1);
}

static void empty_queue_drops_and_counts(void **state)
{
	struct test_frame second = FRAME(.payload = 50);

	connect_queues(RQ(.empty = true));
	nic_send_plain(&sq, FRAME());
	nic_post_buffers(&rq, 1);
	nic_send_plain(&sq, second);
	nic_expect(&rq, second.bytes, second.len);
	assert_int_equal(nic_out_of_buffer(&rq), 1);
}

static void small_buffer_fails_alone_and_bad_key_fails_all(void **state)
{
	struct test_frame frame = FRAME(.payload = 100);

	connect_queues(RQ());
	store_be(rq.ring + 16, 4, 10);
	store_be(rq.ring + 2UL * 64 + 4, 4, rq.drv->lkey + 1);
	for (int i = 0; i < 3; i++)
		nic_send_plain(&sq, frame);
	assert_int_equal(nic_syndrome(&rq.cq), SYNDROME_LOCAL_LENGTH);
	assert_int_equal(nic_syndrome(&rq.cq), SYNDROME_NONE);
	assert_int_equal(nic_syndrome(&rq.cq), SYNDROME_LOCAL_PROT);
	for (u32 i = 3; i < NIC_RING; i++)
		assert_int_equal(nic_syndrome(&rq.cq), SYNDROME_WR_FLUSH);
	assert_null(rig_next_cqe(&rq.cq));
	assert_int_equal(rig_simple(rq.drv->fn, MLX5_CMD_OP_QUERY_RQ, rq.id), 0);
	assert_int_equal(GET(query_rq_out, rig.out, rq_context.state), MLX5_RQC_STATE_ERR);
}

static void modify_changes_stripping_and_counters(void **state)
{
	struct test_frame plain = FRAME(.payload = 100);
	struct function *fn = rig_function(1, 0);
	u32 old_counters;

	connect_queues(RQ(.empty = true));
	old_counters = rq.counters;
	rig_command(MLX5_CMD_OP_ALLOC_Q_COUNTER);
	rq.counters = rig_must(fn);
	assert_int_equal(nic_move_rq(&rq, MLX5_RQC_STATE_RDY, MLX5_RQC_STATE_RDY), 0);
	SET(modify_rq_in, rig.in, modify_bitmask, BIT(1) | BIT(3));
	SET(modify_rq_in, rig.in, ctx.counter_set_id, rq.counters);
	rig_must(fn);
	assert_int_equal(rig_simple(fn, MLX5_CMD_OP_DEALLOC_Q_COUNTER, old_counters), 0);
	assert_int_not_equal(rig_simple(fn, MLX5_CMD_OP_DEALLOC_Q_COUNTER, rq.counters), 0);

	nic_send_plain(&sq, plain);
	assert_int_equal(nic_out_of_buffer(&rq), 1);
	nic_post_buffers(&rq, 1);
	nic_send(&sq, plain, WITH(.insert = { ETH_P_8021Q, 1 }));
	nic_expect(&rq, plain.bytes, plain.len);
}

/* The sanitizer is the judge of most of this: each frame ends where its allocation does. */
static void parser_stays_within_damaged_frames(void **state)
{
	unsigned short seed[3] = { 1 };

	for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
		struct test_frame frame = make_frame(kinds[kind].shape);

		for (int round = 0; round < 20000; round++) {
			size_t len = ETH_HLEN + nrand48(seed) % (frame.len - ETH_HLEN + 1);
			u8 *bytes = memcpy(zalloc(len), frame.bytes, len);
			struct packet packet;

			for (int i = round % 4; i; i--)
				bytes[nrand48(seed) % frame.header_len % len] = nrand48(seed);
			packet = packet_parse(bytes, len);
			assert_true(packet.payload <= len && packet.end <= len);
			network_checksum_set(&packet, bytes);
			transport_checksum_set(&packet, bytes);
			assert_int_equal(network_checksum_ok(&packet), packet.end > 0);
			assert_int_equal(transport_checksum_ok(&packet),
					 packet.payload && packet.payload <= packet.end);
			free(bytes);
		}
	}
}

static void post_frames(u32 count, size_t payload)
{
	for (u32 i = 0; i < count; i++)
		nic_post(&sq, FRAME(.payload = payload + i), WITH(.unsignalled = true));
	nic_ring(&sq);
}

/* The mini CQEs follow the title, and those after the first eight lie in their first one's slot. */
static void frames_that_arrive_together_share_a_cqe(void **state)
{
	size_t first_len = FRAME(.payload = 100).len;
	const u8 *title;

	connect_queues(RQ(.compresses = true));
	post_frames(10, 100);
	rig_settle();
	title = rig_next_cqe(&rq.cq);
	assert_int_equal(title[CQE_OP_OWN] & CQE_COMPRESSED, CQE_COMPRESSED);
	assert_int_equal(load_be(title + CQE_BYTE_COUNT, 4), 10);
	for (size_t i = 0; i < 10; i++)
		assert_int_equal(load_be(title + (i < 8 ? 1 : 8) * CQE_SIZE + i % 8 * 8 + 4, 4),
				 first_len + i);
}

static void compressed_session_stops_at_the_end_of_the_ring(void **state)
{
	static const u32 bursts[] = { 60, 60, 20 }, sessions[] = { 60, 60, 8, 12 };
	const u32 *session = sessions;

	connect_queues(RQ(.compresses = true));
	for (size_t i = 0; i < ARRAY_SIZE(bursts); i++) {
		post_frames(bursts[i], 100);
		rig_settle();
		for (u32 left = bursts[i]; left; left -= *session++) {
			assert_int_equal(load_be(rig_next_cqe(&rq.cq) + CQE_BYTE_COUNT, 4),
					 *session);
			rq.cq.consumed += *session - 1;
		}
		store_be(rq.cq.doorbell_record, 4, rq.cq.consumed);
		nic_post_buffers(&rq, bursts[i]);
	}
}

static void frames_share_a_striding_buffer(void **state)
{
	static const u32 expected[][3] = {
		/* the WQE, its first stride, and the count of strides with the filler bit */
		{ 0, 0, 3 },
		{ 0, 3, 3 },
		{ 0, 6, 0x8002 },
		{ 1, 0, 3 },
	};
	struct test_frame second = FRAME(.payload = 2501);

	nic_set_mtu(rig_function(0, 0), PORT_MAX_MTU);
	nic_set_mtu(rig_function(1, 0), PORT_MAX_MTU);
	connect_queues(RQ(.strides = true));
	post_frames(3, 2500);
	rig_settle();
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		const u8 *cqe = rig_next_cqe(&rq.cq);

		assert_int_equal(load_be(cqe + CQE_WQE_ID, 2), expected[i][0]);
		assert_int_equal(load_be(cqe + CQE_WQE_COUNTER, 2), expected[i][1]);
		assert_int_equal(load_be(cqe + CQE_BYTE_COUNT, 2), expected[i][2]);
	}
	assert_memory_equal(rq.buffers + 3 * 1024UL, second.bytes, second.len);
}

/* 8 Mb/s is about one of these frames in a millisecond. */
static void paced_queue_keeps_to_its_rate(void **state)
{
	u8 *in;

	connect_queues(RQ());
	in = rig_command(MLX5_CMD_OP_SET_PP_RATE_LIMIT);
	SET(set_pp_rate_limit_in, in, rate_limit_index, 1);
	SET(set_pp_rate_limit_in, in, ctx.rate_limit, 8000);
	rig_must(sq.drv->fn);
	in = rig_command(MLX5_CMD_OP_MODIFY_SQ);
	SET(modify_sq_in, in, sqn, sq.id);
	SET(modify_sq_in, in, sq_state, MLX5_SQC_STATE_RDY);
	SET(modify_sq_in, in, ctx.state, MLX5_SQC_STATE_RDY);
	SET(modify_sq_in, in, modify_bitmask, 1);
	SET(modify_sq_in, in, ctx.packet_pacing_rate_limit_index, 1);
	rig_must(sq.drv->fn);

	post_frames(40, 930);
	rig_run(20 * NSEC_PER_MSEC);
	assert_in_range(nic_drain(&rq), 20, 22);
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		RIG_TEST(every_layout_gives_the_same_frame),
		RIG_TEST(unsignalled_short_frame_is_padded),
		RIG_TEST(checksums_are_filled_in_and_checked),
		RIG_TEST(fragment_keeps_its_payload),
		RIG_TEST(udp_checksum_of_zero_is_sent_as_ones),
		RIG_TEST(vlan_tags_are_inserted_and_stripped),
		RIG_TEST(scattered_fcs_is_the_frames_own),
		RIG_TEST(large_udp_send_becomes_datagrams),
		RIG_TEST(largest_send_arrives_whole),
		RIG_TEST(bad_sends_fail),
		RIG_TEST(bad_large_sends_fail),
		RIG_TEST(queue_waits_for_a_slow_port),
		RIG_TEST(stalled_queue_resumes),
		RIG_TEST(doorbell_beyond_the_ring_is_ignored),
		RIG_TEST(empty_queue_drops_and_counts),
		RIG_TEST(small_buffer_fails_alone_and_bad_key_fails_all),
		RIG_TEST(modify_changes_stripping_and_counters),
		RIG_TEST(parser_stays_within_damaged_frames),
		RIG_TEST(frames_that_arrive_together_share_a_cqe),
		RIG_TEST(compressed_session_stops_at_the_end_of_the_ring),
		RIG_TEST(frames_share_a_striding_buffer),
		RIG_TEST(paced_queue_keeps_to_its_rate),
	};

	return cmocka_run_group_tests_name("ethernet", tests, NULL, NULL);
}
