// SPDX-License-Identifier: GPL-2.0
/*
 * Registering, renaming, moving and unregistering a device.
 *
 * Whatever may wait for a card is done under that device's attach_lock alone, so a slow card
 * delays no other.
 */
#include <linux/cleanup.h>
#include <linux/ctype.h>
#include <linux/netlink.h>
#include <linux/noio.h>

#include "counters/counters.h"
#include "device/client.h"
#include "device/port.h"
#include "device/port_update.h"
#include "device/register.h"
#include "device/registry.h"
#include "device/settings.h"
#include "device/subnet.h"
#include "device/sysfs.h"
#include "gid/gid.h"
#include "nldev/monitor.h"
#include "verbs/umem.h"

/* A name stands in paths, in the rdma cgroup's files and in the output of tools. */
static bool name_is_valid(const char *name)
{
	for (const char *c = name; *c; c++)
		if (!isascii(*c) || !isgraph(*c) || strchr("/%", *c))
			return false;
	return *name && *name != '.' && strlen(name) < IB_DEVICE_NAME_MAX;
}

/* Processes that have the device open keep it. */
int ib_device_rename(struct ib_device *ibdev, const char *name, struct netlink_ext_ack *extack)
{
	int err;

	guard(mutex_noio)(&ib_registration_lock);
	if (!ib_device_is_published(ibdev) || !ibdev->sysfs) {
		NL_SET_ERR_MSG(extack, "The device is being moved or removed");
		return -ENODEV;
	}
	if (!name_is_valid(name)) {
		NL_SET_ERR_MSG(extack,
			       "A name is 1 to 63 visible characters, with no /, % or first .");
		return -EINVAL;
	}
	if (!strcmp(name, ibdev->name))
		return 0;
	if (!ib_settings_may_take_name(ibdev->settings, name)) {
		NL_SET_ERR_MSG(extack, "Another device has that name, or will when it returns");
		return -EEXIST;
	}

	/* udev must find the new name everywhere. */
	dev_set_uevent_suppress(ibdev->sysfs, true);
	err = device_rename(ibdev->sysfs, name);
	dev_set_uevent_suppress(ibdev->sysfs, false);
	if (err) {
		NL_SET_ERR_MSG(extack, "The device cannot have that name in sysfs");
		return err;
	}
	scoped_guard(rwsem_write, &ib_devices_rwsem)
		strscpy_pad(ibdev->name, name);
	strscpy_pad(ibdev->settings->name, name);
	kobject_uevent(&ibdev->sysfs->kobj, KOBJ_MOVE);
	nldev_notify_rename(ibdev);
	return 0;
}

static int make_visible(struct ib_device *ibdev)
{
	int err;

	guard(mutex_noio)(&ib_registration_lock);
	err = ib_sysfs_add(ibdev);
	if (err)
		return err;
	ib_registry_set_published(ibdev, true);
	ib_sysfs_announce(ibdev);
	ib_device_announce(ibdev, true);
	return 0;
}

static void make_invisible(struct ib_device *ibdev)
{
	lockdep_assert_held(&ib_registration_lock);
	if (ib_device_is_published(ibdev)) {
		ib_registry_set_published(ibdev, false);
		ib_device_announce(ibdev, false);
	}
	ib_sysfs_remove(ibdev);
}

/* Hide the device and detach its clients. This also undoes a publish() that failed half way. */
static void withdraw(struct ib_device *ibdev)
{
	scoped_guard(mutex_noio, &ib_registration_lock)
		make_invisible(ibdev);
	WRITE_ONCE(ibdev->withdrawing, true);
	ib_gid_resolve_wake();
	ib_clients_detach(ibdev);
	WRITE_ONCE(ibdev->withdrawing, false);
}

static int publish(struct ib_device *ibdev)
{
	int err = ib_clients_attach(ibdev) ?: make_visible(ibdev);

	if (err)
		withdraw(ibdev);
	return err;
}

static void set_net(struct ib_device *ibdev, struct net *net)
{
	guard(mutex_noio)(&ib_registration_lock);
	ibdev->settings->net = net;
	WRITE_ONCE(ibdev->net, net);
}

static void publish_or_warn(struct ib_device *ibdev)
{
	if (publish(ibdev))
		ib_warn(ibdev, "cannot be shown again; bind its driver anew\n");
}

