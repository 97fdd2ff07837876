/* SPDX-License-Identifier: GPL-2.0 */
/* Inside ib_core: a device's clients. */
#ifndef _IB_CORE_CLIENT_H
#define _IB_CORE_CLIENT_H

#include <rdma/ib_client.h>

/* These need the device's attach_lock. */
int ib_clients_attach(struct ib_device *ibdev);
void ib_clients_detach(struct ib_device *ibdev);

/* This needs ib_devices_rwsem. */
int ib_device_get_chardev(struct ib_device *ibdev, const char *client, struct ib_chardev *chardev);

#endif
