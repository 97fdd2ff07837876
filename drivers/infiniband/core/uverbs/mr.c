// SPDX-License-Identifier: GPL-2.0
/* Memory regions and memory windows. */
#include <linux/slab.h>

#include "decode.h"
#include "memory.h"
#include "syscall.h"

/*
 * The memory is @attr's if that is set, else in @dmabuf_fd if @is_dmabuf,
 * else in the calling process.
 */
struct mr_request {
	u64 pd;
	struct ib_mr_attr attr;
	bool is_dmabuf;
	int dmabuf_fd;
};

static struct ib_umem *find_memory(struct uverbs_context *ctx, const struct mr_request *req)
{
	const struct ib_mr_attr *attr = &req->attr;

	if (attr->memory || attr->access & IB_UVERBS_ACCESS_ON_DEMAND)
		return attr->memory;
	if (req->is_dmabuf)
		return uverbs_pin_dmabuf(ctx->ibdev->dma_device, req->dmabuf_fd, req->attr.start,
					 attr->length);
	return uverbs_syscall_pin(ctx, req->attr.start, attr->length,
				  attr->access & IB_ACCESS_ANY_WRITE);
}

/* Returns NULL after an error, which is then in @new. */
static struct ib_mr *create_mr(struct uverbs_create *new, struct mr_request *req)
{
	new->err = ib_mr_check(new->caller.ibdev, &req->attr);
	req->attr.pd = uverbs_create_parent(new, IB_OBJ_PD, req->pd);
	if (new->err)
		return NULL;

	req->attr.memory = find_memory(new->uobj->ctx, req);
	new->err = PTR_ERR_OR_ZERO(req->attr.memory);
	return new->err ? NULL : uverbs_create_set(new, ib_mr_create(&new->caller, &req->attr));
}

static int legacy_reg_mr(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	const struct ib_uverbs_reg_mr *in = &cmd->req.reg_mr;
	struct mr_request req = {
		.pd = in->pd_handle,
		.attr.start = in->start,
		.attr.length = in->length,
		.attr.iova = in->hca_va,
		.attr.access = in->access_flags,
		.attr.mm = current->mm,
	};
	struct ib_uverbs_reg_mr_resp resp = {};
	struct uverbs_create new;
	struct ib_mr *mr;
	int err = uverbs_create_begin(&new, ctx, IB_OBJ_MR, NULL);

	if (err)
		return err;
	mr = create_mr(&new, &req);
	if (mr)
		resp = (struct ib_uverbs_reg_mr_resp){ new.handle, mr->key, mr->key };
	return uverbs_reply(&new, cmd, &resp, sizeof(resp));
}

static int method_reg_dmabuf(struct uverbs_context *ctx, struct uverbs_call *call)
{
	struct mr_request req = {
		.pd = uverbs_value(call, UVERBS_ATTR_REG_DMABUF_MR_PD_HANDLE),
		.attr.start = uverbs_value(call, UVERBS_ATTR_REG_DMABUF_MR_OFFSET),
		.attr.length = uverbs_value(call, UVERBS_ATTR_REG_DMABUF_MR_LENGTH),
		.attr.iova = uverbs_value(call, UVERBS_ATTR_REG_DMABUF_MR_IOVA),
		.attr.access = uverbs_value(call, UVERBS_ATTR_REG_DMABUF_MR_ACCESS_FLAGS),
		.is_dmabuf = true,
		.dmabuf_fd = uverbs_value(call, UVERBS_ATTR_REG_DMABUF_MR_FD),
	};
	struct uverbs_create new;
	struct ib_mr *mr;
	int err = uverbs_create_begin(&new, ctx, IB_OBJ_MR, NULL);

	if (err)
		return err;
	mr = create_mr(&new, &req);
	if (mr && (uverbs_put_u32(call, UVERBS_ATTR_REG_DMABUF_MR_RESP_LKEY, mr->key) ||
		   uverbs_put_u32(call, UVERBS_ATTR_REG_DMABUF_MR_RESP_RKEY, mr->key) ||
		   uverbs_put_handle(call, UVERBS_ATTR_REG_DMABUF_MR_HANDLE, new.handle)))
		err = -EFAULT;
	return uverbs_create_end(&new, err);
}

