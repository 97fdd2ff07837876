// SPDX-License-Identifier: GPL-2.0
/* Counters and counter sets, on a card whose values the test chooses. */
#include <linux/fs.h>
#include <rdma/ib_counters.h>

#include "helpers.h"

#define SETS 3
#define PORT 2

/* @bound has the handle of each QP's set, by the QP's number; handles start at 1. */
struct counter_fake {
	struct ib_device ibdev;
	u64 link, port_errors, set_errors[SETS + 1];
	int link_error, set_error, bind_error;
	unsigned int questions;
	unsigned long sets;
	u8 bound[1024];
};

static struct counter_fake *to_fake(struct ib_device *ibdev)
{
	return container_of(ibdev, struct counter_fake, ibdev);
}

static int read_link(struct ib_device *ibdev, u32 port, const struct ib_counter_group *group,
		     u64 *values)
{
	to_fake(ibdev)->questions++;
	memset64(values, port == PORT ? to_fake(ibdev)->link : 0, group->num_counters);
	return to_fake(ibdev)->link_error;
}

static int read_queues(struct ib_device *ibdev, u32 port, const struct ib_counter_group *group,
		       u64 *values)
{
	to_fake(ibdev)->questions++;
	values[0] = port == PORT ? to_fake(ibdev)->port_errors : 0;
	return 0;
}

static int alloc_set(struct ib_device *ibdev, struct ib_counter_set *set)
{
	set->handle = ffz(to_fake(ibdev)->sets | 1);
	if (set->handle > SETS)
		return -ENOSPC;
	to_fake(ibdev)->sets |= BIT(set->handle);
	to_fake(ibdev)->set_errors[set->handle] = 0;
	return 0;
}

static void free_set(struct ib_device *ibdev, const struct ib_counter_set *set)
{
	to_fake(ibdev)->sets &= ~BIT(set->handle);
}

static int read_set(struct ib_device *ibdev, const struct ib_counter_set *set, u64 *values)
{
	values[0] = to_fake(ibdev)->set_errors[set->handle];
	return to_fake(ibdev)->set_error;
}

static int bind_qp(struct ib_qp *qp, const struct ib_counter_set *set)
{
	struct counter_fake *fake = to_fake(qp->object.res.ibdev);

	if (!fake->bind_error)
		fake->bound[qp->number] = set ? set->handle : 0;
	return fake->bind_error;
}

static const struct ib_counter link_counters[] = {
	{ "standard", true },
	{ "narrow", false, 4 },
	{ "wide" },
};

static const struct ib_counter queue_counters[] = { { "errors" } };
static const struct ib_counter_group link_group = { "link", link_counters, 3, read_link };
static const struct ib_counter_group queue_group = { "queue", queue_counters, 1, read_queues };
static const struct ib_counter_group *const groups[] = { &link_group, &queue_group };

static const struct ib_counter_ops fake_ops = {
	.groups = groups,
	.num_groups = ARRAY_SIZE(groups),
	.qp_group = &queue_group,
	.alloc_set = alloc_set,
	.free_set = free_set,
	.read_set = read_set,
	.bind_qp = bind_qp,
};

static ssize_t set_lifespan(struct kunit *test, struct counter_fake *fake, const char *text)
{
	struct file *file;
	char path[128];
	loff_t pos = 0;
	ssize_t len;

	snprintf(path, sizeof(path), "/sys/class/infiniband/%s/ports/%d/hw_counters/lifespan",
		 fake->ibdev.name, PORT);
	file = filp_open(path, O_WRONLY, 0);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, file);
	len = kernel_write(file, text, strlen(text), &pos);
	filp_close(file, NULL);
	return len;
}

static int create(struct kunit *test)
{
	struct counter_fake *fake = fake_device(test, sizeof(*fake), PORT);

	fake->ibdev.counters = &fake_ops;
	fake_register(test, &fake->ibdev);
	KUNIT_ASSERT_GT(test, set_lifespan(test, fake, "0"), 0);
	test->priv = fake;
	return 0;
}

static struct sk_buff *about_port(struct kunit *test, int command, int flags, u32 port)
{
	struct sk_buff *request = nldev_request(test, command, flags, test->priv);

	nla_put_u32(request, RDMA_NLDEV_ATTR_PORT_INDEX, port);
	return request;
}

