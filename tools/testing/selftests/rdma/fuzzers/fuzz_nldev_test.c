// SPDX-License-Identifier: GPL-2.0
/* Requests of every nldev command about a device that has objects of every kind. */
#include <fcntl.h>
#include <rdma/rdma_cma.h>
#include <sys/socket.h>

#include "../lib/cards.h"
#include "../lib/device.h"
#include "../lib/fuzz.h"
#include "../lib/harness.h"
#include "../lib/nldev.h"
#include "../lib/objects.h"
#include "../lib/process.h"

#define MESSAGES 300

static struct ibv_context *ctx;

/* The values that replies have had, by attribute. Requests use them. */
static uint32_t seen[RDMA_NLDEV_ATTR_MAX];

static const int commands[] = {
	RDMA_NLDEV_CMD_GET,	    RDMA_NLDEV_CMD_SET,
	RDMA_NLDEV_CMD_PORT_GET,    RDMA_NLDEV_CMD_GET_CHARDEV,
	RDMA_NLDEV_CMD_SYS_GET,	    RDMA_NLDEV_CMD_SYS_SET,
	RDMA_NLDEV_CMD_RES_GET,	    RDMA_NLDEV_CMD_RES_PD_GET,
	RDMA_NLDEV_CMD_RES_CQ_GET,  RDMA_NLDEV_CMD_RES_QP_GET,
	RDMA_NLDEV_CMD_RES_MR_GET,  RDMA_NLDEV_CMD_RES_CM_ID_GET,
	RDMA_NLDEV_CMD_RES_CTX_GET, RDMA_NLDEV_CMD_RES_SRQ_GET,
	RDMA_NLDEV_CMD_STAT_GET,    RDMA_NLDEV_CMD_STAT_GET_STATUS,
	RDMA_NLDEV_CMD_STAT_SET,    RDMA_NLDEV_CMD_STAT_SET,
	RDMA_NLDEV_CMD_STAT_DEL,
};

static void put_seen(struct message *msg, int type)
{
	nldev_put_u32(msg, type, one_in(8) ? mutate_number(seen[type]) : seen[type]);
}

static void put_name(struct message *msg, int type)
{
	static const char *const names[] = { "uverbs", "rdma_cm", "mlx5_0", "mlx5_1",
					     "a",      "a/b",	  "%s",	    "" };
	const char *name = pick(names);

	nldev_put(msg, type, name, strlen(name) + !one_in(8));
}

static void put_statistics(struct message *msg)
{
	if (!one_in(4))
		nldev_put_u32(msg, RDMA_NLDEV_ATTR_STAT_RES, RDMA_NLDEV_ATTR_RES_QP);
	if (!one_in(4))
		nldev_put_u32(msg, RDMA_NLDEV_ATTR_STAT_MODE, below(4));
	if (one_in(2))
		nldev_put_u32(msg, RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK, below(5));
	if (one_in(2))
		put_seen(msg, RDMA_NLDEV_ATTR_STAT_COUNTER_ID);
	if (!one_in(4))
		put_seen(msg, RDMA_NLDEV_ATTR_RES_LQPN);
}

static void put_details(struct message *msg, int command)
{
	static const int ids[] = { RDMA_NLDEV_ATTR_RES_PDN,  RDMA_NLDEV_ATTR_RES_CQN,
				   RDMA_NLDEV_ATTR_RES_LQPN, RDMA_NLDEV_ATTR_RES_CM_IDN,
				   RDMA_NLDEV_ATTR_RES_MRN,  RDMA_NLDEV_ATTR_RES_CTXN,
				   RDMA_NLDEV_ATTR_RES_SRQN };

	switch (command) {
	case RDMA_NLDEV_CMD_SET:
		if (one_in(3))
			return nldev_put_u32(msg, RDMA_NLDEV_NET_NS_FD, below(16));
		return put_name(msg, RDMA_NLDEV_ATTR_DEV_NAME);
	case RDMA_NLDEV_CMD_GET_CHARDEV:
		return put_name(msg, RDMA_NLDEV_ATTR_CHARDEV_TYPE);
	case RDMA_NLDEV_CMD_SYS_SET:
		return nldev_put(msg, RDMA_NLDEV_SYS_ATTR_NETNS_MODE, &(uint8_t){ below(3) }, 1);
	case RDMA_NLDEV_CMD_STAT_GET:
	case RDMA_NLDEV_CMD_STAT_SET:
	case RDMA_NLDEV_CMD_STAT_DEL:
		return put_statistics(msg);
	default:
		for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
			if (!one_in(4))
				put_seen(msg, ids[i]);
	}
}

