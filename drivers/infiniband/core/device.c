// SPDX-License-Identifier: GPL-2.0
/*
 * The registry of devices and clients.
 *
 * A device is published, for netlink to find, only while every client is
 * attached to it. So a program that finds a device can also open it.
 */
#include <linux/cleanup.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "counters.h"
#include "gid.h"
#include "resource.h"

#define IB_DEVICE_NAME_MAX 64
#define PUBLISHED XA_MARK_1

struct ib_attachment {
	struct list_head link;
	const struct ib_client *client;
	void *data;
};

/*
 * registration_lock serialises all changes and is held over client callbacks,
 * which may be slow. Readers take only ib_devices_rwsem, which covers the
 * PUBLISHED marks and each device's list of attachments.
 */
static DEFINE_MUTEX(registration_lock);
DECLARE_RWSEM(ib_devices_rwsem);
static DEFINE_XARRAY_ALLOC(devices);
static u32 next_index;
static LIST_HEAD(clients);

static struct ib_device *get_first(unsigned long index, unsigned long max)
{
	struct ib_device *ibdev;

	guard(rwsem_read)(&ib_devices_rwsem);
	ibdev = xa_find(&devices, &index, max, PUBLISHED);
	if (ibdev)
		get_device(&ibdev->dev);
	return ibdev;
}

struct ib_device *ib_device_get_from(unsigned long index)
{
	return get_first(index, ULONG_MAX);
}

struct ib_device *ib_device_get(u32 index)
{
	return get_first(index, index);
}

int ib_device_get_chardev(struct ib_device *ibdev, const char *client, struct ib_chardev *chardev)
{
	const struct ib_attachment *att;

	lockdep_assert_held(&ib_devices_rwsem);
	list_for_each_entry(att, &ibdev->attachments, link) {
		if (att->client->get_chardev && !strcmp(att->client->name, client)) {
			att->client->get_chardev(att->data, chardev);
			return 0;
		}
	}
	return -ENOENT;
}

static int attach(struct ib_device *ibdev, const struct ib_client *client)
{
	struct ib_attachment *att __free(kfree) = kzalloc(sizeof(*att), GFP_KERNEL);

	lockdep_assert_held(&registration_lock);
	if (!att)
		return -ENOMEM;

	att->client = client;
	att->data = client->add(ibdev);
	if (IS_ERR_OR_NULL(att->data))
		return PTR_ERR_OR_ZERO(att->data);

	guard(rwsem_write)(&ib_devices_rwsem);
	list_add(&no_free_ptr(att)->link, &ibdev->attachments);
	return 0;
}

/* Detach @client, or if it is NULL all clients, the newest first. */
static void detach(struct ib_device *ibdev, const struct ib_client *client)
{
	struct ib_attachment *att, *next;

	lockdep_assert_held(&registration_lock);
	list_for_each_entry_safe(att, next, &ibdev->attachments, link) {
		if (client && att->client != client)
			continue;
		scoped_guard(rwsem_write, &ib_devices_rwsem)
			list_del(&att->link);
		att->client->remove(att->data);
		kfree(att);
	}
}

static void detach_from_all(const struct ib_client *client)
{
	struct ib_device *ibdev;
	unsigned long index;

	xa_for_each(&devices, index, ibdev)
		detach(ibdev, client);
}

/**
 * ib_register_client() - attach a client to all present and future devices
 * @client: the client
 *
 * Return: 0, or an error with the client attached to none.
 */
int ib_register_client(struct ib_client *client)
{
	struct ib_device *ibdev;
	unsigned long index;

	guard(mutex)(&registration_lock);
	xa_for_each(&devices, index, ibdev) {
		int err = attach(ibdev, client);

		if (err) {
			detach_from_all(client);
			return err;
		}
	}
	list_add_tail(&client->link, &clients);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_register_client);

/**
 * ib_unregister_client() - detach a client from all devices
 * @client: a registered client
 */
void ib_unregister_client(struct ib_client *client)
{
	guard(mutex)(&registration_lock);
	list_del(&client->link);
	detach_from_all(client);
}
EXPORT_SYMBOL_GPL(ib_unregister_client);

void ib_device_release(struct device *dev)
{
	struct ib_device *ibdev = container_of(dev, struct ib_device, dev);

	ib_ports_drop_netdevs(ibdev);
	ib_counters_free(ibdev);
	ib_resources_destroy(ibdev);
	kfree(ibdev->ports);
	kfree(ibdev);
}

/**
 * ib_alloc_device() - allocate a device whose ports are all down
 * @size: of the driver's structure, which starts with a &struct ib_device
 * @parent: the hardware's device
 * @num_ports: at least 1
 *
 * Return: a zeroed device that ib_put_device() frees, or NULL.
 */
struct ib_device *ib_alloc_device(size_t size, struct device *parent, u32 num_ports)
{
	struct ib_device *ibdev __free(kfree) = kzalloc(size, GFP_KERNEL);

