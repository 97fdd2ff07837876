// SPDX-License-Identifier: GPL-2.0
/*
 * usage: harmless-selftests DEVICE
 *
 * The selftests that may run on a card in service. They make each kind of object and change no
 * setting. Their traffic loops back within the card, and their flow rule takes nobody's frames.
 */
#include <err.h>
#include <fcntl.h>

#include "selftests/rdma/lib/endpoint.h"

#define MESSAGE 3000
#define TARGET 8192 /* where in the buffer a message lands */

static struct ibv_context *ctx;
static struct endpoint ep;
static int gid_index = -1; /* of the last RoCE v2 entry, if the port is active */

static int set_up(void **state)
{
	ep = endpoint_on(ctx);
	ep.gid_index = gid_index;
	fill_pattern(ep.buf, MESSAGE, 1);
	return 0;
}

static int tear_down(void **state)
{
	return (ep.qp && ibv_destroy_qp(ep.qp)) || ibv_dereg_mr(ep.mr) || ibv_destroy_cq(ep.cq) ||
	       ibv_destroy_comp_channel(ep.channel) || ibv_dealloc_pd(ep.pd);
}

static void connect_to_itself(enum ibv_qp_type type, struct ibv_srq *srq)
{
	if (gid_index < 0)
		skip();
	ep.qp = make_qp(&ep, type, srq);
	connect_to(&ep, &ep);
	assert_int_equal(state_of(ep.qp), IBV_QPS_RTS);
}

static void expect_successes(int count)
{
	while (count--)
		assert_string_equal(ibv_wc_status_str(next_wc(&ep).status), "success");
}

static void send_to_itself(void)
{
	post_recv(&ep, TARGET, MESSAGE);
	post(&ep, sge_of(&ep, 0, MESSAGE), (struct ibv_send_wr){ .opcode = IBV_WR_SEND });
	expect_successes(2);
	expect_pattern(ep.buf + TARGET, MESSAGE, 1);
}

static void destroy_qp(void)
{
	must(ibv_destroy_qp(ep.qp));
	ep.qp = NULL;
}

static void memory(void **state)
{
	struct ibv_mr *mr = ibv_reg_mr(ep.pd, ep.buf + 1, MESSAGE, IBV_ACCESS_LOCAL_WRITE);
	struct ibv_mw *mw = ibv_alloc_mw(ep.pd, IBV_MW_TYPE_2);

	assert_true(mr && mw);
	must(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, ALL_ACCESS));
	must(ibv_dealloc_mw(mw));
	must(ibv_dereg_mr(mr));
}

static void cq_changes(void **state)
{
	must(ibv_resize_cq(ep.cq, 5000));
	assert_true(ep.cq->cqe >= 5000);
	must(ibv_modify_cq(ep.cq, &(struct ibv_modify_cq_attr){ IBV_CQ_ATTR_MODERATE, { 2, 10 } }));
}

static void reliable_connection(void **state)
{
	uint64_t *sum = (uint64_t *)(ep.buf + 3 * TARGET);
	struct ibv_send_wr add = { .opcode = IBV_WR_ATOMIC_FETCH_AND_ADD,
				   .wr.atomic = { (uintptr_t)sum, 5, 0, ep.mr->rkey } };
	uintptr_t copy = (uintptr_t)ep.buf + 2 * TARGET;

	connect_to_itself(IBV_QPT_RC, NULL);
	send_to_itself();
	must(rdma(&ep, IBV_WR_RDMA_WRITE, MESSAGE, copy, ep.mr->rkey));
	memset(ep.buf, 0, MESSAGE);
	must(rdma(&ep, IBV_WR_RDMA_READ, MESSAGE, copy, ep.mr->rkey));
	expect_pattern(ep.buf, MESSAGE, 1);
	post(&ep, sge_of(&ep, 0, sizeof(*sum)), add);
	expect_successes(1);
	assert_int_equal(*sum, 5);
	set_state(ep.qp, IBV_QPS_ERR);
	set_state(ep.qp, IBV_QPS_RESET);
}

