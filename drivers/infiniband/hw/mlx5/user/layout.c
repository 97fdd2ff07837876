// SPDX-License-Identifier: GPL-2.0
/* The queues that libmlx5 lays out in a process's memory. */
#include <rdma/uverbs_driver.h>
#include <uapi/rdma/mlx5-abi.h>

#include "context.h"
#include "user/user.h"

/* Two counters, for receiving and for sending or arming */
#define DOORBELL_RECORD_SIZE 8
#define OFFSET_UNIT (BIT(MLX5_IB_PAGE_SHIFT) / 64)

#define QP_FLAGS \
	(MLX5_QP_FLAG_SCATTER_CQE | MLX5_QP_FLAG_ALLOW_SCATTER_CQE | MLX5_QP_FLAG_UAR_PAGE_INDEX)
#define DCI_FLAGS (MLX5_QP_FLAG_TYPE_DCI | MLX5_QP_FLAG_DCI_STREAM)
#define LOOPBACK_FLAGS (MLX5_QP_FLAG_TIR_ALLOW_SELF_LB_UC | MLX5_QP_FLAG_TIR_ALLOW_SELF_LB_MC)

/* Firmware's formats of a mini CQE */
enum {
	MINI_CQE_HASH = 0,
	MINI_CQE_CHECKSUM = 1,
	MINI_CQE_CHECKSUM_AND_STRIDE = 3,
};

#define HASH_IPV4 (MLX5_RX_HASH_SRC_IPV4 | MLX5_RX_HASH_DST_IPV4)
#define HASH_IPV6 (MLX5_RX_HASH_SRC_IPV6 | MLX5_RX_HASH_DST_IPV6)
#define HASH_TCP (MLX5_RX_HASH_SRC_PORT_TCP | MLX5_RX_HASH_DST_PORT_TCP)
#define HASH_UDP (MLX5_RX_HASH_SRC_PORT_UDP | MLX5_RX_HASH_DST_PORT_UDP)

static_assert((HASH_IPV4 | HASH_IPV6 | HASH_TCP | HASH_UDP) == MLX5_IB_HASH_FIELDS);

/* A ring may be empty. */
static int pin_ring(struct ib_object *owner, u64 addr, u64 length, struct mlx5_ib_buffer *buffer)
{
	u32 offset = addr % BIT(MLX5_IB_PAGE_SHIFT), shift = MLX5_IB_PAGE_SHIFT;
	struct ib_umem *umem;

	if (!length)
		return 0;
	if (offset % OFFSET_UNIT)
		return ib_refuse(owner->ibdev, -EINVAL, "a ring starts at a multiple of 64 bytes");
	umem = uverbs_pin(owner, addr, length, true);
	if (IS_ERR(umem))
		return PTR_ERR(umem);

	/* A program's own allocator may start a ring within a page. Then the pages stay small. */
	if (!offset)
		shift = clamp_t(u32, order_base_2(length), shift, MLX5_IB_MAX_PAGE_SHIFT);
	shift = ib_umem_page_shift(umem, offset, shift);
	buffer->umem = umem;
	buffer->extra_shift = shift - MLX5_IB_PAGE_SHIFT;
	buffer->page_offset = offset / OFFSET_UNIT;
	return shift < MLX5_IB_PAGE_SHIFT ? -EINVAL : 0;
}

static int pin_queue(struct ib_object *owner, u64 record, u64 addr, u64 length,
		     struct mlx5_ib_layout *layout)
{
	int err = uverbs_pin_record(owner, record, DOORBELL_RECORD_SIZE, &layout->record);

	return err ?: pin_ring(owner, addr, length, &layout->buffer);
}

static u64 rq_bytes(const struct mlx5_ib_layout *layout)
{
	return (u64)layout->rq_entries << layout->log_rq_stride;
}

static int take_uar(struct ib_object *queue, u32 index, struct mlx5_ib_layout *layout)
{
	layout->uar = index;
	return mlx5_ib_adopt_uar(queue, index);
}

