// SPDX-License-Identifier: GPL-2.0
/* The command queue and firmware's pages, mostly driven by allocating UARs. */
#include <pthread.h>

#include "../lib/cards.h"
#include "../lib/cgroup.h"
#include "../lib/device.h"
#include "../lib/devlink.h"
#include "../lib/endpoint.h"
#include "../lib/eswitch.h"
#include "../lib/events.h"
#include "../lib/harness.h"
#include "../lib/klog.h"
#include "../lib/model.h"
#include "../lib/netdev.h"
#include "../lib/objects.h"
#include "../lib/process.h"
#include "../lib/raw.h"
#include "../lib/text.h"
#include "../lib/uar.h"
#include "../lib/wait.h"

#define THREADS 40

/* How many of the 32 slots the commands of one process, one cgroup and everybody may fill */
#define PROCESS_SLOTS 24
#define CGROUP_SLOTS 28
#define ALL_SLOTS 31

#define SHORT_TIMEOUT_MS 300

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

struct crowd {
	struct ibv_context *ctx;
	const char *cgroup;
	int threads;
};

static void alloc_in_threads(void *arg)
{
	const struct crowd *crowd = arg;
	struct job jobs[THREADS];

	cgroup_enter(crowd->cgroup);
	for (int i = 0; i < crowd->threads; i++) {
		jobs[i].ctx = crowd->ctx;
		must(pthread_create(&jobs[i].thread, NULL, alloc_job, &jobs[i]));
	}
	for (int i = 0; i < crowd->threads; i++) {
		must(pthread_join(jobs[i].thread, NULL));
		must(jobs[i].err);
		assert_true(!i || jobs[i].uar.index != jobs[i - 1].uar.index);
	}
}

static pid_t start_crowd(struct ibv_context *ctx, const char *cgroup, int threads)
{
	return in_child(alloc_in_threads, &(struct crowd){ ctx, cgroup, threads });
}

/* This process still gets a command through, after which no more than @held are in the queue. */
static void expect_room_beside(struct ibv_context *ctx, long held)
{
	struct ibv_pd *pd;

	wait_until(model_stat("commands_held") >= held);
	pd = ibv_alloc_pd(ctx);
	assert_non_null(pd);
	must(ibv_dealloc_pd(pd));
	assert_int_equal(model_stat("commands_held"), held);
}

TEST(command_slots_are_left_for_other_processes_and_cgroups)
{
	struct ibv_context *ctx = open_device("mlx5_0");
	pid_t children[1 + CGROUP_SLOTS - PROCESS_SLOTS + 2];

	cgroup_add("crowd", NULL);
	model("fault hold ALLOC_UAR all");
	children[0] = start_crowd(ctx, "crowd", THREADS);
	expect_room_beside(ctx, PROCESS_SLOTS);
	for (size_t i = 1; i < ARRAY_SIZE(children); i++)
		children[i] = start_crowd(ctx, "crowd", 2);
	expect_room_beside(ctx, CGROUP_SLOTS);

	model("fault clear");
	for (size_t i = 0; i < ARRAY_SIZE(children); i++)
		expect_child_passes(children[i]);
	cgroup_remove("crowd");
}

TEST(command_queue_full_of_waiters_still_passes_pages)
{
	struct ibv_context *ctx = open_nearly_out_of_pages();
	long requests = model_stat("page_requests");
	pid_t children[1 + ALL_SLOTS - PROCESS_SLOTS + 1];

	model("fault hold ALLOC_UAR all");
	for (size_t i = 0; i < ARRAY_SIZE(children); i++) {
		const char *cgroup = format("crowd%zu", i);

		cgroup_add(cgroup, NULL);
		children[i] = start_crowd(ctx, cgroup, i ? 1 : THREADS);
		wait_until(model_stat("commands_held") >= PROCESS_SLOTS);
	}
	wait_until(model_stat("commands_held") == ALL_SLOTS);

	model("fault clear");
	for (size_t i = 0; i < ARRAY_SIZE(children); i++) {
		expect_child_passes(children[i]);
		cgroup_remove(format("crowd%zu", i));
	}
	assert_int_equal(model_stat("page_requests"), requests + 1);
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

	expect_logged_refusals();
	model("fault refuse MANAGE_PAGES");
	assert_int_equal(uar_alloc(ctx, &uar), EAGAIN);
	assert_int_equal(kernel_log_count("ALLOC_UAR failed: out of resources"), 1);
	assert_int_equal(uar_alloc(ctx, &uar), 0);
}

TEST(command_refusal_is_decoded)
{
	struct ibv_context *ctx = open_device("mlx5_0");
	struct uar uar;

	expect_logged_refusals();
	model("fault refuse ALLOC_UAR");
	assert_int_equal(uar_alloc(ctx, &uar), EIO);
	assert_int_equal(kernel_log_count(PF0
					  ": ALLOC_UAR failed: internal error (0x1), syndrome 0x"),
			 1);
	assert_int_equal(uar_alloc(ctx, &uar), 0);
}

