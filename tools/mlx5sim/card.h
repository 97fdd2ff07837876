/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The model's state. A sim has cards, a card has two physical functions, and
 * each function has one Ethernet port.
 */
#ifndef MLX5SIM_CARD_H
#define MLX5SIM_CARD_H

#include "cmdq.h"
#include "dma.h"
#include "fault.h"
#include "fw/state.h"
#include "host.h"
#include "pci.h"
#include "port.h"

#define PORTS_PER_CARD 2

/* QEMU's 32-bit PCI window has room for 30 of our BARs. */
#define MAX_CARDS 15

struct function {
	struct card *card;
	unsigned int index;
	struct pci pci;
	struct cmdq cmdq;
	struct port port;
	struct firmware fw;
};

struct card {
	struct sim *sim;
	unsigned int index;
	bool dead;
	u64 refused_groups; /* of PPCNT, by a fault */
	struct port *receiving; /* where the frame in hand came in */
	struct lag lag;
	struct function pf[PORTS_PER_CARD];
};

/* Totals over all cards since the start. A reset clears none of them. */
struct stats {
	u64 commands;
	u64 refused;
	u64 interrupts;
	u64 page_requests;
	u64 leaked_objects;
	u64 leaked_pages;
	u64 leaked_lags;
	u64 bad_doorbells;
	u64 queue_overruns;
	u64 most_commands_in_flight;
	u64 by_opcode[OPCODE_LIMIT];
};

struct sim {
	struct host *host;
	struct capture *capture;
	u64 fw_latency_ns;
	u64 start_time;
	struct faults faults;
	struct stats stats;
	unsigned int num_cards;
	struct card cards[];
};

struct sim *sim_create(struct host *host, unsigned int num_cards, u64 fw_latency_ns);
void sim_destroy(struct sim *sim);

static inline unsigned int sim_num_functions(const struct sim *sim)
{
	return sim->num_cards * PORTS_PER_CARD;
}

static inline struct function *sim_function(struct sim *sim, unsigned int n)
{
	return &sim->cards[n / PORTS_PER_CARD].pf[n % PORTS_PER_CARD];
}

static inline struct function *port_function(struct port *port)
{
	return container_of(port, struct function, port);
}

/* A function-level reset. The cable and its speed are not the function's to forget. */
void function_reset(struct function *fn);

/* A dead card reads as all ones, and its links are down. It comes back freshly reset. */
void card_set_dead(struct card *card, bool dead);

/* bar.c. Values are as the little-endian CPU sees them. */
u64 bar_read(struct function *fn, u64 offset, u32 len);
void bar_write(struct function *fn, u64 offset, u32 len, u64 value);

#endif
