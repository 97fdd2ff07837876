// SPDX-License-Identifier: GPL-2.0
/* Connections over a cable that loses, reorders or damages packets, or goes away. */
#include "../fabric/port.h"
#include "rdma.h"

#define ALIGNED 5
#define SLOT 16000UL
#define BATCH 12
#define READ_AREA (BATCH * SLOT)
#define COUNTER (2 * READ_AREA + ALIGNED)

static u64 load_u64(const u8 *from)
{
	u64 value;

	memcpy(&value, from, sizeof(value));
	return value;
}

static u32 message_len(u32 number)
{
	return number * 7919 % SLOT;
}

/* Each message of a batch is sent, read back and counted by an atomic. */
static void post_batch(u32 first)
{
	for (u32 i = 0; i < BATCH; i++) {
		u32 len = message_len(first + i);

		post_receive(&bob, i * SLOT, i % 2 ? 0 : len);
		post_work(&alice,
			  (struct work){ i % 2 ? MLX5_OPCODE_RDMA_WRITE_IMM : MLX5_OPCODE_SEND_IMM,
					 .offset = 2 * COUNTER + first + i, .len = len,
					 .remote_offset = i * SLOT, .immediate = first + i });
		POST(&alice, RDMA_READ, .offset = READ_AREA + i * SLOT, .len = len,
		     .remote_offset = i * SLOT);
		POST(&alice, ATOMIC_FA, .offset = 8 * i, .len = 8, .remote_offset = COUNTER,
		     .swap_add = 1);
	}
}

static void check_batch(u32 first)
{
	for (size_t i = 0; i < BATCH; i++) {
		const struct mlx5_cqe64 *cqe = expect_cqe(&bob.receive_cq,
							  i % 2 ? MLX5_CQE_RESP_WR_IMM :
								  MLX5_CQE_RESP_SEND_IMM);
		const u8 *sent = alice.memory + 2 * COUNTER + first + i;
		u32 len = message_len(first + i);

		assert_int_equal(be32toh(cqe->imm_inval_pkey), first + i);
		assert_int_equal(be32toh(cqe->byte_cnt), len);
		assert_int_equal(memcmp(bob.memory + i * SLOT, sent, len), 0);
		for (u32 k = 0; k < 3; k++)
			assert_int_equal(be16toh(expect_sent(&alice)->wqe_counter),
					 3 * (first + i) + k);
		assert_int_equal(memcmp(alice.memory + READ_AREA + i * SLOT, sent, len), 0);
		assert_int_equal(load_u64(alice.memory + 8 * i), first + i);
	}
}

static void survive(const char *faults[], u32 batches)
{
	connect_pair((struct options){ .psn = PSN_MASK - 1000, .log_rd_atomic = 4 });
	for (; *faults; faults++)
		rig_control("fault %s", *faults);
	for (u32 first = 0; first < batches * BATCH; first += BATCH) {
		post_batch(first);
		check_batch(first);
	}
	rig_run(NSEC_PER_SEC);
	assert_int_equal(load_u64(bob.memory + COUNTER), batches * BATCH);
	assert_int_equal(END_COUNT(&bob, rx_write_requests), batches * BATCH / 2);
	assert_int_equal(END_COUNT(&bob, rx_read_requests), batches * BATCH);
	assert_true(END_COUNT(&bob, out_of_sequence) && END_COUNT(&bob, duplicate_request));
	assert_true(END_COUNT(&alice, packet_seq_err) && END_COUNT(&alice, implied_nak_seq_err));
	expect_quiet(&alice);
	expect_quiet(&bob);
}

static void rc_survives_loss(void **state)
{
	survive((const char *[]){ "drop 1 1", NULL }, 60);
}

static void rc_survives_reordering(void **state)
{
	survive((const char *[]){ "reorder 1 2", NULL }, 60);
}

static void rc_survives_corruption(void **state)
{
	survive((const char *[]){ "corrupt 1 3", NULL }, 60);
	assert_true(bob.drv->fn->port->counters.now.bad_icrc);
}

static void rc_survives_a_very_bad_cable(void **state)
{
	survive((const char *[]){ "drop 5 4", "reorder 10 5", "corrupt 2 6", NULL }, 30);
	assert_true(END_COUNT(&alice, local_ack_timeout_err));
}

