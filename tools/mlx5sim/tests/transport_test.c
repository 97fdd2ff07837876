// SPDX-License-Identifier: GPL-2.0
/* Each transport moves data when nothing goes wrong. */
#include "../base/timer.h"
#include "../fw/eq.h"
#include "../fw/firmware.h"
#include "rdma.h"

/* END_IOVA is odd. */
#define ALIGNED 5

static const u32 sizes[] = { 0, 1, 1023, 1024, 1025, 4097, 300000 };

static void move_each_size(bool reads)
{
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		u32 len = sizes[i];

		memset(bob.memory, 0, END_MEMORY);
		post_receive(&bob, 7, len);
		POST(&alice, SEND, .offset = 3, .len = len, .pieces = 3);
		assert_int_equal(be32toh(expect_received(&bob, SEND)->byte_cnt), len);
		assert_memory_equal(bob.memory + 7, alice.memory + 3, len);
		assert_int_equal(bob.memory[6] | bob.memory[7 + len], 0);
		expect_sent(&alice);

		POST(&alice, RDMA_WRITE, .offset = 11, .len = len, .remote_offset = 400000);
		expect_sent(&alice);
		rig_settle();
		assert_memory_equal(bob.memory + 400000, alice.memory + 11, len);
		assert_int_equal(bob.memory[400000 + len], 0);
		if (!reads)
			continue;

		POST(&bob, RDMA_READ, .offset = 700001, .len = len, .pieces = 4,
		     .remote_offset = 9);
		assert_int_equal(be32toh(expect_sent(&bob)->byte_cnt), len);
		assert_memory_equal(bob.memory + 700001, alice.memory + 9, len);
		assert_int_equal(bob.memory[700001 + len], 0);
	}
	expect_quiet(&alice);
	expect_quiet(&bob);
}

static void rc_moves_data_over_each_network(void **state)
{
	for (int address = 0; address < ADDRESSES; address++) {
		connect_pair((struct options){ .address = address, .psn = PSN_MASK - 100 });
		move_each_size(true);
		assert_int_equal(END_COUNT(&bob, rx_write_requests), ARRAY_SIZE(sizes));
		assert_int_equal(END_COUNT(&alice, rx_read_requests), ARRAY_SIZE(sizes));
		assert_int_equal(END_COUNT(&alice, local_ack_timeout_err), 0);
		assert_int_equal(END_COUNT(&bob, duplicate_request), 0);
	}
}

static void uc_moves_data(void **state)
{
	connect_pair((struct options){ MLX5_QPC_ST_UC });
	move_each_size(false);
	assert_int_equal(bob.drv->fn->fw->vport.counters.rdma[TX][UNICAST].packets, 0);
}

static void loopback_needs_no_link(void **state)
{
	rig_control("link 0.0 down");
	assert_non_null(rig_next_event(&rig_driver(0, 0)->eq));
	end_create(&alice, rig_driver(0, 0), (struct options){});
	end_create(&bob, rig_driver(0, 0), (struct options){});
	end_connect(&alice, &bob);
	end_connect(&bob, &alice);
	for (u32 i = 0; i < END_MEMORY; i++)
		alice.memory[i] = i % 251;
	move_each_size(true);
}

static void completions_describe_the_work(void **state)
{
	const struct mlx5_cqe64 *cqe;

	connect_pair((struct options){});
	post_receive(&bob, 0, 600);
	post_receive(&bob, 0, 0);
	POST(&alice, SEND_IMM, .flags = MLX5_WQE_CTRL_CQ_UPDATE, .len = 500, .inlined = true,
	     .immediate = 0x01020304);
	POST(&alice, RDMA_WRITE_IMM, .len = 3000, .remote_offset = 1000, .immediate = 77);

	cqe = expect_received(&bob, SEND_IMM);
	assert_int_equal(be32toh(cqe->imm_inval_pkey), 0x01020304);
	assert_int_equal(be32toh(cqe->srqn_uidx), END_USER_INDEX);
	assert_int_equal(be32toh(cqe->sop_drop_qpn), bob.qpn);
	assert_memory_equal(bob.memory, alice.memory, 500);
	cqe = expect_received(&bob, WR_IMM);
	assert_int_equal(be32toh(cqe->imm_inval_pkey), 77);
	assert_int_equal(be32toh(cqe->byte_cnt), 3000);
	assert_int_equal(be16toh(cqe->wqe_counter), 1);

	/* The first was not signalled, and took nine WQEBBs. */
	cqe = expect_sent(&alice);
	assert_int_equal(be16toh(cqe->wqe_counter), 9);
	assert_int_equal(be32toh(cqe->sop_drop_qpn), MLX5_OPCODE_RDMA_WRITE_IMM << 24 | alice.qpn);
	assert_int_equal(be64toh(cqe->timestamp), time_now() - rig.sim->start_time);
	expect_quiet(&alice);
}

