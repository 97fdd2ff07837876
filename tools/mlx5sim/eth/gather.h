/* SPDX-License-Identifier: GPL-2.0 */
/* Carrying out one Ethernet send WQE. */
#ifndef MLX5SIM_ETH_GATHER_H
#define MLX5SIM_ETH_GATHER_H

#include "../fw/cq.h"

struct accessor;
struct egress;

/* @segments are those after the control segment. A WQE that fails sends nothing. */
enum syndrome gather_and_send(const struct accessor *who, struct egress *egress, bool is_lso,
			      const u8 *segments, size_t size);

#endif
