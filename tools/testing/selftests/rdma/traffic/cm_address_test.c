// SPDX-License-Identifier: GPL-2.0
/* The connection manager's addresses, ports and paths. */
#include <arpa/inet.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "../lib/cm.h"
#include "../lib/device.h"
#include "../lib/endpoint.h"
#include "../lib/ip.h"
#include "../lib/process.h"
#include "../lib/raw.h"
#include "../lib/text.h"
#include "../lib/wait.h"

#define PORT_RANGE "/proc/sys/net/ipv4/ip_local_port_range"
#define CONFIGFS "/sys/kernel/config"
#define DEFAULTS CONFIGFS "/rdma_cm/mlx5_0"

static int try_resolve(int port)
{
	if (rdma_resolve_addr(new_id(client_events), NULL, address(SERVER, port), WAIT_TIMEOUT_MS))
		return errno;
	expect_cm_event(client_events, RDMA_CM_EVENT_ADDR_RESOLVED, 0);
	return 0;
}

CM_TEST(cm_shares_source_ports_between_destinations)
{
	char *range = strdup(read_text(PORT_RANGE));
	int results[4];

	write_text(PORT_RANGE, "40000 40000");
	for (int i = 0; i < 3; i++)
		results[i] = try_resolve(PORT + i % 2);
	results[3] = rdma_bind_addr(new_id(client_events), address("0.0.0.0", 0)) ? errno : 0;
	write_text(PORT_RANGE, range);
	assert_memory_equal(results, ((int[]){ 0, 0, EADDRNOTAVAIL, EADDRNOTAVAIL }),
			    sizeof(results));
}

CM_TEST(cm_resolves_loopback_but_finds_no_route_to_it)
{
	struct rdma_cm_id *id = new_id(client_events);

	must(rdma_resolve_addr(id, NULL, address("127.0.0.1", PORT), WAIT_TIMEOUT_MS));
	expect_cm_event(client_events, RDMA_CM_EVENT_ADDR_RESOLVED, 0);
	assert_non_null(id->verbs);
	assert_int_equal(rdma_resolve_route(id, WAIT_TIMEOUT_MS), -1);
	assert_int_equal(errno, ENODEV);
}

CM_TEST(cm_learns_of_a_neighbour_and_of_its_new_mac)
{
	struct rdma_cm_id *id = new_id(client_events);

	/* Nobody has this address, so only the neighbour's event can end the wait in time. */
	must(rdma_resolve_addr(id, address(CLIENT, 0), address("203.0.113.77", PORT),
			       10 * WAIT_TIMEOUT_MS));
	ip("neighbour replace 203.0.113.77 lladdr 02:00:00:00:00:77 dev eth0 nud reachable");
	expect_cm_event(client_events, RDMA_CM_EVENT_ADDR_RESOLVED, 0);
	must(rdma_resolve_route(id, WAIT_TIMEOUT_MS));
	expect_cm_event(client_events, RDMA_CM_EVENT_ROUTE_RESOLVED, 0);

	ip("neighbour replace 203.0.113.77 lladdr 02:00:00:00:00:78 dev eth0 nud reachable");
	expect_cm_event(client_events, RDMA_CM_EVENT_UNREACHABLE, -ETIMEDOUT);
}

static bool is_member(const char *group)
{
	return !system(format("grep -qi %08x /proc/net/igmp", inet_addr(group)));
}

static void join(const char *group, uint32_t flags)
{
	struct rdma_cm_join_mc_attr_ex attr = { RDMA_CM_JOIN_MC_ATTR_ADDRESS |
							RDMA_CM_JOIN_MC_ATTR_JOIN_FLAGS,
						flags, address(group, 0) };
	struct rdma_cm_id *id;

	must(rdma_create_id(client_events, &id, NULL, RDMA_PS_UDP));
	must(rdma_bind_addr(id, address(CLIENT, 0)));
	must(rdma_join_multicast_ex(id, &attr, NULL));
	expect_cm_event(client_events, RDMA_CM_EVENT_MULTICAST_JOIN, 0);
}

