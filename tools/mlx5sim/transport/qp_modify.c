// SPDX-License-Identifier: GPL-2.0
/*
 * A QP's state machine. Each transition takes some attributes from its command
 * whatever the driver says, and others only if the optional mask names them.
 */
#include <string.h>

#include "../base/ifc.h"
#include "../core/card.h"
#include "../core/function.h"
#include "../fw/command.h"
#include "../fw/firmware.h"
#include "../fw/limits.h"
#include "../fw/object.h"
#include "../fw/queue.h"
#include "../fw/roce.h"
#include "address.h"
#include "error.h"
#include "packet.h"
#include "qp.h"
#include "qp_modify.h"
#include "route.h"
#include "schedule.h"

#define QPC(field) GET(qpc, context, field)
#define PATH(field) GET(qpc, context, primary_address_path.field)
#define STATE(name) BIT(MLX5_QPC_STATE_##name)
#define ANY_STATE 0xff
#define MTU_4096 5

/* The bits of the optional mask, and above them what is never optional. */
#define SET_READ BIT_ULL(1)
#define SET_ATOMIC BIT_ULL(2)
#define SET_WRITE BIT_ULL(3)
#define SET_PKEY BIT_ULL(4)
#define SET_QKEY BIT_ULL(5)
#define SET_RNR_TIMER BIT_ULL(6)
#define SET_PATH BIT_ULL(7)
#define SET_MIGRATION BIT_ULL(10)
#define SET_AFFINITY BIT_ULL(15)
#define SET_PORT BIT_ULL(16)
#define SET_COUNTERS BIT_ULL(25)
#define SET_RLKY BIT_ULL(32)
#define SET_RESPONDER BIT_ULL(33)
#define SET_REQUESTER BIT_ULL(34)
#define SET_UDP_PORT BIT_ULL(35)

/* RTS2RTS has a second mask, and an extension of the context. Linux's header has neither. */
#define SECOND_MASK ((struct bits){ 0x840, 64 })
#define SECOND_STREAM BIT(0)
#define SECOND_UDP_PORT BIT(2)
#define STREAM_TO_RESET ((struct bits){ 0x890, 16 })

#define SET_ACCESS (SET_READ | SET_ATOMIC | SET_WRITE)
#define SET_BASICS (SET_ACCESS | SET_PKEY | SET_QKEY | SET_PORT | SET_AFFINITY)
#define SET_RUNNING (SET_ACCESS | SET_QKEY | SET_RNR_TIMER | SET_MIGRATION)

#define ATTRIBUTE(mask, field)                                     \
	{                                                          \
		mask,                                              \
		{                                                  \
			IFC_BIT(qpc, field), IFC_WIDTH(qpc, field) \
		}                                                  \
	}
#define PATH_ATTRIBUTE(mask, field) ATTRIBUTE(mask, primary_address_path.field)

static const struct {
	u64 mask;
	struct bits field;
} attributes[] = {
	ATTRIBUTE(SET_READ, rre),
	ATTRIBUTE(SET_ATOMIC, rae),
	ATTRIBUTE(SET_ATOMIC, atomic_mode),
	ATTRIBUTE(SET_WRITE, rwe),
	PATH_ATTRIBUTE(SET_PKEY, pkey_index),
	ATTRIBUTE(SET_QKEY, q_key),
	ATTRIBUTE(SET_RNR_TIMER, min_rnr_nak),
	ATTRIBUTE(SET_AFFINITY, lag_tx_port_affinity),
	PATH_ATTRIBUTE(SET_PORT, vhca_port_num),
	ATTRIBUTE(SET_COUNTERS, counter_set_id),
	ATTRIBUTE(SET_RLKY, rlky),
	ATTRIBUTE(SET_RLKY, deth_sqpn),

	PATH_ATTRIBUTE(SET_PATH, src_addr_index),
	PATH_ATTRIBUTE(SET_PATH, grh),
	PATH_ATTRIBUTE(SET_PATH, mlid),
	PATH_ATTRIBUTE(SET_PATH, rlid),
	PATH_ATTRIBUTE(SET_PATH, sl),
	PATH_ATTRIBUTE(SET_PATH, stat_rate),
	PATH_ATTRIBUTE(SET_PATH, hop_limit),
	PATH_ATTRIBUTE(SET_PATH, tclass),
	PATH_ATTRIBUTE(SET_PATH, flow_label),
	{ SET_PATH, { IFC_BIT(qpc, primary_address_path.rgid_rip), 64 } },
	{ SET_PATH, { IFC_BIT(qpc, primary_address_path.rgid_rip) + 64, 64 } },
	PATH_ATTRIBUTE(SET_PATH, ecn),
	PATH_ATTRIBUTE(SET_PATH, dscp),
	PATH_ATTRIBUTE(SET_PATH | SET_UDP_PORT, udp_sport),
	PATH_ATTRIBUTE(SET_PATH, eth_prio),
	PATH_ATTRIBUTE(SET_PATH, rmac_47_32),
	PATH_ATTRIBUTE(SET_PATH, rmac_31_0),

	ATTRIBUTE(SET_RESPONDER, mtu),
	ATTRIBUTE(SET_RESPONDER, log_msg_max),
	ATTRIBUTE(SET_RESPONDER, remote_qpn),
	ATTRIBUTE(SET_RESPONDER, log_rra_max),
	ATTRIBUTE(SET_RESPONDER, next_rcv_psn),

	ATTRIBUTE(SET_REQUESTER, log_sra_max),
	ATTRIBUTE(SET_REQUESTER, retry_count),
	ATTRIBUTE(SET_REQUESTER, rnr_retry),
	ATTRIBUTE(SET_REQUESTER, next_send_psn),
	PATH_ATTRIBUTE(SET_REQUESTER, ack_timeout),
};

