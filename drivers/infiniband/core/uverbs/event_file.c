// SPDX-License-Identifier: GPL-2.0
/*
 * The files that events are read from: asynchronous event files and completion
 * channels. An object's events wait in its handle, and its file lists the
 * handles that have some. An asynchronous file also queues every event of its
 * device. When the device goes, that file gets DEVICE_FATAL, and then reads from
 * both types fail with EIO.
 */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/kref.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>

#include "event_queue.h"
#include "uverbs.h"

struct uverbs_event_file {
	struct kref refs; /* the open file, each source, and a context whose default it is */
	struct uverbs_device *udev;
	enum uverbs_file_type type;
	struct list_head link;
	wait_queue_head_t wait;
	struct fasync_struct *fasync;

	spinlock_t lock; /* protects the rest, and the counts in its sources */
	struct list_head sources;
	bool ended;
	struct uverbs_event_queue device[]; /* one, or none in a channel */
};

static void wake(struct uverbs_event_file *ev)
{
	wake_up_interruptible(&ev->wait);
	kill_fasync(&ev->fasync, SIGIO, POLL_IN);
}

static void broadcast(struct uverbs_device *udev, const struct ib_event *event)
{
	struct ib_uverbs_async_event_desc desc = {
		.element = event->port,
		.event_type = event->type,
	};
	bool fatal = event->type == IB_EVENT_DEVICE_FATAL;
	struct uverbs_event_file *ev;
	unsigned long flags;

	spin_lock_irqsave(&udev->event_lock, flags);
	list_for_each_entry(ev, &udev->event_files, link) {
		if (ev->type == UVERBS_CHANNEL && !fatal)
			continue;
		spin_lock(&ev->lock);
		if (ev->type == UVERBS_ASYNC_FILE)
			uverbs_event_queue_add(ev->device, &desc);
		ev->ended = fatal;
		spin_unlock(&ev->lock);
		wake(ev);
	}
	spin_unlock_irqrestore(&udev->event_lock, flags);
}

int uverbs_event_notify(struct notifier_block *nb, unsigned long type, void *data)
{
	broadcast(container_of(nb, struct uverbs_device, event_nb), data);
	return NOTIFY_OK;
}

/* No other event and no new file can follow this. */
void uverbs_event_files_disconnect(struct uverbs_device *udev)
{
	broadcast(udev, &(struct ib_event){ .type = IB_EVENT_DEVICE_FATAL });
}

/* An asynchronous event that is still unread is not added again. */
void uverbs_source_raise(struct uverbs_event_source *source, enum ib_event_type type)
{
	struct uverbs_event_file *ev = source->file;
	unsigned long flags;

	if (!ev)
		return;
	spin_lock_irqsave(&ev->lock, flags);
	if (!source->unread)
		list_add_tail(&source->link, &ev->sources);
	if (ev->type == UVERBS_CHANNEL)
		source->unread += source->unread < U32_MAX;
	else if (source->unread < sizeof(source->types) &&
		 !memchr(source->types, type, source->unread))
		source->types[source->unread++] = type;
	spin_unlock_irqrestore(&ev->lock, flags);
	wake(ev);
}

static bool has_device_event(const struct uverbs_event_file *ev)
{
	return ev->type == UVERBS_ASYNC_FILE && ev->device->count;
}

/* Sources take turns. */
static void take_from_source(struct uverbs_event_file *ev, struct ib_uverbs_async_event_desc *desc)
{
	struct uverbs_event_source *source = list_first_entry(&ev->sources, typeof(*source), link);

	*desc = (struct ib_uverbs_async_event_desc){
		.element = source->user_handle,
		.event_type = source->types[0],
	};
	memmove(source->types, source->types + 1, sizeof(source->types) - 1);
	source->read++;
	if (--source->unread)
		list_move_tail(&source->link, &ev->sources);
	else
		list_del(&source->link);
}

static int take_event(struct uverbs_event_file *ev, struct ib_uverbs_async_event_desc *desc)
{
	int err = 0;

	spin_lock_irq(&ev->lock);
	if (has_device_event(ev)) {
		*desc = ev->device->events[0];
		uverbs_event_queue_delete(ev->device, 0);
	} else if (!list_empty(&ev->sources)) {
		take_from_source(ev, desc);
	} else {
		err = ev->ended ? -EIO : -EAGAIN;
	}
	spin_unlock_irq(&ev->lock);
	return err;
}

static int await_event(struct uverbs_event_file *ev, struct ib_uverbs_async_event_desc *desc)
{
	int err;

	return wait_event_interruptible(ev->wait, (err = take_event(ev, desc)) != -EAGAIN) ?: err;
}

