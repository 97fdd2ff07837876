// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "frame.h"
#include "port.h"
#include "qos.h"

#define PCP_SHIFT 5
#define DEFAULT_GROUP 7
#define DEFAULT_WEIGHT 100
#define WEIGHT_SCALE 1024

/* A late timer may be made up for by this much, so that delays do not lower the rate. */
#define BURST_NS NSEC_PER_MSEC

/* Priority 1 is for background traffic, which IEEE 802.1Q puts below priority 0. */
void qos_reset(struct qos *qos)
{
	*qos = (struct qos){ .class_of = { 1, 0, 2, 3, 4, 5, 6, 7 } };
	for (int dscp = 0; dscp < DSCPS; dscp++)
		qos->dscp_priority[dscp] = dscp / PRIORITIES;
	for (int tc = 0; tc < TRAFFIC_CLASSES; tc++)
		qos->classes[tc] = (struct traffic_class){ .shaper.weight = DEFAULT_WEIGHT,
							   .group = DEFAULT_GROUP };
}

u8 qos_priority(const struct qos *qos, const u8 *frame, size_t len)
{
	size_t network = frame_header_size(frame, len);

	if (qos->follows_vl)
		return field_get(frame, LRH_VL) % PRIORITIES;
	if (qos->trusts_dscp && len >= network + 2) {
		u16 type = load_be(frame + network - ETH_TLEN, ETH_TLEN);

		if (type == ETH_P_IP)
			return qos->dscp_priority[frame[network + 1] >> 2];
		if (type == ETH_P_IPV6)
			return qos->dscp_priority[load_be(frame + network, 2) >> 6 & (DSCPS - 1)];
	}
	return frame_is_tagged(frame, len) ? frame[ETH_HLEN] >> PCP_SHIFT : 0;
}

static const struct traffic_class *class_of(const struct qos *qos, const struct port_waiter *sender)
{
	return &qos->classes[qos->class_of[sender->priority]];
}

static void charge(struct shaper *shaper, u64 floor, size_t len)
{
	shaper->served = MAX(shaper->served, floor) + len * WEIGHT_SCALE / (shaper->weight ?: 1);
	if (shaper->mbps)
		shaper->ready_at = MAX(shaper->ready_at + BURST_NS, time_now()) - BURST_NS +
				   len * 8 * NSEC_PER_USEC / shaper->mbps;
}

void qos_charge(struct qos *qos, struct port_waiter *sender, struct shaper *function,
		const u8 *frame, size_t len)
{
	struct traffic_class *tc;

	sender->function = function;
	sender->priority = qos_priority(qos, frame, len);
	if (!qos->is_used)
		return;
	tc = &qos->classes[qos->class_of[sender->priority]];
	charge(&tc->shaper, qos->class_floor[tc->group], len);
	charge(function, qos->function_floor, len);
}

static u64 ready_at(const struct shaper *shaper)
{
	return shaper && shaper->mbps ? shaper->ready_at : 0;
}

u64 qos_ready_at(const struct qos *qos, const struct port_waiter *sender)
{
	return MAX(MAX(qos->paused_until[sender->priority], sender->not_before),
		   MAX(ready_at(&class_of(qos, sender)->shaper), ready_at(sender->function)));
}

static u64 served(const struct port_waiter *sender)
{
	return sender->function ? sender->function->served : 0;
}

bool qos_goes_before(const struct qos *qos, const struct port_waiter *a,
		     const struct port_waiter *b)
{
	const struct traffic_class *first = class_of(qos, a), *second = class_of(qos, b);

	if (first->group != second->group)
		return first->group > second->group;
	if (first != second)
		return first->shaper.served < second->shaper.served;
	return served(a) < served(b);
}

void qos_begin_turn(struct qos *qos, const struct port_waiter *sender)
{
	const struct traffic_class *tc = class_of(qos, sender);

	qos->class_floor[tc->group] = MAX(qos->class_floor[tc->group], tc->shaper.served);
	qos->function_floor = MAX(qos->function_floor, served(sender));
}
