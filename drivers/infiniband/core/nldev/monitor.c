// SPDX-License-Identifier: GPL-2.0
/* nldev's notifications: "rdma monitor". Each namespace that sees the device hears. */
#include <linux/rtnetlink.h>

#include "nldev/message.h"
#include "nldev/monitor.h"
#include "nldev/netlink.h"

/* From Linux 6.13 */
#define RDMA_RENAME_EVENT 4

static int fill_event(struct sk_buff *msg, const struct ib_device *ibdev, u8 type, u32 port,
		      const struct net_device *netdev)
{
	struct nlmsghdr *nlh =
		nlmsg_put(msg, 0, 0, RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_MONITOR), 0, 0);

	if (!nlh || nldev_put_device(msg, ibdev) ||
	    nla_put_u8(msg, RDMA_NLDEV_ATTR_EVENT_TYPE, type) ||
	    (port && nla_put_u32(msg, RDMA_NLDEV_ATTR_PORT_INDEX, port)) ||
	    (netdev && nldev_put_netdev(msg, netdev)))
		return -EMSGSIZE;
	nlmsg_end(msg, nlh);
	return 0;
}

static void notify(const struct ib_device *ibdev, u8 type, u32 port,
		   const struct net_device *netdev)
{
	struct net *net;

	guard(rwsem_read)(&net_rwsem);
	for_each_net(net) {
		struct sock *sock = ib_netlink_socket(net);
		struct sk_buff *msg;

		if (!netlink_has_listeners(sock, RDMA_NL_GROUP_NOTIFY) ||
		    !ib_device_is_visible(ibdev, net) || (netdev && !net_eq(dev_net(netdev), net)))
			continue;
		msg = nlmsg_new(NLMSG_DEFAULT_SIZE, GFP_KERNEL);
		if (msg && !fill_event(msg, ibdev, type, port, netdev)) {
			nlmsg_multicast(sock, msg, 0, RDMA_NL_GROUP_NOTIFY, GFP_KERNEL);
			continue;
		}
		/* Listeners that know of a loss can look for themselves. */
		nlmsg_free(msg);
		netlink_set_err(sock, 0, RDMA_NL_GROUP_NOTIFY, -ENOBUFS);
	}
}

void nldev_notify_device(const struct ib_device *ibdev, bool registered)
{
	notify(ibdev, registered ? RDMA_REGISTER_EVENT : RDMA_UNREGISTER_EVENT, 0, NULL);
}

void nldev_notify_rename(const struct ib_device *ibdev)
{
	notify(ibdev, RDMA_RENAME_EVENT, 0, NULL);
}

/* A port has a new netdev, which only that netdev's namespace is told; or with NULL, none. */
void nldev_notify_netdev(const struct ib_device *ibdev, u32 port, const struct net_device *netdev)
{
	notify(ibdev, netdev ? RDMA_NETDEV_ATTACH_EVENT : RDMA_NETDEV_DETACH_EVENT, port, netdev);
}
