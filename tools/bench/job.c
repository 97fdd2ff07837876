// SPDX-License-Identifier: GPL-2.0
/* The start and the end of a parallel job's process, with nothing warm. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define QPS_PER_MR 10
#define MR_SIZE (256 * KIB)

struct share {
	const struct endpoint *end;
	char *memory;
	size_t qps;
};

/* As in MPI, all QPs exist before any learns of its peer. */
static void *start_share(void *data)
{
	const struct share *share = data;
	struct ibv_qp **qps = made(calloc(share->qps, sizeof(struct ibv_qp *)));

	for (size_t i = 0; i < share->qps / QPS_PER_MR; i++)
		made(ibv_reg_mr(share->end->pd, share->memory + i * MR_SIZE, MR_SIZE, ALL_ACCESS));
	for (size_t i = 0; i < share->qps; i++) {
		qps[i] = qp_create(share->end, 16);
		qp_to_init(qps[i]);
	}
	for (size_t i = 0; i < share->qps; i++)
		qp_to_rts(qps[i], share->end, share->end, qps[i]->qp_num);
	free(qps);
	return NULL;
}

static void start(const char *device, size_t qps, size_t threads)
{
	struct endpoint end = endpoint_open(device, qps / QPS_PER_MR * MR_SIZE);
	struct share shares[MOST_THREADS];

	for (size_t i = 0; i < threads; i++)
		shares[i] = (struct share){ &end, end.memory + end.size / threads * i,
					    qps / threads };
	in_threads(start_share, shares, sizeof(*shares), threads);
	raise(SIGSTOP);
}

static void run_job(const char *device, size_t qps, size_t threads)
{
	struct stopwatch watch = stopwatch_start();
	pid_t child = fork();
	int status;

	must(child < 0);
	if (!child)
		start(device, qps, threads);
	must(waitpid(child, &status, WUNTRACED) < 0 || !WIFSTOPPED(status));
	report_since(work_name("job_%zu_%zu", qps, threads), watch, 1);
	watch = stopwatch_start();
	must(kill(child, SIGKILL) || waitpid(child, NULL, 0) < 0);
	report_since(work_name("job_exit_%zu", qps), watch, 1);
}

void bench_job(char **args)
{
	run_job(args[0], 1000, 1);
	run_job(args[0], 1000, MOST_THREADS);
	run_job(args[0], 100, 1);
}
