/* SPDX-License-Identifier: GPL-2.0 */
/* The registers of a port's link modes, its FEC, and the module in it. */
#ifndef MLX5SIM_FW_PHY_REG_H
#define MLX5SIM_FW_PHY_REG_H

#include "../base/util.h"

struct command;
struct function;

void ptys_read(struct function *fn, u8 *reg);
int ptys_write(struct command *cmd, const u8 *reg);
void pplm_read(struct function *fn, u8 *reg);
int pplm_write(struct command *cmd, const u8 *reg);
void pmlp_read(struct function *fn, u8 *reg);
int mcia_access(struct command *cmd, const u8 *in, u8 *out);

#endif
