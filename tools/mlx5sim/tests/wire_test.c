// SPDX-License-Identifier: GPL-2.0
/* A port's queue, its pace, faults on the cable, and the counters that follow from them. */
#include "../fabric/transmit.h"
#include "../fw/vport.h"
#include "nic.h"

#define PPCNT 0x5008
#define FRAMES 1000

#define COUNTER(fn, group, layout, field) \
	read_counter(fn, group, 0, (struct bits){ IFC_BIT(layout, field##_high), 64 })
#define IEEE(fn, field) COUNTER(fn, 0, eth_802_3_cntrs_grp_data_layout, field)
#define RFC2863(fn, field) COUNTER(fn, 1, eth_2863_cntrs_grp_data_layout, field)
#define RFC2819(fn, field) COUNTER(fn, 2, eth_2819_cntrs_grp_data_layout, field)
#define IB(fn, field) read_counter(fn, 0x20, 0, FIELD(ib_port_cntrs_grp_data_layout, field))

static struct function *near, *far;
static struct nic_rq rq;

static void listen_at_far_end(void)
{
	near = rig_function(0, 0);
	far = rig_function(1, 0);
	nic_create_rq(&rq, rig_driver(1, 0), (struct rq_options){ .log_size = 10 });
	nic_catch_all(far, 0, rq.tir);
}

static void send_frames(u32 count, u64 destination, size_t len)
{
	u8 frame[PORT_MAX_MTU] = {};

	store_be(frame, ETH_ALEN, destination);
	for (u32 number = 0; number < count; number++) {
		store_be(frame + ETH_HLEN, 4, number);
		port_send(near->port, WHOLE_FRAME(frame, len));
	}
}

/* Send FRAMES frames, and list the numbers of those that arrive. */
static u32 run_trial(u32 numbers[FRAMES])
{
	const u8 *cqe;
	u32 count = 0;

	memset(numbers, 0, FRAMES * sizeof(*numbers));
	send_frames(FRAMES, NIC_MAC, 100);
	rig_run(2 * NSEC_PER_MSEC);
	while ((cqe = rig_next_cqe(&rq.cq)))
		numbers[count++] = load_be(nic_received(&rq, cqe) + ETH_HLEN, 4);
	nic_post_buffers(&rq, count);
	return count;
}

static int query_group(struct function *fn, u8 group, u8 priority, bool clear)
{
	u8 *reg = rig_register(PPCNT, false);

	SET(ppcnt_reg, reg, grp, group);
	SET(ppcnt_reg, reg, prio_tc, priority);
	SET(ppcnt_reg, reg, clr, clear);
	return rig_execute(fn);
}

static u64 read_counter(struct function *fn, u8 group, u8 priority, struct bits field)
{
	assert_int_equal(query_group(fn, group, priority, false), 0);
	return field_get(AT(ppcnt_reg, RIG_REGISTER, counter_set), field);
}

static void port_keeps_to_its_speed(void **state)
{
	static const u64 speeds[] = { 1, 25, 100, 400 };

	listen_at_far_end();
	for (size_t i = 0; i < ARRAY_SIZE(speeds); i++) {
		/* With the FCS, the preamble and the gap, each frame takes 10,000 bits. */
		rig_control("speed 0.0 %lu", speeds[i]);
		send_frames(100, NIC_MAC, 1226);
		assert_int_equal(nic_drain(&rq), 0);
		rig_run(100UL * 10000 / speeds[i] - 1);
		assert_int_equal(nic_drain(&rq), 99);
		rig_run(1);
		assert_int_equal(nic_drain(&rq), 1);
	}
}

static struct port_waiter waiters[3];
static char turns[16];

static void take_turn(struct port_waiter *waiter)
{
	turns[strlen(turns)] = (char)('a' + (waiter - waiters));
	while (port_has_room(near->port))
		send_frames(1, NIC_MAC, 1000);
	if (strlen(turns) < 4)
		port_wait(near->port, waiter);
}

static void waiters_take_turns(void **state)
{
	listen_at_far_end();
	for (size_t i = 0; i < ARRAY_SIZE(waiters); i++) {
		waiters[i].wake = take_turn;
		port_wait(near->port, &waiters[i]);
	}
	port_stop_waiting(&waiters[1]);
	assert_string_equal(turns, "");
	rig_settle();
	assert_string_equal(turns, "acaca");
}

static void drops_follow_the_seed(void **state)
{
	u32 first[FRAMES], again[FRAMES], count;

	listen_at_far_end();
	rig_control("fault drop 10 7");
	count = run_trial(first);
	assert_in_range(count, 870, 930);
	assert_int_equal(rig_stat("frames_dropped"), FRAMES - count);
	rig_control("fault drop 10.0 7");
	run_trial(again);
	assert_memory_equal(first, again, sizeof(first));
	rig_control("fault drop 10 8");
	run_trial(again);
	assert_memory_not_equal(first, again, sizeof(first));

	rig_control("fault drop 100");
	assert_int_equal(run_trial(again), 0);
	rig_control("fault clear");
	assert_int_equal(run_trial(again), FRAMES);
}

static void reordering_swaps_neighbours(void **state)
{
	u32 numbers[FRAMES], swaps = 0;

	listen_at_far_end();
	rig_control("fault reorder 10");
	assert_int_equal(run_trial(numbers), FRAMES);
	for (u32 i = 0; i < FRAMES; i++) {
		assert_int_equal(numbers[numbers[i]], i);
		swaps += numbers[i] == i + 1;
	}
	assert_in_range(swaps, 60, 120);

	/* A frame that none follows is late, but not lost. */
	rig_control("fault reorder 100");
	send_frames(1, NIC_MAC, 100);
	rig_run(NSEC_PER_MSEC / 2);
	assert_int_equal(nic_drain(&rq), 0);
	rig_settle();
	assert_int_equal(nic_drain(&rq), 1);
}

static void corruption_flips_one_bit_past_the_header(void **state)
{
	listen_at_far_end();
	rig_control("fault corrupt 100");
	for (int round = 0; round < 200; round++) {
		const u8 *bytes;
		int bits = 0;

		send_frames(1, 0, 100);
		rig_settle();
		bytes = nic_received(&rq, rig_next_cqe(&rq.cq));
		assert_int_equal(load_be(bytes, 7) | load_be(bytes + 7, 7), 0);
		for (int i = 0; i < 100; i++)
			bits += __builtin_popcount(bytes[i]);
		assert_int_equal(bits, 1);
	}
}

static void traffic_is_counted_at_both_ends(void **state)
{
	listen_at_far_end();
	send_frames(3, NIC_MAC, 1514);
	send_frames(2, 0x01005e000001, 124);
	send_frames(1, 0xffffffffffff, 42);
	rig_settle();

	assert_int_equal(IEEE(near, a_frames_transmitted_ok), 6);
	assert_int_equal(IEEE(near, a_octets_transmitted_ok), 3 * 1518 + 2 * 128 + 64);
	assert_int_equal(IEEE(near, a_multicast_frames_xmitted_ok), 2);
	assert_int_equal(IEEE(near, a_frames_received_ok), 0);
	assert_int_equal(IEEE(far, a_octets_received_ok), 3 * 1518 + 2 * 128 + 64);
	assert_int_equal(IEEE(far, a_broadcast_frames_received_ok), 1);
	assert_int_equal(RFC2863(far, if_in_ucast_pkts), 3);
	assert_int_equal(RFC2819(far, ether_stats_pkts64octets), 1);
	assert_int_equal(RFC2819(far, ether_stats_pkts128to255octets), 2);
	assert_int_equal(RFC2819(far, ether_stats_pkts1024to1518octets), 3);
	assert_int_equal(COUNTER(far, 0x16, phys_layer_statistical_cntrs, phy_received_bits),
			 8 * (3 * 1518 + 2 * 128 + 64));
	assert_int_equal(rig_stat("port.1.0.rx_frames"), 6);
}

static void priorities_are_counted_apart(void **state)
{
	struct frame_shape shape = { .tags = { { ETH_P_8021Q, 0xa001 } }, .payload = 38 };
	struct test_frame frame = make_frame(shape);
	struct bits octets = { IFC_BIT(eth_per_prio_grp_data_layout, rx_octets_high), 64 };

	listen_at_far_end();
	port_send(near->port, WHOLE_FRAME(frame.bytes, frame.len));
	send_frames(1, NIC_MAC, 60);
	rig_settle();
	assert_int_equal(query_group(far, 0x10, 0, true), 0);
	for (u8 priority = 0; priority < 8; priority++)
		assert_int_equal(read_counter(far, 0x10, priority, octets),
				 priority == 5 ? 100 : 0);
	assert_int_equal(query_group(far, 0x10, 8, false), STATUS_BAD_PARAMETER);
}

static void frame_that_ends_within_its_tag_is_padded(void **state)
{
	const u8 frame[ETH_HLEN] = { [ETH_HLEN - ETH_TLEN] = ETH_P_8021Q >> 8 };
	struct bits octets = { IFC_BIT(eth_per_prio_grp_data_layout, tx_octets_high), 64 };

	listen_at_far_end();
	port_send(near->port, WHOLE_FRAME(frame, sizeof(frame)));
	rig_settle();
	assert_int_equal(read_counter(near, 0x10, 0, octets), ETH_ZLEN + ETH_FCS_LEN);
}

static void vport_counts_and_clears(void **state)
{
	struct nic_sq sq;

	listen_at_far_end();
	nic_create_sq(&sq, rig_driver(0, 0), 0, true);
	nic_send_plain(&sq, make_frame((struct frame_shape){ .payload = 42 }));
	count_rdma(far, RX, (const u8 *)"\x33\x33\0\0\0\1", 196);

	rig_command(MLX5_CMD_OP_QUERY_VPORT_COUNTER);
	rig_must(near);
	assert_int_equal(GET(query_vport_counter_out, rig.out, transmitted_eth_unicast.octets),
			 100);
	SET(query_vport_counter_in, rig.in, clear, 1);
	rig_must(far);
	assert_int_equal(GET(query_vport_counter_out, rig.out, received_eth_unicast.packets), 1);
	assert_int_equal(GET(query_vport_counter_out, rig.out, received_ib_multicast.octets), 200);
	rig_must(far);
	assert_int_equal(GET(query_vport_counter_out, rig.out, received_eth_unicast.packets), 0);
}

static void mtu_applies_at_each_end(void **state)
{
	listen_at_far_end();
	send_frames(1, NIC_MAC, 1518);
	send_frames(1, NIC_MAC, 1519);
	rig_settle();
	assert_int_equal(nic_drain(&rq), 1);
	assert_int_equal(IB(near, port_xmit_discards), 1);

	nic_set_mtu(near, PORT_MAX_MTU);
	send_frames(1, NIC_MAC, 1519);
	rig_settle();
	assert_int_equal(nic_drain(&rq), 0);
	assert_int_equal(IEEE(far, a_frame_too_long_errors), 1);

	nic_set_mtu(far, PORT_MAX_MTU);
	send_frames(1, NIC_MAC, PORT_MAX_MTU - ETH_FCS_LEN);
	rig_settle();
	assert_int_equal(nic_drain(&rq), 1);
}

static void pulled_cable_discards(void **state)
{
	listen_at_far_end();
	send_frames(5, NIC_MAC, 100);
	rig_control("link 1.0 down");
	rig_settle();
	assert_int_equal(nic_drain(&rq), 0);
	assert_int_equal(RFC2863(near, if_out_discards), 5);
	assert_int_equal(IB(near, link_downed_counter), 1);
	assert_int_equal(IB(far, link_downed_counter), 1);
	assert_int_equal(IB(rig_function(0, 1), link_downed_counter), 0);
}

static void bad_fcs_is_an_error(void **state)
{
	listen_at_far_end();
	rig_control("fault bad-fcs 100");
	send_frames(4, NIC_MAC, 100);
	rig_settle();
	assert_int_equal(nic_drain(&rq), 0);
	assert_int_equal(IEEE(far, a_frame_check_sequence_errors), 4);
	assert_int_equal(IEEE(far, a_frames_received_ok), 0);
	assert_int_equal(IB(far, symbol_error_counter), 4);
	assert_int_equal(IB(far, port_rcv_errors), 4);
}

static void narrow_counter_sticks_until_its_group_is_cleared(void **state)
{
	struct bits events = FIELD(phys_layer_cntrs, link_down_events);

	listen_at_far_end();
	rig_control("counter 0.0 link_downed 254");
	for (int i = 0; i < 3; i++) {
		rig_control("link 0.0 down");
		rig_control("link 0.0 up");
		assert_int_equal(IB(near, link_downed_counter), 255);
	}
	assert_int_equal(query_group(near, 0x20, 0, true), 0);
	assert_int_equal(AT(ppcnt_reg, RIG_REGISTER, counter_set)[3], 255);
	assert_int_equal(IB(near, link_downed_counter), 0);
	assert_int_equal(read_counter(near, 0x12, 0, events), 3);
	rig_control("link 0.0 down");
	assert_int_equal(IB(near, link_downed_counter), 1);
}

static void each_name_sets_its_own_field(void **state)
{
	static const struct {
		const char *name;
		struct bits field;
	} rows[] = {
		{ "symbol_error", { 0x00, 16 } },
		{ "link_error_recovery", { 0x10, 8 } },
		{ "link_downed", { 0x18, 8 } },
		{ "port_rcv_errors", { 0x20, 16 } },
		{ "port_rcv_remote_physical_errors", { 0x30, 16 } },
		{ "port_rcv_switch_relay_errors", { 0x40, 16 } },
		{ "port_xmit_discards", { 0x50, 16 } },
		{ "port_xmit_constraint_errors", { 0x60, 8 } },
		{ "port_rcv_constraint_errors", { 0x68, 8 } },
		{ "local_link_integrity_errors", { 0x78, 4 } },
		{ "excessive_buffer_overrun_errors", { 0x7c, 4 } },
		{ "VL15_dropped", { 0x90, 16 } },
		{ "port_xmit_wait", { 0x120, 32 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		rig_control("counter 1.1 %s %zu", rows[i].name, i + 1);
		assert_non_null(strstr(rig_try_control("counter 1.1 %s %llu", rows[i].name,
						       BIT_ULL(rows[i].field.width)),
				       "holds 0 to"));
	}
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		assert_int_equal(read_counter(rig_function(1, 1), 0x20, 0, rows[i].field), i + 1);
}

static void fault_refuses_one_group_of_one_card(void **state)
{
	listen_at_far_end();
	rig_control("fault refuse-ppcnt 0 0x20");
	assert_int_not_equal(query_group(near, 0x20, 0, false), 0);
	assert_int_equal(query_group(near, 0, 0, false), 0);
	assert_int_equal(query_group(far, 0x20, 0, false), 0);
	rig_control("fault refuse-ppcnt 0");
	assert_int_not_equal(query_group(near, 0, 0, false), 0);
	rig_control("fault clear");
	assert_int_equal(query_group(near, 0x20, 0, false), 0);
	assert_int_equal(query_group(near, 0x21, 0, false), STATUS_BAD_PARAMETER);
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		RIG_TEST(port_keeps_to_its_speed),
		RIG_TEST(waiters_take_turns),
		RIG_TEST(drops_follow_the_seed),
		RIG_TEST(reordering_swaps_neighbours),
		RIG_TEST(corruption_flips_one_bit_past_the_header),
		RIG_TEST(traffic_is_counted_at_both_ends),
		RIG_TEST(priorities_are_counted_apart),
		RIG_TEST(frame_that_ends_within_its_tag_is_padded),
		RIG_TEST(vport_counts_and_clears),
		RIG_TEST(mtu_applies_at_each_end),
		RIG_TEST(pulled_cable_discards),
		RIG_TEST(bad_fcs_is_an_error),
		RIG_TEST(narrow_counter_sticks_until_its_group_is_cleared),
		RIG_TEST(each_name_sets_its_own_field),
		RIG_TEST(fault_refuses_one_group_of_one_card),
	};

	return cmocka_run_group_tests_name("wire", tests, NULL, NULL);
}
