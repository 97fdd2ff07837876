// SPDX-License-Identifier: GPL-2.0
/* While one call waits for firmware or for a neighbour, the calls of others go on. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <net/if_arp.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "../lib/cards.h"
#include "../lib/device.h"
#include "../lib/endpoint.h"
#include "../lib/harness.h"
#include "../lib/model.h"
#include "../lib/nldev.h"
#include "../lib/objects.h"
#include "../lib/raw.h"
#include "../lib/text.h"
#include "../lib/wait.h"

#define ABSENT_HOST "203.0.113.99"

/* Each has a context of its own on one device. */
static struct endpoint slow, other;
static pthread_t thread;

/* Run @call in a thread, until firmware holds its next @command. */
static void start_slow(const char *command, void *(*call)(void *), void *arg)
{
	model("fault hold %s", command);
	must(pthread_create(&thread, NULL, call, arg));
	wait_until(model_stat("commands_held") == 1);
}

/* The call must still be waiting, and must then succeed. Returns its result. */
static void *finish_slow(void)
{
	void *result;

	assert_int_equal(pthread_tryjoin_np(thread, NULL), EBUSY);
	model("fault release");
	must(pthread_join(thread, &result));
	assert_non_null(result);
	return result;
}

static void open_both(void)
{
	slow = endpoint_on(open_active(0));
	other = endpoint_on(open_device("mlx5_0"));
	slow.qp = make_qp(&slow, IBV_QPT_RC, NULL);
	other.qp = make_qp(&other, IBV_QPT_RC, NULL);
}

/* The calls that can run in a thread give NULL if they fail. */
static void *to_init(void *qp)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = 1 };
	int mask = IBV_QP_STATE | IBV_QP_PORT | IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS;

	return ibv_modify_qp(qp, &attr, mask) ? NULL : qp;
}

static void *to_absent_host(void *qp)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_RTR,
		.path_mtu = IBV_MTU_1024,
		.ah_attr = { .is_global = 1, .port_num = 1, .grh.sgid_index = GID_V2 },
	};
	int mask = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
		   IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;

	inet_pton(AF_INET6, "::ffff:" ABSENT_HOST, &attr.ah_attr.grh.dgid);
	return ibv_modify_qp(qp, &attr, mask) ? NULL : qp;
}

static int64_t listed_state(const struct ibv_qp *qp)
{
	struct message msg = nldev_about(qp->context, RDMA_NLDEV_CMD_RES_QP_GET, 0);

	nldev_put_u32(&msg, RDMA_NLDEV_ATTR_RES_LQPN, qp->qp_num);
	return attr_value(reply_attr(nldev_reply(&msg), RDMA_NLDEV_ATTR_RES_STATE));
}

static struct message about_binding(int command, const struct ibv_qp *qp)
{
	struct message msg = nldev_about_counters(other.ctx, command);

	nldev_put_u32(&msg, RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_MANUAL);
	nldev_put_u32(&msg, RDMA_NLDEV_ATTR_RES_LQPN, qp->qp_num);
	return msg;
}

/* Returns the number of the new counter. */
static int64_t bind_counter(const struct ibv_qp *qp)
{
	struct message msg = about_binding(RDMA_NLDEV_CMD_STAT_SET, qp);

	return attr_value(reply_attr(nldev_reply(&msg), RDMA_NLDEV_ATTR_STAT_COUNTER_ID));
}

static int unbind_counter(const struct ibv_qp *qp, int64_t counter)
{
	struct message msg = about_binding(RDMA_NLDEV_CMD_STAT_DEL, qp);

	nldev_put_u32(&msg, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, counter);
	return nldev_ask(&msg).err;
}

static void expect_counter(const char *file)
{
	assert_in_range(*port_file(other.ctx, file), '0', '9');
}

static int neighbour_ioctl(unsigned long request)
{
	struct arpreq entry = {
		.arp_ha = { ARPHRD_ETHER, { 2, 0, 0, 0, 0, 99 } },
		.arp_flags = ATF_COM,
		.arp_dev = "eth0",
	};
	struct sockaddr_in host = { AF_INET, .sin_addr.s_addr = inet_addr(ABSENT_HOST) };
	int fd = socket(AF_INET, SOCK_DGRAM, 0), err;

	memcpy(&entry.arp_pa, &host, sizeof(host));
	err = ioctl(fd, request, &entry);
	close(fd);
	return err;
}

