// SPDX-License-Identifier: GPL-2.0
/* An InfiniBand port's speed, who may manage it, and its life. */
#include <fcntl.h>

#include "../lib/cards.h"
#include "../lib/device.h"
#include "../lib/direct.h"
#include "../lib/events.h"
#include "../lib/model.h"
#include "../lib/process.h"
#include "../lib/subnet.h"
#include "../lib/text.h"
#include "../lib/wait.h"

#define QP_TYPE_QP0 7
#define NODE_GUID (SMP_DATA + 12)
#define CLASS_LID_ROUTED_SMP 1

static void expect_speed(struct ibv_context *ctx, uint64_t speed)
{
	int changes = 0;

	wait_until((changes += count_speed_changes(ctx)) && speed_of(ctx) == speed);
	await_active(ctx);
	count_speed_changes(ctx);
}

SUBNET_TEST(width_and_speed_raise_the_event)
{
	struct ibv_context *ctx = open_device("mlx5_2");

	assert_int_equal(speed_of(ctx), 1000);
	model("width 1.0 1X");
	expect_speed(ctx, 250);
	model("speed 1.0 200");
	expect_speed(ctx, 500);
	assert_string_equal(port_file(ctx, "rate"), "50 Gb/sec (1X HDR)");
}

static void try_to_reach_qp_0(void *unused)
{
	struct ibv_qp_init_attr attr = { .cap = { 1, 1, 1, 1 } };
	uint32_t in[DEVX_WORDS] = {}, out[DEVX_WORDS];
	struct direct_objects all;
	struct endpoint ep;

	must(setuid(1000));
	ep = endpoint_by_lid("mlx5_0", IBV_QPT_UD);
	assert_int_equal(open(umad_path(ep.ctx, "umad"), O_RDWR), -1);
	assert_int_equal(open(umad_path(ep.ctx, "issm"), O_RDWR | O_NONBLOCK), -1);
	assert_int_equal(errno, EACCES);

	/* 0 and 1 are the kernel's numbers for the types of QP 0 and QP 1. */
	attr.send_cq = ep.cq;
	attr.recv_cq = ep.cq;
	for (attr.qp_type = 0; attr.qp_type < IBV_QPT_RC; attr.qp_type++)
		assert_null(ibv_create_qp(ep.pd, &attr));

	assert_true(try_to_make_devx(ep.ctx, &all, DEVX_DCT));
	DEVX_SET(mad_ifc_in, in, opcode, MLX5_CMD_OP_MAD_IFC);
	assert_int_equal(mlx5dv_devx_general_cmd(ep.ctx, in, sizeof(in), out, sizeof(out)), EINVAL);
	devx_create_command(in, DEVX_QP, &all.ids);
	DEVX_SET(create_qp_in, in, qpc.st, QP_TYPE_QP0);
	assert_null(mlx5dv_devx_obj_create(ep.ctx, in, sizeof(in), out, sizeof(out)));
}

SUBNET_TEST(ordinary_user_cannot_have_qp_0)
{
	expect_model_complaints();
	expect_child_passes(in_child(try_to_reach_qp_0, NULL));
}

/* Both packets take the same way, so the first is dealt with once the second has come. */
SUBNET_TEST(smp_from_a_datagram_qp_is_dropped)
{
	struct endpoint a = endpoint_by_lid("mlx5_0", IBV_QPT_UD);
	struct endpoint b = endpoint_by_lid("mlx5_2", IBV_QPT_UD);
	struct ibv_ah_attr path = ah_attr_to(&a, &b);
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND, .wr.ud.ah = ibv_create_ah(a.pd, &path) };
	struct packet smp = directed_request(ATTR_SM_INFO, 0);
	int server = open_umad(b.ctx), client = open_umad(a.ctx);
	struct ib_user_mad_reg_req2 agent = { .mgmt_class = CLASS_LID_ROUTED_SMP,
					      .mgmt_class_version = 1 };

	must(register_agent(client, agent));
	agent.method_mask[0] = 1 << GET;
	must(register_agent(server, agent));
	connect_both(&a, &b);
	post_recv(&b, 0, 1024);
	smp.mgmt_class = CLASS_LID_ROUTED_SMP;
	smp.hop_count = 0;
	memcpy(a.buf, bytes_of(&smp), MAD_SIZE);
	post(&a, sge_of(&a, 0, MAD_SIZE), wr);
	wr.wr.ud.remote_qpn = b.qp->qp_num;
	wr.wr.ud.remote_qkey = QKEY;
	post(&a, sge_of(&a, 0, MAD_SIZE), wr);
	expect_wc(&b, IBV_WC_RECV);

	smp.header.lid = htobe16(path.dlid);
	smp.modifier = 1;
	send_packet(client, &smp);
	assert_int_equal(receive_packet(server).modifier, 1);
}

