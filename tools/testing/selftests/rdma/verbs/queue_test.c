// SPDX-License-Identifier: GPL-2.0
/* CQs, SRQs, XRC, the QP state machine, and the events of them all. */
#include <fcntl.h>
#include <sys/mman.h>
#include <time.h>

#include "../lib/device.h"
#include "../lib/endpoint.h"
#include "../lib/events.h"
#include "../lib/harness.h"
#include "../lib/klog.h"
#include "../lib/model.h"
#include "../lib/nldev.h"
#include "../lib/process.h"
#include "../lib/text.h"
#include "../lib/wait.h"

static struct endpoint a, b;

/* When this returns, the receiver's completion has been written. */
static void send_one(unsigned int flags)
{
	post(&a, sge_of(&a, 0, 100),
	     (struct ibv_send_wr){ .opcode = IBV_WR_SEND, .send_flags = flags });
	expect_wc(&a, IBV_WC_SEND);
}

static void receive_on(struct ibv_cq *cq)
{
	assert_non_null(cq);
	b.cq = cq;
	b.qp = make_qp(&b, IBV_QPT_RC, NULL);
	connect_both(&a, &b);
	for (int i = 0; i < QUEUE_DEPTH; i++)
		post_recv(&b, i, 100);
}

static void expect_cq_event(void)
{
	struct ibv_cq *cq;
	void *context;

	assert_true(is_readable(b.channel->fd, WAIT_TIMEOUT_MS));
	assert_int_equal(ibv_get_cq_event(b.channel, &cq, &context), 0);
	assert_ptr_equal(cq, b.cq);
	ibv_ack_cq_events(cq, 1);
}

/*
 * Raise an event for another CQ on the same vector. EQ entries are in order, so by then any event
 * for b.cq would have come.
 */
static void expect_no_cq_event(void)
{
	struct endpoint probe = endpoint_on(b.ctx);

	probe.qp = make_qp(&probe, IBV_QPT_RC, NULL);
	connect_to(&probe, &probe);
	assert_int_equal(ibv_req_notify_cq(probe.cq, 0), 0);
	post(&probe, (struct ibv_sge){}, rdma_wr(IBV_WR_RDMA_WRITE, 0, 0));
	assert_true(is_readable(probe.channel->fd, WAIT_TIMEOUT_MS));
	assert_false(is_readable(b.channel->fd, 0));
}

TEST(cq_events_come_on_every_vector)
{
	open_pair(&a, &b, IBV_QPT_RC);
	assert_true(b.ctx->num_comp_vectors >= 2);
	for (int vector = 0; vector < b.ctx->num_comp_vectors; vector++) {
		receive_on(ibv_create_cq(b.ctx, 100, NULL, b.channel, vector));
		assert_int_equal(ibv_req_notify_cq(b.cq, 0), 0);
		send_one(0);
		expect_cq_event();
	}
	assert_null(ibv_create_cq(b.ctx, 100, NULL, NULL, b.ctx->num_comp_vectors));
	assert_int_equal(errno, EINVAL);
	assert_null(ibv_create_cq(b.ctx, 100, NULL, a.channel, 0));
	assert_int_equal(errno, EBADF);
}

TEST(cq_can_wait_for_a_solicited_completion)
{
	open_pair(&a, &b, IBV_QPT_RC);
	receive_on(b.cq);
	assert_int_equal(ibv_req_notify_cq(b.cq, 1), 0);
	send_one(0);
	expect_no_cq_event();
	send_one(IBV_SEND_SOLICITED);
	expect_cq_event();
}

TEST(cq_moderation_is_bounded_and_loses_no_event)
{
	struct ibv_modify_cq_attr attr = { IBV_CQ_ATTR_MODERATE, { 1000, 4096 } };
	long commands = model_stat("commands.MODIFY_CQ");

	open_pair(&a, &b, IBV_QPT_RC);
	receive_on(b.cq);
	assert_int_equal(ibv_modify_cq(b.cq, &attr), EINVAL);
	attr.moderate.cq_period--;
	assert_int_equal(ibv_modify_cq(b.cq, &attr), 0);
	assert_true(model_stat("commands.MODIFY_CQ") > commands);
	assert_int_equal(ibv_req_notify_cq(b.cq, 0), 0);
	send_one(0);
	expect_cq_event();
}

