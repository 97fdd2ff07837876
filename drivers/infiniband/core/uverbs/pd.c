// SPDX-License-Identifier: GPL-2.0
/* Protection domains. */
#include "decode.h"

static int legacy_alloc_pd(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	struct ib_uverbs_alloc_pd_resp resp = {};
	struct uverbs_create new;
	int err = uverbs_create_begin(&new, ctx, IB_OBJ_PD, &cmd->udata);

	if (err)
		return err;
	uverbs_create_set(&new, ib_pd_create(&new.caller));
	resp.pd_handle = new.handle;
	return uverbs_reply(&new, cmd, &resp, sizeof(resp));
}

const struct uverbs_method uverbs_pd_methods[] = {
	{
		.object = UVERBS_OBJECT_PD,
		.id = UVERBS_METHOD_PD_DESTROY,
		.run = uverbs_method_destroy,
		.destroys = IB_OBJ_PD,
		.attrs = { { UVERBS_ATTR_DESTROY_PD_HANDLE, UVERBS_HANDLE } },
	},
	{},
};

const struct uverbs_command uverbs_pd_commands[] = {
	{ IB_USER_VERBS_CMD_ALLOC_PD, legacy_alloc_pd, sizeof(struct ib_uverbs_alloc_pd),
	  sizeof(struct ib_uverbs_alloc_pd_resp) },
	{ IB_USER_VERBS_CMD_DEALLOC_PD, uverbs_legacy_destroy, sizeof(struct ib_uverbs_dealloc_pd),
	  .destroys = IB_OBJ_PD },
	{},
};
