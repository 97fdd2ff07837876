// SPDX-License-Identifier: GPL-2.0
/*
 * The registry: which devices exist, and who may find them.
 *
 * A device is in the registry from the start of its registration to the end of its removal.
 * It is published, for netlink to find, only while every client is attached to it. So a
 * program that finds a device can also open it.
 */
#include <linux/cleanup.h>
#include <linux/moduleparam.h>
#include <net/net_namespace.h>

#include "device/registry.h"

#define PUBLISHED XA_MARK_1

DEFINE_MUTEX(ib_registration_lock); /* see registry.h */
DECLARE_RWSEM(ib_devices_rwsem);
DEFINE_XARRAY_ALLOC(ib_devices);
static u32 next_index;

static bool shared = true;
module_param_named(netns_mode, shared, bool, 0444);
MODULE_PARM_DESC(netns_mode, "Share devices among all network namespaces (default true)");

bool ib_devices_are_shared(void)
{
	return READ_ONCE(shared);
}
EXPORT_SYMBOL_GPL(ib_devices_are_shared);

void ib_registry_set_shared(bool wanted)
{
	lockdep_assert_held(&ib_registration_lock);
	WRITE_ONCE(shared, wanted);
}

bool ib_device_is_visible(const struct ib_device *ibdev, const struct net *net)
{
	return ib_devices_are_shared() || net_eq(READ_ONCE(ibdev->net), net);
}
EXPORT_SYMBOL_GPL(ib_device_is_visible);

/* This gives the device its index. */
int ib_registry_add(struct ib_device *ibdev)
{
	int err;

	lockdep_assert_held(&ib_registration_lock);
	guard(rwsem_write)(&ib_devices_rwsem);
	err = xa_alloc_cyclic(&ib_devices, &ibdev->index, ibdev, xa_limit_31b, &next_index,
			      GFP_KERNEL);
	return err < 0 ? err : 0;
}

void ib_registry_remove(struct ib_device *ibdev)
{
	lockdep_assert_held(&ib_registration_lock);
	guard(rwsem_write)(&ib_devices_rwsem);
	xa_erase(&ib_devices, ibdev->index);
}

void ib_registry_set_published(struct ib_device *ibdev, bool published)
{
	lockdep_assert_held(&ib_registration_lock);
	guard(rwsem_write)(&ib_devices_rwsem);
	if (published)
		xa_set_mark(&ib_devices, ibdev->index, PUBLISHED);
	else
		xa_clear_mark(&ib_devices, ibdev->index, PUBLISHED);
}

/* The result stays true under the device's attach_lock, or under ib_registration_lock. */
bool ib_device_is_registered(const struct ib_device *ibdev)
{
	return xa_load(&ib_devices, ibdev->index) == ibdev;
}

/* The result stays true under ib_registration_lock or ib_devices_rwsem. */
bool ib_device_is_published(const struct ib_device *ibdev)
{
	return ib_device_is_registered(ibdev) && xa_get_mark(&ib_devices, ibdev->index, PUBLISHED);
}

static struct ib_device *get_first(unsigned long first, unsigned long last, const struct net *net)
{
	struct ib_device *ibdev;
	unsigned long index;

	guard(rwsem_read)(&ib_devices_rwsem);
	xa_for_each_range(&ib_devices, index, ibdev, first, last) {
		if (!net || (ib_device_is_published(ibdev) && ib_device_is_visible(ibdev, net))) {
			kref_get(&ibdev->refs);
			return ibdev;
		}
	}
	return NULL;
}

struct ib_device *ib_device_get_from(unsigned long index, const struct net *net)
{
	return get_first(index, ULONG_MAX, net);
}

struct ib_device *ib_device_get(u32 index, const struct net *net)
{
	return get_first(index, index, net);
}