static const struct transition {
	u16 opcode;
	u8 from;
	u8 to;
	u64 required;
	u64 optional;
} transitions[] = {
	{ MLX5_CMD_OP_RST2INIT_QP, STATE(RST), MLX5_QPC_STATE_INIT,
	  SET_BASICS | SET_COUNTERS | SET_RLKY },
	{ MLX5_CMD_OP_INIT2INIT_QP, STATE(INIT), MLX5_QPC_STATE_INIT, 0, SET_BASICS },
	{ MLX5_CMD_OP_INIT2RTR_QP, STATE(INIT), MLX5_QPC_STATE_RTR,
	  SET_PATH | SET_RESPONDER | SET_RNR_TIMER, SET_BASICS },
	{ MLX5_CMD_OP_RTR2RTS_QP, STATE(RTR), MLX5_QPC_STATE_RTS, SET_REQUESTER, SET_RUNNING },
	{ MLX5_CMD_OP_RTS2RTS_QP, STATE(RTS), MLX5_QPC_STATE_RTS, 0,
	  SET_RUNNING | SET_AFFINITY | SET_COUNTERS | SET_UDP_PORT },
	{ MLX5_CMD_OP_SQERR2RTS_QP, STATE(SQER), MLX5_QPC_STATE_RTS, 0, SET_RUNNING },
};

void qp_clear_attributes(struct qp *qp)
{
	for (size_t i = 0; i < ARRAY_SIZE(attributes); i++)
		field_set(qp->context, attributes[i].field, 0);
}

static int check_attributes(struct command *cmd, const u8 *context, u64 mask)
{
	const struct qp *qp = cmd->object;
	bool connected = qp->service != SERVICE_UD && qp->service != SERVICE_DC &&
			 qp->type != QP_TYPE_UMR;

	if (PATH(pkey_index) >= port_num_pkeys(cmd->fn->port) ||
	    QPC(lag_tx_port_affinity) > cmd->fn->card->num_ports)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x5cc5d4,
			      "there is no such partition or port");
	if (mask & SET_COUNTERS && QPC(counter_set_id) &&
	    !object_hold(cmd, OBJ_Q_COUNTER, QPC(counter_set_id)))
		return refusal(cmd);
	if (mask & SET_RESPONDER && (!QPC(mtu) || QPC(mtu) > MTU_4096))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x8608fa, "there is no such MTU");
	if (QPC(log_msg_max) > LOG_MAX_MESSAGE || QPC(log_rra_max) > LOG_MAX_RD_ATOMIC ||
	    QPC(log_sra_max) > LOG_MAX_RD_ATOMIC)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x695b0c,
			      "messages or reads exceed the limit");
	if (mask & SET_PATH && connected &&
	    !address_is_set(cmd->fn, PATH(src_addr_index), PATH(grh)))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xed8ea6, "the source address is not set");
	if (QPC(deth_sqpn) && !cmd->fn->port->is_ib)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x0d7c92,
			      "a QP sends under its own number");
	return check_privileged(cmd, QPC(rlky) || QPC(deth_sqpn));
}

