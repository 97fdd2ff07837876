// SPDX-License-Identifier: GPL-2.0
/* /sys/class/infiniband, with upstream's names and formats. */
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/sysfs.h>

#include "counters.h"
#include "gid.h"

static struct ib_device *to_ib_device(const struct device *dev)
{
	return container_of(dev, struct ib_device, dev);
}

static ssize_t emit_guid(char *buf, __be64 guid)
{
	u64 id = be64_to_cpu(guid);

	return sysfs_emit(buf, "%04x:%04x:%04x:%04x\n", (u16)(id >> 48), (u16)(id >> 32),
			  (u16)(id >> 16), (u16)id);
}

static ssize_t node_guid_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return emit_guid(buf, to_ib_device(dev)->attr.node_guid);
}
static DEVICE_ATTR_RO(node_guid);

static ssize_t sys_image_guid_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return emit_guid(buf, to_ib_device(dev)->attr.sys_image_guid);
}
static DEVICE_ATTR_RO(sys_image_guid);

static ssize_t node_type_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d: CA\n", IB_NODE_CA);
}
static DEVICE_ATTR_RO(node_type);

static ssize_t fw_ver_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", to_ib_device(dev)->attr.fw_version);
}
static DEVICE_ATTR_RO(fw_ver);

static ssize_t node_desc_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct ib_device *ibdev = to_ib_device(dev);
	ssize_t len;

	spin_lock(&ibdev->lock);
	len = sysfs_emit(buf, "%s\n", ibdev->node_desc);
	spin_unlock(&ibdev->lock);
	return len;
}

static ssize_t node_desc_store(struct device *dev, struct device_attribute *attr, const char *buf,
			       size_t count)
{
	struct ib_device *ibdev = to_ib_device(dev);
	size_t len = strcspn(buf, "\n");

	if (len > IB_NODE_DESC_MAX || len + 1 < count)
		return -EINVAL;

	spin_lock(&ibdev->lock);
	strscpy(ibdev->node_desc, buf, len + 1);
	spin_unlock(&ibdev->lock);
	return count;
}
static DEVICE_ATTR_RW(node_desc);

static struct attribute *device_attrs[] = {
	&dev_attr_node_guid.attr, &dev_attr_sys_image_guid.attr, &dev_attr_node_type.attr,
	&dev_attr_fw_ver.attr,	  &dev_attr_node_desc.attr,	 NULL,
};

const struct attribute_group ib_device_group = { .attrs = device_attrs };

static int ib_uevent(const struct device *dev, struct kobj_uevent_env *env)
{
	return add_uevent_var(env, "NAME=%s", dev_name(dev));
}

const struct class ib_class = {
	.name = "infiniband",
	.dev_release = ib_device_release,
	.dev_uevent = ib_uevent,
};

/* Removing a directory waits for its readers, so it needs no reference to @ibdev. */
struct port_dir {
	struct kobject kobj;
	struct ib_device *ibdev;
	u32 port;
};

/* A file either shows the port's state or always holds @text. */
struct port_file {
	struct attribute attr;
	ssize_t (*show)(const struct ib_port_attr *port, char *buf);
	const char *text;
};

static ssize_t state_show(const struct ib_port_attr *port, char *buf)
{
	return sysfs_emit(buf, "%d: %s\n", port->state,
			  port->state == IB_PORT_ACTIVE ? "ACTIVE" : "DOWN");
}

static ssize_t phys_state_show(const struct ib_port_attr *port, char *buf)
{
	return sysfs_emit(buf, "%d: %s\n", port->phys_state,
			  port->phys_state == IB_PORT_PHYS_LINK_UP ? "LinkUp" : "Disabled");
}

static ssize_t rate_show(const struct ib_port_attr *port, char *buf)
{
	unsigned int rate = port->lanes * port->lane_speed;

	return sysfs_emit(buf, "%u%s Gb/sec (%uX %s)\n", rate / 10, rate % 10 ? ".5" : "",
			  port->lanes, port->lane_name);
}

