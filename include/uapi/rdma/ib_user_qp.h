/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* Numbers of the verbs that reach userspace, but that Linux 6.12's uapi headers lack. */
#ifndef _UAPI_RDMA_IB_USER_QP_H
#define _UAPI_RDMA_IB_USER_QP_H

enum ib_qp_state {
	IB_QPS_RESET,
	IB_QPS_INIT,
	IB_QPS_RTR,
	IB_QPS_RTS,
	IB_QPS_SQD,
	IB_QPS_SQE,
	IB_QPS_ERR,
	IB_QPS_COUNT
};

/* The bits of MODIFY_QP's attr_mask */
#define IB_QP_STATE 0x000001
#define IB_QP_CUR_STATE 0x000002
#define IB_QP_ACCESS_FLAGS 0x000008
#define IB_QP_PKEY_INDEX 0x000010
#define IB_QP_PORT 0x000020
#define IB_QP_QKEY 0x000040
#define IB_QP_AV 0x000080
#define IB_QP_PATH_MTU 0x000100
#define IB_QP_TIMEOUT 0x000200
#define IB_QP_RETRY_CNT 0x000400
#define IB_QP_RNR_RETRY 0x000800
#define IB_QP_RQ_PSN 0x001000
#define IB_QP_MAX_QP_RD_ATOMIC 0x002000
#define IB_QP_ALT_PATH 0x004000
#define IB_QP_MIN_RNR_TIMER 0x008000
#define IB_QP_SQ_PSN 0x010000
#define IB_QP_MAX_DEST_RD_ATOMIC 0x020000
#define IB_QP_PATH_MIG_STATE 0x040000
#define IB_QP_DEST_QPN 0x100000
#define IB_QP_BASIC_ATTRS 0x1fffff
#define IB_QP_RATE_LIMIT 0x2000000

#define IB_MIG_MIGRATED 0
#define IB_RATE_LAST 23
#define IB_QKEY_CONTROLLED 0x80000000
#define IB_ATOMIC_HCA 1

/* The bits of MODIFY_SRQ's, MODIFY_CQ's and REREG_MR's masks */
#define IB_SRQ_MAX_WR 0x1
#define IB_SRQ_LIMIT 0x2
#define IB_CQ_MODERATE 0x1
#define IB_REREG_TRANSLATION 0x1
#define IB_REREG_PD 0x2
#define IB_REREG_ACCESS 0x4

enum ib_wq_state {
	IB_WQS_RESET,
	IB_WQS_RDY,
	IB_WQS_ERR,
};

/* The bits of MODIFY_WQ's mask */
#define IB_WQ_STATE 0x1
#define IB_WQ_CUR_STATE 0x2
#define IB_WQ_FLAGS 0x4

enum ib_flow_type {
	IB_FLOW_NORMAL,
	IB_FLOW_ALL_DEFAULT,
	IB_FLOW_MC_DEFAULT,
	IB_FLOW_SNIFFER,
};

#define IB_FLOW_DONT_TRAP 0x2
#define IB_FLOW_EGRESS 0x4

#define IB_FLOW_SPEC_ETH 0x20
#define IB_FLOW_SPEC_IPV4 0x30
#define IB_FLOW_SPEC_IPV6 0x31
#define IB_FLOW_SPEC_TCP 0x40
#define IB_FLOW_SPEC_UDP 0x41
#define IB_FLOW_SPEC_TAG 0x1000
#define IB_FLOW_SPEC_DROP 0x1001
#define IB_FLOW_SPEC_COUNT 0x1003

/* On-demand paging: what a device has, and the operations of a transport that may fault */
#define IB_ODP_EXPLICIT 0x1
#define IB_ODP_IMPLICIT 0x2
#define IB_ODP_SEND 0x01
#define IB_ODP_RECV 0x02
#define IB_ODP_WRITE 0x04
#define IB_ODP_READ 0x08
#define IB_ODP_ATOMIC 0x10
#define IB_ODP_SRQ_RECV 0x20

enum ib_mw_type {
	IB_MW_TYPE_1 = 1,
	IB_MW_TYPE_2 = 2,
};

#endif
