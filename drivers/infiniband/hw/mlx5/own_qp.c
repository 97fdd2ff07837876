// SPDX-License-Identifier: GPL-2.0
#include "own_qp.h"

/*
 * Make the zeroed @own ready for @depth requests. @uar is NULL for the kernel's usual one.
 * mlx5_ib_own_qp_destroy() must follow even a failure.
 */
int mlx5_ib_own_qp_create(struct mlx5_ib_dev *dev, struct mlx5_ib_own_qp *own, u32 depth,
			  const struct mlx5_uar *uar)
{
	const struct ib_caller device = ib_kernel_caller(&dev->ibdev, NULL);
	struct ib_qp_init_attr init = {
		.type = IB_QPT_DRIVER,
		.cap = { .max_send_wr = depth, .max_send_sge = 1 },
		.driver = uar,
	};
	struct ib_qp_attr attr = { .state = IB_QPS_INIT, .port = MLX5_LOCAL_PORT };
	struct ib_cq_attr cq_attr = { .entries = ib_qp_cq_entries(&init.cap) };
	int err;

	own->pd = ib_pd_create(&device);
	if (IS_ERR(own->pd))
		return PTR_ERR(own->pd);
	own->cq = ib_cq_create(&device, &cq_attr);
	if (IS_ERR(own->cq))
		return PTR_ERR(own->cq);
	init.pd = own->pd;
	init.send_cq = own->cq;
	init.recv_cq = own->cq;
	own->qp = ib_qp_create(&device, &init);
	if (IS_ERR(own->qp))
		return PTR_ERR(own->qp);

	err = ib_qp_modify(&device, own->qp, &attr, IB_QP_STATE | IB_QP_PORT);
	for (attr.state = IB_QPS_RTR; !err && attr.state <= IB_QPS_RTS; attr.state++)
		err = ib_qp_modify(&device, own->qp, &attr, IB_QP_STATE);
	return err;
}

void mlx5_ib_own_qp_destroy(struct mlx5_ib_own_qp *own)
{
	ib_object_destroy(own->qp);
	ib_object_destroy(own->cq);
	ib_object_destroy(own->pd);
}
