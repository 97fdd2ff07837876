// SPDX-License-Identifier: GPL-2.0
/* mlx5_core's pure functions: the LAG rule, link modes, fields, events, queues and steering. */
#include <compat/module.h>
#include <kunit/test.h>
#include <linux/if_vlan.h>

#include "en/queue.h"
#include "eswitch/eswitch.h"
#include "fw/eq.h"
#include "fw/events.h"
#include "lag/policy.h"
#include "port.h"
#include "steering/internal.h"

/* A port: its role in the bond, and whether it has lost its link */
#define NO_LINK BIT(7)
#define UNUSED MLX5_LAG_UNUSED
#define STANDBY MLX5_LAG_STANDBY
#define NEGOTIATING MLX5_LAG_NEGOTIATING
#define ACTIVE MLX5_LAG_ACTIVE
#define UNNOTICED (ACTIVE | NO_LINK) /* the bond has yet to look */

/* The bond, and the previous plan */
#define DOWN BIT(0)
#define SLOW BIT(1) /* to detect a lost link */
#define NEEDS_TWO BIT(2)
#define HAD_STANDBY BIT(3) /* port 1 */
#define OVERDUE BIT(4) /* a failover */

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
	{ "second lost", 0, { ACTIVE, NO_LINK }, 125, 100, 100, { 0, 0 } },
	{ "both lost", 0, { UNNOTICED, UNNOTICED }, 125, 0, 100, { 0, 1 } },
	{ "link not in use", 0, { ACTIVE, UNUSED }, 100, 100, 100, { 0, 0 } },
	{ "LACP negotiating", 0, { NEGOTIATING, ACTIVE }, 0, 25, 25, { 1, 1 } },
	{ "bond down", DOWN, { ACTIVE, ACTIVE }, 125, 0, 100, { 0, 1 } },
	{ "standby adds nothing", 0, { ACTIVE, STANDBY }, 0, 100, 100, { 0, 0 } },
	{ "failover pending", 0, { UNNOTICED, STANDBY }, 100, 100, 100, { 0, 0 } },
	{ "failover done", 0, { NO_LINK, ACTIVE }, 100, 25, 25, { 1, 1 } },
	{ "no standby", 0, { UNNOTICED, UNUSED }, 100, 0, 100, { 0, 1 } },
	{ "standby has no link", 0, { UNNOTICED, STANDBY | NO_LINK }, 100, 0, 100, { 0, 1 } },
	{ "pending from nothing", 0, { UNNOTICED, STANDBY }, 0, 0, 100, { 0, 1 } },
	{ "pending, bond down", DOWN, { UNNOTICED, STANDBY }, 100, 0, 100, { 0, 1 } },
	{ "slow failover", SLOW, { UNNOTICED, STANDBY }, 100, 0, 100, { 0, 1 } },
	{ "failover never ends", OVERDUE, { UNNOTICED, STANDBY }, 100, 0, 100, { 0, 1 } },
	{ "standby is chosen", HAD_STANDBY, { NO_LINK, NEGOTIATING }, 100, 100, 100, { 0, 0 } },
	{ "newcomer is chosen", 0, { NO_LINK, NEGOTIATING }, 100, 0, 100, { 0, 1 } },
	{ "standby is not chosen", HAD_STANDBY, { NEGOTIATING, STANDBY }, 100, 0, 100, { 0, 1 } },
	{ "min_links met", NEEDS_TWO, { ACTIVE, ACTIVE }, 0, 125, 100, { 0, 1 } },
	{ "min_links soon met", NEEDS_TWO, { ACTIVE, NEGOTIATING }, 0, 0, 100, { 0, 1 } },
	{ "min_links lost", NEEDS_TWO, { ACTIVE, UNNOTICED }, 125, 0, 100, { 0, 1 } },
	{ "min_links in downdelay",
	  NEEDS_TWO | SLOW,
	  { ACTIVE, UNNOTICED },
	  125,
	  100,
	  100,
	  { 0, 0 } },
};

KUNIT_ARRAY_PARAM_DESC(lag, lag_cases, name);

