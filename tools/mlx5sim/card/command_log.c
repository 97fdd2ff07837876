// SPDX-License-Identifier: GPL-2.0
#include "../base/ifc.h"
#include "../base/layout.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../fw/command.h"
#include "../fw/reg.h"
#include "command_log.h"

/* Two commands are only a wrapping, for a register or for a group of capabilities. */
static void print_input(FILE *log, const struct command *cmd)
{
	size_t head = cmd->in_len;
	const char *inner = NULL;

	if (cmd->def->opcode == MLX5_CMD_OP_ACCESS_REG && head >= cmd->def->in_len) {
		const struct reg_def *reg =
			register_by_id(GET(access_register_in, cmd->in, register_id));

		if (reg) {
			fprintf(log, ":%s", reg->name);
			inner = reg->layout;
			head = cmd->def->in_len;
		}
	} else if (cmd->def->opcode == MLX5_CMD_OP_SET_HCA_CAP && head >= cmd->def->in_len) {
		inner = cmd->op_mod ? NULL : "cmd_hca_cap";
		head = IFC_BIT(set_hca_cap_in, capability) / 8;
	}

	layout_print(log, cmd->def->layout, "", cmd->in, head);
	if (inner)
		layout_print(log, inner, "", cmd->in + head, cmd->in_len - head);
}

void command_log_add(const struct command *cmd)
{
	FILE *log = cmd->fn->sim->command_log;

	if (!log)
		return;
	fprintf(log, "%s ", function_name(cmd->fn));
	if (cmd->def) {
		fputs(cmd->def->name, log);
		print_input(log, cmd);
	} else {
		fprintf(log, "%#lx", GET(nop_in, cmd->in, opcode));
	}
	if (refusal(cmd))
		fprintf(log, " -> status=%#x syndrome=%#lx", refusal(cmd),
			GET(nop_out, cmd->out, syndrome));
	fputc('\n', log);
}
