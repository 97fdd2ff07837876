// SPDX-License-Identifier: GPL-2.0
/*
 * The rules for modifying a QP. Each step of the state machine requires some
 * attributes and allows others, of those that the QP's type has at all.
 */
#include <kunit/visibility.h>

#include "verbs/qp_state.h"

#define COMMON (IB_QP_STATE | IB_QP_CUR_STATE | IB_QP_PORT)
#define TRANSPORT (COMMON | IB_QP_PKEY_INDEX | IB_QP_SQ_PSN)
#define CONNECTED                                                                      \
	(TRANSPORT | IB_QP_ACCESS_FLAGS | IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | \
	 IB_QP_RQ_PSN | IB_QP_PATH_MIG_STATE)
#define REQUESTER (IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_MAX_QP_RD_ATOMIC)
#define RESPONDER (IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER)

#define RIGHTS (IB_QP_ACCESS_FLAGS | IB_QP_QKEY)
#define WHILE_READY \
	(RIGHTS | IB_QP_CUR_STATE | IB_QP_MIN_RNR_TIMER | IB_QP_PATH_MIG_STATE | IB_QP_RATE_LIMIT)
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
	  IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN | RESPONDER,
	  RIGHTS | IB_QP_PKEY_INDEX },
	{ BIT(IB_QPS_RTR), IB_QPS_RTS, IB_QP_SQ_PSN | IB_QP_TIMEOUT | REQUESTER, WHILE_READY },
	{ BIT(IB_QPS_RTS), IB_QPS_RTS, 0, WHILE_READY },
	{ BIT(IB_QPS_SQE), IB_QPS_RTS, 0, RIGHTS | IB_QP_CUR_STATE },
	{ ANY_STATE & ~BIT(IB_QPS_RESET), IB_QPS_ERR },
	{ ANY_STATE, IB_QPS_RESET },
};

/* By the bits of the mask, as libibverbs calls them after IBV_QP_ */
static const char *const attr_names[] = {
	"STATE",
	"CUR_STATE",
	"EN_SQD_ASYNC_NOTIFY",
	"ACCESS_FLAGS",
	"PKEY_INDEX",
	"PORT",
	"QKEY",
	"AV",
	"PATH_MTU",
	"TIMEOUT",
	"RETRY_CNT",
	"RNR_RETRY",
	"RQ_PSN",
	"MAX_QP_RD_ATOMIC",
	"ALT_PATH",
	"MIN_RNR_TIMER",
	"SQ_PSN",
	"MAX_DEST_RD_ATOMIC",
	"PATH_MIG_STATE",
	"CAP",
	"DEST_QPN",
};

static_assert(BIT(ARRAY_SIZE(attr_names)) - 1 == IB_QP_BASIC_ATTRS);

static const char *attr_name(u32 mask)
{
	return mask & IB_QP_BASIC_ATTRS ? attr_names[__ffs(mask)] : "RATE_LIMIT";
}

static const char *state_name(enum ib_qp_state state)
{
	static const char *const names[] = { "RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR" };

	return state < ARRAY_SIZE(names) ? names[state] : "an unknown state";
}

static u32 attrs_of(enum ib_qp_type type)
{
	switch (type) {
	case IB_QPT_RC:
		return CONNECTED | IB_QP_TIMEOUT | REQUESTER | RESPONDER;
	case IB_QPT_XRC_INI:
		return CONNECTED | IB_QP_TIMEOUT | REQUESTER;
	case IB_QPT_XRC_TGT:
		return CONNECTED | IB_QP_TIMEOUT | RESPONDER;
	case IB_QPT_UC:
		return CONNECTED;
	case IB_QPT_UD:
	case IB_QPT_SMI:
	case IB_QPT_GSI:
		return TRANSPORT | IB_QP_QKEY;
	case IB_QPT_DCI:
		return TRANSPORT | IB_QP_AV | IB_QP_PATH_MTU | IB_QP_TIMEOUT | REQUESTER |
		       IB_QP_MIN_RNR_TIMER;
	case IB_QPT_DCT:
		return COMMON | IB_QP_PKEY_INDEX | IB_QP_ACCESS_FLAGS | IB_QP_AV | IB_QP_PATH_MTU |
		       IB_QP_MIN_RNR_TIMER;
	case IB_QPT_RAW_PACKET:
		return COMMON | IB_QP_RATE_LIMIT;
	default:
		return COMMON;
	}
}

