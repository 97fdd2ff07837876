// SPDX-License-Identifier: GPL-2.0
/* The protocol's state machine: the courses that a connection takes, and what holds everywhere. */
#include <compat/module.h>
#include <kunit/test.h>

#include "../state.h"

/* An input, and the message and the event that it must cause */
struct turn {
	enum cm_input input;
	enum cm_message send;
	enum ib_cm_event event;
};

#define MAX_TURNS 4

static const struct course {
	const char *name;
	enum cm_state from, to;
	int count;
	struct turn turns[MAX_TURNS];
} courses[] = {
	{ "active side connects",
	  CM_IDLE,
	  CM_ESTABLISHED,
	  3,
	  { { CM_CONNECT, CM_REQ }, { CM_RECV_REP, 0, IB_CM_EVENT_REP }, { CM_READY, CM_RTU } } },
	{ "passive side connects",
	  CM_IDLE,
	  CM_ESTABLISHED,
	  3,
	  { { CM_RECV_REQ }, { CM_ACCEPT, CM_REP }, { CM_RECV_RTU, 0, IB_CM_EVENT_ESTABLISHED } } },
	{ "a packet overtakes the RTU",
	  CM_REP_SENT,
	  CM_ESTABLISHED,
	  2,
	  { { CM_COMM_EST, 0, IB_CM_EVENT_ESTABLISHED }, { CM_RECV_RTU } } },
	{ "a slow owner's REQ gets an MRA",
	  CM_REQ_RCVD,
	  CM_REQ_RCVD,
	  1,
	  { { CM_RECV_REQ, CM_MRA } } },
	{ "a slow owner's REP gets an MRA",
	  CM_REP_RCVD,
	  CM_REP_RCVD,
	  1,
	  { { CM_RECV_REP, CM_MRA } } },
	{ "the REP is lost", CM_REP_SENT, CM_REP_SENT, 1, { { CM_RECV_REQ, CM_REP } } },
	{ "the RTU is lost", CM_ESTABLISHED, CM_ESTABLISHED, 1, { { CM_RECV_REP, CM_RTU } } },
	{ "the REJ is lost",
	  CM_REQ_RCVD,
	  CM_CLOSED,
	  2,
	  { { CM_REJECT, CM_REJ }, { CM_RECV_REQ, CM_REJ } } },
	{ "the REQ goes unanswered",
	  CM_REQ_SENT,
	  CM_CLOSED,
	  1,
	  { { CM_TIMEOUT, CM_REJ, IB_CM_EVENT_TIMEOUT } } },
	{ "we disconnect",
	  CM_ESTABLISHED,
	  CM_CLOSED,
	  3,
	  { { CM_DISCONNECT, CM_DREQ },
	    { CM_RECV_DREP, 0, IB_CM_EVENT_DISCONNECTED },
	    { CM_TIMEOUT, 0, IB_CM_EVENT_TIMEWAIT_EXIT } } },
	{ "the DREP waits for the owner",
	  CM_ESTABLISHED,
	  CM_TIMEWAIT,
	  4,
	  { { CM_RECV_DREQ, 0, IB_CM_EVENT_DISCONNECTED },
	    { CM_RECV_DREQ },
	    { CM_DISCONNECT, CM_DREP },
	    { CM_RECV_DREQ, CM_DREP } } },
	{ "two DREQs cross",
	  CM_ESTABLISHED,
	  CM_TIMEWAIT,
	  3,
	  { { CM_DISCONNECT, CM_DREQ },
	    { CM_RECV_DREQ, CM_DREP, IB_CM_EVENT_DISCONNECTED },
	    { CM_RECV_DREP } } },
	{ "a DREQ overtakes the RTU",
	  CM_REP_SENT,
	  CM_CLOSED,
	  2,
	  { { CM_RECV_DREQ, 0, IB_CM_EVENT_DISCONNECTED }, { CM_CLOSE, CM_DREP } } },
	{ "closing keeps the DREQ going",
	  CM_ESTABLISHED,
	  CM_DREQ_SENT,
	  2,
	  { { CM_CLOSE, CM_DREQ }, { CM_CLOSE } } },
	{ "the DREQ goes unanswered",
	  CM_DREQ_SENT,
	  CM_TIMEWAIT,
	  1,
	  { { CM_TIMEOUT, 0, IB_CM_EVENT_DREQ_TIMEOUT } } },
	{ "a stale connection is ended",
	  CM_ESTABLISHED,
	  CM_DREQ_SENT,
	  1,
	  { { CM_STALE, CM_DREQ } } },
	{ "a REP with a stale QP is refused",
	  CM_REQ_SENT,
	  CM_CLOSED,
	  1,
	  { { CM_STALE, CM_REJ, IB_CM_EVENT_REJ } } },
	{ "a SIDR_REQ is answered",
	  CM_IDLE,
	  CM_CLOSED,
	  3,
	  { { CM_CONNECT_SIDR, CM_SIDR_REQ },
	    { CM_RECV_SIDR_REP, 0, IB_CM_EVENT_SIDR_REP },
	    { CM_RECV_SIDR_REP } } },
	{ "the SIDR_REP is lost",
	  CM_IDLE,
	  CM_CLOSED,
	  3,
	  { { CM_RECV_SIDR_REQ }, { CM_ACCEPT, CM_SIDR_REP }, { CM_RECV_SIDR_REQ, CM_SIDR_REP } } },
};

