// SPDX-License-Identifier: GPL-2.0
#include "../base/ifc.h"
#include "../fw/command.h"
#include "flow_counter.h"

int cmd_alloc_flow_counter(struct command *cmd)
{
	if (GET(alloc_flow_counter_in, cmd->in, flow_counter_bulk) ||
	    GET(alloc_flow_counter_in, cmd->in, flow_counter_bulk_log_size))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x47b1d3, "counters come one at a time");
	object_create(cmd, sizeof(struct flow_counter));
	return 0;
}

/* A range of ids may have gaps, which read as 0. A user context must own all of it. */
int cmd_query_flow_counter(struct command *cmd)
{
	u64 first = GET(query_flow_counter_in, cmd->in, flow_counter_id);
	u64 count = GET(query_flow_counter_in, cmd->in, num_of_counters) ?: 1;
	u8 *answer = cmd->out + IFC_BYTES(query_flow_counter_out);

	if (GET(query_flow_counter_in, cmd->in, clear))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xc4702a, "a counter cannot be cleared");
	if (cmd->out_len < IFC_BYTES(query_flow_counter_out) + count * IFC_BYTES(traffic_counter))
		return refuse(cmd, STATUS_BAD_OUTPUT_LENGTH, 0x2e95b6, "the counters have no room");

	for (u64 i = 0; i < count; i++, answer += IFC_BYTES(traffic_counter)) {
		const struct flow_counter *counter = object_find(cmd->fn, OBJ_FLOW_COUNTER,
								 first + i);

		if (uid_is_user(cmd->uid) && !object_hold(cmd, OBJ_FLOW_COUNTER, first + i))
			return refusal(cmd);
		SET(traffic_counter, answer, packets, counter ? counter->packets : 0);
		SET(traffic_counter, answer, octets, counter ? counter->octets : 0);
	}
	return 0;
}
