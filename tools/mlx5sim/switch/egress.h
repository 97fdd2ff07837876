/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The switch's queues. A port has one for each priority, and sends from the highest first. As one
 * fills, its frames are marked. A lossy one then drops. For a lossless one, the ports that the
 * frames came in by ask their cards for a pause.
 */
#ifndef MLX5SIM_SWITCH_EGRESS_H
#define MLX5SIM_SWITCH_EGRESS_H

#include <sys/queue.h>

#include "../base/timer.h"
#include "../fabric/counters.h"

struct switch_port;

struct egress {
	STAILQ_HEAD(, queued_frame) frames[PRIORITIES];
	size_t bytes[PRIORITIES];
	size_t all_bytes;
	u64 paused_until[PRIORITIES]; /* by the card */
	u64 idle_at; /* when the line will have sent the last frame that left */
	struct timer timer;
	u64 drops;
	u64 marks;
};

/* The lossless frames that came in by a port, and are still in a queue */
struct ingress {
	size_t bytes[PRIORITIES];
	u8 pausing; /* a bit for each priority */
	struct timer refresh;
	u64 pauses;
};

void egress_init(struct egress *egress);
void egress_destroy(struct switch_port *port);
void egress_forward(struct switch_port *to, struct switch_port *from, const struct frame *frame);

/* Obey a frame of MAC control from the card. Returns false for any other. */
bool egress_take_pause(struct switch_port *port, const u8 *frame);

#endif
