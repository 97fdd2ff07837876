// SPDX-License-Identifier: GPL-2.0
/* Resource tracking, as netlink shows it. */
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/prandom.h>
#include <linux/vmalloc.h>

#include "helpers.h"

static unsigned int dump_size = 3000;
module_param(dump_size, uint, 0444);
MODULE_PARM_DESC(dump_size, "How many objects the large dump has");

static struct ib_device *create(struct kunit *test)
{
	struct ib_device *ibdev = fake_device(test, sizeof(*ibdev), 2);

	fake_register(test, ibdev);
	return ibdev;
}

static void *show(struct kunit *test, struct ib_device *ibdev, enum ib_resource_type type,
		  size_t size, const char *owner)
{
	struct ib_object *object = kunit_kzalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, object);
	fake_show(test, &object->res, ibdev, type, owner);
	return object;
}

static s64 count_of(struct kunit *test, struct ib_device *ibdev, const char *name)
{
	const struct nlmsghdr *reply =
		reply_to(test, nldev_request(test, RDMA_NLDEV_CMD_RES_GET, 0, ibdev));

	return named_value(nlmsg_find_attr(reply, 0, RDMA_NLDEV_ATTR_RES_SUMMARY),
			   RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME, name,
			   RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR);
}

static struct sk_buff *about(struct kunit *test, struct ib_device *ibdev, int command, int attr,
			     u32 number)
{
	struct sk_buff *request = nldev_request(test, command, 0, ibdev);

	nla_put_u32(request, attr, number);
	return request;
}

static struct sk_buff *about_pd(struct kunit *test, struct ib_device *ibdev, u32 id)
{
	return about(test, ibdev, RDMA_NLDEV_CMD_RES_PD_GET, RDMA_NLDEV_ATTR_RES_PDN, id);
}

static struct sk_buff *about_qp(struct kunit *test, struct ib_device *ibdev, u32 number)
{
	return about(test, ibdev, RDMA_NLDEV_CMD_RES_QP_GET, RDMA_NLDEV_ATTR_RES_LQPN, number);
}

static void only_what_is_shown_counts(struct kunit *test)
{
	struct ib_device *ibdev = create(test), *other = create(test);
	struct ib_pd *pd = show(test, ibdev, IB_RES_PD, sizeof(*pd), NULL);

	show(test, ibdev, IB_RES_PD, sizeof(*pd), NULL);
	show(test, ibdev, IB_RES_CQ, sizeof(struct ib_cq), NULL);
	KUNIT_EXPECT_EQ(test, count_of(test, ibdev, "pd"), 2);
	KUNIT_EXPECT_EQ(test, count_of(test, ibdev, "cq"), 1);
	KUNIT_EXPECT_EQ(test, count_of(test, ibdev, "cm_id"), 0);
	KUNIT_EXPECT_EQ(test, count_of(test, other, "pd"), 0);

	ib_resource_hide(&pd->object.res);
	KUNIT_EXPECT_EQ(test, count_of(test, ibdev, "pd"), 1);
	expect_refusal(test, about_pd(test, ibdev, pd->object.res.id), -ENOENT);
	ib_resource_show(&pd->object.res);
	KUNIT_EXPECT_EQ(test, count_of(test, ibdev, "pd"), 2);
}

static void an_id_is_not_soon_used_again(struct kunit *test)
{
	struct ib_device *ibdev = create(test);
	struct ib_pd *first = show(test, ibdev, IB_RES_PD, sizeof(*first), NULL), *second;

	fake_destroy(test, &first->object.res);
	second = show(test, ibdev, IB_RES_PD, sizeof(*second), NULL);
	KUNIT_EXPECT_NE(test, first->object.res.id, second->object.res.id);
}

