/* SPDX-License-Identifier: GPL-2.0 */
/* The objects of the verbs, as ib_core, ib_uverbs and drivers all see them. */
#ifndef _RDMA_IB_OBJECTS_H
#define _RDMA_IB_OBJECTS_H

#include <linux/atomic.h>
#include <rdma/ib_device.h>
#include <rdma/ib_resource.h>
#include <uapi/rdma/ib_user_ioctl_verbs.h>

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

/**
 * struct ib_object - the first member of every object
 * @res: for "rdma res"
 * @users: its children, and calls that are using it
 */
struct ib_object {
	struct ib_resource res;
	atomic_t users;
};

struct ib_pd {
	struct ib_object object;
};

/* @entries is read with READ_ONCE(), since a resize changes it. */
struct ib_cq {
	struct ib_object object;
	u32 entries;
};

struct ib_mr {
	struct ib_object object;
	struct ib_pd *pd;
	u64 iova;
	u64 length;
	u32 key;
};

/* Only an XRC SRQ has a @cq. */
struct ib_srq {
	struct ib_object object;
	enum ib_uverbs_srq_type type;
	struct ib_pd *pd;
	struct ib_cq *cq;
};

/* What the card knows of a QP and the core cannot. @port is 0 until one is set. */
struct ib_qp_status {
	enum ib_qp_state state;
	u32 port;
	u32 dest_number;
	u32 send_psn;
	u32 recv_psn;
	u8 path_mig_state;
};

/* An XRC target has no @pd. @srq may be NULL. @query sleeps. */
struct ib_qp {
	struct ib_object object;
	enum ib_uverbs_qp_type type;
	u32 number;
	struct ib_pd *pd;
	struct ib_srq *srq;
	int (*query)(struct ib_qp *qp, struct ib_qp_status *status);
};

#endif
