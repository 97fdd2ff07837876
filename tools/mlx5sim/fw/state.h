/* SPDX-License-Identifier: GPL-2.0 */
/* What firmware remembers for a function and for a card. */
#ifndef MLX5SIM_FW_STATE_H
#define MLX5SIM_FW_STATE_H

#include "../counters.h"
#include "object.h"

#define OPCODE_LIMIT 0x1000
#define ROCE_ADDRESSES 256
#define EVENT_TYPES 64

struct function;

/* One bit each, so that a command can name the states that allow it. */
enum hca_state {
	HCA_DISABLED = BIT(0),
	HCA_ENABLED = BIT(1),
	HCA_RUNNING = BIT(2),
};

struct pages {
	void *tree; /* for tsearch(); the keys are the pages' addresses */
	u32 held;
	bool requested; /* an event asked for more, and the answer is due */
	bool offered; /* an event offered some back, and the answer is due */
	bool denied; /* the driver had no more to give */
};

struct vport {
	u16 mtu;
	bool roce_enabled;
	bool in_lag;
	bool promisc_uc;
	bool promisc_mc;
	bool promisc_all;
	struct vport_counters counters;
};

struct firmware {
	enum hca_state state;
	u16 issi;
	u8 log_max_qp;
	struct pages pages;
	struct vport vport;
	struct object_table objects[OBJECT_TYPES];
	struct eq *subscriber[EVENT_TYPES];
};

struct lag {
	bool active;
	u8 tx_port[2]; /* the port, from 1, that sends for each affinity */
};

void firmware_reset(struct function *fn);

#endif
