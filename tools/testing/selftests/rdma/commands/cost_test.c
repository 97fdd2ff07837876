// SPDX-License-Identifier: GPL-2.0
/* What verbs cost in firmware commands, and that the savings are safe. make bench has the times. */
#include <signal.h>
#include <sys/wait.h>

#include "../lib/device.h"
#include "../lib/endpoint.h"
#include "../lib/harness.h"
#include "../lib/model.h"
#include "../lib/process.h"
#include "../lib/text.h"
#include "../lib/wait.h"

#define PAGE 4096
#define COMMAND_SLOTS 24 /* that one process may fill */

#define expect_commands(count, work)                                \
	do {                                                        \
		long _before = verb_commands();                     \
		work;                                               \
		assert_int_equal(verb_commands() - _before, count); \
	} while (0)

/*
 * Count only the verbs' commands. The netdevs and firmware's page requests cause others at any
 * time.
 */
static long verb_commands(void)
{
	static const char *const names[] = {
		"ALLOC_UAR", "DEALLOC_UAR", "ALLOC_PD",	   "DEALLOC_PD",
		"CREATE_CQ", "DESTROY_CQ",  "CREATE_MKEY", "DESTROY_MKEY",
		"CREATE_QP", "RST2INIT_QP", "INIT2RTR_QP", "RTR2RTS_QP",
		"2RST_QP",   "DESTROY_QP",  "QUERY_QP",	   "ALLOC_TRANSPORT_DOMAIN",
	};
	long sum = 0;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		long count = model_stat(format("commands.%s", names[i]));

		sum += count > 0 ? count : 0;
	}
	return sum;
}

static struct ibv_mr *reg_mr(struct ibv_pd *pd, void *memory, size_t len, int access)
{
	struct ibv_mr *mr = ibv_reg_mr(pd, memory, len, access);

	assert_non_null(mr);
	return mr;
}

/* Register and deregister until the context's MR cache has an mkey for that length. */
static void fill_mr_cache(struct ibv_pd *pd, void *memory, size_t len)
{
	for (int i = 0; i < 10; i++)
		must(ibv_dereg_mr(reg_mr(pd, memory, len, ALL_ACCESS)));
}

static void cycle_qp(struct endpoint *ep)
{
	ep->qp = make_qp(ep, IBV_QPT_RC, NULL);
	connect_to(ep, ep);
	must(ibv_destroy_qp(ep->qp));
}

TEST(verbs_send_the_fewest_commands)
{
	struct endpoint ep = endpoint_on(open_active(0));
	void *memory = map_pages(512 * PAGE);

	cycle_qp(&ep);
	fill_mr_cache(ep.pd, memory, PAGE);
	fill_mr_cache(ep.pd, memory, 512 * PAGE);

	expect_commands(2, must(ibv_close_device(ibv_open_device(ep.ctx->device))));
	expect_commands(2, must(ibv_dealloc_pd(ibv_alloc_pd(ep.ctx))));
	expect_commands(2, must(ibv_destroy_cq(ibv_create_cq(ep.ctx, 1, NULL, NULL, 0))));
	expect_commands(5, cycle_qp(&ep));
	expect_commands(0, fill_mr_cache(ep.pd, memory, PAGE));
	expect_commands(0, fill_mr_cache(ep.pd, memory, 512 * PAGE));
}

/* A failed request leaves the QPs in the error state, so connect them anew each time. */
static enum ibv_wc_status try_rdma(struct endpoint *a, struct endpoint *b,
				   enum ibv_wr_opcode opcode, void *addr, uint32_t key)
{
	set_state(a->qp, IBV_QPS_RESET);
	set_state(b->qp, IBV_QPS_RESET);
	connect_both(a, b);
	return rdma(a, opcode, PAGE, (uintptr_t)addr, key);
}

