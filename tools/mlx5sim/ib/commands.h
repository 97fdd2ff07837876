/* SPDX-License-Identifier: GPL-2.0 */
/* The commands by which a driver reads its InfiniBand port, and reaches the port's agents */
#ifndef MLX5SIM_IB_COMMANDS_H
#define MLX5SIM_IB_COMMANDS_H

struct command;

int cmd_mad_ifc(struct command *cmd);
int cmd_modify_hca_vport_context(struct command *cmd);
int cmd_query_hca_vport_context(struct command *cmd);
int cmd_query_vport_gid(struct command *cmd);
int cmd_query_vport_pkey(struct command *cmd);

#endif
