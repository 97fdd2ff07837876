// SPDX-License-Identifier: GPL-2.0
/*
 * The rules for modifying a QP. Each step of the state machine requires some
 * attributes and allows others, of those that the QP's type has at all.
 */
#include <kunit/visibility.h>

#include "uverbs.h"

#define COMMON (IB_QP_STATE | IB_QP_CUR_STATE | IB_QP_PORT)
#define TRANSPORT (COMMON | IB_QP_PKEY_INDEX | IB_QP_SQ_PSN)
#define CONNECTED                                                                          \
	(TRANSPORT | IB_QP_ACCESS_FLAGS | IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN | \
	 IB_QP_PATH_MIG_STATE)
#define REQUESTER (IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_MAX_QP_RD_ATOMIC)
#define RESPONDER (IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER)

/* An XRC QP is half of an RC one, and programs give it the other half's attributes too. */
static const struct {
	u32 has;
	u32 ignores;
} types[] = {
	[IB_UVERBS_QPT_RC] = { CONNECTED | IB_QP_TIMEOUT | REQUESTER | RESPONDER },
	[IB_UVERBS_QPT_UC] = { CONNECTED },
	[IB_UVERBS_QPT_UD] = { TRANSPORT | IB_QP_QKEY },
	[IB_UVERBS_QPT_RAW_PACKET] = { COMMON },
	[IB_UVERBS_QPT_XRC_INI] = { CONNECTED | IB_QP_TIMEOUT | REQUESTER, RESPONDER },
	[IB_UVERBS_QPT_XRC_TGT] = { CONNECTED | IB_QP_TIMEOUT | RESPONDER, REQUESTER },
};

#define RIGHTS (IB_QP_ACCESS_FLAGS | IB_QP_QKEY)
#define WHILE_READY (RIGHTS | IB_QP_CUR_STATE | IB_QP_MIN_RNR_TIMER | IB_QP_PATH_MIG_STATE)
#define ANY_STATE GENMASK(IB_QPS_ERR, IB_QPS_RESET)

static const struct step {
	u32 from; /* a mask of states */
	enum ib_qp_state to;
	u32 required;
	u32 allowed;
} steps[] = {
	{ BIT(IB_QPS_RESET), IB_QPS_INIT, RIGHTS | IB_QP_PKEY_INDEX | IB_QP_PORT },
	{ BIT(IB_QPS_INIT), IB_QPS_INIT, 0, RIGHTS | IB_QP_PKEY_INDEX | IB_QP_PORT },
	{ BIT(IB_QPS_INIT), IB_QPS_RTR,
	  IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN | RESPONDER, RIGHTS | IB_QP_PKEY_INDEX },
	{ BIT(IB_QPS_RTR), IB_QPS_RTS, IB_QP_SQ_PSN | IB_QP_TIMEOUT | REQUESTER, WHILE_READY },
	{ BIT(IB_QPS_RTS), IB_QPS_RTS, 0, WHILE_READY },
	{ BIT(IB_QPS_SQE), IB_QPS_RTS, 0, RIGHTS | IB_QP_CUR_STATE },
	{ ANY_STATE & ~BIT(IB_QPS_RESET), IB_QPS_ERR },
	{ ANY_STATE, IB_QPS_RESET },
};

/* This also takes out of @mask what the type ignores. */
int uverbs_check_transition(enum ib_uverbs_qp_type type, enum ib_qp_state from, enum ib_qp_state to,
			    u32 *mask)
{
	u32 has = types[type].has;

	if (*mask & (IB_QP_ALT_PATH | ~IB_QP_BASIC_ATTRS) ||
	    (from == IB_QPS_RTS && to == IB_QPS_SQD))
		return -EOPNOTSUPP;
	*mask &= ~types[type].ignores;

	for (const struct step *step = steps; step < steps + ARRAY_SIZE(steps); step++) {
		u32 required = step->required & has;
		u32 allowed = required | IB_QP_STATE | (step->allowed & has);

		if (step->from & BIT(from) && step->to == to)
			return required & ~*mask || *mask & ~allowed ? -EINVAL : 0;
	}
	return -EINVAL;
}
EXPORT_SYMBOL_IF_KUNIT(uverbs_check_transition);

/* A RoCE port has one partition key, and a QP no alternate path. */
int uverbs_check_qp_attr(const struct ib_uverbs_modify_qp *attr, u32 mask)
{
	if (mask & IB_QP_PKEY_INDEX && attr->pkey_index)
		return -EINVAL;
	if (mask & IB_QP_PATH_MTU && (attr->path_mtu < IB_MTU_256 || attr->path_mtu > IB_MTU_4096))
		return -EINVAL;
	if (mask & IB_QP_PATH_MIG_STATE && attr->path_mig_state != IB_MIG_MIGRATED)
		return -EINVAL;
	return 0;
}
