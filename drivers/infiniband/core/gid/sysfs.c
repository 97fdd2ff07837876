// SPDX-License-Identifier: GPL-2.0
/*
 * A port's gids/N, gid_attrs/types/N and gid_attrs/ndevs/N, and its pkeys/N.
 *
 * sysfs does not tell a file which mount it was opened through, so these show
 * the namespace of the task that reads them, as the verbs do.
 */
#include <linux/nsproxy.h>
#include <linux/slab.h>
#include <linux/sysfs.h>

#include "device/port.h"
#include "gid/gid.h"

enum gid_column {
	COLUMN_GID,
	COLUMN_TYPE,
	COLUMN_NETDEV,
	COLUMN_PKEY,
	COLUMNS
};

static const char *const column_names[COLUMNS] = { "gids", "types", "ndevs", "pkeys" };

struct gid_file {
	struct attribute attr;
	char name[sizeof("4294967295")];
};

/* Removing a directory waits for its readers, so it needs no reference to @gids. */
struct column_dir {
	struct kobject kobj;
	const struct ib_gid_sysfs *gids;
	enum gid_column column;
};

/* The directories share @files. */
struct ib_gid_sysfs {
	struct ib_device *ibdev;
	u32 port;
	struct kobject *attrs_dir;
	struct kobject *columns[COLUMNS];
	struct gid_file files[];
};

static ssize_t gid_file_show(struct kobject *kobj, struct attribute *attr, char *buf)
{
	const struct column_dir *dir = container_of(kobj, struct column_dir, kobj);
	u32 index = container_of(attr, struct gid_file, attr) - dir->gids->files;
	struct ib_uverbs_gid_entry entry = {};
	char netdev[IFNAMSIZ];
	int err;

	if (dir->column == COLUMN_PKEY)
		return sysfs_emit(buf, "0x%04x\n",
				  ib_port_pkey(dir->gids->ibdev, dir->gids->port, index));
	err = ib_gid_query_named(dir->gids->ibdev, dir->gids->port, index, current->nsproxy->net_ns,
				 &entry, netdev);
	/* Tools stop at the first GID that they cannot read, so an empty one is zeros. */
	if (dir->column == COLUMN_GID)
		return sysfs_emit(buf, "%pI6\n", entry.gid);
	if (err || (dir->column == COLUMN_NETDEV && !*netdev))
		return -EINVAL;
	if (dir->column == COLUMN_NETDEV)
		return sysfs_emit(buf, "%s\n", netdev);
	return sysfs_emit(buf, "%s\n",
			  entry.gid_type == IB_UVERBS_GID_TYPE_ROCE_V2 ? "RoCE v2" : "IB/RoCE v1");
}

static void column_dir_release(struct kobject *kobj)
{
	kfree(container_of(kobj, struct column_dir, kobj));
}

static const struct sysfs_ops gid_sysfs_ops = { .show = gid_file_show };

static const struct kobj_type column_dir_type = {
	.release = column_dir_release,
	.sysfs_ops = &gid_sysfs_ops,
};

static int add_column(struct ib_gid_sysfs *gids, enum gid_column column, struct kobject *parent)
{
	u32 len = column == COLUMN_PKEY ? ib_count_pkeys(gids->ibdev) :
					  gids->ibdev->attr.gid_table_len;
	struct column_dir *dir = kzalloc(sizeof(*dir), GFP_KERNEL);
	int err;

	if (!dir)
		return -ENOMEM;
	dir->gids = gids;
	dir->column = column;
	gids->columns[column] = &dir->kobj;
	err = kobject_init_and_add(&dir->kobj, &column_dir_type, parent, "%s",
				   column_names[column]);
	for (u32 i = 0; !err && i < len; i++)
		err = sysfs_create_file(&dir->kobj, &gids->files[i].attr);
	return err;
}

/* After a failure, ib_gid_sysfs_remove() undoes what was done. */
int ib_gid_sysfs_add(struct ib_device *ibdev, u32 port)
{
	struct ib_port *owner = &ibdev->ports[port - 1];
	u32 len = max(ibdev->attr.gid_table_len, ib_count_pkeys(ibdev));
	struct ib_gid_sysfs *gids = kvzalloc(struct_size(gids, files, len), GFP_KERNEL);

	if (!gids)
		return -ENOMEM;
	owner->gid_sysfs = gids;
	gids->ibdev = ibdev;
	gids->port = port;
	for (u32 i = 0; i < len; i++) {
		struct gid_file *file = &gids->files[i];

		snprintf(file->name, sizeof(file->name), "%u", i);
		sysfs_attr_init(&file->attr);
		file->attr.name = file->name;
		file->attr.mode = 0444;
	}

	gids->attrs_dir = kobject_create_and_add("gid_attrs", owner->dir);
	if (!gids->attrs_dir)
		return -ENOMEM;
	for (int column = 0; column < COLUMNS; column++) {
		bool is_attr = column == COLUMN_TYPE || column == COLUMN_NETDEV;
		int err = add_column(gids, column, is_attr ? gids->attrs_dir : owner->dir);

		if (err)
			return err;
	}
	return 0;
}

void ib_gid_sysfs_remove(struct ib_device *ibdev, u32 port)
{
	struct ib_gid_sysfs *gids = ibdev->ports[port - 1].gid_sysfs;

	if (!gids)
		return;
	for (int column = 0; column < COLUMNS; column++) {
		kobject_del(gids->columns[column]);
		kobject_put(gids->columns[column]);
	}
	kobject_del(gids->attrs_dir);
	kobject_put(gids->attrs_dir);
	kvfree(gids);
	ibdev->ports[port - 1].gid_sysfs = NULL;
}
