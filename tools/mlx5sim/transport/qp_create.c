// SPDX-License-Identifier: GPL-2.0
/* Making and describing queue pairs. One buffer holds the receive queue, then the send queue. */
#include <stdlib.h>
#include <string.h>

#include "../base/ifc.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../fw/command.h"
#include "../fw/firmware.h"
#include "../fw/limits.h"
#include "../fw/object.h"
#include "../fw/queue.h"
#include "../fw/ring.h"
#include "../fw/wqe.h"
#include "../pci/dma.h"
#include "engine.h"
#include "error.h"
#include "multicast.h"
#include "packet.h"
#include "qp.h"
#include "qp_create.h"
#include "qp_modify.h"

#define QPC(field) GET(qpc, context, field)
#define LOG_STRIDE_BIAS 4
#define QPC_DBR_UMEM_ID ((struct bits){ 0x720, 32 }) /* Linux's header has no name for it. */

enum {
	RQ_REGULAR = 0,
	RQ_SRQ = 1,
	RQ_ZERO_SIZE = 3,
};

static const struct {
	u8 type;
	enum service service;
} types[] = {
	{ MLX5_QPC_ST_RC, SERVICE_RC },	 { MLX5_QPC_ST_UC, SERVICE_UC },
	{ MLX5_QPC_ST_UD, SERVICE_UD },	 { MLX5_QPC_ST_XRC, SERVICE_XRC },
	{ MLX5_QPC_ST_QP1, SERVICE_UD }, { QP_TYPE_UMR, SERVICE_RC },
	{ QP_TYPE_DCI, SERVICE_DC },	 { MLX5_QPC_ST_QP0, SERVICE_UD },
};

static void qp_release(struct object *object)
{
	struct qp *qp = container_of(object, struct qp, object);
	struct roce *roce = &object->fn->fw->roce;

	if (roce->gsi_qp == qp)
		roce->gsi_qp = NULL;
	if (roce->smi_qp == qp)
		roce->smi_qp = NULL;
	multicast_forget(qp);
	qp_reset(qp);
	free(qp->pages);
}

static int read_type(struct command *cmd, const u8 *context, struct qp *qp)
{
	bool has_streams = QPC(st) == QP_TYPE_DCI && sim_has(cmd->fn->sim, HAS_DC_STREAMS);
	u8 rq_type = QPC(rq_type), streams = has_streams ? LOG_MAX_DC_STREAMS : 0;
	size_t i = 0;

	while (i < ARRAY_SIZE(types) && types[i].type != QPC(st))
		i++;
	if (i == ARRAY_SIZE(types))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x706001,
			      "that service type is not implemented");
	qp->type = types[i].type;
	qp->service = types[i].service;

	if (!cmd->fn->port->is_ib && (qp->type == MLX5_QPC_ST_QP0 || QPC(deth_sqpn)))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x5b20e7, "only InfiniBand has such a QP");
	if ((qp->type == MLX5_QPC_ST_QP0 && cmd->fn->fw->roce.smi_qp) ||
	    (qp->type == MLX5_QPC_ST_QP1 && cmd->fn->fw->roce.gsi_qp))
		return refuse(cmd, STATUS_BAD_RESOURCE_STATE, 0x2ba31b,
			      "there is a management QP already");
	if ((rq_type != RQ_REGULAR && rq_type != RQ_SRQ && rq_type != RQ_ZERO_SIZE) ||
	    (rq_type == RQ_REGULAR && (qp->service == SERVICE_XRC || qp->service == SERVICE_DC)))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x4d2ea9,
			      "the QP cannot receive that way");
	if (QPC(wq_signature) || QPC(offload_type) || QPC(cd_master) || QPC(cd_slave_send) ||
	    QPC(cd_slave_receive) || QPC(ulp_stateless_offload_mode))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x3b096e,
			      "signatures and offloads are not offered");
	if (MAX(QPC(log_num_dci_stream_channels), QPC(log_num_dci_errored_streams)) > streams)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xe51d7a,
			      "it cannot have so many streams");
	return check_privileged(cmd, QPC(fre) || QPC(rlky) || QPC(deth_sqpn) ||
					     qp_is_for_mads(qp) || qp->type == QP_TYPE_UMR);
}

/*
 * A driver gives its UMR QP a PD only at RST2INIT. An XRC QP names an SRQ but never uses it, and
 * a DCI does not receive at all.
 */
