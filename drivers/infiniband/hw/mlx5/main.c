// SPDX-License-Identifier: GPL-2.0
/* One RDMA device for each auxiliary device that mlx5_core offers: a port, or a LAG. */
#include <linux/module.h>
#include <rdma/ib_port.h>
#include <uapi/rdma/ib_user_verbs.h>

#include "mlx5_ib.h"

static const struct ib_device_ops mlx5_ib_ops = {
	.set_gid = mlx5_ib_set_gid,
	.clear_gid = mlx5_ib_clear_gid,
};

static void describe(const struct mlx5_info *info, struct ib_device_attr *attr)
{
	attr->node_guid = cpu_to_be64(info->node_guid);
	attr->sys_image_guid = cpu_to_be64(info->sys_image_guid);
	attr->fw_ver = (u64)info->fw_major << 32 | (u32)info->fw_minor << 16 | info->fw_subminor;
	snprintf(attr->fw_version, sizeof(attr->fw_version), "%u.%u.%04u", info->fw_major,
		 info->fw_minor, info->fw_subminor);
	attr->vendor_id = info->vendor_id;
	attr->vendor_part_id = info->pdev->device;
	attr->hw_ver = info->pdev->revision;
	attr->cap_flags = IB_UVERBS_DEVICE_PORT_ACTIVE_EVENT | IB_UVERBS_DEVICE_SYS_IMAGE_GUID;
}

static void uplink_changed(void *ibdev, const struct mlx5_uplink *uplink)
{
	struct ib_port_status status = {
		.active = uplink->up,
		.speed_mbps = uplink->speed_mbps,
		.link_mbps = uplink->link_mbps,
		.lanes = uplink->lanes,
		.mtu = uplink->mtu,
		.netdev = uplink->netdev,
	};

	ib_update_ports(ibdev, &status);
}

static int mlx5_ib_probe(struct auxiliary_device *adev, const struct auxiliary_device_id *id)
{
	struct mlx5_rdma_adev *rdma = container_of(adev, struct mlx5_rdma_adev, adev);
	struct ib_device *ibdev = ib_alloc_device(sizeof(struct mlx5_ib_dev), adev->dev.parent, 1);
	int err;

	BUILD_BUG_ON(offsetof(struct mlx5_ib_dev, ibdev));
	if (!ibdev)
		return -ENOMEM;
	to_mlx5_ib(ibdev)->core = rdma->dev;
	to_mlx5_ib(ibdev)->info = rdma->info;
	describe(rdma->info, &ibdev->attr);
	mlx5_ib_describe_gids(rdma->info, &ibdev->attr);
	ibdev->ops = &mlx5_ib_ops;
	ibdev->uverbs = &mlx5_ib_uverbs;
	ibdev->driver_group = &mlx5_ib_sysfs_group;

	err = mlx5_rdma_attach(rdma, uplink_changed, ibdev);
	if (err)
		goto put;
	err = ib_register_device(ibdev, rdma->bonded ? "mlx5_bond_" : "mlx5_");
	if (err)
		goto detach;
	auxiliary_set_drvdata(adev, ibdev);
	return 0;

detach:
	mlx5_rdma_detach(rdma);
put:
	ib_put_device(ibdev);
	return err;
}

static void mlx5_ib_remove(struct auxiliary_device *adev)
{
	struct ib_device *ibdev = auxiliary_get_drvdata(adev);

	ib_unregister_device(ibdev);
	mlx5_rdma_detach(container_of(adev, struct mlx5_rdma_adev, adev));
	ib_put_device(ibdev);
}

static const struct auxiliary_device_id mlx5_ib_ids[] = {
	{ .name = MLX5_RDMA_ADEV_NAME },
	{},
};
MODULE_DEVICE_TABLE(auxiliary, mlx5_ib_ids);

static struct auxiliary_driver mlx5_ib_driver = {
	.name = "rdma",
	.id_table = mlx5_ib_ids,
	.probe = mlx5_ib_probe,
	.remove = mlx5_ib_remove,
};
module_auxiliary_driver(mlx5_ib_driver);

MODULE_DESCRIPTION("ConnectX-6 Dx RDMA driver");
MODULE_LICENSE("GPL");
