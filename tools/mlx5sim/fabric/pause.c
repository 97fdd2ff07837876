// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include "frame.h"
#include "pause.h"
#include "port.h"

#define CONTROL_ADDRESS 0x0180c2000001ULL
#define OPCODE_PAUSE 0x0001
#define OPCODE_PFC 0x0101
#define QUANTUM_BITS 512

/* A pause frame has one time after its opcode. One of PFC has a mask, and then a time for each. */
enum {
	AT_OPCODE = ETH_HLEN,
	AT_PARAMETER = AT_OPCODE + 2,
	AT_TIMES = AT_PARAMETER + 2,
};

u8 pause_priorities(const struct port *port)
{
	return port->pause.global[TX] ? UINT8_MAX : port->pause.pfc[TX];
}

u64 pause_ns(const struct port *port, u16 quanta)
{
	return (u64)quanta * QUANTUM_BITS / port->mode->gbps;
}

/* A pause is counted for as long as it has lasted when the next frame replaces it. */
static void note_pause(struct port *port, enum direction dir, size_t priority, u16 quanta)
{
	u64 *until = dir == RX ? &port->qos.paused_until[priority] :
				 &port->pause.sent_until[priority];
	struct priority_counts *counts = &port->counters.now.good[dir].by_priority[priority];
	u64 *since = &port->pause.since[dir][priority], now = time_now();

	counts->pauses++;
	if (*until > *since)
		counts->pause_us += (MIN(*until, now) - *since) / NSEC_PER_USEC;
	*since = now;
	*until = now + pause_ns(port, quanta);
}

void pause_encode(const struct pause_frame *pause, u64 source, u8 frame[ETH_ZLEN])
{
	memset(frame, 0, ETH_ZLEN);
	store_be(frame, ETH_ALEN, CONTROL_ADDRESS);
	store_be(frame + ETH_ALEN, ETH_ALEN, source);
	store_be(frame + ETHERTYPE_OFFSET, ETH_TLEN, ETH_P_PAUSE);
	store_be(frame + AT_OPCODE, 2, pause->global ? OPCODE_PAUSE : OPCODE_PFC);
	store_be(frame + AT_PARAMETER, 2, pause->global ? pause->quanta[0] : pause->priorities);
	for (size_t priority = 0; !pause->global && priority < PRIORITIES; priority++)
		store_be(frame + AT_TIMES + 2 * priority, 2, pause->quanta[priority]);
}

bool pause_decode(const u8 *frame, struct pause_frame *pause)
{
	u16 opcode = load_be(frame + AT_OPCODE, 2), parameter = load_be(frame + AT_PARAMETER, 2);

	if (load_be(frame + ETHERTYPE_OFFSET, ETH_TLEN) != ETH_P_PAUSE)
		return false;
	*pause = (struct pause_frame){ .global = opcode == OPCODE_PAUSE };
	if (pause->global || opcode == OPCODE_PFC)
		pause->priorities = pause->global ? UINT8_MAX : parameter;
	for (size_t priority = 0; priority < PRIORITIES; priority++)
		pause->quanta[priority] = pause->global ?
						  parameter :
						  load_be(frame + AT_TIMES + 2 * priority, 2);
	return true;
}

void pause_build(struct port *port, u8 priorities, u16 quanta, u8 frame[ETH_ZLEN])
{
	struct pause_frame pause = { port->pause.global[TX], priorities };

	port->counters.now.good[TX].pauses++;
	for (size_t priority = 0; priority < PRIORITIES; priority++) {
		if (!pause.global && !(priorities & BIT(priority)))
			continue;
		pause.quanta[priority] = quanta;
		note_pause(port, TX, priority, quanta);
	}
	pause_encode(&pause, port->ops->address(port), frame);
}

bool pause_receive(struct port *port, const u8 *frame)
{
	struct pause_frame pause;

	if (!pause_decode(frame, &pause))
		return false;
	port->counters.now.good[RX].pauses += !!pause.priorities;
	for (size_t priority = 0; priority < PRIORITIES; priority++)
		if (pause.global ? port->pause.global[RX] :
				   pause.priorities & port->pause.pfc[RX] & BIT(priority))
			note_pause(port, RX, priority, pause.quanta[priority]);
	port->qos.is_used = true;
	port->ops->resume(port);
	return true;
}

void pause_withhold_credits(struct port *port, u8 priorities, u16 quanta)
{
	for (size_t priority = 0; priority < PRIORITIES; priority++)
		if (priorities & BIT(priority))
			port->qos.paused_until[priority] = time_now() + pause_ns(port, quanta);
	port->counters.now.tx_waits += !!quanta;
	port->qos.is_used = true;
	port->ops->resume(port);
}
