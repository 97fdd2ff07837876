// SPDX-License-Identifier: GPL-2.0
/* Shared receive queues. */
#include "command.h"
#include "queue.h"

int cmd_create_rmp(struct command *cmd)
{
	const u8 *wq = AT(create_rmp_in, cmd->in, ctx.wq);

	if (!object_hold(cmd, OBJ_PD, GET(wq, wq, pd)) ||
	    !wq_create(cmd, sizeof(struct queue), wq, MLX5_WQ_WQ_TYPE_WQ_LINKED_LIST))
		return refusal(cmd);
	return 0;
}