static int hold_resources(struct command *cmd, const u8 *context, struct qp *qp)
{
	qp->send_cq = object_hold(cmd, OBJ_CQ, QPC(cqn_snd));
	qp->receive_cq = qp->send_cq;
	if (qp->send_cq && qp->service != SERVICE_DC)
		qp->receive_cq = object_hold(cmd, OBJ_CQ, QPC(cqn_rcv));
	if (!qp->receive_cq || (qp->type != QP_TYPE_UMR && !object_hold(cmd, OBJ_PD, QPC(pd))) ||
	    (!QPC(no_sq) && !object_hold(cmd, OBJ_UAR, QPC(uar_page))))
		return refusal(cmd);

	if (qp->service == SERVICE_XRC)
		return object_hold(cmd, OBJ_XRCD, QPC(xrcd)) ? 0 : refusal(cmd);
	if (QPC(rq_type) != RQ_SRQ || qp->service == SERVICE_DC)
		return 0;
	qp->srq = object_hold(cmd, OBJ_RMP, QPC(srqn_rmpn_xrqn));
	return qp->srq ? 0 : refusal(cmd);
}

static int read_rings(struct command *cmd, const u8 *context, struct qp *qp)
{
	struct ring buffer = { .log_page = ADAPTER_PAGE_SHIFT + QPC(log_page_size) };
	struct placement where = { AT(create_qp_in, cmd->in, pas),
				   GET(create_qp_in, cmd->in, wq_umem_valid),
				   GET(create_qp_in, cmd->in, wq_umem_id),
				   GET(create_qp_in, cmd->in, wq_umem_offset) };
	u8 log_rq_stride = LOG_STRIDE_BIAS + QPC(log_rq_stride);
	u64 rq_bytes = QPC(rq_type) == RQ_REGULAR ? BIT_ULL(QPC(log_rq_size) + log_rq_stride) : 0;
	u64 sq_bytes = QPC(no_sq) ? 0 : BIT_ULL(QPC(log_sq_size) + WQEBB_LOG_SIZE);

	ring_set_page_offset(&buffer, QPC(page_offset));
	if (!rq_bytes && !sq_bytes)
		return 0;
	if (log_rq_stride > LOG_MAX_RECEIVE_WQE || rq_bytes % BIT(WQEBB_LOG_SIZE))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xa04d4f,
			      "receive entries are too large or fill no whole block");
	if (find_doorbell_record(cmd, &qp->doorbell_record, QPC(dbr_umem_valid),
				 field_get(context, QPC_DBR_UMEM_ID)) ||
	    ring_read_pages(cmd, &buffer, rq_bytes + sq_bytes, where))
		return refusal(cmd);

	qp->pages = buffer.pages;
	qp->rq = (struct ring){ rq_bytes ? buffer.pages : NULL, buffer.offset, buffer.log_page,
				QPC(log_rq_size), log_rq_stride };
	qp->sq = (struct ring){ sq_bytes ? buffer.pages : NULL, buffer.offset + rq_bytes,
				buffer.log_page, QPC(log_sq_size), WQEBB_LOG_SIZE };
	return 0;
}

int cmd_create_qp(struct command *cmd)
{
	const u8 *context = AT(create_qp_in, cmd->in, qpc);
	struct firmware *fw = cmd->fn->fw;
	struct qp *qp, draft = {
		.doorbell_record = QPC(dbr_addr),
		.uar = QPC(uar_page),
		.user_index = QPC(user_index),
		.xrcd = QPC(xrcd),
		.fre = QPC(fre),
		.accessor = { cmd->fn, QPC(pd) },
	};

	if (fw->objects[OBJ_QP].count >= BIT(fw->log_max_qp))
		return refuse(cmd, STATUS_LIMIT_EXCEEDED, 0x88f836, "the driver set a lower limit");
	if (check_time_stamp_format(cmd, QPC(ts_format)) || read_type(cmd, context, &draft) ||
	    hold_resources(cmd, context, &draft) || read_rings(cmd, context, &draft))
		return refusal(cmd);

	qp = object_create(cmd, sizeof(*qp));
	draft.object = qp->object;
	*qp = draft;
	qp->object.release = qp_release;
	qp->waiter.wake = qp_transmit;
	qp->accessor.qpn = qp->object.id;
	memcpy(qp->context, context, sizeof(qp->context));
	qp_clear_attributes(qp);
	qp_reset(qp);
	if (qp->type == MLX5_QPC_ST_QP1)
		fw->roce.gsi_qp = qp;
	if (qp->type == MLX5_QPC_ST_QP0)
		fw->roce.smi_qp = qp;
	return 0;
}

int cmd_query_qp(struct command *cmd)
{
	u8 *context = AT(query_qp_out, cmd->out, qpc);
	const struct qp *qp = cmd->object;

	memcpy(context, qp->context, sizeof(qp->context));
	if (uid_is_user(cmd->uid))
		SET(qpc, context, dbr_addr, 0);
	SET(qpc, context, state, qp->state);
	SET(qpc, context, next_send_psn, qp->req.unused_psn);
	SET(qpc, context, next_rcv_psn, qp->resp.expected_psn);
	SET(qpc, context, rmsn, qp->resp.msn);
	SET(qpc, context, hw_sq_wqebb_counter, qp->req.fetched);
	SET(qpc, context, sw_sq_wqebb_counter, qp->req.posted);
	SET(qpc, context, hw_rq_counter, qp->resp.consumed);
	return 0;
}
