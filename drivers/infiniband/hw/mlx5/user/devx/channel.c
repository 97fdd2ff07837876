// SPDX-License-Identifier: GPL-2.0
/* The files of DEVX. Each read gives one record, and fails with EIO once the context has gone. */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/poll.h>
#include <linux/slab.h>

#include "user/devx/devx.h"

/* The caller holds the lock, and has counted the record's data in @channel->used. */
void mlx5_ib_channel_add(struct mlx5_ib_channel *channel, struct mlx5_ib_record *record)
{
	lockdep_assert_held(&channel->dev->devx_lock);
	list_add_tail(&record->link, &channel->records);
	wake_up_interruptible(&channel->wait);
}

/* Move the next record to @taken, if it fits in @room bytes. */
static int take_record(struct mlx5_ib_channel *channel, size_t room, struct mlx5_ib_record *taken)
{
	struct mlx5_ib_record *record;

	guard(spinlock_irq)(&channel->dev->devx_lock);
	if (!channel->context)
		return -EIO;
	if (channel->has_overflowed) {
		channel->has_overflowed = false;
		return -EOVERFLOW;
	}
	record = list_first_entry_or_null(&channel->records, typeof(*record), link);
	if (!record)
		return -EAGAIN;
	if (room < sizeof(record->id) + record->size)
		return channel->type == MLX5_IB_CHANNEL_COMMANDS ? -ENOSPC : -EINVAL;

	list_del_init(&record->link);
	channel->used -= record->size;
	*taken = *record;
	if (record->data)
		kfree(record);
	return 0;
}

static int await_record(struct mlx5_ib_channel *channel, size_t room, struct mlx5_ib_record *taken)
{
	int err, interrupted;

	interrupted = wait_event_interruptible(channel->wait,
					       (err = take_record(channel, room, taken)) !=
						       -EAGAIN);
	return interrupted ?: err;
}

static ssize_t channel_read(struct file *file, char __user *buf, size_t count, loff_t *pos)
{
	struct mlx5_ib_channel *channel = file->private_data;
	struct mlx5_ib_record record;
	bool failed;
	int err;

	if (file->f_flags & O_NONBLOCK)
		err = take_record(channel, count, &record);
	else
		err = await_record(channel, count, &record);
	if (err)
		return err;
	failed = copy_to_user(buf, &record.id, sizeof(record.id)) ||
		 copy_to_user(buf + sizeof(record.id), record.data, record.size);
	kvfree(record.data);
	return failed ? -EFAULT : sizeof(record.id) + record.size;
}

static __poll_t channel_poll(struct file *file, poll_table *table)
{
	struct mlx5_ib_channel *channel = file->private_data;

	poll_wait(file, &channel->wait, table);
	guard(spinlock_irq)(&channel->dev->devx_lock);
	if (!channel->context)
		return EPOLLIN | EPOLLRDNORM | EPOLLRDHUP;
	return channel->has_overflowed || !list_empty(&channel->records) ? EPOLLIN | EPOLLRDNORM :
									   0;
}

static void disconnect(struct mlx5_ib_channel *channel)
{
	lockdep_assert_held(&channel->dev->devx_lock);
	mlx5_ib_unsubscribe_channel(channel);
	list_del_init(&channel->link);
	WRITE_ONCE(channel->context, NULL);
	wake_up_interruptible(&channel->wait);
}

static void release(struct kref *refs)
{
	struct mlx5_ib_channel *channel = container_of(refs, struct mlx5_ib_channel, refs);
	struct mlx5_ib_record *record, *next;

	list_for_each_entry_safe(record, next, &channel->records, link) {
		kvfree(record->data);
		kfree(record);
	}
	ib_put_device(&channel->dev->ibdev);
	kfree(channel);
}

void mlx5_ib_channel_put(struct mlx5_ib_channel *channel)
{
	kref_put(&channel->refs, release);
}

static int channel_release(struct inode *inode, struct file *file)
{
	struct mlx5_ib_channel *channel = file->private_data;

	scoped_guard(spinlock_irq, &channel->dev->devx_lock)
		disconnect(channel);
	mlx5_ib_channel_put(channel);
	return 0;
}

static const struct file_operations channel_fops = {
	.owner = THIS_MODULE,
	.read = channel_read,
	.poll = channel_poll,
	.release = channel_release,
};

/* The context's objects have gone. Its uid can go to another once this returns. */
void mlx5_ib_devx_close(struct mlx5_ib_context *context)
{
	struct mlx5_ib_channel *channel, *next;

	scoped_guard(spinlock_irq, &mlx5_ib_dev_of(&context->base.object)->devx_lock)
		list_for_each_entry_safe(channel, next, &context->channels, link)
			disconnect(channel);
	flush_work(&context->async_work);
}

static struct file *create_file(struct mlx5_ib_context *context, enum mlx5_ib_channel_type type)
{
	struct mlx5_ib_channel *channel __free(kfree) = kzalloc(sizeof(*channel),
								GFP_KERNEL_ACCOUNT);
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&context->base.object);
	struct file *file;

	if (!channel)
		return ERR_PTR(-ENOMEM);
	file = anon_inode_getfile("[devx]", &channel_fops, channel, O_RDONLY);
	if (IS_ERR(file))
		return file;
	kref_init(&channel->refs);
	channel->dev = dev;
	ib_hold_device(&dev->ibdev);
	channel->type = type;
	channel->context = context;
	init_waitqueue_head(&channel->wait);
	INIT_LIST_HEAD(&channel->records);
	INIT_LIST_HEAD(&channel->subscriptions);
	guard(spinlock_irq)(&dev->devx_lock);
	list_add(&no_free_ptr(channel)->link, &context->channels);
	return file;
}

/* A whole method, which answers with the descriptor in attribute @fd_id */
int mlx5_ib_channel_create(struct uverbs_context *ctx, const struct uverbs_call *call, u16 fd_id,
			   enum mlx5_ib_channel_type type)
{
	CLASS(get_unused_fd, fd)(O_CLOEXEC);
	struct file *file;

	if (fd < 0)
		return fd;
	if (uverbs_put_handle(call, fd_id, fd))
		return -EFAULT;
	file = create_file(mlx5_ib_context_of(ctx), type);
	if (IS_ERR(file))
		return PTR_ERR(file);
	fd_install(take_fd(fd), file);
	return 0;
}

/* One of the context's channels, for fput(); or NULL */
struct file *mlx5_ib_channel_file(struct uverbs_context *ctx, u64 fd, bool for_commands)
{
	struct file *file __free(fput) = fd > INT_MAX ? NULL : fget(fd);
	const struct mlx5_ib_channel *channel;
	bool is_for_commands;

	if (!file || file->f_op != &channel_fops)
		return NULL;
	channel = file->private_data;
	if (READ_ONCE(channel->context) != mlx5_ib_context_of(ctx))
		return NULL;
	is_for_commands = channel->type == MLX5_IB_CHANNEL_COMMANDS;
	if (is_for_commands != for_commands)
		return NULL;
	return no_free_ptr(file);
}