static void the_owner_is_a_process_or_a_module(struct kunit *test)
{
	struct ib_device *ibdev = create(test);
	struct ib_pd *ours = show(test, ibdev, IB_RES_PD, sizeof(*ours), NULL);
	struct ib_pd *kernels = show(test, ibdev, IB_RES_PD, sizeof(*kernels), "a_module");
	const struct nlmsghdr *reply = reply_to(test, about_pd(test, ibdev, ours->object.res.id));
	const struct nlattr *name;

	KUNIT_EXPECT_EQ(test, reply_value(reply, RDMA_NLDEV_ATTR_RES_PID), current->tgid);
	KUNIT_EXPECT_NULL(test, nlmsg_find_attr(reply, 0, RDMA_NLDEV_ATTR_RES_KERN_NAME));

	reply = reply_to(test, about_pd(test, ibdev, kernels->object.res.id));
	name = nlmsg_find_attr(reply, 0, RDMA_NLDEV_ATTR_RES_KERN_NAME);
	KUNIT_ASSERT_NOT_NULL(test, name);
	KUNIT_EXPECT_STREQ(test, nla_data(name), "a_module");
	KUNIT_EXPECT_EQ(test, reply_value(reply, RDMA_NLDEV_ATTR_RES_PID), -1);
}

/* The one QP that a dump of @port has, or 0 for none */
static s64 qp_on_port(struct kunit *test, struct ib_device *ibdev, u32 port)
{
	struct sk_buff *request = nldev_request(test, RDMA_NLDEV_CMD_RES_QP_GET, NLM_F_DUMP, ibdev);
	const struct nlattr *table;
	struct answer answer;

	nla_put_u32(request, RDMA_NLDEV_ATTR_PORT_INDEX, port);
	answer = ask(test, request);
	KUNIT_EXPECT_EQ(test, answer.err, 0);
	if (!answer.count)
		return 0;
	table = nlmsg_find_attr(answer.reply, 0, RDMA_NLDEV_ATTR_RES_QP);
	KUNIT_EXPECT_EQ(test, nla_len(table), ((struct nlattr *)nla_data(table))->nla_len);
	return nested_value(nla_data(table), RDMA_NLDEV_ATTR_RES_LQPN);
}

static void a_qp_shows_on_its_port(struct kunit *test)
{
	struct ib_device *ibdev = create(test);
	struct fake_qp *qp = fake_qp(test, ibdev, 77, IB_QPT_RC, NULL);
	const struct nlmsghdr *reply;

	fake_qp(test, ibdev, 76, IB_QPT_RC, NULL);
	qp->status = (struct ib_qp_attr){ .state = IB_QPS_RTS, .port = 2, .dest_qpn = 9 };
	KUNIT_EXPECT_EQ(test, qp_on_port(test, ibdev, 1), 0);
	KUNIT_EXPECT_EQ(test, qp_on_port(test, ibdev, 2), 77);
	reply = reply_to(test, about_qp(test, ibdev, 77));
	KUNIT_EXPECT_EQ(test, reply_value(reply, RDMA_NLDEV_ATTR_RES_STATE), IB_QPS_RTS);
	KUNIT_EXPECT_EQ(test, reply_value(reply, RDMA_NLDEV_ATTR_RES_RQPN), 9);

	/* Its owner shows even when the card does not answer. */
	qp->error = -EIO;
	reply = reply_to(test, about_qp(test, ibdev, 77));
	KUNIT_EXPECT_GE(test, reply_value(reply, RDMA_NLDEV_ATTR_RES_STATE), IB_QPS_COUNT);
	KUNIT_EXPECT_EQ(test, reply_value(reply, RDMA_NLDEV_ATTR_RES_PID), current->tgid);
}

