/* SPDX-License-Identifier: GPL-2.0 */
/* Shared receive queues. */
#ifndef _RDMA_IB_SRQ_H
#define _RDMA_IB_SRQ_H

#include <rdma/ib_object.h>
#include <uapi/rdma/ib_user_ioctl_verbs.h>

struct ib_cq;
struct ib_pd;
struct ib_srq_slots;
struct ib_xrcd;

/**
 * struct ib_srq_attr - a request for an SRQ
 * @type: the kernel can have only %IB_UVERBS_SRQT_BASIC, which is 0
 * @pd: its protection domain
 * @cq: only for an XRC SRQ
 * @xrcd: likewise
 * @max_wr: how many receive requests it must hold
 * @max_sge: how many buffers each may have
 */
struct ib_srq_attr {
	enum ib_uverbs_srq_type type;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_xrcd *xrcd;
	u32 max_wr;
	u32 max_sge;
};

/* The fields are those of &struct ib_srq_attr. The driver may have raised @max_wr. */
struct ib_srq {
	struct ib_object object;
	enum ib_uverbs_srq_type type;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_xrcd *xrcd;
	u32 number;
	u32 max_wr;
	u32 max_sge;

	/* private: */
	struct ib_srq_slots *slots; /* NULL for a process's SRQ */
};

struct ib_srq *ib_srq_create(const struct ib_caller *caller, const struct ib_srq_attr *attr);
int ib_srq_arm(struct ib_srq *srq, u32 limit);
int ib_srq_query_limit(struct ib_srq *srq, u32 *limit);

#endif
