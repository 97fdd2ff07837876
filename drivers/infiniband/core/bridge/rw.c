// SPDX-License-Identifier: GPL-2.0
/*
 * rdma_rw: a target's RDMA reads and writes of scatter lists.
 *
 * A client gets a chain of work requests, which it links to its own and posts. Ours is always one
 * request, with a private opcode, that post.c hands to ib_wr_add_rw(). So nothing is allocated.
 */
#include "bridge.h"

#include <compat/probed.h>

/* Of a context, clients read nr_ops. The rest is ours. */
static struct bridge_rw_wr *request_in(struct rdma_rw_ctx *context)
{
	static_assert(sizeof(struct bridge_rw_wr) <= sizeof(context->single));
	return (struct bridge_rw_wr *)&context->single;
}

static u64 mapped_length(struct sg_table *table)
{
	struct scatterlist *sg;
	u64 length = 0;
	int i;

	for_each_sgtable_dma_sg(table, sg, i)
		length += sg_dma_len(sg);
	return length;
}

/* Returns the room that the transfer needs in the send queue. */
int rdma_rw_ctx_init(struct rdma_rw_ctx *context, struct upstream_ib_qp *qp, u32 port,
		     struct scatterlist *sgl, u32 count, u32 offset, u64 remote_addr, u32 rkey,
		     enum dma_data_direction direction)
{
	struct sg_table table = { .sgl = sgl, .orig_nents = count };
	int err = dma_map_sgtable(qp->device->dma_device, &table, direction, 0);
	u64 length;

	if (err)
		return err;
	length = mapped_length(&table);
	if (length <= offset || length > U32_MAX) {
		dma_unmap_sgtable(qp->device->dma_device, &table, direction, 0);
		return -EINVAL;
	}

	*request_in(context) = (struct bridge_rw_wr){
		.wr.opcode = direction == DMA_TO_DEVICE ? BRIDGE_WR_RW_WRITE : BRIDGE_WR_RW_READ,
		.sgl = sgl,
		.nents = table.nents,
		.offset = offset,
		.length = length - offset,
		.remote_addr = remote_addr,
		.rkey = rkey,
	};
	context->nr_ops = ib_rw_count_wrs(to_bridge(qp, qp)->native, table.nents);
	return context->nr_ops;
}
EXPORT_SYMBOL_GPL(rdma_rw_ctx_init);

void rdma_rw_ctx_destroy(struct rdma_rw_ctx *context, struct upstream_ib_qp *qp, u32 port,
			 struct scatterlist *sgl, u32 count, enum dma_data_direction direction)
{
	dma_unmap_sg(qp->device->dma_device, sgl, count, direction);
}
EXPORT_SYMBOL_GPL(rdma_rw_ctx_destroy);

#ifdef HAVE_RDMA_RW_BVEC
int rdma_rw_ctx_init_bvec(struct rdma_rw_ctx *context, struct upstream_ib_qp *qp, u32 port,
			  const struct bio_vec *bvecs, u32 num_bvecs, struct bvec_iter start,
			  u64 remote_addr, u32 rkey, enum dma_data_direction direction)
{
	struct scatterlist *sgl;
	struct bvec_iter iter;
	struct bio_vec bvec;
	u32 count = 0;
	int room;

	if (!num_bvecs || !start.bi_size)
		return -EINVAL;
	sgl = kmalloc_array(num_bvecs, sizeof(*sgl), GFP_KERNEL);
	if (!sgl)
		return -ENOMEM;
	sg_init_table(sgl, num_bvecs);
	for (iter = start; iter.bi_size && count < num_bvecs; count++) {
		bvec = mp_bvec_iter_bvec(bvecs, iter);
		sg_set_page(&sgl[count], bvec.bv_page, bvec.bv_len, bvec.bv_offset);
		bvec_iter_advance_single(bvecs, &iter, bvec.bv_len);
	}
	sg_mark_end(&sgl[count - 1]);

	room = iter.bi_size ? -EINVAL :
			      rdma_rw_ctx_init(context, qp, port, sgl, count, 0, remote_addr, rkey,
					       direction);
	if (room < 0)
		kfree(sgl);
	return room;
}
EXPORT_SYMBOL_GPL(rdma_rw_ctx_init_bvec);

void rdma_rw_ctx_destroy_bvec(struct rdma_rw_ctx *context, struct upstream_ib_qp *qp, u32 port,
			      const struct bio_vec *bvecs, u32 num_bvecs,
			      enum dma_data_direction direction)
{
	struct scatterlist *sgl = request_in(context)->sgl;

	rdma_rw_ctx_destroy(context, qp, port, sgl, sg_nents(sgl), direction);
	kfree(sgl);
}
EXPORT_SYMBOL_GPL(rdma_rw_ctx_destroy_bvec);
#endif

/* The transfer is signalled, with @cqe, unless a request of the client's follows it. */
struct upstream_ib_send_wr *rdma_rw_ctx_wrs(struct rdma_rw_ctx *context, struct upstream_ib_qp *qp,
					    u32 port, struct ib_cqe *cqe,
					    struct upstream_ib_send_wr *next)
{
	struct upstream_ib_send_wr *wr = &request_in(context)->wr;

	wr->next = next;
	wr->wr_cqe = next ? NULL : cqe;
	wr->send_flags = next ? 0 : IB_SEND_SIGNALED;
	return wr;
}
EXPORT_SYMBOL_GPL(rdma_rw_ctx_wrs);

int rdma_rw_ctx_post(struct rdma_rw_ctx *context, struct upstream_ib_qp *qp, u32 port,
		     struct ib_cqe *cqe, struct upstream_ib_send_wr *next)
{
	return ib_post_send(qp, rdma_rw_ctx_wrs(context, qp, port, cqe, next), NULL);
}
EXPORT_SYMBOL_GPL(rdma_rw_ctx_post);

/* Clients multiply their transfers by this to get max_rdma_ctxs, which so counts work requests. */
unsigned int rdma_rw_mr_factor(struct upstream_ib_device *device, u32 port, unsigned int pages)
{
	return DIV_ROUND_UP(pages, device->attrs.max_sge_rd);
}
EXPORT_SYMBOL_GPL(rdma_rw_mr_factor);

#ifdef HAVE_RDMA_RW_MAX_SEND_WR
unsigned int rdma_rw_max_send_wr(struct upstream_ib_device *device, u32 port,
				 unsigned int max_rdma_ctxs, u32 create_flags)
{
	return max_rdma_ctxs;
}
EXPORT_SYMBOL_GPL(rdma_rw_max_send_wr);
#endif
