// SPDX-License-Identifier: GPL-2.0
/* The objects that a process makes with commands of its own. They live as the verbs' do. */
#include <linux/slab.h>

#include "user/devx/devx.h"

/* ALLOC_FLOW_COUNTER's older field for a run of counters has this unit. */
#define COUNTERS_PER_BULK 128

struct request {
	struct mlx5_ib_devx_command *cmd;
	void *out;
	size_t out_len;
};

/* The process may name any completion EQ. Its CQ gets one of that vector that has room. */
static int take_eq(struct mlx5_ib_devx *devx, void *in)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&devx->object);
	int vector = mlx5_vector_of_eq(dev->core,
				       mlx5_get(create_cq_in, in, cq_context.c_eqn_or_apu_element));
	int err;

	if (vector < 0)
		return ib_refuse(&dev->ibdev, vector, "the CQ names no completion EQ");
	devx->cq.vector = vector;
	err = mlx5_vector_get_eq(dev->core, vector, &devx->eq);
	devx->has_eq = !err;
	mlx5_set(create_cq_in, in, cq_context.c_eqn_or_apu_element, devx->eq);
	return err;
}

static u32 count_counters(const void *in)
{
	u32 bulks = mlx5_get(alloc_flow_counter_in, in, flow_counter_bulk);

	if (bulks)
		return bulks * COUNTERS_PER_BULK;
	return BIT(mlx5_get(alloc_flow_counter_in, in, flow_counter_bulk_log_size));
}

/* What the kernel must do for such an object, since a process cannot */
static int prepare(struct mlx5_ib_devx *devx, u16 opcode, void *in)
{
	int err = 0;

	switch (opcode) {
	case MLX5_CMD_OP_CREATE_CQ:
		return take_eq(devx, in);
	case MLX5_CMD_OP_CREATE_RQ:
		if (!mlx5_get(create_rq_in, in, ctx.delay_drop_en))
			return 0;
		err = mlx5_delay_drop_get(mlx5_ib_dev_of(&devx->object)->core);
		devx->delays_drop = !err;
		return err;
	case MLX5_CMD_OP_CREATE_TIR:
		if (devx->object.context->rights & IB_RIGHT_NET_RAW)
			err = mlx5_ib_use_loopback(to_mlx5_context(devx->object.context));
		return err;
	case MLX5_CMD_OP_ALLOC_FLOW_COUNTER:
		devx->count = count_counters(in);
		return 0;
	default:
		return 0;
	}
}

static u32 number_of(u16 opcode, const struct request *request)
{
	switch (opcode) {
	case MLX5_CMD_OP_SET_FLOW_TABLE_ENTRY:
		return mlx5_get(set_fte_in, request->cmd->in, flow_index);
	case MLX5_CMD_OP_ALLOC_FLOW_COUNTER:
	case MLX5_CMD_OP_CREATE_GENERAL_OBJECT:
		return mlx5_get(general_obj_out_cmd_hdr, request->out, obj_id);
	default:
		return mlx5_get(alloc_pd_out, request->out, pd);
	}
}

static int build_object(struct ib_object *object, const struct ib_caller *caller, const void *data)
{
	struct mlx5_ib_devx *devx = container_of(object, struct mlx5_ib_devx, object);
	const struct request *request = data;
	struct mlx5_ib_devx_command *cmd = request->cmd;
	u16 opcode = cmd->rule->opcode;
	int err;

	INIT_LIST_HEAD(&devx->subscriptions);
	devx->count = 1;
	WRITE_ONCE(object->context->has_hidden_parents, true);
	err = mlx5_ib_charge_for(object, opcode, cmd->in, cmd->length) ?:
		      prepare(devx, opcode, cmd->in);
	if (err)
		return err;
	err = mlx5_ib_devx_execute(mlx5_ib_dev_of(object), cmd, request->out, request->out_len);
	if (mlx5_ib_fw_note(object, &devx->fw, opcode, err))
		return err;

	devx->fw.number = number_of(opcode, request);
	mlx5_cmd_undo_prepare(&devx->undo, opcode, cmd->in);
	mlx5_cmd_undo_complete(&devx->undo, request->out);
	mlx5_ib_devx_events_init(devx);
	return 0;
}

