/* SPDX-License-Identifier: GPL-2.0 */
/* A LAG that chooses each frame's port by a hash, and the match definers that say of what. */
#ifndef MLX5SIM_ETH_PORT_SELECT_H
#define MLX5SIM_ETH_PORT_SELECT_H

#include "../base/util.h"

struct command;
struct function;
struct port;

/* The port that the tables choose, or NULL if there is no such LAG or they choose none */
struct port *port_select(const struct function *fn, u8 affinity, const u8 *frame, size_t len);

int cmd_create_definer(struct command *cmd);

#endif
