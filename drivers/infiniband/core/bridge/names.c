// SPDX-License-Identifier: GPL-2.0
/* What clients print for a number: the name of its constant, which is what people search for. */
#include "bridge.h"

#define look_up(names, index) \
	((unsigned int)(index) < ARRAY_SIZE(names) && (names)[index] ? (names)[index] : "unknown")

const char *ib_event_msg(enum upstream_ib_event_type event)
{
	static const char *const names[] = {
		[IB_EVENT_QP_FATAL] = "QP_FATAL",
		[IB_EVENT_QP_REQ_ERR] = "QP_REQ_ERR",
		[IB_EVENT_QP_ACCESS_ERR] = "QP_ACCESS_ERR",
		[IB_EVENT_COMM_EST] = "COMM_EST",
		[IB_EVENT_SQ_DRAINED] = "SQ_DRAINED",
		[IB_EVENT_PATH_MIG] = "PATH_MIG",
		[IB_EVENT_PATH_MIG_ERR] = "PATH_MIG_ERR",
		[IB_EVENT_QP_LAST_WQE_REACHED] = "QP_LAST_WQE_REACHED",
		[IB_EVENT_DEVICE_FATAL] = "DEVICE_FATAL",
		[IB_EVENT_PORT_ACTIVE] = "PORT_ACTIVE",
		[IB_EVENT_PORT_ERR] = "PORT_ERR",
		[IB_EVENT_GID_CHANGE] = "GID_CHANGE",
		[IB_EVENT_DEVICE_SPEED_CHANGE] = "DEVICE_SPEED_CHANGE",
	};

	return look_up(names, event);
}
EXPORT_SYMBOL_GPL(ib_event_msg);

const char *ib_wc_status_msg(enum upstream_ib_wc_status status)
{
	static const char *const names[] = {
		[IB_WC_SUCCESS] = "SUCCESS",
		[IB_WC_LOC_LEN_ERR] = "LOC_LEN_ERR",
		[IB_WC_LOC_QP_OP_ERR] = "LOC_QP_OP_ERR",
		[IB_WC_LOC_PROT_ERR] = "LOC_PROT_ERR",
		[IB_WC_WR_FLUSH_ERR] = "WR_FLUSH_ERR",
		[IB_WC_MW_BIND_ERR] = "MW_BIND_ERR",
		[IB_WC_BAD_RESP_ERR] = "BAD_RESP_ERR",
		[IB_WC_LOC_ACCESS_ERR] = "LOC_ACCESS_ERR",
		[IB_WC_REM_INV_REQ_ERR] = "REM_INV_REQ_ERR",
		[IB_WC_REM_ACCESS_ERR] = "REM_ACCESS_ERR",
		[IB_WC_REM_OP_ERR] = "REM_OP_ERR",
		[IB_WC_RETRY_EXC_ERR] = "RETRY_EXC_ERR",
		[IB_WC_RNR_RETRY_EXC_ERR] = "RNR_RETRY_EXC_ERR",
		[IB_WC_REM_ABORT_ERR] = "REM_ABORT_ERR",
		[IB_WC_GENERAL_ERR] = "GENERAL_ERR",
	};

	return look_up(names, status);
}
EXPORT_SYMBOL_GPL(ib_wc_status_msg);

const char *rdma_event_msg(enum upstream_rdma_cm_event_type event)
{
	static const char *const names[] = {
		[RDMA_CM_EVENT_ADDR_RESOLVED] = "ADDR_RESOLVED",
		[RDMA_CM_EVENT_ADDR_ERROR] = "ADDR_ERROR",
		[RDMA_CM_EVENT_ROUTE_RESOLVED] = "ROUTE_RESOLVED",
		[RDMA_CM_EVENT_CONNECT_REQUEST] = "CONNECT_REQUEST",
		[RDMA_CM_EVENT_CONNECT_RESPONSE] = "CONNECT_RESPONSE",
		[RDMA_CM_EVENT_CONNECT_ERROR] = "CONNECT_ERROR",
		[RDMA_CM_EVENT_UNREACHABLE] = "UNREACHABLE",
		[RDMA_CM_EVENT_REJECTED] = "REJECTED",
		[RDMA_CM_EVENT_ESTABLISHED] = "ESTABLISHED",
		[RDMA_CM_EVENT_DISCONNECTED] = "DISCONNECTED",
		[RDMA_CM_EVENT_DEVICE_REMOVAL] = "DEVICE_REMOVAL",
		[RDMA_CM_EVENT_ADDR_CHANGE] = "ADDR_CHANGE",
		[RDMA_CM_EVENT_TIMEWAIT_EXIT] = "TIMEWAIT_EXIT",
	};

	return look_up(names, event);
}
EXPORT_SYMBOL_GPL(rdma_event_msg);

const char *rdma_reject_msg(struct upstream_rdma_cm_id *id, int reason)
{
	static const char *const names[] = {
		[IB_CM_REJ_TIMEOUT] = "TIMEOUT",
		[IB_CM_REJ_INVALID_COMM_ID] = "INVALID_COMM_ID",
		[IB_CM_REJ_INVALID_SERVICE_ID] = "INVALID_SERVICE_ID",
		[IB_CM_REJ_INVALID_TRANSPORT_TYPE] = "INVALID_TRANSPORT_TYPE",
		[IB_CM_REJ_STALE_CONN] = "STALE_CONN",
		[IB_CM_REJ_INVALID_MTU] = "INVALID_MTU",
		[IB_CM_REJ_CONSUMER_DEFINED] = "CONSUMER_DEFINED",
		[IB_CM_REJ_VENDOR_OPTION_NOT_SUPPORTED] = "VENDOR_OPTION_NOT_SUPPORTED",
	};

	return look_up(names, reason);
}
EXPORT_SYMBOL_GPL(rdma_reject_msg);
