/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the fuzzers of the kernel's decoders share. Each builds or captures well-formed messages,
 * and mutates some. Documentation/develop/testing.rst says more.
 */
#ifndef SELFTESTS_FUZZ_H
#define SELFTESTS_FUZZ_H

#include "harness.h"

struct fuzzer {
	/* One round runs in a process of its own, seeded with the round's number. */
	void (*round)(void);
	int short_rounds; /* for make test */
	const char *modules[3]; /* whose coverage is reported */
	int least_blocks[3]; /* that must be reached in each */
	bool in_worker; /* the code runs in the connection manager's worker */
};

void fuzz(const struct fuzzer *fuzzer);

/* A round calls this after each message, with the kernel's errno. It fails unless that is known. */
void fuzz_sent(int err);

void expect_no_kernel_address(const void *data, size_t len);

static inline uint32_t below(uint32_t limit)
{
	return random() % limit;
}

static inline bool one_in(uint32_t odds)
{
	return !below(odds);
}

#define pick(array) ((array)[below(ARRAY_SIZE(array))])

/* A number near @old, a power of two, a small number or a random one */
uint64_t mutate_number(uint64_t old);

/* Change a field or two, of 1 to 8 aligned bytes. */
void mutate(void *data, size_t len);

/* A pointer that is null, unmapped, in the kernel, or a few bytes before an unmapped page */
uint64_t bad_pointer(void);

#endif
