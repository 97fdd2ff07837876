// SPDX-License-Identifier: GPL-2.0
/* RC over cables that lose and reorder frames, and over a bond that loses a member. */
#include "../lib/bond.h"
#include "../lib/device.h"
#include "../lib/endpoint.h"
#include "../lib/harness.h"
#include "../lib/model.h"
#include "../lib/wait.h"

#define SLOTS 8
#define SLOT_SIZE (BUFFER_SIZE / SLOTS)
#define BOND_QPS 8

static size_t length_of(uint32_t message)
{
	return 1 + message * 2654435761U % SLOT_SIZE;
}

static size_t slot_of(uint32_t message)
{
	return (size_t)(message % SLOTS) * SLOT_SIZE;
}

/* Keep SLOTS sends in flight, and check each that arrives. Then read some back. */
static void stream(const struct endpoint *a, const struct endpoint *b, uint32_t messages)
{
	for (uint32_t i = 0; i < messages + SLOTS; i++) {
		if (i >= SLOTS) {
			assert_int_equal(expect_wc(a, IBV_WC_SEND).wr_id, i - SLOTS);
			assert_int_equal(expect_wc(b, IBV_WC_RECV).byte_len, length_of(i - SLOTS));
			expect_pattern(b->buf + slot_of(i), length_of(i - SLOTS), i - SLOTS);
		}
		if (i < messages) {
			fill_pattern(a->buf + slot_of(i), length_of(i), i);
			post_recv(b, slot_of(i), SLOT_SIZE);
			post(a, sge_of(a, slot_of(i), length_of(i)),
			     (struct ibv_send_wr){ .opcode = IBV_WR_SEND, .wr_id = i });
		}
	}
	for (uint32_t i = 0; i < messages / 50; i++) {
		fill_pattern(b->buf, BUFFER_SIZE, i);
		assert_int_equal(rdma(a, IBV_WR_RDMA_READ, BUFFER_SIZE, (uintptr_t)b->buf,
				      b->mr->rkey),
				 0);
		expect_pattern(a->buf, BUFFER_SIZE, i);
	}
}

static void survive_fault(const char *fault, const char *stat)
{
	long before = model_stat(stat);
	struct endpoint a, b;
	struct ibv_wc wc;

	open_pair(&a, &b, IBV_QPT_RC);
	model("fault %s 1 7", fault);
	stream(&a, &b, getenv("RDMA_TEST_LONG") ? 20000 : 400);
	assert_true(model_stat(stat) >= before + 5);
	assert_int_equal(ibv_poll_cq(b.cq, 1, &wc), 0);
}

TEST(rc_delivers_once_and_in_order_with_frames_dropped)
{
	survive_fault("drop", "frames_dropped");
}

TEST(rc_delivers_once_and_in_order_with_frames_reordered)
{
	survive_fault("reorder", "frames_reordered");
}

static void open_bonded_pairs(struct endpoint *a, struct endpoint *b)
{
	struct ibv_context *near = open_bond("balance-xor", 100, default_speed(2)), *far;

	bond_add("bond1", "balance-xor", 100);
	bond_set("bond1", "slaves", "+eth2");
	bond_set("bond1", "slaves", "+eth3");
	far = open_device("mlx5_bond_1");
	wait_until(speed_of(far) == default_speed(2));
	activate(near, "bond0", 1);
	activate(far, "bond1", 2);

	for (int i = 0; i < BOND_QPS; i++) {
		a[i] = i ? a[0] : endpoint_on(near);
		b[i] = i ? b[0] : endpoint_on(far);
		a[i].qp = make_qp(&a[i], IBV_QPT_RC, NULL);
		b[i].qp = make_qp(&b[i], IBV_QPT_RC, NULL);
		/* The retries must outlast bonding's notice of the failure, even on a busy host. */
		a[i].timeout = 18;
		connect_both(&a[i], &b[i]);
	}
}

static int port_used_by(const struct endpoint *a, const struct endpoint *b)
{
	long before = model_stat("port.0.1.tx_bytes");

	assert_int_equal(rdma(a, IBV_WR_RDMA_WRITE, BUFFER_SIZE, (uintptr_t)b->buf, b->mr->rkey),
			 0);
	return model_stat("port.0.1.tx_bytes") - before > BUFFER_SIZE;
}

TEST(bond_spreads_qps_evenly_even_as_they_come_and_go)
{
	struct endpoint a[BOND_QPS], b[BOND_QPS];
	int on_second = 0;

	open_bonded_pairs(a, b);
	for (int i = 0; i < BOND_QPS; i++) {
		int port = port_used_by(&a[i], &b[i]);

		on_second += port;
		assert_int_equal(ibv_destroy_qp(a[i].qp), 0);
		a[i].qp = make_qp(&a[i], IBV_QPT_RC, NULL);
		connect_both(&a[i], &b[i]);
		assert_int_equal(port_used_by(&a[i], &b[i]), port);
	}
	assert_int_equal(on_second, BOND_QPS / 2);
}

TEST(bond_loses_a_member_and_no_work_request)
{
	struct endpoint a[BOND_QPS], b[BOND_QPS];

	open_bonded_pairs(a, b);
	for (int port = 0; port < 2; port++) {
		/* Every QP is in mid-transfer: it sends again and again for lack of a buffer. */
		fill_pattern(a->buf, BUFFER_SIZE, port);
		for (int i = 0; i < BOND_QPS; i++)
			post(&a[i], sge_of(a, 0, SLOT_SIZE),
			     (struct ibv_send_wr){ .opcode = IBV_WR_SEND });
		model("link 0.%d down", port);
		for (int i = 0; i < BOND_QPS; i++)
			post_recv(&b[i], slot_of(i), SLOT_SIZE);

		for (int i = 0; i < BOND_QPS; i++) {
			expect_wc(a, IBV_WC_SEND);
			expect_pattern(b->buf + expect_wc(b, IBV_WC_RECV).wr_id, SLOT_SIZE, port);
		}
		for (int i = 0; i < BOND_QPS; i++)
			stream(&a[i], &b[i], SLOTS);
		wait_until(speed_of(a->ctx) == default_speed(1) &&
			   speed_of(b->ctx) == default_speed(1));
		model("link 0.%d up", port);
		wait_until(speed_of(a->ctx) == default_speed(2) &&
			   speed_of(b->ctx) == default_speed(2));
	}
}
