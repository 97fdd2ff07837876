// SPDX-License-Identifier: GPL-2.0
/* Raw packet QPs and their offloads. Tests named raw_* also pass on Debian's modules. */
#include <linux/capability.h>
#include <netinet/tcp.h>
#include <sys/param.h>

#include <infiniband/mlx5dv.h>

#include "../lib/device.h"
#include "../lib/endpoint.h"
#include "../lib/harness.h"
#include "../lib/process.h"
#include "../lib/raw.h"
#include "../lib/wait.h"

#define TH_CWR 0x80

static struct raw_endpoint a, b;

/* Give the far end a QP with those flags, which gets our frames in its first @slots slots. */
static void listen_with(uint32_t create_flags, size_t slots)
{
	raw_open_pair(&a, &b);
	if (create_flags)
		b.ep.qp = raw_make_qp(&b.ep, create_flags);
	for (size_t slot = 0; slot < slots; slot++)
		post_recv(&b.ep, slot * SLOT_SIZE, SLOT_SIZE);
	raw_attach(b.ep.qp, raw_rule(0));
}

static void expect_and_repost(struct raw_shape shape)
{
	post_recv(&b.ep, raw_expect(&b.ep, shape) * SLOT_SIZE, SLOT_SIZE);
}

TEST(raw_offloads_are_advertised)
{
	struct ibv_device_attr_ex attr;

	assert_int_equal(ibv_query_device_ex(open_device("mlx5_0"), NULL, &attr), 0);
	assert_int_equal(attr.raw_packet_caps,
			 IBV_RAW_PACKET_CAP_CVLAN_STRIPPING | IBV_RAW_PACKET_CAP_SCATTER_FCS |
				 IBV_RAW_PACKET_CAP_IP_CSUM | IBV_RAW_PACKET_CAP_DELAY_DROP);
	assert_int_equal(attr.tso_caps.max_tso, 1 << 18);
	assert_int_equal(attr.tso_caps.supported_qpts, 1 << IBV_QPT_RAW_PACKET);
	assert_int_equal(attr.rss_caps.rx_hash_function, IBV_RX_HASH_FUNC_TOEPLITZ);
}

static void try_without_net_raw(void *unused)
{
	struct ibv_qp_init_attr attr = {
		.qp_type = IBV_QPT_RAW_PACKET,
		.send_cq = a.ep.cq,
		.recv_cq = a.ep.cq,
		.cap = { 1, 1, 1, 1 },
	};
	struct raw_rule rule = raw_rule(0);

	drop_capability(CAP_NET_RAW);
	assert_null(ibv_create_qp(a.ep.pd, &attr));
	assert_int_equal(errno, EPERM);
	assert_null(ibv_create_flow(a.ep.qp, &rule.attr));
	assert_int_equal(errno, EPERM);
}

TEST(raw_qps_and_rules_need_privilege)
{
	a = raw_endpoint_on(open_device("mlx5_0"));
	expect_child_passes(in_child(try_without_net_raw, NULL));
}

TEST(raw_frames_cross_the_cable_and_flush)
{
	listen_with(0, 2);
	for (size_t payload = 0; payload <= 1460; payload += 146) {
		raw_send(&a.ep, SHAPE(.payload = payload));
		expect_and_repost(SHAPE(.payload = payload));
	}
	post(&a.ep, sge_of(&a.ep, 0, raw_build(a.ep.buf, SHAPE(.payload = 70))),
	     (struct ibv_send_wr){ .opcode = IBV_WR_SEND, .send_flags = IBV_SEND_INLINE });
	expect_and_repost(SHAPE(.payload = 70));

	set_state(b.ep.qp, IBV_QPS_ERR);
	assert_int_equal(state_of(b.ep.qp), IBV_QPS_ERR);
	assert_int_equal(next_wc(&b.ep).status, IBV_WC_WR_FLUSH_ERR);
	assert_int_equal(next_wc(&b.ep).status, IBV_WC_WR_FLUSH_ERR);
}

TEST(raw_checksums_work_both_ways)
{
	struct raw_shape shape = { .udp = true, .payload = 101 };
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND };
	uint8_t good[SLOT_SIZE];
	size_t len = raw_build(good, shape);

	listen_with(0, 2);
	memcpy(a.ep.buf, good, len);
	a.ep.buf[ETH_HLEN + 10] ^= 1;
	a.ep.buf[ETH_HLEN + 26] ^= 1;
	post(&a.ep, sge_of(&a.ep, 0, len), wr);
	assert_false(expect_wc(&b.ep, IBV_WC_RECV).wc_flags & IBV_WC_IP_CSUM_OK);

	wr.send_flags = IBV_SEND_IP_CSUM;
	post(&a.ep, sge_of(&a.ep, 0, len), wr);
	assert_true(expect_wc(&b.ep, IBV_WC_RECV).wc_flags & IBV_WC_IP_CSUM_OK);
	assert_memory_equal(b.ep.buf + SLOT_SIZE, good, len);
}

