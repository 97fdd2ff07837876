// SPDX-License-Identifier: GPL-2.0
/* A card that fails, and its recovery by reset. */
#include <pthread.h>

#include "../lib/bond.h"
#include "../lib/cards.h"
#include "../lib/device.h"
#include "../lib/devlink.h"
#include "../lib/endpoint.h"
#include "../lib/eswitch.h"
#include "../lib/ethernet.h"
#include "../lib/events.h"
#include "../lib/harness.h"
#include "../lib/klog.h"
#include "../lib/model.h"
#include "../lib/netdev.h"
#include "../lib/process.h"
#include "../lib/sweep.h"
#include "../lib/text.h"
#include "../lib/trace.h"
#include "../lib/wait.h"

static struct health before[2];

/* An earlier test's recovery must not hold back this one's. */
static void start_afresh(void)
{
	for (int pf = 0; pf < 2; pf++) {
		set_recovery(pf_name(pf), true, 0);
		before[pf] = health_of(pf_name(pf));
	}
}

static void expect_recovery(int pf, const char *fault)
{
	wait_until(health_of(pf_name(pf)).recoveries > before[pf].recoveries);
	assert_false(health_of(pf_name(pf)).failed);
	assert_int_equal(health_of(pf_name(pf)).faults, before[pf].faults + 1);
	assert_true(diagnosis_has(pf_name(pf), fault));
	assert_true(diagnosis_has(pf_name(pf), "running"));
	before[pf] = health_of(pf_name(pf));
}

static void expect_rdma(struct ibv_context *ctx, const char *netdev, struct ibv_context *far)
{
	struct endpoint a, b;

	activate(ctx, netdev, 1);
	a = endpoint_on(ctx);
	b = endpoint_on(far);
	a.qp = make_qp(&a, IBV_QPT_RC, NULL);
	b.qp = make_qp(&b, IBV_QPT_RC, NULL);
	connect_both(&a, &b);
	fill_pattern(a.buf, 5000, 1);
	must(rdma(&a, IBV_WR_RDMA_WRITE, 5000, (uintptr_t)b.buf, b.mr->rkey));
	expect_pattern(b.buf, 5000, 1);
}

static void reset_by_hand(const char *device)
{
	write_text(format(DRIVER_DIR "%s/reset", device), "1");
}

/*
 * devlink's diagnose waits for a bring-up in progress. A reset through sysfs counts as neither a
 * fault nor a recovery.
 */
static void expect_return(int pf)
{
	wait_until(diagnosis_has(pf_name(pf), "running"));
	assert_false(health_of(pf_name(pf)).failed);
	assert_int_equal(health_of(pf_name(pf)).faults, before[pf].faults);
	assert_int_equal(health_of(pf_name(pf)).recoveries, before[pf].recoveries);
}

static void reset_and_expect_return(int pf)
{
	reset_by_hand(pf_name(pf));
	expect_return(pf);
}

static void rebind(const char *device)
{
	write_text(DRIVER_DIR "unbind", device);
	write_text(DRIVER_DIR "bind", device);
}

TEST(stalled_card_comes_back_with_its_bond)
{
	struct ibv_context *ctx = open_bond("active-backup", 100, 1000);
	const char *index = net_attr("eth1", "ifindex");
	long pinned = pinned_pages();

	start_afresh();
	set_mtu("bond0", 9000);
	endpoint_on(ctx);
	model("fault stall 0");
	expect_fatal_event(ctx);
	assert_int_equal(pinned_pages(), pinned);
	expect_recovery(0, "firmware has stalled");
	expect_recovery(1, "firmware has stalled");

	assert_string_equal(net_attr("eth1", "ifindex"), index);
	assert_string_equal(net_attr("bond0", "bonding/slaves"), "eth0 eth1");
	assert_int_equal(model_stat("port.0.1.mtu"), 9022);
	bond_set("bond0", "primary", "eth0");
	wait_until(net_attr_is("bond0", "bonding/active_slave", "eth0"));
	expect_rdma(open_device("mlx5_bond_0"), "bond0", open_active(2));
}

TEST(bond_carries_on_while_one_member_is_reset)
{
	struct ibv_context *ctx = open_bond("balance-xor", 100, 2000);

	start_afresh();
	for (int pf = 0; pf < 2; pf++) {
		reset_by_hand(pf_name(pf));
		expect_fatal_event(ctx);
		expect_return(pf);
		ctx = open_device("mlx5_bond_0");
		wait_until(speed_of(ctx) == 2000);
		assert_int_equal(health_of(pf_name(!pf)).faults, before[!pf].faults);
	}
}

