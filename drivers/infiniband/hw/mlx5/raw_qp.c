// SPDX-License-Identifier: GPL-2.0
/*
 * Raw packet QPs. Firmware has no such thing: one is an Ethernet send queue with
 * its TIS, and a receive queue with the TIR that flows lead to. Either may be
 * missing. A QP with receive side scaling is only a TIR, over a table of queues.
 */
#include <linux/cleanup.h>
#include <linux/slab.h>

#include "context.h"
#include "cq.h"
#include "pacing.h"
#include "pd.h"
#include "qp.h"
#include "user/user.h"

/* A QP that only hashes has no queue to name it, so it takes a number that none can have. */
#define RSS_QP_NUMBERS BIT(24)

#define MODIFY_SQ_RATE BIT(0)

/* @allowed is as in struct mlx5_ib_layout. */
static int allow_loopback(struct mlx5_ib_qp *qp, u8 allowed)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&qp->base.object);

	if (!allowed)
		return 0;
	if (!mlx5_eth_cap(dev->info, self_lb_en_modifiable))
		return -EOPNOTSUPP;
	return mlx5_tir_set_self_loopback(dev->core, mlx5_ib_uid(&qp->base.object), qp->tir.number,
					  allowed);
}

static int create_send_side(struct mlx5_ib_qp *qp, const struct mlx5_ib_layout *layout, u32 domain)
{
	struct mlx5_ib_command *cmd __free(kvfree) = mlx5_ib_command_alloc(mlx5_bytes(create_sq_in),
									   &layout->sq_buffer);
	struct ib_object *object = &qp->base.object;
	struct mlx5_wq_attr attr = {
		.pd = mlx5_ib_pd_number(qp->base.pd),
		.cq = to_mlx5_cq(qp->base.send_cq)->fw.number,
		.user_index = layout->user_index,
		.record = layout->record,
		.log_size = ilog2(layout->sq_wqebbs),
		.log_stride = MLX5_LOG_WQEBB_SIZE,
		.log_page = MLX5_IB_PAGE_SHIFT + layout->sq_buffer.extra_shift,
		.page_offset = layout->sq_buffer.page_offset,
	};
	int err;

	if (IS_ERR(cmd))
		return PTR_ERR(cmd);
	err = mlx5_tis_create(mlx5_ib_dev_of(object)->core, mlx5_ib_uid(object), domain,
			      qp->lag_port, false, &qp->tis.number);
	err = mlx5_ib_fw_created(object, &qp->tis, MLX5_CMD_OP_CREATE_TIS, err);
	if (err)
		return err;

	mlx5_sq_encode(mlx5_ib_dev_of(object)->info, cmd->in, &attr, layout->uar, qp->tis.number);
	err = mlx5_ib_fw_create(object, &qp->sq, MLX5_CMD_OP_CREATE_SQ, cmd->in, cmd->length);
	return err ?: mlx5_ib_listen(object, MLX5_KIND_SQ, qp->sq.number);
}

static int create_receive_side(struct mlx5_ib_qp *qp, const struct mlx5_ib_layout *layout,
			       u32 domain)
{
	struct ib_object *object = &qp->base.object;
	struct mlx5_wq_attr attr = { .pd = mlx5_ib_pd_number(qp->base.pd),
				     .cq = to_mlx5_cq(qp->base.recv_cq)->fw.number };
	u32 flags = 0;
	int err;

	if (qp->base.flags & IB_UVERBS_QP_CREATE_CVLAN_STRIPPING)
		flags |= MLX5_RQ_STRIP_VLAN;
	if (qp->base.flags & IB_UVERBS_QP_CREATE_SCATTER_FCS)
		flags |= MLX5_RQ_SCATTER_FCS;
	err = mlx5_ib_rq_create(object, &qp->rq, layout, attr, flags);
	if (err)
		return err;

	err = mlx5_tir_create(mlx5_ib_dev_of(object)->core, mlx5_ib_uid(object), domain,
			      qp->rq.number, &qp->tir.number);
	err = mlx5_ib_fw_created(object, &qp->tir, MLX5_CMD_OP_CREATE_TIR, err);
	return err ?: allow_loopback(qp, layout->loopback);
}

int mlx5_ib_create_raw_qp(struct mlx5_ib_qp *qp, const struct mlx5_ib_layout *layout)
{
	struct ib_device *ibdev = qp->base.object.ibdev;
	u32 domain;
	int err;

	if (qp->base.srq)
		return ib_refuse(ibdev, -EOPNOTSUPP, "a raw QP cannot have an SRQ");
	if (!layout->sq_wqebbs && !layout->rq_entries)
		return ib_refuse(ibdev, -EINVAL, "a raw QP must send or receive");

	err = mlx5_ib_get_domain(qp->base.object.context, &domain);
	/* The TIR comes last, since it knows only the older SQs for its own domain's. */
	if (!err && layout->sq_wqebbs)
		err = create_send_side(qp, layout, domain);
	if (!err && layout->rq_entries)
		err = create_receive_side(qp, layout, domain);
	/* libmlx5 rings the send doorbell with this. */
	qp->base.number = layout->sq_wqebbs ? qp->sq.number : qp->rq.number;
	return err;
}

