/* SPDX-License-Identifier: GPL-2.0 */
/* Device memory (MEMIC): a little RAM on the card, which a PF's BAR shows and mkeys can name. */
#ifndef MLX5SIM_FW_MEMIC_H
#define MLX5SIM_FW_MEMIC_H

#include "../base/util.h"

struct command;
struct function;

/* The bytes at that offset in the BAR, or NULL unless all @len of them are device memory */
u8 *memic_at(struct function *fn, u64 offset, u64 len);

/* Hold the allocation that covers the range, or refuse the command. */
int memic_hold(struct command *cmd, u64 start, u64 len);

void memic_caps(u8 *caps);
int cmd_alloc_memic(struct command *cmd);
int cmd_dealloc_memic(struct command *cmd);

#endif
