// SPDX-License-Identifier: GPL-2.0
/*
 * libmlx5's own flows, in firmware's terms. A matcher has a mask and a priority, and each of its
 * flows a value and an action. They are rules in the same tables as the verbs' flows.
 */
#include <linux/slab.h>
#include <rdma/uverbs_driver.h>
#include <uapi/rdma/ib_user_ioctl_cmds.h>
#include <uapi/rdma/mlx5_user_ioctl_cmds.h>
#include <uapi/rdma/mlx5_user_ioctl_verbs.h>

#include "qp.h"
#include "user/devx/devx.h"
#include "user/flow_action.h"

#define PARAM_SIZE mlx5_bytes(fte_match_param)
#define MAX_ACTIONS 2

struct matcher {
	struct ib_object object;
	enum mlx5_flow_stage first; /* of its type of table */
	u16 priority;
	u8 mask[PARAM_SIZE] __aligned(4);
};

static enum mlx5_flow_stage first_stage(u64 table_type)
{
	switch (table_type) {
	case MLX5_IB_UAPI_FLOW_TABLE_TYPE_NIC_RX:
		return MLX5_FLOW_USER;
	case MLX5_IB_UAPI_FLOW_TABLE_TYPE_NIC_TX:
		return MLX5_FLOW_USER_TX;
	case MLX5_IB_UAPI_FLOW_TABLE_TYPE_RDMA_RX:
		return MLX5_FLOW_RDMA_RX;
	case MLX5_IB_UAPI_FLOW_TABLE_TYPE_RDMA_TX:
		return MLX5_FLOW_RDMA_TX;
	default:
		return MLX5_FLOW_STAGES;
	}
}

static int build_matcher(struct ib_object *object, const struct ib_caller *caller, const void *call)
{
	u32 flags = uverbs_value(call, MLX5_IB_ATTR_FLOW_MATCHER_FLOW_FLAGS);
	u64 table_type = uverbs_handle(call, MLX5_IB_ATTR_FLOW_MATCHER_FT_TYPE);
	struct matcher *matcher = container_of(object, struct matcher, object);
	u8 parts;
	int ret;

	if (flags & ~IB_FLOW_EGRESS || (flags && table_type != UVERBS_NONE))
		return -EINVAL;
	if (table_type == UVERBS_NONE)
		matcher->first = flags ? MLX5_FLOW_USER_TX : MLX5_FLOW_USER;
	else
		matcher->first = first_stage(table_type);
	if (!mlx5_flow_supported(mlx5_ib_dev_of(object)->core, matcher->first))
		return ib_refuse(object->ibdev, -EOPNOTSUPP,
				 "users have no such type of flow table");

	ret = uverbs_copy_in(matcher->mask, PARAM_SIZE,
			     uverbs_arg(call, MLX5_IB_ATTR_FLOW_MATCHER_MATCH_MASK));
	if (!ret)
		ret = uverbs_copy_in(&parts, sizeof(parts),
				     uverbs_arg(call, MLX5_IB_ATTR_FLOW_MATCHER_MATCH_CRITERIA));
	if (!ret)
		ret = uverbs_copy_in(&matcher->priority, sizeof(matcher->priority),
				     uverbs_arg(call, MLX5_IB_ATTR_FLOW_MATCHER_FLOW_TYPE));
	if (ret)
		return ret;
	for (u32 i = 0; i < PARAM_SIZE / MLX5_MATCH_PART_SIZE; i++)
		if (!(parts & BIT(i)))
			memset(matcher->mask + i * MLX5_MATCH_PART_SIZE, 0, MLX5_MATCH_PART_SIZE);
	return 0;
}

static int create_matcher(struct uverbs_context *ctx, struct uverbs_call *call)
{
	static const struct ib_object_type type = { MLX5_IB_OBJ_MATCHER, sizeof(struct matcher),
						    IB_UNTRACKED, build_matcher };

	return uverbs_create_simply(ctx, call, &type, MLX5_IB_ATTR_FLOW_MATCHER_CREATE_HANDLE);
}

/* The object that @handle names, which is then @flow's parent; or an error pointer */
static void *adopt(struct ib_object *flow, enum ib_object_kind kind, u64 handle, const char *role)
{
	struct ib_object *parent = uverbs_object_get(uverbs_context_of(flow), kind, handle);
	int err;

	if (IS_ERR(parent))
		return parent;
	err = ib_object_adopt(flow, parent, role);
	ib_object_put(parent);
	return err ? ERR_PTR(err) : parent;
}

static int lead_to_qp(struct ib_object *flow, u64 handle, struct mlx5_flow_action *action)
{
	const struct mlx5_ib_qp *qp = adopt(flow, IB_OBJ_QP, handle, "QP");

	if (IS_ERR(qp))
		return PTR_ERR(qp);
	action->tir = qp->tir.number;
	if (!qp->tir.destroy_opcode)
		return ib_refuse(flow->ibdev, -EINVAL, "a flow leads to a raw QP that receives");
	return 0;
}

