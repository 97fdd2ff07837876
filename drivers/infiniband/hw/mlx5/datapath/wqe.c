// SPDX-License-Identifier: GPL-2.0
/* Turning work requests into WQEs. */
#include <kunit/visibility.h>
#include <linux/bitfield.h>

#include "datapath/datapath.h"
#include "mr.h"
#include "qp.h"
#include "srq.h"

#define AV_EXTENDED BIT(31)
#define AV_HAS_GRH BIT(30)
#define AV_SGID_INDEX GENMASK(27, 20)
#define AV_PRIORITY GENMASK(3, 1)
#define AV_SL GENMASK(3, 0)
#define AV_PATH_BITS GENMASK(6, 0)

#define REGISTRATION                                                                          \
	(MLX5_UMR_LENGTH | MLX5_UMR_PAGE_SIZE | MLX5_UMR_START | MLX5_UMR_REMOTE_INVALIDATE | \
	 MLX5_UMR_KEY | MLX5_UMR_READ_WRITE | MLX5_UMR_SMALL_FENCE | MLX5_UMR_FREE)

static const u8 opcodes[] = {
	[IB_WR_SEND] = MLX5_WQE_SEND,
	[IB_WR_SEND_WITH_IMM] = MLX5_WQE_SEND_IMM,
	[IB_WR_SEND_WITH_INV] = MLX5_WQE_SEND_INV,
	[IB_WR_RDMA_WRITE] = MLX5_WQE_RDMA_WRITE,
	[IB_WR_RDMA_WRITE_WITH_IMM] = MLX5_WQE_RDMA_WRITE_IMM,
	[IB_WR_RDMA_READ] = MLX5_WQE_RDMA_READ,
	[IB_WR_REG_MR] = MLX5_WQE_UMR,
	[IB_WR_LOCAL_INV] = MLX5_WQE_UMR,
	[IB_WR_NOP] = MLX5_WQE_NOP,
	[IB_WR_DRIVER] = MLX5_WQE_UMR,
};

/* A send WQE that is being written. @next counts DS from the start of the ring. */
struct wqe {
	const struct mlx5_ring *sq;
	u32 next;
	struct mlx5_ctrl_seg ctrl;
};

/* One DS at a time, since a WQE may cross a page, or wrap at the ring's end. */
static void append(struct wqe *wqe, const void *from, size_t size)
{
	for (size_t done = 0; done < size; done += MLX5_DS_SIZE)
		memcpy(mlx5_ring_entry(wqe->sq, wqe->next++, MLX5_DS_SIZE), from + done,
		       MLX5_DS_SIZE);
}

static void append_buffer(struct wqe *wqe, u64 addr, u32 length, u32 lkey)
{
	struct mlx5_data_seg seg = mlx5_data_seg(addr, length, lkey);

	/* To the card, a length of 0 means 2 GiB. */
	if (length)
		append(wqe, &seg, sizeof(seg));
}

static void append_remote(struct wqe *wqe, const struct ib_send_wr *wr)
{
	struct mlx5_raddr_seg seg = { cpu_to_be64(wr->remote.addr), cpu_to_be32(wr->remote.rkey) };

	append(wqe, &seg, sizeof(seg));
}

static void append_av(struct wqe *wqe, const struct ib_qp *qp, const struct ib_send_wr *wr)
{
	const struct ib_av *av = wr->ud.av;
	struct mlx5_av_seg seg = {
		.qkey = cpu_to_be32(wr->ud.qkey),
		.dest_qp = cpu_to_be32(AV_EXTENDED | (wr->ud.qpn & MLX5_NUMBER_MASK)),
		.rate_priority = FIELD_PREP(AV_PRIORITY, av->sl),
		.traffic_class = av->traffic_class,
		.hop_limit = av->hop.hop_limit,
		.index_flow = cpu_to_be32(AV_HAS_GRH | FIELD_PREP(AV_SGID_INDEX, av->sgid->index) |
					  av->flow_label),
		.dgid = av->dgid,
	};

	if (ib_gid_is_infiniband(av->sgid)) {
		seg.rate_priority = FIELD_PREP(AV_SL, av->sl);
		seg.path_bits = FIELD_PREP(AV_PATH_BITS, av->src_path_bits);
		seg.dlid = cpu_to_be16(av->dlid);
	} else if (av->sgid->type == IB_UVERBS_GID_TYPE_ROCE_V2) {
		seg.udp_sport = cpu_to_be16(mlx5_ib_udp_sport(av, ib_qp_number(qp), wr->ud.qpn));
	}
	if (av->has_no_grh)
		seg.index_flow = 0;
	memcpy(seg.dmac, av->hop.mac, ETH_ALEN);
	append(wqe, &seg, sizeof(seg));
}

