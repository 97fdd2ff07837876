// SPDX-License-Identifier: GPL-2.0
/*
 * /sys/class/infiniband, with upstream's names and formats.
 *
 * sysfs shows a class's devices either in all network namespaces or each in its
 * own, and that is fixed when the class is registered. So there are two classes of
 * that name, and what stands for an RDMA device here can be taken away and made anew.
 */
#include <compat/class.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/sysfs.h>

#include "counters/counters.h"
#include "device/port.h"
#include "device/sysfs.h"
#include "gid/gid.h"

struct ib_sysfs_device {
	struct device dev;
	const struct net *net;
};

/* Deleting @dev waits for the readers of its files, so it needs no reference to the result. */
static struct ib_device *to_ib_device(const struct device *dev)
{
	return dev_get_drvdata(dev);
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
	char padded[IB_NODE_DESC_MAX] = {};
	int err;

	if (len > IB_NODE_DESC_MAX || len + 1 < count)
		return -EINVAL;
	memcpy(padded, buf, len);
	err = ibdev->attr.is_infiniband ? ibdev->ops->set_node_desc(ibdev, padded) : 0;
	if (err)
		return err;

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

static const struct attribute_group device_group = { .attrs = device_attrs };

static int ib_uevent(const struct device *dev, struct kobj_uevent_env *env)
{
	return add_uevent_var(env, "NAME=%s", dev_name(dev));
}

static void release_device(struct device *dev)
{
	kfree(container_of(dev, struct ib_sysfs_device, dev));
}

static const COMPAT_NS_TAG *namespace_of(const struct device *dev)
{
	return compat_net_ns_tag(container_of(dev, struct ib_sysfs_device, dev)->net);
}

static const struct class shared_class = {
	.name = "infiniband",
	.dev_release = release_device,
	.dev_uevent = ib_uevent,
};

static const struct class exclusive_class = {
	.name = "infiniband",
	.dev_release = release_device,
	.dev_uevent = ib_uevent,
	.ns_type = &net_ns_type_operations,
	.namespace = namespace_of,
};

/* The one that is registered, under ib_registration_lock */
static const struct class *class;

void ib_sysfs_drop_class(void)
{
	if (class)
		class_unregister(class);
	class = NULL;
}

/* No device may be in sysfs. */
int ib_sysfs_set_class(bool shared)
{
	const struct class *wanted = shared ? &shared_class : &exclusive_class;
	int err;

	ib_sysfs_drop_class();
	err = class_register(wanted);
	if (!err)
		class = wanted;
	return err;
}

/* Removing a directory waits for its readers, so it needs no reference to @ibdev. */
struct port_dir {
	struct kobject kobj;
	struct ib_device *ibdev;
	u32 port;
};

/* A file shows the port's state, or else @mad_counter. */
struct port_file {
	struct attribute attr;
	ssize_t (*show)(const struct ib_device *ibdev, const struct ib_port_attr *port, char *buf);
	enum ib_mad_counter mad_counter;
};

static ssize_t emit_state(char *buf, u32 state, const char *const *names, size_t count)
{
	return sysfs_emit(buf, "%u: %s\n", state,
			  state && state < count ? names[state] : "UNKNOWN");
}

static ssize_t state_show(const struct ib_device *ibdev, const struct ib_port_attr *port, char *buf)
{
	static const char *const names[] = {
		NULL, "DOWN", "INIT", "ARMED", "ACTIVE", "ACTIVE_DEFER"
	};

	return emit_state(buf, port->info.state, names, ARRAY_SIZE(names));
}

static ssize_t phys_state_show(const struct ib_device *ibdev, const struct ib_port_attr *port,
			       char *buf)
{
	static const char *const names[] = { NULL,
					     "Sleep",
					     "Polling",
					     "Disabled",
					     "PortConfigurationTraining",
					     "LinkUp",
					     "LinkErrorRecovery",
					     "Phy Test" };

	return emit_state(buf, port->info.phys_state, names, ARRAY_SIZE(names));
}

static ssize_t rate_show(const struct ib_device *ibdev, const struct ib_port_attr *port, char *buf)
{
	unsigned int rate = port->lanes * port->lane_speed;

	return sysfs_emit(buf, "%u%s Gb/sec (%uX %s)\n", rate / 10, rate % 10 ? ".5" : "",
			  port->lanes, port->lane_name);
}

static ssize_t link_layer_show(const struct ib_device *ibdev, const struct ib_port_attr *port,
			       char *buf)
{
	return sysfs_emit(buf, "%s\n", ibdev->attr.is_infiniband ? "InfiniBand" : "Ethernet");
}

#define INFO_SHOW(field, format)                                                \
	static ssize_t field##_show(const struct ib_device *ibdev,              \
				    const struct ib_port_attr *port, char *buf) \
	{                                                                       \
		return sysfs_emit(buf, format "\n", port->info.field);          \
	}