TEST(cq_keeps_its_entries_when_resized)
{
	long pinned;

	open_pair(&a, &b, IBV_QPT_RC);
	receive_on(ibv_create_cq(b.ctx, 7, NULL, b.channel, 0));
	pinned = pinned_pages();
	for (int i = 0; i < 5; i++)
		send_one(0);
	assert_int_equal(ibv_resize_cq(b.cq, 200), 0);
	assert_int_equal(b.cq->cqe, 255);
	assert_int_equal(pinned_pages(), pinned + 3);
	for (int i = 0; i < 20; i++)
		send_one(0);
	for (int i = 0; i < 25; i++)
		assert_int_equal(expect_wc(&b, IBV_WC_RECV).wr_id, i);

	expect_model_complaints();
	model("fault refuse MODIFY_CQ");
	assert_int_not_equal(ibv_resize_cq(b.cq, 1000), 0);
	assert_int_equal(pinned_pages(), pinned + 3);
	send_one(0);
	expect_wc(&b, IBV_WC_RECV);
}

TEST(cq_overrun_raises_an_event)
{
	struct ibv_cq *small;

	b = endpoint_on(open_active(0));
	small = ibv_create_cq(b.ctx, 1, NULL, NULL, 0);
	b.cq = small;
	b.qp = make_qp(&b, IBV_QPT_RC, NULL);
	connect_to(&b, &b);
	expect_model_complaints();
	for (int i = 0; i < 4; i++)
		post_recv(&b, 0, 1);
	set_state(b.qp, IBV_QPS_ERR);
	assert_ptr_equal(expect_object_event(b.ctx, IBV_EVENT_CQ_ERR), small);
}

static uint64_t read_clock(void)
{
	struct ibv_values_ex values = { .comp_mask = IBV_VALUES_MASK_RAW_CLOCK };

	assert_int_equal(ibv_query_rt_values_ex(b.ctx, &values), 0);
	return values.raw_clock.tv_nsec;
}

TEST(completions_have_timestamps)
{
	struct ibv_cq_init_attr_ex attr = {
		.cqe = 100,
		.wc_flags = IBV_WC_EX_WITH_COMPLETION_TIMESTAMP |
			    IBV_WC_EX_WITH_COMPLETION_TIMESTAMP_WALLCLOCK,
	};
	const off_t clock_page = 5 << 20;
	struct ibv_cq_ex *cq;
	uint64_t before;
	time_t began;

	open_pair(&a, &b, IBV_QPT_RC);
	cq = ibv_create_cq_ex(b.ctx, &attr);
	receive_on(ibv_cq_ex_to_cq(cq));
	began = time(NULL);
	before = read_clock();
	send_one(0);
	assert_int_equal(ibv_start_poll(cq, &(struct ibv_poll_cq_attr){}), 0);
	assert_in_range(ibv_wc_read_completion_ts(cq), before + 1, read_clock());
	assert_in_range(ibv_wc_read_completion_wallclock_ns(cq) / 1000000000, began - 2,
			time(NULL) + 2);
	ibv_end_poll(cq);

	assert_ptr_equal(mmap(NULL, 4096, PROT_WRITE, MAP_SHARED, b.ctx->cmd_fd, clock_page),
			 MAP_FAILED);
	assert_int_equal(errno, EPERM);
}

/* The library waits for as many acknowledgements as the kernel says were read. */
TEST(unread_events_go_with_their_queue)
{
	open_pair(&a, &b, IBV_QPT_RC);
	receive_on(ibv_create_cq(b.ctx, 100, NULL, b.channel, 0));
	assert_int_equal(ibv_req_notify_cq(b.cq, 0), 0);
	send_one(0);
	expect_cq_event();
	assert_int_equal(ibv_req_notify_cq(b.cq, 0), 0);
	send_one(0);
	assert_true(is_readable(b.channel->fd, WAIT_TIMEOUT_MS));
	assert_int_equal(ibv_destroy_qp(b.qp), 0);
	assert_int_equal(ibv_destroy_cq(b.cq), 0);
	assert_false(is_readable(b.channel->fd, 0));
}

