/* SPDX-License-Identifier: GPL-2.0 */
/* Inside ib_core: devices and network namespaces. */
#ifndef _IB_CORE_NETNS_H
#define _IB_CORE_NETNS_H

#include <rdma/ib_device.h>

struct netlink_ext_ack;

int ib_netns_init(void);
void ib_netns_exit(void);
int ib_set_shared(bool shared, struct netlink_ext_ack *extack);
int ib_device_set_netns(struct ib_device *ibdev, struct net *net, struct netlink_ext_ack *extack);

#endif
