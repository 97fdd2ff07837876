// SPDX-License-Identifier: GPL-2.0
/* The connection manager, through librdmacm, between the two ends of the first cable. */
#include <arpa/inet.h>
#include <endian.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

#include "../lib/bond.h"
#include "../lib/cards.h"
#include "../lib/cgroup.h"
#include "../lib/cm.h"
#include "../lib/device.h"
#include "../lib/endpoint.h"
#include "../lib/harness.h"
#include "../lib/model.h"
#include "../lib/netdev.h"
#include "../lib/process.h"
#include "../lib/text.h"
#include "../lib/wait.h"

CM_TEST(cm_agrees_on_the_attributes_of_both_qps)
{
	struct rdma_cm_id *listener = listen_on("0.0.0.0", 0), *client = new_id(client_events);
	struct rdma_conn_param req_param = {
		"hello", 5, 2, 4, .retry_count = 5, .rnr_retry_count = 3
	};
	struct rdma_conn_param rep_param = { "welcome", 7, 4, 2, .rnr_retry_count = 6 };
	struct rdma_cm_event event;
	struct ibv_qp_attr near, far;

	assert_int_equal(set_option(client, RDMA_OPTION_ID_TOS, 0x68, 1), 0);
	assert_int_equal(set_option(client, RDMA_OPTION_ID_ACK_TIMEOUT, 32, 1), EINVAL);
	assert_int_equal(set_option(client, RDMA_OPTION_ID_ACK_TIMEOUT, 15, 1), 0);
	add_qp(resolve_server(client));
	assert_int_equal(rdma_connect(client, &req_param), 0);

	event = expect_cm_event(server_events, RDMA_CM_EVENT_CONNECT_REQUEST, 0);
	assert_string_equal(private_data, "hello");
	assert_ptr_equal(event.listen_id, listener);
	assert_int_equal(event.param.conn.responder_resources, 4);
	assert_int_equal(event.param.conn.initiator_depth, 2);
	assert_string_equal(event.id->verbs->device->name, "mlx5_2");
	assert_int_equal(rdma_get_dst_port(event.id), rdma_get_src_port(client));
	add_qp(event.id);
	assert_int_equal(rdma_accept(event.id, &rep_param), 0);
	expect_cm_event(client_events, RDMA_CM_EVENT_ESTABLISHED, 0);
	assert_string_equal(private_data, "welcome");
	expect_cm_event(server_events, RDMA_CM_EVENT_ESTABLISHED, 0);

	near = qp_of(client);
	far = qp_of(event.id);
	assert_true(near.qp_state == IBV_QPS_RTS && far.qp_state == IBV_QPS_RTS);
	assert_true(near.sq_psn == far.rq_psn && far.sq_psn == near.rq_psn);
	assert_int_equal(near.dest_qp_num, event.id->qp->qp_num);
	assert_int_equal(near.ah_attr.grh.traffic_class, 0x68);
	assert_int_equal(far.ah_attr.grh.traffic_class, 0x68);
	assert_true(near.timeout == 15 && far.timeout == 15);
	assert_true(near.retry_cnt == 5 && far.retry_cnt == 5);
	assert_true(near.rnr_retry == 6 && far.rnr_retry == 3);

	assert_int_equal(rdma_disconnect(client), 0);
	expect_cm_event(server_events, RDMA_CM_EVENT_DISCONNECTED, 0);
	assert_int_equal(rdma_disconnect(event.id), 0);
	expect_cm_event(client_events, RDMA_CM_EVENT_DISCONNECTED, 0);
	expect_cm_event(client_events, RDMA_CM_EVENT_TIMEWAIT_EXIT, 0);
	expect_cm_event(server_events, RDMA_CM_EVENT_TIMEWAIT_EXIT, 0);
}

CM_TEST(cm_reports_the_reason_of_a_rej)
{
	struct rdma_cm_id *client;

	send_req("");
	expect_cm_event(client_events, RDMA_CM_EVENT_REJECTED, 8);

	listen_on(SERVER, 0);
	send_req("");
	assert_int_equal(rdma_reject(next_req(), "go away", 7), 0);
	expect_cm_event(client_events, RDMA_CM_EVENT_REJECTED, 28);
	assert_string_equal(private_data, "go away");

	/* A client that destroys its id after the REP sends a REJ. */
	client = send_req("");
	assert_int_equal(rdma_accept(next_req(), param_with("")), 0);
	expect_cm_event(client_events, RDMA_CM_EVENT_CONNECT_RESPONSE, 0);
	rdma_destroy_id(client);
	expect_cm_event(server_events, RDMA_CM_EVENT_REJECTED, 28);

	client = resolve_server(new_id(client_events));
	assert_int_equal(rdma_connect(client, param_with(format("%57d", 0))), -1);
	assert_int_equal(errno, EINVAL);
}

