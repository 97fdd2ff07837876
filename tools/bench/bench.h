/* SPDX-License-Identifier: GPL-2.0 */
/* rdma-bench takes samples. tools/bench/run decides which, and adds them up. */
#ifndef RDMA_BENCH_H
#define RDMA_BENCH_H

#include <err.h>
#include <infiniband/verbs.h>
#include <stdbool.h>
#include <stdlib.h>

#define KIB 1024UL
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define PORT 1
#define MOST_THREADS 4
#define ALL_ACCESS (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ)

/* For a call that returns NULL or false on failure, and for one that returns anything but 0 */
#define made(call) ((call) ?: (err(EXIT_FAILURE, "%s", #call), (typeof(call))0))
#define must(call) ((call) ? err(EXIT_FAILURE, "%s", #call) : (void)0)

/* sample.c */
struct stopwatch {
	long commands;
	double start;
};

double seconds_now(void);
struct stopwatch stopwatch_start(void);

/* Call @run on each of @count structures of @size bytes at once, and wait for all. */
void in_threads(void *(*run)(void *data), void *array, size_t size, size_t count);

/* The name lasts until the next call. */
__attribute__((__format__(__printf__, 1, 2))) const char *work_name(const char *format, ...);

/* These print a sample: the work's name, a value, and firmware commands for one operation. */
void report_value(const char *work, double value);
void report_since(const char *work, struct stopwatch watch, long operations);
void report_repeated(const char *work, void (*run)(void *data), void *data, long operations);

/* endpoint.c */
struct endpoint {
	struct ibv_context *ctx;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_gid_entry gid;
	char *memory;
	size_t size;
	uint8_t log_timeout; /* of its QPs */
};

char *touched_memory(size_t size, int flags);
struct endpoint endpoint_open(const char *device, size_t size);
struct ibv_qp *qp_create(const struct endpoint *end, unsigned int depth);
void qp_to_init(struct ibv_qp *qp);
void qp_to_rts(struct ibv_qp *qp, const struct endpoint *from, const struct endpoint *to,
	       uint32_t remote_qpn);
/* Both of those */
void qp_connect(struct ibv_qp *qp, const struct endpoint *from, const struct endpoint *to,
		uint32_t remote_qpn);

/* The subcommands */
void bench_calls(char **args);
void bench_direct(char **args);
void bench_flows(char **args);
void bench_job(char **args);
void bench_failover(char **args);
void bench_exit(char **args);
void bench_resources(char **args);
void bench_register(char **args);
void bench_qp_memory(char **args);
void bench_traffic(char **args);
void bench_memcpy(char **args);

#endif
