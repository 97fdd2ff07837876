/* SPDX-License-Identifier: GPL-2.0 */
/* Inside ib_core: following an InfiniBand port. These do nothing for a device of RoCE. */
#ifndef _IB_CORE_SUBNET_H
#define _IB_CORE_SUBNET_H

#include <rdma/ib_device.h>

/* The GID table exists between these two. ib_subnet_stop() follows even a failure. */
int ib_subnet_start(struct ib_device *ibdev);
void ib_subnet_stop(struct ib_device *ibdev);

#endif
