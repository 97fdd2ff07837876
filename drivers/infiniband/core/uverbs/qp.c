// SPDX-License-Identifier: GPL-2.0
/* Creating and destroying queue pairs. */
#include <linux/capability.h>

#include "decode.h"

#define KNOWN_FLAGS (IB_UVERBS_QP_CREATE_BLOCK_MULTICAST_LOOPBACK | IB_UVERBS_QP_CREATE_SQ_SIG_ALL)
#define RAW_FLAGS \
	(KNOWN_FLAGS | IB_UVERBS_QP_CREATE_SCATTER_FCS | IB_UVERBS_QP_CREATE_CVLAN_STRIPPING)

/* The handles that the type has no use for are ignored. */
struct qp_request {
	u64 user_handle;
	u64 event_fd;
	u64 type;
	u64 pd;
	u64 xrcd;
	u64 send_cq;
	u64 recv_cq;
	u64 srq;
	u64 table;
	u32 flags;
	struct ib_uverbs_qp_cap cap;
};

static int check_request(const struct qp_request *req)
{
	switch (req->type) {
	case IB_UVERBS_QPT_RC:
	case IB_UVERBS_QPT_UC:
	case IB_UVERBS_QPT_UD:
	case IB_UVERBS_QPT_XRC_INI:
	case IB_UVERBS_QPT_XRC_TGT:
		return req->flags & ~KNOWN_FLAGS || req->table != UVERBS_NONE ? -EOPNOTSUPP : 0;
	case IB_UVERBS_QPT_RAW_PACKET:
		if (!capable(CAP_NET_RAW))
			return -EPERM;
		return req->flags & ~RAW_FLAGS ? -EOPNOTSUPP : 0;
	case IB_UVERBS_QPT_DRIVER:
		return -EOPNOTSUPP;
	default:
		return -EINVAL;
	}
}

static void init_qp(struct ib_qp *qp, const struct qp_request *req)
{
	qp->type = req->type;
	qp->flags = req->flags;
	qp->query = uverbs_qp_status;
	mutex_init(&qp->lock);
	INIT_LIST_HEAD(&qp->memberships);
}

static int adopt_receive_side(struct ib_qp *qp, const struct qp_request *req)
{
	qp->recv_cq = uverbs_object_adopt(&qp->object, IB_OBJ_CQ, req->recv_cq);
	if (IS_ERR(qp->recv_cq) || req->srq == UVERBS_NONE)
		return PTR_ERR_OR_ZERO(qp->recv_cq);

	qp->srq = uverbs_object_adopt(&qp->object, IB_OBJ_SRQ, req->srq);
	if (IS_ERR(qp->srq))
		return PTR_ERR(qp->srq);
	return qp->srq->type == IB_UVERBS_SRQT_BASIC ? 0 : -EINVAL;
}

static int build_qp(struct ib_qp *qp, const struct qp_request *req,
		    const struct uverbs_udata *udata)
{
	int err;

	init_qp(qp, req);
	qp->pd = uverbs_object_adopt(&qp->object, IB_OBJ_PD, req->pd);
	qp->send_cq = uverbs_object_adopt(&qp->object, IB_OBJ_CQ, req->send_cq);
	err = PTR_ERR_OR_ZERO(qp->pd) ?: PTR_ERR_OR_ZERO(qp->send_cq);
	if (!err && qp->type != IB_UVERBS_QPT_XRC_INI)
		err = adopt_receive_side(qp, req);
	if (err)
		return err;

	qp->cap = req->cap;
	if (qp->srq || !qp->recv_cq) {
		qp->cap.max_recv_wr = 0;
		qp->cap.max_recv_sge = 0;
	}
	return uverbs_driver_of(&qp->object)->create_qp(qp, udata);
}

/* It cannot send, and its work queues have their own sizes and flags. */
static int build_rss_qp(struct ib_qp *qp, const struct qp_request *req,
			const struct uverbs_udata *udata)
{
	if (req->flags & ~KNOWN_FLAGS || req->cap.max_send_wr)
		return -EOPNOTSUPP;
	if (req->cap.max_recv_wr || req->srq != UVERBS_NONE)
		return -EINVAL;

	init_qp(qp, req);
	qp->pd = uverbs_object_adopt(&qp->object, IB_OBJ_PD, req->pd);
	if (IS_ERR(qp->pd))
		return PTR_ERR(qp->pd);
	qp->table = uverbs_object_adopt(&qp->object, IB_OBJ_IND_TABLE, req->table);
	return PTR_ERR_OR_ZERO(qp->table) ?: uverbs_driver_of(&qp->object)->create_qp(qp, udata);
}

/* Other processes may open an XRC target, so its creator too gets only an alias. */
static int build_xrc_target(struct ib_object *alias, const struct qp_request *req,
			    const struct uverbs_udata *udata)
{
	struct ib_qp *qp = uverbs_object_alloc_shared(alias->ctx, IB_OBJ_QP);

	if (IS_ERR(qp))
		return PTR_ERR(qp);
	init_qp(qp, req);
	uverbs_object_alias(alias, &qp->object);
	qp->xrcd = uverbs_object_adopt(alias, IB_OBJ_XRCD, req->xrcd);
	if (IS_ERR(qp->xrcd))
		return PTR_ERR(qp->xrcd);
	uverbs_object_hold(&qp->object, &qp->xrcd->object);
	return uverbs_driver_of(alias)->create_qp(qp, udata) ?: uverbs_xrc_share_target(qp);
}

