// SPDX-License-Identifier: GPL-2.0
/*
 * usage: selftests GROUP NAMES
 *        selftests --list GROUP
 *
 * NAMES are shell patterns, joined by |. Each group needs a guest with two cards: "plain" without
 * VFs, "eswitch" with --vfs 1, "pages" with little memory as well, and "subnet" on InfiniBand.
 */
#include <err.h>
#include <fnmatch.h>

#include "harness.h"
#include "klog.h"
#include "model.h"
#include "text.h"

#define MAX_TESTS 512

static struct CMUnitTest tests[MAX_TESTS];
static size_t num_tests;

static const struct fixture *fixture;

static int set_up_test(void **state)
{
	fixture = *state;
	fixture->set_up();
	forget_kernel_log();
	watch_model_complaints();
	return 0;
}

static int tear_down_test(void **state)
{
	fixture->tear_down();
	check_model_complaints();
	return 0;
}

/* A test named b in a_test.c is a.b. */
void add_test(const char *file, const char *name, CMUnitTestFunction test,
	      const struct fixture *needs)
{
	int stem = strlen(file) - strlen("_test.c");

	if (num_tests == MAX_TESTS)
		abort();
	tests[num_tests++] = (struct CMUnitTest){ format("%.*s.%s", stem, file, name), test,
						  set_up_test, tear_down_test, (void *)needs };
}

static void keep_only(const char *group, const char *names)
{
	const char *pattern = format("@(%s)", names);
	size_t count = 0;

	for (size_t i = 0; i < num_tests; i++) {
		const struct fixture *needs = tests[i].initial_state;

		if (!strcmp(needs->group, group) && !fnmatch(pattern, tests[i].name, FNM_EXTMATCH))
			tests[count++] = tests[i];
	}
	num_tests = count;
	if (!count)
		errx(EXIT_FAILURE, "no test in the group '%s' is named '%s'", group, names);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(EXIT_FAILURE,
		     "give a group and the names of its tests, or --list and a group");
	if (!strcmp(argv[1], "--list")) {
		keep_only(argv[2], "*");
		for (size_t i = 0; i < num_tests; i++)
			puts(tests[i].name);
		return EXIT_SUCCESS;
	}
	if (!exists("/dev/virtio-ports/mlx5sim.control"))
		errx(EXIT_FAILURE,
		     "these tests load modules and change the network; use make test");
	keep_only(argv[1], argv[2]);

	setvbuf(stdout, NULL, _IOLBF, 0);
	cmocka_set_message_output(CM_OUTPUT_TAP);
	return system("modprobe bonding") ||
	       _cmocka_run_group_tests("selftests", tests, num_tests, NULL, NULL);
}