static int take_user_index(struct ib_object *queue, u32 index, struct mlx5_ib_layout *layout)
{
	bool is_used = to_mlx5_context(queue->context)->cqe_version;

	layout->user_index = is_used ? index : MLX5_IB_NO_USER_INDEX;
	if (layout->user_index > MLX5_IB_NO_USER_INDEX)
		return ib_refuse(queue->ibdev, -EINVAL, "a user index has 24 bits");
	return 0;
}

static int check_ring(struct ib_object *queue, u32 entries)
{
	u32 limit = mlx5_ib_limit(mlx5_ib_dev_of(queue)->info, log_max_qp_sz);

	if (!is_power_of_2(entries) || entries > limit)
		return ib_refuse(queue->ibdev, -EINVAL,
				 "a ring's size is a power of two up to %u, not %u", limit,
				 entries);
	return 0;
}

static int take_rq(struct ib_object *queue, u32 entries, u32 log_stride,
		   struct mlx5_ib_layout *layout)
{
	u32 limit = mlx5_cap(mlx5_ib_dev_of(queue)->info, max_wqe_sz_rq);

	if (log_stride < MLX5_LOG_DS_SIZE || log_stride > ilog2(limit | 1))
		return ib_refuse(queue->ibdev, -EINVAL, "a receive WQE has 16 to %u bytes", limit);
	layout->rq_entries = entries;
	layout->log_rq_stride = log_stride;
	return check_ring(queue, entries);
}

static int refuse_flags(struct ib_object *object)
{
	return ib_refuse(object->ibdev, -EOPNOTSUPP, "libmlx5 asks for a feature that we lack");
}

/* Firmware's context has a field for an offset, as other rings' have, but it must be 0. */
static int check_cq_ring(struct ib_cq *cq, u64 addr)
{
	if (offset_in_page(addr))
		return ib_refuse(cq->object.ibdev, -EINVAL,
				 "a CQ's ring starts at a page boundary");
	return 0;
}

static int take_compression(struct ib_cq *cq, u8 format, struct mlx5_ib_layout *layout)
{
	const struct mlx5_info *info = mlx5_ib_dev_of(&cq->object)->info;

	layout->compresses_cqes = true;
	if (!(layout->cqe_size == 128 ? mlx5_cap(info, cqe_compression_128) :
					mlx5_cap(info, cqe_compression)))
		return refuse_flags(&cq->object);
	switch (format) {
	case MLX5_IB_CQE_RES_FORMAT_HASH:
		layout->mini_cqe_format = MINI_CQE_HASH;
		return 0;
	case MLX5_IB_CQE_RES_FORMAT_CSUM:
		layout->mini_cqe_format = MINI_CQE_CHECKSUM;
		return 0;
	case MLX5_IB_CQE_RES_FORMAT_CSUM_STRIDX:
		layout->mini_cqe_format = MINI_CQE_CHECKSUM_AND_STRIDE;
		return mlx5_cap(info, mini_cqe_resp_stride_index) ? 0 : refuse_flags(&cq->object);
	default:
		return ib_refuse(cq->object.ibdev, -EINVAL, "no mini CQE has format %#x", format);
	}
}

int mlx5_ib_user_cq(struct ib_cq *cq, u32 entries, const struct uverbs_udata *udata,
		    struct mlx5_ib_layout *layout)
{
	struct mlx5_ib_create_cq req;
	int err = uverbs_copy_in(&req, sizeof(req), &udata->in);

	if (err)
		return err;
	if (req.reserved0 || req.reserved1 || (req.cqe_size != 64 && req.cqe_size != 128))
		return ib_refuse(cq->object.ibdev, -EINVAL, "a CQE has 64 or 128 bytes");
	layout->cqe_size = req.cqe_size;
	layout->pads_cqes = req.flags & MLX5_IB_CREATE_CQ_FLAGS_CQE_128B_PAD;
	if ((req.flags & ~MLX5_IB_CREATE_CQ_FLAGS_CQE_128B_PAD) !=
		    MLX5_IB_CREATE_CQ_FLAGS_UAR_PAGE_INDEX ||
	    (layout->pads_cqes &&
	     (req.cqe_size != 128 || !mlx5_cap(mlx5_ib_dev_of(&cq->object)->info, cqe_128_always))))
		return refuse_flags(&cq->object);

