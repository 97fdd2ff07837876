// SPDX-License-Identifier: GPL-2.0
/* How fast QPs send when packets are marked, and when traffic classes share a port */
#include "../base/timer.h"
#include "rdma.h"

#define REG_QETCR 0x4005
#define PROTOCOL_RP 1
#define SELECT_MIN_RATE BIT(10)

static const u8 *statistics_of(const struct end *end)
{
	rig_command(MLX5_CMD_OP_QUERY_CONG_STATISTICS);
	rig_must(end->drv->fn);
	return rig.out;
}

#define STATISTIC(end, name) GET(query_cong_statistics_out, statistics_of(end), name##_low)

static int set_min_rate(u32 mbps)
{
	u8 *in = rig_command(MLX5_CMD_OP_MODIFY_CONG_PARAMS);

	SET(modify_cong_params_in, in, cong_protocol, PROTOCOL_RP);
	store_be(AT(modify_cong_params_in, in, field_select), 4, SELECT_MIN_RATE);
	SET(cong_control_r_roce_ecn_rp, AT(modify_cong_params_in, in, congestion_parameters),
	    rpg_min_rate, mbps);
	return rig_execute(alice.drv->fn);
}

static u64 mbps_of_a_write(void)
{
	u64 start = time_now();

	POST(&alice, RDMA_WRITE, .len = END_MEMORY);
	while (!rig_next_cqe(&alice.send_cq))
		rig_run(NSEC_PER_USEC);
	return END_MEMORY * 8 * NSEC_PER_USEC / (time_now() - start);
}

static void check_reaction(enum address address)
{
	connect_pair((struct options){ .address = address });
	assert_int_equal(set_min_rate(0), STATUS_BAD_PARAMETER);
	assert_int_equal(set_min_rate(5000), STATUS_OK);
	assert_in_range(mbps_of_a_write(), 85000, 100000);
	assert_int_equal(STATISTIC(&bob, np_cnp_sent), 0);

	rig_control("fault mark 100");
	mbps_of_a_write();
	assert_in_range(mbps_of_a_write(), 4000, 5500);
	assert_memory_equal(bob.memory, alice.memory, END_MEMORY);
	rig_control("fault clear");
	rig_run(20 * NSEC_PER_MSEC);
	assert_int_equal(STATISTIC(&bob, np_ecn_marked_roce_packets), 2 * END_MEMORY / 1024);
	assert_in_range(STATISTIC(&bob, np_cnp_sent), 100, END_MEMORY / 1024);
	assert_int_equal(STATISTIC(&alice, rp_cnp_handled), STATISTIC(&bob, np_cnp_sent));
	assert_in_range(mbps_of_a_write(), 85000, 100000);
}

static void marks_slow_a_sender_over_ipv4(void **state)
{
	check_reaction(OVER_VLAN);
}

static void marks_slow_a_sender_over_ipv6(void **state)
{
	check_reaction(OVER_IPV6);
}

static void cnp_of_a_stranger_is_ignored(void **state)
{
	struct end stranger;

	connect_pair((struct options){});
	end_create(&stranger, rig_driver(1, 1), (struct options){});
	inject(&stranger, &alice, (struct roce_packet){ .service = SERVICE_CNP, .traits = SEND });
	assert_int_equal(STATISTIC(&alice, rp_cnp_ignored), 1);
	assert_in_range(mbps_of_a_write(), 85000, 100000);
}

static void set_class(size_t tc, u8 group, u8 share)
{
	u8 *config = AT(qetc_reg, rig_register(REG_QETCR, true), tc_configuration) +
		     tc * IFC_BYTES(ets_tcn_config_reg);

	SET(qetc_reg, AT(access_register_in, rig.in, register_data), port_number, 1);
	SET(ets_tcn_config_reg, config, g, 1);
	SET(ets_tcn_config_reg, config, group, group);
	SET(ets_tcn_config_reg, config, b, 1);
	SET(ets_tcn_config_reg, config, bw_allocation, share);
	rig_must(alice.drv->fn);
}

/* How many of its writes priority 0 gets done while priority 3 does 24 */
static int race(struct end *tagged, const struct end *receiver)
{
	int done = 0, plain_done = 0;

	for (int i = 0; i < 24; i++) {
		POST(&alice, RDMA_WRITE, .len = END_MEMORY / 4);
		POST(tagged, RDMA_WRITE, .to = receiver, .len = END_MEMORY / 4);
	}
	for (; done < 24; rig_run(NSEC_PER_USEC)) {
		done += !!rig_next_cqe(&tagged->send_cq);
		plain_done += !!rig_next_cqe(&alice.send_cq);
	}
	for (int i = plain_done; i < 24; i++)
		expect_sent(&alice);
	return plain_done;
}

static void classes_share_by_weight_or_strictly(void **state)
{
	struct end tagged, receiver;

	connect_pair((struct options){});
	end_create(&tagged, alice.drv, (struct options){ .address = OVER_VLAN });
	end_create(&receiver, bob.drv, (struct options){ .address = OVER_VLAN });
	end_connect(&tagged, &receiver);
	end_connect(&receiver, &tagged);
	set_class(1, 0, 20);
	set_class(3, 0, 80);
	assert_in_range(race(&tagged, &receiver), 5, 7);
	set_class(3, 1, 100);
	assert_in_range(race(&tagged, &receiver), 0, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RDMA_TEST(marks_slow_a_sender_over_ipv4),
		RDMA_TEST(marks_slow_a_sender_over_ipv6),
		RDMA_TEST(cnp_of_a_stranger_is_ignored),
		RDMA_TEST(classes_share_by_weight_or_strictly),
	};

	return cmocka_run_group_tests_name("congestion", tests, NULL, NULL);
}
