// SPDX-License-Identifier: GPL-2.0
/* VFs behind an e-switch in legacy mode. */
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
#include "../lib/text.h"
#include "../lib/wait.h"

static struct function start_linked_vf(int pf)
{
	struct function vf;

	set_up(format("eth%d", pf), true);
	vf = start_vf(pf);
	await_speed(&vf, 1000);
	return vf;
}

static long bytes_sent(struct ibv_context *ctx)
{
	write_text(format("%s/ports/1/hw_counters/lifespan", ctx->device->ibdev_path), "0");
	return 4 * atol(port_file(ctx, "counters/port_xmit_data"));
}

static void expect_write_arrives(struct ibv_context *from, struct ibv_context *to)
{
	struct endpoint a = endpoint_on(from), b = endpoint_on(to);

	a.qp = make_qp(&a, IBV_QPT_RC, NULL);
	b.qp = make_qp(&b, IBV_QPT_RC, NULL);
	connect_both(&a, &b);
	fill_pattern(a.buf, BUFFER_SIZE, 6);
	must(rdma(&a, IBV_WR_RDMA_WRITE, BUFFER_SIZE, (uintptr_t)b.buf, b.mr->rkey));
	expect_pattern(b.buf, BUFFER_SIZE, 6);
}

ESWITCH_TEST(vf_does_rdma_with_the_wire_and_with_its_pf)
{
	struct function vf = start_linked_vf(0);
	struct ibv_context *pf = open_pf(0), *far = open_pf(2);
	long pf_sent = bytes_sent(pf), on_wire;

	activate(vf.ctx, vf.netdev, 10);
	activate(pf, "eth0", 1);
	activate(far, "eth2", 2);
	assert_true(ibv_get_device_guid(vf.ctx->device) != ibv_get_device_guid(pf->device));

	expect_write_arrives(vf.ctx, far);
	assert_true(bytes_sent(vf.ctx) > BUFFER_SIZE);
	assert_int_equal(bytes_sent(pf), pf_sent);
	expect_write_arrives(far, vf.ctx);

	on_wire = model_stat("port.0.0.tx_frames");
	expect_write_arrives(vf.ctx, pf);
	assert_int_equal(model_stat("port.0.0.tx_frames"), on_wire);
}

ESWITCH_TEST(legacy_mode_forwards_by_address)
{
	struct function vf = start_linked_vf(0);
	int inside = open_packet_socket(vf.netdev, TEST_ETHERTYPE), outside;
	uint64_t first = mac_of(vf.netdev);

	set_up(FAR, true);
	wait_until(net_attr_is(FAR, "operstate", "up") &&
		   net_attr_is(vf.netdev, "operstate", "up"));
	outside = open_packet_socket(FAR, TEST_ETHERTYPE);
	assert_true(gets_through(inside, outside, mac_of(FAR), NO_VLAN));
	wait_until(gets_through(outside, inside, first, NO_VLAN));

	/* Its own filters are open now, but the e-switch still keeps others' frames from it. */
	set_membership(inside, vf.netdev, PACKET_MR_PROMISC, 0, true);
	set_mac(vf.netdev, OTHER_MAC);
	wait_until(gets_through(outside, inside, OTHER_MAC, NO_VLAN));
	wait_until(!gets_through(outside, inside, first, NO_VLAN));
	assert_false(gets_through(outside, inside, mac_of(NEAR), NO_VLAN));
}

ESWITCH_TEST(vf_alone_has_the_speed_of_its_pf)
{
	struct function vf = start_linked_vf(0), other = start_linked_vf(1);

	model("speed 0.0 25");
	expect_speed(&vf, 250, 1);
	cable(0, false);
	expect_speed(&vf, 0, 1);
	assert_int_equal(port_of(vf.ctx).state, IBV_PORT_DOWN);
	wait_until(!model_stat("port.0.0.vf0.admin_state"));
	model("speed 0.0 400");
	cable(0, true);
	expect_speed(&vf, 4000, 1);
	expect_speed(&other, 1000, 0);

	/* Nothing that the VF does with its netdev reaches the port. */
	set_mtu(vf.netdev, 9000);
	set_up(vf.netdev, false);
	assert_int_equal(model_stat("port.0.0.gbps"), 400);
	assert_int_equal(model_stat("port.0.0.mtu"), 1522);
}

