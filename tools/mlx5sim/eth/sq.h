/* SPDX-License-Identifier: GPL-2.0 */
/* Ethernet send queues (SQ). */
#ifndef MLX5SIM_ETH_SQ_H
#define MLX5SIM_ETH_SQ_H

#include "../base/util.h"

struct command;
struct function;

/* Returns false if @value names no SQ of that UAR, or the doorbell record is impossible. */
bool sq_doorbell(struct function *fn, u32 uar, u64 value, const u8 *copy);

/* Stall or restart all of @fn's SQs, for the stall-sq fault. */
void sq_stall_all(struct function *fn, bool stalled);

int cmd_create_sq(struct command *cmd);
int cmd_modify_sq(struct command *cmd);
int cmd_query_sq(struct command *cmd);

#endif