static void lag_rule(struct kunit *test)
{
	const struct lag_case *row = test->param_value;
	struct mlx5_lag_plan plan = {
		.uplink = { .up = row->before,
			    .speed_mbps = row->before * 1000,
			    .link_mbps = 100000 },
		.standbys = row->bond & HAD_STANDBY ? BIT(1) : 0,
	};
	struct mlx5_lag_view view = {
		.num_ports = 2,
		.bond_up = !(row->bond & DOWN),
		.bond_mtu = 9000,
		.min_links = row->bond & NEEDS_TWO ? 2 : 0,
		.detection_ms = row->bond & SLOW ? 1100 : 1000,
	};

	for (int i = 0; i < 2; i++) {
		struct mlx5_lag_port_view *port = &view.ports[i];

		port->uplink.up = !(row->ports[i] & NO_LINK);
		port->uplink.link_mbps = i ? 25000 : 100000;
		port->uplink.speed_mbps = port->uplink.link_mbps;
		port->role = row->ports[i] & ~NO_LINK;
	}

	/* Polling must neither change the plan nor put off the end of a failover. */
	for (int seconds = 0; seconds <= (row->bond & OVERDUE ? 3 : 2); seconds++) {
		view.now = seconds * HZ;
		mlx5_lag_decide(&view, &plan);
	}
	KUNIT_EXPECT_EQ(test, plan.uplink.speed_mbps, row->speed * 1000);
	KUNIT_EXPECT_EQ(test, plan.uplink.up, row->speed > 0);
	KUNIT_EXPECT_EQ(test, plan.uplink.link_mbps, row->link * 1000);
	KUNIT_EXPECT_EQ(test, plan.uplink.mtu, 9000);
	KUNIT_EXPECT_MEMEQ(test, plan.tx_port, row->tx_port, sizeof(row->tx_port));
}

static const struct mode_case {
	const char *name;
	u32 modes, data_rate;
	u32 mbps, lanes;
} mode_cases[] = {
	{ "100M", BIT(0), 0, 100, 1 },
	{ "100G on two lanes", BIT(10), 0, 100000, 2 },
	{ "the mode outranks the rate", BIT(6), 1000, 25000, 1 },
	{ "a gap in the table", BIT(18), 3000, 300000, 4 },
	{ "beyond the table", BIT(31), 100, 10000, 1 },
	{ "nothing known", 0, 0, 0, 1 },
};

KUNIT_ARRAY_PARAM_DESC(mode, mode_cases, name);

static void link_speed_from_ptys(struct kunit *test)
{
	const struct mode_case *row = test->param_value;
	struct mlx5_link link;

	mlx5_link_set_speed(&link, row->modes, 0, row->data_rate);
	KUNIT_EXPECT_EQ(test, link.mbps, row->mbps);
	KUNIT_EXPECT_EQ(test, link.lanes, row->lanes);
}

static void pcie_limits_a_functions_speed(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, mlx5_max_tx_speed(200000, 126016), 1260);
	KUNIT_EXPECT_EQ(test, mlx5_max_tx_speed(100000, 126016), 1000);
	KUNIT_EXPECT_EQ(test, mlx5_max_tx_speed(200000, 0), 2000);
}

static void fields_land_on_their_bits(struct kunit *test)
{
	static const u8 expected[] = { 0xff, 0x01, 0xf2, 0xff, 0x7f, 0xff, 0xff, 0xff };
	__be32 paos[mlx5_words(paos_reg)], out[mlx5_words(nop_out)] = {};

	memset(paos, 0xff, sizeof(paos));
	mlx5_set(paos_reg, paos, local_port, 1);
	mlx5_set(paos_reg, paos, admin_status, 0x12);
	mlx5_set(paos_reg, paos, ase, 0);
	KUNIT_EXPECT_MEMEQ(test, paos, expected, sizeof(expected));
	KUNIT_EXPECT_EQ(test, mlx5_get(paos_reg, paos, admin_status), 2);

	mlx5_set(nop_out, out, syndrome, 0x89abcdef);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(out[1]), 0x89abcdef);
	KUNIT_EXPECT_EQ(test, mlx5_get(nop_out, out, syndrome), 0x89abcdef);
}

