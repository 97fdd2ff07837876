// SPDX-License-Identifier: GPL-2.0
/* Completion queues and their channels. */
#include "decode.h"

struct cq_request {
	u64 user_handle;
	u64 channel;
	u64 event_fd;
	struct ib_cq_attr attr;
};

static void tell_channel(struct ib_cq *cq)
{
	struct uverbs_object *uobj = cq->object.data;

	uverbs_source_raise(uobj->completions, 0);
}

/* Returns NULL after an error, which is then in @new. */
static struct ib_cq *create_cq(struct uverbs_create *new, struct cq_request *req)
{
	struct uverbs_object *uobj = new->uobj;

	new->err = uverbs_source_attach(uobj->ctx, uobj->completions, UVERBS_CHANNEL, req->channel,
					req->user_handle);
	uverbs_create_events(new, req->event_fd, req->user_handle);
	if (new->err)
		return NULL;
	req->attr.notify = tell_channel;
	req->attr.data = uobj;
	return uverbs_create_set(new, ib_cq_create(&new->caller, &req->attr));
}

static int method_create_cq(struct uverbs_context *ctx, struct uverbs_call *call)
{
	struct cq_request req = {
		.user_handle = uverbs_value(call, UVERBS_ATTR_CREATE_CQ_USER_HANDLE),
		.channel = uverbs_handle(call, UVERBS_ATTR_CREATE_CQ_COMP_CHANNEL),
		.event_fd = uverbs_handle(call, UVERBS_ATTR_CREATE_CQ_EVENT_FD),
		.attr.entries = uverbs_value(call, UVERBS_ATTR_CREATE_CQ_CQE),
		.attr.vector = uverbs_value(call, UVERBS_ATTR_CREATE_CQ_COMP_VECTOR),
		.attr.flags = uverbs_value(call, UVERBS_ATTR_CREATE_CQ_FLAGS),
	};
	struct uverbs_udata udata = uverbs_call_udata(call);
	struct uverbs_create new;
	struct ib_cq *cq;
	int err = uverbs_create_begin(&new, ctx, IB_OBJ_CQ, &udata);

	if (err)
		return err;
	cq = create_cq(&new, &req);
	if (cq && (uverbs_put_u32(call, UVERBS_ATTR_CREATE_CQ_RESP_CQE, cq->entries) ||
		   uverbs_put_handle(call, UVERBS_ATTR_CREATE_CQ_HANDLE, new.handle)))
		err = -EFAULT;
	return uverbs_create_end(&new, err);
}

/* The plain reply is the start of the extended one. */
static int create_from_legacy(struct uverbs_context *ctx, const struct uverbs_legacy *cmd,
			      const struct ib_uverbs_ex_create_cq *in)
{
	struct cq_request req = {
		.user_handle = in->user_handle,
		.channel = in->comp_channel < 0 ? UVERBS_NONE : in->comp_channel,
		.event_fd = UVERBS_NONE,
		.attr.entries = in->cqe,
		.attr.vector = in->comp_vector,
		.attr.flags = in->flags,
	};
	struct ib_uverbs_ex_create_cq_resp resp = { .response_length = sizeof(resp) };
	struct uverbs_create new;
	struct ib_cq *cq;
	int err;

	if (in->comp_mask || in->reserved)
		return -EINVAL;
	err = uverbs_create_begin(&new, ctx, IB_OBJ_CQ, &cmd->udata);
	if (err)
		return err;
	cq = create_cq(&new, &req);
	resp.base.cq_handle = new.handle;
	resp.base.cqe = cq ? cq->entries : 0;
	return uverbs_reply(&new, cmd, &resp, cmd->def->out_size);
}

static int legacy_create_cq(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	const struct ib_uverbs_create_cq *in = &cmd->req.create_cq;
	struct ib_uverbs_ex_create_cq extended = {
		.user_handle = in->user_handle,
		.cqe = in->cqe,
		.comp_vector = in->comp_vector,
		.comp_channel = in->comp_channel,
	};

	return create_from_legacy(ctx, cmd, &extended);
}

static int legacy_create_cq_ex(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	return create_from_legacy(ctx, cmd, &cmd->req.create_cq_ex);
}

static int legacy_resize_cq(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	const struct ib_uverbs_resize_cq *in = &cmd->req.resize_cq;
	struct ib_caller caller = uverbs_caller(ctx, &cmd->udata);
	struct ib_uverbs_resize_cq_resp resp = {};
	struct ib_cq *cq;
	int err, entries;

	/* Try the buffer first, so that a bad one resizes nothing. */
	err = uverbs_copy_out(&cmd->out, &resp, sizeof(resp));
	if (err)
		return err;
	cq = uverbs_object_get(ctx, IB_OBJ_CQ, in->cq_handle);
	if (IS_ERR(cq))
		return PTR_ERR(cq);
	entries = ib_cq_resize(&caller, cq, in->cqe);
	ib_object_put(&cq->object);
	if (entries < 0)
		return entries;

	resp.cqe = entries;
	uverbs_copy_out_later(ctx, &cmd->out, &resp, sizeof(resp));
	return 0;
}

