// SPDX-License-Identifier: GPL-2.0
/* The sample kernel client, between the two ends of the first cable. It checks its own data. */
#include <signal.h>
#include <sys/wait.h>

#include "../lib/cards.h"
#include "../lib/cm.h"
#include "../lib/device.h"
#include "../lib/endpoint.h"
#include "../lib/model.h"
#include "../lib/process.h"
#include "../lib/sweep.h"
#include "../lib/text.h"
#include "../lib/wait.h"

#define PARAMETERS "/sys/module/rdma_ping/parameters/"

static void load_sample(void)
{
	run("modprobe rdma_ping rounds=2 source=" CLIENT);
	write_text(PARAMETERS "listen", "0.0.0.0");
}

static void set_up_sample(void)
{
	plain_cards.set_up();
	open_active(0);
	open_active(2);
	load_sample();
}

static void tear_down_sample(void)
{
	model("fault clear");
	run("rmmod rdma_ping");
	plain_cards.tear_down();
}

static const struct fixture sample = { "plain", set_up_sample, tear_down_sample };

/* Returns 0 or the errno. */
static int ping_server(void)
{
	return try_write_text(PARAMETERS "connect", SERVER);
}

static long packets_of(int pf)
{
	const char *port = format("/sys/class/infiniband/mlx5_%d/ports/1", pf);

	return atol(read_text(format("%s/counters/port_rcv_packets", port)));
}

TEST_WITH(sample, sample_moves_data_of_each_size)
{
	const char *const sizes[] = { "1", "4096", "4097", "65536" };
	long packets = packets_of(2);

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		write_text(PARAMETERS "size", sizes[i]);
		must(ping_server());
	}
	assert_true(packets_of(2) > packets + 2 * 65536 / 4096);
	write_text(PARAMETERS "size", "65537");
	assert_int_equal(ping_server(), EINVAL);
}

TEST_WITH(sample, sample_reports_a_server_that_is_not_there)
{
	write_text(PARAMETERS "listen", CLIENT);
	assert_int_equal(ping_server(), ECONNREFUSED);
	write_text(PARAMETERS "source", "\n");
	assert_int_equal(try_write_text(PARAMETERS "connect", "198.18.0.1"), ENETUNREACH);
	assert_int_equal(try_write_text(PARAMETERS "connect", "nonsense"), EINVAL);
}

static void ping_until_it_fails(void *unused)
{
	assert_int_not_equal(ping_server(), 0);
}

static pid_t start_load(void)
{
	long packets = packets_of(2);
	pid_t child;

	write_text(PARAMETERS "rounds", "1000000000");
	child = in_child(ping_until_it_fails, NULL);
	wait_until(packets_of(2) > packets + 500);
	return child;
}

static void expect_recovery(pid_t load, int pf)
{
	expect_child_passes(load);
	wait_until(has_device(format("mlx5_%d", pf)));
	open_active(0);
	open_active(2);
	write_text(PARAMETERS "rounds", "2");
	must(ping_server());
}

TEST_WITH(sample, sample_survives_a_reset_of_either_card_under_load)
{
	for (int pf = 0; pf <= 2; pf += 2) {
		pid_t load = start_load();

		write_text(format(DRIVER_DIR "%s/reset", pf_name(pf)), "1");
		expect_recovery(load, pf);
	}
}

TEST_WITH(sample, sample_survives_the_removal_of_either_card_under_load)
{
	for (int pf = 0; pf <= 2; pf += 2) {
		pid_t load = start_load();

		write_text(DRIVER_DIR "unbind", pf_name(pf));
		write_text(DRIVER_DIR "bind", pf_name(pf));
		expect_recovery(load, pf);
	}
}

/* Each connection takes the next interrupt vector, whose EQ stays once it has been used. */
static long objects_at_rest(void)
{
	write_text(PARAMETERS "size", "64");
	for (int left = open_device("mlx5_0")->num_comp_vectors; left; left--)
		must(ping_server());
	run("rmmod rdma_ping");
	load_sample();
	write_text(PARAMETERS "size", "64");
	return model_objects();
}

/* The sample has ended both sides of every connection when the card has @objects again. */
static void expect_unwound(long objects)
{
	wait_until(model_objects() == objects);
}

TEST_WITH(sample, sample_unwinds_from_failed_allocations)
{
	bool injected = true;
	int failures = 0;
	long objects;

	prepare_failures();
	objects = objects_at_rest();
	for (int nth = 1; injected; nth = next_step(nth, 13)) {
		int err;

		fail_allocation_anywhere(nth);
		err = ping_server();
		injected = allocation_has_failed_anywhere();
		assert_true(injected || !err);
		failures += !!err;
		expect_unwound(objects);
	}
	print_message("# %d faults made a ping fail\n", failures);
	assert_true(failures > 0);
}

/* Each side runs each of these once. */
TEST_WITH(sample, sample_unwinds_from_refused_commands)
{
	const char *const commands[] = {
		"ALLOC_PD",    "CREATE_MKEY",  "CREATE_CQ",   "CREATE_QP",
		"RST2INIT_QP", "INIT2INIT_QP", "INIT2RTR_QP", "RTR2RTS_QP"
	};
	long objects = objects_at_rest();

	expect_model_complaints();
	for (int step = next_step(0, 3); step <= 2 * (int)ARRAY_SIZE(commands);
	     step = next_step(step, 3)) {
		model("fault refuse %s 1 %d", commands[(step - 1) / 2], (step - 1) % 2);
		assert_int_not_equal(ping_server(), 0);
		model("fault clear");
		expect_unwound(objects);
	}
	must(ping_server());
}
