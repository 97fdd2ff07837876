// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "bench.h"

static const struct subcommand {
	const char *name;
	void (*run)(char **args);
	int num_args;
	const char *usage;
} subcommands[] = {
	{ "calls", bench_calls, 1, "DEVICE" },
	{ "direct", bench_direct, 1, "DEVICE" },
	{ "flows", bench_flows, 1, "DEVICE" },
	{ "job", bench_job, 1, "DEVICE" },
	{ "failover", bench_failover, 2, "BOND PEER" },
	{ "exit", bench_exit, 1, "DEVICE" },
	{ "resources", bench_resources, 1, "DEVICE" },
	{ "register", bench_register, 2, "DEVICE small|huge" },
	{ "qp-memory", bench_qp_memory, 1, "DEVICE" },
	{ "traffic", bench_traffic, 3, "DEVICE PEER IDLE_QPS" },
	{ "memcpy", bench_memcpy, 0, "" },
	{},
};

int main(int argc, char **argv)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	for (const struct subcommand *sub = subcommands; sub->name; sub++) {
		if (argc == 2 + sub->num_args && !strcmp(argv[1], sub->name)) {
			sub->run(argv + 2);
			return EXIT_SUCCESS;
		}
	}
	for (const struct subcommand *sub = subcommands; sub->name; sub++)
		fprintf(stderr, "usage: rdma-bench %s %s\n", sub->name, sub->usage);
	return EXIT_FAILURE;
}
