// SPDX-License-Identifier: GPL-2.0
/* What has crossed each cable, as a table for people */
#include "../switch/switch.h"
#include "control.h"

static const char *far_end_name(const struct port *port)
{
	if (port->peer)
		return function_name(port->peer->fn);
	if (port->far_end)
		return "switch";
	return port->cable ? "outside" : "nothing";
}

static void print_cable(const struct port *port, FILE *out)
{
	const struct line_counts *counts = port->counters.now.good;
	const struct switch_port *far_end = switch_port_of(port);

	fprintf(out, "%-5s", function_name(port->fn));
	fprintf(out, " %-7s %13lu %13lu %10lu %10lu %7lu", far_end_name(port), port->rdma_bytes[TX],
		port->rdma_bytes[RX], counts[TX].all.packets, counts[RX].all.packets,
		port->lanes[TX].impaired.loss.hits + port->lanes[RX].impaired.loss.hits);
	if (far_end)
		fprintf(out, " %7lu %7lu %7lu", far_end->egress.drops, far_end->egress.marks,
			far_end->ingress.pauses);
	fputc('\n', out);
}

void summary_print(struct sim *sim, FILE *out)
{
	u64 crossed = 0;

	fprintf(out, "%-5s %-7s %13s %13s %10s %10s %7s%s\n", "port", "to", "RDMA out", "RDMA in",
		"frames out", "frames in", "lost",
		sim->net_switch ? " dropped  marked  pauses" : "");
	for (unsigned int n = 0; n < sim_num_pfs(sim); n++) {
		const struct port *port = sim_pf(sim, n)->port;

		print_cable(port, out);
		crossed += port->rdma_bytes[RX] + (port->cable ? port->rdma_bytes[TX] : 0);
	}
	for (unsigned int i = 0; i < sim->num_cards; i++)
		if (sim->cards[i]->looped_rdma_bytes)
			fprintf(out, "Card %u looped back %lu bytes of RDMA.\n", i,
				sim->cards[i]->looped_rdma_bytes);
	if (crossed)
		fprintf(out, "%lu bytes of RDMA crossed a cable.\n", crossed);
	else
		fputs("No RDMA crossed a cable.\n", out);
}
