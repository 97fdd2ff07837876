// SPDX-License-Identifier: GPL-2.0
/* Protection domains. */
#include "decode.h"

static int legacy_alloc_pd(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	struct ib_pd *pd = uverbs_object_alloc(ctx, IB_OBJ_PD);
	struct ib_uverbs_alloc_pd_resp resp = {};
	int err;

	if (IS_ERR(pd))
		return PTR_ERR(pd);
	err = ctx->ibdev->uverbs->create_pd(pd, &cmd->udata);
	if (err)
		return uverbs_object_finish(&pd->object, err);
	resp.pd_handle = pd->object.handle;
	return uverbs_reply(&pd->object, cmd, &resp, sizeof(resp));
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
