/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Queue pairs and traffic. Both cards stay in one network namespace. RDMA crosses the cable all the
 * same, and since the peer's address is local, its MAC address is found without ARP.
 */
#ifndef SELFTESTS_ENDPOINT_H
#define SELFTESTS_ENDPOINT_H

#include "harness.h"

#define GID_V1 0 /* the default GID */
#define GID_V2 3 /* of the IPv4 address */
#define NO_GID (-1) /* on InfiniBand, the LID is enough */
#define QKEY 0x1234
#define GSI_QKEY 0x80010000
#define RESPONSE_TIMEOUT "/sys/module/rdma_ucm/parameters/response_timeout"
#define GRH_SIZE 40
#define BUFFER_SIZE 65536
#define QUEUE_DEPTH 64
#define ALL_ACCESS                                                                   \
	(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | \
	 IBV_ACCESS_REMOTE_ATOMIC | IBV_ACCESS_MW_BIND)

/* One CQ serves the send and the receive queue. @mr covers all of @buf, with ALL_ACCESS. */
struct endpoint {
	struct ibv_context *ctx;
	struct ibv_pd *pd;
	struct ibv_comp_channel *channel;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct ibv_mr *mr;
	uint8_t *buf;

	/* connect_to() gives the QP these attributes. */
	int gid_index;
	int pkey_index;
	int timeout;
	int rnr_retry;
};

/* Bring up the netdev of mlx5_@n, and open the device once it is active and has its GIDs. */
struct ibv_context *open_active(int n);
void activate(struct ibv_context *ctx, const char *netdev, int host);

/* Everything but the QP */
struct endpoint endpoint_on(struct ibv_context *ctx);

/* @srq may be NULL. */
struct ibv_qp *make_qp(const struct endpoint *ep, enum ibv_qp_type type, struct ibv_srq *srq);
struct ibv_ah_attr ah_attr_to(const struct endpoint *from, const struct endpoint *to);

/* Take @from's QP from RESET to RTS. */
int try_to_connect(const struct endpoint *from, const struct endpoint *to);
void connect_to(const struct endpoint *from, const struct endpoint *to);
void connect_both(const struct endpoint *a, const struct endpoint *b);

/* A connected pair, on the two ends of the first cable */
void open_pair(struct endpoint *a, struct endpoint *b, enum ibv_qp_type type);

void set_state(struct ibv_qp *qp, enum ibv_qp_state state);
enum ibv_qp_state state_of(struct ibv_qp *qp);

/* Bytes that differ for each @seed, and repeat only after gigabytes */
void fill_pattern(void *buf, size_t len, uint32_t seed);
void expect_pattern(const void *buf, size_t len, uint32_t seed);

struct ibv_sge sge_of(const struct endpoint *ep, size_t offset, size_t len);
void post_recv(const struct endpoint *ep, size_t offset, size_t len);

/* The request is signalled. */
void post(const struct endpoint *ep, struct ibv_sge sge, struct ibv_send_wr wr);
struct ibv_send_wr rdma_wr(enum ibv_wr_opcode opcode, uint64_t addr, uint32_t rkey);

/* These wait for a completion on the endpoint's completion channel. */
struct ibv_wc next_wc(const struct endpoint *ep);
struct ibv_wc expect_wc(const struct endpoint *ep, enum ibv_wc_opcode opcode);

/* Do one RDMA operation with the start of @ep's buffer, and give its status. */
enum ibv_wc_status rdma(const struct endpoint *ep, enum ibv_wr_opcode opcode, size_t len,
			uint64_t addr, uint32_t rkey);

#endif
