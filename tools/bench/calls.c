// SPDX-License-Identifier: GPL-2.0
/* Single calls: queries, and making an object and destroying it again. */
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "bench.h"

#define METHOD_QUERY_PORT_SPEED 7
#define DRIVER_MLX5 1

/* Longer than the default lifespan of counters that have been read */
#define COUNTERS_EXPIRE_US 25000
#define COUNTER_PASSES 10

static void query_port(void *data)
{
	const struct endpoint *end = data;
	struct ibv_port_attr attr;

	must(ibv_query_port(end->ctx, PORT, &attr));
}

static void query_gid(void *data)
{
	const struct endpoint *end = data;
	struct ibv_gid_entry entry;

	must(ibv_query_gid_ex(end->ctx, PORT, end->gid.gid_index, &entry, 0));
}

/* Debian 12's library lacks the verb. */
static int speed_ioctl(const struct endpoint *end)
{
	uint64_t speed;
	struct ib_uverbs_attr attrs[] = {
		{ .attr_id = 0, .len = sizeof(uint64_t), .data = PORT },
		{ .attr_id = 1, .len = sizeof(speed), .data = (uintptr_t)&speed },
	};
	struct ib_uverbs_ioctl_hdr header = {
		.length = sizeof(header) + sizeof(attrs),
		.method_id = METHOD_QUERY_PORT_SPEED,
		.num_attrs = 2,
		.driver_id = DRIVER_MLX5,
	};
	char request[sizeof(header) + sizeof(attrs)];

	memcpy(mempcpy(request, &header, sizeof(header)), attrs, sizeof(attrs));
	return ioctl(end->ctx->cmd_fd, RDMA_VERBS_IOCTL, request);
}

static void query_speed(void *data)
{
	must(speed_ioctl(data));
}

static void open_and_close(void *data)
{
	const struct endpoint *end = data;

	must(ibv_close_device(made(ibv_open_device(end->ctx->device))));
}

static void cycle_pd(void *data)
{
	const struct endpoint *end = data;

	must(ibv_dealloc_pd(made(ibv_alloc_pd(end->ctx))));
}

static void cycle_cq(void *data)
{
	const struct endpoint *end = data;

	must(ibv_destroy_cq(made(ibv_create_cq(end->ctx, 63, NULL, NULL, 0))));
}

static void cycle_mr(void *data)
{
	const struct endpoint *end = data;

	must(ibv_dereg_mr(made(ibv_reg_mr(end->pd, end->memory, end->size, ALL_ACCESS))));
}

static void cycle_qp(void *data)
{
	const struct endpoint *end = data;
	struct ibv_qp *qp = qp_create(end, 16);

	qp_connect(qp, end, end, qp->qp_num);
	must(ibv_destroy_qp(qp));
}

static void cycle_ah(void *data)
{
	const struct endpoint *end = data;
	struct ibv_ah_attr attr = {
		.grh = { end->gid.gid, .sgid_index = end->gid.gid_index, .hop_limit = 64 },
		.is_global = 1,
		.port_num = PORT,
	};

	must(ibv_destroy_ah(made(ibv_create_ah(end->pd, &attr))));
}

static void cycle_srq(void *data)
{
	const struct endpoint *end = data;
	struct ibv_srq_init_attr attr = { .attr = { 64, 1 } };

	must(ibv_destroy_srq(made(ibv_create_srq(end->pd, &attr))));
}

/* The files stay open, as in a monitor. Each pass finds nothing cached. */
static void read_counters(const struct endpoint *end)
{
	char pattern[PATH_MAX], text[64];
	glob_t files;
	int *fds;

	snprintf(pattern, sizeof(pattern), "%s/ports/%d/*counters/*", end->ctx->device->ibdev_path,
		 PORT);
	must(glob(pattern, 0, NULL, &files));
	fds = made(calloc(files.gl_pathc, sizeof(*fds)));
	for (size_t i = 0; i < files.gl_pathc; i++)
		fds[i] = open(files.gl_pathv[i], O_RDONLY);

	for (int pass = 0; pass < COUNTER_PASSES; pass++) {
		struct stopwatch watch;

		usleep(COUNTERS_EXPIRE_US);
		watch = stopwatch_start();
		for (size_t i = 0; i < files.gl_pathc; i++)
			must(pread(fds[i], text, sizeof(text), 0) <= 0);
		report_since("counters", watch, 1);
	}
	free(fds);
	globfree(&files);
}

void bench_calls(char **args)
{
	struct endpoint end = endpoint_open(args[0], 2 * MIB);

	report_repeated("query_port", query_port, &end, 1);
	report_repeated("query_gid", query_gid, &end, 1);
	if (!speed_ioctl(&end))
		report_repeated("query_speed", query_speed, &end, 1);
	read_counters(&end);
	report_repeated("open", open_and_close, &end, 1);
	report_repeated("pd", cycle_pd, &end, 1);
	report_repeated("cq", cycle_cq, &end, 1);
	report_repeated("mr_2m", cycle_mr, &end, 1);
	end.size = 4 * KIB;
	report_repeated("mr_4k", cycle_mr, &end, 1);
	report_repeated("qp", cycle_qp, &end, 1);
	report_repeated("srq", cycle_srq, &end, 1);
	report_repeated("ah", cycle_ah, &end, 1);
}
