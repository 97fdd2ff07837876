/* SPDX-License-Identifier: GPL-2.0 */
/* Inside ib_core: the registry of devices. Documentation/develop/locking.rst has the lock order. */
#ifndef _IB_CORE_REGISTRY_H
#define _IB_CORE_REGISTRY_H

#include <linux/rwsem.h>
#include <linux/xarray.h>
#include <rdma/ib_device.h>

/* Covers names, namespaces, settings and sysfs. No driver or client is called under it. */
extern struct mutex ib_registration_lock;

/* Covers which devices are published, their names and their clients. Readers take only this. */
extern struct rw_semaphore ib_devices_rwsem;

/* By index. It changes under both locks. */
extern struct xarray ib_devices;

/* These need ib_registration_lock. */
int ib_registry_add(struct ib_device *ibdev);
void ib_registry_remove(struct ib_device *ibdev);
void ib_registry_set_published(struct ib_device *ibdev, bool published);
void ib_registry_set_shared(bool shared);

bool ib_device_is_registered(const struct ib_device *ibdev);
bool ib_device_is_published(const struct ib_device *ibdev);

/*
 * Find the device with @index, or the first from @index on, among those that are published in
 * @net. With a NULL @net, any registered device counts. The caller gets a reference, which
 * does not keep the device registered.
 */
struct ib_device *ib_device_get(u32 index, const struct net *net);
struct ib_device *ib_device_get_from(unsigned long index, const struct net *net);

#endif
