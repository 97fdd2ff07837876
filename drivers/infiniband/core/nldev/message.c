// SPDX-License-Identifier: GPL-2.0
/* What all of nldev's commands use to read a request and to build its replies. */
#include <linux/netdevice.h>

#include "device/registry.h"
#include "nldev/message.h"

const struct nlattr *nldev_require(const struct nldev_request *req, int type)
{
	const struct nlattr *attr = nlmsg_find_attr(req->nlh, 0, type);

	if (!attr) {
		NL_SET_ERR_ATTR_MISS(req->extack, NULL, type);
		NL_SET_ERR_MSG_FMT(req->extack, "The request lacks attribute %d", type);
	}
	return attr;
}

int nldev_put_netdev(struct sk_buff *msg, const struct net_device *netdev)
{
	char name[IFNAMSIZ];

	/* Copy the name: a rename must not change its length inside nla_put_string(). */
	strscpy(name, netdev->name);
	return nla_put_u32(msg, RDMA_NLDEV_ATTR_NDEV_INDEX, netdev->ifindex) ?:
		       nla_put_string(msg, RDMA_NLDEV_ATTR_NDEV_NAME, name);
}

int nldev_put_device(struct sk_buff *msg, const struct ib_device *ibdev)
{
	char name[IB_DEVICE_NAME_MAX];

	/* Copy the name: a rename must not change its length inside nla_put_string(). */
	strscpy(name, ibdev->name);
	return nla_put_u32(msg, RDMA_NLDEV_ATTR_DEV_INDEX, ibdev->index) ?:
		       nla_put_string(msg, RDMA_NLDEV_ATTR_DEV_NAME, name);
}

/* Add a whole message, or nothing. */
int nldev_add_reply(struct sk_buff *msg, struct nldev_request *req, nldev_fill_fn *fill)
{
	struct nlmsghdr *nlh = nlmsg_put(msg, NETLINK_CB(req->skb).portid, req->nlh->nlmsg_seq,
					 req->nlh->nlmsg_type, 0, req->cursor ? NLM_F_MULTI : 0);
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

/*
 * For a dump whose every message fills a buffer: add one, and ask to be called again with an
 * empty buffer. @fill gives -ENODATA when the dump is complete.
 */
int nldev_add_one_part(struct sk_buff *msg, struct nldev_request *req, nldev_fill_fn *fill)
{
	int err = nldev_add_reply(msg, req, fill);

	if (err == -ENODATA)
		return 0;
	return err ?: -EMSGSIZE;
}

int nldev_add_each_device(struct sk_buff *msg, struct nldev_request *req, nldev_fill_fn *fill)
{
	int err = 0;

	while (!err && (req->ibdev = ib_device_get_from(*req->cursor, nldev_net(req)))) {
		err = nldev_add_reply(msg, req, fill);
		if (!err)
			*req->cursor = req->ibdev->index + 1;
		ib_put_device(req->ibdev);
		req->ibdev = NULL;
	}
	return err;
}

static struct nlattr *start_counter(struct sk_buff *msg, const char *name)
{
	struct nlattr *entry = nla_nest_start(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY);

	if (entry && nla_put_string(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME, name))
		return NULL;
	return entry;
}

int nldev_put_counter(struct sk_buff *msg, const char *name, u64 value)
{
	struct nlattr *entry = start_counter(msg, name);

	if (!entry || nldev_put_u64(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE, value))
		return -EMSGSIZE;
	nla_nest_end(msg, entry);
	return 0;
}

/* @enabled is NULL unless the counter is optional. */
int nldev_put_counter_index(struct sk_buff *msg, const char *name, u32 index, const bool *enabled)
{
	struct nlattr *entry = start_counter(msg, name);

	if (!entry || nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX, index) ||
	    (enabled && nla_put_u8(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_DYNAMIC, *enabled)))
		return -EMSGSIZE;
	nla_nest_end(msg, entry);
	return 0;
}
