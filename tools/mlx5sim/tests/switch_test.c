// SPDX-License-Identifier: GPL-2.0
/* The switch between the rig's four ports, and cables that are impaired */
#include <linux/if_bonding.h>

#include "../base/timer.h"
#include "../fabric/frame.h"
#include "../fabric/transmit.h"
#include "../switch/switch.h"
#include "rdma.h"

#define SENDERS 9 /* on three ports */
#define WRITES 4
#define BROADCAST_ADDRESS 0xffffffffffff
#define ADDRESS(n) (0x020000001000 + (n))
#define LACPDU_SIZE 124
#define AT_ACTOR_STATE 32

static struct port *port_at(unsigned int n)
{
	return sim_pf(rig.sim, n)->port;
}

static int switch_setup(void **state)
{
	rdma_setup(state);
	switch_create(rig.sim);
	return 0;
}

#define SWITCH_TEST(test) cmocka_unit_test_setup_teardown(test, switch_setup, rig_teardown)

/* Returns a hexadecimal digit for each port, in their order: how often it got the frame. */
static u32 deliveries(unsigned int from, const u8 *frame, size_t len)
{
	u32 before = 0, after = 0;

	for (unsigned int n = 0; n < 4; n++)
		before = before * 16 + port_at(n)->counters.now.good[RX].all.packets;
	port_send(port_at(from), WHOLE_FRAME(frame, len));
	rig_settle();
	for (unsigned int n = 0; n < 4; n++)
		after = after * 16 + port_at(n)->counters.now.good[RX].all.packets;
	return after - before;
}

static u32 send_from(unsigned int from, u64 source, u64 destination, u16 vlan)
{
	u8 frame[ETH_ZLEN] = {};

	store_be(frame, ETH_ALEN, destination);
	store_be(frame + ETH_ALEN, ETH_ALEN, source);
	store_be(frame + ETHERTYPE_OFFSET, VLAN_TAG_SIZE, vlan ? (u32)ETH_P_8021Q << 16 | vlan : 0);
	return deliveries(from, frame, sizeof(frame));
}

static void addresses_are_learnt_in_each_vlan(void **state)
{
	assert_int_equal(send_from(0, ADDRESS(0), ADDRESS(2), 0), 0x0111);
	assert_int_equal(send_from(2, ADDRESS(2), ADDRESS(0), 0), 0x1000);
	assert_int_equal(send_from(2, ADDRESS(2), ADDRESS(0), 7), 0x1101);
	assert_int_equal(send_from(3, ADDRESS(0), 0x01005e000001, 0), 0x1110);
	assert_int_equal(send_from(2, ADDRESS(2), ADDRESS(0), 0), 0x0001);
	assert_int_equal(send_from(2, ADDRESS(2), 0x0180c200000e, 0), 0);

	rig_control("switch vlans 0.1 5-6,8");
	assert_non_null(strstr(rig_try_control("switch vlans 0.1 7,4095"), "1 to 4094"));
	assert_int_equal(send_from(2, ADDRESS(2), BROADCAST_ADDRESS, 7), 0x1001);
	assert_int_equal(send_from(2, ADDRESS(2), BROADCAST_ADDRESS, 6), 0x1101);
	assert_int_equal(send_from(1, ADDRESS(1), BROADCAST_ADDRESS, 7), 0);
}

static void expect_card_0_bonded(void)
{
	u32 used = 0;

	assert_int_equal(send_from(0, ADDRESS(0), BROADCAST_ADDRESS, 0), 0x0011);
	for (int i = 0; i < 8; i++) {
		u32 got = send_from(2, ADDRESS(16 + i), ADDRESS(0), 0);

		assert_true(got == 0x1000 || got == 0x0100);
		used |= got;
	}
	assert_int_equal(used, 0x1100);
	rig_control("link 0.0 down");
	assert_int_equal(send_from(2, ADDRESS(2), ADDRESS(0), 0), 0x0100);
	assert_int_equal(send_from(2, ADDRESS(2), BROADCAST_ADDRESS, 0), 0x0101);
	rig_control("link 0.0 up");
}

static void static_bond_is_one_port(void **state)
{
	rig_control("switch bond 0 on");
	expect_card_0_bonded();
}

static u32 send_lacpdu(unsigned int from, u8 actor_state)
{
	u8 frame[LACPDU_SIZE] = { 1, 0x80, 0xc2, 0, 0, 2, 2, 0, 0, 0, 0, 1, 0x88, 9, 1, 1 };

	frame[AT_ACTOR_STATE] = actor_state;
	return deliveries(from, frame, sizeof(frame));
}

static void lacp_bonds_ports_while_it_is_spoken(void **state)
{
	assert_int_equal(send_lacpdu(0, LACP_STATE_AGGREGATION), 0x1000);
	assert_int_equal(send_from(2, ADDRESS(2), BROADCAST_ADDRESS, 0), 0x0101);
	for (int port = 0; port < 2; port++)
		send_lacpdu(port, LACP_STATE_SYNCHRONIZATION | LACP_STATE_COLLECTING);
	expect_card_0_bonded();
	rig_run(5 * NSEC_PER_SEC);
	assert_int_equal(send_from(0, ADDRESS(0), BROADCAST_ADDRESS, 0), 0x0111);
}

