// SPDX-License-Identifier: GPL-2.0
/* The WQEs that work requests become, word for word. */
#include <kunit/test.h>

#include "datapath/datapath.h"
#include "mr.h"
#include "qp.h"

#define QPN 0x1234
#define LAST_WQEBB (PAGE_SIZE / 64 - 1)
#define MAX_WORDS 48

struct fake {
	struct ib_device ibdev;
	struct mlx5_ib_qp qp;
	struct mlx5_ib_kernel_wq kernel;
	struct mlx5_db_record record;
	struct mlx5_dma_page pages[2];
};

static const struct ib_sge buffers[] = {
	{ 0x1100000022, 0x33, 0x44 },
	{ 0x55, 0, 0x66 },
	{ 0x77, 0x88, 0x99 },
};

static const struct ib_gid sgid = { .type = IB_UVERBS_GID_TYPE_ROCE_V2, .index = 3 };
static const struct ib_av av = {
	.sgid = &sgid,
	.dgid.s6_addr = { 0xfe, 0x80, [15] = 9 },
	.flow_label = 0x123,
	.traffic_class = 0x60,
	.sl = 5,
	.hop = { { 2, 0, 0, 0, 0, 7 }, 64 },
};

static struct ib_pd pd = { .local_dma_lkey = 0x700 };
static __be64 mtt[16] = { cpu_to_be64(0x5003), cpu_to_be64(0x9003) };

#define REGION(pages)                           \
	{                                       \
		.base = { .pd = &pd,            \
			  .iova = 0x5010,       \
			  .length = 0x1800,     \
			  .key = 0xabcd01,      \
			  .num_pages = pages }, \
		.mtt = mtt, .mtt_dma = 0xd000,  \
	}

static struct mlx5_ib_mr small_region = REGION(2), large_region = REGION(9);

/* In @words the first two are those of a WQE at the ring's start. */
static const struct send_case {
	const char *name;
	enum ib_qp_type type;
	struct ib_send_wr wr;
	bool after_reg;
	u32 words[MAX_WORDS];
} send_cases
	[] = {
		{ "a NOP",
		  IB_QPT_RC,
		  { IB_WR_NOP, IB_SEND_SIGNALED },
		  .words = { 0x00, 0x123401, 0x08 } },
		{ "an empty buffer is left out",
		  IB_QPT_RC,
		  { IB_WR_SEND, .sges = buffers, .num_sge = 3 },
		  .words = { 0x0a, 0x123403, 0, 0, 0x33, 0x44, 0x11, 0x22, 0x88, 0x99, 0, 0x77 } },
		{ "immediate data stays in network order",
		  IB_QPT_UC,
		  { IB_WR_SEND_WITH_IMM, IB_SEND_SOLICITED, .imm = cpu_to_be32(0x01020304) },
		  .words = { 0x0b, 0x123401, 0x02, 0x01020304 } },
		{ "a send names the key to invalidate",
		  IB_QPT_RC,
		  { IB_WR_SEND_WITH_INV, .invalidate_rkey = 0xabcd01 },
		  .words = { 0x01, 0x123401, 0, 0xabcd01 } },
		{ "a write waits for reads",
		  IB_QPT_RC,
		  { IB_WR_RDMA_WRITE, IB_SEND_FENCE, .sges = buffers, .num_sge = 1,
		    .remote = { 0xaa000000bb, 0xcc } },
		  .words = { 0x08, 0x123403, 0x40, 0, 0xaa, 0xbb, 0xcc, 0, 0x33, 0x44, 0x11,
			     0x22 } },
		{ "a read waits for a registration",
		  IB_QPT_RC,
		  { IB_WR_RDMA_READ, .remote = { 1, 2 } },
		  true,
		  { 0x10, 0x123402, 0x20, 0, 0, 1, 2 } },
		{ "a send waits for both",
		  IB_QPT_RC,
		  { IB_WR_SEND, IB_SEND_FENCE },
		  true,
		  { 0x0a, 0x123401, 0x80 } },
		{ "a datagram carries its address",
		  IB_QPT_UD,
		  { IB_WR_SEND, .sges = buffers, .num_sge = 1, .ud = { &av, 0x42, 0x01234567 } },
		  .words = { 0x0a,	 0x123405,   0,		 0,    0x01234567,
			     0,		 0x80000042, 0x0a00c123, 0,    0x02000000,
			     0x00076040, 0x40300123, 0xfe800000, 0,    0,
			     9,		 0x33,	     0x44,	 0x11, 0x22 } },
		{ "a short list goes inline",
		  IB_QPT_RC,
		  { IB_WR_REG_MR, .reg = { &small_region.base, IB_ACCESS_REMOTE_READ } },
		  .words = { 0x25,	 0x12340c,   0x60,	 0xabcd01,	0xa0000000,
			     0x00040000, 0,	     0x20be2143, [16] = 0x1400, 0x01,
			     0,		 0x01000000, 0,		 0x5010,	0,
			     0x1800,	 [30] = 12,  [32] = 0,	 0x5003,	0,
			     0x9003 } },
		{ "a long list is pointed to",
		  IB_QPT_RC,
		  { IB_WR_REG_MR, .reg = { &large_region.base, IB_ACCESS_REMOTE_READ } },
		  .words = { 0x25,	 0x123409,   0x60,	 0xabcd01,	0x20000000,
			     0x00080000, 0,	     0x20be2143, [16] = 0x1400, 0x01,
			     0,		 0x01000000, 0,		 0x5010,	0,
			     0x1800,	 [30] = 12,  [32] = 128, 0x700,		0,
			     0xd000 } },
		{ "an invalidation frees the key",
		  IB_QPT_RC,
		  { IB_WR_LOCAL_INV, .invalidate_rkey = 0xabcd01 },
		  .words = { 0x25, 0x123408, 0, 0xabcd01, 0x80000000, 0, 0,
			     0x20000000, [16] = 0x40000000 } },
	};

