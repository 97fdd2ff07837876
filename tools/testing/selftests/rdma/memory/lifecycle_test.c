// SPDX-License-Identifier: GPL-2.0
/* What holds for objects of every kind: parents, clean-up, limits and failures. */
#include <fcntl.h>
#include <pthread.h>
#include <rdma/rdma_cma.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "../lib/cards.h"
#include "../lib/cgroup.h"
#include "../lib/device.h"
#include "../lib/endpoint.h"
#include "../lib/events.h"
#include "../lib/harness.h"
#include "../lib/klog.h"
#include "../lib/model.h"
#include "../lib/objects.h"
#include "../lib/process.h"
#include "../lib/text.h"
#include "../lib/uverbs.h"
#include "../lib/wait.h"

static struct objects make_all(struct ibv_context *ctx)
{
	struct objects all;

	assert_true(try_to_make(ctx, &all));
	return all;
}

static void destroy_all(const struct objects *all, int err)
{
	assert_int_equal(try_to_destroy(all, err), 0);
}

/* Some of firmware's objects are made on first use, and then last as long as their context. */
static struct ibv_context *open_warm(void)
{
	struct ibv_context *ctx = open_idle();
	struct objects all = make_all(ctx);

	try_to_use(&all);
	destroy_all(&all, 0);
	return ctx;
}

static void check_parents(struct ibv_context *ctx)
{
	long objects = model_objects(), pinned = pinned_pages();
	struct objects all = make_all(ctx);

	assert_int_equal(ibv_dealloc_pd(all.pd), EBUSY);
	assert_int_equal(ibv_destroy_cq(all.cq), EBUSY);
	assert_int_equal(ibv_destroy_srq(all.srq), EBUSY);
	assert_int_equal(ibv_close_xrcd(all.xrcd), EBUSY);
	destroy_all(&all, 0);
	assert_int_equal(model_objects(), objects);
	assert_int_equal(pinned_pages(), pinned);
}

TEST(parents_are_busy_while_children_live)
{
	check_parents(open_warm());
}

/* With the core's methods missing, the library falls back to write(). */
static bool is_drivers_method(int fd, struct ib_uverbs_ioctl_hdr *hdr)
{
	return hdr->object_id & UVERBS_ID_NS_MASK;
}

static void use_write_alone(void *unused)
{
	struct endpoint a, b;

	intercept_verb = is_drivers_method;
	check_parents(open_warm());
	open_pair(&a, &b, IBV_QPT_RC);
	assert_int_equal(rdma(&a, IBV_WR_RDMA_READ, 100, (uintptr_t)b.buf, b.mr->rkey), 0);
	assert_int_not_equal(rdma(&a, IBV_WR_RDMA_READ, 100, 0, b.mr->rkey), 0);
	assert_ptr_equal(expect_object_event(b.ctx, IBV_EVENT_QP_ACCESS_ERR), b.qp);
}

TEST(verbs_work_through_write_alone)
{
	expect_child_passes(in_child(use_write_alone, NULL));
}

TEST(handles_name_one_kind_in_one_context)
{
	struct ibv_context *ctx = open_idle();
	struct objects all = make_all(ctx);
	struct ibv_pd *foreign = ibv_alloc_pd(open_device("mlx5_0"));
	char byte;

	foreign->handle = all.mw->handle;
	assert_int_equal(ibv_dealloc_pd(foreign), ENOENT);
	all.pd->handle = all.mw->handle;
	assert_int_equal(ibv_dealloc_pd(all.pd), EINVAL);
	assert_null(ibv_reg_mr(all.pd, &byte, 1, 0));
	assert_int_equal(errno, EINVAL);
}

static void make_and_wait(void *unused)
{
	make_all(open_device("mlx5_0"));
	raise(SIGSTOP);
}

TEST(everything_goes_on_close_and_on_kill)
{
	struct ibv_context *ctx;
	long objects, pinned;
	pid_t child;
	int status;

	open_warm();
	objects = model_objects();
	pinned = pinned_pages();
	ctx = open_device("mlx5_0");
	make_all(ctx);
	close_device(ctx);
	assert_int_equal(model_objects(), objects);
	assert_int_equal(pinned_pages(), pinned);

	child = in_child(make_and_wait, NULL);
	waitpid(child, &status, WUNTRACED);
	assert_true(WIFSTOPPED(status));
	assert_true(model_objects() > objects + 10);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	assert_int_equal(model_objects(), objects);
}

static void *wait_for_completion(void *channel)
{
	struct ibv_cq *cq;
	void *context;

	return ibv_get_cq_event(channel, &cq, &context) && errno == EIO ? channel : NULL;
}

TEST(everything_goes_with_the_device)
{
	long pinned = pinned_pages();
	struct endpoint a, b;
	struct objects all;
	pthread_t reader;
	void *woken;

	open_pair(&a, &b, IBV_QPT_RC);
	close_device(b.ctx);
	all = make_all(a.ctx);
	post(&a, sge_of(&a, 0, 100), (struct ibv_send_wr){ .opcode = IBV_WR_SEND });
	assert_int_equal(pthread_create(&reader, NULL, wait_for_completion, a.channel), 0);
	write_text(DRIVER_DIR "unbind", PF0);

	assert_int_equal(pthread_join(reader, &woken), 0);
	assert_non_null(woken);
	assert_int_equal(pinned_pages(), pinned);
	destroy_all(&all, EIO);
	post(&a, sge_of(&a, 0, 100), (struct ibv_send_wr){ .opcode = IBV_WR_SEND });
}

