// SPDX-License-Identifier: GPL-2.0
/* nldev's answers about devices, ports and the system: "rdma dev", "link" and "system". */
#include <linux/cleanup.h>
#include <linux/kmod.h>

#include "device/client.h"
#include "device/netns.h"
#include "device/port.h"
#include "device/register.h"
#include "device/registry.h"
#include "nldev/commands.h"
#include "verbs/objects.h"

int nldev_fill_device(struct sk_buff *msg, struct nldev_request *req)
{
	const struct ib_device_attr *attr = &req->ibdev->attr;

	/* Here the port attribute is the number of ports. */
	if (nldev_put_device(msg, req->ibdev) ||
	    nla_put_u32(msg, RDMA_NLDEV_ATTR_PORT_INDEX, req->ibdev->num_ports) ||
	    nldev_put_u64(msg, RDMA_NLDEV_ATTR_CAP_FLAGS, attr->cap_flags) ||
	    nla_put_string(msg, RDMA_NLDEV_ATTR_FW_VERSION, attr->fw_version) ||
	    nldev_put_u64(msg, RDMA_NLDEV_ATTR_NODE_GUID, be64_to_cpu(attr->node_guid)) ||
	    nldev_put_u64(msg, RDMA_NLDEV_ATTR_SYS_IMAGE_GUID, be64_to_cpu(attr->sys_image_guid)) ||
	    nla_put_u8(msg, RDMA_NLDEV_ATTR_DEV_NODE_TYPE, IB_NODE_CA) ||
	    nla_put_u8(msg, RDMA_NLDEV_ATTR_DEV_DIM, READ_ONCE(req->ibdev->adapts_cqs)) ||
	    nla_put_string(msg, RDMA_NLDEV_ATTR_DEV_PROTOCOL, attr->is_infiniband ? "ib" : "roce"))
		return -EMSGSIZE;
	return 0;
}

int nldev_dump_devices(struct sk_buff *msg, struct nldev_request *req)
{
	return nldev_add_each_device(msg, req, nldev_fill_device);
}

/* An interface index means something only in the netdev's own namespace. */
static int put_netdev(struct sk_buff *msg, const struct nldev_request *req)
{
	struct net_device *netdev = ib_port_get_netdev(req->ibdev, req->port);
	int err = 0;

	if (netdev && net_eq(dev_net(netdev), nldev_net(req)))
		err = nldev_put_netdev(msg, netdev);
	dev_put(netdev);
	return err;
}

static int put_subnet(struct sk_buff *msg, const struct ib_port_attr *attr)
{
	const struct ib_port_info *info = &attr->info;

	if (nldev_put_u64(msg, RDMA_NLDEV_ATTR_CAP_FLAGS,
			  (u64)info->cap_flags2 << 32 | info->cap_flags) ||
	    nldev_put_u64(msg, RDMA_NLDEV_ATTR_SUBNET_PREFIX, attr->subnet_prefix) ||
	    nla_put_u32(msg, RDMA_NLDEV_ATTR_LID, info->lid) ||
	    nla_put_u32(msg, RDMA_NLDEV_ATTR_SM_LID, info->sm_lid) ||
	    nla_put_u8(msg, RDMA_NLDEV_ATTR_LMC, info->lmc))
		return -EMSGSIZE;
	return 0;
}

int nldev_fill_port(struct sk_buff *msg, struct nldev_request *req)
{
	struct ib_port_attr attr;

	ib_port_query(req->ibdev, req->port, &attr);
	if (nldev_put_device(msg, req->ibdev) ||
	    nla_put_u32(msg, RDMA_NLDEV_ATTR_PORT_INDEX, req->port) ||
	    nla_put_u8(msg, RDMA_NLDEV_ATTR_PORT_STATE, attr.info.state) ||
	    nla_put_u8(msg, RDMA_NLDEV_ATTR_PORT_PHYS_STATE, attr.info.phys_state))
		return -EMSGSIZE;
	return req->ibdev->attr.is_infiniband ? put_subnet(msg, &attr) : put_netdev(msg, req);
}

int nldev_dump_ports(struct sk_buff *msg, struct nldev_request *req)
{
	for (; *req->cursor < req->ibdev->num_ports; ++*req->cursor) {
		int err;

		req->port = *req->cursor + 1;
		err = nldev_add_reply(msg, req, nldev_fill_port);
		if (err)
			return err;
	}
	return 0;
}

static int put_chardev(struct sk_buff *msg, struct ib_device *ibdev, const char *client)
{
	struct ib_chardev chardev;

	guard(rwsem_read)(&ib_devices_rwsem);
	if (ib_device_get_chardev(ibdev, client, &chardev))
		return -ENOENT;
	if (nla_put_string(msg, RDMA_NLDEV_ATTR_CHARDEV_NAME, dev_name(chardev.dev)) ||
	    nldev_put_u64(msg, RDMA_NLDEV_ATTR_CHARDEV, huge_encode_dev(chardev.dev->devt)) ||
	    nldev_put_u64(msg, RDMA_NLDEV_ATTR_CHARDEV_ABI, chardev.abi_version))
		return -EMSGSIZE;
	return ibdev ? nla_put_u32(msg, RDMA_NLDEV_ATTR_UVERBS_DRIVER_ID, chardev.driver_id) : 0;
}

