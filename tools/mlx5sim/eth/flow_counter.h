/* SPDX-License-Identifier: GPL-2.0 */
/* Counters of the frames that flow table entries take. */
#ifndef MLX5SIM_ETH_FLOW_COUNTER_H
#define MLX5SIM_ETH_FLOW_COUNTER_H

#include "../fw/object.h"

struct command;

struct flow_counter {
	struct object object;
	u64 packets;
	u64 octets;
};

/* @counter may be NULL. */
static inline void flow_count(struct flow_counter *counter, size_t len)
{
	if (!counter)
		return;
	counter->packets++;
	counter->octets += len;
}

int cmd_alloc_flow_counter(struct command *cmd);
int cmd_query_flow_counter(struct command *cmd);

#endif
