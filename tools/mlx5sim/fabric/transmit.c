// SPDX-License-Identifier: GPL-2.0
/*
 * A port's transmit queue. A timer empties it, so a frame never arrives within
 * the call that sent it, and no sooner than the link's speed allows.
 */
#include <linux/if_ether.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../pci/held_view.h"
#include "cable.h"
#include "transmit.h"
#include "wire.h"

#define QUEUE_BYTES (128 << 10)

/*
 * Senders wait for room in their own port. So a queue grows this long only with frames that
 * the e-switch takes to another port.
 */
#define OVERFLOW_BYTES (4 << 20)

#define PAUSE_NS (100 * NSEC_PER_USEC)

struct tx_frame {
	STAILQ_ENTRY(tx_frame) link;
	u64 due;
	bool loop_back;
	u8 priority;
	struct local_target target;
	struct frame frame;
	struct held_view view; /* if the payload lasts; if not, it follows the head in @bytes */
	u8 bytes[];
};

static struct tx_frame *keep_frame(const struct frame *frame)
{
	size_t copied = frame->payload_lasts ? 0 : frame->payload_len;
	struct tx_frame *queued = resize_array(NULL, 1, sizeof(*queued) + frame->head_len + copied);

	queued->frame = *frame;
	queued->frame.head = memcpy(queued->bytes, frame->head, frame->head_len);
	if (copied)
		queued->frame.payload = memcpy(queued->bytes + frame->head_len, frame->payload,
					       copied);
	if (frame->payload_lasts)
		view_hold(&queued->view, &queued->frame.payload, frame->payload_len);
	return queued;
}

static void free_frame(struct tx_frame *queued)
{
	if (queued->frame.payload_lasts)
		view_release(&queued->view);
	free(queued);
}

/* If waiters are not ready, *@next is brought forward to when the first will be. */
static struct port_waiter *choose_waiter(struct port *port, u64 now, u64 *next)
{
	struct port_waiter *waiter, *best = NULL;

	if (!port->qos.is_used)
		return TAILQ_FIRST(&port->tx.waiters);
	TAILQ_FOREACH(waiter, &port->tx.waiters, link) {
		u64 ready_at = qos_ready_at(&port->qos, waiter);

		if (ready_at > now)
			*next = MIN(*next, ready_at);
		else if (!best || qos_goes_before(&port->qos, waiter, best))
			best = waiter;
	}
	if (best)
		qos_begin_turn(&port->qos, best);
	return best;
}

/* Frames whose pause is over go first. Returns when the next pause that holds frames ends. */
static u64 end_pauses(struct port *port, u64 now)
{
	struct tx_queue *tx = &port->tx;
	u64 next = TIME_NEVER;
	struct tx_frame *queued;

	for (int priority = 0; tx->paused_bytes && priority < PRIORITIES; priority++) {
		struct frames *paused = &tx->paused[priority];

		if (STAILQ_EMPTY(paused))
			continue;
		if (port->qos.paused_until[priority] > now) {
			next = MIN(next, port->qos.paused_until[priority]);
			continue;
		}
		STAILQ_FOREACH(queued, paused, link) {
			tx->paused_bytes -= queued->frame.len;
			tx->bytes += queued->frame.len;
		}
		STAILQ_CONCAT(paused, &tx->frames);
		STAILQ_CONCAT(&tx->frames, paused);
	}
	return next;
}

static bool must_pause(const struct port *port, const struct tx_frame *queued, u64 now)
{
	return !queued->loop_back && (port->qos.paused_until[queued->priority] > now ||
				      !STAILQ_EMPTY(&port->tx.paused[queued->priority]));
}

