// SPDX-License-Identifier: GPL-2.0
/* Shared receive queues. */
#include <rdma/ib_srq.h>

#include "decode.h"

/* The specification ignores a limit that is given at creation. */
struct srq_request {
	u64 user_handle;
	u64 event_fd;
	u64 type;
	u64 pd;
	u64 xrcd;
	u64 cq;
	u32 max_wr;
	u32 max_sge;
};

/* Returns NULL after an error, which is then in @new. */
static struct ib_srq *create_srq(struct uverbs_create *new, const struct srq_request *req)
{
	struct ib_srq_attr attr = {
		.type = min_t(u64, req->type, U32_MAX),
		.pd = uverbs_create_parent(new, IB_OBJ_PD, req->pd),
		.max_wr = req->max_wr,
		.max_sge = req->max_sge,
	};

	if (req->type == IB_UVERBS_SRQT_XRC) {
		attr.cq = uverbs_create_parent(new, IB_OBJ_CQ, req->cq);
		attr.xrcd = uverbs_create_parent(new, IB_OBJ_XRCD, req->xrcd);
	}
	uverbs_create_events(new, req->event_fd, req->user_handle);
	return new->err ? NULL : uverbs_create_set(new, ib_srq_create(&new->caller, &attr));
}

static int method_create_srq(struct uverbs_context *ctx, struct uverbs_call *call)
{
	struct srq_request req = {
		.user_handle = uverbs_value(call, UVERBS_ATTR_CREATE_SRQ_USER_HANDLE),
		.event_fd = uverbs_handle(call, UVERBS_ATTR_CREATE_SRQ_EVENT_FD),
		.type = uverbs_value(call, UVERBS_ATTR_CREATE_SRQ_TYPE),
		.pd = uverbs_handle(call, UVERBS_ATTR_CREATE_SRQ_PD_HANDLE),
		.xrcd = uverbs_handle(call, UVERBS_ATTR_CREATE_SRQ_XRCD_HANDLE),
		.cq = uverbs_handle(call, UVERBS_ATTR_CREATE_SRQ_CQ_HANDLE),
		.max_wr = uverbs_value(call, UVERBS_ATTR_CREATE_SRQ_MAX_WR),
		.max_sge = uverbs_value(call, UVERBS_ATTR_CREATE_SRQ_MAX_SGE),
	};
	struct uverbs_udata udata = uverbs_call_udata(call);
	struct uverbs_create new;
	struct ib_srq *srq;
	int err = uverbs_create_begin(&new, ctx, IB_OBJ_SRQ, &udata);

	if (err)
		return err;
	srq = create_srq(&new, &req);
	if (srq && (uverbs_put_u32(call, UVERBS_ATTR_CREATE_SRQ_RESP_MAX_WR, srq->max_wr) ||
		    uverbs_put_u32(call, UVERBS_ATTR_CREATE_SRQ_RESP_MAX_SGE, srq->max_sge) ||
		    uverbs_put_u32(call, UVERBS_ATTR_CREATE_SRQ_RESP_SRQ_NUM, srq->number) ||
		    uverbs_put_handle(call, UVERBS_ATTR_CREATE_SRQ_HANDLE, new.handle)))
		err = -EFAULT;
	return uverbs_create_end(&new, err);
}

static int create_from_legacy(struct uverbs_context *ctx, const struct uverbs_legacy *cmd,
			      const struct srq_request *req)
{
	struct ib_uverbs_create_srq_resp resp = {};
	struct uverbs_create new;
	struct ib_srq *srq;
	int err = uverbs_create_begin(&new, ctx, IB_OBJ_SRQ, &cmd->udata);

	if (err)
		return err;
	srq = create_srq(&new, req);
	if (srq) {
		resp.srq_handle = new.handle;
		resp.max_wr = srq->max_wr;
		resp.max_sge = srq->max_sge;
		resp.srqn = srq->number;
	}
	return uverbs_reply(&new, cmd, &resp, sizeof(resp));
}

static int legacy_create_srq(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	const struct ib_uverbs_create_srq *in = &cmd->req.create_srq;
	struct srq_request req = {
		.user_handle = in->user_handle,
		.event_fd = UVERBS_NONE,
		.type = IB_UVERBS_SRQT_BASIC,
		.pd = in->pd_handle,
		.max_wr = in->max_wr,
		.max_sge = in->max_sge,
	};

	return create_from_legacy(ctx, cmd, &req);
}

static int legacy_create_xsrq(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	const struct ib_uverbs_create_xsrq *in = &cmd->req.create_xsrq;
	struct srq_request req = {
		.user_handle = in->user_handle,
		.event_fd = UVERBS_NONE,
		.type = in->srq_type,
		.pd = in->pd_handle,
		.xrcd = in->xrcd_handle,
		.cq = in->cq_handle,
		.max_wr = in->max_wr,
		.max_sge = in->max_sge,
	};

	return create_from_legacy(ctx, cmd, &req);
}