static const struct event_case {
	const char *name;
	u8 type, kind;
	bool known;
	enum mlx5_queue_kind decoded;
	u32 number;
} event_cases[] = {
	{ "a QP fails", MLX5_QUEUE_FATAL, 0, true, MLX5_KIND_QP, 0x123456 },
	{ "an SQ fails", MLX5_QUEUE_FATAL, 2, true, MLX5_KIND_SQ, 0x123456 },
	{ "an SRQ runs low", MLX5_QUEUE_SRQ_LIMIT, 9, true, MLX5_KIND_SRQ, 0x123456 },
	{ "a CQ overruns", MLX5_QUEUE_CQ_ERROR, 0, true, MLX5_KIND_CQ, 0x654321 },
	{ "an unknown kind", MLX5_QUEUE_FATAL, 3 },
	{ "an unknown type", 0x06 },
	{ "a type beyond the mask", 0x45 },
};

KUNIT_ARRAY_PARAM_DESC(event, event_cases, name);

static void queue_events_are_decoded(struct kunit *test)
{
	const struct event_case *row = test->param_value;
	struct mlx5_eqe eqe = { .type = row->type };
	struct mlx5_queue_event event;

	eqe.cq_error.number = cpu_to_be32(0xff654321);
	eqe.queue.number = cpu_to_be32(0xff123456);
	eqe.queue.kind = row->kind;
	KUNIT_ASSERT_EQ(test, mlx5_decode_queue_event(&eqe, &event), row->known);
	if (!row->known)
		return;
	KUNIT_EXPECT_EQ(test, event.kind, row->decoded);
	KUNIT_EXPECT_EQ(test, event.number, row->number);
}

static void receive_buffers_hold_any_mtu_with_little_waste(struct kunit *test)
{
	for (u32 mtu = ETH_MIN_MTU; mtu <= mlx5e_rx_max_mtu(); mtu++) {
		u32 frame = mtu + VLAN_ETH_HLEN + VLAN_HLEN, room = 0;
		struct mlx5e_rx_layout layout;

		mlx5e_rx_plan(mtu, &layout);
		KUNIT_ASSERT_TRUE(test,
				  layout.count == 1 || layout.count == 2 || layout.count == 4);
		for (u32 i = 0; i < layout.count; i++)
			room += mlx5e_rx_room(&layout, i);
		KUNIT_ASSERT_GE_MSG(test, room, frame, "MTU %u", mtu);
		KUNIT_ASSERT_LT_MSG(test, room, frame + PAGE_SIZE / 2, "MTU %u", mtu);
	}
}

static void inline_headers_wrap_at_the_rings_end(struct kunit *test)
{
	struct mlx5_dma_page page = { kunit_kzalloc(test, PAGE_SIZE, GFP_KERNEL) };
	struct mlx5_ring ring = { &page, PAGE_SIZE };
	u32 last_wqebb = PAGE_SIZE / MLX5_DS_SIZE - MLX5_DS_PER_WQEBB;
	u8 headers[67], *bytes = page.cpu;

	KUNIT_ASSERT_NOT_NULL(test, bytes);
	for (u32 i = 0; i < sizeof(headers); i++)
		headers[i] = i + 1;
	KUNIT_EXPECT_EQ(test, mlx5e_write_inline(&ring, last_wqebb, headers, 66), last_wqebb + 6);
	KUNIT_EXPECT_EQ(test, mlx5e_write_inline(&ring, last_wqebb, headers, 67), last_wqebb + 7);
	KUNIT_EXPECT_EQ(test, get_unaligned_be16(bytes + PAGE_SIZE - 36), 67);
	KUNIT_EXPECT_MEMEQ(test, bytes + PAGE_SIZE - 34, headers, 34);
	KUNIT_EXPECT_MEMEQ(test, bytes, headers + 34, 33);
	KUNIT_EXPECT_EQ(test, bytes[33], 0);
}

#define NETDEV_STAGES                                                 \
	(BIT(MLX5_FLOW_NETDEV_VLAN) | BIT(MLX5_FLOW_NETDEV_ADDRESS) | \
	 BIT(MLX5_FLOW_NETDEV_PROTOCOL))

