// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/ioctl.h>

#include "device.h"
#include "endpoint.h"
#include "text.h"
#include "umad.h"
#include "wait.h"

const char *umad_path(const struct ibv_context *ctx, const char *kind)
{
	return format("/dev/infiniband/%s%s", kind, ctx->device->dev_name + strlen("uverbs"));
}

int open_umad(const struct ibv_context *ctx)
{
	int fd = open(umad_path(ctx, "umad"), O_RDWR | O_NONBLOCK | O_CLOEXEC);

	assert_true(fd >= 0);
	close_later(fd);
	return fd;
}

int register_agent(int fd, struct ib_user_mad_reg_req2 req)
{
	return ioctl(fd, IB_USER_MAD_REGISTER_AGENT2, &req) ? -errno : (int)req.id;
}

int add_agent(int fd, uint32_t qpn, uint64_t methods, uint32_t oui)
{
	return register_agent(fd, (struct ib_user_mad_reg_req2){ .qpn = qpn,
								 .mgmt_class = VENDOR_CLASS,
								 .mgmt_class_version = 1,
								 .method_mask = { methods },
								 .oui = oui });
}

struct packet vendor_request(int method, uint32_t timeout_ms)
{
	return (struct packet){
		.header = { .timeout_ms = timeout_ms,
			    .qpn = htobe32(1),
			    .qkey = htobe32(GSI_QKEY) },
		.base_version = 1,
		.mgmt_class = VENDOR_CLASS,
		.class_version = 1,
		.method = method,
		.tid = htobe64(7),
		.oui = { OUI >> 16, OUI >> 8 & 0xff, OUI & 0xff },
		.text = "question",
	};
}

void send_packet(int fd, const struct packet *packet)
{
	assert_int_equal(write(fd, packet, sizeof(*packet)), sizeof(*packet));
}

struct packet receive_packet(int fd)
{
	struct packet packet = {};

	assert_true(is_readable(fd, WAIT_TIMEOUT_MS));
	assert_int_equal(read(fd, &packet, sizeof(packet.header)), -1);
	assert_true(read(fd, &packet, sizeof(packet)) > 0);
	return packet;
}
