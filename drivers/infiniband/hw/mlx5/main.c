// SPDX-License-Identifier: GPL-2.0
/* One RDMA device for each auxiliary device that mlx5_core offers: a function, or a bond. */
#include <linux/module.h>
#include <linux/stages.h>

#include "mr.h"
#include "settings.h"
#include "user/user.h"

static const struct ib_device_ops mlx5_ib_ops = {
	.set_gid = mlx5_ib_set_gid,
	.clear_gid = mlx5_ib_clear_gid,
};

static void ports_changed(void *data, const struct mlx5_uplink *ports)
{
	struct mlx5_ib_dev *dev = data;

	for (u32 i = 0; i < dev->ibdev.num_ports; i++)
		dev->ports[i] = (struct ib_port_status){
			.active = ports[i].up,
			.speed_mbps = ports[i].speed_mbps,
			.link_mbps = ports[i].link_mbps,
			.lanes = ports[i].lanes,
			.mtu = ports[i].mtu,
			.netdev = ports[i].netdev,
		};
	ib_update_ports(&dev->ibdev, dev->ports);
}

static int attach(struct mlx5_ib_dev *dev)
{
	return mlx5_rdma_attach(dev->rdma, ports_changed, dev);
}

static void detach(struct mlx5_ib_dev *dev)
{
	mlx5_rdma_detach(dev->rdma);
}

static int publish(struct mlx5_ib_dev *dev)
{
	const struct mlx5_rdma_adev *rdma = dev->rdma;

	BUILD_BUG_ON(MLX5_MAX_LAG_PORTS > IB_MAX_BOND_MEMBERS);
	for (u32 i = 0; i < rdma->num_members; i++) {
		dev->ibdev.functions[i] = mlx5_ib_settings_of(&rdma->functions[i]);
		if (!dev->ibdev.functions[i])
			return -ENOMEM;
	}
	return ib_device_register(&dev->ibdev, rdma->num_members > 1 ? "mlx5_bond_" : "mlx5_");
}

static void withdraw(struct mlx5_ib_dev *dev)
{
	ib_device_unregister(&dev->ibdev);
}

static const struct {
	int (*start)(struct mlx5_ib_dev *dev);
	void (*stop)(struct mlx5_ib_dev *dev);
} stages[] = {
	{ mlx5_ib_clock_init, mlx5_ib_clock_exit },
	{ mlx5_ib_events_init, mlx5_ib_events_exit },
	{ attach, detach },
	{ mlx5_ib_resources_init, mlx5_ib_resources_exit },
	{ mlx5_ib_counters_init, mlx5_ib_counters_exit },
	{ mlx5_ib_umr_init, mlx5_ib_umr_exit },
	{ publish, withdraw },
};

static int mlx5_ib_probe(struct auxiliary_device *adev, const struct auxiliary_device_id *id)
{
	struct mlx5_rdma_adev *rdma = container_of(adev, struct mlx5_rdma_adev, adev);
	struct mlx5_ib_dev *dev;
	struct ib_device *ibdev = ib_device_alloc(struct_size(dev, ports, rdma->num_ports),
						  adev->dev.parent, rdma->num_ports);
	int err;

	BUILD_BUG_ON(offsetof(struct mlx5_ib_dev, ibdev));
	if (!ibdev)
		return -ENOMEM;
	dev = to_mlx5_ib(ibdev);
	dev->core = rdma->dev;
	dev->info = rdma->info;
	dev->rdma = rdma;
	spin_lock_init(&dev->lag_lock);
	mutex_init(&dev->loopback_lock);
	mlx5_ib_describe(dev);
	mlx5_ib_describe_gids(rdma->info, &ibdev->attr);
	ibdev->dma_device = &rdma->info->pdev->dev;
	ibdev->num_representors = rdma->num_ports - 1;
	ibdev->ops = &mlx5_ib_ops;
	ibdev->verbs = &mlx5_ib_verbs;
	ibdev->uverbs = &mlx5_ib_uverbs;
	ibdev->driver_group = &mlx5_ib_sysfs_group;

	err = stages_start(stages, dev);
	if (err) {
		ib_put_device(ibdev);
		return err;
	}
	auxiliary_set_drvdata(adev, dev);
	return 0;
}

static void mlx5_ib_remove(struct auxiliary_device *adev)
{
	struct mlx5_ib_dev *dev = auxiliary_get_drvdata(adev);

	stages_stop(stages, dev);
	ib_put_device(&dev->ibdev);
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

static int __init mlx5_ib_init(void)
{
	int err;

	mlx5_ib_settings_init();
	err = auxiliary_driver_register(&mlx5_ib_driver);
	if (err)
		mlx5_ib_settings_exit();
	return err;
}
module_init(mlx5_ib_init);

static void __exit mlx5_ib_exit(void)
{
	auxiliary_driver_unregister(&mlx5_ib_driver);
	mlx5_ib_settings_exit();
}
module_exit(mlx5_ib_exit);

MODULE_DESCRIPTION("ConnectX RDMA driver");
MODULE_LICENSE("GPL");
