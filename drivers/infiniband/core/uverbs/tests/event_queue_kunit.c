// SPDX-License-Identifier: GPL-2.0
/* What a full event queue keeps. */
#include <kunit/test.h>

#include "../event_queue.h"

#define LEN UVERBS_EVENT_QUEUE_LEN

static void add(struct uverbs_event_queue *queue, u32 type, u64 element)
{
	struct ib_uverbs_async_event_desc event = { .event_type = type, .element = element };

	uverbs_event_queue_add(queue, &event);
}

static int make_queue(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct uverbs_event_queue), GFP_KERNEL);
	return test->priv ? 0 : -ENOMEM;
}

static void repeats_are_kept_while_there_is_room(struct kunit *test)
{
	struct uverbs_event_queue *queue = test->priv;

	for (int i = 0; i < LEN; i++)
		add(queue, 20, 0);
	KUNIT_EXPECT_EQ(test, queue->count, LEN);
}

static void a_flood_cannot_push_out_a_lone_event(struct kunit *test)
{
	struct uverbs_event_queue *queue = test->priv;

	add(queue, 20, 0);
	add(queue, 9, 2);
	for (int i = 0; i < 3 * LEN; i++)
		add(queue, 9 + i % 2, 1);
	KUNIT_ASSERT_EQ(test, queue->count, LEN);
	KUNIT_EXPECT_EQ(test, queue->events[0].event_type, 20);
	KUNIT_EXPECT_EQ(test, queue->events[1].element, 2);
	KUNIT_EXPECT_EQ(test, queue->events[LEN - 2].event_type, 9);
	KUNIT_EXPECT_EQ(test, queue->events[LEN - 1].event_type, 10);
}

static void with_no_repeat_the_oldest_goes(struct kunit *test)
{
	struct uverbs_event_queue *queue = test->priv;

	for (int i = 0; i <= LEN; i++)
		add(queue, 9, i);
	KUNIT_ASSERT_EQ(test, queue->count, LEN);
	KUNIT_EXPECT_EQ(test, queue->events[0].element, 1);
	KUNIT_EXPECT_EQ(test, queue->events[LEN - 1].element, LEN);
}

static struct kunit_case event_queue_cases[] = {
	KUNIT_CASE(repeats_are_kept_while_there_is_room),
	KUNIT_CASE(a_flood_cannot_push_out_a_lone_event),
	KUNIT_CASE(with_no_repeat_the_oldest_goes),
	{},
};

static struct kunit_suite event_queue_suite = {
	.name = "uverbs_event_queue",
	.init = make_queue,
	.test_cases = event_queue_cases,
};

kunit_test_suite(event_queue_suite);

MODULE_DESCRIPTION("KUnit tests for ib_uverbs");
MODULE_LICENSE("GPL");