/* The second function comes back first. */
TEST(card_that_was_off_the_bus_comes_back_as_it_was_set_up)
{
	int near, far;

	connect_ends();
	set_vlan(NEAR, 7, true);
	near = open_packet_socket(NEAR, TEST_ETHERTYPE);
	far = open_packet_socket(FAR, TEST_ETHERTYPE);
	start_afresh();
	set_recovery(PF0, false, 0);
	set_up("eth1", true);
	model("fault kill 0");
	send_frame(near, test_frame(BROADCAST, NO_VLAN, 100));
	wait_until(health_of(PF0).failed && health_of(PF1).failed);
	assert_false(has_device("mlx5_0") || has_device("mlx5_1"));
	assert_true(diagnosis_has(PF0, "stopped"));

	set_up("eth1", false);
	assert_int_equal(try_write_text("/sys/class/net/eth1/flags", "0x1003"), ENODEV);
	model("fault clear");
	expect_recovery(1, "gone from the bus");
	assert_true(health_of(PF0).failed);
	must(try_recover(PF0));
	expect_recovery(0, "gone from the bus");

	assert_true(exists(DRIVER_DIR PF1 "/infiniband/mlx5_1"));
	assert_int_equal(port_of(open_device("mlx5_1")).state, IBV_PORT_DOWN);
	wait_until(net_attr_is(NEAR, "operstate", "up") && net_attr_is(FAR, "operstate", "up"));
	assert_true(gets_through(far, near, mac_of(NEAR), NO_VLAN));
	assert_false(gets_through(far, near, mac_of(NEAR), 8));
	unbind_all();
}

/*
 * Of all faults, the driver notices this one soonest. It hits PF1 too, which is back when this
 * returns.
 */
static void take_card_away_briefly(void)
{
	model("fault kill 0");
	wait_until(health_of(PF0).faults > before[0].faults && health_of(PF1).failed);
	model("fault clear");
	expect_recovery(1, "gone from the bus");
}

static void fail_too_soon(void)
{
	forget_kernel_log();
	take_card_away_briefly();
	wait_until(kernel_log_count("too soon after its last recovery"));
	assert_false(has_device("mlx5_0"));
}

TEST(grace_period_is_for_faults_and_not_for_resets_by_hand)
{
	/* A new health reporter has no grace period left from other tests. */
	rebind(PF0);
	start_afresh();
	set_recovery(PF0, true, 3600000);
	reset_and_expect_return(0);
	take_card_away_briefly();
	expect_recovery(0, "gone from the bus");
	reset_and_expect_return(0);
	assert_true(has_device("mlx5_0"));

	fail_too_soon();
	must(try_recover(PF0));
	expect_recovery(0, "gone from the bus");
	assert_true(has_device("mlx5_0"));

	/* A reset by hand also ends the wait, even with automatic recovery off. */
	fail_too_soon();
	before[0].faults++;
	set_recovery(PF0, false, 0);
	reset_and_expect_return(0);
	assert_true(has_device("mlx5_0"));

	/* A function that has not recovered can still be unbound. */
	take_card_away_briefly();
	write_text(DRIVER_DIR "unbind", PF0);
}

#define CPU1_ONLINE "/sys/devices/system/cpu/cpu1/online"

static void set_up_cpus(void)
{
	plain_cards.set_up();
}

static void tear_down_cpus(void)
{
	write_text(CPU1_ONLINE, "1");
	plain_cards.tear_down();
}

static const struct fixture changing_cpus = { "plain", set_up_cpus, tear_down_cpus };

static void expect_channels(uint32_t count)
{
	struct ethtool_channels channels = { ETHTOOL_GCHANNELS };

	must(ethtool(NEAR, &channels));
	assert_int_equal(channels.combined_count, count);
	assert_int_equal(channels.max_combined, 2);
}

static void expect_traffic(void)
{
	int near = open_packet_socket(NEAR, TEST_ETHERTYPE),
	    far = open_packet_socket(FAR, TEST_ETHERTYPE);

	wait_until(net_attr_is(NEAR, "operstate", "up") && net_attr_is(FAR, "operstate", "up"));
	assert_true(gets_through(far, near, mac_of(NEAR), NO_VLAN));
}

TEST_WITH(changing_cpus, card_comes_back_and_probes_with_a_cpu_offline)
{
	struct ethtool_channels two = { ETHTOOL_SCHANNELS, .combined_count = 2 };
	struct ibv_context *ctx;
	struct ibv_cq *cq;

	connect_ends();
	start_afresh();
	write_text(CPU1_ONLINE, "0");
	reset_and_expect_return(0);
	expect_channels(2);
	expect_traffic();

	rebind(PF0);
	connect_ends();
	expect_channels(1);
	expect_traffic();
	must(ethtool(NEAR, &two));
	expect_traffic();
	ctx = open_device("mlx5_0");
	assert_int_equal(ctx->num_comp_vectors, 2);
	cq = ibv_create_cq(ctx, 1, NULL, NULL, 1);
	assert_non_null(cq);
	must(ibv_destroy_cq(cq));
}

