// SPDX-License-Identifier: GPL-2.0
#include <linux/if_ether.h>

#include "../core/card.h"
#include "../core/function.h"
#include "counters.h"
#include "port.h"

enum cast frame_cast(const u8 *frame)
{
	if (!(frame[0] & 1))
		return UNICAST;
	return load_be(frame, ETH_ALEN) == BIT_ULL(48) - 1 ? BROADCAST : MULTICAST;
}

void count_traffic(struct traffic *traffic, size_t len)
{
	traffic->packets++;
	traffic->octets += len + ETH_FCS_LEN;
}

void count_ib_traffic(struct traffic by_cast[CASTS], const u8 *frame, size_t len)
{
	enum cast cast = lid_is_multicast(field_get(frame, LRH_DLID)) ? MULTICAST : UNICAST;

	by_cast[cast].packets++;
	by_cast[cast].octets += len;
}

void count_rx_frame(struct port *port, size_t len)
{
	static const size_t limits[SIZE_CLASSES] = { 64,   127,	 255,  511,  1023,
						     1518, 2047, 4095, 8191, 10239 };
	struct port_counts *counts = &port->counters.now;
	size_t octets = len + ETH_FCS_LEN;

	count_traffic(&counts->seen, len);
	counts->seen_bits += 8 * octets;
	for (int i = 0; i < SIZE_CLASSES && octets >= limits[0]; i++) {
		if (octets <= limits[i]) {
			counts->seen_by_size[i]++;
			break;
		}
	}
}

void count_good(struct port *port, enum direction dir, const u8 *frame, size_t len)
{
	struct line_counts *counts = &port->counters.now.good[dir];

	count_traffic(&counts->all, len);
	count_traffic(&counts->by_priority[qos_priority(&port->qos, frame, len)].traffic, len);
	counts->by_cast[frame_cast(frame)]++;
}

void count_icrc_error(struct function *fn)
{
	struct port *port = fn->card->receiving ?: fn->port;

	port->counters.now.bad_icrc++;
	port->counters.now.rx_errors++;
}
