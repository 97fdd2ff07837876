/* SPDX-License-Identifier: GPL-2.0 */
/* Ethernet receive queues (RQ). */
#ifndef MLX5SIM_ETH_RQ_H
#define MLX5SIM_ETH_RQ_H

#include <sys/queue.h>

#include "../base/timer.h"
#include "../fw/queue.h"
#include "../fw/translate.h"
#include "packet.h"
#include "rss.h"

struct command;
struct cq;
struct q_counter;

#define MAX_LOG_RQ_STRIDE 9

/* An SQ whose frames loop back to its own function */
struct sender {
	const struct object *domain;
	u64 serial; /* how many SQs the function had made before it */
};

/* A frame on its way to the receive queues. */
struct arrival {
	struct packet packet;
	u32 flow_tag;
	struct hash hash;
	const struct sender *sender; /* NULL unless it loops back */
};

struct rq {
	struct queue queue;
	struct accessor accessor;
	struct cq *cq;
	struct q_counter *counters;
	u32 user_index;
	u16 consumed;
	u8 state;

	/* In a striding RQ, frames share a WQE's buffer, and each takes whole strides. */
	u32 num_strides; /* 0 in any other */
	u32 used_strides; /* of the current WQE */
	u8 log_stride_size;
	u8 shift; /* of a frame from the start of its stride */

	bool strip_vlan;
	bool scatter_fcs;
	bool has_signature;
	bool flush_in_error;

	STAILQ_HEAD(, held_frame) held;
	bool delay_drop;
	struct timer poll;
	u64 last_progress;
};

void rq_receive(struct rq *rq, const struct arrival *arrival);

int cmd_create_rq(struct command *cmd);
int cmd_modify_rq(struct command *cmd);
int cmd_query_rq(struct command *cmd);

#endif