static void unreliable_connection(void **state)
{
	connect_to_itself(IBV_QPT_UC, NULL);
	send_to_itself();
}

static void datagrams(void **state)
{
	static const union ibv_gid group = { .raw = { 0xff, 0x11, [14] = 0x7e, 0x57 } };
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND, .wr.ud.remote_qkey = QKEY };
	struct ibv_ah_attr path;

	connect_to_itself(IBV_QPT_UD, NULL);
	path = ah_attr_to(&ep, &ep);
	wr.wr.ud.ah = ibv_create_ah(ep.pd, &path);
	wr.wr.ud.remote_qpn = ep.qp->qp_num;
	assert_non_null(wr.wr.ud.ah);
	post_recv(&ep, TARGET, MESSAGE);
	post(&ep, sge_of(&ep, 0, 100), wr);
	expect_successes(2);
	expect_pattern(ep.buf + TARGET + GRH_SIZE, 100, 1);
	must(ibv_destroy_ah(wr.wr.ud.ah));
	must(ibv_attach_mcast(ep.qp, &group, 0));
	must(ibv_detach_mcast(ep.qp, &group, 0));
}

static void arm_and_destroy(struct ibv_srq *srq)
{
	struct ibv_sge sge = sge_of(&ep, TARGET, MESSAGE);
	struct ibv_recv_wr *bad, wr = { .sg_list = &sge, .num_sge = 1 };
	struct ibv_srq_attr attr = { .srq_limit = 1 };

	must(ibv_post_srq_recv(srq, &wr, &bad));
	must(ibv_modify_srq(srq, &attr, IBV_SRQ_LIMIT));
	attr.srq_limit = 0;
	must(ibv_query_srq(srq, &attr));
	assert_int_equal(attr.srq_limit, 1);
	must(ibv_destroy_srq(srq));
}

static void shared_receive_queue(void **state)
{
	struct ibv_srq *srq;

	if (gid_index < 0)
		skip();
	srq = ibv_create_srq(ep.pd, &(struct ibv_srq_init_attr){ .attr = { 4, 1 } });
	assert_non_null(srq);
	connect_to_itself(IBV_QPT_RC, srq);
	destroy_qp();
	arm_and_destroy(srq);
}

static void xrc(void **state)
{
	struct ibv_xrcd_init_attr domain = { IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, -1,
					     O_CREAT };
	struct ibv_srq_init_attr_ex shared = { NULL,	     { 4, 1 }, IBV_SRQ_INIT_ATTR_TM - 1,
					       IBV_SRQT_XRC, ep.pd,    .cq = ep.cq };
	struct ibv_qp_init_attr_ex target = { .qp_type = IBV_QPT_XRC_RECV,
					      .comp_mask = IBV_QP_INIT_ATTR_XRCD };
	struct ibv_srq *srq;

	if (gid_index < 0)
		skip();
	shared.xrcd = ibv_open_xrcd(ctx, &domain);
	target.xrcd = shared.xrcd;
	assert_non_null(shared.xrcd);
	srq = ibv_create_srq_ex(ctx, &shared);
	ep.qp = ibv_create_qp_ex(ctx, &target);
	assert_true(srq && ep.qp);
	connect_to(&ep, &ep);
	destroy_qp();
	arm_and_destroy(srq);
	must(ibv_close_xrcd(shared.xrcd));
}

/* Only a frame for one made-up, locally administered address would match. */
static void add_and_remove_flow(struct ibv_qp *qp)
{
	struct {
		struct ibv_flow_attr attr;
		struct ibv_flow_spec_eth eth;
	} rule = {
		{ .size = sizeof(rule), .num_of_specs = 1, .port = 1 },
		{ IBV_FLOW_SPEC_ETH, sizeof(rule.eth), { { 2, 0x7e, 0x57, 0x7e, 0x57, 0x7e } } }
	};
	struct ibv_flow *flow;

	memset(rule.eth.mask.dst_mac, 0xff, sizeof(rule.eth.mask.dst_mac));
	flow = ibv_create_flow(qp, &rule.attr);
	assert_non_null(flow);
	must(ibv_destroy_flow(flow));
}

