// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "process.h"
#include "text.h"

long setting(const char *name, long otherwise)
{
	const char *value = getenv(format("RDMA_TEST_%s", name));

	return value ? atol(value) : otherwise;
}

void run(const char *command)
{
	_assert_true(!system(command), command, __FILE__, __LINE__);
}

void *map_pages(size_t len)
{
	void *pages = mmap(NULL, len, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_ptr_not_equal(pages, MAP_FAILED);
	return pages;
}

long pinned_pages(void)
{
	FILE *status = fopen("/proc/self/status", "re");
	char line[128];
	long pages = -1;

	assert_non_null(status);
	while (fgets(line, sizeof(line), status))
		if (!strncmp(line, "VmPin:", 6))
			pages = atol(line + 6) / 4;
	fclose(status);
	return pages;
}

/* cmocka prints a child's failure without a newline, which would hide the result that follows. */
static void end_line(int number)
{
	if (write(STDERR_FILENO, "\n", 1) < 0)
		_exit(EXIT_FAILURE);
}

pid_t in_child(void (*body)(void *arg), void *arg)
{
	pid_t child = fork();

	assert_true(child >= 0);
	if (!child) {
		setenv("CMOCKA_TEST_ABORT", "1", 1);
		signal(SIGABRT, end_line);
		body(arg);
		_exit(0);
	}
	return child;
}

void expect_child_passes(pid_t child)
{
	int status;

	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

void drop_capability(int capability)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3];

	assert_int_equal(syscall(SYS_capget, &header, data), 0);
	data[CAP_TO_INDEX(capability)].effective &= ~CAP_TO_MASK(capability);
	assert_int_equal(syscall(SYS_capset, &header, data), 0);
}