static int lead_to_devx(struct ib_object *flow, u64 handle, bool is_tx,
			struct mlx5_flow_action *action)
{
	const struct mlx5_ib_devx *devx = adopt(flow, MLX5_IB_OBJ_DEVX, handle, "destination");

	if (IS_ERR(devx))
		return PTR_ERR(devx);
	if (devx->fw.destroy_opcode == MLX5_CMD_OP_DESTROY_FLOW_TABLE)
		action->table = mlx5_flow_object(devx->fw.number);
	else if (devx->fw.destroy_opcode == MLX5_CMD_OP_DESTROY_TIR && !is_tx)
		action->tir = devx->fw.number;
	else
		return ib_refuse(flow->ibdev, -EINVAL, "a flow leads to a TIR or to a flow table");
	return 0;
}

/* A frame that is being sent needs no destination, and by default goes on to the wire. */
static int take_destination(struct ib_object *flow, const struct uverbs_call *call, bool is_tx,
			    struct mlx5_flow_action *action)
{
	u64 devx = uverbs_handle(call, MLX5_IB_ATTR_CREATE_FLOW_DEST_DEVX);
	u64 qp = uverbs_handle(call, MLX5_IB_ATTR_CREATE_FLOW_DEST_QP);
	u32 flags = uverbs_value(call, MLX5_IB_ATTR_CREATE_FLOW_FLAGS);
	u32 count = (devx != UVERBS_NONE) + (qp != UVERBS_NONE) + hweight32(flags);
	bool to_default = flags == MLX5_IB_ATTR_CREATE_FLOW_FLAGS_DEFAULT_MISS;

	if (flags > MLX5_IB_ATTR_CREATE_FLOW_FLAGS_DROP || count > 1 ||
	    (is_tx ? qp != UVERBS_NONE : !count))
		return ib_refuse(flow->ibdev, -EINVAL, "a flow has one destination, or drops");
	action->to_default = to_default && !is_tx;
	action->deliver = !flags || (to_default && is_tx);
	if (qp != UVERBS_NONE)
		return lead_to_qp(flow, qp, action);
	return devx == UVERBS_NONE ? 0 : lead_to_devx(flow, devx, is_tx, action);
}

/* One of firmware's objects may be a run of counters, and the flow then says which it wants. */
static int take_counter(struct ib_object *flow, const struct uverbs_call *call,
			struct mlx5_flow_action *action)
{
	u64 handle = uverbs_handle(call, MLX5_IB_ATTR_CREATE_FLOW_ARR_COUNTERS_DEVX);
	u32 offset = uverbs_value(call, MLX5_IB_ATTR_CREATE_FLOW_ARR_COUNTERS_DEVX_OFFSET);
	const struct mlx5_ib_devx *devx;

	if (handle == UVERBS_NONE)
		return 0;
	devx = adopt(flow, MLX5_IB_OBJ_DEVX, handle, "counter");
	if (IS_ERR(devx))
		return PTR_ERR(devx);
	if (devx->fw.destroy_opcode != MLX5_CMD_OP_DEALLOC_FLOW_COUNTER || offset >= devx->count)
		return ib_refuse(flow->ibdev, -EINVAL, "the object has no such flow counter");
	action->counter = mlx5_flow_object(devx->fw.number + offset);
	return 0;
}

static int take_changes(struct ib_object *flow, const struct uverbs_call *call,
			enum mlx5_flow_stage first, struct mlx5_flow_action *action)
{
	const struct uverbs_arg *list = uverbs_arg(call, MLX5_IB_ATTR_CREATE_FLOW_ARR_FLOW_ACTIONS);
	u32 handles[MAX_ACTIONS];
	int err = uverbs_copy_in(handles, sizeof(handles), list);

	for (u32 i = 0; i < list->len / sizeof(*handles) && !err; i++) {
		const struct mlx5_ib_flow_action *change = adopt(flow, MLX5_IB_OBJ_FLOW_ACTION,
								 handles[i], "action");

		err = PTR_ERR_OR_ZERO(change) ?: mlx5_ib_flow_action_apply(change, first, action);
	}
	return err;
}