static u32 handle_of(const struct ib_pd *pd)
{
	const struct uverbs_object *uobj = pd->object.data;

	return uobj->handle;
}

static bool can_keep_memory(const struct ib_mr *mr, u32 access)
{
	return mr->memory && !(access & IB_UVERBS_ACCESS_ON_DEMAND) &&
	       (mr->memory->writable || !(access & IB_ACCESS_ANY_WRITE));
}

/* What @old would be, with the changes that @in asks for */
static int changed_request(const struct ib_mr *old, const struct ib_uverbs_rereg_mr *in,
			   struct mr_request *req)
{
	*req = (struct mr_request){
		.pd = in->flags & IB_REREG_PD ? in->pd_handle : handle_of(old->pd),
		.attr.access = in->flags & IB_REREG_ACCESS ? in->access_flags : old->access,
		.attr.mm = current->mm,
		.attr.start = old->start,
		.attr.length = old->length,
		.attr.iova = old->iova,
	};

	if (in->flags & IB_REREG_TRANSLATION) {
		req->attr.start = in->start;
		req->attr.length = in->length;
		req->attr.iova = in->hca_va;
	} else if (can_keep_memory(old, req->attr.access)) {
		req->attr.memory = old->memory;
	} else if ((old->memory ? old->memory->mm : old->mm) != current->mm) {
		/* Its pages must be found again, and its address means nothing here. */
		return -EINVAL;
	}
	return old->object.broken ? -EIO : 0;
}

static int reply_key(const struct uverbs_legacy *cmd, const struct ib_mr *mr)
{
	struct ib_uverbs_rereg_mr_resp resp = { .lkey = mr->key, .rkey = mr->key };

	return uverbs_copy_out(&cmd->out, &resp, sizeof(resp));
}

/* Programs count on keeping their keys when only the PD or the rights change. */
static bool change_in_place(struct uverbs_context *ctx, struct ib_mr *mr,
			    const struct mr_request *req)
{
	struct ib_pd *pd;
	int err;

	if (!req->attr.memory)
		return false;
	pd = uverbs_object_get(ctx, IB_OBJ_PD, req->pd);
	if (IS_ERR(pd))
		return false;
	err = ib_mr_change(mr, pd, req->attr.access);
	ib_object_put(&pd->object);
	return !err;
}

/* The new region is complete before the old one goes, so a failure changes nothing. */
static int replace_mr(struct uverbs_object *old, struct mr_request *req,
		      const struct uverbs_legacy *cmd)
{
	struct uverbs_create new;
	struct ib_mr *mr;
	int err = uverbs_create_begin(&new, old->ctx, IB_OBJ_MR, NULL);

	if (err) {
		uverbs_object_unclaim(old);
		return err;
	}
	mr = create_mr(&new, req);
	return uverbs_create_replace(&new, old, mr ? reply_key(cmd, mr) : new.err);
}

static int legacy_rereg_mr(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	const struct ib_uverbs_rereg_mr *in = &cmd->req.rereg_mr;
	struct uverbs_object *uobj;
	struct mr_request req;
	struct ib_mr *mr;
	int err;

	if (!in->flags)
		return -EINVAL;
	if (in->flags & ~(IB_REREG_TRANSLATION | IB_REREG_PD | IB_REREG_ACCESS))
		return -EOPNOTSUPP;
	uobj = uverbs_object_claim(ctx, IB_OBJ_MR, in->mr_handle);
	if (IS_ERR(uobj))
		return PTR_ERR(uobj);
	mr = container_of(uobj->object, struct ib_mr, object);

	err = changed_request(mr, in, &req) ?: ib_mr_check(ctx->ibdev, &req.attr);
	if (!err)
		err = reply_key(cmd, mr);
	if (!err && !change_in_place(ctx, mr, &req))
		return replace_mr(uobj, &req, cmd);
	uverbs_object_unclaim(uobj);
	return err;
}

