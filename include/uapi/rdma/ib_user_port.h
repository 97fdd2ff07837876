/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* Numbers that upstream keeps in an internal header although they reach userspace */
#ifndef _UAPI_RDMA_IB_USER_PORT_H
#define _UAPI_RDMA_IB_USER_PORT_H

enum ib_event_type {
	IB_EVENT_CQ_ERR = 0,
	IB_EVENT_QP_FATAL = 1,
	IB_EVENT_QP_REQ_ERR = 2,
	IB_EVENT_QP_ACCESS_ERR = 3,
	IB_EVENT_COMM_EST = 4,
	IB_EVENT_SQ_DRAINED = 5,
	IB_EVENT_PATH_MIG = 6,
	IB_EVENT_PATH_MIG_ERR = 7,
	IB_EVENT_DEVICE_FATAL = 8,
	IB_EVENT_PORT_ACTIVE = 9,
	IB_EVENT_PORT_ERR = 10,
	IB_EVENT_LID_CHANGE = 11,
	IB_EVENT_PKEY_CHANGE = 12,
	IB_EVENT_SRQ_ERR = 14,
	IB_EVENT_SRQ_LIMIT_REACHED = 15,
	IB_EVENT_QP_LAST_WQE_REACHED = 16,
	IB_EVENT_CLIENT_REREGISTER = 17,
	IB_EVENT_GID_CHANGE = 18,
	IB_EVENT_WQ_FATAL = 19,
	IB_EVENT_DEVICE_SPEED_CHANGE = 20,
};

enum {
	IB_NODE_CA = 1,
	IB_LINK_LAYER_INFINIBAND = 1,
	IB_LINK_LAYER_ETHERNET = 2,
};

enum ib_port_state {
	IB_PORT_DOWN = 1,
	IB_PORT_INIT = 2,
	IB_PORT_ARMED = 3,
	IB_PORT_ACTIVE = 4,
};

enum ib_port_phys_state {
	IB_PORT_PHYS_DISABLED = 3,
	IB_PORT_PHYS_LINK_UP = 5,
};

/* A path MTU is 128 << n bytes. */
enum ib_mtu {
	IB_MTU_NONE = 0,
	IB_MTU_256 = 1,
	IB_MTU_4096 = 5,
};

#endif
