/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inside ib_uverbs.
 *
 * A verb is one function. ioctl.c and legacy.c decode its two wire formats.
 *
 * Every call from userspace runs within uverbs_device.srcu, and only if the
 * device is still there. Removal clears uverbs_device.ibdev, waits for those
 * calls, and then empties each context. The files stay open, but are inert.
 *
 * The lock order is
 *
 *	uverbs_device.contexts_lock
 *	  uverbs_context.open_lock
 *	    the process's mmap_lock
 *	      uverbs_context.mmap_lock
 *	uverbs_device.event_lock
 */
#ifndef _UVERBS_H
#define _UVERBS_H

#include <linux/cdev.h>
#include <linux/fs.h>
#include <linux/srcu.h>
#include <linux/xarray.h>
#include <rdma/uverbs_driver.h>
#include <uapi/rdma/ib_user_ioctl_cmds.h>
#include <uapi/rdma/ib_user_verbs.h>

/* /dev/infiniband/uverbsN. Each context and event file holds a reference to @dev. */
struct uverbs_device {
	struct device dev;
	struct cdev cdev;
	struct ib_device __rcu *ibdev;
	struct srcu_struct srcu;

	struct mutex contexts_lock; /* protects contexts, and is held to empty one */
	struct list_head contexts;

	struct notifier_block event_nb;
	spinlock_t event_lock; /* protects event_files and their queues */
	struct list_head event_files;
};

/* One open() of the device. GET_CONTEXT makes it usable. */
struct uverbs_context {
	struct uverbs_device *udev;
	struct ib_device *ibdev; /* valid during a call */
	struct list_head link;

	struct mutex open_lock; /* serialises GET_CONTEXT */
	bool open;

	struct xarray objects;

	struct mutex mmap_lock; /* protects the next three, and orders faults with removal */
	struct xarray mmap_pages;
	u32 next_mmap_page;
	struct page *dummy_page;
	struct address_space mapping;
};

struct uverbs_call {
	const struct uverbs_method *method;
	struct uverbs_arg args[UVERBS_MAX_ATTRS];
};

/* A legacy command, from write() or from the INVOKE_WRITE method */
struct uverbs_legacy {
	struct uverbs_arg in;
	struct uverbs_arg out;
	struct uverbs_udata udata;
};

static inline struct uverbs_udata uverbs_call_udata(const struct uverbs_call *call)
{
	return (struct uverbs_udata){
		.in = *uverbs_arg(call, UVERBS_ATTR_UHW_IN),
		.out = *uverbs_arg(call, UVERBS_ATTR_UHW_OUT),
	};
}

/* arg.c */
int __must_check uverbs_put_handle(const struct uverbs_arg *arg, u64 handle);

/* context.c */
extern const struct file_operations uverbs_fops;
void uverbs_contexts_disconnect(struct uverbs_device *udev);
int uverbs_method_get_context(struct uverbs_context *ctx, struct uverbs_call *call);
int uverbs_legacy_get_context(struct uverbs_context *ctx, const struct uverbs_legacy *cmd);

static inline int uverbs_require_context(const struct uverbs_context *ctx)
{
	return READ_ONCE(ctx->open) ? 0 : -EINVAL;
}

/* event_file.c */
struct uverbs_new_fd {
	int fd;
	struct file *file;
};

int uverbs_event_file_prepare(struct uverbs_device *udev, struct uverbs_new_fd *new);
int uverbs_event_file_finish(const struct uverbs_new_fd *new, int err);
int uverbs_event_notify(struct notifier_block *nb, unsigned long type, void *data);
void uverbs_event_files_disconnect(struct uverbs_device *udev);
int uverbs_method_alloc_event_file(struct uverbs_context *ctx, struct uverbs_call *call);

/* ioctl.c */
int uverbs_run_ioctl(struct uverbs_context *ctx, void __user *arg);

/* legacy.c */
int uverbs_run_write(struct uverbs_context *ctx, const char __user *buf, size_t count);
int uverbs_method_invoke_write(struct uverbs_context *ctx, struct uverbs_call *call);

/* mmap.c */
void uverbs_mmap_init(struct uverbs_context *ctx, struct file *file);
void uverbs_mmap_release(struct uverbs_context *ctx);
int uverbs_run_mmap(struct uverbs_context *ctx, struct vm_area_struct *vma);

/* object.c */
void uverbs_objects_destroy_all(struct uverbs_context *ctx);

/* query.c */
int uverbs_method_query_port(struct uverbs_context *ctx, struct uverbs_call *call);
int uverbs_method_query_port_speed(struct uverbs_context *ctx, struct uverbs_call *call);
int uverbs_legacy_query_port(struct uverbs_context *ctx, const struct uverbs_legacy *cmd);
int uverbs_legacy_query_device(struct uverbs_context *ctx, const struct uverbs_legacy *cmd);
int uverbs_legacy_query_device_ex(struct uverbs_context *ctx, const struct uverbs_legacy *cmd);

#endif