static struct ibv_srq *make_srq(void)
{
	struct ibv_srq *srq = ibv_create_srq(b.pd,
					     &(struct ibv_srq_init_attr){ .attr = { 10, 1 } });

	assert_non_null(srq);
	return srq;
}

static void post_srq(struct ibv_srq *srq, const struct endpoint *owner, int count)
{
	struct ibv_sge sge = sge_of(owner, 0, 100);
	struct ibv_recv_wr *bad, wr = { .sg_list = &sge, .num_sge = 1 };

	while (count--)
		assert_int_equal(ibv_post_srq_recv(srq, &wr, &bad), 0);
}

static uint32_t limit_of(struct ibv_srq *srq)
{
	struct ibv_srq_attr attr;

	assert_int_equal(ibv_query_srq(srq, &attr), 0);
	assert_true(attr.max_wr >= 10);
	return attr.srq_limit;
}

TEST(srq_says_when_it_runs_low)
{
	struct ibv_srq *srq;

	open_pair(&a, &b, IBV_QPT_RC);
	srq = make_srq();
	b.qp = make_qp(&b, IBV_QPT_RC, srq);
	connect_both(&a, &b);
	post_srq(srq, &b, 4);
	assert_int_equal(ibv_modify_srq(srq, &(struct ibv_srq_attr){ .srq_limit = 999 },
					IBV_SRQ_LIMIT),
			 EINVAL);
	assert_int_equal(ibv_modify_srq(srq, &(struct ibv_srq_attr){ .max_wr = 99 },
					IBV_SRQ_MAX_WR),
			 EINVAL);
	assert_int_equal(ibv_modify_srq(srq, &(struct ibv_srq_attr){ .srq_limit = 3 },
					IBV_SRQ_LIMIT),
			 0);
	send_one(0);
	assert_int_equal(limit_of(srq), 3);
	send_one(0);
	assert_ptr_equal(expect_object_event(b.ctx, IBV_EVENT_SRQ_LIMIT_REACHED), srq);
	assert_int_equal(limit_of(srq), 0);
	assert_int_equal(expect_wc(&b, IBV_WC_RECV).qp_num, b.qp->qp_num);
}

/* More than the file's queue of device events holds */
TEST(no_event_is_lost_when_many_qps_fail_together)
{
	struct ibv_qp_attr init = { .qp_state = IBV_QPS_INIT, .port_num = 1 };
	struct ibv_qp_init_attr attr = { .qp_type = IBV_QPT_RC };
	struct ibv_qp *qps[220];

	b = endpoint_on(open_device("mlx5_0"));
	attr.send_cq = b.cq;
	attr.recv_cq = b.cq;
	attr.srq = make_srq();
	for (size_t i = 0; i < ARRAY_SIZE(qps); i++) {
		qps[i] = ibv_create_qp(b.pd, &attr);
		assert_non_null(qps[i]);
		assert_int_equal(ibv_modify_qp(qps[i], &init,
					       IBV_QP_STATE | IBV_QP_PORT | IBV_QP_PKEY_INDEX |
						       IBV_QP_ACCESS_FLAGS),
				 0);
		set_state(qps[i], IBV_QPS_ERR);
	}
	for (size_t i = 0; i < ARRAY_SIZE(qps); i++)
		assert_ptr_equal(expect_object_event(b.ctx, IBV_EVENT_QP_LAST_WQE_REACHED), qps[i]);
}

