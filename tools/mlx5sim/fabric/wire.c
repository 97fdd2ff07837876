// SPDX-License-Identifier: GPL-2.0
/*
 * What happens to a frame between one port's transmit queue and the other's
 * functions: the ports check and count it, and on the cable faults may hit it.
 */
#include <linux/if_ether.h>
#include <string.h>

#include "../base/timer.h"
#include "../core/fault.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "cable.h"
#include "capture.h"
#include "counters.h"
#include "ecn.h"
#include "port.h"
#include "wire.h"

/* How long a frame that is to be overtaken waits for the next. */
#define REORDER_NS NSEC_PER_MSEC

static void rx_error(struct port *port, u64 *cause)
{
	++*cause;
	port->counters.now.rx_errors++;
}

static void port_receive(struct port *port, const struct frame *frame, bool bad_fcs)
{
	struct port_counts *counts = &port->counters.now;

	if (!port->up) {
		counts->good[RX].discards++;
		return;
	}
	count_rx_frame(port, frame->len);
	if (bad_fcs) {
		rx_error(port, &counts->bad_fcs);
	} else if (frame->len + ETH_FCS_LEN > port->mtu) {
		rx_error(port, &counts->too_long);
	} else if (port->is_ib || !pause_receive(port, frame->head)) {
		count_good(port, RX, frame->head, frame->len);
		buffers_receive(port, frame);
	}
}

/* A frame has come through. A TAP device or a socket has no way to carry a bad FCS. */
static void lane_exit(struct lane *lane, const struct frame *frame, bool bad_fcs)
{
	struct port *port = lane->port;
	struct port *receiver = lane == &port->lanes[RX] ? port : port->peer;
	struct capture *capture = port->fn->sim->capture;
	u8 room[PORT_MAX_MTU];

	if (!port->plugged)
		return;
	if (capture)
		capture_frame(capture, frame_bytes(frame, room), frame->len, bad_fcs);
	if (receiver)
		port_receive(receiver, frame, bad_fcs);
	else if (port->far_end)
		port->far_end->receive(port->far_end, frame, bad_fcs);
	else if (port->cable && !bad_fcs &&
		 !cable_send(port->cable, frame_bytes(frame, room), frame->len))
		port->undelivered++;
}

static void lane_release(struct timer *timer)
{
	struct lane *lane = container_of(timer, struct lane, timer);

	timer_stop(timer);
	lane_exit(lane, WHOLE_FRAME(lane->held, lane->held_len), false);
}

static void lane_enter(struct lane *lane, const struct frame *frame)
{
	struct faults *faults = &lane->port->fn->sim->faults;
	bool corrupts, marks;
	u8 copy[PORT_MAX_MTU];
	struct frame changed;

	if (fault_hits_frame(faults, FRAME_DROP))
		return;
	corrupts = fault_hits_frame(faults, FRAME_CORRUPT);
	marks = !lane->port->is_ib && fault_hits_frame(faults, FRAME_MARK);
	if (corrupts || marks) {
		changed = whole_frame(frame_copy(copy, frame), frame->len);
		frame = &changed;
	}
	if (corrupts) {
		u64 bit = fault_random(faults, FRAME_CORRUPT) % (8 * (frame->len - ETH_HLEN));

		copy[ETH_HLEN + bit / 8] ^= BIT(bit % 8);
	}
	if (marks)
		ecn_mark(copy, frame->len);
	if (!lane->timer.pending && fault_hits_frame(faults, FRAME_REORDER)) {
		frame_copy(lane->held, frame);
		lane->held_len = frame->len;
		timer_start(&lane->timer, REORDER_NS, lane_release);
		return;
	}
	lane_exit(lane, frame, fault_hits_frame(faults, FRAME_BAD_FCS));
	if (lane->timer.pending)
		lane_release(&lane->timer);
}

struct padded_frame {
	struct frame frame;
	u8 bytes[ETH_ZLEN];
};

/* An Ethernet frame that is too short is copied to @room. */
static const struct frame *pad(const struct port *port, const struct frame *frame,
			       struct padded_frame *room)
{
	if (frame->len >= ETH_ZLEN || port->is_ib)
		return frame;
	memset(room->bytes, 0, ETH_ZLEN);
	room->frame = whole_frame(frame_copy(room->bytes, frame), ETH_ZLEN);
	return &room->frame;
}

void wire_transmit(struct port *port, const struct frame *frame)
{
	struct padded_frame room;
	const struct frame *padded = pad(port, frame, &room);

	if (!port->up || frame->len + ETH_FCS_LEN > port->mtu) {
		port->counters.now.good[TX].discards++;
		return;
	}
	count_good(port, TX, padded->head, padded->len);
	port->ops->transmitted(port, frame);
	impair_frame(&port->lanes[TX], padded, lane_enter);
}

/* It overtakes all that is queued, and no fault hits it. */
void wire_transmit_control(struct port *port, const u8 *frame)
{
	if (port->up)
		lane_exit(&port->lanes[TX], WHOLE_FRAME(frame, ETH_ZLEN), false);
}

void wire_arrive_control(struct port *port, const u8 *frame)
{
	lane_exit(&port->lanes[RX], WHOLE_FRAME(frame, ETH_ZLEN), false);
}

void wire_arrive(struct port *port, const struct frame *frame)
{
	struct port_counts *counts = &port->counters.now;
	struct padded_frame room;

	if (frame->len >= ETH_HLEN && frame->len <= PORT_MAX_MTU) {
		impair_frame(&port->lanes[RX], pad(port, frame, &room), lane_enter);
	} else if (port->up) {
		count_rx_frame(port, frame->len);
		rx_error(port, frame->len < ETH_HLEN ? &counts->too_short : &counts->too_long);
	}
}
