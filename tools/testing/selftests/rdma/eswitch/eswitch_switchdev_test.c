// SPDX-License-Identifier: GPL-2.0
/* Switchdev mode: representors, their RDMA ports, subfunctions and the bridge. */
#include <sys/wait.h>

#include "../lib/device.h"
#include "../lib/devlink.h"
#include "../lib/endpoint.h"
#include "../lib/eswitch.h"
#include "../lib/ethernet.h"
#include "../lib/harness.h"
#include "../lib/klog.h"
#include "../lib/model.h"
#include "../lib/netdev.h"
#include "../lib/process.h"
#include "../lib/text.h"
#include "../lib/trace.h"
#include "../lib/wait.h"

static long slow_path_frames(const struct function *function)
{
	return atol(net_attr(function->representor, "statistics/rx_packets"));
}

static int socket_on(const char *netdev)
{
	wait_until(net_attr_is(netdev, "operstate", "up"));
	return open_packet_socket(netdev, TEST_ETHERTYPE);
}

ESWITCH_TEST(representor_is_the_other_end_of_its_function)
{
	struct function vf;
	int inside, outside;

	must(try_set_switchdev(0, true));
	vf = start_vf(0);
	inside = socket_on(vf.netdev);
	outside = socket_on(vf.representor);
	assert_true(gets_through(inside, outside, OTHER_MAC, NO_VLAN));
	assert_true(gets_through(outside, inside, mac_of(vf.netdev), NO_VLAN));
	assert_string_equal(net_attr(vf.representor, "phys_switch_id"),
			    net_attr("eth1", "phys_switch_id"));

	/* This gives the representor new queues, which need new rules. */
	set_mtu(vf.representor, 9000);
	assert_true(gets_through(outside, inside, mac_of(vf.netdev), NO_VLAN));
	assert_int_equal(model_stat("port.0.0.mtu"), 1522);

	set_up(vf.representor, false);
	wait_until(net_attr_is(vf.netdev, "carrier", "0"));
	must(try_set_switchdev(0, false));
	assert_null(find_representor(0, "pf0vf0"));
}

ESWITCH_TEST(representor_is_a_port_of_the_pfs_device)
{
	struct ibv_qp_attr init = { .qp_state = IBV_QPS_INIT, .port_num = VF_PORT };
	struct ibv_device_attr device;
	struct ibv_port_attr port;
	struct endpoint ep;
	struct function vf;
	uint64_t speed;

	must(try_set_switchdev(0, true));
	set_up("eth0", true);
	vf = start_vf(0);
	ep = endpoint_on(open_pf(0));
	must(ibv_query_device(ep.ctx, &device));
	assert_int_equal(device.phys_port_cnt, 1 + PORTS_PER_ESWITCH);
	wait_until(!query_speed(ep.ctx, VF_PORT, &speed) && speed == 1000);
	must(ibv_query_port(ep.ctx, VF_PORT, &port));
	assert_int_equal(port.state, IBV_PORT_ACTIVE);
	assert_int_equal(port.gid_tbl_len, 0);
	assert_int_equal(ibv_modify_qp(make_qp(&ep, IBV_QPT_UD, NULL), &init,
				       IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
					       IBV_QP_QKEY),
			 EINVAL);

	/* Tools ask every port. Those without a function say so, and log nothing. */
	await_speed(&vf, 1000);
	forget_kernel_log();
	for (int n = FIRST_SF_PORT; n <= device.phys_port_cnt; n++)
		assert_int_equal(query_speed(ep.ctx, n, &speed), ENODEV);
	assert_int_equal(kernel_log_count("mlx5"), 0);
	assert_int_equal(query_speed(ep.ctx, device.phys_port_cnt + 1, &speed), EINVAL);
}

