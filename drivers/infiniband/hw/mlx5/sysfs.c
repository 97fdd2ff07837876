// SPDX-License-Identifier: GPL-2.0
/* mlx5's own files in /sys/class/infiniband/<device>. */
#include "dev.h"

static const struct mlx5_info *info_of(struct device *dev)
{
	return to_mlx5_ib(dev_get_drvdata(dev))->info;
}

static ssize_t board_id_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", info_of(dev)->board_id);
}
static DEVICE_ATTR_RO(board_id);

static ssize_t hca_type_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "MT%u\n", info_of(dev)->pdev->device);
}
static DEVICE_ATTR_RO(hca_type);

static ssize_t hw_rev_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%x\n", info_of(dev)->pdev->revision);
}
static DEVICE_ATTR_RO(hw_rev);

static struct attribute *mlx5_ib_attrs[] = {
	&dev_attr_board_id.attr,
	&dev_attr_hca_type.attr,
	&dev_attr_hw_rev.attr,
	NULL,
};

const struct attribute_group mlx5_ib_sysfs_group = { .attrs = mlx5_ib_attrs };
