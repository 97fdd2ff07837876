// SPDX-License-Identifier: GPL-2.0
/* The connection manager on InfiniBand, where addresses are GIDs and the SM knows the paths. */
#include "../lib/cm.h"
#include "../lib/device.h"
#include "../lib/process.h"
#include "../lib/subnet.h"
#include "../lib/text.h"
#include "../lib/wait.h"

#define AF_IB_TEST(name)                           \
	static void name##_body(void);             \
	SUBNET_TEST(name)                          \
	{                                          \
		run_with_cm_channels(name##_body); \
	}                                          \
	static void name##_body(void)

static const union ibv_gid group = { { 0xff, 0x12, 0x34, 0x56, [15] = 1 } };

static struct sockaddr *address_of(const char *device, int ps, int port, int pkey)
{
	struct sockaddr *address = port_address(open_device(device), ps, port);

	((struct sockaddr_ib *)address)->sib_pkey = htobe16(pkey);
	return address;
}

static struct rdma_cm_id *ask_for_path(struct sockaddr *to, int pkey, int timeout_ms)
{
	struct rdma_cm_id *id = new_id(client_events);

	must(rdma_resolve_addr(id, address_of("mlx5_1", RDMA_PS_TCP, 0, pkey), to, timeout_ms));
	expect_cm_event(client_events, RDMA_CM_EVENT_ADDR_RESOLVED, 0);
	must(rdma_resolve_route(id, timeout_ms));
	return id;
}

static void connect_in(int pkey, int index)
{
	struct sockaddr *to = address_of("mlx5_2", RDMA_PS_TCP, PORT, pkey);
	struct rdma_cm_id *listener = new_id(server_events), *client, *server;
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT };
	int mask;

	must(rdma_bind_addr(listener, to));
	must(rdma_listen(listener, 1));
	client = ask_for_path(to, pkey, WAIT_TIMEOUT_MS);
	expect_cm_event(client_events, RDMA_CM_EVENT_ROUTE_RESOLVED, 0);
	assert_int_equal(be16toh(client->route.path_rec->dlid), port_of(listener->verbs).lid);
	assert_int_equal(be16toh(client->route.path_rec->pkey), pkey);
	must(rdma_connect(client, param_with("")));
	server = accept_from(client, param_with("welcome"));

	must(rdma_init_qp_attr(server, &attr, &mask));
	assert_int_equal(attr.pkey_index, index);
	attr.qp_state = IBV_QPS_RTR;
	must(rdma_init_qp_attr(server, &attr, &mask));
	assert_int_equal(attr.ah_attr.dlid, port_of(client->verbs).lid);
	assert_false(attr.ah_attr.is_global);
}

AF_IB_TEST(af_ib_connects_along_the_path_that_the_sm_gives)
{
	connect_in(0xffff, 0);
}

AF_IB_TEST(af_ib_connects_in_a_partition)
{
	int index = add_partition(open_device("mlx5_2"));

	await_partition(open_device("mlx5_1"));
	connect_in(PARTITION, index);
}

AF_IB_TEST(route_fails_without_a_path_or_an_sm)
{
	const union ibv_gid stranger = { { 0xfe, 0x80, [15] = 99 } };
	struct rdma_cm_id *id;

	ask_for_path(gid_address(&stranger, RDMA_PS_TCP, PORT), 0xffff, WAIT_TIMEOUT_MS);
	expect_cm_event(client_events, RDMA_CM_EVENT_ROUTE_ERROR, -EHOSTUNREACH);

	run("subnet-manager stop");
	id = ask_for_path(address_of("mlx5_2", RDMA_PS_TCP, PORT, 0xffff), 0xffff, 100);
	expect_cm_event(client_events, RDMA_CM_EVENT_ROUTE_ERROR, -ETIMEDOUT);
	must(rdma_resolve_route(id, WAIT_TIMEOUT_MS));
	run("subnet-manager start");
	expect_cm_event(client_events, RDMA_CM_EVENT_ROUTE_RESOLVED, 0);
}

static struct endpoint join(const char *device, struct rdma_cm_id **id, struct rdma_ud_param *param)
{
	struct ibv_qp_init_attr attr = { .qp_type = IBV_QPT_UD, .cap = { 8, 8, 1, 1 } };
	struct endpoint ep;

	must(rdma_create_id(client_events, id, NULL, RDMA_PS_UDP));
	must(rdma_bind_addr(*id, address_of(device, RDMA_PS_UDP, 0, 0xffff)));
	ep = endpoint_on((*id)->verbs);
	attr.send_cq = ep.cq;
	attr.recv_cq = ep.cq;
	must(rdma_create_qp(*id, ep.pd, &attr));
	ep.qp = (*id)->qp;
	must(rdma_join_multicast(*id, gid_address(&group, RDMA_PS_UDP, 0), NULL));
	*param = expect_cm_event(client_events, RDMA_CM_EVENT_MULTICAST_JOIN, 0).param.ud;
	return ep;
}

/* The SM answers a join before it programs the switch, so the first datagrams may be lost. */
static bool is_heard(struct endpoint *from, struct endpoint *to, struct rdma_ud_param *param)
{
	struct ibv_ah *ah = ibv_create_ah(from->pd, &param->ah_attr);
	struct ibv_wc wc;

	post(from, sge_of(from, 0, 16),
	     (struct ibv_send_wr){ .opcode = IBV_WR_SEND,
				   .wr.ud = { ah, param->qp_num, param->qkey } });
	expect_wc(from, IBV_WC_SEND);
	return ibv_poll_cq(to->cq, 1, &wc) && !wc.status;
}

static bool sm_has_members(int count)
{
	const char *query = "saquery -C mlx5_0 --smkey 1 MCMR 2>&1";

	return !system(format("[ $(%s | grep -c ff12:3456:) = %d ]", query, count));
}

AF_IB_TEST(multicast_group_outlasts_the_sm)
{
	struct rdma_cm_id *ids[2];
	struct rdma_ud_param param;
	struct endpoint sender = join("mlx5_1", &ids[0], &param);
	struct endpoint receiver = join("mlx5_2", &ids[1], &param);

	assert_in_range(param.ah_attr.dlid, 0xc000, 0xfffe);
	post_recv(&receiver, 0, 1024);
	wait_until(is_heard(&sender, &receiver, &param));

	run("subnet-manager restart");
	wait_until(sm_has_members(2));
	while (ibv_poll_cq(receiver.cq, 1, &(struct ibv_wc){}))
		;
	post_recv(&receiver, 0, 1024);
	wait_until(is_heard(&sender, &receiver, &param));

	must(rdma_leave_multicast(ids[1], gid_address(&group, RDMA_PS_UDP, 0)));
	wait_until(sm_has_members(1));
}