static struct sk_buff *about_qps(struct kunit *test, int command, int flags)
{
	struct sk_buff *request = about_port(test, command, flags, PORT);

	nla_put_u32(request, RDMA_NLDEV_ATTR_STAT_RES, RDMA_NLDEV_ATTR_RES_QP);
	return request;
}

static s64 value_in(const struct nlmsghdr *reply, const char *name)
{
	return named_value(nlmsg_find_attr(reply, 0, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS),
			   RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME, name,
			   RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE);
}

static s64 port_value(struct kunit *test, const char *name)
{
	return value_in(reply_to(test, about_port(test, RDMA_NLDEV_CMD_STAT_GET, 0, PORT)), name);
}

static struct sk_buff *about_set(struct kunit *test, s64 id)
{
	struct sk_buff *request = about_qps(test, RDMA_NLDEV_CMD_STAT_GET, 0);

	nla_put_u32(request, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, id);
	return request;
}

/* An @id of -1 is left out. */
static struct sk_buff *order(struct kunit *test, int command, u32 qp, s64 id)
{
	struct sk_buff *request = about_qps(test, command, 0);

	nla_put_u32(request, RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_MANUAL);
	nla_put_u32(request, RDMA_NLDEV_ATTR_RES_LQPN, qp);
	if (id >= 0)
		nla_put_u32(request, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, id);
	return request;
}

static s64 bind(struct kunit *test, u32 qp, s64 id)
{
	return reply_value(reply_to(test, order(test, RDMA_NLDEV_CMD_STAT_SET, qp, id)),
			   RDMA_NLDEV_ATTR_STAT_COUNTER_ID);
}

static struct sk_buff *auto_mode(struct kunit *test, u32 criteria)
{
	struct sk_buff *request = about_qps(test, RDMA_NLDEV_CMD_STAT_SET, 0);

	nla_put_u32(request, RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_AUTO);
	nla_put_u32(request, RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK, criteria);
	return request;
}

static struct fake_qp *start_qp(struct kunit *test, u32 number, enum ib_qp_type type)
{
	struct fake_qp *qp = fake_qp(test, test->priv, number, type, NULL);

	mutex_init(&qp->qp.lock);
	guard(mutex)(&qp->qp.lock);
	ib_counters_auto_bind(&qp->qp, PORT);
	qp->qp.port = PORT;
	return qp;
}

static void narrow_counters_stick_at_their_maximum(struct kunit *test)
{
	struct counter_fake *fake = test->priv;

	fake->link = 14;
	KUNIT_EXPECT_EQ(test, port_value(test, "narrow"), 14);
	fake->link = BIT_ULL(40);
	KUNIT_EXPECT_EQ(test, port_value(test, "narrow"), 15);
	KUNIT_EXPECT_EQ(test, port_value(test, "wide"), BIT_ULL(40));
	KUNIT_EXPECT_EQ(test, port_value(test, "standard"), -1);
}

static void values_last_for_the_lifespan(struct kunit *test)
{
	struct counter_fake *fake = test->priv;

	KUNIT_EXPECT_EQ(test, set_lifespan(test, fake, "10001"), -EINVAL);
	KUNIT_EXPECT_EQ(test, set_lifespan(test, fake, "-1"), -EINVAL);
	KUNIT_ASSERT_GT(test, set_lifespan(test, fake, "10000\n"), 0);
	KUNIT_EXPECT_EQ(test, port_value(test, "wide"), 0);
	fake->link = 5;
	KUNIT_EXPECT_EQ(test, port_value(test, "wide"), 0);
	KUNIT_EXPECT_EQ(test, fake->questions, ARRAY_SIZE(groups));

	/* A shorter lifespan holds for what was read before, too. */
	KUNIT_ASSERT_GT(test, set_lifespan(test, fake, "0"), 0);
	KUNIT_EXPECT_EQ(test, port_value(test, "wide"), 5);
}

static void a_refused_group_costs_no_other(struct kunit *test)
{
	struct counter_fake *fake = test->priv;

	fake->port_errors = 3;
	fake->link_error = -EIO;
	KUNIT_EXPECT_EQ(test, port_value(test, "wide"), -1);
	KUNIT_EXPECT_EQ(test, port_value(test, "errors"), 3);
	fake->link_error = 0;
	KUNIT_EXPECT_EQ(test, port_value(test, "wide"), 0);
}

