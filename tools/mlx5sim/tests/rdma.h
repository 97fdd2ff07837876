/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A small verbs library for the unit tests. It lays out work requests and reads
 * completions with libmlx5's own structures, not with the model's.
 */
#ifndef MLX5SIM_TESTS_RDMA_H
#define MLX5SIM_TESTS_RDMA_H

#include <infiniband/mlx5dv.h>

#include "../transport/packet.h"
#include "../transport/route.h"
#include "rig.h"

#define END_MEMORY (1UL << 20)
#define END_IOVA 0x7f0000000123ULL
#define END_LOG_SQ 8
#define END_LOG_RQ 6
#define END_LOG_RECEIVE 6
#define END_QKEY 0x11111111
#define END_DC_KEY ((u64)END_QKEY << 32)
#define END_USER_INDEX 0x4242
#define ALL_ACCESS 0x1f
#define ACK_TIMEOUT_NS (4096ULL << 14)

/* Each function has these entries in its address table. */
enum address {
	OVER_IPV4,
	OVER_IPV6,
	OVER_V1,
	OVER_VLAN,
	ADDRESSES
};

/* Zeros give an RC QP with all access, an MTU of 1024, and 7 retries of both kinds. */
struct options {
	u8 type;
	enum address address;
	u32 psn;
	u8 affinity;
	u8 log_rd_atomic;
	u8 denied; /* remote access that the QP refuses */
	u8 fewer_retries;
	u8 fewer_rnr_retries;
	u8 rnr_timer;
	u8 log_timeout; /* or 0 for ACK_TIMEOUT_NS */
	u8 log_cq; /* or 0 for plenty */
	bool kernel;
	bool blocks_loopback;
	bool plain_atomics;
	u8 log_streams; /* of a DCI */
	u32 srq;
	u32 xrcd;
};

/* One end of a connection: a QP, a CQ for each queue, a Q counter, and an MR with all access. */
struct end {
	struct driver *drv;
	struct options options;
	u32 qpn;
	u32 counters;
	struct rig_queue send_cq;
	struct rig_queue receive_cq;
	u8 *rq;
	u8 *sq;
	u8 *doorbell_record;
	u16 sends;
	u16 receives;
	u8 *memory; /* at END_IOVA */
	u32 key;
};

/* Zeros give a signalled request with no data, aimed at the start of @to's region. */
struct work {
	u8 opcode;
	u8 flags; /* to invert */
	const struct end *to;
	u32 offset;
	u32 len;
	u32 pieces; /* how many data segments */
	bool inlined;
	u32 header; /* how many of the bytes are inline, ahead of the data segments */
	u32 lkey;
	u32 rkey;
	u64 remote_offset;
	u32 immediate;
	u64 swap_add;
	u64 compare;
	u64 swap_mask;
	u64 compare_mask;
	u32 srq;
	u32 qkey; /* bits to invert, also in a DCI's key */
	u16 stream;
	const u8 *group;
};

struct test_srq {
	u32 id;
	u8 *entries;
	u8 *doorbell_record;
	u16 posted;
};

extern struct end alice, bob;

int rdma_setup(void **state);
#define RDMA_TEST(test) cmocka_unit_test_setup_teardown(test, rdma_setup, rig_teardown)

/* Start the command that makes a key for @len bytes of @memory at @iova. Returns the context. */
u8 *key_command(const struct driver *drv, const u8 *memory, u64 iova, u64 len, u8 access);
u32 key_create(const struct driver *drv, const u8 *memory, u64 iova, u64 len, u8 access);

/* These start a command, and return its QP context for the caller to spoil. */
u8 *end_create_command(struct end *end, struct driver *drv, struct options options);
u8 *end_modify_command(const struct end *end, u16 opcode, const struct end *peer);

void end_create(struct end *end, struct driver *drv, struct options options);
void end_connect(struct end *end, const struct end *peer);
void end_restart(struct end *end, const struct end *peer);
const u8 *end_query(const struct end *end);
#define END_STATE(end) GET(qpc, end_query(end), state)
const u8 *end_counters(const struct end *end);
#define END_COUNT(end, name) GET(query_q_counter_out, end_counters(end), name)

/* Connect alice on card 0 to bob on card 1. Her memory holds a pattern, and his zeros. */
void connect_pair(struct options options);

/* Writing a WQE returns its first WQEBB. Posting also rings the doorbell. */
u8 *write_wqe(struct end *end, const void *wqe, size_t size);
u8 *write_work(struct end *end, struct work work);
void ring_doorbell(struct end *end);
void post_work(struct end *end, struct work work);
void post_receive(struct end *end, u32 offset, u32 len);
#define POST(end, op, ...) post_work(end, (struct work){ MLX5_OPCODE_##op, __VA_ARGS__ })

/* With @xrcd, it is an XRC SRQ that completes on @cq. Its list runs 0, 3, 6, 1, ... */
void srq_create(struct test_srq *srq, const struct driver *drv, u32 xrcd, u32 cq);
void srq_post(struct test_srq *srq, const struct end *owner, u32 offset, u32 len);

/* Put a DCT in the place of @end's QP. It takes its receives from @srq. */
void dct_create(struct end *end, const struct test_srq *srq);

/* These let time pass until the entry comes, and fail if it is another or never does. */
const struct mlx5_cqe64 *expect_cqe(struct rig_queue *cq, u8 opcode);
void expect_error(struct rig_queue *cq, u8 opcode, u8 syndrome);
void expect_event(struct driver *drv, u8 type, u32 number);
#define expect_sent(end) expect_cqe(&(end)->send_cq, MLX5_CQE_REQ)
#define expect_received(end, op) expect_cqe(&(end)->receive_cq, MLX5_CQE_RESP_##op)
#define expect_send_error(end, name) \
	expect_error(&(end)->send_cq, MLX5_CQE_REQ_ERR, MLX5_CQE_SYNDROME_##name##_ERR)
#define expect_receive_error(end, name) \
	expect_error(&(end)->receive_cq, MLX5_CQE_RESP_ERR, MLX5_CQE_SYNDROME_##name##_ERR)
void expect_quiet(struct end *end);
void expect_zeros(const u8 *memory, size_t len);

struct route route_between(const struct end *from, const struct end *to);

/* Put the whole frame together, and return its length. */
size_t roce_build(u8 bytes[MAX_ROCE_FRAME], const struct route *route,
		  const struct roce_packet *pkt);

/* Hand @to a packet as if @from had sent it. */
void inject(const struct end *from, const struct end *to, struct roce_packet pkt);

#endif