static int try_bind(const char *host, int port, bool reuse)
{
	struct rdma_cm_id *id = new_id(server_events);

	assert_int_equal(set_option(id, RDMA_OPTION_ID_REUSEADDR, reuse, sizeof(int)), 0);
	return rdma_bind_addr(id, address(host, port)) ? errno : 0;
}

CM_TEST(cm_binds_as_sockets_do)
{
	assert_int_equal(try_bind("203.0.113.77", PORT, false), EADDRNOTAVAIL);
	assert_int_equal(try_bind(SERVER, PORT, false), 0);
	assert_int_equal(try_bind(CLIENT, PORT, false), 0);
	assert_int_equal(try_bind(SERVER, PORT, true), EADDRINUSE);
	assert_int_equal(try_bind("0.0.0.0", PORT, false), EADDRINUSE);
	assert_int_equal(try_bind(SERVER, PORT + 1, true), 0);
	assert_int_equal(try_bind(SERVER, PORT + 1, true), 0);
	assert_int_equal(setuid(1000), 0);
	server_events = rdma_create_event_channel();
	assert_int_equal(try_bind(SERVER, 80, false), EACCES);
}

CM_TEST(cm_reports_a_peer_that_is_not_there)
{
	struct rdma_cm_id *id = new_id(client_events);
	long dropped = model_stat("frames_dropped");

	assert_int_equal(rdma_resolve_addr(id, NULL, address("198.18.0.1", PORT), 1), 0);
	expect_cm_event(client_events, RDMA_CM_EVENT_ADDR_ERROR, -ENETUNREACH);
	assert_int_equal(rdma_resolve_addr(id, NULL, address("203.0.113.77", PORT), 1), 0);
	expect_cm_event(client_events, RDMA_CM_EVENT_ADDR_ERROR, -ETIMEDOUT);

	write_text(RESPONSE_TIMEOUT, "10");
	model("fault drop 100");
	send_req("");
	expect_cm_event(client_events, RDMA_CM_EVENT_UNREACHABLE, -ETIMEDOUT);
	wait_until(model_stat("frames_dropped") - dropped >= 16);
}

CM_TEST(cm_survives_the_loss_of_each_message)
{
	struct rdma_cm_id *client = resolve_server(new_id(client_events)), *server;
	long lost;

	write_text(RESPONSE_TIMEOUT, "19");
	listen_on(SERVER, 0);
	lost = start_losing();
	assert_int_equal(rdma_connect(client, param_with("")), 0);
	stop_losing(lost);
	server = next_req();
	lost = start_losing();
	assert_int_equal(rdma_accept(server, param_with("")), 0);
	stop_losing(lost);
	expect_cm_event(client_events, RDMA_CM_EVENT_CONNECT_RESPONSE, 0);
	assert_int_equal(rdma_establish(client), 0);
	expect_cm_event(server_events, RDMA_CM_EVENT_ESTABLISHED, 0);

	/* That REP may have come twice. The MRA for the second would put off the next by 68 s. */
	client = resolve_server(new_id(client_events));
	assert_int_equal(rdma_connect(client, param_with("")), 0);
	server = next_req();
	assert_int_equal(rdma_accept(server, param_with("")), 0);
	expect_cm_event(client_events, RDMA_CM_EVENT_CONNECT_RESPONSE, 0);
	lost = start_losing();
	assert_int_equal(rdma_establish(client), 0);
	stop_losing(lost);
	expect_cm_event(server_events, RDMA_CM_EVENT_ESTABLISHED, 0);
	lost = start_losing();
	assert_int_equal(rdma_disconnect(server), 0);
	stop_losing(lost);
	expect_cm_event(client_events, RDMA_CM_EVENT_DISCONNECTED, 0);
	lost = start_losing();
	assert_int_equal(rdma_disconnect(client), 0);
	stop_losing(lost);
	expect_cm_event(server_events, RDMA_CM_EVENT_DISCONNECTED, 0);
}