static void drain(struct timer *timer)
{
	struct port *port = container_of(timer, struct port, tx.timer);
	struct tx_queue *tx = &port->tx;
	struct port_waiter *waiter;
	u64 now = time_now();
	struct tx_frame *queued;
	u64 not_before = now + 1, next = end_pauses(port, now);

	while ((queued = STAILQ_FIRST(&tx->frames)) && queued->due <= now) {
		if (port->cable && cable_is_busy(port->cable)) {
			port->counters.now.tx_waits++;
			not_before = now + PAUSE_NS;
			break;
		}
		STAILQ_REMOVE_HEAD(&tx->frames, link);
		tx->bytes -= queued->frame.len;
		if (must_pause(port, queued, now)) {
			STAILQ_INSERT_TAIL(&tx->paused[queued->priority], queued, link);
			tx->paused_bytes += queued->frame.len;
			next = MIN(next, port->qos.paused_until[queued->priority]);
			continue;
		}
		if (queued->loop_back)
			port->ops->deliver(port, queued->target, &queued->frame);
		else
			wire_transmit(port, &queued->frame);
		free_frame(queued);
	}
	while (port_has_room(port) && (waiter = choose_waiter(port, now, &next))) {
		port_stop_waiting(waiter);
		waiter->wake(waiter);
	}
	queued = STAILQ_FIRST(&tx->frames);
	if (queued)
		next = MIN(next, queued->due);
	if (next != TIME_NEVER)
		timer_start_at(timer, MAX(next, not_before), drain);
}

/* The timer may be set for a sender that has long to wait, which must not hold up others. */
void port_kick(struct port *port)
{
	if (!port->tx.timer.pending || (port->qos.is_used && port->tx.timer.deadline > time_now()))
		timer_start(&port->tx.timer, 0, drain);
}

/* Without a @target, the frame is for the cable. */
static void enqueue(struct port *port, const struct local_target *target, const struct frame *frame)
{
	struct tx_queue *tx = &port->tx;
	struct tx_frame *queued;

	if (tx->bytes + tx->paused_bytes > OVERFLOW_BYTES) {
		port->counters.now.good[TX].discards++;
		return;
	}
	if (STAILQ_EMPTY(&tx->frames))
		tx->idle_at = MAX(tx->idle_at, time_now());
	queued = keep_frame(frame);
	queued->loop_back = target;
	if (target) {
		queued->target = *target;
	} else {
		queued->priority = qos_priority(&port->qos, frame->head, frame->len);
		tx->idle_at += line_ns(port, frame->len);
	}
	queued->due = tx->idle_at;
	STAILQ_INSERT_TAIL(&tx->frames, queued, link);
	tx->bytes += frame->len;
	port_kick(port);
}

void port_send(struct port *port, const struct frame *frame)
{
	enqueue(port, NULL, frame);
}

void port_loop_back(struct port *port, struct local_target target, const struct frame *frame)
{
	enqueue(port, &target, frame);
}

bool port_has_room(const struct port *port)
{
	return port->tx.bytes < QUEUE_BYTES;
}

bool port_admits(const struct port *port, const struct port_waiter *sender)
{
	return port_has_room(port) &&
	       (!port->qos.is_used || qos_ready_at(&port->qos, sender) <= time_now());
}

void port_wait(struct port *port, struct port_waiter *waiter)
{
	if (waiter->port == port)
		return;
	port_stop_waiting(waiter);
	waiter->port = port;
	TAILQ_INSERT_TAIL(&port->tx.waiters, waiter, link);
	port_kick(port);
}

void port_stop_waiting(struct port_waiter *waiter)
{
	if (waiter->port)
		TAILQ_REMOVE(&waiter->port->tx.waiters, waiter, link);
	waiter->port = NULL;
}

void tx_queue_init(struct tx_queue *tx)
{
	STAILQ_INIT(&tx->frames);
	for (int priority = 0; priority < PRIORITIES; priority++)
		STAILQ_INIT(&tx->paused[priority]);
	TAILQ_INIT(&tx->waiters);
}

/* The card's other PF may have queues waiting for this port, so the timer stays on for them. */
void tx_queue_flush(struct tx_queue *tx)
{
	struct tx_frame *queued;

	for (int priority = 0; priority < PRIORITIES; priority++)
		STAILQ_CONCAT(&tx->frames, &tx->paused[priority]);
	while ((queued = STAILQ_FIRST(&tx->frames))) {
		STAILQ_REMOVE_HEAD(&tx->frames, link);
		free_frame(queued);
	}
	tx->bytes = 0;
	tx->paused_bytes = 0;
	if (TAILQ_EMPTY(&tx->waiters))
		timer_stop(&tx->timer);
}
