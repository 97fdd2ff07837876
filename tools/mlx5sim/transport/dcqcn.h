/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Congestion control for connections, by DCQCN (Zhu et al., SIGCOMM 2015). A receiver answers a
 * packet that a switch has marked with a congestion notification packet (CNP). The sender cuts
 * its rate for each, and raises it again in stages while none comes.
 */
#ifndef MLX5SIM_TRANSPORT_DCQCN_H
#define MLX5SIM_TRANSPORT_DCQCN_H

#include "../base/util.h"

struct function;
struct qp;
struct route;

struct dcqcn {
	u64 notified_at; /* when the QP last sent a CNP */
	u64 unpaid; /* bytes sent that dcqcn_pace() has yet to wait for */

	u32 mbps; /* 0 while the QP sends as fast as it can; the rest then means nothing */
	u32 target_mbps;
	u32 alpha; /* how much of the traffic is marked, in 1024ths */
	u64 alpha_at;
	u64 cut_at;

	/* Since the last cut */
	u32 time_stages;
	u32 byte_stages;
	u64 stage_at;
	u64 stage_bytes;
};

/* A packet has come by @route. */
void dcqcn_notify(struct qp *qp, const struct route *route);

/* A CNP has come for @qp, which is NULL if @fn has no such connection. */
void dcqcn_react(struct function *fn, struct qp *qp);

/* The QP has had a turn at sending. Hold it back for as long as its rate demands. */
void dcqcn_pace(struct qp *qp);

#endif
