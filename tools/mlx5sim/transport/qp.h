/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Queue pairs (QP).
 *
 * A QP is a requester, which turns its send WQEs into packets, and a responder, which carries
 * out its peer's requests. Each request packet has a packet sequence number (PSN). An RDMA
 * read takes one PSN for each packet of its response.
 */
#ifndef MLX5SIM_TRANSPORT_QP_H
#define MLX5SIM_TRANSPORT_QP_H

#include <sys/param.h>
#include <sys/queue.h>

#include "../fabric/port.h"
#include "../fw/limits.h"
#include "../fw/q_counter.h"
#include "../fw/ring.h"
#include "../fw/translate.h"
#include "dcqcn.h"
#include "packet.h"
#include "page_fault.h"
#include "route.h"
#include "scatter.h"

struct cq;
struct srq;
struct wqe;

/* This user index selects version 0 CQEs, which have the SRQ's number in that field. */
#define NO_USER_INDEX 0xffffff

/* Drivers make a QP of this type for themselves, to post UMRs on. */
#define QP_TYPE_UMR 0xc
#define QP_TYPE_DCI 0x5

#define AV_SIZE 48 /* of the address vector in a WQE */

#define QP_COUNT(qp, name) Q_COUNT(qp_counters(qp), name)

/* oldest_psn <= next_psn <= sent_psn <= unused_psn */
struct requester {
	STAILQ_HEAD(, wqe) wqes; /* fetched and not yet complete */
	struct wqe *current; /* the one that next_psn belongs to, or NULL for a new one */
	u16 fetched; /* in WQEBBs, as is @posted */
	u16 posted;
	u32 oldest_psn; /* the first that is not acknowledged */
	u32 next_psn;
	u32 awaited_psn; /* an answer is due for all before this */
	u32 sent_psn; /* the first that has never been sent */
	u32 unused_psn;
	u8 rd_atomics;
	u8 retries; /* this and the next three are cleared when a PSN is acknowledged */
	u8 early_retries; /* adaptive retransmissions */
	u8 rnr_retries;
	bool rewound;
	bool paused; /* after an RNR NAK */
	u32 umr_mkey; /* the index of the mkey that the latest UMR changed */
	u16 unfenced_wqebbs; /* posted before that UMR ran, and behind no fence so far */
	struct timer timer;
	struct page_fault fault;

	/* A DCI's */
	bool connected; /* to @target */
	bool announced;
	u8 target[AV_SIZE];
	u64 failed_streams; /* a bit for each */
};

/* A receive queue entry that the responder has taken. */
struct receive {
	bool held;
	u16 index;
	u32 srq; /* its number, or 0 */
	struct accessor accessor;
	struct scatter_list list;
	u8 bytes[BIT(LOG_MAX_RECEIVE_WQE)];
};

/* The response to an RDMA read or an atomic, while it waits or is being sent */
struct response {
	u32 psn;
	u32 msn;
	bool atomic;
	bool begun;
	bool repeated;
	u64 original;
	struct accessor accessor;
	struct sge sge;
};

struct responder {
	u32 expected_psn;
	u32 msn;
	bool established;
	bool nak_sent; /* for expected_psn, so later packets are dropped in silence */

	/* The message under way. */
	unsigned int operation; /* SEND, WRITE or 0 */
	u32 received;
	struct sge target; /* what is left of a write */
	struct receive receive;
	u16 consumed;
	struct page_fault fault;
	struct page_fault read_fault; /* of the first of @responses */

	/* Half are for duplicate requests. An ACK or NAK is deferred until all have been sent. */
	struct response responses[2 * MAX_RD_ATOMIC];
	u8 num_responses;
	u8 deferred_syndrome;
	struct timer ack_timer; /* pending while an ACK waits for the rest of a burst */

	/*
	 * The results of the latest atomics. A duplicate gets its answer from here, and does
	 * not run again.
	 */
	struct {
		u32 psn;
		u64 original;
	} atomics[MAX_RD_ATOMIC];
	u64 num_atomics;
};

struct qp {
	struct object object;
	u8 type;
	u8 state;
	enum service service;
	struct ring sq; /* @sq and @rq share @pages; an absent queue has none */
	struct ring rq;
	u64 *pages;
	u64 doorbell_record;
	u32 uar;
	u32 user_index;
	u32 xrcd;
	bool fre; /* fast registration is enabled */
	struct cq *send_cq;
	struct cq *receive_cq;
	struct srq *srq;

	/* The context as the driver's commands have left it, and the parts in constant use. */
	u8 context[IFC_BYTES(qpc)];
	struct accessor accessor;
	struct route route; /* less the source, which the address table gives */
	u8 address_index;
	u16 pkey_index;
	u8 affinity;
	u8 counter_set;
	u32 remote_qpn;
	u32 mtu;
	u64 connection; /* tells a DC connection from earlier ones */

	struct requester req;
	struct responder resp;
	struct dcqcn dcqcn;
	struct port_waiter waiter;
	struct port *hashed_port; /* its last packet's, if a hash chose that */
	bool looping; /* its last packet looped back to its own function */
	bool overran; /* one of its CQs overran, so it is about to fail */

	LIST_ENTRY(qp) poll_link;
	bool rq_polled; /* it is in the error state, and its RQ is polled for WQEs to flush */
};

static inline bool qp_is_reliable(const struct qp *qp)
{
	return qp->service == SERVICE_RC || qp->service == SERVICE_XRC || qp->service == SERVICE_DC;
}

static inline bool qp_is_for_mads(const struct qp *qp)
{
	return qp->type == MLX5_QPC_ST_QP0 || qp->type == MLX5_QPC_ST_QP1;
}

/* The longest message that a context's cs_req or cs_res lets travel in its CQE */
static inline u32 cqe_data_limit(u8 field)
{
	return MIN(field & 0xf, 2) * 32;
}

static inline void requester_start_at(struct requester *req, u32 psn)
{
	req->oldest_psn = psn;
	req->next_psn = psn;
	req->awaited_psn = psn;
	req->sent_psn = psn;
	req->unused_psn = psn;
}

/* A QP has no reference to its Q counter, and counts nothing once that is freed. */
static inline struct q_counter *qp_counters(const struct qp *qp)
{
	return object_find(qp->object.fn, OBJ_Q_COUNTER, qp->counter_set);
}

static inline u32 packets_for(const struct qp *qp, u64 len)
{
	return len ? (len + qp->mtu - 1) / qp->mtu : 1;
}

#endif