static int legacy_modify_srq(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	const struct ib_uverbs_modify_srq *in = &cmd->req.modify_srq;
	struct ib_srq *srq;
	int err = 0;

	/* No device says that it can resize one, and for that the ABI has EINVAL. */
	if (in->attr_mask & ~IB_SRQ_LIMIT)
		return -EINVAL;
	srq = uverbs_object_get(ctx, IB_OBJ_SRQ, in->srq_handle);
	if (IS_ERR(srq))
		return PTR_ERR(srq);
	if (in->attr_mask)
		err = ib_srq_arm(srq, in->srq_limit);
	ib_object_put(&srq->object);
	return err;
}

static int legacy_query_srq(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	struct ib_srq *srq = uverbs_object_get(ctx, IB_OBJ_SRQ, cmd->req.query_srq.srq_handle);
	struct ib_uverbs_query_srq_resp resp = {};
	int err;

	if (IS_ERR(srq))
		return PTR_ERR(srq);
	resp.max_wr = srq->max_wr;
	resp.max_sge = srq->max_sge;
	err = ib_srq_query_limit(srq, &resp.srq_limit);
	ib_object_put(&srq->object);
	return err ?: uverbs_copy_out(&cmd->out, &resp, sizeof(resp));
}

const struct uverbs_method uverbs_srq_methods[] = {
	{
		.object = UVERBS_OBJECT_SRQ,
		.id = UVERBS_METHOD_SRQ_CREATE,
		.run = method_create_srq,
		.attrs = {
			{ UVERBS_ATTR_CREATE_SRQ_HANDLE, UVERBS_HANDLE },
			{ UVERBS_ATTR_CREATE_SRQ_PD_HANDLE, UVERBS_HANDLE },
			{ UVERBS_ATTR_CREATE_SRQ_XRCD_HANDLE, UVERBS_HANDLE, .optional = true },
			{ UVERBS_ATTR_CREATE_SRQ_CQ_HANDLE, UVERBS_HANDLE, .optional = true },
			{ UVERBS_ATTR_CREATE_SRQ_USER_HANDLE, UVERBS_U64 },
			{ UVERBS_ATTR_CREATE_SRQ_MAX_WR, UVERBS_U32 },
			{ UVERBS_ATTR_CREATE_SRQ_MAX_SGE, UVERBS_U32 },
			{ UVERBS_ATTR_CREATE_SRQ_LIMIT, UVERBS_U32 },
			{ UVERBS_ATTR_CREATE_SRQ_TYPE, UVERBS_U64 },
			{ UVERBS_ATTR_CREATE_SRQ_EVENT_FD, UVERBS_HANDLE, .optional = true },
			{ UVERBS_ATTR_CREATE_SRQ_RESP_MAX_WR, UVERBS_OUT, 4, 4 },
			{ UVERBS_ATTR_CREATE_SRQ_RESP_MAX_SGE, UVERBS_OUT, 4, 4 },
			{ UVERBS_ATTR_CREATE_SRQ_RESP_SRQ_NUM, UVERBS_OUT, 4, 4, .optional = true },
			{ UVERBS_ATTR_UHW_IN, UVERBS_IN, .optional = true },
			{ UVERBS_ATTR_UHW_OUT, UVERBS_OUT, .optional = true },
		},
	},
	{
		.object = UVERBS_OBJECT_SRQ,
		.id = UVERBS_METHOD_SRQ_DESTROY,
		.run = uverbs_method_destroy,
		.destroys = IB_OBJ_SRQ,
		.attrs = {
			{ UVERBS_ATTR_DESTROY_SRQ_HANDLE, UVERBS_HANDLE },
			{ UVERBS_ATTR_DESTROY_SRQ_RESP, UVERBS_OUT, 4, 4 },
		},
	},
	{},
};

const struct uverbs_command uverbs_srq_commands[] = {
	{ IB_USER_VERBS_CMD_CREATE_SRQ, legacy_create_srq, sizeof(struct ib_uverbs_create_srq),
	  sizeof(struct ib_uverbs_create_srq_resp) },
	{ IB_USER_VERBS_CMD_CREATE_XSRQ, legacy_create_xsrq, sizeof(struct ib_uverbs_create_xsrq),
	  sizeof(struct ib_uverbs_create_srq_resp) },
	{ IB_USER_VERBS_CMD_MODIFY_SRQ, legacy_modify_srq, sizeof(struct ib_uverbs_modify_srq) },
	{ IB_USER_VERBS_CMD_QUERY_SRQ, legacy_query_srq, sizeof(struct ib_uverbs_query_srq),
	  sizeof(struct ib_uverbs_query_srq_resp) },
	{ IB_USER_VERBS_CMD_DESTROY_SRQ, uverbs_legacy_destroy,
	  sizeof(struct ib_uverbs_destroy_srq), sizeof(struct ib_uverbs_destroy_srq_resp),
	  .destroys = IB_OBJ_SRQ },
	{},
};
