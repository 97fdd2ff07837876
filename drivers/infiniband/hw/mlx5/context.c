// SPDX-License-Identifier: GPL-2.0
/* User contexts, and those of firmware's objects that last as long as one. */
#include <linux/cleanup.h>
#include <linux/mlx5/transport.h>

#include "context.h"
#include "odp/paging.h"
#include "user/user.h"

int mlx5_ib_create_context(struct ib_context *base, const struct uverbs_udata *udata)
{
	struct mlx5_ib_context *context = to_mlx5_context(base);

	xa_init_flags(&context->uars, XA_FLAGS_ACCOUNT);
	mutex_init(&context->domain_lock);
	spin_lock_init(&context->mr_cache.lock);
	spin_lock_init(&context->spare_pd.lock);
	INIT_LIST_HEAD(&context->channels);
	INIT_LIST_HEAD(&context->async_commands);
	INIT_WORK(&context->async_work, mlx5_ib_devx_run_async);
	return mlx5_ib_user_context(base, udata);
}

/* Raw queues reach those of other contexts, and the netdev, only by the vport's local loopback. */
int mlx5_ib_use_loopback(struct mlx5_ib_context *context)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&context->base.object);
	int err;

	guard(mutex)(&dev->loopback_lock);
	if (context->uses_loopback)
		return 0;
	err = dev->loopback_users ? 0 : mlx5_set_local_loopback(dev->core, true);
	context->uses_loopback = !err;
	dev->loopback_users += !err;
	return err;
}

static void cleanup_context(struct ib_object *object)
{
	struct mlx5_ib_context *context = container_of(object, struct mlx5_ib_context, base.object);
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(object);

	mlx5_ib_devx_close(context);
	mlx5_ib_tenant_put(context->tenant);
	if (context->uid)
		mlx5_ib_uid_put(dev, context->base.rights, context->uid,
				!context->base.has_leftovers && !object->in_doubt);
	if (!context->uses_loopback)
		return;
	guard(mutex)(&dev->loopback_lock);
	if (!--dev->loopback_users)
		mlx5_set_local_loopback(dev->core, false);
}

/* Frames do not loop back within a domain, so each context has one, from its first raw QP on. */
int mlx5_ib_get_domain(struct ib_context *base, u32 *number)
{
	struct mlx5_ib_context *context = to_mlx5_context(base);
	struct mlx5_ib_fw *domain = &context->transport_domain;
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&base->object);
	int err = 0;

	if (!mlx5_cap(dev->info, eth_net_offloads))
		return -EOPNOTSUPP;
	guard(mutex)(&context->domain_lock);
	if (!domain->destroy_opcode) {
		err = mlx5_transport_domain_alloc(dev->core, context->uid, &domain->number);
		mlx5_ib_fw_created(&base->object, domain, MLX5_CMD_OP_ALLOC_TRANSPORT_DOMAIN, err);
	}
	*number = domain->number;
	return err || context->uses_loopback ? err : mlx5_ib_use_loopback(context);
}

static int stop_context(struct ib_object *object)
{
	struct mlx5_ib_context *context = container_of(object, struct mlx5_ib_context, base.object);
	int err;

	mlx5_ib_mr_cache_empty(mlx5_ib_dev_of(object), &context->mr_cache);
	err = mlx5_ib_fw_destroy(object, &context->spare_pd.fw);
	return mlx5_ib_fw_destroy(object, &context->transport_domain) ?: err;
}

const struct ib_object_ops mlx5_ib_context_ops = { sizeof(struct mlx5_ib_context), stop_context,
						   cleanup_context };
