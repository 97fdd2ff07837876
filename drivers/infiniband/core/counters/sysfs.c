// SPDX-License-Identifier: GPL-2.0
/* A port's counters/ and hw_counters/. */
#include <linux/slab.h>
#include <linux/sysfs.h>

#include "counters/counters.h"
#include "device/port.h"

struct counter_file {
	struct attribute attr;
	u32 group;
	u32 index;
};

/* @ibdev is valid while sysfs protects a reader. @num_files have been made. */
struct counter_dir {
	struct kobject kobj;
	struct ib_device *ibdev;
	u32 port;
	u32 num_files;
	struct counter_file files[];
};

static const struct attribute lifespan_attr = { .name = "lifespan", .mode = 0644 };

static u32 *lifespan_of(struct kobject *kobj)
{
	const struct counter_dir *dir = container_of(kobj, struct counter_dir, kobj);

	return &counter_port(dir->ibdev->counter_state, dir->port)->lifespan_ms;
}

/* Removing the files must not wait for the card, so the reader steps out of sysfs's protection. */
static ssize_t counter_show(struct counter_dir *dir, const struct counter_file *file, char *buf)
{
	struct ib_counters *state __free(counters_put) = ib_counters_get(dir->ibdev);
	struct counter_values values;
	struct kernfs_node *node;
	ssize_t len;

	if (IS_ERR(state))
		return PTR_ERR(state);
	node = sysfs_break_active_protection(&dir->kobj, &file->attr);
	if (!node)
		return -ENODEV;
	/* Prometheus's node_exporter skips a file with this text, but a device with an error. */
	if (ib_counters_read(state, dir->port, file->group, &values))
		len = sysfs_emit(buf, "N/A (no PMA)\n");
	else
		len = sysfs_emit(buf, "%llu\n", values.value[file->index]);
	sysfs_unbreak_active_protection(node);
	return len;
}

static ssize_t counter_dir_show(struct kobject *kobj, struct attribute *attr, char *buf)
{
	struct counter_dir *dir = container_of(kobj, struct counter_dir, kobj);
	struct ib_device *ibdev = dir->ibdev;
	ssize_t len;

	if (attr == &lifespan_attr)
		return sysfs_emit(buf, "%u\n", READ_ONCE(*lifespan_of(kobj)));
	kref_get(&ibdev->refs);
	len = counter_show(dir, container_of(attr, struct counter_file, attr), buf);
	ib_put_device(ibdev);
	return len;
}

static ssize_t counter_dir_store(struct kobject *kobj, struct attribute *attr, const char *buf,
				 size_t count)
{
	u32 lifespan_ms;

	if (attr != &lifespan_attr)
		return -EPERM;
	if (kstrtou32(buf, 10, &lifespan_ms) || lifespan_ms > MAX_LIFESPAN_MS)
		return -EINVAL;
	WRITE_ONCE(*lifespan_of(kobj), lifespan_ms);
	return count;
}

static void counter_dir_release(struct kobject *kobj)
{
	kfree(container_of(kobj, struct counter_dir, kobj));
}

static const struct sysfs_ops counter_sysfs_ops = {
	.show = counter_dir_show,
	.store = counter_dir_store,
};

static const struct kobj_type counter_dir_type = {
	.release = counter_dir_release,
	.sysfs_ops = &counter_sysfs_ops,
};

/* Returns how many files the directory has, and describes them unless @files is NULL. */
static u32 list_files(const struct ib_counter_ops *ops, bool standard, struct counter_file *files)
{
	u32 count = 0;

	for (u32 group = 0; group < ops->num_groups; group++) {
		for (u32 i = 0; i < ops->groups[group]->num_counters; i++) {
			const struct ib_counter *counter = &ops->groups[group]->counters[i];

			if (counter->standard != standard || ops->groups[group]->enable)
				continue;
			if (files) {
				files[count] = (struct counter_file){
					{ .name = counter->name, .mode = 0444 }, group, i
				};
				sysfs_attr_init(&files[count].attr);
			}
			count++;
		}
	}
	return count;
}

static int add_dir(struct ib_device *ibdev, u32 port, bool standard)
{
	u32 count = list_files(ibdev->counters, standard, NULL);
	struct counter_dir *dir = kzalloc(struct_size(dir, files, count), GFP_KERNEL);
	int err;

	if (!dir)
		return -ENOMEM;
	dir->ibdev = ibdev;
	dir->port = port;
	list_files(ibdev->counters, standard, dir->files);
	ibdev->ports[port - 1].counter_dirs[standard] = &dir->kobj;
	err = kobject_init_and_add(&dir->kobj, &counter_dir_type, ibdev->ports[port - 1].dir, "%s",
				   standard ? "counters" : "hw_counters");
	while (!err && dir->num_files < count) {
		err = sysfs_create_file(&dir->kobj, &dir->files[dir->num_files].attr);
		if (!err)
			dir->num_files++;
	}
	if (err || standard)
		return err;
	return sysfs_create_file(&dir->kobj, &lifespan_attr);
}

/* After a failure, ib_counters_sysfs_remove() undoes what was done. */
int ib_counters_sysfs_add(struct ib_device *ibdev, u32 port)
{
	if (!ibdev->counters)
		return 0;
	return add_dir(ibdev, port, true) ?: add_dir(ibdev, port, false);
}

/* The files go first: a reader looks its file up in the directory to step out of protection. */
static void remove_dir(struct counter_dir *dir)
{
	for (u32 i = 0; i < dir->num_files; i++)
		sysfs_remove_file(&dir->kobj, &dir->files[i].attr);
	kobject_del(&dir->kobj);
	kobject_put(&dir->kobj);
}

void ib_counters_sysfs_remove(struct ib_device *ibdev, u32 port)
{
	struct ib_port *owner = &ibdev->ports[port - 1];

	for (size_t i = 0; i < ARRAY_SIZE(owner->counter_dirs); i++) {
		if (owner->counter_dirs[i])
			remove_dir(container_of(owner->counter_dirs[i], struct counter_dir, kobj));
		owner->counter_dirs[i] = NULL;
	}
}
