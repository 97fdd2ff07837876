// SPDX-License-Identifier: GPL-2.0
/* Many objects. */
#include <netlink/attr.h>
#include <netlink/msg.h>
#include <netlink/netlink.h>
#include <rdma/rdma_netlink.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define OBJECTS_AT_EXIT 20000
#define QPS_TO_WEIGH 10000

/* A quarter each are PDs, CQs, MRs and QPs. */
static void make_objects(const char *device)
{
	struct endpoint end = endpoint_open(device, 4 * KIB);

	for (int i = 0; i < OBJECTS_AT_EXIT / 4; i++) {
		end.pd = made(ibv_alloc_pd(end.ctx));
		end.cq = made(ibv_create_cq(end.ctx, 1, NULL, NULL, 0));
		made(ibv_reg_mr(end.pd, end.memory, end.size, ALL_ACCESS));
		qp_create(&end, 1);
	}
}

void bench_exit(char **args)
{
	struct stopwatch watch;
	pid_t child = fork();
	int status;

	must(child < 0);
	if (!child) {
		make_objects(args[0]);
		raise(SIGSTOP);
	}
	must(waitpid(child, &status, WUNTRACED) < 0 || !WIFSTOPPED(status));
	watch = stopwatch_start();
	must(kill(child, SIGKILL) || waitpid(child, NULL, 0) < 0);
	report_since("exit", watch, 1);
}

struct inquiry {
	struct nl_sock *socket;
	uint32_t device;
	int command;
	int flags;
};

/* What `rdma res` asks, without the time that it takes to start and to print */
static void inquire(void *data)
{
	const struct inquiry *inquiry = data;
	int type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, inquiry->command);
	struct nl_msg *request = made(nlmsg_alloc_simple(type, inquiry->flags));
	static char answer[32 * KIB];
	bool more = true;

	must(nla_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, inquiry->device));
	must(nl_send_auto(inquiry->socket, request) < 0);
	nlmsg_free(request);
	while (more) {
		int len = (int)recv(nl_socket_get_fd(inquiry->socket), answer, sizeof(answer), 0);
		struct nlmsghdr *header = (struct nlmsghdr *)answer;

		must(len < 0);
		for (; nlmsg_ok(header, len); header = nlmsg_next(header, &len)) {
			must(header->nlmsg_type == NLMSG_ERROR);
			more = inquiry->flags && header->nlmsg_type != NLMSG_DONE;
		}
	}
}

void bench_resources(char **args)
{
	struct endpoint end = endpoint_open(args[0], 4 * KIB);
	struct inquiry summary = {
		.socket = made(nl_socket_alloc()),
		.device = ibv_get_device_index(end.ctx->device),
		.command = RDMA_NLDEV_CMD_RES_GET,
	};
	struct inquiry dump = { summary.socket, summary.device, RDMA_NLDEV_CMD_RES_PD_GET,
				NLM_F_DUMP };
	struct stopwatch watch;
	int count = 0;

	must(nl_connect(summary.socket, NETLINK_RDMA));
	nl_socket_disable_auto_ack(summary.socket);
	for (; count < 10; count++)
		made(ibv_alloc_pd(end.ctx));
	report_repeated("summary_10", inquire, &summary, 1);
	for (; count < 10000; count++)
		made(ibv_alloc_pd(end.ctx));
	report_repeated("dump_10000", inquire, &dump, 1);
	for (; count < 100000; count++)
		made(ibv_alloc_pd(end.ctx));
	report_repeated("summary_100000", inquire, &summary, 1);
	watch = stopwatch_start();
	inquire(&dump);
	report_since("dump_100000", watch, 1);
}

/* Free pages, with those that each CPU keeps at hand, and the pages of processes and files */
static long kib_outside_kernel(void)
{
	static const char *const names[] = { "nr_free_pages ",	     "nr_zone_inactive_anon ",
					     "nr_zone_active_anon ", "nr_zone_inactive_file ",
					     "nr_zone_active_file ", "count: " };
	FILE *zones = made(fopen("/proc/zoneinfo", "r"));
	char line[256];
	long pages = 0;

	while (fgets(line, sizeof(line), zones)) {
		const char *text = line + strspn(line, " ");

		for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
			if (!strncmp(text, names[i], strlen(names[i])))
				pages += strtol(text + strlen(names[i]), NULL, 10);
	}
	fclose(zones);
	return 4 * pages;
}

void bench_qp_memory(char **args)
{
	struct endpoint end = endpoint_open(args[0], 4 * KIB);
	long before = kib_outside_kernel();

	for (int i = 0; i < QPS_TO_WEIGH; i++)
		qp_create(&end, 1);
	report_value("qp_kib", (double)(before - kib_outside_kernel()) / QPS_TO_WEIGH);
}
