// SPDX-License-Identifier: GPL-2.0
/*
 * Fetching, parsing and completing send WQEs. After the control segment come those that the
 * transport and the operation need, and then the data.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../base/ifc.h"
#include "../base/timer.h"
#include "../fw/q_counter.h"
#include "../fw/ring.h"
#include "../fw/roce.h"
#include "../pci/dma.h"
#include "../pci/held_view.h"
#include "address.h"
#include "notify.h"
#include "packet.h"
#include "qp.h"
#include "route.h"
#include "wqe.h"

#define USE_OWN_QKEY BIT(31)

/* The opcode modifier of a masked atomic gives its size. */
#define OPMOD_4_BYTES 8
#define OPMOD_8_BYTES 9

/* The address vector of a datagram, or of a DCI's WQE. A DC key takes the place of the Q_Key. */
enum {
	AV_QKEY = 0x00,
	AV_FLAGS = 0x08,
	AV_DEST_QP = 0x09,
	AV_RATE_PRIORITY = 0x0c,
	AV_PATH_BITS = 0x0d,
	AV_SOURCE_PORT = 0x0e,
	AV_LID = AV_SOURCE_PORT,
	AV_MAC = 0x14,
	AV_TRAFFIC_CLASS = 0x1a,
	AV_HOP_LIMIT = 0x1b,
	AV_INDEX_FLOW = 0x1c,
	AV_GID = 0x20,
};

#define AV_IS_EXTENDED 0x80 /* of AV_FLAGS */
#define AV_HAS_GRH BIT(30) /* of AV_INDEX_FLOW */

#define Q_FIELD(name)                                  \
	{                                              \
		IFC_BIT(query_q_counter_out, name), 32 \
	}

#define RELIABLE (BIT(SERVICE_RC) | BIT(SERVICE_XRC) | BIT(SERVICE_DC))
#define CONNECTED (RELIABLE | BIT(SERVICE_UC))

static const struct {
	u16 traits;
	u8 services;
} operations[] = {
	[OPCODE_SEND_INVAL] = { SEND | INVALIDATE, RELIABLE },
	[OPCODE_RDMA_WRITE] = { WRITE, CONNECTED },
	[OPCODE_RDMA_WRITE_IMM] = { WRITE | IMMEDIATE, CONNECTED },
	[OPCODE_SEND] = { SEND, CONNECTED | BIT(SERVICE_UD) },
	[OPCODE_SEND_IMM] = { SEND | IMMEDIATE, CONNECTED | BIT(SERVICE_UD) },
	[OPCODE_RDMA_READ] = { READ, RELIABLE },
	[OPCODE_ATOMIC_CS] = { COMPARE_SWAP, RELIABLE },
	[OPCODE_ATOMIC_FA] = { FETCH_ADD, RELIABLE },
	[OPCODE_ATOMIC_MASKED_CS] = { COMPARE_SWAP | MASKED, RELIABLE },
	[OPCODE_ATOMIC_MASKED_FA] = { FETCH_ADD | MASKED, RELIABLE },
};

/* Returns 0 for a size that the card lacks. */
static u32 atomic_size(const struct wqe *wqe)
{
	u8 opmod = wqe->bytes[CTRL_OPMOD];

	if (!(wqe->traits & MASKED) || opmod == OPMOD_8_BYTES)
		return ATOMIC_SIZE;
	return opmod == OPMOD_4_BYTES ? 4 : 0;
}

/* Returns where the next segment starts, or NULL if the WQE is malformed. */
static const u8 *parse_operands(struct wqe *wqe, const u8 *at)
{
	size_t count = wqe->traits & MASKED && wqe->traits & COMPARE_SWAP ? 4 : 2;
	size_t size = atomic_size(wqe), all = roundup(count * size, SEGMENT_SIZE);

	if (!size || all > (size_t)(wqe->bytes + wqe->size - at))
		return NULL;
	for (size_t i = 0; i < count; i++)
		wqe->operands[i] = load_be(at + i * size, size);
	return at + all;
}

