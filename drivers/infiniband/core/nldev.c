// SPDX-License-Identifier: GPL-2.0
/*
 * nldev, the netlink interface of iproute2's rdma and of libibverbs' discovery.
 *
 * A command is a row in a table: what its request must name, and a function
 * that fills one reply. Single requests and dumps share that function.
 */
#include <linux/cleanup.h>
#include <linux/nospec.h>
#include <net/netlink.h>
#include <net/sock.h>
#include <uapi/rdma/rdma_netlink.h>

#include "core.h"

#define NETNS_SHARED 1

struct nldev_request {
	const struct nlmsghdr *nlh;
	struct netlink_ext_ack *extack;
	const struct net *net;
	struct ib_device *ibdev;
	u32 port;
};

enum nldev_subject {
	ABOUT_SYSTEM,
	ABOUT_DEVICE,
	ABOUT_PORT,
};

struct nldev_command {
	enum nldev_subject subject;
	int (*fill)(struct sk_buff *msg, const struct nldev_request *req);
	int (*dump)(struct sk_buff *msg, struct netlink_callback *cb);
	int (*set)(const struct nldev_request *req); /* needs CAP_NET_ADMIN */
};

static const struct nla_policy nldev_policy[RDMA_NLDEV_ATTR_MAX] = {
	[RDMA_NLDEV_ATTR_DEV_INDEX] = { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_PORT_INDEX] = { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_CHARDEV_TYPE] = { .type = NLA_NUL_STRING },
	[RDMA_NLDEV_SYS_ATTR_NETNS_MODE] = { .type = NLA_U8 },
};

static const struct nlattr *require_attr(const struct nldev_request *req, int type)
{
	const struct nlattr *attr = nlmsg_find_attr(req->nlh, 0, type);

	if (!attr) {
		NL_SET_ERR_ATTR_MISS(req->extack, NULL, type);
		NL_SET_ERR_MSG_FMT(req->extack, "The request lacks attribute %d", type);
	}
	return attr;
}

static int find_subject(struct nldev_request *req, enum nldev_subject subject)
{
	const struct nlattr *attr;

	if (subject == ABOUT_SYSTEM)
		return 0;

	attr = require_attr(req, RDMA_NLDEV_ATTR_DEV_INDEX);
	if (!attr)
		return -EINVAL;
	req->ibdev = ib_device_find(nla_get_u32(attr));
	if (!req->ibdev) {
		NL_SET_ERR_MSG_ATTR(req->extack, attr, "No RDMA device has this index");
		return -EINVAL;
	}
	if (subject == ABOUT_DEVICE)
		return 0;

	attr = require_attr(req, RDMA_NLDEV_ATTR_PORT_INDEX);
	if (!attr)
		return -EINVAL;
	req->port = nla_get_u32(attr);
	if (!ib_port_is_valid(req->ibdev, req->port)) {
		NL_SET_ERR_MSG_ATTR(req->extack, attr, "The device has no such port");
		return -EINVAL;
	}
	return 0;
}

static int put_u64(struct sk_buff *msg, int type, u64 value)
{
	return nla_put_u64_64bit(msg, type, value, RDMA_NLDEV_ATTR_PAD);
}

static int put_identity(struct sk_buff *msg, const struct ib_device *ibdev, u32 port)
{
	return nla_put_u32(msg, RDMA_NLDEV_ATTR_DEV_INDEX, ibdev->index) ||
	       nla_put_string(msg, RDMA_NLDEV_ATTR_DEV_NAME, dev_name(&ibdev->dev)) ||
	       nla_put_u32(msg, RDMA_NLDEV_ATTR_PORT_INDEX, port);
}

static int fill_device(struct sk_buff *msg, const struct nldev_request *req)
{
	const struct ib_device_attr *attr = &req->ibdev->attr;

	/* Here the port attribute is the number of ports. */
	if (put_identity(msg, req->ibdev, req->ibdev->num_ports) ||
	    put_u64(msg, RDMA_NLDEV_ATTR_CAP_FLAGS, attr->cap_flags) ||
	    nla_put_string(msg, RDMA_NLDEV_ATTR_FW_VERSION, attr->fw_version) ||
	    put_u64(msg, RDMA_NLDEV_ATTR_NODE_GUID, be64_to_cpu(attr->node_guid)) ||
	    put_u64(msg, RDMA_NLDEV_ATTR_SYS_IMAGE_GUID, be64_to_cpu(attr->sys_image_guid)) ||
	    nla_put_u8(msg, RDMA_NLDEV_ATTR_DEV_NODE_TYPE, IB_NODE_CA) ||
	    nla_put_string(msg, RDMA_NLDEV_ATTR_DEV_PROTOCOL, "roce"))
		return -EMSGSIZE;
	return 0;
}

