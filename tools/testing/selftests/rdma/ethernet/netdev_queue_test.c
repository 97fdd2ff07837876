// SPDX-License-Identifier: GPL-2.0
/* The netdev's queues: frames of all sizes, changes of settings, and failures. */
#include "../lib/cards.h"
#include "../lib/devlink.h"
#include "../lib/ethernet.h"
#include "../lib/harness.h"
#include "../lib/klog.h"
#include "../lib/model.h"
#include "../lib/netdev.h"
#include "../lib/sweep.h"
#include "../lib/text.h"
#include "../lib/wait.h"

static int near, far;

static void open_ends(void)
{
	connect_ends();
	near = open_packet_socket(NEAR, TEST_ETHERTYPE);
	far = open_packet_socket(FAR, TEST_ETHERTYPE);
}

static void send_across(size_t len)
{
	const struct frame *frame = test_frame(BROADCAST, NO_VLAN, len);

	send_frame(near, frame);
	expect_frame(far, frame);
}

static long link_stat(const char *netdev, const char *name)
{
	return atol(net_attr(netdev, format("statistics/%s", name)));
}

static int set_rings(const char *netdev, uint32_t entries)
{
	struct ethtool_ringparam rings = { ETHTOOL_SRINGPARAM, .rx_pending = entries,
					   .tx_pending = entries };

	return ethtool(netdev, &rings);
}

TEST(netdev_carries_frames_of_every_shape)
{
	static const int mtus[] = { 1500, 3000, 5000, 9000, 1500 };
	/* Where one receive buffer ends and the next begins */
	static const size_t edges[] = { 60, 1664, 3712, 5760, 7808 };

	open_ends();
	for (size_t i = 0; i < ARRAY_SIZE(mtus); i++) {
		set_mtu(NEAR, mtus[i]);
		set_mtu(FAR, mtus[i]);
		send_across(mtus[i] + ETH_HLEN);
		for (size_t j = 0; j < ARRAY_SIZE(edges) && edges[j] < (size_t)mtus[i]; j++) {
			send_across(edges[j]);
			send_across(edges[j] + 1);
		}
	}

	/* All of this one is inline, and the card pads it. */
	send_frame(near, test_frame(BROADCAST, NO_VLAN, ETH_HLEN + 1));
	assert_int_equal(receive_frame(far)->len, ETH_ZLEN);
}

TEST(netdev_drops_frames_beyond_its_mtu)
{
	open_ends();
	set_mtu(NEAR, 9000);
	send_frame(near, test_frame(BROADCAST, NO_VLAN, 1600));
	send_across(100);
	assert_int_equal(ethtool_stat(FAR, "rx_oversize_pkts_phy"), 1);
}

TEST(netdev_rings_wrap)
{
	struct ethtool_ringparam rings = { ETHTOOL_GRINGPARAM };
	struct ethtool_channels one = { ETHTOOL_SCHANNELS, .combined_count = 1 };

	open_ends();
	assert_int_equal(set_rings(NEAR, 255), EINVAL);
	assert_int_equal(set_rings(NEAR, 257), 0);
	assert_int_equal(ethtool(NEAR, &rings), 0);
	assert_int_equal(rings.tx_pending, 512);
	assert_int_equal(set_rings(NEAR, 256), 0);
	assert_int_equal(set_rings(FAR, 256), 0);
	assert_int_equal(ethtool(NEAR, &one), 0);

	for (int i = 0; i < 600; i++)
		send_across(100);
	assert_string_equal(net_attr(NEAR, "statistics/tx_packets"), "600");
	assert_string_equal(net_attr(NEAR, "statistics/tx_bytes"), "60000");
	assert_string_equal(net_attr(FAR, "statistics/rx_packets"), "600");
	assert_string_equal(net_attr(FAR, "statistics/rx_bytes"), "60000");
	wait_until(net_attr_is(NEAR, "queues/tx-0/byte_queue_limits/inflight", "0"));
}

