// SPDX-License-Identifier: GPL-2.0
/* The core's side of the kernel's data path, over a driver whose card does as each case says. */
#include <linux/scatterlist.h>

#include "helpers.h"

#define DEPTH 4
#define MAX_LOG 16

/* Each send request takes this many places in the driver's ring. */
#define STRIDE 3

struct fake {
	struct ib_device ibdev;
	struct ib_caller caller;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_qp *qp;

	int command_error;
	u32 fences;
	u32 next_number;
	u16 doorbell;
	dma_addr_t pages[MAX_LOG];

	struct {
		struct ib_send_wr wr;
		struct ib_sge sges[2];
	} sent[MAX_LOG];
	u32 num_sent;
	struct ib_wc waiting[MAX_LOG]; /* for the next poll */
	u32 num_waiting;
	struct ib_wc seen[MAX_LOG]; /* by callbacks */
	u32 num_seen;
	u32 refused_batch; /* of so many regions */
};

static struct fake *fake_of(const struct ib_object *object)
{
	return container_of(object->ibdev, struct fake, ibdev);
}

static void fence(struct ib_device *ibdev, const char *why)
{
	container_of(ibdev, struct fake, ibdev)->fences++;
	ib_device_fenced(ibdev);
}

static void stop_many(struct ib_object **objects, u32 count)
{
}

static int create_pd(struct ib_pd *pd, const struct uverbs_udata *udata)
{
	pd->local_dma_lkey = 0x700;
	return 0;
}

static int create_fast_mrs(struct ib_object **mrs, u32 count)
{
	return count == fake_of(mrs[0])->refused_batch ? -ENOSPC : 0;
}

static int create_cq(struct ib_cq *cq, const struct uverbs_udata *udata)
{
	return 0;
}

static int create_qp(struct ib_qp *qp, const struct uverbs_udata *udata)
{
	qp->number = ++fake_of(&qp->object)->next_number;
	return 0;
}

static int stop_qp(struct ib_object *object)
{
	return fake_of(object)->command_error;
}

static int modify_qp(struct ib_qp *qp, const struct ib_qp_change *change)
{
	return fake_of(&qp->object)->command_error;
}

static void set_mr_page(struct ib_mr *mr, u32 index, dma_addr_t addr)
{
	fake_of(&mr->object)->pages[index] = addr;
}

static int write_send(struct ib_qp *qp, const struct ib_send_wr *wr, u16 index, bool after_reg)
{
	struct fake *fake = fake_of(&qp->object);
	u32 at = fake->num_sent++ % MAX_LOG;

	fake->sent[at].wr = *wr;
	for (u32 i = 0; i < wr->num_sge; i++)
		fake->sent[at].sges[i] = wr->sges[i];
	return STRIDE;
}

static void ring_send(struct ib_qp *qp, u16 last, u16 end)
{
	fake_of(&qp->object)->doorbell = end;
}

static void post_recv(struct ib_qp *qp, const struct ib_recv_wr *wr, u16 index)
{
}

static u32 poll_cq(struct ib_cq *cq, struct ib_wc *wcs, u32 count)
{
	struct fake *fake = fake_of(&cq->object);

	count = min(count, fake->num_waiting);
	memcpy(wcs, fake->waiting, count * sizeof(*wcs));
	fake->num_waiting -= count;
	memmove(fake->waiting, fake->waiting + count, fake->num_waiting * sizeof(*wcs));
	return count;
}

static void purge_cq(struct ib_cq *cq, struct ib_qp *qp)
{
}

static void arm_cq(struct ib_cq *cq)
{
}

static const struct ib_object_ops qp_ops = { .stop = stop_qp };

static const struct ib_verbs_ops verbs = {
	.objects[IB_OBJ_QP] = &qp_ops,
	.fence = fence,
	.stop_many = stop_many,
	.create_pd = create_pd,
	.create_fast_mrs = create_fast_mrs,
	.create_cq = create_cq,
	.create_qp = create_qp,
	.modify_qp = modify_qp,
	.set_mr_page = set_mr_page,
	.write_send = write_send,
	.ring_send = ring_send,
	.post_recv = post_recv,
	.poll_cq = poll_cq,
	.purge_cq = purge_cq,
	.arm_cq = arm_cq,
};

