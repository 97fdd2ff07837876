/* SPDX-License-Identifier: GPL-2.0 */
/* Explicit congestion notification (ECN): the low two bits of an IP packet's traffic class. */
#ifndef MLX5SIM_FABRIC_ECN_H
#define MLX5SIM_FABRIC_ECN_H

#include "../base/util.h"

/* Say "congestion experienced" in a frame of 60 bytes or more. False if its sender has no ECN. */
bool ecn_mark(u8 *frame, size_t len);

#endif
