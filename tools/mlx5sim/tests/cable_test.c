// SPDX-License-Identifier: GPL-2.0
/* Cables to sockets and TAP devices, and the capture. */
#include <errno.h>
#include <fcntl.h>
#include <pcap/pcap.h>
#include <stdio.h>
#include <sys/un.h>
#include <unistd.h>

#include "../base/loop.h"
#include "../fabric/capture.h"
#include "../fabric/transmit.h"
#include "netns.h"
#include "nic.h"

#define PATH "end" /* in a directory of our own */
#define FRAME(...) make_frame((struct frame_shape){ __VA_ARGS__ })

static const struct sockaddr_un address = { AF_UNIX, PATH };
static struct nic_rq rq;

static struct port *attach(unsigned int card, const char *end)
{
	struct driver *drv = rig_driver(card, 0);

	nic_create_rq(&rq, drv, (struct rq_options){});
	nic_catch_all(drv->fn, 0, rq.tir);
	assert_true(port_attach_cable(drv->fn->port, end));
	return drv->fn->port;
}

/* What is written to a Unix socket can be read at once, so nothing here has to wait. */
static void pump(void)
{
	rig_settle();
	loop_poll(0);
}

static int connect_to_model(void)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);

	assert_int_equal(connect(fd, (const struct sockaddr *)&address, sizeof(address)), 0);
	pump();
	return fd;
}

static void put(int fd, const void *bytes, size_t len)
{
	assert_int_equal(write(fd, bytes, len), len);
}

static void put_record(int fd, const u8 *bytes, size_t len)
{
	u32 length = htonl(len);

	put(fd, &length, sizeof(length));
	put(fd, bytes, len);
}

static void socket_carries_records_both_ways(void **state)
{
	struct port *port = attach(0, "socket:" PATH);
	struct test_frame frame = FRAME(.payload = 100);
	int fd = connect_to_model();
	u8 doorbell_record[200];

	port_send(port, WHOLE_FRAME(frame.bytes, frame.len));
	pump();
	assert_int_equal(read(fd, doorbell_record, sizeof(doorbell_record)), 4 + frame.len);
	assert_int_equal(load_be(doorbell_record, 4), frame.len);
	assert_memory_equal(doorbell_record + 4, frame.bytes, frame.len);
	assert_int_equal(rig_stat("port.1.0.rx_frames"), 0);

	for (size_t i = 0; i < 4 + frame.len; i++) {
		assert_null(rig_next_cqe(&rq.cq));
		put(fd, doorbell_record + i, 1);
		pump();
	}
	put_record(fd, frame.bytes, 42);
	put_record(fd, frame.bytes, frame.len);
	pump();
	nic_expect(&rq, frame.bytes, frame.len);
	nic_expect(&rq, frame.bytes, 42);
	nic_expect(&rq, frame.bytes, frame.len);
	close(fd);
}

static void second_end_connects_to_the_first(void **state)
{
	struct port *first = attach(0, "socket:" PATH);
	struct test_frame frame = FRAME(.payload = 100);
	int third;
	char byte;

	attach(1, "socket:" PATH);
	pump();
	third = connect_to_model();
	assert_int_equal(read(third, &byte, 1), 0);
	close(third);

	port_send(first, WHOLE_FRAME(frame.bytes, frame.len));
	pump();
	nic_expect(&rq, frame.bytes, frame.len);
	port_detach_cable(first);
	assert_int_not_equal(access(PATH, F_OK), 0);
}

static void bad_records_are_counted_or_end_the_connection(void **state)
{
	struct test_frame frame = FRAME(.payload = 20000);
	char byte;
	int fd;

	attach(0, "socket:" PATH);
	fd = connect_to_model();
	put_record(fd, frame.bytes, 0);
	put_record(fd, frame.bytes, ETH_HLEN - 1);
	put_record(fd, frame.bytes, frame.len);
	put(fd, "\xff\xff\xff\xff", 4);
	pump();
	assert_int_equal(rig_stat("port.0.0.rx_errors"), 3);
	assert_int_equal(read(fd, &byte, 1), 0);
	close(fd);

	fd = connect_to_model();
	put_record(fd, frame.bytes, 100);
	pump();
	nic_expect(&rq, frame.bytes, 100);
	close(fd);
}

static void faults_and_the_plug_apply_to_what_comes_in(void **state)
{
	struct test_frame frame = FRAME();
	int fd;

	attach(0, "socket:" PATH);
	fd = connect_to_model();
	rig_control("fault drop 100");
	put_record(fd, frame.bytes, frame.len);
	pump();
	rig_control("fault clear");
	rig_control("link 0.0 down");
	put_record(fd, frame.bytes, frame.len);
	pump();
	assert_int_equal(nic_drain(&rq), 0);
	assert_int_equal(rig_stat("port.1.0.gbps"), 100);
	close(fd);
}

static u32 fill_queue(struct port *port, u32 number)
{
	u8 frame[1000] = {};

	for (int round = 0; round < 100; round++, pump()) {
		while (port_has_room(port)) {
			store_be(frame, 4, number++);
			port_send(port, WHOLE_FRAME(frame, sizeof(frame)));
		}
	}
	return number;
}

