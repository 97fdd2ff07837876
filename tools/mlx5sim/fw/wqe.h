/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the send WQEs of QPs and of Ethernet SQs have in common. A WQE is made of 16-byte
 * segments, and fills whole 64-byte basic blocks (WQEBBs) of its ring.
 */
#ifndef MLX5SIM_FW_WQE_H
#define MLX5SIM_FW_WQE_H

#include "../base/util.h"

#define WQEBB_LOG_SIZE 6
#define SEGMENT_SIZE 16
#define SEND_COUNTER_OFFSET 4 /* in the doorbell record */
#define SEGMENTS_PER_WQEBB 4
#define INLINE_DATA BIT(31) /* in a data segment's length */

#define CTRL_DS_MASK 0x3f /* DS is the size of the WQE, in segments */
#define CTRL_SOLICITED BIT(1)
#define CTRL_CQ_UPDATE BIT(3)
#define FENCE_SHIFT 5

enum {
	OPCODE_NOP = 0x00,
	OPCODE_SEND_INVAL = 0x01,
	OPCODE_RDMA_WRITE = 0x08,
	OPCODE_RDMA_WRITE_IMM = 0x09,
	OPCODE_SEND = 0x0a,
	OPCODE_SEND_IMM = 0x0b,
	OPCODE_LSO = 0x0e,
	OPCODE_RDMA_READ = 0x10,
	OPCODE_ATOMIC_CS = 0x11,
	OPCODE_ATOMIC_FA = 0x12,
	OPCODE_ATOMIC_MASKED_CS = 0x14,
	OPCODE_ATOMIC_MASKED_FA = 0x15,
	OPCODE_UMR = 0x25,
};

/* Byte offsets in the control segment, which comes first */
enum {
	CTRL_OPMOD = 0x0,
	CTRL_WQE_INDEX = 0x1,
	CTRL_OPCODE = 0x3,
	CTRL_QPN = 0x4,
	CTRL_DS = 0x7,
	CTRL_STREAM = 0x9,
	CTRL_FM_CE_SE = 0xb,
	CTRL_IMM = 0xc,
};

/* The top bits of the flags say which earlier WQEs a WQE waits for. */
enum fence {
	FENCE_NONE,
	FENCE_SMALL, /* earlier UMRs; each mode below waits for those too */
	FENCE_READS, /* RDMA reads and atomics */
	FENCE_STRONG, /* all */
	FENCE_SMALL_AND_READS,
};

#endif
