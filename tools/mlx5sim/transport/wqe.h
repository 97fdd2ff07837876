/* SPDX-License-Identifier: GPL-2.0 */
/* A QP's send queue and its work queue entries (WQE). */
#ifndef MLX5SIM_TRANSPORT_WQE_H
#define MLX5SIM_TRANSPORT_WQE_H

#include <sys/queue.h>

#include "../fw/cq.h"
#include "../fw/translate.h"
#include "../fw/wqe.h"
#include "scatter.h"

struct qp;
struct roce_packet;
struct route;

/* A send queue entry, copied out of guest memory so that it cannot change under us. */
struct wqe {
	STAILQ_ENTRY(wqe) link;
	u16 index;
	u8 opcode;
	bool signalled;
	bool solicited;
	enum fence fence;
	enum syndrome syndrome; /* how it will complete */
	unsigned int traits; /* of its last packet, less FIRST and LAST; 0 if it sends none */
	u32 immediate;
	u32 srq;
	u8 stream;
	struct sge remote;
	u64 operands[4]; /* of an atomic: swap or add, compare, and the masks of those */
	const u8 *address_vector;
	u8 address_vector_size; /* a compact one ends after the LID */
	u64 len; /* of the message, which is the inline data and then @data */
	const u8 *inline_data;
	u32 inline_len;
	struct scatter_list data;

	bool started;
	u32 first_psn;
	u32 packets;

	bool answer_in_cqe; /* the data of a short read or an atomic is in @answer */
	u8 answer[CQE_SIZE];

	u32 size;
	u8 bytes[];
};

/* Fetching returns NULL if nothing is posted. Completing frees the oldest. */
struct wqe *wqe_fetch(struct qp *qp);
bool wqe_route(const struct qp *qp, const struct wqe *wqe, struct route *route,
	       struct roce_packet *pkt);
u8 wqe_address_index(const struct wqe *wqe);
void wqe_complete(struct qp *qp, enum syndrome syndrome);
/* Read the doorbell record. Returns false if its counter is impossible. */
bool sq_read_posted(struct qp *qp);
void sq_flush(struct qp *qp);

#endif
