// SPDX-License-Identifier: GPL-2.0
/*
 * Protection domains and XRC domains. To firmware, each is just a number.
 *
 * So a context that keeps making and destroying PDs holds on to one between them, as it does to
 * mkeys. The number never passes to another context.
 */
#include <linux/cleanup.h>

#include "context.h"
#include "pd.h"
#include "user/user.h"

static int create_dma_key(struct mlx5_ib_pd *pd)
{
	__be32 in[mlx5_words(create_mkey_in)] = {};
	int err;

	mlx5_pa_mkey_encode(in, pd->fw.number);
	err = mlx5_ib_fw_create(&pd->base.object, &pd->dma_key, MLX5_CMD_OP_CREATE_MKEY, in,
				sizeof(in));
	pd->base.local_dma_lkey = pd->dma_key.number << 8;
	return err;
}

static bool take_spare(struct mlx5_ib_pd *pd)
{
	struct mlx5_ib_spare_pd *spare = &to_mlx5_context(pd->base.object.context)->spare_pd;

	guard(spinlock)(&spare->lock);
	swap(pd->fw, spare->fw);
	return pd->fw.destroy_opcode;
}

/* Only firmware knows whether DEVX objects still use a PD, or objects that it would not give up. */
static void offer_as_spare(struct mlx5_ib_pd *pd)
{
	struct ib_context *context = pd->base.object.context;
	struct mlx5_ib_spare_pd *spare = &to_mlx5_context(context)->spare_pd;

	if (READ_ONCE(context->has_hidden_parents) || READ_ONCE(context->has_leftovers))
		return;
	guard(spinlock)(&spare->lock);
	if (spare->offers < MLX5_IB_OFFERS_TO_PASS_OVER)
		spare->offers++;
	else if (!spare->fw.destroy_opcode)
		swap(pd->fw, spare->fw);
}

int mlx5_ib_create_pd(struct ib_pd *base, const struct uverbs_udata *udata)
{
	struct mlx5_ib_pd *pd = container_of(base, struct mlx5_ib_pd, base);
	__be32 in[mlx5_words(alloc_pd_in)] = {};
	int err;

	if (base->object.is_user && take_spare(pd))
		err = mlx5_ib_charge(&base->object, 0);
	else
		err = mlx5_ib_fw_create(&base->object, &pd->fw, MLX5_CMD_OP_ALLOC_PD, in,
					sizeof(in));
	if (err)
		return err;
	return base->object.is_user ? mlx5_ib_user_reply(udata, pd->fw.number) : create_dma_key(pd);
}

static int stop_pd(struct ib_object *object)
{
	struct mlx5_ib_pd *pd = container_of(object, struct mlx5_ib_pd, base.object);

	if (object->is_user && !object->broken)
		offer_as_spare(pd);
	return mlx5_ib_fw_destroy(object, &pd->dma_key) ?: mlx5_ib_fw_destroy(object, &pd->fw);
}

const struct ib_object_ops mlx5_ib_pd_ops = { sizeof(struct mlx5_ib_pd), stop_pd };

int mlx5_ib_create_xrcd(struct ib_xrcd *base)
{
	struct mlx5_ib_xrcd *xrcd = container_of(base, struct mlx5_ib_xrcd, base);
	__be32 in[mlx5_words(alloc_xrcd_in)] = {};

	return mlx5_ib_fw_create(&base->object, &xrcd->fw, MLX5_CMD_OP_ALLOC_XRCD, in, sizeof(in));
}

static int stop_xrcd(struct ib_object *object)
{
	return mlx5_ib_fw_destroy(object,
				  &container_of(object, struct mlx5_ib_xrcd, base.object)->fw);
}

const struct ib_object_ops mlx5_ib_xrcd_ops = { sizeof(struct mlx5_ib_xrcd), stop_xrcd };
