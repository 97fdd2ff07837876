// SPDX-License-Identifier: GPL-2.0
#include <linux/if_ether.h>
#include <sys/param.h>

#include "card.h"

static enum cast frame_cast(const u8 *frame)
{
	if (!(frame[0] & 1))
		return UNICAST;
	return load_be(frame, ETH_ALEN) == BIT_ULL(48) - 1 ? BROADCAST : MULTICAST;
}

static void count_frame(struct traffic by_cast[CASTS], const u8 *frame, size_t len)
{
	struct traffic *traffic = &by_cast[frame_cast(frame)];

	traffic->packets++;
	traffic->octets += len + ETH_FCS_LEN;
}

void count_rdma(struct function *fn, enum direction direction, const u8 *frame, size_t len)
{
	count_frame(fn->fw.vport.counters.rdma[direction], frame, len);
}

void count_ethernet(struct function *fn, enum direction direction, const u8 *frame, size_t len)
{
	count_frame(fn->fw.vport.counters.ethernet[direction], frame, len);
}

void count_icrc_error(struct function *fn)
{
	fn->port.icrc_errors++;
}