static void meet_cgroup_limits(void *unused)
{
	struct ibv_context *ctx;
	struct ibv_pd *pd;

	cgroup_enter("job");
	ctx = open_device("mlx5_0");
	assert_null(ibv_open_device(ctx->device));

	/* libmlx5's UAR is the first of the two objects allowed. */
	pd = ibv_alloc_pd(ctx);
	assert_non_null(pd);
	assert_null(ibv_create_cq(ctx, 1, NULL, NULL, 0));
	assert_int_equal(errno, EAGAIN);
	assert_int_equal(ibv_dealloc_pd(pd), 0);
	assert_non_null(ibv_create_cq(ctx, 1, NULL, NULL, 0));
}

TEST(rdma_cgroup_limits_contexts_and_objects)
{
	cgroup_add("job", "rdma");
	write_text(cgroup_file("job", "rdma.max"), "mlx5_0 hca_handle=1 hca_object=2");
	expect_child_passes(in_child(meet_cgroup_limits, NULL));
	/* This would fail if the first had left a charge. */
	expect_child_passes(in_child(meet_cgroup_limits, NULL));
	cgroup_remove("job");
}

static void use_memory_of_the_cgroup(void *unused)
{
	struct ibv_ah_attr path = { .grh.dgid.raw = { 0xff, 2 }, .is_global = 1, .port_num = 1 };
	struct ibv_pd *pd = ibv_alloc_pd(open_device("mlx5_0"));
	struct rdma_event_channel *channel = rdma_create_event_channel();
	struct rdma_cm_id *id;
	long before;

	cgroup_enter("job");
	for (int i = 0; i < 1000; i++)
		assert_non_null(ibv_create_ah(pd, &path));
	wait_until(cgroup_slab("job") > 1000 * 200L);
	before = cgroup_slab("job");
	for (int i = 0; i < 300; i++)
		assert_int_equal(rdma_create_id(channel, &id, NULL, RDMA_PS_TCP), 0);
	wait_until(cgroup_slab("job") > before + 300 * 1000L);
}

TEST(memory_cgroup_pays_for_objects)
{
	open_idle();
	cgroup_add("job", "memory");
	expect_child_passes(in_child(use_memory_of_the_cgroup, NULL));
	cgroup_remove("job");
}

TEST(refused_destroy_says_so_and_can_be_tried_again)
{
	struct endpoint ep = endpoint_on(open_device("mlx5_0"));
	long pinned = pinned_pages();

	expect_model_complaints();
	model("fault refuse DESTROY_MKEY");
	assert_int_not_equal(ibv_dereg_mr(ep.mr), 0);
	assert_int_equal(pinned_pages(), pinned);
	assert_int_equal(ibv_dereg_mr(ep.mr), 0);
	assert_int_equal(pinned_pages(), pinned - BUFFER_SIZE / 4096);
}

TEST(memory_that_firmware_keeps_stays_pinned_until_it_is_fenced)
{
	long pinned = pinned_pages(), destroys;
	struct endpoint ep = endpoint_on(open_device("mlx5_0"));

	expect_model_complaints();
	assert_non_null(ibv_reg_mr(ep.pd, ep.buf, 1, 0));
	set_command_timeout(500);
	model("fault hold DESTROY_MKEY");
	assert_int_equal(ibv_dereg_mr(ep.mr), ETIMEDOUT);
	set_command_timeout(60000);
	model("fault clear");
	wait_until(!model_stat("commands_in_flight"));

	/*
	 * The late answer has freed the mkey, and its index may have been reused. So no second
	 * DESTROY_MKEY may go out.
	 */
	destroys = model_stat("commands.DESTROY_MKEY");
	assert_int_equal(ibv_dereg_mr(ep.mr), 0);
	assert_int_equal(model_stat("commands.DESTROY_MKEY"), destroys);

	model("fault refuse DESTROY_MKEY all");
	close_device(ep.ctx);
	model("fault clear");
	/* The late destroy has worked, so only the refused region is left. */
	wait_until(pinned_pages() == pinned + 1);
	write_text(DRIVER_DIR "unbind", PF0);
	assert_int_equal(kernel_log_count("firmware kept objects"), 1);
	assert_int_equal(pinned_pages(), pinned);
}

static void *churn(void *ctx)
{
	struct objects all;

	for (int i = 0; i < 3; i++)
		if (!try_to_make(ctx, &all) || try_to_use(&all) || try_to_destroy(&all, 0))
			return NULL;
	return ctx;
}

TEST(threads_make_and_destroy_objects_together)
{
	struct ibv_device *device = open_warm()->device;
	long objects = model_objects();
	struct ibv_context *ctx = ibv_open_device(device);
	pthread_t threads[4];
	void *passed;

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, churn, ctx), 0);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		assert_int_equal(pthread_join(threads[i], &passed), 0);
		assert_non_null(passed);
	}
	/* Closing the context also empties its MR cache. */
	must(ibv_close_device(ctx));
	assert_int_equal(model_objects(), objects);
}
