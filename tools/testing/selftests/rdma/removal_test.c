// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading, and devices that go away under their users. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>

#include "harness.h"

static void *read_one_event(void *ctx)
{
	static struct ibv_async_event event;

	/* A bond's addresses may go before its device does. */
	do {
		if (ibv_get_async_event(ctx, &event))
			return NULL;
	} while (event.event_type == IBV_EVENT_GID_CHANGE);
	return &event;
}

/* Hold a context, a mapped doorbell and a blocked reader while @removal runs. */
static void survive(struct ibv_context *ctx, void (*removal)(void))
{
	struct ibv_async_event *last, event;
	struct ibv_device_attr device;
	struct ibv_port_attr port;
	uint32_t *doorbell;
	pthread_t reader;
	struct uar uar;
	uint64_t speed;

	assert_int_equal(uar_alloc(ctx, &uar), 0);
	doorbell = uar_map(ctx, &uar);
	assert_true(reaches_card(doorbell));
	assert_int_equal(pthread_create(&reader, NULL, read_one_event, ctx), 0);

	removal();

	assert_int_equal(pthread_join(reader, (void **)&last), 0);
	assert_non_null(last);
	assert_int_equal(last->event_type, IBV_EVENT_DEVICE_FATAL);
	assert_int_equal(ibv_get_async_event(ctx, &event), -1);
	assert_int_equal(errno, EIO);

	assert_int_equal(query_speed(ctx, 1, &speed), EIO);
	assert_int_equal(ibv_query_port(ctx, 1, &port), EIO);
	assert_int_equal(ibv_query_device(ctx, &device), EIO);
	assert_int_equal(uar_destroy(ctx, uar.handle), EIO);
	assert_false(reaches_card(doorbell));
	munmap(doorbell, uar.length);
	close_device(ctx);
}

static void expect_empty_model(void)
{
	assert_int_equal(model_stat("objects"), 0);
	assert_int_equal(model_stat("pages"), 0);
}

static long leaks(void)
{
	return model_stat("leaked_objects") + model_stat("leaked_pages") +
	       model_stat("leaked_lags");
}

static void unbond(void)
{
	bond_delete("bond0");
}

TEST(context_outlives_unbonding)
{
	long uars = model_stat("objects.uar");

	survive(open_bond("balance-xor", 100, 2000), unbond);
	wait_until(has_device("mlx5_0") && has_device("mlx5_1"));
	assert_int_equal(model_stat("objects.uar"), uars);
}

static void unload_driver(void)
{
	run("rmmod mlx5_ib mlx5_core");
}

TEST(context_outlives_rmmod_of_the_driver)
{
	long before = leaks();

	survive(open_bond("balance-xor", 100, 2000), unload_driver);
	expect_empty_model();
	assert_int_equal(leaks(), before);
}

static void unbind_first(void)
{
	write_text(DRIVER_DIR "unbind", PF0);
}

static void remove_second(void)
{
	write_text(DRIVER_DIR PF1 "/remove", "1");
}

TEST(context_outlives_either_member_of_its_bond)
{
	long before = leaks();

	survive(open_bond("balance-xor", 100, 2000), unbind_first);
	assert_true(exists(DRIVER_DIR PF1 "/infiniband/mlx5_0"));
	assert_int_equal(speed_of(open_device("mlx5_0")), 1000);
	write_text(DRIVER_DIR "bind", PF0);
	bond_delete("bond0");

	survive(open_bond("active-backup", 100, 1000), remove_second);
	assert_true(exists(DRIVER_DIR PF0 "/infiniband/mlx5_0"));
	write_text("/sys/bus/pci/rescan", "1");
	assert_true(exists(DRIVER_DIR PF1 "/infiniband/mlx5_1"));
	assert_int_equal(leaks(), before);
}

static void kill_card(void)
{
	model("fault kill 0");
}

TEST(context_outlives_a_dead_card)
{
	struct ibv_context *ctx = open_device("mlx5_0");

	discard_events(ctx, "eth0");
	survive(ctx, kill_card);
	assert_true(kernel_log_count("the card has gone from the bus"));

	write_text(DRIVER_DIR PF0 "/remove", "1");
	write_text(DRIVER_DIR PF1 "/remove", "1");
	model("fault clear");
	write_text("/sys/bus/pci/rescan", "1");
	assert_int_equal(speed_of(open_bond("balance-xor", 100, 2000)), 2000);
}

TEST(open_context_pins_only_ib_uverbs)
{
	struct ibv_context *ctx = open_device("mlx5_0");

	unload_driver();
	assert_string_not_equal(read_text("/sys/module/ib_uverbs/refcnt"), "0");
	close_device(ctx);
	run("rmmod rdma_ucm ib_uverbs ib_core");
}

TEST(modules_load_with_modprobe_and_with_insmod)
{
	run("modprobe -r rdma_ucm mlx5_ib ib_uverbs mlx5_core ib_core");
	expect_empty_model();
	assert_false(exists("/sys/class/infiniband"));

	run("cd /lib/modules/*/updates && insmod ib_core.ko && insmod ib_uverbs.ko");
	run("modprobe bridge");
	run("cd /lib/modules/*/updates && insmod mlx5_core.ko && insmod mlx5_ib.ko");
	assert_int_equal(speed_of(open_bond("balance-xor", 100, 2000)), 2000);
	close_devices();
	run("rmmod mlx5_ib mlx5_core ib_uverbs ib_core");
	expect_empty_model();

	/* As udev would, by the aliases of the PCI function and then of its auxiliary device. */
	run("modprobe $(cat /sys/bus/pci/devices/" PF0 "/modalias)");
	run("modprobe $(sed -n 's/^MODALIAS=//p' " DRIVER_DIR PF0 "/*.rdma.*/uevent)");
	assert_int_equal(speed_of(open_device("mlx5_0")), 0);
}

/* Refuse each command of a bring-up in turn, until there is none left to refuse. */
TEST(probe_unwinds_from_every_refused_command)
{
	long objects, pages, before = leaks();
	int step;

	expect_model_complaints();
	unbind_first();
	objects = model_stat("objects");
	pages = model_stat("pages");

	for (step = 0;; step++) {
		long refused = model_stat("refused");

		forget_kernel_log();
		model("fault refuse any 1 %d", step);
		if (!try_write_text(DRIVER_DIR "bind", PF0)) {
			if (model_stat("refused") == refused)
				break;
			/* Only the RDMA device is missing, or one of its GIDs. */
			assert_true(!exists(DRIVER_DIR PF0 "/infiniband") ||
				    kernel_log_count("cannot set a GID"));
			unbind_first();
		}
		assert_int_equal(model_stat("objects"), objects);
		assert_int_equal(model_stat("pages"), pages);
		assert_int_equal(leaks(), before);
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
		model("fault refuse any 1 %d", step++);
		unbind_first();
		model("fault clear");
		write_text(DRIVER_DIR "bind", PF0);
		assert_true(has_device("mlx5_0"));
	} while (model_stat("refused") > refused);
	assert_true(step > 8);
}

/* Fail each allocation of a bring-up in turn. kmemleak has the last word on this. */
TEST(probe_unwinds_from_failed_allocations)
{
	long objects, before = leaks();
	int stride = getenv("RDMA_TEST_LONG") ? 1 : 13, failures = 0;

	prepare_failures();
	unbind_first();
	objects = model_stat("objects");

	for (int nth = 1, bind = open(DRIVER_DIR "bind", O_WRONLY);; nth += stride) {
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
			unbind_first();
		assert_int_equal(model_stat("objects"), objects);
	}
	assert_true(failures > 1);
	assert_int_equal(leaks(), before);
}
