// SPDX-License-Identifier: GPL-2.0
/* What holds for objects of every kind: parents, clean-up, limits and failures. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "endpoint.h"

#define CGROUP "/tmp/cgroup"

struct objects {
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
	struct ibv_mw *mw;
	struct ibv_ah *ah;
	struct ibv_srq *srq, *xrc_srq;
	struct ibv_qp *qp, *target;
	struct ibv_xrcd *xrcd;
};

static bool refuse_methods;

/* While its netdev is down, nothing but the test sends the card commands. */
static struct ibv_context *open_idle(void)
{
	struct ibv_context *ctx = open_device("mlx5_0");
	struct ibv_gid_entry entry;

	wait_until(!ibv_query_gid_ex(ctx, 1, GID_V1 + 1, &entry, 0));
	return ctx;
}

/* The library calls this. With the core's methods missing, it falls back to write(). */
int ioctl(int fd, unsigned long request, ...)
{
	const struct ib_uverbs_ioctl_hdr *hdr;
	va_list args;

	va_start(args, request);
	hdr = va_arg(args, void *);
	va_end(args);
	if (refuse_methods && request == RDMA_VERBS_IOCTL &&
	    !(hdr->object_id & UVERBS_ID_NS_MASK)) {
		errno = EPROTONOSUPPORT;
		return -1;
	}
	return syscall(SYS_ioctl, fd, request, hdr);
}

/* Stops at the first that fails. The region's iova makes it take two keys. */
static bool try_to_make(struct ibv_context *ctx, struct objects *all)
{
	static char memory[5000];
	struct ibv_xrcd_init_attr xrcd = { IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, -1,
					   O_CREAT };
	struct ibv_srq_init_attr_ex xrc_srq = { .attr = { 4, 1 },
						.comp_mask = 15,
						.srq_type = IBV_SRQT_XRC };
	struct ibv_qp_init_attr_ex target = { .qp_type = IBV_QPT_XRC_RECV,
					      .comp_mask = IBV_QP_INIT_ATTR_XRCD };
	struct ibv_qp_init_attr qp = { .qp_type = IBV_QPT_UD, .cap = { 4, 4, 1, 1 } };
	struct ibv_ah_attr ah = { .is_global = 1,
				  .port_num = 1,
				  .grh.dgid.raw = { 0xff, 2, [15] = 1 } };

	*all = (struct objects){ .pd = ibv_alloc_pd(ctx) };
	all->cq = all->pd ? ibv_create_cq(ctx, 4, NULL, NULL, 0) : NULL;
	all->mr = all->cq ? ibv_reg_mr_iova(all->pd, memory, sizeof(memory), (uintptr_t)memory + 1,
					    0) :
			    NULL;
	all->mw = all->mr ? ibv_alloc_mw(all->pd, IBV_MW_TYPE_2) : NULL;
	all->ah = all->mw ? ibv_create_ah(all->pd, &ah) : NULL;
	all->srq = all->ah ? ibv_create_srq(all->pd,
					    &(struct ibv_srq_init_attr){ .attr = { 4, 1 } }) :
			     NULL;
	qp.send_cq = all->cq;
	qp.recv_cq = all->cq;
	qp.srq = all->srq;
	all->qp = all->srq ? ibv_create_qp(all->pd, &qp) : NULL;
	all->xrcd = all->qp ? ibv_open_xrcd(ctx, &xrcd) : NULL;
	xrc_srq.pd = all->pd;
	xrc_srq.cq = all->cq;
	xrc_srq.xrcd = all->xrcd;
	all->xrc_srq = all->xrcd ? ibv_create_srq_ex(ctx, &xrc_srq) : NULL;
	target.xrcd = all->xrcd;
	all->target = all->xrc_srq ? ibv_create_qp_ex(ctx, &target) : NULL;
	return all->target;
}

static struct objects make_all(struct ibv_context *ctx)
{
	struct objects all;

	assert_true(try_to_make(ctx, &all));
	return all;
}

#define destroy_if_made(destroy, object, err) \
	assert_int_equal((object) ? destroy(object) : (err), err)

