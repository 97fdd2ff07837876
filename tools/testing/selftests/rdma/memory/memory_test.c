// SPDX-License-Identifier: GPL-2.0
/* Memory regions and windows. The peer checks each by reading and writing it. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "../lib/device.h"
#include "../lib/endpoint.h"
#include "../lib/harness.h"
#include "../lib/klog.h"
#include "../lib/model.h"
#include "../lib/objects.h"
#include "../lib/process.h"
#include "../lib/text.h"
#include "../lib/wait.h"

#define PAGE 4096UL
#define HUGE_PAGE (2UL << 20)
#define READ_WRITE (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ)

static struct endpoint a, b;

/* @len bytes at @iova under @rkey are those at @addr. */
static void expect_maps(uint32_t rkey, uint64_t iova, uint8_t *addr, size_t len)
{
	static uint32_t seed;

	fill_pattern(a.buf, len, ++seed);
	assert_int_equal(rdma(&a, IBV_WR_RDMA_WRITE, len, iova, rkey), 0);
	expect_pattern(addr, len, seed);
	fill_pattern(addr, len, ++seed);
	assert_int_equal(rdma(&a, IBV_WR_RDMA_READ, len, iova, rkey), 0);
	expect_pattern(a.buf, len, seed);
}

static void expect_refused(enum ibv_wr_opcode opcode, uint32_t rkey, uint64_t iova)
{
	assert_int_equal(rdma(&a, opcode, 1, iova, rkey), IBV_WC_REM_ACCESS_ERR);
	connect_both(&a, &b);
}

static int reg_error(void *addr, size_t len, uint64_t iova, int access)
{
	struct ibv_mr *mr = ibv_reg_mr_iova2(b.pd, addr, len, iova, access);

	return mr ? ibv_dereg_mr(mr) : errno;
}

TEST(mr_may_have_any_offset_and_iova)
{
	static const struct {
		size_t offset, len;
		uint64_t iova;
	} cases[] = {
		{ 0, PAGE, 0 },
		{ PAGE - 1, 2, PAGE - 1 },
		{ 123, 9 * PAGE, 0x7700000000 + 123 },
		{ 123, 9 * PAGE, 0 },
		{ 0, 5 * PAGE + 1, 0x1001 },
		{ 8, 3 * PAGE, UINT64_MAX - 4 * PAGE },
	};
	uint8_t *pages = map_pages(BUFFER_SIZE);

	open_pair(&a, &b, IBV_QPT_RC);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		uint8_t *addr = pages + cases[i].offset;
		struct ibv_mr *mr = ibv_reg_mr_iova2(b.pd, addr, cases[i].len, cases[i].iova,
						     READ_WRITE | IBV_ACCESS_RELAXED_ORDERING);

		assert_non_null(mr);
		expect_maps(mr->rkey, cases[i].iova, addr, cases[i].len);
		expect_refused(IBV_WR_RDMA_READ, mr->rkey, cases[i].iova + cases[i].len);
		assert_int_equal(ibv_dereg_mr(mr), 0);
	}
}

TEST(mr_gives_only_its_access_and_only_while_it_lives)
{
	struct ibv_mr *mr;
	uint32_t rkey;

	open_pair(&a, &b, IBV_QPT_RC);
	mr = ibv_reg_mr(b.pd, b.buf, PAGE, IBV_ACCESS_REMOTE_READ);
	rkey = mr->rkey;
	assert_int_equal(rdma(&a, IBV_WR_RDMA_READ, 1, (uintptr_t)b.buf, rkey), 0);
	expect_refused(IBV_WR_RDMA_WRITE, rkey, (uintptr_t)b.buf);
	assert_int_equal(ibv_dereg_mr(mr), 0);
	expect_refused(IBV_WR_RDMA_READ, rkey, (uintptr_t)b.buf);

	mr = ibv_reg_mr(ibv_alloc_pd(b.ctx), b.buf, PAGE, READ_WRITE);
	expect_refused(IBV_WR_RDMA_READ, mr->rkey, (uintptr_t)b.buf);
}