static ssize_t cap_mask_show(const struct ib_port_attr *port, char *buf)
{
	return sysfs_emit(buf, "0x%08x\n", port->cap_flags);
}

#define PORT_FILE(_name, ...) \
	(&(&(struct port_file){ .attr = { .name = _name, .mode = 0444 }, __VA_ARGS__ })->attr)

static struct attribute *port_attrs[] = {
	PORT_FILE("state", .show = state_show),
	PORT_FILE("phys_state", .show = phys_state_show),
	PORT_FILE("rate", .show = rate_show),
	PORT_FILE("cap_mask", .show = cap_mask_show),
	PORT_FILE("link_layer", .text = "Ethernet"),
	/* Ethernet has no subnet manager, but ibstat and its kin read these. */
	PORT_FILE("lid", .text = "0x0"),
	PORT_FILE("lid_mask_count", .text = "0"),
	PORT_FILE("sm_lid", .text = "0x0"),
	PORT_FILE("sm_sl", .text = "0"),
	NULL,
};

/* RoCE has the default partition alone. */
static struct attribute *pkey_attrs[] = { PORT_FILE("0", .text = "0xffff"), NULL };

static const struct attribute_group port_group = { .attrs = port_attrs };
static const struct attribute_group pkey_group = { .name = "pkeys", .attrs = pkey_attrs };
static const struct attribute_group *port_groups[] = { &port_group, &pkey_group, NULL };

static ssize_t port_file_show(struct kobject *kobj, struct attribute *attr, char *buf)
{
	const struct port_file *file = container_of(attr, struct port_file, attr);
	const struct port_dir *dir = container_of(kobj, struct port_dir, kobj);
	struct ib_port_attr port;

	if (file->text)
		return sysfs_emit(buf, "%s\n", file->text);
	ib_query_port(dir->ibdev, dir->port, &port);
	return file->show(&port, buf);
}

static void port_dir_release(struct kobject *kobj)
{
	kfree(container_of(kobj, struct port_dir, kobj));
}

static const struct sysfs_ops port_sysfs_ops = { .show = port_file_show };

static const struct kobj_type port_dir_type = {
	.release = port_dir_release,
	.sysfs_ops = &port_sysfs_ops,
	.default_groups = port_groups,
};

/* After a failure, ib_sysfs_remove_ports() undoes what was done. */
int ib_sysfs_add_ports(struct ib_device *ibdev)
{
	ibdev->ports_dir = kobject_create_and_add("ports", &ibdev->dev.kobj);
	if (!ibdev->ports_dir)
		return -ENOMEM;

	for (u32 i = 0; i < ibdev->num_ports; i++) {
		struct port_dir *dir = kzalloc(sizeof(*dir), GFP_KERNEL);
		int err;

		if (!dir)
			return -ENOMEM;
		dir->ibdev = ibdev;
		dir->port = i + 1;
		err = kobject_init_and_add(&dir->kobj, &port_dir_type, ibdev->ports_dir, "%u",
					   dir->port);
		if (err) {
			kobject_put(&dir->kobj);
			return err;
		}
		ibdev->ports[i].dir = &dir->kobj;
		if (ib_port_has_queues(ibdev, dir->port))
			err = ib_gid_sysfs_add(ibdev, dir->port) ?:
				      ib_counters_sysfs_add(ibdev, dir->port);
		if (err)
			return err;
	}
	return 0;
}

void ib_sysfs_remove_ports(struct ib_device *ibdev)
{
	for (u32 i = 0; i < ibdev->num_ports; i++) {
		ib_counters_sysfs_remove(ibdev, i + 1);
		ib_gid_sysfs_remove(ibdev, i + 1);
		kobject_del(ibdev->ports[i].dir);
		kobject_put(ibdev->ports[i].dir);
	}
	kobject_put(ibdev->ports_dir);
}
