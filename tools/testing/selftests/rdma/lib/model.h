/* SPDX-License-Identifier: GPL-2.0 */
/* The card model's control channel, which takes the commands of mlx5simctl. */
#ifndef SELFTESTS_MODEL_H
#define SELFTESTS_MODEL_H

#include "harness.h"

__printf(1, 2) void model(const char *fmt, ...);

/* One of the model's statistics, or -1 if it has none of that name */
long model_stat(const char *name);

/* Of so many ports as they start, in the units of speed_of() */
#define default_speed(ports) (10 * (ports) * (uint64_t)model_stat("default_gbps"))
/* Read @count statistics at once. Each must exist. */
void model_stats(const char *const *names, size_t count, long *values);

/*
 * Add up statistics from one reading, and subtract those that start with '-'.
 * The drivers' workers can make an object between two calls of model_stat().
 */
long model_sum_of(const char *const *terms, size_t count);
#define model_sum(...) \
	model_sum_of((const char *[]){ __VA_ARGS__ }, ARRAY_SIZE(((const char *[]){ __VA_ARGS__ })))

/* Without the user contexts, since the driver keeps a few for the next process */
static inline long model_objects(void)
{
	return model_sum("objects", "-objects.uctx");
}

/* Objects, pages and LAGs that drivers have left behind since the model started */
long model_leaks(void);

/*
 * The model counts a driver's mistakes: refused commands, leaks, bad doorbells and queue overruns.
 * The harness calls these around each test, which fails if one of those counts has grown.
 */
void watch_model_complaints(void);
void check_model_complaints(void);

/* A test that provokes such mistakes on purpose says so with this. */
void expect_model_complaints(void);

/*
 * The same, for a test that also looks for its refused commands in the kernel's log. This waits
 * until earlier tests' refusals no longer count towards the log's rate limit.
 */
void expect_logged_refusals(void);

#endif