static void lost_answer_repeats_no_work(void **state)
{
	connect_pair((struct options){});
	post_receive(&bob, 100, 8);
	post_receive(&bob, 200, 8);
	POST(&alice, ATOMIC_FA, .len = 8, .remote_offset = ALIGNED, .swap_add = 1);
	POST(&alice, SEND, .offset = 8, .len = 8);
	while (!bob.memory[ALIGNED])
		rig_run(1);
	rig_control("fault drop 100");
	rig_settle();
	rig_control("fault clear");
	assert_null(rig_next_cqe(&alice.send_cq));

	expect_sent(&alice);
	expect_sent(&alice);
	assert_int_equal(load_u64(alice.memory), 0);
	assert_int_equal(load_u64(bob.memory + ALIGNED), 1);
	expect_received(&bob, SEND);
	expect_quiet(&bob);
	assert_int_equal(END_COUNT(&alice, local_ack_timeout_err), 1);
}

static void silence_exhausts_the_retries(void **state)
{
	u64 start = time_now();

	connect_pair((struct options){ .fewer_retries = 4 });
	rig_control("fault drop 100");
	POST(&alice, RDMA_WRITE, .len = 8);
	POST(&alice, RDMA_WRITE, .flags = MLX5_WQE_CTRL_CQ_UPDATE, .len = 8);
	expect_send_error(&alice, TRANSPORT_RETRY_EXC);
	expect_send_error(&alice, WR_FLUSH);
	assert_int_equal(time_now() - start, (1 + 2 + 4 + 4) * ACK_TIMEOUT_NS);
	assert_int_equal(END_COUNT(&alice, local_ack_timeout_err), 4);
	assert_int_equal(END_COUNT(&alice, req_transport_retries_exceeded), 1);
	assert_int_equal(END_STATE(&alice), MLX5_QPC_STATE_ERR);
}

static void long_timeout_is_not_waited_for(void **state)
{
	connect_pair((struct options){ .log_timeout = 17, .fewer_retries = 7 });
	rig_control("fault drop 100");
	POST(&alice, RDMA_WRITE, .len = 8);
	rig_settle();
	rig_control("fault clear");
	rig_run(ACK_TIMEOUT_NS);
	assert_non_null(rig_next_cqe(&alice.send_cq));
	assert_int_equal(END_COUNT(&alice, roce_adp_retrans), 1);
	assert_int_equal(END_COUNT(&alice, local_ack_timeout_err), 0);

	rig_control("fault drop 100");
	POST(&alice, RDMA_WRITE, .len = 8);
	expect_send_error(&alice, TRANSPORT_RETRY_EXC);
	assert_int_equal(END_COUNT(&alice, roce_adp_retrans), 1 + 3);
	assert_int_equal(END_COUNT(&alice, roce_adp_retrans_to), 1);
}

static void sender_waits_for_a_buffer(void **state)
{
	connect_pair((struct options){});
	POST(&alice, SEND, .len = 5000);
	POST(&alice, RDMA_WRITE_IMM, .len = 5000, .remote_offset = 5000);
	rig_run(NSEC_PER_SEC);
	expect_quiet(&alice);
	post_receive(&bob, 0, 5000);
	expect_sent(&alice);
	expect_quiet(&alice);
	post_receive(&bob, 0, 0);
	expect_sent(&alice);

	assert_memory_equal(bob.memory, alice.memory, 5000);
	assert_memory_equal(bob.memory + 5000, alice.memory, 5000);
	assert_true(END_COUNT(&bob, out_of_buffer) > 1000);
	assert_int_equal(END_COUNT(&alice, local_ack_timeout_err), 0);
}

static void rnr_retries_wait_as_told_and_run_out(void **state)
{
	static const struct {
		u8 code;
		u64 usec;
	} timers[] = { { 1, 10 }, { 2, 20 }, { 3, 30 }, { 12, 640 }, { 19, 7680 }, { 31, 491520 } };

	for (size_t i = 0; i < ARRAY_SIZE(timers); i++) {
		struct options options = { .fewer_rnr_retries = 5, .rnr_timer = timers[i].code };
		u64 start = time_now();

		connect_pair(options);
		POST(&alice, SEND, .len = 8);
		expect_send_error(&alice, RNR_RETRY_EXC);
		assert_int_equal((time_now() - start) / NSEC_PER_USEC, 2 * timers[i].usec);
		assert_int_equal(END_COUNT(&alice, rnr_nak_retry_err), 3);
		assert_int_equal(END_COUNT(&bob, out_of_buffer), 3);
		assert_int_equal(END_STATE(&bob), MLX5_QPC_STATE_RTS);
	}
}