static void data_segments_follow_inline_data(void **state)
{
	connect_pair((struct options){});
	post_receive(&bob, 0, 4000);
	POST(&alice, SEND, .len = 3000, .header = 21, .pieces = 2);
	assert_int_equal(be32toh(expect_received(&bob, SEND)->byte_cnt), 3000);
	assert_memory_equal(bob.memory, alice.memory, 3000);
}

/* Three WQEBBs each, so that WQEs straddle the end of the ring. */
static void queue_indexes_wrap(void **state)
{
	connect_pair((struct options){});
	for (u32 i = 0; i < 66000; i++) {
		post_receive(&bob, 0, 150);
		POST(&alice, SEND, .offset = i, .len = 150, .inlined = true);
		assert_int_equal(be16toh(expect_received(&bob, SEND)->wqe_counter), (u16)i);
		assert_int_equal(be16toh(expect_sent(&alice)->wqe_counter), (u16)(3 * i));
		assert_memory_equal(bob.memory, alice.memory + i, 150);
	}
}

static u64 run_atomic(u8 opcode, u64 swap_add, u64 compare)
{
	struct work work = { opcode, .len = 8, .remote_offset = ALIGNED };
	u64 result;

	work.swap_add = swap_add;
	work.compare = compare;
	post_work(&alice, work);
	expect_sent(&alice);
	memcpy(&result, alice.memory, sizeof(result));
	return result;
}

static void atomics_work_in_host_order(void **state)
{
	u64 value = 0xffffffff;

	connect_pair((struct options){});
	memcpy(bob.memory + ALIGNED, &value, sizeof(value));
	assert_int_equal(run_atomic(MLX5_OPCODE_ATOMIC_FA, 2, 0), 0xffffffff);
	assert_int_equal(run_atomic(MLX5_OPCODE_ATOMIC_CS, 9, 1), 0x100000001);
	assert_int_equal(run_atomic(MLX5_OPCODE_ATOMIC_CS, 9, 0x100000001), 0x100000001);
	memcpy(&value, bob.memory + ALIGNED, sizeof(value));
	assert_int_equal(value, 9);
	assert_int_equal(END_COUNT(&bob, rx_atomic_requests), 3);
}

static void masked_atomics_keep_to_their_fields(void **state)
{
	u64 value = 0x11223344ffff00ff;

	connect_pair((struct options){});
	memcpy(bob.memory + ALIGNED, &value, sizeof(value));
	POST(&alice, ATOMIC_MASKED_FA, .len = 4, .remote_offset = ALIGNED, .swap_add = 0x10001,
	     .compare = 0x80);
	POST(&alice, ATOMIC_MASKED_CS, .len = 4, .offset = 4, .remote_offset = ALIGNED + 4,
	     .swap_mask = ~0U, .compare = 0x45, .compare_mask = 0xff);
	POST(&alice, ATOMIC_MASKED_CS, .len = 8, .offset = 8, .remote_offset = ALIGNED,
	     .swap_add = ~0ULL, .swap_mask = 0xf0, .compare = 0x11ULL << 56,
	     .compare_mask = 0xffULL << 56);
	for (int i = 0; i < 3; i++)
		expect_sent(&alice);
	assert_int_equal(load_be(alice.memory, 8), 0xffff00ff11223344);
	memcpy(&value, alice.memory + 8, sizeof(value));
	assert_int_equal(value, 0x1122334400000000);
	memcpy(&value, bob.memory + ALIGNED, sizeof(value));
	assert_int_equal(value, 0x11223344000000f0);
}

