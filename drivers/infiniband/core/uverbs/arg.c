// SPDX-License-Identifier: GPL-2.0
/* Moving a verb's arguments to and from userspace. */
#include <linux/uaccess.h>
#include <uapi/rdma/rdma_user_ioctl_cmds.h>

#include "decode.h"

/**
 * uverbs_arg() - find an argument of a method
 * @call: the call in progress
 * @id: an attribute in the method's table
 *
 * Return: the argument. One that the caller left out is an empty buffer.
 */
const struct uverbs_arg *uverbs_arg(const struct uverbs_call *call, u16 id)
{
	static const struct uverbs_arg none;

	for (int i = 0; i < UVERBS_MAX_ATTRS && call->method->attrs[i].kind; i++)
		if (call->method->attrs[i].id == id)
			return &call->args[i];
	WARN_ON_ONCE(1);
	return &none;
}
EXPORT_SYMBOL_GPL(uverbs_arg);

/**
 * uverbs_copy_in() - read a structure that may have grown since either side was built
 * @to: our structure; what a shorter input lacks becomes zero
 * @size: its size
 * @arg: the input
 *
 * Return: 0, -EFAULT, or -EOPNOTSUPP if a longer input uses what we lack.
 */
int uverbs_copy_in(void *to, size_t size, const struct uverbs_arg *arg)
{
	int err = copy_struct_from_user(to, size, arg->ptr, arg->len);

	return err == -E2BIG ? -EOPNOTSUPP : err;
}
EXPORT_SYMBOL_GPL(uverbs_copy_in);

/**
 * uverbs_copy_out() - write a structure that may have grown since either side was built
 * @arg: the output; a shorter one gets the start, and a longer one is padded with zeros
 * @from: our structure, with no uninitialised byte
 * @size: its size
 *
 * Return: 0 or -EFAULT.
 */
int uverbs_copy_out(const struct uverbs_arg *arg, const void *from, size_t size)
{
	size = min_t(size_t, size, arg->len);
	if (copy_to_user(arg->ptr, from, size) || clear_user(arg->ptr + size, arg->len - size))
		return -EFAULT;
	if (!arg->attr)
		return 0;
	return put_user(arg->flags | UVERBS_ATTR_F_VALID_OUTPUT, &arg->attr->flags);
}
EXPORT_SYMBOL_GPL(uverbs_copy_out);

/**
 * uverbs_put_u32() - write a number to an output of a method
 * @call: the call in progress
 * @id: the output, which the caller may have left out
 * @value: the number
 *
 * Return: 0 or -EFAULT.
 */
int uverbs_put_u32(const struct uverbs_call *call, u16 id, u32 value)
{
	return uverbs_copy_out(uverbs_arg(call, id), &value, sizeof(value));
}
EXPORT_SYMBOL_GPL(uverbs_put_u32);

/* Likewise */
int uverbs_put_u64(const struct uverbs_call *call, u16 id, u64 value)
{
	return uverbs_copy_out(uverbs_arg(call, id), &value, sizeof(value));
}
EXPORT_SYMBOL_GPL(uverbs_put_u64);

/* A new handle or descriptor goes back in the attribute itself, which is not optional. */
int uverbs_put_handle(const struct uverbs_call *call, u16 id, u64 handle)
{
	return put_user(handle, &uverbs_arg(call, id)->attr->data);
}
EXPORT_SYMBOL_GPL(uverbs_put_handle);
