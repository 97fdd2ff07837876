// SPDX-License-Identifier: GPL-2.0
/* The counters of flows. */
#include <linux/slab.h>
#include <rdma/ib_raw.h>

#include "decode.h"

static int method_create(struct uverbs_context *ctx, struct uverbs_call *call)
{
	struct uverbs_create new;
	int err = uverbs_create_begin(&new, ctx, IB_OBJ_FLOW_COUNTERS, NULL);

	if (err)
		return err;
	if (uverbs_create_set(&new, ib_flow_counters_create(&new.caller)))
		err = uverbs_put_handle(call, UVERBS_ATTR_CREATE_COUNTERS_HANDLE, new.handle);
	return uverbs_create_end(&new, err);
}

/* The one flag allows values that are not fresh. Ours always are. */
static int method_read(struct uverbs_context *ctx, struct uverbs_call *call)
{
	const struct uverbs_arg *out = uverbs_arg(call, UVERBS_ATTR_READ_COUNTERS_BUFF);
	struct ib_flow_counters *counters;
	int err;

	u64 *values __free(kvfree) = kvzalloc(out->len, GFP_KERNEL_ACCOUNT);

	if (!values)
		return -ENOMEM;
	if (uverbs_value(call, UVERBS_ATTR_READ_COUNTERS_FLAGS) &
	    ~IB_UVERBS_READ_COUNTERS_PREFER_CACHED)
		return -EINVAL;
	counters = uverbs_object_get(ctx, IB_OBJ_FLOW_COUNTERS,
				     uverbs_value(call, UVERBS_ATTR_READ_COUNTERS_HANDLE));
	if (IS_ERR(counters))
		return PTR_ERR(counters);
	err = ib_flow_counters_read(counters, values, out->len / sizeof(*values));
	ib_object_put(&counters->object);
	return err ?: uverbs_copy_out(out, values, out->len);
}

const struct uverbs_method uverbs_flow_counters_methods[] = {
	{
		.object = UVERBS_OBJECT_COUNTERS,
		.id = UVERBS_METHOD_COUNTERS_CREATE,
		.run = method_create,
		.attrs = { { UVERBS_ATTR_CREATE_COUNTERS_HANDLE, UVERBS_HANDLE } },
	},
	{
		.object = UVERBS_OBJECT_COUNTERS,
		.id = UVERBS_METHOD_COUNTERS_DESTROY,
		.run = uverbs_method_destroy,
		.destroys = IB_OBJ_FLOW_COUNTERS,
		.attrs = { { UVERBS_ATTR_DESTROY_COUNTERS_HANDLE, UVERBS_HANDLE } },
	},
	{
		.object = UVERBS_OBJECT_COUNTERS,
		.id = UVERBS_METHOD_COUNTERS_READ,
		.run = method_read,
		.attrs = {
			{ UVERBS_ATTR_READ_COUNTERS_HANDLE, UVERBS_HANDLE },
			{ UVERBS_ATTR_READ_COUNTERS_BUFF, UVERBS_OUT },
			{ UVERBS_ATTR_READ_COUNTERS_FLAGS, UVERBS_FLAGS, .optional = true },
		},
	},
	{},
};
