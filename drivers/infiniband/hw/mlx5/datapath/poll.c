// SPDX-License-Identifier: GPL-2.0
/* Turning CQEs into work completions. ib_core checks that they are of requests that it knows. */
#include <kunit/visibility.h>
#include <linux/bitfield.h>
#include <linux/if_vlan.h>

#include "cq.h"
#include "datapath/datapath.h"

static enum ib_wc_status status_of(enum mlx5_cqe_syndrome syndrome)
{
	static const u8 statuses[] = {
		[MLX5_SYNDROME_LOCAL_LENGTH] = IB_WC_LOC_LEN_ERR,
		[MLX5_SYNDROME_LOCAL_QP_OP] = IB_WC_LOC_QP_OP_ERR,
		[MLX5_SYNDROME_LOCAL_PROTECTION] = IB_WC_LOC_PROT_ERR,
		[MLX5_SYNDROME_FLUSHED] = IB_WC_WR_FLUSH_ERR,
		[MLX5_SYNDROME_MW_BIND] = IB_WC_MW_BIND_ERR,
		[MLX5_SYNDROME_BAD_RESPONSE] = IB_WC_BAD_RESP_ERR,
		[MLX5_SYNDROME_LOCAL_ACCESS] = IB_WC_LOC_ACCESS_ERR,
		[MLX5_SYNDROME_REMOTE_INVALID] = IB_WC_REM_INV_REQ_ERR,
		[MLX5_SYNDROME_REMOTE_ACCESS] = IB_WC_REM_ACCESS_ERR,
		[MLX5_SYNDROME_REMOTE_OP] = IB_WC_REM_OP_ERR,
		[MLX5_SYNDROME_RETRIES_EXCEEDED] = IB_WC_RETRY_EXC_ERR,
		[MLX5_SYNDROME_RNR_EXCEEDED] = IB_WC_RNR_RETRY_EXC_ERR,
		[MLX5_SYNDROME_REMOTE_ABORTED] = IB_WC_REM_ABORT_ERR,
	};

	if (syndrome < ARRAY_SIZE(statuses) && statuses[syndrome])
		return statuses[syndrome];
	return IB_WC_GENERAL_ERR;
}

static bool is_receive(enum mlx5_cqe_opcode opcode)
{
	return opcode != MLX5_CQE_REQUESTER && opcode != MLX5_CQE_REQUESTER_ERROR;
}

static u32 qp_number_of(const struct mlx5_cqe *cqe)
{
	return be32_to_cpu(cqe->qpn) & MLX5_NUMBER_MASK;
}

/* What is said of the sender counts only for a datagram. */
static void decode_message(const struct ib_cq *cq, const struct mlx5_cqe *cqe, struct ib_wc *wc)
{
	u16 tag = cqe->headers & MLX5_CQE_HAS_VLAN ? be16_to_cpu(cqe->vlan_tci) : 0;
	u32 source = be32_to_cpu(cqe->source);

	wc->byte_len = be32_to_cpu(cqe->length);
	wc->src_qp = FIELD_GET(MLX5_CQE_SOURCE_QPN, source);
	if (cq->object.ibdev->attr.is_infiniband) {
		wc->vlan = IB_NO_VLAN;
		wc->sl = FIELD_GET(MLX5_CQE_SOURCE_SL, source);
		wc->has_grh = source & MLX5_CQE_SOURCE_HAS_GRH;
		wc->dlid_path_bits = cqe->path_bits;
		wc->slid = be16_to_cpu(cqe->slid);
		wc->pkey = be32_to_cpu(cqe->immediate);
		return;
	}
	wc->network = FIELD_GET(MLX5_CQE_SOURCE_L3_TYPE, source);
	wc->vlan = tag & VLAN_VID_MASK ?: IB_NO_VLAN;
	wc->sl = tag >> VLAN_PRIO_SHIFT;
}

static void decode(const struct ib_cq *cq, const struct mlx5_cqe *cqe, struct ib_wc *wc)
{
	enum mlx5_cqe_opcode opcode = mlx5_cqe_opcode(cqe);

	*wc = (struct ib_wc){
		.opcode = is_receive(opcode) ? IB_WR_RECV : IB_WR_SEND,
		.qp_number = qp_number_of(cqe),
		.index = be16_to_cpu(cqe->wqe_index),
	};

	switch (opcode) {
	case MLX5_CQE_REQUESTER:
		return;
	case MLX5_CQE_RECV_WRITE_IMM:
		wc->opcode = IB_WR_RECV_RDMA_WITH_IMM;
		fallthrough;
	case MLX5_CQE_RECV_IMM:
		wc->flags = IB_WC_WITH_IMM;
		wc->imm = cqe->immediate;
		break;
	case MLX5_CQE_RECV_INV:
		wc->flags = IB_WC_WITH_INV;
		wc->invalidated_rkey = be32_to_cpu(cqe->immediate);
		break;
	case MLX5_CQE_RECV:
		break;
	default:
		wc->status = status_of(cqe->syndrome);
		wc->vendor_err = cqe->vendor_syndrome;
		return;
	}
	decode_message(cq, cqe, wc);
}

u32 mlx5_ib_poll_cq(struct ib_cq *cq, struct ib_wc *wcs, u32 count)
{
	struct mlx5_cq_ring *hw = &to_mlx5_cq(cq)->kernel->hw;
	const struct mlx5_cqe *cqe;
	u32 done = 0;

	while (done < count && (cqe = mlx5_cq_next(hw)))
		decode(cq, cqe, &wcs[done++]);
	if (done)
		mlx5_cq_release(hw);
	return done;
}
EXPORT_SYMBOL_IF_KUNIT(mlx5_ib_poll_cq);

/* The ownership bit belongs to the place in the ring, and not to the completion. */
static void move_cqe(struct mlx5_cqe *to, const struct mlx5_cqe *from)
{
	u8 owner = to->op_own & 1;

	*to = *from;
	to->op_own = (from->op_own & ~1) | owner;
}

/* Other QPs' completions move towards the newest end, so that the room is free at once. */
void mlx5_ib_purge_cq(struct ib_cq *cq, struct ib_qp *qp)
{
	struct mlx5_cq_ring *hw = &to_mlx5_cq(cq)->kernel->hw;
	u32 waiting = 0, kept_from;

	while (waiting <= cq->entries && mlx5_cq_peek(hw, hw->consumed + waiting))
		waiting++;

	kept_from = hw->consumed + waiting;
	while (waiting--) {
		struct mlx5_cqe *cqe = mlx5_ring_entry(&hw->ring, hw->consumed + waiting,
						       sizeof(*cqe));

		if (qp_number_of(cqe) != qp->number)
			move_cqe(mlx5_ring_entry(&hw->ring, --kept_from, sizeof(*cqe)), cqe);
		else if (qp->srq && is_receive(mlx5_cqe_opcode(cqe)))
			ib_srq_release(qp->srq, be16_to_cpu(cqe->wqe_index));
	}
	hw->consumed = kept_from;
	/* The entries that we wrote must land before the card may use those that we freed. */
	dma_wmb();
	mlx5_cq_release(hw);
}
EXPORT_SYMBOL_IF_KUNIT(mlx5_ib_purge_cq);

void mlx5_ib_arm_cq(struct ib_cq *cq)
{
	mlx5_cq_arm(&to_mlx5_cq(cq)->kernel->hw);
}
