/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A port's receive buffers. The model's host takes each frame at once, so they fill only while a
 * fault makes it slow. A lossless buffer then asks for a pause, and a lossy one overflows.
 */
#ifndef MLX5SIM_FABRIC_BUFFER_H
#define MLX5SIM_FABRIC_BUFFER_H

#include <sys/queue.h>

#include "../base/timer.h"
#include "counters.h"
#include "frame.h"

#define BUFFERS 8
#define CELL_SIZE 128
#define PORT_CELLS 8192

/* The size and the thresholds are in cells. */
struct buffer_settings {
	bool lossy;
	u16 size;
	u16 xoff;
	u16 xon;
};

struct buffers {
	bool driver_owns; /* or else firmware lays them out to suit the pause settings */
	u8 buffer_of[PRIORITIES];
	struct buffer_settings settings[BUFFERS];

	STAILQ_HEAD(, buffered_frame) frames;
	u32 host_mbps; /* by a fault; 0 for a host that keeps up */
	size_t bytes[BUFFERS];
	u8 pausing; /* a bit for each buffer */
	struct timer drain;
	struct timer refresh;
};

void buffers_receive(struct port *port, const struct frame *frame);
void buffers_follow_pause(struct port *port);
void buffers_reset(struct port *port);

#endif