/* Let one command time out, and then restore the usual time-out for the others. */
static void time_out_a_destroy(struct ibv_context *ctx, const char *fault)
{
	struct uar uar;

	assert_int_equal(uar_alloc(ctx, &uar), 0);
	model("fault %s DEALLOC_UAR", fault);
	set_command_timeout(200);
	assert_int_equal(uar_destroy(ctx, uar.handle), ETIMEDOUT);
	set_command_timeout(60000);
	assert_int_equal(kernel_log_count("DEALLOC_UAR timed out waiting for firmware"), 1);
}

TEST(command_answered_after_its_time_out)
{
	struct ibv_context *ctx = open_device("mlx5_0");

	time_out_a_destroy(ctx, "hold");
	/*
	 * Firmware still owns that slot. If the driver reused it, the model would count a bad
	 * doorbell.
	 */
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

/* The driver's log of time-outs is rate-limited, so tests that count its lines go above this. */

static long sent(const char *command)
{
	long count = model_stat(format("commands.%s", command));

	return count > 0 ? count : 0;
}

/* Let @skip commands named @create through, and make the next one time out. */
static void make_late(const char *create, int skip)
{
	model("fault hold %s 1 %d", create, skip);
	set_command_timeout(SHORT_TIMEOUT_MS);
}

static void answer_and_expect(const char *destroy)
{
	long destroys = sent(destroy);

	set_command_timeout(60000);
	assert_int_equal(model_stat("commands_held"), 1);
	model("fault clear");
	wait_until(sent(destroy) > destroys && !model_stat("commands_in_flight"));
}

TEST(late_creates_are_undone)
{
	static const struct {
		const char *create, *destroy;
		int skip;
	} kinds[] = {
		{ "ALLOC_PD", "DEALLOC_PD" },
		{ "CREATE_MKEY", "DESTROY_MKEY" },
		{ "CREATE_CQ", "DESTROY_CQ" },
		{ "CREATE_RMP", "DESTROY_RMP" },
		{ "CREATE_QP", "DESTROY_QP" },
		{ "ATTACH_TO_MCG", "DETACH_FROM_MCG" },
		{ "ALLOC_XRCD", "DEALLOC_XRCD" },
		{ "CREATE_XRC_SRQ", "DESTROY_XRC_SRQ" },
		{ "ALLOC_TRANSPORT_DOMAIN", "DEALLOC_TRANSPORT_DOMAIN" },
		{ "CREATE_TIS", "DESTROY_TIS" },
		/*
		 * Skip the raw QP's: by the late answer, the failed verb has destroyed the objects
		 * that its RQ and TIR name.
		 */
		{ "CREATE_RQ", "DESTROY_RQ", 1 },
		{ "CREATE_TIR", "DESTROY_TIR", 1 },
		{ "CREATE_RQT", "DESTROY_RQT" },
	};
	struct ibv_device *device = open_idle()->device;
	struct ibv_context *ctx = ibv_open_device(device);
	long objects, pinned = pinned_pages();
	struct objects all;

	/* The first pass makes what lasts as long as the device. */
	assert_true(try_to_make(ctx, &all));
	must(try_to_destroy(&all, 0));
	close_device(ctx);
	objects = model_objects();

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		ctx = ibv_open_device(device);
		make_late(kinds[i].create, kinds[i].skip);
		assert_false(try_to_make(ctx, &all));
		answer_and_expect(kinds[i].destroy);
		must(try_to_destroy(&all, 0));
		close_device(ctx);
		assert_int_equal(model_objects(), objects);
	}
	wait_until(pinned_pages() == pinned);
}

TEST(late_flow_tables_groups_and_entries_are_undone)
{
	struct endpoint ep = endpoint_on(open_idle());
	struct ibv_qp *qp = raw_make_qp(&ep, 0);
	struct raw_rule other_value = raw_rule(0), other_mask = raw_rule(0);
	struct raw_rule other_priority = raw_rule(1);
	const struct {
		const char *create, *destroy;
		struct raw_rule *rule;
	} kinds[] = {
		{ "SET_FLOW_TABLE_ENTRY", "DELETE_FLOW_TABLE_ENTRY", &other_value },
		{ "CREATE_FLOW_GROUP", "DESTROY_FLOW_GROUP", &other_mask },
		{ "CREATE_FLOW_TABLE", "DESTROY_FLOW_TABLE", &other_priority },
	};
	long objects;

	((struct ibv_flow_spec_eth *)other_value.specs)->val.src_mac[1] ^= 1;
	((struct ibv_flow_spec_eth *)other_mask.specs)->mask.src_mac[1] = 0;
	raw_attach(qp, raw_rule(0));
	objects = model_objects();
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		make_late(kinds[i].create, 0);
		assert_null(ibv_create_flow(qp, &kinds[i].rule->attr));
		answer_and_expect(kinds[i].destroy);
		assert_int_equal(model_objects(), objects);
	}
}

