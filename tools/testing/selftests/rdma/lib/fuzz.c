// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <linux/kcov.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "fuzz.h"
#include "klog.h"
#include "model.h"
#include "process.h"
#include "text.h"
#include "wait.h"

#define TRACE_WORDS (1 << 16)
#define MAX_TEXT (1 << 20)
#define WORKER_HANDLE 1

/* The driver's rate limit for its log, plus its lines about suppressed messages */
#define LOG_LINES_PER_SECOND 3
#define LOG_BURST 20

/* Shared with the rounds' processes */
struct tally {
	long sent, accepted;
	struct module {
		uint64_t text, size;
		int blocks;
		bool reached[MAX_TEXT];
	} modules[3];
};

static struct tally *tally;
static const struct fuzzer *current;
static uint64_t *trace;

uint64_t mutate_number(uint64_t old)
{
	uint64_t power = 1ULL << below(one_in(2) ? 16 : 64);

	switch (below(8)) {
	case 0:
		return 0;
	case 1:
		return old + below(9) - 4;
	case 2:
		return old ^ power;
	case 3:
		return power - below(2);
	case 4:
		return -power;
	case 5:
		return random() << 33 ^ random();
	default:
		return below(24);
	}
}

void mutate(void *data, size_t len)
{
	do {
		size_t size = 1 << (one_in(2) ? 2 : below(4));
		uint64_t value = 0;
		char *field;

		if (size > len)
			continue;
		/* Many structures end in a long run of private data or padding. */
		field = (char *)data + below(one_in(2) ? len / size : 1 + below(len / size)) * size;
		memcpy(&value, field, size);
		value = mutate_number(value);
		memcpy(field, &value, size);
	} while (one_in(3));
}

uint64_t bad_pointer(void)
{
	static char *edge;
	uint64_t pointers[4] = { 0, 0x1000, 0xffff888000100000 };

	if (!edge) {
		edge = (char *)map_pages(2 * 4096) + 4096;
		mprotect(edge, 4096, PROT_NONE);
	}
	pointers[3] = (uintptr_t)edge - below(8);
	return pick(pointers);
}

/*
 * Looks for addresses in the direct map and the vmalloc area. The debug kernel does not randomise
 * those.
 */
void expect_no_kernel_address(const void *data, size_t len)
{
	for (size_t at = 0; at + sizeof(uint64_t) <= len; at += sizeof(uint32_t)) {
		uint64_t word;

		memcpy(&word, (const char *)data + at, sizeof(word));
		if (word >> 36 == 0xffff888 || word >> 36 == 0xffffc90)
			fail_msg("%#lx at offset %zu looks like a kernel's address", word, at);
	}
}

static void start_tracing(void)
{
	struct kcov_remote_arg remote = { KCOV_TRACE_PC, TRACE_WORDS,
					  .common_handle = WORKER_HANDLE };
	int fd = open("/sys/kernel/debug/kcov", O_RDWR);

	if (fd < 0)
		return;
	must(ioctl(fd, KCOV_INIT_TRACE, (unsigned long)TRACE_WORDS));
	trace = mmap(NULL, TRACE_WORDS * sizeof(*trace), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	must(current->in_worker ? ioctl(fd, KCOV_REMOTE_ENABLE, &remote) :
				  ioctl(fd, KCOV_ENABLE, (unsigned long)KCOV_TRACE_PC));
}

static void note_blocks(void)
{
	for (uint64_t i = trace ? trace[0] : 0; i; i--) {
		for (int m = 0; m < 3; m++) {
			struct module *module = &tally->modules[m];
			uint64_t offset = trace[i] - module->text;

			if (offset < module->size && !module->reached[offset]) {
				module->reached[offset] = true;
				module->blocks++;
			}
		}
	}
	if (trace)
		trace[0] = 0;
}

void fuzz_sent(int err)
{
	/* The kernel's own errnos must not leak, and nothing here should make a command fail. */
	if (err && (!strerrorname_np(err) || err == EIO || err == ETIMEDOUT))
		fail_msg("the kernel answered with errno %d", err);
	tally->sent++;
	tally->accepted += !err;
	note_blocks();
}

/* Find the range of a module's code, leaving out its init sections. */
static void find_text(struct module *module, const char *name)
{
	const char *suffix = format("\t[%s]\n", name);
	FILE *symbols = fopen("/proc/kallsyms", "re");
	char line[256];

	module->text = strtoull(read_text(format("/sys/module/%s/sections/.text", name)), NULL, 16);
	while (fgets(line, sizeof(line), symbols)) {
		uint64_t offset = strtoull(line, NULL, 16) - module->text;

		if (offset < MAX_TEXT - 4096 && offset + 4096 > module->size &&
		    strchr("tT", line[17]) && strstr(line, suffix))
			module->size = (offset | 4095) + 1;
	}
	fclose(symbols);
}

/* The compiler has put one call to KCOV in each basic block. */
static long count_blocks(const char *name)
{
	FILE *count = popen(format("readelf -rW /lib/modules/*/updates/%s.ko | %s", name,
				   "grep -c __sanitizer_cov_trace_pc"),
			    "r");
	char line[32] = "";

	assert_non_null(fgets(line, sizeof(line), count));
	pclose(count);
	return atol(line);
}

static void run_round(void *seed)
{
	srandom(*(long *)seed);
	start_tracing();
	current->round();
	note_blocks();
}

static void report(long rounds, long seconds)
{
	print_message("# %ld rounds in %ld s: %ld messages, of which %ld were accepted\n", rounds,
		      seconds, tally->sent, tally->accepted);
	for (int m = 0; m < 3 && current->modules[m] && tally->modules[0].blocks; m++)
		print_message("# %s: %d blocks%s\n", current->modules[m], tally->modules[m].blocks,
			      setting("SECONDS", 0) ?
				      format(" of %ld", count_blocks(current->modules[m])) :
				      "");
}

void fuzz(const struct fuzzer *fuzzer)
{
	long start = now_ms(), end = start + 1000 * setting("SECONDS", 0), round = 0, seconds;

	current = fuzzer;
	tally = mmap(NULL, sizeof(*tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	for (int m = 0; m < 3 && fuzzer->modules[m]; m++)
		find_text(&tally->modules[m], fuzzer->modules[m]);
	expect_model_complaints();
	forget_kernel_log();

	for (; round < fuzzer->short_rounds || now_ms() < end; round++) {
		long seed = setting("SEED", 1) + round;
		int status;

		waitpid(in_child(run_round, &seed), &status, 0);
		if (status)
			fail_msg("RDMA_TEST_SEED=%ld fails in its first round, with status %#x",
				 seed, status);
	}

	seconds = (now_ms() - start) / 1000;
	report(round, seconds);
	if (kernel_log_count("\n") > LOG_BURST + LOG_LINES_PER_SECOND * seconds) {
		fputs(kernel_log(), stdout);
		fail_msg("the kernel's log is flooded");
	}
	assert_true(tally->accepted);
	for (int m = 0; m < 3 && exists("/sys/kernel/debug/kcov"); m++)
		assert_in_range(tally->modules[m].blocks, fuzzer->least_blocks[m], MAX_TEXT);
	munmap(tally, sizeof(*tally));
}
