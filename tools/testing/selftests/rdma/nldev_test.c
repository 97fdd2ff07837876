// SPDX-License-Identifier: GPL-2.0
/* nldev's refusals and dumps. clients.sh covers what iproute2 makes of its replies. */
#include <linux/netlink.h>
#include <rdma/rdma_netlink.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "harness.h"

struct message {
	struct nlmsghdr hdr;
	char attrs[128];
};

struct answer {
	int err;
	int replies;
	bool explained;
	uint32_t first_device;
};

static struct message message(int command, int flags)
{
	return (struct message){ {
		.nlmsg_len = NLMSG_HDRLEN,
		.nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command),
		.nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags,
	} };
}

static void put(struct message *msg, int type, const void *data, size_t len)
{
	struct nlattr *attr = (void *)((char *)msg + msg->hdr.nlmsg_len);

	*attr = (struct nlattr){ NLA_HDRLEN + len, type };
	memcpy(attr + 1, data, len);
	msg->hdr.nlmsg_len += NLA_ALIGN(attr->nla_len);
}

static void put_u32(struct message *msg, int type, uint32_t value)
{
	put(msg, type, &value, sizeof(value));
}

/* Returns whether this ends the answer. */
static bool take(struct answer *answer, const struct nlmsghdr *hdr)
{
	if (hdr->nlmsg_type == NLMSG_ERROR || hdr->nlmsg_type == NLMSG_DONE) {
		answer->err = -*(int *)NLMSG_DATA(hdr);
		answer->explained = hdr->nlmsg_flags & NLM_F_ACK_TLVS;
		return true;
	}
	if (!answer->replies++)
		memcpy(&answer->first_device, (char *)NLMSG_DATA(hdr) + NLA_HDRLEN, 4);
	return false;
}

static struct answer ask(const struct message *msg)
{
	int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_RDMA);
	static struct nlmsghdr buffer[1024];
	struct answer answer = {};
	bool done = false;

	setsockopt(fd, SOL_NETLINK, NETLINK_EXT_ACK, &(int){ 1 }, sizeof(int));
	assert_int_equal(send(fd, msg, msg->hdr.nlmsg_len, 0), msg->hdr.nlmsg_len);
	while (!done) {
		ssize_t len = recv(fd, buffer, sizeof(buffer), 0);

		assert_true(len > 0);
		for (struct nlmsghdr *hdr = buffer; NLMSG_OK(hdr, len); hdr = NLMSG_NEXT(hdr, len))
			done = take(&answer, hdr);
	}
	close(fd);
	return answer;
}

static void expect_refusal(const struct message *msg, int err)
{
	struct answer answer = ask(msg);

	assert_int_equal(answer.err, err);
	assert_true(answer.explained);
	assert_int_equal(answer.replies, 0);
}

static struct message about_first_device(int command, int flags)
{
	struct message dump = message(RDMA_NLDEV_CMD_GET, NLM_F_DUMP);
	struct message msg = message(command, flags);

	put_u32(&msg, RDMA_NLDEV_ATTR_DEV_INDEX, ask(&dump).first_device);
	return msg;
}

TEST(nldev_dumps_devices_and_ports)
{
	struct message msg = message(RDMA_NLDEV_CMD_GET, NLM_F_DUMP);

	assert_int_equal(ask(&msg).replies, 4);
	msg = about_first_device(RDMA_NLDEV_CMD_PORT_GET, NLM_F_DUMP);
	assert_int_equal(ask(&msg).replies, 1);
	msg = about_first_device(RDMA_NLDEV_CMD_GET, 0);
	put_u32(&msg, 1000, 0);
	assert_int_equal(ask(&msg).replies, 1);
}

TEST(nldev_explains_each_refusal)
{
	struct message msg = message(RDMA_NLDEV_CMD_GET, 0);

	expect_refusal(&msg, EINVAL);
	put(&msg, RDMA_NLDEV_ATTR_DEV_INDEX, "", 1);
	expect_refusal(&msg, ERANGE);
	msg = message(RDMA_NLDEV_CMD_GET, 0);
	put_u32(&msg, RDMA_NLDEV_ATTR_DEV_INDEX, UINT32_MAX);
	expect_refusal(&msg, EINVAL);

	msg = message(RDMA_NLDEV_CMD_PORT_GET, NLM_F_DUMP);
	expect_refusal(&msg, EINVAL);
	msg = about_first_device(RDMA_NLDEV_CMD_PORT_GET, 0);
	expect_refusal(&msg, EINVAL);
	put_u32(&msg, RDMA_NLDEV_ATTR_PORT_INDEX, 2);
	expect_refusal(&msg, EINVAL);

	msg = about_first_device(RDMA_NLDEV_CMD_GET_CHARDEV, 0);
	put(&msg, RDMA_NLDEV_ATTR_CHARDEV_TYPE, "umad", 5);
	expect_refusal(&msg, ENOENT);
	msg = about_first_device(RDMA_NLDEV_CMD_GET_CHARDEV, 0);
	put(&msg, RDMA_NLDEV_ATTR_CHARDEV_TYPE, "uverbsXX", 8);
	assert_int_not_equal(ask(&msg).err, 0);

	msg = message(RDMA_NLDEV_CMD_SYS_GET, NLM_F_DUMP);
	expect_refusal(&msg, EINVAL);
	msg = message(1000, 0);
	expect_refusal(&msg, EINVAL);
	msg.hdr.nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_IWCM, 1);
	expect_refusal(&msg, EINVAL);
}

TEST(nldev_settings_need_privilege)
{
	struct message msg = message(RDMA_NLDEV_CMD_SYS_SET, 0);
	int status;

	put(&msg, RDMA_NLDEV_SYS_ATTR_NETNS_MODE, "\1", 1);
	assert_int_equal(ask(&msg).err, 0);
	if (!fork())
		_exit(setuid(1000) ? 0 : ask(&msg).err);
	wait(&status);
	assert_int_equal(WEXITSTATUS(status), EPERM);

	msg = message(RDMA_NLDEV_CMD_SYS_SET, 0);
	put(&msg, RDMA_NLDEV_SYS_ATTR_NETNS_MODE, "\0", 1);
	expect_refusal(&msg, EOPNOTSUPP);
}
