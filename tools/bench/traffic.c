// SPDX-License-Identifier: GPL-2.0
/* The data path between two devices, and the host's memcpy() to hold it against. */
#include <endian.h>
#include <infiniband/mlx5dv.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "bench.h"

/* Half is the source and half the destination. */
#define WORKING_SET (64 * MIB)
#define LARGE (64 * KIB)
#define SMALL 64
#define BATCH 32
#define MEMCPY_PASSES 64

struct flow {
	struct ibv_qp *qp;
	struct ibv_mr *local, *remote;
	struct ibv_send_wr requests[BATCH];
	struct ibv_sge pieces[BATCH];
	size_t offset;
	bool moves_on;
};

/* Only the last of the @count requests is signalled. */
static void flow_prepare(struct flow *flow, enum ibv_wr_opcode opcode, uint32_t size, int count)
{
	for (int i = 0; i < count; i++) {
		size_t offset = (size_t)i * size;

		flow->pieces[i] = (struct ibv_sge){ (uintptr_t)flow->local->addr + offset, size,
						    flow->local->lkey };
		flow->requests[i] = (struct ibv_send_wr){
			.next = i + 1 < count ? &flow->requests[i + 1] : NULL,
			.sg_list = &flow->pieces[i],
			.num_sge = 1,
			.opcode = opcode,
			.send_flags = i + 1 < count ? 0 : IBV_SEND_SIGNALED,
			.wr.rdma = { (uintptr_t)flow->remote->addr + offset, flow->remote->rkey },
		};
	}
	flow->offset = 0;
	flow->moves_on = size == LARGE;
}

/* Large requests go round the whole working set, so that no cache holds them. */
static void move_on(struct flow *flow)
{
	size_t next = (flow->offset + BATCH * LARGE) % flow->local->length;

	for (int i = 0; i < BATCH; i++) {
		flow->pieces[i].addr += next - flow->offset;
		flow->requests[i].wr.rdma.remote_addr += next - flow->offset;
	}
	flow->offset = next;
}

static void post_and_wait(void *data)
{
	struct flow *flow = data;
	struct ibv_send_wr *refused;
	struct ibv_wc completion;
	int found;

	must(ibv_post_send(flow->qp, flow->requests, &refused));
	do
		found = ibv_poll_cq(flow->qp->send_cq, 1, &completion);
	while (!found);
	if (found < 0 || completion.status)
		errx(EXIT_FAILURE, "a request failed: %s", ibv_wc_status_str(completion.status));
	if (flow->moves_on)
		move_on(flow);
}

struct doorbell {
	_Atomic uint64_t *address;
	uint64_t value;
};

static void ring(void *data)
{
	const struct doorbell *doorbell = data;

	atomic_store_explicit(doorbell->address, doorbell->value, memory_order_relaxed);
}

/* The doorbell of a QP that has nothing new to send */
static void ring_in_vain(struct ibv_qp *qp)
{
	struct mlx5dv_qp raw = {};
	struct mlx5dv_obj object = { .qp = { qp, &raw } };

	must(mlx5dv_init_obj(&object, MLX5DV_OBJ_QP));
	report_repeated("doorbell", ring,
			&(struct doorbell){ raw.bf.reg, htobe64(qp->qp_num << 8) }, 1);
}

static void measure(struct flow *flow, const char *work, enum ibv_wr_opcode opcode, uint32_t size,
		    int count)
{
	char *from = (opcode == IBV_WR_RDMA_READ ? flow->remote : flow->local)->addr;
	char *to = (opcode == IBV_WR_RDMA_READ ? flow->local : flow->remote)->addr;

	memset(from, to[0] + 1, (size_t)size * count);
	flow_prepare(flow, opcode, size, count);
	report_repeated(work, post_and_wait, flow, count);
	if (memcmp(from, to, (size_t)size * count) != 0)
		errx(EXIT_FAILURE, "%s: the data did not arrive", work);
}

/* With idle QPs, it ends by waiting for a line of input, so that the model can be seen idle. */
void bench_traffic(char **args)
{
	struct endpoint near = endpoint_open(args[0], WORKING_SET / 2);
	struct endpoint far = endpoint_open(args[1], WORKING_SET / 2);
	struct ibv_qp *peer = qp_create(&far, 1);
	long idle_qps = strtol(args[2], NULL, 10);
	struct flow flow = {
		.qp = qp_create(&near, 2 * BATCH),
		.local = made(ibv_reg_mr(near.pd, near.memory, near.size, ALL_ACCESS)),
		.remote = made(ibv_reg_mr(far.pd, far.memory, far.size, ALL_ACCESS)),
	};

	qp_connect(flow.qp, &near, &far, peer->qp_num);
	qp_connect(peer, &far, &near, flow.qp->qp_num);
	for (long i = 0; i < idle_qps; i++)
		qp_connect(qp_create(&near, 1), &near, &far, 0);

	measure(&flow, "write_64k", IBV_WR_RDMA_WRITE, LARGE, BATCH);
	measure(&flow, "read_64k", IBV_WR_RDMA_READ, LARGE, BATCH);
	measure(&flow, "write_64_batch", IBV_WR_RDMA_WRITE, SMALL, BATCH);
	measure(&flow, "write_64_single", IBV_WR_RDMA_WRITE, SMALL, 1);
	if (mlx5dv_is_supported(near.ctx->device))
		ring_in_vain(flow.qp);
	if (idle_qps) {
		puts("@done 0");
		while (getchar() > '\n')
			;
	}
}

/* The time for 64 KiB, as for a large request */
void bench_memcpy(char **args)
{
	char *from = touched_memory(WORKING_SET / 2, 0), *to = touched_memory(WORKING_SET / 2, 0);
	double start = seconds_now();
	long copies = 0;

	for (int pass = 0; pass < MEMCPY_PASSES; pass++)
		for (size_t at = 0; at < WORKING_SET / 2; at += LARGE, copies++)
			memcpy(to + at, from + at, LARGE);
	report_value("memcpy_64k", (seconds_now() - start) * 1e6 / (double)copies);
}