static void destroy_all(const struct objects *all, int err)
{
	destroy_if_made(ibv_destroy_qp, all->target, err);
	destroy_if_made(ibv_destroy_srq, all->xrc_srq, err);
	destroy_if_made(ibv_close_xrcd, all->xrcd, err);
	destroy_if_made(ibv_destroy_qp, all->qp, err);
	destroy_if_made(ibv_destroy_srq, all->srq, err);
	destroy_if_made(ibv_destroy_ah, all->ah, err);
	destroy_if_made(ibv_dealloc_mw, all->mw, err);
	destroy_if_made(ibv_dereg_mr, all->mr, err);
	destroy_if_made(ibv_destroy_cq, all->cq, err);
	destroy_if_made(ibv_dealloc_pd, all->pd, err);
}

static void check_parents(struct ibv_context *ctx)
{
	long objects = model_stat("objects"), pinned = pinned_pages();
	struct objects all = make_all(ctx);

	assert_int_equal(ibv_dealloc_pd(all.pd), EBUSY);
	assert_int_equal(ibv_destroy_cq(all.cq), EBUSY);
	assert_int_equal(ibv_destroy_srq(all.srq), EBUSY);
	assert_int_equal(ibv_close_xrcd(all.xrcd), EBUSY);
	destroy_all(&all, 0);
	assert_int_equal(model_stat("objects"), objects);
	assert_int_equal(pinned_pages(), pinned);
}

TEST(parents_are_busy_while_children_live)
{
	check_parents(open_idle());
}

static void use_write_alone(void *unused)
{
	struct endpoint a, b;

	refuse_methods = true;
	check_parents(open_idle());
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
	struct objects all = make_all(open_device("mlx5_0"));
	union ibv_gid group = { .raw = { 0xff, 2, [15] = 1 } };

	assert_int_equal(ibv_attach_mcast(all.qp, &group, 0), 0);
	raise(SIGSTOP);
}

TEST(everything_goes_on_close_and_on_kill)
{
	struct ibv_context *ctx;
	long objects, pinned;
	pid_t child;
	int status;

	open_idle();
	objects = model_stat("objects");
	pinned = pinned_pages();
	ctx = open_device("mlx5_0");
	make_all(ctx);
	close_device(ctx);
	assert_int_equal(model_stat("objects"), objects);
	assert_int_equal(pinned_pages(), pinned);

	child = in_child(make_and_wait, NULL);
	waitpid(child, &status, WUNTRACED);
	assert_true(WIFSTOPPED(status));
	assert_true(model_stat("objects") > objects + 10);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	assert_int_equal(model_stat("objects"), objects);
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
	post(&a, part_of(&a, 0, 100), (struct ibv_send_wr){ .opcode = IBV_WR_SEND });
	assert_int_equal(pthread_create(&reader, NULL, wait_for_completion, a.channel), 0);
	write_text(DRIVER_DIR "unbind", PF0);

	assert_int_equal(pthread_join(reader, &woken), 0);
	assert_non_null(woken);
	assert_int_equal(pinned_pages(), pinned);
	destroy_all(&all, EIO);
	post(&a, part_of(&a, 0, 100), (struct ibv_send_wr){ .opcode = IBV_WR_SEND });
}

static void meet_cgroup_limits(void *unused)
{
	struct ibv_context *ctx;
	struct ibv_pd *pd;

	write_text(CGROUP "/job/cgroup.procs", "0");
	ctx = open_device("mlx5_0");
	assert_null(ibv_open_device(ctx->device));

	/* The first object is the library's doorbell page. */
	pd = ibv_alloc_pd(ctx);
	assert_non_null(pd);
	assert_null(ibv_create_cq(ctx, 1, NULL, NULL, 0));
	assert_int_equal(errno, EAGAIN);
	assert_int_equal(ibv_dealloc_pd(pd), 0);
	assert_non_null(ibv_create_cq(ctx, 1, NULL, NULL, 0));
}

