// SPDX-License-Identifier: GPL-2.0
/* Q counters: the sets in which QPs and RQs count their events. */
#include <string.h>

#include "../core/function.h"
#include "command.h"
#include "q_counter.h"

int cmd_alloc_q_counter(struct command *cmd)
{
	if (function_is_restricted(cmd->fn))
		return refuse(cmd, STATUS_BAD_OPCODE, 0x79c2e6, "the function has no Q counters");
	object_create(cmd, sizeof(struct q_counter));
	return 0;
}

int cmd_query_q_counter(struct command *cmd)
{
	struct q_counter *set = object_hold(cmd, OBJ_Q_COUNTER,
					    GET(query_q_counter_in, cmd->in, counter_set_id));

	if (!set || check_own_vport(cmd))
		return refusal(cmd);
	memcpy(cmd->out, set->counts, sizeof(set->counts));
	if (GET(query_q_counter_in, cmd->in, clear))
		memset(set->counts, 0, sizeof(set->counts));
	return 0;
}