/* An interface index means something only in the netdev's own namespace. */
static int put_netdev(struct sk_buff *msg, const struct nldev_request *req)
{
	struct net_device *netdev = ib_port_get_netdev(req->ibdev, req->port);
	int err = 0;

	if (netdev && net_eq(dev_net(netdev), req->net))
		err = nla_put_u32(msg, RDMA_NLDEV_ATTR_NDEV_INDEX, netdev->ifindex) ?:
			      nla_put_string(msg, RDMA_NLDEV_ATTR_NDEV_NAME, netdev->name);
	dev_put(netdev);
	return err;
}

static int fill_port(struct sk_buff *msg, const struct nldev_request *req)
{
	struct ib_port_attr attr;

	ib_query_port(req->ibdev, req->port, &attr);
	if (put_identity(msg, req->ibdev, req->port) ||
	    nla_put_u8(msg, RDMA_NLDEV_ATTR_PORT_STATE, attr.state) ||
	    nla_put_u8(msg, RDMA_NLDEV_ATTR_PORT_PHYS_STATE, attr.phys_state))
		return -EMSGSIZE;
	return put_netdev(msg, req);
}

static int fill_chardev(struct sk_buff *msg, const struct nldev_request *req)
{
	const struct nlattr *type = require_attr(req, RDMA_NLDEV_ATTR_CHARDEV_TYPE);
	struct ib_chardev chardev;

	if (!type)
		return -EINVAL;
	if (ib_device_get_chardev(req->ibdev, nla_data(type), &chardev)) {
		NL_SET_ERR_MSG_ATTR(req->extack, type, "The device has no such character device");
		return -ENOENT;
	}

	if (nla_put_string(msg, RDMA_NLDEV_ATTR_CHARDEV_NAME, dev_name(chardev.dev)) ||
	    put_u64(msg, RDMA_NLDEV_ATTR_CHARDEV, huge_encode_dev(chardev.dev->devt)) ||
	    put_u64(msg, RDMA_NLDEV_ATTR_CHARDEV_ABI, chardev.abi_version) ||
	    nla_put_u32(msg, RDMA_NLDEV_ATTR_UVERBS_DRIVER_ID, chardev.driver_id))
		return -EMSGSIZE;
	return 0;
}

static int fill_system(struct sk_buff *msg, const struct nldev_request *req)
{
	/* Copying pinned pages on fork is the kernel's doing, in every version that we support. */
	return nla_put_u8(msg, RDMA_NLDEV_SYS_ATTR_NETNS_MODE, NETNS_SHARED) ?:
		       nla_put_u8(msg, RDMA_NLDEV_SYS_ATTR_COPY_ON_FORK, 1);
}

static int set_system(const struct nldev_request *req)
{
	const struct nlattr *mode = require_attr(req, RDMA_NLDEV_SYS_ATTR_NETNS_MODE);

	if (!mode)
		return -EINVAL;
	if (nla_get_u8(mode) != NETNS_SHARED) {
		NL_SET_ERR_MSG_ATTR(req->extack, mode,
				    "Only the shared namespace mode is supported");
		return -EOPNOTSUPP;
	}
	return 0;
}

static int add_reply(struct sk_buff *msg, u32 portid, int flags, const struct nldev_request *req,
		     int (*fill)(struct sk_buff *msg, const struct nldev_request *req))
{
	struct nlmsghdr *nlh = nlmsg_put(msg, portid, req->nlh->nlmsg_seq, req->nlh->nlmsg_type, 0,
					 flags);
	int err;

	if (!nlh)
		return -EMSGSIZE;
	err = fill(msg, req);
	if (err)
		nlmsg_cancel(msg, nlh);
	else
		nlmsg_end(msg, nlh);
	return err;
}

static struct nldev_request dump_request(struct netlink_callback *cb)
{
	return (struct nldev_request){
		.nlh = cb->nlh,
		.extack = cb->extack,
		.net = sock_net(cb->skb->sk),
	};
}