static int method_query_mr(struct uverbs_context *ctx, struct uverbs_call *call)
{
	u64 handle = uverbs_value(call, UVERBS_ATTR_QUERY_MR_HANDLE);
	struct ib_mr *mr = uverbs_object_get(ctx, IB_OBJ_MR, handle);
	bool failed;

	/* Importers tell a region that is gone by this error. */
	if (IS_ERR(mr))
		return PTR_ERR(mr) == -EINVAL ? -ENOENT : PTR_ERR(mr);
	failed = uverbs_put_u32(call, UVERBS_ATTR_QUERY_MR_RESP_LKEY, mr->key) ||
		 uverbs_put_u32(call, UVERBS_ATTR_QUERY_MR_RESP_RKEY, mr->key) ||
		 uverbs_put_u64(call, UVERBS_ATTR_QUERY_MR_RESP_LENGTH, mr->length) ||
		 uverbs_put_u64(call, UVERBS_ATTR_QUERY_MR_RESP_IOVA, mr->iova);
	ib_object_put(&mr->object);
	return failed ? -EFAULT : 0;
}

static int method_advise(struct uverbs_context *ctx, struct uverbs_call *call)
{
	const struct uverbs_arg *list = uverbs_arg(call, UVERBS_ATTR_ADVISE_MR_SGE_LIST);
	struct ib_uverbs_sge *sges __free(kvfree) = kvmalloc(list->len, GFP_KERNEL_ACCOUNT);
	u32 flags = uverbs_value(call, UVERBS_ATTR_ADVISE_MR_FLAGS);
	struct ib_advice advice = {
		.advice = min_t(u64, uverbs_value(call, UVERBS_ATTR_ADVISE_MR_ADVICE), U8_MAX),
		.waits = flags,
		.sges = sges,
		.num_sges = list->len / sizeof(*sges),
	};
	struct ib_prefetch *prefetch;
	int err = sges ? uverbs_copy_in(sges, list->len, list) : -ENOMEM;

	if (err)
		return err;
	if (flags & ~IB_UVERBS_ADVISE_MR_FLAG_FLUSH || list->len % sizeof(*sges))
		return -EINVAL;
	advice.pd = uverbs_object_get(ctx, IB_OBJ_PD,
				      uverbs_value(call, UVERBS_ATTR_ADVISE_MR_PD_HANDLE));
	if (IS_ERR(advice.pd))
		return PTR_ERR(advice.pd);
	prefetch = ib_mr_advise(&advice);
	ib_object_put(&advice.pd->object);
	uverbs_prefetch_later(ctx, prefetch);
	return 0;
}

static int legacy_alloc_mw(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	const struct ib_uverbs_alloc_mw *in = &cmd->req.alloc_mw;
	struct ib_uverbs_alloc_mw_resp resp = {};
	struct uverbs_create new;
	struct ib_mw *mw = NULL;
	struct ib_pd *pd;
	int err = uverbs_create_begin(&new, ctx, IB_OBJ_MW, &cmd->udata);

	if (err)
		return err;
	pd = uverbs_create_parent(&new, IB_OBJ_PD, in->pd_handle);
	if (!new.err)
		mw = uverbs_create_set(&new, ib_mw_create(&new.caller, pd, in->mw_type));
	resp.mw_handle = new.handle;
	resp.rkey = mw ? mw->key : 0;
	return uverbs_reply(&new, cmd, &resp, sizeof(resp));
}

