/* SPDX-License-Identifier: GPL-2.0 */
/* Inside nldev: requests and replies. */
#ifndef _IB_CORE_NLDEV_MESSAGE_H
#define _IB_CORE_NLDEV_MESSAGE_H

#include <net/netlink.h>
#include <net/sock.h>
#include <rdma/ib_device.h>
#include <uapi/rdma/rdma_netlink.h>

/**
 * struct nldev_request - a request whose attributes have passed the policy
 * @skb: what it came in
 * @nlh: its header
 * @extack: for the reason of a refusal
 * @cursor: where a dump goes on, and a second word for it to keep; both start at 0.
 *	NULL if this is not a dump.
 * @ibdev: the device that it is about; referenced, but it may be unregistered
 * @port: the port that it is about, or 0
 * @may_see_keys: for requests about resources, whether the sender is an administrator
 */
struct nldev_request {
	const struct sk_buff *skb;
	const struct nlmsghdr *nlh;
	struct netlink_ext_ack *extack;
	u64 *cursor;
	struct ib_device *ibdev;
	u32 port;
	bool may_see_keys;
};

/*
 * Fills one reply, or adds the replies of a dump. A dump that gives -EMSGSIZE is
 * called again with an empty buffer.
 */
typedef int nldev_fill_fn(struct sk_buff *msg, struct nldev_request *req);

static inline struct net *nldev_net(const struct nldev_request *req)
{
	return sock_net(req->skb->sk);
}

static inline int nldev_put_u64(struct sk_buff *msg, int type, u64 value)
{
	return nla_put_u64_64bit(msg, type, value, RDMA_NLDEV_ATTR_PAD);
}

const struct nlattr *nldev_require(const struct nldev_request *req, int type);
int nldev_put_device(struct sk_buff *msg, const struct ib_device *ibdev);
int nldev_put_netdev(struct sk_buff *msg, const struct net_device *netdev);
int nldev_put_counter(struct sk_buff *msg, const char *name, u64 value);
int nldev_put_counter_index(struct sk_buff *msg, const char *name, u32 index, const bool *enabled);
int nldev_add_reply(struct sk_buff *msg, struct nldev_request *req, nldev_fill_fn *fill);
int nldev_add_one_part(struct sk_buff *msg, struct nldev_request *req, nldev_fill_fn *fill);
int nldev_add_each_device(struct sk_buff *msg, struct nldev_request *req, nldev_fill_fn *fill);

#endif