static int legacy_modify_cq(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	const struct ib_uverbs_ex_modify_cq *in = &cmd->req.modify_cq;
	struct ib_cq *cq;
	int err;

	if (!in->attr_mask || in->reserved)
		return -EINVAL;
	if (in->attr_mask != IB_CQ_MODERATE)
		return -EOPNOTSUPP;
	cq = uverbs_object_get(ctx, IB_OBJ_CQ, in->cq_handle);
	if (IS_ERR(cq))
		return PTR_ERR(cq);
	err = ib_cq_moderate(cq, in->attr.cq_count, in->attr.cq_period);
	ib_object_put(&cq->object);
	return err;
}

static int legacy_create_channel(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	struct ib_uverbs_create_comp_channel_resp resp = {};
	struct uverbs_new_fd new;
	int err = uverbs_event_file_prepare(ctx->udev, UVERBS_CHANNEL, &new);

	if (err)
		return err;
	resp.fd = new.fd;
	return uverbs_event_file_finish(ctx, &new, uverbs_copy_out(&cmd->out, &resp, sizeof(resp)));
}

const struct uverbs_method uverbs_cq_methods[] = {
	{
		.object = UVERBS_OBJECT_CQ,
		.id = UVERBS_METHOD_CQ_CREATE,
		.run = method_create_cq,
		.attrs = {
			{ UVERBS_ATTR_CREATE_CQ_HANDLE, UVERBS_HANDLE },
			{ UVERBS_ATTR_CREATE_CQ_CQE, UVERBS_U32 },
			{ UVERBS_ATTR_CREATE_CQ_USER_HANDLE, UVERBS_U64 },
			{ UVERBS_ATTR_CREATE_CQ_COMP_CHANNEL, UVERBS_HANDLE, .optional = true },
			{ UVERBS_ATTR_CREATE_CQ_COMP_VECTOR, UVERBS_U32 },
			{ UVERBS_ATTR_CREATE_CQ_FLAGS, UVERBS_FLAGS, .optional = true },
			{ UVERBS_ATTR_CREATE_CQ_RESP_CQE, UVERBS_OUT, 4, 4 },
			{ UVERBS_ATTR_CREATE_CQ_EVENT_FD, UVERBS_HANDLE, .optional = true },
			{ UVERBS_ATTR_UHW_IN, UVERBS_IN, .optional = true },
			{ UVERBS_ATTR_UHW_OUT, UVERBS_OUT, .optional = true },
		},
	},
	{
		.object = UVERBS_OBJECT_CQ,
		.id = UVERBS_METHOD_CQ_DESTROY,
		.run = uverbs_method_destroy,
		.destroys = IB_OBJ_CQ,
		.attrs = {
			{ UVERBS_ATTR_DESTROY_CQ_HANDLE, UVERBS_HANDLE },
			{ UVERBS_ATTR_DESTROY_CQ_RESP, UVERBS_OUT, 8, 8 },
		},
	},
	{},
};

const struct uverbs_command uverbs_cq_commands[] = {
	{ IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL, legacy_create_channel,
	  sizeof(struct ib_uverbs_create_comp_channel),
	  sizeof(struct ib_uverbs_create_comp_channel_resp) },
	{ IB_USER_VERBS_CMD_CREATE_CQ, legacy_create_cq, sizeof(struct ib_uverbs_create_cq),
	  sizeof(struct ib_uverbs_create_cq_resp) },
	{ UVERBS_EXTENDED | IB_USER_VERBS_EX_CMD_CREATE_CQ, legacy_create_cq_ex,
	  sizeof(struct ib_uverbs_ex_create_cq), sizeof(struct ib_uverbs_ex_create_cq_resp),
	  .old_in_size = offsetofend(struct ib_uverbs_ex_create_cq, comp_mask) },
	{ IB_USER_VERBS_CMD_RESIZE_CQ, legacy_resize_cq, sizeof(struct ib_uverbs_resize_cq),
	  sizeof(struct ib_uverbs_resize_cq_resp) },
	{ UVERBS_EXTENDED | IB_USER_VERBS_EX_CMD_MODIFY_CQ, legacy_modify_cq,
	  sizeof(struct ib_uverbs_ex_modify_cq) },
	{ IB_USER_VERBS_CMD_DESTROY_CQ, uverbs_legacy_destroy, sizeof(struct ib_uverbs_destroy_cq),
	  sizeof(struct ib_uverbs_destroy_cq_resp), .destroys = IB_OBJ_CQ },
	{},
};