static void append_umr(struct wqe *wqe, u32 key, const struct mlx5_umr_seg *seg)
{
	wqe->ctrl.immediate = cpu_to_be32(key);
	append(wqe, seg, sizeof(*seg));
}

static void append_registration(struct wqe *wqe, const struct ib_send_wr *wr, bool sets_atomic)
{
	const struct mlx5_ib_mr *mr = to_mlx5_mr(wr->reg.mr);
	u32 bytes = round_up(mr->base.num_pages, MLX5_IB_MTT_ALIGN) * sizeof(*mr->mtt);
	bool is_inline = bytes <= MLX5_UMR_MAX_INLINE;
	struct mlx5_umr_seg seg = {
		.flags = MLX5_UMR_MUST_BE_FREE | (is_inline ? MLX5_UMR_INLINE : 0),
		.list_octwords = cpu_to_be16(bytes / MLX5_IB_OCTWORD_SIZE),
		.changes = cpu_to_be64(REGISTRATION | (sets_atomic ? MLX5_UMR_ATOMIC : 0)),
	};

	mlx5_ib_encode_access(seg.mkc, wr->reg.access);
	mlx5_set(mkc, seg.mkc, en_rinval, 1);
	mlx5_set(mkc, seg.mkc, mkey_7_0, (u8)mr->base.key);
	mlx5_set(mkc, seg.mkc, log_page_size, ilog2(IB_MR_PAGE_SIZE));
	mlx5_set64(mkc, seg.mkc, start_addr, mr->base.iova);
	mlx5_set64(mkc, seg.mkc, len, mr->base.length);
	append_umr(wqe, mr->base.key, &seg);

	if (is_inline)
		append(wqe, mr->mtt, bytes);
	else
		append_buffer(wqe, mr->mtt_dma, bytes, mr->base.pd->local_dma_lkey);
}

static void append_invalidation(struct wqe *wqe, u32 key)
{
	struct mlx5_umr_seg seg = { .flags = MLX5_UMR_INLINE,
				    .changes = cpu_to_be64(MLX5_UMR_FREE) };

	mlx5_set(mkc, seg.mkc, free, 1);
	append_umr(wqe, key, &seg);
}

/* Add what lies between the control segment and the buffers. Returns false if it has none. */
static bool append_headers(struct wqe *wqe, struct ib_qp *qp, const struct ib_send_wr *wr)
{
	const struct mlx5_ib_umr_wr *umr = wr->driver;

	switch (wr->opcode) {
	case IB_WR_SEND_WITH_IMM:
		wqe->ctrl.immediate = wr->imm;
		fallthrough;
	case IB_WR_SEND:
		if (ib_qp_is_datagram(qp))
			append_av(wqe, qp, wr);
		return true;
	case IB_WR_SEND_WITH_INV:
		wqe->ctrl.immediate = cpu_to_be32(wr->invalidate_rkey);
		return true;
	case IB_WR_RDMA_WRITE_WITH_IMM:
		wqe->ctrl.immediate = wr->imm;
		fallthrough;
	case IB_WR_RDMA_WRITE:
	case IB_WR_RDMA_READ:
		append_remote(wqe, wr);
		return true;
	case IB_WR_DRIVER:
		append_umr(wqe, umr->key, &umr->seg);
		return true;
	case IB_WR_REG_MR:
		append_registration(wqe, wr, to_mlx5_qp(qp)->kernel->umr_sets_atomic);
		return false;
	case IB_WR_LOCAL_INV:
		append_invalidation(wqe, wr->invalidate_rkey);
		return false;
	default:
		return false;
	}
}

/* A UMR runs beside other WQEs, so the one after it must wait if it is to use the key. */
static enum mlx5_wqe_fence fence_for(const struct mlx5_ib_kernel_wq *kernel,
				     const struct ib_send_wr *wr, bool after_reg)
{
	if (wr->opcode == IB_WR_REG_MR && kernel->umr_fence == MLX5_FENCE_STRONG)
		return MLX5_FENCE_STRONG;
	if (wr->opcode == IB_WR_DRIVER ||
	    (wr->opcode == IB_WR_REG_MR && kernel->umr_fence == MLX5_FENCE_SMALL))
		after_reg = true;
	if (wr->flags & IB_SEND_FENCE)
		return after_reg ? MLX5_FENCE_SMALL_AND_READS : MLX5_FENCE_READS;
	return after_reg ? MLX5_FENCE_SMALL : MLX5_FENCE_NONE;
}

