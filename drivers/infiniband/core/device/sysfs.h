/* SPDX-License-Identifier: GPL-2.0 */
/* Inside ib_core: /sys/class/infiniband. Once the module runs, all need ib_registration_lock. */
#ifndef _IB_CORE_SYSFS_H
#define _IB_CORE_SYSFS_H

#include <rdma/ib_device.h>

int ib_sysfs_set_class(bool shared);
void ib_sysfs_drop_class(void);
int ib_sysfs_add(struct ib_device *ibdev);
void ib_sysfs_announce(struct ib_device *ibdev);
void ib_sysfs_remove(struct ib_device *ibdev);

#endif