/* Were RTNL held for the command, this would return only after the command's time-out. */
static void expect_rtnl_free_while_held(void)
{
	wait_until(model_stat("commands_held"));
	set_mtu("lo", 65536);
	assert_int_equal(kernel_log_count("timed out"), 0);
}

static void *unbind_pf0(void *unused)
{
	try_write_text(DRIVER_DIR "unbind", PF0);
	return NULL;
}

TEST(slow_firmware_keeps_nobody_from_rtnl)
{
	pthread_t thread;
	long objects;

	connect_ends();
	start_afresh();
	model("fault hold QUERY_VPORT_STATE");
	model("speed 0.0 25");
	expect_rtnl_free_while_held();
	model("fault clear");
	wait_until(net_attr_is(NEAR, "speed", "25000"));

	/* The netdev is taken down while its queues are being made again. */
	reset_and_expect_return(0);
	set_up(NEAR, false);
	objects = model_objects();
	set_up(NEAR, true);
	model("fault hold CREATE_TIR");
	reset_by_hand(PF0);
	expect_rtnl_free_while_held();
	set_up(NEAR, false);
	model("fault clear");
	expect_return(0);
	wait_until(model_objects() <= objects);
	set_up(NEAR, true);
	expect_traffic();

	model("fault hold DESTROY_TIR");
	must(pthread_create(&thread, NULL, unbind_pf0, NULL));
	expect_rtnl_free_while_held();
	model("fault clear");
	must(pthread_join(thread, NULL));
}

static void *create_cq_on_vector_1(void *ctx)
{
	return ibv_create_cq(ctx, 1, NULL, NULL, 1);
}

TEST(slow_event_queue_delays_no_cq_on_another_vector)
{
	struct ibv_context *ctx;
	pthread_t thread;
	void *cq;

	/* A vector gets its first event queue with its first CQ. */
	rebind(PF0);
	ctx = open_device("mlx5_0");
	must(ibv_destroy_cq(ibv_create_cq(ctx, 1, NULL, NULL, 0)));
	model("fault hold CREATE_EQ");
	must(pthread_create(&thread, NULL, create_cq_on_vector_1, ctx));
	wait_until(model_stat("commands_held"));
	must(ibv_destroy_cq(ibv_create_cq(ctx, 1, NULL, NULL, 0)));
	model("fault clear");
	must(pthread_join(thread, &cq));
	assert_non_null(cq);
	must(ibv_destroy_cq(cq));
}

TEST(recovery_is_tried_again_after_any_refused_command)
{
	long objects, refused;
	int step = 0;

	connect_ends();
	start_afresh();
	expect_model_complaints();
	/* A reset takes with it what the driver has made on first use. */
	reset_and_expect_return(0);
	wait_until(net_attr_is(NEAR, "carrier", "1"));
	objects = model_objects();
	do {
		refused = model_stat("refused");
		model("fault refuse any 1 %d", step);
		step = next_step(step, 37);
		reset_and_expect_return(0);
		model("fault clear");
		wait_until(net_attr_is(NEAR, "carrier", "1"));
		assert_true(model_objects() <= objects);
	} while (model_stat("refused") > refused);
	assert_true(step > 100);
	assert_int_equal(model_objects(), objects);
}

TEST(command_that_is_never_answered_ends_in_a_recovery)
{
	struct ibv_context *ctx = open_device("mlx5_0");
	long pinned = pinned_pages();
	struct endpoint ep = endpoint_on(ctx);

	start_afresh();
	discard_events(ctx, "eth0");
	model("fault lose DESTROY_MKEY");
	set_command_timeout(500);
	assert_int_equal(ibv_dereg_mr(ep.mr), ETIMEDOUT);
	assert_true(pinned_pages() > pinned + BUFFER_SIZE / 4096);

	/* The commands of the recovery get the usual time. */
	set_recovery(PF0, false, 0);
	expect_fatal_event(ctx);
	set_command_timeout(60000);
	wait_until(health_of(PF0).failed);
	assert_int_equal(pinned_pages(), pinned);
	must(try_recover(PF0));
	expect_recovery(0, "lost a command");
	assert_int_equal(model_stat("commands_in_flight"), 0);
	unbind_all();
}

