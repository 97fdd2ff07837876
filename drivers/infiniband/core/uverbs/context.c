// SPDX-License-Identifier: GPL-2.0
/* Contexts: the open files of /dev/infiniband/uverbsN. */
#include <linux/cleanup.h>
#include <linux/cred.h>
#include <linux/module.h>
#include <linux/nsproxy.h>
#include <linux/slab.h>
#include <uapi/rdma/rdma_user_ioctl_cmds.h>

#include "syscall.h"

static long uverbs_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct uverbs_context *ctx = file->private_data;

	if (cmd != RDMA_VERBS_IOCTL)
		return -ENOTTY;
	return uverbs_syscall_run(ctx, uverbs_try_ioctl, (void __user *)arg, 0);
}

static ssize_t uverbs_write(struct file *file, const char __user *buf, size_t count, loff_t *pos)
{
	struct uverbs_context *ctx = file->private_data;
	int err;

	/*
	 * These writes hold pointers that we write through. Without this check,
	 * one could have a privileged program issue them as its error output.
	 */
	if (file->f_cred != current_cred())
		return -EACCES;
	err = uverbs_syscall_run(ctx, uverbs_try_write, (void __user *)buf, count);
	return err ?: (ssize_t)count;
}

static int uverbs_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct uverbs_context *ctx = file->private_data;

	guard(srcu)(&ctx->udev->srcu);
	return uverbs_device_is_gone(ctx->udev) ? -EIO : uverbs_run_mmap(ctx, vma);
}

static int uverbs_open(struct inode *inode, struct file *file)
{
	struct uverbs_device *udev = container_of(inode->i_cdev, struct uverbs_device, cdev);
	struct uverbs_context *ctx __free(kfree) = kzalloc(sizeof(*ctx), GFP_KERNEL_ACCOUNT);

	if (!ctx)
		return -ENOMEM;

	guard(mutex)(&udev->contexts_lock);
	/* Removal clears the pointer before it takes this lock to sweep the list. */
	ctx->ibdev = rcu_dereference_check(udev->ibdev, lockdep_is_held(&udev->contexts_lock));
	if (!ctx->ibdev)
		return -EIO;
	if (!ib_device_is_visible(ctx->ibdev, current->nsproxy->net_ns))
		return -EPERM;

	ctx->udev = udev;
	get_device(&udev->dev);
	spin_lock_init(&ctx->syscalls_lock);
	INIT_LIST_HEAD(&ctx->syscalls);
	mutex_init(&ctx->open_lock);
	xa_init_flags(&ctx->handles, XA_FLAGS_ALLOC | XA_FLAGS_ACCOUNT);
	INIT_LIST_HEAD(&ctx->objects);
	uverbs_mmap_init(ctx, file);
	list_add_tail(&ctx->link, &udev->contexts);
	file->private_data = no_free_ptr(ctx);
	return stream_open(inode, file);
}

/* Whichever of close and device removal comes first does the work. */
static void disconnect(struct uverbs_context *ctx)
{
	lockdep_assert_held(&ctx->udev->contexts_lock);
	uverbs_objects_destroy_all(ctx);
	uverbs_mmap_disconnect(ctx);
	list_del_init(&ctx->link);
}

void uverbs_contexts_disconnect(struct uverbs_device *udev)
{
	struct uverbs_context *ctx, *next;

	guard(mutex)(&udev->contexts_lock);
	list_for_each_entry_safe(ctx, next, &udev->contexts, link)
		disconnect(ctx);
}

static int uverbs_release(struct inode *inode, struct file *file)
{
	struct uverbs_context *ctx = file->private_data;
	struct uverbs_device *udev = ctx->udev;

	/*
	 * While the device lives, clean up like any other call, so that a slow
	 * close holds up no other process. Removal waits for us.
	 */
	scoped_guard(srcu, &udev->srcu)
		if (!uverbs_device_is_gone(udev))
			uverbs_objects_destroy_all(ctx);
	scoped_guard(mutex, &udev->contexts_lock)
		disconnect(ctx);

	uverbs_mmap_release(ctx);
	uverbs_event_file_put(ctx->events);
	kfree(ctx);
	put_device(&udev->dev);
	return 0;
}

const struct file_operations uverbs_fops = {
	.owner = THIS_MODULE,
	.open = uverbs_open,
	.release = uverbs_release,
	.write = uverbs_write,
	.unlocked_ioctl = uverbs_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = uverbs_mmap,
};
