/* SPDX-License-Identifier: GPL-2.0 */
/* The init segment: the registers at the start of a function's BAR. */
#ifndef MLX5SIM_CARD_INIT_SEGMENT_H
#define MLX5SIM_CARD_INIT_SEGMENT_H

#include "../base/util.h"

struct function;

u32 init_segment_read(const struct function *fn, u32 offset);
void init_segment_write(struct function *fn, u32 offset, u32 value);

#endif
