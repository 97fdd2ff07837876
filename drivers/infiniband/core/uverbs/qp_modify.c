// SPDX-License-Identifier: GPL-2.0
/*
 * Modifying and querying queue pairs. A QP's lock is held for its own commands to
 * the card, but never while we wait for user memory or for a neighbour.
 */
#include <linux/capability.h>
#include <linux/cleanup.h>
#include <rdma/ib_counters.h>

#include "decode.h"

#define MAX_RETRIES 7
#define MAX_TIMER 31
#define NUMBER_MASK GENMASK(23, 0)

/* This is also how we learn that the card has moved a QP to an error state. */
static int query_qp(struct ib_qp *qp, struct ib_uverbs_query_qp_resp *resp)
{
	int err = uverbs_driver_of(&qp->object)->query_qp(qp, resp);

	lockdep_assert_held(&qp->lock);
	if (err)
		return err;
	WRITE_ONCE(qp->state, resp->qp_state);
	resp->cur_qp_state = qp->state;
	resp->port_num = qp->port;
	resp->max_send_wr = qp->cap.max_send_wr;
	resp->max_recv_wr = qp->cap.max_recv_wr;
	resp->max_send_sge = qp->cap.max_send_sge;
	resp->max_recv_sge = qp->cap.max_recv_sge;
	resp->max_inline_data = qp->cap.max_inline_data;
	resp->sq_sig_all = !!(qp->flags & IB_UVERBS_QP_CREATE_SQ_SIG_ALL);
	return 0;
}

/* This takes no lock, so that netlink and the QP's owner do not wait for each other. */
int uverbs_qp_status(struct ib_qp *qp, struct ib_qp_status *status)
{
	struct ib_uverbs_query_qp_resp resp = {};
	int err = qp->object.broken ? -EIO : uverbs_driver_of(&qp->object)->query_qp(qp, &resp);

	*status = (struct ib_qp_status){
		.state = resp.qp_state,
		.port = READ_ONCE(qp->port),
		.dest_number = resp.dest_qp_num,
		.send_psn = resp.sq_psn,
		.recv_psn = resp.rq_psn,
		.path_mig_state = resp.path_mig_state,
	};
	return err;
}

/* A QP that was ready to send may have met a send error, and the way back from that differs. */
static int settle_state(struct ib_qp *qp, const struct ib_qp_change *change)
{
	bool assumed = change->mask & IB_QP_CUR_STATE;
	struct ib_uverbs_query_qp_resp resp = {};
	int err = 0;

	if (qp->state == IB_QPS_RTS && change->to == IB_QPS_RTS)
		err = query_qp(qp, &resp);
	if (!err && assumed && change->attr->cur_qp_state != qp->state)
		err = -EINVAL;
	return err;
}

static int check_change(struct ib_qp *qp, struct ib_qp_change *change)
{
	const struct ib_uverbs_modify_qp *attr = change->attr;
	int err;

	lockdep_assert_held(&qp->lock);
	change->to = change->mask & IB_QP_STATE ? attr->qp_state : qp->state;
	err = settle_state(qp, change);
	if (!err)
		err = uverbs_check_transition(qp->type, qp->state, change->to, &change->mask);
	if (!err)
		err = uverbs_check_qp_attr(attr, change->mask);
	if (err)
		return err;

	if (change->mask & IB_QP_PORT && !ib_port_has_queues(qp->object.ibdev, attr->port_num))
		return -EINVAL;
	if (change->mask & IB_QP_AV && attr->dest.port_num != qp->port)
		return -EINVAL;
	if (change->mask & IB_QP_QKEY && attr->qkey & IB_QKEY_CONTROLLED && !capable(CAP_NET_RAW))
		return -EPERM;
	return 0;
}

/*
 * Programs and job scripts count on numbers that are too wide for the wire being
 * accepted. Counts and timers become the largest that fits, and others are cut.
 */
static void limit_attr(struct ib_uverbs_modify_qp *attr)
{
	attr->retry_cnt = min_t(u8, attr->retry_cnt, MAX_RETRIES);
	attr->rnr_retry = min_t(u8, attr->rnr_retry, MAX_RETRIES);
	attr->timeout = min_t(u8, attr->timeout, MAX_TIMER);
	attr->min_rnr_timer = min_t(u8, attr->min_rnr_timer, MAX_TIMER);
	attr->dest_qp_num &= NUMBER_MASK;
	attr->sq_psn &= NUMBER_MASK;
	attr->rq_psn &= NUMBER_MASK;
}

/* Check first, so that a bad request neither waits for a neighbour nor sends it probes. */
static int resolve_path(struct ib_qp *qp, struct ib_qp_change *change)
{
	int err;

	scoped_guard(mutex, &qp->lock)
		err = check_change(qp, change);
	if (err)
		return err;
	return uverbs_resolve_path(qp->object.ibdev, &change->attr->dest, &change->source,
				   &change->hop);
}

/* @change is left with the source GID that the QP does not hold, if any. */
static int apply_change(struct ib_qp *qp, struct ib_qp_change *change)
{
	int err;

	guard(mutex)(&qp->lock);
	err = check_change(qp, change);
	if (err)
		return err;
	if (change->mask & IB_QP_PORT)
		ib_counters_auto_bind(qp, change->attr->port_num);
	err = uverbs_driver_of(&qp->object)->modify_qp(qp, change);
	if (err)
		return err;

	WRITE_ONCE(qp->state, change->to);
	if (change->mask & IB_QP_PORT)
		WRITE_ONCE(qp->port, change->attr->port_num);
	if (change->source || change->to == IB_QPS_RESET)
		change->source = xchg(&qp->source, change->source);
	return 0;
}

static int modify_qp(struct ib_qp *qp, struct ib_uverbs_modify_qp *attr,
		     const struct uverbs_udata *udata)
{
	struct ib_qp_change change = { .attr = attr, .mask = attr->attr_mask };
	int err;

	if (qp->table)
		return -EOPNOTSUPP;
	limit_attr(attr);
	err = uverbs_driver_of(&qp->object)->answer_modify_qp(udata);
	if (!err && change.mask & IB_QP_AV)
		err = resolve_path(qp, &change);
	if (!err)
		err = apply_change(qp, &change);
	ib_gid_put(change.source);
	return err;
}

/* The plain request is the start of the extended one, and has no reply. */
static int legacy_modify_qp(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	struct ib_uverbs_modify_qp attr = cmd->req.modify_qp.base;
	struct ib_uverbs_ex_modify_qp_resp resp = { .response_length = sizeof(resp) };
	struct ib_object *object;
	int err = uverbs_copy_out(&cmd->out, &resp, sizeof(resp));

	if (err)
		return err;
	object = uverbs_object_get(ctx, IB_OBJ_QP, attr.qp_handle);
	if (IS_ERR(object))
		return PTR_ERR(object);
	err = modify_qp(uverbs_qp_of(object), &attr, &cmd->udata);
	uverbs_object_put(object);
	return err;
}

static int legacy_query_qp(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	struct ib_object *object = uverbs_object_get(ctx, IB_OBJ_QP, cmd->req.query_qp.qp_handle);
	struct ib_uverbs_query_qp_resp resp = {};
	int err;

	if (IS_ERR(object))
		return PTR_ERR(object);
	scoped_guard(mutex, &uverbs_qp_of(object)->lock)
		err = query_qp(uverbs_qp_of(object), &resp);
	uverbs_object_put(object);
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