static void raw_packet_qp(void **state)
{
	struct ibv_qp_attr attr = { IBV_QPS_INIT, .port_num = 1 };

	ep.qp = make_qp(&ep, IBV_QPT_RAW_PACKET, NULL);
	must(ibv_modify_qp(ep.qp, &attr, IBV_QP_STATE | IBV_QP_PORT));
	set_state(ep.qp, IBV_QPS_RTR);
	set_state(ep.qp, IBV_QPS_RTS);
	assert_int_equal(state_of(ep.qp), IBV_QPS_RTS);
	add_and_remove_flow(ep.qp);
}

static void receive_side_scaling(void **state)
{
	static uint8_t key[40] = { 1 };
	struct ibv_wq *wq = ibv_create_wq(ctx, &(struct ibv_wq_init_attr){ NULL, IBV_WQT_RQ, 64, 1,
									   ep.pd, ep.cq });
	struct ibv_qp_init_attr_ex attr = {
		.qp_type = IBV_QPT_RAW_PACKET,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_IND_TABLE |
			     IBV_QP_INIT_ATTR_RX_HASH,
		.pd = ep.pd,
		.rx_hash_conf = { IBV_RX_HASH_FUNC_TOEPLITZ, sizeof(key), key,
				  IBV_RX_HASH_SRC_IPV4 },
	};

	assert_non_null(wq);
	must(ibv_modify_wq(wq, &(struct ibv_wq_attr){ IBV_WQ_ATTR_STATE, IBV_WQS_RDY }));
	attr.rwq_ind_tbl =
		ibv_create_rwq_ind_table(ctx, &(struct ibv_rwq_ind_table_init_attr){ 0, &wq });
	assert_non_null(attr.rwq_ind_tbl);
	ep.qp = ibv_create_qp_ex(ctx, &attr);
	assert_non_null(ep.qp);
	add_and_remove_flow(ep.qp);
	destroy_qp();
	must(ibv_destroy_rwq_ind_table(attr.rwq_ind_tbl));
	must(ibv_destroy_wq(wq));
}

static void find_gid(void)
{
	struct ibv_port_attr port;
	struct ibv_gid_entry entry;

	if (ibv_query_port(ctx, 1, &port))
		err(EXIT_FAILURE, "cannot query the port");
	for (int i = 0; port.state == IBV_PORT_ACTIVE && i < port.gid_tbl_len; i++)
		if (!ibv_query_gid_ex(ctx, 1, i, &entry, 0) &&
		    entry.gid_type == IBV_GID_TYPE_ROCE_V2)
			gid_index = i;
}

#define HARMLESS(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(int argc, char **argv)
{
	static const struct CMUnitTest tests[] = {
		HARMLESS(memory),
		HARMLESS(cq_changes),
		HARMLESS(reliable_connection),
		HARMLESS(unreliable_connection),
		HARMLESS(datagrams),
		HARMLESS(shared_receive_queue),
		HARMLESS(xrc),
		HARMLESS(raw_packet_qp),
		HARMLESS(receive_side_scaling),
	};
	struct ibv_device **device = ibv_get_device_list(NULL);

	if (argc != 2)
		errx(EXIT_FAILURE, "give the name of an RDMA device");
	while (device && *device && strcmp(ibv_get_device_name(*device), argv[1]) != 0)
		device++;
	if (!device || !*device)
		errx(EXIT_FAILURE, "there is no RDMA device '%s'", argv[1]);
	ctx = ibv_open_device(*device);
	if (!ctx)
		err(EXIT_FAILURE, "cannot open %s", argv[1]);
	find_gid();
	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests_name("harmless", tests, NULL, NULL) ? EXIT_FAILURE :
									    EXIT_SUCCESS;
}
