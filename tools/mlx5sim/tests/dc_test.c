// SPDX-License-Identifier: GPL-2.0
/* Dynamically connected transport: alice is an initiator, and bob and carol are targets. */
#include "../fw/eq.h"
#include "../transport/qp.h"
#include "rdma.h"

static struct test_srq srqs[2];
static struct end carol;

static void open_targets(u8 log_streams)
{
	struct options options = { QP_TYPE_DCI, .log_rd_atomic = 2, .log_streams = log_streams };

	connect_pair(options);
	end_create(&carol, rig_driver(1, 0), (struct options){});
	for (int i = 0; i < 2; i++) {
		srq_create(&srqs[i], bob.drv, 0, 0);
		dct_create(i ? &carol : &bob, &srqs[i]);
	}
}

static void initiator_connects_to_each_target_in_turn(void **state)
{
	open_targets(0);
	srq_post(&srqs[1], &carol, 8192, 3000);
	POST(&alice, RDMA_WRITE, .len = 5000);
	POST(&alice, SEND, .to = &carol, .len = 3000);
	POST(&alice, RDMA_WRITE, .to = &carol, .len = 100);
	POST(&alice, RDMA_READ, .offset = 8192, .len = 5000);
	for (int i = 0; i < 4; i++)
		expect_sent(&alice);
	expect_received(&carol, SEND);

	assert_memory_equal(carol.memory + 8192, alice.memory, 3000);
	assert_memory_equal(carol.memory, alice.memory, 100);
	assert_memory_equal(alice.memory + 8192, alice.memory, 5000);
	assert_int_equal(END_COUNT(&bob, rx_dct_connect), 2);
	assert_int_equal(END_COUNT(&carol, rx_dct_connect), 1);
}

static void wrong_key_is_refused_and_counted(void **state)
{
	open_targets(0);
	POST(&alice, RDMA_WRITE, .len = 64, .qkey = 1);
	expect_send_error(&alice, REMOTE_ACCESS);
	expect_zeros(bob.memory, 64);
	assert_int_equal(rig_simple(bob.drv->fn, MLX5_CMD_OP_QUERY_DCT, bob.qpn), STATUS_OK);
	assert_int_equal(GET(query_dct_out, rig.out,
			     dct_context_entry.dc_access_key_violation_count),
			 1);
}

static void failed_stream_leaves_the_others(void **state)
{
	open_targets(2);
	POST(&alice, RDMA_WRITE, .len = 64, .stream = 1, .rkey = 0xbad00);
	POST(&alice, RDMA_WRITE, .len = 64, .stream = 1);
	POST(&alice, RDMA_WRITE, .len = 64, .stream = 2, .to = &carol);
	expect_send_error(&alice, REMOTE_ACCESS);
	expect_send_error(&alice, WR_FLUSH);
	expect_sent(&alice);
	expect_zeros(bob.memory, 64);
	assert_memory_equal(carol.memory, alice.memory, 64);
}

static void target_is_drained_before_it_goes(void **state)
{
	struct function *fn = rig_function(1, 0);

	open_targets(0);
	assert_int_equal(rig_simple(fn, MLX5_CMD_OP_DESTROY_DCT, bob.qpn),
			 STATUS_BAD_RESOURCE_STATE);
	assert_int_equal(rig_simple(fn, MLX5_CMD_OP_DRAIN_DCT, bob.qpn), STATUS_OK);
	expect_event(bob.drv, EVENT_DCT_DRAINED, bob.qpn);
	POST(&alice, RDMA_WRITE, .len = 64);
	expect_send_error(&alice, TRANSPORT_RETRY_EXC);
	assert_int_equal(rig_simple(fn, MLX5_CMD_OP_DESTROY_DCT, bob.qpn), STATUS_OK);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RDMA_TEST(initiator_connects_to_each_target_in_turn),
		RDMA_TEST(wrong_key_is_refused_and_counted),
		RDMA_TEST(failed_stream_leaves_the_others),
		RDMA_TEST(target_is_drained_before_it_goes),
	};

	return cmocka_run_group_tests_name("dc", tests, NULL, NULL);
}