static void expect_backlog_of_one(void)
{
	long dropped = mad_counter(2, "recv_dropped");

	write_text(RESPONSE_TIMEOUT, "18");
	send_req("first");
	send_req("second");
	wait_until(mad_counter(2, "recv_dropped") > dropped);

	/* Each try of the second makes an id for a moment. */
	wait_until(!system("rdma resource show cm_id dev mlx5_2 | grep -c CONNECT | grep -qx 1"));
	next_req();
	assert_string_equal(private_data, "first");
	next_req();
	assert_string_equal(private_data, "second");
}

CM_TEST(cm_holds_no_more_reqs_than_the_backlog)
{
	listen_on(SERVER, 1);
	expect_backlog_of_one();
}

CM_TEST(cm_backlog_is_capped_by_its_sysctl)
{
	write_text("/proc/sys/net/rdma_ucm/max_backlog", "1");
	listen_on(SERVER, 100);
	write_text("/proc/sys/net/rdma_ucm/max_backlog", "1024");
	expect_backlog_of_one();
}

CM_TEST(cm_id_migrates_with_its_events)
{
	struct rdma_event_channel *other = rdma_create_event_channel();
	struct rdma_cm_id *listener = listen_on(SERVER, 0), *client = send_req("");

	assert_true(is_readable(server_events->fd, WAIT_TIMEOUT_MS));
	assert_int_equal(rdma_migrate_id(listener, other), 0);
	assert_false(is_readable(server_events->fd, 0));
	assert_int_equal(rdma_migrate_id(client, server_events), 0);
	assert_int_equal(rdma_reject(expect_cm_event(other, RDMA_CM_EVENT_CONNECT_REQUEST, 0).id,
				     NULL, 0),
			 0);
	assert_ptr_equal(expect_cm_event(server_events, RDMA_CM_EVENT_REJECTED, 28).id, client);
}

CM_TEST(cm_disconnects_when_its_file_is_closed)
{
	struct rdma_cm_id *client, *server;

	listen_on(SERVER, 0);
	connect_pair(&client, &server);
	close(client_events->fd);
	assert_ptr_equal(expect_cm_event(server_events, RDMA_CM_EVENT_DISCONNECTED, 0).id, server);
}

CM_TEST(cm_sends_the_dreq_of_a_destroyed_id_until_it_is_answered)
{
	struct rdma_cm_id *client, *server;
	long lost;

	write_text(RESPONSE_TIMEOUT, "17");
	listen_on(SERVER, 0);
	connect_pair(&client, &server);
	lost = start_losing();
	rdma_destroy_id(client);
	stop_losing(lost + 1);
	expect_cm_event(server_events, RDMA_CM_EVENT_DISCONNECTED, 0);
}

CM_TEST(cm_sends_the_drep_when_its_user_disconnects)
{
	struct rdma_cm_id *client, *server;
	long sent;

	listen_on(SERVER, 0);
	connect_pair(&client, &server);
	sent = mad_counter(2, "sent");
	must(rdma_disconnect(client));
	expect_cm_event(server_events, RDMA_CM_EVENT_DISCONNECTED, 0);
	assert_int_equal(mad_counter(2, "sent"), sent);
	must(rdma_disconnect(server));
	expect_cm_event(client_events, RDMA_CM_EVENT_DISCONNECTED, 0);
}

/* The older connection is disconnected, whichever side offers its QP again. */
CM_TEST(cm_detects_a_stale_connection)
{
	struct rdma_conn_param reused = { .qp_num = 7 };
	struct rdma_cm_id *old = resolve_server(new_id(client_events)), *peer;
	struct rdma_event_channel *other = rdma_create_event_channel();

	listen_on(SERVER, 0);
	must(rdma_connect(old, &reused));
	accept_from(old, param_with(""));
	must(rdma_connect(resolve_server(new_id(other)), &reused));
	expect_cm_event(other, RDMA_CM_EVENT_REJECTED, REJ_STALE_CONN);
	assert_ptr_equal(expect_cm_event(client_events, RDMA_CM_EVENT_DISCONNECTED, 0).id, old);

	peer = accept_from(send_req(""), &reused);
	must(rdma_migrate_id(peer, other));
	send_req("");
	must(rdma_accept(next_req(), &reused));
	expect_cm_event(client_events, RDMA_CM_EVENT_REJECTED, REJ_STALE_CONN);
	expect_cm_event(server_events, RDMA_CM_EVENT_REJECTED, REJ_STALE_CONN);
	assert_ptr_equal(expect_cm_event(other, RDMA_CM_EVENT_DISCONNECTED, 0).id, peer);
}

