// SPDX-License-Identifier: GPL-2.0
/* Destroying many objects, with all of the command queue's slots at once. */
#include "cq.h"
#include "mr.h"
#include "pd.h"
#include "qp.h"
#include "srq.h"
#include "user/user.h"

/* What the object's stop() would destroy first. The rarer kinds take their turn there. */
static struct mlx5_ib_fw *first_part(struct ib_object *object)
{
	struct mlx5_ib_mr *mr;
	struct mlx5_ib_pd *pd;

	/* With DEVX, an object of most kinds may have to wait for one before it in the batch. */
	if (object->context && object->context->has_hidden_parents && object->kind != IB_OBJ_MR &&
	    object->kind != IB_OBJ_QP)
		return object->kind == MLX5_IB_OBJ_DEVX ? mlx5_ib_devx_leaf(object) : NULL;

	switch (object->kind) {
	case IB_OBJ_PD:
		pd = container_of(object, struct mlx5_ib_pd, base.object);
		return pd->dma_key.destroy_opcode ? &pd->dma_key : &pd->fw;
	case IB_OBJ_MR:
		mr = container_of(object, struct mlx5_ib_mr, base.object);
		if (mr->odp)
			return NULL;
		return mr->indirect.destroy_opcode ? &mr->indirect : &mr->direct;
	case IB_OBJ_MW:
		return &container_of(object, struct mlx5_ib_mw, base.object)->fw;
	case IB_OBJ_CQ:
		return &container_of(object, struct mlx5_ib_cq, base.object)->fw;
	case IB_OBJ_SRQ:
		return &container_of(object, struct mlx5_ib_srq, base.object)->fw;
	case IB_OBJ_QP:
		return &container_of(object, struct mlx5_ib_qp, base.object)->fw;
	default:
		return NULL;
	}
}

void mlx5_ib_stop_many(struct ib_object **objects, u32 count)
{
	struct mlx5_simple_cmd cmds[IB_OBJECT_BATCH];
	struct ib_object *owners[IB_OBJECT_BATCH];
	u32 sent = 0;

	for (u32 i = 0; i < count; i++) {
		const struct mlx5_ib_fw *fw = first_part(objects[i]);

		if (!fw || !fw->destroy_opcode)
			continue;
		owners[sent] = objects[i];
		cmds[sent++] = (struct mlx5_simple_cmd){ fw->destroy_opcode, fw->number,
							 mlx5_ib_uid(objects[i]) };
	}
	mlx5_cmd_simple_many(mlx5_ib_dev_of(objects[0])->core, cmds, sent);
	for (u32 i = 0; i < sent; i++)
		mlx5_ib_fw_destroyed(owners[i], first_part(owners[i]), cmds[i].err);
}