	err = req.cqe_comp_en ? take_compression(cq, req.cqe_comp_res_format, layout) : 0;
	if (!err)
		err = check_cq_ring(cq, req.buf_addr) ?:
			      take_uar(&cq->object, req.uar_page_index, layout);
	return err   ?:
		       pin_queue(&cq->object, req.db_addr, req.buf_addr,
				 (u64)entries * req.cqe_size, layout);
}

/* @layout has the size of the CQ's entries, which cannot change. */
int mlx5_ib_user_resize_cq(struct ib_cq *cq, u32 entries, const struct uverbs_udata *udata,
			   struct mlx5_ib_layout *layout)
{
	struct mlx5_ib_resize_cq req;
	int err = uverbs_copy_in(&req, sizeof(req), &udata->in);

	if (err)
		return err;
	if (req.reserved0 || req.reserved1 || req.cqe_size != layout->cqe_size)
		return ib_refuse(cq->object.ibdev, -EINVAL, "a resize keeps the size of a CQE");
	return check_cq_ring(cq, req.buf_addr) ?:
		       pin_ring(&cq->object, req.buf_addr, (u64)entries * req.cqe_size,
				&layout->buffer);
}

/* @layout has the size of the ring. */
int mlx5_ib_user_srq(struct ib_srq *srq, const struct uverbs_udata *udata,
		     struct mlx5_ib_layout *layout)
{
	struct mlx5_ib_create_srq req;
	int err = uverbs_copy_in(&req, sizeof(req), &udata->in);

	if (err)
		return err;
	if (req.flags || req.reserved0 || req.reserved1)
		return refuse_flags(&srq->object);
	if (srq->type == IB_UVERBS_SRQT_XRC)
		err = take_user_index(&srq->object, req.uidx, layout);
	return err ?: pin_queue(&srq->object, req.db_addr, req.buf_addr, rq_bytes(layout), layout);
}

/* Despite their names, the bits of self_lb_block let a domain's own frames through. */
static u8 decode_loopback(u32 flags)
{
	u8 loopback = 0;

	if (flags & MLX5_QP_FLAG_TIR_ALLOW_SELF_LB_UC)
		loopback |= MLX5_TIRC_SELF_LB_BLOCK_BLOCK_UNICAST;
	if (flags & MLX5_QP_FLAG_TIR_ALLOW_SELF_LB_MC)
		loopback |= MLX5_TIRC_SELF_LB_BLOCK_BLOCK_MULTICAST;
	return loopback;
}

static int take_qp_sizes(struct ib_qp *qp, const struct mlx5_ib_create_qp *req,
			 struct mlx5_ib_layout *layout)
{
	int err = req->sq_wqe_count ? check_ring(&qp->object, req->sq_wqe_count) : 0;

	layout->sq_wqebbs = req->sq_wqe_count;
	if (err || !req->rq_wqe_count)
		return err;
	if (qp->srq || !qp->recv_cq)
		return ib_refuse(qp->object.ibdev, -EINVAL, "this QP can have no receive ring");
	err = take_rq(&qp->object, req->rq_wqe_count, req->rq_wqe_shift, layout);
	if (err)
		return err;

	qp->cap.max_recv_wr = layout->rq_entries;
	qp->cap.max_recv_sge = BIT(layout->log_rq_stride - MLX5_LOG_DS_SIZE);
	return 0;
}

static u32 flags_of_type(enum ib_qp_type type)
{
	switch (type) {
	case IB_QPT_RAW_PACKET:
		return QP_FLAGS | LOOPBACK_FLAGS;
	case IB_QPT_DCI:
		return QP_FLAGS | DCI_FLAGS;
	case IB_QPT_DCT:
		return QP_FLAGS | MLX5_QP_FLAG_TYPE_DCT;
	default:
		return QP_FLAGS;
	}
}

