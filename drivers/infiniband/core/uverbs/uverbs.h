/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inside ib_uverbs.
 *
 * ib_uverbs decodes: it turns each verb into a request to ib_core, and gives the objects
 * handles. A verb is one function, in the file of its object. ioctl.c and legacy.c check
 * its two wire formats against that file's tables.
 *
 * Every call from userspace runs within uverbs_device.srcu, and only if the
 * device is still there. Removal clears uverbs_device.ibdev, waits for those
 * calls, and then empties each context. The files stay open, but are inert.
 * Within that section nothing waits for user memory; syscall.c says how.
 *
 * Documentation/develop/locking.rst has the lock order.
 */
#ifndef _UVERBS_H
#define _UVERBS_H

#include <linux/cdev.h>
#include <linux/fs.h>
#include <linux/srcu.h>
#include <linux/xarray.h>
#include <rdma/ib_cq.h>
#include <rdma/ib_mr.h>
#include <rdma/ib_qp.h>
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
	spinlock_t event_lock; /* protects event_files */
	struct list_head event_files;
};

/* One open() of the device. GET_CONTEXT makes it usable. */
struct uverbs_context {
	struct uverbs_device *udev;
	struct ib_device *ibdev; /* valid during a call */
	struct list_head link;

	spinlock_t syscalls_lock; /* protects syscalls */
	struct list_head syscalls; /* those that are running a verb */

	struct mutex open_lock; /* serialises GET_CONTEXT */
	struct ib_context *context; /* set by it */
	struct uverbs_event_file *events; /* for objects that name no file */

	struct xarray handles; /* its lock also protects objects */
	struct list_head objects; /* newest first, so children come before their parents */

	struct mutex mmap_lock; /* protects the next three, and orders faults with removal */
	struct xarray mmap_pages;
	u32 next_mmap_page;
	struct page *dummy_page;
	struct address_space mapping;
};

static inline bool uverbs_device_is_gone(const struct uverbs_device *udev)
{
	return !rcu_access_pointer(udev->ibdev);
}

/* An object's unread events. They wait here, so none is lost for lack of room. */
struct uverbs_event_source {
	struct uverbs_event_file *file;
	struct list_head link;
	u64 user_handle;
	u32 unread;
	u32 read;
	u8 types[8];
};

/**
 * struct uverbs_object - a context's handle to an object; a shared object may have several
 * @object: that object
 * @ctx: the context
 * @kind: the object's
 * @handle: the number by which userspace names it
 * @children: for an XRC domain, how many handles have this one as their @xrcd
 * @xrcd: the handle of the XRC domain through which the object was made or opened, or NULL
 * @link: in the context's objects
 * @cgroup: what it is charged to
 * @listener: to the object, while @events has a file
 * @events: its asynchronous events
 * @completions: for a CQ alone, its completion events
 *
 * The lock of the context's handles protects @children and @link.
 */
struct uverbs_object {
	struct ib_object *object;
	struct uverbs_context *ctx;
	enum ib_object_kind kind;
	u32 handle;
	u32 children;
	struct uverbs_object *xrcd;
	struct list_head link;
	struct rdma_cgroup *cgroup;
	struct ib_listener listener;
	struct uverbs_event_source events;
	struct uverbs_event_source completions[];
};

/* context.c */
extern const struct file_operations uverbs_fops;
void uverbs_contexts_disconnect(struct uverbs_device *udev);

static inline int uverbs_require_context(const struct uverbs_context *ctx)
{
	/* Pairs with the store that ends GET_CONTEXT. */
	return smp_load_acquire(&ctx->context) ? 0 : -EINVAL;
}

/* event_file.c */
struct uverbs_new_fd {
	int fd;
	struct file *file;
};

enum uverbs_file_type {
	UVERBS_ASYNC_FILE,
	UVERBS_CHANNEL
};

int uverbs_event_file_prepare(struct uverbs_device *udev, enum uverbs_file_type type,
			      struct uverbs_new_fd *new);
int uverbs_event_file_finish(struct uverbs_context *ctx, const struct uverbs_new_fd *new, int err);
void uverbs_event_file_put(struct uverbs_event_file *ev);
int uverbs_event_notify(struct notifier_block *nb, unsigned long type, void *data);
void uverbs_event_files_disconnect(struct uverbs_device *udev);
int uverbs_source_attach(struct uverbs_context *ctx, struct uverbs_event_source *source,
			 enum uverbs_file_type type, u64 fd, u64 user_handle);
void uverbs_source_raise(struct uverbs_event_source *source, enum ib_event_type type);
u32 uverbs_source_detach(struct uverbs_event_source *source);

/* mmap.c */
void uverbs_mmap_init(struct uverbs_context *ctx, struct file *file);
void uverbs_mmap_disconnect(struct uverbs_context *ctx);
void uverbs_mmap_release(struct uverbs_context *ctx);
int uverbs_run_mmap(struct uverbs_context *ctx, struct vm_area_struct *vma);

/* object.c */
struct ib_caller uverbs_caller(struct uverbs_context *ctx, const struct uverbs_udata *udata);
void uverbs_create_events(struct uverbs_create *new, u64 fd, u64 user_handle);
int uverbs_create_replace(struct uverbs_create *new, struct uverbs_object *old, int err);
struct uverbs_object *uverbs_object_claim(struct uverbs_context *ctx, enum ib_object_kind kind,
					  u64 handle);
void uverbs_object_unclaim(struct uverbs_object *uobj);
int uverbs_object_destroy(struct uverbs_object *uobj, struct ib_uverbs_destroy_cq_resp *read);
void uverbs_objects_destroy_all(struct uverbs_context *ctx);

#endif
