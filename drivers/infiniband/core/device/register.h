/* SPDX-License-Identifier: GPL-2.0 */
/* Inside ib_core: changing the name or the namespace of a registered device. */
#ifndef _IB_CORE_REGISTER_H
#define _IB_CORE_REGISTER_H

#include <rdma/ib_device.h>

struct netlink_ext_ack;

int ib_device_rename(struct ib_device *ibdev, const char *name, struct netlink_ext_ack *extack);
int ib_device_move(struct ib_device *ibdev, struct net *net);

/* This needs ib_registration_lock. */
void ib_device_evict(struct ib_device *ibdev);

#endif
