// SPDX-License-Identifier: GPL-2.0
/* DEVX objects, and on-demand paging. */
#include <infiniband/mlx5dv.h>
#include <sched.h>
#include <sys/mman.h>

#include "bench.h"

#define OPCODE_ALLOC_FLOW_COUNTER 0x939
#define OPCODE_QUERY_FLOW_COUNTER 0x93b
#define FLOW_COUNTER_WORD 7 /* where a query names its counter */
#define ODP_ACCESS (ALL_ACCESS | IBV_ACCESS_ON_DEMAND)

struct counter {
	struct mlx5dv_devx_obj *object;
	__be32 query[8];
};

/* The card reads @len bytes of @source into @memory, which is then discarded again. */
struct faults {
	struct endpoint *end;
	struct ibv_qp *qp;
	struct ibv_mr *source, *target;
	char *memory;
	uint32_t len;
};

static struct counter create_counter(const struct endpoint *end)
{
	__be32 in[4] = { htobe32(OPCODE_ALLOC_FLOW_COUNTER << 16) }, out[4];
	struct counter counter = {
		made(mlx5dv_devx_obj_create(end->ctx, in, sizeof(in), out, sizeof(out))),
		{ htobe32(OPCODE_QUERY_FLOW_COUNTER << 16) },
	};

	counter.query[FLOW_COUNTER_WORD] = out[2];
	return counter;
}

static void cycle_object(void *data)
{
	must(mlx5dv_devx_obj_destroy(create_counter(data).object));
}

static void query_object(void *data)
{
	const struct counter *counter = data;
	__be32 out[8];

	must(mlx5dv_devx_obj_query(counter->object, counter->query, sizeof(counter->query), out,
				   sizeof(out)));
}

static void cycle_umem(void *data)
{
	const struct endpoint *end = data;
	struct mlx5dv_devx_umem *umem = mlx5dv_devx_umem_reg(end->ctx, end->memory, end->size,
							     IBV_ACCESS_LOCAL_WRITE);

	must(mlx5dv_devx_umem_dereg(made(umem)));
}

static void cycle_odp_mr(void *data)
{
	const struct faults *faults = data;

	must(ibv_dereg_mr(made(ibv_reg_mr(faults->end->pd, faults->memory, GIB, ODP_ACCESS))));
}

static void fault_in(void *data)
{
	const struct faults *faults = data;
	struct ibv_sge sge = { (uintptr_t)faults->source->addr, faults->len, faults->source->lkey };
	struct ibv_send_wr *bad, wr = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = IBV_WR_RDMA_READ,
		.send_flags = IBV_SEND_SIGNALED,
	};
	struct ibv_wc wc;

	/* A read's own buffer faults without an RNR NAK, whose timer would hide the rest. */
	wr.wr.rdma.remote_addr = sge.addr;
	wr.wr.rdma.rkey = faults->source->rkey;
	sge.addr = (uintptr_t)faults->memory;
	sge.lkey = faults->target->lkey;
	must(ibv_post_send(faults->qp, &wr, &bad));
	while (!ibv_poll_cq(faults->end->cq, 1, &wc))
		sched_yield();
	must(wc.status);
	must(madvise(faults->memory, faults->len, MADV_DONTNEED));
}

static void bench_faults(struct endpoint *end)
{
	struct faults faults = {
		end,
		qp_create(end, 16),
		made(ibv_reg_mr(end->pd, end->memory, end->size, ALL_ACCESS)),
		.memory = mmap(NULL, GIB, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
		.len = 4 * KIB,
	};

	must(madvise(faults.memory, GIB, MADV_NOHUGEPAGE));
	qp_connect(faults.qp, end, end, faults.qp->qp_num);
	report_repeated("odp_mr", cycle_odp_mr, &faults, 1);
	faults.target = made(ibv_reg_mr(end->pd, faults.memory, GIB, ODP_ACCESS));
	report_repeated("fault_4k", fault_in, &faults, 1);
	faults.len = MIB;
	report_repeated("fault_1m", fault_in, &faults, 1);
	must(ibv_dereg_mr(faults.target));
	faults.target = made(ibv_reg_mr(end->pd, NULL, SIZE_MAX, ODP_ACCESS));
	report_repeated("fault_implicit", fault_in, &faults, 1);
}

void bench_direct(char **args)
{
	struct endpoint end = endpoint_open(args[0], 2 * MIB);
	struct counter counter = create_counter(&end);

	report_repeated("devx_object", cycle_object, &end, 1);
	report_repeated("devx_query", query_object, &counter, 1);
	report_repeated("devx_umem", cycle_umem, &end, 1);
	bench_faults(&end);
}
