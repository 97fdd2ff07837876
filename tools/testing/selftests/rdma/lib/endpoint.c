// SPDX-License-Identifier: GPL-2.0
#include "device.h"
#include "endpoint.h"
#include "netdev.h"
#include "process.h"
#include "text.h"
#include "wait.h"

/* 4.096 us << 16 is 268 ms, which a busy host does not use up seven times running. */
#define ACK_TIMEOUT 16
#define RETRY_FOREVER 7

static bool has_gid(struct ibv_context *ctx)
{
	struct ibv_gid_entry entry;

	return !ibv_query_gid_ex(ctx, 1, GID_V2, &entry, 0);
}

void activate(struct ibv_context *ctx, const char *netdev, int host)
{
	set_up(netdev, true);
	set_host_address(netdev, host);
	wait_until(port_of(ctx).state == IBV_PORT_ACTIVE && has_gid(ctx));
}

struct ibv_context *open_active(int n)
{
	struct ibv_context *ctx = open_device(format("mlx5_%d", n));

	activate(ctx, format("eth%d", n), n + 1);
	return ctx;
}

struct endpoint endpoint_on(struct ibv_context *ctx)
{
	struct endpoint ep = {
		.ctx = ctx,
		.pd = ibv_alloc_pd(ctx),
		.channel = ibv_create_comp_channel(ctx),
		.buf = map_pages(BUFFER_SIZE),
		.gid_index = GID_V2,
		.timeout = ACK_TIMEOUT,
		.rnr_retry = RETRY_FOREVER,
	};

	assert_non_null(ep.pd);
	assert_non_null(ep.channel);
	ep.cq = ibv_create_cq(ctx, 16 * QUEUE_DEPTH - 1, NULL, ep.channel, 0);
	assert_non_null(ep.cq);
	ep.mr = ibv_reg_mr(ep.pd, ep.buf, BUFFER_SIZE, ALL_ACCESS);
	assert_non_null(ep.mr);
	return ep;
}

struct ibv_qp *make_qp(const struct endpoint *ep, enum ibv_qp_type type, struct ibv_srq *srq)
{
	struct ibv_qp_init_attr attr = {
		.qp_type = type,
		.send_cq = ep->cq,
		.recv_cq = ep->cq,
		.srq = srq,
		.cap = { QUEUE_DEPTH, QUEUE_DEPTH, 4, 4, 64 },
	};
	struct ibv_qp *qp;

	if (type == IBV_QPT_XRC_SEND)
		attr.cap.max_recv_wr = 0;
	qp = ibv_create_qp(ep->pd, &attr);
	assert_non_null(qp);
	return qp;
}

static int find_path(const struct endpoint *from, const struct endpoint *to,
		     struct ibv_ah_attr *path)
{
	struct ibv_port_attr port = {};

	if (to->gid_index == NO_GID) {
		int err = ibv_query_port(to->ctx, 1, &port);

		*path = (struct ibv_ah_attr){ .dlid = port.lid, .port_num = 1 };
		return err;
	}
	*path = (struct ibv_ah_attr){
		.is_global = 1,
		.port_num = 1,
		.grh = { .sgid_index = from->gid_index, .hop_limit = 1 },
	};
	return ibv_query_gid(to->ctx, 1, to->gid_index, &path->grh.dgid);
}

struct ibv_ah_attr ah_attr_to(const struct endpoint *from, const struct endpoint *to)
{
	struct ibv_ah_attr path;

	assert_int_equal(find_path(from, to, &path), 0);
	return path;
}

int try_to_connect(const struct endpoint *from, const struct endpoint *to)
{
	const int path = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
	const int responder = IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
	const int requester = IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			      IBV_QP_MAX_QP_RD_ATOMIC;
	bool datagram = from->qp->qp_type == IBV_QPT_UD;
	bool reliable = !datagram && from->qp->qp_type != IBV_QPT_UC;
	const int raw_masks[] = { IBV_QP_PORT, 0, 0 };
	const int roce_masks[] = {
		IBV_QP_PKEY_INDEX | IBV_QP_PORT | (datagram ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS),
		(datagram ? 0 : path) | (reliable ? responder : 0),
		IBV_QP_SQ_PSN | (reliable ? requester : 0),
	};
	/* Start near the end of the 24-bit PSN space, so that the tests cover its wrap. */
	struct ibv_qp_attr attr = {
		.port_num = 1,
		.pkey_index = from->pkey_index,
		.qkey = QKEY,
		.qp_access_flags = ALL_ACCESS & ~IBV_ACCESS_MW_BIND,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = to->qp->qp_num,
		.rq_psn = 0xfffff0,
		.sq_psn = 0xfffff0,
		.max_rd_atomic = 4,
		.max_dest_rd_atomic = 4,
		.min_rnr_timer = 12,
		.timeout = from->timeout,
		.retry_cnt = 7,
		.rnr_retry = from->rnr_retry,
	};
	const int *masks = from->qp->qp_type == IBV_QPT_RAW_PACKET ? raw_masks : roce_masks;
	int err = find_path(from, to, &attr.ah_attr);

	for (size_t i = 0; i < ARRAY_SIZE(roce_masks) && !err; i++) {
		attr.qp_state = IBV_QPS_INIT + i;
		err = ibv_modify_qp(from->qp, &attr, IBV_QP_STATE | masks[i]);
	}
	return err;
}

