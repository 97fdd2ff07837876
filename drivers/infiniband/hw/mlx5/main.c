// SPDX-License-Identifier: GPL-2.0
/* One RDMA device for each auxiliary device that mlx5_core offers: a function, or a bond. */
#include <linux/module.h>
#include <linux/stages.h>

#include "context.h"
#include "odp/paging.h"
#include "pacing.h"
#include "settings.h"
#include "user/user.h"

static const struct ib_device_ops mlx5_ib_roce_ops = {
	.set_gid = mlx5_ib_set_gid,
	.clear_gid = mlx5_ib_clear_gid,
};

static void ports_changed(void *data, const struct mlx5_uplink *ports)
{
	struct mlx5_ib_dev *dev = data;

	/* The core reads an InfiniBand port by itself. */
	if (dev->ibdev.attr.is_infiniband)
		return;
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
	{ mlx5_ib_uctxs_init, mlx5_ib_uctxs_exit },
	{ mlx5_ib_rates_init },
	{ mlx5_ib_paging_init, mlx5_ib_paging_exit },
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
	spin_lock_init(&dev->dm_lock);
	mutex_init(&dev->loopback_lock);
	ida_init(&dev->vars);
	mlx5_ib_describe(dev);
	if (mlx5_is_infiniband(rdma->info)) {
		mlx5_ib_describe_subnet(rdma->info, &ibdev->attr);
		ibdev->ops = &mlx5_ib_subnet_ops;
	} else {
		mlx5_ib_describe_gids(rdma->info, &ibdev->attr);
		ibdev->ops = &mlx5_ib_roce_ops;
	}
	ibdev->dma_device = &rdma->info->pdev->dev;
	ibdev->net_cookie = rdma->info->net_cookie;
	ibdev->num_representors = rdma->num_ports - 1;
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

struct workqueue_struct *mlx5_ib_wq;

/* Its work may wait for user memory for any time, and so holds nothing of a device. */
static int start_workqueue(void)
{
	mlx5_ib_wq = alloc_workqueue("mlx5_ib", WQ_UNBOUND | WQ_HIGHPRI, WQ_MAX_ACTIVE);
	return mlx5_ib_wq ? 0 : -ENOMEM;
}

static void stop_workqueue(void)
{
	destroy_workqueue(mlx5_ib_wq);
}

static int start_settings(void)
{
	mlx5_ib_settings_init();
	return 0;
}

static int register_driver(void)
{
	return auxiliary_driver_register(&mlx5_ib_driver);
}

static void unregister_driver(void)
{
	auxiliary_driver_unregister(&mlx5_ib_driver);
}

static const struct {
	int (*start)(void);
	void (*stop)(void);
} module_stages[] = {
	{ start_workqueue, stop_workqueue },
	{ start_settings, mlx5_ib_settings_exit },
	{ register_driver, unregister_driver },
};

static int __init mlx5_ib_init(void)
{
	return stages_start(module_stages);
}
module_init(mlx5_ib_init);

static void __exit mlx5_ib_exit(void)
{
	stages_stop(module_stages);
}
module_exit(mlx5_ib_exit);

MODULE_DESCRIPTION("ConnectX RDMA driver");
MODULE_LICENSE("GPL");
