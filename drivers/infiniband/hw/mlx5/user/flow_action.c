// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>
#include <rdma/uverbs_driver.h>
#include <uapi/rdma/ib_user_ioctl_cmds.h>
#include <uapi/rdma/mlx5_user_ioctl_cmds.h>
#include <uapi/rdma/mlx5_user_ioctl_verbs.h>

#include "user/flow_action.h"
#include "user/user.h"

#define ACTION_SIZE mlx5_bytes(set_action_in)
#define REFORMAT(name) MLX5_IB_UAPI_FLOW_ACTION_PACKET_REFORMAT_TYPE_##name
#define REFORMAT_DATA_AT \
	(__mlx5_bit(alloc_packet_reformat_context_in, packet_reformat_context.reformat_data) / 8)

static enum mlx5_flow_stage stage_of(const struct mlx5_ib_flow_action *action)
{
	return action->is_for_tx ? MLX5_FLOW_USER_TX : MLX5_FLOW_USER;
}

int mlx5_ib_flow_action_apply(const struct mlx5_ib_flow_action *change, enum mlx5_flow_stage first,
			      struct mlx5_flow_action *action)
{
	bool modifies = change->fw.destroy_opcode == MLX5_CMD_OP_DEALLOC_MODIFY_HEADER_CONTEXT;
	struct mlx5_flow_object *place = modifies ? &action->modify_header : &action->reformat;

	if (stage_of(change) != first || place->is_set || (!modifies && action->decap))
		return ib_refuse(change->object.ibdev, -EINVAL,
				 "the action is for another table, or is repeated");
	if (change->fw.destroy_opcode)
		*place = mlx5_flow_object(change->fw.number);
	else
		action->decap = true;
	return 0;
}

static int take_table_type(struct mlx5_ib_flow_action *action, const struct uverbs_call *call,
			   u16 id)
{
	u64 type = uverbs_value(call, id);

	if (type > MLX5_IB_UAPI_FLOW_TABLE_TYPE_NIC_TX)
		return ib_refuse(action->object.ibdev, -EOPNOTSUPP,
				 "only the NIC's tables change frames");
	action->is_for_tx = type == MLX5_IB_UAPI_FLOW_TABLE_TYPE_NIC_TX;
	return 0;
}

static int build_modify_header(struct ib_object *object, const struct ib_caller *caller,
			       const void *call)
{
	const struct uverbs_arg *list = uverbs_arg(call,
						   MLX5_IB_ATTR_CREATE_MODIFY_HEADER_ACTIONS_PRM);
	struct mlx5_ib_flow_action *action = container_of(object, typeof(*action), object);
	size_t size = mlx5_bytes(alloc_modify_header_context_in) + list->len;
	int err = take_table_type(action, call, MLX5_IB_ATTR_CREATE_MODIFY_HEADER_FT_TYPE);
	u32 most;

	if (err)
		return err;
	most = mlx5_flow_cap(mlx5_ib_dev_of(object)->core, stage_of(action),
			     max_modify_header_actions);
	if (!most || list->len % ACTION_SIZE || list->len / ACTION_SIZE > most)
		return ib_refuse(object->ibdev, most ? -EINVAL : -EOPNOTSUPP,
				 "the card changes up to %u fields of a frame", most);

	void *in __free(kfree) = kzalloc(size, GFP_KERNEL);

	if (!in)
		return -ENOMEM;
	mlx5_set(alloc_modify_header_context_in, in, table_type, action->is_for_tx);
	mlx5_set(alloc_modify_header_context_in, in, num_of_actions, list->len / ACTION_SIZE);
	err = uverbs_copy_in(mlx5_addr(alloc_modify_header_context_in, in, actions), list->len,
			     list);
	if (err)
		return err;
	return mlx5_ib_fw_create(object, &action->fw, MLX5_CMD_OP_ALLOC_MODIFY_HEADER_CONTEXT, in,
				 size);
}

/* Firmware's number for a type that has headers of its own, if the card has that; or else -1 */
static int reformat_type(const struct mlx5_ib_flow_action *action, u64 type)
{
	struct mlx5_core_dev *core = mlx5_ib_dev_of(&action->object)->core;
	enum mlx5_flow_stage stage = stage_of(action);

	if (type == REFORMAT(L2_TO_L2_TUNNEL) && action->is_for_tx &&
	    mlx5_flow_cap(core, stage, reformat))
		return MLX5_REFORMAT_TYPE_L2_TO_L2_TUNNEL;
	if (type == REFORMAT(L2_TO_L3_TUNNEL) && action->is_for_tx &&
	    mlx5_flow_cap(core, stage, reformat_l2_to_l3_tunnel))
		return MLX5_REFORMAT_TYPE_L2_TO_L3_TUNNEL;
	if (type == REFORMAT(L3_TUNNEL_TO_L2) && !action->is_for_tx &&
	    mlx5_flow_cap(core, stage, reformat_l3_tunnel_to_l2))
		return MLX5_REFORMAT_TYPE_L3_TUNNEL_TO_L2;
	return -1;
}

