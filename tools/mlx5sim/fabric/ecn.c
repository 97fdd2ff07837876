// SPDX-License-Identifier: GPL-2.0
#include <netinet/ip.h>

#include "ecn.h"
#include "frame.h"

#define IPV6_ECN_SHIFT 4

/* The checksum changes by as much as the header's first word does, as in RFC 1624. */
static void mark_ipv4(u8 *ip)
{
	u8 *checksum = ip + offsetof(struct iphdr, check);
	u32 sum = (u16)~load_be(checksum, 2) + IPTOS_ECN_CE - IPTOS_ECN(ip[1]);

	ip[1] |= IPTOS_ECN_CE;
	store_be(checksum, 2, ~(sum + (sum >> 16)));
}

bool ecn_mark(u8 *frame, size_t len)
{
	u8 *ip = frame + frame_header_size(frame, len);
	u16 type = load_be(ip - ETH_TLEN, ETH_TLEN);

	if (type == ETH_P_IP && IPTOS_ECN(ip[1]))
		mark_ipv4(ip);
	else if (type == ETH_P_IPV6 && IPTOS_ECN(ip[1] >> IPV6_ECN_SHIFT))
		ip[1] |= IPTOS_ECN_CE << IPV6_ECN_SHIFT;
	else
		return false;
	return true;
}
