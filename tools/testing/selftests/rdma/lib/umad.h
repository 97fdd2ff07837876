/* SPDX-License-Identifier: GPL-2.0 */
/* MADs, through /dev/infiniband/umadN. */
#ifndef SELFTESTS_UMAD_H
#define SELFTESTS_UMAD_H

#include <endian.h>
#include <rdma/ib_user_mad.h>

#include "harness.h"

#define MAD_SIZE 256
#define VENDOR_CLASS 0x31
#define OUI 0x001405

#define GET 1
#define SET 2
#define GET_RESPONSE 0x81

/* As the file has it. The fields from @rmpp_version on are those of a vendor's class. */
struct packet {
	struct ib_user_mad_hdr header;
	uint8_t base_version, mgmt_class, class_version, method;
	uint16_t status;
	uint8_t hop_pointer, hop_count;
	uint64_t tid;
	uint16_t attribute, reserved;
	uint32_t modifier;
	uint8_t rmpp_version, rmpp_type, rmpp_flags, rmpp_status;
	uint32_t segment, rmpp_length;
	uint8_t unused;
	uint8_t oui[3];
	char text[216];
};

static inline uint8_t *bytes_of(struct packet *packet)
{
	return &packet->base_version;
}

/* The path of the port's "umad" or "issm" */
const char *umad_path(const struct ibv_context *ctx, const char *kind);
/* The file does not block, and is closed when the test ends. */
int open_umad(const struct ibv_context *ctx);

/* These return the agent's id, or minus the errno. The second is for VENDOR_CLASS. */
int register_agent(int fd, struct ib_user_mad_reg_req2 req);
int add_agent(int fd, uint32_t qpn, uint64_t methods, uint32_t oui);

/* A request of VENDOR_CLASS for a QP 1, whose address is still to be filled in */
struct packet vendor_request(int method, uint32_t timeout_ms);

void send_packet(int fd, const struct packet *packet);
struct packet receive_packet(int fd);

#endif