CM_TEST(cm_joins_a_group_only_to_send)
{
	join("239.7.7.9", RDMA_MC_JOIN_FLAG_FULLMEMBER);
	join("239.7.7.10", RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER);
	assert_true(is_member("239.7.7.9"));
	assert_false(is_member("239.7.7.10"));
}

static int class_of_a_new_path(int tos)
{
	struct rdma_cm_id *id = new_id(client_events);

	if (tos >= 0)
		must(set_option(id, RDMA_OPTION_ID_TOS, tos, 1));
	return resolve_server(id)->route.path_rec->traffic_class;
}

static void use_the_default_tos(void)
{
	must(mkdir(DEFAULTS, 0755));
	assert_string_equal(read_text(DEFAULTS "/ports/1/default_roce_mode"), "RoCE v2");
	assert_int_equal(try_write_text(DEFAULTS "/ports/1/default_roce_mode", "v3"), EINVAL);
	assert_int_equal(try_write_text(DEFAULTS "/ports/1/default_roce_tos", "256"), ERANGE);
	write_text(DEFAULTS "/ports/1/default_roce_tos", "160");
	must(rmdir(DEFAULTS));
	assert_int_equal(class_of_a_new_path(-1), 160);
	assert_int_equal(class_of_a_new_path(0), 0);

	must(mkdir(DEFAULTS, 0755));
	write_text(DEFAULTS "/ports/1/default_roce_tos", "0");
	must(rmdir(DEFAULTS));
	assert_int_equal(mkdir(CONFIGFS "/rdma_cm/mlx5_9", 0755), -1);
	assert_int_equal(errno, ENODEV);
}

TEST(cm_takes_its_default_tos_from_configfs)
{
	if (!exists(CONFIGFS "/rdma_cm") && mount("none", CONFIGFS, "configfs", 0, NULL))
		skip();
	run_cm_test(use_the_default_tos);
}

#define VLAN_CLIENT "198.51.100.1"
#define VLAN_SERVER "198.51.100.3"
#define TOS 0x68

/* The offsets in a tagged frame of IPv4 */
#define TAG_AT 14
#define TOS_AT (18 + 1)
#define MAD_AT (18 + 20 + 8 + 12 + 8)
#define MAD_FRAME_LEN (MAD_AT + 256 + 4)

static void await_gid(const char *host)
{
	wait_until(!rdma_bind_addr(new_id(client_events), address(host, 0)));
}

static void connect_and_disconnect(const char *from, const char *to)
{
	struct rdma_cm_id *client = new_id(client_events), *server;

	await_gid(from);
	await_gid(to);
	listen_on(to, 0);
	must(set_option(client, RDMA_OPTION_ID_TOS, TOS, 1));
	must(rdma_connect(resolve(client, from, to, PORT), param_with("")));
	server = accept_from(client, param_with(""));
	must(rdma_disconnect(client));
	expect_cm_event(server_events, RDMA_CM_EVENT_DISCONNECTED, 0);
	must(rdma_disconnect(server));
	expect_cm_event(client_events, RDMA_CM_EVENT_DISCONNECTED, 0);
}

/* A REQ, a REP, an RTU, a DREQ and a DREP, in the order of their attribute IDs */
static void sniff_a_connection(void)
{
	struct ibv_flow_attr rule = { .type = IBV_FLOW_ATTR_SNIFFER,
				      .size = sizeof(rule),
				      .port = 1 };
	struct endpoint sniffer = raw_endpoint_on(open_device("mlx5_0")).ep;
	const uint8_t messages[] = { 0x10, 0x13, 0x14, 0x15, 0x16 };
	size_t seen = 0;

	for (size_t slot = 0; slot < QUEUE_DEPTH; slot++)
		post_recv(&sniffer, slot * 1024, 1024);
	assert_non_null(ibv_create_flow(sniffer.qp, &rule));
	connect_and_disconnect(VLAN_CLIENT, VLAN_SERVER);

	while (seen < ARRAY_SIZE(messages)) {
		const uint8_t *frame;
		struct ibv_wc wc;

		wait_until(ibv_poll_cq(sniffer.cq, 1, &wc) > 0);
		frame = sniffer.buf + wc.wr_id;
		if (wc.byte_len != MAD_FRAME_LEN)
			continue;
		assert_int_equal(frame[MAD_AT + 17], messages[seen++]);
		assert_int_equal(frame[TAG_AT] << 8 | frame[TAG_AT + 1], 5 << 13 | 7);
		assert_int_equal(frame[TOS_AT] & 0xfc, TOS);
	}
}

