// SPDX-License-Identifier: GPL-2.0
/* The sizes of the kernel's rings, on a card with the limits of a ConnectX-6 Dx. */
#include <compat/module.h>
#include <kunit/test.h>

#include "datapath/datapath.h"

#define REFUSED 0

static const struct mlx5_info *card(struct kunit *test)
{
	struct mlx5_info *info = kunit_kzalloc(test, sizeof(*info), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, info);
	mlx5_set(cmd_hca_cap, info->caps, log_max_qp_sz, 15);
	mlx5_set(cmd_hca_cap, info->caps, max_wqe_sz_sq, 1024);
	mlx5_set(cmd_hca_cap, info->caps, max_wqe_sz_rq, 512);
	return info;
}

static const struct sq_case {
	const char *name;
	enum ib_qp_type type;
	u32 max_wr, max_sge;
	u32 wqebbs;
} sq_cases[] = {
	{ "even an empty one has a page", IB_QPT_UC, 0, 0, 64 },
	{ "a write of two buffers fits one WQEBB", IB_QPT_UC, 127, 2, 128 },
	{ "the drain's request counts", IB_QPT_UC, 128, 2, 256 },
	{ "a third buffer takes a second WQEBB", IB_QPT_UC, 127, 3, 256 },
	{ "a registration takes three", IB_QPT_RC, 84, 1, 256 },
	{ "and one more of those does not fit", IB_QPT_RC, 85, 1, 512 },
	{ "30 buffers take eight", IB_QPT_RC, 127, 30, 1024 },
	{ "a datagram's address fills the first", IB_QPT_GSI, 127, 1, 256 },
	{ "a UMR with a list takes three", IB_QPT_DRIVER, 63, 1, 256 },
	{ "the largest ring", IB_QPT_RC, 10921, 1, 32768 },
	{ "one request too many", IB_QPT_RC, 10922, 1, REFUSED },
	{ "the longest WQE", IB_QPT_RC, 1, 61, 64 },
	{ "one buffer too many", IB_QPT_RC, 1, 62, REFUSED },
	{ "a count that would wrap", IB_QPT_RC, U32_MAX, 1, REFUSED },
	{ "a list that would wrap", IB_QPT_UD, 1, U32_MAX, REFUSED },
};

KUNIT_ARRAY_PARAM_DESC(sq, sq_cases, name);

static void send_rings_hold_the_longest_requests(struct kunit *test)
{
	const struct sq_case *row = test->param_value;
	struct ib_qp_cap cap = { .max_send_wr = row->max_wr, .max_send_sge = row->max_sge };
	struct mlx5_ib_layout layout = {};

	KUNIT_EXPECT_EQ(test, mlx5_ib_size_sq(card(test), row->type, &cap, &layout),
			row->wqebbs != REFUSED);
	KUNIT_EXPECT_EQ(test, layout.sq_wqebbs, row->wqebbs);
}

static const struct rq_case {
	const char *name;
	u32 max_wr, max_sge;
	bool fits;
	u32 entries, stride;
} rq_cases[] = {
	{ "no requests need no ring", 0, 1, true, 0, 1 },
	{ "a small one has a page", 1, 1, true, 256, 16 },
	{ "no buffers need a terminator", 1, 0, true, 256, 16 },
	{ "the drain's request counts", 256, 1, true, 512, 16 },
	{ "a stride is a power of two", 100, 3, true, 128, 64 },
	{ "the longest WQE", 1, 32, true, 8, 512 },
	{ "one buffer too many", 1, 33, false },
	{ "a list that would wrap", 1, U32_MAX, false },
	{ "the largest ring", 32767, 1, true, 32768, 16 },
	{ "one request too many", 32768, 1, false },
	{ "a count that would wrap", U32_MAX, 1, false },
};

KUNIT_ARRAY_PARAM_DESC(rq, rq_cases, name);

static void receive_rings_hold_their_requests(struct kunit *test)
{
	const struct rq_case *row = test->param_value;
	struct ib_qp_cap cap = { .max_recv_wr = row->max_wr, .max_recv_sge = row->max_sge };
	struct mlx5_ib_layout layout = {};

	KUNIT_ASSERT_EQ(test, mlx5_ib_size_rq(card(test), &cap, &layout), row->fits);
	if (!row->fits)
		return;
	KUNIT_EXPECT_EQ(test, layout.rq_entries, row->entries);
	KUNIT_EXPECT_EQ(test, BIT(layout.log_rq_stride), row->stride);
}

static const struct srq_case {
	const char *name;
	u32 max_wr, max_sge;
	bool is_user;
	u32 entries, stride;
} srq_cases[] = {
	{ "one entry stays free", 16, 1, true, 32, 32 },
	{ "there is room for a buffer", 15, 0, true, 16, 32 },
	{ "the link takes a segment", 15, 4, true, 16, 128 },
	{ "the kernel's has a page", 15, 1, false, 128, 32 },
};

KUNIT_ARRAY_PARAM_DESC(srq, srq_cases, name);

static void shared_rings_have_a_link_and_a_tail(struct kunit *test)
{
	const struct srq_case *row = test->param_value;
	struct mlx5_ib_layout layout = {};

	mlx5_ib_size_srq(row->max_wr, row->max_sge, row->is_user, &layout);
	KUNIT_EXPECT_EQ(test, layout.rq_entries, row->entries);
	KUNIT_EXPECT_EQ(test, BIT(layout.log_rq_stride), row->stride);
}

static struct kunit_case sizing_cases[] = {
	KUNIT_CASE_PARAM(send_rings_hold_the_longest_requests, sq_gen_params),
	KUNIT_CASE_PARAM(receive_rings_hold_their_requests, rq_gen_params),
	KUNIT_CASE_PARAM(shared_rings_have_a_link_and_a_tail, srq_gen_params),
	{},
};

static struct kunit_suite sizing_suite = {
	.name = "mlx5_ib_sizing",
	.test_cases = sizing_cases,
};

kunit_test_suite(sizing_suite);

MODULE_IMPORT_NS("EXPORTED_FOR_KUNIT_TESTING");
MODULE_DESCRIPTION("KUnit tests of mlx5_ib");
MODULE_LICENSE("GPL");
