// SPDX-License-Identifier: GPL-2.0
/* One RDMA device for each auxiliary device that mlx5_core offers: a port, or a LAG. */
#include <linux/module.h>
#include <rdma/ib_port.h>

#include "mlx5_ib.h"

static const struct ib_device_ops mlx5_ib_ops = {
	.set_gid = mlx5_ib_set_gid,
	.clear_gid = mlx5_ib_clear_gid,
};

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

static int attach(struct mlx5_ib_dev *dev)
{
	return mlx5_rdma_attach(dev->rdma, uplink_changed, &dev->ibdev);
}

static void detach(struct mlx5_ib_dev *dev)
{
	mlx5_rdma_detach(dev->rdma);
}

static int publish(struct mlx5_ib_dev *dev)
{
	return ib_register_device(&dev->ibdev, dev->rdma->bonded ? "mlx5_bond_" : "mlx5_");
}

static void withdraw(struct mlx5_ib_dev *dev)
{
	ib_unregister_device(&dev->ibdev);
}

/* Walked backwards both when a stage fails and when the device goes */
static const struct {
	int (*init)(struct mlx5_ib_dev *dev);
	void (*exit)(struct mlx5_ib_dev *dev);
} stages[] = {
	{ mlx5_ib_clock_init, mlx5_ib_clock_exit },
	{ mlx5_ib_events_init, mlx5_ib_events_exit },
	{ attach, detach },
	{ mlx5_ib_placeholders_init, mlx5_ib_placeholders_exit },
	{ mlx5_ib_editor_init, mlx5_ib_editor_exit },
	{ mlx5_ib_counters_init, mlx5_ib_counters_exit },
	{ publish, withdraw },
};

static void unwind(struct mlx5_ib_dev *dev, size_t done)
{
	while (done--)
		stages[done].exit(dev);
	ib_put_device(&dev->ibdev);
}

static int mlx5_ib_probe(struct auxiliary_device *adev, const struct auxiliary_device_id *id)
{
	struct mlx5_rdma_adev *rdma = container_of(adev, struct mlx5_rdma_adev, adev);
	struct ib_device *ibdev = ib_alloc_device(sizeof(struct mlx5_ib_dev), adev->dev.parent, 1);
	struct mlx5_ib_dev *dev;

	BUILD_BUG_ON(offsetof(struct mlx5_ib_dev, ibdev));
	if (!ibdev)
		return -ENOMEM;
	dev = to_mlx5_ib(ibdev);
	dev->core = rdma->dev;
	dev->info = rdma->info;
	dev->rdma = rdma;
	spin_lock_init(&dev->lag_lock);
	mlx5_ib_describe(rdma->info, &ibdev->attr);
	mlx5_ib_describe_gids(rdma->info, &ibdev->attr);
	ibdev->ops = &mlx5_ib_ops;
	ibdev->uverbs = &mlx5_ib_uverbs;
	ibdev->driver_group = &mlx5_ib_sysfs_group;

	for (size_t i = 0; i < ARRAY_SIZE(stages); i++) {
		int err = stages[i].init(dev);

		if (err) {
			unwind(dev, i);
			return err;
		}
	}
	auxiliary_set_drvdata(adev, dev);
	return 0;
}

static void mlx5_ib_remove(struct auxiliary_device *adev)
{
	unwind(auxiliary_get_drvdata(adev), ARRAY_SIZE(stages));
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
