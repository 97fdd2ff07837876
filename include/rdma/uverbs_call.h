/* SPDX-License-Identifier: GPL-2.0 */
/* The arguments of a verb, and the tables that describe ioctl methods. */
#ifndef _RDMA_UVERBS_CALL_H
#define _RDMA_UVERBS_CALL_H

#include <rdma/ib_object.h>

#define UVERBS_MAX_ATTRS 16

/* For a handle or a descriptor that the caller left out */
#define UVERBS_NONE U64_MAX

struct ib_uverbs_attr;
struct uverbs_call;
struct uverbs_context;

/**
 * struct uverbs_arg - one argument of a verb, however it arrived
 * @value: of a number or a handle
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
	UVERBS_U32 = 1,
	UVERBS_U64,
	UVERBS_FLAGS, /* 32 of them, sent in 4 bytes or in 8 */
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
 * struct uverbs_method - an ioctl method; a table of them ends with an empty one
 * @object: its object number in the ABI
 * @id: its number within the object
 * @run: Called once the attributes match @attrs, with the device kept alive.
 * @destroys: for uverbs_method_destroy()
 * @before_context: it may be called before GET_CONTEXT
 * @attrs: the attributes that it accepts
 */
struct uverbs_method {
	u16 object;
	u16 id;
	int (*run)(struct uverbs_context *ctx, struct uverbs_call *call);
	enum ib_object_kind destroys;
	bool before_context;
	struct uverbs_attr_spec attrs[UVERBS_MAX_ATTRS];
};

const struct uverbs_arg *uverbs_arg(const struct uverbs_call *call, u16 id);

/* A number, or 0 if the caller left it out */
static inline u64 uverbs_value(const struct uverbs_call *call, u16 id)
{
	return uverbs_arg(call, id)->value;
}

/* A handle, a descriptor or a number, or UVERBS_NONE */
static inline u64 uverbs_handle(const struct uverbs_call *call, u16 id)
{
	const struct uverbs_arg *arg = uverbs_arg(call, id);

	return arg->attr ? arg->value : UVERBS_NONE;
}

int __must_check uverbs_copy_in(void *to, size_t size, const struct uverbs_arg *arg);
int __must_check uverbs_copy_out(const struct uverbs_arg *arg, const void *from, size_t size);
int __must_check uverbs_put_u32(const struct uverbs_call *call, u16 id, u32 value);
int __must_check uverbs_put_u64(const struct uverbs_call *call, u16 id, u64 value);
int __must_check uverbs_put_handle(const struct uverbs_call *call, u16 id, u64 handle);

int uverbs_method_destroy(struct uverbs_context *ctx, struct uverbs_call *call);

#endif
