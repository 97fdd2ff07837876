/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The metadata register C0, which travels with a frame. An ingress ACL sets it, through a context
 * for modifying headers, and later tables match it in place of the source vport.
 */
#ifndef MLX5SIM_ETH_METADATA_H
#define MLX5SIM_ETH_METADATA_H

#include "../fw/object.h"

struct command;

struct modify_header {
	struct object object;
	u32 value; /* of the whole register, which starts at 0 */
};

int cmd_alloc_modify_header(struct command *cmd);

#endif
