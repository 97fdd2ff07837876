/* SPDX-License-Identifier: GPL-2.0 */
/* The commands that many types of object share. */
#ifndef MLX5SIM_FW_RESOURCE_H
#define MLX5SIM_FW_RESOURCE_H

struct command;
struct object;

/* Only a command with an object's own uid may change or destroy it. */
int check_owner(struct command *cmd, const struct object *object);
int object_destroy(struct command *cmd, struct object *object);

int cmd_alloc_plain(struct command *cmd);
int cmd_reserve_qpn(struct command *cmd);
int cmd_destroy(struct command *cmd);

#endif