static void an_srq_lists_its_qps_in_runs(struct kunit *test)
{
	struct ib_device *ibdev = create(test);
	struct ib_srq *srq = show(test, ibdev, IB_RES_SRQ, sizeof(*srq), NULL);
	struct ib_srq *other = show(test, ibdev, IB_RES_SRQ, sizeof(*other), NULL);
	const struct nlattr *table, *entry;
	int left;

	for (u32 number = 10; number <= 14; number++)
		fake_qp(test, ibdev, number, IB_QPT_RC, number == 13 ? other : srq);
	table = nlmsg_find_attr(reply_to(test, about(test, ibdev, RDMA_NLDEV_CMD_RES_SRQ_GET,
						     RDMA_NLDEV_ATTR_RES_SRQN, srq->object.res.id)),
				0, RDMA_NLDEV_ATTR_RES_QP);
	KUNIT_ASSERT_NOT_NULL(test, table);
	entry = nla_data(table);
	left = nla_len(table);
	KUNIT_EXPECT_EQ(test, nested_value(entry, RDMA_NLDEV_ATTR_MIN_RANGE), 10);
	KUNIT_EXPECT_EQ(test, nested_value(entry, RDMA_NLDEV_ATTR_MAX_RANGE), 12);
	entry = nla_next(entry, &left);
	KUNIT_ASSERT_EQ(test, left, entry->nla_len);
	KUNIT_EXPECT_EQ(test, nested_value(entry, RDMA_NLDEV_ATTR_RES_LQPN), 14);
}

static void each_refusal_is_explained(struct kunit *test)
{
	struct ib_device *ibdev = create(test);
	struct sk_buff *request;

	fake_qp(test, ibdev, 77, IB_QPT_RC, NULL);
	expect_refusal(test, about_qp(test, ibdev, 76), -ENOENT);
	expect_refusal(test, about_qp(test, NULL, 77), -EINVAL);
	expect_refusal(test, nldev_request(test, RDMA_NLDEV_CMD_RES_QP_GET, 0, ibdev), -EINVAL);
	expect_refusal(test, nldev_request(test, RDMA_NLDEV_CMD_RES_MR_GET, NLM_F_DUMP, NULL),
		       -EINVAL);
	for (u32 port = 0; port <= 3; port++) {
		request = about_qp(test, ibdev, 77);
		nla_put_u32(request, RDMA_NLDEV_ATTR_PORT_INDEX, port);
		expect_refusal(test, request, ib_port_is_valid(ibdev, port) ? -ENOENT : -EINVAL);
	}
}

/* Of @pds, the even ones stay, and another thread keeps replacing the odd ones. */
struct crowd {
	struct ib_device *ibdev;
	struct task_struct *churner;
	atomic_t replaced;
	s64 last_id;
	unsigned int stayers_seen;
	struct ib_pd *pds[];
};

static struct ib_pd *new_pd(struct ib_device *ibdev, const char *owner)
{
	struct ib_pd *pd = kzalloc(sizeof(*pd), GFP_KERNEL);

	if (!pd ||
	    ib_resource_add(&pd->object.res, ibdev, IB_RES_PD, NULL, task_tgid(current), owner)) {
		kfree(pd);
		return NULL;
	}
	ib_resource_show(&pd->object.res);
	return pd;
}

static void free_pd(struct ib_pd *pd)
{
	if (!pd)
		return;
	ib_resource_hide(&pd->object.res);
	ib_resource_remove(&pd->object.res);
	kfree(pd);
}

static int churn(void *data)
{
	struct crowd *crowd = data;
	struct rnd_state random;

	prandom_seed_state(&random, 1);
	while (!kthread_should_stop()) {
		struct ib_pd **pd = &crowd->pds[prandom_u32_state(&random) % (2 * dump_size) | 1];

		free_pd(*pd);
		*pd = new_pd(crowd->ibdev, "churner");
		/* Leave time for the dump. */
		if (atomic_inc_return(&crowd->replaced) >= dump_size)
			schedule_timeout_interruptible(1);
		cond_resched();
	}
	return 0;
}

static void free_crowd(void *data)
{
	struct crowd *crowd = data;

	if (!IS_ERR_OR_NULL(crowd->churner))
		kthread_stop(crowd->churner);
	for (u32 i = 0; i < 2 * dump_size; i++) {
		free_pd(crowd->pds[i]);
		cond_resched();
	}
	vfree(crowd);
}

