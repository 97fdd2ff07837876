// SPDX-License-Identifier: GPL-2.0
/* The speed of VFs and SFs under VF LAG or the multiport e-switch, and their traffic. */
#include "../lib/bond.h"
#include "../lib/cards.h"
#include "../lib/device.h"
#include "../lib/devlink.h"
#include "../lib/endpoint.h"
#include "../lib/eswitch.h"
#include "../lib/events.h"
#include "../lib/harness.h"
#include "../lib/klog.h"
#include "../lib/model.h"
#include "../lib/netdev.h"
#include "../lib/process.h"
#include "../lib/text.h"
#include "../lib/wait.h"

#define PAIRS 4

/* Connections from a VF, through the bridge and the LAG, to card 1's bond */
struct traffic {
	struct endpoint near[PAIRS];
	struct endpoint far;
};

static void connect_through_bridge(struct traffic *traffic, const struct function *vf,
				   const char *mode, uint64_t speed)
{
	struct ibv_context *far = bond_far_end(mode);

	activate(far, "bond1", 2);
	wait_until(speed_of(far) == speed);
	await_speed(vf, speed);
	activate(vf->ctx, vf->netdev, 10);
	bridge_uplinks();
	bridge_add_port(vf->representor);

	traffic->far = endpoint_on(far);
	for (int i = 0; i < PAIRS; i++) {
		traffic->near[i] = endpoint_on(vf->ctx);
		traffic->near[i].qp = make_qp(&traffic->near[i], IBV_QPT_RC, NULL);
		traffic->far.qp = make_qp(&traffic->far, IBV_QPT_RC, NULL);
		connect_both(&traffic->near[i], &traffic->far);
	}
}

static void start_writes(const struct traffic *traffic)
{
	for (int i = 0; i < PAIRS; i++)
		post(&traffic->near[i], sge_of(&traffic->near[i], 0, BUFFER_SIZE),
		     rdma_wr(IBV_WR_RDMA_WRITE, (uintptr_t)traffic->far.buf,
			     traffic->far.mr->rkey));
}

static void finish_writes(const struct traffic *traffic)
{
	for (int i = 0; i < PAIRS; i++)
		expect_wc(&traffic->near[i], IBV_WC_RDMA_WRITE);
}

/* Whether one round of writes left by port 0 and port 1 in these shares, give or take 5% */
static bool is_shared(const struct traffic *traffic, int first_percent)
{
	long first = -model_stat("port.0.0.tx_bytes"), second = -model_stat("port.0.1.tx_bytes");

	start_writes(traffic);
	finish_writes(traffic);
	first += model_stat("port.0.0.tx_bytes");
	second += model_stat("port.0.1.tx_bytes");
	return labs(100 * first / (first + second) - first_percent) <= 5;
}

/* @verb is replace or delete. The far end is a bond, whose address the bridge sees on both. */
static void pin_far_end(const char *verb, int port)
{
	run(format("bridge fdb %s %s dev eth%d master static sticky", verb,
		   net_attr("bond1", "address"), port));
}

/* A bond shares the QPs among the ports. In multiport mode the bridge's entry chooses. */
static void expect_both_ports_used(const struct traffic *traffic, const char *mode)
{
	if (strcmp(mode, "multiport")) {
		wait_until(is_shared(traffic, 50));
		return;
	}
	for (int port = 0; port < 2; port++) {
		pin_far_end("replace", port);
		wait_until(is_shared(traffic, port ? 0 : 100));
	}
	pin_far_end("delete", 1);
}

/* Writes are in flight each time that a cable goes. */
static void lose_each_member(const char *mode)
{
	struct traffic traffic;
	struct function vf;

	form_eswitch_lag(mode);
	vf = start_vf(0);
	connect_through_bridge(&traffic, &vf, mode, 2000);
	expect_both_ports_used(&traffic, mode);

	for (int port = 0; port < 2; port++) {
		model("fault drop 100");
		start_writes(&traffic);
		model("link 0.%d down", port);
		model("fault clear");
		finish_writes(&traffic);
		expect_speed(&vf, 1000, 1);
		assert_true(is_shared(&traffic, port ? 100 : 0));

		start_writes(&traffic);
		cable(port, true);
		finish_writes(&traffic);
		expect_speed(&vf, 2000, 1);
		expect_both_ports_used(&traffic, mode);
	}
}