static void make_qp(struct kunit *test, enum ib_poll_context poll)
{
	struct fake *fake = test->priv;
	struct ib_qp_init_attr attr = { IB_QPT_RC, .cap = { DEPTH, DEPTH, 2, 1 }, fake->pd };
	struct ib_cq_attr cq_attr = { .entries = ib_qp_cq_entries(&attr.cap), .poll = poll };

	fake->cq = until_the_end(test, ib_cq_create(&fake->caller, &cq_attr));
	attr.send_cq = fake->cq;
	attr.recv_cq = fake->cq;
	fake->qp = until_the_end(test, ib_qp_create(&fake->caller, &attr));
	fake->qp->state = IB_QPS_RTS;
}

static int make_device(struct kunit *test)
{
	struct fake *fake = fake_device(test, sizeof(*fake), 1);

	fake->ibdev.verbs = &verbs;
	fake->ibdev.attr.num_comp_vectors = 2;
	fake->ibdev.attr.max_message = SZ_1G;
	fake->ibdev.attr.limits.max_cqe = 5000;
	fake->ibdev.attr.limits.max_fast_reg_pages = MAX_LOG;
	fake->caller = ib_kernel_caller(&fake->ibdev, &init_net);
	fake->pd = until_the_end(test, ib_pd_create(&fake->caller));
	test->priv = fake;
	return 0;
}

static void note(const struct ib_wc *wc)
{
	struct fake *fake = fake_of(&wc->qp->object);

	fake->seen[fake->num_seen++] = *wc;
}

static int send(struct fake *fake, unsigned long name)
{
	return ib_qp_post_send(fake->qp, &(struct ib_send_wr){ IB_WR_SEND, 0, note, (void *)name });
}

static int receive(struct fake *fake, unsigned long name)
{
	struct ib_sge sge = { .length = 100 };

	return ib_qp_post_recv(fake->qp, &(struct ib_recv_wr){ note, (void *)name, &sge, 1 });
}

static struct ib_wc *card_completes(struct fake *fake, enum ib_wr_opcode opcode, u16 index)
{
	struct ib_wc *wc = &fake->waiting[fake->num_waiting++];

	*wc = (struct ib_wc){ .opcode = opcode, .qp_number = fake->qp->number, .index = index };
	return wc;
}

static void expect_seen(struct kunit *test, u32 at, unsigned long name, enum ib_wc_status status)
{
	const struct fake *fake = test->priv;

	KUNIT_ASSERT_LT(test, at, fake->num_seen);
	KUNIT_EXPECT_EQ(test, (unsigned long)fake->seen[at].data, name);
	KUNIT_EXPECT_EQ(test, fake->seen[at].status, status);
}

static void a_batch_is_posted_whole_or_not_at_all(struct kunit *test)
{
	const struct ib_send_wr good = { IB_WR_SEND }, bad = { IB_WR_SEND, .num_sge = 3 };
	struct fake *fake = test->priv;
	struct ib_wr_batch batch;

	make_qp(test, IB_POLL_DIRECT);
	ib_wr_start(&batch, fake->qp);
	for (int i = 0; i <= DEPTH; i++)
		ib_wr_add(&batch, &good);
	KUNIT_EXPECT_EQ(test, ib_wr_complete(&batch), -ENOSPC);

	ib_wr_start(&batch, fake->qp);
	ib_wr_add(&batch, &good);
	ib_wr_add(&batch, &bad);
	ib_wr_add(&batch, &good);
	KUNIT_EXPECT_EQ(test, ib_wr_complete(&batch), -EINVAL);
	KUNIT_EXPECT_EQ(test, fake->doorbell, 0);

	ib_wr_start(&batch, fake->qp);
	for (int i = 0; i < DEPTH; i++)
		ib_wr_add(&batch, &good);
	KUNIT_EXPECT_EQ(test, ib_wr_complete(&batch), 0);
	KUNIT_EXPECT_EQ(test, fake->doorbell, DEPTH * STRIDE);
}

static void a_completion_frees_the_unsignalled_requests_before_it(struct kunit *test)
{
	struct fake *fake = test->priv;

	make_qp(test, IB_POLL_DIRECT);
	for (int i = 0; i < DEPTH; i++)
		KUNIT_ASSERT_EQ(test, send(fake, i), 0);
	card_completes(fake, IB_WR_SEND, 2 * STRIDE);
	KUNIT_EXPECT_EQ(test, ib_cq_process(fake->cq, MAX_LOG), 1);
	expect_seen(test, 0, 2, IB_WC_SUCCESS);

	for (int i = 0; i < 3; i++)
		KUNIT_EXPECT_EQ(test, send(fake, i), 0);
	KUNIT_EXPECT_EQ(test, send(fake, 0), -ENOSPC);
}