ESWITCH_TEST(sf_is_added_activated_and_deleted)
{
	int inside, outside;
	long objects;
	struct function sf;
	uint32_t port;

	assert_int_equal(try_add_sf(0, 7, &port), EOPNOTSUPP);
	assert_non_null(strstr(devlink_message(), "switchdev"));
	must(try_set_switchdev(0, true));
	objects = model_objects();

	sf = start_sf(0, 7);
	assert_int_equal(sf.port, 0x8000);
	assert_int_equal(try_add_sf(0, 7, &port), EEXIST);
	inside = socket_on(sf.netdev);
	outside = socket_on(sf.representor);
	assert_true(gets_through(inside, outside, OTHER_MAC, NO_VLAN));

	must(try_set_sf_active(0, sf.port, false));
	assert_false(exists(sf.dir));
	assert_int_equal(model_stat("port.0.0.sf0.pages"), 0);
	must(try_set_sf_active(0, sf.port, true));
	sf = open_sf(0, 7, sf.port);

	/* It need not be deactivated first. */
	must(try_del_sf(0, sf.port));
	assert_false(exists(sf.dir));
	assert_null(find_representor(0, "pf0sf7"));
	assert_int_equal(model_objects(), objects);
}

ESWITCH_TEST(sf_that_firmware_refuses_leaves_nothing)
{
	static const char *const commands[] = { "ALLOC_SF", "ENABLE_HCA", "INIT_HCA" };
	long objects;

	must(try_set_switchdev(0, true));
	objects = model_objects();
	expect_model_complaints();
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		uint32_t port;

		model("fault refuse %s", commands[i]);
		assert_int_equal(try_add_sf(0, 1, &port), i ? 0 : EIO);
		if (i) {
			/* A probe that fails leaves it active, and without a driver. */
			assert_int_equal(try_set_sf_active(0, port, true), i == 1 ? EIO : 0);
			must(try_del_sf(0, port));
		}
		assert_int_equal(model_objects(), objects);
	}
}

static void pass_frame(int from_sock, uint64_t from_mac, int to_sock, uint64_t to_mac)
{
	struct frame *frame = test_frame(to_mac, NO_VLAN, 100);
	uint64_t source = htobe64(from_mac << 16);

	memcpy(frame->bytes + ETH_ALEN, &source, ETH_ALEN);
	send_frame(from_sock, frame);
	expect_frame(to_sock, frame);
}

/* Send one frame each way. Returns true if FDB entries forwarded both, and the kernel neither. */
static bool is_offloaded(const struct function *a, int a_sock, const struct function *b, int b_sock)
{
	long before = slow_path_frames(a) + slow_path_frames(b);
	const struct function *ends[] = { a, b };
	const int socks[] = { a_sock, b_sock };

	for (int i = 0; i < 2; i++)
		pass_frame(socks[i], mac_of(ends[i]->netdev), socks[!i], mac_of(ends[!i]->netdev));
	return slow_path_frames(a) + slow_path_frames(b) == before;
}

ESWITCH_TEST(bridge_is_offloaded_only_where_it_would_forward)
{
	struct function vf, sf;
	int vf_sock, sf_sock;

	must(try_set_switchdev(0, true));
	must(try_set_switchdev(1, true));
	vf = start_vf(0);
	sf = start_sf(1, 1);
	bridge_add_port(vf.representor);
	bridge_add_port(sf.representor);
	vf_sock = socket_on(vf.netdev);
	sf_sock = socket_on(sf.netdev);

	assert_false(is_offloaded(&vf, vf_sock, &sf, sf_sock));
	wait_until(is_offloaded(&vf, vf_sock, &sf, sf_sock));

	/*
	 * An isolated port may still talk to one that is not. Only the bridge can decide that, so
	 * the FDB entries go.
	 */
	write_text(format("/sys/class/net/%s/brport/isolated", vf.representor), "1");
	wait_until(!is_offloaded(&vf, vf_sock, &sf, sf_sock));
	write_text(format("/sys/class/net/%s/brport/isolated", vf.representor), "0");
	wait_until(is_offloaded(&vf, vf_sock, &sf, sf_sock));

	/*
	 * When the bridge flushes its addresses, their FDB entries go, so that it can learn them
	 * again.
	 */
	write_text("/sys/class/net/br0/bridge/flush", "1");
	wait_until(!is_offloaded(&vf, vf_sock, &sf, sf_sock));
	wait_until(is_offloaded(&vf, vf_sock, &sf, sf_sock));
}

/* An address is a destination in both e-switches, and a source in its own. */
#define RULES_PER_ADDRESS 3
#define ADDRESSES 32