SUBNET_TEST(directed_route_must_start_at_the_port)
{
	struct packet smp = directed_request(ATTR_NODE_INFO, 3), answer;
	uint64_t guid = htobe64(guid_of(open_device("mlx5_2")));
	int fd = open_umad(open_device("mlx5_0"));

	add_smp_agent(fd, 0);
	send_packet(fd, &smp);
	answer = receive_packet(fd);
	assert_memory_equal(bytes_of(&answer) + NODE_GUID, &guid, sizeof(guid));
	bytes_of(&smp)[SMP_INITIAL_PATH + 1] = 2;
	assert_int_equal(write(fd, &smp, sizeof(smp)), -1);
	assert_int_equal(errno, EINVAL);
}

static void expect_rule_to_drop(enum mlx5dv_flow_table_type table, const char *device)
{
	struct mlx5dv_flow_match_parameters *all = calloc(1, sizeof(*all) + sizeof(uint64_t));
	struct mlx5dv_flow_matcher_attr attr = { .match_mask = all,
						 .comp_mask = MLX5DV_FLOW_MATCHER_MASK_FT_TYPE,
						 .ft_type = table };
	struct mlx5dv_flow_action_attr drop = { MLX5DV_FLOW_ACTION_DROP };
	struct endpoint a = endpoint_by_lid("mlx5_1", IBV_QPT_RC);
	struct endpoint b = endpoint_by_lid("mlx5_2", IBV_QPT_RC);
	struct ibv_flow *rule;

	all->match_sz = sizeof(uint64_t);
	rule = mlx5dv_create_flow(mlx5dv_create_flow_matcher(open_device(device), &attr), all, 1,
				  &drop);
	assert_non_null(rule);
	a.timeout = 8;
	connect_both(&a, &b);
	assert_int_equal(rdma(&a, IBV_WR_RDMA_WRITE, 8, (uintptr_t)b.buf, b.mr->rkey),
			 IBV_WC_RETRY_EXC_ERR);
	must(ibv_destroy_flow(rule));
	a.timeout = b.timeout;
	connect_both(&a, &b);
	must(rdma(&a, IBV_WR_RDMA_WRITE, 8, (uintptr_t)b.buf, b.mr->rkey));
}

SUBNET_TEST(rdma_flow_tables_see_the_traffic)
{
	expect_rule_to_drop(MLX5DV_FLOW_TABLE_TYPE_RDMA_TX, "mlx5_1");
	expect_rule_to_drop(MLX5DV_FLOW_TABLE_TYPE_RDMA_RX, "mlx5_2");
}

static void expect_card_1_to_work(void)
{
	struct endpoint a = endpoint_by_lid("mlx5_0", IBV_QPT_RC);
	struct endpoint b = endpoint_by_lid("mlx5_2", IBV_QPT_RC);

	run("subnet-manager sweep");
	await_active(b.ctx);
	connect_both(&a, &b);
	must(rdma(&a, IBV_WR_RDMA_READ, 5000, (uintptr_t)b.buf, b.mr->rkey));
}

SUBNET_TEST(port_comes_back_after_removal)
{
	struct ibv_context *ctx = open_device("mlx5_2");
	int issm = open(umad_path(ctx, "issm"), O_RDWR | O_CLOEXEC);

	add_smp_agent(open_umad(ctx), 0);
	write_text(DRIVER_DIR "unbind", pf_name(2));
	expect_fatal_event(ctx);
	close(issm);
	close_devices();
	write_text(DRIVER_DIR "bind", pf_name(2));
	expect_card_1_to_work();
}

SUBNET_TEST(port_comes_back_after_a_reset)
{
	struct ibv_context *ctx = open_device("mlx5_2");

	write_text(format(DRIVER_DIR "%s/reset", pf_name(2)), "1");
	expect_fatal_event(ctx);
	close_devices();
	expect_card_1_to_work();
}
