// SPDX-License-Identifier: GPL-2.0
/* Sending a process's commands, and the methods for those that make nothing. */
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "cq.h"
#include "qp.h"
#include "srq.h"
#include "user/devx/devx.h"

/* No field that we read or set lies beyond this, however short the process's input is. */
#define LEAST_ROOM 512

/* These groups of capabilities follow the e-switch's mode. */
#define CAPS_FDB 8
#define CAPS_ESWITCH 9

/* An error pointer, or a command that has the context's uid, which may be 0 */
struct mlx5_ib_devx_command *mlx5_ib_devx_read(struct uverbs_context *ctx,
					       const struct uverbs_arg *in,
					       enum mlx5_ib_devx_use use)
{
	struct mlx5_ib_context *context = mlx5_ib_context_of(ctx);
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&context->base.object);
	struct mlx5_ib_devx_command *cmd __free(kvfree) =
		kvzalloc(sizeof(*cmd) + max_t(u32, in->len, LEAST_ROOM), GFP_KERNEL_ACCOUNT);
	int err = cmd ? uverbs_copy_in(cmd->in, in->len, in) : -ENOMEM;
	u16 opcode;

	if (err)
		return ERR_PTR(err);
	opcode = mlx5_get(nop_in, cmd->in, opcode);
	if (!context->uid && opcode != MLX5_CMD_OP_QUERY_HCA_CAP)
		return ERR_PTR(ib_refuse(&dev->ibdev, -EINVAL, "the context is without DEVX"));
	cmd->length = in->len;
	cmd->rule = mlx5_ib_devx_find(opcode, use);
	if (!cmd->rule)
		return ERR_PTR(ib_refuse(&dev->ibdev, -EINVAL,
					 "this method does not take the command %#x", opcode));
	mlx5_cmd_set_uid(cmd->in, context->uid);
	err = mlx5_ib_devx_check(dev, cmd);
	return err ? ERR_PTR(err) : no_free_ptr(cmd);
}

/* @out is zeroed. If firmware refuses, it says why there, and this gives -EREMOTEIO. */
int mlx5_ib_devx_execute(struct mlx5_ib_dev *dev, struct mlx5_ib_devx_command *cmd, void *out,
			 size_t out_len)
{
	int err;

	if (WARN_ON_ONCE(!mlx5_get(alloc_pd_in, cmd->in, uid)))
		return -EINVAL;
	err = mlx5_cmd_execute_quietly(dev->core, cmd->rule->opcode, cmd->in, cmd->length, out,
				       out_len);
	return err && mlx5_get(nop_out, out, status) ? -EREMOTEIO : err;
}

static bool names(const struct mlx5_ib_devx_command *cmd, const struct mlx5_ib_fw *fw, u32 count)
{
	const struct mlx5_ib_devx_opcode *rule = cmd->rule;

	return fw->destroy_opcode == rule->object &&
	       __mlx5_get(cmd->in, rule->id_bit, rule->id_width) - fw->number < count;
}

/* A process may also send commands about the queues that it has made with the verbs. */
static bool is_about(const struct mlx5_ib_devx_command *cmd, struct ib_object *object)
{
	const struct mlx5_ib_devx *devx;
	const struct mlx5_ib_qp *qp;

	switch (object->kind) {
	case MLX5_IB_OBJ_DEVX:
		devx = container_of(object, typeof(*devx), object);
		return names(cmd, &devx->fw, devx->count);
	case IB_OBJ_QP:
		qp = container_of(object, typeof(*qp), base.object);
		return names(cmd, &qp->fw, 1) || names(cmd, &qp->dct, 1) ||
		       names(cmd, &qp->tis, 1) || names(cmd, &qp->sq, 1) ||
		       names(cmd, &qp->rq, 1) || names(cmd, &qp->tir, 1);
	case IB_OBJ_CQ:
		return names(cmd, &container_of(object, struct mlx5_ib_cq, base.object)->fw, 1);
	case IB_OBJ_SRQ:
		return names(cmd, &container_of(object, struct mlx5_ib_srq, base.object)->fw, 1);
	case IB_OBJ_WQ:
		return names(cmd, &container_of(object, struct mlx5_ib_wq, base.object)->rq, 1);
	case IB_OBJ_IND_TABLE:
		return names(cmd, &container_of(object, struct mlx5_ib_ind_table, base.object)->fw,
			     1);
	default:
		return false;
	}
}

