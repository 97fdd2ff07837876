// SPDX-License-Identifier: GPL-2.0
/* Queries that do not wait: their answers are read from a channel. */
#include <linux/file.h>
#include <linux/slab.h>

#include "user/devx/devx.h"

/* Of the answers that a channel has unread or is still to get */
#define MAX_BYTES SZ_1M

/* What a process reads if its command got no answer */
#define STATUS_INTERNAL_ERROR 1

/* A context's commands take turns on one work item, so they hold up no other's. */
struct async_command {
	struct list_head link;
	struct mlx5_ib_channel *channel;
	struct mlx5_ib_devx_command *cmd;
	struct mlx5_ib_record *answer;
};

static void free_command(struct async_command *async)
{
	if (!async)
		return;
	if (async->answer)
		kvfree(async->answer->data);
	kfree(async->answer);
	kvfree(async->cmd);
	kfree(async);
}

DEFINE_FREE(async_command, struct async_command *, free_command(_T))

static struct async_command *take_next(struct mlx5_ib_context *context)
{
	struct async_command *async;

	guard(spinlock_irq)(&mlx5_ib_dev_of(&context->base.object)->devx_lock);
	async = list_first_entry_or_null(&context->async_commands, typeof(*async), link);
	if (async)
		list_del(&async->link);
	return async;
}

void mlx5_ib_devx_run_async(struct work_struct *work)
{
	struct mlx5_ib_context *context = container_of(work, struct mlx5_ib_context, async_work);
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&context->base.object);
	struct async_command *async;

	while ((async = take_next(context))) {
		struct mlx5_ib_record *answer = no_free_ptr(async->answer);
		int err = -EIO;

		/* Nobody reads from a channel that is closed, or whose context is closing. */
		if (READ_ONCE(async->channel->context))
			err = mlx5_ib_devx_execute(dev, async->cmd, answer->data, answer->size);
		if (err && err != -EREMOTEIO)
			mlx5_set(nop_out, answer->data, status, STATUS_INTERNAL_ERROR);
		scoped_guard(spinlock_irq, &dev->devx_lock)
			mlx5_ib_channel_add(async->channel, answer);
		mlx5_ib_channel_put(async->channel);
		free_command(async);
		cond_resched();
	}
}

static struct async_command *read_request(struct uverbs_context *ctx,
					  const struct uverbs_call *call)
{
	u64 size = uverbs_value(call, MLX5_IB_ATTR_DEVX_OBJ_QUERY_ASYNC_OUT_LEN);
	struct async_command *async __free(async_command) = kzalloc(sizeof(*async),
								    GFP_KERNEL_ACCOUNT);
	struct ib_object *object;

	if (!async)
		return ERR_PTR(-ENOMEM);
	if (size < MLX5_IB_DEVX_HEADER || size > U16_MAX)
		return ERR_PTR(-EINVAL);
	async->answer = kzalloc(sizeof(*async->answer), GFP_KERNEL_ACCOUNT);
	if (!async->answer)
		return ERR_PTR(-ENOMEM);
	async->answer->id = uverbs_value(call, MLX5_IB_ATTR_DEVX_OBJ_QUERY_ASYNC_WR_ID);
	async->answer->size = size;
	async->answer->data = kvzalloc(size, GFP_KERNEL_ACCOUNT);
	if (!async->answer->data)
		return ERR_PTR(-ENOMEM);

	async->cmd = mlx5_ib_devx_read(ctx,
				       uverbs_arg(call, MLX5_IB_ATTR_DEVX_OBJ_QUERY_ASYNC_CMD_IN),
				       MLX5_IB_DEVX_QUERY);
	if (IS_ERR(async->cmd))
		return ERR_CAST(no_free_ptr(async->cmd));
	/* The object may go before its turn. The uid then keeps the query from another's. */
	object = mlx5_ib_devx_target(ctx,
				     uverbs_value(call, MLX5_IB_ATTR_DEVX_OBJ_QUERY_ASYNC_HANDLE),
				     async->cmd);
	if (IS_ERR(object))
		return ERR_CAST(object);
	ib_object_put(object);
	return no_free_ptr(async);
}

static int query_async(struct uverbs_context *ctx, struct uverbs_call *call)
{
	struct file *file __free(fput) =
		mlx5_ib_channel_file(ctx, uverbs_value(call, MLX5_IB_ATTR_DEVX_OBJ_QUERY_ASYNC_FD),
				     true);
	struct mlx5_ib_context *context = mlx5_ib_context_of(ctx);
	struct async_command *async = file ? read_request(ctx, call) : ERR_PTR(-EBADF);
	bool has_room;

	if (IS_ERR(async))
		return PTR_ERR(async);
	async->channel = file->private_data;
	scoped_guard(spinlock_irq, &async->channel->dev->devx_lock) {
		has_room = async->channel->used + async->answer->size <= MAX_BYTES;
		if (has_room) {
			async->channel->used += async->answer->size;
			kref_get(&async->channel->refs);
			list_add_tail(&async->link, &context->async_commands);
		}
	}
	if (!has_room) {
		free_command(async);
		return -EAGAIN;
	}
	queue_work(mlx5_ib_wq, &context->async_work);
	return 0;
}

static int create_channel(struct uverbs_context *ctx, struct uverbs_call *call)
{
	return mlx5_ib_channel_create(ctx, call, MLX5_IB_ATTR_DEVX_ASYNC_CMD_FD_ALLOC_HANDLE,
				      MLX5_IB_CHANNEL_COMMANDS);
}

const struct uverbs_method mlx5_ib_devx_async_methods[] = {
	{
		.object = MLX5_IB_OBJECT_DEVX_OBJ,
		.id = MLX5_IB_METHOD_DEVX_OBJ_ASYNC_QUERY,
		.run = query_async,
		.attrs = {
			{ MLX5_IB_ATTR_DEVX_OBJ_QUERY_ASYNC_HANDLE, UVERBS_HANDLE },
			{ MLX5_IB_ATTR_DEVX_OBJ_QUERY_ASYNC_CMD_IN, UVERBS_IN,
			  MLX5_IB_DEVX_HEADER },
			{ MLX5_IB_ATTR_DEVX_OBJ_QUERY_ASYNC_FD, UVERBS_HANDLE },
			{ MLX5_IB_ATTR_DEVX_OBJ_QUERY_ASYNC_WR_ID, UVERBS_U64 },
			{ MLX5_IB_ATTR_DEVX_OBJ_QUERY_ASYNC_OUT_LEN, UVERBS_U64 },
		},
	},
	{
		.object = MLX5_IB_OBJECT_DEVX_ASYNC_CMD_FD,
		.id = MLX5_IB_METHOD_DEVX_ASYNC_CMD_FD_ALLOC,
		.run = create_channel,
		.attrs = { { MLX5_IB_ATTR_DEVX_ASYNC_CMD_FD_ALLOC_HANDLE, UVERBS_HANDLE } },
	},
	{},
};
