// SPDX-License-Identifier: GPL-2.0
/* What a subnet manager and a cable do to an InfiniBand port, and to the traffic on it. */
#include <fcntl.h>

#include "../lib/device.h"
#include "../lib/events.h"
#include "../lib/model.h"
#include "../lib/process.h"
#include "../lib/subnet.h"
#include "../lib/text.h"
#include "../lib/wait.h"

#define EVENT(name) (1U << IBV_EVENT_##name)
#define IS_SM 2

/* The SM is on a's port, and the tests change b's. */
static struct endpoint a, b;

static void expect_traffic(void)
{
	static uint32_t seed;

	fill_pattern(a.buf, 5000, ++seed);
	must(rdma(&a, IBV_WR_RDMA_WRITE, 5000, (uintptr_t)b.buf, b.mr->rkey));
	expect_pattern(b.buf, 5000, seed);
}

static void start_traffic(void)
{
	a = endpoint_by_lid("mlx5_0", IBV_QPT_RC);
	b = endpoint_by_lid("mlx5_2", IBV_QPT_RC);
	connect_both(&a, &b);
	expect_traffic();
}

/* Read b's events until each of @wanted has come. Any other must be one of @allowed. */
static void expect_events(uint32_t wanted, uint32_t allowed)
{
	struct ibv_async_event event;

	for (allowed |= wanted; wanted; wanted &= ~(1U << event.event_type)) {
		assert_true(is_readable(b.ctx->async_fd, WAIT_TIMEOUT_MS));
		must(ibv_get_async_event(b.ctx, &event));
		ibv_ack_async_event(&event);
		if (!(allowed & 1U << event.event_type))
			fail_msg("unexpected event %d", event.event_type);
	}
}

SUBNET_TEST(restart_of_the_sm_asks_clients_to_register_again)
{
	start_traffic();
	run("subnet-manager stop");
	wait_until(!(port_of(a.ctx).port_cap_flags & IS_SM));
	expect_traffic();
	run("subnet-manager start");
	expect_events(EVENT(CLIENT_REREGISTER), 0);
	assert_true(port_of(a.ctx).port_cap_flags & IS_SM);
	expect_traffic();
}

/* The switch has a route for the new LID a little after the port has that. */
static bool answers_at(int lid)
{
	return !system(format("smpquery -C mlx5_0 -t 100 nodeinfo %d >/dev/null 2>&1", lid));
}

SUBNET_TEST(new_lid_is_reported)
{
	int lid;

	start_traffic();
	lid = port_of(b.ctx).lid == 0x40 ? 0x41 : 0x40;
	run("subnet-manager stop");
	run(format("echo 0x%016lx %#x %#x >" SM_DIR "guid2lid", guid_of(b.ctx), lid, lid));
	run("subnet-manager start");
	expect_events(EVENT(LID_CHANGE) | EVENT(CLIENT_REREGISTER), 0);
	assert_int_equal(port_of(b.ctx).lid, lid);
	assert_string_equal(port_file(b.ctx, "lid"), format("%#x", lid));
	wait_until(answers_at(lid));
	connect_both(&a, &b);
	expect_traffic();
}

SUBNET_TEST(new_partition_is_reported_and_carries_traffic)
{
	start_traffic();
	a.pkey_index = add_partition(a.ctx);
	expect_events(EVENT(PKEY_CHANGE), 0);
	b.pkey_index = ibv_get_pkey_index(b.ctx, 1, htobe16(PARTITION));
	assert_in_range(b.pkey_index, 1, 127);
	expect_traffic();
	connect_both(&a, &b);
	expect_traffic();
}

static void send_datagram(const char *text)
{
	struct ibv_ah_attr path = ah_attr_to(&a, &b);
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND,
				  .wr.ud = { ibv_create_ah(a.pd, &path), b.qp->qp_num, QKEY } };

	set_state(a.qp, IBV_QPS_RESET);
	connect_to(&a, &b);
	strcpy((char *)a.buf, text);
	post(&a, sge_of(&a, 0, 16), wr);
	expect_wc(&a, IBV_WC_SEND);
}

SUBNET_TEST(wrong_pkey_is_dropped_and_counted)
{
	uint32_t before;
	struct ibv_wc wc;

	a = endpoint_by_lid("mlx5_0", IBV_QPT_UD);
	b = endpoint_by_lid("mlx5_2", IBV_QPT_UD);
	b.pkey_index = add_partition(b.ctx);
	connect_to(&b, &a);
	post_recv(&b, 0, 1024);
	before = port_of(b.ctx).bad_pkey_cntr;

	send_datagram("default");
	wait_until(port_of(b.ctx).bad_pkey_cntr == before + 1);
	a.pkey_index = await_partition(a.ctx);
	/* The SM may not have opened the switch's ports to the partition yet. */
	wait_until((send_datagram("other"), ibv_poll_cq(b.cq, 1, &wc)));
	assert_string_equal((char *)b.buf + GRH_SIZE, "other");
	assert_int_equal(wc.slid, port_of(a.ctx).lid);
	assert_false(wc.wc_flags & IBV_WC_GRH);
	assert_int_equal(port_of(b.ctx).bad_pkey_cntr, before + 1);
}

SUBNET_TEST(pulled_cable_is_reported)
{
	const uint32_t others = 1U << EVENT_SPEED_CHANGE | EVENT(CLIENT_REREGISTER);

	start_traffic();
	model("link 1.0 down");
	expect_events(EVENT(PORT_ERR), others);
	assert_int_equal(port_of(b.ctx).state, IBV_PORT_DOWN);
	assert_string_equal(port_file(b.ctx, "phys_state"), "2: Polling");
	model("link 1.0 up");
	/* Upstream's driver says PORT_ERR once more when the link is back in INIT. */
	expect_events(EVENT(PORT_ACTIVE), others | EVENT(PORT_ERR));
	wait_until(answers_at(port_of(b.ctx).lid));
	expect_traffic();
}

SUBNET_TEST(issm_is_for_one_sm_at_a_time)
{
	struct ibv_context *ctx = open_device("mlx5_3");
	int fd = open(umad_path(ctx, "issm"), O_RDWR | O_NONBLOCK);

	assert_true(port_of(ctx).port_cap_flags & IS_SM);
	assert_int_equal(open(umad_path(ctx, "issm"), O_RDWR | O_NONBLOCK), -1);
	assert_int_equal(errno, EAGAIN);
	close(fd);
	assert_false(port_of(ctx).port_cap_flags & IS_SM);
}
