// SPDX-License-Identifier: GPL-2.0
/*
 * Devices and network namespaces. In shared mode every namespace sees every
 * device. In exclusive mode a device is in one, and returns to the first when
 * that one ends. GIDs belong to their netdev's namespace in either mode.
 */
#include <linux/cleanup.h>
#include <linux/noio.h>
#include <linux/rtnetlink.h>

#include "device/netns.h"
#include "device/register.h"
#include "device/registry.h"
#include "device/settings.h"
#include "device/sysfs.h"

/* No namespace can be added while the mode changes. */
static bool change_if_alone(bool wanted)
{
	guard(rwsem_read)(&net_rwsem);
	if (!list_is_singular(&net_namespace_list))
		return false;
	ib_registry_set_shared(wanted);
	return true;
}

int ib_set_shared(bool wanted, struct netlink_ext_ack *extack)
{
	struct ib_device *ibdev;
	unsigned long index;
	int err;

	guard(mutex_noio)(&ib_registration_lock);
	if (ib_devices_are_shared() == wanted)
		return 0;
	if (!change_if_alone(wanted)) {
		NL_SET_ERR_MSG(extack,
			       "The mode can change only while there is one network namespace");
		return -EBUSY;
	}

	xa_for_each(&ib_devices, index, ibdev)
		ib_sysfs_remove(ibdev);
	err = ib_sysfs_set_class(wanted);
	xa_for_each(&ib_devices, index, ibdev) {
		int lost;

		if (!ib_device_is_published(ibdev))
			continue;
		lost = ib_sysfs_add(ibdev);
		if (!lost)
			ib_sysfs_announce(ibdev);
		err = err ?: lost;
	}
	return err;
}

int ib_device_set_netns(struct ib_device *ibdev, struct net *net, struct netlink_ext_ack *extack)
{
	if (ib_devices_are_shared()) {
		NL_SET_ERR_MSG(extack, "A device can move only in exclusive namespace mode");
		return -EOPNOTSUPP;
	}
	return ib_device_move(ibdev, net);
}

static void __net_exit give_devices_back(struct net *net)
{
	struct ib_device *ibdev;
	unsigned long index;

	guard(mutex_noio)(&ib_registration_lock);
	ib_settings_forget_net(net);
	xa_for_each(&ib_devices, index, ibdev)
		if (net_eq(ibdev->net, net))
			ib_device_evict(ibdev);
}

static struct pernet_operations netns_ops = { .exit = give_devices_back };

int ib_netns_init(void)
{
	int err = ib_sysfs_set_class(ib_devices_are_shared());

	if (err)
		return err;
	err = register_pernet_device(&netns_ops);
	if (err)
		ib_sysfs_drop_class();
	return err;
}

void ib_netns_exit(void)
{
	unregister_pernet_device(&netns_ops);
	ib_sysfs_drop_class();
}
