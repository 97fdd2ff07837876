// SPDX-License-Identifier: GPL-2.0
/* The kernel's verbs on the first card that there is, with two RC QPs connected to each other. */
#include <linux/dma-mapping.h>
#include <linux/random.h>
#include <linux/scatterlist.h>
#include <rdma/ib_client.h>

#include "helpers.h"

#define DEPTH 16
#define MAX_SGE 4
#define PAGES 40
#define TIMEOUT (30 * HZ)

enum {
	NEAR,
	FAR
};

/* Pages that are no neighbours, as one run of bytes */
struct buffer {
	struct device *dma_dev;
	struct sg_table table;
};

struct pair {
	struct ib_caller caller;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_srq *srq;
	struct ib_qp *qps[2];
};

/* Counts the completions of the requests that name it, and keeps the last. */
struct tally {
	struct completion done;
	atomic_t count;
	struct ib_wc wc;
};

/* Its removal waits for the suite. */
static struct ib_device *device;
static DECLARE_COMPLETION(suite_done);

static void *add_device(struct ib_client *client, struct ib_device *ibdev)
{
	return ibdev->uverbs && !cmpxchg(&device, NULL, ibdev) ? ibdev : NULL;
}

static void remove_device(void *data)
{
	wait_for_completion(&suite_done);
}

static struct ib_client client = { "card_kunit", add_device, remove_device };

static int attach(struct kunit_suite *suite)
{
	device = NULL;
	reinit_completion(&suite_done);
	return ib_client_register(&client);
}

static void detach(struct kunit_suite *suite)
{
	complete_all(&suite_done);
	ib_client_unregister(&client);
}

static void connect(struct kunit *test, struct ib_qp *qp, const struct ib_qp *peer)
{
	const struct pair *pair = test->priv;
	const struct ib_gid *gid = ib_gid_get(device, 1, 0, &init_net);
	struct ib_qp_attr attr = {
		.access_flags = IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE,
		.dest_qpn = peer->number,
		.port = 1,
		.path_mtu = IB_MTU_4096,
		.max_rd_atomic = 1,
		.max_dest_rd_atomic = 1,
		.min_rnr_timer = 1,
		.timeout = 18,
		.retry_cnt = 7,
		.rnr_retry = 7,
		.ah = { .port = 1, .is_global = true },
	};
	static const u32 masks[] = {
		[IB_QPS_INIT] = IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS,
		[IB_QPS_RTR] = IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN |
			       IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER,
		[IB_QPS_RTS] = IB_QP_SQ_PSN | IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY |
			       IB_QP_MAX_QP_RD_ATOMIC,
	};

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, gid);
	attr.ah.dgid = gid->addr;
	ib_gid_put(gid);
	for (attr.state = IB_QPS_RESET; attr.state <= IB_QPS_RTS; attr.state++)
		KUNIT_ASSERT_EQ(test,
				ib_qp_modify(&pair->caller, qp, &attr,
					     IB_QP_STATE | masks[attr.state]),
				0);
}

static struct pair *make_pair(struct kunit *test, enum ib_poll_context poll, bool with_srq)
{
	struct pair *pair = kunit_kzalloc(test, sizeof(*pair), GFP_KERNEL);
	struct ib_qp_init_attr attr = { IB_QPT_RC, .cap = { DEPTH, DEPTH, MAX_SGE, 2 } };
	struct ib_cq_attr cq_attr = { .entries = 2 * ib_qp_cq_entries(&attr.cap), .poll = poll };

	if (!device)
		kunit_skip(test, "there is no RDMA device");
	KUNIT_ASSERT_NOT_NULL(test, pair);
	test->priv = pair;
	pair->caller = ib_kernel_caller(device, &init_net);
	pair->pd = until_the_end(test, ib_pd_create(&pair->caller));
	pair->cq = until_the_end(test, ib_cq_create(&pair->caller, &cq_attr));
	if (with_srq) {
		struct ib_srq_attr srq_attr = { .pd = pair->pd, .max_wr = DEPTH, .max_sge = 2 };

		pair->srq = until_the_end(test, ib_srq_create(&pair->caller, &srq_attr));
	}

	attr.pd = pair->pd;
	attr.send_cq = pair->cq;
	attr.recv_cq = pair->cq;
	attr.srq = pair->srq;
	for (int side = NEAR; side <= FAR; side++)
		pair->qps[side] = until_the_end(test, ib_qp_create(&pair->caller, &attr));
	connect(test, pair->qps[NEAR], pair->qps[FAR]);
	connect(test, pair->qps[FAR], pair->qps[NEAR]);
	return pair;
}