/* The object that @handle names, for ib_object_put(), if @cmd is about it; or an error pointer */
struct ib_object *mlx5_ib_devx_target(struct uverbs_context *ctx, u64 handle,
				      const struct mlx5_ib_devx_command *cmd)
{
	struct ib_object *object = uverbs_object_get_any(ctx, handle);
	struct ib_device *ibdev;

	if (IS_ERR(object) || is_about(cmd, object))
		return object;
	ibdev = object->ibdev;
	ib_object_put(object);
	return ERR_PTR(ib_refuse(ibdev, -EINVAL, "the command is not about that handle's object"));
}

/*
 * libmlx5 asks for several groups of capabilities whenever it opens a device. Their answers never
 * change while the device exists, so we keep each, and ordinary programs pay nothing for DEVX.
 */
static int query_caps(struct mlx5_ib_context *context, struct mlx5_ib_devx_command *cmd, void *out,
		      size_t out_len)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&context->base.object);
	struct xarray *known = &mlx5_ib_uctx_pool(dev, context->base.rights)->caps;
	u16 op_mod = mlx5_get(query_hca_cap_in, cmd->in, op_mod), uid = context->uid;
	bool is_constant = op_mod >> 1 != CAPS_FDB && op_mod >> 1 != CAPS_ESWITCH &&
			   out_len == mlx5_bytes(query_hca_cap_out) &&
			   mem_is_zero(cmd->in + 2, cmd->length - 2 * sizeof(*cmd->in));
	void *answer = is_constant ? xa_load(known, op_mod) : NULL;
	int err = 0;

	if (answer) {
		memcpy(out, answer, out_len);
		return 0;
	}
	/* Even a context without DEVX may ask, and borrows a uid for that. */
	if (!context->uid)
		err = mlx5_ib_uid_get(dev, context->base.rights, &uid);
	if (err)
		return err;
	mlx5_cmd_set_uid(cmd->in, uid);
	err = mlx5_ib_devx_execute(dev, cmd, out, out_len);
	if (!context->uid)
		mlx5_ib_uid_put(dev, context->base.rights, uid, true);

	answer = !err && is_constant ? kmemdup(out, out_len, GFP_KERNEL) : NULL;
	if (answer && xa_insert(known, op_mod, answer, GFP_KERNEL))
		kfree(answer);
	return err;
}

/* A modify cannot be tried again, so the answer goes out only when the verb has ended. */
static int execute_and_answer(struct uverbs_context *ctx, struct mlx5_ib_devx_command *cmd,
			      const struct uverbs_arg *arg)
{
	void *out __free(kvfree) = kvzalloc(arg->len, GFP_KERNEL_ACCOUNT);
	struct mlx5_ib_context *context = mlx5_ib_context_of(ctx);
	int err;

	if (!out)
		return -ENOMEM;
	if (cmd->rule->opcode == MLX5_CMD_OP_QUERY_HCA_CAP)
		err = query_caps(context, cmd, out, arg->len);
	else
		err = mlx5_ib_devx_execute(mlx5_ib_dev_of(&context->base.object), cmd, out,
					   arg->len);
	if (!err || err == -EREMOTEIO)
		uverbs_give_output(ctx, arg, no_free_ptr(out));
	return err;
}

static int general_command(struct uverbs_context *ctx, struct uverbs_call *call)
{
	struct mlx5_ib_devx_command *cmd __free(kvfree) =
		mlx5_ib_devx_read(ctx, uverbs_arg(call, MLX5_IB_ATTR_DEVX_OTHER_CMD_IN),
				  MLX5_IB_DEVX_GENERAL);

	if (IS_ERR(cmd))
		return PTR_ERR(cmd);
	return execute_and_answer(ctx, cmd, uverbs_arg(call, MLX5_IB_ATTR_DEVX_OTHER_CMD_OUT));
}

/* MODIFY and QUERY give their attributes the same numbers. */
static int command_on_object(struct uverbs_context *ctx, struct uverbs_call *call,
			     enum mlx5_ib_devx_use use)
{
	struct mlx5_ib_devx_command *cmd __free(kvfree) =
		mlx5_ib_devx_read(ctx, uverbs_arg(call, MLX5_IB_ATTR_DEVX_OBJ_MODIFY_CMD_IN), use);
	struct ib_object *object;
	int err;