static void the_port_keeps_what_its_sets_count(struct kunit *test)
{
	struct counter_fake *fake = test->priv;
	struct fake_qp *first = start_qp(test, 1, IB_QPT_RC);
	s64 id = bind(test, 1, -1);

	start_qp(test, 2, IB_QPT_UD);
	KUNIT_EXPECT_EQ(test, bind(test, 2, id), id);
	KUNIT_EXPECT_EQ(test, fake->bound[2], fake->bound[1]);
	fake->port_errors = 100;
	fake->set_errors[fake->bound[1]] = 5;
	KUNIT_EXPECT_EQ(test, value_in(reply_to(test, about_set(test, id)), "errors"), 5);
	KUNIT_EXPECT_EQ(test, port_value(test, "errors"), 105);
	KUNIT_EXPECT_EQ(test,
			value_in(reply_to(test, about_port(test, RDMA_NLDEV_CMD_STAT_GET, 0, 1)),
				 "errors"),
			0);

	reply_to(test, order(test, RDMA_NLDEV_CMD_STAT_DEL, 2, id));
	KUNIT_EXPECT_EQ(test, fake->bound[2], 0);
	fake->set_errors[fake->bound[1]] = 7;
	fake_destroy(test, &first->qp.object.res);
	KUNIT_EXPECT_EQ(test, fake->sets, 0);
	KUNIT_EXPECT_EQ(test, port_value(test, "errors"), 107);
	expect_refusal(test, about_set(test, id), -ENOENT);
}

static void a_set_that_cannot_be_read_makes_no_sum_fall(struct kunit *test)
{
	struct counter_fake *fake = test->priv;
	struct fake_qp *qp = start_qp(test, 1, IB_QPT_RC);

	bind(test, 1, -1);
	fake->set_errors[fake->bound[1]] = 5;
	KUNIT_EXPECT_EQ(test, port_value(test, "errors"), 5);
	fake->set_errors[fake->bound[1]] = 0;
	fake->set_error = -EIO;
	KUNIT_EXPECT_EQ(test, port_value(test, "errors"), -1);
	fake_destroy(test, &qp->qp.object.res);
	KUNIT_EXPECT_EQ(test, port_value(test, "errors"), 5);
}

static void qps_of_one_type_share_a_set(struct kunit *test)
{
	static const enum ib_qp_type types[] = {
		IB_QPT_RC, IB_QPT_UD, IB_QPT_RC, IB_QPT_UC, IB_QPT_XRC_INI,
	};
	static const u8 handles[10] = { 1, 2, 1, 3 };
	struct counter_fake *fake = test->priv;
	const struct nlmsghdr *mode;

	start_qp(test, 9, IB_QPT_RC);
	reply_to(test, auto_mode(test, RDMA_COUNTER_MASK_QP_TYPE));
	mode = reply_to(test, about_qps(test, RDMA_NLDEV_CMD_STAT_GET, 0));
	KUNIT_EXPECT_EQ(test, reply_value(mode, RDMA_NLDEV_ATTR_STAT_MODE), RDMA_COUNTER_MODE_AUTO);
	for (u32 i = 0; i < ARRAY_SIZE(types); i++)
		start_qp(test, i, types[i]);

	/* The last finds the card out of sets, and the one that came before stays as it was. */
	KUNIT_EXPECT_MEMEQ(test, fake->bound, handles, sizeof(handles));
	expect_refusal(test, auto_mode(test, RDMA_COUNTER_MASK_PID), -EBUSY);
	expect_refusal(test, order(test, RDMA_NLDEV_CMD_STAT_SET, 9, -1), -EINVAL);

	reply_to(test, auto_mode(test, 0));
	start_qp(test, 5, IB_QPT_RC);
	KUNIT_EXPECT_MEMEQ(test, fake->bound, handles, sizeof(handles));
}