KUNIT_ARRAY_PARAM_DESC(send, send_cases, name);

static int make_qp(struct kunit *test)
{
	struct fake *fake = kunit_kzalloc(test, sizeof(*fake), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, fake);
	for (size_t i = 0; i < ARRAY_SIZE(fake->pages); i++) {
		fake->pages[i].cpu = kunit_kmalloc(test, PAGE_SIZE, GFP_KERNEL);
		KUNIT_ASSERT_NOT_NULL(test, fake->pages[i].cpu);
		memset(fake->pages[i].cpu, 0xee, PAGE_SIZE);
	}
	fake->kernel = (struct mlx5_ib_kernel_wq){
		.rq = { &fake->pages[0], PAGE_SIZE },
		.sq = { &fake->pages[1], PAGE_SIZE, QPN },
		.log_rq_stride = 6,
		.umr_fence = MLX5_FENCE_STRONG,
		.umr_sets_atomic = true,
		.record = &fake->record,
	};
	fake->qp.kernel = &fake->kernel;
	fake->qp.base.object.ibdev = &fake->ibdev;
	test->priv = fake;
	return 0;
}

static u32 word_at(const struct mlx5_ring *ring, u32 index)
{
	return be32_to_cpup(mlx5_ring_entry(ring, index, sizeof(__be32)));
}

/* The index counts on past the ring's size, and the WQE wraps at its end. */
static void send_requests_become_their_wqes(struct kunit *test)
{
	const struct send_case *row = test->param_value;
	u32 ds = row->words[1] & 0xff, index = 0x100 + LAST_WQEBB;
	struct fake *fake = test->priv;

	fake->qp.base.type = row->type;
	KUNIT_EXPECT_EQ(test, mlx5_ib_write_send(&fake->qp.base, &row->wr, index, row->after_reg),
			DIV_ROUND_UP(ds, 4));

	KUNIT_EXPECT_EQ(test, word_at(&fake->kernel.sq, index * 16), index << 8 | row->words[0]);
	for (u32 i = 1; i < ds * 4; i++)
		KUNIT_EXPECT_EQ_MSG(test, word_at(&fake->kernel.sq, index * 16 + i), row->words[i],
				    "word %u", i);
	KUNIT_EXPECT_EQ(test, word_at(&fake->kernel.sq, index * 16 + ds * 4), 0xeeeeeeee);
}

static void atomics_are_refused_where_a_umr_cannot_allow_them(struct kunit *test)
{
	struct ib_send_wr wr = { IB_WR_REG_MR, .reg = { &small_region.base } };
	struct fake *fake = test->priv;

	fake->qp.base.type = IB_QPT_RC;
	fake->kernel.umr_sets_atomic = false;
	KUNIT_EXPECT_EQ(test, mlx5_ib_write_send(&fake->qp.base, &wr, 0, false), 3);
	KUNIT_EXPECT_EQ(test, word_at(&fake->kernel.sq, 7) & MLX5_UMR_ATOMIC, 0);
	wr.reg.access = IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_ATOMIC;
	KUNIT_EXPECT_EQ(test, mlx5_ib_write_send(&fake->qp.base, &wr, 0, false), -EINVAL);
}

static void short_receive_lists_are_terminated(struct kunit *test)
{
	static const u32 words[] = { 0x33, 0x44, 0x11,	0x22, 0x88, 0x99,      0,
				     0x77, 0,	 0x100, 0,    0,    0xeeeeeeee };
	struct ib_recv_wr wr = { .sges = buffers, .num_sge = ARRAY_SIZE(buffers) };
	struct fake *fake = test->priv;

	mlx5_ib_post_recv(&fake->qp.base, &wr, U16_MAX);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		KUNIT_EXPECT_EQ(test, word_at(&fake->kernel.rq, U16_MAX * 16 + i), words[i]);

	mlx5_ib_post_recv(&fake->qp.base, &wr, 0);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(fake->record.wq.receives), 1);
}

static struct kunit_case wqe_cases[] = {
	KUNIT_CASE_PARAM(send_requests_become_their_wqes, send_gen_params),
	KUNIT_CASE(atomics_are_refused_where_a_umr_cannot_allow_them),
	KUNIT_CASE(short_receive_lists_are_terminated),
	{},
};

static struct kunit_suite wqe_suite = {
	.name = "mlx5_ib_wqe",
	.init = make_qp,
	.test_cases = wqe_cases,
};

kunit_test_suite(wqe_suite);
