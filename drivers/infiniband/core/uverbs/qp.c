// SPDX-License-Identifier: GPL-2.0
/* Creating and destroying queue pairs. */
#include "decode.h"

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

static void find_parents(struct uverbs_create *new, const struct qp_request *req,
			 struct ib_qp_init_attr *attr)
{
	attr->ind_table = uverbs_create_parent(new, IB_OBJ_IND_TABLE, req->table);
	if (req->type == IB_QPT_XRC_TGT) {
		attr->xrcd = uverbs_create_parent(new, IB_OBJ_XRCD, req->xrcd);
		return;
	}
	attr->pd = uverbs_create_parent(new, IB_OBJ_PD, req->pd);
	if (!attr->ind_table && attr->type != IB_QPT_DCT)
		attr->send_cq = uverbs_create_parent(new, IB_OBJ_CQ, req->send_cq);
	if (req->type == IB_QPT_XRC_INI || attr->type == IB_QPT_DCI)
		return;
	if (!attr->ind_table)
		attr->recv_cq = uverbs_create_parent(new, IB_OBJ_CQ, req->recv_cq);
	attr->srq = uverbs_create_parent(new, IB_OBJ_SRQ, req->srq);
}

/* Returns NULL after an error, which is then in @new. */
static struct ib_qp *create_qp(struct uverbs_create *new, const struct qp_request *req)
{
	struct ib_qp_init_attr attr = {
		.type = req->type <= IB_QPT_DRIVER ? req->type : U32_MAX,
		.flags = req->flags,
		.cap = { req->cap.max_send_wr, req->cap.max_recv_wr, req->cap.max_send_sge,
			 req->cap.max_recv_sge, req->cap.max_inline_data },
	};

	if (attr.type == IB_QPT_DRIVER) {
		int type = new->caller.ibdev->uverbs->qp_type(new->caller.udata);

		new->err = min(type, 0);
		attr.type = type;
	}
	new->caller.rights = uverbs_rights();
	find_parents(new, req, &attr);
	uverbs_create_events(new, req->event_fd, req->user_handle);
	return new->err ? NULL : uverbs_create_set(new, ib_qp_create(&new->caller, &attr));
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
	struct uverbs_create new;
	struct ib_qp *qp;
	int err;

	err = uverbs_copy_in(&req.cap, sizeof(req.cap),
			     uverbs_arg(call, UVERBS_ATTR_CREATE_QP_CAP));
	if (!err)
		err = uverbs_create_begin(&new, ctx, IB_OBJ_QP, &udata);
	if (err)
		return err;

	BUILD_BUG_ON(sizeof(qp->cap) != sizeof(req.cap));
	qp = create_qp(&new, &req);
	if (qp && (uverbs_copy_out(cap_out, &qp->cap, sizeof(qp->cap)) ||
		   uverbs_put_u32(call, UVERBS_ATTR_CREATE_QP_RESP_QP_NUM, qp->number) ||
		   uverbs_put_handle(call, UVERBS_ATTR_CREATE_QP_HANDLE, new.handle)))
		err = -EFAULT;
	return uverbs_create_end(&new, err);
}

/* The last step of a legacy command that creates or opens a QP, which is NULL after an error */
int uverbs_reply_qp(struct uverbs_create *new, const struct ib_qp *qp,
		    const struct uverbs_legacy *cmd)
{
	struct ib_uverbs_ex_create_qp_resp resp = { .response_length = sizeof(resp) };

	if (qp)
		resp.base = (struct ib_uverbs_create_qp_resp){
			.qp_handle = new->handle,
			.qpn = qp->number,
			.max_send_wr = qp->cap.max_send_wr,
			.max_recv_wr = qp->cap.max_recv_wr,
			.max_send_sge = qp->cap.max_send_sge,
			.max_recv_sge = qp->cap.max_recv_sge,
			.max_inline_data = qp->cap.max_inline_data,
		};
	return uverbs_reply(new, cmd, &resp, cmd->def->out_size);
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
	struct uverbs_create new;
	int err;

	if (in->comp_mask & ~IB_UVERBS_CREATE_QP_MASK_IND_TABLE)
		return -EOPNOTSUPP;
	err = uverbs_create_begin(&new, ctx, IB_OBJ_QP, &cmd->udata);
	return err ?: uverbs_reply_qp(&new, create_qp(&new, &req), cmd);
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
