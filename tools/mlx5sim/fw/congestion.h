/* SPDX-License-Identifier: GPL-2.0 */
/* The settings and counters of a port's congestion control, which its PF has. */
#ifndef MLX5SIM_FW_CONGESTION_H
#define MLX5SIM_FW_CONGESTION_H

#include "../base/ifc.h"

struct command;
struct port;

/* A sender is a reaction point (RP), and a receiver a notification point (NP). */
struct congestion {
	u8 rp[IFC_BYTES(cong_control_r_roce_ecn_rp)];
	u8 np[IFC_BYTES(cong_control_r_roce_ecn_np)];
	u64 cnps_ignored;
	u64 cnps_handled;
	u64 marked_packets;
	u64 cnps_sent;
};

void congestion_set_defaults(struct congestion *congestion);
struct congestion *congestion_of(const struct port *port);

int cmd_query_cong_params(struct command *cmd);
int cmd_modify_cong_params(struct command *cmd);
int cmd_query_cong_statistics(struct command *cmd);

#endif
