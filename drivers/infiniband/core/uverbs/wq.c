// SPDX-License-Identifier: GPL-2.0
/* Receive work queues, and the tables that spread frames over them. */
#include <linux/cleanup.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <rdma/ib_raw.h>

#include "decode.h"

struct wq_request {
	u64 user_handle;
	u64 event_fd;
	u64 type;
	u64 pd;
	u64 cq;
	u32 flags;
};

/* Returns NULL after an error, which is then in @new. */
static struct ib_wq *create_wq(struct uverbs_create *new, const struct wq_request *req)
{
	struct ib_wq_attr attr = { .flags = req->flags };

	if (req->type != IB_UVERBS_WQT_RQ)
		new->err = -EINVAL;
	new->caller.rights = uverbs_rights();
	attr.pd = uverbs_create_parent(new, IB_OBJ_PD, req->pd);
	attr.cq = uverbs_create_parent(new, IB_OBJ_CQ, req->cq);
	uverbs_create_events(new, req->event_fd, req->user_handle);
	return new->err ? NULL : uverbs_create_set(new, ib_wq_create(&new->caller, &attr));
}

static int method_create_wq(struct uverbs_context *ctx, struct uverbs_call *call)
{
	struct wq_request req = {
		.user_handle = uverbs_value(call, UVERBS_ATTR_CREATE_WQ_USER_HANDLE),
		.event_fd = uverbs_handle(call, UVERBS_ATTR_CREATE_WQ_EVENT_FD),
		.type = uverbs_value(call, UVERBS_ATTR_CREATE_WQ_TYPE),
		.pd = uverbs_handle(call, UVERBS_ATTR_CREATE_WQ_PD_HANDLE),
		.cq = uverbs_handle(call, UVERBS_ATTR_CREATE_WQ_CQ_HANDLE),
		.flags = uverbs_value(call, UVERBS_ATTR_CREATE_WQ_FLAGS),
	};
	struct uverbs_udata udata = uverbs_call_udata(call);
	struct uverbs_create new;
	struct ib_wq *wq;
	int err = uverbs_create_begin(&new, ctx, IB_OBJ_WQ, &udata);

	if (err)
		return err;
	wq = create_wq(&new, &req);
	if (wq && (uverbs_put_u32(call, UVERBS_ATTR_CREATE_WQ_RESP_MAX_WR, wq->max_wr) ||
		   uverbs_put_u32(call, UVERBS_ATTR_CREATE_WQ_RESP_MAX_SGE, wq->max_sge) ||
		   uverbs_put_u32(call, UVERBS_ATTR_CREATE_WQ_RESP_WQ_NUM, wq->number) ||
		   uverbs_put_handle(call, UVERBS_ATTR_CREATE_WQ_HANDLE, new.handle)))
		err = -EFAULT;
	return uverbs_create_end(&new, err);
}

static int legacy_create_wq(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	const struct ib_uverbs_ex_create_wq *in = &cmd->req.create_wq;
	struct wq_request req = {
		.user_handle = in->user_handle,
		.event_fd = UVERBS_NONE,
		.type = in->wq_type,
		.pd = in->pd_handle,
		.cq = in->cq_handle,
		.flags = in->create_flags,
	};
	struct ib_uverbs_ex_create_wq_resp resp = { .response_length = sizeof(resp) };
	struct uverbs_create new;
	struct ib_wq *wq;
	int err;

	if (in->comp_mask)
		return -EOPNOTSUPP;
	err = uverbs_create_begin(&new, ctx, IB_OBJ_WQ, &cmd->udata);
	if (err)
		return err;
	wq = create_wq(&new, &req);
	if (wq) {
		resp.wq_handle = new.handle;
		resp.max_wr = wq->max_wr;
		resp.max_sge = wq->max_sge;
		resp.wqn = wq->number;
	}
	return uverbs_reply(&new, cmd, &resp, sizeof(resp));
}

static int legacy_modify_wq(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	const struct ib_uverbs_ex_modify_wq *in = &cmd->req.modify_wq;
	struct ib_wq *wq = uverbs_object_get(ctx, IB_OBJ_WQ, in->wq_handle);
	struct ib_wq_change change = {
		.mask = in->attr_mask,
		.state = in->wq_state,
		.cur_state = in->curr_wq_state,
		.flags = in->flags,
		.flags_mask = in->flags_mask,
	};
	int err;

	if (IS_ERR(wq))
		return PTR_ERR(wq);
	err = ib_wq_modify(wq, &change);
	ib_object_put(&wq->object);
	return err;
}

/* Returns NULL after an error, which is then in @new. */
static struct ib_ind_table *create_table(struct uverbs_create *new, u32 size,
					 const u32 __user *handles)
{
	struct ib_wq **wqs __free(kvfree) = kvcalloc(size, sizeof(*wqs), GFP_KERNEL_ACCOUNT);
	struct ib_ind_table *table = NULL;
	u32 held = 0, handle;

	new->err = wqs ? 0 : -ENOMEM;
	while (!new->err && held < size) {
		if (get_user(handle, handles + held))
			wqs[held] = ERR_PTR(-EFAULT);
		else
			wqs[held] = uverbs_object_get(new->uobj->ctx, IB_OBJ_WQ, handle);
		new->err = PTR_ERR_OR_ZERO(wqs[held]);
		if (!new->err)
			held++;
	}
	if (!new->err)
		table = uverbs_create_set(new, ib_ind_table_create(&new->caller, wqs, size));
	while (held--)
		ib_object_put(&wqs[held]->object);
	return table;
}

