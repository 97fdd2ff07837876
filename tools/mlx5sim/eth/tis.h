/* SPDX-License-Identifier: GPL-2.0 */
/* A transport interface for sending (TIS) chooses the port for its SQs. */
#ifndef MLX5SIM_ETH_TIS_H
#define MLX5SIM_ETH_TIS_H

#include "../fw/object.h"

struct command;
struct port;
struct port_waiter;

struct tis {
	struct object object;
	const struct object *domain;
	u8 affinity;
	bool strict; /* a LAG may not move its frames to another port */
};

/* An SQ's way out */
struct egress {
	const struct tis *tis; /* NULL for a queue that sends nothing */
	struct port_waiter *waiter;
	u32 sq;
	u64 serial; /* how many SQs the function had made before it */
	u64 bytes; /* sent so far */
	struct port *hashed_port; /* the last frame's, if a hash chose that */
};

struct port *egress_port(const struct egress *egress);
void egress_send(struct egress *egress, const u8 *frame, size_t len);

int cmd_create_tis(struct command *cmd);
int cmd_modify_tis(struct command *cmd);
int cmd_query_tis(struct command *cmd);

#endif
