// SPDX-License-Identifier: GPL-2.0
#include <linux/if_bonding.h>
#include <string.h>

#include "../fabric/frame.h"
#include "../fabric/wire.h"
#include "switch.h"

#define SLOW_PROTOCOLS 0x0180c2000002ULL
#define SUBTYPE_AND_VERSION 0x0101
#define DEFAULT_PRIORITY 0x8000
#define PERIOD_NS NSEC_PER_SEC
#define TIMEOUT_NS (3 * PERIOD_NS)

#define READY (LACP_STATE_SYNCHRONIZATION | LACP_STATE_COLLECTING)

/* In a frame. Each part follows its type and length. */
enum {
	AT_ACTOR = ETH_HLEN + 4,
	AT_PARTNER = AT_ACTOR + 20,
	AT_COLLECTOR = AT_PARTNER + 20,
	LACPDU_SIZE = ETH_HLEN + 110,
};

/* In the actor's or the partner's part */
enum {
	AT_SYSTEM = 2,
	AT_KEY = 8,
	AT_PORT_PRIORITY = 10,
	AT_PORT = 12,
	AT_STATE = 14,
};

static void describe_self(const struct switch_port *port, u8 *info)
{
	store_be(info, 2, DEFAULT_PRIORITY);
	store_be(info + AT_SYSTEM, ETH_ALEN, SWITCH_ADDRESS);
	store_be(info + AT_KEY, 2, port->port->fn->card->index + 1);
	store_be(info + AT_PORT_PRIORITY, 2, DEFAULT_PRIORITY);
	store_be(info + AT_PORT, 2, pf_number(port->port->fn) + 1);
	info[AT_STATE] = LACP_STATE_LACP_TIMEOUT | LACP_STATE_AGGREGATION | READY |
			 LACP_STATE_DISTRIBUTING;
}

static void send_lacpdu(struct timer *timer)
{
	struct switch_port *port = container_of(timer, struct switch_port, lacp.timer);
	u8 frame[LACPDU_SIZE] = {};

	if (time_now() - port->lacp.heard_at > TIMEOUT_NS) {
		port->lacp.has_partner = false;
		return;
	}
	store_be(frame, ETH_ALEN, SLOW_PROTOCOLS);
	store_be(frame + ETH_ALEN, ETH_ALEN, switch_port_address(port));
	store_be(frame + ETHERTYPE_OFFSET, ETH_TLEN, ETH_P_SLOW);
	store_be(frame + ETH_HLEN, 2, SUBTYPE_AND_VERSION);
	store_be(frame + AT_ACTOR - 2, 2, 1 << 8 | 20);
	describe_self(port, frame + AT_ACTOR);
	store_be(frame + AT_PARTNER - 2, 2, 2 << 8 | 20);
	memcpy(frame + AT_PARTNER, port->lacp.partner, LACP_INFO_SIZE);
	store_be(frame + AT_COLLECTOR - 2, 2, 3 << 8 | 16);

	timer_start(timer, PERIOD_NS, send_lacpdu);
	if (port->port->up)
		wire_arrive(port->port, WHOLE_FRAME(frame, sizeof(frame)));
}

bool lacp_receive(struct switch_port *port, const u8 *frame, size_t len)
{
	struct lacp *lacp = &port->lacp;
	u8 self[LACP_INFO_SIZE];

	if (len < LACPDU_SIZE || load_be(frame + ETHERTYPE_OFFSET, ETH_TLEN) != ETH_P_SLOW ||
	    frame[ETH_HLEN] != SUBTYPE_AND_VERSION >> 8)
		return false;
	describe_self(port, self);
	/* Answer at once if either side has news for the other. */
	if (!lacp->has_partner || memcmp(lacp->partner, frame + AT_ACTOR, LACP_INFO_SIZE) != 0 ||
	    memcmp(self, frame + AT_PARTNER, AT_STATE) != 0)
		timer_start(&lacp->timer, 0, send_lacpdu);
	lacp->has_partner = true;
	lacp->heard_at = time_now();
	memcpy(lacp->partner, frame + AT_ACTOR, LACP_INFO_SIZE);
	return true;
}

bool lacp_same_partner(const struct lacp *a, const struct lacp *b)
{
	return a->has_partner && b->has_partner &&
	       !memcmp(a->partner, b->partner, AT_PORT_PRIORITY);
}

bool lacp_blocks(const struct lacp *lacp)
{
	return lacp->has_partner && (lacp->partner[AT_STATE] & READY) != READY;
}