/* Returns what the new handle names, not yet finished. */
static struct ib_object *create_qp(struct uverbs_context *ctx, const struct qp_request *req,
				   const struct uverbs_udata *udata)
{
	bool shared = req->type == IB_UVERBS_QPT_XRC_TGT;
	struct ib_object *object;
	int err = check_request(req);

	if (err)
		return ERR_PTR(err);
	object = uverbs_object_alloc(ctx, shared ? IB_OBJ_ALIAS : IB_OBJ_QP);
	if (IS_ERR(object))
		return object;

	err = uverbs_source_attach(ctx, &object->events, UVERBS_ASYNC_FILE, req->event_fd,
				   req->user_handle);
	if (!err && shared)
		err = build_xrc_target(object, req, udata);
	else if (!err && req->table != UVERBS_NONE)
		err = build_rss_qp(uverbs_qp_of(object), req, udata);
	else if (!err)
		err = build_qp(uverbs_qp_of(object), req, udata);
	return err ? ERR_PTR(uverbs_object_finish(object, err)) : object;
}

void uverbs_qp_cleanup(struct ib_object *object)
{
	ib_gid_put(uverbs_qp_of(object)->source);
}

static int method_create_qp(struct uverbs_context *ctx, struct uverbs_call *call)
{
	struct qp_request req = {
		.user_handle = uverbs_value(call, UVERBS_ATTR_CREATE_QP_USER_HANDLE),
		.event_fd = uverbs_handle(call, UVERBS_ATTR_CREATE_QP_EVENT_FD),
		.type = uverbs_value(call, UVERBS_ATTR_CREATE_QP_TYPE),
		.pd = uverbs_handle(call, UVERBS_ATTR_CREATE_QP_PD_HANDLE),
		.xrcd = uverbs_handle(call, UVERBS_ATTR_CREATE_QP_XRCD_HANDLE),
		.send_cq = uverbs_handle(call, UVERBS_ATTR_CREATE_QP_SEND_CQ_HANDLE),
		.recv_cq = uverbs_handle(call, UVERBS_ATTR_CREATE_QP_RECV_CQ_HANDLE),
		.srq = uverbs_handle(call, UVERBS_ATTR_CREATE_QP_SRQ_HANDLE),
		.table = uverbs_handle(call, UVERBS_ATTR_CREATE_QP_IND_TABLE_HANDLE),
		.flags = uverbs_value(call, UVERBS_ATTR_CREATE_QP_FLAGS),
	};
	const struct uverbs_arg *cap_out = uverbs_arg(call, UVERBS_ATTR_CREATE_QP_RESP_CAP);
	struct uverbs_udata udata = uverbs_call_udata(call);
	struct ib_object *object;
	struct ib_qp *qp;
	int err;

	err = uverbs_copy_in(&req.cap, sizeof(req.cap),
			     uverbs_arg(call, UVERBS_ATTR_CREATE_QP_CAP));
	if (err)
		return err;
	object = create_qp(ctx, &req, &udata);
	if (IS_ERR(object))
		return PTR_ERR(object);

	qp = uverbs_qp_of(object);
	if (uverbs_copy_out(cap_out, &qp->cap, sizeof(qp->cap)) ||
	    uverbs_put_u32(call, UVERBS_ATTR_CREATE_QP_RESP_QP_NUM, qp->number) ||
	    uverbs_put_handle(call, UVERBS_ATTR_CREATE_QP_HANDLE, object->handle))
		err = -EFAULT;
	return uverbs_object_finish(object, err);
}

/* The last step of a legacy command that creates or opens a QP */
int uverbs_reply_qp(struct ib_object *object, const struct uverbs_legacy *cmd)
{
	const struct ib_qp *qp = uverbs_qp_of(object);
	struct ib_uverbs_ex_create_qp_resp resp = {
		.base.qp_handle = object->handle,
		.base.qpn = qp->number,
		.base.max_send_wr = qp->cap.max_send_wr,
		.base.max_recv_wr = qp->cap.max_recv_wr,
		.base.max_send_sge = qp->cap.max_send_sge,
		.base.max_recv_sge = qp->cap.max_recv_sge,
		.base.max_inline_data = qp->cap.max_inline_data,
		.response_length = sizeof(resp),
	};

	return uverbs_reply(object, cmd, &resp, cmd->def->out_size);
}