static const struct miss_case {
	const char *name;
	enum mlx5_flow_stage from;
	unsigned long present;
	enum mlx5_flow_stage to;
} miss_cases[] = {
	{ "a user's rules to the next", 1, BIT(0) | BIT(1) | BIT(9) | NETDEV_STAGES, 9 },
	{ "a user's rules to the netdev", 1, NETDEV_STAGES, MLX5_FLOW_NETDEV_VLAN },
	{ "the LAG comes between", 1, BIT(MLX5_FLOW_LAG_DEMUX) | NETDEV_STAGES,
	  MLX5_FLOW_LAG_DEMUX },
	{ "a wrong VLAN skips the addresses", MLX5_FLOW_NETDEV_VLAN,
	  NETDEV_STAGES | BIT(MLX5_FLOW_LEFTOVERS), MLX5_FLOW_LEFTOVERS },
	{ "a wrong address goes nowhere", MLX5_FLOW_NETDEV_ADDRESS, NETDEV_STAGES,
	  MLX5_FLOW_STAGES },
	{ "never to a sniffer", 1, BIT(MLX5_FLOW_SNIFFER_RX), MLX5_FLOW_STAGES },
	{ "nor from one", MLX5_FLOW_SNIFFER_RX, BIT(MLX5_FLOW_SNIFFER_TX), MLX5_FLOW_STAGES },
};

KUNIT_ARRAY_PARAM_DESC(miss, miss_cases, name);

static void misses_lead_on(struct kunit *test)
{
	const struct miss_case *row = test->param_value;
	DECLARE_BITMAP(present, MLX5_FLOW_STAGES) = { row->present };

	KUNIT_EXPECT_EQ(test, mlx5_flow_after_miss(row->from, present), row->to);
}

static void flow_groups_shrink_to_fit(struct kunit *test)
{
	unsigned long taken = 0xf00f;
	u32 start;

	KUNIT_EXPECT_EQ(test, mlx5_flow_find_room(&taken, 32, 8, &start), 8);
	KUNIT_EXPECT_EQ(test, start, 4);
	KUNIT_EXPECT_EQ(test, mlx5_flow_find_room(&taken, 32, 64, &start), 16);
	KUNIT_EXPECT_EQ(test, start, 16);
	taken = 0x7fffffff;
	KUNIT_EXPECT_EQ(test, mlx5_flow_find_room(&taken, 32, 8, &start), 1);
	KUNIT_EXPECT_EQ(test, start, 31);
	KUNIT_EXPECT_EQ(test, mlx5_flow_find_room(&taken, 31, 8, &start), 0);
}

/* A hypervisor may give a card's second PF the PCI function number 0. */
static void firmware_says_which_port_a_pf_has(struct kunit *test)
{
	struct mlx5_core_dev *dev = kunit_kzalloc(test, sizeof(*dev), GFP_KERNEL);
	struct pci_dev *pdev = kunit_kzalloc(test, sizeof(*pdev), GFP_KERNEL);

	KUNIT_ASSERT_TRUE(test, dev && pdev);
	dev->info.pdev = pdev;
	mlx5_set(cmd_hca_cap, dev->info.caps, num_lag_ports, 2);
	mlx5_set(cmd_hca_cap, dev->info.caps, native_port_num, 2);
	KUNIT_EXPECT_EQ(test, mlx5_pf_index(dev), 1);
	mlx5_set(cmd_hca_cap, dev->info.caps, native_port_num, 3);
	KUNIT_EXPECT_EQ(test, mlx5_pf_index(dev), 0);
	mlx5_set(cmd_hca_cap, dev->info.caps, native_port_num, 0);
	pdev->devfn = PCI_DEVFN(4, 1);
	KUNIT_EXPECT_EQ(test, mlx5_pf_index(dev), 1);
}

static struct kunit_case mlx5_core_cases[] = {
	KUNIT_CASE_PARAM(lag_rule, lag_gen_params),
	KUNIT_CASE_PARAM(link_speed_from_ptys, mode_gen_params),
	KUNIT_CASE(pcie_limits_a_functions_speed),
	KUNIT_CASE(firmware_says_which_port_a_pf_has),
	KUNIT_CASE(fields_land_on_their_bits),
	KUNIT_CASE_PARAM(queue_events_are_decoded, event_gen_params),
	KUNIT_CASE(receive_buffers_hold_any_mtu_with_little_waste),
	KUNIT_CASE(inline_headers_wrap_at_the_rings_end),
	KUNIT_CASE_PARAM(misses_lead_on, miss_gen_params),
	KUNIT_CASE(flow_groups_shrink_to_fit),
	{},
};

static struct kunit_suite mlx5_core_suite = { .name = "mlx5_core", .test_cases = mlx5_core_cases };

kunit_test_suite(mlx5_core_suite);

MODULE_IMPORT_NS("EXPORTED_FOR_KUNIT_TESTING");
MODULE_DESCRIPTION("KUnit tests for mlx5_core");
MODULE_LICENSE("GPL");
