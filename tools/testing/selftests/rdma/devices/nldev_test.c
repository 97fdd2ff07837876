// SPDX-License-Identifier: GPL-2.0
/* nldev's refusals and dumps. clients.sh covers what iproute2 makes of its replies. */
#include <sys/wait.h>

#include "../lib/harness.h"
#include "../lib/nldev.h"

static struct message about_first_device(int command, int flags)
{
	struct message dump = nldev_message(RDMA_NLDEV_CMD_GET, NLM_F_DUMP);
	struct message msg = nldev_message(command, flags);

	nldev_put_u32(&msg, RDMA_NLDEV_ATTR_DEV_INDEX, nldev_ask(&dump).first_device);
	return msg;
}

TEST(nldev_dumps_devices_and_ports)
{
	struct message msg = nldev_message(RDMA_NLDEV_CMD_GET, NLM_F_DUMP);

	assert_int_equal(nldev_ask(&msg).replies, 4);
	msg = about_first_device(RDMA_NLDEV_CMD_PORT_GET, NLM_F_DUMP);
	assert_int_equal(nldev_ask(&msg).replies, 1);
	msg = about_first_device(RDMA_NLDEV_CMD_GET, 0);
	nldev_put_u32(&msg, 1000, 0);
	assert_int_equal(nldev_ask(&msg).replies, 1);
}

TEST(nldev_explains_each_refusal)
{
	struct message msg = nldev_message(RDMA_NLDEV_CMD_GET, 0);

	expect_refusal(&msg, EINVAL);
	nldev_put(&msg, RDMA_NLDEV_ATTR_DEV_INDEX, "", 1);
	expect_refusal(&msg, ERANGE);
	msg = nldev_message(RDMA_NLDEV_CMD_GET, 0);
	nldev_put_u32(&msg, RDMA_NLDEV_ATTR_DEV_INDEX, UINT32_MAX);
	expect_refusal(&msg, EINVAL);

	msg = nldev_message(RDMA_NLDEV_CMD_PORT_GET, NLM_F_DUMP);
	expect_refusal(&msg, EINVAL);
	msg = about_first_device(RDMA_NLDEV_CMD_PORT_GET, 0);
	expect_refusal(&msg, EINVAL);
	nldev_put_u32(&msg, RDMA_NLDEV_ATTR_PORT_INDEX, 2);
	expect_refusal(&msg, EINVAL);

	msg = about_first_device(RDMA_NLDEV_CMD_GET_CHARDEV, 0);
	nldev_put(&msg, RDMA_NLDEV_ATTR_CHARDEV_TYPE, "issm", 5);
	expect_refusal(&msg, ENOENT);
	msg = about_first_device(RDMA_NLDEV_CMD_GET_CHARDEV, 0);
	nldev_put(&msg, RDMA_NLDEV_ATTR_CHARDEV_TYPE, "uverbsXX", 8);
	assert_int_not_equal(nldev_ask(&msg).err, 0);

	msg = nldev_message(RDMA_NLDEV_CMD_SYS_GET, NLM_F_DUMP);
	expect_refusal(&msg, EINVAL);
	msg = nldev_message(1000, 0);
	expect_refusal(&msg, EINVAL);
	msg.hdr.nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_IWCM, 1);
	expect_refusal(&msg, EINVAL);
}

TEST(nldev_settings_need_privilege)
{
	struct message msg = nldev_message(RDMA_NLDEV_CMD_SYS_SET, 0);
	pid_t child;
	int status;

	nldev_put(&msg, RDMA_NLDEV_SYS_ATTR_NETNS_MODE, "\1", 1);
	assert_int_equal(nldev_ask(&msg).err, 0);
	child = fork();
	if (!child)
		_exit(setuid(1000) ? 0 : nldev_ask(&msg).err);
	waitpid(child, &status, 0);
	assert_int_equal(WEXITSTATUS(status), EPERM);

	msg = nldev_message(RDMA_NLDEV_CMD_SYS_SET, 0);
	nldev_put(&msg, RDMA_NLDEV_SYS_ATTR_NETNS_MODE, "\2", 1);
	expect_refusal(&msg, EINVAL);
}
