// SPDX-License-Identifier: GPL-2.0
/* On-demand paging: the card sees what the process sees, whatever happens to the pages. */
#include <pthread.h>
#include <rdma/rdma_netlink.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "../lib/endpoint.h"
#include "../lib/model.h"
#include "../lib/nldev.h"
#include "../lib/process.h"
#include "../lib/text.h"

#define HUGE_PAGE (2UL << 20)
#define REGION_SIZE (2 * HUGE_PAGE)
#define CHUNKS (REGION_SIZE / BUFFER_SIZE)
#define ADVICE_COLLAPSE 25 /* MADV_COLLAPSE, which Debian 12's C library lacks */
#define ODP_ACCESS ((ALL_ACCESS & ~IBV_ACCESS_MW_BIND) | IBV_ACCESS_ON_DEMAND)

/* @a reaches the region of @b. */
static struct endpoint a, b;
static uint8_t *region;
static struct ibv_mr *mr;
static long pinned;

static void map_region(void)
{
	assert_ptr_equal(mmap(region, REGION_SIZE, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
			 region);
	must(madvise(region, REGION_SIZE, MADV_NOHUGEPAGE));
}

static void open_region(bool is_implicit)
{
	uint8_t *room = map_pages(REGION_SIZE + HUGE_PAGE);

	open_pair(&a, &b, IBV_QPT_RC);
	pinned = pinned_pages();
	region = room + (-(uintptr_t)room & (HUGE_PAGE - 1));
	map_region();
	mr = is_implicit ? ibv_reg_mr(b.pd, NULL, SIZE_MAX, ODP_ACCESS) :
			   ibv_reg_mr(b.pd, region, REGION_SIZE, ODP_ACCESS);
	assert_non_null(mr);
}

static uint8_t *chunk_of(uint32_t seed)
{
	return region + seed % CHUNKS * BUFFER_SIZE;
}

static enum ibv_wc_status move_chunk(enum ibv_wr_opcode opcode, uint32_t seed)
{
	return rdma(&a, opcode, BUFFER_SIZE, (uintptr_t)chunk_of(seed), mr->rkey);
}

/* The process sees what the card wrote, and the card what the process wrote. */
static void exchange(uint32_t seed)
{
	fill_pattern(a.buf, BUFFER_SIZE, seed);
	must(move_chunk(IBV_WR_RDMA_WRITE, seed));
	expect_pattern(chunk_of(seed), BUFFER_SIZE, seed);
	fill_pattern(chunk_of(seed), BUFFER_SIZE, ~seed);
	must(move_chunk(IBV_WR_RDMA_READ, seed));
	expect_pattern(a.buf, BUFFER_SIZE, ~seed);
}

/* As "rdma statistic show mr" has it */
static int64_t pages_counted(const char *name)
{
	struct message msg = nldev_about(b.ctx, RDMA_NLDEV_CMD_STAT_GET, NLM_F_DUMP);
	const struct nlattr *table, *entry = NULL;
	int64_t pages = 0;

	nldev_put_u32(&msg, RDMA_NLDEV_ATTR_STAT_RES, RDMA_NLDEV_ATTR_RES_MR);
	table = reply_attr(nldev_reply(&msg), RDMA_NLDEV_ATTR_RES_MR);
	while ((entry = next_entry(table, entry))) {
		const struct nlattr *counters = nested_attr(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);

		if (counters)
			pages += named_value(counters, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME,
					     name, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE);
	}
	return pages;
}

static atomic_bool is_done;
static atomic_int disturbances;

static void *keep_disturbing(void *arg)
{
	void (*disturb)(void) = arg;

	while (!is_done) {
		disturb();
		disturbances++;
		usleep(20000); /* so that the traffic gets on too */
	}
	return NULL;
}

/* Nothing is lost either: at the end, each chunk still has what was last put there. */
static void exchange_during(void (*disturb)(void))
{
	for (int is_implicit = 0; is_implicit <= 1; is_implicit++) {
		pthread_t thread;
		uint32_t seed;

		open_region(is_implicit);
		is_done = false;
		disturbances = 0;
		must(pthread_create(&thread, NULL, keep_disturbing, disturb));
		for (seed = 0; seed < CHUNKS || disturbances < setting("ROUNDS", 4); seed++)
			exchange(seed);
		is_done = true;
		must(pthread_join(thread, NULL));

		for (uint32_t old = seed - CHUNKS; old < seed; old++)
			expect_pattern(chunk_of(old), BUFFER_SIZE, ~old);
		assert_true(pages_counted("page_invalidations") > 0);
		assert_int_equal(pinned_pages(), pinned);
		must(ibv_dereg_mr(mr));
	}
}

static void fork_child(void)
{
	pid_t child = fork();

	if (!child) {
		memset(region, 0xee, REGION_SIZE);
		_exit(0);
	}
	expect_child_passes(child);
}

TEST(odp_data_survives_forks)
{
	exchange_during(fork_child);
}

static long vm_stat(const char *name)
{
	FILE *file = fopen("/proc/vmstat", "r");
	char word[64];
	long value;

	while (fscanf(file, "%63s %ld", word, &value) == 2 && strcmp(word, name) != 0)
		;
	fclose(file);
	return value;
}

static void page_out(void)
{
	madvise(region, REGION_SIZE, MADV_PAGEOUT);
}

TEST(odp_data_survives_swap)
{
	long before = vm_stat("pswpout");

	if (!exists("/dev/zram0"))
		run("modprobe zram");
	write_text("/sys/block/zram0/disksize", "32M");
	run("mkswap -q /dev/zram0 && swapon /dev/zram0");
	exchange_during(page_out);
	run("swapoff /dev/zram0");
	write_text("/sys/block/zram0/reset", "1");
	assert_true(vm_stat("pswpout") > before);
}

/* The pages are copied into huge ones, which are split, and then moved by compaction. */
static void migrate(void)
{
	madvise(region, REGION_SIZE, MADV_HUGEPAGE);
	madvise(region, REGION_SIZE, ADVICE_COLLAPSE);
	madvise(region, REGION_SIZE, MADV_NOHUGEPAGE);
	for (size_t offset = 0; offset < REGION_SIZE; offset += HUGE_PAGE)
		madvise(region + offset, 4096, MADV_COLD);
	try_write_text("/proc/sys/vm/compact_memory", "1");
}

TEST(odp_data_survives_migration)
{
	long before = vm_stat("thp_collapse_alloc");

	exchange_during(migrate);
	assert_true(vm_stat("thp_collapse_alloc") > before);
}

/* Reads of the first chunk are under way while its pages are replaced. */
static void remap_under_reads(uint32_t seed)
{
	uint8_t *fresh = map_pages(BUFFER_SIZE);

	fill_pattern(fresh, BUFFER_SIZE, seed);
	for (int i = 0; i < 8; i++)
		post(&a, sge_of(&a, 0, BUFFER_SIZE),
		     rdma_wr(IBV_WR_RDMA_READ, (uintptr_t)region, mr->rkey));
	assert_ptr_equal(mremap(fresh, BUFFER_SIZE, BUFFER_SIZE, MREMAP_MAYMOVE | MREMAP_FIXED,
				region),
			 region);
	for (int i = 0; i < 8; i++)
		expect_wc(&a, IBV_WC_RDMA_READ);
	must(move_chunk(IBV_WR_RDMA_READ, 0));
	expect_pattern(a.buf, BUFFER_SIZE, seed);
}

TEST(odp_follows_a_remap_and_refuses_a_hole)
{
	for (int is_implicit = 0; is_implicit <= 1; is_implicit++) {
		open_region(is_implicit);
		for (uint32_t seed = 1; seed <= 10; seed++) {
			exchange(0);
			remap_under_reads(seed);
		}
		must(mprotect(region, BUFFER_SIZE, PROT_READ));
		assert_int_equal(move_chunk(IBV_WR_RDMA_WRITE, 0), IBV_WC_REM_ACCESS_ERR);
		expect_pattern(region, BUFFER_SIZE, 10);

		connect_both(&a, &b);
		exchange(1);
		must(munmap(chunk_of(1), BUFFER_SIZE));
		assert_int_equal(move_chunk(IBV_WR_RDMA_READ, 1), IBV_WC_REM_ACCESS_ERR);
		connect_both(&a, &b);
		map_region();
		exchange(1);
		assert_int_equal(pinned_pages(), pinned);
	}
}

TEST(odp_prefetch_spares_the_faults)
{
	struct ibv_sge sge;
	long faults;

	open_region(false);
	exchange(0);
	assert_int_equal(pages_counted("page_faults"), BUFFER_SIZE / 4096);

	sge = (struct ibv_sge){ (uintptr_t)chunk_of(1), BUFFER_SIZE, mr->lkey };
	must(ibv_advise_mr(b.pd, IBV_ADVISE_MR_ADVICE_PREFETCH_WRITE, IBV_ADVISE_MR_FLAG_FLUSH,
			   &sge, 1));
	assert_int_equal(pages_counted("page_prefetch"), BUFFER_SIZE / 4096);
	faults = model_stat("page_faults");
	exchange(1);
	assert_int_equal(model_stat("page_faults"), faults);

	must(madvise(region, REGION_SIZE, MADV_DONTNEED));
	assert_int_equal(pages_counted("page_invalidations"), 2 * BUFFER_SIZE / 4096);
	sge.addr += REGION_SIZE;
	assert_int_equal(ibv_advise_mr(b.pd, IBV_ADVISE_MR_ADVICE_PREFETCH,
				       IBV_ADVISE_MR_FLAG_FLUSH, &sge, 1),
			 EFAULT);
}

TEST(odp_serves_sends_and_receives)
{
	struct endpoint paged;

	open_region(true);
	paged = b;
	paged.mr = mr;
	paged.buf = region;
	post_recv(&paged, 100, 3 * 4096UL);
	fill_pattern(a.buf, 3 * 4096UL, 1);
	post(&a, sge_of(&a, 0, 3 * 4096UL), (struct ibv_send_wr){ .opcode = IBV_WR_SEND });
	expect_wc(&a, IBV_WC_SEND);
	expect_wc(&paged, IBV_WC_RECV);
	expect_pattern(region + 100, 3 * 4096UL, 1);

	fill_pattern(chunk_of(3), BUFFER_SIZE, 2);
	post_recv(&a, 0, BUFFER_SIZE);
	post(&paged, sge_of(&paged, 3UL * BUFFER_SIZE, BUFFER_SIZE),
	     (struct ibv_send_wr){ .opcode = IBV_WR_SEND });
	expect_wc(&a, IBV_WC_RECV);
	expect_pattern(a.buf, BUFFER_SIZE, 2);
}
