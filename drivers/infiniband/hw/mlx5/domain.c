// SPDX-License-Identifier: GPL-2.0
/* Protection domains and XRC domains. To firmware, each is just a number. */
#include <uapi/rdma/mlx5_user_ioctl_cmds.h>

#include "mlx5_ib.h"

int mlx5_ib_create_pd(struct ib_pd *base, const struct uverbs_udata *udata)
{
	struct mlx5_ib_pd *pd = container_of(base, struct mlx5_ib_pd, base);
	__be32 in[mlx5_words(alloc_pd_in)] = {};
	struct mlx5_ib_alloc_pd_resp resp = {};
	int err = mlx5_ib_fw_create(&base->object, &pd->fw, MLX5_CMD_OP_ALLOC_PD, in, sizeof(in));

	resp.pdn = pd->fw.number;
	return err ?: uverbs_copy_out(&udata->out, &resp, sizeof(resp));
}

static int stop_pd(struct ib_object *object)
{
	return mlx5_ib_fw_destroy(object,
				  &container_of(object, struct mlx5_ib_pd, base.object)->fw);
}

const struct uverbs_object_ops mlx5_ib_pd_ops = { sizeof(struct mlx5_ib_pd), stop_pd };

/* For a process that imports the domain */
int mlx5_ib_query_pd(struct uverbs_context *ctx, struct uverbs_call *call)
{
	u64 handle = uverbs_arg(call, MLX5_IB_ATTR_QUERY_PD_HANDLE)->value;
	struct ib_pd *pd = uverbs_object_get(ctx, IB_OBJ_PD, handle);
	u32 number;

	if (IS_ERR(pd))
		return PTR_ERR(pd);
	number = mlx5_ib_pd_number(pd);
	uverbs_object_put(&pd->object);
	return uverbs_put_u32(call, MLX5_IB_ATTR_QUERY_PD_RESP_PDN, number);
}

int mlx5_ib_create_xrcd(struct ib_xrcd *base)
{
	struct mlx5_ib_xrcd *xrcd = container_of(base, struct mlx5_ib_xrcd, base);
	__be32 in[mlx5_words(alloc_xrcd_in)] = {};

	if (!(base->object.ibdev->attr.cap_flags & IB_UVERBS_DEVICE_XRC))
		return -EOPNOTSUPP;
	return mlx5_ib_fw_create(&base->object, &xrcd->fw, MLX5_CMD_OP_ALLOC_XRCD, in, sizeof(in));
}

static int stop_xrcd(struct ib_object *object)
{
	return mlx5_ib_fw_destroy(object,
				  &container_of(object, struct mlx5_ib_xrcd, base.object)->fw);
}

const struct uverbs_object_ops mlx5_ib_xrcd_ops = { sizeof(struct mlx5_ib_xrcd), stop_xrcd };