static int legacy_create_table(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	struct ib_uverbs_ex_create_rwq_ind_table_resp resp = { .response_length = sizeof(resp) };
	u32 log_size = cmd->req.create_table.log_ind_tbl_size;
	struct uverbs_arg handles = uverbs_tail(cmd);
	struct ib_ind_table *table;
	struct uverbs_create new;
	int err;

	if (cmd->req.create_table.comp_mask)
		return -EOPNOTSUPP;
	if (log_size > IB_USER_VERBS_MAX_LOG_IND_TBL_SIZE || handles.len < sizeof(u32) << log_size)
		return -EINVAL;
	err = uverbs_create_begin(&new, ctx, IB_OBJ_IND_TABLE, NULL);
	if (err)
		return err;
	table = create_table(&new, BIT(log_size), handles.ptr);
	resp.ind_tbl_handle = new.handle;
	resp.ind_tbl_num = table ? table->number : 0;
	return uverbs_reply(&new, cmd, &resp, sizeof(resp));
}

const struct uverbs_method uverbs_wq_methods[] = {
	{
		.object = UVERBS_OBJECT_WQ,
		.id = UVERBS_METHOD_WQ_CREATE,
		.run = method_create_wq,
		.attrs = {
			{ UVERBS_ATTR_CREATE_WQ_HANDLE, UVERBS_HANDLE },
			{ UVERBS_ATTR_CREATE_WQ_PD_HANDLE, UVERBS_HANDLE },
			{ UVERBS_ATTR_CREATE_WQ_CQ_HANDLE, UVERBS_HANDLE },
			{ UVERBS_ATTR_CREATE_WQ_USER_HANDLE, UVERBS_U64 },
			{ UVERBS_ATTR_CREATE_WQ_TYPE, UVERBS_U64 },
			{ UVERBS_ATTR_CREATE_WQ_EVENT_FD, UVERBS_HANDLE, .optional = true },
			{ UVERBS_ATTR_CREATE_WQ_MAX_WR, UVERBS_U32 },
			{ UVERBS_ATTR_CREATE_WQ_MAX_SGE, UVERBS_U32 },
			{ UVERBS_ATTR_CREATE_WQ_FLAGS, UVERBS_FLAGS, .optional = true },
			{ UVERBS_ATTR_CREATE_WQ_RESP_MAX_WR, UVERBS_OUT, 4, 4 },
			{ UVERBS_ATTR_CREATE_WQ_RESP_MAX_SGE, UVERBS_OUT, 4, 4 },
			{ UVERBS_ATTR_CREATE_WQ_RESP_WQ_NUM, UVERBS_OUT, 4, 4, .optional = true },
			{ UVERBS_ATTR_UHW_IN, UVERBS_IN, .optional = true },
			{ UVERBS_ATTR_UHW_OUT, UVERBS_OUT, .optional = true },
		},
	},
	{
		.object = UVERBS_OBJECT_WQ,
		.id = UVERBS_METHOD_WQ_DESTROY,
		.run = uverbs_method_destroy,
		.destroys = IB_OBJ_WQ,
		.attrs = {
			{ UVERBS_ATTR_DESTROY_WQ_HANDLE, UVERBS_HANDLE },
			{ UVERBS_ATTR_DESTROY_WQ_RESP, UVERBS_OUT, 4, 4 },
		},
	},
	{
		.object = UVERBS_OBJECT_RWQ_IND_TBL,
		.id = UVERBS_METHOD_RWQ_IND_TBL_DESTROY,
		.run = uverbs_method_destroy,
		.destroys = IB_OBJ_IND_TABLE,
		.attrs = { { UVERBS_ATTR_DESTROY_RWQ_IND_TBL_HANDLE, UVERBS_HANDLE } },
	},
	{},
};

const struct uverbs_command uverbs_wq_commands[] = {
	{ UVERBS_EXTENDED | IB_USER_VERBS_EX_CMD_CREATE_WQ, legacy_create_wq,
	  sizeof(struct ib_uverbs_ex_create_wq), sizeof(struct ib_uverbs_ex_create_wq_resp),
	  .old_in_size = offsetofend(struct ib_uverbs_ex_create_wq, max_sge) },
	{ UVERBS_EXTENDED | IB_USER_VERBS_EX_CMD_MODIFY_WQ, legacy_modify_wq,
	  sizeof(struct ib_uverbs_ex_modify_wq),
	  .old_in_size = offsetofend(struct ib_uverbs_ex_modify_wq, curr_wq_state) },
	{ UVERBS_EXTENDED | IB_USER_VERBS_EX_CMD_DESTROY_WQ, uverbs_legacy_destroy_ex,
	  sizeof(struct ib_uverbs_ex_destroy_wq), sizeof(struct ib_uverbs_ex_destroy_wq_resp),
	  .destroys = IB_OBJ_WQ },
	{ UVERBS_EXTENDED | IB_USER_VERBS_EX_CMD_CREATE_RWQ_IND_TBL, legacy_create_table,
	  sizeof(struct ib_uverbs_ex_create_rwq_ind_table),
	  sizeof(struct ib_uverbs_ex_create_rwq_ind_table_resp), .has_tail = true },
	{ UVERBS_EXTENDED | IB_USER_VERBS_EX_CMD_DESTROY_RWQ_IND_TBL, uverbs_legacy_destroy_ex,
	  sizeof(struct ib_uverbs_ex_destroy_rwq_ind_table), .destroys = IB_OBJ_IND_TABLE },
	{},
};