TEST(rdma_cgroup_limits_contexts_and_objects)
{
	mkdir(CGROUP, 0755);
	assert_int_equal(mount("none", CGROUP, "cgroup2", 0, NULL), 0);
	write_text(CGROUP "/cgroup.subtree_control", "+rdma");
	assert_int_equal(mkdir(CGROUP "/job", 0755), 0);
	write_text(CGROUP "/job/rdma.max", "mlx5_0 hca_handle=1 hca_object=2");
	expect_child_passes(in_child(meet_cgroup_limits, NULL));
	/* This would fail if the first had left a charge. */
	expect_child_passes(in_child(meet_cgroup_limits, NULL));
	/* The kernel keeps a pointer to a cgroup that is removed with a limit; see verbs.rst. */
	write_text(CGROUP "/job/rdma.max", "mlx5_0 hca_handle=max hca_object=max");
	assert_int_equal(rmdir(CGROUP "/job"), 0);
	assert_int_equal(umount(CGROUP), 0);
}

TEST(creation_unwinds_from_every_refused_command)
{
	struct ibv_context *ctx = open_idle();
	long objects = model_stat("objects"), pinned = pinned_pages();
	struct objects all;
	int step = 0;

	expect_model_complaints();
	for (long refused = -1; refused != model_stat("refused"); step++) {
		refused = model_stat("refused");
		model("fault refuse any 1 %d", step);
		try_to_make(ctx, &all);
		model("fault clear");
		destroy_all(&all, 0);
		assert_int_equal(model_stat("objects"), objects);
		assert_int_equal(pinned_pages(), pinned);
	}
	assert_true(step > 10);
}

/* This fails copies to and from userspace too. kmemleak has the last word. */
TEST(creation_unwinds_from_every_failed_allocation)
{
	struct ibv_context *ctx = open_idle();
	long objects = model_stat("objects"), pinned = pinned_pages();
	int stride = getenv("RDMA_TEST_LONG") ? 1 : 5, failures = 0;
	bool injected = true;

	prepare_failures();
	for (int nth = 1; injected; nth += stride) {
		struct objects all;

		fail_allocation(nth);
		failures += !try_to_make(ctx, &all);
		injected = allocation_has_failed();
		destroy_all(&all, 0);
		assert_int_equal(model_stat("objects"), objects);
		assert_int_equal(pinned_pages(), pinned);
	}
	assert_true(failures > 15);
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
	write_text("/sys/module/mlx5_core/parameters/cmd_timeout_ms", "500");
	model("fault hold DESTROY_MKEY");
	assert_int_equal(ibv_dereg_mr(ep.mr), ETIMEDOUT);
	write_text("/sys/module/mlx5_core/parameters/cmd_timeout_ms", "60000");
	model("fault clear");
	wait_until(!model_stat("commands_in_flight"));

	/* By now the number might be another's. */
	destroys = model_stat("commands.DESTROY_MKEY");
	assert_int_equal(ibv_dereg_mr(ep.mr), 0);
	assert_int_equal(model_stat("commands.DESTROY_MKEY"), destroys);

	model("fault refuse DESTROY_MKEY");
	close_device(ep.ctx);
	assert_int_equal(pinned_pages(), pinned + BUFFER_SIZE / 4096 + 1);
	write_text(DRIVER_DIR "unbind", PF0);
	assert_int_equal(kernel_log_count("firmware kept objects"), 1);
	assert_int_equal(pinned_pages(), pinned);
}

static void *churn(void *ctx)
{
	struct objects all;

	for (int i = 0; i < 10; i++) {
		if (!try_to_make(ctx, &all))
			return NULL;
		destroy_all(&all, 0);
	}
	return ctx;
}

TEST(threads_make_and_destroy_objects_together)
{
	struct ibv_context *ctx = open_idle();
	long objects = model_stat("objects");
	pthread_t threads[4];
	void *passed;

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, churn, ctx), 0);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		assert_int_equal(pthread_join(threads[i], &passed), 0);
		assert_non_null(passed);
	}
	assert_int_equal(model_stat("objects"), objects);
}
