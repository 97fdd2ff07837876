// SPDX-License-Identifier: GPL-2.0
/* umadN for each device that has QP 1, and issmN for QP 0. N is that of its uverbsN. */
#include <linux/module.h>
#include <linux/slab.h>
#include <rdma/ib_client.h>

#include "umad.h"

#define MAX_DEVICES 8192
#define CLASS_NAME "infiniband_mad"

static dev_t first_devt;

/* Deleting the device waits for the readers of its files. */
static ssize_t ibdev_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", container_of(dev, struct umad_port, dev)->ibdev->name);
}
static DEVICE_ATTR_RO(ibdev);
static DEVICE_STRING_ATTR_RO(port, 0444, __stringify(UMAD_PORT));

static struct attribute *umad_attrs[] = { &dev_attr_ibdev.attr, &dev_attr_port.attr.attr, NULL };
ATTRIBUTE_GROUPS(umad);

static CLASS_ATTR_STRING(abi_version, 0444, __stringify(IB_USER_MAD_ABI_VERSION));
static struct attribute *umad_class_attrs[] = { &class_attr_abi_version.attr.attr, NULL };
ATTRIBUTE_GROUPS(umad_class);

/* Whoever opens these can speak for the port, and manage its subnet. So they are root's alone. */
static char *name_node(const struct device *dev, umode_t *mode)
{
	return kasprintf(GFP_KERNEL, "infiniband/%s", dev_name(dev));
}

static void free_port(struct device *dev)
{
	kfree(container_of(dev, struct umad_port, dev));
}

static const struct class umad_class = {
	.name = CLASS_NAME,
	.class_groups = umad_class_groups,
	.dev_groups = umad_groups,
	.devnode = name_node,
	.dev_release = free_port,
};

static void disconnect(struct umad_port *port)
{
	if (port->cdev.ops == &issm_fops)
		issm_port_disconnect(port);
	else
		umad_port_disconnect(port);
}

static void *add_port(struct ib_device *ibdev, const char *name, const struct file_operations *fops,
		      u32 first_minor)
{
	struct umad_port *port;
	int err;

	if (!ib_count_transport_ports(ibdev) || ibdev->number >= MAX_DEVICES)
		return NULL;
	port = kzalloc(sizeof(*port), GFP_KERNEL);
	if (!port)
		return ERR_PTR(-ENOMEM);
	port->ibdev = ibdev;
	init_rwsem(&port->lock);
	mutex_init(&port->files_lock);
	INIT_LIST_HEAD(&port->files);
	sema_init(&port->sm_slot, 1);
	cdev_init(&port->cdev, fops);
	port->cdev.owner = THIS_MODULE;
	device_initialize(&port->dev);
	port->dev.class = &umad_class;
	port->dev.parent = ibdev->parent;
	port->dev.devt = first_devt + first_minor + ibdev->number;

	err = dev_set_name(&port->dev, "%s%u", name, ibdev->number);
	if (!err)
		err = cdev_device_add(&port->cdev, &port->dev);
	if (!err)
		return port;
	disconnect(port);
	put_device(&port->dev);
	return ERR_PTR(err);
}

static void *add_umad(struct ib_client *client, struct ib_device *ibdev)
{
	return add_port(ibdev, client->name, &umad_fops, 0);
}

static void *add_issm(struct ib_client *client, struct ib_device *ibdev)
{
	return ibdev->attr.has_smi ? add_port(ibdev, client->name, &issm_fops, MAX_DEVICES) : NULL;
}

static void remove_port(void *data)
{
	struct umad_port *port = data;

	cdev_device_del(&port->cdev, &port->dev);
	disconnect(port);
	put_device(&port->dev);
}

static void get_chardev(void *data, struct ib_chardev *chardev)
{
	const struct umad_port *port = data;

	*chardev = (struct ib_chardev){ &port->dev, IB_USER_MAD_ABI_VERSION };
}

static struct ib_client umad_client = {
	.name = "umad",
	.add = add_umad,
	.remove = remove_port,
	.get_chardev = get_chardev,
};

static struct ib_client issm_client = {
	.name = "issm",
	.add = add_issm,
	.remove = remove_port,
	.get_chardev = get_chardev,
};

static int __init umad_init(void)
{
	int err = alloc_chrdev_region(&first_devt, 0, 2 * MAX_DEVICES, CLASS_NAME);

	if (err)
		return err;
	err = class_register(&umad_class);
	if (err)
		goto free_numbers;
	err = ib_client_register(&umad_client);
	if (err)
		goto remove_class;
	err = ib_client_register(&issm_client);
	if (!err)
		return 0;

	ib_client_unregister(&umad_client);
remove_class:
	class_unregister(&umad_class);
free_numbers:
	unregister_chrdev_region(first_devt, 2 * MAX_DEVICES);
	return err;
}

static void __exit umad_exit(void)
{
	ib_client_unregister(&issm_client);
	ib_client_unregister(&umad_client);
	class_unregister(&umad_class);
	unregister_chrdev_region(first_devt, 2 * MAX_DEVICES);
}

module_init(umad_init);
module_exit(umad_exit);

MODULE_DESCRIPTION("Management datagrams for userspace");
MODULE_LICENSE("GPL");
