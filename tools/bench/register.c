// SPDX-License-Identifier: GPL-2.0
/* Large memory regions. */
#include <string.h>
#include <sys/mman.h>

#include "bench.h"

#define LARGE (4 * GIB)

struct region {
	struct ibv_pd *pd;
	char *memory;
	size_t size;
	struct ibv_mr *mr;
};

static void *register_region(void *data)
{
	struct region *region = data;

	region->mr = made(ibv_reg_mr(region->pd, region->memory, region->size, ALL_ACCESS));
	return NULL;
}

/* Each thread takes a share of the memory. */
static void measure(const struct endpoint *end, const char *pages, size_t mib, size_t threads)
{
	size_t share = mib * MIB / threads;
	struct region regions[MOST_THREADS];
	struct stopwatch watch;

	for (size_t i = 0; i < threads; i++)
		regions[i] = (struct region){ end->pd, end->memory + i * share, share };
	watch = stopwatch_start();
	in_threads(register_region, regions, sizeof(*regions), threads);
	report_since(work_name("reg_%s_%zu_%zu", pages, mib, threads), watch, 1);

	watch = stopwatch_start();
	for (size_t i = 0; i < threads; i++)
		must(ibv_dereg_mr(regions[i].mr));
	if (threads == 1)
		report_since(work_name("dereg_%s_%zu", pages, mib), watch, 1);
}

void bench_register(char **args)
{
	struct endpoint end = endpoint_open(args[0], 4 * KIB);

	end.memory = touched_memory(LARGE, strcmp(args[1], "huge") ? 0 : MAP_HUGETLB);
	/* The host backs a guest's pages when first touched, also those for the page list. */
	must(ibv_dereg_mr(made(ibv_reg_mr(end.pd, end.memory, LARGE, ALL_ACCESS))));
	for (int pass = 0; pass < 2; pass++) {
		measure(&end, args[1], LARGE / MIB, 1);
		measure(&end, args[1], LARGE / MIB, MOST_THREADS);
		measure(&end, args[1], LARGE / MIB / 10, 1);
	}
}
