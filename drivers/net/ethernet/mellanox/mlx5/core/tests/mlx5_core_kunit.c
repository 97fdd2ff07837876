// SPDX-License-Identifier: GPL-2.0
/* mlx5_core's pure functions: the LAG rule, link modes and field access. */
#include <kunit/test.h>

#include "../lag/policy.h"
#include "../port.h"

/* A port: its carrier, and the bond's opinion */
#define CARRIER BIT(0)
#define SEEN BIT(1)
#define SENDS BIT(2)
#define ACTIVE (CARRIER | SEEN | SENDS)
#define STANDBY (CARRIER | SEEN)
#define UNNOTICED (SEEN | SENDS) /* lost its link, and the bond has yet to look */

/* The bond */
#define BACKUP BIT(0)
#define UNMONITORED BIT(1)
#define DOWN BIT(2)

/* Port 0 runs at 100G and port 1 at 25G. Speeds here are in Gb/s. */
static const struct lag_case {
	const char *name;
	u8 bond, ports[2];
	u32 before;
	u32 speed, link;
	u8 tx_port[2];
} lag_cases[] = {
	{ "both send", 0, { ACTIVE, ACTIVE }, 0, 125, 100, { 0, 1 } },
	{ "first lost", 0, { UNNOTICED, ACTIVE }, 125, 25, 25, { 1, 1 } },
	{ "second lost", 0, { ACTIVE, 0 }, 125, 100, 100, { 0, 0 } },
	{ "both lost", 0, { UNNOTICED, UNNOTICED }, 125, 0, 100, { 0, 1 } },
	{ "link in updelay", 0, { ACTIVE, CARRIER | SENDS }, 100, 100, 100, { 0, 0 } },
	{ "LACP negotiating", 0, { STANDBY, ACTIVE }, 0, 25, 25, { 1, 1 } },
	{ "only backup waits", 0, { UNNOTICED, STANDBY }, 100, 0, 100, { 0, 1 } },
	{ "bond down", DOWN, { ACTIVE, ACTIVE }, 125, 0, 100, { 0, 1 } },
	{ "standby adds nothing", BACKUP, { ACTIVE, STANDBY }, 0, 100, 100, { 0, 0 } },
	{ "failover pending", BACKUP, { UNNOTICED, STANDBY }, 100, 100, 100, { 0, 0 } },
	{ "pending, standby just up", BACKUP, { UNNOTICED, CARRIER }, 100, 100, 100, { 0, 0 } },
	{ "failover done", BACKUP, { 0, ACTIVE }, 100, 25, 25, { 1, 1 } },
	{ "no standby", BACKUP, { UNNOTICED, SEEN }, 100, 0, 100, { 0, 1 } },
	{ "bond chose nobody", BACKUP, { 0, CARRIER }, 100, 0, 100, { 0, 1 } },
	{ "pending from nothing", BACKUP, { UNNOTICED, STANDBY }, 0, 0, 100, { 0, 1 } },
	{ "pending, bond down", BACKUP | DOWN, { UNNOTICED, STANDBY }, 100, 0, 100, { 0, 1 } },
	{ "no monitor", BACKUP | UNMONITORED, { UNNOTICED, STANDBY }, 100, 0, 100, { 0, 1 } },
};

KUNIT_ARRAY_PARAM_DESC(lag, lag_cases, name);

static void lag_rule(struct kunit *test)
{
	const struct lag_case *row = test->param_value;
	struct mlx5_lag_plan plan = {
		.uplink = { .up = row->before,
			    .speed_mbps = row->before * 1000,
			    .link_mbps = 100000 },
	};
	struct mlx5_lag_view view = {
		.bond_up = !(row->bond & DOWN),
		.active_backup = row->bond & BACKUP,
		.monitored = !(row->bond & UNMONITORED),
		.bond_mtu = 9000,
	};

	for (int i = 0; i < MLX5_LAG_PORTS; i++) {
		struct mlx5_lag_port_view *port = &view.ports[i];

		port->uplink.up = row->ports[i] & CARRIER;
		port->uplink.link_mbps = i ? 25000 : 100000;
		port->uplink.speed_mbps = port->uplink.link_mbps;
		port->bond_sees_link = row->ports[i] & SEEN;
		port->bond_lets_send = row->ports[i] & SENDS;
	}

	mlx5_lag_decide(&view, &plan);
	KUNIT_EXPECT_EQ(test, plan.uplink.speed_mbps, row->speed * 1000);
	KUNIT_EXPECT_EQ(test, plan.uplink.up, row->speed > 0);
	KUNIT_EXPECT_EQ(test, plan.uplink.link_mbps, row->link * 1000);
	KUNIT_EXPECT_EQ(test, plan.uplink.mtu, 9000);
	KUNIT_EXPECT_MEMEQ(test, plan.tx_port, row->tx_port, sizeof(plan.tx_port));
}

static const struct mode_case {
	const char *name;
	u32 modes, data_rate;
	u32 mbps, lanes;
} mode_cases[] = {
	{ "100M", BIT(0), 0, 100, 1 },
	{ "100G on two lanes", BIT(10), 0, 100000, 2 },
	{ "the mode outranks the rate", BIT(6), 1000, 25000, 1 },
	{ "a gap in the table", BIT(14), 3000, 300000, 4 },
	{ "beyond the table", BIT(31), 100, 10000, 1 },
	{ "nothing known", 0, 0, 0, 1 },
};

KUNIT_ARRAY_PARAM_DESC(mode, mode_cases, name);

static void link_speed_from_ptys(struct kunit *test)
{
	const struct mode_case *row = test->param_value;
	struct mlx5_link link;

	mlx5_link_set_speed(&link, row->modes, row->data_rate);
	KUNIT_EXPECT_EQ(test, link.mbps, row->mbps);
	KUNIT_EXPECT_EQ(test, link.lanes, row->lanes);
}

static void fields_land_on_their_bits(struct kunit *test)
{
	static const u8 expected[] = { 0xff, 0x01, 0xf2, 0xff, 0x7f, 0xff, 0xff, 0xff };
	__be32 paos[mlx5_words(paos_reg)];

	memset(paos, 0xff, sizeof(paos));
	mlx5_set(paos_reg, paos, local_port, 1);
	mlx5_set(paos_reg, paos, admin_status, 0x12);
	mlx5_set(paos_reg, paos, ase, 0);
	KUNIT_EXPECT_MEMEQ(test, paos, expected, sizeof(expected));
	KUNIT_EXPECT_EQ(test, mlx5_get(paos_reg, paos, admin_status), 2);

	mlx5_set(nop_out, paos, syndrome, 0x89abcdef);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(paos[1]), 0x89abcdef);
	KUNIT_EXPECT_EQ(test, mlx5_get(nop_out, paos, syndrome), 0x89abcdef);
}

static struct kunit_case mlx5_core_cases[] = {
	KUNIT_CASE_PARAM(lag_rule, lag_gen_params),
	KUNIT_CASE_PARAM(link_speed_from_ptys, mode_gen_params),
	KUNIT_CASE(fields_land_on_their_bits),
	{},
};

static struct kunit_suite mlx5_core_suite = { .name = "mlx5_core", .test_cases = mlx5_core_cases };

kunit_test_suite(mlx5_core_suite);

MODULE_IMPORT_NS(EXPORTED_FOR_KUNIT_TESTING);
MODULE_DESCRIPTION("KUnit tests for mlx5_core");
MODULE_LICENSE("GPL");
