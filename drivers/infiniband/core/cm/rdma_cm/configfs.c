// SPDX-License-Identifier: GPL-2.0
/*
 * The defaults of each port, as rdma_cm/DEVICE/ports/N in configfs. The administrator makes the
 * device's directory. It is only a way in: the values stay with the device when it is removed.
 */
#include <linux/configfs.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "cma.h"

struct port_dir {
	struct config_group group;
	struct device_dir *device;
	u32 number;
};

struct device_dir {
	struct config_group group;
	struct config_group ports_group;
	struct port_dir ports[];
};

static const char *const mode_names[] = {
	[IB_UVERBS_GID_TYPE_ROCE_V1] = "IB/RoCE v1",
	[IB_UVERBS_GID_TYPE_ROCE_V2] = "RoCE v2",
};

static struct port_dir *to_port(struct config_item *item)
{
	return container_of(item, struct port_dir, group.cg_item);
}

static const char *device_name(struct config_item *item)
{
	return config_item_name(&to_port(item)->device->group.cg_item);
}

static ssize_t default_roce_mode_show(struct config_item *item, char *buf)
{
	struct cma_defaults defaults;
	int err = cma_get_defaults(device_name(item), to_port(item)->number, &defaults);

	return err ?: sysfs_emit(buf, "%s\n", mode_names[defaults.gid_type]);
}

static ssize_t default_roce_mode_store(struct config_item *item, const char *buf, size_t count)
{
	u8 type = IB_UVERBS_GID_TYPE_ROCE_V1;

	if (!sysfs_streq(buf, mode_names[type]))
		type = IB_UVERBS_GID_TYPE_ROCE_V2;
	if (!sysfs_streq(buf, mode_names[type]))
		return -EINVAL;
	return cma_set_default_gid_type(device_name(item), to_port(item)->number, type) ?: count;
}

static ssize_t default_roce_tos_show(struct config_item *item, char *buf)
{
	struct cma_defaults defaults;
	int err = cma_get_defaults(device_name(item), to_port(item)->number, &defaults);

	return err ?: sysfs_emit(buf, "%u\n", defaults.tos);
}

static ssize_t default_roce_tos_store(struct config_item *item, const char *buf, size_t count)
{
	u8 tos;
	int err = kstrtou8(buf, 0, &tos);

	if (!err)
		err = cma_set_default_tos(device_name(item), to_port(item)->number, tos);
	return err ?: count;
}

CONFIGFS_ATTR(, default_roce_mode);
CONFIGFS_ATTR(, default_roce_tos);

static struct configfs_attribute *port_attrs[] = { &attr_default_roce_mode, &attr_default_roce_tos,
						   NULL };

static void release_device_dir(struct config_item *item)
{
	kfree(container_of(item, struct device_dir, group.cg_item));
}

static struct configfs_item_operations device_ops = { .release = release_device_dir };

static const struct config_item_type port_type = { .ct_attrs = port_attrs,
						   .ct_owner = THIS_MODULE };
static const struct config_item_type ports_type = { .ct_owner = THIS_MODULE };
static const struct config_item_type device_type = { .ct_item_ops = &device_ops,
						     .ct_owner = THIS_MODULE };

static struct config_group *make_device_dir(struct config_group *parent, const char *name)
{
	int num_ports = cma_count_ports(name);
	struct device_dir *dir;

	if (num_ports < 0)
		return ERR_PTR(num_ports);
	dir = kzalloc(struct_size(dir, ports, num_ports), GFP_KERNEL);
	if (!dir)
		return ERR_PTR(-ENOMEM);
	config_group_init_type_name(&dir->group, name, &device_type);
	config_group_init_type_name(&dir->ports_group, "ports", &ports_type);
	configfs_add_default_group(&dir->ports_group, &dir->group);
	for (int i = 0; i < num_ports; i++) {
		struct port_dir *port = &dir->ports[i];
		char number[12];

		port->device = dir;
		port->number = i + 1;
		snprintf(number, sizeof(number), "%u", port->number);
		config_group_init_type_name(&port->group, number, &port_type);
		configfs_add_default_group(&port->group, &dir->ports_group);
	}
	return &dir->group;
}

static void drop_device_dir(struct config_group *parent, struct config_item *item)
{
	struct device_dir *dir = container_of(item, struct device_dir, group.cg_item);

	configfs_remove_default_groups(&dir->ports_group);
	configfs_remove_default_groups(&dir->group);
	config_item_put(item);
}

static struct configfs_group_operations root_ops = { .make_group = make_device_dir,
						     .drop_item = drop_device_dir };
static const struct config_item_type root_type = { .ct_group_ops = &root_ops,
						   .ct_owner = THIS_MODULE };
static struct configfs_subsystem subsystem;

int cma_configfs_init(void)
{
	config_group_init_type_name(&subsystem.su_group, "rdma_cm", &root_type);
	mutex_init(&subsystem.su_mutex);
	return configfs_register_subsystem(&subsystem);
}

void cma_configfs_exit(void)
{
	configfs_unregister_subsystem(&subsystem);
}