static void the_card_cannot_complete_what_was_not_posted(struct kunit *test)
{
	struct fake *fake = test->priv;

	make_qp(test, IB_POLL_DIRECT);
	KUNIT_ASSERT_EQ(test, send(fake, 1) ?: receive(fake, 2) ?: receive(fake, 3), 0);
	card_completes(fake, IB_WR_SEND, 1);
	card_completes(fake, IB_WR_SEND, 0)->qp_number++;
	card_completes(fake, IB_WR_RECV, 1);
	card_completes(fake, IB_WR_SEND, 0);
	card_completes(fake, IB_WR_SEND, 0);
	card_completes(fake, IB_WR_RECV, 0)->byte_len = 100;
	card_completes(fake, IB_WR_RECV, 1)->byte_len = 101;

	KUNIT_EXPECT_EQ(test, ib_cq_process(fake->cq, MAX_LOG), 3);
	expect_seen(test, 0, 1, IB_WC_SUCCESS);
	expect_seen(test, 1, 2, IB_WC_SUCCESS);
	expect_seen(test, 2, 3, IB_WC_LOC_LEN_ERR);
}

static void after_a_fence_the_core_completes_the_rest(struct kunit *test)
{
	struct fake *fake = test->priv;

	make_qp(test, IB_POLL_DIRECT);
	KUNIT_ASSERT_EQ(test, send(fake, 1) ?: send(fake, 2) ?: receive(fake, 3), 0);
	card_completes(fake, IB_WR_SEND, 0);
	ib_device_fenced(&fake->ibdev);
	KUNIT_EXPECT_EQ(test, ib_cq_process(fake->cq, MAX_LOG), 3);
	expect_seen(test, 0, 1, IB_WC_SUCCESS);
	expect_seen(test, 1, 2, IB_WC_WR_FLUSH_ERR);
	expect_seen(test, 2, 3, IB_WC_WR_FLUSH_ERR);

	KUNIT_EXPECT_EQ(test, send(fake, 4), 0);
	KUNIT_EXPECT_EQ(test, fake->doorbell, 2 * STRIDE);
	KUNIT_EXPECT_EQ(test, ib_cq_process(fake->cq, MAX_LOG), 1);
	expect_seen(test, 3, 4, IB_WC_WR_FLUSH_ERR);
}

static void full_queues_drain_when_firmware_refuses(struct kunit *test)
{
	const struct poll_case *row = test->param_value;
	struct fake *fake = test->priv;

	make_qp(test, row->context);
	for (int i = 0; i < DEPTH; i++)
		KUNIT_ASSERT_EQ(test, send(fake, i) ?: receive(fake, i), 0);
	fake->command_error = -EIO;
	ib_qp_drain(fake->qp);
	fake->command_error = 0;
	KUNIT_EXPECT_EQ(test, fake->fences, 1);
	KUNIT_EXPECT_EQ(test, fake->num_seen, 2 * DEPTH);
}

static void a_refused_destroy_fences_the_card(struct kunit *test)
{
	struct fake *fake = test->priv;

	make_qp(test, IB_POLL_SOFTIRQ);
	fake->command_error = -EIO;
	destroy_now(test, fake->qp);
	KUNIT_EXPECT_EQ(test, fake->fences, 1);
}

#define MAX_ENTRIES 4

struct piece {
	dma_addr_t addr;
	u32 length;
};

/* Returns the number of entries. */
static u32 make_list(struct scatterlist *sgl, const struct piece *pieces)
{
	u32 count = 0;

	sg_init_table(sgl, MAX_ENTRIES);
	for (; count < MAX_ENTRIES && pieces[count].addr; count++) {
		sg_dma_address(&sgl[count]) = pieces[count].addr;
		sg_dma_len(&sgl[count]) = pieces[count].length;
	}
	return count;
}