static enum syndrome parse_data(const struct qp *qp, struct wqe *wqe, const u8 *at)
{
	u32 left = wqe->bytes + wqe->size - at, skip = 0;
	u32 first = left ? load_be(at, 4) : 0;
	u64 limit = qp->service == SERVICE_UD ? qp->mtu : BIT(GET(qpc, qp->context, log_msg_max));

	if (first & INLINE_DATA) {
		wqe->inline_data = at + 4;
		wqe->inline_len = first & ~INLINE_DATA;
		if (wqe->traits & RD_ATOMIC || wqe->inline_len > left - 4)
			return SYNDROME_LOCAL_QP_OP;
		skip = roundup(4 + wqe->inline_len, SEGMENT_SIZE);
	}
	wqe->data = scatter_list_from(at + skip, (left - skip) / SEGMENT_SIZE);
	wqe->len = wqe->inline_len + wqe->data.len;
	if (wqe->len > limit || (wqe->traits & ATOMIC && wqe->len != atomic_size(wqe)))
		return SYNDROME_LOCAL_LENGTH;
	wqe->remote.len = wqe->len;
	return SYNDROME_NONE;
}

static u8 address_vector_size(const struct qp *qp, const struct wqe *wqe)
{
	bool is_compact = qp->object.fn->port->is_ib && wqe->size > SEGMENT_SIZE &&
			  !(wqe->bytes[SEGMENT_SIZE + AV_FLAGS] & AV_IS_EXTENDED);

	return is_compact ? SEGMENT_SIZE : AV_SIZE;
}

static enum syndrome parse(const struct qp *qp, struct wqe *wqe)
{
	const u8 *at = wqe->bytes + SEGMENT_SIZE;
	bool has_av = qp->service == SERVICE_UD || qp->service == SERVICE_DC;
	bool xrc = qp->service == SERVICE_XRC, remote;

	if (wqe->fence > FENCE_SMALL_AND_READS)
		return SYNDROME_LOCAL_QP_OP;
	if (wqe->opcode == OPCODE_NOP || (wqe->opcode == OPCODE_UMR && qp->service != SERVICE_UD))
		return SYNDROME_NONE;
	if (wqe->opcode >= ARRAY_SIZE(operations) || qp->type == QP_TYPE_UMR ||
	    !(operations[wqe->opcode].services & BIT(qp->service)))
		return SYNDROME_LOCAL_QP_OP;

	wqe->traits = operations[wqe->opcode].traits;
	remote = wqe->traits & (WRITE | RD_ATOMIC);
	if (has_av)
		wqe->address_vector_size = address_vector_size(qp, wqe);
	if (wqe->size < SEGMENT_SIZE * (1U + xrc + remote) + wqe->address_vector_size)
		return SYNDROME_LOCAL_QP_OP;

	if (has_av) {
		wqe->address_vector = at;
		at += wqe->address_vector_size;
	} else if (xrc) {
		wqe->srq = load_be(at + 1, 3);
		at += SEGMENT_SIZE;
	}
	if (remote) {
		wqe->remote.addr = load_be(at, 8);
		wqe->remote.key = load_be(at + 8, 4);
		at += SEGMENT_SIZE;
	}
	if (wqe->traits & ATOMIC)
		at = parse_operands(wqe, at);
	return at ? parse_data(qp, wqe, at) : SYNDROME_LOCAL_QP_OP;
}

/*
 * On a card, a WQE with no fence may start before an earlier UMR has taken effect. The model
 * makes it lose that race every time: it fails if it needs the UMR's mkey.
 */
static enum syndrome check_umr_fence(struct requester *req, const struct wqe *wqe, u32 wqebbs)
{
	if (wqe->fence != FENCE_NONE)
		req->unfenced_wqebbs = 0;
	if (!req->unfenced_wqebbs)
		return SYNDROME_NONE;

	req->unfenced_wqebbs -= MIN(wqebbs, req->unfenced_wqebbs);
	if (wqe->opcode == OPCODE_UMR && mkey_index(wqe->immediate) == req->umr_mkey)
		return SYNDROME_MW_BIND;
	if (scatter_uses_mkey(&wqe->data, req->umr_mkey))
		return SYNDROME_LOCAL_PROT;
	return SYNDROME_NONE;
}