/* The device's users lose it, as if it had been removed. After a failure it is in init_net. */
int ib_device_move(struct ib_device *ibdev, struct net *net)
{
	int err;

	guard(mutex_noio)(&ibdev->attach_lock);
	if (!ib_device_is_registered(ibdev))
		return -ENODEV;
	if (net_eq(READ_ONCE(ibdev->net), net))
		return 0;

	withdraw(ibdev);
	set_net(ibdev, net);
	err = publish(ibdev);
	if (err) {
		set_net(ibdev, &init_net);
		publish_or_warn(ibdev);
	}
	return err;
}

/*
 * Take a device from a namespace that is ending. Namespaces end one after the other,
 * so all that waits for the card is left to a worker.
 */
void ib_device_evict(struct ib_device *ibdev)
{
	make_invisible(ibdev);
	WRITE_ONCE(ibdev->net, &init_net);
	queue_work(system_dfl_wq, &ibdev->move_work);
}

static void finish_eviction(struct work_struct *work)
{
	struct ib_device *ibdev = container_of(work, struct ib_device, move_work);

	guard(mutex_noio)(&ibdev->attach_lock);
	if (!ib_device_is_registered(ibdev))
		return;
	withdraw(ibdev);
	publish_or_warn(ibdev);
}

static int enter_registry(struct ib_device *ibdev, const char *prefix)
{
	int err;

	guard(mutex_noio)(&ib_registration_lock);
	err = ib_settings_attach(ibdev, prefix);
	if (err)
		return err;
	err = ib_registry_add(ibdev);
	if (err)
		ib_settings_detach(ibdev);
	return err;
}

static void leave_registry(struct ib_device *ibdev)
{
	ib_subnet_stop(ibdev);
	ib_gid_tables_destroy(ibdev);
	ib_counters_stop(ibdev);
	ib_settings_save_ports(ibdev);

	guard(mutex_noio)(&ib_registration_lock);
	ib_registry_remove(ibdev);
	ib_settings_detach(ibdev);
}

static int add_device(struct ib_device *ibdev, const char *prefix)
{
	int err;

	guard(mutex_noio)(&ibdev->attach_lock);
	err = enter_registry(ibdev, prefix);
	if (err)
		return err;
	err = ib_counters_start(ibdev);
	if (!err)
		err = ib_settings_restore_ports(ibdev);
	if (!err)
		err = ib_gid_tables_create(ibdev);
	if (!err)
		err = ib_subnet_start(ibdev);
	if (!err)
		err = publish(ibdev);
	if (err)
		leave_registry(ibdev);
	return err;
}

/**
 * ib_device_register() - show a device to clients and to userspace
 * @ibdev: from ib_device_alloc(), and already given to ib_update_ports()
 * @prefix: of its name, before the lowest free number; unused if its settings have a name
 *
 * The driver's operations are called from here on, first to fill the GID tables.
 *
 * Context: May sleep, and takes RTNL.
 * Return: 0 or an error. A device can be registered only once.
 */
int ib_device_register(struct ib_device *ibdev, const char *prefix)
{
	int err;

	INIT_WORK(&ibdev->move_work, finish_eviction);
	err = add_device(ibdev, prefix);
	if (err) {
		cancel_work_sync(&ibdev->move_work);
		ib_quarantine_release(ibdev);
	}
	return err;
}
EXPORT_SYMBOL_GPL(ib_device_register);

/**
 * ib_device_unregister() - take a device away from all its users
 * @ibdev: a registered device
 *
 * This does not wait for processes to close the device. Their objects are
 * destroyed now, they get %IB_EVENT_DEVICE_FATAL, and their later calls fail.
 * Kernel clients destroy theirs before this returns. After that, the core calls into
 * the driver only for the objects that the driver has made for itself.
 *
 * Context: May sleep, and waits for RTNL.
 */
void ib_device_unregister(struct ib_device *ibdev)
{
	scoped_guard(mutex_noio, &ibdev->attach_lock) {
		withdraw(ibdev);
		leave_registry(ibdev);
	}
	cancel_work_sync(&ibdev->move_work);
	ib_quarantine_release(ibdev);
	ib_ports_drop_netdevs(ibdev);
}
EXPORT_SYMBOL_GPL(ib_device_unregister);