static const struct step *find_step(enum ib_qp_state from, enum ib_qp_state to)
{
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		if (steps[i].from & BIT(from) && steps[i].to == to)
			return &steps[i];
	return NULL;
}

/* This also takes out of @mask what the type ignores. */
int ib_qp_check_transition(const struct ib_device *ibdev, enum ib_qp_type type,
			   enum ib_qp_state from, enum ib_qp_state to, u32 *mask)
{
	const struct step *step = find_step(from, to);
	u32 has = attrs_of(type), missing, extra;

	if (*mask & (IB_QP_ALT_PATH | ~(IB_QP_BASIC_ATTRS | has)))
		return ib_refuse(ibdev, -EOPNOTSUPP,
				 "no QP has an alternate path, and only a raw one a rate limit");
	/* A DC target only ever becomes ready to receive. */
	if (!step || (type == IB_QPT_DCT && (from == IB_QPS_RTR || to != from + 1)))
		return ib_refuse(ibdev,
				 from == IB_QPS_RTS && to == IB_QPS_SQD ? -EOPNOTSUPP : -EINVAL,
				 "a QP cannot go from %s to %s", state_name(from), state_name(to));

	/* An XRC QP is half of an RC one, and programs give it the other half's attributes too. */
	if (type == IB_QPT_XRC_INI || type == IB_QPT_XRC_TGT)
		*mask &= has | ~attrs_of(IB_QPT_RC);

	missing = step->required & has & ~*mask;
	/* A DC initiator has no use for these, though programs give them. */
	if (type == IB_QPT_DCI)
		missing &= ~(IB_QP_AV | IB_QP_MIN_RNR_TIMER);
	extra = *mask & ~(IB_QP_STATE | ((step->required | step->allowed) & has));
	if (missing || extra)
		return ib_refuse(ibdev, -EINVAL, "from %s to %s, this QP %s IBV_QP_%s",
				 state_name(from), state_name(to),
				 missing ? "needs" : "cannot take", attr_name(missing ?: extra));
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(ib_qp_check_transition);

int ib_qp_check_attr(const struct ib_device *ibdev, const struct ib_qp_attr *attr, u32 mask)
{
	const struct ib_limits *limits = &ibdev->attr.limits;

	if (mask & IB_QP_PORT && !ib_port_has_queues(ibdev, attr->port))
		return ib_refuse(ibdev, -EINVAL, "there is no port %u that has queues", attr->port);
	if (mask & IB_QP_PKEY_INDEX && attr->pkey_index >= ib_count_pkeys(ibdev))
		return ib_refuse(ibdev, -EINVAL, "pkey_index is at most %u",
				 ib_count_pkeys(ibdev) - 1);
	if (mask & IB_QP_PATH_MTU && (attr->path_mtu < IB_MTU_256 || attr->path_mtu > IB_MTU_4096))
		return ib_refuse(ibdev, -EINVAL, "there is no path_mtu %u", attr->path_mtu);
	if (mask & IB_QP_PATH_MIG_STATE && attr->path_mig_state != IB_MIG_MIGRATED)
		return ib_refuse(ibdev, -EINVAL, "with no alternate path, a QP is always migrated");
	if (mask & IB_QP_MAX_QP_RD_ATOMIC && attr->max_rd_atomic > limits->max_qp_init_rd_atom)
		return ib_refuse(ibdev, -EINVAL, "max_rd_atomic is at most %u",
				 limits->max_qp_init_rd_atom);
	if (mask & IB_QP_MAX_DEST_RD_ATOMIC && attr->max_dest_rd_atomic > limits->max_qp_rd_atom)
		return ib_refuse(ibdev, -EINVAL, "max_dest_rd_atomic is at most %u",
				 limits->max_qp_rd_atom);
	return 0;
}