/* A dump that returns -EMSGSIZE is called again with an empty buffer. */
static int dump_devices(struct sk_buff *msg, struct netlink_callback *cb)
{
	struct nldev_request req = dump_request(cb);
	unsigned long index = cb->args[0];

	guard(rwsem_read)(&ib_devices_rwsem);
	while ((req.ibdev = ib_device_find_from(&index))) {
		int err = add_reply(msg, NETLINK_CB(cb->skb).portid, NLM_F_MULTI, &req,
				    fill_device);

		if (err)
			return err;
		cb->args[0] = ++index;
	}
	return 0;
}

static int dump_ports(struct sk_buff *msg, struct netlink_callback *cb)
{
	struct nldev_request req = dump_request(cb);
	int err;

	guard(rwsem_read)(&ib_devices_rwsem);
	err = find_subject(&req, ABOUT_DEVICE);
	while (!err && cb->args[0] < req.ibdev->num_ports) {
		req.port = cb->args[0] + 1;
		err = add_reply(msg, NETLINK_CB(cb->skb).portid, NLM_F_MULTI, &req, fill_port);
		if (!err)
			cb->args[0]++;
	}
	return err;
}

static const struct nldev_command nldev_commands[RDMA_NLDEV_NUM_OPS] = {
	[RDMA_NLDEV_CMD_GET] = { ABOUT_DEVICE, fill_device, dump_devices },
	[RDMA_NLDEV_CMD_PORT_GET] = { ABOUT_PORT, fill_port, dump_ports },
	[RDMA_NLDEV_CMD_GET_CHARDEV] = { ABOUT_DEVICE, fill_chardev },
	[RDMA_NLDEV_CMD_SYS_GET] = { ABOUT_SYSTEM, fill_system },
	[RDMA_NLDEV_CMD_SYS_SET] = { ABOUT_SYSTEM, .set = set_system },
};

static int do_get(struct sk_buff *skb, const struct nldev_command *cmd, struct nldev_request *req)
{
	struct sk_buff *msg = nlmsg_new(NLMSG_DEFAULT_SIZE, GFP_KERNEL);
	u32 portid = NETLINK_CB(skb).portid;
	int err;

	if (!msg)
		return -ENOMEM;

	down_read(&ib_devices_rwsem);
	err = find_subject(req, cmd->subject) ?: add_reply(msg, portid, 0, req, cmd->fill);
	up_read(&ib_devices_rwsem);
	if (err) {
		nlmsg_free(msg);
		return err;
	}
	return nlmsg_unicast(skb->sk, msg, portid);
}

static int do_set(struct sk_buff *skb, const struct nldev_command *cmd, struct nldev_request *req)
{
	if (!netlink_capable(skb, CAP_NET_ADMIN)) {
		NL_SET_ERR_MSG(req->extack, "This needs CAP_NET_ADMIN");
		return -EPERM;
	}
	guard(rwsem_read)(&ib_devices_rwsem);
	return find_subject(req, cmd->subject) ?: cmd->set(req);
}

static int do_dump(struct sk_buff *skb, const struct nldev_command *cmd, struct nldev_request *req)
{
	struct netlink_dump_control control = { .dump = cmd->dump, .extack = req->extack };

	if (!cmd->dump) {
		NL_SET_ERR_MSG(req->extack, "This command has no dump");
		return -EINVAL;
	}
	return netlink_dump_start(skb->sk, skb, req->nlh, &control);
}

int nldev_receive(struct sk_buff *skb, struct nlmsghdr *nlh, struct netlink_ext_ack *extack)
{
	struct nldev_request req = { .nlh = nlh, .extack = extack, .net = sock_net(skb->sk) };
	unsigned int op = RDMA_NL_GET_OP(nlh->nlmsg_type);
	const struct nldev_command *cmd = NULL;
	int err;

	if (op < ARRAY_SIZE(nldev_commands))
		cmd = &nldev_commands[array_index_nospec(op, ARRAY_SIZE(nldev_commands))];
	if (!cmd || (!cmd->fill && !cmd->set)) {
		NL_SET_ERR_MSG(extack, "This RDMA command is not supported");
		return -EINVAL;
	}

	/* Like upstream, ignore unknown attributes: old and new tools send them. */
	err = nlmsg_validate_deprecated(nlh, 0, RDMA_NLDEV_ATTR_MAX - 1, nldev_policy, extack);
	if (err)
		return err;

	if (nlh->nlmsg_flags & NLM_F_DUMP)
		return do_dump(skb, cmd, &req);
	return cmd->set ? do_set(skb, cmd, &req) : do_get(skb, cmd, &req);
}
