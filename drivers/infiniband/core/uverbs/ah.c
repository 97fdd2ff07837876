// SPDX-License-Identifier: GPL-2.0
/* Address handles. */
#include "decode.h"

static int legacy_create_ah(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	const struct ib_uverbs_create_ah *in = &cmd->req.create_ah;
	struct ib_ah_attr attr = {
		.dlid = in->attr.dlid,
		.port = in->attr.port_num,
		.sgid_index = in->attr.grh.sgid_index,
		.static_rate = in->attr.static_rate,
		.is_global = in->attr.is_global,
	};
	struct ib_uverbs_create_ah_resp resp = {};
	struct uverbs_create new;
	struct ib_ah *ah = NULL;
	struct ib_pd *pd;
	int err = uverbs_create_begin(&new, ctx, IB_OBJ_AH, &cmd->udata);

	if (err)
		return err;
	memcpy(&attr.dgid, in->attr.grh.dgid, sizeof(attr.dgid));
	pd = uverbs_create_parent(&new, IB_OBJ_PD, in->pd_handle);
	if (!new.err)
		ah = uverbs_create_set(&new, ib_ah_create(&new.caller, pd, &attr));
	if (ah)
		new.err = ctx->ibdev->uverbs->describe_ah(ah, &cmd->udata);
	resp.ah_handle = new.handle;
	return uverbs_reply(&new, cmd, &resp, sizeof(resp));
}

const struct uverbs_method uverbs_ah_methods[] = {
	{
		.object = UVERBS_OBJECT_AH,
		.id = UVERBS_METHOD_AH_DESTROY,
		.run = uverbs_method_destroy,
		.destroys = IB_OBJ_AH,
		.attrs = { { UVERBS_ATTR_DESTROY_AH_HANDLE, UVERBS_HANDLE } },
	},
	{},
};

const struct uverbs_command uverbs_ah_commands[] = {
	{ IB_USER_VERBS_CMD_CREATE_AH, legacy_create_ah, sizeof(struct ib_uverbs_create_ah),
	  sizeof(struct ib_uverbs_create_ah_resp) },
	{ IB_USER_VERBS_CMD_DESTROY_AH, uverbs_legacy_destroy, sizeof(struct ib_uverbs_destroy_ah),
	  .destroys = IB_OBJ_AH },
	{},
};