static void uc_delivers_only_whole_messages(void **state)
{
	u32 arrived = 0;

	connect_pair((struct options){ MLX5_QPC_ST_UC });
	rig_control("fault drop 10 1");
	post_receive(&bob, 0, 5000);
	for (u32 i = 0; i < 200; i++) {
		const struct mlx5_cqe64 *cqe;

		POST(&alice, SEND_IMM, .offset = i, .len = 5000, .immediate = i);
		expect_sent(&alice);
		rig_settle();
		cqe = (const void *)rig_next_cqe(&bob.receive_cq);
		if (!cqe)
			continue;
		assert_int_equal(be32toh(cqe->byte_cnt), 5000);
		assert_int_equal(be16toh(cqe->wqe_counter), arrived++);
		assert_memory_equal(bob.memory, alice.memory + i, 5000);
		post_receive(&bob, 0, 5000);
	}
	assert_in_range(arrived, 80, 160);
}

static u64 frames_sent(unsigned int card, unsigned int port)
{
	return rig_function(card, port)->port->counters.now.good[TX].all.packets;
}

static void lag_follows_affinity_and_survives_a_member(void **state)
{
	rig_create_lag(0);
	rig_create_lag(1);
	connect_pair((struct options){ .affinity = 2 });
	POST(&alice, RDMA_WRITE, .len = END_MEMORY);
	rig_run(20 * NSEC_PER_USEC);
	assert_in_range(frames_sent(0, 1), 100, 900);
	assert_int_equal(frames_sent(0, 0) + frames_sent(1, 0), 0);

	rig_control("link 0.1 down");
	rig_run(100 * NSEC_PER_MSEC);
	rig_remap_lag(0, 1, 1);
	rig_remap_lag(1, 1, 1);
	expect_sent(&alice);
	assert_int_equal(memcmp(bob.memory, alice.memory, END_MEMORY), 0);
}

static void lag_members_loop_back(void **state)
{
	rig_create_lag(0);
	end_create(&alice, rig_driver(0, 0), (struct options){ .affinity = 1 });
	end_create(&bob, rig_driver(0, 0), (struct options){ .affinity = 2 });
	end_connect(&alice, &bob);
	end_connect(&bob, &alice);
	alice.memory[0] = 1;
	POST(&bob, RDMA_READ, .len = 1);
	expect_sent(&bob);
	assert_int_equal(bob.memory[0], 1);
	assert_int_equal(frames_sent(0, 0) + frames_sent(0, 1), 0);
}

/* At 1 Gb/s this takes longer than a time-out, and none may fire. */
static void qps_share_a_slow_link(void **state)
{
	struct end senders[16], receivers[16];

	rig_control("speed 0.0 1");
	for (size_t i = 0; i < ARRAY_SIZE(senders); i++) {
		end_create(&senders[i], rig_driver(0, 0), (struct options){ .log_cq = 1 });
		end_create(&receivers[i], rig_driver(1, 0), (struct options){ .log_cq = 1 });
		end_connect(&senders[i], &receivers[i]);
		end_connect(&receivers[i], &senders[i]);
		POST(&senders[i], RDMA_WRITE, .to = &receivers[i], .len = END_MEMORY);
	}
	rig_run(120 * NSEC_PER_MSEC);
	for (size_t i = 0; i < ARRAY_SIZE(senders); i++)
		assert_null(rig_next_cqe(&senders[i].send_cq));
	for (size_t i = 0; i < ARRAY_SIZE(senders); i++) {
		expect_sent(&senders[i]);
		assert_int_equal(END_COUNT(&senders[i], local_ack_timeout_err), 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RDMA_TEST(rc_survives_loss),
		RDMA_TEST(rc_survives_reordering),
		RDMA_TEST(rc_survives_corruption),
		RDMA_TEST(rc_survives_a_very_bad_cable),
		RDMA_TEST(lost_answer_repeats_no_work),
		RDMA_TEST(silence_exhausts_the_retries),
		RDMA_TEST(long_timeout_is_not_waited_for),
		RDMA_TEST(sender_waits_for_a_buffer),
		RDMA_TEST(rnr_retries_wait_as_told_and_run_out),
		RDMA_TEST(uc_delivers_only_whole_messages),
		RDMA_TEST(lag_follows_affinity_and_survives_a_member),
		RDMA_TEST(lag_members_loop_back),
		RDMA_TEST(qps_share_a_slow_link),
	};

	return cmocka_run_group_tests_name("recovery", tests, NULL, NULL);
}