TEST(late_rule_leaves_the_entry_that_it_would_share)
{
	struct endpoint ep = endpoint_on(open_idle());
	struct ibv_qp *qp = raw_make_qp(&ep, 0);
	struct raw_rule rule = raw_rule(0);

	raw_attach(raw_make_qp(&ep, 0), rule);
	model("fault delay SET_FLOW_TABLE_ENTRY %d", 3 * SHORT_TIMEOUT_MS);
	set_command_timeout(SHORT_TIMEOUT_MS);
	assert_null(ibv_create_flow(qp, &rule.attr));
	set_command_timeout(60000);
	wait_until(!model_stat("commands_in_flight"));
	/* Firmware would refuse this if the flow entry still had the QP's TIR as a destination. */
	must(ibv_destroy_qp(qp));
}

TEST(late_attach_does_not_undo_a_second_try)
{
	static const union ibv_gid group = { .raw = { 0xff, 2, [15] = 1 } };
	struct endpoint ep = endpoint_on(open_idle());
	struct ibv_qp *qp = make_qp(&ep, IBV_QPT_UD, NULL);

	make_late("ATTACH_TO_MCG", 0);
	assert_int_equal(ibv_attach_mcast(qp, &group, 0), ETIMEDOUT);
	assert_int_equal(ibv_attach_mcast(qp, &group, 0), EAGAIN);
	answer_and_expect("DETACH_FROM_MCG");
	wait_until(!ibv_attach_mcast(qp, &group, 0));
	must(ibv_detach_mcast(qp, &group, 0));
}

/* The first is mlx5_core's, and the second mlx5_ib's. */
TEST(late_queues_of_the_driver_need_no_reset)
{
	static const char *const creates[] = { "CREATE_EQ", "CREATE_XRC_SRQ" };
	long leaks;

	write_text(DRIVER_DIR "unbind", PF0);
	forget_kernel_log();
	leaks = model_leaks();
	for (size_t i = 0; i < ARRAY_SIZE(creates); i++) {
		model("fault delay %s %d", creates[i], 3 * SHORT_TIMEOUT_MS);
		set_command_timeout(SHORT_TIMEOUT_MS);
		try_write_text(DRIVER_DIR "bind", PF0);
		set_command_timeout(60000);
		assert_false(has_device("mlx5_0"));
		try_write_text(DRIVER_DIR "unbind", PF0);
	}
	assert_int_equal(kernel_log_count("stopping the function"), 0);
	assert_int_equal(model_leaks(), leaks);
}

TEST(late_pages_still_arrive)
{
	struct ibv_context *ctx = open_device("mlx5_0");
	long pages = model_stat("pages");

	alloc_uars(ctx, 500);
	model("fault delay MANAGE_PAGES %d", 3 * SHORT_TIMEOUT_MS);
	set_command_timeout(SHORT_TIMEOUT_MS);
	close_device(ctx);
	wait_until(model_stat("pages") < pages + 64);
	set_command_timeout(60000);
	write_text(DRIVER_DIR "unbind", PF0);
	assert_int_equal(kernel_log_count("stopping the function"), 0);
}

ESWITCH_TEST(eswitch_late_subfunction_is_undone)
{
	uint32_t port;

	must(try_set_switchdev(0, true));
	make_late("ALLOC_SF", 0);
	assert_int_equal(try_add_sf(0, 1, &port), ETIMEDOUT);
	answer_and_expect("DEALLOC_SF");
	wait_until(!try_add_sf(0, 1, &port));

	make_late("ENABLE_HCA", 0);
	assert_int_equal(try_set_sf_active(0, port, true), ETIMEDOUT);
	answer_and_expect("DISABLE_HCA");
	wait_until(!try_set_sf_active(0, port, true));
	open_sf(0, 1, port);
}

ESWITCH_TEST(eswitch_subfunction_whose_pages_are_kept_stops_no_other)
{
	struct function sf;

	expect_model_complaints();
	must(try_set_switchdev(0, true));
	sf = start_sf(0, 1);
	close_device(sf.ctx);
	model("fault refuse MANAGE_PAGES all");
	must(try_set_sf_active(0, sf.port, false));
	model("fault clear");
	assert_int_equal(kernel_log_count("stopping the function"), 0);
	assert_true(model_stat("port.0.0.sf0.pages") > 0);

	must(try_set_sf_active(0, sf.port, true));
	open_sf(0, 1, sf.port);
	must(try_set_sf_active(0, sf.port, false));
	assert_int_equal(model_stat("port.0.0.sf0.pages"), 0);
}