/* librdmacm gives a QP type of the user's choice only to the ids of rdma_create_ep(). */
static struct rdma_cm_id *xrc_endpoint(struct rdma_event_channel *channel, int qp_type)
{
	bool is_passive = qp_type == IBV_QPT_XRC_RECV;
	struct rdma_addrinfo info = {
		.ai_flags = is_passive ? RAI_PASSIVE : 0,
		.ai_qp_type = qp_type,
		.ai_port_space = RDMA_PS_IB,
		.ai_src_len = sizeof(struct sockaddr_in),
		.ai_dst_len = sizeof(struct sockaddr_in),
		.ai_src_addr = is_passive ? address(SERVER, PORT) : address(CLIENT, 0),
		.ai_dst_addr = address(SERVER, PORT),
	};
	struct rdma_cm_id *id;

	must(rdma_create_ep(&id, &info, NULL, NULL));
	must(rdma_migrate_id(id, channel));
	return id;
}

CM_TEST(cm_leaves_an_xrc_target_connected_when_its_id_goes)
{
	struct rdma_cm_id *client = xrc_endpoint(client_events, IBV_QPT_XRC_SEND), *server;
	long sent;

	must(rdma_listen(xrc_endpoint(server_events, IBV_QPT_XRC_RECV), 0));
	must(rdma_connect(client, param_with("")));
	server = accept_from(client, param_with(""));
	sent = mad_counter(2, "sent");
	rdma_destroy_id(server);
	assert_int_equal(mad_counter(2, "sent"), sent);

	must(rdma_disconnect(client));
	expect_cm_event(client_events, RDMA_CM_EVENT_DISCONNECTED, 0);
}

/* This keeps the cgroup far above its limit, since there is no swap. */
static void hog_memory(void *unused)
{
	memset(map_pages(8 << 20), 1, 8 << 20);
	must(raise(SIGSTOP));
}

/* The cgroup makes the worker that allocates for its listener sleep for seconds at a time. */
CM_TEST(cm_goes_on_while_a_listener_is_throttled)
{
	struct rdma_event_channel *slow = rdma_create_event_channel();
	struct rdma_event_channel *waiting = rdma_create_event_channel();
	struct rdma_cm_id *listener = new_id(slow), *client, *server;
	int reported = 0;
	pid_t child;

	listen_on(SERVER, 0);
	cgroup_add("throttled", "memory");
	cgroup_enter("throttled");
	must(rdma_bind_addr(listener, address(SERVER, PORT + 1)));
	must(rdma_listen(listener, 0));
	child = in_child(hog_memory, NULL);
	cgroup_enter("");
	assert_int_equal(waitpid(child, NULL, WUNTRACED), child);
	write_text(cgroup_file("throttled", "memory.high"), "1M");
	for (int i = 0; i < 200; i++)
		must(rdma_connect(resolve(new_id(waiting), CLIENT, SERVER, PORT + 1),
				  param_with("")));

	connect_pair(&client, &server);
	for (; is_readable(slow->fd, 0); reported++)
		expect_cm_event(slow, RDMA_CM_EVENT_CONNECT_REQUEST, 0);
	assert_in_range(reported, 0, 199);

	write_text(cgroup_file("throttled", "memory.high"), "max");
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	cgroup_remove("throttled");
}

CM_TEST(cm_reports_a_failover_but_not_a_lost_address)
{
	struct rdma_cm_id *id = listen_on(CLIENT, 0);

	/* The listener hears nothing, and works again when its address is back. */
	set_host_address("eth0", 0);
	wait_until(rdma_bind_addr(new_id(client_events), address(CLIENT, PORT)) &&
		   errno == EADDRNOTAVAIL);
	set_host_address("eth0", 1);
	wait_until(!rdma_bind_addr(new_id(client_events), address(CLIENT, 0)));
	must(rdma_connect(resolve(new_id(client_events), SERVER, CLIENT, PORT), param_with("")));
	must(rdma_reject(next_req(), NULL, 0));
	rdma_destroy_id(id);

	set_up("eth0", false);
	activate(open_bond("active-backup", 100, 1000), "bond0", 1);
	id = listen_on(CLIENT, 0);
	cable(0, false);
	assert_ptr_equal(expect_cm_event(server_events, RDMA_CM_EVENT_ADDR_CHANGE, 0).id, id);
}

