// SPDX-License-Identifier: GPL-2.0
/* User contexts. Firmware knows nothing of them, but some of its objects last as long as one. */
#include "context.h"
#include "user/user.h"

int mlx5_ib_create_context(struct ib_context *base, const struct uverbs_udata *udata)
{
	struct mlx5_ib_context *context = to_mlx5_context(base);

	xa_init_flags(&context->uars, XA_FLAGS_ACCOUNT);
	mutex_init(&context->domain_lock);
	spin_lock_init(&context->mr_cache.lock);
	return mlx5_ib_user_context(base, udata);
}

static int stop_context(struct ib_object *object)
{
	struct mlx5_ib_context *context = container_of(object, struct mlx5_ib_context, base.object);

	mlx5_ib_mr_cache_empty(mlx5_ib_dev_of(object), &context->mr_cache);
	return mlx5_ib_fw_destroy(object, &context->transport_domain);
}

const struct ib_object_ops mlx5_ib_context_ops = { sizeof(struct mlx5_ib_context), stop_context };