static void masked_atomics_need_their_mode(void **state)
{
	connect_pair((struct options){ .plain_atomics = true });
	POST(&alice, ATOMIC_MASKED_FA, .len = 8, .remote_offset = ALIGNED, .swap_add = 1);
	expect_send_error(&alice, REMOTE_INVAL_REQ);
	expect_zeros(bob.memory + ALIGNED, 8);
}

static void reads_keep_to_their_limit(void **state)
{
	connect_pair((struct options){ .log_rd_atomic = 2 });
	for (u32 i = 0; i < 20; i++)
		POST(&bob, RDMA_READ, .offset = i * 5000, .len = 5000, .remote_offset = i * 5000UL);
	assert_int_equal(bob.drv->fn->fw->vport.counters.rdma[TX][UNICAST].packets, 4);
	for (u32 i = 0; i < 20; i++)
		assert_int_equal(be16toh(expect_sent(&bob)->wqe_counter), i);
	assert_memory_equal(bob.memory, alice.memory, 100000);
}

static void acks_do_not_overtake_read_data(void **state)
{
	connect_pair((struct options){});
	POST(&bob, RDMA_READ, .len = 100000);
	POST(&bob, RDMA_WRITE, .len = 8, .remote_offset = 100000);
	expect_sent(&bob);
	expect_sent(&bob);
	assert_int_equal(END_COUNT(&alice, duplicate_request), 0);
}

static void one_ack_answers_a_burst(void **state)
{
	connect_pair((struct options){});
	for (u32 i = 0; i < 8; i++)
		write_work(&alice, (struct work){ MLX5_OPCODE_RDMA_WRITE, .to = &bob, .len = 64 });
	ring_doorbell(&alice);
	time_hold_at(time_now() + NSEC_PER_MSEC);
	for (u32 i = 0; i < 8; i++)
		expect_sent(&alice);
	assert_int_equal(bob.drv->fn->fw->vport.counters.rdma[TX][UNICAST].packets, 1);
}

static void fence_waits_for_reads(void **state)
{
	connect_pair((struct options){});
	POST(&bob, RDMA_READ, .len = 5000);
	POST(&bob, RDMA_WRITE, .flags = MLX5_WQE_CTRL_FENCE, .len = 5000, .remote_offset = 9000);
	expect_sent(&bob);
	expect_sent(&bob);
	assert_memory_equal(alice.memory + 9000, alice.memory, 5000);
}

static void datagrams_carry_their_header(void **state)
{
	static const u8 types[] = { 2, 1, 0, 2 };

	for (int address = 0; address < ADDRESSES; address++) {
		const struct mlx5_cqe64 *cqe;
		struct route route;

		connect_pair((struct options){ MLX5_QPC_ST_UD, address });
		route = route_between(&alice, &bob);
		post_receive(&bob, 0, 2000);
		POST(&alice, SEND_IMM, .len = 1024, .immediate = 5);
		expect_sent(&alice);

		cqe = expect_received(&bob, SEND_IMM);
		assert_int_equal(be32toh(cqe->byte_cnt), 1064);
		assert_int_equal(be32toh(cqe->flags_rqpn),
				 1 << 28 | types[address] << 24 | alice.qpn);
		assert_int_equal(be16toh(cqe->vlan_info), address == OVER_VLAN ? 3 << 13 | 7 : 0);
		assert_memory_equal(bob.memory + 40, alice.memory, 1024);
		if (route.network == NETWORK_IPV4) {
			assert_int_equal(load_be(bob.memory + 20, 2), 0x4568);
			assert_memory_equal(bob.memory + 32, route.sgid + 12, 4);
		} else {
			assert_int_equal(load_be(bob.memory, 4), 0x668abcde);
			assert_memory_equal(bob.memory + 8, route.sgid, GID_SIZE);
		}
	}
}

static void datagrams_need_a_key_and_a_buffer(void **state)
{
	connect_pair((struct options){ MLX5_QPC_ST_UD });
	POST(&alice, SEND, .len = 8);
	expect_quiet(&bob);
	assert_int_equal(END_COUNT(&bob, out_of_buffer), 1);

	post_receive(&bob, 0, 100);
	POST(&alice, SEND, .len = 8, .qkey = 1);
	expect_quiet(&bob);
	/* The top bit asks for the sender's own key. */
	POST(&alice, SEND, .len = 8, .qkey = 0x80000001);
	expect_received(&bob, SEND);
}

