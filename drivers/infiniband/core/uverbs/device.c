// SPDX-License-Identifier: GPL-2.0
/* The character device and sysfs entry that each RDMA device gets. */
#include <linux/module.h>
#include <linux/slab.h>
#include <rdma/ib_client.h>

#include "uverbs.h"

/* The first devices have numbers from the kernel's list. The rest get what is free. */
#define FIXED_DEVT MKDEV(231, 192)
#define FIXED_DEVICES 32
#define MAX_DEVICES 8192

#define CLASS_NAME "infiniband_verbs"

static dev_t dynamic_devt;

/* Valid from add() until remove() has deleted the device, which waits for sysfs readers. */
static struct ib_device *registered_ibdev(const struct device *dev)
{
	return dev_get_drvdata(dev);
}

static ssize_t ibdev_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", registered_ibdev(dev)->name);
}
static DEVICE_ATTR_RO(ibdev);

static ssize_t abi_version_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", registered_ibdev(dev)->uverbs->abi_version);
}
static DEVICE_ATTR_RO(abi_version);

static struct attribute *uverbs_attrs[] = { &dev_attr_ibdev.attr, &dev_attr_abi_version.attr,
					    NULL };
ATTRIBUTE_GROUPS(uverbs);

static CLASS_ATTR_STRING(abi_version, 0444, __stringify(IB_USER_VERBS_ABI_VERSION));
static struct attribute *uverbs_class_attrs[] = { &class_attr_abi_version.attr.attr, NULL };
ATTRIBUTE_GROUPS(uverbs_class);

static char *uverbs_devnode(const struct device *dev, umode_t *mode)
{
	/* Unprivileged programs do RDMA. The verbs that need more check for it. */
	if (mode)
		*mode = 0666;
	return kasprintf(GFP_KERNEL, "infiniband/%s", dev_name(dev));
}

static void uverbs_device_release(struct device *dev)
{
	struct uverbs_device *udev = container_of(dev, struct uverbs_device, dev);

	cleanup_srcu_struct(&udev->srcu);
	kfree(udev);
}

static const struct class uverbs_class = {
	.name = CLASS_NAME,
	.class_groups = uverbs_class_groups,
	.dev_groups = uverbs_groups,
	.devnode = uverbs_devnode,
	.dev_release = uverbs_device_release,
};

static struct uverbs_device *uverbs_device_alloc(struct ib_device *ibdev)
{
	struct uverbs_device *udev __free(kfree) = kzalloc(sizeof(*udev), GFP_KERNEL);

	if (!udev || init_srcu_struct(&udev->srcu))
		return NULL;

	RCU_INIT_POINTER(udev->ibdev, ibdev);
	mutex_init(&udev->contexts_lock);
	INIT_LIST_HEAD(&udev->contexts);
	spin_lock_init(&udev->event_lock);
	INIT_LIST_HEAD(&udev->event_files);
	udev->event_nb.notifier_call = uverbs_event_notify;

	device_initialize(&udev->dev);
	udev->dev.class = &uverbs_class;
	udev->dev.parent = ibdev->parent;
	dev_set_drvdata(&udev->dev, ibdev);
	cdev_init(&udev->cdev, &uverbs_fops);
	udev->cdev.owner = THIS_MODULE;
	return no_free_ptr(udev);
}

/* Even a device whose registration failed half way may have been opened. */
static void uverbs_device_disconnect(struct uverbs_device *udev)
{
	blocking_notifier_chain_unregister(&registered_ibdev(&udev->dev)->events, &udev->event_nb);
	RCU_INIT_POINTER(udev->ibdev, NULL);
	synchronize_srcu_expedited(&udev->srcu);
	uverbs_contexts_disconnect(udev);
	uverbs_event_files_disconnect(udev);

	put_device(&udev->dev);
}

static void *uverbs_add(struct ib_client *client, struct ib_device *ibdev)
{
	struct uverbs_device *udev;
	u32 number = ibdev->number;
	int err;

	if (!ibdev->uverbs)
		return NULL;
	if (number >= MAX_DEVICES)
		return ERR_PTR(-ENOSPC);

	udev = uverbs_device_alloc(ibdev);
	if (!udev)
		return ERR_PTR(-ENOMEM);

	udev->dev.devt = number < FIXED_DEVICES ? FIXED_DEVT + number :
						  dynamic_devt + number - FIXED_DEVICES;
	blocking_notifier_chain_register(&ibdev->events, &udev->event_nb);

	err = dev_set_name(&udev->dev, "uverbs%u", number);
	if (!err)
		err = cdev_device_add(&udev->cdev, &udev->dev);
	if (err) {
		uverbs_device_disconnect(udev);
		return ERR_PTR(err);
	}
	return udev;
}

static void uverbs_remove(void *data)
{
	struct uverbs_device *udev = data;

	cdev_device_del(&udev->cdev, &udev->dev);
	uverbs_device_disconnect(udev);
}

static void uverbs_get_chardev(void *data, struct ib_chardev *chardev)
{
	const struct uverbs_device *udev = data;
	const struct uverbs_driver *driver = registered_ibdev(&udev->dev)->uverbs;

	chardev->dev = &udev->dev;
	chardev->abi_version = driver->abi_version;
	chardev->driver_id = driver->driver_id;
}

static struct ib_client uverbs_client = {
	.name = "uverbs",
	.add = uverbs_add,
	.remove = uverbs_remove,
	.get_chardev = uverbs_get_chardev,
};

static int __init uverbs_init(void)
{
	int err = register_chrdev_region(FIXED_DEVT, FIXED_DEVICES, CLASS_NAME);

	if (err)
		return err;
	err = alloc_chrdev_region(&dynamic_devt, 0, MAX_DEVICES - FIXED_DEVICES, CLASS_NAME);
	if (err)
		goto free_fixed;
	err = class_register(&uverbs_class);
	if (err)
		goto free_dynamic;
	err = ib_client_register(&uverbs_client);
	if (!err)
		return 0;

	class_unregister(&uverbs_class);
free_dynamic:
	unregister_chrdev_region(dynamic_devt, MAX_DEVICES - FIXED_DEVICES);
free_fixed:
	unregister_chrdev_region(FIXED_DEVT, FIXED_DEVICES);
	return err;
}

static void __exit uverbs_exit(void)
{
	ib_client_unregister(&uverbs_client);
	class_unregister(&uverbs_class);
	unregister_chrdev_region(dynamic_devt, MAX_DEVICES - FIXED_DEVICES);
	unregister_chrdev_region(FIXED_DEVT, FIXED_DEVICES);
}

module_init(uverbs_init);
module_exit(uverbs_exit);

MODULE_DESCRIPTION("Userspace access to RDMA devices");
MODULE_LICENSE("GPL");