static void free_buffer(void *data)
{
	struct buffer *buffer = data;
	struct scatterlist *sg;
	unsigned int i;

	for_each_sgtable_sg(&buffer->table, sg, i)
		if (sg_page(sg))
			dma_free_coherent(buffer->dma_dev, PAGE_SIZE, sg_virt(sg),
					  sg_dma_address(sg));
	sg_free_table(&buffer->table);
}

/* Make these before the QPs, so that they outlast those. */
static struct buffer *make_buffer(struct kunit *test)
{
	struct buffer *buffer = kunit_kzalloc(test, sizeof(*buffer), GFP_KERNEL);
	struct scatterlist *sg;
	unsigned int i;

	if (!device)
		kunit_skip(test, "there is no RDMA device");
	KUNIT_ASSERT_NOT_NULL(test, buffer);
	buffer->dma_dev = device->dma_device;
	KUNIT_ASSERT_EQ(test, sg_alloc_table(&buffer->table, PAGES, GFP_KERNEL), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_buffer, buffer), 0);
	for_each_sgtable_sg(&buffer->table, sg, i) {
		void *page = dma_alloc_coherent(buffer->dma_dev, PAGE_SIZE, &sg_dma_address(sg),
						GFP_KERNEL);

		if (page && !virt_addr_valid(page)) {
			dma_free_coherent(buffer->dma_dev, PAGE_SIZE, page, sg_dma_address(sg));
			kunit_skip(test, "coherent memory lies outside the linear map");
		}
		KUNIT_ASSERT_NOT_NULL(test, page);
		sg_set_buf(sg, page, PAGE_SIZE);
		sg_dma_len(sg) = PAGE_SIZE;
		get_random_bytes(page, PAGE_SIZE);
	}
	return buffer;
}

static u8 *contents(struct kunit *test, const struct buffer *buffer)
{
	u8 *bytes = kunit_kmalloc(test, PAGES * PAGE_SIZE, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, bytes);
	sg_copy_to_buffer(buffer->table.sgl, PAGES, bytes, PAGES * PAGE_SIZE);
	return bytes;
}

static void count(const struct ib_wc *wc)
{
	struct tally *tally = wc->data;

	tally->wc = *wc;
	atomic_inc(&tally->count);
	complete(&tally->done);
}

/* Likewise before the QPs */
static struct tally *make_tally(struct kunit *test)
{
	struct tally *tally = kunit_kzalloc(test, sizeof(*tally), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, tally);
	init_completion(&tally->done);
	return tally;
}

static const struct ib_wc *await(struct kunit *test, struct tally *tally, enum ib_wc_status status)
{
	const struct pair *pair = test->priv;

	KUNIT_ASSERT_TRUE(test, ib_cq_wait(pair->cq, &tally->done, TIMEOUT));
	reinit_completion(&tally->done);
	KUNIT_ASSERT_EQ(test, tally->wc.status, status);
	return &tally->wc;
}

static struct ib_sge start_of(const struct pair *pair, const struct buffer *buffer, u32 length)
{
	return (struct ib_sge){ sg_dma_address(buffer->table.sgl), length,
				pair->pd->local_dma_lkey };
}

static int receive(const struct pair *pair, const struct ib_sge *sge, struct tally *tally)
{
	struct ib_recv_wr wr = { count, tally, sge, sge ? 1 : 0 };

	return pair->srq ? ib_srq_post_recv(pair->srq, &wr) : ib_qp_post_recv(pair->qps[FAR], &wr);
}

static int send(struct ib_qp *qp, struct ib_send_wr wr, struct tally *tally)
{
	wr.flags = IB_SEND_SIGNALED;
	wr.done = count;
	wr.data = tally;
	return ib_qp_post_send(qp, &wr);
}

