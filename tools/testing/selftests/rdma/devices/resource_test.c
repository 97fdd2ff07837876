// SPDX-License-Identifier: GPL-2.0
/* Resource tracking with real objects. resources.sh covers what iproute2 makes of it. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "../lib/device.h"
#include "../lib/harness.h"
#include "../lib/model.h"
#include "../lib/nldev.h"
#include "../lib/process.h"
#include "../lib/text.h"
#include "../lib/wait.h"

static int64_t count_in(const struct nlmsghdr *reply, const char *name)
{
	return named_value(reply_attr(reply, RDMA_NLDEV_ATTR_RES_SUMMARY),
			   RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME, name,
			   RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR);
}

static const char *const kinds[] = { "pd", "cq", "qp", "cm_id", "mr", "ctx", "srq" };

/* The kernel's own objects */
static int64_t counts_at_start[ARRAY_SIZE(kinds)];

static const struct nlmsghdr *summary_of(struct ibv_context *ctx)
{
	struct message msg = nldev_about(ctx, RDMA_NLDEV_CMD_RES_GET, 0);

	return nldev_reply(&msg);
}

static void start_counting(struct ibv_context *ctx)
{
	const struct nlmsghdr *reply = summary_of(ctx);

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		counts_at_start[i] = strcmp(kinds[i], "ctx") ? count_in(reply, kinds[i]) : 0;
}

/* How far each count has grown, in the order of kinds[], as text */
static const char *counts_of(struct ibv_context *ctx)
{
	const struct nlmsghdr *reply = summary_of(ctx);
	const char *text = "";

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		text = format("%s %ld", text, count_in(reply, kinds[i]) - counts_at_start[i]);
	return text + 1;
}

/* An attribute of the last entry of a dump */
static int64_t last_value(struct ibv_context *ctx, int command, int table_type, int type)
{
	struct message msg = nldev_about(ctx, command, NLM_F_DUMP);
	const struct nlattr *table = reply_attr(nldev_reply(&msg), table_type), *last = NULL;

	while (next_entry(table, last))
		last = next_entry(table, last);
	assert_non_null(last);
	return attr_value(nested_attr(last, type));
}

