// SPDX-License-Identifier: GPL-2.0
/* What every command's handler can use. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "../base/ifc.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "command.h"

/* A guest can repeat a refused command for ever. */
#define MAX_LOGGED_REFUSALS 1000

int refuse(struct command *cmd, enum status status, u32 syndrome, const char *fmt, ...)
{
	const struct function *fn = cmd->fn;
	char reason[128];
	va_list args;

	memset(cmd->out, 0, cmd->out_len);
	SET(nop_out, cmd->out, status, status);
	SET(nop_out, cmd->out, syndrome, syndrome);

	if (fn->sim->stats.refused++ < MAX_LOGGED_REFUSALS) {
		va_start(args, fmt);
		vsnprintf(reason, sizeof(reason), fmt, args);
		va_end(args);
		log_line("%s: %s refused with syndrome %#x: %s", function_name(fn),
			 cmd->def ? cmd->def->name : "command", syndrome, reason);
	}
	return status;
}

int refusal(const struct command *cmd)
{
	return (int)GET(nop_out, cmd->out, status);
}

struct function *named_function(struct command *cmd, u64 id)
{
	struct function *fn = function_by_id(cmd->fn, id);

	if (!fn)
		refuse(cmd, STATUS_BAD_PARAMETER, 0x128d5a, "it manages no function %#lx", id);
	return fn;
}

/* Every vport command names its vport in the same two fields. */
struct function *named_vport(struct command *cmd)
{
	return named_function(cmd, GET(query_vport_state_in, cmd->in, vport_number));
}

int check_own_vport(struct command *cmd)
{
	if (GET(query_vport_state_in, cmd->in, vport_number))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xed19ce,
			      "it works only on the own vport");
	return 0;
}
