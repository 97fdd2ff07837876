/* SPDX-License-Identifier: GPL-2.0 */
/* Cables that leave the model: to a TAP device, or to a socket that speaks as QEMU's does. */
#ifndef MLX5SIM_FABRIC_CABLE_H
#define MLX5SIM_FABRIC_CABLE_H

#include "../base/util.h"

struct cable;
struct frame;
struct port;

typedef void cable_receive_fn(struct port *port, const struct frame *frame);

/* @end is "tap:NAME" or "socket:PATH". Returns NULL and sets errno on failure. */
struct cable *cable_open(const char *end, struct port *port, cable_receive_fn *receive);
void cable_close(struct cable *cable);

/* A port holds its frames back while the far end is behind, but not for one that is stuck. */
bool cable_is_busy(const struct cable *cable);
/* Returns false if the far end did not take the frame. */
bool cable_send(struct cable *cable, const u8 *frame, size_t len);

#endif