KUNIT_ARRAY_PARAM_DESC(course, courses, name);

static void course_is_followed(struct kunit *test)
{
	const struct course *course = test->param_value;
	enum cm_state state = course->from;

	for (int i = 0; i < course->count; i++) {
		const struct turn *turn = &course->turns[i];
		const struct cm_step ignored = { state };
		const struct cm_step *step = ib_cm_find_step(state, turn->input) ?: &ignored;

		KUNIT_EXPECT_EQ_MSG(test, step->send, turn->send, "in turn %d", i);
		KUNIT_EXPECT_EQ_MSG(test, step->event, turn->event, "in turn %d", i);
		state = step->next;
	}
	KUNIT_EXPECT_EQ(test, state, course->to);
}

/* rdma_cm keeps one bit for each event, and delivers the lowest first. */
static void expect_later_events(struct kunit *test, enum cm_state state, enum ib_cm_event last)
{
	for (int input = 0; input < CM_INPUTS; input++) {
		const struct cm_step *step = ib_cm_find_step(state, input);

		if (step && step->event)
			KUNIT_ASSERT_GT_MSG(test, step->event, last, "state %d, input %d", state,
					    input);
		if (step && step->next != state)
			expect_later_events(test, step->next, step->event ?: last);
		else if (step)
			KUNIT_EXPECT_EQ(test, step->event, IB_CM_EVENT_NONE);
	}
}

static void events_come_once_and_in_order(struct kunit *test)
{
	expect_later_events(test, CM_IDLE, IB_CM_EVENT_NONE);
}

/* Nothing is sent again without a message to send, and no wait lasts for ever. */
static void each_wait_starts_with_a_message_and_can_time_out(struct kunit *test)
{
	for (int state = 0; state < CM_STATES; state++) {
		if (cm_awaits_answer(state) || state == CM_TIMEWAIT)
			KUNIT_EXPECT_NOT_NULL(test, ib_cm_find_step(state, CM_TIMEOUT));
		for (int input = 0; input < CM_INPUTS; input++) {
			const struct cm_step *step = ib_cm_find_step(state, input);

			if (step && cm_awaits_answer(step->next))
				KUNIT_EXPECT_EQ(test, step->send && !step->is_repeat,
						step->next != state);
		}
	}
}

/* Only a DREQ outlives its id's owner, or its port. */
static void closing_leaves_at_most_a_dreq(struct kunit *test)
{
	for (int state = CM_REQ_SENT; state < CM_STATES; state++) {
		const struct cm_step *step = ib_cm_find_step(state, CM_CLOSE);
		enum cm_state next = step ? step->next : state;
		bool is_connected = state == CM_ESTABLISHED || state == CM_DREQ_SENT;

		KUNIT_EXPECT_EQ(test, next, is_connected ? CM_DREQ_SENT : CM_CLOSED);
	}
}

static struct kunit_case state_cases[] = {
	KUNIT_CASE_PARAM(course_is_followed, course_gen_params),
	KUNIT_CASE(events_come_once_and_in_order),
	KUNIT_CASE(each_wait_starts_with_a_message_and_can_time_out),
	KUNIT_CASE(closing_leaves_at_most_a_dreq),
	{},
};

static struct kunit_suite state_suite = {
	.name = "ib_cm_state",
	.test_cases = state_cases,
};

kunit_test_suite(state_suite);

MODULE_IMPORT_NS("EXPORTED_FOR_KUNIT_TESTING");
MODULE_DESCRIPTION("KUnit tests for ib_cm");
MODULE_LICENSE("GPL");
