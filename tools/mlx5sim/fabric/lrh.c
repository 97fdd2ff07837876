// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>

#include "lrh.h"

/* x^16 + x^12 + x^3 + x + 1, with its lowest power first, as a byte's bits are sent */
#define POLYNOMIAL 0xd008

static u16 table[256];

static __attribute__((constructor)) void fill_table(void)
{
	for (size_t byte = 0; byte < ARRAY_SIZE(table); byte++) {
		table[byte] = byte;
		for (int bit = 0; bit < 8; bit++)
			table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? POLYNOMIAL : 0);
	}
}

u16 vcrc(const u8 *frame, size_t len)
{
	u16 crc = UINT16_MAX;

	for (size_t i = 0; i < len; i++)
		crc = crc >> 8 ^ table[(u8)crc ^ frame[i]];
	return bswap_16((u16)~crc);
}
