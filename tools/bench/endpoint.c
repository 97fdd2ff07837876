// SPDX-License-Identifier: GPL-2.0
/* A device with what RC queue pairs need. Nothing is freed: the process ends instead. */
#include <string.h>
#include <sys/mman.h>

#include "bench.h"

#define MAX_GIDS 64
#define CQ_ENTRIES 255
#define READS_AT_ONCE 16

char *touched_memory(size_t size, int flags)
{
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags,
			    -1, 0);

	must(memory == MAP_FAILED);
	madvise(memory, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += 4 * KIB)
		memory[at] = 1;
	return memory;
}

static struct ibv_gid_entry last_v2_gid(struct ibv_context *ctx)
{
	struct ibv_gid_entry entries[MAX_GIDS];

	for (ssize_t count = ibv_query_gid_table(ctx, entries, MAX_GIDS, 0); count > 0; count--)
		if (entries[count - 1].gid_type == IBV_GID_TYPE_ROCE_V2)
			return entries[count - 1];
	errx(EXIT_FAILURE, "%s has no RoCE v2 GID", ibv_get_device_name(ctx->device));
}

struct endpoint endpoint_open(const char *device, size_t size)
{
	struct ibv_device **list = made(ibv_get_device_list(NULL));
	struct endpoint end = { .memory = touched_memory(size, 0),
				.size = size,
				.log_timeout = 18 };

	while (*list && strcmp(ibv_get_device_name(*list), device) != 0)
		list++;
	if (!*list)
		errx(EXIT_FAILURE, "there is no device '%s'", device);
	end.ctx = made(ibv_open_device(*list));
	end.pd = made(ibv_alloc_pd(end.ctx));
	end.cq = made(ibv_create_cq(end.ctx, CQ_ENTRIES, NULL, NULL, 0));
	end.gid = last_v2_gid(end.ctx);
	return end;
}

struct ibv_qp *qp_create(const struct endpoint *end, unsigned int depth)
{
	struct ibv_qp_init_attr attr = {
		.send_cq = end->cq,
		.recv_cq = end->cq,
		.cap = { depth, 1, 1, 1 },
		.qp_type = IBV_QPT_RC,
	};

	return made(ibv_create_qp(end->pd, &attr));
}

void qp_to_init(struct ibv_qp *qp)
{
	struct ibv_qp_attr attr = { IBV_QPS_INIT, .port_num = PORT, .qp_access_flags = ALL_ACCESS };

	must(ibv_modify_qp(qp, &attr,
			   IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
}

void qp_to_rts(struct ibv_qp *qp, const struct endpoint *from, const struct endpoint *to,
	       uint32_t remote_qpn)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_RTR,
		.path_mtu = IBV_MTU_4096,
		.dest_qp_num = remote_qpn,
		.max_rd_atomic = READS_AT_ONCE,
		.max_dest_rd_atomic = READS_AT_ONCE,
		.timeout = from->log_timeout,
		.retry_cnt = 7,
		.ah_attr.is_global = 1,
		.ah_attr.port_num = PORT,
		.ah_attr.grh.dgid = to->gid.gid,
		.ah_attr.grh.sgid_index = from->gid.gid_index,
		.ah_attr.grh.hop_limit = 64,
	};

	must(ibv_modify_qp(qp, &attr,
			   IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
				   IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
				   IBV_QP_MIN_RNR_TIMER));
	attr.qp_state = IBV_QPS_RTS;
	must(ibv_modify_qp(qp, &attr,
			   IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
				   IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC));
}

void qp_connect(struct ibv_qp *qp, const struct endpoint *from, const struct endpoint *to,
		uint32_t remote_qpn)
{
	qp_to_init(qp);
	qp_to_rts(qp, from, to, remote_qpn);
}
