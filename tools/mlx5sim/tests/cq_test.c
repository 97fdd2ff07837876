// SPDX-License-Identifier: GPL-2.0
/* Completion queues: arming, moderation, entry sizes and resizing. */
#include "../base/timer.h"
#include "../fw/cq.h"
#include "../fw/eq.h"
#include "../pci/dma.h"
#include "rdma.h"

static struct rig_queue cq;

static int cq_setup(void **state)
{
	rig_setup(state);
	rig_create_cq(rig_driver(0, 0), &cq, 3);
	return 0;
}

#define CQ_TEST(test) cmocka_unit_test_setup_teardown(test, cq_setup, rig_teardown)

static void arm(const struct rig_queue *queue, u32 request)
{
	const struct driver *drv = rig_driver(queue->fn->card->index, queue->fn->index);

	rig_write64(queue->fn, drv->uar * ADAPTER_PAGE_SIZE + MLX5_CQ_DOORBELL,
		    (u64)(request | queue->consumed) << 32 | queue->id);
}

static bool post(u8 opcode, u8 tag)
{
	u8 cqe[CQE_SIZE] = { tag, [CQE_SIZE - 1] = opcode << 4 };

	return cq_post(object_find(cq.fn, OBJ_CQ, cq.id), cqe);
}

static unsigned int events(struct driver *drv)
{
	unsigned int count = 0;

	while (rig_next_event(&drv->eq))
		count++;
	return count;
}

static void arming_gives_one_event(void **state)
{
	struct driver *drv = rig_driver(0, 0);

	post(MLX5_CQE_REQ, 0);
	assert_int_equal(events(drv), 0);
	arm(&cq, MLX5_CQ_DB_REQ_NOT);
	expect_event(drv, EVENT_COMPLETION, cq.id);
	post(MLX5_CQE_REQ, 0);
	assert_int_equal(events(drv), 0);

	while (rig_next_cqe(&cq))
		continue;
	arm(&cq, MLX5_CQ_DB_REQ_NOT);
	arm(&cq, MLX5_CQ_DB_REQ_NOT_SOL);
	assert_int_equal(events(drv), 0);
	post(MLX5_CQE_REQ, 0);
	assert_int_equal(events(drv), 1);
}

static void solicited_arming_waits_for_the_bit_or_an_error(void **state)
{
	connect_pair((struct options){});
	for (int i = 0; i < 3; i++)
		post_receive(&bob, 0, 8);
	arm(&bob.receive_cq, MLX5_CQ_DB_REQ_NOT_SOL);
	POST(&alice, SEND, .len = 8);
	expect_received(&bob, SEND);
	assert_int_equal(events(bob.drv), 0);
	POST(&alice, SEND, .flags = MLX5_WQE_CTRL_SOLICITED, .len = 8);
	expect_event(bob.drv, EVENT_COMPLETION, bob.receive_cq.id);

	arm(&bob.receive_cq, MLX5_CQ_DB_REQ_NOT_SOL);
	assert_int_equal(events(bob.drv), 1);
	expect_received(&bob, SEND);
	arm(&bob.receive_cq, MLX5_CQ_DB_REQ_NOT_SOL);
	assert_int_equal(events(bob.drv), 0);
	POST(&alice, SEND, .len = 9);
	expect_event(bob.drv, EVENT_COMPLETION, bob.receive_cq.id);
}

static u8 *start_modify(u16 op_mod, u32 select)
{
	u8 *in = rig_command(MLX5_CMD_OP_MODIFY_CQ);

	SET(modify_cq_in, in, op_mod, op_mod);
	SET(modify_cq_in, in, cqn, cq.id);
	SET(modify_cq_in, in, modify_field_select_resize_field_select, select);
	return AT(modify_cq_in, in, cq_context);
}

static void moderation_waits_for_time_or_count(void **state)
{
	struct driver *drv = rig_driver(0, 0);
	u8 *context = start_modify(0, 3);

	SET(cqc, context, cq_period, 100);
	SET(cqc, context, cq_max_count, 3);
	rig_must(cq.fn);

	arm(&cq, MLX5_CQ_DB_REQ_NOT);
	post(MLX5_CQE_REQ, 0);
	rig_run(99 * NSEC_PER_USEC);
	assert_int_equal(events(drv), 0);
	rig_run(NSEC_PER_USEC);
	assert_int_equal(events(drv), 1);

	rig_next_cqe(&cq);
	arm(&cq, MLX5_CQ_DB_REQ_NOT);
	for (int i = 1; i <= 3; i++) {
		post(MLX5_CQE_REQ, 0);
		assert_int_equal(events(drv), i == 3);
	}
	rig_settle();
	assert_int_equal(events(drv), 0);
}

static void full_queue_overruns_for_good(void **state)
{
	for (u8 i = 0; i < 8; i++)
		assert_true(post(MLX5_CQE_REQ, i));
	assert_false(post(MLX5_CQE_REQ, 8));
	expect_event(rig_driver(0, 0), EVENT_CQ_ERROR, cq.id);
	for (u8 i = 0; i < 8; i++)
		assert_int_equal(*rig_next_cqe(&cq), i);
	assert_false(post(MLX5_CQE_REQ, 9));
	assert_int_equal(events(rig_driver(0, 0)), 0);
}

static void consumer_index_may_wrap_at_16_bits(void **state)
{
	for (u32 i = 0; i < BIT(16) + 3; i++) {
		assert_true(post(MLX5_CQE_REQ, 0));
		assert_non_null(rig_next_cqe(&cq));
		store_be(cq.doorbell_record, 4, (u16)cq.consumed);
	}
	full_queue_overruns_for_good(state);
}

/* The ring has 128-byte entries. */
static int resize(u8 log_size, const u8 *page, u8 offset)
{
	u8 *context = start_modify(1, 7);

	SET(cqc, context, log_cq_size, log_size);
	SET(cqc, context, cqe_sz, 1);
	SET(cqc, context, page_offset, offset);
	rig_list_pages(AT(modify_cq_in, rig.in, pas), page, 1);
	return rig_execute(cq.fn);
}

static void resizing_marks_the_old_ring(void **state)
{
	const u8 *page = rig_alloc(1);

	for (u8 i = 0; i < 5; i++)
		post(MLX5_CQE_REQ, i);
	rig_next_cqe(&cq);
	assert_int_equal(resize(2, page, 0), STATUS_BAD_SIZE);
	assert_int_equal(resize(6, page, 0), STATUS_BAD_PARAMETER);
	assert_int_equal(resize(4, page, 2), STATUS_BAD_PARAMETER);
	assert_int_equal(resize(4, page, 0), STATUS_OK);

	for (u8 i = 1; i < 5; i++)
		assert_int_equal(*rig_next_cqe(&cq), i);
	expect_cqe(&cq, MLX5_CQE_RESIZE_CQ);
	post(MLX5_CQE_REQ, 77);
	assert_null(rig_next_cqe(&cq));
	assert_int_equal(page[6 * 128 + 64], 77);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CQ_TEST(arming_gives_one_event),
		RDMA_TEST(solicited_arming_waits_for_the_bit_or_an_error),
		CQ_TEST(moderation_waits_for_time_or_count),
		CQ_TEST(full_queue_overruns_for_good),
		CQ_TEST(consumer_index_may_wrap_at_16_bits),
		CQ_TEST(resizing_marks_the_old_ring),
	};

	return cmocka_run_group_tests_name("cq", tests, NULL, NULL);
}