ESWITCH_TEST(vf_under_xor_loses_and_regains_either_member)
{
	lose_each_member("balance-xor");
}

ESWITCH_TEST(vf_under_lacp_loses_and_regains_either_member)
{
	lose_each_member("802.3ad");
}

ESWITCH_TEST(vf_under_multiport_loses_and_regains_either_member)
{
	lose_each_member("multiport");
}

ESWITCH_TEST(vf_under_active_backup_notices_no_failover)
{
	struct traffic traffic;
	struct function vf;

	form_eswitch_lag("active-backup");
	vf = start_vf(0);
	connect_through_bridge(&traffic, &vf, "active-backup", 1000);

	for (int port = 0; port < 2; port++) {
		wait_until(is_shared(&traffic, port ? 0 : 100));
		cable(port, false);
		start_writes(&traffic);
		finish_writes(&traffic);
		wait_until(net_attr_is("bond0", "bonding/active_slave", port ? "eth0" : "eth1"));
		cable(port, true);
		for (int end = port; end < 4; end += 2)
			wait_until(net_attr_is(format("eth%d", end), "bonding_slave/mii_status",
					       "up"));
		expect_speed(&vf, 1000, 0);
	}
}

/* Probing an SF takes seconds on the debug kernel, so there only make test-long adds them all. */
ESWITCH_TEST(one_cable_is_one_event_for_every_device)
{
	int count = getenv("RDMA_TEST_LONG") || !exists("/proc/lockdep") ? SFS_PER_PF : 3;
	struct function sfs[SFS_PER_PF];
	struct ibv_context *pf;
	uint64_t speed;
	uint32_t port;

	form_eswitch_lag("balance-xor");
	for (int i = 0; i < count; i++)
		sfs[i] = start_sf(0, i);
	if (count == SFS_PER_PF)
		assert_int_equal(try_add_sf(0, count, &port), ENOSPC);
	for (int i = 0; i < count; i++)
		await_speed(&sfs[i], 2000);
	pf = open_pf(0);
	discard_events(pf, "bond0");

	cable(1, false);
	for (int i = 0; i < count; i++)
		expect_speed(&sfs[i], 1000, 1);
	expect_speed_change(pf, 1000);
	expect_no_event(pf, "bond0");
	for (int i = 0; i < count; i++) {
		must(query_speed(pf, FIRST_SF_PORT + i, &speed));
		assert_int_equal(speed, 1000);
	}
}

ESWITCH_TEST(lag_waits_for_the_vfs_to_be_unbound)
{
	struct function vf, sf;

	must(try_set_switchdev(0, true));
	must(try_set_switchdev(1, true));
	vf = start_vf(1);
	sf = start_sf(0, 1);
	expect_model_complaints();
	bond_add("bond0", "balance-xor", 100);
	bond_set("bond0", "slaves", "+eth0");
	bond_set("bond0", "slaves", "+eth1");
	wait_until(kernel_log_count("cannot create the LAG until all of the card's VFs"));
	await_speed(&vf, 1000);
	await_speed(&sf, 1000);

	/*
	 * The driver keeps retrying CREATE_LAG, but logs it once and leaves the PFs' devices alone.
	 */
	struct ibv_context *second = open_pf(1);
	long tries = model_stat("commands.CREATE_LAG");

	wait_until(model_stat("commands.CREATE_LAG") > tries + 1);
	assert_int_equal(speed_of(second), 1000);
	assert_int_equal(kernel_log_count("cannot create the LAG"), 1);
	unbind_vf(1);
	await_speed(&sf, 2000);
	wait_until(has_device("mlx5_bond_0"));
}

ESWITCH_TEST(lag_that_outlasts_its_bond_is_not_used)
{
	struct traffic traffic;
	struct function vf;

	form_eswitch_lag("balance-xor");
	vf = start_vf(0);
	connect_through_bridge(&traffic, &vf, "balance-xor", 2000);
	wait_until(is_shared(&traffic, 50));

	expect_model_complaints();
	run("ip link delete bond0");
	wait_until(kernel_log_count("cannot destroy the LAG until") == 1);
	for (int port = 0; port < 2; port++)
		set_up(port ? "eth1" : "eth0", true);
	await_speed(&vf, 1000);
	assert_int_equal(model_stat("port.0.1.sends_on"), 1);

	/* Half of the QPs still prefer port 1. Reach the far end by a rule, on port 0. */
	bridge_uplinks();
	pin_far_end("replace", 0);
	wait_until(is_shared(&traffic, 100));
	cable(0, false);
	await_speed(&vf, 0);

	unbind_vf(0);
	wait_until(!model_stat("port.0.0.lag"));
}

