// SPDX-License-Identifier: GPL-2.0
/* Creating and destroying queue pairs. */
#include <linux/slab.h>

#include "cq.h"
#include "datapath/datapath.h"
#include "pacing.h"
#include "pd.h"
#include "qp.h"
#include "user/user.h"

#define TRANSPORT_DCI 5

/* Where a QP takes its receive requests from */
enum {
	RECEIVES_IN_RING = 0,
	RECEIVES_IN_SRQ = 1,
	RECEIVES_NOTHING = 3,
};

static u8 transport_of(const struct ib_qp *qp)
{
	switch (qp->type) {
	case IB_QPT_RC:
		return MLX5_QPC_ST_RC;
	case IB_QPT_UC:
		return MLX5_QPC_ST_UC;
	case IB_QPT_UD:
		return MLX5_QPC_ST_UD;
	case IB_QPT_SMI:
		return MLX5_QPC_ST_QP0;
	case IB_QPT_GSI:
		return MLX5_QPC_ST_QP1;
	case IB_QPT_DRIVER:
		return MLX5_QPC_ST_UMR;
	case IB_QPT_DCI:
		return TRANSPORT_DCI;
	default:
		return MLX5_QPC_ST_XRC;
	}
}

/* Each QP prefers the member that has the fewest. The card moves it while that one is down. */
static void choose_lag_port(struct mlx5_ib_dev *dev, struct mlx5_ib_qp *qp)
{
	u32 members = min_t(u32, mlx5_cap(dev->info, num_lag_ports), MLX5_IB_MAX_LAG_PORTS);
	u32 best = 0;

	/* The UMR QP sends nothing, and QP 1 too little to count as load. */
	if (qp->base.type == IB_QPT_DRIVER || qp->base.type == IB_QPT_GSI)
		return;
	if (!dev->rdma->has_port_affinity)
		return;
	spin_lock(&dev->lag_lock);
	for (u32 i = 1; i < members; i++)
		if (dev->lag_load[i] < dev->lag_load[best])
			best = i;
	dev->lag_load[best]++;
	spin_unlock(&dev->lag_lock);
	qp->lag_port = best + 1;
}

/* What every command that carries the QP's context repeats */
void mlx5_ib_encode_identity(void *qpc, struct mlx5_ib_qp *qp)
{
	const struct mlx5_ib_resources *res = &mlx5_ib_dev_of(&qp->base.object)->resources;
	struct ib_qp *base = &qp->base;

	mlx5_set(qpc, qpc, st, transport_of(base));
	mlx5_set(qpc, qpc, pm_state, MLX5_QPC_PM_STATE_MIGRATED);
	mlx5_set(qpc, qpc, pd, base->pd ? mlx5_ib_pd_number(base->pd) : res->pd.number);
	mlx5_set(qpc, qpc, cqn_snd,
		 base->send_cq ? to_mlx5_cq(base->send_cq)->fw.number : res->cq.number);
	mlx5_set(qpc, qpc, cqn_rcv,
		 base->recv_cq ? to_mlx5_cq(base->recv_cq)->fw.number : res->cq.number);
}

static void encode_rings(void *qpc, const struct ib_qp *qp, const struct mlx5_ib_layout *layout)
{
	const struct mlx5_ib_resources *res = &mlx5_ib_dev_of(&qp->object)->resources;
	bool xrc = transport_of(qp) == MLX5_QPC_ST_XRC;
	u32 no_srq = xrc ? res->xrc_srq.number : res->srq.number;

	if (layout->sq_wqebbs)
		mlx5_set(qpc, qpc, log_sq_size, ilog2(layout->sq_wqebbs));
	else
		mlx5_set(qpc, qpc, no_sq, 1);

	if (layout->rq_entries) {
		mlx5_set(qpc, qpc, rq_type, RECEIVES_IN_RING);
		mlx5_set(qpc, qpc, log_rq_size, ilog2(layout->rq_entries));
		mlx5_set(qpc, qpc, log_rq_stride, layout->log_rq_stride - MLX5_LOG_DS_SIZE);
	} else {
		mlx5_set(qpc, qpc, rq_type, qp->srq || xrc ? RECEIVES_IN_SRQ : RECEIVES_NOTHING);
	}
	mlx5_set(qpc, qpc, srqn_rmpn_xrqn, qp->srq ? qp->srq->number : no_srq);
	mlx5_set(qpc, qpc, xrcd, qp->xrcd ? mlx5_ib_xrcd_number(qp->xrcd) : res->xrcd.number);
}