int nldev_fill_chardev(struct sk_buff *msg, struct nldev_request *req)
{
	const struct nlattr *type = nldev_require(req, RDMA_NLDEV_ATTR_CHARDEV_TYPE);
	int err = type ? put_chardev(msg, req->ibdev, nla_data(type)) : -EINVAL;

	/* librdmacm relies on this to load its module. A user cannot have any other loaded. */
	if (err == -ENOENT && !req->ibdev && !nla_strcmp(type, "rdma_cm") &&
	    !request_module("rdma-client-rdma_cm"))
		err = put_chardev(msg, NULL, nla_data(type));
	if (err == -ENOENT)
		NL_SET_ERR_MSG_ATTR(req->extack, type, "There is no such character device");
	return err;
}

static int move_device(struct nldev_request *req, const struct nlattr *fd)
{
	struct net *net = get_net_ns_by_fd(nla_get_u32(fd));
	int err = -EPERM;

	if (IS_ERR(net)) {
		NL_SET_ERR_MSG_ATTR(req->extack, fd, "This is not a network namespace");
		return PTR_ERR(net);
	}
	if (netlink_ns_capable(req->skb, net->user_ns, CAP_NET_ADMIN))
		err = ib_device_set_netns(req->ibdev, net, req->extack);
	put_net(net);
	return err;
}

static int set_flag(const struct nldev_request *req, const struct nlattr *attr, bool *flag)
{
	if (nla_get_u8(attr) > 1) {
		NL_SET_ERR_MSG_ATTR(req->extack, attr, "The setting is neither on nor off");
		return -EINVAL;
	}
	WRITE_ONCE(*flag, nla_get_u8(attr));
	return 0;
}

int nldev_set_device(struct nldev_request *req)
{
	const struct nlattr *name = nlmsg_find_attr(req->nlh, 0, RDMA_NLDEV_ATTR_DEV_NAME);
	const struct nlattr *fd = nlmsg_find_attr(req->nlh, 0, RDMA_NLDEV_NET_NS_FD);
	const struct nlattr *dim = nlmsg_find_attr(req->nlh, 0, RDMA_NLDEV_ATTR_DEV_DIM);

	if (!!name + !!fd + !!dim != 1) {
		NL_SET_ERR_MSG(req->extack,
			       "A request sets one of the name, the namespace and the moderation");
		return name || fd ? -EINVAL : -EOPNOTSUPP;
	}
	if (dim)
		return set_flag(req, dim, &req->ibdev->adapts_cqs);
	return fd ? move_device(req, fd) :
		    ib_device_rename(req->ibdev, nla_data(name), req->extack);
}

int nldev_fill_system(struct sk_buff *msg, struct nldev_request *req)
{
	/* Copying pinned pages on fork is the kernel's doing, in every version that we support. */
	if (nla_put_u8(msg, RDMA_NLDEV_SYS_ATTR_COPY_ON_FORK, 1) ||
	    nla_put_u8(msg, RDMA_NLDEV_SYS_ATTR_NETNS_MODE, ib_devices_are_shared()) ||
	    nla_put_u8(msg, RDMA_NLDEV_SYS_ATTR_PRIVILEGED_QKEY_MODE,
		       READ_ONCE(ib_anyone_may_use_controlled_qkeys)))
		return -EMSGSIZE;
	return nla_put_u8(msg, RDMA_NLDEV_SYS_ATTR_MONITOR_MODE, 1);
}

int nldev_set_system(struct nldev_request *req)
{
	const struct nlattr *mode;

	mode = nlmsg_find_attr(req->nlh, 0, RDMA_NLDEV_SYS_ATTR_PRIVILEGED_QKEY_MODE);
	if (mode && !nlmsg_find_attr(req->nlh, 0, RDMA_NLDEV_SYS_ATTR_NETNS_MODE))
		return set_flag(req, mode, &ib_anyone_may_use_controlled_qkeys);
	if (mode) {
		NL_SET_ERR_MSG(req->extack, "A request sets one mode");
		return -EINVAL;
	}
	mode = nldev_require(req, RDMA_NLDEV_SYS_ATTR_NETNS_MODE);
	if (!mode)
		return -EINVAL;
	if (nla_get_u8(mode) > 1) {
		NL_SET_ERR_MSG_ATTR(req->extack, mode, "The mode is neither shared nor exclusive");
		return -EINVAL;
	}
	return ib_set_shared(nla_get_u8(mode), req->extack);
}
