// SPDX-License-Identifier: GPL-2.0
/* mlx5simctl stats */
#include "../base/timer.h"
#include "../card/dispatch.h"
#include "../core/card.h"
#include "../core/fault.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../fabric/counters.h"
#include "../fabric/port.h"
#include "../fw/child.h"
#include "../fw/cmdq.h"
#include "../fw/command.h"
#include "../fw/eq.h"
#include "../fw/firmware.h"
#include "../fw/mkey.h"
#include "../fw/object.h"
#include "../switch/switch.h"
#include "control.h"

static void print_stat(FILE *out, const char *name, u64 value)
{
	fprintf(out, "%s %lu\n", name, value);
}

static void print_totals(struct sim *sim, FILE *out)
{
	u64 objects = 0, pages = 0, in_flight = 0, held = 0, translations = 0, eq_entries = 0;

	for_each_function(fn, sim) {
		objects += objects_alive(fn) + fn->fw->vport.in_lag + (fn->kind == SF);
		objects += fn == fn->card->pf[0] && fn->card->lag.mode;
		pages += fn->fw->pages.held;
		translations += mkeys_count_translations(fn);
		eq_entries += eqs_count_entries(fn);
		in_flight += cmdq_in_flight(fn->cmdq);
		held += cmdq_count(fn->cmdq, SLOT_HELD);
	}
	print_stat(out, "default_gbps", sim->profile->gbps);
	print_stat(out, "commands", sim->stats.commands);
	print_stat(out, "objects", objects);
	print_stat(out, "pages", pages);
	print_stat(out, "translations", translations);
	print_stat(out, "eq_entries", eq_entries);
	print_stat(out, "commands_in_flight", in_flight);
	print_stat(out, "commands_held", held);
	print_stat(out, "most_commands_in_flight", sim->stats.most_commands_in_flight);
	print_stat(out, "refused", sim->stats.refused);
	print_stat(out, "leaked_objects", sim->stats.leaked_objects);
	print_stat(out, "leaked_pages", sim->stats.leaked_pages);
	print_stat(out, "leaked_lags", sim->stats.leaked_lags);
	print_stat(out, "resets_declined", sim->stats.resets_declined);
	print_stat(out, "firmware_restarts", sim->stats.firmware_restarts);
	print_stat(out, "page_requests", sim->stats.page_requests);
	print_stat(out, "page_faults", sim->stats.page_faults);
	print_stat(out, "compressed_cqes", sim->stats.compressed_cqes);
	print_stat(out, "blueflame_wqes", sim->stats.blueflame_wqes);
	print_stat(out, "interrupts", sim->stats.interrupts);
	print_stat(out, "bad_doorbells", sim->stats.bad_doorbells);
	print_stat(out, "dma_faults", sim->stats.dma_faults);
	print_stat(out, "queue_overruns", sim->stats.queue_overruns);
	print_stat(out, "frames_dropped", sim->faults.frames[FRAME_DROP].hits);
	print_stat(out, "frames_reordered", sim->faults.frames[FRAME_REORDER].hits);
	print_stat(out, "frames_corrupted", sim->faults.frames[FRAME_CORRUPT].hits);
	print_stat(out, "frames_bad_fcs", sim->faults.frames[FRAME_BAD_FCS].hits);
}

static void print_port_stat(const struct function *fn, FILE *out, const char *name, u64 value)
{
	fprintf(out, "port.%s.%s %lu\n", function_name(fn), name, value);
}

static void print_child(const struct function *fn, FILE *out)
{
	print_port_stat(fn, out, "enabled", fn->pf_settings->enabled);
	print_port_stat(fn, out, "admin_state", fn->pf_settings->admin);
	print_port_stat(fn, out, "max_tx_speed", fn->pf_settings->max_tx_speed);
	print_port_stat(fn, out, "pages", fn->fw->pages.held);
}

static void print_port(const struct function *fn, FILE *out)
{
	const struct port_counts *counts = &fn->port->counters.now;
	const struct switch_port *far_end = switch_port_of(fn->port);

	print_port_stat(fn, out, "gbps",
			fn->port->up ? fn->port->mode->gbps * fn->port->width / FULL_WIDTH : 0);
	print_port_stat(fn, out, "mtu", fn->port->mtu);
	print_port_stat(fn, out, "roce", fn->fw->vport.roce_enabled);
	print_port_stat(fn, out, "local_loopback", !fn->fw->vport.no_local_loopback[0]);
	print_port_stat(fn, out, "lag", fn->card->lag.mode != LAG_NONE);
	if (fn->card->lag.mode == LAG_BY_AFFINITY)
		print_port_stat(fn, out, "sends_on", fn->card->lag.tx_port[fn->index] - 1);
	print_port_stat(fn, out, "tx_frames", counts->good[TX].all.packets);
	print_port_stat(fn, out, "tx_bytes", counts->good[TX].all.octets);
	print_port_stat(fn, out, "tx_discards", counts->good[TX].discards);
	print_port_stat(fn, out, "rx_frames", counts->good[RX].all.packets);
	print_port_stat(fn, out, "rx_bytes", counts->good[RX].all.octets);
	print_port_stat(fn, out, "rx_errors", counts->rx_errors);
	print_port_stat(fn, out, "delay_drop_us",
			fn->fw->vport.delay_drop.timeout_ns / NSEC_PER_USEC);
	print_port_stat(fn, out, "held_bytes", fn->fw->vport.delay_drop.held_bytes);
	print_port_stat(fn, out, "tx_rdma_bytes", fn->port->rdma_bytes[TX]);
	print_port_stat(fn, out, "rx_rdma_bytes", fn->port->rdma_bytes[RX]);
	if (far_end) {
		print_port_stat(fn, out, "switch_drops", far_end->egress.drops);
		print_port_stat(fn, out, "switch_marks", far_end->egress.marks);
		print_port_stat(fn, out, "switch_pauses", far_end->ingress.pauses);
	}
	if (fn->port->cable)
		print_port_stat(fn, out, "undelivered", fn->port->undelivered);
}

void stats_print(struct sim *sim, FILE *out)
{
	print_totals(sim, out);

	for_each_function(fn, sim) {
		if (fn->kind == PF)
			print_port(fn, out);
		else
			print_child(fn, out);
	}

	for (int type = 0; type < OBJECT_TYPES; type++) {
		u64 count = 0;

		for_each_function(fn, sim)
			count += fn->fw->objects[type].count;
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
