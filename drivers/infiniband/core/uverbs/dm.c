// SPDX-License-Identifier: GPL-2.0
/* Device memory. The method that allocates it is the driver's, since it says how to map it. */
#include "decode.h"

static int method_reg_dm(struct uverbs_context *ctx, struct uverbs_call *call)
{
	struct ib_mr_attr attr = {
		.start = uverbs_value(call, UVERBS_ATTR_REG_DM_MR_OFFSET),
		.length = uverbs_value(call, UVERBS_ATTR_REG_DM_MR_LENGTH),
		.access = uverbs_value(call, UVERBS_ATTR_REG_DM_MR_ACCESS_FLAGS),
	};
	struct uverbs_create new;
	struct ib_mr *mr = NULL;
	int err = uverbs_create_begin(&new, ctx, IB_OBJ_MR, NULL);

	if (err)
		return err;
	attr.pd = uverbs_create_parent(&new, IB_OBJ_PD,
				       uverbs_value(call, UVERBS_ATTR_REG_DM_MR_PD_HANDLE));
	attr.dm = uverbs_create_parent(&new, IB_OBJ_DM,
				       uverbs_value(call, UVERBS_ATTR_REG_DM_MR_DM_HANDLE));
	if (!new.err && !attr.dm)
		new.err = -EINVAL;
	if (!new.err)
		mr = uverbs_create_set(&new, ib_mr_create(&new.caller, &attr));
	if (mr && (uverbs_put_u32(call, UVERBS_ATTR_REG_DM_MR_RESP_LKEY, mr->key) ||
		   uverbs_put_u32(call, UVERBS_ATTR_REG_DM_MR_RESP_RKEY, mr->key) ||
		   uverbs_put_handle(call, UVERBS_ATTR_REG_DM_MR_HANDLE, new.handle)))
		err = -EFAULT;
	return uverbs_create_end(&new, err);
}

const struct uverbs_method uverbs_dm_methods[] = {
	{
		.object = UVERBS_OBJECT_DM,
		.id = UVERBS_METHOD_DM_FREE,
		.run = uverbs_method_destroy,
		.destroys = IB_OBJ_DM,
		.attrs = { { UVERBS_ATTR_FREE_DM_HANDLE, UVERBS_HANDLE } },
	},
	{
		.object = UVERBS_OBJECT_MR,
		.id = UVERBS_METHOD_DM_MR_REG,
		.run = method_reg_dm,
		.attrs = {
			{ UVERBS_ATTR_REG_DM_MR_HANDLE, UVERBS_HANDLE },
			{ UVERBS_ATTR_REG_DM_MR_OFFSET, UVERBS_U64 },
			{ UVERBS_ATTR_REG_DM_MR_LENGTH, UVERBS_U64 },
			{ UVERBS_ATTR_REG_DM_MR_PD_HANDLE, UVERBS_HANDLE },
			{ UVERBS_ATTR_REG_DM_MR_ACCESS_FLAGS, UVERBS_FLAGS, .optional = true },
			{ UVERBS_ATTR_REG_DM_MR_DM_HANDLE, UVERBS_HANDLE },
			{ UVERBS_ATTR_REG_DM_MR_RESP_LKEY, UVERBS_OUT, 4, 4 },
			{ UVERBS_ATTR_REG_DM_MR_RESP_RKEY, UVERBS_OUT, 4, 4 },
		},
	},
	{},
};
