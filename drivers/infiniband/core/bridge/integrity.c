// SPDX-License-Identifier: GPL-2.0
/* T10-PI. No device offers it, so clients call none of this, but they cannot load without it. */
#include "bridge.h"

struct upstream_ib_mr *ib_alloc_mr_integrity(struct upstream_ib_pd *pd, u32 max_data_pages,
					     u32 max_metadata_pages)
{
	return ERR_PTR(-EOPNOTSUPP);
}
EXPORT_SYMBOL_GPL(ib_alloc_mr_integrity);

int ib_map_mr_sg_pi(struct upstream_ib_mr *mr, struct scatterlist *data, int data_nents,
		    unsigned int *data_offset, struct scatterlist *metadata, int metadata_nents,
		    unsigned int *metadata_offset, unsigned int page_size)
{
	return -EOPNOTSUPP;
}
EXPORT_SYMBOL_GPL(ib_map_mr_sg_pi);

int ib_check_mr_status(struct upstream_ib_mr *mr, u32 checks, struct ib_mr_status *status)
{
	return -EOPNOTSUPP;
}
EXPORT_SYMBOL_GPL(ib_check_mr_status);

int rdma_rw_ctx_signature_init(struct rdma_rw_ctx *context, struct upstream_ib_qp *qp, u32 port,
			       struct scatterlist *data, u32 data_count,
			       struct scatterlist *metadata, u32 metadata_count,
			       struct ib_sig_attrs *attrs, u64 remote_addr, u32 rkey,
			       enum dma_data_direction direction)
{
	return -EOPNOTSUPP;
}
EXPORT_SYMBOL_GPL(rdma_rw_ctx_signature_init);

void rdma_rw_ctx_destroy_signature(struct rdma_rw_ctx *context, struct upstream_ib_qp *qp, u32 port,
				   struct scatterlist *data, u32 data_count,
				   struct scatterlist *metadata, u32 metadata_count,
				   enum dma_data_direction direction)
{
}
EXPORT_SYMBOL_GPL(rdma_rw_ctx_destroy_signature);
