// SPDX-License-Identifier: GPL-2.0
/* Opening what XRC shares between processes: domains and target QPs. */
#include <linux/cleanup.h>
#include <linux/file.h>

#include "decode.h"

static int legacy_open_xrcd(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	const struct ib_uverbs_open_xrcd *in = &cmd->req.open_xrcd;
	struct file *file __free(fput) = in->fd == U32_MAX ? NULL : fget(in->fd);
	struct ib_uverbs_open_xrcd_resp resp = {};
	struct uverbs_create new;
	int err;

	if (!file && in->fd != U32_MAX)
		return -EBADF;
	err = uverbs_create_begin(&new, ctx, IB_OBJ_XRCD, NULL);
	if (err)
		return err;
	uverbs_create_set(&new, ib_xrcd_open(&new.caller, file ? &file->f_path : NULL, in->oflags));
	resp.xrcd_handle = new.handle;
	return uverbs_reply(&new, cmd, &resp, sizeof(resp));
}

static int legacy_open_qp(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	const struct ib_uverbs_open_qp *in = &cmd->req.open_qp;
	struct uverbs_create new;
	struct ib_qp *qp = NULL;
	struct ib_xrcd *xrcd;
	int err;

	if (in->qp_type != IB_QPT_XRC_TGT)
		return -EINVAL;
	err = uverbs_create_begin(&new, ctx, IB_OBJ_QP, NULL);
	if (err)
		return err;
	xrcd = uverbs_create_parent(&new, IB_OBJ_XRCD, in->pd_handle);
	uverbs_create_events(&new, UVERBS_NONE, in->user_handle);
	if (!new.err)
		qp = uverbs_create_set(&new, ib_xrcd_open_qp(xrcd, in->qpn));
	return uverbs_reply_qp(&new, qp, cmd);
}

const struct uverbs_method uverbs_xrc_methods[] = {
	{
		.object = UVERBS_OBJECT_XRCD,
		.id = UVERBS_METHOD_XRCD_DESTROY,
		.run = uverbs_method_destroy,
		.destroys = IB_OBJ_XRCD,
		.attrs = { { UVERBS_ATTR_DESTROY_XRCD_HANDLE, UVERBS_HANDLE } },
	},
	{},
};

const struct uverbs_command uverbs_xrc_commands[] = {
	{ IB_USER_VERBS_CMD_OPEN_XRCD, legacy_open_xrcd, sizeof(struct ib_uverbs_open_xrcd),
	  sizeof(struct ib_uverbs_open_xrcd_resp) },
	{ IB_USER_VERBS_CMD_CLOSE_XRCD, uverbs_legacy_destroy, sizeof(struct ib_uverbs_close_xrcd),
	  .destroys = IB_OBJ_XRCD },
	{ IB_USER_VERBS_CMD_OPEN_QP, legacy_open_qp, sizeof(struct ib_uverbs_open_qp),
	  sizeof(struct ib_uverbs_create_qp_resp) },
	{},
};