TEST(netdev_moderation_holds_interrupts_only_for_a_while)
{
	struct ethtool_coalesce wanted = { ETHTOOL_SCOALESCE, 4096, 1000 };
	struct ethtool_coalesce got = { ETHTOOL_GCOALESCE };

	open_ends();
	assert_int_equal(ethtool(FAR, &wanted), ERANGE);
	wanted.rx_coalesce_usecs = 4095;
	assert_int_equal(ethtool(FAR, &wanted), 0);
	assert_int_equal(ethtool(FAR, &got), 0);
	assert_int_equal(got.rx_coalesce_usecs, 4095);
	assert_int_equal(got.rx_max_coalesced_frames, 1000);
	send_across(100);
}

/* Without completions, first BQL and then the ring must stop the queue. */
TEST(netdev_stalled_queue_stops_times_out_and_recovers)
{
	struct ethtool_channels one = { ETHTOOL_SCHANNELS, .combined_count = 1 };
	int room = 8 << 20;

	open_ends();
	assert_int_equal(ethtool(NEAR, &one), 0);
	assert_int_equal(set_rings(NEAR, 256), 0);
	assert_int_equal(setsockopt(near, SOL_SOCKET, SO_SNDBUFFORCE, &room, sizeof(room)), 0);
	/* BQL takes up a new limit at a completion. Until then it has that of earlier traffic. */
	write_text("/sys/class/net/" NEAR "/queues/tx-0/byte_queue_limits/limit_max", "0");
	send_across(100);
	wait_until(net_attr_is(NEAR, "queues/tx-0/byte_queue_limits/inflight", "0"));
	model("fault stall-sq");
	send_frame(near, test_frame(BROADCAST, NO_VLAN, 100));
	send_frame(near, test_frame(BROADCAST, NO_VLAN, 100));
	assert_string_equal(net_attr(NEAR, "queues/tx-0/byte_queue_limits/inflight"), "100");
	wait_until(ethtool_stat(NEAR, "recoveries") == 1);
	assert_int_equal(receive_frame(far)->len, 100);
	assert_string_equal(net_attr(NEAR, "queues/tx-0/tx_timeout"), "1");

	write_text("/sys/class/net/" NEAR "/queues/tx-0/byte_queue_limits/limit_max", "max");
	write_text("/sys/class/net/" NEAR "/queues/tx-0/byte_queue_limits/limit_min", "max");
	send_across(100);
	wait_until(net_attr_is(NEAR, "queues/tx-0/byte_queue_limits/inflight", "0"));
	model("fault stall-sq");
	for (int i = 0; i < 300; i++)
		send_frame(near, test_frame(BROADCAST, NO_VLAN, 100));
	assert_int_equal(ethtool_stat(NEAR, "tx_queue_stopped"), 1);
	assert_in_range(ethtool_stat(NEAR, "tx_packets"), 240, 4 + 256);
}

TEST(netdev_recovers_from_a_failed_send)
{
	long errors;

	open_ends();
	errors = link_stat(NEAR, "tx_errors");
	model("fault fail-sq");
	send_frame(near, test_frame(BROADCAST, NO_VLAN, 100));
	wait_until(ethtool_stat(NEAR, "recoveries") == 1);
	send_across(200);
	assert_int_equal(link_stat(NEAR, "tx_errors"), errors + 1);
	assert_int_equal(kernel_log_count(NEAR ": send queue"), 1);
}

TEST(netdev_survives_lost_interrupts)
{
	open_ends();
	model("fault lose-interrupt all");
	send_across(100);
	send_across(100);
}

static int try_to_set_up(const char *netdev)
{
	return try_write_text(format("/sys/class/net/%s/flags", netdev), "0x1003");
}