TEST(bad_mrs_are_refused_and_pin_nothing)
{
	uint8_t *pages = map_pages(3 * PAGE);
	long pinned;

	b = endpoint_on(open_device("mlx5_0"));
	pinned = pinned_pages();
	mprotect(pages + PAGE, PAGE, PROT_READ);
	mprotect(pages + 2 * PAGE, PAGE, PROT_NONE);
	assert_int_equal(reg_error(pages, 2 * PAGE, 0, IBV_ACCESS_REMOTE_READ), 0);
	assert_int_equal(reg_error(pages, 2 * PAGE, 0, READ_WRITE), EFAULT);
	assert_int_equal(reg_error(pages, 3 * PAGE, 0, 0), EFAULT);
	assert_int_equal(reg_error(pages, 0, 0, 0), EINVAL);
	assert_int_equal(reg_error(pages, SIZE_MAX, 0, 0), EINVAL);
	assert_int_equal(reg_error(pages, PAGE, UINT64_MAX, 0), EINVAL);
	assert_int_equal(reg_error(pages, PAGE, 0, IBV_ACCESS_REMOTE_WRITE), EINVAL);
	assert_int_equal(reg_error(pages, PAGE, 0, 1 << 15), EINVAL);
	assert_int_equal(reg_error(pages, PAGE, 1, IBV_ACCESS_ON_DEMAND), EINVAL);
	assert_int_equal(pinned_pages(), pinned);
	assert_int_equal(kernel_log_count("mlx5"), 0);
}

static void register_within_limit(void *pages)
{
	assert_int_equal(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 4 * PAGE, 4 * PAGE }), 0);
	assert_int_equal(setuid(1000), 0);
	/* A child inherits no charge. */
	assert_int_equal(reg_error(pages, 4 * PAGE, 0, 0), 0);
	assert_int_equal(reg_error(pages, 4 * PAGE + 1, 0, 0), ENOMEM);
	assert_non_null(ibv_reg_mr(b.pd, pages, 3 * PAGE, 0));
	assert_int_equal(reg_error(pages, 2 * PAGE, 0, 0), ENOMEM);
	assert_int_equal(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){}), 0);
	assert_int_equal(reg_error(pages, 1, 0, 0), EPERM);
}

TEST(pinning_obeys_rlimit_memlock)
{
	b = endpoint_on(open_device("mlx5_0"));
	expect_child_passes(in_child(register_within_limit, map_pages(BUFFER_SIZE)));
}

TEST(cqs_share_a_page_of_doorbell_records)
{
	long pinned;

	b = endpoint_on(open_device("mlx5_0"));
	pinned = pinned_pages();
	for (int i = 0; i < 10; i++)
		assert_non_null(ibv_create_cq(b.ctx, 63, NULL, NULL, 0));
	assert_int_equal(pinned_pages(), pinned + 10);
}

static void keep_own_copy(void *pipe_fds)
{
	char byte;

	assert_int_equal(read(*(int *)pipe_fds, &byte, 1), 1);
	expect_pattern(b.buf, BUFFER_SIZE, 77);
}

TEST(mr_stays_with_the_parent_across_fork)
{
	int fds[2];
	pid_t child;

	open_pair(&a, &b, IBV_QPT_RC);
	assert_int_equal(ibv_is_fork_initialized(), IBV_FORK_UNNEEDED);
	assert_int_equal(pipe(fds), 0);
	close_later(fds[0]);
	close_later(fds[1]);
	fill_pattern(b.buf, BUFFER_SIZE, 77);
	child = in_child(keep_own_copy, fds);
	memset(b.buf, 0, BUFFER_SIZE);
	expect_maps(b.mr->rkey, (uintptr_t)b.buf, b.buf, BUFFER_SIZE);
	assert_int_equal(write(fds[1], "", 1), 1);
	expect_child_passes(child);
}

TEST(huge_pages_take_one_mtt_each)
{
	size_t count = getenv("RDMA_TEST_LONG") ? 512 : 8, size = count * HUGE_PAGE;
	const size_t lengths[] = { size, size - HUGE_PAGE / 3 };
	uint8_t *pages;

	open_pair(&a, &b, IBV_QPT_RC);
	write_text("/proc/sys/vm/nr_hugepages", format("%zu", count));
	pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB,
		     -1, 0);
	assert_ptr_not_equal(pages, MAP_FAILED);

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		long before = model_stat("translations");
		struct ibv_mr *mr = ibv_reg_mr(b.pd, pages, lengths[i], READ_WRITE);
		uint8_t *across = pages + HUGE_PAGE - 100, *last = pages + lengths[i] - 200;

		assert_non_null(mr);
		assert_in_range(model_stat("translations") - before, 1, count);
		expect_maps(mr->rkey, (uintptr_t)across, across, 200);
		expect_maps(mr->rkey, (uintptr_t)last, last, 200);
		assert_int_equal(ibv_dereg_mr(mr), 0);
	}
	munmap(pages, size);
	write_text("/proc/sys/vm/nr_hugepages", "0");
}

