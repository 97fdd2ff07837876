/* SPDX-License-Identifier: GPL-2.0 */
/* The e-switch's side of a vport: its VLAN, and its place among the senders. */
#ifndef MLX5SIM_ETH_ESW_VPORT_H
#define MLX5SIM_ETH_ESW_VPORT_H

struct command;

int cmd_query_esw_vport_context(struct command *cmd);
int cmd_modify_esw_vport_context(struct command *cmd);
int cmd_create_scheduling_element(struct command *cmd);
int cmd_modify_scheduling_element(struct command *cmd);
int cmd_destroy_scheduling_element(struct command *cmd);

#endif