TEST(netdev_open_unwinds_from_refused_commands)
{
	int step, survived = 0;
	long objects;

	connect_ends();
	set_up(NEAR, false);
	objects = model_objects();
	expect_model_complaints();
	for (step = 1;; step = next_step(step, 7)) {
		int err;

		refuse_command(step);
		err = try_to_set_up(NEAR);
		if (!command_was_refused())
			break;
		/* An open can do without the port's L2 table, and asks again about the link. */
		if (!err) {
			wait_until(net_attr_is(NEAR, "operstate", "up"));
			survived++;
			set_up(NEAR, false);
		}
		assert_int_equal(model_objects(), objects);
	}
	assert_in_range(step, 50, 90);
	assert_in_range(survived, 0, 3);
	open_ends();
	send_across(100);
}

TEST(netdev_keeps_its_queues_for_an_mtu_that_fits_them)
{
	long queues;

	open_ends();
	queues = model_stat("commands.CREATE_RQ");
	set_mtu(NEAR, 1600);
	set_mtu(FAR, 1600);
	assert_int_equal(model_stat("commands.CREATE_RQ"), queues);
	send_across(1614);
}

TEST(netdev_change_that_fails_leaves_it_working)
{
	static const char *const commands[] = {
		"CREATE_CQ 1 3", "CREATE_SQ",  "MODIFY_SQ",  "CREATE_RQ",
		"MODIFY_RQ",	 "ACCESS_REG", "MODIFY_RQT", "MODIFY_NIC_VPORT_CONTEXT",
	};
	long objects;

	open_ends();
	set_mtu(NEAR, 9000);
	objects = model_objects();
	expect_model_complaints();
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		model("fault refuse %s", commands[i]);
		assert_int_equal(try_write_text("/sys/class/net/" FAR "/mtu", "9000"), EIO);
		assert_string_equal(net_attr(FAR, "mtu"), "1500");
		assert_int_equal(model_objects(), objects);
		send_frame(near, test_frame(BROADCAST, NO_VLAN, 1600));
		send_across(1514);
	}
}

TEST(netdev_counters_of_the_card_match_the_traffic)
{
	static const struct {
		const char *netdev, *name;
		uint64_t rise;
	} counters[] = {
		{ NEAR, "tx_packets_phy", 3 },
		{ NEAR, "tx_bytes_phy", 100 + 100 + 1000 + 3 * ETH_FCS_LEN },
		{ NEAR, "tx_broadcast_phy", 1 },
		{ NEAR, "tx_vport_unicast_packets", 2 },
		{ NEAR, "tx_prio0_packets", 2 },
		{ NEAR, "tx_prio5_packets", 1 },
		{ FAR, "rx_packets_phy", 3 },
		{ FAR, "rx_65_to_127_bytes_phy", 2 },
		{ FAR, "rx_512_to_1023_bytes_phy", 1 },
		{ FAR, "rx_vport_broadcast_packets", 1 },
		{ FAR, "rx_vport_rdma_unicast_packets", 0 },
		{ FAR, "rx_prio5_bytes", 100 + ETH_FCS_LEN },
		{ FAR, "link_down_events_phy", 1 },
	};

	open_ends();
	send_frame(near, test_frame(mac_of(FAR), NO_VLAN, 100));
	send_frame(near, test_frame(mac_of(FAR), 5 << 13, 100));
	receive_frame(far);
	receive_frame(far);
	send_across(1000);
	cable(0, false);
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
		if (ethtool_stat(counters[i].netdev, counters[i].name) != counters[i].rise)
			fail_msg("%s did not rise by %lu", counters[i].name, counters[i].rise);
}

TEST(netdev_counters_that_firmware_refuses_cost_one_log_line)
{
	uint64_t port, vport;

	open_ends();
	send_across(100);
	port = ethtool_stat(NEAR, "tx_packets_phy");
	vport = ethtool_stat(NEAR, "tx_vport_broadcast_packets");

	expect_logged_refusals();
	model("fault refuse-ppcnt 0");
	for (int i = 1; i <= 5; i++) {
		send_across(100);
		assert_int_equal(ethtool_stat(NEAR, "tx_packets_phy"), port);
		assert_int_equal(ethtool_stat(NEAR, "tx_vport_broadcast_packets"), vport + i);
	}
	assert_int_equal(kernel_log_count("cannot read"), 1);
	assert_int_equal(kernel_log_count("ACCESS_REG"), 0);
	model("fault clear");
	assert_int_equal(ethtool_stat(NEAR, "tx_packets_phy"), port + 5);
}

