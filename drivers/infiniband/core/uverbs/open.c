// SPDX-License-Identifier: GPL-2.0
/* The verbs that make a context usable, and that let another process import it. */
#include <linux/cleanup.h>

#include "decode.h"

/* The core's own reply has been written, so nothing can fail after this. */
static int get_context(struct uverbs_context *ctx, const struct uverbs_udata *udata)
{
	struct ib_context *context;
	struct uverbs_create new;
	int err;

	guard(mutex)(&ctx->open_lock);
	if (ctx->context)
		return -EINVAL;
	err = uverbs_create_begin(&new, ctx, IB_OBJ_CONTEXT, udata);
	if (err)
		return err;
	new.caller.rights = uverbs_rights();
	context = uverbs_create_set(&new, ib_context_create(&new.caller));
	err = uverbs_create_end(&new, 0);
	if (err)
		return err;

	/* No verb destroys it. Pairs with uverbs_require_context(). */
	smp_store_release(&ctx->context, context);
	return 0;
}

/* GET_CONTEXT and QUERY_CONTEXT give these attributes the same numbers. */
static int describe_core(struct uverbs_context *ctx, const struct uverbs_call *call)
{
	if (uverbs_put_u32(call, UVERBS_ATTR_GET_CONTEXT_NUM_COMP_VECTORS,
			   ctx->ibdev->attr.num_comp_vectors))
		return -EFAULT;
	return uverbs_put_u64(call, UVERBS_ATTR_GET_CONTEXT_CORE_SUPPORT,
			      IB_UVERBS_CORE_SUPPORT_OPTIONAL_MR_ACCESS);
}

static int method_get_context(struct uverbs_context *ctx, struct uverbs_call *call)
{
	struct uverbs_udata udata = uverbs_call_udata(call);

	return describe_core(ctx, call) ?: get_context(ctx, &udata);
}

static int method_query_context(struct uverbs_context *ctx, struct uverbs_call *call)
{
	const struct uverbs_arg *out = uverbs_arg(call, UVERBS_ID_DRIVER_NS);

	return describe_core(ctx, call) ?: ctx->ibdev->uverbs->describe_context(ctx->context, out);
}

/* The legacy form also makes the event file. */
static int legacy_get_context(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	struct ib_uverbs_get_context_resp resp = {
		.num_comp_vectors = ctx->ibdev->attr.num_comp_vectors,
	};
	struct uverbs_new_fd events;
	int err = uverbs_event_file_prepare(ctx->udev, UVERBS_ASYNC_FILE, &events);

	if (err)
		return err;
	resp.async_fd = events.fd;
	err = uverbs_copy_out(&cmd->out, &resp, sizeof(resp)) ?: get_context(ctx, &cmd->udata);
	return uverbs_event_file_finish(ctx, &events, err);
}

static int method_alloc_event_file(struct uverbs_context *ctx, struct uverbs_call *call)
{
	struct uverbs_new_fd new;
	int err = uverbs_event_file_prepare(ctx->udev, UVERBS_ASYNC_FILE, &new);

	if (err)
		return err;
	err = uverbs_put_handle(call, UVERBS_ATTR_ASYNC_EVENT_ALLOC_FD_HANDLE, new.fd);
	return uverbs_event_file_finish(ctx, &new, err);
}

const struct uverbs_method uverbs_context_methods[] = {
	{
		.object = UVERBS_OBJECT_DEVICE,
		.id = UVERBS_METHOD_GET_CONTEXT,
		.run = method_get_context,
		.before_context = true,
		.attrs = {
			{ UVERBS_ATTR_GET_CONTEXT_NUM_COMP_VECTORS, UVERBS_OUT, 4, 4,
			  .optional = true },
			{ UVERBS_ATTR_GET_CONTEXT_CORE_SUPPORT, UVERBS_OUT, 8, 8,
			  .optional = true },
			{ UVERBS_ATTR_UHW_IN, UVERBS_IN, .optional = true },
			{ UVERBS_ATTR_UHW_OUT, UVERBS_OUT, .optional = true },
		},
	},
	{
		.object = UVERBS_OBJECT_DEVICE,
		.id = UVERBS_METHOD_QUERY_CONTEXT,
		.run = method_query_context,
		.attrs = {
			{ UVERBS_ATTR_QUERY_CONTEXT_NUM_COMP_VECTORS, UVERBS_OUT, 4, 4,
			  .optional = true },
			{ UVERBS_ATTR_QUERY_CONTEXT_CORE_SUPPORT, UVERBS_OUT, 8, 8,
			  .optional = true },
			{ UVERBS_ID_DRIVER_NS, UVERBS_OUT },
		},
	},
	{
		.object = UVERBS_OBJECT_ASYNC_EVENT,
		.id = UVERBS_METHOD_ASYNC_EVENT_ALLOC,
		.run = method_alloc_event_file,
		.attrs = { { UVERBS_ATTR_ASYNC_EVENT_ALLOC_FD_HANDLE, UVERBS_HANDLE } },
	},
	{},
};

const struct uverbs_command uverbs_context_commands[] = {
	{ IB_USER_VERBS_CMD_GET_CONTEXT, legacy_get_context, sizeof(struct ib_uverbs_get_context),
	  sizeof(struct ib_uverbs_get_context_resp), .before_context = true },
	{},
};