INFO_SHOW(cap_flags, "0x%08x")
INFO_SHOW(lid, "0x%x")
INFO_SHOW(lmc, "%u")
INFO_SHOW(sm_lid, "0x%x")
INFO_SHOW(sm_sl, "%u")

#define PORT_FILE(_name, ...) \
	(&(&(struct port_file){ .attr = { .name = _name, .mode = 0444 }, __VA_ARGS__ })->attr)

static struct attribute *port_attrs[] = {
	PORT_FILE("state", .show = state_show),
	PORT_FILE("phys_state", .show = phys_state_show),
	PORT_FILE("rate", .show = rate_show),
	PORT_FILE("cap_mask", .show = cap_flags_show),
	PORT_FILE("link_layer", .show = link_layer_show),
	/* ibstat and its kin read these on Ethernet too, which has no subnet manager. */
	PORT_FILE("lid", .show = lid_show),
	PORT_FILE("lid_mask_count", .show = lmc_show),
	PORT_FILE("sm_lid", .show = sm_lid_show),
	PORT_FILE("sm_sl", .show = sm_sl_show),
	NULL,
};

static struct attribute *mad_attrs[] = {
	PORT_FILE("sent", .mad_counter = IB_MAD_SENT),
	PORT_FILE("retries", .mad_counter = IB_MAD_RETRIES),
	PORT_FILE("timeouts", .mad_counter = IB_MAD_TIMEOUTS),
	PORT_FILE("send_dropped", .mad_counter = IB_MAD_SEND_DROPPED),
	PORT_FILE("send_errors", .mad_counter = IB_MAD_SEND_ERRORS),
	PORT_FILE("received", .mad_counter = IB_MAD_RECEIVED),
	PORT_FILE("recv_dropped", .mad_counter = IB_MAD_RECV_DROPPED),
	PORT_FILE("recv_ignored", .mad_counter = IB_MAD_RECV_IGNORED),
	NULL,
};

/* In the order of their attribute IDs */
#define CM_GROUP(_name, first)                                             \
	(&(const struct attribute_group){                                  \
		.name = _name,                                             \
		.attrs = (struct attribute *[]){                           \
			PORT_FILE("req", .mad_counter = (first)),          \
			PORT_FILE("mra", .mad_counter = (first) + 1),      \
			PORT_FILE("rej", .mad_counter = (first) + 2),      \
			PORT_FILE("rep", .mad_counter = (first) + 3),      \
			PORT_FILE("rtu", .mad_counter = (first) + 4),      \
			PORT_FILE("dreq", .mad_counter = (first) + 5),     \
			PORT_FILE("drep", .mad_counter = (first) + 6),     \
			PORT_FILE("sidr_req", .mad_counter = (first) + 7), \
			PORT_FILE("sidr_rep", .mad_counter = (first) + 8), \
			PORT_FILE("lap", .mad_counter = (first) + 9),      \
			PORT_FILE("apr", .mad_counter = (first) + 10), NULL } })

static const struct attribute_group *cm_groups[] = {
	CM_GROUP("cm_tx_msgs", IB_MAD_CM_SENT),
	CM_GROUP("cm_tx_retries", IB_MAD_CM_RETRIES),
	CM_GROUP("cm_rx_msgs", IB_MAD_CM_RECEIVED),
	CM_GROUP("cm_rx_duplicates", IB_MAD_CM_DUPLICATES),
	NULL,
};

