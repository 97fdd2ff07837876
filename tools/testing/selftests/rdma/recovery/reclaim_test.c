// SPDX-License-Identifier: GPL-2.0
/* What a storage client may wait for must make progress while memory is being reclaimed. */
#include <glob.h>
#include <signal.h>
#include <sys/wait.h>

#include "../lib/cards.h"
#include "../lib/device.h"
#include "../lib/devlink.h"
#include "../lib/harness.h"
#include "../lib/model.h"
#include "../lib/netdev.h"
#include "../lib/process.h"
#include "../lib/text.h"
#include "../lib/wait.h"

/* In a task's flags: none of its allocations waits for I/O */
#define PF_MEMALLOC_NOIO 0x80000

/* Whether a thread's name ends with @suffix, and it has all of @flags */
static bool has_thread(const char *suffix, unsigned int flags)
{
	bool found = false;
	glob_t tasks;

	must(glob("/proc/[0-9]*/stat", 0, NULL, &tasks));
	for (size_t i = 0; i < tasks.gl_pathc && !found; i++) {
		FILE *stat = fopen(tasks.gl_pathv[i], "re");
		unsigned int its_flags;
		char name[80];

		if (!stat)
			continue;
		if (fscanf(stat, "%*d (%79[^)]) %*c %*d %*d %*d %*d %*d %u", name, &its_flags) == 2)
			found = strlen(name) >= strlen(suffix) &&
				!strcmp(name + strlen(name) - strlen(suffix), suffix) &&
				(its_flags & flags) == flags;
		fclose(stat);
	}
	globfree(&tasks);
	return found;
}

/* A worker's name ends with "+" and its queue while it runs an item. */
static void expect_held_command_is_safe(const char *queue)
{
	wait_until(model_stat("commands_held"));
	assert_true(has_thread(format("kworker/R-%s", queue), 0));
	assert_true(has_thread(format("+%s", queue), PF_MEMALLOC_NOIO));
	model("fault release");
}

/* Only one process can talk to the model, so this does not know when it has done enough. */
static void make_firmware_need_pages(void *unused)
{
	struct ibv_context *ctx = open_device("mlx5_0");

	while (ibv_alloc_pd(ctx))
		;
}

TEST(page_requests_are_safe_under_reclaim)
{
	pid_t child;

	model("fault hold MANAGE_PAGES");
	child = in_child(make_firmware_need_pages, NULL);
	expect_held_command_is_safe("mlx5_pages");
	must(kill(child, SIGKILL));
	assert_int_equal(waitpid(child, NULL, 0), child);
}

TEST(restart_is_safe_under_reclaim)
{
	model("fault hold INIT_HCA");
	write_text(DRIVER_DIR PF0 "/reset", "1");
	expect_held_command_is_safe("mlx5_recovery");
	wait_until(diagnosis_has(PF0, "running"));
}

TEST(link_changes_are_safe_under_reclaim)
{
	set_up("eth0", true);
	set_up("eth2", true);
	cable(0, false);
	model("fault hold QUERY_VPORT_STATE all");
	model("link 0.0 up");
	expect_held_command_is_safe("mlx5_sync");
}

TEST(new_gids_are_safe_under_reclaim)
{
	open_device("mlx5_0");
	model("fault hold SET_ROCE_ADDRESS");
	set_host_address("eth0", 1);
	expect_held_command_is_safe("ib_gid");
	set_host_address("eth0", 0);
}