static void read_route(struct qp *qp, const u8 *context)
{
	const struct roce_address *source =
		&qp->object.fn->fw->roce.addresses[PATH(src_addr_index)];

	qp->address_index = PATH(src_addr_index);
	qp->route = (struct route){
		.priority = PATH(eth_prio),
		.traffic_class = source->network == NETWORK_V1 ? PATH(tclass) :
								 PATH(dscp) << 2 | PATH(ecn),
		.hop_limit = PATH(hop_limit),
		.source_port = PATH(udp_sport) | ROCE_FIRST_SOURCE_PORT,
		.flow_label = PATH(flow_label),
	};
	memcpy(qp->route.dmac, AT(qpc, context, primary_address_path.rmac_47_32), ETH_ALEN);
	memcpy(qp->route.dgid, AT(qpc, context, primary_address_path.rgid_rip), GID_SIZE);
	if (qp->object.fn->port->is_ib)
		route_use_lids(&qp->route, PATH(rlid), PATH(mlid), PATH(sl), PATH(grh));
}

static void apply(struct qp *qp, const u8 *context, u64 mask)
{
	memcpy(qp->context, context, sizeof(qp->context));
	qp->pkey_index = PATH(pkey_index);
	qp->affinity = QPC(lag_tx_port_affinity);
	qp->counter_set = QPC(counter_set_id);
	qp->accessor.rlky = QPC(rlky);
	if (mask & (SET_PATH | SET_UDP_PORT) && qp->service != SERVICE_DC)
		read_route(qp, context);
	if (mask & SET_RESPONDER) {
		qp->mtu = 128 << QPC(mtu);
		qp->remote_qpn = QPC(remote_qpn);
		qp->resp.expected_psn = QPC(next_rcv_psn);
	}
	if (mask & SET_REQUESTER)
		requester_start_at(&qp->req, QPC(next_send_psn));
}

static int read_second_mask(struct command *cmd, u64 *mask, u64 *streams)
{
	const struct qp *qp = cmd->object;
	u64 second = field_get(cmd->in, SECOND_MASK);

	if (second & ~(SECOND_STREAM | SECOND_UDP_PORT) ||
	    (second & SECOND_STREAM &&
	     (qp->service != SERVICE_DC || cmd->in_len * 8 < STREAM_TO_RESET.bit + 16)))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x48c1f5,
			      "this QP has no extended attributes %#lx", second);
	if (second & SECOND_UDP_PORT)
		*mask |= SET_UDP_PORT;
	if (second & SECOND_STREAM)
		*streams = BIT_ULL(field_get(cmd->in, STREAM_TO_RESET) %
				   BIT(GET(qpc, qp->context, log_num_dci_stream_channels)));
	if (*streams & ~qp->req.failed_streams)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x9d27b4, "the stream has not failed");
	return 0;
}

/* These commands all have the same layout. */
int cmd_modify_qp(struct command *cmd)
{
	u64 mask = GET(rst2init_qp_in, cmd->in, opt_param_mask);
	const u8 *context = AT(rst2init_qp_in, cmd->in, qpc);
	const struct transition *step = transitions;
	struct qp *qp = cmd->object;
	u8 merged[sizeof(qp->context)];
	u64 streams = 0;

	while (step->opcode != cmd->def->opcode)
		step++;
	if (!(step->from & BIT(qp->state)))
		return refuse(cmd, STATUS_BAD_QP_STATE, 0xc83fb6, "the QP is in state %u",
			      qp->state);
	if (read_second_mask(cmd, &mask, &streams))
		return refusal(cmd);
	if (mask & ~(step->required | step->optional))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xfa65ca,
			      "this step cannot set attributes %#lx",
			      mask & ~(step->required | step->optional));
	if (mask & SET_MIGRATION && QPC(pm_state) != MLX5_QPC_PM_STATE_MIGRATED)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xf86c98, "there is no path migration");

	mask |= step->required;
	memcpy(merged, qp->context, sizeof(merged));
	for (size_t i = 0; i < ARRAY_SIZE(attributes); i++)
		if (mask & attributes[i].mask)
			field_set(merged, attributes[i].field,
				  field_get(context, attributes[i].field));
	if (check_attributes(cmd, merged, mask))
		return refusal(cmd);

	apply(qp, merged, mask);
	if (qp->type == QP_TYPE_UMR && mask & SET_RLKY)
		qp->accessor.pd = QPC(pd);
	qp->state = step->to;
	qp->req.failed_streams &= ~streams;
	if (qp->req.fetched != qp->req.posted)
		qp_schedule(qp);
	return 0;
}

int cmd_qp_to_error(struct command *cmd)
{
	struct qp *qp = cmd->object;

	qp->resp.num_responses = 0;
	qp_set_error(qp);
	return 0;
}

int cmd_qp_to_reset(struct command *cmd)
{
	qp_clear_attributes(cmd->object);
	qp_reset(cmd->object);
	return 0;
}
