// SPDX-License-Identifier: GPL-2.0
/* What mlx5_ib makes of the card's counters: sums over a bond, and few commands. */
#include <glob.h>

#include "../lib/bond.h"
#include "../lib/cards.h"
#include "../lib/device.h"
#include "../lib/ethernet.h"
#include "../lib/harness.h"
#include "../lib/model.h"
#include "../lib/netdev.h"
#include "../lib/text.h"
#include "../lib/wait.h"

static void set_lifespan(struct ibv_context *ctx, const char *ms)
{
	write_text(format("%s/ports/1/hw_counters/lifespan", ctx->device->ibdev_path), ms);
}

static long counter(struct ibv_context *ctx, const char *file)
{
	const char *text = port_file(ctx, file);

	assert_in_range(*text, '0', '9');
	return atol(text);
}

static void set_members(const char *name, long first, long second)
{
	model("counter 0.0 %s %ld", name, first);
	model("counter 0.1 %s %ld", name, second);
}

TEST(counters_of_a_bond_are_sums_that_saturate)
{
	static const struct {
		const char *dir, *name;
		long first, second, sum;
	} rows[] = {
		{ "counters", "symbol_error", 40000, 25000, 65000 },
		{ "counters", "symbol_error", 40000, 40000, 65535 },
		{ "counters", "link_error_recovery", 255, 1, 255 },
		{ "counters", "local_link_integrity_errors", 9, 9, 15 },
		{ "counters", "excessive_buffer_overrun_errors", 3, 4, 7 },
		{ "counters", "port_xmit_wait", 3000000000, 3000000000, 4294967295 },
		{ "hw_counters", "rx_icrc_encapsulated", 3000000000, 3000000000, 6000000000 },
	};
	struct ibv_context *ctx = open_bond("balance-xor", 100, default_speed(2));

	set_lifespan(ctx, "0");
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		set_members(rows[i].name, rows[i].first, rows[i].second);
		assert_int_equal(counter(ctx, format("%s/%s", rows[i].dir, rows[i].name)),
				 rows[i].sum);
		set_members(rows[i].name, 0, 0);
	}
}

TEST(counters_of_a_bond_never_go_backwards)
{
	struct ibv_context *ctx = open_bond("active-backup", 100, default_speed(1));

	set_lifespan(ctx, "0");
	set_members("link_downed", 10, 20);
	for (int port = 0; port < 2; port++) {
		cable(port, false);
		wait_until(net_attr_is("bond0", "bonding/active_slave", port ? "eth0" : "eth1"));
		assert_int_equal(counter(ctx, "counters/link_downed"), 31 + port);
		cable(port, true);
	}

	/* A sum without one member's part would be lower than the last, so none is shown. */
	expect_model_complaints();
	model("fault refuse ACCESS_REG all");
	assert_string_equal(port_file(ctx, "counters/link_downed"), "N/A (no PMA)");
	counter(ctx, "counters/port_xmit_data");
	model("fault clear");
	assert_int_equal(counter(ctx, "counters/link_downed"), 32);
	set_members("link_downed", 0, 0);
}

static long commands_to_read_all(struct ibv_context *ctx)
{
	long before;
	glob_t files;

	set_lifespan(ctx, "10000");
	assert_int_equal(glob(format("%s/ports/1/*counters/*", ctx->device->ibdev_path), 0, NULL,
			      &files),
			 0);
	assert_true(files.gl_pathc > 21 + 20);
	before = model_stat("commands");
	for (size_t i = 0; i < files.gl_pathc; i++)
		assert_in_range(*read_text(files.gl_pathv[i]), '0', '9');
	globfree(&files);
	set_lifespan(ctx, "10");
	return model_stat("commands") - before;
}

TEST(counters_cost_one_command_for_each_group_and_member)
{
	struct ibv_context *ctx;

	/* A new device has read nothing yet. */
	write_text(DRIVER_DIR "unbind", PF1);
	write_text(DRIVER_DIR "bind", PF1);
	assert_int_equal(commands_to_read_all(open_device("mlx5_1")), 5);

	/* This bond is down, so that no address or filter adds a command. */
	write_text("/sys/class/net/bonding_masters", "+bond0");
	bond_set("bond0", "mode", "balance-xor");
	bond_set("bond0", "slaves", "+eth0");
	bond_set("bond0", "slaves", "+eth1");
	ctx = open_device("mlx5_bond_0");
	wait_until(net_attr_is("eth0", "operstate", "up") &&
		   net_attr_is("eth1", "operstate", "up"));
	/*
	 * A netdev reads the card's error counters when its link comes up. These calls wait for
	 * that.
	 */
	ethtool_stat("eth0", "rx_packets");
	ethtool_stat("eth1", "rx_packets");
	assert_int_equal(commands_to_read_all(ctx), 9);
}