/*
 * Without interrupts the RQ is not refilled. The socket bypasses the qdisc, so that it can go on
 * sending.
 */
static void overrun_far_end(void)
{
	int on = 1, room = 1 << 24;

	must(set_rings(FAR, 256));
	must(setsockopt(near, SOL_PACKET, PACKET_QDISC_BYPASS, &on, sizeof(on)));
	must(setsockopt(near, SOL_SOCKET, SO_SNDBUFFORCE, &room, sizeof(room)));
	model("fault lose-interrupt all");
	for (int i = 0; i < 900; i++)
		send_frame(near, test_frame(BROADCAST, NO_VLAN, 60));
	model("fault clear");
}

TEST(netdev_standard_statistics_have_the_cards_errors)
{
	long crc, length, all, missed, aborted, sent_badly;

	open_ends();
	/* open_ends() has read both cards' counters with ethtool, so these are up to date. */
	crc = link_stat(FAR, "rx_crc_errors");
	length = link_stat(FAR, "rx_length_errors");
	all = link_stat(FAR, "rx_errors");
	missed = link_stat(FAR, "rx_missed_errors");
	aborted = link_stat(NEAR, "tx_aborted_errors");
	sent_badly = link_stat(NEAR, "tx_errors");

	model("fault bad-fcs 100");
	for (int i = 0; i < 3; i++)
		send_frame(near, test_frame(BROADCAST, NO_VLAN, 100));
	wait_until(link_stat(FAR, "rx_crc_errors") == crc + 3);
	model("fault clear");
	set_mtu(NEAR, 9000);
	send_frame(near, test_frame(BROADCAST, NO_VLAN, 1600));
	wait_until(link_stat(FAR, "rx_length_errors") == length + 1);
	assert_int_equal(link_stat(FAR, "rx_errors"), all + 4);

	overrun_far_end();
	wait_until(link_stat(FAR, "rx_missed_errors") > missed);
	wait_until(link_stat(FAR, "rx_missed_errors") - missed ==
		   (long)ethtool_stat(FAR, "rx_out_of_buffer"));

	/* The card drops what is sent before the driver knows that the link is gone. */
	model("fault hold QUERY_VPORT_STATE all");
	model("link 0.0 down");
	send_frame(near, test_frame(BROADCAST, NO_VLAN, 100));
	wait_until(link_stat(NEAR, "tx_aborted_errors") == aborted + 1);
	assert_int_equal(link_stat(NEAR, "tx_errors"), sent_badly + 1);
	model("fault clear");

	/* A reset clears some of the card's counters, and none of these. */
	missed = link_stat(FAR, "rx_missed_errors");
	write_text(DRIVER_DIR FAR_PF "/reset", "1");
	wait_until(diagnosis_has(FAR_PF, "running"));
	ethtool_stat(FAR, "rx_out_of_buffer");
	assert_int_equal(link_stat(FAR, "rx_missed_errors"), missed);
	assert_int_equal(link_stat(FAR, "rx_errors"), all + 4);
}

TEST(netdev_statistics_do_not_wait_for_slow_firmware)
{
	open_ends();
	send_across(100);
	assert_int_equal(ethtool_stat(NEAR, "tx_packets_phy"), 1);
	model("fault hold ACCESS_REG all");
	send_across(100);
	for (int i = 0; i < 3; i++) {
		assert_int_equal(ethtool_stat(NEAR, "tx_packets_phy"), 1);
		assert_int_equal(ethtool_stat(NEAR, "tx_packets"), 2);
		link_stat(NEAR, "rx_errors");
	}
	assert_int_equal(kernel_log_count("timed out"), 0);
	model("fault clear");
	wait_until(ethtool_stat(NEAR, "tx_packets_phy") == 2);
}