TEST(cached_mkey_keeps_nothing_of_its_last_mr)
{
	char *first = map_pages(8 * PAGE), *second = map_pages(PAGE);
	long pinned, translations;
	struct endpoint a, b;
	struct ibv_mr *mr;
	uint32_t old_rkey;

	open_pair(&a, &b, IBV_QPT_RC);
	pinned = pinned_pages();
	translations = model_stat("translations");
	fill_mr_cache(b.pd, first, 8 * PAGE);
	mr = reg_mr(b.pd, first, 8 * PAGE, ALL_ACCESS);
	old_rkey = mr->rkey;
	fill_pattern(a.buf, PAGE, 1);
	must(try_rdma(&a, &b, IBV_WR_RDMA_WRITE, first + 7 * PAGE, old_rkey));
	expect_pattern(first + 7 * PAGE, PAGE, 1);

	must(ibv_dereg_mr(mr));
	assert_int_equal(pinned_pages(), pinned);
	assert_int_equal(try_rdma(&a, &b, IBV_WR_RDMA_READ, first, old_rkey),
			 IBV_WC_REM_ACCESS_ERR);

	fill_pattern(second, PAGE, 2);
	mr = reg_mr(b.pd, second, PAGE, IBV_ACCESS_REMOTE_READ);
	assert_int_equal(mr->rkey >> 8, old_rkey >> 8);
	assert_int_equal(model_stat("translations"), translations + 1);
	must(try_rdma(&a, &b, IBV_WR_RDMA_READ, second, mr->rkey));
	expect_pattern(a.buf, PAGE, 2);
	assert_int_equal(try_rdma(&a, &b, IBV_WR_RDMA_READ, second, old_rkey),
			 IBV_WC_REM_ACCESS_ERR);
	assert_int_equal(try_rdma(&a, &b, IBV_WR_RDMA_WRITE, second, mr->rkey),
			 IBV_WC_REM_ACCESS_ERR);
	assert_int_equal(try_rdma(&a, &b, IBV_WR_RDMA_READ, second + PAGE, mr->rkey),
			 IBV_WC_REM_ACCESS_ERR);
}

TEST(mr_cache_stays_with_its_context_and_holds_no_pd)
{
	struct ibv_context *ctx = open_device("mlx5_0"), *other = open_device("mlx5_0");
	struct ibv_pd *pd = ibv_alloc_pd(ctx), *others_pd = ibv_alloc_pd(other);
	void *memory = map_pages(PAGE);
	long mkeys;

	fill_mr_cache(pd, memory, PAGE);
	must(ibv_dealloc_pd(pd));
	mkeys = model_stat("objects.mkey");
	expect_commands(2, must(ibv_dereg_mr(reg_mr(others_pd, memory, PAGE, 0))));
	close_device(ctx);
	assert_int_equal(model_stat("objects.mkey"), mkeys - 1);
}

static void cycle_pds(struct ibv_context *ctx)
{
	for (int i = 0; i < 10; i++)
		must(ibv_dealloc_pd(ibv_alloc_pd(ctx)));
}

TEST(spare_pd_stays_with_its_context_and_serves_one_pd)
{
	struct ibv_context *ctx = open_device("mlx5_0"), *other = open_device("mlx5_0");
	long pds = model_stat("objects.pd");
	struct ibv_pd *pd;

	cycle_pds(ctx);
	expect_commands(0, cycle_pds(ctx));
	expect_commands(2, must(ibv_dealloc_pd(ibv_alloc_pd(other))));
	expect_commands(0, pd = ibv_alloc_pd(ctx));
	expect_commands(1, must(ibv_dealloc_pd(ibv_alloc_pd(ctx))));
	must(ibv_dereg_mr(reg_mr(pd, map_pages(PAGE), PAGE, 0)));
	close_device(ctx);
	assert_int_equal(model_stat("objects.pd"), pds);
}

static void make_regions_and_stop(void *device)
{
	struct ibv_pd *pd = ibv_alloc_pd(ibv_open_device(device));
	void *memory = map_pages(PAGE);

	for (int i = 0; i < 3 * COMMAND_SLOTS; i++)
		reg_mr(pd, memory, PAGE, 0);
	raise(SIGSTOP);
}

TEST(exit_destroys_objects_in_all_its_slots_at_once)
{
	struct ibv_device *device = open_device("mlx5_0")->device;
	long objects = model_objects();
	pid_t child = in_child(make_regions_and_stop, device);

	assert_int_equal(waitpid(child, NULL, WUNTRACED), child);
	model("fault hold DESTROY_MKEY all");
	must(kill(child, SIGKILL));
	wait_until(model_stat("commands_held") == COMMAND_SLOTS);
	model("fault clear");
	model("fault release");
	assert_int_equal(waitpid(child, NULL, 0), child);
	assert_int_equal(model_objects(), objects);
}