/* The region has room for three pages. */
static const struct map_case {
	const char *name;
	struct piece pieces[MAX_ENTRIES];
	u32 offset;
	u32 mapped, length;
	dma_addr_t pages[3];
} map_cases[] = {
	{ "ends may lie within pages",
	  { { 0x1800, 0x800 }, { 0x7000, 0x1001 } },
	  0,
	  2,
	  0x1801,
	  { 0x1000, 0x7000, 0x8000 } },
	{ "neighbours share a page",
	  { { 0x1100, 0x100 }, { 0x1200, 0x100 }, { 0x1300, 0xd01 } },
	  0,
	  3,
	  0xf01,
	  { 0x1000, 0x2000 } },
	{ "an early end stops it", { { 0x1000, 0xfff }, { 0x7000, 1 } }, 0, 1, 0xfff, { 0x1000 } },
	{ "a late start stops it",
	  { { 0x1000, 0x1000 }, { 0x7001, 1 } },
	  0,
	  1,
	  0x1000,
	  { 0x1000 } },
	{ "an entry fits whole or not at all",
	  { { 0x1000, 0x1000 }, { 0x7000, 0x2001 } },
	  0,
	  1,
	  0x1000,
	  { 0x1000 } },
	{ "the offset is of the first entry",
	  { { 0x1000, 0x2000 }, { 0x7000, 0x10 } },
	  0x1800,
	  2,
	  0x810,
	  { 0x2000, 0x7000 } },
	{ "an offset past it maps nothing", { { 0x1000, 0x10 }, { 0x7000, 0x10 } }, 0x11 },
};

KUNIT_ARRAY_PARAM_DESC(map, map_cases, name);

static void a_region_maps_a_list_up_to_its_first_gap(struct kunit *test)
{
	const struct map_case *row = test->param_value;
	struct scatterlist sgl[MAX_ENTRIES];
	u32 count = make_list(sgl, row->pieces);
	struct fake *fake = test->priv;
	struct ib_mr *mr = until_the_end(test, ib_mr_create_fast(&fake->caller, fake->pd, 3));

	KUNIT_EXPECT_EQ(test, ib_mr_map_sg(mr, sgl, count, row->offset), row->mapped);
	KUNIT_EXPECT_EQ(test, mr->length, row->length);
	KUNIT_EXPECT_MEMEQ(test, fake->pages, row->pages, sizeof(row->pages));
	KUNIT_EXPECT_EQ(test, fake->pages[3], 0);
	if (row->mapped)
		KUNIT_EXPECT_EQ(test, mr->iova, row->pieces[0].addr + row->offset);
}

static int post_rw(struct fake *fake, const struct ib_rw *rw)
{
	struct ib_wr_batch batch;

	ib_wr_start(&batch, fake->qp);
	ib_wr_add_rw(&batch, rw);
	return ib_wr_complete(&batch);
}

static void a_transfer_is_split_and_completes_once(struct kunit *test)
{
	static const struct piece pieces[] = { { 100, 10 }, { 200, 20 }, { 300, 30 }, { 400, 40 } };
	static const struct ib_sge first[] = { { 205, 15, 0x700 }, { 300, 30, 0x700 } };
	struct scatterlist sgl[MAX_ENTRIES];
	struct ib_rw rw = { IB_WR_RDMA_READ,
			    IB_SEND_SIGNALED,
			    note,
			    .sgl = sgl,
			    .nents = make_list(sgl, pieces),
			    .offset = 15,
			    .length = 46,
			    .remote_addr = 5000 };
	struct fake *fake = test->priv;

	make_qp(test, IB_POLL_DIRECT);
	KUNIT_EXPECT_EQ(test, post_rw(fake, &rw), 0);
	KUNIT_ASSERT_EQ(test, fake->num_sent, ib_rw_count_wrs(fake->qp, rw.nents));
	KUNIT_EXPECT_MEMEQ(test, fake->sent[0].sges, first, sizeof(first));
	KUNIT_EXPECT_TRUE(test, !fake->sent[0].wr.flags && !fake->sent[0].wr.done);
	KUNIT_EXPECT_EQ(test, fake->sent[1].wr.remote.addr, 5045);
	KUNIT_EXPECT_EQ(test, fake->sent[1].wr.num_sge, 1);
	KUNIT_EXPECT_EQ(test, fake->sent[1].sges[0].length, 1);
	KUNIT_EXPECT_TRUE(test, fake->sent[1].wr.flags && fake->sent[1].wr.done);

	rw.length = 86;
	KUNIT_EXPECT_EQ(test, post_rw(fake, &rw), -EINVAL);
	KUNIT_EXPECT_EQ(test, fake->doorbell, 2 * STRIDE);
}

