/* SPDX-License-Identifier: GPL-2.0 */
/* Ethernet receive queues. */
#ifndef MLX5SIM_ETH_RQ_H
#define MLX5SIM_ETH_RQ_H

#include "../fw/cq.h"
#include "../fw/mkey.h"
#include "eth.h"

#define MAX_LOG_RQ_STRIDE 9

struct rq {
	struct queue queue;
	struct accessor accessor;
	struct cq *cq;
	struct q_counter *counters;
	u64 doorbell_record;
	u32 user_index;
	u16 consumed;
	u8 state;
	bool strip_vlan;
	bool scatter_fcs;
	bool has_signature;
	bool flush_in_error;

	STAILQ_HEAD(, held_frame) held;
	bool delay_drop;
	struct timer poll;
	u64 last_progress;
};

/* scatter.c. Delivering returns false, having done nothing, if there is no buffer. */
bool rq_deliver(struct rq *rq, const struct arrival *arrival);
void rq_fail(struct rq *rq);

/* delay_drop.c. Holding returns false if the frame is to be dropped. */
bool rq_hold(struct rq *rq, const struct arrival *arrival);
void rq_release_held(struct rq *rq);
void rq_drop_held(struct rq *rq);

#endif