/* A process may well try while another object still needs this one, so that is not logged. */
static int stop_object(struct ib_object *object)
{
	struct mlx5_ib_devx *devx = container_of(object, struct mlx5_ib_devx, object);

	if (!devx->fw.destroy_opcode)
		return 0;
	return mlx5_ib_fw_destroyed(object, &devx->fw,
				    mlx5_cmd_undo_run(mlx5_ib_dev_of(object)->core, &devx->undo,
						      true));
}

static void cleanup_object(struct ib_object *object)
{
	struct mlx5_ib_devx *devx = container_of(object, struct mlx5_ib_devx, object);
	struct mlx5_core_dev *core = mlx5_ib_dev_of(object)->core;

	mlx5_ib_devx_events_exit(devx);
	if (devx->has_eq)
		mlx5_vector_put_eq(core, devx->cq.vector, devx->eq);
	if (devx->delays_drop)
		mlx5_delay_drop_put(core);
}

const struct ib_object_ops mlx5_ib_devx_ops = { sizeof(struct mlx5_ib_devx), stop_object,
						cleanup_object };

/* Firmware's object, if it is of a kind that is numerous and that seldom has children */
struct mlx5_ib_fw *mlx5_ib_devx_leaf(struct ib_object *object)
{
	struct mlx5_ib_fw *fw = &container_of(object, struct mlx5_ib_devx, object)->fw;

	if (fw->destroy_opcode == MLX5_CMD_OP_DESTROY_QP ||
	    fw->destroy_opcode == MLX5_CMD_OP_DESTROY_MKEY)
		return fw;
	return NULL;
}

static int create_object(struct uverbs_context *ctx, struct uverbs_call *call)
{
	static const struct ib_object_type type = { MLX5_IB_OBJ_DEVX, 0, IB_UNTRACKED,
						    build_object };
	const struct uverbs_arg *arg = uverbs_arg(call, MLX5_IB_ATTR_DEVX_OBJ_CREATE_CMD_OUT);
	struct mlx5_ib_devx_command *cmd __free(kvfree) =
		mlx5_ib_devx_read(ctx, uverbs_arg(call, MLX5_IB_ATTR_DEVX_OBJ_CREATE_CMD_IN),
				  MLX5_IB_DEVX_CREATE);
	void *out __free(kvfree) = kvzalloc(arg->len, GFP_KERNEL_ACCOUNT);
	struct request request = { cmd, out, arg->len };
	struct uverbs_create new;
	int err = out ? PTR_ERR_OR_ZERO(cmd) : -ENOMEM;

	if (!err)
		err = uverbs_create_begin(&new, ctx, MLX5_IB_OBJ_DEVX, NULL);
	if (err)
		return err;
	if (uverbs_create_set(&new, ib_object_create(&new.caller, &type, &request)))
		err = uverbs_put_handle(call, MLX5_IB_ATTR_DEVX_OBJ_CREATE_HANDLE, new.handle) ?:
			      uverbs_copy_out(arg, out, arg->len);
	err = uverbs_create_end(&new, err);
	if (err == -EREMOTEIO)
		uverbs_give_output(ctx, arg, no_free_ptr(out));
	return err;
}

const struct uverbs_method mlx5_ib_devx_object_methods[] = {
	{
		.object = MLX5_IB_OBJECT_DEVX_OBJ,
		.id = MLX5_IB_METHOD_DEVX_OBJ_CREATE,
		.run = create_object,
		.attrs = {
			{ MLX5_IB_ATTR_DEVX_OBJ_CREATE_HANDLE, UVERBS_HANDLE },
			{ MLX5_IB_ATTR_DEVX_OBJ_CREATE_CMD_IN, UVERBS_IN, MLX5_IB_DEVX_HEADER },
			{ MLX5_IB_ATTR_DEVX_OBJ_CREATE_CMD_OUT, UVERBS_OUT, MLX5_IB_DEVX_HEADER },
		},
	},
	{
		.object = MLX5_IB_OBJECT_DEVX_OBJ,
		.id = MLX5_IB_METHOD_DEVX_OBJ_DESTROY,
		.run = uverbs_method_destroy,
		.destroys = MLX5_IB_OBJ_DEVX,
		.attrs = { { MLX5_IB_ATTR_DEVX_OBJ_DESTROY_HANDLE, UVERBS_HANDLE } },
	},
	{},
};