/* One small file, mapped again and again, gives a list that takes two UMRs and ends in a part. */
TEST(mr_with_a_long_list_reaches_all_its_pages)
{
	const size_t piece = 251 * PAGE, size = 263 * piece;
	const size_t offsets[] = { 0, 65536 * PAGE - 100, size - 200 };
	uint8_t *pages = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int file = memfd_create("piece", 0);

	must(ftruncate(file, piece));
	for (size_t at = 0; at < size; at += piece)
		assert_ptr_equal(mmap(pages + at, piece, PROT_READ | PROT_WRITE,
				      MAP_SHARED | MAP_FIXED, file, 0),
				 pages + at);
	open_pair(&a, &b, IBV_QPT_RC);

	/* The second needs a KLM mkey too. */
	for (uint64_t iova = 0; iova < 2; iova++) {
		struct ibv_mr *mr = ibv_reg_mr_iova2(b.pd, pages, size, iova, READ_WRITE);

		assert_non_null(mr);
		for (size_t i = 0; i < ARRAY_SIZE(offsets); i++)
			expect_maps(mr->rkey, iova + offsets[i], pages + offsets[i], 200);
		expect_refused(IBV_WR_RDMA_READ, mr->rkey, iova + size);
		must(ibv_dereg_mr(mr));
	}
	munmap(pages, size);
	close(file);
}

static void *register_pages(void *pages)
{
	return ibv_reg_mr(b.pd, pages, BUFFER_SIZE, READ_WRITE);
}

TEST(threads_register_side_by_side)
{
	pthread_t threads[4];
	void *mr;

	b = endpoint_on(open_device("mlx5_0"));
	model("fault hold CREATE_MKEY all");
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, register_pages, b.buf), 0);
	wait_until(model_stat("commands_in_flight") == ARRAY_SIZE(threads));
	model("fault clear");
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		assert_int_equal(pthread_join(threads[i], &mr), 0);
		assert_non_null(mr);
	}
}

TEST(mr_can_be_reregistered)
{
	uint8_t *first = map_pages(PAGE), *second = map_pages(2 * PAGE);
	struct ibv_pd *other;
	uint32_t rkey;
	struct ibv_mr *mr;
	long pinned;

	open_pair(&a, &b, IBV_QPT_RC);
	other = ibv_alloc_pd(b.ctx);
	pinned = pinned_pages();
	mr = ibv_reg_mr(other, first, PAGE, IBV_ACCESS_REMOTE_READ);
	rkey = mr->rkey;
	assert_int_equal(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_PD, b.pd, NULL, 0, 0), 0);
	assert_int_equal(mr->rkey, rkey);
	assert_int_equal(ibv_dealloc_pd(other), 0);
	expect_refused(IBV_WR_RDMA_WRITE, mr->rkey, (uintptr_t)first);
	assert_int_equal(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, READ_WRITE),
			 0);
	expect_maps(mr->rkey, (uintptr_t)first, first, PAGE);

	assert_int_equal(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, second, 2 * PAGE,
				      0),
			 0);
	expect_refused(IBV_WR_RDMA_READ, mr->rkey, (uintptr_t)first);
	assert_int_equal(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, (void *)PAGE, PAGE,
				      0),
			 IBV_REREG_MR_ERR_CMD);
	expect_maps(mr->rkey, (uintptr_t)second, second, 2 * PAGE);
	assert_int_equal(pinned_pages(), pinned + 2);

	/* The MR is now older than its PD. Closing the context must still destroy the MR first. */
	assert_int_equal(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_PD, ibv_alloc_pd(b.ctx), NULL, 0, 0),
			 0);
}

static int change_access(struct ibv_mr *mr, int access)
{
	return ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, access);
}

