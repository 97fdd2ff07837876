/* SPDX-License-Identifier: GPL-2.0 */
/* One direction of a cable that loses frames, delays them, or carries less than its link's speed */
#ifndef MLX5SIM_FABRIC_IMPAIR_H
#define MLX5SIM_FABRIC_IMPAIR_H

#include <sys/queue.h>

#include "../base/timer.h"
#include "../core/fault.h"

struct frame;
struct lane;
struct port;

struct impairment {
	u32 loss_per_million;
	u32 seed;
	u64 delay_ns;
	u64 kbps; /* 0 for the link's speed */
};

struct impaired_lane {
	struct impairment settings;
	struct frame_odds loss;

	STAILQ_HEAD(, delayed_frame) frames;
	size_t bytes;
	u64 idle_at; /* for a sender that does not keep to the rate itself */
	struct timer timer;
	void (*pass)(struct lane *lane, const struct frame *frame);
};

/* In both directions of the cable in @port. This starts the random numbers afresh. */
void impair_cable(struct port *port, const struct impairment *settings);

/* Unless it is lost, the frame goes to @pass, now or when it is due. */
void impair_frame(struct lane *lane, const struct frame *frame,
		  void (*pass)(struct lane *lane, const struct frame *frame));

/* Lose the frames that are under way. */
void impair_flush(struct lane *lane);

/* How long the cable in @port takes to send a frame */
u64 line_ns(const struct port *port, size_t len);

#endif
