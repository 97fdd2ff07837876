// SPDX-License-Identifier: GPL-2.0
/* Work requests and their completions. */
#include "bridge.h"

#define SEND_FLAGS (IB_SEND_FENCE | IB_SEND_SIGNALED | IB_SEND_SOLICITED)

assert_same(IB_SEND_FENCE);
assert_same(IB_SEND_SIGNALED);
assert_same(IB_SEND_SOLICITED);
assert_same(IB_WC_WR_FLUSH_ERR);
assert_same(IB_WC_GENERAL_ERR);

/* A list of buffers is passed on as it is. */
static_assert(sizeof(struct ib_sge) == sizeof(struct upstream_ib_sge) &&
	      offsetof(struct ib_sge, length) == offsetof(struct upstream_ib_sge, length) &&
	      offsetof(struct ib_sge, lkey) == offsetof(struct upstream_ib_sge, lkey));

static void report(const struct ib_wc *wc)
{
	static const u8 opcodes[] = {
		[IB_WR_SEND] = IB_WC_SEND,
		[IB_WR_SEND_WITH_INV] = IB_WC_SEND,
		[IB_WR_RDMA_WRITE] = IB_WC_RDMA_WRITE,
		[IB_WR_RDMA_READ] = IB_WC_RDMA_READ,
		[IB_WR_REG_MR] = IB_WC_REG_MR,
		[IB_WR_LOCAL_INV] = IB_WC_LOCAL_INV,
		[IB_WR_RECV] = IB_WC_RECV,
		[IB_WR_RECV_RDMA_WITH_IMM] = IB_WC_RECV_RDMA_WITH_IMM,
	};
	struct bridge_qp *qp = wc->qp->object.data;
	struct upstream_ib_wc theirs = {
		.wr_cqe = wc->data,
		.status = (int)wc->status,
		.opcode = opcodes[wc->opcode],
		.vendor_err = wc->vendor_err,
		.byte_len = wc->byte_len,
		.qp = &qp->abi,
		.port_num = qp->abi.port,
	};

	if (wc->flags & IB_WC_WITH_INV) {
		theirs.wc_flags = IB_WC_WITH_INVALIDATE;
		theirs.ex.invalidate_rkey = wc->invalidated_rkey;
	} else if (wc->flags & IB_WC_WITH_IMM) {
		theirs.wc_flags = UPSTREAM_IB_WC_WITH_IMM;
		theirs.ex.imm_data = wc->imm;
	}
	theirs.wr_cqe->done(wc->opcode < IB_WR_RECV ? qp->abi.send_cq : qp->abi.recv_cq, &theirs);
}

/*
 * After a fence, a request that was not signalled is flushed even if the card carried it out long
 * ago. Its client may be using the same &struct ib_cqe for another request by then.
 */
static void report_unless_flushed(const struct ib_wc *wc)
{
	if (wc->status != IB_WC_WR_FLUSH_ERR)
		report(wc);
}

static ib_done_fn *callback_for(const struct ib_qp *qp, const struct upstream_ib_send_wr *wr)
{
	if (!wr->wr_cqe)
		return NULL;
	if (wr->send_flags & IB_SEND_SIGNALED || qp->flags & IB_UVERBS_QP_CREATE_SQ_SIG_ALL)
		return report;
	return report_unless_flushed;
}

/* Clients change a region's key and address in their own structure. */
static void describe_registration(struct ib_send_wr *ours, const struct ib_reg_wr *wr)
{
	struct ib_mr *mr = to_bridge(mr, wr->mr)->native;

	ib_mr_set_key(mr, wr->key);
	mr->iova = wr->mr->iova;
	ours->opcode = IB_WR_REG_MR;
	ours->reg.mr = mr;
	ours->reg.access = wr->access;
}

/* Fill in what depends on the opcode. Returns false for one that we lack. */
static bool describe_operation(struct ib_send_wr *ours, const struct upstream_ib_send_wr *wr)
{
	switch (wr->opcode) {
	case UPSTREAM_IB_WR_SEND:
		ours->opcode = IB_WR_SEND;
		return true;
	case UPSTREAM_IB_WR_SEND_WITH_INV:
		ours->opcode = IB_WR_SEND_WITH_INV;
		ours->invalidate_rkey = wr->ex.invalidate_rkey;
		return true;
	case UPSTREAM_IB_WR_LOCAL_INV:
		ours->opcode = IB_WR_LOCAL_INV;
		ours->invalidate_rkey = wr->ex.invalidate_rkey;
		return true;
	case UPSTREAM_IB_WR_REG_MR:
		describe_registration(ours, reg_wr(wr));
		return true;
	default:
		return false;
	}
}

