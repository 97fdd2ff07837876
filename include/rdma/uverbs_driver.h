/* SPDX-License-Identifier: GPL-2.0 */
/* What a driver gives ib_uverbs, and what it may call there. */
#ifndef _RDMA_UVERBS_DRIVER_H
#define _RDMA_UVERBS_DRIVER_H

#include <linux/err.h>
#include <linux/types.h>
#include <rdma/ib_device.h>

#define UVERBS_MAX_ATTRS 6

struct ib_uverbs_attr;
struct uverbs_call;
struct uverbs_context;
struct uverbs_object;

/**
 * struct uverbs_arg - one argument of a verb, however it arrived
 * @value: of a constant or a handle
 * @ptr: of an input or output buffer
 * @len: of that buffer; 0 if the caller gave none
 */
struct uverbs_arg {
	u64 value;
	void __user *ptr;
	u32 len;

	/* private: */
	u16 flags;
	struct ib_uverbs_attr __user *attr;
};

/**
 * struct uverbs_udata - the driver's own part of a verb
 * @in: from the provider library
 * @out: to it
 */
struct uverbs_udata {
	struct uverbs_arg in;
	struct uverbs_arg out;
};

enum uverbs_attr_kind {
	UVERBS_CONST = 1,
	UVERBS_HANDLE, /* or a descriptor; in either direction */
	UVERBS_IN,
	UVERBS_OUT,
};

/**
 * struct uverbs_attr_spec - an attribute that a method accepts
 * @id: its number in the ABI
 * @kind: what it carries
 * @min_len: the shortest buffer allowed
 * @max_len: the longest, or 0 for no limit
 * @optional: the caller may leave it out
 */
struct uverbs_attr_spec {
	u16 id;
	enum uverbs_attr_kind kind;
	u16 min_len;
	u16 max_len;
	bool optional;
};

/**
 * struct uverbs_method - an ioctl method
 * @object: its object number in the ABI
 * @id: its number within the object
 * @run: Called once the attributes match @attrs, with the device kept alive.
 * @before_context: it may be called before GET_CONTEXT
 * @attrs: the attributes that it accepts
 */
struct uverbs_method {
	u16 object;
	u16 id;
	int (*run)(struct uverbs_context *ctx, struct uverbs_call *call);
	bool before_context;
	struct uverbs_attr_spec attrs[UVERBS_MAX_ATTRS];
};

/**
 * struct uverbs_driver - a driver's side of the user ABI
 * @driver_id: one of &enum rdma_driver_id
 * @abi_version: the version of its private structures
 * @open_context: Answer the provider's part of GET_CONTEXT.
 * @query_device: Answer its part of the extended QUERY_DEVICE.
 * @methods: the driver's own ioctl methods
 * @num_methods: how many there are
 */
struct uverbs_driver {
	u32 driver_id;
	u32 abi_version;
	int (*open_context)(struct ib_device *ibdev, const struct uverbs_udata *udata);
	int (*query_device)(struct ib_device *ibdev, const struct uverbs_udata *udata);
	const struct uverbs_method *methods;
	size_t num_methods;
};

/**
 * struct uverbs_object_type - a kind of object that userspace has handles to
 * @destroy: Undo and free the object. It cannot refuse: it also runs when the
 *	process exits and when the device goes away.
 */
struct uverbs_object_type {
	void (*destroy)(struct uverbs_context *ctx, struct uverbs_object *object);
};

/**
 * struct uverbs_object - embedded in each object that userspace has a handle to
 * @type: set before uverbs_object_publish()
 */
struct uverbs_object {
	const struct uverbs_object_type *type;
};

struct ib_device *uverbs_device_of(const struct uverbs_context *ctx);

const struct uverbs_arg *uverbs_arg(const struct uverbs_call *call, u16 id);
int __must_check uverbs_copy_in(void *to, size_t size, const struct uverbs_arg *arg);
int __must_check uverbs_copy_out(const struct uverbs_arg *arg, const void *from, size_t size);

int __must_check uverbs_object_publish(struct uverbs_context *ctx, struct uverbs_object *object,
				       const struct uverbs_arg *handle);
int uverbs_object_destroy(struct uverbs_context *ctx, const struct uverbs_object_type *type,
			  u64 handle);

int __must_check uverbs_mmap_add(struct uverbs_context *ctx, phys_addr_t page, u64 *offset);
void uverbs_mmap_remove(struct uverbs_context *ctx, u64 offset);

#endif