/*
 * A short payload can travel in its completion. On the sending side, libmlx5
 * copies it out only for a request that is signalled.
 */
static void encode_scatter(void *qpc, struct ib_qp *qp, const struct mlx5_ib_layout *layout)
{
	bool signalled = qp->flags & IB_UVERBS_QP_CREATE_SQ_SIG_ALL || layout->scatter_unsignaled;

	if (!layout->scatter_in_cqe || !mlx5_cap(mlx5_ib_dev_of(&qp->object)->info, sctr_data_cqe))
		return;
	if (qp->type == IB_QPT_RC || qp->type == IB_QPT_UC)
		mlx5_set(qpc, qpc, cs_res,
			 to_mlx5_cq(qp->recv_cq)->cqe_size == 128 ? MLX5_QPC_CS_RES_UP_TO_64B :
								    MLX5_QPC_CS_RES_UP_TO_32B);
	if ((qp->type == IB_QPT_RC || qp->type == IB_QPT_DCI) && signalled)
		mlx5_set(qpc, qpc, cs_req,
			 to_mlx5_cq(qp->send_cq)->cqe_size == 128 ? MLX5_QPC_CS_REQ_UP_TO_64B :
								    MLX5_QPC_CS_REQ_UP_TO_32B);
}

/* Without RoCE there is no capability but that of send queues. */
static u32 ts_format_of(const struct mlx5_info *info)
{
	return mlx5_ts_format(mlx5_cap(info, roce) ?
				      mlx5_get(roce_cap, info->roce_caps, qp_ts_format) :
				      mlx5_cap(info, sq_ts_format));
}

static int create_in_firmware(struct mlx5_ib_qp *qp, const struct mlx5_ib_layout *layout)
{
	struct mlx5_ib_command *cmd __free(kvfree) = mlx5_ib_command_alloc(mlx5_bytes(create_qp_in),
									   &layout->buffer);
	struct ib_object *object = &qp->base.object;
	void *qpc;
	int err;

	if (IS_ERR(cmd))
		return PTR_ERR(cmd);
	qpc = mlx5_addr(create_qp_in, cmd->in, qpc);
	mlx5_ib_encode_identity(qpc, qp);
	encode_rings(qpc, &qp->base, layout);
	encode_scatter(qpc, &qp->base, layout);
	mlx5_set(qpc, qpc, block_lb_mc,
		 !!(qp->base.flags & IB_UVERBS_QP_CREATE_BLOCK_MULTICAST_LOOPBACK));
	/* Only the kernel may register memory with a work request, or use the reserved lkey. */
	mlx5_set(qpc, qpc, fre, !object->is_user);
	mlx5_set(qpc, qpc, rlky, !object->is_user);
	mlx5_set(qpc, qpc, ts_format, ts_format_of(mlx5_ib_dev_of(object)->info));
	mlx5_set(qpc, qpc, log_num_dci_stream_channels, layout->log_streams);
	mlx5_set(qpc, qpc, log_num_dci_errored_streams, layout->log_failed_streams);
	mlx5_set(qpc, qpc, user_index, layout->user_index);
	mlx5_set(qpc, qpc, uar_page, layout->uar);
	mlx5_set(qpc, qpc, log_page_size, layout->buffer.extra_shift);
	mlx5_set(qpc, qpc, page_offset, layout->buffer.page_offset);
	mlx5_set64(qpc, qpc, dbr_addr, layout->record);

	err = mlx5_ib_fw_create(object, &qp->fw, MLX5_CMD_OP_CREATE_QP, cmd->in, cmd->length);
	if (err)
		return err;
	qp->base.number = qp->fw.number;
	qp->rings = mlx5_ib_rings_of(layout);
	if (qp->kernel)
		qp->kernel->sq.number = qp->fw.number;
	return mlx5_ib_listen(object, MLX5_KIND_QP, qp->fw.number);
}