TEST(qp_query_gives_back_what_was_set)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;
	struct ibv_ah_attr path;

	open_pair(&a, &b, IBV_QPT_RC);
	path = ah_attr_to(&a, &b);
	assert_int_equal(ibv_query_qp(a.qp, &attr, 0x1fffff, &init), 0);
	assert_int_equal(attr.qp_state, IBV_QPS_RTS);
	assert_int_equal(attr.dest_qp_num, b.qp->qp_num);
	assert_int_equal(attr.path_mtu, IBV_MTU_1024);
	assert_int_equal(attr.sq_psn, 0xfffff0);
	assert_int_equal(attr.rq_psn, 0xfffff0);
	assert_int_equal(attr.port_num, 1);
	assert_int_equal(attr.timeout, a.timeout);
	assert_int_equal(attr.retry_cnt, 7);
	assert_int_equal(attr.min_rnr_timer, 12);
	assert_int_equal(attr.max_rd_atomic, 4);
	assert_int_equal(attr.max_dest_rd_atomic, 4);
	assert_true(attr.qp_access_flags & IBV_ACCESS_REMOTE_ATOMIC);
	assert_int_equal(attr.ah_attr.grh.sgid_index, GID_V2);
	assert_memory_equal(&attr.ah_attr.grh.dgid, &path.grh.dgid, 16);
	assert_int_equal(init.cap.max_recv_wr, QUEUE_DEPTH);
}

static int modify_error(struct ibv_qp_attr attr, int mask)
{
	return ibv_modify_qp(b.qp, &attr, mask | IBV_QP_STATE);
}

TEST(qp_takes_numbers_that_are_too_wide)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.port_num = 1,
		.path_mtu = IBV_MTU_1024,
		.sq_psn = 0x12345678,
		.rq_psn = 0x12345678,
		.timeout = 32,
		.min_rnr_timer = 32,
		.retry_cnt = 8,
		.rnr_retry = 8,
	};
	struct ibv_qp_init_attr init;

	b = endpoint_on(open_active(0));
	b.qp = make_qp(&b, IBV_QPT_RC, NULL);
	attr.dest_qp_num = 0xff000000 | b.qp->qp_num;
	attr.ah_attr = ah_attr_to(&b, &b);
	attr.ah_attr.sl = 15;
	attr.ah_attr.grh.flow_label = 0xfff12345;
	must(modify_error(attr, IBV_QP_PORT | IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS));
	attr.qp_state = IBV_QPS_RTR;
	must(modify_error(attr, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
					IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
	attr.qp_state = IBV_QPS_RTS;
	must(modify_error(attr, IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
					IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC));

	must(ibv_query_qp(b.qp, &attr, 0x1fffff, &init));
	assert_int_equal(attr.retry_cnt, 7);
	assert_int_equal(attr.rnr_retry, 7);
	assert_int_equal(attr.timeout, 31);
	assert_int_equal(attr.min_rnr_timer, 31);
	assert_int_equal(attr.dest_qp_num, b.qp->qp_num);
	assert_int_equal(attr.sq_psn, 0x345678);
	assert_int_equal(attr.ah_attr.sl, 7);
	assert_int_equal(attr.ah_attr.grh.flow_label, 0x12345);
	post_recv(&b, 0, 100);
	post(&b, sge_of(&b, 100, 100), (struct ibv_send_wr){ .opcode = IBV_WR_SEND });
	assert_int_equal(next_wc(&b).status, IBV_WC_SUCCESS);
	assert_int_equal(next_wc(&b).status, IBV_WC_SUCCESS);
}

/* libmlx5 puts two thread domains on each UAR. */
TEST(thread_domains_carry_traffic)
{
	struct ibv_parent_domain_init_attr attr = {};
	struct {
		struct ibv_td *td;
		struct ibv_pd *pd;
		struct ibv_qp *qp;
	} made[3];

	open_pair(&a, &b, IBV_QPT_RC);
	attr.pd = a.pd;
	for (size_t i = 0; i < ARRAY_SIZE(made); i++) {
		attr.td = ibv_alloc_td(a.ctx, &(struct ibv_td_init_attr){});
		assert_non_null(attr.td);
		a.pd = ibv_alloc_parent_domain(a.ctx, &attr);
		assert_non_null(a.pd);
		a.qp = make_qp(&a, IBV_QPT_RC, NULL);
		connect_both(&a, &b);

		/* With BlueFlame, a short inline request would be copied to the page. */
		for (uint32_t seed = 0; seed < 2; seed++) {
			fill_pattern(a.buf, 32, seed);
			post_recv(&b, 0, 32);
			post(&a, sge_of(&a, 0, 32),
			     (struct ibv_send_wr){ .opcode = IBV_WR_SEND,
						   .send_flags = IBV_SEND_INLINE });
			expect_wc(&a, IBV_WC_SEND);
			expect_wc(&b, IBV_WC_RECV);
			expect_pattern(b.buf, 32, seed);
		}
		made[i].td = attr.td;
		made[i].qp = a.qp;
		made[i].pd = a.pd;
	}

	/* Closing the context would leave their UARs mapped, and so its file open. */
	for (size_t i = 0; i < ARRAY_SIZE(made); i++) {
		must(ibv_destroy_qp(made[i].qp));
		must(ibv_dealloc_pd(made[i].pd));
		must(ibv_dealloc_td(made[i].td));
	}
}

/* Debian 12's headers and its rdma(8) have no word for this. */
#define SYS_ATTR_PRIVILEGED_QKEY_MODE 96

static void let_anyone_use_controlled_qkeys(uint8_t on)
{
	struct message msg = nldev_message(RDMA_NLDEV_CMD_SYS_SET, 0);

	nldev_put(&msg, SYS_ATTR_PRIVILEGED_QKEY_MODE, &on, sizeof(on));
	must(nldev_ask(&msg).err);
}

static void set_controlled_qkey(void *expected)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = 1, .qkey = 0x80010000 };

	assert_int_equal(setuid(1000), 0);
	assert_int_equal(modify_error(attr, IBV_QP_PORT | IBV_QP_PKEY_INDEX | IBV_QP_QKEY),
			 *(int *)expected);
}