static void a_pool_lends_each_region_once(struct kunit *test)
{
	const u32 count = IB_OBJECT_BATCH + 1;
	struct fake *fake = test->priv;
	struct ib_mr_pool *pool = ib_mr_pool_create(&fake->caller, fake->pd, count, 1);
	struct ib_mr *mr = NULL;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pool);
	for (u32 i = 0; i < count; i++) {
		mr = ib_mr_pool_take(pool);
		KUNIT_ASSERT_TRUE(test, mr && !mr->object.data);
		mr->object.data = test;
	}
	KUNIT_EXPECT_NULL(test, ib_mr_pool_take(pool));
	ib_mr_pool_return(pool, mr);
	KUNIT_EXPECT_PTR_EQ(test, ib_mr_pool_take(pool), mr);

	ib_mr_pool_free(pool);
	KUNIT_EXPECT_FALSE(test, ib_object_is_busy(&fake->pd->object));
}

static void a_pool_that_fails_leaves_no_region(struct kunit *test)
{
	struct fake *fake = test->priv;

	fake->refused_batch = 2;
	KUNIT_EXPECT_EQ(test,
			PTR_ERR(ib_mr_pool_create(&fake->caller, fake->pd, IB_OBJECT_BATCH + 2, 1)),
			-ENOSPC);
	KUNIT_EXPECT_FALSE(test, ib_object_is_busy(&fake->pd->object));
}

static void shared_cqs_serve_whoever_fits(struct kunit *test)
{
	static const struct {
		u32 entries;
		int vector;
		enum ib_poll_context poll;
		size_t same_as;
	} users[] = {
		{ 4000, 0, IB_POLL_SOFTIRQ, 0 }, { 95, 2, IB_POLL_SOFTIRQ, 0 },
		{ 1, 0, IB_POLL_SOFTIRQ, 2 },	 { 1, 1, IB_POLL_SOFTIRQ, 3 },
		{ 1, 1, IB_POLL_WORKQUEUE, 4 },	 { 1, 1, IB_POLL_WORKQUEUE, 4 },
	};
	struct ib_cq *cqs[ARRAY_SIZE(users)];
	struct fake *fake = test->priv;

	for (size_t i = 0; i < ARRAY_SIZE(users); i++) {
		size_t first = 0;

		cqs[i] = ib_shared_cq_get(&fake->ibdev, users[i].entries, users[i].vector,
					  users[i].poll);
		while (cqs[first] != cqs[i])
			first++;
		KUNIT_EXPECT_EQ(test, first, users[i].same_as);
	}
	KUNIT_EXPECT_EQ(test, PTR_ERR(ib_shared_cq_get(&fake->ibdev, 5001, 0, IB_POLL_SOFTIRQ)),
			-EINVAL);
	/* The device's release warns of a CQ that is left. */
	for (size_t i = 0; i < ARRAY_SIZE(users); i++)
		ib_shared_cq_put(cqs[i], users[i].entries);
}

KUNIT_ARRAY_PARAM_DESC(poll, poll_cases, name);

static struct kunit_case queues_cases[] = {
	KUNIT_CASE(a_batch_is_posted_whole_or_not_at_all),
	KUNIT_CASE(a_completion_frees_the_unsignalled_requests_before_it),
	KUNIT_CASE(the_card_cannot_complete_what_was_not_posted),
	KUNIT_CASE(after_a_fence_the_core_completes_the_rest),
	KUNIT_CASE_PARAM(full_queues_drain_when_firmware_refuses, poll_gen_params),
	KUNIT_CASE(a_refused_destroy_fences_the_card),
	KUNIT_CASE_PARAM(a_region_maps_a_list_up_to_its_first_gap, map_gen_params),
	KUNIT_CASE(a_transfer_is_split_and_completes_once),
	KUNIT_CASE(a_pool_lends_each_region_once),
	KUNIT_CASE(a_pool_that_fails_leaves_no_region),
	KUNIT_CASE(shared_cqs_serve_whoever_fits),
	{},
};

static struct kunit_suite queues_suite = {
	.name = "ib_queues",
	.init = make_device,
	.test_cases = queues_cases,
};

kunit_test_suite(queues_suite);
