// SPDX-License-Identifier: GPL-2.0
/* The NETLINK_RDMA socket of each network namespace. */
#include <net/netlink.h>
#include <net/netns/generic.h>
#include <uapi/rdma/rdma_netlink.h>

#include "nldev/netlink.h"

static unsigned int ib_netlink_net_id;
static void (*input)(struct sk_buff *skb);

struct sock *ib_netlink_socket(const struct net *net)
{
	return *(struct sock **)net_generic(net, ib_netlink_net_id);
}

static int __net_init ib_netlink_net_init(struct net *net)
{
	struct sock **sock = net_generic(net, ib_netlink_net_id);
	struct netlink_kernel_cfg cfg = {
		.input = input,
		.groups = RDMA_NL_NUM_GROUPS,
		.flags = NL_CFG_F_NONROOT_RECV,
	};

	*sock = netlink_kernel_create(net, NETLINK_RDMA, &cfg);
	return *sock ? 0 : -ENOMEM;
}

static void __net_exit ib_netlink_net_exit(struct net *net)
{
	netlink_kernel_release(ib_netlink_socket(net));
}

static struct pernet_operations ib_netlink_net_ops = {
	.init = ib_netlink_net_init,
	.exit = ib_netlink_net_exit,
	.id = &ib_netlink_net_id,
	.size = sizeof(struct sock *),
};

int ib_netlink_init(void (*receive)(struct sk_buff *skb))
{
	input = receive;
	return register_pernet_subsys(&ib_netlink_net_ops);
}

void ib_netlink_exit(void)
{
	unregister_pernet_subsys(&ib_netlink_net_ops);
}