static int build_reformat(struct ib_object *object, const struct ib_caller *caller,
			  const void *call)
{
	const struct uverbs_arg *data = uverbs_arg(call,
						   MLX5_IB_ATTR_CREATE_PACKET_REFORMAT_DATA_BUF);
	u64 wanted = uverbs_value(call, MLX5_IB_ATTR_CREATE_PACKET_REFORMAT_TYPE);
	struct mlx5_ib_flow_action *action = container_of(object, typeof(*action), object);
	size_t size = ALIGN(mlx5_bytes(alloc_packet_reformat_context_in) + data->len, sizeof(u32));
	int err = take_table_type(action, call, MLX5_IB_ATTR_CREATE_PACKET_REFORMAT_FT_TYPE);
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(object);
	int type = reformat_type(action, wanted);

	if (err || (wanted == REFORMAT(L2_TUNNEL_TO_L2) && !action->is_for_tx &&
		    mlx5_flow_cap(dev->core, MLX5_FLOW_USER, decap)))
		return err;
	if (type < 0)
		return ib_refuse(&dev->ibdev, -EOPNOTSUPP, "the card cannot reformat frames so");
	if (!data->len)
		return ib_refuse(&dev->ibdev, -EINVAL, "the reformat lacks its headers");

	void *in __free(kfree) = kzalloc(size, GFP_KERNEL);

	if (!in)
		return -ENOMEM;
	mlx5_set(alloc_packet_reformat_context_in, in, packet_reformat_context.reformat_type, type);
	mlx5_set(alloc_packet_reformat_context_in, in, packet_reformat_context.reformat_data_size,
		 data->len);
	return uverbs_copy_in(in + REFORMAT_DATA_AT, data->len, data) ?:
		       mlx5_ib_fw_create(object, &action->fw,
					 MLX5_CMD_OP_ALLOC_PACKET_REFORMAT_CONTEXT, in, size);
}

static int stop_action(struct ib_object *object)
{
	return mlx5_ib_fw_destroy(object,
				  &container_of(object, struct mlx5_ib_flow_action, object)->fw);
}

const struct ib_object_ops mlx5_ib_flow_action_ops = { sizeof(struct mlx5_ib_flow_action),
						       stop_action };

static int create_modify_header(struct uverbs_context *ctx, struct uverbs_call *call)
{
	static const struct ib_object_type type = { MLX5_IB_OBJ_FLOW_ACTION, 0, IB_UNTRACKED,
						    build_modify_header };

	return uverbs_create_simply(ctx, call, &type, MLX5_IB_ATTR_CREATE_MODIFY_HEADER_HANDLE);
}

static int create_reformat(struct uverbs_context *ctx, struct uverbs_call *call)
{
	static const struct ib_object_type type = { MLX5_IB_OBJ_FLOW_ACTION, 0, IB_UNTRACKED,
						    build_reformat };

	return uverbs_create_simply(ctx, call, &type, MLX5_IB_ATTR_CREATE_PACKET_REFORMAT_HANDLE);
}

const struct uverbs_method mlx5_ib_flow_action_methods[] = {
	{
		.object = UVERBS_OBJECT_FLOW_ACTION,
		.id = MLX5_IB_METHOD_FLOW_ACTION_CREATE_MODIFY_HEADER,
		.run = create_modify_header,
		.attrs = {
			{ MLX5_IB_ATTR_CREATE_MODIFY_HEADER_HANDLE, UVERBS_HANDLE },
			{ MLX5_IB_ATTR_CREATE_MODIFY_HEADER_ACTIONS_PRM, UVERBS_IN, ACTION_SIZE },
			{ MLX5_IB_ATTR_CREATE_MODIFY_HEADER_FT_TYPE, UVERBS_U64 },
		},
	},
	{
		.object = UVERBS_OBJECT_FLOW_ACTION,
		.id = MLX5_IB_METHOD_FLOW_ACTION_CREATE_PACKET_REFORMAT,
		.run = create_reformat,
		.attrs = {
			{ MLX5_IB_ATTR_CREATE_PACKET_REFORMAT_HANDLE, UVERBS_HANDLE },
			{ MLX5_IB_ATTR_CREATE_PACKET_REFORMAT_TYPE, UVERBS_U64 },
			{ MLX5_IB_ATTR_CREATE_PACKET_REFORMAT_FT_TYPE, UVERBS_U64 },
			{ MLX5_IB_ATTR_CREATE_PACKET_REFORMAT_DATA_BUF, UVERBS_IN, 0,
			  BIT(__mlx5_width(packet_reformat_context_in, reformat_data_size)) - 1,
			  .optional = true },
		},
	},
	{
		.object = UVERBS_OBJECT_FLOW_ACTION,
		.id = UVERBS_METHOD_FLOW_ACTION_DESTROY,
		.run = uverbs_method_destroy,
		.destroys = MLX5_IB_OBJ_FLOW_ACTION,
		.attrs = { { UVERBS_ATTR_DESTROY_FLOW_ACTION_HANDLE, UVERBS_HANDLE } },
	},
	{},
};
