/* SPDX-License-Identifier: GPL-2.0 */
/* The whole model: its cards, its settings, and its statistics. */
#ifndef MLX5SIM_CORE_SIM_H
#define MLX5SIM_CORE_SIM_H

#include <stdio.h>

#include "fault.h"
#include "profile.h"

struct capture;
struct card;
struct function;
struct host;
struct net_switch;
struct pci;

#define MAX_CARDS 15

#define OPCODE_LIMIT 0x1000 /* above the opcode of every firmware command */

/* Totals over all cards since the start. A reset clears none of them. */
struct stats {
	u64 commands;
	u64 refused;
	u64 refused_umrs;
	u64 interrupts;
	u64 page_requests;
	u64 page_faults;
	u64 compressed_cqes;
	u64 blueflame_wqes;
	u64 leaked_objects;
	u64 leaked_pages;
	u64 leaked_lags;
	u64 bad_doorbells;
	u64 dma_faults;
	u64 queue_overruns;
	u64 resets_declined;
	u64 firmware_restarts;
	u64 most_commands_in_flight;
	u64 by_opcode[OPCODE_LIMIT];
};

struct sim {
	struct host *host;
	const struct profile *profile; /* of all its cards */
	struct capture *capture;
	struct net_switch *net_switch; /* or NULL, if the cards are cabled in pairs */
	FILE *command_log;
	u64 fw_latency_ns;
	u64 start_time;
	struct faults faults;
	struct stats stats;
	struct pci *collector; /* the root complex event collector, which takes AER messages */
	unsigned int num_vfs; /* for each PF */
	unsigned int num_gids; /* in each function's address table */
	unsigned int num_cards;
	unsigned int num_ports; /* of each card */
	struct card *cards[MAX_CARDS];
};

bool sim_has(const struct sim *sim, enum feature feature);
unsigned int sim_num_pfs(const struct sim *sim);
struct function *sim_pf(struct sim *sim, unsigned int n);

/* Each PF is followed by its children. Start with NULL. */
struct function *sim_next_function(struct sim *sim, const struct function *fn);

#define for_each_function(fn, sim) \
	for (struct function * (fn) = NULL; ((fn) = sim_next_function(sim, fn));)

#endif
