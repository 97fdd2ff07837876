/* SPDX-License-Identifier: GPL-2.0 */
/* A frame's way through the flow tables. */
#ifndef MLX5SIM_ETH_STEER_H
#define MLX5SIM_ETH_STEER_H

#include "../core/function.h"
#include "../fabric/counters.h"
#include "../fw/vport.h"

struct frame;
struct flow_entry;
struct flow_table;
struct match;
struct sender;

/* These give a frame that is not RDMA to the flow tables. @source is a vport. */
void ethernet_receive(struct function *fn, struct frame_source source, const struct frame *frame);
void ethernet_loop_back(struct function *fn, const struct sender *sender, const u8 *frame,
			size_t len);

/* Sniffers get a copy of every frame that passes a port. */
void ethernet_sniff(struct function *fn, enum direction dir, const struct frame *frame);

enum flow_verdict {
	FLOW_ALLOW,
	FLOW_DROP,
	FLOW_SWITCH_DOMAIN, /* the frame is for the NIC's tables, even if it is RoCE */
};

const struct flow_entry *flow_look_up(const struct flow_table *table, const struct match *fields);

/* The entry at which a frame's way ends, or NULL if that is a miss */
const struct flow_entry *flow_walk(const struct flow_table *table, const struct match *fields);
enum flow_verdict rdma_steer(const struct function *fn, struct frame_source source, const u8 *frame,
			     size_t len);

/* Whether a frame that @fn sends gets through its TX tables of that kind */
bool flow_lets_out(const struct function *fn, enum table_kind kind, const u8 *frame, size_t len);

/* The same for either RDMA table on InfiniBand, where only the opcode can be matched */
bool flow_passes_ib(const struct function *fn, enum table_kind kind, const u8 *bth, size_t len);

#endif
