// SPDX-License-Identifier: GPL-2.0
/*
 * Modifying and querying queue pairs. A QP's lock is held for its own commands to
 * the card, but never while we wait for a neighbour.
 */
#include <rdma/ib_counters.h>

#include "verbs/qp_state.h"
#include "verbs/queues.h"

#define MAX_RETRIES 7
#define MAX_TIMER 31
#define NUMBER_MASK GENMASK(23, 0)

bool ib_anyone_may_use_controlled_qkeys;

/* This takes no lock, so that netlink and the QP's owner do not wait for each other. */
int ib_qp_peek(struct ib_qp *qp, struct ib_qp_attr *attr)
{
	*attr = (struct ib_qp_attr){ .port = READ_ONCE(qp->port),
				     .pkey_index = READ_ONCE(qp->pkey_index) };
	return qp->object.broken ? -EIO : ib_verbs_of(&qp->object)->query_qp(qp, attr);
}

/* This is also how we learn that the card has moved a QP to an error state. */
static int query(struct ib_qp *qp, struct ib_qp_attr *attr)
{
	int err = ib_qp_peek(qp, attr);

	lockdep_assert_held(&qp->lock);
	if (err)
		return err;
	WRITE_ONCE(qp->state, attr->state);
	attr->cur_state = attr->state;
	return 0;
}

/**
 * ib_qp_query() - ask the card for a QP's state and attributes
 * @qp: the QP
 * @attr: the result
 *
 * Context: Sleeps.
 * Return: 0 or an error.
 */
int ib_qp_query(struct ib_qp *qp, struct ib_qp_attr *attr)
{
	CLASS(ib_noio, scope)(qp->object.is_user);
	guard(mutex)(&qp->lock);
	return query(qp, attr);
}
EXPORT_SYMBOL_GPL(ib_qp_query);

/* A QP that was ready to send may have met a send error, and the way back from that differs. */
static int settle_state(struct ib_qp *qp, const struct ib_qp_change *change)
{
	struct ib_qp_attr now;
	int err = qp->state == IB_QPS_RTS && change->to == IB_QPS_RTS ? query(qp, &now) : 0;

	if (err)
		return err;
	if (change->mask & IB_QP_CUR_STATE && change->attr.cur_state != qp->state)
		return ib_refuse(qp->object.ibdev, -EINVAL, "the QP is not in cur_qp_state");
	return 0;
}

static int check_change(const struct ib_caller *caller, struct ib_qp *qp,
			struct ib_qp_change *change)
{
	const struct ib_qp_attr *attr = &change->attr;
	struct ib_device *ibdev = qp->object.ibdev;
	int err;

	lockdep_assert_held(&qp->lock);
	change->to = change->mask & IB_QP_STATE ? attr->state : qp->state;
	err = settle_state(qp, change);
	if (!err)
		err = ib_qp_check_transition(ibdev, qp->type, qp->state, change->to, &change->mask);
	if (!err)
		err = ib_qp_check_attr(ibdev, attr, change->mask);
	if (err)
		return err;

	if (qp->type == IB_QPT_DCI)
		change->mask &= ~(IB_QP_AV | IB_QP_MIN_RNR_TIMER);
	if (change->mask & IB_QP_AV &&
	    (attr->av ? attr->av->sgid->port : attr->ah.port) != qp->port)
		return ib_refuse(ibdev, -EINVAL, "the address is not on the QP's port, %u",
				 qp->port);
	if (change->mask & IB_QP_QKEY && attr->qkey & IB_QKEY_CONTROLLED &&
	    !(caller->rights & IB_RIGHT_NET_RAW) && !READ_ONCE(ib_anyone_may_use_controlled_qkeys))
		return ib_refuse(ibdev, -EPERM, "a controlled Q_Key needs CAP_NET_RAW");
	return 0;
}

/*
 * Programs and job scripts count on numbers that are too wide for the wire being
 * accepted. Counts and timers become the largest that fits, and others are cut.
 */