#define TO_INIT (IBV_QP_PORT | IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS)

TEST(dynamic_debug_names_the_cause_of_a_refusal)
{
	const char *cause = "infiniband mlx5_0: from RESET to INIT, this QP needs IBV_QP_PORT";
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = 1 };

	b = endpoint_on(open_active(0));
	b.qp = make_qp(&b, IBV_QPT_RC, NULL);
	assert_int_equal(modify_error(attr, TO_INIT & ~IBV_QP_PORT), EINVAL);
	assert_int_equal(kernel_log_count(cause), 0);

	write_text("/proc/dynamic_debug/control", "format \"infiniband %s:\" +p");
	assert_int_equal(modify_error(attr, TO_INIT & ~IBV_QP_PORT), EINVAL);
	write_text("/proc/dynamic_debug/control", "format \"infiniband %s:\" -p");
	assert_int_equal(kernel_log_count(cause), 1);
}

TEST(qp_change_that_firmware_refuses_binds_no_counter)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = 1 };
	long q_counters;

	b = endpoint_on(open_active(0));
	b.qp = make_qp(&b, IBV_QPT_RC, NULL);
	q_counters = model_stat("objects.q_counter");
	nldev_bind_automatically(b.ctx, RDMA_COUNTER_MASK_QP_TYPE);
	expect_model_complaints();
	model("fault refuse RST2INIT_QP");
	assert_int_not_equal(modify_error(attr, TO_INIT), 0);
	nldev_bind_automatically(b.ctx, 0);
	assert_int_equal(model_stat("objects.q_counter"), q_counters);
}

