/* SPDX-License-Identifier: GPL-2.0 */
/* Shared receive queues (SRQ). */
#ifndef MLX5SIM_TRANSPORT_SRQ_H
#define MLX5SIM_TRANSPORT_SRQ_H

#include "../fw/queue.h"

struct command;
struct cq;

struct srq {
	struct queue queue;
	struct cq *cq; /* only an XRC SRQ has @cq, @xrcd and @user_index */
	u32 xrcd;
	u32 user_index;
	u32 pd;
	u16 head;
	u16 consumed;
	u16 limit;
	bool cyclic;
};

int cmd_create_rmp(struct command *cmd);
int cmd_modify_rmp(struct command *cmd);
int cmd_query_rmp(struct command *cmd);
int cmd_create_xrc_srq(struct command *cmd);
int cmd_arm_xrc_srq(struct command *cmd);
int cmd_query_xrc_srq(struct command *cmd);

#endif
