// SPDX-License-Identifier: GPL-2.0
/*
 * The RDMA_VERBS_IOCTL decoder. It checks a request against its method's table,
 * so that the method itself sees only well-formed arguments.
 *
 * libibverbs takes EPROTONOSUPPORT to mean that the kernel lacks a method or an
 * attribute, and then tries the legacy command. No method may return it.
 */
#include <linux/uaccess.h>
#include <uapi/rdma/ib_user_ioctl_verbs.h>
#include <uapi/rdma/rdma_user_ioctl_cmds.h>

#include "uverbs.h"

#define MAX_REQUEST_SIZE 4096

static const struct uverbs_method core_methods[] = {
	{
		.object = UVERBS_OBJECT_DEVICE,
		.id = UVERBS_METHOD_INVOKE_WRITE,
		.run = uverbs_method_invoke_write,
		.before_context = true,
		.attrs = {
			{ UVERBS_ATTR_WRITE_CMD, UVERBS_CONST },
			{ UVERBS_ATTR_CORE_IN, UVERBS_IN, sizeof(u32), .optional = true },
			{ UVERBS_ATTR_CORE_OUT, UVERBS_OUT, .optional = true },
			{ UVERBS_ATTR_UHW_IN, UVERBS_IN, .optional = true },
			{ UVERBS_ATTR_UHW_OUT, UVERBS_OUT, .optional = true },
		},
	},
	{
		.object = UVERBS_OBJECT_DEVICE,
		.id = UVERBS_METHOD_QUERY_PORT_SPEED,
		.run = uverbs_method_query_port_speed,
		.attrs = {
			{ UVERBS_ATTR_QUERY_PORT_SPEED_PORT_NUM, UVERBS_CONST },
			{ UVERBS_ATTR_QUERY_PORT_SPEED_RESP, UVERBS_OUT, sizeof(u64), sizeof(u64) },
		},
	},
	{
		.object = UVERBS_OBJECT_DEVICE,
		.id = UVERBS_METHOD_QUERY_PORT,
		.run = uverbs_method_query_port,
		.attrs = {
			{ UVERBS_ATTR_QUERY_PORT_PORT_NUM, UVERBS_CONST },
			{ UVERBS_ATTR_QUERY_PORT_RESP, UVERBS_OUT,
			  sizeof(struct ib_uverbs_query_port_resp_ex) },
		},
	},
	{
		.object = UVERBS_OBJECT_DEVICE,
		.id = UVERBS_METHOD_GET_CONTEXT,
		.run = uverbs_method_get_context,
		.before_context = true,
		.attrs = {
			{ UVERBS_ATTR_GET_CONTEXT_NUM_COMP_VECTORS, UVERBS_OUT, sizeof(u32),
			  sizeof(u32), .optional = true },
			{ UVERBS_ATTR_GET_CONTEXT_CORE_SUPPORT, UVERBS_OUT, sizeof(u64),
			  sizeof(u64), .optional = true },
			{ UVERBS_ATTR_UHW_IN, UVERBS_IN, .optional = true },
			{ UVERBS_ATTR_UHW_OUT, UVERBS_OUT, .optional = true },
		},
	},
	{
		.object = UVERBS_OBJECT_ASYNC_EVENT,
		.id = UVERBS_METHOD_ASYNC_EVENT_ALLOC,
		.run = uverbs_method_alloc_event_file,
		.attrs = {
			{ UVERBS_ATTR_ASYNC_EVENT_ALLOC_FD_HANDLE, UVERBS_HANDLE },
		},
	},
};

static const struct uverbs_method *find_method(const struct uverbs_method *methods, size_t count,
					       const struct ib_uverbs_ioctl_hdr *hdr)
{
	for (size_t i = 0; i < count; i++)
		if (methods[i].object == hdr->object_id && methods[i].id == hdr->method_id)
			return &methods[i];
	return NULL;
}

static bool length_is_valid(const struct uverbs_attr_spec *spec, u16 len)
{
	switch (spec->kind) {
	case UVERBS_CONST:
		return len == sizeof(u64);
	case UVERBS_HANDLE:
		return !len;
	default:
		return len >= spec->min_len && len <= (spec->max_len ?: U16_MAX);
	}
}

static int decode_attr(struct uverbs_call *call, struct ib_uverbs_attr __user *user)
{
	const struct uverbs_attr_spec *specs = call->method->attrs;
	struct ib_uverbs_attr attr;

	if (copy_from_user(&attr, user, sizeof(attr)))
		return -EFAULT;

	for (int i = 0; i < UVERBS_MAX_ATTRS && specs[i].kind; i++) {
		/* An input that fits the attribute's data field travels in it. */
		bool is_inline = specs[i].kind == UVERBS_IN && attr.len <= sizeof(attr.data);

		if (specs[i].id != attr.attr_id)
			continue;
		if (call->args[i].attr || attr.attr_data.reserved ||
		    !length_is_valid(&specs[i], attr.len))
			return -EINVAL;

		call->args[i] = (struct uverbs_arg){
			.value = attr.data,
			.ptr = is_inline ? (void __user *)&user->data : u64_to_user_ptr(attr.data),
			.len = attr.len,
			.flags = attr.flags,
			.attr = user,
		};
		return 0;
	}
	return attr.flags & UVERBS_ATTR_F_MANDATORY ? -EPROTONOSUPPORT : 0;
}

static int decode_attrs(struct uverbs_call *call, struct ib_uverbs_attr __user *attrs, u16 count)
{
	const struct uverbs_attr_spec *specs = call->method->attrs;

	for (u16 i = 0; i < count; i++) {
		int err = decode_attr(call, &attrs[i]);

		if (err)
			return err;
	}
	for (int i = 0; i < UVERBS_MAX_ATTRS && specs[i].kind; i++)
		if (!specs[i].optional && !call->args[i].attr)
			return -EINVAL;
	return 0;
}

int uverbs_run_ioctl(struct uverbs_context *ctx, void __user *arg)
{
	const struct uverbs_driver *driver = ctx->ibdev->uverbs;
	struct ib_uverbs_ioctl_hdr hdr;
	struct uverbs_call call = {};
	int err;

	if (copy_from_user(&hdr, arg, sizeof(hdr)))
		return -EFAULT;
	if (hdr.length > MAX_REQUEST_SIZE || hdr.length != struct_size(&hdr, attrs, hdr.num_attrs))
		return -EINVAL;
	if (hdr.reserved1 || hdr.reserved2)
		return -EPROTONOSUPPORT;
	if (hdr.driver_id != driver->driver_id)
		return -EINVAL;

	call.method = find_method(core_methods, ARRAY_SIZE(core_methods), &hdr) ?:
			      find_method(driver->methods, driver->num_methods, &hdr);
	if (!call.method)
		return -EPROTONOSUPPORT;

	err = decode_attrs(&call, arg + sizeof(hdr), hdr.num_attrs);
	if (!err && !call.method->before_context)
		err = uverbs_require_context(ctx);
	return err ?: call.method->run(ctx, &call);
}
