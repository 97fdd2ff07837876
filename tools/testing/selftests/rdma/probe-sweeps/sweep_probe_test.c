// SPDX-License-Identifier: GPL-2.0
/* A fault at each step of a module's load, a probe or a removal leaves nothing behind. */
#include <fcntl.h>
#include <glob.h>
#include <sys/syscall.h>

#include "../lib/cards.h"
#include "../lib/device.h"
#include "../lib/harness.h"
#include "../lib/klog.h"
#include "../lib/model.h"
#include "../lib/process.h"
#include "../lib/sweep.h"
#include "../lib/text.h"

/* Refuse each command of a bring-up in turn, until there is none left to refuse. */
TEST(probe_unwinds_from_every_refused_command)
{
	long objects, pages, before = model_leaks();
	int step;

	expect_model_complaints();
	write_text(DRIVER_DIR "unbind", PF0);
	objects = model_objects();
	pages = model_stat("pages");

	for (step = 0;; step = next_step(step, 3)) {
		long refused = model_stat("refused");

		forget_kernel_log();
		model("fault refuse any 1 %d", step);
		if (!try_write_text(DRIVER_DIR "bind", PF0)) {
			if (model_stat("refused") == refused)
				break;
			/* Only the RDMA device is missing, or one of its GIDs. */
			assert_true(kernel_log_count("cannot add the RDMA device") ||
				    kernel_log_count("cannot set a GID"));
			write_text(DRIVER_DIR "unbind", PF0);
		}
		assert_int_equal(model_objects(), objects);
		assert_int_equal(model_stat("pages"), pages);
		assert_int_equal(model_leaks(), before);
	}
	assert_true(step > 20);
}

/* Whatever firmware refuses on the way down, the function must come up again. */
TEST(remove_survives_every_refused_command)
{
	long refused;
	int step = 0;

	expect_model_complaints();
	do {
		refused = model_stat("refused");
		model("fault refuse any 1 %d", step);
		step = next_step(step, 2);
		write_text(DRIVER_DIR "unbind", PF0);
		model("fault clear");
		write_text(DRIVER_DIR "bind", PF0);
		assert_true(has_device("mlx5_0"));
	} while (model_stat("refused") > refused);
	assert_true(step > 8);
}

/* Fail each allocation of a bring-up in turn. */
TEST(probe_unwinds_from_failed_allocations)
{
	long objects, before = model_leaks();
	int failures = 0;

	prepare_failures();
	write_text(DRIVER_DIR "unbind", PF0);
	objects = model_objects();

	for (int nth = 1, bind = open(DRIVER_DIR "bind", O_WRONLY);; nth = next_step(nth, 13)) {
		bool bound, injected;

		fail_allocation(nth);
		bound = write(bind, PF0, strlen(PF0)) > 0;
		injected = allocation_has_failed();

		failures += !bound;
		if (!injected) {
			close(bind);
			break;
		}
		if (bound)
			write_text(DRIVER_DIR "unbind", PF0);
		assert_int_equal(model_objects(), objects);
	}
	print_message("# %d faults made the probe fail\n", failures);
	assert_true(failures > 1);
	assert_int_equal(model_leaks(), before);
}

/* It ends with the module loaded. Returns how many loads failed. */
static int sweep_module(const char *name, int stride)
{
	long objects = model_objects();
	int failures = 0, fd;
	glob_t path;

	must(glob(format("/lib/modules/*/updates/%s.ko", name), 0, NULL, &path));
	fd = open(path.gl_pathv[0], O_RDONLY);
	globfree(&path);
	close_later(fd);
	for (int nth = 1;; nth = next_step(nth, stride)) {
		int err;

		fail_allocation(nth);
		err = syscall(SYS_finit_module, fd, "", 0) ? errno : 0;
		if (!allocation_has_failed()) {
			assert_int_equal(err, 0);
			return failures;
		}
		failures += !!err;
		if (!err)
			must(syscall(SYS_delete_module, name, 0));
		assert_int_equal(model_objects(), objects);
	}
}

/* Only the CM loads with a device present. The probe's sweep covers that for the others. */
TEST(modules_unwind_from_failed_allocations)
{
	int failures;

	prepare_failures();
	run("rmmod rdma_ucm rdma_cm ib_cm mlx5_ib mlx5_core ib_umad ib_uverbs ib_core");
	write_text("/sys/bus/pci/drivers_autoprobe", "0");
	failures = sweep_module("ib_core", 3);
	failures += sweep_module("ib_uverbs", 3);
	failures += sweep_module("mlx5_core", 3);
	failures += sweep_module("mlx5_ib", 3);
	write_text("/sys/bus/pci/drivers_autoprobe", "1");
	write_text(DRIVER_DIR "bind", PF0);
	failures += sweep_module("ib_umad", 5);
	failures += sweep_module("ib_cm", 11);
	failures += sweep_module("rdma_cm", 5);
	failures += sweep_module("rdma_ucm", 5);
	print_message("# %d faults made a module fail to load\n", failures);
	assert_true(failures > 4);
	open_device("mlx5_0");
}