TEST(malformed_eqes_harm_nothing)
{
	struct endpoint a, b;

	open_pair(&a, &b, IBV_QPT_RC);
	start_afresh();
	expect_model_complaints();
	for (int seed = 0; seed < 40; seed++) {
		model("fault bad-events 0 60 %d", seed);
		must(rdma(&a, IBV_WR_RDMA_WRITE, 100, (uintptr_t)b.buf, b.mr->rkey));
		/*
		 * The driver refuses a bogus page request, and firmware may take that for the
		 * answer to a real one. So retry.
		 */
		wait_until(ibv_alloc_pd(a.ctx));
	}
	assert_int_equal(speed_of(a.ctx), 1000);
	assert_int_equal(health_of(PF0).faults, before[0].faults);
	assert_in_range(kernel_log_count("unexpected event"), 1, 500);
	unbind_all();
}

TEST(tracepoints_follow_a_change_of_speed)
{
	struct ibv_context *ctx = open_bond("balance-xor", 100, 2000);

	start_afresh();
	trace_start("mlx5");
	trace_start("rdma_core");
	model("link 0.1 down");
	expect_speed_change(ctx, 1000);
	wait_until(trace_count("mlx5_lag: " PF0 " mode=roce tx_ports=0,0 mbps=100000 err=0"));
	assert_true(trace_count("mlx5_event: " PF1 " type=0x9"));
	assert_true(trace_count("mlx5_command: " PF0 " MODIFY_LAG op_mod=0x0 err=0"));
	assert_true(trace_count("rdma_port_speed: mlx5_bond_0 port=1 old_mbps=200000 mbps=100000"));
	assert_true(trace_count("rdma_event: mlx5_bond_0 type=20 port=0"));
	reset_by_hand(PF1);
	assert_true(trace_count("mlx5_fence: " PF1 " the function is being reset"));
	trace_stop();
	expect_return(1);
}

static struct function reopen(struct function function)
{
	expect_fatal_event(function.ctx);
	function.ctx = open_under(function.dir);
	return function;
}

ESWITCH_TEST(functions_come_back_after_their_card_stalls)
{
	static const uint8_t mac[] = { 2, 0, 0, 0, 0, 9 };
	struct function vf, sf;
	const char *index;
	uint32_t port;

	form_eswitch_lag("balance-xor");
	vf = start_vf(0);
	must(try_add_sf(0, 1, &port));
	must(try_set_port_address(0, port, mac));
	must(try_set_sf_active(0, port, true));
	sf = open_sf(0, 1, port);
	index = net_attr(sf.netdev, "ifindex");
	start_afresh();
	expect_model_complaints();

	model("fault stall 0");
	expect_recovery(0, "firmware has stalled");
	expect_recovery(1, "firmware has stalled");
	vf = reopen(vf);
	await_speed(&vf, 2000);
	assert_int_equal(health_of(vf_name(0)).recoveries, 1);
	sf = reopen(sf);
	await_speed(&sf, 2000);
	assert_string_equal(net_attr(sf.netdev, "address"), "02:00:00:00:00:09");
	assert_string_equal(net_attr(sf.netdev, "ifindex"), index);
	assert_false(health_of(basename(sf.dir)).failed);

	bridge_uplinks();
	bridge_add_port(vf.representor);
	activate(sf.ctx, sf.netdev, 3);
	bridge_add_port(sf.representor);
	expect_rdma(vf.ctx, vf.netdev, sf.ctx);
}

ESWITCH_TEST(function_that_stalls_is_reset_alone)
{
	struct function vf, sf;

	form_eswitch_lag("multiport");
	vf = start_vf(0);
	sf = start_sf(0, 1);
	start_afresh();
	model("fault stall 0.0.vf0");
	model("fault stall 0.0.sf0");
	vf = reopen(vf);
	sf = reopen(sf);
	await_speed(&vf, 2000);
	await_speed(&sf, 2000);
	assert_true(diagnosis_has(basename(sf.dir), "firmware has stalled"));
	assert_int_equal(health_of(PF0).faults, before[0].faults);

	/* The multiport e-switch outlasts a PF's reset, once no VF stands in its way. */
	unbind_vf(0);
	reset_and_expect_return(1);
	await_speed(&sf, 2000);
}

ESWITCH_TEST(subfunctions_can_go_while_their_pf_is_stopped)
{
	struct function unbound, deleted;

	must(try_set_switchdev(0, true));
	unbound = start_sf(0, 1);
	deleted = start_sf(0, 2);
	start_afresh();
	set_recovery(PF0, false, 0);
	expect_model_complaints();
	take_card_away_briefly();
	write_text(format("%s/driver/unbind", unbound.dir), basename(unbound.dir));
	must(try_del_sf(0, deleted.port));
	must(try_recover(PF0));
	expect_recovery(0, "gone from the bus");

	assert_false(exists(deleted.dir) || exists(format("%s/driver", unbound.dir)));
	write_text("/sys/bus/auxiliary/drivers_probe", basename(unbound.dir));
	open_under(unbound.dir);
	set_recovery(PF0, true, 0);
}