/* The kernel gives that type of service the socket priority 2. Only the client maps it. */
TEST(cm_sends_every_message_on_the_path_of_its_connection)
{
	open_active(0);
	open_active(2);
	ip("link add upper0 up link eth0 type vlan id 7 egress-qos-map 2:5;"
	   "link add upper1 up link eth2 type vlan id 7;"
	   "address add " VLAN_CLIENT "/24 dev upper0; address add " VLAN_SERVER "/24 dev upper1");
	run_cm_test(sniff_a_connection);
}

/* SERVER is this machine's, but outside the VRF. Inside it, nobody has that address. */
static void connect_within_a_vrf(void)
{
	struct rdma_cm_id *id = new_id(client_events);

	await_gid(VLAN_CLIENT);
	must(rdma_resolve_addr(id, address(VLAN_CLIENT, 0), address(SERVER, PORT), 1));
	expect_cm_event(client_events, RDMA_CM_EVENT_ADDR_ERROR, -ETIMEDOUT);
	connect_and_disconnect(VLAN_CLIENT, VLAN_SERVER);
}

TEST(cm_keeps_to_the_vrf_of_its_address)
{
	if (system("modprobe -q vrf"))
		skip();
	open_active(0);
	open_active(2);
	ip("link add upper2 up type vrf table 10;"
	   "link add upper0 up master upper2 link eth0 type vlan id 7;"
	   "link add upper1 up master upper2 link eth2 type vlan id 7;"
	   "address add " VLAN_CLIENT "/24 dev upper0; address add " VLAN_SERVER "/24 dev upper1;"
	   "route add 203.0.113.0/24 dev upper0 table 10");
	run_cm_test(connect_within_a_vrf);
}

/* rdma_resolve_addrinfo() of rdma-core 65 reports its result so. */
CM_TEST(cm_reports_the_events_that_its_user_writes)
{
	struct {
		uint32_t command;
		uint16_t in, out;
		uint64_t uid, response;
		uint16_t port_space, reserved[3];
	} create = { 0, 24, 4, 1, .port_space = RDMA_PS_TCP };
	struct {
		uint32_t command;
		uint16_t in, out;
		uint32_t id, reserved, event, status;
		uint64_t arg[40];
	} post = { 24, sizeof(post) - 8, .event = RDMA_CM_EVENT_ESTABLISHED, .status = 5 };
	uint32_t event[128];
	struct {
		uint32_t command;
		uint16_t in, out;
		uint64_t response;
	} get = { 12, 8, sizeof(event), (uintptr_t)event };
	const uint32_t user_event = 18;

	create.response = (uintptr_t)&post.id;
	assert_int_equal(write(client_events->fd, &create, sizeof(create)), sizeof(create));
	assert_int_equal(write(client_events->fd, &post, sizeof(post)), -1);
	assert_int_equal(errno, EINVAL);

	/* Unlike the kernel's own, two of one type stay two. */
	post.event = user_event;
	for (post.arg[0] = 1; post.arg[0] <= 2; post.arg[0]++)
		assert_int_equal(write(client_events->fd, &post, sizeof(post)), sizeof(post));
	for (uint32_t arg = 1; arg <= 2; arg++) {
		assert_int_equal(write(client_events->fd, &get, sizeof(get)), sizeof(get));
		assert_memory_equal(event, ((uint32_t[]){ 1, 0, post.id, user_event, 5, arg }), 24);
	}
}
