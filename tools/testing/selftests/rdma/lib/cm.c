// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>

#include "cm.h"
#include "device.h"
#include "endpoint.h"
#include "model.h"
#include "process.h"
#include "text.h"
#include "wait.h"

/* Longer than the service timeout of an MRA */
#define CM_EVENT_TIMEOUT_MS 100000

struct rdma_event_channel *client_events, *server_events;
char private_data[256];

static void run_body(void *body)
{
	client_events = rdma_create_event_channel();
	server_events = rdma_create_event_channel();
	assert_true(client_events && server_events);
	((void (*)(void))body)();
}

/* librdmacm never forgets a device, so each test has a process of its own. */
void run_with_cm_channels(void (*body)(void))
{
	expect_child_passes(in_child(run_body, body));
}

void run_cm_test(void (*body)(void))
{
	open_active(0);
	open_active(2);
	write_text(RESPONSE_TIMEOUT, "20");
	run_with_cm_channels(body);
}

struct sockaddr *address(const char *host, int port)
{
	struct sockaddr_in *in = calloc(1, sizeof(struct sockaddr_storage));

	*in = (struct sockaddr_in){ AF_INET, htons(port), { inet_addr(host) } };
	return (struct sockaddr *)in;
}

struct rdma_cm_id *new_id(struct rdma_event_channel *channel)
{
	struct rdma_cm_id *id;

	assert_int_equal(rdma_create_id(channel, &id, NULL, RDMA_PS_TCP), 0);
	return id;
}

struct rdma_cm_event expect_cm_event(struct rdma_event_channel *channel, int type, int status)
{
	struct rdma_cm_event *event, copy;

	assert_true(is_readable(channel->fd, CM_EVENT_TIMEOUT_MS));
	assert_int_equal(rdma_get_cm_event(channel, &event), 0);
	assert_string_equal(rdma_event_str(event->event), rdma_event_str(type));
	assert_int_equal(event->status, status);
	copy = *event;
	memset(private_data, 0, sizeof(private_data));
	if (copy.param.conn.private_data)
		memcpy(private_data, copy.param.conn.private_data,
		       copy.param.conn.private_data_len);
	rdma_ack_cm_event(event);
	return copy;
}

struct rdma_cm_id *listen_on(const char *host, int backlog)
{
	struct rdma_cm_id *id = new_id(server_events);

	assert_int_equal(rdma_bind_addr(id, address(host, PORT)), 0);
	assert_int_equal(rdma_listen(id, backlog), 0);
	return id;
}

struct rdma_cm_id *resolve(struct rdma_cm_id *id, const char *from, const char *to, int port)
{
	must(rdma_resolve_addr(id, address(from, 0), address(to, port), WAIT_TIMEOUT_MS));
	expect_cm_event(id->channel, RDMA_CM_EVENT_ADDR_RESOLVED, 0);
	assert_int_equal(rdma_resolve_route(id, WAIT_TIMEOUT_MS), 0);
	expect_cm_event(id->channel, RDMA_CM_EVENT_ROUTE_RESOLVED, 0);
	return id;
}

struct rdma_cm_id *resolve_server(struct rdma_cm_id *id)
{
	return resolve(id, CLIENT, SERVER, PORT);
}

struct rdma_conn_param *param_with(const char *text)
{
	static struct rdma_conn_param param;
	static uint32_t next_qp = 99;

	param = (struct rdma_conn_param){ text, strlen(text), .qp_num = next_qp++ };
	return &param;
}

struct rdma_cm_id *send_req(const char *text)
{
	struct rdma_cm_id *id = resolve_server(new_id(client_events));

	assert_int_equal(rdma_connect(id, param_with(text)), 0);
	return id;
}

struct rdma_cm_id *next_req(void)
{
	return expect_cm_event(server_events, RDMA_CM_EVENT_CONNECT_REQUEST, 0).id;
}

struct rdma_cm_id *accept_from(struct rdma_cm_id *client, struct rdma_conn_param *param)
{
	struct rdma_cm_id *server = next_req();

	must(rdma_accept(server, param));
	expect_cm_event(client_events, RDMA_CM_EVENT_CONNECT_RESPONSE, 0);
	must(rdma_establish(client));
	expect_cm_event(server_events, RDMA_CM_EVENT_ESTABLISHED, 0);
	return server;
}

void connect_pair(struct rdma_cm_id **client, struct rdma_cm_id **server)
{
	*client = send_req("");
	*server = accept_from(*client, param_with(""));
}

long mad_counter(int pf, const char *name)
{
	return atol(read_text(format("/sys/class/infiniband/mlx5_%d/ports/1/mad/%s", pf, name)));
}

void add_qp(struct rdma_cm_id *id)
{
	struct ibv_qp_init_attr attr = { .qp_type = IBV_QPT_RC, .cap = { 1, 1, 1, 1 } };

	assert_int_equal(rdma_create_qp(id, NULL, &attr), 0);
}

struct ibv_qp_attr qp_of(struct rdma_cm_id *id)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	assert_int_equal(ibv_query_qp(id->qp, &attr, IBV_QP_STATE | IBV_QP_AV, &init), 0);
	return attr;
}

int set_option(struct rdma_cm_id *id, int name, int value, size_t size)
{
	return rdma_set_option(id, RDMA_OPTION_ID, name, &value, size) ? errno : 0;
}

long start_losing(void)
{
	model("fault drop 100");
	return model_stat("frames_dropped");
}

void stop_losing(long dropped)
{
	wait_until(model_stat("frames_dropped") > dropped);
	model("fault clear");
}