TEST(raw_vlan_tag_is_stripped_only_on_request)
{
	struct raw_shape plain = { .payload = 100 }, tagged = { .vlan = 0x6123, .payload = 100 };
	struct ibv_poll_cq_attr poll = {};
	uint8_t frame[SLOT_SIZE];

	listen_with(IBV_QP_CREATE_CVLAN_STRIPPING, 1);
	raw_send(&a.ep, tagged);
	wait_until(!ibv_start_poll(b.cq, &poll));
	assert_int_equal(ibv_wc_read_cvlan(b.cq), tagged.vlan);
	assert_int_equal(ibv_wc_read_byte_len(b.cq), raw_build(frame, plain));
	ibv_end_poll(b.cq);
	assert_memory_equal(b.ep.buf, frame, raw_build(frame, plain));

	post_recv(&a.ep, 0, SLOT_SIZE);
	raw_attach(a.ep.qp, raw_rule(0));
	raw_send(&b.ep, tagged);
	raw_expect(&a.ep, tagged);
}

TEST(raw_work_queue_can_switch_its_stripping)
{
	struct ibv_wq_attr attr = { .attr_mask = IBV_WQ_ATTR_FLAGS,
				    .flags_mask = IBV_WQ_FLAGS_CVLAN_STRIPPING };
	struct ibv_wq *wq;

	raw_open_pair(&a, &b);
	wq = raw_make_wq(&b.ep, 0);
	assert_non_null(wq);
	raw_attach(raw_make_rss_qp(&wq, 0, 0), raw_rule(0));
	for (int strip = 1; strip >= 0; strip--) {
		attr.flags = strip ? attr.flags_mask : 0;
		assert_int_equal(ibv_modify_wq(wq, &attr), 0);
		raw_post_wq(&b.ep, wq, 0);
		raw_send(&a.ep, SHAPE(.vlan = 5, .payload = 100));
		raw_expect(&b.ep, SHAPE(.vlan = strip ? 0 : 5, .payload = 100));
	}
}

TEST(raw_fcs_is_scattered_on_request)
{
	uint32_t crc = UINT32_MAX;
	struct ibv_wc wc;

	listen_with(IBV_QP_CREATE_SCATTER_FCS, 1);
	raw_send(&a.ep, SHAPE(.payload = 46));
	wc = expect_wc(&b.ep, IBV_WC_RECV);
	assert_int_equal(wc.byte_len, 100 + ETH_FCS_LEN);

	/* Any frame with its right FCS leaves the same remainder. */
	for (size_t bit = 0; bit < 8UL * wc.byte_len; bit++)
		crc = crc >> 1 ^ ((crc ^ b.ep.buf[bit / 8] >> bit % 8) & 1 ? 0xedb88320 : 0);
	assert_int_equal(crc, 0xdebb20e3);
}

/* The payload is in three pieces. Returns the completion. */
static struct ibv_wc send_large(struct raw_shape shape, uint16_t mss, int header_error,
				bool new_api)
{
	size_t header = raw_build(a.ep.buf, shape) - shape.payload;
	struct ibv_sge pieces[] = {
		sge_of(&a.ep, header, 1),
		sge_of(&a.ep, header + 1, 1999),
		sge_of(&a.ep, header + 2000, shape.payload - 2000),
	};
	struct ibv_send_wr *bad, wr = {
		.opcode = IBV_WR_TSO,
		.send_flags = IBV_SEND_SIGNALED | IBV_SEND_IP_CSUM,
		.sg_list = pieces,
		.num_sge = ARRAY_SIZE(pieces),
		.tso = { a.ep.buf, header + header_error, mss },
	};
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(a.ep.qp);

	if (new_api) {
		ibv_wr_start(qp);
		qp->wr_flags = wr.send_flags;
		ibv_wr_send_tso(qp, wr.tso.hdr, wr.tso.hdr_sz, mss);
		ibv_wr_set_sge_list(qp, wr.num_sge, pieces);
		assert_int_equal(ibv_wr_complete(qp), 0);
	} else {
		assert_int_equal(ibv_post_send(a.ep.qp, &wr, &bad), 0);
	}
	return next_wc(&a.ep);
}

static void expect_segments(struct raw_shape whole, uint16_t mss)
{
	struct raw_shape part = whole;

	for (size_t done = 0; done < whole.payload; done += mss, part.id++) {
		part.payload = MIN(mss, whole.payload - done);
		part.sequence = whole.sequence + done;
		part.tcp_flags = whole.tcp_flags & ~(done ? TH_CWR : 0);
		if (done + mss < whole.payload)
			part.tcp_flags &= ~(TH_FIN | TH_PUSH);
		expect_and_repost(part);
	}
}

