// SPDX-License-Identifier: GPL-2.0
/* A fault in a WQE names only the WQE. Its buffers are in the process's ring, and untrusted. */
#include <linux/cleanup.h>
#include <linux/slab.h>

#include "datapath/datapath.h"
#include "odp/odp.h"
#include "pd.h"
#include "qp.h"
#include "srq.h"

#define MAX_WQE_SIZE (MLX5_IB_MAX_RANGES * MLX5_DS_SIZE)
#define DS_COUNT GENMASK(5, 0)
#define INLINE_DATA BIT(31)
#define FULL_AV BIT(31)
#define OPMOD_8_BYTES 9

struct wqe {
	enum ib_qp_type type;
	u32 count; /* of the segments that have been copied */
	struct mlx5_data_seg segs[MLX5_IB_MAX_RANGES];
};

static void copy_from_ring(const struct ib_umem *umem, u64 offset, void *to, u32 bytes)
{
	sg_pcopy_to_buffer(umem->table->sgl, umem->table->orig_nents, to, bytes,
			   umem->offset + offset);
}

static void copy_receive(struct wqe *wqe, const struct mlx5_ib_rings *rings, u16 index, u32 skip)
{
	u32 size = min_t(u32, BIT(rings->log_rq_stride), MAX_WQE_SIZE) - skip;

	copy_from_ring(rings->umem,
		       ((u64)(index % rings->rq_entries) << rings->log_rq_stride) + skip, wqe->segs,
		       size);
	wqe->count = size / MLX5_DS_SIZE;
}

/* The send ring follows the receive ring, and a WQE may wrap around its end. */
static void copy_send(struct wqe *wqe, const struct mlx5_ib_rings *rings, u16 index)
{
	u64 start = (u64)rings->rq_entries << rings->log_rq_stride;
	u64 size = (u64)rings->sq_wqebbs << MLX5_LOG_WQEBB_SIZE;
	u64 at = (u64)(index % rings->sq_wqebbs) << MLX5_LOG_WQEBB_SIZE;
	u32 bytes = min_t(u64, size, MAX_WQE_SIZE), first = min_t(u64, bytes, size - at);

	copy_from_ring(rings->umem, start + at, wqe->segs, first);
	copy_from_ring(rings->umem, start, (void *)wqe->segs + first, bytes - first);
	wqe->count = bytes / MLX5_DS_SIZE;
}

/* The lock keeps the queue and its ring from going. */
static int copy_wqe(struct mlx5_ib_dev *dev, const struct mlx5_page_fault *fault, struct wqe *wqe,
		    u32 *pd)
{
	bool sends = fault->type & MLX5_FAULT_REQUESTER;
	bool in_srq = !sends && !(fault->type & MLX5_FAULT_WRITE);
	const struct mlx5_ib_rings *rings;
	struct ib_object *object;

	guard(spinlock_irq)(&dev->queues.xa_lock);
	object = xa_load(&dev->queues,
			 mlx5_ib_queue_key(in_srq ? MLX5_KIND_SRQ : MLX5_KIND_QP, fault->queue));
	if (object && object->kind == IB_OBJ_SRQ) {
		const struct mlx5_ib_srq *srq = container_of(object, typeof(*srq), base.object);

		rings = &srq->rings;
		*pd = mlx5_ib_pd_number(srq->base.pd);
	} else if (object && object->kind == IB_OBJ_QP && object->context) {
		const struct mlx5_ib_qp *qp = container_of(object, typeof(*qp), base.object);

		rings = &qp->rings;
		wqe->type = qp->base.type;
		*pd = mlx5_ib_pd_number(qp->base.pd);
	} else {
		return -EFAULT;
	}

	if (!rings->umem || !(sends ? rings->sq_wqebbs : rings->rq_entries))
		return -EFAULT;
	if (sends)
		copy_send(wqe, rings, fault->wqe_index);
	else
		copy_receive(wqe, rings, fault->wqe_index,
			     in_srq ? sizeof(struct mlx5_srq_next_seg) : 0);
	return 0;
}

/* Returns the number of the segment at which a send WQE's data starts. */
static u32 skip_headers(struct wqe *wqe)
{
	const struct mlx5_av_seg *av = (void *)&wqe->segs[1];
	u64 id = be64_to_cpu(((struct mlx5_ctrl_seg *)wqe->segs)->id);
	u32 next = 1;

	wqe->count = min_t(u32, wqe->count, id & DS_COUNT);
	if (wqe->type == IB_QPT_XRC_INI)
		next++;
	if (wqe->type == IB_QPT_UD || wqe->type == IB_QPT_DCI)
		next += be32_to_cpu(av->dest_qp) & FULL_AV ? sizeof(*av) / MLX5_DS_SIZE : 1;

	switch ((u8)(id >> 32)) {
	case MLX5_WQE_RDMA_WRITE:
	case MLX5_WQE_RDMA_WRITE_IMM:
	case MLX5_WQE_RDMA_READ:
		return next + 1;
	case MLX5_WQE_COMPARE_SWAP:
	case MLX5_WQE_FETCH_ADD:
	case MLX5_WQE_MASKED_FETCH_ADD:
		return next + 2;
	case MLX5_WQE_MASKED_COMPARE_SWAP:
		/* Four operands of 8 bytes take two segments. */
		return next + 2 + (id >> 56 == OPMOD_8_BYTES);
	default:
		return next;
	}
}

/* Inline data counts towards the message, and needs no page. */
static void list_buffers(const struct wqe *wqe, u32 next, struct mlx5_ib_buffers *buffers)
{
	while (next < wqe->count) {
		const struct mlx5_data_seg *seg = &wqe->segs[next];
		u32 length = be32_to_cpu(seg->length), key = be32_to_cpu(seg->lkey);

		if (!length && key == MLX5_TERMINATOR_LKEY)
			return;
		if (length & INLINE_DATA) {
			length &= ~INLINE_DATA;
			key = MLX5_TERMINATOR_LKEY;
			next += (sizeof(seg->length) + length - 1) / MLX5_DS_SIZE;
		} else if (!length) {
			length = SZ_2G;
		}
		buffers->ranges[buffers->count++] = (struct mlx5_ib_range){ be64_to_cpu(seg->addr),
									    length, key };
		next++;
	}
}

/* A queue that was made with DEVX gives -EFAULT, since we do not know its layout. */
int mlx5_ib_read_wqe(struct mlx5_ib_dev *dev, const struct mlx5_page_fault *fault,
		     struct mlx5_ib_buffers *buffers)
{
	struct wqe *wqe __free(kfree) = kzalloc(sizeof(*wqe), GFP_KERNEL);
	int err = wqe ? copy_wqe(dev, fault, wqe, &buffers->pd) : -ENOMEM;
	bool sends = fault->type & MLX5_FAULT_REQUESTER;

	if (err)
		return err;
	/* For a requester, that flag says that it reads or does an atomic operation. */
	buffers->writes = !sends || fault->type & MLX5_FAULT_WRITE;
	list_buffers(wqe, sends ? skip_headers(wqe) : 0, buffers);
	return 0;
}