/*
 * The neighbour is resolved only after the other calls have returned. On a busy machine the wait
 * may time out first, so the caller retries.
 */
static bool connects_after_others(void)
{
	void *connected;

	neighbour_ioctl(SIOCDARP);
	must(pthread_create(&thread, NULL, to_absent_host, slow.qp));
	wait_until(!neighbour_ioctl(SIOCGARP));
	assert_int_equal(listed_state(slow.qp), IBV_QPS_INIT);
	must(unbind_counter(slow.qp, bind_counter(slow.qp)));
	must(neighbour_ioctl(SIOCSARP));
	must(pthread_join(thread, &connected));
	return connected;
}

TEST(nobody_waits_for_the_neighbour_of_a_qp)
{
	open_both();
	assert_non_null(to_init(slow.qp));
	wait_until(connects_after_others());
	assert_int_equal(state_of(slow.qp), IBV_QPS_RTR);
}

TEST(nobody_waits_to_list_a_qp_that_is_changing)
{
	open_both();
	start_slow("RST2INIT_QP", to_init, slow.qp);
	assert_int_equal(listed_state(slow.qp), IBV_QPS_RESET);
	finish_slow();
}

TEST(nobody_waits_for_a_new_counter)
{
	long q_counters;

	open_both();
	q_counters = model_stat("objects.q_counter");
	nldev_bind_automatically(other.ctx, RDMA_COUNTER_MASK_QP_TYPE);
	start_slow("ALLOC_Q_COUNTER", to_init, slow.qp);
	expect_counter("hw_counters/out_of_buffer");
	assert_non_null(to_init(other.qp));
	finish_slow();
	nldev_bind_automatically(other.ctx, 0);

	/* Both calls have allocated a Q counter. They share the one that was ready first. */
	assert_int_equal(model_stat("objects.q_counter"), q_counters + 1);
	must(ibv_destroy_qp(other.qp));
	assert_int_equal(model_stat("objects.q_counter"), q_counters + 1);
	must(ibv_destroy_qp(slow.qp));
	assert_int_equal(model_stat("objects.q_counter"), q_counters);
}

static void *ask(void *msg)
{
	return nldev_ask(msg).err ? NULL : msg;
}

TEST(nobody_waits_for_the_reader_of_a_counter)
{
	struct message read;
	int64_t counter;
	long q_counters;

	open_both();
	q_counters = model_stat("objects.q_counter");
	counter = bind_counter(slow.qp);
	read = nldev_about_counters(other.ctx, RDMA_NLDEV_CMD_STAT_GET);
	read.hdr.nlmsg_flags |= NLM_F_DUMP;
	start_slow("QUERY_Q_COUNTER", ask, &read);
	expect_counter("counters/port_xmit_data");
	bind_counter(other.qp);
	must(ibv_destroy_qp(other.qp));
	must(unbind_counter(slow.qp, counter));
	expect_counter("hw_counters/out_of_buffer");

	/* The reader holds the last reference to the first Q counter. */
	assert_int_equal(model_stat("objects.q_counter"), q_counters + 1);
	finish_slow();
	assert_int_equal(model_stat("objects.q_counter"), q_counters);
}

static void *read_traffic(void *fd)
{
	char text[32];

	return read(*(int *)fd, text, sizeof(text)) > 0 ? fd : NULL;
}

static void *unbind(void *function)
{
	return try_write_text(DRIVER_DIR "unbind", function) ? NULL : function;
}

/*
 * Unbinding must wait for the read's command, but the device's sysfs directory must go at once,
 * since all devices share sysfs's locks.
 */
TEST(nobody_waits_to_remove_the_file_of_a_counter)
{
	pthread_t remover;
	void *removed;
	int fd;

	write_text(format("%s/ports/1/hw_counters/lifespan", open_idle()->device->ibdev_path), "0");
	fd = open("/sys/class/infiniband/mlx5_0/ports/1/counters/port_xmit_data", O_RDONLY);
	close_later(fd);
	start_slow("QUERY_VPORT_COUNTER", read_traffic, &fd);
	must(pthread_create(&remover, NULL, unbind, PF0));
	wait_until(!exists("/sys/class/infiniband/mlx5_0"));
	finish_slow();
	must(pthread_join(remover, &removed));
	assert_non_null(removed);
}

