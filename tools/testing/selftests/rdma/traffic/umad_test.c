// SPDX-License-Identifier: GPL-2.0
/* MADs between the two cards, through /dev/infiniband/umadN. */
#include <endian.h>
#include <fcntl.h>
#include <poll.h>
#include <rdma/ib_user_mad.h>
#include <sys/ioctl.h>

#include "../lib/cards.h"
#include "../lib/device.h"
#include "../lib/endpoint.h"
#include "../lib/model.h"
#include "../lib/text.h"
#include "../lib/wait.h"

#define VENDOR_CLASS 0x31
#define OUI 0x001405
#define GET 1
#define SET 2
#define GET_RESPONSE 0x81

struct packet {
	struct ib_user_mad_hdr header;
	uint8_t base_version, mgmt_class, class_version, method;
	uint32_t status;
	uint64_t tid;
	uint8_t unused[21];
	uint8_t oui[3];
	char text[216];
};

static int open_umad(const struct endpoint *end)
{
	int fd = open(format("/dev/infiniband/umad%s",
			     end->ctx->device->dev_name + strlen("uverbs")),
		      O_RDWR | O_NONBLOCK);

	assert_true(fd >= 0);
	close_later(fd);
	return fd;
}

/* Returns the agent's id, or minus the errno. */
static int add_agent(int fd, uint32_t qpn, uint64_t methods, uint32_t oui)
{
	struct ib_user_mad_reg_req2 req = { .qpn = qpn,
					    .mgmt_class = VENDOR_CLASS,
					    .mgmt_class_version = 1,
					    .method_mask = { methods },
					    .oui = oui };

	return ioctl(fd, IB_USER_MAD_REGISTER_AGENT2, &req) ? -errno : (int)req.id;
}

static struct packet request_for(const struct endpoint *from, const struct endpoint *to, int method,
				 uint32_t timeout_ms)
{
	union ibv_gid gid = ah_attr_to(from, to).grh.dgid;
	struct packet packet = {
		.header = { .timeout_ms = timeout_ms,
			    .qpn = htobe32(1),
			    .qkey = htobe32(GSI_QKEY),
			    .grh_present = 1,
			    .gid_index = from->gid_index,
			    .hop_limit = 64 },
		.base_version = 1,
		.mgmt_class = VENDOR_CLASS,
		.class_version = 1,
		.method = method,
		.tid = htobe64(7),
		.oui = { OUI >> 16, OUI >> 8 & 0xff, OUI & 0xff },
		.text = "question",
	};

	memcpy(packet.header.gid, &gid, sizeof(packet.header.gid));
	return packet;
}

static void send_packet(int fd, const struct packet *packet)
{
	assert_int_equal(write(fd, packet, sizeof(*packet)), sizeof(*packet));
}

static struct packet receive_packet(int fd)
{
	struct packet packet = {};

	assert_true(is_readable(fd, WAIT_TIMEOUT_MS));
	assert_int_equal(read(fd, &packet, sizeof(packet.header)), -1);
	assert_true(read(fd, &packet, sizeof(packet)) > 0);
	return packet;
}

TEST(umad_request_finds_its_server_and_its_response_the_client)
{
	struct endpoint ends[2];
	struct packet packet;
	int client, server;

	open_pair(&ends[0], &ends[1], IBV_QPT_UD);
	client = open_umad(&ends[0]);
	server = open_umad(&ends[1]);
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
	client = open_umad(&ends[0]);
	server = open_umad(&ends[1]);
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
	client = (struct pollfd){ open_umad(&ends[0]), POLLIN };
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
