/* SPDX-License-Identifier: GPL-2.0 */
/* Inside ib_core: telling netlink's monitors of a device and its ports. */
#ifndef _IB_CORE_PORT_UPDATE_H
#define _IB_CORE_PORT_UPDATE_H

#include <rdma/ib_device.h>

void ib_device_announce(struct ib_device *ibdev, bool registered);

#endif
