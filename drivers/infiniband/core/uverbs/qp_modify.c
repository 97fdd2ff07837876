// SPDX-License-Identifier: GPL-2.0
/* Modifying and querying queue pairs. */
#include "decode.h"

static struct ib_qp_attr decode_attr(const struct ib_uverbs_modify_qp *in)
{
	struct ib_qp_attr attr = {
		.state = in->qp_state,
		.cur_state = in->cur_qp_state,
		.access_flags = in->qp_access_flags,
		.qkey = in->qkey,
		.rq_psn = in->rq_psn,
		.sq_psn = in->sq_psn,
		.dest_qpn = in->dest_qp_num,
		.pkey_index = in->pkey_index,
		.port = in->port_num,
		.path_mtu = in->path_mtu,
		.path_mig_state = in->path_mig_state,
		.max_rd_atomic = in->max_rd_atomic,
		.max_dest_rd_atomic = in->max_dest_rd_atomic,
		.min_rnr_timer = in->min_rnr_timer,
		.timeout = in->timeout,
		.retry_cnt = in->retry_cnt,
		.rnr_retry = in->rnr_retry,
		.ah.flow_label = in->dest.flow_label,
		.ah.dlid = in->dest.dlid,
		.ah.src_path_bits = in->dest.src_path_bits,
		.ah.port = in->dest.port_num,
		.ah.sgid_index = in->dest.sgid_index,
		.ah.hop_limit = in->dest.hop_limit,
		.ah.traffic_class = in->dest.traffic_class,
		.ah.sl = in->dest.sl,
		.ah.static_rate = in->dest.static_rate,
		.ah.is_global = in->dest.is_global,
	};

	memcpy(&attr.ah.dgid, in->dest.dgid, sizeof(attr.ah.dgid));
	return attr;
}

/* The plain request is the start of the extended one, and has no reply. */
static int legacy_modify_qp(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	const struct ib_uverbs_modify_qp *in = &cmd->req.modify_qp.base;
	struct ib_uverbs_ex_modify_qp_resp resp = { .response_length = sizeof(resp) };
	struct ib_caller caller = uverbs_caller(ctx, &cmd->udata);
	struct ib_qp_attr attr = decode_attr(in);
	struct ib_qp *qp;
	int err = uverbs_copy_out(&cmd->out, &resp, sizeof(resp));

	if (err)
		return err;
	qp = uverbs_object_get(ctx, IB_OBJ_QP, in->qp_handle);
	if (IS_ERR(qp))
		return PTR_ERR(qp);

	caller.rights = uverbs_rights();
	attr.rate_limit = cmd->req.modify_qp.rate_limit;
	err = ib_qp_modify(&caller, qp, &attr, in->attr_mask);
	ib_object_put(&qp->object);
	return err;
}

/* @resp starts zeroed, padding and all. */
static void encode_attr(struct ib_uverbs_query_qp_resp *resp, const struct ib_qp *qp,
			const struct ib_qp_attr *attr)
{
	resp->max_send_wr = qp->cap.max_send_wr;
	resp->max_recv_wr = qp->cap.max_recv_wr;
	resp->max_send_sge = qp->cap.max_send_sge;
	resp->max_recv_sge = qp->cap.max_recv_sge;
	resp->max_inline_data = qp->cap.max_inline_data;
	resp->sq_sig_all = !!(qp->flags & IB_UVERBS_QP_CREATE_SQ_SIG_ALL);

	resp->qp_state = attr->state;
	resp->cur_qp_state = attr->cur_state;
	resp->qp_access_flags = attr->access_flags;
	resp->qkey = attr->qkey;
	resp->rq_psn = attr->rq_psn;
	resp->sq_psn = attr->sq_psn;
	resp->dest_qp_num = attr->dest_qpn;
	resp->pkey_index = attr->pkey_index;
	resp->port_num = attr->port;
	resp->path_mtu = attr->path_mtu;
	resp->max_rd_atomic = attr->max_rd_atomic;
	resp->max_dest_rd_atomic = attr->max_dest_rd_atomic;
	resp->min_rnr_timer = attr->min_rnr_timer;
	resp->timeout = attr->timeout;
	resp->retry_cnt = attr->retry_cnt;
	resp->rnr_retry = attr->rnr_retry;

	memcpy(resp->dest.dgid, &attr->ah.dgid, sizeof(resp->dest.dgid));
	resp->dest.flow_label = attr->ah.flow_label;
	resp->dest.dlid = attr->ah.dlid;
	resp->dest.src_path_bits = attr->ah.src_path_bits;
	resp->dest.port_num = attr->ah.port;
	resp->dest.sgid_index = attr->ah.sgid_index;
	resp->dest.hop_limit = attr->ah.hop_limit;
	resp->dest.traffic_class = attr->ah.traffic_class;
	resp->dest.sl = attr->ah.sl;
	resp->dest.is_global = attr->ah.is_global;
}

static int legacy_query_qp(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	struct ib_qp *qp = uverbs_object_get(ctx, IB_OBJ_QP, cmd->req.query_qp.qp_handle);
	struct ib_uverbs_query_qp_resp resp = {};
	struct ib_qp_attr attr;
	int err;

	if (IS_ERR(qp))
		return PTR_ERR(qp);
	err = ib_qp_query(qp, &attr);
	if (!err)
		encode_attr(&resp, qp, &attr);
	ib_object_put(&qp->object);
	return err ?: uverbs_copy_out(&cmd->out, &resp, sizeof(resp));
}

const struct uverbs_command uverbs_qp_modify_commands[] = {
	{ IB_USER_VERBS_CMD_MODIFY_QP, legacy_modify_qp, sizeof(struct ib_uverbs_modify_qp) },
	{ UVERBS_EXTENDED | IB_USER_VERBS_EX_CMD_MODIFY_QP, legacy_modify_qp,
	  sizeof(struct ib_uverbs_ex_modify_qp),
	  .old_in_size = sizeof(struct ib_uverbs_modify_qp) },
	{ IB_USER_VERBS_CMD_QUERY_QP, legacy_query_qp, sizeof(struct ib_uverbs_query_qp),
	  sizeof(struct ib_uverbs_query_qp_resp) },
	{},
};