/* Returns how often the senders had to go back. */
static u64 incast(void)
{
	struct end senders[SENDERS], receivers[SENDERS];
	u64 retries = 0;

	for (int i = 0; i < SENDERS; i++) {
		end_create(&senders[i], rig_driver((i % 3 + 1) / 2, (i % 3 + 1) % 2),
			   (struct options){});
		end_create(&receivers[i], rig_driver(0, 0), (struct options){});
		end_connect(&senders[i], &receivers[i]);
		end_connect(&receivers[i], &senders[i]);
		memset(senders[i].memory, i + 1, END_MEMORY);
		POST(&senders[i], RDMA_WRITE, .to = &receivers[i]);
		expect_sent(&senders[i]);
	}
	for (int i = 0; i < SENDERS * WRITES; i++)
		POST(&senders[i % SENDERS], RDMA_WRITE, .to = &receivers[i % SENDERS],
		     .len = END_MEMORY);
	for (int i = 0; i < SENDERS * WRITES; i++)
		expect_sent(&senders[i % SENDERS]);
	for (int i = 0; i < SENDERS; i++) {
		assert_memory_equal(receivers[i].memory, senders[i].memory, END_MEMORY);
		retries += END_COUNT(&senders[i], packet_seq_err);
		retries += END_COUNT(&senders[i], local_ack_timeout_err);
	}
	return retries;
}

static void full_queue_drops_unless_it_marks(void **state)
{
	u64 retries, drops;

	rig_control("switch ecn off");
	retries = incast();
	drops = rig_stat("port.0.0.switch_drops");
	assert_true(retries && drops);
	assert_int_equal(rig_stat("port.0.0.switch_marks") + rig_stat("port.0.1.switch_pauses"), 0);

	rig_control("switch ecn on");
	assert_in_range(incast(), 0, retries * 2 / 3);
	assert_in_range(rig_stat("port.0.0.switch_drops") - drops, 0, drops * 2 / 3);
}

static void lossless_queue_pauses_both_ways(void **state)
{
	rig_control("switch ecn off");
	for (unsigned int n = 0; n < 4; n++) {
		port_at(n)->pause = (struct pause){ .pfc = { BIT(0), BIT(0) } };
		buffers_follow_pause(port_at(n));
	}
	assert_int_equal(incast(), 0);
	assert_true(port_at(1)->counters.now.good[RX].pauses);
	rig_control("fault slow-host 0.0 10000");
	assert_int_equal(incast(), 0);
	assert_true(port_at(0)->counters.now.good[TX].pauses);
	assert_int_equal(rig_stat("port.0.0.switch_drops"), 0);
}

static u64 us_to_write(u32 len)
{
	u64 start = time_now();

	POST(&alice, RDMA_WRITE, .len = len);
	while (!rig_next_cqe(&alice.send_cq))
		rig_run(NSEC_PER_USEC);
	return (time_now() - start) / NSEC_PER_USEC;
}

static void cable_has_a_delay_and_a_rate(void **state)
{
	static const char *const bad[] = { "delay 200",	 "delay 11s",	 "rate 100",
					   "rate 0G",	 "loss 101",	 "loss 1 delay",
					   "jitter 1ms", "clear loss 1", "delay -1us" };

	connect_pair((struct options){});
	rig_control("impair 1.0 DELAY 0.2ms");
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_non_null(strstr(rig_try_control("impair 1.0 %s", bad[i]), "error: "));
	assert_in_range(us_to_write(8), 400, 405);
	rig_control("impair 1.0 rate 1Gbit/s");
	assert_in_range(us_to_write(END_MEMORY), 7000, 10000);
	rig_control("impair 1.0 clear");
	assert_in_range(us_to_write(END_MEMORY), 80, 100);
}

static u64 pattern_of_losses(int seed)
{
	u64 pattern = 0;

	rig_control("impair 0.0 loss 25%% seed %d", seed);
	for (int i = 0; i < 64; i++)
		pattern = pattern << 1 | !send_from(0, ADDRESS(0), BROADCAST_ADDRESS, 0);
	assert_in_range(__builtin_popcountll(pattern), 8, 24);
	assert_true(send_from(1, ADDRESS(1), BROADCAST_ADDRESS, 0) & 1);
	return pattern;
}

static void losses_follow_their_seed(void **state)
{
	u64 first = pattern_of_losses(5);

	assert_int_not_equal(pattern_of_losses(6), first);
	assert_int_equal(pattern_of_losses(5), first);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SWITCH_TEST(addresses_are_learnt_in_each_vlan),
		SWITCH_TEST(static_bond_is_one_port),
		SWITCH_TEST(lacp_bonds_ports_while_it_is_spoken),
		SWITCH_TEST(full_queue_drops_unless_it_marks),
		SWITCH_TEST(lossless_queue_pauses_both_ways),
		SWITCH_TEST(cable_has_a_delay_and_a_rate),
		{ "cable_between_cards_has_them_too", cable_has_a_delay_and_a_rate, rdma_setup,
		  rig_teardown },
		RDMA_TEST(losses_follow_their_seed),
	};

	return cmocka_run_group_tests_name("switch", tests, NULL, NULL);
}
