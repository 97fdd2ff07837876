/* SPDX-License-Identifier: GPL-2.0 */
/* The registers of a port's pause settings, traffic classes, priorities and buffers. */
#ifndef MLX5SIM_FW_QOS_REG_H
#define MLX5SIM_FW_QOS_REG_H

#include "../base/util.h"

struct command;
struct function;

void qcam_read(struct function *fn, u8 *reg);
int qtct_access(struct command *cmd, const u8 *in, u8 *out);
void pfcc_read(struct function *fn, u8 *reg);
int pfcc_write(struct command *cmd, const u8 *reg);
void qetcr_read(struct function *fn, u8 *reg);
int qetcr_write(struct command *cmd, const u8 *reg);
void qpts_read(struct function *fn, u8 *reg);
int qpts_write(struct command *cmd, const u8 *reg);
void qpdpm_read(struct function *fn, u8 *reg);
int qpdpm_write(struct command *cmd, const u8 *reg);
void pptb_read(struct function *fn, u8 *reg);
int pptb_write(struct command *cmd, const u8 *reg);
void pbmc_read(struct function *fn, u8 *reg);
int pbmc_write(struct command *cmd, const u8 *reg);

#endif