static void slow_partner_loses_nothing_and_stuck_one_holds_nobody(void **state)
{
	struct port *port = attach(0, "socket:" PATH);
	int fd = connect_to_model();
	u32 sent = fill_queue(port, 0);
	u8 doorbell_record[1004];

	assert_false(port_has_room(port));
	for (u32 number = 0; number < sent; number++, pump()) {
		assert_int_equal(read(fd, doorbell_record, sizeof(doorbell_record)),
				 sizeof(doorbell_record));
		assert_int_equal(load_be(doorbell_record + 4, 4), number);
	}
	assert_int_equal(rig_stat("port.0.0.undelivered"), 0);

	fill_queue(port, 0);
	rig_run(NSEC_PER_SEC);
	assert_true(port_has_room(port));
	assert_true(rig_stat("port.0.0.undelivered") > 0);
	close(fd);
}

static void stale_socket_is_replaced_but_a_file_is_not(void **state)
{
	static const char *const bad[] = { "", "socket:", "tap:", "tap:x%d",
					   "tap:0123456789abcdef" };
	struct port *port = rig_function(0, 0)->port;
	int fd = open(PATH, O_CREAT | O_WRONLY, 0600);

	close(fd);
	assert_false(port_attach_cable(port, "socket:" PATH));
	assert_int_equal(errno, ENOTSOCK);
	assert_int_equal(unlink(PATH), 0);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		assert_false(port_attach_cable(port, bad[i]));
		assert_int_equal(errno, EINVAL);
	}
	assert_non_null(port->peer);

	fd = socket(AF_UNIX, SOCK_STREAM, 0);
	assert_int_equal(bind(fd, (const struct sockaddr *)&address, sizeof(address)), 0);
	close(fd);
	assert_true(port_attach_cable(port, "socket:" PATH));
	close(connect_to_model());
}

static void capture_has_what_crossed(void **state)
{
	struct test_frame frame = FRAME(.payload = 100);
	struct port *port = rig_function(0, 0)->port;
	char error[PCAP_ERRBUF_SIZE];
	struct pcap_pkthdr *header;
	const u8 *bytes;
	pcap_t *file;

	assert_null(capture_open("missing/file", false));
	rig.sim->capture = capture_open("-", false);
	port_send(port, WHOLE_FRAME(frame.bytes, frame.len));
	port_loop_back(port, (struct local_target){ .rdma_only = true },
		       WHOLE_FRAME(frame.bytes, 70));
	rig_settle();
	port_send(port->peer, WHOLE_FRAME(frame.bytes, 20));
	rig_settle();
	assert_true(capture_close(rig.sim->capture));

	file = pcap_open_offline("./-", error);
	assert_int_equal(pcap_next_ex(file, &header, &bytes), 1);
	assert_int_equal(header->caplen, frame.len);
	assert_memory_equal(bytes, frame.bytes, frame.len);
	assert_int_equal(pcap_next_ex(file, &header, &bytes), 1);
	assert_int_equal(header->len, ETH_ZLEN);
	assert_int_equal(pcap_next_ex(file, &header, &bytes), PCAP_ERROR_BREAK);
	pcap_close(file);
	unlink("-");

	assert_false(capture_close(capture_open("/dev/full", false)));
}

static void tap_carries_frames_both_ways(void **state)
{
	struct test_frame frame = FRAME(.payload = 100);
	struct port *port;
	const u8 *cqe;
	u8 copy[2000];
	int fd;

	netns_enter();
	port = attach(0, "tap:cable0");
	fd = netns_packet_socket("cable0");
	port_send(port, WHOLE_FRAME(frame.bytes, frame.len));
	rig_settle();
	assert_int_equal(netns_read_frame(fd, copy, sizeof(copy)), frame.len);
	assert_memory_equal(copy, frame.bytes, frame.len);

	put(fd, frame.bytes, frame.len);
	do {
		cqe = rig_next_cqe(&rq.cq);
		if (!cqe)
			loop_poll(-1);
	} while (!cqe || memcmp(nic_received(&rq, cqe), frame.bytes, frame.len) != 0);
	close(fd);
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		RIG_TEST(socket_carries_records_both_ways),
		RIG_TEST(second_end_connects_to_the_first),
		RIG_TEST(bad_records_are_counted_or_end_the_connection),
		RIG_TEST(faults_and_the_plug_apply_to_what_comes_in),
		RIG_TEST(slow_partner_loses_nothing_and_stuck_one_holds_nobody),
		RIG_TEST(stale_socket_is_replaced_but_a_file_is_not),
		RIG_TEST(capture_has_what_crossed),
		RIG_TEST(tap_carries_frames_both_ways),
	};
	char directory[] = "/tmp/mlx5sim-test.XXXXXX";
	int failures;

	if (!mkdtemp(directory) || chdir(directory))
		die("cannot make a directory: %m");
	failures = cmocka_run_group_tests_name("cable", tests, NULL, NULL);
	rmdir(directory);
	return failures;
}