	if (IS_ERR(cmd))
		return PTR_ERR(cmd);
	object = mlx5_ib_devx_target(ctx, uverbs_value(call, MLX5_IB_ATTR_DEVX_OBJ_MODIFY_HANDLE),
				     cmd);
	if (IS_ERR(object))
		return PTR_ERR(object);
	/* It may tie one of the verbs' queues to another. */
	if (use == MLX5_IB_DEVX_MODIFY)
		WRITE_ONCE(uverbs_ib_context(ctx)->has_hidden_parents, true);
	err = execute_and_answer(ctx, cmd, uverbs_arg(call, MLX5_IB_ATTR_DEVX_OBJ_MODIFY_CMD_OUT));
	ib_object_put(object);
	return err;
}

static int modify_object(struct uverbs_context *ctx, struct uverbs_call *call)
{
	return command_on_object(ctx, call, MLX5_IB_DEVX_MODIFY);
}

static int query_object(struct uverbs_context *ctx, struct uverbs_call *call)
{
	return command_on_object(ctx, call, MLX5_IB_DEVX_QUERY);
}

/* The number stands for its vector. A CQ that names it gets whichever EQ there has room. */
static int query_eq(struct uverbs_context *ctx, struct uverbs_call *call)
{
	struct mlx5_core_dev *core = mlx5_ib_dev_of(&uverbs_ib_context(ctx)->object)->core;
	u32 vector = uverbs_value(call, MLX5_IB_ATTR_DEVX_QUERY_EQN_USER_VEC), number;
	int err = mlx5_vector_get_eq(core, vector, &number);

	if (err)
		return err;
	mlx5_vector_put_eq(core, vector, number);
	return uverbs_put_u32(call, MLX5_IB_ATTR_DEVX_QUERY_EQN_DEV_EQN, number);
}

const struct uverbs_method mlx5_ib_devx_command_methods[] = {
	{
		.object = MLX5_IB_OBJECT_DEVX_OBJ,
		.id = MLX5_IB_METHOD_DEVX_OBJ_MODIFY,
		.run = modify_object,
		.attrs = {
			{ MLX5_IB_ATTR_DEVX_OBJ_MODIFY_HANDLE, UVERBS_HANDLE },
			{ MLX5_IB_ATTR_DEVX_OBJ_MODIFY_CMD_IN, UVERBS_IN, MLX5_IB_DEVX_HEADER },
			{ MLX5_IB_ATTR_DEVX_OBJ_MODIFY_CMD_OUT, UVERBS_OUT, MLX5_IB_DEVX_HEADER },
		},
	},
	{
		.object = MLX5_IB_OBJECT_DEVX_OBJ,
		.id = MLX5_IB_METHOD_DEVX_OBJ_QUERY,
		.run = query_object,
		.attrs = {
			{ MLX5_IB_ATTR_DEVX_OBJ_QUERY_HANDLE, UVERBS_HANDLE },
			{ MLX5_IB_ATTR_DEVX_OBJ_QUERY_CMD_IN, UVERBS_IN, MLX5_IB_DEVX_HEADER },
			{ MLX5_IB_ATTR_DEVX_OBJ_QUERY_CMD_OUT, UVERBS_OUT, MLX5_IB_DEVX_HEADER },
		},
	},
	{
		.object = MLX5_IB_OBJECT_DEVX,
		.id = MLX5_IB_METHOD_DEVX_OTHER,
		.run = general_command,
		.attrs = {
			{ MLX5_IB_ATTR_DEVX_OTHER_CMD_IN, UVERBS_IN, MLX5_IB_DEVX_HEADER },
			{ MLX5_IB_ATTR_DEVX_OTHER_CMD_OUT, UVERBS_OUT, MLX5_IB_DEVX_HEADER },
		},
	},
	{
		.object = MLX5_IB_OBJECT_DEVX,
		.id = MLX5_IB_METHOD_DEVX_QUERY_EQN,
		.run = query_eq,
		.attrs = {
			{ MLX5_IB_ATTR_DEVX_QUERY_EQN_USER_VEC, UVERBS_U32 },
			{ MLX5_IB_ATTR_DEVX_QUERY_EQN_DEV_EQN, UVERBS_OUT, 4, 4 },
		},
	},
	{},
};
