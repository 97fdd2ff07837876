// SPDX-License-Identifier: GPL-2.0
/* Entries of the table of rates, for the SQs that a process makes with DEVX. */
#include <rdma/uverbs_driver.h>
#include <uapi/rdma/mlx5_user_ioctl_cmds.h>
#include <uapi/rdma/mlx5_user_ioctl_verbs.h>

#include "pacing.h"
#include "user/user.h"

struct mlx5_ib_pacing {
	struct ib_object object;
	struct mlx5_ib_rate *rate;
};

static int build_pacing(struct ib_object *object, const struct ib_caller *caller, const void *call)
{
	u32 flags = uverbs_value(call, MLX5_IB_ATTR_PP_OBJ_ALLOC_FLAGS);
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(object);
	__be32 ctx[mlx5_words(set_pp_rate_limit_context)];
	int err = uverbs_copy_in(ctx, sizeof(ctx), uverbs_arg(call, MLX5_IB_ATTR_PP_OBJ_ALLOC_CTX));
	struct mlx5_ib_pace pace;
	struct mlx5_ib_rate *rate;

	if (err)
		return err;
	if (!mlx5_qos_cap(dev->info, packet_pacing_uid))
		return ib_refuse(&dev->ibdev, -EOPNOTSUPP, "the card has no rates for DEVX");
	if (!mlx5_ib_uid(object) || flags & ~MLX5_IB_UAPI_PP_ALLOC_FLAGS_DEDICATED_INDEX)
		return -EINVAL;
	pace.kbps = mlx5_get(set_pp_rate_limit_context, ctx, rate_limit);
	pace.burst_size = mlx5_get(set_pp_rate_limit_context, ctx, burst_upper_bound);
	pace.typical_size = mlx5_get(set_pp_rate_limit_context, ctx, typical_packet_size);
	rate = mlx5_ib_rate_get(dev, &pace, flags ? mlx5_ib_uid(object) : MLX5_UID_SHARED);
	if (!IS_ERR(rate))
		container_of(object, struct mlx5_ib_pacing, object)->rate = rate;
	return PTR_ERR_OR_ZERO(rate);
}

static void cleanup_pacing(struct ib_object *object)
{
	mlx5_ib_rate_put(mlx5_ib_dev_of(object),
			 container_of(object, struct mlx5_ib_pacing, object)->rate);
}

const struct ib_object_ops mlx5_ib_pacing_ops = { sizeof(struct mlx5_ib_pacing),
						  .cleanup = cleanup_pacing };

static const struct ib_object_type pacing_type = {
	.kind = MLX5_IB_OBJ_PACING,
	.resource = IB_UNTRACKED,
	.build = build_pacing,
};

static int alloc_pacing(struct uverbs_context *ctx, struct uverbs_call *call)
{
	struct mlx5_ib_pacing *pacing;
	struct uverbs_create new;
	int err = uverbs_create_begin(&new, ctx, MLX5_IB_OBJ_PACING, NULL);

	if (err)
		return err;
	pacing = uverbs_create_set(&new, ib_object_create(&new.caller, &pacing_type, call));
	if (pacing)
		err = uverbs_copy_out(uverbs_arg(call, MLX5_IB_ATTR_PP_OBJ_ALLOC_INDEX),
				      &pacing->rate->index, sizeof(pacing->rate->index)) ?:
			      uverbs_put_handle(call, MLX5_IB_ATTR_PP_OBJ_ALLOC_HANDLE, new.handle);
	return uverbs_create_end(&new, err);
}

const struct uverbs_method mlx5_ib_pacing_methods[] = {
	{
		.object = MLX5_IB_OBJECT_PP,
		.id = MLX5_IB_METHOD_PP_OBJ_ALLOC,
		.run = alloc_pacing,
		.attrs = {
			{ MLX5_IB_ATTR_PP_OBJ_ALLOC_HANDLE, UVERBS_HANDLE },
			{ MLX5_IB_ATTR_PP_OBJ_ALLOC_CTX, UVERBS_IN, 1,
			  mlx5_bytes(set_pp_rate_limit_context) },
			{ MLX5_IB_ATTR_PP_OBJ_ALLOC_FLAGS, UVERBS_FLAGS },
			{ MLX5_IB_ATTR_PP_OBJ_ALLOC_INDEX, UVERBS_OUT, 2, 2 },
		},
	},
	{
		.object = MLX5_IB_OBJECT_PP,
		.id = MLX5_IB_METHOD_PP_OBJ_DESTROY,
		.run = uverbs_method_destroy,
		.destroys = MLX5_IB_OBJ_PACING,
		.attrs = { { MLX5_IB_ATTR_PP_OBJ_DESTROY_HANDLE, UVERBS_HANDLE } },
	},
	{},
};
