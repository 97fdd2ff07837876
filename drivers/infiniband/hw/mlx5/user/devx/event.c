// SPDX-License-Identifier: GPL-2.0
/* Subscriptions to firmware's events: those of a DEVX object, and the port's. */
#include <linux/eventfd.h>
#include <linux/file.h>
#include <linux/slab.h>

#include "user/devx/devx.h"

#define MAX_TYPES 16

/* Each event visits all of its object's subscriptions with interrupts off. */
#define MAX_PER_OBJECT 64
#define MAX_PER_CONTEXT_TO_PORT 16

/* A channel holds so many unread events, and a few more for each subscription. */
#define QUEUED_EVENTS 1024
#define QUEUED_PER_SUBSCRIPTION 4

#define EVENT(name) BIT(MLX5_QUEUE_##name)
#define OBJECT_EVENTS                                                                        \
	(EVENT(COMPLETION) | EVENT(PATH_MIGRATED) | EVENT(ESTABLISHED) | EVENT(DRAINED) |    \
	 EVENT(CQ_ERROR) | EVENT(FATAL) | EVENT(MIGRATION_FAILED) | EVENT(INVALID_REQUEST) | \
	 EVENT(ACCESS_ERROR) | EVENT(SRQ_FATAL) | EVENT(LAST_WQE) | EVENT(SRQ_LIMIT) |       \
	 EVENT(DCT_DRAINED) | EVENT(DCT_BAD_KEY))

/* Where a completion's EQE has the CQ's number */
#define EQE_CQ_WORD 14

/* @cookie is its record, on a channel that carries no data. Its id is the cookie. */
struct subscription {
	struct list_head by_source;
	struct list_head by_channel;
	struct mlx5_ib_channel *channel;
	u32 types;
	struct eventfd_ctx *eventfd;
	struct mlx5_ib_record cookie;
};

static void queue_with_data(struct subscription *sub, const void *eqe)
{
	struct mlx5_ib_channel *channel = sub->channel;
	size_t most = QUEUED_EVENTS + (size_t)QUEUED_PER_SUBSCRIPTION * channel->num_subscriptions;
	const gfp_t gfp = GFP_ATOMIC | __GFP_NOWARN;
	struct mlx5_ib_record *record = NULL;

	if (channel->used < most * MLX5_EQE_SIZE)
		record = kmalloc(sizeof(*record), gfp);
	if (record)
		*record = (struct mlx5_ib_record){ .id = sub->cookie.id,
						   .size = MLX5_EQE_SIZE,
						   .data = kmemdup(eqe, MLX5_EQE_SIZE, gfp) };
	if (record && record->data) {
		channel->used += record->size;
		mlx5_ib_channel_add(channel, record);
		return;
	}
	kfree(record);
	channel->has_overflowed = true;
	wake_up_interruptible(&channel->wait);
}

/* @object is a DEVX object, or NULL for the port. Interrupts are off. */
void mlx5_ib_devx_event(struct mlx5_ib_dev *dev, struct ib_object *object,
			const struct mlx5_queue_event *event)
{
	struct list_head *source = &dev->port_subscriptions;
	struct subscription *sub;

	if (object)
		source = &container_of(object, struct mlx5_ib_devx, object)->subscriptions;
	guard(spinlock)(&dev->devx_lock);
	list_for_each_entry(sub, source, by_source) {
		if (!(sub->types & BIT(event->type)))
			continue;
		if (sub->eventfd)
			eventfd_signal(sub->eventfd);
		else if (sub->channel->type == MLX5_IB_CHANNEL_EVENTS)
			queue_with_data(sub, event->eqe);
		else if (list_empty(&sub->cookie.link))
			mlx5_ib_channel_add(sub->channel, &sub->cookie);
	}
}

static void completed(struct mlx5_cq_listener *listener)
{
	struct mlx5_ib_devx *devx = container_of(listener, struct mlx5_ib_devx, cq);
	__be32 eqe[MLX5_EQE_SIZE / sizeof(__be32)] = { [EQE_CQ_WORD] =
							       cpu_to_be32(listener->number) };
	struct mlx5_queue_event event = { .type = MLX5_QUEUE_COMPLETION,
					  .kind = MLX5_KIND_CQ,
					  .number = listener->number,
					  .eqe = eqe };

	mlx5_ib_devx_event(mlx5_ib_dev_of(&devx->object), &devx->object, &event);
}