bool sq_read_posted(struct qp *qp)
{
	struct requester *req = &qp->req;
	const struct wqe *oldest = STAILQ_FIRST(&req->wqes);
	u16 start = oldest ? oldest->index : req->fetched;
	u8 counter[4];
	u16 posted;

	if (!qp->sq.pages || !dma_read(qp->object.fn, qp->doorbell_record + SEND_COUNTER_OFFSET,
				       counter, sizeof(counter)))
		return false;
	posted = load_be(counter, 4);
	if ((u16)(posted - start) > BIT(qp->sq.log_size) ||
	    (u16)(posted - start) < (u16)(req->fetched - start))
		return false;
	req->posted = posted;
	return true;
}

struct wqe *wqe_fetch(struct qp *qp)
{
	struct requester *req = &qp->req;
	u16 available = req->posted - req->fetched;
	u8 control[SEGMENT_SIZE] = {};
	u32 segments, wqebbs;
	struct wqe *wqe;

	if (!available)
		return NULL;
	ring_read(qp->object.fn, &qp->sq, req->fetched, control, sizeof(control));
	segments = control[CTRL_DS] & CTRL_DS_MASK;
	wqebbs = howmany(segments, SEGMENTS_PER_WQEBB);

	wqe = zalloc(sizeof(*wqe) + (size_t)segments * SEGMENT_SIZE);
	wqe->size = segments * SEGMENT_SIZE;
	wqe->index = req->fetched;
	wqe->opcode = control[CTRL_OPCODE];
	wqe->signalled = control[CTRL_FM_CE_SE] & CTRL_CQ_UPDATE;
	wqe->solicited = control[CTRL_FM_CE_SE] & CTRL_SOLICITED;
	wqe->fence = control[CTRL_FM_CE_SE] >> FENCE_SHIFT;
	wqe->stream = load_be(control + CTRL_STREAM, 2) %
		      BIT(GET(qpc, qp->context, log_num_dci_stream_channels));
	wqe->immediate = load_be(control + CTRL_IMM, 4);

	if (!wqebbs || wqebbs > available || load_be(control + CTRL_WQE_INDEX, 2) != wqe->index ||
	    load_be(control + CTRL_QPN, 3) != qp->object.id ||
	    !ring_read(qp->object.fn, &qp->sq, wqe->index, wqe->bytes, wqe->size))
		wqe->syndrome = SYNDROME_LOCAL_QP_OP;
	else
		wqe->syndrome = parse(qp, wqe) ?: check_umr_fence(req, wqe, wqebbs);

	req->fetched += MIN(MAX(wqebbs, 1), available);
	STAILQ_INSERT_TAIL(&req->wqes, wqe, link);
	return wqe;
}

u8 wqe_address_index(const struct wqe *wqe)
{
	return wqe->address_vector_size < AV_SIZE ?
		       0 :
		       load_be(wqe->address_vector + AV_INDEX_FLOW, 4) >> 20;
}

/* The number that a datagram names as its source */
static u32 source_qpn(const struct qp *qp)
{
	if (qp_is_for_mads(qp))
		return qp->type == MLX5_QPC_ST_QP1 ? GSI_QPN : SMI_QPN;
	return GET(qpc, qp->context, deth_sqpn) ?: qp->object.id;
}

bool wqe_route(const struct qp *qp, const struct wqe *wqe, struct route *route,
	       struct roce_packet *pkt)
{
	u8 av[AV_SIZE] = {};
	u32 index_flow;