static void limit_attr(struct ib_qp_attr *attr)
{
	attr->retry_cnt = min_t(u8, attr->retry_cnt, MAX_RETRIES);
	attr->rnr_retry = min_t(u8, attr->rnr_retry, MAX_RETRIES);
	attr->timeout = min_t(u8, attr->timeout, MAX_TIMER);
	attr->min_rnr_timer = min_t(u8, attr->min_rnr_timer, MAX_TIMER);
	attr->dest_qpn &= NUMBER_MASK;
	attr->sq_psn &= NUMBER_MASK;
	attr->rq_psn &= NUMBER_MASK;
}

static int find_av(const struct ib_caller *caller, struct ib_qp *qp, struct ib_qp_change *change)
{
	int err;

	if (qp->type == IB_QPT_DCI)
		return 0;
	if (qp->type == IB_QPT_DCT)
		return ib_av_find_source(caller, &change->attr.ah, &change->av);
	if (change->attr.av) {
		change->av = *change->attr.av;
		ib_gid_hold(change->av.sgid);
		return 0;
	}
	/* Check first, so that a bad request neither waits for a neighbour nor sends it probes. */
	scoped_guard(mutex, &qp->lock)
		err = check_change(caller, qp, change);
	return err ?: ib_av_resolve(caller, &change->attr.ah, &change->av);
}

/* @change is left with the source GID that the QP does not hold, if any. */
static int apply_change(const struct ib_caller *caller, struct ib_qp *qp,
			struct ib_qp_change *change)
{
	bool bound;
	int err;

	guard(mutex)(&qp->lock);
	err = check_change(caller, qp, change);
	if (err)
		return err;
	bound = (change->mask & IB_QP_PORT) && ib_counters_auto_bind(qp, change->attr.port);
	err = ib_verbs_of(&qp->object)->modify_qp(qp, change);
	if (err) {
		if (bound)
			ib_counters_auto_unbind(qp);
		return err;
	}

	WRITE_ONCE(qp->state, change->to);
	if (change->mask & IB_QP_PORT)
		WRITE_ONCE(qp->port, change->attr.port);
	if (change->mask & IB_QP_PKEY_INDEX)
		WRITE_ONCE(qp->pkey_index, change->attr.pkey_index);
	if (change->av.sgid || change->to == IB_QPS_RESET)
		change->av.sgid = xchg(&qp->sgid, change->av.sgid);
	if (qp->queues && change->to == IB_QPS_RESET)
		ib_qp_queues_reset(qp);
	return 0;
}

/**
 * ib_qp_modify() - move a QP to another state, or change its attributes
 * @caller: who asks
 * @qp: the QP
 * @attr: the new values
 * @mask: the IB_QP_* bits of those that count
 *
 * Each step requires and allows the attributes that ibv_modify_qp(3) lists. A move to
 * RESET drops the QP's outstanding requests without a completion, and none may be posted
 * meanwhile.
 *
 * Context: Sleeps.
 * Return: 0 or an error.
 */
int ib_qp_modify(const struct ib_caller *caller, struct ib_qp *qp, const struct ib_qp_attr *attr,
		 u32 mask)
{
	struct ib_qp_change change = { .attr = *attr, .mask = mask, .udata = caller->udata };
	int err = 0;

	if (qp->ind_table)
		return ib_refuse(qp->object.ibdev, -EOPNOTSUPP, "a QP that hashes has no state");

	CLASS(ib_noio, scope)(qp->object.is_user);
	limit_attr(&change.attr);
	if (mask & IB_QP_AV)
		err = find_av(caller, qp, &change);
	if (!err)
		err = apply_change(caller, qp, &change);
	ib_gid_put(change.av.sgid);

	/* Netlink must find a DC target by the number that it has now. */
	if (!err && qp->type == IB_QPT_DCT && change.to == IB_QPS_RTR) {
		ib_resource_hide(&qp->object.res);
		ib_resource_show(&qp->object.res);
	}
	return err;
}
EXPORT_SYMBOL_GPL(ib_qp_modify);