/* The harness also checks that none of these got as far as firmware. */
TEST(bad_qp_changes_are_refused)
{
	const int to_rtr = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
			   IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
	struct ibv_qp_attr bad, good = { .qp_state = IBV_QPS_INIT, .port_num = 1, .path_mtu = 1 };

	b = endpoint_on(open_active(0));
	b.qp = make_qp(&b, IBV_QPT_RC, NULL);
	good.ah_attr = ah_attr_to(&b, &b);
	assert_int_equal(modify_error(good, TO_INIT & ~IBV_QP_PORT), EINVAL);
	assert_int_equal(modify_error(good, TO_INIT | IBV_QP_QKEY), EINVAL);
	bad = good;
	bad.port_num = 2;
	assert_int_equal(modify_error(bad, TO_INIT), EINVAL);
	bad = good;
	bad.qp_state = 99;
	assert_int_equal(modify_error(bad, TO_INIT), EINVAL);
	assert_int_equal(modify_error(good, TO_INIT), 0);

	good.qp_state = IBV_QPS_RTR;
	assert_int_equal(modify_error(good, to_rtr | IBV_QP_ALT_PATH), EOPNOTSUPP);
	bad = good;
	bad.path_mtu = 6;
	assert_int_equal(modify_error(bad, to_rtr), EINVAL);
	bad = good;
	bad.max_dest_rd_atomic = 255;
	assert_int_equal(modify_error(bad, to_rtr), EINVAL);
	bad = good;
	bad.ah_attr.is_global = 0;
	assert_int_equal(modify_error(bad, to_rtr), EINVAL);
	bad = good;
	bad.ah_attr.grh.sgid_index = port_of(b.qp->context).gid_tbl_len - 1;
	assert_int_equal(modify_error(bad, to_rtr), ENODATA);
	assert_int_equal(state_of(b.qp), IBV_QPS_INIT);
	assert_int_equal(modify_error(good, to_rtr), 0);

	b.qp = make_qp(&b, IBV_QPT_UD, NULL);
	expect_child_passes(in_child(set_controlled_qkey, &(int){ EPERM }));
	let_anyone_use_controlled_qkeys(true);
	expect_child_passes(in_child(set_controlled_qkey, &(int){ 0 }));
	let_anyone_use_controlled_qkeys(false);
}

static struct ibv_xrcd *open_xrcd(struct ibv_context *ctx, int fd, int oflags)
{
	struct ibv_xrcd_init_attr attr = { IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, fd,
					   oflags };

	return ibv_open_xrcd(ctx, &attr);
}

static struct ibv_qp *open_target(struct ibv_xrcd *xrcd, uint32_t number)
{
	struct ibv_qp_open_attr attr = {
		.comp_mask = IBV_QP_OPEN_ATTR_NUM | IBV_QP_OPEN_ATTR_XRCD | IBV_QP_OPEN_ATTR_TYPE,
		.qp_num = number,
		.xrcd = xrcd,
		.qp_type = IBV_QPT_XRC_RECV,
	};

	return ibv_open_qp(xrcd->context, &attr);
}

/*
 * Give a buffer the alignment that is asked for and no more, and count those that start within a
 * page.
 */
static void *allocate_unaligned(struct ibv_pd *pd, void *data, size_t size, size_t alignment,
				uint64_t type)
{
	size_t offset = 4096 - alignment % 4096;

	*(int *)data += alignment >= 64 && offset < 4096;
	return (char *)map_pages(size + 4096) + offset;
}

static void keep(struct ibv_pd *pd, void *data, void *memory, uint64_t type)
{
}

static void *allocate_within_a_page(struct ibv_pd *pd, void *data, size_t size, size_t alignment,
				    uint64_t type)
{
	return (char *)map_pages(size + 4096) + 64;
}

TEST(cq_buffer_must_start_at_a_page)
{
	struct ibv_parent_domain_init_attr domain = {
		.comp_mask = IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS,
		.alloc = allocate_within_a_page,
		.free = keep,
	};
	struct ibv_cq_init_attr_ex cq = { .cqe = 8, .comp_mask = IBV_CQ_INIT_ATTR_MASK_PD };

	a = endpoint_on(open_device("mlx5_0"));
	domain.pd = a.pd;
	cq.parent_domain = ibv_alloc_parent_domain(a.ctx, &domain);
	assert_non_null(cq.parent_domain);
	assert_null(ibv_create_cq_ex(a.ctx, &cq));
	assert_int_equal(errno, EINVAL);
}

TEST(qp_buffer_may_start_within_a_page)
{
	int unaligned = 0;
	struct ibv_parent_domain_init_attr attr = {
		.comp_mask = IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS |
			     IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT,
		.alloc = allocate_unaligned,
		.free = keep,
		.pd_context = &unaligned,
	};

	open_pair(&a, &b, IBV_QPT_RC);
	attr.pd = a.pd;
	a.pd = ibv_alloc_parent_domain(a.ctx, &attr);
	assert_non_null(a.pd);
	a.qp = make_qp(&a, IBV_QPT_RC, NULL);
	assert_int_equal(unaligned, 1);
	connect_both(&a, &b);
	post_recv(&a, 0, 100);
	post(&b, sge_of(&b, 0, 100), (struct ibv_send_wr){ .opcode = IBV_WR_SEND });
	expect_wc(&a, IBV_WC_RECV);
	assert_int_equal(rdma(&a, IBV_WR_RDMA_READ, 100, (uintptr_t)b.buf, b.mr->rkey), 0);
}

