// SPDX-License-Identifier: GPL-2.0
/*
 * Asynchronous event files. Each gets every event of its device. When the
 * device goes, it gets DEVICE_FATAL, and reads after that fail with EIO.
 */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>

#include "event_queue.h"
#include "uverbs.h"

/* uverbs_device.event_lock protects @link, @queue and @ended. */
struct uverbs_event_file {
	struct uverbs_device *udev;
	struct list_head link;
	wait_queue_head_t wait;
	struct fasync_struct *fasync;
	bool ended;
	struct uverbs_event_queue queue;
};

static void deliver(struct uverbs_device *udev, const struct ib_event *event)
{
	struct ib_uverbs_async_event_desc desc = {
		.element = event->port,
		.event_type = event->type,
	};
	struct uverbs_event_file *ev;
	unsigned long flags;

	spin_lock_irqsave(&udev->event_lock, flags);
	list_for_each_entry(ev, &udev->event_files, link) {
		uverbs_event_queue_add(&ev->queue, &desc);
		ev->ended = event->type == IB_EVENT_DEVICE_FATAL;
		wake_up_interruptible(&ev->wait);
		kill_fasync(&ev->fasync, SIGIO, POLL_IN);
	}
	spin_unlock_irqrestore(&udev->event_lock, flags);
}

int uverbs_event_notify(struct notifier_block *nb, unsigned long type, void *data)
{
	deliver(container_of(nb, struct uverbs_device, event_nb), data);
	return NOTIFY_OK;
}

/* No other event and no new file can follow this. */
void uverbs_event_files_disconnect(struct uverbs_device *udev)
{
	deliver(udev, &(struct ib_event){ .type = IB_EVENT_DEVICE_FATAL });
}

static int take_event(struct uverbs_event_file *ev, struct ib_uverbs_async_event_desc *desc)
{
	int err = 0;

	spin_lock_irq(&ev->udev->event_lock);
	if (ev->queue.count) {
		*desc = ev->queue.events[0];
		uverbs_event_queue_delete(&ev->queue, 0);
	} else {
		err = ev->ended ? -EIO : -EAGAIN;
	}
	spin_unlock_irq(&ev->udev->event_lock);
	return err;
}

static ssize_t event_file_read(struct file *file, char __user *buf, size_t count, loff_t *pos)
{
	struct uverbs_event_file *ev = file->private_data;
	struct ib_uverbs_async_event_desc desc;
	int err;

	if (count < sizeof(desc))
		return -EINVAL;
	/* Try the buffer first, so that a bad one loses no event. */
	if (clear_user(buf, sizeof(desc)))
		return -EFAULT;

	if (file->f_flags & O_NONBLOCK)
		err = take_event(ev, &desc);
	else if (wait_event_interruptible(ev->wait, (err = take_event(ev, &desc)) != -EAGAIN))
		return -ERESTARTSYS;
	if (err)
		return err;
	return copy_to_user(buf, &desc, sizeof(desc)) ? -EFAULT : sizeof(desc);
}

static __poll_t event_file_poll(struct file *file, poll_table *table)
{
	struct uverbs_event_file *ev = file->private_data;
	__poll_t ready = 0;

	poll_wait(file, &ev->wait, table);
	spin_lock_irq(&ev->udev->event_lock);
	if (ev->queue.count)
		ready = EPOLLIN | EPOLLRDNORM;
	else if (ev->ended)
		ready = EPOLLERR;
	spin_unlock_irq(&ev->udev->event_lock);
	return ready;
}

static int event_file_fasync(int fd, struct file *file, int on)
{
	struct uverbs_event_file *ev = file->private_data;

	return fasync_helper(fd, file, on, &ev->fasync);
}

static int event_file_release(struct inode *inode, struct file *file)
{
	struct uverbs_event_file *ev = file->private_data;

	spin_lock_irq(&ev->udev->event_lock);
	list_del(&ev->link);
	spin_unlock_irq(&ev->udev->event_lock);
	put_device(&ev->udev->dev);
	kfree(ev);
	return 0;
}

static const struct file_operations event_file_fops = {
	.owner = THIS_MODULE,
	.read = event_file_read,
	.poll = event_file_poll,
	.fasync = event_file_fasync,
	.release = event_file_release,
};

/* Make a file and reserve its descriptor. uverbs_event_file_finish() must follow. */
int uverbs_event_file_prepare(struct uverbs_device *udev, struct uverbs_new_fd *new)
{
	struct uverbs_event_file *ev __free(kfree) = kzalloc(sizeof(*ev), GFP_KERNEL_ACCOUNT);

	if (!ev)
		return -ENOMEM;
	new->fd = get_unused_fd_flags(O_CLOEXEC);
	if (new->fd < 0)
		return new->fd;
	new->file = anon_inode_getfile("[infinibandevent]", &event_file_fops, ev, O_RDONLY);
	if (IS_ERR(new->file)) {
		put_unused_fd(new->fd);
		return PTR_ERR(new->file);
	}

	ev->udev = udev;
	get_device(&udev->dev);
	init_waitqueue_head(&ev->wait);
	spin_lock_irq(&udev->event_lock);
	list_add_tail(&no_free_ptr(ev)->link, &udev->event_files);
	spin_unlock_irq(&udev->event_lock);
	return 0;
}

/* Give the file to the process, or drop it if the call failed. Returns @err. */
int uverbs_event_file_finish(const struct uverbs_new_fd *new, int err)
{
	if (err) {
		put_unused_fd(new->fd);
		fput(new->file);
	} else {
		fd_install(new->fd, new->file);
	}
	return err;
}

int uverbs_method_alloc_event_file(struct uverbs_context *ctx, struct uverbs_call *call)
{
	const struct uverbs_arg *fd = uverbs_arg(call, UVERBS_ATTR_ASYNC_EVENT_ALLOC_FD_HANDLE);
	struct uverbs_new_fd new;
	int err = uverbs_event_file_prepare(ctx->udev, &new);

	return err ?: uverbs_event_file_finish(&new, uverbs_put_handle(fd, new.fd));
}