TEST(raw_tso_cuts_at_the_mss)
{
	static const struct raw_shape shapes[] = {
		{ .payload = 20000, .id = 0xfffe, .tcp_flags = TH_ACK | TH_PUSH | TH_FIN | TH_CWR },
		{ .payload = 2800, .vlan = 5, .tcp_option_words = 3, .sequence = 77 },
		{ .payload = 4201, .vlan = 5, .tcp_option_words = 10, .ipv6 = true },
	};

	listen_with(0, 16);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(shapes); i++) {
		struct ibv_wc wc = send_large(shapes[i / 2], 1400, 0, i % 2);

		assert_int_equal(wc.status, IBV_WC_SUCCESS);
		assert_int_equal(wc.opcode, IBV_WC_TSO);
		expect_segments(shapes[i / 2], 1400);
	}
}

/*
 * After a header that wraps, libmlx5 puts the data segment two places beyond where
 * its own count says that it is. So this writes the segment again.
 */
TEST(raw_tso_header_may_wrap)
{
	struct raw_shape shape = { .payload = 2100, .ipv6 = true, .tcp_option_words = 7 };
	struct mlx5dv_qp rings = {};
	struct mlx5dv_obj object = { .qp.out = &rings };
	struct ibv_qp_ex *qp;

	listen_with(0, 16);
	object.qp.in = a.ep.qp;
	qp = ibv_qp_to_qp_ex(a.ep.qp);
	assert_int_equal(mlx5dv_init_obj(&object, MLX5DV_OBJ_QP), 0);

	/* Each WQE takes three WQEBBs, so in time one starts at each place in the send queue. */
	for (uint32_t i = 0; i < rings.sq.wqe_cnt; i++, shape.sequence++) {
		size_t header = raw_build(a.ep.buf, shape) - shape.payload;
		struct ibv_sge data = sge_of(&a.ep, header, shape.payload);
		size_t last_wqebb = (3 * i + 2) % rings.sq.wqe_cnt;

		ibv_wr_start(qp);
		qp->wr_flags = IBV_SEND_SIGNALED | IBV_SEND_IP_CSUM;
		ibv_wr_send_tso(qp, a.ep.buf, header, 1400);
		ibv_wr_set_sge(qp, data.lkey, data.addr, data.length);
		mlx5dv_set_data_seg(rings.sq.buf + last_wqebb * rings.sq.stride + 16, data.length,
				    data.lkey, data.addr);
		assert_int_equal(ibv_wr_complete(qp), 0);
		expect_wc(&a.ep, IBV_WC_TSO);
		expect_segments(shape, 1400);
	}
}

static void expect_failure(struct ibv_wc wc, enum ibv_wc_status status)
{
	assert_int_equal(wc.status, status);
	assert_int_equal(state_of(a.ep.qp), IBV_QPS_SQE);
	a.ep.qp = raw_make_qp(&a.ep, 0);
	raw_send(&a.ep, SHAPE(.port = 1));
	expect_and_repost(SHAPE(.port = 1));
}

TEST(raw_tso_mistakes_send_nothing)
{
	struct raw_shape shape = { .payload = 3000 };
	size_t size = (1 << 18) + 1;
	struct ibv_qp_ex *qp;
	struct ibv_mr *mr;

	listen_with(0, 4);
	expect_failure(send_large(shape, 0, 0, false), IBV_WC_LOC_QP_OP_ERR);
	expect_failure(send_large(shape, 1000, -1, false), IBV_WC_LOC_QP_OP_ERR);

	/* Only this API leaves the payload's size to the card. */
	mr = ibv_reg_mr(a.ep.pd, map_pages(size), size, 0);
	assert_non_null(mr);
	qp = ibv_qp_to_qp_ex(a.ep.qp);
	ibv_wr_start(qp);
	ibv_wr_send_tso(qp, a.ep.buf, raw_build(a.ep.buf, SHAPE()), 1000);
	ibv_wr_set_sge(qp, mr->lkey, (uintptr_t)mr->addr, size);
	assert_int_equal(ibv_wr_complete(qp), 0);
	expect_failure(next_wc(&a.ep), IBV_WC_LOC_LEN_ERR);
}

static int limit_rate(uint32_t kbps)
{
	return ibv_modify_qp_rate_limit(a.ep.qp, &(struct ibv_qp_rate_limit_attr){ kbps });
}

/* A slow host only makes it take longer, so the bound holds on any. */
TEST(raw_rate_limit_holds_frames_back)
{
	const long kbps = 1000, frames = 100, payload = 1250;
	struct raw_shape shape = { .payload = payload };
	long start;

	listen_with(0, 4);
	assert_int_equal(limit_rate(UINT32_MAX), EINVAL);
	assert_int_equal(limit_rate(kbps), 0);
	start = now_ms();
	for (long i = 0; i < frames; i++) {
		raw_send(&a.ep, shape);
		expect_and_repost(shape);
	}
	assert_true(now_ms() - start >= (frames - 2) * payload * 8 / kbps);

	assert_int_equal(limit_rate(0), 0);
	raw_send(&a.ep, shape);
	expect_and_repost(shape);
}
