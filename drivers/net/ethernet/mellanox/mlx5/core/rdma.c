// SPDX-License-Identifier: GPL-2.0
/* The auxiliary device through which an RDMA driver reaches a port or a LAG. */
#include <linux/cleanup.h>
#include <linux/idr.h>
#include <linux/slab.h>

#include "dev.h"

struct mlx5_rdma {
	struct mlx5_rdma_adev pub;

	struct mutex lock; /* protects what follows, and is held over notify() */
	struct mlx5_uplink uplink;
	mlx5_uplink_fn *notify;
	void *data;
};

static DEFINE_IDA(rdma_ids);

static void set_listener(struct mlx5_rdma *rdma, mlx5_uplink_fn *notify, void *data)
{
	guard(mutex)(&rdma->lock);
	rdma->notify = notify;
	rdma->data = data;
	if (notify)
		notify(data, &rdma->uplink);
}

/**
 * mlx5_rdma_attach() - switch RoCE on and start following the uplink
 * @pub: the device that the caller is probing
 * @notify: Called with the uplink's state before this returns, and whenever it
 *	may have changed. The calls do not overlap, and may sleep.
 * @data: for @notify
 *
 * Return: 0 or an error.
 */
int mlx5_rdma_attach(struct mlx5_rdma_adev *pub, mlx5_uplink_fn *notify, void *data)
{
	struct mlx5_rdma *rdma = container_of(pub, struct mlx5_rdma, pub);
	int err = mlx5_vport_set_roce(pub->dev, true);

	if (err)
		return err;
	err = pub->partner ? mlx5_vport_set_roce(pub->partner, true) : 0;
	if (err) {
		mlx5_vport_set_roce(pub->dev, false);
		return err;
	}
	set_listener(rdma, notify, data);
	return 0;
}
EXPORT_SYMBOL_GPL(mlx5_rdma_attach);

/**
 * mlx5_rdma_detach() - undo mlx5_rdma_attach()
 * @pub: the device
 *
 * When this returns, no notification is running or will run.
 */
void mlx5_rdma_detach(struct mlx5_rdma_adev *pub)
{
	struct mlx5_rdma *rdma = container_of(pub, struct mlx5_rdma, pub);

	set_listener(rdma, NULL, NULL);
	if (pub->partner)
		mlx5_vport_set_roce(pub->partner, false);
	mlx5_vport_set_roce(pub->dev, false);
}
EXPORT_SYMBOL_GPL(mlx5_rdma_detach);

void mlx5_rdma_update(struct mlx5_rdma *rdma, const struct mlx5_uplink *uplink)
{
	guard(mutex)(&rdma->lock);
	rdma->uplink = *uplink;
	if (rdma->notify)
		rdma->notify(rdma->data, uplink);
}

static void rdma_release(struct device *device)
{
	ida_free(&rdma_ids, to_auxiliary_dev(device)->id);
	kfree(container_of(device, struct mlx5_rdma, pub.adev.dev));
}

/* Returns NULL if memory is short. A driver that is loaded binds before this returns. */
struct mlx5_rdma *mlx5_rdma_add(struct mlx5_core_dev *dev, struct mlx5_core_dev *partner,
				const struct mlx5_uplink *uplink)
{
	struct mlx5_rdma *rdma = kzalloc(sizeof(*rdma), GFP_KERNEL);
	int id = rdma ? ida_alloc(&rdma_ids, GFP_KERNEL) : -ENOMEM;
	struct auxiliary_device *adev;

	if (id < 0) {
		kfree(rdma);
		return NULL;
	}
	rdma->pub.dev = dev;
	rdma->pub.info = &dev->info;
	rdma->pub.bonded = partner;
	rdma->pub.partner = partner;
	rdma->uplink = *uplink;
	mutex_init(&rdma->lock);

	adev = &rdma->pub.adev;
	adev->id = id;
	adev->name = "rdma";
	adev->dev.parent = mlx5_device(dev);
	adev->dev.release = rdma_release;
	if (auxiliary_device_init(adev)) {
		rdma_release(&adev->dev);
		return NULL;
	}
	if (auxiliary_device_add(adev)) {
		auxiliary_device_uninit(adev);
		return NULL;
	}
	return rdma;
}

void mlx5_rdma_del(struct mlx5_rdma *rdma)
{
	auxiliary_device_delete(&rdma->pub.adev);
	auxiliary_device_uninit(&rdma->pub.adev);
}