TEST(xrc_domain_is_found_by_its_file)
{
	struct ibv_context *first = open_device("mlx5_0"), *second = open_device("mlx5_0");
	long domains = model_stat("objects.xrcd");
	int fd = memfd_create("xrcd", 0);
	struct ibv_xrcd *one, *two;

	close_later(fd);
	assert_null(open_xrcd(first, 999, O_CREAT));
	assert_int_equal(errno, EBADF);
	assert_null(open_xrcd(first, fd, 0));
	one = open_xrcd(first, fd, O_CREAT | O_EXCL);
	assert_null(open_xrcd(second, fd, O_CREAT | O_EXCL));
	two = open_xrcd(second, fd, 0);
	assert_int_equal(ibv_close_xrcd(one), 0);
	assert_int_equal(model_stat("objects.xrcd"), domains + 1);
	assert_int_equal(ibv_close_xrcd(two), 0);
	assert_int_equal(model_stat("objects.xrcd"), domains);
	assert_null(open_xrcd(first, fd, 0));
}

TEST(xrc_target_serves_others_and_outlives_its_creator)
{
	struct ibv_qp_init_attr_ex target = { .qp_type = IBV_QPT_XRC_RECV,
					      .comp_mask = IBV_QP_INIT_ATTR_XRCD };
	struct ibv_srq_init_attr_ex attr = { .attr = { 10, 1 }, .srq_type = IBV_SRQT_XRC };
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND };
	int fd = memfd_create("xrcd", 0);
	struct endpoint creator;
	struct ibv_srq *srq;

	close_later(fd);
	open_pair(&a, &b, IBV_QPT_RC);
	creator = endpoint_on(open_device("mlx5_2"));
	target.xrcd = open_xrcd(creator.ctx, fd, O_CREAT);
	creator.qp = ibv_create_qp_ex(creator.ctx, &target);
	assert_non_null(creator.qp);
	a.qp = make_qp(&a, IBV_QPT_XRC_SEND, NULL);
	connect_both(&a, &creator);

	attr.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD | IBV_SRQ_INIT_ATTR_XRCD |
			 IBV_SRQ_INIT_ATTR_CQ;
	attr.pd = b.pd;
	attr.cq = b.cq;
	attr.xrcd = open_xrcd(b.ctx, fd, 0);
	srq = ibv_create_srq_ex(b.ctx, &attr);
	assert_non_null(srq);
	assert_null(open_target(open_xrcd(b.ctx, -1, O_CREAT), creator.qp->qp_num));
	b.qp = open_target(attr.xrcd, creator.qp->qp_num);
	assert_non_null(b.qp);
	assert_int_equal(ibv_close_xrcd(target.xrcd), EBUSY);
	close_device(creator.ctx);

	post_srq(srq, &b, 2);
	assert_int_equal(ibv_modify_srq(srq, &(struct ibv_srq_attr){ .srq_limit = 2 },
					IBV_SRQ_LIMIT),
			 0);
	assert_int_equal(limit_of(srq), 2);
	assert_int_equal(ibv_get_srq_num(srq, &wr.qp_type.xrc.remote_srqn), 0);
	fill_pattern(a.buf, 100, 3);
	post(&a, sge_of(&a, 0, 100), wr);
	expect_wc(&a, IBV_WC_SEND);
	expect_wc(&b, IBV_WC_RECV);
	expect_pattern(b.buf, 100, 3);
	assert_ptr_equal(expect_object_event(b.ctx, IBV_EVENT_SRQ_LIMIT_REACHED), srq);

	wr.opcode = IBV_WR_RDMA_WRITE;
	post(&a, sge_of(&a, 0, 100), wr);
	assert_ptr_equal(expect_object_event(b.ctx, IBV_EVENT_QP_ACCESS_ERR), b.qp);
}
