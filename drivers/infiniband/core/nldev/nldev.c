// SPDX-License-Identifier: GPL-2.0
/*
 * nldev, the netlink interface of iproute2's rdma and of libibverbs' discovery.
 *
 * A command is a row in a table: what its request must name, and the functions
 * that answer it. They run with no lock held, so a slow one delays nobody else.
 */
#include <linux/nospec.h>

#include "device/registry.h"
#include "nldev/commands.h"
#include "nldev/netlink.h"
#include "nldev/nldev.h"

enum nldev_subject {
	ABOUT_SYSTEM,
	ABOUT_SYSTEM_OR_DEVICE,
	ABOUT_DEVICE,
	ABOUT_DEVICE_OR_PORT,
	ABOUT_PORT,
};

struct nldev_command {
	enum nldev_subject subject;
	nldev_fill_fn *fill;
	enum nldev_subject dump_subject;
	nldev_fill_fn *dump;
	int (*set)(struct nldev_request *req); /* in place of @fill, if there is no reply */
	bool admin; /* it needs CAP_NET_ADMIN */
};

#define RESOURCE_COMMAND                                                         \
	{                                                                        \
		ABOUT_DEVICE_OR_PORT, nldev_fill_resource, ABOUT_DEVICE_OR_PORT, \
			nldev_dump_resources                                     \
	}

static const struct nldev_command nldev_commands[RDMA_NLDEV_NUM_OPS] = {
	[RDMA_NLDEV_CMD_GET] = { ABOUT_DEVICE, nldev_fill_device, ABOUT_SYSTEM,
				 nldev_dump_devices },
	[RDMA_NLDEV_CMD_SET] = { ABOUT_DEVICE, .set = nldev_set_device, .admin = true },
	[RDMA_NLDEV_CMD_PORT_GET] = { ABOUT_PORT, nldev_fill_port, ABOUT_DEVICE, nldev_dump_ports },
	[RDMA_NLDEV_CMD_GET_CHARDEV] = { ABOUT_SYSTEM_OR_DEVICE, nldev_fill_chardev },
	[RDMA_NLDEV_CMD_SYS_GET] = { ABOUT_SYSTEM, nldev_fill_system },
	[RDMA_NLDEV_CMD_SYS_SET] = { ABOUT_SYSTEM, .set = nldev_set_system, .admin = true },
	[RDMA_NLDEV_CMD_RES_GET] = { ABOUT_DEVICE, nldev_fill_summary, ABOUT_SYSTEM,
				     nldev_dump_summaries },
	[RDMA_NLDEV_CMD_RES_PD_GET] = RESOURCE_COMMAND,
	[RDMA_NLDEV_CMD_RES_CQ_GET] = RESOURCE_COMMAND,
	[RDMA_NLDEV_CMD_RES_QP_GET] = RESOURCE_COMMAND,
	[RDMA_NLDEV_CMD_RES_CM_ID_GET] = RESOURCE_COMMAND,
	[RDMA_NLDEV_CMD_RES_MR_GET] = RESOURCE_COMMAND,
	[RDMA_NLDEV_CMD_RES_CTX_GET] = RESOURCE_COMMAND,
	[RDMA_NLDEV_CMD_RES_SRQ_GET] = RESOURCE_COMMAND,
	[RDMA_NLDEV_CMD_STAT_GET] = { ABOUT_DEVICE_OR_PORT, nldev_fill_counters,
				      ABOUT_DEVICE_OR_PORT, nldev_dump_counters },
	[RDMA_NLDEV_CMD_STAT_GET_STATUS] = { ABOUT_PORT, nldev_fill_counter_names },
	[RDMA_NLDEV_CMD_STAT_SET] = { ABOUT_PORT, nldev_set_counters, .admin = true },
	[RDMA_NLDEV_CMD_STAT_DEL] = { ABOUT_PORT, nldev_unbind_counter, .admin = true },
};

static const struct nla_policy nldev_policy[RDMA_NLDEV_ATTR_MAX] = {
	[RDMA_NLDEV_ATTR_DEV_INDEX] = { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_DEV_NAME] = { .type = NLA_NUL_STRING },
	[RDMA_NLDEV_NET_NS_FD] = { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_PORT_INDEX] = { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_CHARDEV_TYPE] = { .type = NLA_NUL_STRING },
	[RDMA_NLDEV_ATTR_DEV_DIM] = { .type = NLA_U8 },
	[RDMA_NLDEV_SYS_ATTR_NETNS_MODE] = { .type = NLA_U8 },
	[RDMA_NLDEV_SYS_ATTR_PRIVILEGED_QKEY_MODE] = { .type = NLA_U8 },
	[RDMA_NLDEV_ATTR_RES_PDN] = { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_RES_CQN] = { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_RES_LQPN] = { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_RES_CM_IDN] = { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_RES_MRN] = { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_RES_CTXN] = { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_RES_SRQN] = { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_STAT_MODE] = { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_STAT_RES] = { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK] = { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_STAT_COUNTER_ID] = { .type = NLA_U32 },
};