/* A VF of PF 0 and an SF of PF 1 in one bridge, with their own addresses offloaded */
struct bridged {
	struct function vf, sf;
	int vf_sock, sf_sock;
};

static struct bridged bridge_and_trace(void)
{
	struct bridged net;

	must(try_set_switchdev(0, true));
	must(try_set_switchdev(1, true));
	net.vf = start_vf(0);
	net.sf = start_sf(1, 1);
	bridge_add_port(net.vf.representor);
	bridge_add_port(net.sf.representor);
	net.vf_sock = socket_on(net.vf.netdev);
	net.sf_sock = socket_on(net.sf.netdev);
	wait_until(is_offloaded(&net.vf, net.vf_sock, &net.sf, net.sf_sock));
	trace_start("mlx5/mlx5_lag");
	trace_start("mlx5/mlx5_command");
	return net;
}

static void learn_on_vf(const struct bridged *net, uint64_t address)
{
	pass_frame(net->vf_sock, address, net->sf_sock, mac_of(net->sf.netdev));
}

static int rules_added(void)
{
	return trace_count("SET_FLOW_TABLE_ENTRY");
}

static int rules_deleted(void)
{
	return trace_count("DELETE_FLOW_TABLE_ENTRY");
}

ESWITCH_TEST(learnt_address_costs_only_its_own_rules)
{
	struct bridged net = bridge_and_trace();

	for (int i = 1; i <= ADDRESSES; i++) {
		learn_on_vf(&net, OTHER_MAC + i);
		wait_until(rules_added() >= i * RULES_PER_ADDRESS);
	}
	/* The set-up may still cause a few passes over the whole card. */
	assert_in_range(trace_count("mlx5_lag:"), 0, ADDRESSES / 4);
	assert_int_equal(rules_added(), ADDRESSES * RULES_PER_ADDRESS);
	assert_int_equal(rules_deleted(), 0);

	/* An address that moves loses its rules, and gets new ones. */
	pass_frame(net.sf_sock, OTHER_MAC + 1, net.vf_sock, mac_of(net.vf.netdev));
	wait_until(rules_added() == (ADDRESSES + 1) * RULES_PER_ADDRESS);
	wait_until(rules_deleted() == RULES_PER_ADDRESS);

	/* The two functions' own addresses go too. */
	write_text("/sys/class/net/br0/bridge/flush", "1");
	wait_until(rules_deleted() == (1 + ADDRESSES + 2) * RULES_PER_ADDRESS);
	trace_stop();
}

/* More than the driver queues */
#define BURST 300

ESWITCH_TEST(addresses_learnt_while_firmware_is_slow_are_all_offloaded)
{
	struct bridged net = bridge_and_trace();

	model("fault hold SET_FLOW_TABLE_ENTRY");
	for (int i = 1; i <= BURST; i++)
		learn_on_vf(&net, OTHER_MAC + i);
	model("fault release");
	wait_until(rules_added() == BURST * RULES_PER_ADDRESS);
	trace_stop();
}

static void set_sf_address(void *port)
{
	static const uint8_t mac[] = { 2, 0, 0, 0, 0, 9 };

	must(try_set_port_address(0, *(uint32_t *)port, mac));
}

ESWITCH_TEST(address_of_a_function_keeps_nobody_waiting_for_firmware)
{
	long queries;
	uint32_t port;
	pid_t setter;

	must(try_set_switchdev(0, true));
	must(try_add_sf(0, 1, &port));
	model("fault hold MODIFY_NIC_VPORT_CONTEXT");
	setter = in_child(set_sf_address, &port);
	wait_until(model_stat("commands_held"));
	/* Any change to any netdev needs RTNL. */
	set_up("lo", true);
	assert_int_equal(waitpid(setter, NULL, WNOHANG), 0);
	model("fault release");
	expect_child_passes(setter);

	queries = model_stat("commands.QUERY_NIC_VPORT_CONTEXT");
	run("devlink port show | grep 'hw_addr 02:00:00:00:00:09' >/dev/null");
	assert_int_equal(model_stat("commands.QUERY_NIC_VPORT_CONTEXT"), queries);
}
