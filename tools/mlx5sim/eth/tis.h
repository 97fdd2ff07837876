/* SPDX-License-Identifier: GPL-2.0 */
/* Transport interfaces for sending. */
#ifndef MLX5SIM_ETH_TIS_H
#define MLX5SIM_ETH_TIS_H

#include "eth.h"

struct tis {
	struct object object;
	const struct object *domain;
	u8 affinity;
	bool strict; /* a LAG may not move its frames to another port */
};

struct port *tis_port(const struct tis *tis);
void tis_send(const struct tis *tis, u32 sq, const u8 *frame, size_t len);

#endif