static void add_rw(struct ib_wr_batch *batch, const struct ib_send_wr *common,
		   const struct bridge_rw_wr *wr)
{
	const struct ib_rw rw = {
		.opcode = wr->wr.opcode == BRIDGE_WR_RW_READ ? IB_WR_RDMA_READ : IB_WR_RDMA_WRITE,
		.flags = common->flags,
		.done = common->done,
		.data = common->data,
		.sgl = wr->sgl,
		.nents = wr->nents,
		.offset = wr->offset,
		.length = wr->length,
		.remote_addr = wr->remote_addr,
		.rkey = wr->rkey,
	};

	ib_wr_add_rw(batch, &rw);
}

static void add_send(struct ib_wr_batch *batch, struct ib_qp *qp,
		     const struct upstream_ib_send_wr *wr)
{
	struct ib_send_wr ours = {
		.flags = wr->send_flags,
		.done = callback_for(qp, wr),
		.data = wr->wr_cqe,
		.sges = (const struct ib_sge *)wr->sg_list,
		.num_sge = wr->num_sge,
	};

	if (wr->opcode == BRIDGE_WR_RW_READ || wr->opcode == BRIDGE_WR_RW_WRITE)
		add_rw(batch, &ours, container_of_const(wr, struct bridge_rw_wr, wr));
	else if (!(wr->send_flags & ~SEND_FLAGS) && describe_operation(&ours, wr))
		ib_wr_add(batch, &ours);
	else
		ib_wr_abort(batch, ib_refuse(qp->object.ibdev, -EOPNOTSUPP,
					     "the bridge has no opcode %#x with the flags %#x",
					     wr->opcode, wr->send_flags));
}

/* To clients, a full queue is a lack of memory. */
static int their_error(int err)
{
	return err == -ENOSPC ? -ENOMEM : err;
}

/* A chain is posted whole or not at all. */
static int post_send(struct upstream_ib_qp *abi, const struct upstream_ib_send_wr *first,
		     const struct upstream_ib_send_wr **unposted)
{
	struct ib_qp *qp = to_bridge(qp, abi)->native;
	struct ib_wr_batch batch;
	int err;

	ib_wr_start(&batch, qp);
	for (const struct upstream_ib_send_wr *wr = first; wr; wr = wr->next)
		add_send(&batch, qp, wr);
	err = ib_wr_complete(&batch);
	if (err)
		*unposted = first;
	return their_error(err);
}

/* To @qp, or if that is NULL, to @srq */
static int post_receives(struct ib_qp *qp, struct ib_srq *srq, const struct upstream_ib_recv_wr *wr,
			 const struct upstream_ib_recv_wr **unposted)
{
	while (wr) {
		const struct ib_recv_wr ours = { wr->wr_cqe ? report : NULL, wr->wr_cqe,
						 (const struct ib_sge *)wr->sg_list, wr->num_sge };
		/* Once it is posted, it may complete, and its client may use it again. */
		const struct upstream_ib_recv_wr *next = wr->next;
		int err = qp ? ib_qp_post_recv(qp, &ours) : ib_srq_post_recv(srq, &ours);

		if (err) {
			*unposted = wr;
			return their_error(err);
		}
		wr = next;
	}
	return 0;
}

static int post_recv(struct upstream_ib_qp *abi, const struct upstream_ib_recv_wr *wr,
		     const struct upstream_ib_recv_wr **unposted)
{
	return post_receives(to_bridge(qp, abi)->native, NULL, wr, unposted);
}

static int post_srq_recv(struct upstream_ib_srq *abi, const struct upstream_ib_recv_wr *wr,
			 const struct upstream_ib_recv_wr **unposted)
{
	return post_receives(NULL, to_bridge(srq, abi)->native, wr, unposted);
}

/* Completions go to callbacks only. These two are inline in a client, so it loads all the same. */
static int refuse_poll(struct upstream_ib_cq *cq, int count, struct upstream_ib_wc *wcs)
{
	return -EOPNOTSUPP;
}

static int refuse_notify(struct upstream_ib_cq *cq, enum ib_cq_notify_flags flags)
{
	return -EOPNOTSUPP;
}

/* Inline code takes this one's presence to mean that there are SRQs, and then calls srq.c. */
static int refuse_srq(struct upstream_ib_srq *srq, struct ib_srq_init_attr *attr,
		      struct ib_udata *udata)
{
	return -EOPNOTSUPP;
}

const struct upstream_ib_device_ops bridge_device_ops = {
	.create_srq = refuse_srq,
	.post_send = post_send,
	.post_recv = post_recv,
	.post_srq_recv = post_srq_recv,
	.poll_cq = refuse_poll,
	.req_notify_cq = refuse_notify,
};
