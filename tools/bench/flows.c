// SPDX-License-Identifier: GPL-2.0
/* Flow rules that lead to a raw QP. */
#include <endian.h>

#include "bench.h"

#define MOST_RULES 2000

static struct ibv_flow *match_udp_port(struct ibv_qp *qp, uint16_t port)
{
	struct {
		struct ibv_flow_attr attr;
		struct ibv_flow_spec_tcp_udp udp;
	} rule = {
		{ .size = sizeof(rule), .num_of_specs = 1, .port = PORT },
		{ IBV_FLOW_SPEC_UDP, sizeof(rule.udp), { htobe16(port) }, { UINT16_MAX } },
	};

	return made(ibv_create_flow(qp, &rule.attr));
}

static void measure(struct ibv_qp *qp, int count)
{
	struct stopwatch watch = stopwatch_start();
	struct ibv_flow *flows[MOST_RULES];

	for (int i = 0; i < count; i++)
		flows[i] = match_udp_port(qp, 1 + i);
	report_since(work_name("flows_%d", count), watch, 1);
	watch = stopwatch_start();
	for (int i = 0; i < count; i++)
		must(ibv_destroy_flow(flows[i]));
	report_since(work_name("no_flows_%d", count), watch, 1);
}

void bench_flows(char **args)
{
	struct endpoint end = endpoint_open(args[0], 4 * KIB);
	struct ibv_qp_init_attr attr = {
		.send_cq = end.cq,
		.recv_cq = end.cq,
		.cap = { 1, 1, 1, 1 },
		.qp_type = IBV_QPT_RAW_PACKET,
	};
	struct ibv_qp *qp = made(ibv_create_qp(end.pd, &attr));

	measure(qp, MOST_RULES / 10);
	measure(qp, MOST_RULES);
}