/* What firmware's events call the object, or -ENOENT if it has none */
static int kind_of(const struct mlx5_ib_devx *devx)
{
	switch (devx->undo.opcode) {
	case MLX5_CMD_OP_DESTROY_QP:
		return MLX5_KIND_QP;
	case MLX5_CMD_OP_DESTROY_RQ:
		return MLX5_KIND_RQ;
	case MLX5_CMD_OP_DESTROY_SQ:
		return MLX5_KIND_SQ;
	case MLX5_CMD_OP_DESTROY_CQ:
		return MLX5_KIND_CQ;
	case MLX5_CMD_OP_DESTROY_RMP:
	case MLX5_CMD_OP_DESTROY_XRC_SRQ:
	case MLX5_CMD_OP_DESTROY_XRQ:
		return MLX5_KIND_SRQ;
	case MLX5_CMD_OP_DESTROY_DCT:
		return MLX5_KIND_DCT;
	default:
		return -ENOENT;
	}
}

/* Have an object's events come to mlx5_ib_devx_event(). */
static int start_listening(struct mlx5_ib_devx *devx)
{
	int kind = kind_of(devx), err;

	if (kind < 0)
		return ib_refuse(devx->object.ibdev, -EINVAL, "such an object has no events");
	err = mlx5_ib_listen(&devx->object, kind, devx->fw.number);
	if (err || kind != MLX5_KIND_CQ)
		return err;
	return mlx5_cq_listen(mlx5_ib_dev_of(&devx->object)->core, &devx->cq);
}

static void unsubscribe(struct subscription *sub)
{
	list_del(&sub->by_source);
	list_del(&sub->by_channel);
	list_del(&sub->cookie.link);
	sub->channel->num_subscriptions--;
	if (sub->eventfd)
		eventfd_ctx_put(sub->eventfd);
	kfree(sub);
}

void mlx5_ib_unsubscribe_channel(struct mlx5_ib_channel *channel)
{
	struct subscription *sub, *next;

	lockdep_assert_held(&channel->dev->devx_lock);
	list_for_each_entry_safe(sub, next, &channel->subscriptions, by_channel)
		unsubscribe(sub);
}

/* Most objects never have a subscriber, so they start to listen only with the first. */
void mlx5_ib_devx_events_init(struct mlx5_ib_devx *devx)
{
	devx->cq.number = devx->fw.number;
	devx->cq.completed = completed;
}

void mlx5_ib_devx_events_exit(struct mlx5_ib_devx *devx)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&devx->object);
	struct subscription *sub, *next;
	int kind = kind_of(devx);

	if (kind < 0)
		return;
	mlx5_ib_unlisten(&devx->object, kind, devx->fw.number);
	if (kind == MLX5_KIND_CQ)
		mlx5_cq_unlisten(dev->core, &devx->cq);
	guard(spinlock_irq)(&dev->devx_lock);
	list_for_each_entry_safe(sub, next, &devx->subscriptions, by_source)
		unsubscribe(sub);
}

static int read_types(const struct uverbs_call *call, u32 allowed, u32 *types)
{
	const struct uverbs_arg *arg = uverbs_arg(call,
						  MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_TYPE_NUM_LIST);
	u16 list[MAX_TYPES];
	int err = uverbs_copy_in(list, sizeof(list), arg);

	for (u32 i = 0; i < arg->len / sizeof(*list) && !err; i++) {
		if (list[i] >= BITS_PER_TYPE(allowed) || !(allowed & BIT(list[i])))
			return -EINVAL;
		*types |= BIT(list[i]);
	}
	return err;
}

static bool has_room(struct list_head *source, const struct mlx5_ib_channel *channel, u32 most)
{
	const struct subscription *sub;

	list_for_each_entry(sub, source, by_source)
		if (sub->channel->context == channel->context && !--most)
			return false;
	return true;
}