static void check_part(struct kunit *test, const struct nlmsghdr *reply, void *data)
{
	const struct nlattr *entry, *table = nlmsg_find_attr(reply, 0, RDMA_NLDEV_ATTR_RES_PD);
	struct crowd *crowd = data;
	int left;

	nla_for_each_nested(entry, table, left) {
		s64 id = nested_value(entry, RDMA_NLDEV_ATTR_RES_PDN);

		KUNIT_ASSERT_GT(test, id, crowd->last_id);
		crowd->last_id = id;
		crowd->stayers_seen += !!nla_find_nested(entry, RDMA_NLDEV_ATTR_RES_PID);
	}
	/* However the threads are scheduled, something changes between two parts. */
	left = atomic_read(&crowd->replaced);
	while (atomic_read(&crowd->replaced) == left)
		schedule_timeout_uninterruptible(1);
}

static void a_dump_has_each_object_that_stays_once(struct kunit *test)
{
	struct ib_device *ibdev = create(test);
	struct crowd *crowd = vzalloc(struct_size(crowd, pds, 2 * dump_size));
	struct answer answer;

	KUNIT_ASSERT_NOT_NULL(test, crowd);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_crowd, crowd), 0);
	crowd->ibdev = ibdev;
	crowd->last_id = -1;
	for (u32 i = 0; i < 2 * dump_size; i++) {
		crowd->pds[i] = new_pd(ibdev, i % 2 ? "churner" : NULL);
		cond_resched();
	}
	KUNIT_ASSERT_EQ(test, count_of(test, ibdev, "pd"), 2 * dump_size);
	crowd->churner = kthread_run(churn, crowd, "kunit_churner");
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, crowd->churner);

	answer = ask_each(test, NETLINK_RDMA,
			  nldev_request(test, RDMA_NLDEV_CMD_RES_PD_GET, NLM_F_DUMP, ibdev),
			  check_part, crowd);
	KUNIT_EXPECT_EQ(test, answer.err, 0);
	KUNIT_EXPECT_GT(test, answer.count, 1);
	KUNIT_EXPECT_EQ(test, crowd->stayers_seen, dump_size);
}

static void a_stalled_dump_keeps_nothing(struct kunit *test)
{
	struct ib_device *ibdev = create(test);
	struct socket *sock = client_open(test, NETLINK_RDMA);
	const struct nlmsghdr *nlh;
	struct ib_pd **pds = kunit_kcalloc(test, 500, sizeof(*pds), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, pds);
	for (int i = 0; i < 500; i++)
		pds[i] = new_pd(ibdev, NULL);
	request_send(test, sock, nldev_request(test, RDMA_NLDEV_CMD_RES_PD_GET, NLM_F_DUMP, ibdev));
	for (int i = 0; i < 500; i++)
		free_pd(pds[i]);
	fake_unregister(test, ibdev);

	do {
		nlh = client_next(test, sock);
		KUNIT_ASSERT_NOT_NULL(test, nlh);
	} while (nlh->nlmsg_type != NLMSG_DONE);
	KUNIT_EXPECT_EQ(test, *(int *)nlmsg_data(nlh), -EINVAL);
}

static struct kunit_case resource_cases[] = {
	KUNIT_CASE(only_what_is_shown_counts),
	KUNIT_CASE(an_id_is_not_soon_used_again),
	KUNIT_CASE(the_owner_is_a_process_or_a_module),
	KUNIT_CASE(a_qp_shows_on_its_port),
	KUNIT_CASE(an_srq_lists_its_qps_in_runs),
	KUNIT_CASE(each_refusal_is_explained),
	KUNIT_CASE_SLOW(a_dump_has_each_object_that_stays_once),
	KUNIT_CASE(a_stalled_dump_keeps_nothing),
	{},
};

static struct kunit_suite resource_suite = { .name = "ib_resource", .test_cases = resource_cases };

kunit_test_suite(resource_suite);
