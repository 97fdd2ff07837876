// SPDX-License-Identifier: GPL-2.0
/* Which frames the netdev accepts. A packet socket sees all that the card lets through. */
#include "../lib/ethernet.h"
#include "../lib/raw.h"
#include "../lib/harness.h"
#include "../lib/klog.h"
#include "../lib/model.h"
#include "../lib/netdev.h"
#include "../lib/wait.h"

#define GROUP 0x01005e010203ULL
#define OTHER_GROUP 0x01005e040506ULL

/* The model takes 128 of each. */
#define TOO_MANY 130

static int near, far;

static void open_ends(void)
{
	connect_ends();
	near = open_packet_socket(NEAR, TEST_ETHERTYPE);
	far = open_packet_socket(FAR, TEST_ETHERTYPE);
}

static bool accepts(uint64_t address)
{
	return gets_through(near, far, address, NO_VLAN);
}

static bool accepts_vlan(int vlan)
{
	return gets_through(near, far, mac_of(FAR), vlan);
}

TEST(netdev_filters_unicast)
{
	uint64_t own = mac_of(FAR);

	open_ends();
	assert_true(accepts(own));
	assert_false(accepts(OTHER_MAC));

	set_membership(far, FAR, PACKET_MR_UNICAST, OTHER_MAC, true);
	wait_until(accepts(OTHER_MAC));
	assert_false(accepts(OTHER_MAC + 1));
	assert_false(accepts(OTHER_MAC + (1ULL << 32)));
	set_membership(far, FAR, PACKET_MR_UNICAST, OTHER_MAC, false);
	wait_until(!accepts(OTHER_MAC));

	set_mac(FAR, OTHER_MAC);
	assert_true(accepts(OTHER_MAC));
	assert_false(accepts(own));
}

TEST(netdev_filters_multicast)
{
	open_ends();
	assert_false(accepts(GROUP));
	set_membership(far, FAR, PACKET_MR_MULTICAST, GROUP, true);
	wait_until(accepts(GROUP));
	assert_false(accepts(OTHER_GROUP));

	set_membership(far, FAR, PACKET_MR_ALLMULTI, 0, true);
	wait_until(accepts(OTHER_GROUP));
	assert_false(accepts(OTHER_MAC));
	set_membership(far, FAR, PACKET_MR_ALLMULTI, 0, false);
	wait_until(!accepts(OTHER_GROUP));
	assert_true(accepts(GROUP));
	assert_true(ethtool_stat(FAR, "rx_multicast") >= 3);
}

TEST(netdev_promiscuous_takes_any_address_and_vlan)
{
	open_ends();
	set_membership(far, FAR, PACKET_MR_PROMISC, 0, true);
	wait_until(gets_through(near, far, OTHER_MAC, 7));
	assert_true(accepts(GROUP));
	set_membership(far, FAR, PACKET_MR_PROMISC, 0, false);
	wait_until(!accepts(OTHER_MAC) && !accepts_vlan(7));
}

TEST(netdev_with_too_many_addresses_takes_all)
{
	open_ends();
	for (int i = 0; i < TOO_MANY; i++)
		set_membership(far, FAR, PACKET_MR_MULTICAST, GROUP + i, true);
	wait_until(accepts(OTHER_GROUP));
	assert_false(accepts(OTHER_MAC));

	for (int i = 20; i < TOO_MANY; i++)
		set_membership(far, FAR, PACKET_MR_MULTICAST, GROUP + i, false);
	wait_until(!accepts(OTHER_GROUP) && !accepts(GROUP + 20));
	for (int i = 0; i < 20; i++)
		assert_true(accepts(GROUP + i));
}

TEST(netdev_filters_vlans)
{
	open_ends();
	assert_false(accepts_vlan(7));
	assert_true(accepts_vlan(5 << 13));

	set_vlan(FAR, 7, true);
	set_up(FAR ".7", true);
	assert_true(accepts_vlan(7));
	assert_false(accepts_vlan(8));
	assert_false(gets_through(near, far, OTHER_MAC, 7));

	set_feature(FAR, "rx-vlan-filter", false);
	assert_true(accepts_vlan(8));
	set_feature(FAR, "rx-vlan-filter", true);
	assert_false(accepts_vlan(8));
	assert_true(accepts_vlan(7));

	set_vlan(FAR, 7, false);
	assert_false(accepts_vlan(7));
}

TEST(netdev_filter_that_firmware_refuses_is_tried_again)
{
	open_ends();
	expect_logged_refusals();
	model("fault refuse SET_FLOW_TABLE_ENTRY");
	set_membership(far, FAR, PACKET_MR_MULTICAST, GROUP, true);
	wait_until(accepts(GROUP));
	assert_int_equal(kernel_log_count("SET_FLOW_TABLE_ENTRY failed"), 1);
}

/* A raw QP turns the vport's loopback on, and from then on only its TIRs protect the netdev. */
TEST(netdev_never_hears_itself_beside_a_raw_qp)
{
	struct ethtool_channels one = { ETHTOOL_SCHANNELS, .combined_count = 1 };
	const struct frame *marker = test_frame(BROADCAST, NO_VLAN, 60);
	struct raw_endpoint a, b;

	assert_int_equal(model_stat("port.0.0.local_loopback"), 0);
	raw_open_pair(&a, &b);
	assert_int_equal(model_stat("port.0.0.local_loopback"), 1);
	must(ethtool(NEAR, &one));
	near = open_packet_socket(NEAR, TEST_ETHERTYPE);
	far = open_packet_socket(FAR, TEST_ETHERTYPE);
	send_frame(near, test_frame(BROADCAST, NO_VLAN, 100));
	receive_frame(far);
	send_frame(far, marker);
	expect_frame(near, marker);
}
