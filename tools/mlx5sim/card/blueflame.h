/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The send registers of a UAR. A write of 8 bytes there is a doorbell, and a longer one is a
 * whole WQE (BlueFlame), which saves the card from reading that.
 */
#ifndef MLX5SIM_CARD_BLUEFLAME_H
#define MLX5SIM_CARD_BLUEFLAME_H

#include "../base/util.h"

struct function;

/* @value is as the bus has it. */
void send_register_write(struct function *fn, u32 uar, u32 offset, u64 value);
void send_register_flush(void);

#endif