static const struct attribute_group mad_group = { .name = "mad", .attrs = mad_attrs };
static const struct attribute_group port_group = { .attrs = port_attrs };
static const struct attribute_group *port_groups[] = { &port_group, &mad_group, NULL };

static ssize_t port_file_show(struct kobject *kobj, struct attribute *attr, char *buf)
{
	const struct port_file *file = container_of(attr, struct port_file, attr);
	const struct port_dir *dir = container_of(kobj, struct port_dir, kobj);
	atomic_long_t *counters = dir->ibdev->ports[dir->port - 1].mad_counters;
	struct ib_port_attr port;

	if (!file->show)
		return sysfs_emit(buf, "%lu\n", atomic_long_read(&counters[file->mad_counter]));
	ib_port_read(dir->ibdev, dir->port, &port);
	return file->show(dir->ibdev, &port, buf);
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

static int add_port(struct ib_device *ibdev, u32 port)
{
	struct port_dir *dir = kzalloc(sizeof(*dir), GFP_KERNEL);
	int err;

	if (!dir)
		return -ENOMEM;
	dir->ibdev = ibdev;
	dir->port = port;
	err = kobject_init_and_add(&dir->kobj, &port_dir_type, ibdev->ports_dir, "%u", port);
	if (err)
		kobject_put(&dir->kobj);
	else
		ibdev->ports[port - 1].dir = &dir->kobj;
	return err;
}

static void remove_port(struct ib_port *port)
{
	kobject_del(port->dir);
	kobject_put(port->dir);
	port->dir = NULL;
}

/* Representors get no directory. libibumad cannot read a port without GIDs, or past the ninth. */
static int add_ports(struct ib_device *ibdev)
{
	int err = 0;

	ibdev->ports_dir = kobject_create_and_add("ports", &ibdev->sysfs->kobj);
	if (!ibdev->ports_dir)
		return -ENOMEM;
	for (u32 port = 1; !err && ib_port_has_queues(ibdev, port); port++) {
		err = add_port(ibdev, port) ?: ib_gid_sysfs_add(ibdev, port);
		if (!err)
			err = ib_counters_sysfs_add(ibdev, port);
		if (!err)
			err = sysfs_create_groups(ibdev->ports[port - 1].dir, cm_groups);
	}
	return err;
}

/* This also undoes a failed ib_sysfs_add(). */
void ib_sysfs_remove(struct ib_device *ibdev)
{
	if (!ibdev->sysfs)
		return;
	for (u32 port = 1; ib_port_has_queues(ibdev, port); port++) {
		ib_counters_sysfs_remove(ibdev, port);
		ib_gid_sysfs_remove(ibdev, port);
		remove_port(&ibdev->ports[port - 1]);
	}
	kobject_put(ibdev->ports_dir);
	ibdev->ports_dir = NULL;
	device_unregister(ibdev->sysfs);
	ibdev->sysfs = NULL;
}

/* udev hears nothing of the device before ib_sysfs_announce(). */
int ib_sysfs_add(struct ib_device *ibdev)
{
	struct ib_sysfs_device *new = class ? kzalloc(sizeof(*new), GFP_KERNEL) : NULL;
	int err;

	if (!new)
		return -ENOMEM;
	ibdev->groups[0] = &device_group;
	ibdev->groups[1] = ibdev->driver_group;
	new->net = ibdev->net;
	new->dev.class = class;
	new->dev.parent = ibdev->parent;
	new->dev.groups = ibdev->groups;
	device_initialize(&new->dev);
	dev_set_drvdata(&new->dev, ibdev);
	dev_set_uevent_suppress(&new->dev, true);
	err = dev_set_name(&new->dev, "%s", ibdev->name) ?: device_add(&new->dev);
	if (err) {
		put_device(&new->dev);
		return err;
	}
	ibdev->sysfs = &new->dev;
	return add_ports(ibdev);
}

void ib_sysfs_announce(struct ib_device *ibdev)
{
	dev_set_uevent_suppress(ibdev->sysfs, false);
	kobject_uevent(&ibdev->sysfs->kobj, KOBJ_ADD);
}
