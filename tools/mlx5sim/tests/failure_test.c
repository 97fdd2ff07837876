// SPDX-License-Identifier: GPL-2.0
/* Work that must fail, and the status, flush and event that each failure gives. */
#include "../base/timer.h"
#include "../fw/cq.h"
#include "../fw/eq.h"
#include "../fw/mkey.h"
#include "rdma.h"

#define ALIGNED 5

static u32 key_for(const struct end *end, u8 access)
{
	return key_create(end->drv, end->memory, END_IOVA, END_MEMORY, access);
}

static u32 key_in_another_pd(const struct end *end)
{
	struct driver other = *end->drv;

	rig_command(MLX5_CMD_OP_ALLOC_PD);
	other.pd = rig_must(other.fn);
	return key_create(&other, end->memory, END_IOVA, END_MEMORY, ALL_ACCESS);
}

/* Work before the bad request completes. Work after it, and every receive, is flushed. */
static void expect_failure(struct work work, u8 syndrome)
{
	post_receive(&alice, 0, 8);
	write_work(&alice, (struct work){ MLX5_OPCODE_RDMA_WRITE });
	work.flags = MLX5_WQE_CTRL_CQ_UPDATE;
	write_work(&alice, work);
	POST(&alice, RDMA_WRITE, .len = 8);

	expect_sent(&alice);
	expect_error(&alice.send_cq, MLX5_CQE_REQ_ERR, syndrome);
	expect_send_error(&alice, WR_FLUSH);
	expect_receive_error(&alice, WR_FLUSH);
	assert_int_equal(END_STATE(&alice), MLX5_QPC_STATE_ERR);
	assert_int_equal(END_COUNT(&alice, req_cqe_error), 2);
	assert_int_equal(END_COUNT(&alice, req_cqe_flush_error), 1);
	expect_zeros(bob.memory, END_MEMORY);
}

