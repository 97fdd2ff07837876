/* SPDX-License-Identifier: GPL-2.0 */
/* Inside ib_core: the notifications that "rdma monitor" shows. All may sleep. */
#ifndef _IB_CORE_NLDEV_MONITOR_H
#define _IB_CORE_NLDEV_MONITOR_H

#include <rdma/ib_device.h>

struct net_device;

void nldev_notify_rename(const struct ib_device *ibdev);
void nldev_notify_device(const struct ib_device *ibdev, bool registered);
void nldev_notify_netdev(const struct ib_device *ibdev, u32 port, const struct net_device *netdev);

#endif