int mlx5_ib_write_send(struct ib_qp *qp, const struct ib_send_wr *wr, u16 index, bool after_reg)
{
	const struct mlx5_ib_kernel_wq *kernel = to_mlx5_qp(qp)->kernel;
	u32 first = index * MLX5_DS_PER_WQEBB;
	struct wqe wqe = { &kernel->sq, first + 1 };

	if (wr->opcode == IB_WR_REG_MR && wr->reg.access & IB_ACCESS_REMOTE_ATOMIC &&
	    !kernel->umr_sets_atomic)
		return ib_refuse(qp->object.ibdev, -EINVAL,
				 "fast registration cannot allow atomics");

	if (append_headers(&wqe, qp, wr))
		for (u32 i = 0; i < wr->num_sge; i++)
			append_buffer(&wqe, wr->sges[i].addr, wr->sges[i].length, wr->sges[i].lkey);

	wqe.ctrl.id = mlx5_wqe_id(&kernel->sq, index, opcodes[wr->opcode], wqe.next - first);
	wqe.ctrl.flags = FIELD_PREP(MLX5_WQE_FENCE, fence_for(kernel, wr, after_reg));
	if (wr->flags & IB_SEND_SIGNALED || qp->flags & IB_UVERBS_QP_CREATE_SQ_SIG_ALL)
		wqe.ctrl.flags |= MLX5_WQE_SIGNALED;
	if (wr->flags & IB_SEND_SOLICITED)
		wqe.ctrl.flags |= MLX5_WQE_SOLICITED;
	memcpy(mlx5_ring_entry(&kernel->sq, first, MLX5_DS_SIZE), &wqe.ctrl, sizeof(wqe.ctrl));
	return DIV_ROUND_UP(wqe.next - first, MLX5_DS_PER_WQEBB);
}
EXPORT_SYMBOL_IF_KUNIT(mlx5_ib_write_send);

void mlx5_ib_ring_send(struct ib_qp *qp, u16 last, u16 end)
{
	struct mlx5_ib_kernel_wq *kernel = to_mlx5_qp(qp)->kernel;

	mlx5_sq_doorbell(mlx5_ib_dev_of(&qp->object)->resources.doorbells, kernel->record,
			 mlx5_ring_entry(&kernel->sq, last, BIT(MLX5_LOG_WQEBB_SIZE)), end);
}

/* Fill a receive WQE, which lies within a page, from its segment @first on. Returns its start. */
static void *write_recv(const struct mlx5_ib_kernel_wq *kernel, const struct ib_recv_wr *wr,
			u16 index, u32 first)
{
	u32 stride = BIT(kernel->log_rq_stride), next = first;
	struct mlx5_data_seg *segs = mlx5_ring_entry(&kernel->rq, index, stride);

	for (u32 i = 0; i < wr->num_sge; i++)
		if (wr->sges[i].length)
			segs[next++] = mlx5_data_seg(wr->sges[i].addr, wr->sges[i].length,
						     wr->sges[i].lkey);
	if (next < stride / MLX5_DS_SIZE)
		segs[next] = mlx5_data_seg(0, 0, MLX5_TERMINATOR_LKEY);
	return segs;
}

void mlx5_ib_post_recv(struct ib_qp *qp, const struct ib_recv_wr *wr, u16 index)
{
	struct mlx5_ib_kernel_wq *kernel = to_mlx5_qp(qp)->kernel;

	write_recv(kernel, wr, index, 0);
	mlx5_rq_doorbell(&kernel->record->wq.receives, index + 1);
}
EXPORT_SYMBOL_IF_KUNIT(mlx5_ib_post_recv);

void mlx5_ib_post_srq_recv(struct ib_srq *srq, const struct ib_recv_wr *wr, u16 index, u16 next,
			   u16 count)
{
	struct mlx5_ib_kernel_wq *kernel = to_mlx5_srq(srq)->kernel;
	struct mlx5_srq_next_seg *link = write_recv(kernel, wr, index, 1);

	link->next = cpu_to_be16(next);
	mlx5_rq_doorbell(&kernel->record->srq_receives, count);
}
