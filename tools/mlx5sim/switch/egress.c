// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../fabric/ecn.h"
#include "../fabric/wire.h"
#include "switch.h"

/* Of one queue */
#define MARK_BYTES (64 << 10)
#define DROP_BYTES (1 << 20)

/* Of one priority that came in by one port. The headroom is for frames on a long cable. */
#define XON_BYTES (64 << 10)
#define XOFF_BYTES (128 << 10)
#define HEADROOM_BYTES (4 << 20)

/*
 * When the model runs late, a card sends at once all that has come due in its queue. An idle port
 * lets so much pass, so that a lone sender is never taken for congestion.
 */
#define BURST_BYTES (192 << 10)

struct queued_frame {
	STAILQ_ENTRY(queued_frame) link;
	struct switch_port *from; /* if it is lossless */
	size_t len;
	u8 bytes[];
};

static void ask_for_pause(struct switch_port *port, u8 priorities, u16 quanta)
{
	struct pause_frame pause = { .priorities = priorities };
	u8 frame[ETH_ZLEN];

	port->ingress.pauses += !!quanta;
	if (port->port->is_ib) {
		pause_withhold_credits(port->port, priorities, quanta);
		return;
	}
	for (int priority = 0; priority < PRIORITIES; priority++)
		pause.quanta[priority] = priorities & BIT(priority) ? quanta : 0;
	pause_encode(&pause, switch_port_address(port), frame);
	wire_arrive_control(port->port, frame);
}

static void refresh_pause(struct timer *timer)
{
	struct switch_port *port = container_of(timer, struct switch_port, ingress.refresh);

	if (!port->ingress.pausing)
		return;
	ask_for_pause(port, port->ingress.pausing, LONGEST_PAUSE);
	timer_start(timer, pause_ns(port->port, LONGEST_PAUSE) / 2, refresh_pause);
}

static void charge(struct switch_port *from, u8 priority, size_t len)
{
	struct ingress *ingress = &from->ingress;

	ingress->bytes[priority] += len;
	if (ingress->bytes[priority] > XOFF_BYTES && !(ingress->pausing & BIT(priority))) {
		ingress->pausing |= BIT(priority);
		refresh_pause(&ingress->refresh);
	}
}

static void uncharge(struct switch_port *from, u8 priority, size_t len)
{
	struct ingress *ingress = &from->ingress;

	ingress->bytes[priority] -= len;
	if (ingress->bytes[priority] <= XON_BYTES && ingress->pausing & BIT(priority)) {
		ingress->pausing &= ~BIT(priority);
		ask_for_pause(from, BIT(priority), 0);
	}
}

static void transmit(struct switch_port *to, const struct frame *frame)
{
	to->egress.idle_at += line_ns(to->port, frame->len);
	if (to->port->up)
		wire_arrive(to->port, frame);
}

/* A line that had nothing to send does not make up for all of that time. */
static void end_idleness(struct switch_port *to, u64 now)
{
	to->egress.idle_at = MAX(to->egress.idle_at,
				 now - MIN(now, line_ns(to->port, BURST_BYTES)));
}

/* Returns -1 if none may send. *@next is then brought forward to when the first may. */
static int choose_priority(const struct egress *egress, u64 now, u64 *next)
{
	for (int priority = PRIORITIES - 1; priority >= 0; priority--) {
		if (!egress->bytes[priority])
			continue;
		if (egress->paused_until[priority] <= now)
			return priority;
		*next = MIN(*next, egress->paused_until[priority]);
	}
	return -1;
}

static struct queued_frame *dequeue(struct egress *egress, int priority)
{
	struct queued_frame *frame = STAILQ_FIRST(&egress->frames[priority]);

	STAILQ_REMOVE_HEAD(&egress->frames[priority], link);
	egress->bytes[priority] -= frame->len;
	egress->all_bytes -= frame->len;
	return frame;
}

static void drain(struct timer *timer)
{
	struct switch_port *to = container_of(timer, struct switch_port, egress.timer);
	struct egress *egress = &to->egress;
	u64 now = time_now(), next = TIME_NEVER;
	int priority;

	while ((priority = choose_priority(egress, now, &next)) >= 0 && egress->idle_at <= now) {
		struct queued_frame *frame = dequeue(egress, priority);

		if (frame->from)
			uncharge(frame->from, priority, frame->len);
		/* A mark at the queue's head reaches the sender sooner than one at its tail. */
		if (to->owner->marks && !to->port->is_ib && egress->bytes[priority] > MARK_BYTES)
			egress->marks += ecn_mark(frame->bytes, frame->len);
		transmit(to, WHOLE_FRAME(frame->bytes, frame->len));
		free(frame);
	}
	if (priority >= 0)
		next = egress->idle_at;
	else if (egress->all_bytes)
		end_idleness(to, now);
	if (egress->all_bytes)
		timer_start_at(timer, next, drain);
}

static void wake(struct egress *egress)
{
	if (!egress->timer.pending || egress->timer.deadline > egress->idle_at)
		timer_start_at(&egress->timer, egress->idle_at, drain);
}

void egress_forward(struct switch_port *to, struct switch_port *from, const struct frame *frame)
{
	u8 priority = qos_priority(&from->port->qos, frame->head, frame->len);
	bool lossless = from->port->is_ib ? priority < DATA_VLS :
					    from->port->pause.pfc[RX] & BIT(priority);
	struct egress *egress = &to->egress;
	struct queued_frame *queued;
	size_t len = frame->len;
	u64 now = time_now();

	if (!egress->all_bytes) {
		end_idleness(to, now);
		if (egress->idle_at <= now && egress->paused_until[priority] <= now) {
			transmit(to, frame);
			return;
		}
	}
	if (lossless ? from->ingress.bytes[priority] > XOFF_BYTES + HEADROOM_BYTES :
		       egress->bytes[priority] + len > DROP_BYTES) {
		egress->drops++;
		return;
	}

	queued = resize_array(NULL, 1, sizeof(*queued) + len);
	*queued = (struct queued_frame){ .from = lossless ? from : NULL, .len = len };
	frame_copy(queued->bytes, frame);
	STAILQ_INSERT_TAIL(&egress->frames[priority], queued, link);
	egress->bytes[priority] += len;
	egress->all_bytes += len;
	if (lossless)
		charge(from, priority, len);
	wake(egress);
}

bool egress_take_pause(struct switch_port *port, const u8 *frame)
{
	struct pause_frame pause;

	if (!pause_decode(frame, &pause))
		return false;
	for (int priority = 0; priority < PRIORITIES; priority++)
		if (pause.priorities & BIT(priority))
			port->egress.paused_until[priority] =
				time_now() + pause_ns(port->port, pause.quanta[priority]);
	end_idleness(port, time_now());
	wake(&port->egress);
	return true;
}

void egress_init(struct egress *egress)
{
	for (int priority = 0; priority < PRIORITIES; priority++)
		STAILQ_INIT(&egress->frames[priority]);
}

void egress_destroy(struct switch_port *port)
{
	timer_stop(&port->egress.timer);
	timer_stop(&port->ingress.refresh);
	for (int priority = 0; priority < PRIORITIES; priority++)
		while (port->egress.bytes[priority])
			free(dequeue(&port->egress, priority));
}