#define LAST(ctx, kind, attr)                                                        \
	last_value(ctx, RDMA_NLDEV_CMD_RES_##kind##_GET, RDMA_NLDEV_ATTR_RES_##kind, \
		   RDMA_NLDEV_ATTR_RES_##attr)

static char memory[3000];

/* One of each kind. Closing the context frees them. */
static struct ibv_qp *make_objects(struct ibv_context *ctx, struct ibv_mr **mr)
{
	struct ibv_srq_init_attr srq = { .attr = { .max_wr = 1, .max_sge = 1 } };
	struct ibv_qp_init_attr init = { .qp_type = IBV_QPT_RC, .cap = { 1, 1, 1, 1 } };
	struct ibv_pd *pd = ibv_alloc_pd(ctx);
	struct ibv_qp *qp;

	assert_non_null(pd);
	*mr = ibv_reg_mr(pd, memory, sizeof(memory), IBV_ACCESS_LOCAL_WRITE);
	init.send_cq = ibv_create_cq(ctx, 100, NULL, NULL, 0);
	init.recv_cq = init.send_cq;
	init.srq = ibv_create_srq(pd, &srq);
	assert_true(*mr && init.send_cq && init.srq);
	qp = ibv_create_qp(pd, &init);
	assert_non_null(qp);
	return qp;
}

/* Of all devices */
static void add_qps(const struct nlmsghdr *reply, void *sum)
{
	*(int64_t *)sum += count_in(reply, "qp");
}

TEST(resources_are_counted_without_the_card)
{
	struct message dump = nldev_message(RDMA_NLDEV_CMD_RES_GET, NLM_F_DUMP);
	struct ibv_context *ctx = open_device("mlx5_3"), *other = open_device("mlx5_3");
	struct ibv_mr *mr;
	int64_t qps = 0;
	long commands;

	start_counting(ctx);
	nldev_ask_each(&dump, add_qps, &qps);
	qps = -qps;
	assert_string_equal(counts_of(ctx), "0 0 0 0 0 2 0");
	make_objects(ctx, &mr);
	make_objects(other, &mr);
	assert_int_equal(ibv_dereg_mr(mr), 0);

	commands = model_stat("commands");
	assert_string_equal(counts_of(ctx), "2 2 2 0 1 2 2");
	assert_int_equal(nldev_ask_each(&dump, add_qps, &qps).replies, 4);
	assert_int_equal(qps, 2);
	assert_int_equal(model_stat("commands"), commands);

	close_device(other);
	assert_string_equal(counts_of(ctx), "1 1 1 0 1 1 1");
}

TEST(resources_describe_their_objects)
{
	struct ibv_qp_attr to_init = { .qp_state = IBV_QPS_INIT, .port_num = 1 };
	struct ibv_context *ctx = open_device("mlx5_0");
	struct ibv_mr *mr;
	struct ibv_qp *qp = make_objects(ctx, &mr);
	int64_t pd = LAST(ctx, PD, PDN);

	assert_int_equal(LAST(ctx, PD, CTXN), LAST(ctx, CTX, CTXN));
	assert_int_equal(LAST(ctx, PD, USECNT), 3);
	assert_int_equal(LAST(ctx, CQ, CQE), qp->send_cq->cqe);
	assert_int_equal(LAST(ctx, MR, MRLEN), sizeof(memory));
	assert_int_equal(LAST(ctx, MR, RKEY), mr->rkey);
	assert_int_equal(LAST(ctx, MR, PDN), pd);
	assert_int_equal(LAST(ctx, SRQ, PDN), pd);
	assert_int_equal(LAST(ctx, QP, PDN), pd);
	assert_int_equal(LAST(ctx, QP, LQPN), qp->qp_num);
	assert_int_equal(LAST(ctx, QP, TYPE), IBV_QPT_RC);
	assert_int_equal(LAST(ctx, QP, STATE), IBV_QPS_RESET);
	assert_int_equal(ibv_modify_qp(qp, &to_init,
				       IBV_QP_STATE | IBV_QP_PORT | IBV_QP_PKEY_INDEX |
					       IBV_QP_ACCESS_FLAGS),
			 0);
	assert_int_equal(LAST(ctx, QP, STATE), IBV_QPS_INIT);

	/* An object whose destroy is refused stays listed. */
	assert_int_equal(ibv_dealloc_pd(qp->pd), EBUSY);
	assert_int_equal(LAST(ctx, PD, PDN), pd);
}

/* Reregistration makes the kernel use its UMR QP. */
TEST(resources_include_the_kernels)
{
	struct ibv_context *ctx = open_device("mlx5_0");
	struct message dump = nldev_about(ctx, RDMA_NLDEV_CMD_RES_QP_GET, NLM_F_DUMP);
	struct message bind = nldev_about_counters(ctx, RDMA_NLDEV_CMD_STAT_SET);
	const struct nlattr *table, *qp = NULL, *owner;
	struct ibv_mr *mr;

	make_objects(ctx, &mr);
	must(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, 0));
	table = reply_attr(nldev_reply(&dump), RDMA_NLDEV_ATTR_RES_QP);
	do {
		qp = next_entry(table, qp);
		assert_non_null(qp);
	} while (attr_value(nested_attr(qp, RDMA_NLDEV_ATTR_RES_TYPE)) != IBV_QPT_DRIVER);

	owner = nested_attr(qp, RDMA_NLDEV_ATTR_RES_KERN_NAME);
	assert_non_null(owner);
	assert_string_equal((const char *)(owner + 1), "mlx5_ib");
	assert_null(nested_attr(qp, RDMA_NLDEV_ATTR_RES_PID));
	assert_int_equal(attr_value(nested_attr(qp, RDMA_NLDEV_ATTR_RES_STATE)), IBV_QPS_RTS);

	nldev_put_u32(&bind, RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_MANUAL);
	nldev_put_u32(&bind, RDMA_NLDEV_ATTR_RES_LQPN,
		      attr_value(nested_attr(qp, RDMA_NLDEV_ATTR_RES_LQPN)));
	expect_refusal(&bind, EINVAL);
}

TEST(resources_keep_keys_from_other_users)
{
	struct ibv_context *ctx = open_device("mlx5_0");
	struct ibv_mr *mr;
	pid_t child;

	make_objects(ctx, &mr);
	child = fork();
	if (!child)
		_exit(setuid(1000) || LAST(ctx, MR, RKEY) != -1 || LAST(ctx, MR, LKEY) != -1 ||
		      LAST(ctx, MR, MRLEN) != sizeof(memory));
	expect_child_passes(child);
}

static void *alloc_pd(void *ctx)
{
	return ibv_alloc_pd(ctx);
}

