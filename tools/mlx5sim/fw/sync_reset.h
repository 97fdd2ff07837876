/* SPDX-License-Identifier: GPL-2.0 */
/* The synchronous reset, with which a card starts new firmware while its drivers stay loaded. */
#ifndef MLX5SIM_FW_SYNC_RESET_H
#define MLX5SIM_FW_SYNC_RESET_H

#include "../base/util.h"

struct card;
struct command;
struct function;

/* Ask the drivers. Returns false if one does not take part, or a reset is under way. */
bool sync_reset_request(struct card *card);

/* The PF's driver has unloaded. Returns true if it was the last, so that the reset is due. */
bool sync_reset_unloaded(struct function *pf);

void mfrl_read(struct function *fn, u8 *reg);
int mfrl_write(struct command *cmd, const u8 *reg);

#endif