static void gsi_qp_is_number_one(void **state)
{
	struct end address;

	connect_pair((struct options){ MLX5_QPC_ST_QP1 });
	address = bob;
	address.qpn = 1;
	post_receive(&bob, 0, 296);
	POST(&alice, SEND, .to = &address, .len = 256);
	assert_int_equal(be32toh(expect_received(&bob, SEND)->flags_rqpn) & 0xffffff, 1);

	end_create_command(&address, bob.drv, bob.options);
	assert_int_equal(rig_execute(bob.drv->fn), STATUS_BAD_RESOURCE_STATE);
}

static int change_group(const struct end *end, u16 opcode, const u8 *gid)
{
	SET(attach_to_mcg_in, rig_command(opcode), qpn, end->qpn);
	memcpy(AT(attach_to_mcg_in, rig.in, multicast_gid), gid, GID_SIZE);
	return rig_execute(end->drv->fn);
}

static void multicast_reaches_the_members(void **state)
{
	static const u8 group[GID_SIZE] = { [10] = 0xff, 0xff, 239, 0, 0, 1 };
	static const u8 host[GID_SIZE] = { [10] = 0xff, 0xff, 192, 0, 2, 9 };
	struct end carol, *members[] = { &alice, &bob, &carol };

	connect_pair((struct options){ MLX5_QPC_ST_UD, .blocks_loopback = true });
	end_create(&carol, alice.drv, alice.options);
	end_connect(&carol, &bob);
	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		assert_int_equal(change_group(members[i], MLX5_CMD_OP_ATTACH_TO_MCG, group), 0);
		assert_int_equal(change_group(members[i], MLX5_CMD_OP_ATTACH_TO_MCG, group), 0);
		post_receive(members[i], 1000, 100);
		post_receive(members[i], 1000, 100);
	}
	POST(&alice, SEND, .len = 8, .group = group);
	expect_sent(&alice);
	expect_received(&bob, SEND);
	expect_received(&carol, SEND);
	expect_quiet(&alice);

	assert_int_equal(rig_simple(bob.drv->fn, MLX5_CMD_OP_DESTROY_QP, bob.qpn),
			 STATUS_BAD_RESOURCE_STATE);
	assert_int_equal(change_group(&bob, MLX5_CMD_OP_DETACH_FROM_MCG, group), 0);
	assert_int_equal(change_group(&bob, MLX5_CMD_OP_DETACH_FROM_MCG, group),
			 STATUS_BAD_PARAMETER);
	assert_int_equal(change_group(&bob, MLX5_CMD_OP_ATTACH_TO_MCG, host), STATUS_BAD_PARAMETER);
	POST(&alice, SEND, .len = 8, .group = group);
	expect_received(&carol, SEND);
	expect_quiet(&bob);
}

static void srq_follows_its_list(void **state)
{
	struct driver *drv = rig_driver(1, 0);
	struct test_srq srq;
	u8 *in;

	srq_create(&srq, drv, 0, 0);
	end_create(&alice, rig_driver(0, 0), (struct options){});
	end_create(&bob, drv, (struct options){ .srq = srq.id });
	end_connect(&alice, &bob);
	end_connect(&bob, &alice);
	for (u32 i = 0; i < 4; i++)
		srq_post(&srq, &bob, i, 1);

	in = rig_command(MLX5_CMD_OP_MODIFY_RMP);
	SET(modify_rmp_in, in, rmpn, srq.id);
	SET(modify_rmp_in, in, rmp_state, MLX5_RMPC_STATE_RDY);
	SET(modify_rmp_in, in, ctx.state, MLX5_RMPC_STATE_RDY);
	SET(modify_rmp_in, in, bitmask.lwm, 1);
	SET(modify_rmp_in, in, ctx.wq.lwm, 3);
	rig_must(drv->fn);

	for (u32 i = 0; i < 3; i++) {
		alice.memory[0] = 10 + i;
		POST(&alice, SEND, .len = 1);
		assert_int_equal(be16toh(expect_received(&bob, SEND)->wqe_counter), 3 * i);
		assert_int_equal(bob.memory[i], 10 + i);
		if (i == 1)
			expect_event(drv, EVENT_SRQ_LIMIT, srq.id);
		expect_quiet(&bob);
		assert_int_equal(rig_simple(drv->fn, MLX5_CMD_OP_QUERY_RMP, srq.id), 0);
		assert_int_equal(GET(query_rmp_out, rig.out, rmp_context.wq.lwm), i ? 0 : 3);
	}

	/* The entry that is left belongs to the other QPs. */
	assert_int_equal(rig_simple(drv->fn, MLX5_CMD_OP_2ERR_QP, bob.qpn), 0);
	expect_event(drv, EVENT_SRQ_LAST_WQE, bob.qpn);
	expect_quiet(&bob);
}

