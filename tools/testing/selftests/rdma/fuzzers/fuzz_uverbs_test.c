// SPDX-License-Identifier: GPL-2.0
/* libibverbs goes through every verb, and mutated copies of each call go before it. */
#include <sys/mman.h>
#include <sys/resource.h>

#include "../lib/device.h"
#include "../lib/direct.h"
#include "../lib/fuzz.h"
#include "../lib/harness.h"
#include "../lib/model.h"
#include "../lib/objects.h"
#include "../lib/text.h"
#include "../lib/uverbs.h"
#include "../lib/verb_copy.h"

#define COPIES 12
#define USER 1000

static bool prefer_legacy;
static int calls_to_skip;
static int (*run_verbs)(void);

/* Where the kernel might write, a pointer leads only to the fuzzer's own buffers or to none. */
static void mutate_attribute(union request *copy, struct ib_uverbs_attr *attr)
{
	uint8_t *bytes = bytes_of(copy, attr);

	switch (below(12)) {
	case 0:
		attr->len = one_in(4) ? mutate_number(attr->len) : attr->len + 4 * below(9) - 16;
		break;
	case 1:
		attr->attr_id = one_in(2) ? below(16) : mutate_number(attr->attr_id);
		break;
	case 2:
		mutate(&attr->flags, 2 * sizeof(attr->flags));
		break;
	case 3:
		attr->data = bad_pointer();
		break;
	case 4:
		*attr = copy->hdr.attrs[--copy->hdr.num_attrs];
		copy->hdr.length -= sizeof(*attr);
		break;
	case 5:
		request_add(copy, below(16), one_in(2) ? 0 : 4 << below(2), below(24));
		break;
	default:
		if (bytes)
			mutate(bytes, attr->len < 1024 ? attr->len : 1024);
		else
			attr->data = (uint32_t)mutate_number(attr->data);
	}
}

static void mutate_request(union request *copy)
{
	struct ib_uverbs_attr *core = find_attr(copy, UVERBS_ATTR_CORE_IN);
	struct ib_uverbs_attr *uhw = find_attr(copy, UVERBS_ATTR_UHW_IN);

	if (is_legacy(copy) && bytes_of(copy, core) && one_in(2))
		mutate(bytes_of(copy, core), core->len < 1024 ? core->len : 1024);
	else if (bytes_of(copy, uhw) && one_in(3))
		mutate(bytes_of(copy, uhw), uhw->len < 1024 ? uhw->len : 1024);
	else if (copy->hdr.num_attrs && !one_in(20))
		mutate_attribute(copy, &copy->hdr.attrs[below(copy->hdr.num_attrs)]);
	else
		copy->hdr.method_id = below(8);
}

static int send_by_ioctl(int fd, union request *copy)
{
	int err;

	for (int left = 4; left-- && (left == 3 || one_in(3));)
		mutate_request(copy);
	if (one_in(30))
		mutate(&copy->hdr, sizeof(copy->hdr));
	/*
	 * Skip the check for leaked addresses if the mutated input already has bytes that look like
	 * one.
	 */
	for (int i = 0; i < 16; i++)
		if (memmem(buffer_of(i), 256, "\xff\xff", 2))
			return send_copy(fd, copy);
	err = send_copy(fd, copy);
	for (int i = 0; i < 16; i++)
		expect_no_kernel_address(buffer_of(i), 256);
	return err;
}

static int send_by_write(int fd, union request *copy)
{
	struct write_command verb;
	uint64_t response;

	to_write_command(copy, &verb);
	response = verb.response ? *verb.response : 0;
	mutate(verb.bytes, verb.len);
	if (one_in(8))
		verb.len = below(verb.len + 16);
	if (verb.response)
		*verb.response = one_in(10) ? bad_pointer() : response;
	return write_verb(fd, &verb);
}

static void map_at_random(int fd)
{
	uint64_t page = one_in(2) ? (1 << 16) + below(4) :
			one_in(2) ? below(10) << 8 :
				    mutate_number(0);
	size_t len = 4096 << one_in(8);
	char *map = mmap(NULL, len, 1 + below(7), one_in(8) ? MAP_PRIVATE : MAP_SHARED, fd,
			 page << 12);

	fuzz_sent(map == MAP_FAILED ? errno : 0);
	if (map != MAP_FAILED && !madvise(map, len, MADV_POPULATE_READ))
		munmap(map, len);
}

static bool send_mutated_copies(int fd, struct ib_uverbs_ioctl_hdr *hdr)
{
	if (prefer_legacy && has_legacy_form(hdr))
		return false;
	/* A copy that succeeds can spoil the library's later calls, so most rounds start late. */
	if (calls_to_skip-- > 0)
		return true;
	for (int i = 0; i < COPIES; i++) {
		union request *copy = copy_verb(hdr);

		fuzz_sent(is_legacy(copy) && one_in(3) ? send_by_write(fd, copy) :
							 send_by_ioctl(fd, copy));
	}
	if (one_in(8))
		map_at_random(fd);
	return true;
}

/* libibverbs's own call may fail after a copy has succeeded, so the failures are ignored. */
static void uverbs_round(void)
{
	prefer_legacy = one_in(2);
	calls_to_skip = below(40);
	if (one_in(4)) {
		must(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 1 << 20, 1 << 20 }));
		must(setuid(USER));
	}
	intercept_verb = send_mutated_copies;
	run_verbs();
}

static void fuzz_verbs(int (*verbs)(void), struct fuzzer fuzzer)
{
	long before;

	/* The DMA API's checks warn of a page that is mapped nine times, which a user may do. */
	if (!strcmp(read_text("/sys/kernel/debug/dma-api/disabled"), "N"))
		skip();
	open_idle();
	run_verbs = verbs;
	must(run_verbs());
	before = resources_held();
	fuzz(&fuzzer);
	assert_int_equal(resources_held(), before);
}

TEST(fuzz_uverbs)
{
	fuzz_verbs(run_all_verbs,
		   (struct fuzzer){ uverbs_round, 12, { "ib_uverbs", "mlx5_ib" }, { 900 } });
}

static int run_direct_verbs(void)
{
	__typeof__(intercept_verb) intercept = intercept_verb;
	struct direct_objects all;
	struct ibv_context *ctx;
	int failures;

	/* The other fuzzer has the many calls that open a device. */
	intercept_verb = NULL;
	ctx = ibv_open_device(open_device("mlx5_0")->device);
	intercept_verb = intercept;
	if (!ctx)
		return 1;
	failures = !try_to_make_direct(ctx, &all) || try_to_use_direct(&all);
	return failures + try_to_destroy_direct(&all, 0) + !!ibv_close_device(ctx);
}

/* It is for firmware to judge most of a DEVX command. */
TEST(fuzz_direct_verbs)
{
	expect_model_complaints();
	fuzz_verbs(run_direct_verbs,
		   (struct fuzzer){ uverbs_round, 12, { "mlx5_ib", "ib_uverbs" }, { 900 } });
}
