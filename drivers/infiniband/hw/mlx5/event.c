// SPDX-License-Identifier: GPL-2.0
/* Routing firmware's events about queues to the objects that own those, and a fence to the core. */
#include "user/user.h"

static const struct {
	enum mlx5_queue_event_type from;
	enum ib_event_type to;
} translations[] = {
	{ MLX5_QUEUE_ESTABLISHED, IB_EVENT_COMM_EST },
	{ MLX5_QUEUE_CQ_ERROR, IB_EVENT_CQ_ERR },
	{ MLX5_QUEUE_FATAL, IB_EVENT_QP_FATAL },
	{ MLX5_QUEUE_INVALID_REQUEST, IB_EVENT_QP_REQ_ERR },
	{ MLX5_QUEUE_ACCESS_ERROR, IB_EVENT_QP_ACCESS_ERR },
	{ MLX5_QUEUE_SRQ_FATAL, IB_EVENT_SRQ_ERR },
	{ MLX5_QUEUE_LAST_WQE, IB_EVENT_QP_LAST_WQE_REACHED },
	{ MLX5_QUEUE_SRQ_LIMIT, IB_EVENT_SRQ_LIMIT_REACHED },
};

static void translate(struct ib_object *object, enum mlx5_queue_event_type type)
{
	/* Userspace takes the type to say what the event is about, so a work queue has its own. */
	if (object->kind == IB_OBJ_WQ) {
		if (type == MLX5_QUEUE_FATAL)
			ib_object_event(object, IB_EVENT_WQ_FATAL);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(translations); i++)
		if (translations[i].from == type)
			ib_object_event(object, translations[i].to);
}

static int queue_event(struct notifier_block *nb, unsigned long type, void *data)
{
	struct mlx5_ib_dev *dev = container_of(nb, struct mlx5_ib_dev, queue_nb);
	const struct mlx5_queue_event *event = data;
	struct ib_object *object;

	if (event->kind == MLX5_KIND_PORT && dev->ibdev.attr.is_infiniband)
		mlx5_ib_subnet_event(dev, event->subtype);
	/* Interrupts are off. The lock keeps the object from going. */
	xa_lock(&dev->queues);
	object = xa_load(&dev->queues, mlx5_ib_queue_key(event->kind, event->number));
	if (event->kind == MLX5_KIND_PORT || (object && object->kind == MLX5_IB_OBJ_DEVX))
		mlx5_ib_devx_event(dev, object, event);
	else if (object)
		translate(object, event->type);
	xa_unlock(&dev->queues);
	return NOTIFY_OK;
}

/*
 * The number may have had another owner a moment ago, who may not have stopped
 * listening yet, and whose last events must not come to the new one.
 */
int mlx5_ib_listen(struct ib_object *object, enum mlx5_queue_kind kind, u32 number)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(object);
	unsigned long key = mlx5_ib_queue_key(kind, number);

	mlx5_queue_events_flush(dev->core);
	return xa_err(xa_store_irq(&dev->queues, key, object, GFP_KERNEL));
}

/* @object need not be listening. */
void mlx5_ib_unlisten(struct ib_object *object, enum mlx5_queue_kind kind, u32 number)
{
	xa_cmpxchg_irq(&mlx5_ib_dev_of(object)->queues, mlx5_ib_queue_key(kind, number), object,
		       NULL, 0);
}

static int fence_event(struct notifier_block *nb, unsigned long unused, void *data)
{
	struct mlx5_ib_dev *dev = container_of(nb, struct mlx5_ib_dev, fence_nb);

	if (mlx5_is_fenced(dev->core))
		ib_device_fenced(&dev->ibdev);
	return NOTIFY_OK;
}

/* If the function is fenced before this, the commands that follow fail the probe. */
int mlx5_ib_events_init(struct mlx5_ib_dev *dev)
{
	xa_init_flags(&dev->queues, XA_FLAGS_LOCK_IRQ | XA_FLAGS_ACCOUNT);
	spin_lock_init(&dev->devx_lock);
	INIT_LIST_HEAD(&dev->port_subscriptions);
	dev->queue_nb.notifier_call = queue_event;
	mlx5_queue_events_register(dev->core, &dev->queue_nb);
	dev->fence_nb.notifier_call = fence_event;
	mlx5_register_fence_notifier(&dev->fence_nb);
	return 0;
}

void mlx5_ib_events_exit(struct mlx5_ib_dev *dev)
{
	mlx5_unregister_fence_notifier(&dev->fence_nb);
	mlx5_queue_events_unregister(dev->core, &dev->queue_nb);
}
