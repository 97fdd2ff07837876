// SPDX-License-Identifier: GPL-2.0
/* Reading CQEs that a working card would not write, or not in that order. */
#include <kunit/test.h>

#include "cq.h"
#include "datapath/datapath.h"

#define ENTRIES (PAGE_SIZE / sizeof(struct mlx5_cqe))

struct fake {
	struct mlx5_ib_cq cq;
	struct mlx5_ib_kernel_cq kernel;
	struct mlx5_db_record record;
	struct mlx5_dma_page page;
	struct ib_device ibdev;
	u32 produced;
};

static int make_cq(struct kunit *test)
{
	struct fake *fake = kunit_kzalloc(test, sizeof(*fake), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, fake);
	fake->page.cpu = kunit_kmalloc(test, PAGE_SIZE, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, fake->page.cpu);
	memset(fake->page.cpu, MLX5_CQE_UNUSED, PAGE_SIZE);
	fake->kernel.hw = (struct mlx5_cq_ring){ { &fake->page, PAGE_SIZE }, &fake->record };
	fake->cq.base.object.ibdev = &fake->ibdev;
	fake->cq.kernel = &fake->kernel;
	fake->cq.base.entries = ENTRIES - 1;
	test->priv = fake;
	return 0;
}

static struct mlx5_cqe *produce(struct fake *fake, u8 opcode, u32 qpn, u16 index)
{
	struct mlx5_cqe *cqe = mlx5_ring_entry(&fake->kernel.hw.ring, fake->produced, sizeof(*cqe));

	*cqe = (struct mlx5_cqe){
		.qpn = cpu_to_be32(0xab000000 | qpn),
		.wqe_index = cpu_to_be16(index),
		.op_own = opcode << 4 | (fake->produced / ENTRIES) % 2,
	};
	fake->produced++;
	return cqe;
}

static void unknown_opcodes_and_syndromes_are_errors(struct kunit *test)
{
	struct fake *fake = test->priv;
	struct ib_wc wcs[4];

	produce(fake, MLX5_CQE_REQUESTER_ERROR, 1, 0)->syndrome = MLX5_SYNDROME_RNR_EXCEEDED;
	produce(fake, MLX5_CQE_RESPONDER_ERROR, 1, 0)->syndrome = 0xff;
	produce(fake, 0x9, 1, 0);
	KUNIT_ASSERT_EQ(test, mlx5_ib_poll_cq(&fake->cq.base, wcs, ARRAY_SIZE(wcs)), 3);
	KUNIT_EXPECT_EQ(test, wcs[0].status, IB_WC_RNR_RETRY_EXC_ERR);
	KUNIT_EXPECT_EQ(test, wcs[0].opcode, IB_WR_SEND);
	KUNIT_EXPECT_EQ(test, wcs[1].status, IB_WC_GENERAL_ERR);
	KUNIT_EXPECT_EQ(test, wcs[1].opcode, IB_WR_RECV);
	KUNIT_EXPECT_EQ(test, wcs[2].status, IB_WC_GENERAL_ERR);
}

static void a_purge_across_the_rings_end_keeps_the_others_in_order(struct kunit *test)
{
	struct ib_qp gone = { .number = 7 };
	struct fake *fake = test->priv;
	struct ib_wc wcs[8];

	for (u32 i = 0; i < ENTRIES - 3; i++) {
		produce(fake, MLX5_CQE_REQUESTER, 1, 0);
		KUNIT_ASSERT_EQ(test, mlx5_ib_poll_cq(&fake->cq.base, wcs, ARRAY_SIZE(wcs)), 1);
	}
	for (u16 i = 0; i < 6; i++)
		produce(fake, MLX5_CQE_REQUESTER, i % 2 ? gone.number : 1, i);

	mlx5_ib_purge_cq(&fake->cq.base, &gone);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(fake->record.cq.consumed), ENTRIES);
	KUNIT_ASSERT_EQ(test, mlx5_ib_poll_cq(&fake->cq.base, wcs, ARRAY_SIZE(wcs)), 3);
	for (u16 i = 0; i < 3; i++) {
		KUNIT_EXPECT_EQ(test, wcs[i].qp_number, 1);
		KUNIT_EXPECT_EQ(test, wcs[i].index, 2 * i);
	}
}

static struct kunit_case cqe_cases[] = {
	KUNIT_CASE(unknown_opcodes_and_syndromes_are_errors),
	KUNIT_CASE(a_purge_across_the_rings_end_keeps_the_others_in_order),
	{},
};

static struct kunit_suite cqe_suite = {
	.name = "mlx5_ib_cqe",
	.init = make_cq,
	.test_cases = cqe_cases,
};

kunit_test_suite(cqe_suite);
