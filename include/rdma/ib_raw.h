/* SPDX-License-Identifier: GPL-2.0 */
/* The objects that receive raw Ethernet: work queues, indirection tables, and flows. */
#ifndef _RDMA_IB_RAW_H
#define _RDMA_IB_RAW_H

#include <rdma/ib_qp.h>
#include <uapi/rdma/ib_user_verbs.h>

/* A request for a work queue. The provider library decides its size. */
struct ib_wq_attr {
	struct ib_pd *pd;
	struct ib_cq *cq;
	u32 flags;
};

/* A change: the IB_WQ_* bits of @mask say which fields count, and @flags_mask which flags. */
struct ib_wq_change {
	u32 mask;
	enum ib_wq_state state;
	enum ib_wq_state cur_state;
	u32 flags;
	u32 flags_mask;
};

/* @flags are of &enum ib_uverbs_wq_flags. @lock protects them and @state. */
struct ib_wq {
	struct ib_object object;
	struct ib_pd *pd;
	struct ib_cq *cq;
	u32 number;
	u32 max_wr;
	u32 max_sge;
	struct mutex lock; /* serialises changes */
	u32 flags;
	enum ib_wq_state state;
};

/* What a QP with receive side scaling hashes over. @size is a power of two. */
struct ib_ind_table {
	struct ib_object object;
	u32 number;
	u32 size;
	struct ib_wq **wqs;
};

/* They count the frames and the bytes of flows. The provider library says which go where. */
struct ib_flow_counters {
	struct ib_object object;
};

/* @qp is NULL in a flow that one of the driver's own methods has made. */
struct ib_flow {
	struct ib_object object;
	struct ib_qp *qp;
};

/* A rule has at most one of @ipv4 and @ipv6, and what it lacks has a mask of zeros. */
struct ib_flow_headers {
	struct ib_uverbs_flow_eth_filter eth;
	struct ib_uverbs_flow_ipv4_filter ipv4;
	struct ib_uverbs_flow_ipv6_filter ipv6;
	struct ib_uverbs_flow_tcp_udp_filter ports;
};

/**
 * struct ib_flow_rule - which frames a flow takes, and what it does with them
 * @qp: the raw QP that gets them
 * @counters: optional
 * @port: where they arrive
 * @type: only %IB_FLOW_NORMAL has @value and @mask
 * @priority: lower numbers come first
 * @dont_trap: later rules also see the frames
 * @drop: they go nowhere
 * @tag: appears in their completions
 * @ether_type: of the rule's IP header, or 0
 * @protocol: of the rule's ports, or 0
 * @value: what the headers must be
 * @mask: and which bits of them count
 */
struct ib_flow_rule {
	struct ib_qp *qp;
	struct ib_flow_counters *counters;
	u32 port;
	enum ib_flow_type type;
	u16 priority;
	bool dont_trap;
	bool drop;
	u32 tag;
	u16 ether_type;
	u8 protocol;
	struct ib_flow_headers value;
	struct ib_flow_headers mask;
};

struct ib_wq *ib_wq_create(const struct ib_caller *caller, const struct ib_wq_attr *attr);
int ib_wq_modify(struct ib_wq *wq, const struct ib_wq_change *change);
struct ib_ind_table *ib_ind_table_create(const struct ib_caller *caller, struct ib_wq *const *wqs,
					 u32 size);
struct ib_flow *ib_flow_create(const struct ib_caller *caller, const struct ib_flow_rule *rule);
struct ib_flow_counters *ib_flow_counters_create(const struct ib_caller *caller);
int ib_flow_counters_read(struct ib_flow_counters *counters, u64 *values, u32 count);

#endif
