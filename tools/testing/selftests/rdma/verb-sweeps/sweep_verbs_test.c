// SPDX-License-Identifier: GPL-2.0
/* A fault at each step of making and using every kind of object leaves nothing behind. */
#include "../lib/device.h"
#include "../lib/direct.h"
#include "../lib/harness.h"
#include "../lib/model.h"
#include "../lib/objects.h"
#include "../lib/process.h"
#include "../lib/sweep.h"

/* One pass makes and uses objects, calls @between, and destroys them. It counts its failures. */
typedef int pass_fn(struct ibv_context *ctx, void (*between)(void));

static int plain_verbs(struct ibv_context *ctx, void (*between)(void))
{
	struct objects all;
	bool failed = !try_to_make(ctx, &all) || try_to_use(&all);

	between();
	must(try_to_destroy(&all, 0));
	return failed;
}

static int direct_verbs(struct ibv_context *ctx, void (*between)(void))
{
	struct direct_objects all;
	bool failed = !try_to_make_direct(ctx, &all) || try_to_use_direct(&all);

	between();
	must(try_to_destroy_direct(&all, 0));
	return failed;
}

static bool (*has_fired)(void);
static bool fired;
static int step;

static void end_injection(void)
{
	fired = !step || has_fired();
}

/*
 * Faults are not injected into the destroy verbs, since an object that firmware refuses to destroy
 * is no leak of the driver's.
 */
static int sweep_verbs(pass_fn *pass, void (*inject)(int step), bool (*check)(void), int stride)
{
	struct ibv_device *device = open_idle()->device;
	long objects = -1, pinned = pinned_pages();
	int failures = 0;

	has_fired = check;
	fired = true;
	for (step = 0; fired; step = next_step(step, stride)) {
		struct ibv_context *ctx;

		/* The first pass makes what lasts as long as the device. */
		if (step)
			inject(step);
		ctx = ibv_open_device(device);
		failures += !ctx || pass(ctx, end_injection);
		if (ctx)
			close_device(ctx);
		else
			end_injection();
		objects = step ? objects : model_objects();
		if (model_objects() != objects || pinned_pages() != pinned)
			fail_msg("a fault at step %d leaves objects or pinned pages", step);
	}
	print_message("# %d faults made a verb fail\n", failures);
	return failures;
}

TEST(verbs_unwind_from_refused_commands)
{
	expect_model_complaints();
	assert_true(sweep_verbs(plain_verbs, refuse_command, command_was_refused, 4) > 10);
}

/* This fails copies to and from userspace too. Those unwind the verb, which then runs again. */
TEST(verbs_unwind_from_failed_allocations)
{
	prepare_failures();
	assert_true(sweep_verbs(plain_verbs, fail_allocation, allocation_has_failed, 13) > 3);
}

TEST(direct_verbs_unwind_from_refused_commands)
{
	expect_model_complaints();
	assert_true(sweep_verbs(direct_verbs, refuse_command, command_was_refused, 4) > 8);
}

TEST(direct_verbs_unwind_from_failed_allocations)
{
	prepare_failures();
	assert_true(sweep_verbs(direct_verbs, fail_allocation, allocation_has_failed, 13) > 3);
}