/* The PFs' devices must go before each try to make this LAG, so none is made in vain. */
ESWITCH_TEST(multiport_waits_for_the_vfs_to_be_unbound)
{
	struct ibv_context *second;
	struct function vf;
	long tries = model_stat("commands.CREATE_LAG");

	must(try_set_switchdev(0, true));
	must(try_set_switchdev(1, true));
	start_vf(1);
	second = open_pf(1);
	must(try_set_multiport(true));
	assert_non_null(strstr(devlink_message(), "unbound"));
	assert_int_equal(model_stat("commands.CREATE_LAG"), tries);
	assert_int_equal(speed_of(second), speed_of(open_pf(1)));
	unbind_vf(1);
	wait_until(model_stat("port.0.0.lag"));

	vf = start_vf(1);
	expect_model_complaints();
	must(try_set_multiport(false));
	assert_non_null(strstr(devlink_message(), "unbound"));
	assert_int_equal(model_stat("port.0.0.lag"), 1);
	assert_true(speed_of(vf.ctx) <= 1000);
	unbind_vf(1);
	wait_until(!model_stat("port.0.0.lag"));
}

ESWITCH_TEST(multiport_needs_switchdev_and_no_bond)
{
	must(try_set_switchdev(0, true));
	assert_int_equal(try_set_multiport(true), EOPNOTSUPP);
	assert_non_null(strstr(devlink_message(), "switchdev"));
	form_eswitch_lag("active-backup");
	assert_int_equal(try_set_multiport(true), EBUSY);
	assert_non_null(strstr(ibv_get_device_name(open_pf(0)->device), "mlx5_bond_"));
}

ESWITCH_TEST(old_firmware_leaves_a_vf_the_rate_of_its_port)
{
	struct function vf;
	uint64_t speed;

	model("fault no-vport-speed 0");
	for (int pf = 0; pf < 2; pf++)
		rebind_pf(pf);
	form_eswitch_lag("multiport");
	vf = start_vf(0);
	await_speed(&vf, 1000);
	model("speed 0.0 25");
	expect_speed(&vf, 250, 1);
	struct ibv_context *pf = open_pf(0);

	wait_until(!query_speed(pf, VF_PORT, &speed) && speed == 250);

	unbind_vf(0);
	model("fault clear");
	for (int i = 0; i < 2; i++)
		rebind_pf(i);
}

/*
 * Resetting the first PF destroys the LAG, and firmware refuses a new one while the second PF's VF
 * is enabled.
 */
static void reset_each_pf_under_vfs(const char *mode)
{
	struct function vfs[2];

	form_eswitch_lag(mode);
	expect_model_complaints();
	for (int pf = 0; pf < 2; pf++)
		vfs[pf] = start_vf(pf);

	for (int pf = 0; pf < 2; pf++) {
		long recoveries[2];

		for (int i = 0; i < 2; i++)
			recoveries[i] = health_of(vf_name(i)).recoveries;
		set_recovery(pf_name(pf), true, 0);
		write_text(format(DRIVER_DIR "%s/reset", pf_name(pf)), "1");

		/* The LAG outlasts the second PF, so the first one's VF is left alone then. */
		for (int i = pf; i < 2; i++) {
			wait_until(health_of(vf_name(i)).recoveries > recoveries[i]);
			vfs[i].ctx = open_under(vfs[i].dir);
		}
		for (int i = 0; i < 2; i++)
			await_speed(&vfs[i], 2000);
		assert_int_equal(model_stat("port.0.1.lag"), 1);
	}
}

ESWITCH_TEST(vf_lag_returns_after_a_reset_of_either_pf)
{
	reset_each_pf_under_vfs("balance-xor");
}

ESWITCH_TEST(multiport_returns_after_a_reset_of_either_pf)
{
	reset_each_pf_under_vfs("multiport");
}