CM_TEST(cm_reports_the_removal_of_a_device)
{
	struct rdma_cm_id *client, *server;

	listen_on("0.0.0.0", 0);
	connect_pair(&client, &server);
	write_text(DRIVER_DIR "unbind", PF0);
	expect_cm_event(client_events, RDMA_CM_EVENT_DEVICE_REMOVAL, 0);
	assert_int_equal(rdma_disconnect(client), -1);
	assert_int_equal(rdma_destroy_id(client), 0);
	expect_cm_event(server_events, RDMA_CM_EVENT_DISCONNECTED, 0);

	/* The listener is on every device, so it outlives one. */
	write_text(DRIVER_DIR "bind", PF0);
	open_active(0);
	connect_pair(&client, &server);
}

/* The card cannot send as it is reset, so the DREQ goes from the device that takes its place. */
CM_TEST(cm_tells_its_peers_of_a_reset)
{
	struct rdma_cm_id *client, *server;

	write_text(RESPONSE_TIMEOUT, "18");
	listen_on(SERVER, 0);
	connect_pair(&client, &server);
	start_losing();
	write_text(DRIVER_DIR PF0 "/reset", "1");
	expect_cm_event(client_events, RDMA_CM_EVENT_DEVICE_REMOVAL, 0);
	rdma_destroy_id(client);
	model("fault clear");
	expect_cm_event(server_events, RDMA_CM_EVENT_DISCONNECTED, 0);
}

/* Every command, with lengths and contents of all sorts. Handles this large name no id. */
CM_TEST(cm_refuses_bad_commands)
{
	struct {
		uint32_t command;
		uint16_t in, out;
		uint8_t body[512];
	} request;
	struct rdma_cm_id *client, *server;

	for (int command = 0; command < 30; command++) {
		for (int len = 0; len <= 512; len += 128) {
			request = (typeof(request)){ command, len, 512 };
			memset(request.body, 0x80 + command, sizeof(request.body));
			assert_int_equal(write(client_events->fd, &request, 8 + len), -1);
		}
	}
	assert_int_equal(write(client_events->fd, &request, 4), -1);
	assert_int_equal(errno, EINVAL);

	/* An id answers only to its own file. */
	listen_on(SERVER, 0);
	connect_pair(&client, &server);
	client->channel = server_events;
	assert_int_equal(rdma_disconnect(client), -1);
	assert_int_equal(errno, EINVAL);
}

/* CM MADs of each type, with a valid header and a random body, from the client's address */
CM_TEST(cm_keeps_its_connections_through_malformed_mads)
{
	struct endpoint from = endpoint_on(open_device("mlx5_0"));
	struct endpoint to = endpoint_on(open_device("mlx5_2"));
	struct ibv_ah_attr path = ah_attr_to(&from, &to);
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND, .wr.ud = { NULL, 1, GSI_QKEY } };
	struct rdma_cm_id *client, *server;

	listen_on(SERVER, 0);
	connect_pair(&client, &server);
	from.qp = make_qp(&from, IBV_QPT_UD, NULL);
	connect_to(&from, &from);
	assert_int_equal(ibv_modify_qp(from.qp, &(struct ibv_qp_attr){ .qkey = GSI_QKEY },
				       IBV_QP_QKEY),
			 0);
	wr.wr.ud.ah = ibv_create_ah(from.pd, &path);
	for (int i = 0; i < 120; i++) {
		fill_pattern(from.buf, 256, i);
		memcpy(from.buf, "\1\7\2\3", 4);
		*(uint16_t *)(from.buf + 16) = htobe16(0xf + i % 12);
		post(&from, sge_of(&from, 0, i % 5 ? 256 : i), wr);
		expect_wc(&from, IBV_WC_SEND);
	}

	connect_pair(&client, &server);
	assert_false(is_readable(server_events->fd, 0));
	assert_false(is_readable(client_events->fd, 0));
}