/* Whatever this returns, put_subject() must follow. */
static int get_subject(struct nldev_request *req, enum nldev_subject subject)
{
	const struct nlattr *attr;

	if (subject == ABOUT_SYSTEM || (subject == ABOUT_SYSTEM_OR_DEVICE &&
					!nlmsg_find_attr(req->nlh, 0, RDMA_NLDEV_ATTR_DEV_INDEX)))
		return 0;

	attr = nldev_require(req, RDMA_NLDEV_ATTR_DEV_INDEX);
	if (!attr)
		return -EINVAL;
	req->ibdev = ib_device_get(nla_get_u32(attr), nldev_net(req));
	if (!req->ibdev) {
		NL_SET_ERR_MSG_ATTR(req->extack, attr, "No RDMA device has this index");
		return -EINVAL;
	}
	if (subject <= ABOUT_DEVICE || (subject == ABOUT_DEVICE_OR_PORT &&
					!nlmsg_find_attr(req->nlh, 0, RDMA_NLDEV_ATTR_PORT_INDEX)))
		return 0;

	attr = nldev_require(req, RDMA_NLDEV_ATTR_PORT_INDEX);
	if (!attr)
		return -EINVAL;
	req->port = nla_get_u32(attr);
	if (!ib_port_is_valid(req->ibdev, req->port)) {
		NL_SET_ERR_MSG_ATTR(req->extack, attr, "The device has no such port");
		return -EINVAL;
	}
	return 0;
}

static void put_subject(struct nldev_request *req)
{
	if (req->ibdev)
		ib_put_device(req->ibdev);
	req->ibdev = NULL;
}

static int do_get(const struct nldev_command *cmd, struct nldev_request *req)
{
	struct sk_buff *msg = nlmsg_new(NLMSG_DEFAULT_SIZE, GFP_KERNEL);
	int err;

	if (!msg)
		return -ENOMEM;

	err = get_subject(req, cmd->subject) ?: nldev_add_reply(msg, req, cmd->fill);
	put_subject(req);
	if (err) {
		nlmsg_free(msg);
		return err;
	}
	return nlmsg_unicast(req->skb->sk, msg, NETLINK_CB(req->skb).portid);
}

static int do_set(const struct nldev_command *cmd, struct nldev_request *req)
{
	int err = get_subject(req, cmd->subject) ?: cmd->set(req);

	put_subject(req);
	return err;
}

/* Nothing is held between two parts, so a reader that stalls keeps no device. */
static int dump_part(struct sk_buff *msg, struct netlink_callback *cb)
{
	const struct nldev_command *cmd = cb->data;
	struct nldev_request req = {
		.skb = cb->skb,
		.nlh = cb->nlh,
		.extack = cb->extack,
		.cursor = (u64 *)cb->ctx,
	};
	int err = get_subject(&req, cmd->dump_subject) ?: cmd->dump(msg, &req);

	put_subject(&req);
	return err;
}

static int do_dump(struct sk_buff *skb, const struct nldev_command *cmd, struct nldev_request *req)
{
	struct netlink_dump_control control = {
		.dump = dump_part,
		.data = (void *)cmd,
		.extack = req->extack,
	};
	int err;

	if (!cmd->dump) {
		NL_SET_ERR_MSG(req->extack, "This command has no dump");
		return -EINVAL;
	}
	err = netlink_dump_start(skb->sk, skb, req->nlh, &control);
	if (err == -EBUSY)
		NL_SET_ERR_MSG(req->extack, "The socket's last dump has not been read to its end");
	return err;
}

static int nldev_receive(struct sk_buff *skb, struct nlmsghdr *nlh, struct netlink_ext_ack *extack)
{
	struct nldev_request req = { .skb = skb, .nlh = nlh, .extack = extack };
	unsigned int op = RDMA_NL_GET_OP(nlh->nlmsg_type);
	const struct nldev_command *cmd = NULL;
	int err;

	if (op < ARRAY_SIZE(nldev_commands))
		cmd = &nldev_commands[array_index_nospec(op, ARRAY_SIZE(nldev_commands))];
	if (!cmd || (!cmd->fill && !cmd->set)) {
		NL_SET_ERR_MSG(extack, "This RDMA command is not supported");
		return -EINVAL;
	}
	if (cmd->admin && !netlink_capable(skb, CAP_NET_ADMIN)) {
		NL_SET_ERR_MSG(extack, "This needs CAP_NET_ADMIN");
		return -EPERM;
	}

	/* Like upstream, ignore unknown attributes: old and new tools send them. */
	err = nlmsg_validate_deprecated(nlh, 0, RDMA_NLDEV_ATTR_MAX - 1, nldev_policy, extack);
	if (err)
		return err;

	if (nlh->nlmsg_flags & NLM_F_DUMP)
		return do_dump(skb, cmd, &req);
	return cmd->set ? do_set(cmd, &req) : do_get(cmd, &req);
}

static int receive_message(struct sk_buff *skb, struct nlmsghdr *nlh,
			   struct netlink_ext_ack *extack)
{
	if (RDMA_NL_GET_CLIENT(nlh->nlmsg_type) == RDMA_NL_NLDEV)
		return nldev_receive(skb, nlh, extack);

	NL_SET_ERR_MSG(extack, "Unknown RDMA netlink client");
	return -EINVAL;
}

static void receive(struct sk_buff *skb)
{
	netlink_rcv_skb(skb, receive_message);
}

int nldev_init(void)
{
	return ib_netlink_init(receive);
}

void nldev_exit(void)
{
	ib_netlink_exit();
}