const struct uverbs_method uverbs_mr_methods[] = {
	{
		.object = UVERBS_OBJECT_MR,
		.id = UVERBS_METHOD_MR_DESTROY,
		.run = uverbs_method_destroy,
		.destroys = IB_OBJ_MR,
		.attrs = { { UVERBS_ATTR_DESTROY_MR_HANDLE, UVERBS_HANDLE } },
	},
	{
		.object = UVERBS_OBJECT_MR,
		.id = UVERBS_METHOD_QUERY_MR,
		.run = method_query_mr,
		.attrs = {
			{ UVERBS_ATTR_QUERY_MR_HANDLE, UVERBS_HANDLE },
			{ UVERBS_ATTR_QUERY_MR_RESP_LKEY, UVERBS_OUT, 4, 4 },
			{ UVERBS_ATTR_QUERY_MR_RESP_RKEY, UVERBS_OUT, 4, 4 },
			{ UVERBS_ATTR_QUERY_MR_RESP_LENGTH, UVERBS_OUT, 8, 8 },
			{ UVERBS_ATTR_QUERY_MR_RESP_IOVA, UVERBS_OUT, 8, 8, .optional = true },
		},
	},
	{
		.object = UVERBS_OBJECT_MR,
		.id = UVERBS_METHOD_REG_DMABUF_MR,
		.run = method_reg_dmabuf,
		.attrs = {
			{ UVERBS_ATTR_REG_DMABUF_MR_HANDLE, UVERBS_HANDLE },
			{ UVERBS_ATTR_REG_DMABUF_MR_PD_HANDLE, UVERBS_HANDLE },
			{ UVERBS_ATTR_REG_DMABUF_MR_OFFSET, UVERBS_U64 },
			{ UVERBS_ATTR_REG_DMABUF_MR_LENGTH, UVERBS_U64 },
			{ UVERBS_ATTR_REG_DMABUF_MR_IOVA, UVERBS_U64 },
			{ UVERBS_ATTR_REG_DMABUF_MR_FD, UVERBS_U32 },
			{ UVERBS_ATTR_REG_DMABUF_MR_ACCESS_FLAGS, UVERBS_FLAGS, .optional = true },
			{ UVERBS_ATTR_REG_DMABUF_MR_RESP_LKEY, UVERBS_OUT, 4, 4 },
			{ UVERBS_ATTR_REG_DMABUF_MR_RESP_RKEY, UVERBS_OUT, 4, 4 },
		},
	},
	{
		.object = UVERBS_OBJECT_MR,
		.id = UVERBS_METHOD_ADVISE_MR,
		.run = method_advise,
		.attrs = {
			{ UVERBS_ATTR_ADVISE_MR_PD_HANDLE, UVERBS_HANDLE },
			{ UVERBS_ATTR_ADVISE_MR_ADVICE, UVERBS_U64 },
			{ UVERBS_ATTR_ADVISE_MR_FLAGS, UVERBS_FLAGS },
			{ UVERBS_ATTR_ADVISE_MR_SGE_LIST, UVERBS_IN, sizeof(struct ib_uverbs_sge) },
		},
	},
	{
		.object = UVERBS_OBJECT_MW,
		.id = UVERBS_METHOD_MW_DESTROY,
		.run = uverbs_method_destroy,
		.destroys = IB_OBJ_MW,
		.attrs = { { UVERBS_ATTR_DESTROY_MW_HANDLE, UVERBS_HANDLE } },
	},
	{},
};

const struct uverbs_command uverbs_mr_commands[] = {
	{ IB_USER_VERBS_CMD_REG_MR, legacy_reg_mr, sizeof(struct ib_uverbs_reg_mr),
	  sizeof(struct ib_uverbs_reg_mr_resp) },
	{ IB_USER_VERBS_CMD_REREG_MR, legacy_rereg_mr, sizeof(struct ib_uverbs_rereg_mr),
	  sizeof(struct ib_uverbs_rereg_mr_resp) },
	{ IB_USER_VERBS_CMD_DEREG_MR, uverbs_legacy_destroy, sizeof(struct ib_uverbs_dereg_mr),
	  .destroys = IB_OBJ_MR },
	{ IB_USER_VERBS_CMD_ALLOC_MW, legacy_alloc_mw, sizeof(struct ib_uverbs_alloc_mw),
	  sizeof(struct ib_uverbs_alloc_mw_resp) },
	{ IB_USER_VERBS_CMD_DEALLOC_MW, uverbs_legacy_destroy, sizeof(struct ib_uverbs_dealloc_mw),
	  .destroys = IB_OBJ_MW },
	{},
};
