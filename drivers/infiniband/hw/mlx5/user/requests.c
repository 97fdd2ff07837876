// SPDX-License-Identifier: GPL-2.0
/* libmlx5's parts of the verbs that lay out no queue, and our answers to it. */
#include <rdma/uverbs_driver.h>
#include <uapi/rdma/mlx5-abi.h>

#include "flow.h"
#include "pacing.h"
#include "qp.h"
#include "user/user.h"

/* What libibverbs' ibv_counter_description can ask for */
enum {
	COUNT_FRAMES,
	COUNT_BYTES,
};

int mlx5_ib_user_qp_type(const struct uverbs_udata *udata)
{
	struct mlx5_ib_create_qp req;
	int err = uverbs_copy_in(&req, sizeof(req), &udata->in);

	if (err)
		return err;
	switch (req.flags & (MLX5_QP_FLAG_TYPE_DCI | MLX5_QP_FLAG_TYPE_DCT)) {
	case MLX5_QP_FLAG_TYPE_DCI:
		return IB_QPT_DCI;
	case MLX5_QP_FLAG_TYPE_DCT:
		return IB_QPT_DCT;
	default:
		return -EINVAL;
	}
}

static struct mlx5_ib_modify_qp_resp modify_reply(const struct uverbs_udata *udata, u32 dct)
{
	return (struct mlx5_ib_modify_qp_resp){
		.response_length = min_t(u32, sizeof(struct mlx5_ib_modify_qp_resp),
					 udata->out.len),
		.dctn = dct,
	};
}

/* This also answers, before the change: afterwards the verb could not be tried again. */
int mlx5_ib_user_modify_qp(struct ib_qp *qp, const struct ib_qp_change *change,
			   struct mlx5_ib_pace *pace)
{
	const struct uverbs_udata *udata = change->udata;
	struct mlx5_ib_modify_qp_resp resp = modify_reply(udata, 0);
	struct mlx5_ib_modify_qp req;
	int err = uverbs_copy_in(&req, sizeof(req), &udata->in);

	if (err)
		return err;
	if (req.comp_mask || req.burst_info.reserved || req.ece_options)
		return ib_refuse(qp->object.ibdev, -EOPNOTSUPP,
				 "there is no enhanced connection establishment");
	if (qp->type == IB_QPT_DCT && change->to == IB_QPS_RTR &&
	    udata->out.len < offsetofend(typeof(resp), dctn))
		return ib_refuse(qp->object.ibdev, -EINVAL, "the DC target's number has no room");
	if (change->mask & IB_QP_RATE_LIMIT)
		*pace = (struct mlx5_ib_pace){ change->attr.rate_limit, req.burst_info.max_burst_sz,
					       req.burst_info.typical_pkt_sz };
	return uverbs_copy_out(&udata->out, &resp, sizeof(resp));
}

void mlx5_ib_user_dct_reply(struct ib_qp *qp, const struct uverbs_udata *udata)
{
	struct mlx5_ib_modify_qp_resp resp = modify_reply(udata, qp->number);

	uverbs_copy_out_later(uverbs_context_of(&qp->object), &udata->out, &resp, sizeof(resp));
}

/* @places is left empty if libmlx5 has described the counters before. */
int mlx5_ib_user_counter_places(struct ib_object *owner, const struct uverbs_udata *udata,
				struct mlx5_ib_counter_places *places)
{
	struct mlx5_ib_flow_counters_desc descs[MLX5_IB_MAX_COUNTER_PLACES];
	DEFINE_RAW_FLEX(struct mlx5_ib_create_flow, req, data, 1);
	int err = uverbs_copy_in(req, struct_size(req, data, 1), &udata->in);

	if (err)
		return err;
	places->count = req->ncounters_data ? req->data[0].ncounters : 0;
	if (req->ncounters_data > 1 || places->count > ARRAY_SIZE(descs))
		return ib_refuse(owner->ibdev, -EINVAL, "a flow's counters have at most %zu values",
				 ARRAY_SIZE(descs));
	err = uverbs_copy_from(uverbs_context_of(owner), descs, req->data[0].counters_data,
			       places->count * sizeof(*descs));

	for (u32 i = 0; i < places->count && !err; i++) {
		if (descs[i].description > COUNT_BYTES)
			return ib_refuse(owner->ibdev, -EINVAL, "a flow counts frames and bytes");
		places->at[i].index = descs[i].index;
		places->at[i].is_bytes = descs[i].description == COUNT_BYTES;
	}
	return err;
}

static_assert(!offsetof(struct mlx5_ib_alloc_pd_resp, pdn));
static_assert(!offsetof(struct mlx5_ib_create_cq_resp, cqn));
static_assert(!offsetof(struct mlx5_ib_create_srq_resp, srqn));

/*
 * The answer for a PD, a CQ or an SRQ is its number, and then zeros. With no @udata there is
 * nobody to answer.
 */
int mlx5_ib_user_reply(const struct uverbs_udata *udata, u32 number)
{
	return udata ? uverbs_copy_out(&udata->out, &number, sizeof(number)) : 0;
}

/* With DEVX, a process may name the parts of its raw QP. */
int mlx5_ib_user_qp_reply(struct mlx5_ib_qp *qp, const struct uverbs_udata *udata, u32 uar)
{
	struct mlx5_ib_create_qp_resp resp = { .bfreg_index = uar };

	if (mlx5_ib_uid(&qp->base.object)) {
		resp.comp_mask = (qp->tir.destroy_opcode ? MLX5_IB_CREATE_QP_RESP_MASK_TIRN : 0) |
				 (qp->tis.destroy_opcode ? MLX5_IB_CREATE_QP_RESP_MASK_TISN : 0) |
				 (qp->rq.destroy_opcode ? MLX5_IB_CREATE_QP_RESP_MASK_RQN : 0) |
				 (qp->sq.destroy_opcode ? MLX5_IB_CREATE_QP_RESP_MASK_SQN : 0);
		resp.tirn = qp->tir.number;
		resp.tisn = qp->tis.number;
		resp.rqn = qp->rq.number;
		resp.sqn = qp->sq.number;
	}
	return udata ? uverbs_copy_out(&udata->out, &resp, sizeof(resp)) : 0;
}