static void a_refused_order_changes_nothing(struct kunit *test)
{
	struct counter_fake *fake = test->priv;
	s64 id;

	start_qp(test, 1, IB_QPT_RC);
	start_qp(test, 2, IB_QPT_RC)->qp.port = 1;
	expect_refusal(test, order(test, RDMA_NLDEV_CMD_STAT_SET, 2, -1), -EINVAL);
	expect_refusal(test, order(test, RDMA_NLDEV_CMD_STAT_SET, 3, -1), -ENOENT);
	expect_refusal(test, order(test, RDMA_NLDEV_CMD_STAT_SET, 1, 50), -ENOENT);
	expect_refusal(test, order(test, RDMA_NLDEV_CMD_STAT_DEL, 1, 0), -EINVAL);
	expect_refusal(test, auto_mode(test, BIT(2)), -EINVAL);
	expect_refusal(test, about_qps(test, RDMA_NLDEV_CMD_STAT_SET, 0), -EINVAL);
	expect_refusal(test, about_port(test, RDMA_NLDEV_CMD_STAT_GET, NLM_F_DUMP, PORT), -EINVAL);
	expect_refusal(test, nldev_request(test, RDMA_NLDEV_CMD_STAT_GET, 0, test->priv), -EINVAL);
	fake->bind_error = -EBUSY;
	expect_refusal(test, order(test, RDMA_NLDEV_CMD_STAT_SET, 1, -1), -EBUSY);
	KUNIT_EXPECT_EQ(test, fake->sets, 0);

	fake->bind_error = 0;
	id = bind(test, 1, -1);
	expect_refusal(test, order(test, RDMA_NLDEV_CMD_STAT_SET, 1, -1), -EINVAL);
	expect_refusal(test, order(test, RDMA_NLDEV_CMD_STAT_DEL, 1, id + 1), -EINVAL);
	fake->bind_error = -EIO;
	expect_refusal(test, order(test, RDMA_NLDEV_CMD_STAT_DEL, 1, id), -EIO);
	KUNIT_EXPECT_EQ(test, value_in(reply_to(test, about_set(test, id)), "errors"), 0);
}

static void check_qps(struct kunit *test, const struct nlmsghdr *reply, void *data)
{
	const struct nlattr *set =
		nla_data(nlmsg_find_attr(reply, 0, RDMA_NLDEV_ATTR_STAT_COUNTER));
	const struct nlattr *entry, *qps = nla_find_nested(set, RDMA_NLDEV_ATTR_RES_QP);
	u32 *next = data;
	int left;

	nla_for_each_nested(entry, qps, left)
		KUNIT_ASSERT_EQ(test, nested_value(entry, RDMA_NLDEV_ATTR_RES_LQPN), (*next)++);
}

static void a_large_set_takes_several_messages(struct kunit *test)
{
	struct counter_fake *fake = test->priv;
	const u32 count = ARRAY_SIZE(fake->bound);
	struct answer answer;
	u32 next = 0;

	reply_to(test, auto_mode(test, RDMA_COUNTER_MASK_QP_TYPE | RDMA_COUNTER_MASK_PID));
	for (u32 i = 0; i < count; i++)
		start_qp(test, i, i < count - 1 ? IB_QPT_RC : IB_QPT_UD);
	answer = ask_each(test, NETLINK_RDMA, about_qps(test, RDMA_NLDEV_CMD_STAT_GET, NLM_F_DUMP),
			  check_qps, &next);
	KUNIT_EXPECT_EQ(test, answer.err, 0);
	KUNIT_EXPECT_GT(test, answer.count, 2);
	KUNIT_EXPECT_EQ(test, next, count);
	expect_refusal(test, about_set(test, 0), -EMSGSIZE);
}

static struct kunit_case counter_cases[] = {
	KUNIT_CASE(narrow_counters_stick_at_their_maximum),
	KUNIT_CASE(values_last_for_the_lifespan),
	KUNIT_CASE(a_refused_group_costs_no_other),
	KUNIT_CASE(the_port_keeps_what_its_sets_count),
	KUNIT_CASE(a_set_that_cannot_be_read_makes_no_sum_fall),
	KUNIT_CASE(qps_of_one_type_share_a_set),
	KUNIT_CASE(a_refused_order_changes_nothing),
	KUNIT_CASE(a_large_set_takes_several_messages),
	{},
};

static struct kunit_suite counter_suite = {
	.name = "ib_counters",
	.init = create,
	.test_cases = counter_cases,
};

kunit_test_suite(counter_suite);