static int take_streams(struct ib_qp *qp, const struct mlx5_ib_create_qp_dci_streams *streams,
			struct mlx5_ib_layout *layout)
{
	const struct mlx5_info *info = mlx5_ib_dev_of(&qp->object)->info;

	layout->log_streams = streams->log_num_concurent;
	layout->log_failed_streams = streams->log_num_errored;
	if (!mlx5_cap(info, log_max_dci_stream_channels))
		return refuse_flags(&qp->object);
	if (layout->log_streams > mlx5_cap(info, log_max_dci_stream_channels) ||
	    layout->log_failed_streams > mlx5_cap(info, log_max_dci_errored_streams))
		return ib_refuse(qp->object.ibdev, -EINVAL, "the card has fewer DC streams");
	return 0;
}

int mlx5_ib_user_qp(struct ib_qp *qp, const struct uverbs_udata *udata,
		    struct mlx5_ib_layout *layout)
{
	bool is_raw = qp->type == IB_QPT_RAW_PACKET;
	struct ib_object *object = &qp->object;
	struct mlx5_ib_create_qp req;
	int err = uverbs_copy_in(&req, sizeof(req), &udata->in);
	u64 sq_bytes;

	if (err)
		return err;
	if (req.flags & ~flags_of_type(qp->type) ||
	    (qp->type != IB_QPT_DCT && !(req.flags & MLX5_QP_FLAG_UAR_PAGE_INDEX)))
		return refuse_flags(object);
	layout->scatter_in_cqe = req.flags & MLX5_QP_FLAG_SCATTER_CQE;
	layout->scatter_unsignaled = req.flags & MLX5_QP_FLAG_ALLOW_SCATTER_CQE;
	layout->loopback = decode_loopback(req.flags);
	if (qp->type == IB_QPT_DCT) {
		layout->dc_key = req.access_key;
		return take_user_index(object, req.uidx, layout);
	}

	err = take_qp_sizes(qp, &req, layout);
	if (!err && req.flags & MLX5_QP_FLAG_DCI_STREAM)
		err = take_streams(qp, &req.dci_streams, layout);
	if (!err)
		err = take_user_index(object, req.uidx, layout);
	if (!err)
		err = take_uar(object, req.bfreg_index, layout);
	if (err)
		return err;

	sq_bytes = (u64)layout->sq_wqebbs << MLX5_LOG_WQEBB_SIZE;
	if (!is_raw)
		return pin_queue(object, req.db_addr, req.buf_addr, rq_bytes(layout) + sq_bytes,
				 layout);
	err = pin_queue(object, req.db_addr, req.buf_addr, rq_bytes(layout), layout);
	return err ?: pin_ring(object, req.sq_buf_addr, sq_bytes, &layout->sq_buffer);
}

static u32 decode_hash_fields(u64 mask)
{
	u32 fields = 0;

	if (mask & (MLX5_RX_HASH_SRC_IPV4 | MLX5_RX_HASH_SRC_IPV6))
		fields |= MLX5_HASH_SRC_IP;
	if (mask & (MLX5_RX_HASH_DST_IPV4 | MLX5_RX_HASH_DST_IPV6))
		fields |= MLX5_HASH_DST_IP;
	if (mask & (MLX5_RX_HASH_SRC_PORT_TCP | MLX5_RX_HASH_SRC_PORT_UDP))
		fields |= MLX5_HASH_SRC_PORT;
	if (mask & (MLX5_RX_HASH_DST_PORT_TCP | MLX5_RX_HASH_DST_PORT_UDP))
		fields |= MLX5_HASH_DST_PORT;
	return fields;
}

int mlx5_ib_user_rss(struct ib_qp *qp, const struct uverbs_udata *udata,
		     struct mlx5_ib_user_rss *hash)
{
	struct ib_device *ibdev = qp->object.ibdev;
	struct mlx5_ib_create_qp_rss req;
	int err = uverbs_copy_in(&req, sizeof(req), &udata->in);
	u64 mask;

