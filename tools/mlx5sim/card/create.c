// SPDX-License-Identifier: GPL-2.0
/* Building the cards, and tying each layer to those above it. */
#include <stdlib.h>

#include "../base/timer.h"
#include "../core/card.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../fabric/port.h"
#include "../fabric/transmit.h"
#include "../fw/child.h"
#include "../fw/cmdq.h"
#include "../fw/lifecycle.h"
#include "../fw/roce.h"
#include "../ib/adapter.h"
#include "../pci/endpoint.h"
#include "../pci/pci.h"
#include "../pci/sriov.h"
#include "../switch/switch.h"
#include "bar.h"
#include "create.h"
#include "dispatch.h"
#include "port_ops.h"
#include "reset.h"

static const struct pci_ops function_pci_ops = {
	.reset = function_reset,
	.bar_read = bar_read,
	.bar_write = bar_write,
};

static void pf_create(struct card *card, unsigned int index)
{
	struct function *pf = function_alloc(card, index, PF);

	pf->pf = pf;
	pf->port = zalloc(sizeof(*pf->port));
	pf->port->fn = pf;
	card->pf[index] = pf;
	card->ports[index] = pf->port;
	pci_init(pf->pci, card->sim, pf, &function_pci_ops);
	cmdq_init(pf->cmdq, pf, firmware_execute);
}

static void card_create(struct sim *sim, unsigned int index)
{
	struct card *card = zalloc(sizeof(*card));

	card->sim = sim;
	card->index = index;
	card->num_ports = sim->num_ports;
	sim->cards[index] = card;
	for (unsigned int i = 0; i < card->num_ports; i++)
		pf_create(card, i);

	/* A link that comes up is announced on the whole card, so all PFs must exist by now. */
	for (unsigned int i = 0; i < card->num_ports; i++) {
		port_init(card->ports[i],
			  sim_has(sim, ON_INFINIBAND) ? &ib_port_ops : &card_port_ops);
		function_reset(card->pf[i]);
	}
}

struct sim *sim_create(struct host *host, const struct profile *profile, unsigned int num_cards,
		       unsigned int num_ports, u64 fw_latency_ns)
{
	struct sim *sim = zalloc(sizeof(*sim));

	sim->host = host;
	sim->profile = profile;
	sim->num_cards = num_cards;
	sim->num_ports = num_ports;
	sim->num_gids = ROCE_ADDRESSES;
	sim->fw_latency_ns = fw_latency_ns;
	sim->start_time = time_now();
	sim->collector = zalloc(sizeof(*sim->collector));
	pci_init(sim->collector, sim, NULL, NULL);
	for (unsigned int n = 0; n < num_cards; n++)
		card_create(sim, n);

	/* Cards are cabled in pairs, port to port. An odd one has a silent partner. */
	for (unsigned int n = 1; n < num_cards; n += 2)
		for (unsigned int i = 0; i < num_ports; i++)
			port_connect(sim->cards[n - 1]->ports[i], sim->cards[n]->ports[i]);
	/* InfiniBand has no link without a partner, so there the odd one is cabled to itself. */
	for (unsigned int i = 1; num_cards % 2 && sim_has(sim, ON_INFINIBAND) && i < num_ports;
	     i += 2)
		port_connect(sim->cards[num_cards - 1]->ports[i - 1],
			     sim->cards[num_cards - 1]->ports[i]);
	return sim;
}

void sim_add_vfs(struct sim *sim, unsigned int count)
{
	sim->num_vfs = count;
	for (unsigned int n = 0; n < sim_num_pfs(sim); n++) {
		for (unsigned int id = 1; id <= count; id++)
			child_create(sim_pf(sim, n), id);
		sriov_define(sim_pf(sim, n));
	}
}

/* Its SFs went with its reset. */
static void pf_free(struct function *pf)
{
	/* No queue is left to wait for the port, so its timer stops. */
	tx_queue_flush(&pf->port->tx);
	port_detach_cable(pf->port);
	free(pf->port);
	for (int i = 0; i < MAX_VFS; i++)
		if (pf->children[i])
			function_free(pf->children[i]);
	function_free(pf);
}

void sim_destroy(struct sim *sim)
{
	switch_destroy(sim);
	for_each_function(fn, sim)
		function_reset(fn);
	for (unsigned int n = 0; n < sim_num_pfs(sim); n++)
		pf_free(sim_pf(sim, n));
	for (unsigned int n = 0; n < sim->num_cards; n++)
		free(sim->cards[n]);
	pci_destroy(sim->collector);
	free(sim->collector);
	free(sim);
}
