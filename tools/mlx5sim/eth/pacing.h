/* SPDX-License-Identifier: GPL-2.0 */
/* Packet pacing. An SQ may name an entry of its function's table of rates, and keeps to that. */
#ifndef MLX5SIM_ETH_PACING_H
#define MLX5SIM_ETH_PACING_H

#include "../base/util.h"

struct command;
struct function;

/* Refuse the command unless its queue may have the rate at @index, where 0 is no limit. */
int check_rate_index(struct command *cmd, u16 index);

/* The time for which a queue with that rate must wait after it has sent so much */
u64 pacing_delay_ns(const struct function *fn, u16 index, u64 bytes);

int cmd_set_rate_limit(struct command *cmd);

#endif