	if (err)
		return err;
	mask = req.rx_hash_fields_mask;
	if (req.comp_mask || req.flags & ~(MLX5_QP_FLAG_SCATTER_CQE | LOOPBACK_FLAGS) ||
	    mask & ~MLX5_IB_HASH_FIELDS || req.rx_hash_function != MLX5_RX_HASH_FUNC_TOEPLITZ)
		return refuse_flags(&qp->object);
	if (req.rx_key_len != MLX5_RSS_KEY_SIZE)
		return ib_refuse(ibdev, -EINVAL, "the hash's key has %u bytes", MLX5_RSS_KEY_SIZE);
	if (!mask && qp->ind_table->size > 1)
		return ib_refuse(ibdev, -EINVAL, "several queues need a field to hash");
	if ((mask & HASH_IPV4 && mask & HASH_IPV6) || (mask & HASH_TCP && mask & HASH_UDP))
		return ib_refuse(ibdev, -EINVAL,
				 "a hash covers one kind of address, and one of port");

	memcpy(hash->key, req.rx_hash_key, sizeof(hash->key));
	hash->rss = (struct mlx5_rss){
		.key = hash->key,
		.fields = decode_hash_fields(mask),
		.ipv6 = mask & HASH_IPV6,
		.udp = mask & HASH_UDP,
	};
	hash->loopback = decode_loopback(req.flags);
	return 0;
}

static int take_strides(struct ib_wq *wq, const struct mlx5_ib_create_wq *req,
			struct mlx5_ib_strides *strides)
{
	const struct mlx5_info *info = mlx5_ib_dev_of(&wq->object)->info;
	u32 count = req->single_wqe_log_num_of_strides, size = req->single_stride_log_num_of_bytes;

	if (!mlx5_cap(info, striding_rq))
		return refuse_flags(&wq->object);
	if (count < mlx5_ib_min_log_strides(info) || count > MLX5_IB_MAX_LOG_STRIDES ||
	    size < MLX5_IB_MIN_LOG_STRIDE_SIZE || size > MLX5_IB_MAX_LOG_STRIDE_SIZE)
		return ib_refuse(wq->object.ibdev, -EINVAL, "the card has no such strides");
	*strides = (struct mlx5_ib_strides){ count, size, req->two_byte_shift_en };
	return 0;
}

/* This also answers libmlx5, which learns nothing but the length of the answer. */
int mlx5_ib_user_wq(struct ib_wq *wq, const struct uverbs_udata *udata,
		    struct mlx5_ib_layout *layout)
{
	struct mlx5_ib_create_wq_resp resp = { .response_length = sizeof(resp.response_length) };
	struct mlx5_ib_create_wq req;
	int err = uverbs_copy_in(&req, sizeof(req), &udata->in);

	if (err)
		return err;
	if (req.flags || req.comp_mask & ~MLX5_IB_CREATE_WQ_STRIDING_RQ)
		return refuse_flags(&wq->object);
	err = take_rq(&wq->object, req.rq_wqe_count, req.rq_wqe_shift, layout);
	if (!err && req.comp_mask)
		err = take_strides(wq, &req, &layout->strides);
	if (!err)
		err = take_user_index(&wq->object, req.user_index, layout);
	if (!err)
		err = pin_queue(&wq->object, req.db_addr, req.buf_addr, rq_bytes(layout), layout);
	return err ?: uverbs_copy_out(&udata->out, &resp, sizeof(resp));
}

/* @klms becomes the number of ranges that the window must have room for. */
int mlx5_ib_user_mw(struct ib_mw *mw, const struct uverbs_udata *udata, u32 *klms)
{
	struct mlx5_ib_alloc_mw req;
	int err = uverbs_copy_in(&req, sizeof(req), &udata->in);

	if (err)
		return err;
	if (req.comp_mask || req.reserved1 || req.reserved2)
		return refuse_flags(&mw->object);
	*klms = req.num_klms ?: 1;
	return 0;
}
