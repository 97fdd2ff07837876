// SPDX-License-Identifier: GPL-2.0
/* mlx5simctl stats */
#include "control.h"
#include "fw/command.h"

static void print_stat(FILE *out, const char *name, u64 value)
{
	fprintf(out, "%s %lu\n", name, value);
}

static void print_totals(struct sim *sim, FILE *out)
{
	u64 objects = 0, pages = 0, in_flight = 0;

	for (unsigned int n = 0; n < sim_num_functions(sim); n++) {
		const struct function *fn = sim_function(sim, n);

		objects += objects_alive(fn) + fn->fw.vport.in_lag;
		objects += !fn->index && fn->card->lag.active;
		pages += fn->fw.pages.held;
		in_flight += cmdq_in_flight(&fn->cmdq);
	}
	print_stat(out, "commands", sim->stats.commands);
	print_stat(out, "objects", objects);
	print_stat(out, "pages", pages);
	print_stat(out, "commands_in_flight", in_flight);
	print_stat(out, "most_commands_in_flight", sim->stats.most_commands_in_flight);
	print_stat(out, "refused", sim->stats.refused);
	print_stat(out, "leaked_objects", sim->stats.leaked_objects);
	print_stat(out, "leaked_pages", sim->stats.leaked_pages);
	print_stat(out, "leaked_lags", sim->stats.leaked_lags);
	print_stat(out, "page_requests", sim->stats.page_requests);
	print_stat(out, "interrupts", sim->stats.interrupts);
	print_stat(out, "bad_doorbells", sim->stats.bad_doorbells);
	print_stat(out, "queue_overruns", sim->stats.queue_overruns);
}

static void print_port(const struct function *fn, FILE *out)
{
	unsigned int card = fn->card->index;

	fprintf(out, "port.%u.%u.gbps %u\n", card, fn->index,
		fn->port.up ? fn->port.mode->gbps : 0);
	fprintf(out, "port.%u.%u.mtu %u\n", card, fn->index, fn->port.mtu);
	fprintf(out, "port.%u.%u.roce %u\n", card, fn->index, fn->fw.vport.roce_enabled);
	if (fn->card->lag.active)
		fprintf(out, "port.%u.%u.sends_on %u\n", card, fn->index,
			fn->card->lag.tx_port[fn->index] - 1);
}

void stats_print(struct sim *sim, FILE *out)
{
	print_totals(sim, out);

	for (unsigned int n = 0; n < sim_num_functions(sim); n++)
		print_port(sim_function(sim, n), out);

	for (int type = 0; type < OBJECT_TYPES; type++) {
		u64 count = 0;

		for (unsigned int n = 0; n < sim_num_functions(sim); n++)
			count += sim_function(sim, n)->fw.objects[type].count;
		fprintf(out, "objects.%s %lu\n", object_type_name(type), count);
	}

	for (u16 opcode = 0; opcode < OPCODE_LIMIT; opcode++) {
		u64 count = sim->stats.by_opcode[opcode];
		const struct command_def *def = count ? command_by_opcode(opcode) : NULL;

		if (def)
			fprintf(out, "commands.%s %lu\n", def->name, count);
		else if (count)
			fprintf(out, "commands.%#x %lu\n", opcode, count);
	}
}
