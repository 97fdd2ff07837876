// SPDX-License-Identifier: GPL-2.0
/* Receive work queues, and the tables that spread frames over them. */
#include <linux/capability.h>
#include <linux/cleanup.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "decode.h"

struct wq_request {
	u64 user_handle;
	u64 event_fd;
	u64 type;
	u64 pd;
	u64 cq;
	u32 flags;
};

/* The driver sets the sizes, from the ring that the provider has made. */
static int build_wq(struct ib_wq *wq, const struct wq_request *req,
		    const struct uverbs_udata *udata)
{
	struct uverbs_context *ctx = wq->object.ctx;
	int err;

	if (req->type != IB_UVERBS_WQT_RQ)
		return -EINVAL;
	/* One such queue that is never filled can stall all of a port's traffic. */
	if (req->flags & IB_UVERBS_WQ_FLAGS_DELAY_DROP && !capable(CAP_SYS_RAWIO))
		return -EPERM;

	mutex_init(&wq->lock);
	wq->flags = req->flags;
	wq->pd = uverbs_object_adopt(&wq->object, IB_OBJ_PD, req->pd);
	wq->cq = uverbs_object_adopt(&wq->object, IB_OBJ_CQ, req->cq);
	err = PTR_ERR_OR_ZERO(wq->pd) ?: PTR_ERR_OR_ZERO(wq->cq);
	if (!err)
		err = uverbs_source_attach(ctx, &wq->object.events, UVERBS_ASYNC_FILE,
					   req->event_fd, req->user_handle);
	return err ?: ctx->ibdev->uverbs->create_wq(wq, udata);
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
	struct ib_wq *wq = uverbs_object_alloc(ctx, IB_OBJ_WQ);
	int err;

	if (IS_ERR(wq))
		return PTR_ERR(wq);
	err = build_wq(wq, &req, &udata);
	if (!err && (uverbs_put_u32(call, UVERBS_ATTR_CREATE_WQ_RESP_MAX_WR, wq->max_wr) ||
		     uverbs_put_u32(call, UVERBS_ATTR_CREATE_WQ_RESP_MAX_SGE, wq->max_sge) ||
		     uverbs_put_u32(call, UVERBS_ATTR_CREATE_WQ_RESP_WQ_NUM, wq->number) ||
		     uverbs_put_handle(call, UVERBS_ATTR_CREATE_WQ_HANDLE, wq->object.handle)))
		err = -EFAULT;
	return uverbs_object_finish(&wq->object, err);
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
	struct ib_wq *wq;
	int err;

	if (in->comp_mask)
		return -EOPNOTSUPP;
	wq = uverbs_object_alloc(ctx, IB_OBJ_WQ);
	if (IS_ERR(wq))
		return PTR_ERR(wq);
	err = build_wq(wq, &req, &cmd->udata);
	if (err)
		return uverbs_object_finish(&wq->object, err);
	resp.wq_handle = wq->object.handle;
	resp.max_wr = wq->max_wr;
	resp.max_sge = wq->max_sge;
	resp.wqn = wq->number;
	return uverbs_reply(&wq->object, cmd, &resp, sizeof(resp));
}

static int modify_wq(struct ib_wq *wq, const struct ib_uverbs_ex_modify_wq *in)
{
	u32 changed = in->attr_mask & IB_WQ_FLAGS ? in->flags_mask : 0;
	u32 state, flags;
	int err;

	guard(mutex)(&wq->lock);
	state = in->attr_mask & IB_WQ_STATE ? in->wq_state : wq->state;
	flags = (wq->flags & ~changed) | (in->flags & changed);
	if (state > IB_WQS_ERR ||
	    (in->attr_mask & IB_WQ_CUR_STATE && in->curr_wq_state != wq->state))
		return -EINVAL;
	err = uverbs_driver_of(&wq->object)->modify_wq(wq, state, flags);
	if (!err) {
		wq->state = state;
		wq->flags = flags;
	}
	return err;
}

static int legacy_modify_wq(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	const struct ib_uverbs_ex_modify_wq *in = &cmd->req.modify_wq;
	struct ib_wq *wq;
	int err;

	if (!in->attr_mask || in->attr_mask & ~(IB_WQ_STATE | IB_WQ_CUR_STATE | IB_WQ_FLAGS))
		return -EINVAL;
	wq = uverbs_object_get(ctx, IB_OBJ_WQ, in->wq_handle);
	if (IS_ERR(wq))
		return PTR_ERR(wq);
	err = modify_wq(wq, in);
	uverbs_object_put(&wq->object);
	return err;
}

/* A table has more parents than an object has room for, so it holds them itself. */
static int build_table(struct ib_ind_table *table, u32 size, const u32 __user *handles)
{
	table->wqs = kvcalloc(size, sizeof(*table->wqs), GFP_KERNEL_ACCOUNT);
	if (!table->wqs)
		return -ENOMEM;
	for (; table->size < size; table->size++) {
		struct ib_wq *wq;
		u32 handle;

		if (get_user(handle, handles + table->size))
			return -EFAULT;
		wq = uverbs_object_get(table->object.ctx, IB_OBJ_WQ, handle);
		if (IS_ERR(wq))
			return PTR_ERR(wq);
		table->wqs[table->size] = wq;
	}
	return uverbs_driver_of(&table->object)->create_ind_table(table);
}

void uverbs_wq_table_cleanup(struct ib_object *object)
{
	struct ib_ind_table *table = container_of(object, struct ib_ind_table, object);

	for (u32 i = 0; i < table->size; i++)
		uverbs_object_put(&table->wqs[i]->object);
	kvfree(table->wqs);
}

static int legacy_create_table(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	struct ib_uverbs_ex_create_rwq_ind_table_resp resp = { .response_length = sizeof(resp) };
	u32 log_size = cmd->req.create_table.log_ind_tbl_size;
	struct uverbs_arg handles = uverbs_tail(cmd);
	struct ib_ind_table *table;
	int err;

	if (cmd->req.create_table.comp_mask)
		return -EOPNOTSUPP;
	if (log_size > IB_USER_VERBS_MAX_LOG_IND_TBL_SIZE || handles.len < sizeof(u32) << log_size)
		return -EINVAL;
	table = uverbs_object_alloc(ctx, IB_OBJ_IND_TABLE);
	if (IS_ERR(table))
		return PTR_ERR(table);
	err = build_table(table, BIT(log_size), handles.ptr);
	if (err)
		return uverbs_object_finish(&table->object, err);
	resp.ind_tbl_handle = table->object.handle;
	resp.ind_tbl_num = table->number;
	return uverbs_reply(&table->object, cmd, &resp, sizeof(resp));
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
