// SPDX-License-Identifier: GPL-2.0
/* Two cards, each in an 802.3ad bond, that negotiate over their cables. */
#include "ethernet.h"

static void add_lacp_bond(const char *bond, const char *first, const char *second)
{
	write_text("/sys/class/net/bonding_masters", format("+%s", bond));
	bond_set(bond, "mode", "802.3ad");
	bond_set(bond, "miimon", "100");
	bond_set(bond, "lacp_rate", "fast");
	set_up(bond, true);
	bond_set(bond, "slaves", format("+%s", first));
	bond_set(bond, "slaves", format("+%s", second));
}

static void expect_traffic(void)
{
	const struct frame *frame = test_frame(address_of("bond1"), NO_VLAN, 100);
	int far = open_tap("bond1", TEST_ETHERTYPE);

	send_frame(open_tap("bond0", TEST_ETHERTYPE), frame);
	expect_frame(far, frame);
}

TEST(lacp_negotiates_and_the_speed_follows)
{
	struct ibv_context *ctx, *peer;

	add_lacp_bond("bond0", "eth0", "eth1");
	ctx = open_device("mlx5_bond_0");
	add_lacp_bond("bond1", "eth2", "eth3");
	peer = open_device("mlx5_bond_1");
	wait_until(speed_of(ctx) == 2000 && speed_of(peer) == 2000);
	assert_string_equal(net_attr("bond0", "bonding/ad_partner_mac"),
			    net_attr("bond1", "address"));
	assert_string_equal(net_attr("bond0", "bonding/ad_num_ports"), "2");
	expect_traffic();

	for (int port = 0; port < 2; port++) {
		discard_events(ctx, "bond0");
		cable(port, false);
		expect_speed_change(ctx, 1000);
		expect_no_event(ctx, "bond0");
		wait_until(net_attr_is(format("eth%d", port), "bonding_slave/mii_status", "down"));
		expect_traffic();

		cable(port, true);
		expect_speed_change(ctx, 2000);
		wait_until(speed_of(peer) == 2000);
	}
}