TEST(rereg_of_access_flags_keeps_the_rkey)
{
	uint8_t *page = map_pages(PAGE);
	struct ibv_mr *mr;
	uint32_t rkey;

	open_pair(&a, &b, IBV_QPT_RC);
	mr = ibv_reg_mr(b.pd, page, PAGE, IBV_ACCESS_LOCAL_WRITE);
	rkey = mr->rkey;
	/* Each change of access flags is one UMR work request. */
	for (int i = 0; i < 3; i++) {
		assert_int_equal(change_access(mr, READ_WRITE), 0);
		expect_maps(rkey, (uintptr_t)page, page, PAGE);
		assert_int_equal(change_access(mr, IBV_ACCESS_REMOTE_READ), 0);
		expect_refused(IBV_WR_RDMA_WRITE, rkey, (uintptr_t)page);
	}
	assert_int_equal(change_access(mr, IBV_ACCESS_REMOTE_WRITE), IBV_REREG_MR_ERR_CMD);
	assert_int_equal(mr->rkey, rkey);
}

/* Without the UMR QP, a change would give the MR a new rkey. */
static void *change_access_often(void *arg)
{
	struct ibv_mr *mr = arg;
	uint32_t rkey = mr->rkey;

	for (int i = 0; i < 5; i++)
		if (change_access(mr, IBV_ACCESS_REMOTE_READ) || change_access(mr, READ_WRITE))
			return NULL;
	return mr->rkey == rkey ? mr : NULL;
}

/* There are more threads than the UMR QP has room for. */
TEST(threads_share_the_umr_qp)
{
	uint8_t *page = map_pages(PAGE);
	pthread_t threads[80];
	struct ibv_mr *mrs[ARRAY_SIZE(threads)];
	void *result;

	open_pair(&a, &b, IBV_QPT_RC);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		mrs[i] = ibv_reg_mr(b.pd, page, PAGE, IBV_ACCESS_LOCAL_WRITE);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		must(pthread_create(&threads[i], NULL, change_access_often, mrs[i]));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		must(pthread_join(threads[i], &result));
		assert_non_null(result);
	}
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		expect_maps(mrs[i]->rkey, (uintptr_t)page, page, PAGE);
}

TEST(rereg_makes_a_new_mkey_without_the_umr_qp)
{
	uint8_t *page = map_pages(PAGE);
	struct ibv_mr *mr;
	long objects;

	/* The UMR QP is made on first use, so start with a new device. */
	run("rmmod mlx5_ib mlx5_core && modprobe mlx5_ib");
	open_pair(&a, &b, IBV_QPT_RC);
	mr = ibv_reg_mr(b.pd, page, PAGE, IBV_ACCESS_LOCAL_WRITE);
	objects = model_sum("objects.cq", "objects.qp");
	expect_logged_refusals();
	model("fault refuse RTR2RTS_QP");
	assert_int_equal(change_access(mr, READ_WRITE), 0);
	assert_int_equal(kernel_log_count("RTR2RTS_QP failed"), 1);
	expect_maps(mr->rkey, (uintptr_t)page, page, PAGE);
	assert_int_equal(model_sum("objects.cq", "objects.qp"), objects);
}

TEST(dmabuf_can_be_an_mr)
{
	const size_t offset = 2 * PAGE + 40, len = 5 * PAGE;
	struct ibv_mr *aligned, *from_zero;
	uint8_t *view;
	int fd = make_dmabuf(&view);

	if (fd < 0)
		skip();
	open_pair(&a, &b, IBV_QPT_RC);
	assert_null(ibv_reg_dmabuf_mr(b.pd, PAGE, BUFFER_SIZE, 0, fd, READ_WRITE));
	assert_int_equal(errno, EINVAL);
	assert_null(ibv_reg_dmabuf_mr(b.pd, 0, PAGE, 0, STDERR_FILENO, READ_WRITE));
	assert_int_equal(errno, EINVAL);
	aligned = ibv_reg_dmabuf_mr(b.pd, offset, len, 40, fd, READ_WRITE);
	from_zero = ibv_reg_dmabuf_mr(b.pd, offset, len, 0, fd, READ_WRITE);
	close(fd);
	assert_non_null(aligned);
	assert_non_null(from_zero);
	expect_maps(aligned->rkey, 40, view + offset, len);
	expect_maps(from_zero->rkey, 0, view + offset, len);
	expect_refused(IBV_WR_RDMA_READ, aligned->rkey, 40 + len);
}

