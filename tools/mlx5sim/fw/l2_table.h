/* SPDX-License-Identifier: GPL-2.0 */
/* The L2 table (MPFS). */
#ifndef MLX5SIM_FW_L2_TABLE_H
#define MLX5SIM_FW_L2_TABLE_H

#include "../base/util.h"

struct command;
struct function;

/* Whether a frame from the wire reaches @pf's e-switch */
bool l2_table_admits(const struct function *pf, const u8 *frame);

int cmd_set_l2_table_entry(struct command *cmd);
int cmd_delete_l2_table_entry(struct command *cmd);

#endif
