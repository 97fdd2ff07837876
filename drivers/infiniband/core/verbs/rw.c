// SPDX-License-Identifier: GPL-2.0
/* RDMA reads and writes of scatter lists, as work requests of as many buffers as a QP allows. */
#include <linux/scatterlist.h>

#include "verbs/queues.h"

/* A request's list lies on the stack. */
#define MAX_SGES 30U

static u32 sges_per_wr(const struct ib_qp *qp)
{
	return clamp(qp->cap.max_send_sge, 1U, MAX_SGES);
}

/**
 * ib_rw_count_wrs() - the room that a &struct ib_rw needs in a send queue
 * @qp: the QP
 * @nents: the entries of its scatter list
 *
 * Return: the most work requests that it becomes.
 */
u32 ib_rw_count_wrs(const struct ib_qp *qp, u32 nents)
{
	return max(DIV_ROUND_UP(nents, sges_per_wr(qp)), 1U);
}
EXPORT_SYMBOL_GPL(ib_rw_count_wrs);

/**
 * ib_wr_add_rw() - add an RDMA read or write of a scatter list to a batch
 * @batch: from ib_wr_start()
 * @rw: the transfer; a list that is too short for it fails the batch with -EINVAL
 *
 * If a part before the last fails, the transfer completes with %IB_WC_WR_FLUSH_ERR.
 */
void ib_wr_add_rw(struct ib_wr_batch *batch, const struct ib_rw *rw)
{
	struct ib_sge sges[MAX_SGES];
	struct ib_send_wr wr = {
		.opcode = rw->opcode,
		.flags = rw->flags & IB_SEND_FENCE,
		.sges = sges,
		.remote = { rw->remote_addr, rw->rkey },
	};
	u32 skip = rw->offset, moved = 0, i;
	struct scatterlist *sg;

	for_each_sg(rw->sgl, sg, rw->nents, i) {
		u32 skipped = min(skip, sg_dma_len(sg));
		u32 length = min(sg_dma_len(sg) - skipped, rw->length - moved);

		skip -= skipped;
		if (moved == rw->length)
			break;
		if (!length)
			continue;
		if (wr.num_sge == sges_per_wr(batch->qp)) {
			ib_wr_add(batch, &wr);
			wr.remote.addr = rw->remote_addr + moved;
			wr.num_sge = 0;
		}
		sges[wr.num_sge++] = (struct ib_sge){ sg_dma_address(sg) + skipped, length,
						      batch->qp->pd->local_dma_lkey };
		moved += length;
	}

	if (moved < rw->length || (rw->opcode != IB_WR_RDMA_READ && rw->opcode != IB_WR_RDMA_WRITE))
		ib_wr_abort(batch, ib_refuse(batch->qp->object.ibdev, -EINVAL,
					     "it is no read or write, or its list is too short"));
	wr.flags = rw->flags;
	wr.done = rw->done;
	wr.data = rw->data;
	ib_wr_add(batch, &wr);
}
EXPORT_SYMBOL_GPL(ib_wr_add_rw);