static int lay_out(struct mlx5_ib_qp *qp, const struct uverbs_udata *udata,
		   struct mlx5_ib_layout *layout)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&qp->base.object);
	const struct mlx5_uar *own_uar = qp->base.driver;
	const struct ib_qp_cap *cap = &qp->base.cap;
	int err;

	/* An XRC target has no ring, and may outlive the process that made it. */
	if (qp->base.type == IB_QPT_XRC_TGT) {
		layout->user_index = MLX5_IB_NO_USER_INDEX;
		return 0;
	}
	if (qp->base.object.is_user)
		return mlx5_ib_user_qp(&qp->base, udata, layout);

	if (!mlx5_ib_size_sq(dev->info, qp->base.type, cap, layout))
		return ib_refuse(&dev->ibdev, -EINVAL,
				 "no send queue holds %u requests of %u buffers", cap->max_send_wr,
				 cap->max_send_sge);
	if (!mlx5_ib_size_rq(dev->info, cap, layout))
		return ib_refuse(&dev->ibdev, -EINVAL,
				 "no receive queue holds %u requests of %u buffers",
				 cap->max_recv_wr, cap->max_recv_sge);
	err = mlx5_ib_kernel_wq_alloc(dev, &qp->kernel, layout);
	if (own_uar)
		layout->uar = own_uar->index;
	return err;
}

static bool has_dc(const struct mlx5_ib_dev *dev, enum ib_qp_type type)
{
	return mlx5_cap(dev->info, dct) &&
	       (type == IB_QPT_DCI || dev->rdma->num_members == 1 || mlx5_cap(dev->info, lag_dct));
}

int mlx5_ib_create_qp(struct ib_qp *base, const struct uverbs_udata *udata)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&base->object);
	struct mlx5_ib_qp *qp = to_mlx5_qp(base);
	struct mlx5_ib_layout layout = {};
	int err;

	qp->counter_set = dev->q_counters;
	if (base->ind_table)
		return mlx5_ib_create_rss_qp(qp, udata) ?: mlx5_ib_user_qp_reply(qp, udata, 0);
	if (base->flags & IB_UVERBS_QP_CREATE_BLOCK_MULTICAST_LOOPBACK &&
	    !mlx5_cap(dev->info, block_lb_mc))
		return ib_refuse(&dev->ibdev, -EOPNOTSUPP, "multicast loopback cannot be blocked");
	if (ib_qp_type_is_dc(base->type) && !has_dc(dev, base->type))
		return ib_refuse(&dev->ibdev, -EOPNOTSUPP, "the device has no such DC QP");
	err = lay_out(qp, udata, &layout);
	if (err)
		return err;

	qp->record = layout.record;
	qp->dc_key = layout.dc_key;
	qp->user_index = layout.user_index;
	qp->scatter_in_cqe = layout.scatter_in_cqe;
	choose_lag_port(dev, qp);
	if (base->type == IB_QPT_RAW_PACKET)
		err = mlx5_ib_create_raw_qp(qp, &layout);
	else if (base->type != IB_QPT_DCT)
		err = create_in_firmware(qp, &layout);
	return err ?: mlx5_ib_user_qp_reply(qp, udata, layout.uar);
}

static int stop_qp(struct ib_object *object)
{
	struct mlx5_ib_qp *qp = container_of(object, struct mlx5_ib_qp, base.object);
	struct mlx5_ib_fw *parts[] = { &qp->fw, &qp->dct, &qp->tir, &qp->rq, &qp->sq, &qp->tis };
	int err = mlx5_ib_drain_dct(qp);

	for (size_t i = 0; i < ARRAY_SIZE(parts) && !err; i++)
		err = mlx5_ib_fw_destroy(object, parts[i]);
	return err;
}

static void cleanup_qp(struct ib_object *object)
{
	struct mlx5_ib_qp *qp = container_of(object, struct mlx5_ib_qp, base.object);
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(object);

	mlx5_ib_unlisten(object, MLX5_KIND_QP, qp->fw.number);
	mlx5_ib_unlisten(object, MLX5_KIND_SQ, qp->sq.number);
	mlx5_ib_unlisten(object, MLX5_KIND_RQ, qp->rq.number);
	mlx5_ib_kernel_wq_free(dev, qp->kernel);
	mlx5_ib_rate_put(dev, qp->rate);
	if (qp->lag_port) {
		spin_lock(&dev->lag_lock);
		dev->lag_load[qp->lag_port - 1]--;
		spin_unlock(&dev->lag_lock);
	}
}

const struct ib_object_ops mlx5_ib_qp_ops = { sizeof(struct mlx5_ib_qp), stop_qp, cleanup_qp };
