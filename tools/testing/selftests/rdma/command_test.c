// SPDX-License-Identifier: GPL-2.0
/* The command queue and firmware's pages, driven by allocating doorbell pages. */
#include <pthread.h>

#include "harness.h"

#define THREADS 40

struct job {
	pthread_t thread;
	struct ibv_context *ctx;
	struct uar uar;
	int err;
};

static void *alloc_job(void *arg)
{
	struct job *job = arg;

	job->err = uar_alloc(job->ctx, &job->uar);
	return NULL;
}

static void *destroy_job(void *arg)
{
	struct job *job = arg;

	job->err = uar_destroy(job->ctx, job->uar.handle);
	return NULL;
}

/* Have firmware hold @command until @in_flight of them wait, then let all finish. */
static void crowd(struct job *jobs, void *(*work)(void *), const char *command, long in_flight)
{
	model("fault hold %s all", command);
	for (int i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&jobs[i].thread, NULL, work, &jobs[i]), 0);
	wait_until(model_stat("commands_in_flight") == in_flight);
	model("fault clear");
	for (int i = 0; i < THREADS; i++) {
		assert_int_equal(pthread_join(jobs[i].thread, NULL), 0);
		assert_int_equal(jobs[i].err, 0);
	}
}

static void alloc_uars(struct ibv_context *ctx, int count)
{
	struct uar uar;

	while (count--)
		assert_int_equal(uar_alloc(ctx, &uar), 0);
}

/* Allocate up to the point where the model will want more pages. */
static struct ibv_context *open_nearly_out_of_pages(void)
{
	struct ibv_context *ctx = open_device("mlx5_0");
	long requests = model_stat("page_requests");

	while (model_stat("page_requests") == requests)
		alloc_uars(ctx, 1);
	/* One batch of pages is good for 64 objects. */
	alloc_uars(ctx, 63);
	return ctx;
}

TEST(command_slots_all_work_at_once)
{
	static struct job jobs[THREADS];
	struct ibv_context *ctx = open_device("mlx5_0");

	for (int i = 0; i < THREADS; i++) {
		jobs[i].ctx = ctx;
		assert_int_equal(uar_alloc(ctx, &jobs[i].uar), 0);
	}
	crowd(jobs, destroy_job, "DEALLOC_UAR", 32);
}

TEST(command_queue_full_of_waiters_still_passes_pages)
{
	static struct job jobs[THREADS];
	struct ibv_context *ctx = open_nearly_out_of_pages();
	long requests = model_stat("page_requests");

	for (int i = 0; i < THREADS; i++)
		jobs[i].ctx = ctx;
	crowd(jobs, alloc_job, "ALLOC_UAR", 31);
	assert_int_equal(model_stat("page_requests"), requests + 1);
	for (int i = 1; i < THREADS; i++)
		assert_int_not_equal(jobs[i].uar.index, jobs[i - 1].uar.index);
}

TEST(pages_are_given_and_taken_back_on_request)
{
	struct ibv_context *ctx = open_device("mlx5_0");
	long pages = model_stat("pages");

	alloc_uars(ctx, 500);
	assert_true(model_stat("pages") > pages + 150);
	close_device(ctx);
	wait_until(model_stat("pages") < pages + 64);
}

TEST(pages_that_cannot_be_given_fail_one_command)
{
	struct ibv_context *ctx = open_nearly_out_of_pages();
	struct uar uar;

	expect_model_complaints();
	model("fault refuse MANAGE_PAGES");
	assert_int_equal(uar_alloc(ctx, &uar), EAGAIN);
	assert_int_equal(kernel_log_count("ALLOC_UAR failed: out of resources"), 1);
	assert_int_equal(uar_alloc(ctx, &uar), 0);
}

TEST(command_refusal_is_decoded)
{
	struct ibv_context *ctx = open_device("mlx5_0");
	struct uar uar;

	expect_model_complaints();
	model("fault refuse ALLOC_UAR");
	assert_int_equal(uar_alloc(ctx, &uar), EIO);
	assert_int_equal(kernel_log_count(PF0
					  ": ALLOC_UAR failed: internal error (0x1), syndrome 0x"),
			 1);
	assert_int_equal(uar_alloc(ctx, &uar), 0);
}

/* Give up on one command, and then go back to being patient with the others. */
static void time_out_a_destroy(struct ibv_context *ctx, const char *fault)
{
	struct uar uar;

	assert_int_equal(uar_alloc(ctx, &uar), 0);
	model("fault %s DEALLOC_UAR", fault);
	set_command_timeout(200);
	assert_int_equal(uar_destroy(ctx, uar.handle), 0);
	set_command_timeout(60000);
	assert_int_equal(kernel_log_count("DEALLOC_UAR timed out waiting for firmware"), 1);
}

TEST(command_answered_after_its_time_out)
{
	struct ibv_context *ctx = open_device("mlx5_0");

	time_out_a_destroy(ctx, "hold");
	/* Its slot is still the card's. Using it again would ring a bad doorbell. */
	alloc_uars(ctx, 3);
	model("fault clear");
	wait_until(kernel_log_count("DEALLOC_UAR was answered after its time-out"));
	alloc_uars(ctx, 3);
}

TEST(command_never_answered_ends_in_a_reset)
{
	expect_model_complaints();
	time_out_a_destroy(open_device("mlx5_0"), "lose");
	write_text(DRIVER_DIR "unbind", PF0);
	assert_int_equal(kernel_log_count("firmware left commands unanswered"), 1);
	assert_int_equal(model_stat("commands_in_flight"), 0);
	write_text(DRIVER_DIR "bind", PF0);
	assert_int_equal(speed_of(open_device("mlx5_0")), 0);
}

TEST(interrupt_that_is_lost_only_delays)
{
	struct ibv_context *ctx = open_device("mlx5_0");

	set_up("eth0", true);
	wait_until(speed_of(ctx) == 1000);
	discard_events(ctx, "eth0");

	model("fault lose-interrupt all");
	alloc_uars(ctx, 1);
	model("speed 0.0 25");
	expect_speed_change(ctx, 250);
}
