// SPDX-License-Identifier: GPL-2.0
/*
 * The RDMA_VERBS_IOCTL decoder. It checks a request against its method's table,
 * so that the method itself sees only well-formed arguments.
 *
 * libibverbs takes EPROTONOSUPPORT to mean that the kernel lacks a method or an
 * attribute, and then tries the legacy command. No method may return it.
 */
#include <linux/uaccess.h>
#include <linux/unaligned.h>
#include <uapi/rdma/rdma_user_ioctl_cmds.h>

#include "decode.h"
#include "syscall.h"

#define MAX_REQUEST_SIZE 4096

static const struct uverbs_method *const tables[] = {
	uverbs_legacy_methods,	uverbs_query_methods, uverbs_mr_methods,
	uverbs_qp_methods,	uverbs_cq_methods,    uverbs_ah_methods,
	uverbs_gid_methods,	uverbs_pd_methods,    uverbs_srq_methods,
	uverbs_xrc_methods,	uverbs_flow_methods,  uverbs_wq_methods,
	uverbs_context_methods, uverbs_dm_methods,    uverbs_flow_counters_methods,
};

static const struct uverbs_method *find_in(const struct uverbs_method *method,
					   const struct ib_uverbs_ioctl_hdr *hdr)
{
	for (; method->run; method++)
		if (method->object == hdr->object_id && method->id == hdr->method_id)
			return method;
	return NULL;
}

static const struct uverbs_method *find_method(const struct uverbs_driver *driver,
					       const struct ib_uverbs_ioctl_hdr *hdr)
{
	const struct uverbs_method *method = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(tables) && !method; i++)
		method = find_in(tables[i], hdr);
	for (size_t i = 0; driver->methods[i] && !method; i++)
		method = find_in(driver->methods[i], hdr);
	return method;
}

static bool is_valid(const struct uverbs_attr_spec *spec, const struct ib_uverbs_attr *attr)
{
	switch (spec->kind) {
	case UVERBS_U32:
		return attr->len == sizeof(u32);
	case UVERBS_U64:
		return attr->len == sizeof(u64);
	case UVERBS_FLAGS:
		return attr->len == sizeof(u32) ||
		       (attr->len == sizeof(u64) && attr->data <= U32_MAX);
	case UVERBS_HANDLE:
		return !attr->len;
	default:
		return attr->len >= spec->min_len && attr->len <= (spec->max_len ?: U16_MAX);
	}
}

/* A short number takes the first bytes of the data field. */
static u64 value_of(const struct ib_uverbs_attr *attr)
{
	return attr->len == sizeof(u32) ? get_unaligned((const u32 *)&attr->data) : attr->data;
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
		if (call->args[i].attr || attr.attr_data.reserved || !is_valid(&specs[i], &attr))
			return -EINVAL;

		call->args[i] = (struct uverbs_arg){
			.value = value_of(&attr),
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

static void add_buffers(struct uverbs_syscall *sys, const struct uverbs_call *call)
{
	const struct uverbs_attr_spec *specs = call->method->attrs;

	for (int i = 0; i < UVERBS_MAX_ATTRS && specs[i].kind; i++)
		if (specs[i].kind == UVERBS_IN || specs[i].kind == UVERBS_OUT)
			uverbs_syscall_add_buffer(sys, call->args[i].ptr, call->args[i].len,
						  specs[i].kind == UVERBS_OUT);
}

int uverbs_try_ioctl(struct uverbs_syscall *sys, void __user *arg, size_t unused)
{
	struct uverbs_context *ctx = sys->ctx;
	const struct uverbs_driver *driver = ctx->ibdev->uverbs;
	struct ib_uverbs_ioctl_hdr hdr;
	struct uverbs_call call = {};
	int err;

	uverbs_syscall_add_buffer(sys, arg, sizeof(hdr), false);
	if (copy_from_user(&hdr, arg, sizeof(hdr)))
		return -EFAULT;
	if (hdr.length > MAX_REQUEST_SIZE || hdr.length != struct_size(&hdr, attrs, hdr.num_attrs))
		return -EINVAL;
	if (hdr.reserved1 || hdr.reserved2)
		return -EPROTONOSUPPORT;
	if (hdr.driver_id != driver->driver_id)
		return -EINVAL;

	call.method = find_method(driver, &hdr);
	if (!call.method)
		return -EPROTONOSUPPORT;

	/* New handles, and the marks of valid outputs, go back in the attributes. */
	uverbs_syscall_add_buffer(sys, arg + sizeof(hdr), hdr.length - sizeof(hdr), true);
	err = decode_attrs(&call, arg + sizeof(hdr), hdr.num_attrs);
	if (!err && !call.method->before_context)
		err = uverbs_require_context(ctx);
	if (!err)
		err = call.method->run(ctx, &call);
	if (err == -EFAULT)
		add_buffers(sys, &call);
	return err;
}
