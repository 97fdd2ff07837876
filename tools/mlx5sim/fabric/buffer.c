// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "buffer.h"
#include "pause.h"
#include "port.h"

#define DEFAULT_CELLS 2048
#define DEFAULT_XOFF (DEFAULT_CELLS / 2)
#define DEFAULT_XON (DEFAULT_CELLS / 4)

struct buffered_frame {
	STAILQ_ENTRY(buffered_frame) link;
	u8 buffer;
	size_t len;
	u8 bytes[];
};

static u8 priorities_in(const struct port *port, u8 buffer_mask)
{
	u8 priorities = 0;

	for (int priority = 0; priority < PRIORITIES; priority++)
		if (buffer_mask & BIT(port->buffers.buffer_of[priority]))
			priorities |= BIT(priority);
	return priorities & pause_priorities(port);
}

static void ask_for_pause(struct port *port, u8 buffer_mask, u16 quanta)
{
	u8 frame[ETH_ZLEN], priorities = priorities_in(port, buffer_mask);

	if (!priorities)
		return;
	pause_build(port, priorities, quanta, frame);
	port->ops->send_control(port, frame);
}

static void refresh_pause(struct timer *timer)
{
	struct port *port = container_of(timer, struct port, buffers.refresh);

	if (!port->buffers.pausing)
		return;
	ask_for_pause(port, port->buffers.pausing, LONGEST_PAUSE);
	timer_start(timer, pause_ns(port, LONGEST_PAUSE) / 2, refresh_pause);
}

static u64 time_to_take(const struct buffers *buffers, size_t len)
{
	return buffers->host_mbps ? len * 8 * NSEC_PER_USEC / buffers->host_mbps : 0;
}

static void drain(struct timer *timer)
{
	struct port *port = container_of(timer, struct port, buffers.drain);
	struct buffers *buffers = &port->buffers;
	struct buffered_frame *frame = STAILQ_FIRST(&buffers->frames);
	u8 buffer = frame->buffer;

	STAILQ_REMOVE_HEAD(&buffers->frames, link);
	buffers->bytes[buffer] -= frame->len;
	if (!STAILQ_EMPTY(&buffers->frames))
		timer_start_at(timer, timer->deadline + time_to_take(buffers, frame->len), drain);
	if (buffers->pausing & BIT(buffer) &&
	    buffers->bytes[buffer] / CELL_SIZE <= buffers->settings[buffer].xon) {
		buffers->pausing &= ~BIT(buffer);
		ask_for_pause(port, BIT(buffer), 0);
	}
	port->ops->received(port, WHOLE_FRAME(frame->bytes, frame->len));
	free(frame);
}

void buffers_receive(struct port *port, const struct frame *frame)
{
	struct line_counts *counts = &port->counters.now.good[RX];
	struct buffers *buffers = &port->buffers;
	const struct buffer_settings *settings;
	struct buffered_frame *kept;
	size_t len = frame->len;
	u8 priority, buffer;

	if (!buffers->host_mbps && STAILQ_EMPTY(&buffers->frames)) {
		port->ops->received(port, frame);
		return;
	}
	priority = qos_priority(&port->qos, frame->head, len);
	buffer = buffers->buffer_of[priority];
	settings = &buffers->settings[buffer];
	if (howmany(buffers->bytes[buffer] + len, CELL_SIZE) > settings->size) {
		counts->discards++;
		counts->by_priority[priority].discards++;
		return;
	}

	kept = zalloc(sizeof(*kept) + len);
	kept->buffer = buffer;
	kept->len = len;
	frame_copy(kept->bytes, frame);
	STAILQ_INSERT_TAIL(&buffers->frames, kept, link);
	buffers->bytes[buffer] += len;
	if (!buffers->drain.pending)
		timer_start(&buffers->drain, 0, drain);
	if (!settings->lossy && buffers->bytes[buffer] / CELL_SIZE > settings->xoff) {
		buffers->pausing |= BIT(buffer);
		refresh_pause(&buffers->refresh);
	}
}

/* Firmware gives the priorities that have PFC the second buffer, and the others the first. */
void buffers_follow_pause(struct port *port)
{
	const struct buffer_settings lossless = { false, DEFAULT_CELLS, DEFAULT_XOFF, DEFAULT_XON };
	const struct buffer_settings lossy = { true, DEFAULT_CELLS }, unused = { true };
	struct buffers *buffers = &port->buffers;

	if (buffers->driver_owns)
		return;
	for (int i = 0; i < BUFFERS; i++)
		buffers->settings[i] = unused;
	buffers->settings[0] = port->pause.global[TX] ? lossless : lossy;
	if (port->pause.pfc[TX])
		buffers->settings[1] = lossless;
	for (int priority = 0; priority < PRIORITIES; priority++)
		buffers->buffer_of[priority] = port->pause.pfc[TX] >> priority & 1;
}

void buffers_reset(struct port *port)
{
	struct buffers *buffers = &port->buffers;
	struct buffered_frame *frame;

	timer_stop(&buffers->drain);
	timer_stop(&buffers->refresh);
	while ((frame = STAILQ_FIRST(&buffers->frames))) {
		STAILQ_REMOVE_HEAD(&buffers->frames, link);
		free(frame);
	}
	*buffers = (struct buffers){ .host_mbps = buffers->host_mbps };
	STAILQ_INIT(&buffers->frames);
	buffers_follow_pause(port);
}