static void exchange_messages(struct kunit *test, enum ib_poll_context poll, bool with_srq)
{
	struct buffer *from = make_buffer(test), *to = make_buffer(test);
	struct tally *sent = make_tally(test), *received = make_tally(test);
	struct pair *pair = make_pair(test, poll, with_srq);
	struct ib_sge room = start_of(pair, to, PAGE_SIZE);

	/* So many that every ring wraps */
	for (u32 length = 1; length <= 300; length++) {
		struct ib_sge sge = start_of(pair, from, length);
		struct ib_send_wr wr = { IB_WR_SEND_WITH_IMM, .sges = &sge, .num_sge = 1,
					 .imm = cpu_to_be32(length) };
		const struct ib_wc *wc;

		KUNIT_ASSERT_EQ(test, receive(pair, &room, received), 0);
		KUNIT_ASSERT_EQ(test, send(pair->qps[NEAR], wr, sent), 0);
		KUNIT_ASSERT_EQ(test, await(test, sent, IB_WC_SUCCESS)->opcode, wr.opcode);
		wc = await(test, received, IB_WC_SUCCESS);
		KUNIT_ASSERT_PTR_EQ(test, wc->qp, pair->qps[FAR]);
		KUNIT_ASSERT_EQ(test, wc->byte_len, length);
		KUNIT_ASSERT_EQ(test, wc->flags, IB_WC_WITH_IMM);
		KUNIT_ASSERT_EQ(test, be32_to_cpu(wc->imm), length);
	}
	KUNIT_EXPECT_MEMEQ(test, contents(test, to), contents(test, from), 300);
}

static void messages_arrive_however_the_cq_is_polled(struct kunit *test)
{
	const struct poll_case *row = test->param_value;

	exchange_messages(test, row->context, false);
}

static void messages_arrive_through_an_srq(struct kunit *test)
{
	exchange_messages(test, IB_POLL_SOFTIRQ, true);
	/* If the card kept the event that this waits for, the card would be fenced. */
	ib_qp_drain(((struct pair *)test->priv)->qps[FAR]);
	KUNIT_EXPECT_EQ(test, ib_srq_arm(((struct pair *)test->priv)->srq, 0), 0);
}

static void transfer(struct kunit *test, struct ib_rw rw, const struct ib_mr *remote,
		     struct tally *tally, enum ib_wc_status status)
{
	const struct pair *pair = test->priv;
	struct ib_wr_batch batch;

	rw.flags = IB_SEND_SIGNALED;
	rw.done = count;
	rw.data = tally;
	rw.length = remote->length;
	rw.remote_addr = remote->iova;
	rw.rkey = remote->key;
	ib_wr_start(&batch, pair->qps[NEAR]);
	ib_wr_add_rw(&batch, &rw);
	KUNIT_ASSERT_EQ(test, ib_wr_complete(&batch), 0);
	await(test, tally, status);
}

static void register_region(struct kunit *test, struct ib_mr *mr, const struct buffer *buffer,
			    u32 pages, u32 offset, struct tally *tally)
{
	const u32 access = IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE;
	const struct pair *pair = test->priv;

	KUNIT_ASSERT_EQ(test, ib_mr_map_sg(mr, buffer->table.sgl, pages, offset), pages);
	ib_mr_next_key(mr);
	KUNIT_ASSERT_EQ(test,
			send(pair->qps[FAR],
			     (struct ib_send_wr){ IB_WR_REG_MR, .reg = { mr, access } }, tally),
			0);
	await(test, tally, IB_WC_SUCCESS);
}

static void registered_memory_is_reached_until_it_is_invalidated(struct kunit *test)
{
	struct buffer *near = make_buffer(test), *far = make_buffer(test);
	struct tally *tally = make_tally(test), *received = make_tally(test);
	struct pair *pair = make_pair(test, IB_POLL_SOFTIRQ, false);
	struct ib_mr *mr = until_the_end(test, ib_mr_create_fast(&pair->caller, pair->pd, PAGES));
	struct ib_rw rw = { IB_WR_RDMA_WRITE, .sgl = near->table.sgl, .nents = PAGES, .offset = 7 };
	struct ib_send_wr invalidate = { IB_WR_LOCAL_INV };
	const u8 *before = contents(test, far);

	/* A list that fits in the WQE */
	register_region(test, mr, far, 2, 100, tally);
	transfer(test, rw, mr, tally, IB_WC_SUCCESS);
	KUNIT_EXPECT_MEMEQ(test, contents(test, far) + 100, contents(test, near) + 7, mr->length);
	KUNIT_EXPECT_MEMEQ(test, contents(test, far), before, 100);
	KUNIT_EXPECT_MEMEQ(test, contents(test, far) + 2 * PAGE_SIZE, before + 2 * PAGE_SIZE, 100);
	invalidate.invalidate_rkey = mr->key;
	KUNIT_ASSERT_EQ(test, send(pair->qps[FAR], invalidate, tally), 0);
	await(test, tally, IB_WC_SUCCESS);

	/* One that does not, read in several parts */
	register_region(test, mr, far, PAGES, 9, tally);
	rw.opcode = IB_WR_RDMA_READ;
	transfer(test, rw, mr, tally, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, memcmp(contents(test, near) + 7, contents(test, far) + 9, mr->length),
			0);

	invalidate = (struct ib_send_wr){ IB_WR_SEND_WITH_INV, .invalidate_rkey = mr->key };
	KUNIT_ASSERT_EQ(test, receive(pair, NULL, received), 0);
	KUNIT_ASSERT_EQ(test, send(pair->qps[NEAR], invalidate, tally), 0);
	await(test, tally, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, await(test, received, IB_WC_SUCCESS)->flags, IB_WC_WITH_INV);
	KUNIT_EXPECT_EQ(test, received->wc.invalidated_rkey, mr->key);
	mr->length = 1;
	transfer(test, rw, mr, tally, IB_WC_REM_ACCESS_ERR);
}