void connect_to(const struct endpoint *from, const struct endpoint *to)
{
	assert_int_equal(try_to_connect(from, to), 0);
}

void connect_both(const struct endpoint *a, const struct endpoint *b)
{
	if (a->qp->state != IBV_QPS_RESET)
		set_state(a->qp, IBV_QPS_RESET);
	if (b->qp->state != IBV_QPS_RESET)
		set_state(b->qp, IBV_QPS_RESET);
	connect_to(a, b);
	connect_to(b, a);
}

void open_pair(struct endpoint *a, struct endpoint *b, enum ibv_qp_type type)
{
	set_up("eth2", true);
	*a = endpoint_on(open_active(0));
	*b = endpoint_on(open_active(2));
	a->qp = make_qp(a, type, NULL);
	b->qp = make_qp(b, type, NULL);
	connect_both(a, b);
}

void set_state(struct ibv_qp *qp, enum ibv_qp_state state)
{
	assert_int_equal(ibv_modify_qp(qp, &(struct ibv_qp_attr){ .qp_state = state },
				       IBV_QP_STATE),
			 0);
}

enum ibv_qp_state state_of(struct ibv_qp *qp)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	assert_int_equal(ibv_query_qp(qp, &attr, IBV_QP_STATE, &init), 0);
	return attr.qp_state;
}

static uint8_t next_byte(uint32_t *state)
{
	*state = *state * 1664525 + 1013904223;
	return *state >> 24;
}

void fill_pattern(void *buf, size_t len, uint32_t seed)
{
	for (size_t i = 0; i < len; i++)
		((uint8_t *)buf)[i] = next_byte(&seed);
}

void expect_pattern(const void *buf, size_t len, uint32_t seed)
{
	size_t same = 0;

	while (same < len && ((const uint8_t *)buf)[same] == next_byte(&seed))
		same++;
	assert_int_equal(same, len);
}

struct ibv_sge sge_of(const struct endpoint *ep, size_t offset, size_t len)
{
	return (struct ibv_sge){ (uintptr_t)ep->buf + offset, len, ep->mr->lkey };
}

void post_recv(const struct endpoint *ep, size_t offset, size_t len)
{
	struct ibv_sge sge = sge_of(ep, offset, len);
	struct ibv_recv_wr *bad, wr = { .wr_id = offset, .sg_list = &sge, .num_sge = 1 };

	assert_int_equal(ibv_post_recv(ep->qp, &wr, &bad), 0);
}

void post(const struct endpoint *ep, struct ibv_sge sge, struct ibv_send_wr wr)
{
	struct ibv_send_wr *bad;

	wr.send_flags |= IBV_SEND_SIGNALED;
	if (sge.length) {
		wr.sg_list = &sge;
		wr.num_sge = 1;
	}
	assert_int_equal(ibv_post_send(ep->qp, &wr, &bad), 0);
}

struct ibv_send_wr rdma_wr(enum ibv_wr_opcode opcode, uint64_t addr, uint32_t rkey)
{
	return (struct ibv_send_wr){ .opcode = opcode, .wr.rdma = { addr, rkey } };
}

struct ibv_wc next_wc(const struct endpoint *ep)
{
	struct ibv_cq *cq;
	struct ibv_wc wc;
	void *context;
	int count;

	while (!(count = ibv_poll_cq(ep->cq, 1, &wc))) {
		/* The card raises an event at once if an entry has come meanwhile. */
		assert_int_equal(ibv_req_notify_cq(ep->cq, 0), 0);
		assert_true(is_readable(ep->channel->fd, WAIT_TIMEOUT_MS));
		assert_int_equal(ibv_get_cq_event(ep->channel, &cq, &context), 0);
		ibv_ack_cq_events(cq, 1);
	}
	assert_int_equal(count, 1);
	return wc;
}

struct ibv_wc expect_wc(const struct endpoint *ep, enum ibv_wc_opcode opcode)
{
	struct ibv_wc wc = next_wc(ep);

	assert_string_equal(ibv_wc_status_str(wc.status), "success");
	assert_int_equal(wc.opcode, opcode);
	return wc;
}

enum ibv_wc_status rdma(const struct endpoint *ep, enum ibv_wr_opcode opcode, size_t len,
			uint64_t addr, uint32_t rkey)
{
	post(ep, sge_of(ep, 0, len), rdma_wr(opcode, addr, rkey));
	return next_wc(ep).status;
}