#define FAILS(name, op, ...)                                           \
	expect_failure((struct work){ MLX5_OPCODE_##op, __VA_ARGS__ }, \
		       MLX5_CQE_SYNDROME_##name##_ERR)

static void local_keys_are_checked(void **state)
{
	connect_pair((struct options){});
	FAILS(LOCAL_PROT, RDMA_WRITE, .len = 8, .lkey = alice.key ^ 1);
	connect_pair((struct options){});
	FAILS(LOCAL_PROT, RDMA_WRITE, .len = 8, .lkey = 0xffffff00);
	connect_pair((struct options){});
	FAILS(LOCAL_PROT, RDMA_WRITE, .len = 8, .lkey = key_in_another_pd(&alice));
	connect_pair((struct options){});
	FAILS(LOCAL_PROT, RDMA_WRITE, .offset = END_MEMORY - 4999, .len = 5000);
	connect_pair((struct options){});
	FAILS(LOCAL_PROT, RDMA_READ, .len = 8, .lkey = key_for(&alice, LOCAL_READ));
	connect_pair((struct options){});
	FAILS(LOCAL_PROT, RDMA_WRITE, .len = 8, .lkey = RESERVED_LKEY);
	assert_int_equal(END_COUNT(&alice, req_local_protection), 1);
	assert_int_equal(END_STATE(&bob), MLX5_QPC_STATE_RTS);
}

static void read_meets_its_local_key_with_the_answer(void **state)
{
	connect_pair((struct options){});
	POST(&alice, RDMA_READ, .len = 8, .lkey = alice.key ^ 1);
	expect_send_error(&alice, LOCAL_PROT);
	assert_int_equal(END_COUNT(&bob, rx_read_requests), 1);
}

static u8 next_vendor_code(struct rig_queue *cq, u8 opcode)
{
	return ((const struct mlx5_err_cqe *)expect_cqe(cq, opcode))->vendor_err_synd;
}

static void bad_write_with_an_immediate_fails_its_receive(void **state)
{
	connect_pair((struct options){});
	post_receive(&bob, 0, 0);
	post_receive(&bob, 0, 0);
	POST(&alice, RDMA_WRITE_IMM, .len = 8, .rkey = bob.key ^ 1);
	assert_int_equal(next_vendor_code(&alice.send_cq, MLX5_CQE_REQ_ERR), 0x88);
	expect_receive_error(&bob, LOCAL_ACCESS);
	assert_int_equal(next_vendor_code(&bob.receive_cq, MLX5_CQE_RESP_ERR), 0xf9);
}

static void lengths_are_checked(void **state)
{
	connect_pair((struct options){});
	FAILS(LOCAL_LENGTH, RDMA_WRITE, .len = BIT(30) + 1);
	connect_pair((struct options){});
	FAILS(LOCAL_LENGTH, ATOMIC_FA, .len = 4, .remote_offset = ALIGNED);
}

static void expect_denial(struct work work)
{
	work.swap_add = 1;
	expect_failure(work, MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR);
	expect_event(bob.drv, EVENT_WQ_ACCESS_ERROR, bob.qpn);
	assert_int_equal(END_STATE(&bob), MLX5_QPC_STATE_ERR);
	assert_int_equal(END_COUNT(&bob, resp_remote_access_errors), 1);
	assert_int_equal(END_COUNT(&alice, req_remote_access_errors), 1);
}

static void remote_keys_are_checked(void **state)
{
	static const struct {
		u8 opcode;
		u8 access;
		u32 len;
	} kinds[] = {
		{ MLX5_OPCODE_RDMA_WRITE, REMOTE_WRITE, 5000 },
		{ MLX5_OPCODE_RDMA_READ, REMOTE_READ, 5000 },
		{ MLX5_OPCODE_ATOMIC_FA, REMOTE_ATOMIC, 8 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct work work = { kinds[i].opcode, .len = kinds[i].len,
				     .remote_offset = ALIGNED };

		connect_pair((struct options){});
		work.rkey = bob.key ^ 1;
		expect_denial(work);
		connect_pair((struct options){});
		work.rkey = key_for(&bob, ALL_ACCESS & ~kinds[i].access);
		expect_denial(work);
		connect_pair((struct options){});
		work.rkey = key_in_another_pd(&bob);
		expect_denial(work);
		connect_pair((struct options){ .kernel = true });
		work.rkey = RESERVED_LKEY;
		expect_denial(work);

		work.rkey = 0;
		connect_pair((struct options){});
		work.remote_offset = END_MEMORY - work.len + ALIGNED;
		expect_denial(work);
		connect_pair((struct options){});
		work.remote_offset = ALIGNED - 8;
		expect_denial(work);

		connect_pair((struct options){ .denied = kinds[i].access });
		work.remote_offset = ALIGNED;
		post_work(&alice, work);
		expect_send_error(&alice, REMOTE_ACCESS);
		expect_event(bob.drv, EVENT_WQ_ACCESS_ERROR, bob.qpn);
	}
}

static void invalid_requests_are_refused(void **state)
{
	connect_pair((struct options){});
	FAILS(REMOTE_INVAL_REQ, ATOMIC_FA, .len = 8, .remote_offset = ALIGNED + 4, .swap_add = 1);
	expect_event(bob.drv, EVENT_WQ_INVAL_REQ_ERROR, bob.qpn);

	/* More reads at once than the responder agreed to. */
	connect_pair((struct options){});
	for (int psn = 0; psn < 2; psn++)
		inject(&alice, &bob, (struct roce_packet){ .traits = READ | ONLY, .psn = psn });
	expect_event(bob.drv, EVENT_WQ_INVAL_REQ_ERROR, bob.qpn);
}

static void bad_buffers_fail_both_ends(void **state)
{
	connect_pair((struct options){});
	post_receive(&bob, 0, 7);
	post_receive(&bob, 0, 8);
	FAILS(REMOTE_INVAL_REQ, SEND, .len = 8);
	expect_receive_error(&bob, LOCAL_LENGTH);
	expect_receive_error(&bob, WR_FLUSH);
	assert_int_equal(END_COUNT(&bob, resp_local_length_error), 1);
	assert_int_equal(END_COUNT(&bob, resp_cqe_error), 2);

	connect_pair((struct options){});
	bob.key = key_for(&bob, LOCAL_READ);
	post_receive(&bob, 0, 8);
	FAILS(REMOTE_OP, SEND, .len = 8);
	expect_receive_error(&bob, LOCAL_PROT);
	expect_quiet(&bob);

	connect_pair((struct options){ MLX5_QPC_ST_UD });
	post_receive(&bob, 0, GRH_SIZE + 7);
	POST(&alice, SEND, .len = 8);
	expect_receive_error(&bob, LOCAL_LENGTH);
	expect_sent(&alice);
}

static void key_goes_in_mid_transfer(void **state)
{
	static const struct {
		u8 opcode;
		struct end *owner;
		u8 syndrome;
	} cases[] = {
		{ MLX5_OPCODE_RDMA_WRITE, &alice, MLX5_CQE_SYNDROME_LOCAL_PROT_ERR },
		{ MLX5_OPCODE_RDMA_READ, &alice, MLX5_CQE_SYNDROME_LOCAL_PROT_ERR },
		{ MLX5_OPCODE_RDMA_WRITE, &bob, MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR },
		{ MLX5_OPCODE_RDMA_READ, &bob, MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct end *owner = cases[i].owner;

		connect_pair((struct options){});
		post_work(&alice, (struct work){ cases[i].opcode, .len = END_MEMORY });
		rig_run(20 * NSEC_PER_USEC);
		assert_int_equal(rig_simple(owner->drv->fn, MLX5_CMD_OP_DESTROY_MKEY,
					    owner->key >> 8),
				 0);
		expect_error(&alice.send_cq, MLX5_CQE_REQ_ERR, cases[i].syndrome);
		rig_settle();
	}
}

static void unreliable_send_error_spares_the_receiver(void **state)
{
	connect_pair((struct options){ MLX5_QPC_ST_UD });
	post_receive(&alice, 0, 100);
	post_receive(&bob, 0, 100);
	POST(&alice, SEND, .len = 1025);
	POST(&alice, SEND, .len = 8);
	expect_send_error(&alice, LOCAL_LENGTH);
	expect_send_error(&alice, WR_FLUSH);
	assert_int_equal(END_STATE(&alice), MLX5_QPC_STATE_SQER);
	POST(&bob, SEND, .len = 8);
	expect_received(&alice, SEND);

	end_modify_command(&alice, MLX5_CMD_OP_SQERR2RTS_QP, &bob);
	rig_must(alice.drv->fn);
	POST(&alice, SEND, .len = 8);
	expect_sent(&alice);
	expect_received(&bob, SEND);

	alice.options.address = ADDRESSES;
	POST(&alice, SEND, .len = 8);
	expect_send_error(&alice, LOCAL_QP_OP);
}

static void uc_drops_what_it_may_not_do(void **state)
{
	connect_pair((struct options){ MLX5_QPC_ST_UC });
	POST(&alice, RDMA_WRITE, .len = 5000, .rkey = bob.key ^ 1);
	POST(&alice, SEND, .len = 5000);
	expect_quiet(&bob);
	expect_zeros(bob.memory, END_MEMORY);
	POST(&alice, RDMA_WRITE, .len = 8);
	POST(&alice, RDMA_READ, .len = 8);
	for (int i = 0; i < 3; i++)
		expect_sent(&alice);
	expect_send_error(&alice, LOCAL_QP_OP);
	rig_settle();
	assert_memory_equal(bob.memory, alice.memory, 8);
}

static void failed_qp_flushes_later_work(void **state)
{
	connect_pair((struct options){});
	POST(&alice, SEND, .len = 8);
	rig_settle();
	assert_int_equal(rig_simple(alice.drv->fn, MLX5_CMD_OP_2ERR_QP, alice.qpn), 0);
	expect_send_error(&alice, WR_FLUSH);
	post_receive(&alice, 0, 8);
	POST(&alice, SEND, .len = 8);
	expect_send_error(&alice, WR_FLUSH);
	expect_receive_error(&alice, WR_FLUSH);
	expect_quiet(&alice);
}

static void overrun_fails_the_qp(void **state)
{
	connect_pair((struct options){ .log_cq = 1 });
	for (int i = 0; i < 3; i++)
		POST(&alice, RDMA_WRITE, .len = 8);
	expect_event(alice.drv, EVENT_CQ_ERROR, alice.send_cq.id);
	expect_event(alice.drv, EVENT_WQ_CATAS_ERROR, alice.qpn);
	expect_sent(&alice);
	expect_sent(&alice);
	expect_quiet(&alice);
	assert_int_equal(END_STATE(&alice), MLX5_QPC_STATE_ERR);
}

static void malformed_wqes_are_refused(void **state)
{
	static const struct {
		size_t offset;
		u8 value;
	} damage[] = {
		{ 2, 1 }, /* the index */
		{ 3, MLX5_OPCODE_TSO },
		{ 3, 0xff },
		{ 3, MLX5_OPCODE_RDMA_READ }, /* into inline data */
		{ 4, 0xff }, /* the QP */
		{ 7, 0 }, /* no segments */
		{ 7, 1 }, /* no room for the remote address */
		{ 7, 5 }, /* more than were posted */
		{ 35, 13 }, /* inline data beyond the end */
	};

	for (size_t i = 0; i < ARRAY_SIZE(damage); i++) {
		struct work work = { MLX5_OPCODE_RDMA_WRITE, .len = 12, .inlined = true };

		connect_pair((struct options){});
		write_work(&alice, work)[damage[i].offset] = damage[i].value;
		ring_doorbell(&alice);
		expect_send_error(&alice, LOCAL_QP_OP);
		expect_quiet(&alice);
		expect_zeros(bob.memory, 12);
	}
}

static void bad_doorbells_do_nothing(void **state)
{
	connect_pair((struct options){});
	POST(&alice, SEND, .len = 8);
	alice.sends = BIT(END_LOG_SQ) + 1;
	ring_doorbell(&alice);
	alice.sends = 0;
	ring_doorbell(&alice);
	alice.sends = 1;
	alice.drv->uar++;
	ring_doorbell(&alice);
	alice.drv->uar--;
	assert_int_equal(rig_stat("bad_doorbells"), 3);
	expect_quiet(&alice);
}

/* Whatever a damaged request says, it completes and touches nothing outside its keys. */
static void random_wqes_stay_in_bounds(void **state)
{
	static const u8 opcodes[] = { MLX5_OPCODE_SEND,	     MLX5_OPCODE_RDMA_WRITE_IMM,
				      MLX5_OPCODE_RDMA_READ, MLX5_OPCODE_ATOMIC_CS,
				      MLX5_OPCODE_UMR,	     MLX5_OPCODE_SEND_INVAL };
	unsigned int seed = 1, good = 0;

	connect_pair((struct options){});
	alice.key = key_create(alice.drv, alice.memory, END_IOVA, 8192, ALL_ACCESS);
	bob.key = key_create(bob.drv, bob.memory, END_IOVA, 8192, ALL_ACCESS);
	for (int round = 0; round < 5000; round++) {
		u8 *wqe = write_work(&alice, (struct work){ opcodes[round % ARRAY_SIZE(opcodes)],
							    .len = round % 5 ? 3000 : 8,
							    .remote_offset = ALIGNED });
		const u8 *cqe;

		wqe[rand_r(&seed) % MLX5_SEND_WQE_BB] = rand_r(&seed);
		wqe[rand_r(&seed) % MLX5_SEND_WQE_BB] ^= BIT(rand_r(&seed) % 8);
		wqe[11] |= MLX5_WQE_CTRL_CQ_UPDATE;
		post_receive(&bob, 0, 4000);
		ring_doorbell(&alice);
		rig_settle();
		cqe = rig_next_cqe(&alice.send_cq);
		assert_non_null(cqe);
		good += cqe[CQE_SIZE - 1] >> 4 == MLX5_CQE_REQ;
		while (rig_next_cqe(&bob.receive_cq) || rig_next_event(&bob.drv->eq))
			continue;
		end_restart(&alice, &bob);
		end_restart(&bob, &alice);
	}
	assert_in_range(good, 500, 4500);
	expect_zeros(bob.memory - 100, 100);
	expect_zeros(bob.memory + 8192, END_MEMORY - 8192);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RDMA_TEST(local_keys_are_checked),
		RDMA_TEST(read_meets_its_local_key_with_the_answer),
		RDMA_TEST(bad_write_with_an_immediate_fails_its_receive),
		RDMA_TEST(lengths_are_checked),
		RDMA_TEST(remote_keys_are_checked),
		RDMA_TEST(invalid_requests_are_refused),
		RDMA_TEST(bad_buffers_fail_both_ends),
		RDMA_TEST(key_goes_in_mid_transfer),
		RDMA_TEST(unreliable_send_error_spares_the_receiver),
		RDMA_TEST(uc_drops_what_it_may_not_do),
		RDMA_TEST(failed_qp_flushes_later_work),
		RDMA_TEST(overrun_fails_the_qp),
		RDMA_TEST(malformed_wqes_are_refused),
		RDMA_TEST(bad_doorbells_do_nothing),
		RDMA_TEST(random_wqes_stay_in_bounds),
	};

	return cmocka_run_group_tests_name("failure", tests, NULL, NULL);
}