static int build_flow(struct ib_object *object, const struct ib_caller *caller, const void *call)
{
	struct mlx5_flow_action action = { .tag = uverbs_value(call,
							       MLX5_IB_ATTR_CREATE_FLOW_TAG) };
	void *value __free(kfree) = kmalloc(PARAM_SIZE, GFP_KERNEL);
	const struct matcher *matcher;
	enum mlx5_flow_stage stage;
	int err;

	if (!(uverbs_rights() & IB_RIGHT_NET_RAW))
		return ib_refuse(object->ibdev, -EPERM, "a flow needs CAP_NET_RAW");
	if (!value)
		return -ENOMEM;
	matcher = adopt(object, MLX5_IB_OBJ_MATCHER,
			uverbs_value(call, MLX5_IB_ATTR_CREATE_FLOW_MATCHER), "matcher");
	if (IS_ERR(matcher))
		return PTR_ERR(matcher);
	if (matcher->priority >= MLX5_FLOW_PRIORITIES)
		return ib_refuse(object->ibdev, -EINVAL, "there are %u priorities",
				 MLX5_FLOW_PRIORITIES);

	err = uverbs_copy_in(value, PARAM_SIZE,
			     uverbs_arg(call, MLX5_IB_ATTR_CREATE_FLOW_MATCH_VALUE));
	if (!err)
		err = take_destination(object, call, mlx5_flow_is_tx(matcher->first), &action);
	if (!err)
		err = take_counter(object, call, &action);
	if (!err)
		err = take_changes(object, call, matcher->first, &action);
	if (err)
		return err;

	if (matcher->first == MLX5_FLOW_USER)
		stage = mlx5_ib_flow_stage(matcher->priority, matcher->mask, value, &action);
	else
		stage = matcher->first + matcher->priority;
	return mlx5_ib_flow_add(container_of(object, struct mlx5_ib_flow, base.object), stage,
				matcher->mask, value, PARAM_SIZE, &action);
}

static int create_flow(struct uverbs_context *ctx, struct uverbs_call *call)
{
	static const struct ib_object_type type = { IB_OBJ_FLOW, 0, IB_UNTRACKED, build_flow };

	return uverbs_create_simply(ctx, call, &type, MLX5_IB_ATTR_CREATE_FLOW_HANDLE);
}

const struct uverbs_method mlx5_ib_matcher_methods[] = {
	{
		.object = UVERBS_OBJECT_FLOW,
		.id = MLX5_IB_METHOD_CREATE_FLOW,
		.run = create_flow,
		.attrs = {
			{ MLX5_IB_ATTR_CREATE_FLOW_HANDLE, UVERBS_HANDLE },
			{ MLX5_IB_ATTR_CREATE_FLOW_MATCHER, UVERBS_HANDLE },
			{ MLX5_IB_ATTR_CREATE_FLOW_MATCH_VALUE, UVERBS_IN, 1 },
			{ MLX5_IB_ATTR_CREATE_FLOW_DEST_QP, UVERBS_HANDLE, .optional = true },
			{ MLX5_IB_ATTR_CREATE_FLOW_DEST_DEVX, UVERBS_HANDLE, .optional = true },
			{ MLX5_IB_ATTR_CREATE_FLOW_FLAGS, UVERBS_FLAGS, .optional = true },
			{ MLX5_IB_ATTR_CREATE_FLOW_TAG, UVERBS_U32, .optional = true },
			{ MLX5_IB_ATTR_CREATE_FLOW_ARR_FLOW_ACTIONS, UVERBS_IN, sizeof(u32),
			  MAX_ACTIONS * sizeof(u32), .optional = true },
			/* These two are lists of one. */
			{ MLX5_IB_ATTR_CREATE_FLOW_ARR_COUNTERS_DEVX, UVERBS_U32,
			  .optional = true },
			{ MLX5_IB_ATTR_CREATE_FLOW_ARR_COUNTERS_DEVX_OFFSET, UVERBS_U32,
			  .optional = true },
		},
	},
	{
		.object = UVERBS_OBJECT_FLOW,
		.id = MLX5_IB_METHOD_DESTROY_FLOW,
		.run = uverbs_method_destroy,
		.destroys = IB_OBJ_FLOW,
		.attrs = { { MLX5_IB_ATTR_DESTROY_FLOW_HANDLE, UVERBS_HANDLE } },
	},
	{
		.object = MLX5_IB_OBJECT_FLOW_MATCHER,
		.id = MLX5_IB_METHOD_FLOW_MATCHER_CREATE,
		.run = create_matcher,
		.attrs = {
			{ MLX5_IB_ATTR_FLOW_MATCHER_CREATE_HANDLE, UVERBS_HANDLE },
			{ MLX5_IB_ATTR_FLOW_MATCHER_MATCH_MASK, UVERBS_IN, 1 },
			{ MLX5_IB_ATTR_FLOW_MATCHER_MATCH_CRITERIA, UVERBS_IN, 1, 1 },
			/* The one type that there is carries the priority. */
			{ MLX5_IB_ATTR_FLOW_MATCHER_FLOW_TYPE, UVERBS_IN, 2, 2 },
			{ MLX5_IB_ATTR_FLOW_MATCHER_FLOW_FLAGS, UVERBS_FLAGS, .optional = true },
			{ MLX5_IB_ATTR_FLOW_MATCHER_FT_TYPE, UVERBS_U64, .optional = true },
		},
	},
	{
		.object = MLX5_IB_OBJECT_FLOW_MATCHER,
		.id = MLX5_IB_METHOD_FLOW_MATCHER_DESTROY,
		.run = uverbs_method_destroy,
		.destroys = MLX5_IB_OBJ_MATCHER,
		.attrs = { { MLX5_IB_ATTR_FLOW_MATCHER_DESTROY_HANDLE, UVERBS_HANDLE } },
	},
	{},
};
