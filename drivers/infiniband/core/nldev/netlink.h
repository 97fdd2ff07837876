/* SPDX-License-Identifier: GPL-2.0 */
/* Inside ib_core: the NETLINK_RDMA socket of each network namespace. */
#ifndef _IB_CORE_NETLINK_H
#define _IB_CORE_NETLINK_H

#include <net/netlink.h>

/* @receive gets what is sent to any of the sockets. */
int ib_netlink_init(void (*receive)(struct sk_buff *skb));
void ib_netlink_exit(void);
struct sock *ib_netlink_socket(const struct net *net);

#endif
