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

static void port_receive(struct port *port, const u8 *frame, size_t len, bool bad_fcs)
{
	struct port_counts *counts = &port->counters.now;

	if (!port->up) {
		counts->good[RX].discards++;
		return;
	}
	count_rx_frame(port, len);
	if (bad_fcs) {
		rx_error(port, &counts->bad_fcs);
	} else if (len + ETH_FCS_LEN > port->mtu) {
		rx_error(port, &counts->too_long);
	} else if (port->is_ib || !pause_receive(port, frame)) {
		count_good(port, RX, frame, len);
		buffers_receive(port, frame, len);
	}
}

/* A frame has come through. A TAP device or a socket has no way to carry a bad FCS. */
static void lane_exit(struct lane *lane, const u8 *frame, size_t len, bool bad_fcs)
{
	struct port *port = lane->port;
	struct port *receiver = lane == &port->lanes[RX] ? port : port->peer;

	if (!port->plugged)
		return;
	capture_frame(port->fn->sim->capture, frame, len, bad_fcs);
	if (receiver)
		port_receive(receiver, frame, len, bad_fcs);
	else if (port->far_end)
		port->far_end->receive(port->far_end, frame, len, bad_fcs);
	else if (port->cable && !bad_fcs && !cable_send(port->cable, frame, len))
		port->undelivered++;
}

static void lane_release(struct timer *timer)
{
	struct lane *lane = container_of(timer, struct lane, timer);

	timer_stop(timer);
	lane_exit(lane, lane->held, lane->held_len, false);
}

static void lane_enter(struct lane *lane, const u8 *frame, size_t len)
{
	struct faults *faults = &lane->port->fn->sim->faults;
	u8 copy[PORT_MAX_MTU];

	if (fault_hits_frame(faults, FRAME_DROP))
		return;
	if (fault_hits_frame(faults, FRAME_CORRUPT)) {
		u64 bit = fault_random(faults, FRAME_CORRUPT) % (8 * (len - ETH_HLEN));

		frame = memcpy(copy, frame, len);
		copy[ETH_HLEN + bit / 8] ^= BIT(bit % 8);
	}
	if (!lane->port->is_ib && fault_hits_frame(faults, FRAME_MARK)) {
		frame = memmove(copy, frame, len);
		ecn_mark(copy, len);
	}
	if (!lane->timer.pending && fault_hits_frame(faults, FRAME_REORDER)) {
		memcpy(lane->held, frame, len);
		lane->held_len = len;
		timer_start(&lane->timer, REORDER_NS, lane_release);
		return;
	}
	lane_exit(lane, frame, len, fault_hits_frame(faults, FRAME_BAD_FCS));
	if (lane->timer.pending)
		lane_release(&lane->timer);
}

/* An Ethernet frame that is too short is copied to @room, and *@len grows. */
static const u8 *pad(const struct port *port, const u8 *frame, size_t *len, u8 room[ETH_ZLEN])
{
	if (*len >= ETH_ZLEN || port->is_ib)
		return frame;
	memset(room, 0, ETH_ZLEN);
	memcpy(room, frame, *len);
	*len = ETH_ZLEN;
	return room;
}

void wire_transmit(struct port *port, const u8 *frame, size_t len)
{
	u8 room[ETH_ZLEN];
	size_t padded_len = len;
	const u8 *padded = pad(port, frame, &padded_len, room);

	if (!port->up || len + ETH_FCS_LEN > port->mtu) {
		port->counters.now.good[TX].discards++;
		return;
	}
	count_good(port, TX, padded, padded_len);
	port->ops->transmitted(port, frame, len);
	impair_frame(&port->lanes[TX], padded, padded_len, lane_enter);
}

/* It overtakes all that is queued, and no fault hits it. */
void wire_transmit_control(struct port *port, const u8 *frame)
{
	if (port->up)
		lane_exit(&port->lanes[TX], frame, ETH_ZLEN, false);
}

void wire_arrive_control(struct port *port, const u8 *frame)
{
	lane_exit(&port->lanes[RX], frame, ETH_ZLEN, false);
}

void wire_arrive(struct port *port, const u8 *frame, size_t len)
{
	struct port_counts *counts = &port->counters.now;
	u8 room[ETH_ZLEN];

	if (len >= ETH_HLEN && len <= PORT_MAX_MTU) {
		frame = pad(port, frame, &len, room);
		impair_frame(&port->lanes[RX], frame, len, lane_enter);
	} else if (port->up) {
		count_rx_frame(port, len);
		rx_error(port, len < ETH_HLEN ? &counts->too_short : &counts->too_long);
	}
}