/* Every attribute must lie within its parent. */
static void read_attributes(const char *at, int len)
{
	while (len > 0) {
		const struct nlattr *attr = (const void *)at;
		int type = attr->nla_type & NLA_TYPE_MASK;

		assert_in_range(attr->nla_len, NLA_HDRLEN, len);
		assert_in_range(type, 0, RDMA_NLDEV_ATTR_MAX + 32);
		if (attr->nla_type & NLA_F_NESTED)
			read_attributes(at + NLA_HDRLEN, attr->nla_len - NLA_HDRLEN);
		else if (attr->nla_len == NLA_HDRLEN + 4 && type < RDMA_NLDEV_ATTR_MAX && one_in(2))
			seen[type] = attr_value(attr);
		at += NLA_ALIGN(attr->nla_len);
		len -= NLA_ALIGN(attr->nla_len);
	}
}

/* The kernel answers within the calls. Returns the errno. */
static int read_replies(int fd)
{
	static struct nlmsghdr buffer[2048];
	int err = 0;

	for (ssize_t len; (len = recv(fd, buffer, sizeof(buffer), MSG_DONTWAIT)) > 0;) {
		for (struct nlmsghdr *hdr = buffer; NLMSG_OK(hdr, len);
		     hdr = NLMSG_NEXT(hdr, len)) {
			if (hdr->nlmsg_type < NLMSG_MIN_TYPE) {
				err = -*(int *)NLMSG_DATA(hdr);
				continue;
			}
			read_attributes(NLMSG_DATA(hdr), hdr->nlmsg_len - NLMSG_HDRLEN);
			expect_no_kernel_address(hdr, hdr->nlmsg_len);
		}
		assert_int_equal(len, 0);
	}
	return err;
}

static void nldev_round(void)
{
	int fd;

	close_later(open("/proc/self/ns/net", O_RDONLY));
	if (one_in(4))
		must(setuid(1000));
	fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_RDMA);
	for (int i = 0; i < MESSAGES; i++) {
		int command = one_in(20) ? (int)below(64) : pick(commands);
		struct message msg = one_in(8) ? nldev_message(command, 0) :
						 nldev_about(ctx, command, 0);
		size_t len;

		msg.hdr.nlmsg_flags |= one_in(3) ? NLM_F_DUMP : 0;
		if (!one_in(3))
			nldev_put_u32(&msg, RDMA_NLDEV_ATTR_PORT_INDEX, one_in(8) ? below(4) : 1);
		put_details(&msg, command);
		len = msg.hdr.nlmsg_len;
		if (one_in(3))
			mutate(&msg, len);
		assert_true(send(fd, &msg, one_in(20) ? 1 + below(len) : len, 0) > 0);
		fuzz_sent(read_replies(fd));
	}
}

static void fuzz_with_objects(void *unused)
{
	struct sockaddr_in any = { AF_INET };
	struct rdma_cm_id *id;
	struct objects all;

	ctx = open_idle();
	assert_true(try_to_make(ctx, &all));
	must(rdma_create_id(NULL, &id, NULL, RDMA_PS_TCP));
	must(rdma_bind_addr(id, (struct sockaddr *)&any) || rdma_listen(id, 0));
	fuzz(&(struct fuzzer){ nldev_round, 4, { "ib_core" }, { 300 } });
}

TEST(fuzz_nldev)
{
	struct message shared = nldev_message(RDMA_NLDEV_CMD_SYS_SET, 0);

	expect_child_passes(in_child(fuzz_with_objects, NULL));
	nldev_put(&shared, RDMA_NLDEV_SYS_ATTR_NETNS_MODE, "\1", 1);
	must(nldev_ask(&shared).err);
	unbind_all();
}
