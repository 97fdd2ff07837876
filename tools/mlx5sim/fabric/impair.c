// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "impair.h"
#include "port.h"

/* The FCS, the preamble and the gap between frames. */
#define LINE_OVERHEAD (ETH_FCS_LEN + 8 + 12)

/* The VCRC, and the symbols that start and end a packet */
#define IB_LINE_OVERHEAD (VCRC_SIZE + 2)

/* Frames beyond so many that are under way are lost. */
#define MOST_BYTES (64 << 20)

struct delayed_frame {
	STAILQ_ENTRY(delayed_frame) link;
	u64 due;
	size_t len;
	u8 bytes[];
};

u64 line_ns(const struct port *port, size_t len)
{
	u64 bits = 8 * (port->is_ib ? len + IB_LINE_OVERHEAD : MAX(len, ETH_ZLEN) + LINE_OVERHEAD);
	u64 kbps = port->lanes[TX].impaired.settings.kbps;

	return MAX(howmany(bits * FULL_WIDTH, (u64)port->mode->gbps * port->width),
		   kbps ? bits * NSEC_PER_MSEC / kbps : 0);
}

static void impair_lane(struct lane *lane, const struct impairment *settings, enum direction dir)
{
	lane->impaired.settings = *settings;
	odds_set(&lane->impaired.loss, settings->loss_per_million, settings->seed,
		 FRAME_FAULTS + dir);
}

void impair_cable(struct port *port, const struct impairment *settings)
{
	impair_lane(&port->lanes[TX], settings, TX);
	impair_lane(port->peer ? &port->peer->lanes[TX] : &port->lanes[RX], settings, RX);
}

static struct delayed_frame *take_first(struct impaired_lane *impaired)
{
	struct delayed_frame *frame = STAILQ_FIRST(&impaired->frames);

	STAILQ_REMOVE_HEAD(&impaired->frames, link);
	impaired->bytes -= frame->len;
	return frame;
}

static void pass_due(struct timer *timer)
{
	struct lane *lane = container_of(timer, struct lane, impaired.timer);
	struct impaired_lane *impaired = &lane->impaired;
	u64 now = time_now();

	while (impaired->bytes && STAILQ_FIRST(&impaired->frames)->due <= now) {
		struct delayed_frame *frame = take_first(impaired);

		impaired->pass(lane, WHOLE_FRAME(frame->bytes, frame->len));
		free(frame);
	}
	if (impaired->bytes)
		timer_start_at(timer, STAILQ_FIRST(&impaired->frames)->due, pass_due);
}

void impair_frame(struct lane *lane, const struct frame *frame,
		  void (*pass)(struct lane *lane, const struct frame *frame))
{
	struct impaired_lane *impaired = &lane->impaired;
	bool must_pace = impaired->settings.kbps && lane->port->cable &&
			 lane == &lane->port->lanes[RX];
	struct delayed_frame *delayed;
	size_t len = frame->len;

	if (odds_hit(&impaired->loss))
		return;
	if (!impaired->settings.delay_ns && !impaired->bytes && !must_pace) {
		pass(lane, frame);
		return;
	}
	if (impaired->bytes + len > MOST_BYTES) {
		impaired->loss.hits++;
		return;
	}
	impaired->idle_at = must_pace ?
				    MAX(impaired->idle_at, time_now()) + line_ns(lane->port, len) :
				    time_now();
	delayed = resize_array(NULL, 1, sizeof(*delayed) + len);
	*delayed = (struct delayed_frame){ .due = impaired->idle_at + impaired->settings.delay_ns,
					   .len = len };
	frame_copy(delayed->bytes, frame);
	if (!impaired->bytes) {
		STAILQ_INIT(&impaired->frames);
		timer_start_at(&impaired->timer, delayed->due, pass_due);
	}
	STAILQ_INSERT_TAIL(&impaired->frames, delayed, link);
	impaired->bytes += len;
	impaired->pass = pass;
}

void impair_flush(struct lane *lane)
{
	timer_stop(&lane->impaired.timer);
	while (lane->impaired.bytes)
		free(take_first(&lane->impaired));
}