	memcpy(av, wqe->address_vector, wqe->address_vector_size);
	index_flow = load_be(av + AV_INDEX_FLOW, 4);
	*route = (struct route){
		.priority = av[AV_RATE_PRIORITY] >> 1 & 7,
		.traffic_class = av[AV_TRAFFIC_CLASS],
		.hop_limit = av[AV_HOP_LIMIT],
		.source_port = load_be(av + AV_SOURCE_PORT, 2) | ROCE_FIRST_SOURCE_PORT,
		.flow_label = index_flow & 0xfffff,
	};
	memcpy(route->dmac, av + AV_MAC, ETH_ALEN);
	memcpy(route->dgid, av + AV_GID, GID_SIZE);
	if (qp->object.fn->port->is_ib)
		route_use_lids(route, load_be(av + AV_LID, 2), av[AV_PATH_BITS],
			       av[AV_RATE_PRIORITY] % SERVICE_LEVELS, index_flow & AV_HAS_GRH);

	pkt->dest_qp = load_be(av + AV_DEST_QP, 3);
	pkt->source_qp = source_qpn(qp);
	pkt->qkey = load_be(av + AV_QKEY, 4);
	if (pkt->qkey & USE_OWN_QKEY)
		pkt->qkey = GET(qpc, qp->context, q_key);
	return address_fill_source(qp->object.fn, wqe_address_index(wqe), route);
}

static void count_error(struct qp *qp, enum syndrome syndrome)
{
	static const struct bits counters[] = {
		[SYNDROME_LOCAL_LENGTH] = Q_FIELD(req_local_length_error),
		[SYNDROME_LOCAL_QP_OP] = Q_FIELD(local_operation_error),
		[SYNDROME_LOCAL_PROT] = Q_FIELD(req_local_protection),
		[SYNDROME_WR_FLUSH] = Q_FIELD(req_cqe_flush_error),
		[SYNDROME_MW_BIND] = Q_FIELD(req_mw_binding),
		[SYNDROME_BAD_RESP] = Q_FIELD(req_bad_response),
		[SYNDROME_REMOTE_INVAL_REQ] = Q_FIELD(req_remote_invalid_request),
		[SYNDROME_REMOTE_ACCESS] = Q_FIELD(req_remote_access_errors),
		[SYNDROME_REMOTE_OP] = Q_FIELD(req_remote_operation_errors),
		[SYNDROME_TRANSPORT_RETRY_EXC] = Q_FIELD(req_transport_retries_exceeded),
		[SYNDROME_RNR_RETRY_EXC] = Q_FIELD(req_rnr_retries_exceeded),
	};

	q_count(qp_counters(qp), counters[syndrome]);
	QP_COUNT(qp, req_cqe_error);
}

void wqe_complete(struct qp *qp, enum syndrome syndrome)
{
	struct requester *req = &qp->req;
	struct wqe *wqe = STAILQ_FIRST(&req->wqes);
	u8 cqe[CQE_SIZE] = {
		[CQE_SYNDROME] = syndrome,
		[CQE_WQE_OPCODE] = wqe->opcode,
		[CQE_OP_OWN] = syndrome ? CQE_REQ_ERR : CQE_REQ,
	};

	if (syndrome) {
		views_copy_all();
		count_error(qp, syndrome);
	}
	if (syndrome || wqe->signalled) {
		store_be(cqe + CQE_USER_INDEX, 4,
			 qp->user_index == NO_USER_INDEX ? 0 : qp->user_index);
		store_be(cqe + CQE_BYTE_COUNT, 4, wqe->len);
		store_be(cqe + CQE_WQE_COUNTER, 2, wqe->index);
		if (wqe->answer_in_cqe && !syndrome)
			cq_put_data(qp->send_cq, cqe, wqe->answer, wqe->data.len,
				    cqe_data_limit(GET(qpc, qp->context, cs_req)));
		qp_post_cqe(qp, qp->send_cq, cqe);
	}

	if (wqe->started && wqe->traits & RD_ATOMIC)
		req->rd_atomics--;
	if (req->current == wqe)
		req->current = STAILQ_NEXT(wqe, link);
	STAILQ_REMOVE_HEAD(&req->wqes, link);
	free(wqe);
}

void sq_flush(struct qp *qp)
{
	timer_stop(&qp->req.timer);
	while (!STAILQ_EMPTY(&qp->req.wqes) || wqe_fetch(qp))
		wqe_complete(qp, SYNDROME_WR_FLUSH);
}