	if (!ibdev)
		return NULL;
	ibdev->ports = kcalloc(num_ports, sizeof(*ibdev->ports), GFP_KERNEL);
	if (!ibdev->ports || ib_resources_create(ibdev)) {
		kfree(ibdev->ports);
		return NULL;
	}

	ibdev->num_ports = num_ports;
	ibdev->dma_device = parent;
	ATOMIC_INIT_NOTIFIER_HEAD(&ibdev->events);
	INIT_LIST_HEAD(&ibdev->attachments);
	mutex_init(&ibdev->update_lock);
	spin_lock_init(&ibdev->lock);

	device_initialize(&ibdev->dev);
	ibdev->dev.class = &ib_class;
	ibdev->dev.parent = parent;
	ibdev->dev.groups = ibdev->groups;
	return no_free_ptr(ibdev);
}
EXPORT_SYMBOL_GPL(ib_alloc_device);

static bool name_is_taken(const char *name)
{
	struct ib_device *ibdev;
	unsigned long index;

	xa_for_each(&devices, index, ibdev)
		if (!strcmp(dev_name(&ibdev->dev), name))
			return true;
	return false;
}

static int take_name(struct ib_device *ibdev, const char *prefix)
{
	char name[IB_DEVICE_NAME_MAX];
	unsigned int number = 0;

	do {
		if (snprintf(name, sizeof(name), "%s%u", prefix, number++) >= sizeof(name))
			return -ENAMETOOLONG;
	} while (name_is_taken(name));
	return dev_set_name(&ibdev->dev, "%s", name);
}

static void add_to_cgroups(struct ib_device *ibdev)
{
#ifdef CONFIG_CGROUP_RDMA
	ibdev->cgroup.name = (char *)dev_name(&ibdev->dev);
	rdmacg_register_device(&ibdev->cgroup);
#endif
}

static void remove_from_cgroups(struct ib_device *ibdev)
{
#ifdef CONFIG_CGROUP_RDMA
	rdmacg_unregister_device(&ibdev->cgroup);
#endif
}

static void withdraw(struct ib_device *ibdev)
{
	detach(ibdev, NULL);
	remove_from_cgroups(ibdev);
	ib_sysfs_remove_ports(ibdev);
	ib_gid_tables_destroy(ibdev);
	ib_counters_stop(ibdev);
	device_del(&ibdev->dev);
}

static int expose(struct ib_device *ibdev)
{
	const struct ib_client *client;
	int err;

	ibdev->groups[0] = &ib_device_group;
	ibdev->groups[1] = ibdev->driver_group;
	/* udev hears of the device once it is whole. */
	dev_set_uevent_suppress(&ibdev->dev, true);
	err = device_add(&ibdev->dev);
	if (err)
		return err;

	add_to_cgroups(ibdev);
	err = ib_counters_start(ibdev) ?: ib_gid_tables_create(ibdev) ?: ib_sysfs_add_ports(ibdev);
	list_for_each_entry(client, &clients, link)
		err = err ?: attach(ibdev, client);
	if (err)
		withdraw(ibdev);
	return err;
}

/**
 * ib_register_device() - show a device to clients and to userspace
 * @ibdev: from ib_alloc_device(), and already given to ib_update_ports()
 * @prefix: the device's name is this and the lowest number that is free
 *
 * The driver's operations are called from here on, first to fill the GID tables.
 *
 * Context: May sleep, and takes RTNL.
 * Return: 0 or an error. A device can be registered only once.
 */
int ib_register_device(struct ib_device *ibdev, const char *prefix)
{
	int err;

	guard(mutex)(&registration_lock);
	err = take_name(ibdev, prefix);
	if (err)
		return err;

	err = xa_alloc_cyclic(&devices, &ibdev->index, ibdev, xa_limit_31b, &next_index,
			      GFP_KERNEL);
	if (err < 0)
		return err;

	err = expose(ibdev);
	if (err) {
		xa_erase(&devices, ibdev->index);
		return err;
	}

	scoped_guard(rwsem_write, &ib_devices_rwsem)
		xa_set_mark(&devices, ibdev->index, PUBLISHED);
	dev_set_uevent_suppress(&ibdev->dev, false);
	kobject_uevent(&ibdev->dev.kobj, KOBJ_ADD);
	ib_announce(ibdev, true);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_register_device);

/**
 * ib_unregister_device() - take a device away from all its users
 * @ibdev: a registered device
 *
 * This does not wait for processes to close the device. Their objects are
 * destroyed now, they get %IB_EVENT_DEVICE_FATAL, and their later calls fail.
 * When it returns, nothing calls into the driver for this device any more.
 *
 * Context: May sleep, and waits for RTNL.
 */
void ib_unregister_device(struct ib_device *ibdev)
{
	guard(mutex)(&registration_lock);
	scoped_guard(rwsem_write, &ib_devices_rwsem)
		xa_clear_mark(&devices, ibdev->index, PUBLISHED);
	ib_announce(ibdev, false);
	withdraw(ibdev);
	xa_erase(&devices, ibdev->index);
	ib_ports_drop_netdevs(ibdev);
}
EXPORT_SYMBOL_GPL(ib_unregister_device);
