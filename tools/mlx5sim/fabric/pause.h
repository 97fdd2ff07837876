/* SPDX-License-Identifier: GPL-2.0 */
/* Pause frames: those of IEEE 802.3x for the whole link, and of PFC for single priorities. */
#ifndef MLX5SIM_FABRIC_PAUSE_H
#define MLX5SIM_FABRIC_PAUSE_H

#include <linux/if_ether.h>

#include "counters.h"

#define LONGEST_PAUSE 0xffff /* in quanta, each of which is the time of 512 bits */

/* For RX the port obeys such frames, and for TX it sends them. */
struct pause {
	bool global[DIRECTIONS];
	u8 pfc[DIRECTIONS]; /* a bit for each priority */
	u64 since[DIRECTIONS][PRIORITIES];
	u64 sent_until[PRIORITIES];
};

struct pause_frame {
	bool global;
	u8 priorities;
	u16 quanta[PRIORITIES]; /* 0 end a pause */
};

void pause_encode(const struct pause_frame *pause, u64 source, u8 frame[ETH_ZLEN]);

/* Returns false if the frame is not one of MAC control. It has at least ETH_ZLEN bytes. */
bool pause_decode(const u8 *frame, struct pause_frame *pause);

/* Those for which the port may ask for a pause */
u8 pause_priorities(const struct port *port);
u64 pause_ns(const struct port *port, u16 quanta);

/* Write the frame that asks for a pause, and count it as sent. 0 quanta end one. */
void pause_build(struct port *port, u8 priorities, u16 quanta, u8 frame[ETH_ZLEN]);

/* Obey a frame of MAC control. Returns false for any other. */
bool pause_receive(struct port *port, const u8 *frame);

/* InfiniBand's flow control has the effect of a pause, and leaves nothing in a capture. */
void pause_withhold_credits(struct port *port, u8 priorities, u16 quanta);

#endif