static int create_from_legacy(struct uverbs_context *ctx, const struct uverbs_legacy *cmd,
			      const struct ib_uverbs_ex_create_qp *in)
{
	struct qp_request req = {
		.user_handle = in->user_handle,
		.event_fd = UVERBS_NONE,
		.type = in->qp_type,
		.pd = in->pd_handle,
		.xrcd = in->pd_handle,
		.send_cq = in->send_cq_handle,
		.recv_cq = in->recv_cq_handle,
		.srq = in->is_srq ? in->srq_handle : UVERBS_NONE,
		.table = in->comp_mask ? in->rwq_ind_tbl_handle : UVERBS_NONE,
		.flags = in->create_flags | (in->sq_sig_all ? IB_UVERBS_QP_CREATE_SQ_SIG_ALL : 0),
		.cap = { in->max_send_wr, in->max_recv_wr, in->max_send_sge, in->max_recv_sge,
			 in->max_inline_data },
	};
	struct ib_object *object;

	if (in->comp_mask & ~IB_UVERBS_CREATE_QP_MASK_IND_TABLE)
		return -EOPNOTSUPP;
	object = create_qp(ctx, &req, &cmd->udata);
	return PTR_ERR_OR_ZERO(object) ?: uverbs_reply_qp(object, cmd);
}

/* After its reply's address, the plain request is the start of the extended one. */
static int legacy_create_qp(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	const void *plain = &cmd->req.create_qp;
	struct ib_uverbs_ex_create_qp in = {};

	memcpy(&in, plain + sizeof(u64), offsetof(struct ib_uverbs_ex_create_qp, comp_mask));
	return create_from_legacy(ctx, cmd, &in);
}

static int legacy_create_qp_ex(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	return create_from_legacy(ctx, cmd, &cmd->req.create_qp_ex);
}

const struct uverbs_method uverbs_qp_methods[] = {
	{
		.object = UVERBS_OBJECT_QP,
		.id = UVERBS_METHOD_QP_CREATE,
		.run = method_create_qp,
		.attrs = {
			{ UVERBS_ATTR_CREATE_QP_HANDLE, UVERBS_HANDLE },
			{ UVERBS_ATTR_CREATE_QP_XRCD_HANDLE, UVERBS_HANDLE, .optional = true },
			{ UVERBS_ATTR_CREATE_QP_PD_HANDLE, UVERBS_HANDLE, .optional = true },
			{ UVERBS_ATTR_CREATE_QP_SRQ_HANDLE, UVERBS_HANDLE, .optional = true },
			{ UVERBS_ATTR_CREATE_QP_SEND_CQ_HANDLE, UVERBS_HANDLE, .optional = true },
			{ UVERBS_ATTR_CREATE_QP_RECV_CQ_HANDLE, UVERBS_HANDLE, .optional = true },
			{ UVERBS_ATTR_CREATE_QP_IND_TABLE_HANDLE, UVERBS_HANDLE, .optional = true },
			{ UVERBS_ATTR_CREATE_QP_USER_HANDLE, UVERBS_U64 },
			{ UVERBS_ATTR_CREATE_QP_CAP, UVERBS_IN, sizeof(struct ib_uverbs_qp_cap) },
			{ UVERBS_ATTR_CREATE_QP_TYPE, UVERBS_U64 },
			{ UVERBS_ATTR_CREATE_QP_FLAGS, UVERBS_FLAGS, .optional = true },
			{ UVERBS_ATTR_CREATE_QP_EVENT_FD, UVERBS_HANDLE, .optional = true },
			{ UVERBS_ATTR_CREATE_QP_RESP_CAP, UVERBS_OUT,
			  sizeof(struct ib_uverbs_qp_cap) },
			{ UVERBS_ATTR_CREATE_QP_RESP_QP_NUM, UVERBS_OUT, 4, 4 },
			{ UVERBS_ATTR_UHW_IN, UVERBS_IN, .optional = true },
			{ UVERBS_ATTR_UHW_OUT, UVERBS_OUT, .optional = true },
		},
	},
	{
		.object = UVERBS_OBJECT_QP,
		.id = UVERBS_METHOD_QP_DESTROY,
		.run = uverbs_method_destroy,
		.destroys = IB_OBJ_QP,
		.attrs = {
			{ UVERBS_ATTR_DESTROY_QP_HANDLE, UVERBS_HANDLE },
			{ UVERBS_ATTR_DESTROY_QP_RESP, UVERBS_OUT, 4, 4 },
		},
	},
	{},
};

const struct uverbs_command uverbs_qp_commands[] = {
	{ IB_USER_VERBS_CMD_CREATE_QP, legacy_create_qp, sizeof(struct ib_uverbs_create_qp),
	  sizeof(struct ib_uverbs_create_qp_resp) },
	{ UVERBS_EXTENDED | IB_USER_VERBS_EX_CMD_CREATE_QP, legacy_create_qp_ex,
	  sizeof(struct ib_uverbs_ex_create_qp), sizeof(struct ib_uverbs_ex_create_qp_resp),
	  .old_in_size = offsetofend(struct ib_uverbs_ex_create_qp, create_flags) },
	{ IB_USER_VERBS_CMD_DESTROY_QP, uverbs_legacy_destroy, sizeof(struct ib_uverbs_destroy_qp),
	  sizeof(struct ib_uverbs_destroy_qp_resp), .destroys = IB_OBJ_QP },
	{},
};