int mlx5_ib_create_rss_qp(struct mlx5_ib_qp *qp, const struct uverbs_udata *udata)
{
	struct ib_object *object = &qp->base.object;
	struct mlx5_ib_user_rss hash;
	u32 domain;
	int err = mlx5_ib_user_rss(&qp->base, udata, &hash) ?:
			  mlx5_ib_get_domain(object->context, &domain);

	if (err)
		return err;
	err = mlx5_tir_create_rss(mlx5_ib_dev_of(object)->core, mlx5_ib_uid(object), domain,
				  qp->base.ind_table->number, &hash.rss, &qp->tir.number);
	qp->base.number = RSS_QP_NUMBERS | qp->tir.number;
	err = mlx5_ib_fw_created(object, &qp->tir, MLX5_CMD_OP_CREATE_TIR, err);
	return err ?: allow_loopback(qp, hash.loopback);
}

/* Firmware changes this only in a step that ends in the ready state. */
int mlx5_ib_raw_qp_count_in(struct mlx5_ib_qp *qp, u8 counter_set)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&qp->base.object);
	__be32 in[mlx5_words(modify_rq_in)] = {};

	if (!qp->rq.destroy_opcode)
		return 0;
	if (mlx5_cap(dev->info, modify_rq_counter_set_id)) {
		mlx5_set64(modify_rq_in, in, modify_bitmask,
			   MLX5_MODIFY_RQ_IN_MODIFY_BITMASK_RQ_COUNTER_SET_ID);
		mlx5_set(modify_rq_in, in, ctx.counter_set_id, counter_set);
	}
	return mlx5_ib_rq_change(&qp->base.object, &qp->rq,
				 qp->base.state == IB_QPS_RESET ? MLX5_WQ_RESET : MLX5_WQ_READY,
				 in);
}

/* The SQ must be ready. */
static int set_rate(struct mlx5_ib_qp *qp, const struct mlx5_ib_pace *pace)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&qp->base.object);
	__be32 in[mlx5_words(modify_sq_in)] = {};
	struct mlx5_ib_rate *rate = NULL;
	int err;

	if (!pace->kbps && !qp->rate)
		return 0;
	if (!qp->sq.destroy_opcode)
		return ib_refuse(&dev->ibdev, -EINVAL, "a QP that sends nothing has no rate");
	if (pace->kbps)
		rate = mlx5_ib_rate_get(dev, pace, MLX5_UID_SHARED);
	if (IS_ERR(rate))
		return PTR_ERR(rate);

	mlx5_set(modify_sq_in, in, sqn, qp->sq.number);
	mlx5_set(modify_sq_in, in, sq_state, MLX5_WQ_READY);
	mlx5_set(modify_sq_in, in, ctx.state, MLX5_WQ_READY);
	mlx5_set64(modify_sq_in, in, modify_bitmask, MODIFY_SQ_RATE);
	mlx5_set(modify_sq_in, in, ctx.packet_pacing_rate_limit_index, rate ? rate->index : 0);
	err = mlx5_ib_write(&qp->base.object, MLX5_CMD_OP_MODIFY_SQ, in, sizeof(in));
	if (!err)
		swap(qp->rate, rate);
	mlx5_ib_rate_put(dev, rate);
	return err;
}

/* It receives from INIT on, and sends in RTS. A rate lasts until it comes there anew. */
int mlx5_ib_modify_raw_qp(struct mlx5_ib_qp *qp, const struct ib_qp_change *change,
			  const struct mlx5_ib_pace *pace)
{
	enum mlx5_wq_state both = change->to == IB_QPS_RESET ? MLX5_WQ_RESET : MLX5_WQ_ERROR;
	struct ib_object *object = &qp->base.object;
	bool stays = qp->base.state == change->to;
	int err;

	switch (change->to) {
	case IB_QPS_INIT:
		return stays ? 0 : mlx5_ib_raw_qp_count_in(qp, qp->counter_set);
	case IB_QPS_RTR:
		return 0;
	case IB_QPS_RTS:
		err = mlx5_ib_queue_move(object, &qp->sq, MLX5_WQ_READY);
		if (err || (stays && !(change->mask & IB_QP_RATE_LIMIT)))
			return err;
		return set_rate(qp, pace);
	default:
		return mlx5_ib_queue_move(object, &qp->rq, both) ?:
			       mlx5_ib_queue_move(object, &qp->sq, both);
	}
}

int mlx5_ib_query_raw_qp(struct mlx5_ib_qp *qp, struct ib_qp_attr *attr)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&qp->base.object);
	int sq = qp->sq.destroy_opcode ? mlx5_ib_queue_state(dev, &qp->sq) : MLX5_WQ_RESET;
	int rq = qp->rq.destroy_opcode ? mlx5_ib_queue_state(dev, &qp->rq) : MLX5_WQ_RESET;

	attr->state = READ_ONCE(qp->base.state);
	if (rq == MLX5_WQ_ERROR)
		attr->state = IB_QPS_ERR;
	else if (sq == MLX5_WQ_ERROR && attr->state == IB_QPS_RTS)
		attr->state = IB_QPS_SQE;
	return min3(sq, rq, 0);
}