TEST(counter_is_bound_without_waiting_for_rts)
{
	struct message read;
	int64_t counter;

	open_both();
	assert_non_null(to_init(slow.qp));
	counter = bind_counter(slow.qp);
	connect_to(&slow, &other);
	connect_to(&other, &slow);
	must(rdma(&other, IBV_WR_RDMA_WRITE, 8, (uintptr_t)slow.buf, slow.mr->rkey));

	read = nldev_about_counters(other.ctx, RDMA_NLDEV_CMD_STAT_GET);
	nldev_put_u32(&read, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, counter);
	assert_int_equal(named_value(reply_attr(nldev_reply(&read),
						RDMA_NLDEV_ATTR_STAT_HWCOUNTERS),
				     RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME, "rx_write_requests",
				     RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE),
			 1);
	set_state(slow.qp, IBV_QPS_ERR);
	assert_int_equal(unbind_counter(slow.qp, counter), EBUSY);
}

static int xrc_file;

static void *open_xrcd(void *ctx)
{
	struct ibv_xrcd_init_attr attr = { IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS,
					   xrc_file, O_CREAT };

	return ibv_open_xrcd(ctx, &attr);
}

TEST(nobody_waits_for_a_new_xrc_domain)
{
	struct ibv_xrcd *first, *second;
	long domains;

	open_both();
	domains = model_stat("objects.xrcd");
	xrc_file = memfd_create("xrcd", 0);
	close_later(xrc_file);
	start_slow("ALLOC_XRCD", open_xrcd, slow.ctx);
	first = open_xrcd(other.ctx);
	assert_non_null(first);
	second = finish_slow();

	/* One file still has one domain. */
	assert_int_equal(model_stat("objects.xrcd"), domains + 1);
	must(ibv_close_xrcd(first));
	assert_int_equal(model_stat("objects.xrcd"), domains + 1);
	must(ibv_close_xrcd(second));
	assert_int_equal(model_stat("objects.xrcd"), domains);
}

/* The rkey stays the same only if UMR made the change. */
static void *change_access(void *region)
{
	struct ibv_mr *mr = region;
	uint32_t key = mr->rkey;

	if (ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, IBV_ACCESS_LOCAL_WRITE))
		return NULL;
	return mr->rkey == key ? mr : NULL;
}

TEST(nobody_waits_for_the_making_of_the_umr_qp)
{
	long qps;

	/* A new device has none yet. */
	write_text(DRIVER_DIR "unbind", PF0);
	write_text(DRIVER_DIR "bind", PF0);
	open_both();
	qps = model_stat("objects.qp");
	start_slow("CREATE_QP", change_access, slow.mr);
	assert_non_null(change_access(other.mr));
	finish_slow();
	assert_int_equal(model_stat("objects.qp"), qps + 1);
}

static struct ibv_flow *attach(struct ibv_qp *qp, uint16_t port)
{
	struct ibv_flow_spec spec = {
		.tcp_udp = { IBV_FLOW_SPEC_TCP, sizeof(spec.tcp_udp), { htons(port) }, { 0xffff } },
	};
	struct raw_rule rule = raw_rule(0);

	raw_rule_add(&rule, spec);
	return ibv_create_flow(qp, &rule.attr);
}

static void *attach_port_1(void *qp)
{
	return attach(qp, 1);
}

static void *detach(void *flow)
{
	return ibv_destroy_flow(flow) ? NULL : flow;
}

TEST(nobody_waits_for_the_flow_rule_of_another)
{
	static const char *const commands[][2] = {
		{ "CREATE_FLOW_GROUP", "DESTROY_FLOW_GROUP" },
		{ "SET_FLOW_TABLE_ENTRY", "DELETE_FLOW_TABLE_ENTRY" },
	};
	long objects;

	/* Its netdev is down, and so sends none of these commands. */
	slow = raw_endpoint_on(open_idle()).ep;
	other = raw_endpoint_on(open_device("mlx5_0")).ep;
	raw_attach(other.qp, raw_rule(0));
	objects = model_objects();
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		struct ibv_flow *flow;

		start_slow(commands[i][0], attach_port_1, slow.qp);
		flow = attach(other.qp, 2);
		assert_true(flow && detach(flow));

		start_slow(commands[i][1], detach, finish_slow());
		flow = attach(other.qp, 2);
		assert_true(flow && detach(flow));
		finish_slow();
	}
	assert_int_equal(model_objects(), objects);
}