TEST(resources_belong_to_the_process_and_not_the_thread)
{
	struct ibv_context *ctx = open_device("mlx5_0");
	pthread_t thread;

	assert_int_equal(pthread_create(&thread, NULL, alloc_pd, ctx), 0);
	pthread_join(thread, NULL);
	assert_int_equal(LAST(ctx, PD, PID), getpid());
}

/* It sees no pid for our PD, and 1 for its own. */
static int be_first_process(void *ctx)
{
	if (LAST(ctx, PD, PID) != -1 || !ibv_alloc_pd(ctx))
		return 1;
	return LAST(ctx, PD, PID) != 1;
}

TEST(resources_show_pids_of_the_readers_namespace)
{
	static char stack[1 << 18] __attribute__((__aligned__(16)));
	struct ibv_context *ctx = open_device("mlx5_0");
	siginfo_t info;
	pid_t child;

	assert_non_null(ibv_alloc_pd(ctx));
	child = clone(be_first_process, stack + sizeof(stack), CLONE_NEWPID | SIGCHLD, ctx);
	assert_int_equal(waitid(P_PID, child, &info, WEXITED | WNOWAIT), 0);
	assert_int_equal(LAST(ctx, PD, PID), child);

	/* Its PD lives on in the context that we share, but its pid is free for another. */
	expect_child_passes(child);
	assert_int_equal(LAST(ctx, PD, PID), -1);
}

/* @stay MRs of one byte stay, while a thread registers and deregisters longer ones. */
struct crowd {
	struct ibv_pd *pd;
	long stay;
	struct ibv_mr *passing[32];
	atomic_ulong replaced;
	atomic_bool stop;
	int64_t last_number;
	long seen;
	long out_of_order;
};

static void replace_one(struct crowd *crowd)
{
	struct ibv_mr **mr = &crowd->passing[crowd->replaced % ARRAY_SIZE(crowd->passing)];

	if (*mr)
		ibv_dereg_mr(*mr);
	*mr = ibv_reg_mr(crowd->pd, memory, 2, 0);
	crowd->replaced++;
}

static void *churn(void *data)
{
	struct crowd *crowd = data;

	while (!crowd->stop)
		replace_one(crowd);
	return NULL;
}

static void count_part(const struct nlmsghdr *reply, void *data)
{
	const struct nlattr *table = reply_attr(reply, RDMA_NLDEV_ATTR_RES_MR);
	struct crowd *crowd = data;
	unsigned long before = crowd->replaced;

	for (const struct nlattr *entry = NULL; (entry = next_entry(table, entry));) {
		int64_t number = attr_value(nested_attr(entry, RDMA_NLDEV_ATTR_RES_MRN));

		crowd->out_of_order += number <= crowd->last_number;
		crowd->last_number = number;
		crowd->seen += attr_value(nested_attr(entry, RDMA_NLDEV_ATTR_RES_MRLEN)) == 1;
	}
	/* Something comes and goes between any two parts, until only new ones are left. */
	if (crowd->seen < crowd->stay)
		wait_until(crowd->replaced != before);
	else
		crowd->stop = true;
}

TEST(resources_dump_whole_while_others_come_and_go)
{
	struct ibv_context *ctx = open_device("mlx5_0");
	struct message dump = nldev_about(ctx, RDMA_NLDEV_CMD_RES_MR_GET, NLM_F_DUMP);
	static struct crowd crowd;
	struct answer answer;
	pthread_t thread;

	crowd.pd = ibv_alloc_pd(ctx);
	crowd.stay = getenv("RDMA_TEST_LONG") ? 100000 : 300;
	crowd.last_number = -1;
	assert_non_null(crowd.pd);
	for (long i = 0; i < crowd.stay; i++) {
		assert_non_null(ibv_reg_mr(crowd.pd, memory, 1, 0));
		if (i % (crowd.stay / ARRAY_SIZE(crowd.passing)) == 0)
			replace_one(&crowd);
	}

	assert_int_equal(pthread_create(&thread, NULL, churn, &crowd), 0);
	answer = nldev_ask_each(&dump, count_part, &crowd);
	crowd.stop = true;
	pthread_join(thread, NULL);
	assert_int_equal(answer.err, 0);
	assert_true(answer.replies > 1);
	assert_int_equal(crowd.out_of_order, 0);
	assert_int_equal(crowd.seen, crowd.stay);
}
