// SPDX-License-Identifier: GPL-2.0
/* Allocating a device, and freeing it with its last reference. */
#include <linux/cleanup.h>
#include <linux/slab.h>

#include "counters/counters.h"
#include "device/port.h"
#include "verbs/objects.h"
#include "verbs/resource.h"

static void release(struct kref *refs)
{
	struct ib_device *ibdev = container_of(refs, struct ib_device, refs);

	ib_ports_drop_netdevs(ibdev);
	ib_counters_free(ibdev);
	ib_resources_destroy(ibdev);
	ib_objects_free(ibdev);
	kfree(ibdev->ports);
	kfree(ibdev);
}

void ib_put_device(struct ib_device *ibdev)
{
	kref_put(&ibdev->refs, release);
}
EXPORT_SYMBOL_GPL(ib_put_device);

/**
 * ib_device_alloc() - allocate a device whose ports are all down
 * @size: of the driver's structure, which starts with a &struct ib_device
 * @parent: the hardware's device
 * @num_ports: at least 1
 *
 * Return: a zeroed device that ib_put_device() frees, or NULL.
 */
struct ib_device *ib_device_alloc(size_t size, struct device *parent, u32 num_ports)
{
	struct ib_device *ibdev __free(kfree) = kzalloc(size, GFP_KERNEL);

	if (!ibdev)
		return NULL;
	ibdev->ports = kcalloc(num_ports, sizeof(*ibdev->ports), GFP_KERNEL);
	if (!ibdev->ports || ib_objects_alloc(ibdev) || ib_resources_create(ibdev)) {
		ib_objects_free(ibdev);
		kfree(ibdev->ports);
		return NULL;
	}

	for (u32 i = 0; i < num_ports; i++)
		mutex_init(&ibdev->ports[i].mad_lock);
	ibdev->num_ports = num_ports;
	ibdev->parent = parent;
	ibdev->dma_device = parent;
	ibdev->net = &init_net;
	BLOCKING_INIT_NOTIFIER_HEAD(&ibdev->events);
	INIT_LIST_HEAD(&ibdev->attachments);
	mutex_init(&ibdev->attach_lock);
	mutex_init(&ibdev->update_lock);
	spin_lock_init(&ibdev->lock);
	kref_init(&ibdev->refs);
	return no_free_ptr(ibdev);
}
EXPORT_SYMBOL_GPL(ib_device_alloc);

/* Keep the device's memory, and nothing more, until ib_put_device(). */
void ib_hold_device(struct ib_device *ibdev)
{
	kref_get(&ibdev->refs);
}
EXPORT_SYMBOL_GPL(ib_hold_device);
