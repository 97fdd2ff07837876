// SPDX-License-Identifier: GPL-2.0
/* MADs between the two cards, through /dev/infiniband/umadN. */
#include <poll.h>

#include "../lib/cards.h"
#include "../lib/endpoint.h"
#include "../lib/text.h"
#include "../lib/umad.h"
#include "../lib/wait.h"

static struct packet request_for(const struct endpoint *from, const struct endpoint *to, int method,
				 uint32_t timeout_ms)
{
	union ibv_gid gid = ah_attr_to(from, to).grh.dgid;
	struct packet packet = vendor_request(method, timeout_ms);

	packet.header.grh_present = 1;
	packet.header.gid_index = from->gid_index;
	packet.header.hop_limit = 64;
	memcpy(packet.header.gid, &gid, sizeof(packet.header.gid));
	return packet;
}

TEST(umad_request_finds_its_server_and_its_response_the_client)
{
	struct endpoint ends[2];
	struct packet packet;
	int client, server;

	open_pair(&ends[0], &ends[1], IBV_QPT_UD);
	client = open_umad(ends[0].ctx);
	server = open_umad(ends[1].ctx);
	assert_int_equal(add_agent(client, 0, 0, OUI), -EPROTONOSUPPORT);
	assert_int_equal(add_agent(client, 1, 0, OUI), 0);
	assert_int_equal(add_agent(server, 1, 1 << GET, OUI + 1), 0);
	assert_int_equal(add_agent(server, 1, 1 << SET, OUI), 1);
	assert_int_equal(add_agent(server, 1, 1 << GET, OUI), 2);
	assert_int_equal(add_agent(server, 1, 1 << GET, OUI), -EINVAL);

	packet = request_for(&ends[0], &ends[1], GET, WAIT_TIMEOUT_MS);
	send_packet(client, &packet);
	assert_int_equal(write(client, &packet, sizeof(packet)), -1);
	packet = receive_packet(server);
	assert_int_equal(packet.header.id, 2);
	assert_string_equal(packet.text, "question");
	assert_memory_equal(packet.header.gid, request_for(&ends[1], &ends[0], GET, 0).header.gid,
			    sizeof(packet.header.gid));

	packet.method = GET_RESPONSE;
	strcpy(packet.text, "answer");
	send_packet(server, &packet);
	packet = receive_packet(client);
	assert_int_equal(packet.header.status, 0);
	assert_int_equal((uint32_t)be64toh(packet.tid), 7);
	assert_string_equal(packet.text, "answer");
}

TEST(umad_request_is_repeated_and_times_out)
{
	struct endpoint ends[2];
	struct packet packet;
	int client, server;

	open_pair(&ends[0], &ends[1], IBV_QPT_UD);
	client = open_umad(ends[0].ctx);
	server = open_umad(ends[1].ctx);
	must(add_agent(client, 1, 0, OUI));
	must(add_agent(server, 1, 1 << GET, OUI));
	packet = request_for(&ends[0], &ends[1], GET, 20);
	packet.header.retries = 2;
	send_packet(client, &packet);
	assert_int_equal(receive_packet(client).header.status, ETIMEDOUT);
	for (int i = 0; i < 3; i++)
		assert_string_equal(receive_packet(server).text, "question");
	assert_false(is_readable(server, 0));
}

TEST(umad_file_outlives_its_device)
{
	struct endpoint ends[2];
	struct packet packet;
	struct pollfd client;

	open_pair(&ends[0], &ends[1], IBV_QPT_UD);
	client = (struct pollfd){ open_umad(ends[0].ctx), POLLIN };
	must(add_agent(client.fd, 1, 0, OUI));
	packet = request_for(&ends[0], &ends[1], GET, WAIT_TIMEOUT_MS);
	send_packet(client.fd, &packet);
	write_text(DRIVER_DIR "unbind", PF0);
	assert_int_equal(poll(&client, 1, 0), 1);
	assert_int_equal(client.revents, POLLERR);
	assert_int_equal(write(client.fd, &packet, sizeof(packet)), -1);
	assert_int_equal(errno, EIO);
	assert_int_equal(add_agent(client.fd, 1, 0, OUI), -EPIPE);
}
