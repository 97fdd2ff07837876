// SPDX-License-Identifier: GPL-2.0
/* Timing, and counting the model's firmware commands. Times are printed in microseconds. */
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "bench.h"

#define SAMPLE_SECONDS 0.2
#define WARM_UP_SECONDS 0.05

double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static long commands_so_far(void)
{
	static const char name[] = "commands ";
	/* NOLINTNEXTLINE(cert-env33-c): a fixed command */
	FILE *stats = made(popen("mlx5simctl stats", "r"));
	long commands = -1;
	char line[256];

	while (fgets(line, sizeof(line), stats))
		if (!strncmp(line, name, strlen(name)))
			commands = strtol(line + strlen(name), NULL, 10);
	if (pclose(stats) || commands < 0)
		errx(EXIT_FAILURE, "cannot read the model's count of commands");
	return commands;
}

struct stopwatch stopwatch_start(void)
{
	struct stopwatch watch = { .commands = commands_so_far() };

	watch.start = seconds_now();
	return watch;
}

void in_threads(void *(*run)(void *data), void *array, size_t size, size_t count)
{
	pthread_t threads[MOST_THREADS];

	for (size_t i = 0; i < count; i++)
		must(pthread_create(&threads[i], NULL, run, (char *)array + i * size));
	for (size_t i = 0; i < count; i++)
		must(pthread_join(threads[i], NULL));
}

const char *work_name(const char *format, ...)
{
	static char name[64];
	va_list args;

	va_start(args, format);
	vsnprintf(name, sizeof(name), format, args);
	va_end(args);
	return name;
}

void report_value(const char *work, double value)
{
	printf("%s %g -\n", work, value);
}

void report_since(const char *work, struct stopwatch watch, long operations)
{
	double microseconds = (seconds_now() - watch.start) * 1e6;

	printf("%s %g %.2f\n", work, microseconds / (double)operations,
	       (double)(commands_so_far() - watch.commands) / (double)operations);
}

/* An emulated CPU reads the clock slowly, so readings get ever further apart. */
static long run_for(double seconds, void (*run)(void *data), void *data)
{
	double end = seconds_now() + seconds;
	long runs = 0;

	do {
		for (long left = runs / 4 + 1; left; left--, runs++)
			run(data);
	} while (seconds_now() < end);
	return runs;
}

/* Each call of @run does @operations of the work. */
void report_repeated(const char *work, void (*run)(void *data), void *data, long operations)
{
	struct stopwatch watch;

	run_for(WARM_UP_SECONDS, run, data);
	watch = stopwatch_start();
	report_since(work, watch, operations * run_for(SAMPLE_SECONDS, run, data));
}
