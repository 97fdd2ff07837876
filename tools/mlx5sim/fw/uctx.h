/* SPDX-License-Identifier: GPL-2.0 */
/*
 * User contexts, and the memory that is registered for them (umems). A command that carries a
 * context's uid may come from a process, so it reaches only that context's objects and memory.
 */
#ifndef MLX5SIM_FW_UCTX_H
#define MLX5SIM_FW_UCTX_H

#include "object.h"

struct command;
struct ring;

#define UCTX_RAW_TX BIT(0) /* the context may send and steer Ethernet frames */

/* Refuse a user's command unless its context has UCTX_RAW_TX. */
int check_raw_rights(struct command *cmd);

/*
 * Hold the umem @id, and give @ring the pages of its @bytes from @offset on. The caller frees
 * them. With @writes, the card will write there.
 */
int umem_map(struct command *cmd, u32 id, u64 offset, u64 bytes, bool writes, struct ring *ring);

int cmd_create_uctx(struct command *cmd);
int cmd_create_umem(struct command *cmd);

#endif