/* The far side posts no receives, so the near side's sends stay in its queue. */
static void a_drain_flushes_full_queues(struct kunit *test)
{
	const struct poll_case *row = test->param_value;
	struct tally *tally = make_tally(test);
	struct pair *pair = make_pair(test, row->context, false);
	struct ib_qp *qp = pair->qps[NEAR];

	for (int i = 0; i < DEPTH; i++) {
		KUNIT_ASSERT_EQ(test, send(qp, (struct ib_send_wr){ IB_WR_SEND }, tally), 0);
		KUNIT_ASSERT_EQ(test, ib_qp_post_recv(qp, &(struct ib_recv_wr){ count, tally }), 0);
	}
	ib_qp_drain(qp);
	KUNIT_EXPECT_EQ(test, atomic_read(&tally->count), 2 * DEPTH);
	KUNIT_EXPECT_EQ(test, tally->wc.status, IB_WC_WR_FLUSH_ERR);

	/* After a reset it works as if new. */
	connect(test, qp, pair->qps[FAR]);
	connect(test, pair->qps[FAR], qp);
	KUNIT_ASSERT_EQ(test, ib_qp_post_recv(pair->qps[FAR], &(struct ib_recv_wr){}), 0);
	reinit_completion(&tally->done);
	KUNIT_ASSERT_EQ(test, send(qp, (struct ib_send_wr){ IB_WR_SEND }, tally), 0);
	await(test, tally, IB_WC_SUCCESS);
}

static void a_destroyed_qp_gives_its_srq_the_room_back(struct kunit *test)
{
	struct tally *sent = make_tally(test), *received = make_tally(test);
	struct pair *pair = make_pair(test, IB_POLL_DIRECT, true);
	unsigned long deadline = jiffies + TIMEOUT;
	struct ib_qp_attr attr = {};

	while (!receive(pair, NULL, received))
		;
	for (int i = 0; i < DEPTH; i++)
		KUNIT_ASSERT_EQ(test,
				send(pair->qps[NEAR], (struct ib_send_wr){ IB_WR_SEND }, sent), 0);
	/* Polling would take the completions that are to be dropped. */
	while (attr.rq_psn != DEPTH && time_before(jiffies, deadline))
		KUNIT_ASSERT_EQ(test, ib_qp_query(pair->qps[FAR], &attr), 0);

	destroy_now(test, pair->qps[FAR]);
	ib_qp_drain(pair->qps[NEAR]);
	KUNIT_EXPECT_EQ(test, atomic_read(&sent->count), DEPTH);
	KUNIT_EXPECT_EQ(test, atomic_read(&received->count), 0);
	for (int i = 0; i < DEPTH; i++)
		KUNIT_EXPECT_EQ(test, receive(pair, NULL, received), 0);
	KUNIT_EXPECT_EQ(test, receive(pair, NULL, received), -ENOSPC);
}

KUNIT_ARRAY_PARAM_DESC(poll, poll_cases, name);

static struct kunit_case card_cases[] = {
	KUNIT_CASE_PARAM(messages_arrive_however_the_cq_is_polled, poll_gen_params),
	KUNIT_CASE(messages_arrive_through_an_srq),
	KUNIT_CASE(registered_memory_is_reached_until_it_is_invalidated),
	KUNIT_CASE_PARAM(a_drain_flushes_full_queues, poll_gen_params),
	KUNIT_CASE(a_destroyed_qp_gives_its_srq_the_room_back),
	{},
};

static struct kunit_suite card_suite = {
	.name = "ib_card",
	.suite_init = attach,
	.suite_exit = detach,
	.test_cases = card_cases,
};

kunit_test_suite(card_suite);
