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

void pause_build(struct port *port, u8 priorities, u16 quanta, u8 frame[ETH_ZLEN])
{
	bool global = port->pause.global[TX];

	memset(frame, 0, ETH_ZLEN);
	store_be(frame, ETH_ALEN, CONTROL_ADDRESS);
	store_be(frame + ETH_ALEN, ETH_ALEN, port->ops->address(port));
	store_be(frame + ETHERTYPE_OFFSET, ETH_TLEN, ETH_P_PAUSE);
	store_be(frame + AT_OPCODE, 2, global ? OPCODE_PAUSE : OPCODE_PFC);
	store_be(frame + AT_PARAMETER, 2, global ? quanta : priorities);
	port->counters.now.good[TX].pauses++;
	for (size_t priority = 0; priority < PRIORITIES; priority++) {
		if (!global && !(priorities & BIT(priority)))
			continue;
		if (!global)
			store_be(frame + AT_TIMES + 2 * priority, 2, quanta);
		note_pause(port, TX, priority, quanta);
	}
}

bool pause_receive(struct port *port, const u8 *frame)
{
	u16 opcode = load_be(frame + AT_OPCODE, 2), parameter = load_be(frame + AT_PARAMETER, 2);

	if (load_be(frame + ETHERTYPE_OFFSET, ETH_TLEN) != ETH_P_PAUSE)
		return false;
	port->counters.now.good[RX].pauses += opcode == OPCODE_PAUSE || opcode == OPCODE_PFC;
	for (size_t priority = 0; priority < PRIORITIES; priority++) {
		if (opcode == OPCODE_PAUSE && port->pause.global[RX])
			note_pause(port, RX, priority, parameter);
		else if (opcode == OPCODE_PFC && parameter & port->pause.pfc[RX] & BIT(priority))
			note_pause(port, RX, priority, load_be(frame + AT_TIMES + 2 * priority, 2));
	}
	port->qos.is_used = true;
	port->ops->resume(port);
	return true;
}
