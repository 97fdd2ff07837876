/* SPDX-License-Identifier: GPL-2.0 */
/* Completion queues (CQ) and their entries (CQE). */
#ifndef MLX5SIM_FW_CQ_H
#define MLX5SIM_FW_CQ_H

#include "../base/util.h"

struct command;
struct cq;
struct function;

#define CQE_SIZE 64

/* Byte offsets in an entry. */
enum {
	CQE_WQE_ID = 0x02,
	CQE_HASH = 0x0c,
	CQE_PATH_BITS = 0x11,
	CQE_CHECKSUM = 0x14,
	CQE_SLID = 0x16,
	CQE_SOURCE_FLAGS = 0x18,
	CQE_SOURCE_QP = 0x19,
	CQE_HEADER_TYPES = 0x1d,
	CQE_VLAN = 0x1e,
	CQE_USER_INDEX = 0x20,
	CQE_IMMEDIATE = 0x24,
	CQE_BYTE_COUNT = 0x2c,
	CQE_TIMESTAMP = 0x30,
	CQE_VENDOR_SYNDROME = 0x36,
	CQE_SYNDROME = 0x37,
	CQE_WQE_OPCODE = 0x38,
	CQE_QPN = 0x39,
	CQE_WQE_COUNTER = 0x3c,
	CQE_OP_OWN = 0x3f,
};

/* Values of the byte at CQE_OP_OWN. */
enum {
	CQE_SOLICITED = 0x02,
	CQE_DATA_32 = 0x04, /* the message is in its first 32 bytes */
	CQE_DATA_64 = 0x08, /* or in the 64 before it */
	CQE_COMPRESSED = 0x0c,
	CQE_REQ = 0x00,
	CQE_RESP_WR_IMM = 0x10,
	CQE_RESP_SEND = 0x20,
	CQE_RESP_SEND_IMM = 0x30,
	CQE_RESP_SEND_INV = 0x40,
	CQE_RESIZE_CQ = 0x50,
	CQE_REQ_ERR = 0xd0,
	CQE_RESP_ERR = 0xe0,
};

enum syndrome {
	SYNDROME_NONE = 0x00,
	SYNDROME_LOCAL_LENGTH = 0x01,
	SYNDROME_LOCAL_QP_OP = 0x02,
	SYNDROME_LOCAL_PROT = 0x04,
	SYNDROME_WR_FLUSH = 0x05,
	SYNDROME_MW_BIND = 0x06,
	SYNDROME_BAD_RESP = 0x10,
	SYNDROME_LOCAL_ACCESS = 0x11,
	SYNDROME_REMOTE_INVAL_REQ = 0x12,
	SYNDROME_REMOTE_ACCESS = 0x13,
	SYNDROME_REMOTE_OP = 0x14,
	SYNDROME_TRANSPORT_RETRY_EXC = 0x15,
	SYNDROME_RNR_RETRY_EXC = 0x16,
};

/* This adds the time stamp or vendor syndrome, and the ownership bit. It fails on an overrun. */
bool cq_post(struct cq *cq, u8 cqe[CQE_SIZE]);

/* For an Ethernet frame. Its CQE may wait a moment for others, to be compressed with them. */
void cq_post_frame(struct cq *cq, u8 cqe[CQE_SIZE]);

/*
 * Scatter to CQE. The first says how long a message can travel in its CQE, if the queue allows
 * @allowed bytes. The second puts one there, and cq_post() must follow.
 */
u32 cq_data_room(const struct cq *cq, u32 allowed);
void cq_put_data(struct cq *cq, u8 cqe[CQE_SIZE], const u8 *data, u32 len, u32 allowed);

/* Arm a CQ. Returns false if @value names no CQ of that UAR. */
bool cq_doorbell(struct function *fn, u32 uar, u64 value);

int cmd_create_cq(struct command *cmd);
int cmd_modify_cq(struct command *cmd);
int cmd_query_cq(struct command *cmd);

#endif