static u32 alloc_xrcd(const struct driver *drv)
{
	rig_command(MLX5_CMD_OP_ALLOC_XRCD);
	return rig_must(drv->fn);
}

static void xrc_picks_a_queue_in_its_domain(void **state)
{
	struct driver *near = rig_driver(0, 0), *far = rig_driver(1, 0);
	struct test_srq srq, foreign;
	struct rig_queue cq;

	end_create(&alice, near, (struct options){ MLX5_QPC_ST_XRC, .xrcd = alloc_xrcd(near) });
	end_create(&bob, far, (struct options){ MLX5_QPC_ST_XRC, .xrcd = alloc_xrcd(far) });
	end_connect(&alice, &bob);
	end_connect(&bob, &alice);
	rig_create_cq(far, &cq, 4);
	srq_create(&srq, far, bob.options.xrcd, cq.id);
	srq_create(&foreign, far, alloc_xrcd(far), cq.id);
	srq_post(&srq, &bob, 0, 3000);
	srq_post(&foreign, &bob, 0, 3000);
	SET(arm_xrc_srq_in, rig_command(MLX5_CMD_OP_ARM_XRC_SRQ), xrc_srqn, srq.id);
	SET(arm_xrc_srq_in, rig.in, op_mod, MLX5_ARM_XRC_SRQ_IN_OP_MOD_XRC_SRQ);
	SET(arm_xrc_srq_in, rig.in, lwm, 1);
	rig_must(far->fn);

	memset(alice.memory, 0x33, 3000);
	POST(&alice, SEND, .len = 3000, .srq = srq.id);
	POST(&alice, RDMA_READ, .offset = 3000, .len = 3000, .srq = srq.id);
	assert_int_equal(be32toh(expect_cqe(&cq, MLX5_CQE_RESP_SEND)->srqn_uidx),
			 END_USER_INDEX + 1);
	expect_event(far, EVENT_SRQ_LIMIT, srq.id);
	expect_sent(&alice);
	expect_sent(&alice);
	assert_memory_equal(alice.memory + 3000, alice.memory, 3000);

	POST(&alice, SEND, .len = 1, .srq = foreign.id);
	expect_send_error(&alice, REMOTE_INVAL_REQ);
	assert_null(rig_next_cqe(&cq));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RDMA_TEST(rc_moves_data_over_each_network),
		RDMA_TEST(uc_moves_data),
		RDMA_TEST(loopback_needs_no_link),
		RDMA_TEST(completions_describe_the_work),
		RDMA_TEST(data_segments_follow_inline_data),
		RDMA_TEST(queue_indexes_wrap),
		RDMA_TEST(atomics_work_in_host_order),
		RDMA_TEST(masked_atomics_keep_to_their_fields),
		RDMA_TEST(masked_atomics_need_their_mode),
		RDMA_TEST(reads_keep_to_their_limit),
		RDMA_TEST(acks_do_not_overtake_read_data),
		RDMA_TEST(one_ack_answers_a_burst),
		RDMA_TEST(fence_waits_for_reads),
		RDMA_TEST(datagrams_carry_their_header),
		RDMA_TEST(datagrams_need_a_key_and_a_buffer),
		RDMA_TEST(gsi_qp_is_number_one),
		RDMA_TEST(multicast_reaches_the_members),
		RDMA_TEST(srq_follows_its_list),
		RDMA_TEST(xrc_picks_a_queue_in_its_domain),
	};

	return cmocka_run_group_tests_name("transport", tests, NULL, NULL);
}
