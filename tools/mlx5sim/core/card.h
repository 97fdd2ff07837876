/* SPDX-License-Identifier: GPL-2.0 */
/* A card: two or four ports with a PF each, and the state that those share. */
#ifndef MLX5SIM_CORE_CARD_H
#define MLX5SIM_CORE_CARD_H

#include "../base/util.h"

struct function;
struct port;
struct sim;

#define MAX_PORTS 4

/* The field in which PTYS gives a port's speed. A fault selects either of the last two. */
enum speed_report {
	REPORT_USUAL,
	REPORT_LEGACY_MASK,
	REPORT_DATA_RATE,
};

/* How a LAG chooses the port for a frame */
enum lag_mode {
	LAG_NONE,
	LAG_BY_AFFINITY,
	LAG_BY_HASH,
	LAG_MULTIPORT, /* the e-switch's rules choose */
};

struct lag {
	enum lag_mode mode;
	bool native_fdb; /* a frame meets its sender's e-switch, not its egress port's */
	u8 active_ports; /* a bit for each on which an affinity bypasses the hash */
	u8 tx_port[2]; /* the port, from 1, that sends for each affinity */
};

/* As MFRL and the init segment give it */
enum sync_reset_state {
	SYNC_RESET_IDLE,
	SYNC_RESET_ASKING,
	SYNC_RESET_UNLOADING,
};

struct card {
	struct sim *sim;
	unsigned int index;
	unsigned int num_ports;
	bool dead;
	u64 refused_groups; /* a bit for each PPCNT group that a fault hides */
	bool no_vport_speed; /* by a fault, firmware is too old for max_tx_speed */
	bool no_roce; /* by a fault, firmware is configured without RoCE */
	bool restricted; /* by a fault, VFs have no port registers or Q counters */
	bool shared_port; /* by a fault, unicast arrives only for the L2 table's addresses */
	bool needs_l4_inline; /* by a fault, an Ethernet WQE must have all headers inline */
	bool combines_writes; /* by a fault, a WQE that is copied to a UAR arrives whole */
	bool has_vars; /* by a fault, firmware offers the doorbells of virtio queues */
	bool crashed; /* by a fault, firmware needs a restart */
	enum speed_report speed_report;
	enum sync_reset_state sync_reset;
	u8 awaited_pfs; /* a bit for each whose driver has yet to take that reset's next step */
	u32 reset_semaphore; /* 0, or the ticket of the driver that may restart firmware */
	u32 vsc_tickets;
	u64 looped_rdma_bytes; /* that its functions have sent to themselves or each other */
	struct port *receiving; /* the port whose frame is being received now, or NULL */
	struct lag lag;
	struct port *ports[MAX_PORTS];
	struct function *pf[MAX_PORTS];
};

#endif
