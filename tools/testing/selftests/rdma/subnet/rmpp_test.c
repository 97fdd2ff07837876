// SPDX-License-Identifier: GPL-2.0
/* MADs that are longer than one packet */
#include "../lib/device.h"
#include "../lib/model.h"
#include "../lib/subnet.h"
#include "../lib/wait.h"

#define HEADERS offsetof(struct packet, text)

static int client, server;
static union {
	struct packet packet;
	char bytes[HEADERS + 100000];
} mad;

static struct packet open_both(void)
{
	struct ibv_context *peer = open_device("mlx5_2");
	struct packet request = vendor_request(GET, WAIT_TIMEOUT_MS);

	client = open_umad(open_device("mlx5_0"));
	server = open_umad(peer);
	add_rmpp_agent(client, 0);
	add_rmpp_agent(server, 1 << GET);
	request.header.lid = htobe16(port_of(peer).lid);
	return request;
}

static void send_long(int fd, struct packet start, size_t len)
{
	mad.packet = start;
	mad.packet.rmpp_version = 1;
	mad.packet.rmpp_type = RMPP_DATA;
	mad.packet.rmpp_flags = RMPP_ACTIVE;
	fill_pattern(mad.bytes + HEADERS, len, len);
	assert_int_equal(write(fd, &mad, HEADERS + len), HEADERS + len);
}

static struct packet expect_long(int fd, size_t len)
{
	memset(&mad, 0, sizeof(mad));
	assert_true(is_readable(fd, WAIT_TIMEOUT_MS));
	if (HEADERS + len > sizeof(mad.packet)) {
		assert_int_equal(read(fd, &mad, sizeof(mad.packet)), -1);
		assert_int_equal(errno, ENOSPC);
		assert_int_equal(mad.packet.header.length, HEADERS + len);
	}
	assert_int_equal(read(fd, &mad, sizeof(mad)), HEADERS + len);
	assert_int_equal(mad.packet.header.status, 0);
	expect_pattern(mad.bytes + HEADERS, len, len);
	return mad.packet;
}

static struct packet response_to(struct packet request)
{
	request.header.qkey = htobe32(GSI_QKEY);
	request.header.retries = 20;
	request.method = GET_RESPONSE;
	return request;
}

SUBNET_TEST(long_response_comes_whole)
{
	const size_t lengths[] = { 8, 216, 224, 432, 100000 };
	struct packet request = open_both();

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		request.tid = htobe64(i);
		send_packet(client, &request);
		send_long(server, response_to(receive_packet(server)), lengths[i]);
		expect_long(client, lengths[i]);
	}
}

SUBNET_TEST(long_request_has_a_long_response)
{
	send_long(client, open_both(), 1000);
	send_long(server, response_to(expect_long(server, 1000)), 2000);
	expect_long(client, 2000);
}

SUBNET_TEST(lost_segments_are_sent_again)
{
	struct packet request = open_both(), response;
	long dropped = model_stat("frames_dropped");

	send_packet(client, &request);
	response = response_to(receive_packet(server));
	model("fault drop 100");
	send_long(server, response, 1000);
	wait_until(model_stat("frames_dropped") > dropped);
	model("fault clear");
	expect_long(client, 1000);
}