static void use_imports(void *unused)
{
	struct endpoint own = a;

	own.ctx = ibv_import_device(dup(a.ctx->cmd_fd));
	assert_non_null(own.ctx);
	own.pd = ibv_import_pd(own.ctx, a.pd->handle);
	assert_non_null(own.pd);
	own.mr = ibv_import_mr(own.pd, a.mr->handle);
	assert_non_null(own.mr);
	assert_int_equal(own.mr->length, BUFFER_SIZE);
	assert_null(ibv_import_mr(own.pd, a.pd->handle));

	own.channel = ibv_create_comp_channel(own.ctx);
	own.cq = ibv_create_cq(own.ctx, 4, NULL, own.channel, 0);
	own.qp = make_qp(&own, IBV_QPT_RC, NULL);
	connect_to(&own, &own);
	assert_int_equal(rdma(&own, IBV_WR_RDMA_WRITE, PAGE, (uintptr_t)a.buf + PAGE, own.mr->rkey),
			 0);
}

TEST(another_process_can_import_context_pd_and_mr)
{
	a = endpoint_on(open_active(0));
	fill_pattern(a.buf, PAGE, 5);
	expect_child_passes(in_child(use_imports, NULL));
	expect_pattern(a.buf + PAGE, PAGE, 5);
}

static struct ibv_mw_bind_info window_on(size_t offset, size_t len)
{
	return (struct ibv_mw_bind_info){ b.mr, (uintptr_t)b.buf + offset, len,
					  IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE };
}

TEST(type_1_mw_shows_part_of_an_mr)
{
	struct ibv_mw_bind bind = { .send_flags = IBV_SEND_SIGNALED };
	struct ibv_mw *mw;
	uint32_t rkey;

	open_pair(&a, &b, IBV_QPT_RC);
	assert_null(ibv_alloc_mw(b.pd, 3));
	mw = ibv_alloc_mw(b.pd, IBV_MW_TYPE_1);
	assert_non_null(mw);
	expect_refused(IBV_WR_RDMA_READ, mw->rkey, (uintptr_t)b.buf + 100);

	bind.bind_info = window_on(100, 5000);
	assert_int_equal(ibv_bind_mw(b.qp, mw, &bind), 0);
	expect_wc(&b, IBV_WC_BIND_MW);
	rkey = mw->rkey;
	expect_maps(rkey, (uintptr_t)b.buf + 100, b.buf + 100, 5000);
	expect_refused(IBV_WR_RDMA_READ, rkey, (uintptr_t)b.buf + 99);
	assert_int_equal(ibv_dealloc_mw(mw), 0);
	expect_refused(IBV_WR_RDMA_READ, rkey, (uintptr_t)b.buf + 100);
}

static uint32_t bind_type_2(struct ibv_mw *mw)
{
	struct ibv_send_wr wr = {
		.opcode = IBV_WR_BIND_MW,
		.bind_mw = { mw, ibv_inc_rkey(mw->rkey), window_on(PAGE, PAGE) },
	};

	post(&b, (struct ibv_sge){}, wr);
	expect_wc(&b, IBV_WC_BIND_MW);
	mw->rkey = wr.bind_mw.rkey;
	expect_maps(mw->rkey, (uintptr_t)b.buf + PAGE, b.buf + PAGE, PAGE);
	return mw->rkey;
}

TEST(type_2_mw_is_invalidated_from_either_end)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND_WITH_INV };
	struct ibv_mw *mw;

	open_pair(&a, &b, IBV_QPT_RC);
	mw = ibv_alloc_mw(b.pd, IBV_MW_TYPE_2);
	assert_non_null(mw);
	wr.invalidate_rkey = bind_type_2(mw);
	post_recv(&b, 0, 100);
	post(&a, sge_of(&a, 0, 10), wr);
	expect_wc(&a, IBV_WC_SEND);
	assert_int_equal(expect_wc(&b, IBV_WC_RECV).invalidated_rkey, mw->rkey);
	expect_refused(IBV_WR_RDMA_READ, mw->rkey, (uintptr_t)b.buf + PAGE);

	wr.opcode = IBV_WR_LOCAL_INV;
	wr.invalidate_rkey = bind_type_2(mw);
	post(&b, (struct ibv_sge){}, wr);
	expect_wc(&b, IBV_WC_LOCAL_INV);
	expect_refused(IBV_WR_RDMA_READ, mw->rkey, (uintptr_t)b.buf + PAGE);
	bind_type_2(mw);
}