ESWITCH_TEST(pf_sets_the_address_and_link_of_its_vf)
{
	struct function vf;

	run("ip link set eth0 vf 0 mac 02:00:00:ab:cd:ef state disable");
	run("! ip link set eth0 vf 1 state auto 2>/dev/null");
	set_up("eth0", true);
	vf = start_vf(0);
	assert_int_equal(mac_of(vf.netdev), OTHER_MAC);
	wait_until(model_stat("port.0.0.vf0.max_tx_speed") == 1000);
	expect_speed(&vf, 0, 0);
	run("ip link set eth0 vf 0 mac 00:00:00:00:00:00 state auto");
	expect_speed(&vf, 1000, 1);
}

ESWITCH_TEST(pf_supplies_the_firmware_pages_of_its_vf)
{
	struct function vf = start_vf(0);
	long before = model_stat("port.0.0.vf0.pages");

	for (int i = 0; i < 200; i++)
		assert_non_null(ibv_alloc_pd(vf.ctx));
	assert_true(model_stat("port.0.0.vf0.pages") >= before + 64);
	close_device(vf.ctx);
	wait_until(model_stat("port.0.0.vf0.pages") < before + 64);
	unbind_vf(0);
	wait_until(!model_stat("port.0.0.vf0.pages"));
}

ESWITCH_TEST(vf_whose_pages_stay_with_firmware_leaves_its_pf_running)
{
	/* A netdev that is up adds its filters in the background, and would wait for pages. */
	set_up(start_vf(0).netdev, false);
	expect_model_complaints();
	model("fault refuse MANAGE_PAGES all");
	set_num_vfs(0, 0);
	model("fault clear");
	assert_int_equal(kernel_log_count("pages of function 1"), 1);
	assert_int_equal(kernel_log_count("stopping the function"), 0);

	set_num_vfs(0, 1);
	assert_non_null(ibv_alloc_pd(start_vf(0).ctx));
}

ESWITCH_TEST(vf_cannot_be_bound_until_its_pf_is_back)
{
	expect_model_complaints();
	model("fault hold INIT_HCA");
	write_text(DRIVER_DIR PF0 "/reset", "1");
	wait_until(model_stat("commands_held"));
	assert_int_equal(try_write_text(DRIVER_DIR "bind", VF0), EAGAIN);
	model("fault release");
	wait_until(model_stat("port.0.0.vf0.enabled"));
	start_linked_vf(0);
}

ESWITCH_TEST(pf_can_leave_from_under_a_bound_vf)
{
	struct function vf = start_linked_vf(0);

	rebind_pf(0);
	expect_fatal_event(vf.ctx);
	start_linked_vf(0);
}

ESWITCH_TEST(sriov_removal_takes_a_vf_from_its_user)
{
	for (int switchdev = 0; switchdev < 2; switchdev++) {
		struct function vf;

		must(try_set_switchdev(0, switchdev));
		vf = start_vf(0);
		for (int i = 0; i < 200; i++)
			assert_non_null(ibv_alloc_pd(vf.ctx));

		set_num_vfs(0, 0);
		expect_fatal_event(vf.ctx);
		assert_false(exists(vf.dir));
		assert_null(find_representor(0, "pf0vf0"));
		assert_int_equal(model_stat("port.0.0.vf0.enabled"), 0);
		assert_int_equal(model_stat("port.0.0.vf0.pages"), 0);

		set_num_vfs(0, 1);
		assert_int_equal(!!find_representor(0, "pf0vf0"), switchdev);
	}
}

ESWITCH_TEST(sriov_stays_off_when_firmware_refuses_a_vf)
{
	const char *numvfs = DRIVER_DIR PF0 "/sriov_numvfs";

	set_num_vfs(0, 0);
	expect_model_complaints();
	model("fault refuse ENABLE_HCA");
	assert_int_not_equal(try_write_text(numvfs, "1"), 0);
	assert_string_equal(read_text(numvfs), "0");
	assert_int_equal(try_write_text(numvfs, "2"), ERANGE);
	set_num_vfs(0, 1);
	start_linked_vf(0);
}

ESWITCH_TEST(bond_over_legacy_vfs_is_no_lag)
{
	struct function vf = start_vf(0);

	bond_add("bond0", "balance-xor", 100);
	bond_set("bond0", "slaves", "+eth0");
	bond_set("bond0", "slaves", "+eth1");
	wait_until(net_attr_is("bond0", "speed", "200000"));
	sync_port(open_pf(1), "bond0");
	await_speed(&vf, 1000);
	assert_int_equal(model_stat("port.0.0.lag"), 0);
}
