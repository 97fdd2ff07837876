/* SPDX-License-Identifier: GPL-2.0 */
/* Resets of functions and cards. */
#ifndef MLX5SIM_CARD_RESET_H
#define MLX5SIM_CARD_RESET_H

#include "../base/util.h"

struct card;
struct function;

/* Firmware forgets the function and its children. PCI is left as it is. */
void function_stop(struct function *fn);

/*
 * A function level reset (FLR). It keeps the cable's state and what the function's PF has set
 * for it. A PF's reset takes its VFs off the bus.
 */
void function_reset(struct function *fn);

/* Firmware starts anew, which stops all functions and is the only cure for a crash. */
void card_restart_firmware(struct card *card);

/* A dead card reads as all ones, and its links are down. It comes back freshly reset. */
void card_set_dead(struct card *card, bool dead);

#endif
