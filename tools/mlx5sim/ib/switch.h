/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The switch, on InfiniBand. It learns nothing: it forwards by the tables that an SM gives it.
 * Its ports count from 1 in the order of the PFs, and port 0 is the switch itself.
 */
#ifndef MLX5SIM_IB_SWITCH_H
#define MLX5SIM_IB_SWITCH_H

#include "../switch/switch.h"
#include "mad.h"

#define MULTICAST_LIDS 1024
#define NO_PORT 0xff

/* The fields of the attribute SwitchInfo */
#define SI_LINEAR_CAP ((struct bits){ 0, 16 })
#define SI_MULTICAST_CAP ((struct bits){ 32, 16 })
#define SI_LINEAR_TOP ((struct bits){ 48, 16 })
#define SI_LIFE_TIME ((struct bits){ 88, 5 })
#define SI_PORT_STATE_CHANGE ((struct bits){ 93, 1 })
#define SI_PARTITION_CAP ((struct bits){ 112, 16 })
#define SI_CAN_ENFORCE ((struct bits){ 128, 2 })

struct ib_switch_port {
	struct ib_port ib;
	struct port_counters errors;
	struct traffic traffic[DIRECTIONS][CASTS];
};

struct ib_switch {
	struct node node;
	u8 info[SMP_DATA_SIZE];
	u8 linear_table[FIRST_MULTICAST_LID]; /* the port for each LID */
	u64 multicast_table[MULTICAST_LIDS]; /* a bit for each port */
	struct node_port node_ports[MAX_PORT_NUMBERS];
	struct ib_switch_port ports[MAX_PORT_NUMBERS];
};

/* switch_destroy() undoes this. */
void ib_switch_create(struct sim *sim);

/* switch_sma.c */
void switch_sma_init(struct ib_switch *sw, struct sim *sim);

#endif
