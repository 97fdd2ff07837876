// SPDX-License-Identifier: GPL-2.0
/* How large a queue's rings must be. The kernel's have at least a page. */
#include <kunit/visibility.h>

#include "datapath/datapath.h"

/* Indexes have 16 bits, and must tell a full ring from an empty one. */
#define MAX_RING BIT(15)

#define DS(seg) (sizeof(struct mlx5_##seg##_seg) / MLX5_DS_SIZE)
#define UMR_DS (DS(umr) + MLX5_UMR_MAX_INLINE / MLX5_DS_SIZE)

/* The longest WQE that such a QP can be asked to send, in DS */
static u64 longest_send(enum ib_qp_type type, u64 max_sge)
{
	u64 body;

	switch (type) {
	case IB_QPT_RC:
		body = max_t(u64, DS(raddr) + max_sge, UMR_DS);
		break;
	case IB_QPT_UC:
		body = DS(raddr) + max_sge;
		break;
	case IB_QPT_DRIVER:
		body = DS(umr) + max_sge;
		break;
	default:
		body = DS(av) + max_sge;
	}
	return DS(ctrl) + body;
}

/* Returns 0 if the card has no ring so large. */
static u32 ring_for(const struct mlx5_info *info, u64 entries, u32 log_stride)
{
	if (entries > min_t(u32, mlx5_ib_limit(info, log_max_qp_sz), MAX_RING))
		return 0;
	return max_t(u32, roundup_pow_of_two(entries), PAGE_SIZE >> log_stride);
}

/* Each request has room for the longest, so the core need only count requests. */
bool mlx5_ib_size_sq(const struct mlx5_info *info, enum ib_qp_type type,
		     const struct ib_qp_cap *cap, struct mlx5_ib_layout *layout)
{
	u64 ds = longest_send(type, cap->max_send_sge);
	u64 requests = (u64)cap->max_send_wr + IB_DRAIN_WRS;

	/* A WQE states its length in six bits. */
	if (ds > 63 || ds * MLX5_DS_SIZE > mlx5_cap(info, max_wqe_sz_sq))
		return false;
	layout->sq_wqebbs = ring_for(info, requests * DIV_ROUND_UP(ds, MLX5_DS_PER_WQEBB),
				     MLX5_LOG_WQEBB_SIZE);
	return layout->sq_wqebbs;
}
EXPORT_SYMBOL_IF_KUNIT(mlx5_ib_size_sq);

bool mlx5_ib_size_rq(const struct mlx5_info *info, const struct ib_qp_cap *cap,
		     struct mlx5_ib_layout *layout)
{
	if (!cap->max_recv_wr)
		return true;
	layout->log_rq_stride = order_base_2(cap->max_recv_sge) + MLX5_LOG_DS_SIZE;
	if (BIT_ULL(layout->log_rq_stride) > min_t(u32, mlx5_cap(info, max_wqe_sz_rq), PAGE_SIZE))
		return false;
	layout->rq_entries = ring_for(info, (u64)cap->max_recv_wr + IB_DRAIN_WRS,
				      layout->log_rq_stride);
	return layout->rq_entries;
}
EXPORT_SYMBOL_IF_KUNIT(mlx5_ib_size_rq);

/*
 * For a process, libmlx5 has done the same sums. One WQE always stays free, as the list's
 * tail. Each is a link to the next and then its buffers, with room for at least one.
 */
void mlx5_ib_size_srq(u32 max_wr, u32 max_sge, bool is_user, struct mlx5_ib_layout *layout)
{
	layout->log_rq_stride = order_base_2(1 + max(max_sge, 1U)) + MLX5_LOG_DS_SIZE;
	layout->rq_entries = roundup_pow_of_two(max_wr + 1);
	if (!is_user)
		layout->rq_entries = max_t(u32, layout->rq_entries,
					   PAGE_SIZE >> layout->log_rq_stride);
}
EXPORT_SYMBOL_IF_KUNIT(mlx5_ib_size_srq);