/* @devx is NULL for the port. */
static int add_subscription(struct mlx5_ib_channel *channel, struct mlx5_ib_devx *devx,
			    const struct uverbs_call *call)
{
	struct list_head *source = devx ? &devx->subscriptions : &channel->dev->port_subscriptions;
	u64 eventfd = uverbs_handle(call, MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_FD_NUM);
	struct subscription *sub __free(kfree) = kzalloc(sizeof(*sub), GFP_KERNEL_ACCOUNT);
	int err;

	if (!sub)
		return -ENOMEM;
	sub->channel = channel;
	sub->cookie.id = uverbs_value(call, MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_COOKIE);
	INIT_LIST_HEAD(&sub->cookie.link);
	err = read_types(call, devx ? OBJECT_EVENTS : EVENT(PORT_CHANGE), &sub->types);
	if (!err && devx)
		err = start_listening(devx);
	if (!err && eventfd != UVERBS_NONE) {
		sub->eventfd = eventfd_ctx_fdget(eventfd);
		err = PTR_ERR_OR_ZERO(sub->eventfd);
	}
	if (err)
		return err;

	guard(spinlock_irq)(&channel->dev->devx_lock);
	if (!has_room(source, channel, devx ? MAX_PER_OBJECT : MAX_PER_CONTEXT_TO_PORT)) {
		if (sub->eventfd)
			eventfd_ctx_put(sub->eventfd);
		return -ENOSPC;
	}
	channel->num_subscriptions++;
	list_add_tail(&sub->by_channel, &channel->subscriptions);
	list_add_tail(&no_free_ptr(sub)->by_source, source);
	return 0;
}

static int subscribe(struct uverbs_context *ctx, struct uverbs_call *call)
{
	struct file *file __free(fput) =
		mlx5_ib_channel_file(ctx,
				     uverbs_value(call,
						  MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_FD_HANDLE),
				     false);
	u64 handle = uverbs_handle(call, MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_OBJ_HANDLE);
	struct mlx5_ib_devx *devx;
	int err;

	if (!file)
		return -EBADF;
	if (!mlx5_ib_context_of(ctx)->uid)
		return -EINVAL;
	if (handle == UVERBS_NONE)
		return add_subscription(file->private_data, NULL, call);
	devx = uverbs_object_get(ctx, MLX5_IB_OBJ_DEVX, handle);
	if (IS_ERR(devx))
		return PTR_ERR(devx);
	err = add_subscription(file->private_data, devx, call);
	ib_object_put(&devx->object);
	return err;
}

static int create_channel(struct uverbs_context *ctx, struct uverbs_call *call)
{
	u32 flags = uverbs_value(call, MLX5_IB_ATTR_DEVX_ASYNC_EVENT_FD_ALLOC_FLAGS);

	if (flags & ~MLX5_IB_UAPI_DEVX_CR_EV_CH_FLAGS_OMIT_DATA)
		return -EINVAL;
	return mlx5_ib_channel_create(ctx, call, MLX5_IB_ATTR_DEVX_ASYNC_EVENT_FD_ALLOC_HANDLE,
				      flags ? MLX5_IB_CHANNEL_COOKIES : MLX5_IB_CHANNEL_EVENTS);
}

const struct uverbs_method mlx5_ib_devx_event_methods[] = {
	{
		.object = MLX5_IB_OBJECT_DEVX,
		.id = MLX5_IB_METHOD_DEVX_SUBSCRIBE_EVENT,
		.run = subscribe,
		.attrs = {
			{ MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_FD_HANDLE, UVERBS_HANDLE },
			{ MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_OBJ_HANDLE, UVERBS_HANDLE,
			  .optional = true },
			{ MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_TYPE_NUM_LIST, UVERBS_IN, sizeof(u16),
			  MAX_TYPES * sizeof(u16) },
			{ MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_COOKIE, UVERBS_U64, .optional = true },
			{ MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_FD_NUM, UVERBS_U32, .optional = true },
		},
	},
	{
		.object = MLX5_IB_OBJECT_DEVX_ASYNC_EVENT_FD,
		.id = MLX5_IB_METHOD_DEVX_ASYNC_EVENT_FD_ALLOC,
		.run = create_channel,
		.attrs = {
			{ MLX5_IB_ATTR_DEVX_ASYNC_EVENT_FD_ALLOC_HANDLE, UVERBS_HANDLE },
			{ MLX5_IB_ATTR_DEVX_ASYNC_EVENT_FD_ALLOC_FLAGS, UVERBS_FLAGS },
		},
	},
	{},
};
