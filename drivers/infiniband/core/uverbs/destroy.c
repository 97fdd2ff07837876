// SPDX-License-Identifier: GPL-2.0
/* The one verb that destroys objects of every kind. */
#include "decode.h"

/* For a queue, @out learns how many events userspace has read, so that it can wait for them. */
static int destroy(struct uverbs_context *ctx, enum ib_object_kind kind, u64 handle,
		   const struct uverbs_arg *out)
{
	struct ib_uverbs_destroy_cq_resp read = {};
	struct uverbs_object *uobj;
	int err;

	/* Try the buffer first, so that a bad one destroys nothing. */
	err = uverbs_copy_out(out, &read, sizeof(read));
	if (err)
		return err;
	uobj = uverbs_object_claim(ctx, kind, handle);
	if (IS_ERR(uobj))
		return PTR_ERR(uobj);
	err = uverbs_object_destroy(uobj, &read);
	if (err)
		return err;

	if (kind == IB_OBJ_CQ)
		uverbs_copy_out_later(ctx, out, &read, sizeof(read));
	else
		uverbs_copy_out_later(ctx, out, &read.async_events_reported, sizeof(u32));
	return 0;
}

/**
 * uverbs_method_destroy() - the run() of a method that destroys an object
 * @ctx: the caller's context
 * @call: whose first attribute is the handle, and whose second, if any, the reply
 *
 * Return: 0, -ENOENT if the context has no such handle, -EINVAL if it is of
 * another kind, -EBUSY if the object is in use, or the card's error.
 */
int uverbs_method_destroy(struct uverbs_context *ctx, struct uverbs_call *call)
{
	return destroy(ctx, call->method->destroys, call->args[0].value, &call->args[1]);
}
EXPORT_SYMBOL_GPL(uverbs_method_destroy);

int uverbs_legacy_destroy(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	u32 handle = cmd->def->out_size ? cmd->req.destroy_queue.qp_handle :
					  cmd->req.destroy.pd_handle;

	return destroy(ctx, cmd->def->destroys, handle, &cmd->out);
}

/* Only a work queue has a reply. */
int uverbs_legacy_destroy_ex(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	struct ib_uverbs_ex_destroy_wq_resp resp = { .response_length = sizeof(resp) };
	struct uverbs_arg events = {};

	if (cmd->req.destroy_ex.comp_mask)
		return -EOPNOTSUPP;
	if (cmd->def->out_size) {
		if (uverbs_copy_out(&cmd->out, &resp, sizeof(resp)))
			return -EFAULT;
		events.ptr = cmd->out.ptr + offsetof(typeof(resp), events_reported);
		events.len = sizeof(resp.events_reported);
	}
	return destroy(ctx, cmd->def->destroys, cmd->req.destroy_ex.wq_handle, &events);
}