static ssize_t event_file_read(struct file *file, char __user *buf, size_t count, loff_t *pos)
{
	struct uverbs_event_file *ev = file->private_data;
	struct ib_uverbs_async_event_desc desc;
	/* A channel gives only the first field. */
	size_t size = ev->type == UVERBS_CHANNEL ? sizeof(desc.element) : sizeof(desc);
	int err;

	if (count < size)
		return -EINVAL;
	/* Try the buffer first, so that a bad one loses no event. */
	if (clear_user(buf, size))
		return -EFAULT;

	if (file->f_flags & O_NONBLOCK)
		err = take_event(ev, &desc);
	else
		err = await_event(ev, &desc);
	if (err)
		return err;
	return copy_to_user(buf, &desc, size) ? -EFAULT : size;
}

static __poll_t event_file_poll(struct file *file, poll_table *table)
{
	struct uverbs_event_file *ev = file->private_data;
	__poll_t ready = 0;

	poll_wait(file, &ev->wait, table);
	spin_lock_irq(&ev->lock);
	if (has_device_event(ev) || !list_empty(&ev->sources))
		ready = EPOLLIN | EPOLLRDNORM;
	else if (ev->ended)
		ready = EPOLLERR;
	spin_unlock_irq(&ev->lock);
	return ready;
}

static int event_file_fasync(int fd, struct file *file, int on)
{
	struct uverbs_event_file *ev = file->private_data;

	return fasync_helper(fd, file, on, &ev->fasync);
}

static void event_file_free(struct kref *refs)
{
	struct uverbs_event_file *ev = container_of(refs, struct uverbs_event_file, refs);

	put_device(&ev->udev->dev);
	kfree(ev);
}

/* @ev may be NULL. */
void uverbs_event_file_put(struct uverbs_event_file *ev)
{
	if (ev)
		kref_put(&ev->refs, event_file_free);
}

static int event_file_release(struct inode *inode, struct file *file)
{
	struct uverbs_event_file *ev = file->private_data;

	spin_lock_irq(&ev->udev->event_lock);
	list_del(&ev->link);
	spin_unlock_irq(&ev->udev->event_lock);
	uverbs_event_file_put(ev);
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
int uverbs_event_file_prepare(struct uverbs_device *udev, enum uverbs_file_type type,
			      struct uverbs_new_fd *new)
{
	size_t size = struct_size_t(struct uverbs_event_file, device, type == UVERBS_ASYNC_FILE);
	struct uverbs_event_file *ev __free(kfree) = kzalloc(size, GFP_KERNEL_ACCOUNT);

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

	kref_init(&ev->refs);
	ev->udev = udev;
	get_device(&udev->dev);
	ev->type = type;
	init_waitqueue_head(&ev->wait);
	spin_lock_init(&ev->lock);
	INIT_LIST_HEAD(&ev->sources);
	spin_lock_irq(&udev->event_lock);
	list_add_tail(&no_free_ptr(ev)->link, &udev->event_files);
	spin_unlock_irq(&udev->event_lock);
	return 0;
}

/*
 * Give the file to the process, or drop it if the call failed. A context's first
 * asynchronous file becomes its default. Returns @err.
 */
int uverbs_event_file_finish(struct uverbs_context *ctx, const struct uverbs_new_fd *new, int err)
{
	struct uverbs_event_file *ev = new->file->private_data;

	if (err) {
		put_unused_fd(new->fd);
		fput(new->file);
		return err;
	}
	if (ev->type == UVERBS_ASYNC_FILE && !cmpxchg(&ctx->events, NULL, ev))
		kref_get(&ev->refs);
	fd_install(new->fd, new->file);
	return 0;
}

static struct uverbs_event_file *get_by_fd(struct uverbs_device *udev, enum uverbs_file_type type,
					   u64 fd)
{
	struct file *file __free(fput) = fd > INT_MAX ? NULL : fget(fd);
	struct uverbs_event_file *ev;

	if (!file || file->f_op != &event_file_fops)
		return ERR_PTR(-EBADF);
	ev = file->private_data;
	if (ev->udev != udev || ev->type != type)
		return ERR_PTR(-EBADF);
	kref_get(&ev->refs);
	return ev;
}

/* With no @fd, completions go nowhere, and other events to the context's default file. */
int uverbs_source_attach(struct uverbs_context *ctx, struct uverbs_event_source *source,
			 enum uverbs_file_type type, u64 fd, u64 user_handle)
{
	struct uverbs_event_file *ev = NULL;

	if (fd != UVERBS_NONE) {
		ev = get_by_fd(ctx->udev, type, fd);
		if (IS_ERR(ev))
			return PTR_ERR(ev);
	} else if (type == UVERBS_ASYNC_FILE) {
		ev = READ_ONCE(ctx->events);
		if (ev)
			kref_get(&ev->refs);
	}
	source->user_handle = user_handle;
	source->file = ev;
	return 0;
}

/* Nothing may raise an event any more. Drops those unread, and returns how many were read. */
u32 uverbs_source_detach(struct uverbs_event_source *source)
{
	struct uverbs_event_file *ev = source->file;

	if (!ev)
		return 0;
	spin_lock_irq(&ev->lock);
	if (source->unread)
		list_del(&source->link);
	spin_unlock_irq(&ev->lock);
	uverbs_event_file_put(ev);
	return source->read;
}
