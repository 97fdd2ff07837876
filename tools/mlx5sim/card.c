// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cable.h"
#include "card.h"

struct sim *sim_create(struct host *host, unsigned int num_cards, u64 fw_latency_ns)
{
	struct sim *sim = zalloc(sizeof(*sim) + num_cards * sizeof(*sim->cards));

	sim->host = host;
	sim->num_cards = num_cards;
	sim->fw_latency_ns = fw_latency_ns;
	sim->start_time = time_now();

	for (unsigned int n = 0; n < sim_num_functions(sim); n++) {
		struct function *fn = sim_function(sim, n);

		fn->card = &sim->cards[n / PORTS_PER_CARD];
		fn->card->sim = sim;
		fn->card->index = n / PORTS_PER_CARD;
		fn->index = n % PORTS_PER_CARD;
		port_init(&fn->port);
		function_reset(fn);
	}

	/* Cards are cabled in pairs, port to port. An odd one has a silent partner. */
	for (unsigned int card = 1; card < num_cards; card += 2)
		for (int i = 0; i < PORTS_PER_CARD; i++)
			port_connect(&sim->cards[card - 1].pf[i].port,
				     &sim->cards[card].pf[i].port);
	return sim;
}

void sim_destroy(struct sim *sim)
{
	for (unsigned int n = 0; n < sim_num_functions(sim); n++)
		function_reset(sim_function(sim, n));
	/* Now that no queue is left to wait for a port, its timer can stop. */
	for (unsigned int n = 0; n < sim_num_functions(sim); n++) {
		tx_queue_flush(&sim_function(sim, n)->port.tx);
		cable_detach(&sim_function(sim, n)->port);
	}
	free(sim);
}

void function_reset(struct function *fn)
{
	cmdq_reset(&fn->cmdq);
	firmware_reset(fn);
	port_reset(&fn->port);
	pci_reset(&fn->pci);
}

void card_set_dead(struct card *card, bool dead)
{
	if (card->dead == dead)
		return;
	card->dead = dead;
	for (int i = 0; i < PORTS_PER_CARD; i++)
		function_reset(&card->pf[i]);
}
